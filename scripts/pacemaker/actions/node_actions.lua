--- Fences the unclean nodes, recovers guests, and shuts down the nodes that are leaving.
local Action = require("roost.pacemaker.actions.action")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local parts = require("roost.pacemaker.actions.parts")

local FENCING, SHUTDOWN = { kind = "fencing" }, { kind = "shutdown" }

--- Whether a primitive may be running on a node for all that the cluster knows.
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function may_be_on(resource, node)
  local known, parent = node.status.known, resource.parent
  local is_anonymous = parent and parent.kind == "clone" and not parent.unique
  return resource.row:get(node) ~= nil and not known[resource] and not (is_anonymous and known[parent])
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param fencing roost.pacemaker.Action
local function hold_starts(graph, state, fencing)
  local definition = state.resource.definition
  for i = #state.actions, 1, -1 do
    local action = state.actions[i]
    local task = action.task
    if action.needs_fencing or (definition.needs_fencing and (task == "start" or task == "promote")) then
      graph:link(fencing, action, flag.PLAIN, FENCING)
    elseif task == "start" and definition.requires == "quorum" and may_be_on(state.resource, fencing.node) then
      graph:link(fencing, action, flag.PLAIN | flag.GATES, FENCING)
    end
  end
end

--- What runs on a fenced node is not stopped there: the fencing stands for that.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param fencing roost.pacemaker.Action
local function imply_stop(graph, state, fencing)
  local resource = state.resource
  local node = fencing.node --[[@as roost.pacemaker.Node]]
  local stop, demote = Action.on_node(state, "stop", node), Action.on_node(state, "demote", node)
  local is_implied = resource.definition.needs_fencing or nodes.container_of(node)
  if stop then
    stop.pseudo = true
    Action.make_runnable(stop)
    local top_stop = Action.newest(graph.states[resource.top], "stop")
    if is_implied and not resource.definition.bundled then
      graph:link(fencing, stop, flag.GUEST, FENCING)
    end
    if is_implied and top_stop then
      graph:link(fencing, top_stop, flag.GUEST, FENCING)
    end
    if parts.notifies(resource) then
      require("roost.pacemaker.actions.notifications").add_fencing_round(graph, state, fencing)
    end
  end
  if demote and (not graph:is_sound(node) or resource.placement.failed) then
    demote.pseudo = true
    Action.make_runnable(demote)
    if is_implied and not resource.definition.bundled then
      graph:link(fencing, demote, flag.GUEST | flag.PLAIN, FENCING)
    end
  end
end

---@param graph roost.ActionGraph
---@param fencing roost.pacemaker.Action
local function order_around(graph, fencing)
  for _, state in ipairs(parts.busy_primitives(graph)) do
    if state.managed then
      hold_starts(graph, state, fencing)
      imply_stop(graph, state, fencing)
    end
  end
end

---@param node roost.pacemaker.Node
---@return roost.FlagCause
local function uncleanness(node)
  return { kind = "unclean", detail = node.placement.unclean_by }
end

--- To fence a guest is to stop its container.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
local function recover_guest(graph, node)
  local container = graph.states[nodes.container_of(node)]
  local operation = container.named.start and "reboot" or "off"
  local fencing = fence.request(graph, node, operation, uncleanness(node), "guest is unclean")
  fencing.pseudo = true
  local stop, disconnection = Action.newest(container, "stop"), Action.newest(graph.states[node.connection], "stop")
  if stop and stop.pseudo then
    graph:link(fence.request(graph, stop.node, nil, uncleanness(stop.node)), fencing, flag.FORCES | flag.GATES, FENCING)
  elseif stop then
    graph:link(stop, fencing, flag.FORCES | flag.GATES, FENCING)
  elseif disconnection then
    graph:link(disconnection, fencing, flag.PLAIN, FENCING)
  end
  order_around(graph, fencing)
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@return boolean?
local function stops_for_shutdown(graph, state)
  return (state.managed or state.resource.placement.blocked) and not graph:is_in_maintenance(state.resource)
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Action
local function shut_down(graph, node)
  local shutdown = graph:add(nil, "do_shutdown", node, SHUTDOWN)
  if node.status.maintenance then
    return shutdown
  end
  for i = #graph.actions, 1, -1 do
    local action = graph.actions[i]
    if action.node == node and action.task == "stop" and stops_for_shutdown(graph, action.state) then
      Action.make_required(action, SHUTDOWN)
      graph:order(action, nil, shutdown, nil, flag.PLAIN | flag.GATES, SHUTDOWN)
    end
  end
  return shutdown
end

---@param graph roost.ActionGraph
---@return boolean
local function manages_anything(graph)
  for _, state in pairs(graph.states) do
    if state.managed then
      return true
    end
  end
  return false
end

--- The DC directs the transition, so it is the last to go.
---@param graph roost.ActionGraph
---@param last roost.pacemaker.Action
---@param shutdowns roost.pacemaker.Action[]
---@param fencings roost.pacemaker.Action[]
local function order_last(graph, last, shutdowns, fencings)
  if last.task == "do_shutdown" then
    for _, shutdown in ipairs(list.reversed(shutdowns)) do
      graph:link(shutdown, last, flag.PLAIN, SHUTDOWN)
    end
  end
  for _, fencing in ipairs(list.reversed(fencings)) do
    graph:link(fencing, last, flag.PLAIN, FENCING)
  end
end

---@param graph roost.ActionGraph
return function(graph)
  local plan, may_fence = graph.plan, manages_anything(graph)
  local is_concurrent = graph:option("concurrent-fencing", graph.switches.fences_concurrently or false)
  local shutdowns, fencings, last = {}, {}, nil
  for _, node in ipairs(plan.nodes) do
    local host, is_dc = graph.nodes[node], node.attributes["#is_dc"] == "true"
    if nodes.container_of(node) then
      if host.needs_reset and may_fence and nodes.can_fence(plan, node) then
        recover_guest(graph, node)
      end
    elseif host.unclean and may_fence and nodes.can_fence(plan, node) then
      local fencing = fence.request(graph, node, nil, uncleanness(node), "node is unclean")
      order_around(graph, fencing)
      if is_dc then
        last = fencing
      elseif is_concurrent or not fencings[1] then
        table.insert(fencings, fencing)
      else -- they take turns, and only the last so far is kept
        graph:link(fencings[1], fencing, flag.PLAIN, FENCING)
        fencings[1] = fencing
      end
    elseif host.online and node.placement.shutting_down and not node.definition.remote then
      if is_dc then
        last = shut_down(graph, node)
      else
        table.insert(shutdowns, shut_down(graph, node))
      end
    end
  end
  if last then
    order_last(graph, last, shutdowns, fencings)
  end
end
