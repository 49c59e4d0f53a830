--- An output that is a file. It is written whole or not at all, so its text is held until the end.
local core = require("roost.core")
local fault = require("roost.fault")
local system = require("roost.cli.system")

---@class roost.OutputFile: roost.OpenOutput
---@field path string
---@field pieces string[]
---@field is_private? boolean
local File = {}
File.__index = File

--- A text that is the same for every path to one file, whether or not that exists yet.
---@param path string
---@return string
local function place_of(path)
  local file = system.stat(path)
  if file then
    return file.identity
  end
  local folder, name = path:match("^(.-)([^/]*)$")
  local status, reason = system.stat(folder .. ".")
  if not status then
    error(fault.new("output", "cannot be written: " .. reason, path))
  end
  return status.identity .. "/" .. name
end

---@param path string
---@param is_private? boolean  if it is new, only its owner may read it
---@return roost.OutputFile
function File.new(path, is_private)
  local file = setmetatable({ path = path, place = place_of(path), pieces = {}, is_private = is_private }, File)
  file:check()
  return file
end

--- Raises a fault if the run has read this file so far, by whatever name.
function File:check()
  local target = system.stat(self.path)
  if not target or target.kind ~= "file" then
    return
  end
  for _, path in ipairs(core.opened_files()) do
    local source = system.stat(path)
    if source and source.identity == target.identity then
      fault.raise("usage", "the output would replace the input", self.path)
    end
  end
end

function File:write(...)
  table.move({ ... }, 1, select("#", ...), #self.pieces + 1, self.pieces)
end

function File:write_row(row, ...)
  table.insert(self.pieces, row:format(...))
end

function File:finish()
  local written, reason = system.write_file(self.path, table.concat(self.pieces), self.is_private)
  if not written then
    fault.raise("output", "cannot be written: " .. reason, self.path)
  end
end

return File
