local fault = require("roost.fault")
local shared = require("roost.cli.shared")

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
  { name = "output-as", value = "FORMAT", instead = "`roost scores` and `roost place` take --format json" },
  { name = "output-to", value = "FILE", instead = "redirect standard output" },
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
local function write_heading(plan, arguments)
  local heading = plan.profile.labels.heading
  if heading == "" then
    return
  elseif arguments["show-utilization"] then
    heading = arguments["show-scores"] and heading:gsub(":", " and utilization information:")
      or "Utilization information:"
  end
  io.stdout:write(require("roost.format.scores").date_line(plan) or "", heading, "\n")
end

---@param arguments roost.Arguments
---@return roost.Observer
local function observer_for(arguments)
  local observer = arguments["show-scores"] and require("roost.format.scores").streamed(io.stdout) or {}
  local utilization = arguments["show-utilization"] and require("roost.format.utilization")
  function observer.begin(plan)
    if utilization or arguments["show-scores"] then
      write_heading(plan, arguments)
    end
    if utilization then
      utilization.capacities(io.stdout, plan, "Original")
    end
  end
  observer.assigned = utilization and function(...)
    utilization.assignment(io.stdout, ...)
  end
  return observer
end

---@param arguments roost.Arguments
---@return integer
local function run(arguments)
  refuse(arguments)
  arguments.live = arguments["live-check"]
  arguments.file = arguments["xml-file"] or not arguments.live and (arguments.file or "-") or nil
  if arguments.file == "-" and not arguments["xml-pipe"] and require("roost.cli.system").isatty(io.stdin) then
    fault.raise("usage", "there is no input: give -x FILE, -L, or a CIB on standard input")
  end
  local cluster = shared.cluster(arguments, arguments.file, { assume_online = false })
  local plan = shared.plan(arguments, { observer = observer_for(arguments), journal = not arguments.quiet }, cluster)
  if arguments["show-utilization"] then
    require("roost.format.utilization").capacities(io.stdout, plan, "Remaining")
  end
  if not arguments.quiet then
    local function reason(fate)
      return require("roost.explain").reason(plan:outcome(), fate.resource)
    end
    io.stdout:write(
      plan.observer.scores and "\n" or "",
      require("roost.format.place").text(plan:outcome(), { reason = reason })
    )
  end
  if arguments["save-output"] then
    arguments.output = arguments["save-output"]
    shared.write(arguments, require("roost.cib.xml").encode(plan.cluster.root))
  end
  return 0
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
}
