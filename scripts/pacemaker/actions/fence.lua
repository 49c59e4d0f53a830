--- Asking for the fencing or the unfencing of a node. There is one action for each node and operation.
local Action = require("roost.pacemaker.actions.action")
local nodes = require("roost.pacemaker.nodes")

local fence = {}

local UNFENCING = { kind = "unfencing" }
local DEVICE_CHANGED = { kind = "device-changed" }

---@param graph roost.ActionGraph
---@return string
local function default_operation(graph)
  local written = graph.plan.config.options.written["stonith-action"] or "reboot"
  local word = written:lower()
  if written == "poweroff" then
    return "off"
  elseif written == "off" then
    return written
  elseif not graph.switches.newer_wording and (word == "reboot" or word == "off" or word == "poweroff") then
    return written
  end
  return "reboot"
end

--- With a cause the action is required, if the node can be fenced. The first reason stays.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@param operation? string  by default, `stonith-action`
---@param cause? roost.FlagCause
---@param reason? string
---@return roost.pacemaker.Action
function fence.request(graph, node, operation, cause, reason)
  operation = operation or default_operation(graph)
  local fencings = graph.nodes[node].fencings
  local action = fencings[operation]
  if not action then
    action = graph:add(nil, "stonith", node)
    action.operation = operation
    fencings[operation] = action
    local has_digests = graph.plan.config.uses_unfencing and node.attributes["#digests-all"]
    if has_digests and require("roost.pacemaker.actions.comparisons").has_stale_unfencing(graph, node) then
      cause = cause or DEVICE_CHANGED
    end
  end
  if cause and nodes.can_fence(graph.plan, node) then
    Action.make_required(action, cause)
  end
  action.reason = action.reason or reason
  return action
end

---@param graph roost.ActionGraph
---@return string
function fence.reason_for_unrunnable_stop(graph)
  return graph.switches.newer_wording and "stop is unrunnable" or "resource actions are unrunnable"
end

--- Makes a node unclean. Its fencing is required later, with that of all unclean nodes.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@param reason? string
function fence.schedule(graph, node, reason)
  local state, connection = graph.nodes[node], node.connection
  local container = nodes.container_of(node)
  if container then
    state.needs_reset = state.needs_reset or (container.placement.managed and not container.placement.failed)
  elseif not (connection and connection.orphan and connection.meta.container) then
    if node.definition.remote and (not connection or connection.placement.managed) then
      state.needs_reset = true
    end
    state.unclean = true
    fence.request(graph, node, nil, nil, reason)
  end
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean
function fence.can_unfence(graph, node)
  return graph:is_sound(node) and not node.placement.shutting_down
end

--- Makes an action wait for the unfencing of a node, if its primitive needs that.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@param node roost.pacemaker.Node
---@param flags integer
function fence.await_unfencing(graph, action, node, flags)
  local resource = action.resource --[[@as roost.pacemaker.Resource]]
  local is_device = resource.is_fence_device and graph.plan.config.uses_unfencing
  if not is_device and resource.definition.requires ~= "unfencing" then
    return
  end
  graph:link(fence.request(graph, node, "on"), action, flags, UNFENCING)
  if (node.attributes["#node-unfenced"] or "0") == "0" and fence.can_unfence(graph, node) then
    local reason = ("required by %s %s"):format(resource.id, action.task)
    fence.request(graph, node, "on", { kind = "never-unfenced", detail = resource }, reason)
  end
end

return fence
