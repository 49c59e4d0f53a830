--- A plan's primitives in units that go to one node each, for policies that arrange the whole cluster at once.
--- Such a policy need not understand every rule: what it may not move stays where a plan without policies puts it.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local trial = require("roost.policy.trial")

---@class roost.Unit
---@field resources roost.Resource[]  primitives that must have the same node
---@field needs roost.Amounts  of them all
---@field nodes roost.Set  where it may go
---@field apart roost.Unit[]  those that it may not share a node with; it may be listed itself
---@field cloned boolean  it is part of something that has instances
---@field current? roost.Node  where it runs now
---@field node? roost.Node  where it would go without policies
---@field given roost.Amounts  what it would take there
---@field stopped roost.Resource[]  those of its primitives for which there would be no room

--- For each primitive that is to be in a unit: that unit, or false until it has one.
---@alias roost.UnitIndex table<roost.Resource, roost.Unit|false>

--- Puts a primitive, and all that must share its node, into a unit.
---@param plan roost.Plan
---@param unit roost.Unit
---@param primitive roost.Resource
---@param unit_of roost.UnitIndex
local function gather(plan, unit, primitive, unit_of)
  if unit_of[primitive] ~= false then
    return
  end
  unit_of[primitive] = unit
  table.insert(unit.resources, primitive)
  for _, companion in ipairs(plan.hooks.policies.together.companions(primitive)) do
    for _, other in ipairs(plan:primitives(companion)) do
      gather(plan, unit, other, unit_of)
    end
  end
end

--- Narrows a unit's nodes to those that the profile leaves to all its primitives.
---@param plan roost.Plan
---@param unit roost.Unit
---@param unit_of roost.UnitIndex
local function narrow_by_profile(plan, unit, unit_of)
  local is_movable, insisted = true, plan.space:set()
  for _, primitive in ipairs(unit.resources) do
    local freedom = plan.hooks.policies.together.freedom(plan, primitive, trial.without_policies(plan))
    is_movable = is_movable and freedom.is_movable
    unit.nodes = unit.nodes & freedom.nodes & primitive.row:nodes(0)
    insisted = insisted | primitive.row:nodes(INFINITY)
    for _, other in ipairs(freedom.apart) do
      if unit_of[other] then
        table.insert(unit.apart, unit_of[other])
      end
    end
  end
  insisted = insisted & unit.nodes
  if unit.node and not is_movable then
    unit.nodes = plan.space:set()
  elseif insisted:count() > 0 then
    unit.nodes = insisted
  end
  if unit.node then
    unit.nodes:add(unit.node)
  end
end

--- Narrows them further by the filters of the other policies.
---@param plan roost.Plan
---@param unit roost.Unit
local function narrow_by_policies(plan, unit)
  local policies = plan.hooks.policies
  for _, primitive in ipairs(unit.resources) do
    unit.nodes = policies:ask("filter", policies.together.subjects(primitive), unit.nodes, "Started", {})
  end
  if unit.node and not unit.nodes:has(unit.node) then
    unit.node = nil
  end
end

---@param total roost.Amounts
---@param amounts roost.Amounts
local function add(total, amounts)
  for name, amount in pairs(amounts) do
    total[name] = (total[name] or 0) + amount
  end
end

---@param plan roost.Plan
---@param unit roost.Unit
---@param unit_of roost.UnitIndex
local function complete(plan, unit, unit_of)
  local plain = trial.without_policies(plan)
  for _, primitive in ipairs(unit.resources) do
    unit.node = unit.node or trial.node_in(plan, plain, primitive)
    unit.current = unit.current or primitive.active[1]
  end
  narrow_by_profile(plan, unit, unit_of)
  narrow_by_policies(plan, unit)
  for _, primitive in ipairs(unit.resources) do
    add(unit.needs, primitive.needs)
    if unit.node and trial.node_in(plan, plain, primitive) then
      add(unit.given, primitive.needs)
    else
      table.insert(unit.stopped, primitive)
    end
  end
end

--- The nodes that are usable once all is placed: placing a resource may bring a node up.
---@param plan roost.Plan
---@return roost.Set
local function finally_usable(plan)
  return plan.space:set(list.map(trial.without_policies(plan).usable:nodes(), function(node)
    return plan.space_nodes[node.index]
  end))
end

---@param plan roost.Plan
---@return roost.Unit[]  in the order of placing
return function(plan)
  local together, usable = plan.hooks.policies.together, finally_usable(plan)
  local primitives = trial.wanted(plan)
  local units, unit_of = {}, {}
  local instances = {} -- the units of each clone
  for _, primitive in ipairs(primitives) do
    unit_of[primitive] = false
  end
  for _, primitive in ipairs(primitives) do
    if not unit_of[primitive] then
      local top = outermost(primitive)
      local cloned = together.instance_count(top) ~= nil
      local unit = { resources = {}, needs = {}, given = {}, stopped = {}, apart = {}, nodes = usable, cloned = cloned }
      if cloned and together.is_one_per_node(primitive) then
        instances[top] = instances[top] or {}
        unit.apart = instances[top] -- one list for them all, which grows as they are made
        table.insert(unit.apart, unit)
      end
      table.insert(units, unit)
      gather(plan, unit, primitive, unit_of)
    end
  end
  for _, unit in ipairs(units) do
    complete(plan, unit, unit_of)
  end
  return units
end
