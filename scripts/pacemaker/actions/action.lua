--- An action, and the changes to its flags. Each change keeps its first cause.
local NONE = require("roost.list").NONE

---@class roost.pacemaker.Action
---@field number integer  its place in `graph.actions`
---@field resource? roost.pacemaker.Resource  a fencing, a shutdown, a gate and a node's load have none
---@field state? roost.ResourceState  of that resource
---@field task string
---@field interval integer  in milliseconds
---@field name string  tells it from the other actions of its resource on its node
---@field node? roost.pacemaker.Node
---@field required boolean  an optional action stands for a state that holds already
---@field runnable boolean
---@field pseudo? boolean  it is only a point in the order, and no agent runs
---@field migratable? boolean  it is part of a live migration that is still possible
---@field shown? boolean  it is in the transition even if it is optional
---@field reason? string  Pacemaker's own words, for the summary
---@field required_by? roost.FlagCause
---@field unrunnable_by? roost.FlagCause
---@field inputs roost.ActionEdge[]  oldest first
---@field outputs roost.ActionEdge[]
--- Of some kinds of action:
---@field operation? string  of a fencing: "reboot", "off" or "on"
---@field about? string  of a notification's marker: the task that it announces or confirms
---@field recorded_name? string  of a notice: its name if the resource has a history name
---@field minimum? integer  of a gate: how many of its inputs must be runnable
---@field count? integer  of a gate: how many are
---@field dangling? boolean  of a stop on the source of an old migration
---@field needs_fencing? boolean  of the first half of a migration
---@field repeated_by? roost.FlagCause  of a recurring operation that has to begin again
---@field watches_stopped? boolean  of a monitor for the stopped role
--- From the last stages:
---@field in_transition? boolean
---@field waits? roost.Wait[]  of an action in the transition
---@field happens? boolean
---@field stalled_by? roost.Wait  it is in the transition, but waits for ever for this
---@field obstacle? roost.Unfenceable  of a fencing that is in the transition, but can never succeed
--- The view of a collective's action is kept until something in that collective changes:
---@field viewed_at? integer
---@field views? table<roost.pacemaker.Node|false, integer>

--- Why an action is required or unrunnable. A cause with `other` goes on in that action's cause for the same flag.
--- Only a stop or a demote that a "restart" edge requires can follow from an action that is unrunnable instead.
---@class roost.FlagCause
---@field kind string
---@field other? roost.pacemaker.Action
---@field edge? roost.ActionEdge  for the kind "edge"
---@field detail? any

local Action = {}

--- The pseudo-actions of a group, clone or bundle come in pairs.
Action.CLOSING = { start = "running", stop = "stopped", promote = "promoted", demote = "demoted" }
Action.OPENING = { running = "start", stopped = "stop", promoted = "promote", demoted = "demote" }

--- The count tells when a view, or what an edge has passed on, may be out of date.
---@param action roost.pacemaker.Action
local function count_change(action)
  local state = action.state
  if state then
    state.outermost.flag_changes = state.outermost.flag_changes + 1
  end
end

---@param action roost.pacemaker.Action
---@param cause? roost.FlagCause
function Action.make_required(action, cause)
  if not action.required then
    action.required = true
    action.required_by = cause
    count_change(action)
  end
end

---@param action roost.pacemaker.Action
function Action.make_optional(action)
  if action.required then
    action.required = false
    action.required_by = nil
    count_change(action)
  end
end

---@param action roost.pacemaker.Action
---@param cause? roost.FlagCause
function Action.make_unrunnable(action, cause)
  if action.runnable then
    action.runnable = false
    action.unrunnable_by = cause
    count_change(action)
  end
end

---@param action roost.pacemaker.Action
function Action.make_unmigratable(action)
  action.migratable = false
  count_change(action)
end

---@param action roost.pacemaker.Action
function Action.make_runnable(action)
  if not action.runnable then
    action.runnable = true
    action.unrunnable_by = nil
  end
end

---@param task string
---@param interval integer
---@return string
function Action.name_of(task, interval)
  if interval == 0 then
    return task
  end
  return task .. "_" .. interval
end

--- A resource's actions of one name, oldest first.
---@param state roost.ResourceState
---@param name string
---@return roost.pacemaker.Action[]
function Action.all(state, name)
  return state.named[name] or NONE
end

---@param state roost.ResourceState
---@param name string
---@param node? roost.pacemaker.Node
---@return roost.pacemaker.Action?
function Action.on_node(state, name, node)
  for _, action in ipairs(state.named[name] or NONE) do
    if action.node == node then
      return action
    end
  end
end

--- A resource's newest action with a task, on one node or anywhere.
---@param state roost.ResourceState
---@param task string
---@param node? roost.pacemaker.Node
---@return roost.pacemaker.Action?
function Action.newest(state, task, node)
  local candidates = state.named[task]
  if not candidates then
    if task ~= "notify" and task ~= "notified" then
      return nil
    end
    candidates = state.actions -- the name of a notification says more than its task
  end
  for i = #candidates, 1, -1 do
    local action = candidates[i]
    if action.task == task and (not node or action.node == node) then
      return action
    end
  end
end

--- A resource's oldest action of a name, on one node or anywhere. As in Pacemaker, looking on a node gives
--- that node to those that have none.
---@param state roost.ResourceState
---@param name string
---@param node? roost.pacemaker.Node
---@return roost.pacemaker.Action?
function Action.look_up(state, name, node)
  local candidates = state.named[name]
  if not (candidates and node) then
    return candidates and candidates[1]
  end
  local found
  for i = #candidates, 1, -1 do
    local action = candidates[i]
    action.node = action.node or node
    if action.node == node then
      found = action
    end
  end
  return found
end

--- Whether a device has to turn a node off. A guest's fencing is only a pseudo-action.
---@param action roost.pacemaker.Action
---@return boolean
function Action.is_real_fencing(action)
  return action.task == "stonith" and action.operation ~= "on" and not action.pseudo
end

---@param action roost.pacemaker.Action
---@return boolean
function Action.is_reload(action)
  return action.task == "reload" or action.task == "reload-agent"
end

return Action
