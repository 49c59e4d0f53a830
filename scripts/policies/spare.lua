--- N+1: a spare node stays empty until a service fails over to it, and then the other services keep off it.
--- Clones, bundles and fence devices do not count as services, and may use a spare freely.
local roost = require("roost")

local TRUE = { ["true"] = true, yes = true, y = true, on = true, ["1"] = true }

--- Whether a unit has lost its node or, if it does not run, every node that it prefers.
---@param plan roost.Plan
---@param unit roost.Unit
---@return boolean
local function is_displaced(plan, unit)
  local first = unit.resources[1]
  if unit.current then
    return not unit.open:has(unit.current)
  elseif unit.is_lost then
    return true
  end
  local preferred = first.row:nodes(1)
  return preferred:count() > 0 and (preferred & plan.usable):count() == 0
end

--- The nodes on which an attribute is true.
---@param plan roost.Plan
---@param attribute string
---@return roost.Node[]
local function nodes_with(plan, attribute)
  local found = {}
  for _, node in ipairs(plan.nodes) do
    local value = node.attributes[attribute]
    if value and TRUE[value:lower()] then
      found[#found + 1] = node
    end
  end
  return found
end

---@param node? string  the spare; by default, each node that has the attribute
---@param attribute? string
---@return roost.Policy
return function(node, attribute)
  attribute = tostring(attribute or "spare")
  local policy = { name = "spare" }
  local spares = {} ---@type roost.Node[]
  local service_of = {} ---@type table<roost.Resource, roost.Unit>
  local displaced = {} ---@type table<roost.Unit, boolean>
  local firsts = {} ---@type table<roost.Node, roost.Resource>  the first part of a service that was placed on each node

  ---@param spare roost.Node
  ---@return roost.Unit?
  local function holder_of(spare)
    local first = firsts[spare]
    if first and first.node == spare then -- a placement can be taken back
      return service_of[first]
    end
  end

  function policy.prepare(plan)
    service_of = {}
    displaced = {}
    firsts = {}
    if node then
      spares = { plan:node(tostring(node)) }
    else
      spares = nodes_with(plan, attribute)
    end
    if not spares[1] then
      plan:warn(
        ('spare: no node has the attribute "%s" set to true'):format(attribute),
        { kind = "unknown-attribute", id = attribute }
      )
      return nil
    end

    local reserve = plan.space:set(spares)
    local on_spares = {}
    for _, unit in ipairs(roost.units(plan)) do
      if not (unit.cloned or unit.resources[1].is_fence_device) then
        displaced[unit] = is_displaced(plan, unit) or (unit.nodes - reserve):count() == 0
        if unit.current and reserve:has(unit.current) then
          on_spares[#on_spares + 1] = unit.resources[1]
        end
        for _, resource in ipairs(unit.resources) do
          service_of[resource] = unit
        end
      end
    end
    return on_spares -- placed first, so that a service that is on a spare keeps it
  end

  function policy.filter(plan, resource, scores)
    local service = service_of[resource]
    if not service then
      return
    end
    for _, spare in ipairs(spares) do
      local holder = holder_of(spare)
      if holder and holder ~= service then
        scores:add(spare, -roost.INFINITY, holder.resources[1])
      elseif not (displaced[service] or service.current == spare) then
        -- It may still come if there is no room for it anywhere else.
        local with_room = scores:nodes() & plan.capacity:fitting(service.needs)
        if (with_room - plan.space:set(spares)):count() > 0 then
          scores:add(spare, -roost.INFINITY, "it is kept for a failover")
        end
      end
    end
  end

  function policy.score(plan, resource, scores)
    if displaced[service_of[resource]] then
      scores:add_on(plan.space:set(spares), roost.INFINITY, "the spare is free")
    end
  end

  function policy.placed(_, resource, target)
    if service_of[resource] and not holder_of(target) then
      firsts[target] = resource
    end
  end

  return policy
end
