--- A plan's primitives in units that go to one node each, for policies that arrange the whole cluster at once.
--- Such a policy need not understand every rule: what it may not move stays where a plan without policies puts it.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local trial = require("roost.policy.trial")

local units = {}

---@class roost.Unit
---@field resources roost.Resource[]  primitives that must have the same node
---@field needs roost.Amounts  of them all
---@field open roost.Set  where it can run
---@field nodes roost.Set  those of them to which a policy may send it
---@field apart roost.Unit[]  those that it may not share a node with; it may be listed itself
---@field cloned boolean  it is part of something that has instances
---@field current? roost.Node  where it runs now
---@field is_lost? boolean  it ran until an event of this plan, and now runs nowhere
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
  for _, companion in ipairs(plan.hooks.policies.together.companions(primitive, plan)) do
    for _, other in ipairs(plan:primitives(companion)) do
      gather(plan, unit, other, unit_of)
    end
  end
end

--- Narrows a unit's nodes to those that the profile leaves to all its primitives.
---@param plan roost.Plan
---@param unit roost.Unit
---@param unit_of roost.UnitIndex
---@param start roost.Plan
local function narrow(plan, unit, unit_of, start)
  local together = plan.hooks.policies.together
  local is_movable, insisted = true, plan.space:set()
  for _, primitive in ipairs(unit.resources) do
    local freedom = together.freedom(plan, primitive, start)
    is_movable = is_movable and freedom.is_movable
    unit.open = unit.open & freedom.nodes & primitive.row:nodes(together.LEAST_OPEN_SCORE)
    insisted = insisted | primitive.row:nodes(INFINITY)
    for _, other in ipairs(freedom.apart) do
      if unit_of[other] then
        table.insert(unit.apart, unit_of[other])
      end
    end
  end
  insisted = insisted & unit.open
  if unit.node and not is_movable then
    unit.nodes = plan.space:set()
  elseif insisted:count() > 0 then
    unit.nodes = insisted
  else
    unit.nodes = unit.open:copy()
  end
  if unit.node then
    unit.nodes:add(unit.node)
  end
end

---@param total roost.Amounts
---@param amounts roost.Amounts
local function add(total, amounts)
  for name, amount in pairs(amounts) do
    total[name] = (total[name] or 0) + amount
  end
end

--- Fills in what a unit needs, where it runs, and what a trial plan has given it.
---@param plan roost.Plan
---@param unit roost.Unit
---@param start roost.Plan
local function measure(plan, unit, start)
  for _, primitive in ipairs(unit.resources) do
    local node = trial.node_in(plan, start, primitive)
    unit.node = unit.node or node
    unit.current = unit.current or primitive.active[1]
    add(unit.needs, primitive.needs)
    if node then
      add(unit.given, primitive.needs)
    else
      table.insert(unit.stopped, primitive)
    end
  end
end

--- The nodes that are usable once all is placed: placing a resource may bring a node up.
---@param plan roost.Plan
---@param start roost.Plan
---@return roost.Set
local function finally_usable(plan, start)
  return plan.space:set(list.map(start.usable:nodes(), function(node)
    return plan.space_nodes[node.index]
  end))
end

--- The units, each on the node that a trial plan has given it. Finding `open`, `nodes` and `apart` reads a unit's rows,
--- which a large fleet makes only on demand, so that is left to the function that is given too.
---@param plan roost.Plan
---@param start roost.Plan
---@return roost.Unit[]  in the order of placing
---@return fun(unit: roost.Unit) complete
function units.as_in(plan, start)
  local together, usable = plan.hooks.policies.together, finally_usable(plan, start)
  local primitives = trial.wanted(plan, start)
  local all, unit_of = {}, {}
  local instances = {} -- the units of each clone
  for _, primitive in ipairs(primitives) do
    unit_of[primitive] = false
  end
  for _, primitive in ipairs(primitives) do
    if not unit_of[primitive] then
      local top = outermost(primitive)
      local cloned = together.instance_count(top) ~= nil
      local unit = { resources = {}, needs = {}, given = {}, stopped = {}, apart = {}, open = usable, cloned = cloned }
      if cloned and together.is_one_per_node(primitive) then
        instances[top] = instances[top] or {}
        unit.apart = instances[top] -- one list for them all, which grows as they are made
        table.insert(unit.apart, unit)
      end
      table.insert(all, unit)
      gather(plan, unit, primitive, unit_of)
    end
  end
  for _, unit in ipairs(all) do
    measure(plan, unit, start)
  end
  return all, function(unit)
    if not unit.nodes then
      narrow(plan, unit, unit_of, start)
    end
  end
end

--- An event that takes a node down may leave no trace of what ran there.
---@param plan roost.Plan
---@param all roost.Unit[]
local function mark_lost(plan, all)
  local idle = list.filter(all, function(unit)
    return not unit.current
  end)
  local earlier = idle[1] and trial.before_events(plan)
  if not earlier then
    return
  end
  local missing = {} -- by name, since the instances of a clone may have been numbered anew
  for _, primitive in ipairs(earlier:primitives()) do
    missing[primitive.name] = (missing[primitive.name] or 0) + #primitive.active
  end
  for _, primitive in ipairs(plan:primitives()) do
    missing[primitive.name] = (missing[primitive.name] or 0) - #primitive.active
  end
  for _, unit in ipairs(idle) do
    for _, primitive in ipairs(unit.resources) do
      if missing[primitive.name] > 0 then
        missing[primitive.name] = missing[primitive.name] - 1
        unit.is_lost = true
      end
    end
  end
end

--- The units as they would be without policies, less the nodes that the policies refuse before anything is placed.
---@param plan roost.Plan
---@return roost.Unit[]
function units.of(plan)
  local policies = plan.hooks.policies
  local all, complete = units.as_in(plan, trial.without_policies(plan))
  mark_lost(plan, all)
  for _, unit in ipairs(all) do
    complete(unit)
    for _, primitive in ipairs(unit.resources) do
      unit.nodes = policies:ask("filter", policies.together.subjects(primitive), unit.nodes, "Started", {})
    end
    if unit.node and not unit.nodes:has(unit.node) then
      unit.node = nil
      unit.given = {}
      unit.stopped = list.join(unit.resources, list.NONE)
    end
  end
  return all
end

return units
