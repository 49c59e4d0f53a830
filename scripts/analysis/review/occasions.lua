--- The later occasions on which two sides are compared, by `review` and by `diff`: maintenance ends, what holds the
--- cluster up passes, rules on dates read otherwise, or a timeout runs out.
local described = require("roost.analysis.review.described")
local events = require("roost.events")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local words = require("roost.words")

local occasions = {}

--- With more nodes and resources in maintenance, they leave it in batches, or the time would grow with the square.
local MOST_ENDED_SINGLY = 64

---@param plan roost.Plan
---@return roost.Reviewer
local function part_of(plan)
  return plan.profile:find("review") or described
end

--- A way for maintenance to end.
---@alias roost.WayToEnd { clause: string, ends: roost.MaintenanceTest }

---@param clause string
---@param ... roost.MaintenanceLevel  those at which it lasts
---@return roost.WayToEnd
local function all_but(clause, ...)
  local lasting = { ... }
  return {
    clause = clause,
    ends = function(hold)
      return not list.find(lasting, hold.level)
    end,
  }
end

--- Each level has its own command, so one can end while the others last.
--- While the whole cluster is in maintenance, the end of the others alone changes nothing.
local BY_LEVEL = {
  all_but("maintenance ends"),
  all_but("only the cluster's maintenance ends", "node", "resource"),
  all_but("maintenance ends, but not that of resources", "resource"),
  all_but("maintenance ends, but not that of nodes", "node"),
}

--- Such as "node n1". It is the same for all holds that one command ends.
---@param hold roost.Hold
---@return string
local function holder_of(hold)
  return words.join(" ", hold.level, hold.name)
end

--- The nodes and resources that have some holds.
---@param holds roost.Hold[]
---@return string[]
local function holders_of(holds)
  return list.distinct(holds, function(hold)
    return hold.level ~= "cluster" and holder_of(hold)
  end)
end

--- The holders are laid out in a square, and each row, column and diagonal is a batch. Two of them share at most one
--- of their three batches, so each leaves once while any two others stay.
---@param holders string[]
---@return string[][]
local function batches_of(holders)
  if #holders <= MOST_ENDED_SINGLY then
    return list.map(holders, function(holder)
      return { holder }
    end)
  end
  local side, batches = math.ceil(math.sqrt(#holders)), {}
  for position, holder in ipairs(holders) do
    local row, column = (position - 1) // side, (position - 1) % side
    for _, number in ipairs({ column, side + row, 2 * side + (row + column) % side }) do
      batches[number] = batches[number] or {}
      table.insert(batches[number], holder)
    end
  end
  return list.map(list.sorted_keys(batches), function(number)
    return batches[number]
  end)
end

--- Some nodes or resources leave maintenance, and the others stay in it.
---@param holders string[]
---@return roost.WayToEnd
local function alone(holders)
  local is_leaving = {}
  for _, holder in ipairs(holders) do
    is_leaving[holder] = true
  end
  return {
    clause = ("%s alone %s maintenance"):format(words.list(holders, #holders), holders[2] and "leave" or "leaves"),
    ends = function(hold)
      return hold.level == "cluster" or is_leaving[holder_of(hold)] == true
    end,
  }
end

--- A plan's cluster, which has had its events, without some of its maintenance. Nothing if it has none of that.
---@param plan roost.Plan
---@param ends roost.MaintenanceTest
---@return roost.Cluster?
local function released(plan, ends)
  local part = part_of(plan)
  return part.after_maintenance and part.after_maintenance(plan.cluster, ends)
end

---@param plan roost.Plan
---@return roost.Hold[]
local function holds_of(plan)
  local holds = {}
  released(plan, function(hold)
    table.insert(holds, hold)
    return false
  end)
  return holds
end

---@param plan roost.Plan
---@return boolean
function occasions.has_maintenance(plan)
  return holds_of(plan)[1] ~= nil
end

--- Both sides once some maintenance has ended or a holdup has passed. A side that stays as it is may have no cluster.
---@class roost.Occasion
---@field clause string  it can follow "once" or "if"
---@field from? roost.Cluster
---@field to? roost.Cluster

---@param from roost.Plan
---@param to roost.Plan
---@return roost.Occasion[]  first the end of all of it. No two of them end the same
function occasions.endings(from, to)
  local holds = list.join(holds_of(from), holds_of(to))
  local is_tried = { [""] = true }
  return list.map(list.join(BY_LEVEL, list.map(batches_of(holders_of(holds)), alone)), function(way)
    local key = table.concat(list.distinct(list.filter(holds, way.ends), holder_of), "\n")
    if not is_tried[key] then
      is_tried[key] = true
      return { clause = way.clause, from = released(from, way.ends), to = released(to, way.ends) }
    end
  end)
end

--- What a verdict must say if not every single end of maintenance is tried.
---@param from roost.Plan
---@param to roost.Plan
---@return string?
function occasions.caveat(from, to)
  local count = #holders_of(list.join(holds_of(from), holds_of(to)))
  if count > MOST_ENDED_SINGLY then
    local text = "%d nodes and resources are in maintenance, so they were tried leaving it in batches, not one by one."
    return text:format(count)
  end
end

---@param run roost.Start
---@param happening roost.Event[]
---@return roost.Cluster
local function after_events(run, happening)
  local plan = run.result.plan
  if not happening[1] then
    return plan.cluster
  end
  return (events.apply(plan.cluster, plan.profile, tree.with(run.options, { events = happening })))
end

--- The holdups pass one after the other, and the cluster comes to rest in between. So one may show only then.
---@param from roost.Start
---@param to roost.Start
---@return roost.Occasion[]
function occasions.passings(from, to)
  local part, passings, clauses = part_of(to.result.plan), {}, {}
  while part.holdups and part == part_of(from.result.plan) do
    local holdup = list.first(part.holdups(from.result, to.result), function(each)
      return not list.find(clauses, each.clause)
    end)
    if not holdup then
      break
    end
    table.insert(clauses, holdup.clause)
    local earlier, later = after_events(from, holdup.from), after_events(to, holdup.to)
    table.insert(passings, { clause = words.list(clauses, #clauses), from = earlier, to = later })
    from = follow.rest(earlier:plan(from.options))
    to = follow.rest(later:plan(to.options))
  end
  return passings
end

--- A caller who names a time asks about that one alone.
---@param run roost.Start
---@return roost.OtherTime[]
local function expiries_of(run)
  local plan = run.result.plan
  local expiries = part_of(plan).expiries
  if not expiries or plan.options.now or not run.settled then
    return list.NONE
  end
  return list.map(expiries(plan), function(expiry)
    local text = ("%s, when %s"):format(os.date("%Y-%m-%d %H:%M:%S", expiry.now), expiry.clause)
    return { now = expiry.now, text = text }
  end)
end

---@param all roost.OtherTime[]
---@return roost.OtherTime[]  one for each second
local function in_order(all)
  local by_second = {}
  for _, time in ipairs(all) do
    by_second[time.now] = by_second[time.now] or time
  end
  return list.map(list.sorted_keys(by_second), function(second)
    return by_second[second]
  end)
end

--- The times at which a timeout of either side runs out, and then those at which its rules begin to read otherwise.
---@param from roost.Start
---@param to roost.Start
---@return roost.OtherTime[]
function occasions.times(from, to)
  local expiries = list.join(expiries_of(from), expiries_of(to))
  return list.join(in_order(expiries), in_order(times.after_both(from, to)))
end

return occasions
