--- Makes way for a lot that fits nowhere, by putting out as little as possible, the lowest priorities first.
local colocated = require("roost.simple.colocated")
local lots = require("roost.simple.lots")

local preemption = {}

--- A primitive or a group that could be put out.
---@class roost.simple.Victim
---@field owner roost.simple.Resource
---@field nodes table<roost.simple.Resource, roost.Node>  of its primitives
---@field priority integer
---@field size number  as a share of what the newcomer needs

---@param a roost.simple.Victim
---@param b roost.simple.Victim
---@return boolean
local function is_kept_before(a, b)
  if a.priority ~= b.priority then
    return a.priority > b.priority
  elseif a.size ~= b.size then
    return a.size < b.size
  end
  return a.owner.id < b.owner.id
end

--- What is on a node, or shares a constraint with the lot, and has a lower priority. The most worth keeping is first.
---@param plan roost.Plan
---@param lot roost.simple.Resource[]
---@param node roost.Node
---@param priority integer
---@return roost.simple.Victim[]
local function candidates(plan, lot, node, priority)
  local found, seen, needs = {}, {}, lots.needs(lot)
  for _, top in ipairs(colocated.placed_together(plan, lots.top_of(lot[1]))) do
    for _, primitive in ipairs(plan:primitives(top)) do
      seen[lots.owner_of(primitive)] = true -- they share its turn, which would then come again for ever
    end
  end
  local function consider(primitive)
    local owner = lots.owner_of(primitive)
    if seen[owner] or not primitive.node then
      return
    end
    seen[owner] = true
    local members, anchor = lots.of(plan, owner)
    local victim = { owner = owner, nodes = {}, priority = colocated.priority(plan, lots.top_of(owner)), size = 0 }
    if victim.priority < priority and not anchor then
      for _, member in ipairs(members) do
        victim.nodes[member] = member.node
      end
      for name, amount in pairs(needs) do
        victim.size = math.max(victim.size, (owner.needs[name] or 0) / math.max(amount, 1))
      end
      table.insert(found, victim)
    end
  end
  for resident in pairs(node.residents) do
    consider(resident)
  end
  for _, primitive in ipairs(lot) do
    for _, constraint in ipairs(plan:constraints_of(primitive)) do
      for _, partner in ipairs(constraint.kind.filter and constraint.primitives or {}) do
        consider(partner)
      end
    end
  end
  table.sort(found, is_kept_before)
  return found
end

--- Takes a victim away for a trial, or brings it back. The journal hears nothing of it.
---@param plan roost.Plan
---@param victim roost.simple.Victim
---@param is_present boolean
local function set_present(plan, victim, is_present)
  for primitive, node in pairs(victim.nodes) do
    if is_present and not primitive.node then
      primitive.node = node
      plan.capacity:take(node, primitive.needs)
    elseif not is_present and primitive.node then
      primitive.node = nil
      plan.capacity:give(node, primitive.needs)
    end
  end
end

--- The victims that would let a lot onto a node, the highest priority first. All is left as it was.
---@param plan roost.Plan
---@param lot roost.simple.Resource[]
---@param node roost.Node
---@param priority integer
---@return roost.simple.Victim[]
local function victims_on(plan, lot, node, priority)
  local all, victims, needs = candidates(plan, lot, node, priority), {}, lots.needs(lot)
  local can_clash = lots.can_clash(plan, lot)
  local function is_open()
    if not plan.capacity:fits(node, needs) or (can_clash and lots.clash_on(plan, lot, node)) then
      return false
    end
    return not plan.hooks or plan.hooks.filter(lot, plan.space:set({ node })):has(node)
  end
  local function set_all(is_present)
    for _, victim in ipairs(all) do
      set_present(plan, victim, is_present)
    end
  end

  set_all(false)
  if all[1] and is_open() then
    for _, victim in ipairs(all) do
      set_present(plan, victim, true)
      if not is_open() then
        set_present(plan, victim, false)
        table.insert(victims, victim)
      end
    end
  end
  set_all(true)

  -- That has kept the small ones. But if one of those is enough, it is the lesser loss.
  for _, victim in ipairs(all) do
    if victims[1] and victim.priority == victims[1].priority then
      set_present(plan, victim, false)
      local is_enough = is_open()
      set_present(plan, victim, true)
      if is_enough then
        return { victim }
      end
    end
  end
  return victims
end

--- Puts out what is in the way on the node where that costs least. Their turns come again.
---@param plan roost.simple.Plan
---@param lot roost.simple.Resource[]
---@param allowed roost.Set
---@param row roost.Row  decides between nodes that cost the same, and then their names do
---@return roost.Node? freed
---@return string? victims  their ids
function preemption.make_way(plan, lot, allowed, row)
  local priority = colocated.priority(plan, lots.top_of(lot[1]))
  local freed, chosen
  local function costs_less(node, victims)
    if victims[1].priority ~= chosen[1].priority then
      return victims[1].priority < chosen[1].priority
    elseif #victims ~= #chosen then
      return #victims < #chosen
    elseif row:get(node) ~= row:get(freed) then
      return row:get(node) > row:get(freed)
    end
    return node.name < freed.name
  end
  for _, node in ipairs(allowed:nodes()) do
    local victims = victims_on(plan, lot, node, priority)
    if victims[1] and (not freed or costs_less(node, victims)) then
      freed, chosen = node, victims
    end
  end
  if not freed then
    return nil
  end

  local ids = {}
  for i, victim in ipairs(chosen) do
    ids[i] = victim.owner.id
    lots.lift(plan, victim.owner)
    for primitive, node in pairs(victim.nodes) do
      if node == primitive.active[1] then
        primitive.put_out = ("it makes way for %s, of higher priority"):format(lots.owner_of(lot[1]).id)
        primitive.unseated = primitive.put_out
      end
    end
    table.insert(plan.put_out, lots.top_of(victim.owner))
  end
  return freed, table.concat(ids, ", ")
end

return preemption
