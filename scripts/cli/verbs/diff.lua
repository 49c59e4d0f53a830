local fault = require("roost.fault")
local list = require("roost.list")
local shared = require("roost.cli.shared")
local sweep = require("roost.cli.verbs.sweep")
local tree = require("roost.tree")

---@class roost.Compared
---@field cluster roost.Cluster
---@field options roost.PlanOptions
---@field policies string[]  as they were typed

--- Events are what the two sides differ by if nothing else is, and otherwise happen to both.
---@param arguments roost.Arguments
---@return roost.Compared
---@return roost.Compared
local function sides_of(arguments)
  local file, other = arguments.file, arguments.other
  local from = { policies = arguments["from-policy"] }
  local to = { policies = arguments.policy, options = shared.plan_options(arguments) }
  from.options = shared.plan_options(tree.with(arguments, { policy = from.policies }))
  to.options.release = arguments["to-release"] or to.options.release
  if not (other or arguments["to-release"] or from.policies[1] or to.policies[1]) then
    if not to.options.events then
      fault.raise("usage", "there is nothing to compare: give a second file, --to-release, --policy or an event")
    end
    from.options.events = nil
  end
  from.cluster = shared.cluster(arguments, file)
  to.cluster = other and shared.cluster(arguments, other) or from.cluster
  return from, to
end

---@param side roost.Compared
---@return roost.Plan
---@return string label
local function plan_side(side)
  local plan = side.cluster:plan(tree.with(side.options, { journal = true }))
  local words = list.join({ side.cluster.name, "Pacemaker " .. plan.profile.name }, side.policies)
  words[#words + 1] = side.options.events and "after the events"
  shared.say(plan.warnings)
  return plan, table.concat(words, ", ")
end

---@param arguments roost.Arguments
---@return integer
local function run(arguments)
  for _, option in ipairs(arguments.sweep and {} or sweep.options) do
    if arguments[option.name] and (not option.repeatable or arguments[option.name][1]) then
      fault.raise("usage", ("--%s goes with --sweep"):format(option.name))
    end
  end
  local diff, from, to = require("roost.analysis.diff"), sides_of(arguments)
  local from_plan, from_label = plan_side(from)
  local to_plan, to_label = plan_side(to)
  local comparison = { from = from_label, to = to_label, resources = diff.plans(from_plan, to_plan) }
  if arguments.sweep then
    local function swept(side)
      return require("roost.analysis.sweep").run(side.cluster, sweep.sweep_options(arguments, side.options))
    end
    comparison.failures = diff.sweeps(swept(from), swept(to))
  end
  if arguments.format == "json" then
    io.stdout:write(require("roost.format.json").encode(comparison), "\n")
  else
    io.stdout:write(require("roost.format.diff").text(comparison))
  end
  return (comparison.resources[1] or comparison.failures and comparison.failures[1]) and 1 or 0
end

---@type roost.Verb
return {
  summary = "compare two files, two releases or two sets of policies",
  description = "It shows the resources that end up elsewhere, and the scores behind that. --policy applies to the "
    .. "second side. The exit status is 1 if the sides differ.",
  operands = { "FILE", "[OTHER]" },
  options = list.join({
    { name = "to-release", value = "VERSION", help = "the release of the second side" },
    { name = "from-policy", value = "POLICY", repeatable = true, help = "apply a policy to the first side" },
    { name = "sweep", help = "also compare what each failure loses" },
  }, sweep.options),
  shared = { "release", "set-datetime", "format", "live", "trust", "policy", "events" },
  run = run,
}
