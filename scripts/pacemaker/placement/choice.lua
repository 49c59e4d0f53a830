--- Choosing a node from a row, and putting a primitive there.
local influence = require("roost.pacemaker.placement.influence")
local nodes = require("roost.pacemaker.nodes")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")

local choice = {}

--- What breaks a tie of scores before the name does: more room, fewer resources, being the current node.
local TIES = {
  default = { load = true, favourite = true },
  utilization = { load = true, favourite = true },
  balanced = { room = true, load = true, favourite = true },
  minimal = {},
}

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
function choice.update_usable(plan, node)
  local status = node.status
  if nodes.is_sound(node) and not (status.standby or status.maintenance or node.placement.shutting_down) then
    plan.usable:add(node)
  else
    plan.usable:remove(node)
  end
end

--- From now on a remote node is online if its connection has a place, and is shutting down if not.
---@param plan roost.pacemaker.Plan
---@param connection roost.pacemaker.Resource
function choice.update_remote_node(plan, connection)
  local node = nodes.find(plan, connection.id)
  if not node then
    return
  elseif connection.node and connection.placement.next_role ~= roles.STOPPED then
    node.placement.online, node.placement.unclean = true, node.placement.unclean and not node.status.unseen
  else
    node.placement.shutting_down = true
  end
  choice.update_usable(plan, node)
end

---@param plan roost.pacemaker.Plan
---@param capacity roost.Capacity
---@return roost.Chooser
function choice.chooser(plan, capacity)
  return plan.space:chooser(plan.usable, capacity, TIES[plan.config.options.strategy])
end

--- Every node starts empty, whatever runs there now.
---@param plan roost.pacemaker.Plan
function choice.prepare(plan)
  for _, node in ipairs(plan.nodes) do
    choice.update_usable(plan, node)
    plan.capacity:grow(node, node.capacity)
  end
  plan.placement.chooser = choice.chooser(plan, plan.capacity)
  plan.placement.add_scores = influence.adder(plan)
end

--- In a tie above 0 a resource stays where it is. In a tie at 0 it moves to a node with fewer resources.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param current roost.pacemaker.Node?
---@param top roost.Score
---@return boolean?
local function stays(plan, resource, current, top)
  local parent = resource.parent
  return current
    and top > 0
    and resource.row:get(current) == top
    and plan.usable:has(current)
    and (current.status.base >= 0 or not plan.switches.staying_needs_base_score)
    and not (parent and parent.kind == "clone" and parent.unique)
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param preferred roost.pacemaker.Node?  by its parent
---@param roomiest roost.pacemaker.Node?  it counts if none is preferred
---@return roost.pacemaker.Node?
---@return string decision
function choice.choose(plan, resource, preferred, roomiest)
  local row, usable, current = resource.row, plan.usable, resources.current_node(resource)
  local best = plan.placement.chooser:best(row, current)
  local top = best and row:get(best) or -1
  if top < 0 then
    return nil, "no-node"
  elseif not usable:has(best) then -- no usable node is above -INFINITY, and a guest may yet come up
    if nodes.container_of(best) then
      return best, "best"
    end
    return nil, "no-node"
  end
  local wished = plan.hooks and plan.hooks.prefer(resource, row:nodes(top) & usable)
  ---@cast wished roost.pacemaker.Node?
  local favoured = preferred or roomiest
  if wished then
    return wished, "policy"
  elseif favoured and row:get(favoured) == top and usable:has(favoured) then
    return favoured, preferred and "preferred" or "roomiest"
  elseif stays(plan, resource, current, top) then
    return current, "current"
  elseif plan.observer.ranked then
    plan.observer.ranked(plan, resource, best, usable)
  end
  return best, "best"
end

--- Older releases do not charge a node for a capacity that it lacks.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param needs roost.Amounts
local function refund_missing(plan, node, needs)
  for name, amount in pairs(needs) do
    if not (node.capacity[name] or node.placement.gained and node.placement.gained[name]) then
      plan.capacity:grow(node, { [name] = amount })
      node.placement.gained = node.placement.gained or {}
      node.placement.gained[name] = plan.switches.creates_missing_capacity
    end
  end
end

--- Takes back the placement of a resource and its members. Their next roles and rows stay.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
function choice.undo(plan, resource)
  local node = resource.node
  if node then
    if plan.journal then
      plan.choices:undo(resource)
    end
    plan.capacity:give(node, resource.needs)
    for name in pairs(resource.needs) do
      node.placement.gained = node.placement.gained or {}
      node.placement.gained[name] = true
    end
    if resource.fillers then
      plan.placement.host_partitions = {}
    end
  end
  resource.placed, resource.node = false, nil
  for _, member in ipairs(resource.children) do
    choice.undo(plan, member)
  end
end

--- Records a choice for the explanations, with the rule by which each node with the same score has lost.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param decision string
local function record(plan, resource, decision)
  local row, node, ties = resource.row, resource.node, nil
  if decision == "best" then
    ties = plan.placement.chooser:ties(row, node, resources.current_node(resource))
  elseif node and decision ~= "unmanaged" and decision ~= "assigned" then
    ties = { [decision] = row:nodes(row:get(node)) & plan.usable }
  end
  plan.choices:add(resource, decision, ties)
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node?
---@param decision string
---@param trial? boolean  finding no node does not stop it yet
function choice.put(plan, resource, node, decision, trial)
  if resource.node then
    choice.undo(plan, resource)
  end
  resource.placed, resource.node = true, node
  if plan.journal then
    record(plan, resource, decision)
  end
  if not node then
    if not trial then
      resource.placement.next_role = roles.STOPPED
      resource.placement.put_nowhere = true
    end
    return
  end
  resource.placement.chosen_score = decision == "unmanaged" and node.status.base or resource.row:get(node)
  resource.placement.placed_for = plan.placement.reached
  plan.capacity:take(node, resource.needs)
  if not plan.switches.missing_capacity_is_zero then
    refund_missing(plan, node, resource.needs)
  end
  if resource.fillers then
    plan.placement.host_partitions = {}
  end
  if plan.observer.assigned then
    plan.observer.assigned(plan, resource, node)
  end
  if plan.hooks then
    plan.hooks.placed(resource, node)
  end
end

return choice
