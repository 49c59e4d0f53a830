--- The later occasions on which two sides are compared, by `review` and by `diff`: maintenance ends, rules on dates
--- read otherwise, or a timeout runs out.
local described = require("roost.analysis.review.described")
local list = require("roost.list")
local times = require("roost.analysis.check.times")
local words = require("roost.words")

local occasions = {}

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

--- One node or resource leaves maintenance, and the others stay in it.
---@param own roost.Hold
---@return roost.WayToEnd
local function alone(own)
  return {
    clause = ("%s alone leaves maintenance"):format(holder_of(own)),
    ends = function(hold)
      return hold.level == "cluster" or holder_of(hold) == holder_of(own)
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

--- One way for maintenance to end, on both sides. A side that it leaves as it is has no cluster here.
---@class roost.MaintenanceEnding
---@field clause string  it can follow "once" or "if"
---@field from? roost.Cluster
---@field to? roost.Cluster

---@param from roost.Plan
---@param to roost.Plan
---@return roost.MaintenanceEnding[]  no two of them end the same
function occasions.endings(from, to)
  local holds = list.join(holds_of(from), holds_of(to))
  local is_tried = { [""] = true }
  return list.map(list.join(BY_LEVEL, list.map(holds, alone)), function(way)
    local key = table.concat(list.distinct(list.filter(holds, way.ends), holder_of), "\n")
    if not is_tried[key] then
      is_tried[key] = true
      return { clause = way.clause, from = released(from, way.ends), to = released(to, way.ends) }
    end
  end)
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
