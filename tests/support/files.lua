--- Files for specs, in a folder that is removed when the run ends.
local files = {}

local scratch = setmetatable({ count = 0 }, {
  __gc = function(self)
    if self.path then
      os.execute("rm -rf " .. files.quote(self.path))
    end
  end,
})

--- A word as the shell must be given it.
function files.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

--- A new, empty folder.
function files.folder()
  if not scratch.path then
    local mktemp <close> = assert(io.popen("mktemp -d -t roost-spec.XXXXXX"))
    scratch.path = mktemp:read("l")
  end
  scratch.count = scratch.count + 1
  local path = scratch.path .. "/" .. scratch.count
  assert(os.execute("mkdir " .. files.quote(path)))
  return path
end

--- Writes a file, in a new folder unless one is given, and returns its path.
function files.write(name, text, folder)
  local path = (folder or files.folder()) .. "/" .. name
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

function files.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

return files
