--- The later occasions on which two sides are compared, by `review` and by `diff`: maintenance ends, rules on dates
--- read otherwise, or a failure expires.
local described = require("roost.analysis.review.described")
local list = require("roost.list")
local times = require("roost.analysis.check.times")

local occasions = {}

---@param plan roost.Plan
---@return roost.Reviewer
local function part_of(plan)
  return plan.profile:find("review") or described
end

--- Each level has its own command, so one can end while the others last.
--- While the whole cluster is in maintenance, the end of the others alone changes nothing.
---@type { clause: string, ends: table<roost.MaintenanceLevel, true> }[]
local ENDINGS = {
  { clause = "maintenance ends", ends = { cluster = true, nodes = true, resources = true } },
  { clause = "only the cluster's maintenance ends", ends = { cluster = true } },
  { clause = "maintenance ends, but not that of resources", ends = { cluster = true, nodes = true } },
  { clause = "maintenance ends, but not that of nodes", ends = { cluster = true, resources = true } },
}
local LEVELS = { "cluster", "nodes", "resources" }

--- A plan's cluster, which has had its events, without the maintenance at some levels. Nothing if it has none there.
---@param plan roost.Plan
---@param ends table<roost.MaintenanceLevel, true>
---@return roost.Cluster?
local function released(plan, ends)
  local part = part_of(plan)
  return part.after_maintenance and part.after_maintenance(plan.cluster, ends)
end

---@param plan roost.Plan
---@return boolean
function occasions.has_maintenance(plan)
  return released(plan, ENDINGS[1].ends) ~= nil
end

--- One way for maintenance to end, on both sides. A side that it leaves as it is has no cluster here.
---@class roost.Ending
---@field clause string  it can follow "once" or "if"
---@field from? roost.Cluster
---@field to? roost.Cluster

---@param from roost.Plan
---@param to roost.Plan
---@return roost.Ending[]  no two of them end the same
function occasions.endings(from, to)
  local held = list.filter(LEVELS, function(level)
    return released(from, { [level] = true }) or released(to, { [level] = true })
  end)
  local is_tried = { [""] = true }
  return list.map(ENDINGS, function(ending)
    local key = table.concat(list.filter(held, function(level)
      return ending.ends[level]
    end))
    if not is_tried[key] then
      is_tried[key] = true
      return { clause = ending.clause, from = released(from, ending.ends), to = released(to, ending.ends) }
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
    local text = ("%s, when a failure of %s expires"):format(os.date("%Y-%m-%d %H:%M:%S", expiry.now), expiry.resource)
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

--- The times at which a failure of either side expires, and then those at which its rules begin to read otherwise.
---@param from roost.Start
---@param to roost.Start
---@return roost.OtherTime[]
function occasions.times(from, to)
  local expiries = list.join(expiries_of(from), expiries_of(to))
  return list.join(in_order(expiries), in_order(times.after_both(from, to)))
end

return occasions
