--- The actions of each kind of resource. A group, a clone and a bundle add pseudo-actions around those of their parts.
local Action = require("roost.pacemaker.actions.action")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local primitive = require("roost.pacemaker.actions.primitive")
local values = require("roost.cib.values")

local resources = {}

local CLONE, NOT_ASSIGNED = { kind = "clone" }, { kind = "not-assigned" }

---@type table<string, fun(graph: roost.ActionGraph, state: roost.ResourceState)>
local add = { primitive = primitive.add_actions }

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param cause? roost.FlagCause
---@return roost.pacemaker.Action opening
---@return roost.pacemaker.Action closing
local function add_pair(graph, state, task, cause)
  return graph:add_pseudo(state, task, nil, cause), graph:add_pseudo(state, Action.CLOSING[task], nil, cause)
end

function add.group(graph, group)
  for _, member in ipairs(group.parts) do
    primitive.add_actions(graph, member)
  end
  add_pair(graph, group, "start")
  add_pair(graph, group, "stop")
  if group.resource.top.definition.promotable or values.is_true(group.resource.meta.promotable) then
    add_pair(graph, group, "demote")
    add_pair(graph, group, "promote")
  end
end

---@type table<string, fun(action: roost.pacemaker.Action): boolean?>
local WILL_BE_DONE = {
  start = function(action)
    return action.runnable
  end,
  stop = function(action)
    return action.runnable or action.pseudo
  end,
}

--- The first action with a task in a resource that is required and, if it is a start or a stop, can be done.
---@param state roost.ResourceState
---@param task string
---@return roost.pacemaker.Action?
local function first_required(state, task)
  local test = WILL_BE_DONE[task]
  for _, action in ipairs(Action.all(state, task)) do
    if state.kind == "primitive" and action.required and (not test or test(action)) then
      return action
    end
  end
  for _, part in ipairs(state.parts) do
    local action = first_required(part, task)
    if action then
      return action
    end
  end
end

---@param state roost.ResourceState
---@param task string
---@return roost.FlagCause?
local function cause_in_instances(state, task)
  for _, instance in ipairs(state.instances) do
    local action = first_required(instance, task)
    if action then
      return { kind = "part", other = action }
    end
  end
end

---@param state roost.ResourceState
---@return boolean
local function is_restarting(state)
  return first_required(state, "start") ~= nil and first_required(state, "stop") ~= nil
end

---@param state roost.ResourceState
---@return boolean
local function is_active(state)
  return state.resource.active[1] ~= nil
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function add_start_and_stop(graph, state)
  local primitives = parts.primitives(state.instances)
  local starting, stopping = cause_in_instances(state, "start"), cause_in_instances(state, "stop")
  local _, running = add_pair(graph, state, "start", starting)
  if not (starting or list.any(primitives, is_active)) then
    Action.make_unrunnable(running, NOT_ASSIGNED)
  end
  local stop = add_pair(graph, state, "stop", stopping)
  local may_restart = graph.switches.restarts_count_by_primitive and primitives or state.instances
  stop.migratable = not (starting and stopping and list.any(may_restart, is_restarting))
end

---@param state roost.ResourceState
---@param task string
---@return roost.pacemaker.Action?
local function only_required(state, task)
  local required = list.filter(Action.all(state, task), function(action)
    return action.required
  end)
  if #required == 1 then
    return required[1]
  end
end

--- Older releases order only neighbours, and then those instances that really start or stop.
---@param graph roost.ActionGraph
---@param clone roost.ResourceState
local function order_changing_instances(graph, clone)
  parts.sort_by_number(clone)
  local last_stop, last_start
  for _, instance in ipairs(clone.parts) do
    local stop, start = only_required(instance, "stop"), only_required(instance, "start")
    if stop and last_stop then
      graph:link(stop, last_stop, flag.PLAIN, CLONE)
    end
    if start and last_start then
      graph:link(last_start, start, flag.PLAIN, CLONE)
    end
    last_stop = stop or last_stop
    last_start = start or last_start
  end
end

function add.clone(graph, clone)
  local notifications = parts.notifies(clone.resource) and require("roost.pacemaker.actions.notifications")
  for _, instance in ipairs(parts.not_at_rest(clone.parts)) do
    add[instance.kind](graph, instance)
  end
  add_start_and_stop(graph, clone)
  if notifications then
    notifications.add_round(graph, clone, "start")
    notifications.add_round(graph, clone, "stop")
  end
  if not graph.switches.orders_all_instances and values.is_true(clone.resource.meta.ordered) then
    order_changing_instances(graph, clone)
  end
  if clone.resource.definition.promotable then
    for _, task in ipairs({ "promote", "demote" }) do
      add_pair(graph, clone, task, cause_in_instances(clone, task))
      if notifications then
        notifications.add_round(graph, clone, task)
      end
    end
  end
end

function add.bundle(graph, bundle)
  for _, replica in ipairs(bundle.resource.replicas) do
    for _, part in ipairs({ "address", "container", "connection" }) do
      if replica[part] then
        primitive.add_actions(graph, graph.states[replica[part]])
      end
    end
  end
  add_start_and_stop(graph, bundle)
  local inner = graph.states[bundle.resource.inner]
  if inner then
    add.clone(graph, inner)
    if inner.resource.definition.promotable then
      add_pair(graph, bundle, "promote")
      add_pair(graph, bundle, "demote")
    end
  end
end

---@param graph roost.ActionGraph
function resources.leave_unplaced(graph)
  for _, state in ipairs(parts.busy_primitives(graph)) do
    if state.resource.placement.put_nowhere then
      primitive.leave_without_node(state)
    end
  end
end

---@param graph roost.ActionGraph
function resources.add_actions(graph)
  for _, state in ipairs(graph.busy) do
    add[state.kind](graph, state)
  end
end

return resources
