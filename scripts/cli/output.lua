--- Where the command writes: an answer to standard output or to a file, and remarks to standard error.
local core = require("roost.core")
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

function Standard.check() end

--- `main` flushes standard output, and reports a failure.
function Standard.finish() end

---@return boolean
local function wants_colour()
  return system.isatty(io.stdout) and (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"
end

---@class roost.OpenOutput: roost.Output
---@field check fun(self: roost.OpenOutput)  raises a fault if it would replace what the run has read
---@field finish fun(self: roost.OpenOutput)
---@field place? string  of a file: equal for two outputs to the same one

---@param path? string  nothing or "-" for standard output
---@param is_private? boolean  if the file is new, only its owner may read it
---@return roost.OpenOutput
function output.open(path, is_private)
  if not path or path == "-" then
    return setmetatable({ colour = wants_colour(), width = system.terminal_width(io.stdout) }, Standard)
  end
  return require("roost.cli.file").new(path, is_private)
end

local said, remarks = {}, {}

--- Prints lines to standard error, each only once in a run.
---@param label string  such as "warning"
---@param lines (string|roost.Fault)[]
function output.say(label, lines)
  for _, line in ipairs(lines) do
    local text = ("roost: %s: %s\n"):format(label, core.printable(tostring(line)))
    if not said[text] then
      said[text] = true
      table.insert(remarks, { level = label, text = tostring(line) })
      io.stderr:write(text)
    end
  end
end

--- All that `say` has printed so far, for an answer that is read far from the terminal.
---@return { level: string, text: string }[]
function output.remarks()
  return remarks
end

return output
