--- Which nodes are fenced, and which ought to be but cannot.
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local probes = require("roost.pacemaker.outcome.probes")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")

local NONE = list.NONE

local fencing = {}

---@class roost.Fence: roost.Fencing
---@field node roost.pacemaker.Node
---@field action string
---@field cause roost.StepCause

---@class (partial) roost.Transition
---@field unclean table<roost.pacemaker.Node, boolean?>  with the remote nodes that turn out to be lost
---@field fenced table<roost.pacemaker.Node, roost.StepCause>
---@field stranded table<roost.pacemaker.Node, true>  the guests whose host is gone and cannot be fenced

---@param resource roost.pacemaker.Resource
---@return boolean
function fencing.is_to_run(resource)
  return resource.node ~= nil and resource.placement.next_role ~= roles.STOPPED
end

--- Whether the connection of a remote node is gone for good, not merely waiting for its next try.
---@param node roost.pacemaker.Node
---@return boolean?
function fencing.is_lost(node)
  local connection = node.connection
  if not connection or connection.container or fencing.is_to_run(connection) then
    return false
  elseif connection.placement.failed then
    return not (
      connection.definition.reconnect_interval
      and node.status.was_fenced
      and (node.attributes.shutdown or "0") == "0"
    )
  end
  local host = resources.current_node(connection)
  return host and host.placement.unclean
end

---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
function fencing.has_stop_on(primitive, node)
  local find = list.find
  return (
    find(primitive.active, node)
    or find(primitive.status.required_stops or NONE, node)
    or find(primitive.status.dangling or NONE, node)
  ) ~= nil
end

--- A lost remote node is harmless if it is known to run nothing.
---@param transition roost.Transition
---@param node roost.pacemaker.Node
---@return boolean
local function may_run_something(transition, node)
  local plan = transition.plan
  if not node.placement.online and plan.config.options.startup_probes then
    return true
  end
  for _, primitive in ipairs(transition.primitives) do
    if fencing.has_stop_on(primitive, node) then
      return true
    end
  end
  return probes.on(transition, node)[1] ~= nil
end

---@param transition roost.Transition
---@return boolean
local function manages_anything(transition)
  for _, primitive in ipairs(transition.primitives) do
    if primitive.placement.managed then
      return true
    end
  end
  return false
end

--- What keeps the cluster from fencing a node that has left it.
---@param plan roost.pacemaker.Plan
---@return "stonith-enabled"|"no-fence-device"|"no-quorum"|nil
function fencing.hindrance(plan)
  return not plan.config.options.fencing and "stonith-enabled"
    or not plan.status.has_fence_device and "no-fence-device"
    or not (plan.status.has_quorum or plan.status.quorum_policy == "ignore") and "no-quorum"
    or nil
end

--- To fence a guest is to stop its container, and to start it again if it is to run.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.Fence
local function fence(plan, node)
  local container, action = nodes.container_of(node), plan.config.options.written["stonith-action"] or "reboot"
  local other = container or fencing.is_lost(node) and node.connection or nil
  return {
    node = node,
    action = container and (fencing.is_to_run(container) and "reboot" or "off") or action:gsub("^poweroff$", "off"),
    cause = { kind = "fenced", blocked = false, node = node, other = other, detail = node.placement.unclean_by },
  }
end

---@param transition roost.Transition
---@return roost.Fence[]
function fencing.decide(transition)
  local plan, fences, may_fence = transition.plan, {}, manages_anything(transition)
  transition.unclean, transition.fenced, transition.stranded = {}, {}, {}
  for _, node in ipairs(plan.nodes) do
    local is_guest = nodes.container_of(node) ~= nil
    local unclean = node.placement.unclean or (fencing.is_lost(node) and may_run_something(transition, node))
    transition.unclean[node] = unclean
    if is_guest and not nodes.can_fence(plan, node) then
      transition.stranded[node] = true
    elseif
      may_fence
      and (is_guest and node.placement.needs_reset or not is_guest and unclean and nodes.can_fence(plan, node))
    then
      fences[#fences + 1] = fence(plan, node)
      transition.fenced[node] = fences[#fences].cause
    end
  end
  return fences
end

return fencing
