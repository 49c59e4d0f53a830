--- The roost command: finds the verb, parses its arguments, runs it, and turns faults into exit statuses.
local arguments = require("roost.cli.arguments")
local fault = require("roost.fault")

local commands = {}

---@class roost.Verb  what scripts/cli/verbs/VERB.lua returns
---@field summary string  one line, with no full stop
---@field description? string  a paragraph for the verb's own help
---@field operands? string[]  such as "FILE", "[OTHER]" or, last, "FILE..."
---@field options? roost.Option[]
---@field shared? roost.SharedGroup[]
---@field verbatim? boolean  all words from the first operand on are operands
---@field run fun(arguments: roost.Arguments): integer?  gives the exit status; nothing means 0

-- stylua: ignore
commands.VERBS = {
  "scores", "place", "explain", "sweep", "diff", "lint", "report", "export", "simulate", "timeline", "convert",
  "releases", "run",
}

local STATUS = { usage = 2, input = 3, output = 3, script = 4 }
local STATUS_INTERNAL = 70

---@param name string
---@return roost.Verb
function commands.verb(name)
  for _, known in ipairs(commands.VERBS) do
    if known == name then
      return (require("roost.cli.verbs." .. name))
    end
  end
  error(fault.new("usage", fault.unknown("command", name, commands.VERBS)))
end

---@param name? string  a verb, or nothing for them all
local function help(name)
  local pages = require("roost.cli.help")
  io.stdout:write(name and pages.verb(name) or pages.overview())
end

---@param words string[]
---@return integer?
local function dispatch(words)
  local name = words[1]
  if name == "--version" then
    io.stdout:write("roost ", require("roost.core").version, "\n")
  elseif name == "--help" or name == "-h" or name == "help" then
    help(words[2])
  elseif name == nil then
    io.stderr:write(require("roost.cli.help").overview())
    return STATUS.usage
  elseif name:find("^%-") then
    fault.raise("usage", ('a command must come before "%s" (see roost --help)'):format(name))
  else
    local verb = commands.verb(name)
    local parsed = arguments.parse(verb, words)
    if parsed.help or parsed.version then
      return dispatch({ parsed.help and "--help" or "--version", name })
    end
    return verb.run(parsed)
  end
end

---@param problem any
---@return any
local function trace_if_asked(problem)
  if os.getenv("ROOST_TRACEBACK") then
    io.stderr:write(debug.traceback(tostring(problem), 2), "\n")
  end
  return problem
end

--- The exit status for an error, and one line that describes it.
---@param problem any
---@return integer, string
function commands.diagnose(problem)
  local status = fault.is(problem) and STATUS[problem.kind] or problem == "not enough memory" and STATUS.input
  return status or STATUS_INTERNAL, (status and "" or "internal error: ") .. tostring(problem):gsub("%c", " ")
end

---@param words string[]  the command line, from the verb on
---@return integer status
function commands.main(words)
  local ok, result = xpcall(dispatch, trace_if_asked, words)
  if ok then
    return result or 0
  end
  local status, message = commands.diagnose(result)
  io.stderr:write("roost: ", message, "\n")
  return status
end

return commands
