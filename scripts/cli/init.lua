--- The roost command: finds the verb, parses its arguments, runs it, writes its answer, and gives the exit status.
local arguments = require("roost.cli.arguments")
local fault = require("roost.fault")
local output = require("roost.cli.output")
local profile = require("roost.cli.profile")

local cli = {}

--- Writes a verb's answer in one format.
---@alias roost.Format fun(answer: any, output: roost.Output)

--- What scripts/cli/verbs/VERB.lua returns. A verb that has `formats` takes --format and --output.
---@class roost.Verb
---@field name? string  `cli.verb` fills it in
---@field summary string  one line, with no full stop
---@field description? string  a paragraph for the verb's own help
---@field operands? string[]  such as "FILE", "[OTHER]" or, last, "FILE..."
---@field options? roost.Option[]
---@field shared? roost.SharedOption[]
---@field verbatim? boolean  all words from the first operand on are operands
---@field run fun(arguments: roost.Arguments): any, integer?  gives the answer, and the exit status if that is not 0
---@field document? fun(answer: any): table  the answer as plain data, for JSON, unless it is that already
---@field formats? table<string, roost.Format>  by name. JSON needs no entry
---@field default_format? string  of a verb that has no format "text". Without it, "json"
---@field format_alias? string  a second name for --format
---@field saves? table<string, roost.Format>  for each option that names a further file, what is written there

-- stylua: ignore
cli.VERBS = {
  "scores", "place", "actions", "explain", "sweep", "diff", "lint", "report", "export", "simulate", "timeline",
  "convert", "releases", "run",
}

---@param name string
---@return roost.Verb
function cli.verb(name)
  for _, known in ipairs(cli.VERBS) do
    if known == name then
      local verb = require("roost.cli.verbs." .. name)
      verb.name = name
      return verb
    end
  end
  error(fault.new("usage", fault.unknown("command", name, cli.VERBS)))
end

---@param verb roost.Verb
---@param parsed roost.Arguments
---@return roost.Format
local function format_of(verb, parsed)
  local own = profile.formats(parsed.chosen, verb.name)[parsed.format]
  if not own and parsed.format ~= "json" then
    return verb.formats[parsed.format]
  end
  return function(answer, to)
    local document = verb.document and verb.document(answer) or answer
    if own then
      to:write(require("roost.format.own").text(own, document))
    else
      to:write(require("roost.format.json").encode(document), "\n")
    end
  end
end

--- Every file is checked before the first is written.
---@param verb roost.Verb
---@param parsed roost.Arguments
---@param answer any
local function write_answer(verb, parsed, answer)
  local jobs = { { format = format_of(verb, parsed), to = output.open(parsed.output, parsed.inputs) } }
  for _, option in ipairs(verb.options or {}) do
    local format = verb.saves and verb.saves[option.name]
    if format and parsed[option.name] then
      local to = output.open(parsed[option.name], parsed.inputs)
      if to.place and to.place == jobs[1].to.place then
        fault.raise("usage", ("--output and --%s name the same file"):format(option.name), parsed[option.name])
      end
      table.insert(jobs, { format = format, to = to })
    end
  end
  for _, job in ipairs(jobs) do
    job.format(answer, job.to)
    job.to:finish()
  end
end

---@param name? string  a verb, or nothing for them all
---@param chosen? roost.Profile
local function show_help(name, chosen)
  local help = require("roost.cli.help")
  io.stdout:write(name and help.verb(name, chosen) or help.overview())
end

local function show_version()
  io.stdout:write("roost ", require("roost.core").version, "\n")
end

---@param words string[]  from the verb's name on
---@return integer? status
local function run_verb(words)
  local verb = cli.verb(words[1])
  local parsed = arguments.parse(verb, words)
  if parsed.help then
    show_help(words[1], parsed.chosen)
  elseif parsed.version then
    show_version()
  else
    local answer, status = verb.run(parsed)
    if verb.formats then
      write_answer(verb, parsed, answer)
    end
    return status
  end
end

---@param words string[]
---@return integer? status
local function dispatch(words)
  local name = words[1]
  if name == "--version" then
    show_version()
  elseif name == "--help" or name == "-h" or name == "help" then
    show_help(words[2])
  elseif name == nil then
    io.stderr:write(require("roost.cli.help").overview())
    return fault.STATUSES.usage
  elseif name:find("^%-") then
    fault.raise("usage", ('a command must come before "%s" (see roost --help)'):format(name))
  else
    return run_verb(words)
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

---@param words string[]  the command line, from the verb on
---@return integer status
function cli.main(words)
  local ok, result = xpcall(dispatch, trace_if_asked, words)
  if ok then
    return result or 0
  end
  local status, message = fault.diagnose(result)
  io.stderr:write("roost: ", message, "\n")
  return status
end

return cli
