local fault = require("roost.fault")
local list = require("roost.list")
local output = require("roost.cli.output")
local packed = require("roost.input.packed")
local planning = require("roost.cli.planning")
local report = require("roost.format.report")
local spec = require("roost.spec")
local sweeping = require("roost.cli.sweeping")
local system = require("roost.cli.system")
local without_folders = require("roost.format.report.folders")
local words = require("roost.words")

--- Each resource that is made to fail costs several plans. With more resources than this, only nodes fail by default.
local MOST_FAILED = 200

---@param arguments roost.Arguments
---@param cluster roost.Cluster
---@param result roost.Result
---@return table
local function swept(arguments, cluster, result)
  local options = sweeping.options(arguments, planning.options(arguments))
  if not options.only and #result.resources > MOST_FAILED then
    options.only = "nodes"
  end
  local sweep = require("roost.analysis.sweep").run(cluster, options)
  output.say("warning", sweep.warnings)
  return require("roost.format.report.sweep")(sweep, options.only)
end

---@param plan roost.Plan
---@param actions roost.Actions
---@param lacks_status? boolean
---@return table
local function transition(plan, actions, lacks_status)
  local graph = actions.graph(plan)
  output.say("warning", graph.warnings)
  output.say("warning", require("roost.result").caveats(actions.unverified(graph)))
  return require("roost.format.report.transition")(actions.document(graph), lacks_status)
end

--- An option as it was typed, but for a secret.
---@param option roost.Given
---@return string
local function as_typed(option)
  local value = option.value
  local name, setting = (value or ""):match("^([^=]*)=(.*)$")
  if name then
    value = name .. "=" .. require("roost.cib.secrets").shown(name, setting)
  end
  return words.join(" ", "--" .. option.name, value)
end

--- The options by which the plan is not that of the cluster as it is.
---@param arguments roost.Arguments
---@return string[]
local function what_if(arguments)
  local options = list.join(arguments.event_options, list.NONE)
  for _, policy in ipairs(arguments.policy) do
    table.insert(options, { name = "policy", value = policy })
  end
  for _, profile in ipairs(arguments.profile) do
    if spec.is_file((spec.parse(profile, "profile"))) then
      table.insert(options, { name = "profile", value = profile })
    end
  end
  if arguments["set-datetime"] then
    table.insert(options, { name = "set-datetime", value = arguments["set-datetime"] })
  end
  return list.map(options, as_typed)
end

--- All that the arguments may name by a path.
---@param arguments roost.Arguments
---@return string[]
local function paths(arguments)
  local named = {}
  for _, option in ipairs({ "file", "corosync", "scripts" }) do
    list.append(named, { arguments[option] })
  end
  if arguments.file then
    list.append(named, { (packed.split(arguments.file)) }) -- the notes name other files of that archive
  end
  for _, option in ipairs({ "policy", "profile" }) do
    for _, text in ipairs(arguments[option]) do
      table.insert(named, (spec.parse(text, option)))
    end
  end
  return named
end

---@param arguments roost.Arguments
---@return table document
local function run(arguments)
  if arguments.format == "html" and not arguments.output and system.isatty(io.stdout) then
    fault.raise("usage", "the report is an HTML page: give -o FILE")
  end
  local analysis = require("roost.analysis.report")
  local observer, printed = analysis.observer()
  local plan, cluster = planning.plan(arguments, { journal = true, observer = observer })
  planning.warn_of_refusal(plan)
  local result = planning.outcome(plan)
  local document = analysis.of(result, printed)
  document.what_if = what_if(arguments)
  local actions = plan.profile:find("actions") ---@type roost.Actions?
  if actions then
    document.transition = transition(plan, actions, document.about.lacks_status)
  end
  if plan.profile.parts.lint then
    document.findings = require("roost.analysis.report.findings")(plan)
  end
  if not arguments["no-sweep"] then
    document.sweep = swept(arguments, cluster, result)
  end
  document.remarks = output.remarks()
  return without_folders(document, paths(arguments))
end

---@type roost.Format
local function html(document, to)
  to:write(report.page(document))
end

---@type roost.Verb
return {
  summary = "write one HTML page with placement, actions, scores, constraints, failures and findings",
  description = "The page works offline and holds no parameter of any agent, so it can be attached to a ticket.",
  operands = { "FILE" },
  options = list.join({ { name = "no-sweep", help = "do not try any failures" } }, sweeping.OPTIONS),
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  formats = { html = html },
  default_format = "html",
}
