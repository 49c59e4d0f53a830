--- The roost command: finds the verb, parses its arguments, runs it, writes its answer, and gives the exit status.
local arguments = require("roost.cli.arguments")
local core = require("roost.core")
local fault = require("roost.fault")
local list = require("roost.list")
local output = require("roost.cli.output")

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
---@field run fun(arguments: roost.Arguments): any, integer?  gives any answer, and the exit status if not 0
---@field document? fun(answer: any): table  the answer as plain data, for JSON, unless it is that already
---@field formats? table<string, roost.Format>  by name. JSON needs no entry
---@field default_format? string  of a verb that has no format "text". Without it, "json"
---@field format_alias? string  a second name for --format
---@field saves? table<string, roost.Format>  for each option that names a further file, what is written there
---@field ["private"] table<string, true>?  the formats and the saves that hold agents' parameters

--- The verbs, by how many plans they make.
cli.GROUPS = {
  { title = "One plan", "scores", "place", "actions", "explain", "lint" },
  { title = "Two plans", "diff", "review", "timeline", "export" },
  { title = "Many plans", "check", "sweep" },
  { title = "Tools", "report", "convert", "run", "simulate", "releases" },
}

cli.VERBS = {}
for _, group in ipairs(cli.GROUPS) do
  list.append(cli.VERBS, group)
end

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
  local own = parsed.chosen and parsed.chosen:formats_for(verb.name)[parsed.format]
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

--- Every file is checked before the first is written. A format may read more, so they are checked twice.
---@param verb roost.Verb
---@param parsed roost.Arguments
---@param answer any
local function write_answer(verb, parsed, answer)
  local private = verb.private or list.NONE
  local source = verb.formats[parsed.format] and parsed.format or "json" -- a user's own format is made from the JSON
  local jobs = { { format = format_of(verb, parsed), to = output.open(parsed.output, private[source]) } }
  for _, option in ipairs(verb.options or {}) do
    local format = verb.saves and verb.saves[option.name]
    if format and parsed[option.name] then
      local to = output.open(parsed[option.name], private[option.name])
      for _, job in ipairs(jobs) do
        if to.place and to.place == job.to.place then
          local message = ("--%s and --%s name the same file"):format(job.option or "output", option.name)
          fault.raise("usage", message, parsed[option.name])
        end
      end
      table.insert(jobs, { format = format, to = to, option = option.name })
    end
  end
  for _, job in ipairs(jobs) do
    job.format(answer, job.to)
  end
  for _, job in ipairs(jobs) do
    job.to:check()
  end
  for _, job in ipairs(jobs) do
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
  io.stdout:write("roost ", core.version, "\n")
end

--- Whether a word may be --profile or --scripts, however shortened. Most runs have neither, and need not look closer.
---@param word string
---@return boolean
local function may_choose_rules(word)
  return word:find("^%-%-pr") ~= nil or word:find("^%-%-sc") ~= nil
end

---@param words string[]  from the verb's name on
---@return integer? status
local function run_verb(words)
  local verb = cli.verb(words[1])
  local chosen
  if list.find(verb.shared or list.NONE, "profile") and list.any(words, may_choose_rules) then
    chosen = require("roost.cli.rules").choose(verb, words)
    verb = cli.verb(words[1]) -- --scripts may have another
  end
  local parsed = arguments.parse(verb, words, chosen)
  if parsed.help then
    show_help(words[1], parsed.chosen)
  elseif parsed.version then
    show_version()
  else
    local answer, status = verb.run(parsed)
    if verb.formats and answer ~= nil then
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

--- Runs where an error is raised, while the stack is still there.
---@param problem any
---@return any
local function on_error(problem)
  if os.getenv("ROOST_TRACEBACK") then
    io.stderr:write(debug.traceback(core.printable(tostring(problem)), 2), "\n")
  end
  local scripts = package.loaded["roost.scripts"]
  return scripts and scripts.blame(problem) or problem
end

--- With --scripts, says which files were taken.
local function name_scripts()
  local scripts = package.loaded["roost.scripts"]
  if scripts and scripts.taken[1] then
    output.say("note", { "altered scripts: " .. table.concat(scripts.taken, ", ") })
  elseif scripts and scripts.folder then
    output.say("warning", { ("%s has none of the scripts that this run needed"):format(scripts.folder) })
  end
end

---@param words string[]
---@param message string
local function report_failure(words, message)
  local verb = list.find(cli.VERBS, words[1]) and cli.verb(words[1])
  if verb and verb.formats and verb.formats.junit then
    require("roost.cli.failed_report")(verb, words, message)
  end
end

---@param words string[]  the command line, from the verb on
---@return integer status
function cli.main(words)
  core.opened_files() -- from here on they are noted, so that no output replaces one
  local ok, result = xpcall(dispatch, on_error, words)
  name_scripts()
  if ok then
    return result or 0
  end
  local status, message = fault.diagnose(result)
  io.stderr:write("roost: ", message, "\n")
  pcall(report_failure, words, message) -- a second failure would add nothing to the first
  return status
end

return cli
