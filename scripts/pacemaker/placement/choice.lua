--- Choosing a node from a row, and putting a primitive there.
local influence = require("roost.pacemaker.placement.influence")
local nodes = require("roost.pacemaker.nodes")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")

local choice = {}

---@class (partial) roost.Plan
---@field chooser roost.Chooser
---@field spare roost.Row  for work that may be thrown away
---@field turns? integer

--- What breaks a tie of scores before the name does: more room, fewer resources, being the current node.
local TIES = {
  default = { load = true, favourite = true },
  utilization = { load = true, favourite = true },
  balanced = { room = true, load = true, favourite = true },
  minimal = {},
}

---@param plan roost.Plan
---@param node roost.Node
function choice.update_usable(plan, node)
  if nodes.is_usable(node) then
    plan.usable:add(node)
  else
    plan.usable:remove(node)
  end
end

--- Every node starts empty, whatever runs there now.
---@param plan roost.Plan
function choice.prepare(plan)
  for _, node in ipairs(plan.nodes) do
    choice.update_usable(plan, node)
    plan.capacity:grow(node, node.capacity)
  end
  plan.chooser = plan.space:chooser(plan.usable, plan.capacity, TIES[plan.config.options.strategy])
  plan.spare, plan.host_partitions = plan.space:row(), {}
  plan.add_scores = influence.adder(plan)
end

--- In a tie above 0 a resource stays where it is. In a tie at 0 it moves to a node with fewer resources.
---@param plan roost.Plan
---@param resource roost.Resource
---@param current roost.Node?
---@param top roost.Score
---@return boolean?
local function stays(plan, resource, current, top)
  local parent = resource.parent
  return current
    and top > 0
    and resource.row:get(current) == top
    and plan.usable:has(current)
    and (current.base >= 0 or not plan.switches.staying_needs_base_score)
    and not (parent and parent.kind == "clone" and parent.unique)
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param preferred roost.Node?
---@return roost.Node?
---@return string decision
function choice.choose(plan, resource, preferred)
  local row, usable, current = resource.row, plan.usable, resources.current_node(resource)
  local best = plan.chooser:best(row, current)
  local top = best and row:get(best) or -1
  if top < 0 then
    return nil, "no-node"
  elseif not usable:has(best) then -- no usable node is above -INFINITY, and a guest may yet come up
    return nodes.container_of(best) and best, nodes.container_of(best) and "best" or "no-node"
  end
  local wished = plan.hooks and plan.hooks.prefer(resource, row:nodes(top) & usable)
  if wished then
    return wished, "policy"
  elseif preferred and row:get(preferred) == top and usable:has(preferred) then
    return preferred, "preferred"
  elseif stays(plan, resource, current, top) then
    return current, "current"
  end
  return best, "best"
end

--- Older releases do not charge a node for a capacity that it lacks.
---@param plan roost.Plan
---@param node roost.Node
---@param needs roost.Amounts
local function refund_missing(plan, node, needs)
  for name, amount in pairs(needs) do
    if not (node.capacity[name] or node.gained and node.gained[name]) then
      plan.capacity:grow(node, { [name] = amount })
      node.gained = node.gained or {}
      node.gained[name] = plan.switches.creates_missing_capacity
    end
  end
end

--- Takes back the placement of a resource and its members. Their next roles and rows stay.
---@param plan roost.Plan
---@param resource roost.Resource
function choice.undo(plan, resource)
  local node = resource.node
  if node then
    plan.capacity:give(node, resource.needs)
    for name in pairs(resource.needs) do
      node.gained = node.gained or {}
      node.gained[name] = true
    end
    plan.host_partitions = resource.fillers and {} or plan.host_partitions
  end
  resource.placed, resource.node = false, nil
  for _, member in ipairs(resource.children) do
    choice.undo(plan, member)
  end
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node?
---@param decision string
---@param trial? boolean  finding no node does not stop it yet
function choice.put(plan, resource, node, decision, trial)
  if resource.node then
    choice.undo(plan, resource)
  end
  resource.placed, resource.node, resource.decision = true, node, decision
  if plan.journal then
    plan.turns = (plan.turns or 0) + 1
    resource.turn, resource.mark = plan.turns, resource.row:mark()
  end
  if not node then
    resource.next_role = trial and resource.next_role or roles.STOPPED
    return
  end
  resource.chosen_score = decision == "unmanaged" and node.base or resource.row:get(node)
  plan.capacity:take(node, resource.needs)
  if not plan.switches.missing_capacity_is_zero then
    refund_missing(plan, node, resource.needs)
  end
  if resource.fillers then
    plan.host_partitions = {}
  end
  if plan.observer.assigned then
    plan.observer.assigned(plan, resource, node)
  end
  if plan.hooks then
    plan.hooks.placed(resource, node)
  end
end

return choice
