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
---@field run roost.Start  once it has been followed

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
local function follow_side(side)
  side.run = require("roost.analysis.check.follow").start(side.cluster, side.options --[[@as any]])
  output.say("warning", side.run.first.plan.warnings)
end

---@param side roost.Compared
---@return string
local function label_of(side)
  local plan = side.run.first.plan
  local words = list.join({ side.cluster.name, plan.profile.title or plan.profile.name }, side.policies)
  if side.options.events then
    table.insert(words, "after the events")
  end
  return table.concat(words, ", ")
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

--- An attribute that either side reads is no slip.
---@param arguments roost.Arguments
---@param from roost.Plan
---@param to roost.Plan
local function refuse_unread(arguments, from, to)
  if not from.before_events then
    sweeping.refuse_unread(arguments, to.warnings)
  elseif not arguments["from-policy"][1] then
    sweeping.refuse_unread(arguments, require("roost.events").common_warnings(from.warnings, to.warnings))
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

---@param comparison roost.Comparison  is added to
---@param arguments roost.Arguments
---@param from roost.Compared
---@param to roost.Compared
local function compare_sweeps(comparison, arguments, from, to)
  local sweep = require("roost.analysis.sweep")
  local options = sweeping.options(arguments, to.options)
  local to_sweep = sweep.run(to.cluster, options)
  comparison.sweep = require("roost.format.sweep").verdict(to_sweep)
  comparison.failures = require("roost.analysis.diff.sweeps")(from.run, to.run, to_sweep, options)
  -- What was not tested loses the same on both sides too. Harm at a later time counts only if it differs.
  if comparison.failures[1] or not sweep.has_sound_start(tree.with(to_sweep, { later = {} })) then
    comparison.passes = false
  end
end

---@param from roost.Compared
---@param to roost.Compared
---@return roost.Comparison
local function comparison_of(from, to)
  local unseen = require("roost.analysis.diff.unseen")
  local plans = { from = from.run.first.plan, to = to.run.first.plan }
  local unverified = list.join(from.run.first.unverified or {}, to.run.first.unverified or {})
  local assumptions = list.join(from.run.assumptions, to.run.assumptions)
  list.append(assumptions, { require("roost.analysis.review.occasions").caveat(plans.from, plans.to) })
  if from.cluster ~= to.cluster then -- what one file hides is the same on both sides
    list.append(unverified, require("roost.analysis.diff").masked(from.run, to.run))
    list.append(assumptions, unseen.unshown(from.run, to.run))
  end
  return tree.with(require("roost.analysis.diff.divergence")(from, to), {
    from = label_of(from),
    to = label_of(to),
    refusals = refusals_of(plans),
    quorum_losses = quorum_losses_of(plans),
    unwatched = unseen.unwatched(from.run.result, to.run.result),
    untested = unseen.untested(from.run, to.run),
    unverified = list.distinct(unverified),
    assumptions = list.distinct(assumptions),
  }) --[[@as roost.Comparison]]
end

--- The lists of a comparison that are empty if its sides are shown to be alike.
local BAD_NEWS = { "refusals", "weakenings", "resources", "untested", "restless", "stalls", "fenced" }

---@param comparison roost.Comparison
---@return boolean
local function is_alike(comparison)
  local has_bad_news = list.any(BAD_NEWS, function(key)
    return comparison[key][1]
  end)
  return not has_bad_news and #comparison.quorum_losses ~= 1
end

---@param arguments roost.Arguments
---@return roost.Comparison
---@return integer status
local function run(arguments)
  if not arguments.sweep then
    refuse_sweep_options(arguments)
  end
  local from, to = sides_of(arguments)
  follow_side(from)
  follow_side(to)
  refuse_same_release(arguments, from.run.first.plan, to.run.first.plan)
  refuse_unread(arguments, from.run.first.plan, to.run.first.plan)
  local comparison = comparison_of(from, to)
  output.say("warning", require("roost.result").caveats(comparison.unverified))
  comparison.passes = is_alike(comparison)
  if arguments.sweep then
    compare_sweeps(comparison, arguments, from, to)
  end
  return comparison, comparison.passes and 0 or 1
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
