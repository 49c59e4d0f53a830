--- Turns the orderings into edges, now that the actions exist.
local Action = require("roost.pacemaker.actions.action")
local NONE = require("roost.list").NONE
local flag = require("roost.pacemaker.actions.flags")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")

local edges = {}

local BLOCKED, NOT_PROMOTED, NOT_ASSIGNED = { kind = "blocked" }, { kind = "not-promoted" }, { kind = "not-assigned" }

--- The resource and the task at one end of an ordering.
---@param side any
---@param task? string
---@return roost.ResourceState?
---@return string
function edges.end_of(side, task)
  if task then
    return side, task
  end
  return side.state, side.task
end

--- For the first task of an ordering, the other's task that a live migration takes the place of.
local REPLACED_BY_MIGRATION = { start = "start", promote = "start", stop = "stop", demote = "stop" }

--- A migration waits for what the start or the stop would have waited for.
---@param graph roost.ActionGraph
---@param ordering roost.Ordering
local function order_migration(graph, ordering)
  local first, first_task = edges.end_of(ordering.first, ordering.first_task)
  local after, after_task = edges.end_of(ordering.after, ordering.after_task)
  if not (first and after and after.migrates) or REPLACED_BY_MIGRATION[first_task] ~= after_task then
    return
  elseif parts.is_within(after.resource, first.resource) then
    return
  end
  if first_task == "start" then
    graph:order(first, "migrate_from", after, "migrate_to", flag.PLAIN, ordering.origin)
  end
  local flags = flag.PLAIN
  if first_task == after_task and first.resource.status.may_migrate then
    flags = flags | flag.UNLESS_MIGRATING
  end
  local half = after_task == "stop" and after.partial_target and "migrate_from" or "migrate_to"
  graph:order(first, first_task, after, half, flags, ordering.origin)
end

--- An action that is not going to be done is there all the same, unrunnable, to hold up what is ordered after it.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@return roost.pacemaker.Action[]?
local function add_placeholder(graph, state, task)
  if task == "monitor" or task == "migrate_from" then
    return nil
  elseif task == "stop" and parts.role(state) == roles.STOPPED then
    return nil
  elseif task == "demote" and parts.role(state) == roles.UNPROMOTED then
    return nil
  end
  local cause = NOT_ASSIGNED
  if state.resource.placement.blocked then
    cause = BLOCKED
  elseif task == "promote" then
    cause = NOT_PROMOTED
  end
  Action.make_unrunnable(graph:add(state, task), cause)
  return state.named[task]
end

---@param graph roost.ActionGraph
---@param first roost.pacemaker.Action
---@param ordering roost.Ordering
local function link_first(graph, first, ordering)
  local flags = ordering.flags
  if first.dangling and first.state == edges.end_of(ordering.after, ordering.after_task) then
    flags = flags & ~flag.FORCES
  end
  if not ordering.after_task then
    if flags ~= flag.LOAD or first.node == ordering.after.node then
      graph:link(first, ordering.after, flags, ordering.origin)
    end
    return
  end
  for _, after in ipairs(Action.all(ordering.after, ordering.after_task)) do
    if flags ~= flag.LOAD or first.node == after.node or after.task == "migrate_to" then
      graph:link(first, after, flags, ordering.origin)
    end
  end
end

---@param graph roost.ActionGraph
function edges.make(graph)
  if graph.has_migrations then
    local listed = graph.orderings
    graph.orderings = {}
    for _, ordering in ipairs(listed) do
      graph.orderings[#graph.orderings + 1] = ordering
      order_migration(graph, ordering)
    end
  end
  local orderings = graph.orderings
  for i = 1, #orderings do
    local ordering = orderings[i]
    local first, task = ordering.first, ordering.first_task
    if task then
      local firsts = first.named[task]
      if not firsts and first ~= ordering.after and first ~= ordering.after.state then
        firsts = add_placeholder(graph, first, task)
      end
      for _, action in ipairs(firsts or NONE) do
        link_first(graph, action, ordering)
      end
    else
      link_first(graph, first, ordering)
    end
  end
end

return edges
