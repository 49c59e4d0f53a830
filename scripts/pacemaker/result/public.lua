--- Fills the public fields of a result that say what each primitive and node is, and how it stands.
local core = require("roost.core")
local fates = require("roost.pacemaker.result.fates")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")

--- The containers of a bundle are one service. Its addresses and connections only serve them.
---@param primitive roost.pacemaker.Resource
---@return string?
local function service_of(primitive)
  local parent = primitive.parent
  if not parent or parent.kind ~= "bundle" then
    return primitive.name
  elseif primitive.replica then
    return parent.name
  end
end

--- `clone-max=0` disables a clone too. A guest's connection is disabled with its machine.
---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_disabled(primitive)
  local machine = primitive.definition.is_connection and primitive.container
  if machine and machine.definition.target_role == roles.STOPPED then
    return true
  end
  return primitive.definition.target_role == roles.STOPPED or primitive.top.definition.total == 0
end

---@param plan roost.pacemaker.Plan
---@param fate roost.pacemaker.Fate
local function fill_fate(plan, fate)
  local primitive = fate.resource
  local placement, parent = primitive.placement, primitive.parent
  fate.service = service_of(primitive)
  if not primitive.unique then
    fate.anonymous = true
  end
  if primitive.orphan then
    fate.surplus = true
  end
  local clone = primitive.top.definition
  if is_disabled(primitive) then
    fate.disabled = true
  end
  if clone.promotable then
    fate.promoted_max = primitive.definition.target_role == roles.UNPROMOTED and 0 or clone.promoted_max
  end
  if primitive.definition.is_connection then
    fate.connects = primitive.container and "guest" or "remote"
  end
  if primitive.definition.reconnect_interval then
    fate.reconnects = true
  end
  if placement.failed and not fate.change then
    fate.failed = true
  end
  if fate.cause or placement.blocked then
    fate.stuck = true
  end
  if placement.managed == false then
    fate.unmanaged = true
  end
  if primitive.status.pending_node then
    fate.under_way = require("roost.pacemaker.condition").under_way(plan, primitive)
  end

  local promotion_score = placement.promotion_score
  if parent then
    promotion_score = promotion_score or parent.placement.promotion_score
    if parent.definition.collocated and parent.children[1] ~= primitive then
      fate.leader = parent.children[1]
    end
  end
  if promotion_score then
    fate.promotion_score = core.add(promotion_score, 0)
  end
end

---@param node roost.pacemaker.Node
---@return "remote"|"guest"|"bundle"|nil
local function kind_of(node)
  if node.replica then
    return "bundle"
  elseif nodes.container_of(node) then
    return "guest"
  elseif node.definition.remote then
    return "remote"
  end
end

---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return string
local function state_of(result, node)
  local connection = result.fates[node.connection]
  if result.fence_of[node] then
    return "fenced"
  elseif fates.is_unclean(result.graph, node) then
    return "unclean"
  elseif not node.placement.online or (connection and not connection.after[1]) then
    return nodes.is_cut_off(result.plan, node) and "cut off" or "offline"
  elseif node.status.pending then
    return "pending"
  elseif node.placement.shutting_down then
    return "shutting down"
  elseif node.status.maintenance then
    return "maintenance"
  elseif node.status.standby then
    return "standby"
  end
  return "online"
end

---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return roost.NodeFate
local function node_fate(result, node)
  local is_online, connection = node.placement.online == true, result.fates[node.connection]
  local fate = { state = state_of(result, node), kind = kind_of(node), up = is_online, absent = false }
  if connection then
    fate.absent = connection.node == nil
    fate.up = is_online and connection.before[1] ~= nil and not fate.absent
  end
  if not node.definition.remote and (not is_online or fate.state == "fenced") then
    fate.absent = true
  end
  if node.replica then
    fate.host = result.fates[node.replica.container].node
  end
  return fate
end

--- Whether a fence device has stopped only because the nodes that may use it are gone, or are to run nothing.
---@param result roost.pacemaker.Result
---@param device roost.pacemaker.Resource
---@return boolean
local function is_needless(result, device)
  local users = require("roost.pacemaker.fencers").users(result.plan, device)
  return users[1] ~= nil and not list.any(users, function(node)
    return result.nodes[node].state == "online"
  end)
end

---@param result roost.pacemaker.Result
return function(result)
  local plan = result.plan
  for _, fate in ipairs(result.resources) do
    fill_fate(plan, fate)
  end
  result.nodes = {}
  for _, node in ipairs(plan.nodes) do
    result.nodes[node] = node_fate(result, node)
  end
  for _, fate in ipairs(result.resources) do
    if fate.resource.is_fence_device and not fate.node and is_needless(result, fate.resource) then
      fate.needless = true
    end
  end
  for _, fencing in ipairs(result.fenced) do
    local node = fencing.node
    fencing.repeated = node.status.was_fenced
    fencing.unsettling = node.placement.online or node.definition.remote
  end
  result.has_chores = list.any(result.graph.run, function(action)
    return action.node and action.state and action.state.kind == "primitive"
  end)
  result.quorum = plan.status.has_quorum
end
