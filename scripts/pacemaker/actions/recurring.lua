--- A primitive's recurring operations: those that its next role wants are begun, and the others cancelled.
local Action = require("roost.pacemaker.actions.action")
local flag = require("roost.pacemaker.actions.flags")
local operations = require("roost.pacemaker.operations")
local request = require("roost.pacemaker.actions.request")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local PLAIN, FORCES, GATES = flag.PLAIN, flag.FORCES, flag.GATES

local recurring = {}

---@class roost.RecurringOperation
---@field task string
---@field interval integer
---@field name string
---@field role? integer

local MONITOR, NEXT_ROLE = { kind = "monitor" }, { kind = "next-role" }
local UNMONITORED, NODE_OFFLINE = { kind = "unmonitored" }, { kind = "node-offline" }

local NEVER_RECUR = { start = true, stop = true, promote = true, demote = true }
local NO_LONGER_RECUR = { ["reload-agent"] = true, migrate_to = true, migrate_from = true }

--- Definitions never change, and each belongs to one release.
local by_definition = setmetatable({}, { __mode = "k" })

---@param plan roost.pacemaker.Plan
---@param definition roost.Definition
---@return roost.RecurringOperation[]
function recurring.operations(plan, definition)
  local all, uses, found = operations.all(plan.config, definition), {}, {}
  for _, element in ipairs(all) do
    local task, interval = element.name, values.duration(element.interval)
    if task and interval > 0 then
      local name, role = Action.name_of(task, interval), roles.parse(plan.switches, element.role)
      local recurs = not (NEVER_RECUR[task] or (NO_LONGER_RECUR[task] and plan.switches.monitors_need_a_node))
      uses[name] = (uses[name] or 0) + 1
      if recurs and (role or not element.role) and values.boolean(element.enabled) ~= false then
        found[#found + 1] = { task = task, interval = interval, name = name, role = role }
      end
    end
  end
  for i = #found, 1, -1 do
    if uses[found[i].name] > 1 then -- of two with one name and interval, neither counts
      table.remove(found, i)
    end
  end
  return found
end

---@param graph roost.ActionGraph
---@param definition roost.Definition
---@return roost.RecurringOperation[]
local function operations_of(graph, definition)
  by_definition[definition] = by_definition[definition] or recurring.operations(graph.plan, definition)
  return by_definition[definition]
end

---@param operation roost.RecurringOperation
---@param role integer
---@return boolean
function recurring.is_wanted(operation, role)
  return operation.role == role or (not operation.role and role ~= roles.PROMOTED)
end

--- Whether a primitive that keeps its node and its role has no recurring operation to begin or to cancel.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@return boolean
function recurring.are_running(graph, state)
  local is_presumed = graph.plan.cluster.is_described and not graph.as_simulated
  for _, operation in ipairs(operations_of(graph, state.resource.definition)) do
    local is_recorded = Action.on_node(state, operation.name, state.node) ~= nil
    local is_wanted = recurring.is_wanted(operation, state.role)
    local is_to_begin = is_wanted and not (is_recorded or is_presumed)
    local is_to_cancel = is_recorded and not is_wanted
    if is_to_begin or is_to_cancel or operation.role == roles.STOPPED then
      return false
    end
  end
  return true
end

--- A description says where a resource runs, and means that its monitors run there too.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param start roost.pacemaker.Action
---@return boolean
local function is_presumed_running(graph, state, start)
  if graph.as_simulated or not graph.plan.cluster.is_described then
    return false
  end
  return not start.required and state.role == state.next_role and state.resource.active[1] == state.node
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param operation roost.RecurringOperation
local function cancel_unwanted(graph, state, operation)
  local cancellation = request.cancellation(graph, state, operation.task, state.node, NEXT_ROLE, operation.interval)
  if state.role == roles.PROMOTED then
    graph:order(cancellation, nil, state, "demote", GATES, MONITOR)
  elseif state.role ~= roles.STOPPED and state.next_role == roles.PROMOTED then
    graph:order(cancellation, nil, state, "promote", GATES, MONITOR)
  elseif state.role ~= roles.STOPPED and state.next_role == roles.STOPPED then
    graph:order(cancellation, nil, state, "stop", GATES, MONITOR)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param operation roost.RecurringOperation
---@param start roost.pacemaker.Action
local function watch_running(graph, state, operation, start)
  local node = state.node
  local recorded = node and Action.on_node(state, operation.name, node)
  local is_running = recorded and not start.required and not recorded.repeated_by
  if not recurring.is_wanted(operation, state.next_role) then
    if is_running then
      cancel_unwanted(graph, state, operation)
    end
    return
  end
  local cause
  if not is_running and (recorded or not is_presumed_running(graph, state, start)) then
    cause = recorded and recorded.repeated_by or UNMONITORED
  end
  local action = request.action(graph, state, operation.task, node, cause, operation.interval, operation.name)
  if not start.runnable then
    Action.make_unrunnable(action, { kind = "start", other = start })
  elseif not (node and graph:is_sound(node)) then
    Action.make_unrunnable(action, NODE_OFFLINE)
  end
  if node and not state.managed then
    return
  end
  graph:order(state, "start", action, nil, FORCES | GATES, MONITOR)
  if state.reloading then
    graph:order(state, request.reload_task(graph), action, nil, FORCES | GATES, MONITOR)
  end
  if state.next_role == roles.PROMOTED then
    graph:order(state, "promote", action, nil, PLAIN | GATES, MONITOR)
  elseif state.role == roles.PROMOTED then
    graph:order(state, "demote", action, nil, PLAIN | GATES, MONITOR)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param operation roost.RecurringOperation
---@param node roost.pacemaker.Node
local function watch_stopped_on(graph, state, operation, node)
  local is_new = not Action.on_node(state, operation.name, node)
  local action = request.action(graph, state, operation.task, node, is_new and UNMONITORED or nil, operation.interval)
  local probe, stop = Action.on_node(state, "monitor", node), Action.on_node(state, "stop", node)
  action.watches_stopped = true
  if state.managed and probe then
    graph:link(probe, action, GATES, MONITOR)
  end
  if not state.managed then
    local is_needless = is_new
    if graph.switches.monitors_need_a_node then
      is_needless = stop ~= nil and stop.required
    end
    if is_needless then
      Action.make_optional(action)
    end
  end
  if stop and not stop.runnable then
    Action.make_unrunnable(action, { kind = "stop", other = stop })
  end
  if stop and state.managed then
    graph:order(stop, nil, action, nil, FORCES | GATES, MONITOR)
  end
  if not graph:is_sound(node) then
    Action.make_unrunnable(action, NODE_OFFLINE)
  end
end

--- A monitor for the stopped role runs on every node but the primitive's own.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param operation roost.RecurringOperation
---@param own_node? roost.pacemaker.Node
local function watch_stopped(graph, state, operation, own_node)
  if not state.resource.unique then
    return
  end
  for _, node in ipairs(graph.plan.nodes) do
    if node ~= own_node then
      watch_stopped_on(graph, state, operation, node)
    elseif Action.on_node(state, operation.name, node) then
      local cancellation = request.cancellation(graph, state, operation.task, node, NEXT_ROLE, operation.interval)
      if state.next_role == roles.STARTED or state.next_role == roles.UNPROMOTED then
        graph:order(cancellation, nil, state, "start", GATES, MONITOR)
      end
    end
  end
end

--- Older releases ask for a start even without a node, and take the monitors for the stopped role last.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param all roost.RecurringOperation[]
---@param is_to_run boolean
local function add_older_actions(graph, state, all, is_to_run)
  local start = is_to_run and request.action(graph, state, "start", state.node)
  local node = start and state.node or nil
  if graph:is_in_maintenance(state.resource) or (node and node.status.maintenance) then
    return
  end
  for _, operation in ipairs(all) do
    if start and operation.role ~= roles.STOPPED then
      watch_running(graph, state, operation, start)
    end
  end
  for _, operation in ipairs(all) do
    if operation.role == roles.STOPPED then
      watch_stopped(graph, state, operation, node)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
function recurring.add_actions(graph, state)
  local resource, node = state.resource, state.node
  if resource.placement.blocked then
    return
  end
  local all = operations_of(graph, resource.definition)
  local is_to_run = state.next_role ~= roles.STOPPED or not state.managed
  if not graph.switches.monitors_need_a_node then
    add_older_actions(graph, state, all, is_to_run)
  elseif not graph:is_in_maintenance(resource) then
    local start = is_to_run and node and not node.status.maintenance and request.action(graph, state, "start", node)
    for _, operation in ipairs(all) do
      if operation.role == roles.STOPPED then
        watch_stopped(graph, state, operation, node)
      elseif start then
        watch_running(graph, state, operation, start)
      end
    end
  end
end

return recurring
