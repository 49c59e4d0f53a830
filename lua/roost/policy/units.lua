--- A plan's primitives in lots that go to one node each, for policies that arrange the whole cluster at once.
--- What they need not understand is learnt by planning without policies, and is held where that puts it.
local INFINITY = require("roost.core").INFINITY
local company = require("roost.policy.company")
local list = require("roost.list")
local rehearsal = require("roost.policy.rehearsal")

---@class roost.Unit
---@field resources roost.Resource[]  primitives that mandatory colocations tie together
---@field needs roost.Amounts  of them all
---@field nodes roost.Set  where it may go
---@field apart roost.Unit[]  those that it may not share a node with; it may be listed itself
---@field cloned boolean  it is part of a clone or a bundle
---@field current? roost.Node  where it runs now
---@field node? roost.Node  where it would go without policies
---@field given roost.Amounts  what it would take there
---@field stopped roost.Resource[]  those of its primitives for which there would be no room

---@param resource roost.Resource
---@return roost.Resource?  the clone or bundle that it is, or is in
local function collective_of(resource)
  local outer = resource.parent and collective_of(resource.parent)
  return outer or (resource.kind == "clone" or resource.kind == "bundle") and resource or nil
end

--- The mandatory colocations of a resource and of all that it is in.
---@param resource roost.Resource
---@param side roost.Side
---@return roost.Colocation[]
local function ties_of(resource, side)
  local ties = list.filter(resource[side], function(pair)
    return math.abs(pair.score) == INFINITY
  end)
  return resource.parent and list.join(ties, ties_of(resource.parent, side)) or ties
end

--- Whether a colocation is about single nodes and nothing else.
---@param pair roost.Colocation
---@return boolean
local function is_plain(pair)
  local is_level = collective_of(pair.dependent) == collective_of(pair.primary)
  return is_level and pair.attribute == "#uname" and not (pair.dependent_role or pair.primary_role)
end

--- Puts a primitive, and all that must share its node, into a unit.
---@param plan roost.Plan
---@param unit roost.Unit
---@param primitive roost.Resource
---@param unit_of table<roost.Resource, roost.Unit|false>  false for those that are yet to have one
local function gather(plan, unit, primitive, unit_of)
  if unit_of[primitive] ~= false then
    return
  end
  unit_of[primitive], unit.resources[#unit.resources + 1] = unit, primitive
  for _, pair in ipairs(list.join(ties_of(primitive, "primaries"), ties_of(primitive, "dependents"))) do
    for _, resource in ipairs(pair.score > 0 and is_plain(pair) and { pair.primary, pair.dependent } or list.NONE) do
      for _, other in ipairs(plan:primitives(resource)) do
        gather(plan, unit, other, unit_of)
      end
    end
  end
end

--- The nodes that count, for a colocation, as those where a clone or bundle runs without policies.
---@param plan roost.Plan
---@param usual roost.Plan
---@param pair roost.Colocation
---@return roost.Set
local function hosts_of(plan, usual, pair)
  local hosts, places = plan.space:set(), plan:partition(pair.attribute)
  for _, part in ipairs(usual:primitives(usual.by_id[pair.primary.id])) do
    local holder = part.replica and part.replica.instance or part
    if part.node and (not pair.primary_role or holder.next_role == pair.primary_role) then
      hosts = hosts | places:peers_of(plan.space_nodes[part.node.index])
    end
  end
  return hosts
end

--- Narrows a unit's nodes by one primitive's constraints, and tells whether they let it be moved at all.
---@param plan roost.Plan
---@param usual roost.Plan
---@param unit roost.Unit
---@param primitive roost.Resource
---@param unit_of table<roost.Resource, roost.Unit>
---@return boolean
local function constrain(plan, usual, unit, primitive, unit_of)
  local collective = collective_of(primitive)
  local is_free = primitive.managed
    and not (primitive.bundled or collective and (collective.promotable or collective.unique))
  unit.nodes = unit.nodes & primitive.row:nodes(0)
  for _, side in ipairs({ "primaries", "dependents" }) do
    for _, pair in ipairs(ties_of(primitive, side)) do
      if not collective and side == "primaries" and collective_of(pair.primary) then
        local hosts = hosts_of(plan, usual, pair)
        unit.nodes = pair.score > 0 and unit.nodes & hosts or unit.nodes - hosts
      elseif not is_plain(pair) then
        is_free = false
      elseif pair.score < 0 then
        for _, other in ipairs(plan:primitives(side == "primaries" and pair.primary or pair.dependent)) do
          unit.apart[#unit.apart + 1] = unit_of[other] or nil
        end
      end
    end
  end
  return is_free
end

---@param total roost.Amounts
---@param amounts roost.Amounts
local function add(total, amounts)
  for name, amount in pairs(amounts) do
    total[name] = (total[name] or 0) + amount
  end
end

---@param plan roost.Plan
---@param usual roost.Plan
---@param unit roost.Unit
---@param unit_of table<roost.Resource, roost.Unit>
local function describe(plan, usual, unit, unit_of)
  local is_free, insisted = true, plan.space:set()
  for _, primitive in ipairs(unit.resources) do
    is_free = constrain(plan, usual, unit, primitive, unit_of) and is_free
    insisted = insisted | primitive.row:nodes(INFINITY)
    unit.node, unit.current =
      unit.node or rehearsal.node_in(plan, usual, primitive), unit.current or primitive.active[1]
  end
  insisted = insisted & unit.nodes
  unit.nodes = unit.node and not is_free and plan.space:set() or insisted:count() > 0 and insisted or unit.nodes
  if unit.node then
    unit.nodes:add(unit.node)
  end
  for _, primitive in ipairs(unit.resources) do
    unit.nodes = plan.hooks.panel:ask("filter", company.subjects(primitive), unit.nodes, "Started", {})
  end
  unit.node = unit.node and unit.nodes:has(unit.node) and unit.node or nil
  for _, primitive in ipairs(unit.resources) do
    local runs = unit.node and rehearsal.node_in(plan, usual, primitive)
    add(unit.needs, primitive.needs)
    add(unit.given, runs and primitive.needs or list.NONE)
    unit.stopped[#unit.stopped + 1] = not runs and primitive or nil
  end
end

---@param plan roost.Plan
---@return roost.Unit[]  in the order of placing
return function(plan)
  local usual = rehearsal.usual(plan)
  local primitives, units, unit_of, instances = rehearsal.wanted(plan), {}, {}, {}
  local usable = plan.space:set()
  for _, node in ipairs(usual.usable:nodes()) do -- remote nodes may have come up
    usable:add(plan.space_nodes[node.index])
  end
  for _, primitive in ipairs(primitives) do
    unit_of[primitive] = false
  end
  for _, primitive in ipairs(primitives) do
    if not unit_of[primitive] then
      local clone = collective_of(primitive)
      local unit = { resources = {}, needs = {}, given = {}, stopped = {}, apart = {}, nodes = usable }
      if clone and clone.kind == "clone" and clone.node_limit == 1 and primitive.parent.collocated ~= false then
        instances[clone] = instances[clone] or {}
        unit.apart = instances[clone]
        table.insert(unit.apart, unit)
      end
      unit.cloned, units[#units + 1] = clone ~= nil, unit
      gather(plan, unit, primitive, unit_of)
    end
  end
  for _, unit in ipairs(units) do
    describe(plan, usual, unit, unit_of)
  end
  return units
end
