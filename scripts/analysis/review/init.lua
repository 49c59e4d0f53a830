--- What a running cluster would do because of an edit: two runs from one status, without the edit and with it.
local changes = require("roost.analysis.review.changes")
local events = require("roost.events")
local fault = require("roost.fault")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local services = require("roost.analysis.services")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local troubles_of = require("roost.analysis.review.troubles")
local twins = require("roost.analysis.review.twins")
local words = require("roost.words")

local review = {}

--- These take no service away.
local HARMLESS = { start = true, promote = true, reload = true, migrate = true }

---@class roost.Review
---@field running string  the name of that input
---@field changed string
---@field profile string
---@field passes boolean  nothing is interrupted, and there is no trouble and no new error
---@field changes roost.ReviewedChange[]  of resources, due to the edit, in the transition that it sets off
---@field later roost.ReviewedChange[]  the same, in the transitions after that
---@field fenced roost.ReviewedChange[]
---@field outages roost.ReviewedOutage[]
---@field troubles roost.Trouble[]
---@field findings roost.LintFinding[]  those of lint that come with the edit
---@field anyway roost.ReviewedChange[]
---@field averted roost.ReviewedChange[]
---@field uncompared roost.Uncompared[]
---@field notes string[]

---@class roost.ReviewedOutage
---@field service string
---@field promoted boolean  what is missing is a promoted instance
---@field returns boolean
---@field bound_ms? integer  of one that returns
---@field likely_ms? integer  if the history has timed all its actions

---@alias roost.ReviewedRun { results: roost.Result[], settled: boolean, later: roost.OtherTime[] }

---@param part roost.Reviewer
---@param running roost.Cluster
---@param changed roost.Cluster
local function require_status(part, running, changed)
  if part.has_status(running) then
    return
  end
  local advice = "give the whole CIB, from cibadmin -Q or --live, or a description that says what is running"
  if part.has_status(changed) then
    advice = ("%s has one: are the two the wrong way round?"):format(changed.name)
  end
  fault.raise("input", "the running cluster needs a status, and this has none; " .. advice, running.name)
end

