--- Giving a primitive its node, under a profile that has no `assign` or `place` of its own.
local INFINITY = require("roost.core").INFINITY
local fault = require("roost.fault")

local assignment = {}

local MAY_STILL_RUN = "%s is unseen, so it may still run there, and is not started elsewhere"

--- A node out of reach on which a primitive may still run. A second copy could do harm, so it gets no other.
---@param primitive roost.Resource
---@return roost.Node?
local function unseen_node_of(primitive)
  for _, node in ipairs(primitive.active or {}) do
    if node.state == "unseen" then
      return node
    end
  end
end

--- The nodes that are usable, not banned, have the room, and are refused by no constraint or policy.
---@param plan roost.Plan
---@param primitive roost.Resource
---@return roost.Set
function assignment.open_nodes(plan, primitive)
  if unseen_node_of(primitive) then
    return plan.space:set()
  end
  local open = primitive.row:nodes(1 - INFINITY) & plan.usable & plan.capacity:fitting(primitive.needs)
  return plan.hooks and plan.hooks.filter({ primitive }, open) or open
end

--- Why a node cannot take a primitive, if it cannot.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param node roost.Node
---@return string?
local function objection(plan, primitive, node)
  if not plan.usable:has(node) then
    return "the node is not usable"
  elseif (primitive.row:get(node) or 0) == -INFINITY then
    return "it is banned from the node"
  elseif not plan.capacity:fits(node, primitive.needs) then
    return "the node has no room for it"
  elseif plan.hooks then
    local _, refusal = plan.hooks.filter({ primitive }, plan.space:set({ node }))
    if refusal then
      local message = "%s %s refuses the node (choose among plan:open_nodes, or call plan:place)"
      return message:format(refusal.kind or "policy", refusal.policy)
    end
  end
end

---@param plan roost.Plan
---@param primitive roost.Resource
---@param node roost.Node?
---@param cause roost.Cause
---@param ties? table<string, roost.Set>
function assignment.seat(plan, primitive, node, cause, ties)
  primitive.node = node
  primitive.placed = true
  primitive.reason = cause
  if plan.journal then
    plan.choices:add(primitive, cause, ties)
  end
  if node then
    plan.capacity:take(node, primitive.needs)
    if node.residents then
      node.residents[primitive] = true
    end
  end
end

---@param plan roost.Plan
---@param primitive roost.Resource
function assignment.unassign(plan, primitive)
  local node = primitive.node
  if node then
    if plan.journal then
      plan.choices:undo(primitive)
    end
    plan.capacity:give(node, primitive.needs)
    if node.residents then
      node.residents[primitive] = nil
    end
  end
  if primitive.also_on then
    for _, other in ipairs(primitive.also_on) do
      plan.capacity:give(other, primitive.needs)
    end
    primitive.also_on = nil
  end
  primitive.node = nil
  primitive.placed = nil
end

---@param plan roost.Plan
---@param primitive roost.Resource
---@param node roost.Node?
---@param cause roost.Cause
function assignment.assign(plan, primitive, node, cause)
  assignment.unassign(plan, primitive)
  local unseen, problem = unseen_node_of(primitive), nil
  if unseen and (not node or node == unseen) then
    node, cause = unseen, MAY_STILL_RUN:format(unseen.name)
  elseif unseen then
    problem = MAY_STILL_RUN:format(unseen.name) .. " (choose among plan:open_nodes, or call plan:place)"
  elseif node then
    problem = objection(plan, primitive, node)
  end
  if node and problem then
    fault.raise("script", ("%s cannot be assigned to %s: %s"):format(primitive.id, node.name, problem))
  end
  assignment.seat(plan, primitive, node, cause)
  if node and plan.hooks then
    plan.hooks.placed(primitive, node)
  end
end

--- The open node with the best score. A tie goes to a policy's wish, then to the node where the primitive runs, the
--- one with the fewest resources, and the first name.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param chooser roost.Chooser
---@return roost.Node?
local function best_node(plan, primitive, chooser)
  local row = primitive.row
  row:restrict(plan.usable, plan:cause("unusable", primitive))
  row:restrict(plan.capacity:fitting(primitive.needs), plan:cause("capacity", primitive, primitive.needs))
  if plan.hooks then
    plan.hooks.rank({ primitive }, row)
  end
  local node = chooser:best(row, nil, row:nodes(1 - INFINITY))
  if not node then
    return nil
  end
  local tied, current = row:nodes(row:get(node)), primitive.active[1]
  local wish = plan.hooks and plan.hooks.prefer(primitive, tied)
  if wish then
    return wish
  elseif current and tied:has(current) then
    return current
  end
  return node
end

---@param plan roost.Plan
---@param part roost.Resource
function assignment.place(plan, part)
  local chooser = plan.space:chooser(plan.usable, plan.capacity, { load = true })
  for _, primitive in ipairs(plan:primitives(part)) do
    assignment.unassign(plan, primitive)
    local unseen = unseen_node_of(primitive)
    local node = unseen or best_node(plan, primitive, chooser)
    assignment.seat(plan, primitive, node, unseen and MAY_STILL_RUN:format(unseen.name))
    if node and plan.hooks then
      plan.hooks.placed(primitive, node)
    end
  end
end

return assignment
