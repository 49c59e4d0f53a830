--- N+1: a spare node stays empty until a service fails over to it, and then the other services keep off it.
--- Clones, bundles and fence devices are no services, and come and go as they like.
local roost = require("roost")

--- Whether a unit has lost its node or, if it does not run, every node that it prefers.
---@param plan roost.Plan
---@param unit roost.Unit
---@return boolean
local function is_displaced(plan, unit)
  local first = unit.resources[1]
  if unit.current then
    return not (plan.usable:has(unit.current) and (first.row:get(unit.current) or -1) >= 0)
  end
  local preferred = first.row:nodes(1)
  return preferred:count() > 0 and (preferred & plan.usable):count() == 0
end

---@param node? string  the spare; by default, each node that has the attribute
---@param attribute? string
---@return roost.Policy
return function(node, attribute)
  attribute = tostring(attribute or "spare")
  local policy = { name = "spare" }
  local spares, unit_of, displaced, holders = {}, {}, {}, {}

  function policy.prepare(plan)
    local first = {}
    spares, unit_of, displaced, holders = { node and plan:node(tostring(node)) or nil }, {}, {}, {}
    for _, candidate in ipairs(node and {} or plan.nodes) do
      local value = (candidate.attributes[attribute] or ""):lower()
      spares[#spares + 1] = (value == "true" or value == "yes" or value == "on" or value == "1") and candidate or nil
    end
    if not spares[1] then
      return plan:warn(('spare: no node has the attribute "%s" set to true'):format(attribute))
    end
    local reserve = plan.space:set(spares)
    for _, unit in ipairs(roost.units(plan)) do
      if not (unit.cloned or unit.resources[1].is_fence_device) then
        displaced[unit] = is_displaced(plan, unit) or (unit.nodes - reserve):count() == 0
        first[#first + 1] = unit.current and reserve:has(unit.current) and unit.resources[1] or nil
        for _, resource in ipairs(unit.resources) do
          unit_of[resource] = unit
        end
      end
    end
    return first -- a service that is on a spare keeps it
  end

  function policy.filter(plan, resource, scores)
    local unit = unit_of[resource]
    for _, spare in ipairs(unit and spares or {}) do
      local holder = holders[spare]
      if holder and holder ~= unit then
        scores:add(spare, -roost.INFINITY, holder.resources[1])
      elseif not (holder or displaced[unit] or unit.current == spare) then
        -- It may still come if there is no room for it anywhere else.
        local elsewhere = scores:nodes() & plan.capacity:fitting(unit.needs)
        if (elsewhere - plan.space:set(spares)):count() > 0 then
          scores:add(spare, -roost.INFINITY, "it is kept for a failover")
        end
      end
    end
  end

  function policy.score(plan, resource, scores)
    if displaced[unit_of[resource]] then
      scores:add_on(plan.space:set(spares), roost.INFINITY, "the spare is free")
    end
  end

  function policy.placed(_, resource, target)
    holders[target] = holders[target] or unit_of[resource]
  end

  return policy
end
