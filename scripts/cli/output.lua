--- Where the command writes: an answer to standard output or to a file, and remarks to standard error.
local fault = require("roost.fault")
local system = require("roost.cli.system")

local output = {}

--- Standard output, which takes the text as it comes.
local Standard = {}
Standard.__index = Standard

function Standard.write(_, ...)
  io.stdout:write(...)
end

function Standard.write_row(_, row, ...)
  row:write(io.stdout, ...)
end

--- `main` flushes standard output, and reports a failure.
function Standard.finish() end

--- A file, which is written whole or not at all. So its text is held until the end.
local File = {}
File.__index = File

function File:write(...)
  table.move({ ... }, 1, select("#", ...), #self.pieces + 1, self.pieces)
end

function File:write_row(row, ...)
  table.insert(self.pieces, row:format(...))
end

function File:finish()
  local written, reason = system.write_file(self.path, table.concat(self.pieces))
  if not written then
    fault.raise("output", "cannot be written: " .. reason, self.path)
  end
end

---@param path string
---@param inputs string[]
---@return boolean
local function is_input(path, inputs)
  local target = system.stat(path)
  if not target or target.kind ~= "file" then
    return false
  end
  for _, input in ipairs(inputs) do
    local source = system.stat(input == "-" and "/dev/stdin" or input)
    if source and source.identity == target.identity then
      return true
    end
  end
  return false
end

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

---@return boolean
local function wants_colour()
  return system.isatty(io.stdout) and (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"
end

---@class roost.OpenOutput: roost.Output
---@field finish fun(self: roost.OpenOutput)
---@field place? string  of a file: equal for two outputs to the same one

---@param path? string  nothing or "-" for standard output
---@param inputs string[]  the files that must not be replaced
---@return roost.OpenOutput
function output.open(path, inputs)
  if not path or path == "-" then
    return setmetatable({ colour = wants_colour(), width = system.terminal_width(io.stdout) }, Standard)
  elseif is_input(path, inputs) then
    fault.raise("usage", "the output would replace the input", path)
  end
  return setmetatable({ path = path, place = place_of(path), pieces = {} }, File)
end

local said = {}

--- Prints lines to standard error, each only once in a run.
---@param label string  such as "warning"
---@param lines (string|roost.Fault)[]
function output.say(label, lines)
  for _, line in ipairs(lines) do
    local text = ("roost: %s: %s\n"):format(label, (tostring(line):gsub("%c", " ")))
    if not said[text] then
      said[text] = true
      io.stderr:write(text)
    end
  end
end

return output
