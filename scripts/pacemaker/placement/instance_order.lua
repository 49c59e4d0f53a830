--- The order in which the instances of a clone, or the containers of a bundle, get their turn.
local attraction = require("roost.pacemaker.placement.attraction")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")

local instance_order = {}

--- What is compared of one instance, worked out once for a sort.
---@class roost.Standing
---@field instance roost.pacemaker.Resource
---@field failed boolean
---@field barred boolean  it may not stay where it is
---@field node? roost.pacemaker.Node  where it is, unless it is barred
---@field active integer  on how many nodes it runs
---@field priority integer
--- If it has a node:
---@field is_usable? boolean
---@field is_allowed? boolean  its parent has the node
---@field crowd? integer  how many instances the node has been given
---@field attraction? roost.Score
---@field attraction_with_zero? roost.Score

---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@return roost.Standing
local function standing_of(plan, instance)
  local parent = instance.parent --[[@as roost.pacemaker.Resource]]
  local node = resources.current_node(instance)
  local barred = node ~= nil and (instance.row:get(node) or -1) < 0
  if barred then
    node = nil
  end
  return {
    instance = instance,
    barred = barred,
    failed = resources.any(instance, "failed"),
    node = node,
    active = #instance.active,
    priority = instance.promotion_priority,
    is_usable = node and plan.usable:has(node),
    is_allowed = node and parent.row:get(node) ~= nil,
    crowd = (parent.placement.counts or list.NONE)[node] or 0,
  }
end

--- Makes the comparison of two instances that nothing but their colocations and names can tell apart.
---@param plan roost.pacemaker.Plan
---@return fun(a: roost.Standing, b: roost.Standing): number
local function by_attraction(plan)
  local gauge, gauge_with_zero = attraction.gauge(plan, false), attraction.gauge(plan, true)
  local is_plain = plan.switches.plain_instance_order
  return function(a, b)
    a.attraction = a.attraction or gauge(a.instance, a.node)
    local score_a = a.attraction
    local score_b
    if b.instance.parent.constraints.with_zero then -- the oldest release counts these for one side only
      b.attraction_with_zero = b.attraction_with_zero or gauge_with_zero(b.instance, b.node)
      score_b = b.attraction_with_zero
    else
      b.attraction = b.attraction or gauge(b.instance, b.node)
      score_b = b.attraction
    end
    if not is_plain and score_a < score_b and score_a < 0 then
      return -1
    elseif score_a ~= score_b then
      return score_b - score_a
    elseif is_plain then
      return a.instance.number - b.instance.number
    end
    return a.instance.id < b.instance.id and -1 or 1
  end
end

--- Below 0 if `a` comes first. This is not a consistent order, so the method of sorting is part of the result.
---@param a roost.Standing
---@param b roost.Standing
---@return number?  nothing if it is for their attraction to decide
local function compare(a, b)
  if a.active ~= b.active and a.active > 0 and b.active > 0 then
    return a.active - b.active
  elseif a.barred ~= b.barred then
    return b.barred and -1 or 1
  elseif a.priority ~= b.priority then
    return b.priority - a.priority
  elseif not (a.node or b.node) then
    return 0
  elseif not (a.node and b.node) then
    return a.node and -1 or 1
  elseif a.is_usable ~= b.is_usable then
    return a.is_usable and -1 or 1
  elseif a.is_allowed ~= b.is_allowed then
    return a.is_allowed and -1 or 1
  elseif not a.is_allowed then
    return 0
  elseif a.crowd ~= b.crowd then
    return a.crowd - b.crowd
  elseif a.failed ~= b.failed then
    return b.failed and -1 or 1
  end
end

--- Sorts in place: those that are running well come first, so that they can stay.
---@param plan roost.pacemaker.Plan
---@param instances roost.pacemaker.Resource[]
---@param first_by? fun(a: roost.pacemaker.Resource, b: roost.pacemaker.Resource): number?  it comes before all else
---@return roost.pacemaker.Resource[] instances
function instance_order.sort(plan, instances, first_by)
  local standings = {}
  for i, instance in ipairs(instances) do
    standings[i] = standing_of(plan, instance)
  end
  local break_tie = by_attraction(plan)
  list.sort(standings, function(a, b)
    return first_by and first_by(a.instance, b.instance) or compare(a, b) or break_tie(a, b)
  end)
  for i, standing in ipairs(standings) do
    instances[i] = standing.instance
  end
  return instances
end

return instance_order
