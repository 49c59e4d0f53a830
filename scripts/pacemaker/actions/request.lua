--- Asking for an action of a resource. Each request decides anew whether the action can run.
local Action = require("roost.pacemaker.actions.action")
local fence = require("roost.pacemaker.actions.fence")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")

local request = {}

local NOT_ASSIGNED = { kind = "not-assigned" }
local NODE_OFFLINE = { kind = "node-offline" }
local NODE_PENDING = { kind = "node-pending" }
local HOST_UNFENCED = { kind = "host-unfenced" }

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@return boolean
local function is_up(graph, state)
  return list.any(state.resource.active, function(node)
    return graph.nodes[node].online or graph.nodes[node].unclean or not state.managed
  end)
end

---@param state roost.ResourceState
local function give_up_promotion(state)
  if state.role >= roles.UNPROMOTED and state.next_role == roles.PROMOTED then
    state.next_role = roles.UNPROMOTED
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param action roost.pacemaker.Action
local function check_quorum(graph, state, action)
  local policy = graph.plan.status.quorum_policy
  if graph.plan.status.has_quorum or policy == "ignore" or policy == "suicide" then
    Action.make_runnable(action)
  elseif policy == "demote" and state.role >= roles.UNPROMOTED then
    Action.make_runnable(action)
    give_up_promotion(state)
  elseif policy ~= "freeze" then
    Action.make_unrunnable(action, { kind = "no-quorum", detail = policy })
    action.reason = "no quorum"
  elseif state.next_role > state.role or not is_up(graph, state) then
    Action.make_unrunnable(action, { kind = "no-quorum", detail = policy })
    action.reason = "quorum freeze"
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param action roost.pacemaker.Action
local function check(graph, state, action)
  local node, task = action.node, action.task
  if not node then
    Action.make_unrunnable(action, NOT_ASSIGNED)
    return
  elseif not state.managed and action.interval == 0 and not graph.switches.unmanaged_actions_are_checked then
    return
  end
  local host = graph.nodes[node]
  local is_guest = node.connection and node.connection.container
  local needs_node = task ~= "lrm_delete"
  if needs_node and not host.online and (not is_guest or host.needs_reset) then
    Action.make_unrunnable(action, NODE_OFFLINE)
    if task == "stop" and state.managed and not host.unclean then
      fence.schedule(graph, node, fence.reason_for_unrunnable_stop(graph))
    end
  elseif needs_node and node.status.pending then
    Action.make_unrunnable(action, NODE_PENDING)
  elseif (task == "start" or task == "promote") and state.resource.definition.requires ~= "nothing" then
    check_quorum(graph, state, action)
  else
    action.reason = nil
    if is_guest and not nodes.can_fence(graph.plan, node) then
      Action.make_unrunnable(action, HOST_UNFENCED)
    elseif not action.runnable then
      Action.make_runnable(action)
    end
  end
end

--- Finds or makes an action. With a cause it becomes required, and without one it stays as it is.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param node? roost.pacemaker.Node
---@param cause? roost.FlagCause
---@param interval? integer
---@param name? string
---@return roost.pacemaker.Action
function request.action(graph, state, task, node, cause, interval, name)
  local status = graph.plan.status
  if not status.has_quorum and status.quorum_policy == "demote" and not graph.switches.demotion_needs_quorum then
    give_up_promotion(state)
  end
  name = name or Action.name_of(task, interval or 0)
  local action = Action.look_up(state, name, node) or graph:add(state, task, node, cause, name, interval)
  if not state.managed and action.node and action.interval == 0 and not action.pseudo then
    Action.make_optional(action)
  elseif cause then
    Action.make_required(action, cause)
  end
  if not action.pseudo then
    check(graph, state, action)
  end
  return action
end

--- A recurring operation and its cancellation are one action.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param node roost.pacemaker.Node
---@param cause? roost.FlagCause
---@param interval integer
---@return roost.pacemaker.Action
function request.cancellation(graph, state, task, node, cause, interval)
  local action = request.action(graph, state, task, node, cause, interval)
  action.task = "cancel"
  return action
end

local DELETION = { kind = "deletion" }

--- Has a primitive's history on a node deleted, between its stop and its start.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param cause? roost.FlagCause
---@param flags integer
function request.deletion(graph, state, node, cause, flags)
  if not state.resource.placement.failed and graph:is_sound(node) then
    request.action(graph, state, "delete", node, cause)
    graph:order(state, "stop", state, "delete", flags, DELETION)
    graph:order(state, "delete", state, "start", flags, DELETION)
  end
end

---@param graph roost.ActionGraph
---@return string
function request.reload_task(graph)
  return graph.switches.newer_wording and "reload-agent" or "reload"
end

return request
