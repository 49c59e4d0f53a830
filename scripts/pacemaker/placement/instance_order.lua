--- The order in which the instances of a clone, or the containers of a bundle, get their turn.
local influence = require("roost.pacemaker.placement.influence")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")

local instance_order = {}

--- What is compared of one instance, worked out once for a sort.
---@class roost.Standing
---@field instance roost.pacemaker.Resource
---@field failed boolean
---@field barred boolean  it may not stay where it is
---@field node? roost.pacemaker.Node  where it is, unless it is barred
---@field attraction? roost.Score
---@field attraction_with_zero? roost.Score

---@param instance roost.pacemaker.Resource
---@return roost.Standing
local function standing_of(instance)
  local node = resources.current_node(instance)
  local barred = node ~= nil and (instance.row:get(node) or -1) < 0
  if barred then
    node = nil
  end
  return { instance = instance, barred = barred, failed = resources.any(instance, "failed"), node = node }
end

--- An order in favour of the one of which something is true. Nothing if it is true of both or of neither.
---@return integer?
local function prefer(true_of_a, true_of_b)
  if true_of_a and not true_of_b then
    return -1
  elseif true_of_b and not true_of_a then
    return 1
  end
end

---@return number?
local function prefer_lower(a, b)
  if a ~= b then
    return a - b
  end
end

---@param plan roost.pacemaker.Plan
---@param standing roost.Standing
---@param is_second boolean  the oldest release counts colocations of score 0 for one side only
---@return roost.Score
local function attraction(plan, standing, is_second)
  local with_zero = is_second and standing.instance.parent.constraints.with_zero ~= nil
  local field = with_zero and "attraction_with_zero" or "attraction"
  standing[field] = standing[field] or influence.attraction(plan, standing.instance, standing.node, with_zero)
  return standing[field]
end

--- Between two that may stay where they are.
---@param plan roost.pacemaker.Plan
---@param a roost.Standing
---@param b roost.Standing
---@return number
local function compare_running(plan, a, b)
  local parent = a.instance.parent --[[@as roost.pacemaker.Resource]]
  local on = plan.switches
  local counts = parent.placement.counts or list.NONE
  local is_allowed = parent.row:get(a.node)
  local order = prefer(plan.usable:has(a.node), plan.usable:has(b.node)) or prefer(is_allowed, parent.row:get(b.node))
  if order then
    return order
  elseif not is_allowed then
    return 0
  end
  order = prefer_lower(counts[a.node] or 0, counts[b.node] or 0) or prefer(b.failed, a.failed)
  if order then
    return order
  end
  local score_a, score_b = attraction(plan, a, false), attraction(plan, b, true)
  if on.plain_instance_order then
    return prefer_lower(score_b, score_a) or a.instance.number - b.instance.number
  elseif score_a < score_b and score_a < 0 then
    return -1
  end
  return prefer_lower(score_b, score_a) or (a.instance.id < b.instance.id and -1 or 1)
end

--- This is not a consistent order, so the method of sorting is part of the result.
---@param plan roost.pacemaker.Plan
---@param a roost.Standing
---@param b roost.Standing
---@return number
local function compare(plan, a, b)
  local active_a, active_b = #a.instance.active, #b.instance.active
  if active_a > 0 and active_b > 0 and active_a ~= active_b then
    return active_a - active_b
  end
  local order = prefer(b.barred, a.barred)
    or prefer_lower(b.instance.promotion_priority, a.instance.promotion_priority)
    or prefer(a.node, b.node)
  if order then
    return order
  elseif a.node then
    return compare_running(plan, a, b)
  end
  return 0
end

--- Sorts in place: those that are running well come first, so that they can stay.
---@param plan roost.pacemaker.Plan
---@param instances roost.pacemaker.Resource[]
---@param first_by? fun(a: roost.pacemaker.Resource, b: roost.pacemaker.Resource): number?  it comes before all else
---@return roost.pacemaker.Resource[] instances
function instance_order.sort(plan, instances, first_by)
  local standings = {}
  for i, instance in ipairs(instances) do
    standings[i] = standing_of(instance)
  end
  list.sort(standings, function(a, b)
    return first_by and first_by(a.instance, b.instance) or compare(plan, a, b)
  end)
  for i, standing in ipairs(standings) do
    instances[i] = standing.instance
  end
  return instances
end

return instance_order
