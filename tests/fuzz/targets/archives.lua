--- The input lists the files of an archive: a line "@PATH" starts one, and "@PATH>TARGET" is a link. They are packed in
--- two orders, and the same one must be taken from both. A tar file with one wrong byte must be read or refused.
local attempt = require("tests.fuzz.attempt")
local roost = require("roost")
local tar = require("tests.support.tar")

local mutate = require("tests.fuzz.mutate")({ value = '"[^"\n]*"', spell = '"%s"', pair = ' [%w_-]+="[^"]*"' })

--- Of two files with one path, the order would rightly decide. So each is in a folder once, with a plain path.
local function members_of(text)
  local members, is_taken = {}, {}
  for line, content in ("\n" .. text):gsub("\n@", "\n\0"):gmatch("%z([^\n%z]*)\n([^%z]*)") do
    local path, target = line:match("^([^>]*)>(.+)$")
    path = ("top/" .. (path or line)):gsub("/[/.]+", "/"):sub(1, 100)
    if not is_taken[path] and not path:find("/$") then
      is_taken[path] = true
      table.insert(members, target and tar.header(path, 0, target) or tar.file(path, content))
    end
  end
  return members
end

local function name_taken(bytes)
  local cluster = attempt(roost.parse, bytes)
  if cluster then
    assert(not cluster.name:find("%c"), "a name with a control character")
    return cluster.name
  end
end

local function run(text)
  local members, reversed = members_of(text), {}
  if not members[1] then
    return
  end
  for _, member in ipairs(members) do
    table.insert(reversed, 1, member)
  end
  local bytes = table.concat(members) .. tar.END
  assert(name_taken(bytes) == name_taken(table.concat(reversed) .. tar.END), "the order of the files decides")
  local position = #text * 31 % #bytes
  name_taken(bytes:sub(1, position) .. text:sub(-1) .. bytes:sub(position + 2))
end

return { run = run, mutate = mutate }