--- The events up to the last "then" are over when the edit comes. Else they would hide its first transition.
---@param all roost.Event[]
---@return roost.Event[] past
---@return roost.Event[] present
local function split(all)
  local last = 0
  for i, event in ipairs(all) do
    if event == "then" then
      last = i
    end
  end
  return table.move(all, 1, last, 1, {}), table.move(all, last + 1, #all, 1, {})
end

--- Every transition until the cluster rests, each with its journal.
---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.ReviewedRun
local function run_of(cluster, options)
  local run = follow.start(cluster, tree.with(options, { journal = true }) --[[@as any]])
  local journalled = list.map(run.results, function(result)
    return follow.with_journal(run, { result = result } --[[@as any]])
  end)
  return { results = journalled, settled = run.settled, later = times.after(run) }
end

--- The same with the edit, from a status that has what its probes are sure to find.
---@param part roost.Reviewer
---@param before roost.ReviewedRun
---@param edited roost.Cluster
---@param options roost.PlanOptions
---@return roost.ReviewedRun
---@return roost.Twin[]
local function edited_run_of(part, before, edited, options)
  local run = run_of(edited, options)
  local first = run.results[1]
  local found = part.twins and part.twins(before.results[1], first) or list.NONE
  local certain = twins.certain(found, first)
  if certain[1] then
    run = run_of(part.with_twins(edited, first.plan, certain), options)
  end
  return run, found
end

--- What the edit leaves short only at a later time, when rules on dates read otherwise.
---@param sides roost.Sides
---@param options roost.PlanOptions
---@param later roost.OtherTime[]
---@param caused roost.ReviewedChange[]
---@param known roost.Trouble[]  those of now
---@return roost.Trouble[]
local function dated_troubles(sides, options, later, caused, known)
  local dated, is_told = {}, {}
  for _, trouble in ipairs(known) do
    is_told[trouble.id or ""] = true
  end
  for _, time in ipairs(later) do
    local options_then = tree.with(options, { now = time.now })
    local before, after = run_of(sides.running, options_then).results, run_of(sides.edited, options_then).results
    for _, trouble in ipairs(troubles_of.blocked(before[#before], after[#after], caused)) do
      if not is_told[trouble.id] then
        is_told[trouble.id] = true
        table.insert(
          dated,
          { kind = "dated", id = trouble.id, reason = ("at %s: %s"):format(time.text, trouble.reason) }
        )
      end
    end
  end
  return dated
end

--- The sum of a service's outages, as the first of them begins.
---@param outage roost.Outage
---@return roost.ReviewedOutage
local function new_sum(outage)
  local sum = { service = outage.service, promoted = outage.promoted, returns = false, bound_ms = 0 }
  if outage.untimed_ms == 0 then
    sum.likely_ms = outage.likely_ms
  end
  return sum
end

--- How long the services are down that the edit takes away, summed over the transitions.
---@param part roost.Reviewer
---@param results roost.Result[]
---@param caused roost.ReviewedChange[]
---@return roost.ReviewedOutage[]
local function outages_of(part, results, caused)
  local is_touched, all, by_key = {}, {}, {}
  for _, change in ipairs(caused) do
    is_touched[change.service or ""] = true
  end
  local function add(outage)
    local key = ("%s %s"):format(outage.service, outage.promoted)
    local sum = by_key[key]
    local is_taken_down = sum and not sum.returns
    if outage.since == "before" and not is_taken_down then
      return -- it was down already, and not by the edit
    elseif sum then
      sum.likely_ms = nil
    else
      sum = new_sum(outage)
      by_key[key] = sum
      table.insert(all, sum)
    end
    sum.returns = outage.to ~= nil
    sum.bound_ms = sum.bound_ms + (outage.bound_ms or outage.remaining_ms)
  end
  for _, result in ipairs(results) do
    for _, outage in ipairs(part.outages(result)) do
      if is_touched[result.fates[outage.resources[1]].service] then
        add(outage)
      end
    end
  end
  for _, sum in ipairs(all) do
    if not sum.returns then
      sum.bound_ms = nil
    end
  end
  return all
end

--- An edit of what is not managed looks calm now, and strikes when it is managed again.
---@param part roost.Reviewer
---@param before roost.Result
---@param after roost.Result
---@return string[]
local function postponed(part, before, after)
  return list.distinct(after.resources, function(fate)
    if fate.unmanaged and not fate.change then
      local names = part.edited_parameters(before.plan, after.plan, fate.resource)
      local note = "%s is not managed now. Once it is, it restarts or reloads for the edit of %s."
      return names[1] and note:format(services.label(fate), words.list(names))
    end
  end)
end

--- To manage less sets nothing off, and is harmless as long as nothing fails.
---@param before roost.Result
---@param after roost.Result
---@return string?
local function let_go(before, after)
  local was_managed = {}
  for _, fate in ipairs(before.resources) do
    was_managed[fate.resource.name] = not fate.unmanaged
  end
  local names = list.distinct(after.resources, function(fate)
    if fate.unmanaged and was_managed[fate.resource.name] then
      return fate.resource.name
    end
  end)
  return names[1] and ("The cluster no longer manages %s, so it recovers no failure there."):format(words.list(names))
end

--- An edit can switch off fencing or a monitor, or bring a constraint that does nothing, and set off no action.
---@param before roost.Plan
---@param after roost.Plan
---@return roost.LintFinding[]
local function new_findings(before, after)
  if not after.profile:find("lint") then
    return {}
  end
  return require("roost.lint").new_findings(before, after)
end

--- If both have a status, only what it fits can show that they were swapped.
---@param answer roost.Review
---@param caused roost.ReviewedChange[]
---@return string?
local function swap_warning(answer, caused)
  if answer.averted[1] and not (caused[1] or answer.anyway[1]) then
    local note =
      "%s fits the status, and %s does not. Unless the edit takes another back, they are the wrong way round."
    return note:format(answer.changed, answer.running)
  end
end

---@param answer roost.Review
---@param caused roost.ReviewedChange[]
local function add_changes(answer, caused)
  for _, change in ipairs(caused) do
    if change.change == "fence" then
      table.insert(answer.fenced, change)
    elseif change.transition == 1 then
      table.insert(answer.changes, change)
    else
      table.insert(answer.later, change)
    end
    answer.passes = answer.passes and HARMLESS[change.change] == true
  end
end

--- A history that fits neither side restarts its resource on both, and so cannot show that a masked value was edited.
---@param sides roost.Sides
---@param anyway roost.ReviewedChange[]
---@return roost.Uncompared[]
local function uncompared_of(sides, anyway)
  local undecided = list.filter(sides.revealed or list.NONE, function(item)
    return list.any(anyway, function(change)
      local is_renewed = change.change == "restart" or change.change == "reload"
      return is_renewed and change.id:gsub(":%d+$", "") == item.id
    end)
  end)
  return list.join(sides.uncompared, undecided)
end

---@param running roost.Cluster
---@param changed roost.Cluster  its status is not read
---@param options roost.PlanOptions  for both
---@return roost.Review
---@return (roost.Warning|string)[]  about the changed configuration
---@return roost.EarlyWarning[]  those that the running one has too
function review.run(running, changed, options)
  local profile, nearest = running:profile_for(options)
  local part = profile:find("review") or require("roost.analysis.review.described") ---@type roost.Reviewer
  running = profile:read(running)
  changed = profile:read(changed)
  require_status(part, running, changed)
  if part.completed then
    running = part.completed(running)
  end

  local past, present = split(options.events or list.NONE)
  options = tree.with(options, { events = false })
  local warnings, early = { nearest }, list.NONE
  if past[1] then
    running, early = events.apply(running, profile, tree.with(options, { events = past }))
    for _, warning in ipairs(early) do
      table.insert(warnings, warning.message)
    end
  end
  local sides = part.sides(running, changed, options)
  options = tree.with(options, { profile = profile, events = present }) -- an edit changes no release
  local before = run_of(sides.running, options)
  local after, found_twins = edited_run_of(part, before, sides.edited, options)
  local caused, anyway, averted = changes.compare(part, before.results, after.results)
  local shared, notes = twins.harm(found_twins, after.results)
  local troubles = list.join(troubles_of.all(part, before, after, caused), shared)
  list.append(troubles, dated_troubles(sides, options, list.join(after.later, before.later), caused, troubles))

  local answer = {
    running = running.name,
    changed = changed.name,
    profile = profile.title or profile.name,
    passes = not troubles[1],
    changes = {},
    later = {},
    fenced = {},
    outages = {},
    troubles = troubles,
    anyway = anyway,
    averted = averted,
    uncompared = uncompared_of(sides, anyway),
    notes = list.join(sides.notes, notes),
  }
  add_changes(answer, caused)
  if part.outages and caused[1] then
    answer.outages = outages_of(part, after.results, caused)
  end

  local earlier, first = before.results[1], after.results[1]
  answer.findings = new_findings(earlier.plan, first.plan)
  for _, finding in ipairs(answer.findings) do
    answer.passes = answer.passes and finding.level ~= "error"
  end
  list.append(answer.notes, { let_go(earlier, first) })
  if part.weakenings then
    for _, weakening in ipairs(part.weakenings(earlier.plan, first.plan)) do
      table.insert(answer.notes, ("The edit %s."):format(weakening))
      answer.passes = false
    end
  end
  if part.edited_parameters then
    list.append(answer.notes, postponed(part, earlier, first))
  end
  if part.has_status(changed) then
    list.append(answer.notes, { swap_warning(answer, caused) })
  end
  local common = events.common_warnings(earlier.plan.warnings, first.plan.warnings)
  return answer, list.join(warnings, first.plan.warnings), list.join(early, common)
end

return review
