--- Passes "required" and "unrunnable" along the edges. Every action is visited, and a change leads to further visits at
--- once. That stops short of a fixed point, and the first cause to arrive gives the reason. So the order of the visits
--- shows in the answer, and must stay as it is.
local Action = require("roost.pacemaker.actions.action")
local INFINITY = require("roost.core").INFINITY
local apply_edge = require("roost.pacemaker.actions.apply_edge")
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local flag = require("roost.pacemaker.actions.flags")
local flag_effects = require("roost.pacemaker.actions.flag_effects")
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")

local PLAIN, SAME_NODE, CANCELS = flag.PLAIN, flag.SAME_NODE, flag.CANCELS
local FIRST, AFTER = flag_effects.FIRST, flag_effects.AFTER

local propagation = {}

local visit, block_dependents

--- What waits for a group, clone or bundle waits for its end, and for its notifications.
---@param graph roost.ActionGraph
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@return roost.pacemaker.Action?
local function closing_of(graph, first, after)
  local state = first.state --[[@as roost.ResourceState]]
  local resource = state.resource
  if not after.resource or first.about or parts.is_within(after.resource, resource) then
    return nil
  elseif resource.id:find("notify", 1, true) then -- Pacemaker takes all its actions for notifications
    return nil
  end
  local may_have_rounds = state.kind ~= "group" or not (resource.parent or graph.switches.groups_never_notify)
  if may_have_rounds and parts.notifies(resource) then
    local round = state.rounds and state.rounds[Action.OPENING[first.task] or first.task]
    return round and round.post_done
  end
  local closing = state.named[Action.CLOSING[first.task]]
  return closing and closing[1]
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
local function visit_followers(graph, action)
  local outputs = action.outputs
  for i = #outputs, 1, -1 do
    visit(graph, outputs[i].after)
  end
end

---@type roost.Visitor
local visitor = { visit_followers = visit_followers }

--- Takes one input of an action, and says whether that has changed the action.
---@param graph roost.ActionGraph
---@param edge roost.ActionEdge
---@return boolean
local function take_input(graph, edge)
  local first, after, flags = edge.first, edge.after, edge.flags
  if flags & SAME_NODE ~= 0 and first.node and after.node and first.node ~= after.node then
    edge.dead = true
    return false
  end
  local state, other = first.state, after.state
  local moment -- the edges of a collective are taken often, and do nothing new until something at an end has changed
  if state and other and (state.kind ~= "primitive" or other.kind ~= "primitive") then
    moment = state.outermost.flag_changes + other.outermost.flag_changes + graph.partnerless_count
    if edge.applied_at == moment then
      return false
    end
  elseif flags == PLAIN and state and other then -- between primitives it passes nothing on, and probes have many
    return false
  end
  local closing = state and state.kind ~= "primitive" and closing_of(graph, first, after)
  if closing then
    edge.dead = graph:link(closing, after, flags, edge.origin) ~= nil
    return edge.dead
  end
  if flags & CANCELS ~= 0 and after.required then
    Action.make_optional(first)
    if Action.is_reload(first) then
      state.reloading = false
    end
  end
  if moment then
    edge.applied_at = moment
  end
  local changed = apply_edge(graph, edge, visitor)
  if changed & FIRST ~= 0 then
    visit_followers(graph, first)
    visit(graph, first)
  end
  return changed & AFTER ~= 0
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
function visit(graph, action)
  local inputs, was_runnable, was_shown = action.inputs, action.runnable, action.shown
  if action.minimum then
    action.count = 0
    Action.make_unrunnable(action, { kind = "too-few" })
  end
  local has_changed = false
  for i = #inputs, 1, -1 do
    if not inputs[i].dead and take_input(graph, inputs[i]) then
      has_changed = true
    end
  end
  if action.minimum then
    has_changed = action.runnable ~= was_runnable or action.shown ~= was_shown
  end
  if has_changed then
    if was_runnable and not action.runnable then
      block_dependents(graph, action)
    end
    visit(graph, action)
    visit_followers(graph, action)
  end
end

visitor.visit = visit

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param cause roost.FlagCause
local function block(graph, state, task, cause)
  for _, action in ipairs(list.reversed(Action.all(state, task))) do
    if action.runnable then
      Action.make_unrunnable(action, cause)
      action.reason = action.reason or ("colocation with " .. cause.other.resource.id)
      block_dependents(graph, action)
      visit(graph, action)
    end
  end
  if graph.switches.colocation_blocks_collectives then
    for _, part in ipairs(state.parts) do
      block(graph, part, task, cause)
    end
  end
end

---@param state roost.ResourceState
---@param task string
---@return boolean
local function is_blocked_throughout(state, task)
  for _, part in ipairs(state.parts) do
    local action = Action.newest(part, task)
    if not action or action.runnable then
      return false
    end
  end
  return true
end

--- What must run with a resource cannot start or be promoted if that resource cannot.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
function block_dependents(graph, action)
  local task, by_role = action.task, graph.switches.colocation_blocks_collectives
  if action.runnable or not (task == "start" or (task == "promote" and by_role)) then
    return
  end
  local primary = action.state.outermost
  local may_block = primary.kind ~= "group" or graph.switches.group_blocks_dependents
  if not may_block then
    return
  end
  -- Each member of a group comes here, and to find the group's dependents is to go through all the members.
  primary.dependents = primary.dependents or colocation_lists.of(graph.plan, primary.resource, "dependents")
  if not (primary.dependents[1] and is_blocked_throughout(primary, task)) then
    return
  end
  for _, colocation in ipairs(primary.dependents) do
    if colocation.score == INFINITY and (task == "start" or colocation.primary_role == roles.PROMOTED) then
      local blocked_task = by_role and colocation.dependent_role == roles.PROMOTED and "promote" or "start"
      local cause = { kind = "colocation", other = action, detail = colocation }
      block(graph, graph.states[colocation.dependent], blocked_task, cause)
    end
  end
end

---@param graph roost.ActionGraph
function propagation.along_colocations(graph)
  local actions = graph.actions
  for i = #actions, 1, -1 do
    if not actions[i].runnable then
      block_dependents(graph, actions[i])
    end
  end
end

---@param graph roost.ActionGraph
function propagation.along_edges(graph)
  local actions = graph.actions
  for i = #actions, 1, -1 do
    visit(graph, actions[i])
  end
end

return propagation
