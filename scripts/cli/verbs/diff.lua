local fault = require("roost.fault")
local list = require("roost.list")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local quorum_loss = require("roost.analysis.quorum_loss")
local refusal = require("roost.analysis.refusal")
local sweeping = require("roost.cli.sweeping")
local tree = require("roost.tree")

---@class roost.Compared
---@field cluster roost.Cluster
---@field options roost.PlanOptions
---@field policies string[]  as they were typed

---@param arguments roost.Arguments
---@return roost.Compared from
---@return roost.Compared to
local function sides_of(arguments)
  local to = { policies = arguments.policy }
  to.options = planning.options(tree.with(arguments, { release = arguments["to-release"] }))
  local from = { policies = arguments["from-policy"] }
  from.options = planning.options(tree.with(arguments, { policy = from.policies }))

  -- Events happen to both sides, unless nothing else differs. Then they happen only to the second.
  if not (arguments.other or arguments["to-release"] or from.policies[1] or to.policies[1]) then
    if not to.options.events then
      fault.raise("usage", "there is nothing to compare: give a second file, --to-release, --policy or an event")
    end
    from.options.events = nil
  end
  from.cluster = planning.cluster(arguments, arguments.file)
  to.cluster = arguments.other and planning.cluster(arguments, arguments.other) or from.cluster
  return from, to
end

---@param side roost.Compared
---@return roost.Start
---@return string label
local function follow_side(side)
  local run = require("roost.analysis.check.follow").start(side.cluster, side.options --[[@as any]])
  local plan = run.first.plan
  output.say("warning", plan.warnings)
  local words = list.join({ side.cluster.name, plan.profile.title or plan.profile.name }, side.policies)
  if side.options.events then
    table.insert(words, "after the events")
  end
  return run, table.concat(words, ", ")
end

--- A release that is compared with itself shows no difference, which would read as a safe upgrade.
---@param arguments roost.Arguments
---@param from roost.Plan
---@param to roost.Plan
local function refuse_same_release(arguments, from, to)
  if not arguments["to-release"] or from.profile.origin.name ~= to.profile.origin.name then
    return
  end
  local same = ("both sides would be planned as %s"):format(to.profile.origin.title or to.profile.name)
  if not arguments.release then
    fault.raise("usage", same .. ": say with --release which version the cluster has now (see roost releases)")
  elseif not (arguments.other or arguments.policy[1] or arguments["from-policy"][1]) then
    local message = "%s, so Roost cannot tell how %s and %s differ (see roost releases)"
    fault.raise("usage", message:format(same, arguments.release, arguments["to-release"]))
  end
end

---@param plans table<"from"|"to", roost.Plan>
---@return table[]
local function refusals_of(plans)
  return list.map({ "from", "to" }, function(side)
    local reason = refusal(plans[side])
    return reason and { side = side, reason = reason }
  end)
end

---@param plans table<"from"|"to", roost.Plan>
---@return table[]
local function quorum_losses_of(plans)
  return list.map({ "from", "to" }, function(side)
    local loss = quorum_loss(plans[side])
    return loss and tree.with(loss, { side = side })
  end)
end

---@param runs table<"from"|"to", roost.Start>
---@return string[]
local function restless_of(runs)
  return list.filter({ "from", "to" }, function(side)
    return not runs[side].settled
  end)
end

---@param arguments roost.Arguments
local function refuse_sweep_options(arguments)
  for _, option in ipairs(sweeping.OPTIONS) do
    local value = arguments[option.name]
    if option.repeatable then
      value = value[1]
    end
    if value then
      fault.raise("usage", ("--%s goes with --sweep"):format(option.name))
    end
  end
end

---@param arguments roost.Arguments
---@param side roost.Compared
---@return roost.Sweep
local function swept(arguments, side)
  return require("roost.analysis.sweep").run(side.cluster, sweeping.options(arguments, side.options))
end

---@param arguments roost.Arguments
---@return roost.Comparison
---@return integer status
local function run(arguments)
  if not arguments.sweep then
    refuse_sweep_options(arguments)
  end
  local diff = require("roost.analysis.diff")
  local from, to = sides_of(arguments)
  local from_run, from_label = follow_side(from)
  local to_run, to_label = follow_side(to)
  local from_plan, to_plan = from_run.first.plan, to_run.first.plan
  local unverified = list.distinct(list.join(from_run.first.unverified or {}, to_run.first.unverified or {}))
  output.say("warning", require("roost.result").caveats(unverified))
  refuse_same_release(arguments, from_plan, to_plan)
  sweeping.refuse_unread(arguments, to_plan.warnings)
  local comparison = {
    from = from_label,
    to = to_label,
    refusals = refusals_of({ from = from_plan, to = to_plan }),
    quorum_losses = quorum_losses_of({ from = from_plan, to = to_plan }),
    resources = diff.runs(from_run, to_run),
    restless = restless_of({ from = from_run, to = to_run }),
    stalls = diff.stalls(from_run, to_run),
    unverified = unverified,
  }
  local differences = #comparison.refusals + #comparison.resources + #comparison.restless + #comparison.stalls
  if #comparison.quorum_losses == 1 then
    differences = differences + 1
  end
  if arguments.sweep then
    local from_sweep, to_sweep = swept(arguments, from), swept(arguments, to)
    comparison.failures = diff.sweeps(from_sweep, to_sweep)
    comparison.sweep = require("roost.format.sweep").verdict(to_sweep)
    differences = differences + #comparison.failures
    if not require("roost.analysis.sweep").has_sound_start(to_sweep) then
      return comparison, 1 -- what was not tested loses the same on both sides too
    end
  end
  return comparison, differences > 0 and 1 or 0
end

---@type roost.Format
local function text(comparison, to)
  to:write(require("roost.format.diff").text(comparison))
end

---@type roost.Verb
return {
  summary = "compare two files, two releases or two sets of policies",
  description = "It shows the resources that end up elsewhere or restart, and why. --policy applies to the "
    .. "second side. The exit status is 1 if the sides differ, or if they cannot be compared.",
  operands = { "FILE", "[OTHER]" },
  options = list.join({
    { name = "to-release", value = "VERSION", help = "the release of the second side" },
    { name = "from-policy", value = "POLICY", repeatable = true, help = "apply a policy to the first side" },
    { name = "sweep", help = "also compare what each failure loses" },
  }, sweeping.OPTIONS),
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  formats = { text = text },
}
