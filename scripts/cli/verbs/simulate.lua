local fault = require("roost.fault")
local planning = require("roost.cli.planning")

local NO_GRAPH = "Roost makes no graph of actions: `roost place` shows what changes, and what finally runs"
local NO_STATUS = "Roost has no status report of that form: try `roost place`, with --format json for a script"
local NO_TIMING = "time `roost scores FILE` instead"

--- The flags of `crm_simulate` that Roost knows only in order to say what to use instead.
-- stylua: ignore
local REFUSED = {
  { name = "simulate", short = "S", instead = NO_GRAPH },
  { name = "in-place", short = "X", instead = "Roost never changes its input: --then goes on from a transition" },
  { name = "save-graph", short = "G", value = "FILE", instead = NO_GRAPH },
  { name = "save-dotfile", short = "D", value = "FILE", instead = NO_GRAPH },
  { name = "all-actions", short = "a", instead = NO_GRAPH },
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

--- What the oldest releases print before their scores.
---@param plan roost.Plan
---@param arguments roost.Arguments
local function write_heading(plan, arguments, to)
  local heading = plan.profile.labels.heading
  if heading == "" then
    return
  elseif arguments["show-utilization"] then
    heading = arguments["show-scores"] and heading:gsub(":", " and utilization information:")
      or "Utilization information:"
  end
  to:write(require("roost.format.scores").date_line(plan) or "", heading, "\n")
end

---@param arguments roost.Arguments
---@return roost.Observer
local function observer_for(arguments, to)
  local observer = arguments["show-scores"] and require("roost.format.scores").streamed(to) or {}
  local utilization = arguments["show-utilization"] and require("roost.format.utilization")
  function observer.begin(plan)
    if utilization or arguments["show-scores"] then
      write_heading(plan, arguments, to)
    end
    if utilization then
      utilization.capacities(to, plan, "Original")
    end
  end
  observer.assigned = utilization and function(...)
    utilization.assignment(to, ...)
  end
  return observer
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

---@param arguments roost.Arguments
local function run(arguments)
  refuse(arguments)
  arguments.live = arguments["live-check"]
  local cluster = planning.cluster(arguments, input_of(arguments), { assume_online = false })
  local answer = { arguments = arguments }
  function answer.read(observer)
    answer.plan = planning.plan(arguments, { observer = observer, journal = not arguments.quiet }, cluster)
    return answer.plan
  end
  function answer.reason(fate)
    return require("roost.explain").reason(answer.plan:outcome(), fate.resource)
  end
  return answer
end

---@type roost.Format
local function text(answer, to)
  local arguments = answer.arguments
  local plan = answer.read(observer_for(arguments, to))
  if arguments["show-utilization"] then
    require("roost.format.utilization").capacities(to, plan, "Remaining")
  end
  if not arguments.quiet then
    local gap = plan.observer.scores and "\n" or ""
    to:write(gap, require("roost.format.place").text(plan:outcome(), { reason = answer.reason }))
  end
end

local function document(answer)
  local tables = { allocations = {}, promotions = {} }
  tables.release = answer.read(require("roost.format.scores").tabulated(tables)).profile.name
  return tables
end

---@type roost.Format
local function saved_cib(answer, to)
  to:write(require("roost.cib.xml").encode(answer.plan.cluster.root))
end

---@type roost.Verb
return {
  summary = "take the flags of crm_simulate, for scripts that call it for scores",
  description = "With -Q it prints Pacemaker's own lines alone. Without, the table of `roost place` follows.",
  operands = { "[FILE]" },
  options = require("roost.list").join({
    { name = "xml-file", short = "x", value = "FILE", help = "read this file" },
    { name = "xml-pipe", short = "p", help = "read standard input (the default)" },
    { name = "live-check", short = "L", help = "read the running cluster, through cibadmin" },
    { name = "show-scores", short = "s", help = "print the scores" },
    { name = "show-utilization", short = "U", help = "print the capacities, and what each resource takes" },
    { name = "quiet", short = "Q", help = "print only what -s and -U ask for" },
    { name = "save-output", short = "O", value = "FILE", help = "save the CIB as the events leave it" },
    { name = "run", short = "R" },
    { name = "verbose", short = "V" },
  }, REFUSED),
  shared = { "release", "set-datetime", "trust", "policy", "events" },
  run = run,
  document = document,
  formats = { text = text },
  saves = { ["save-output"] = saved_cib },
}
