local fault = require("roost.fault")
local planning = require("roost.cli.planning")
local profile = require("roost.cli.profile")

local OTHER_GRAPHS = "-D saves the graph for Graphviz, and `roost actions --format json` gives it as data"
local NO_STATUS = "Roost has no status report of that form: try `roost place`, with --format json for a script"
local NO_TIMING = "time `roost scores FILE` instead"

--- The flags of `crm_simulate` that Roost knows only in order to say what to use instead.
-- stylua: ignore
local REFUSED = {
  { name = "in-place", short = "X", instead = "Roost never changes its input: --then goes on from a transition" },
  { name = "save-graph", short = "G", value = "FILE", instead = OTHER_GRAPHS },
  { name = "all-actions", short = "a", instead = OTHER_GRAPHS },
  { name = "op-fail", short = "F", value = "SPEC", instead = "record the failure with --op-inject" },
  { name = "save-input", short = "I", value = "FILE", instead = "-O saves the CIB after the events" },
  { name = "show-attrs", short = "A", instead = NO_STATUS },
  { name = "show-failcounts", short = "c", instead = NO_STATUS },
  { name = "output-as", value = "FORMAT", instead = "use --format json" },
  { name = "output-to", value = "FILE", instead = "use -o FILE" },
  { name = "profile", short = "P", value = "DIR", instead = NO_TIMING },
  { name = "repeat", short = "N", value = "COUNT", instead = NO_TIMING },
}

---@param arguments roost.Arguments
local function refuse(arguments)
  for _, option in ipairs(REFUSED) do
    local value = arguments[option.name]
    if value and not (option.name == "output-as" and value == "text") then
      local flag = option.short and ("-%s (--%s)"):format(option.short, option.name) or "--" .. option.name
      fault.raise("usage", ("%s is not supported; %s"):format(flag, option.instead))
    end
  end
end

--- The file to read, or nothing for the running cluster.
---@param arguments roost.Arguments
---@return string?
local function input_of(arguments)
  local path = arguments["xml-file"]
  if not path and not arguments["live-check"] then
    path = arguments.file or "-"
  end
  if path == "-" and not arguments["xml-pipe"] and require("roost.cli.system").isatty(io.stdin) then
    fault.raise("usage", "there is no input: give -x FILE, -L, or a CIB on standard input")
  end
  return path
end

--- As in `scores`, each format plans for itself.
---@class roost.SimulateAnswer
---@field simulator roost.Simulator
---@field shown roost.SimulatedLines
---@field is_quiet boolean
---@field runs_transition boolean
---@field result? roost.Result
---@field plan_with roost.Planner
---@field plan roost.Plan  the last that was made

---@param arguments roost.Arguments
---@return roost.SimulateAnswer
local function run(arguments)
  refuse(arguments)
  arguments.live = arguments["live-check"]
  local cluster = planning.cluster(arguments, input_of(arguments), { assume_online = false })
  local answer = {
    simulator = cluster:profile_for(profile.choice(arguments)):part("simulate"),
    shown = { scores = arguments["show-scores"], utilization = arguments["show-utilization"] },
    is_quiet = arguments.quiet,
    runs_transition = arguments.simulate,
  }
  function answer.plan_with(observer)
    answer.plan = planning.plan(arguments, { observer = observer, journal = not answer.is_quiet }, cluster)
    return answer.plan
  end
  return answer
end

---@param answer roost.SimulateAnswer
---@return roost.Result
local function result_of(answer)
  answer.result = answer.result or answer.simulator.result(answer.plan)
  return answer.result
end

---@param answer roost.SimulateAnswer
---@param to roost.Output
local function text(answer, to)
  answer.simulator.write(answer.plan_with, to, answer.shown)
  if not answer.is_quiet then
    local result = result_of(answer)
    to:write(answer.shown.scores and "\n" or "", answer.simulator.summary(result), "\n")
    to:write(require("roost.format.place").text(require("roost.analysis.place").summary(result)))
  end
end

---@param answer roost.SimulateAnswer
---@return table
local function document(answer)
  local json = require("roost.format.json")
  local fields = {}
  if answer.shown.scores then
    fields = require("roost.format.scores").document(require("roost.analysis.scores").of(answer.plan_with))
  end
  if answer.shown.utilization then
    local utilization = answer.simulator.utilization(answer.plan_with)
    for _, capacity in ipairs(utilization.capacities) do
      json.object(capacity.original)
      json.object(capacity.remaining)
    end
    for _, assignment in ipairs(utilization.assignments) do
      json.object(assignment.amounts)
    end
    fields.utilization = utilization
  end
  local plan = answer.plan or answer.plan_with()
  if not answer.is_quiet then
    fields.place = require("roost.analysis.place").document(result_of(answer))
  end
  fields.release = plan.profile.name
  return fields
end

--- It is for the next simulation, and a support archive's inputs are masked. So Pacemaker must still read it.
---@param answer roost.SimulateAnswer
---@param to roost.Output
local function saved_cib(answer, to)
  local problem = require("roost.cib.masked").problem(answer.plan.cluster.root)
  if problem then
    require("roost.cli.output").say("warning", { problem .. ": the saved CIB is only for simulating" })
  end
  if answer.runs_transition then
    to:write(answer.simulator.next_status(result_of(answer)))
  else
    to:write(answer.simulator.scenario(answer.plan))
  end
end

---@param answer roost.SimulateAnswer
---@param to roost.Output
local function saved_graph(answer, to)
  to:write(answer.simulator.dot(result_of(answer)))
end

---@type roost.Verb
return {
  summary = "take the flags of crm_simulate, for scripts that call it",
  description = "Without -Q, the Transition Summary and the table of `roost place` follow what -s and -U ask for.",
  operands = { "[FILE]" },
  options = require("roost.list").join({
    { name = "xml-file", short = "x", value = "FILE", help = "read this file" },
    { name = "xml-pipe", short = "p", help = "read standard input (the default)" },
    { name = "live-check", short = "L", help = "read the running cluster, through cibadmin" },
    { name = "show-scores", short = "s", help = "print the scores" },
    { name = "show-utilization", short = "U", help = "print the capacities, and what each resource takes" },
    { name = "quiet", short = "Q", help = "print only what -s and -U ask for" },
    { name = "save-output", short = "O", value = "FILE", help = "save the CIB as the events leave it" },
    { name = "simulate", short = "S", help = "carry out the transition, so that -O saves the CIB after it" },
    { name = "save-dotfile", short = "D", value = "FILE", help = "save the graph of actions, for Graphviz" },
    { name = "run", short = "R" },
    { name = "verbose", short = "V" },
  }, REFUSED),
  shared = { "release", "set-datetime", "trust", "policy", "events" },
  run = run,
  document = document,
  formats = { text = text },
  saves = { ["save-output"] = saved_cib, ["save-dotfile"] = saved_graph },
  private = { ["save-output"] = true },
}
