--- What is done on a remote or guest node is ordered around the start and the stop of its connection.
local Action = require("roost.pacemaker.actions.action")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")

local remote = {}

local CONNECTION, CONTAINER = { kind = "connection" }, { kind = "container" }
local STOPS = { stop = true, migrate_to = true, migrate_from = true }

--- What becomes of a remote node's connection in this transition.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return "up"|"awaited"|"closing"|"lost"
function remote.prospect_of(graph, node)
  local connection = graph.states[node.connection]
  local resource, host = connection.resource, graph:current_node(connection)
  if connection.node and connection.next_role ~= roles.STOPPED then
    local is_migrating = connection.partial_source and resource.active[2]
    return host and graph:is_sound(host) and not is_migrating and "up" or "awaited"
  elseif host and graph.nodes[host].unclean then
    return "lost"
  elseif not resource.placement.failed then
    return "closing"
  end
  local tries_again = connection.next_role == roles.STOPPED
    and resource.definition.reconnect_interval
    and node.status.was_fenced
    and (node.attributes.shutdown or "0") == "0"
  return tries_again and "awaited" or "lost"
end

---@param graph roost.ActionGraph
---@param connection roost.ResourceState
---@param action roost.pacemaker.Action
---@param more? integer
local function after_start(graph, connection, action, more)
  graph:order(connection, "start", action, nil, flag.GUEST | flag.GATES | (more or 0), CONNECTION)
end

---@param graph roost.ActionGraph
---@param connection roost.ResourceState
---@param action roost.pacemaker.Action
---@param more? integer
local function before_stop(graph, connection, action, more)
  graph:order(action, nil, connection, "stop", flag.GUEST | (more or 0), CONNECTION)
end

---@param graph roost.ActionGraph
---@param connection roost.ResourceState
---@param action roost.pacemaker.Action
local function order_on_guest(graph, connection, action)
  local container = connection.resource.container --[[@as roost.pacemaker.Resource]]
  local task = action.task
  if task == "start" or task == "promote" then
    graph:order(graph.states[container], "start", action, nil, flag.GUEST | flag.GATES | flag.FORCES, CONTAINER)
    after_start(graph, connection, action)
  elseif STOPS[task] or task == "demote" then
    if not container.placement.failed then
      before_stop(graph, connection, action)
    end
  elseif action.interval == 0 then
    after_start(graph, connection, action)
  elseif task == "monitor" then
    after_start(graph, connection, action, flag.FORCES)
  end
end

---@param graph roost.ActionGraph
---@param connection roost.ResourceState
---@param action roost.pacemaker.Action
---@param prospect string
local function order_stop_on_remote(graph, connection, action, prospect)
  if prospect == "lost" then
    local reason = graph.switches.newer_wording and "resources are active but connection is unrecoverable"
      or "resources are active and the connection is unrecoverable"
    fence.schedule(graph, action.node, reason)
  elseif prospect == "awaited" and connection.next_role ~= roles.STOPPED then
    after_start(graph, connection, action)
  else
    before_stop(graph, connection, action, flag.BACKWARD)
  end
end

---@param graph roost.ActionGraph
---@param connection roost.ResourceState
---@param action roost.pacemaker.Action
local function order_on_remote(graph, connection, action)
  local prospect, task = remote.prospect_of(graph, action.node), action.task
  if task == "start" or task == "promote" then
    after_start(graph, connection, action, prospect == "lost" and flag.FORCES or nil)
  elseif STOPS[task] then
    order_stop_on_remote(graph, connection, action, prospect)
  elseif task == "demote" then
    if prospect == "awaited" then
      after_start(graph, connection, action)
    end
  elseif action.interval > 0 then
    after_start(graph, connection, action, flag.FORCES)
  elseif prospect == "closing" and graph:current_node(connection) then
    before_stop(graph, connection, action, flag.GATES)
  else
    if prospect == "lost" and task == "monitor" then
      local reason = graph.switches.newer_wording and "resources are in unknown state and connection is unrecoverable"
        or "resources are in an unknown state and the connection is unrecoverable"
      fence.schedule(graph, action.node, reason)
    end
    after_start(graph, connection, action)
  end
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
local function order_action(graph, action)
  local state = action.state --[[@as roost.ResourceState]]
  local connection = action.node and graph.states[action.node.connection]
  if action.task == "clear_failcount" and state.resource.definition.is_connection then
    graph:order(action, nil, state, "start", flag.PLAIN, CONNECTION)
    return
  elseif not connection or action.pseudo then
    return
  end
  if action.task == "start" then -- it is not stopped elsewhere before it is known that it can start here
    for _, stop in ipairs(list.reversed(Action.all(state, "stop"))) do
      if stop.node ~= action.node then
        graph:order(connection, "start", stop, nil, flag.PLAIN, CONNECTION)
      end
    end
  end
  if connection.resource.container then
    order_on_guest(graph, connection, action)
  else
    order_on_remote(graph, connection, action)
  end
end

---@param graph roost.ActionGraph
function remote.order(graph)
  local has_connections = list.any(graph.plan.nodes, function(node)
    return node.connection
  end)
  if has_connections then
    for i = #graph.actions, 1, -1 do
      if graph.actions[i].state then
        order_action(graph, graph.actions[i])
      end
    end
  end
end

return remote
