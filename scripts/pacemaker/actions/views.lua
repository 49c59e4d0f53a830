--- An action's view is what an edge sees of it: whether it is required, runnable and migratable. For a group, clone or
--- bundle that follows from the actions of its parts, and working it out also updates the action itself.
local Action = require("roost.pacemaker.actions.action")
local NONE = require("roost.list").NONE

local OPENING, newest = Action.OPENING, Action.newest

local REQUIRED, RUNNABLE, MIGRATABLE = 1, 2, 4
local views = { REQUIRED = REQUIRED, RUNNABLE = RUNNABLE, MIGRATABLE = MIGRATABLE }

local RISES = { start = true, promote = true }
local CHANGES_ROLE = { promote = true, demote = true }

local NOT_ASSIGNED = { kind = "not-assigned" }

---@param action roost.pacemaker.Action
---@param node? roost.pacemaker.Node
---@return integer
local function view_group(action, node)
  local task = OPENING[action.task] or action.task
  local view = RUNNABLE
  for _, member in ipairs(action.state.parts) do
    local own = newest(member, task, node)
    if own and own.required then
      view = view | REQUIRED
      if not action.required then
        Action.make_required(action, { kind = "part", other = own })
      end
    end
    if own and not own.runnable and task ~= action.task then
      view = view & ~RUNNABLE
      Action.make_unrunnable(action, { kind = "part", other = own })
    elseif not own and RISES[task] then
      view = view & ~RUNNABLE
    end
  end
  return view
end

--- The instances that can have a task on a node. They are kept, as by now no action is added on a node.
---@param state roost.ResourceState
---@param task string
---@param node roost.pacemaker.Node
---@return roost.ResourceState[]
local function instances_with(state, task, node)
  if state.instances[1].kind ~= "primitive" then
    return state.instances
  end
  state.doers = state.doers or {}
  local by_node = state.doers[task]
  if not by_node then
    by_node = {}
    for _, instance in ipairs(state.instances) do
      for _, action in ipairs(Action.all(instance, task)) do
        if action.node then
          by_node[action.node] = by_node[action.node] or {}
          table.insert(by_node[action.node], instance)
        end
      end
    end
    state.doers[task] = by_node
  end
  return by_node[node] or NONE
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@param node? roost.pacemaker.Node
---@return integer
local function view_instances(graph, action, node)
  local task = action.about or action.task
  local opening, state = OPENING[task] or task, action.state --[[@as roost.ResourceState]]
  if CHANGES_ROLE[opening] and state.resource.inner then
    state = graph.states[state.resource.inner]
  end
  local view, unrunnable = 0, nil
  local instances = state.instances
  if node then
    instances = instances_with(state, opening, node)
  end
  for _, instance in ipairs(instances) do
    local own
    if instance.kind == "primitive" then
      own = newest(instance, opening, node)
    else
      own = newest(instance, task)
    end
    if own then
      local own_view = views.of(graph, own, node)
      view = view | own_view & (REQUIRED | RUNNABLE)
      if own_view & REQUIRED ~= 0 and not action.required then
        Action.make_required(action, { kind = "part", other = own })
      end
      if not unrunnable or (own.node and not unrunnable.node) then -- one that has a node says more
        unrunnable = own
      end
    end
  end
  if view & RUNNABLE == 0 and not node and action.runnable then
    Action.make_unrunnable(action, unrunnable and { kind = "part", other = unrunnable } or NOT_ASSIGNED)
  end
  return view
end

--- The view as bits. With a node, only the primitives' actions on that node count.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@param node? roost.pacemaker.Node
---@return integer
function views.of(graph, action, node)
  local state = action.state
  if not state or state.kind == "primitive" then
    local view = action.runnable and RUNNABLE or 0
    if action.required then
      view = view | REQUIRED
    end
    if action.migratable then
      view = view | MIGRATABLE
    end
    return view
  end
  if action.viewed_at ~= state.outermost.flag_changes then
    action.viewed_at = state.outermost.flag_changes
    action.views = {}
  end
  local known = action.views --[[@as table]]
  local view = known[node or false]
  if not view then
    if state.kind == "group" then
      view = view_group(action, node)
    else
      view = view_instances(graph, action, node)
    end
    known[node or false] = view
  end
  return view
end

return views
