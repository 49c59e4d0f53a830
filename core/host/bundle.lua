--- Usage: lua bundle.lua FOLDER SCRIPT... > scripts.c
--- Copies each script into FOLDER under its module's name, and prints the bytecode of them all as C.
--- A file that is not Lua, such as page.css, becomes a module, page_css, that returns its text.
local folder = arg[1]

---@param path string
---@return string file, string source
local function module_of(path)
  local source <close> = assert(io.open(path, "rb"))
  local stem, extension = path:gsub("^lua/", ""):gsub("^scripts/", "roost/"):match("^(.*)%.(%w+)$")
  if extension == "lua" then
    return stem .. ".lua", source:read("a")
  end
  return ("%s_%s.lua"):format(stem, extension), ("return %q\n"):format(source:read("a"))
end

local ESCAPES = {}
for byte = 0, 255 do
  ESCAPES[string.char(byte)] = ("\\%o"):format(byte)
end

local entries = {}
for i = 2, #arg do
  local file, source = module_of(arg[i])
  local copy = assert(io.open(folder .. "/" .. file, "wb"))
  assert(copy:write(source))
  assert(copy:close())
  local bytecode = string.dump(assert(load(source, "@" .. file, "t")))
  local name = file:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  table.insert(entries, { name = name, size = #bytecode, literal = bytecode:gsub(".", ESCAPES) })
end
table.sort(entries, function(a, b)
  return a.name < b.name
end)

print('#include "scripts.h"\n\nconst RoostScript roost_scripts[] = {')
for _, entry in ipairs(entries) do
  print(('    {"%s", %d, "%s"},'):format(entry.name, entry.size, entry.literal))
end
print(("};\nconst size_t roost_script_count = %d;"):format(#entries))
