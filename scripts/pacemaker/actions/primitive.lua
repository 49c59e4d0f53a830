--- The actions that take a primitive from where it is to where it was placed.
local Action = require("roost.pacemaker.actions.action")
local effects = require("roost.pacemaker.status.effects")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local recurring = require("roost.pacemaker.actions.recurring")
local request = require("roost.pacemaker.actions.request")
local roles = require("roost.pacemaker.roles")

local STOPPED, STARTED, UNPROMOTED, PROMOTED = roles.STOPPED, roles.STARTED, roles.UNPROMOTED, roles.PROMOTED

local primitive = {}

local MOVING, NEXT_ROLE, DANGLING = { kind = "moving" }, { kind = "next-role" }, { kind = "dangling" }
local ABANDONED, MULTIPLY_ACTIVE = { kind = "migration-abandoned" }, { kind = "multiple-active" }
local BLOCKED, UNMANAGED, NOT_ASSIGNED = { kind = "blocked" }, { kind = "unmanaged" }, { kind = "not-assigned" }
local MIGRATION, UNFENCING = { kind = "migration" }, { kind = "unfencing" }

--- Changes the actions that a primitive has already, now that it has no node.
---@param state roost.ResourceState
---@param cause? roost.FlagCause
function primitive.leave_without_node(state, cause)
  cause = cause or NOT_ASSIGNED
  for _, action in ipairs(state.actions) do
    if action.task == "stop" then
      Action.make_required(action, cause)
    elseif action.task == "start" or (action.interval > 0 and not action.watches_stopped) then
      Action.make_unrunnable(action, cause)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param cause? roost.FlagCause
local function remove_after_stop(graph, state, node, cause)
  if not graph.switches.modern_schema and graph:option("remove-after-stop", false) then
    request.deletion(graph, state, node, cause, cause and flag.PLAIN or flag.FORCES)
  end
end

-- Each of these four asks for the actions of one change of role. They are required if there is a cause.
-- A primitive that is multiply active can be left as it is on one node, which is `spared`.

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param cause? roost.FlagCause
---@param spared? roost.pacemaker.Node
local function demote(graph, state, cause, spared)
  if spared and not graph.switches.abandons_migrations then
    if spared == graph:current_node(state) then
      return
    end
    spared = nil
  end
  for _, node in ipairs(state.resource.active) do
    if node ~= spared then
      request.action(graph, state, "demote", node, cause)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param cause? roost.FlagCause
---@param spared? roost.pacemaker.Node
local function stop(graph, state, cause, spared)
  if state.partial_target then
    cause = cause or MOVING
  end
  for _, node in ipairs(state.resource.active) do
    if node ~= spared and node ~= state.partial_target then
      local action = request.action(graph, state, "stop", node, cause)
      if not state.node then
        action.reason = "node availability"
      elseif state.stops_unexpected and cause ~= NEXT_ROLE then
        action.reason = "being multiply active"
      end
      if not state.managed then
        Action.make_unrunnable(action, state.resource.placement.blocked and BLOCKED or UNMANAGED)
      end
      remove_after_stop(graph, state, node, cause)
      if state.resource.definition.requires == "unfencing" then
        graph:link(action, fence.request(graph, node, "on"), flag.BACKWARD, UNFENCING)
      end
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param cause? roost.FlagCause
---@param spared? roost.pacemaker.Node
local function start(graph, state, cause, spared)
  local node = state.node
  if not node then
    return
  end
  local action = request.action(graph, state, "start", node)
  fence.await_unfencing(graph, action, node, flag.FORCES)
  if cause and action.runnable then
    Action.make_required(action, cause)
  end
  if node == spared then
    action.pseudo = true
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param cause? roost.FlagCause
---@param spared? roost.pacemaker.Node
local function promote(graph, state, cause, spared)
  local started = Action.newest(state, "start", state.node)
  if state.node and (not started or started.runnable) then
    local action = request.action(graph, state, "promote", state.node, cause)
    if state.node == spared then
      action.pseudo = true
    end
  end
end

local TO_NEXT_ROLE = {
  [STOPPED] = { [STARTED] = { start }, [UNPROMOTED] = { start }, [PROMOTED] = { start, promote } },
  [STARTED] = { [STOPPED] = { stop }, [PROMOTED] = { promote } },
  [UNPROMOTED] = { [STOPPED] = { stop }, [STARTED] = { stop, start }, [PROMOTED] = { promote } },
  [PROMOTED] = { [STOPPED] = { demote, stop }, [STARTED] = { demote, stop, start }, [UNPROMOTED] = { demote } },
}

---@param state roost.ResourceState
---@return boolean
local function can_migrate(state)
  local resource = state.resource
  return resource.status.may_migrate and state.managed and not (resource.placement.failed or state.start_pending)
end

---@param state roost.ResourceState
---@param current? roost.pacemaker.Node
---@return boolean
local function is_midway(state, current)
  return #state.resource.active == 2 and state.partial_source == current and state.partial_target == state.node
end

---@param state roost.ResourceState
local function drop_partial_migration(state)
  state.partial_source = nil
  state.partial_target = nil
end

--- Decides whether a primitive migrates, and gives the cause if where it runs calls for a stop and a start.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param current? roost.pacemaker.Node
---@return roost.FlagCause?
local function decide_move(graph, state, current)
  local is_moving = current and state.node and current ~= state.node and state.next_role ~= STOPPED
  if is_moving and can_migrate(state) then
    state.migrates = not (graph.nodes[current].unclean or graph.nodes[state.node].unclean)
  end
  if state.partial_source then
    if not (state.migrates and is_midway(state, current)) then
      state.migrates = false
      drop_partial_migration(state)
      return ABANDONED
    end
  elseif effects.is_multiply_active(state.resource) then
    local policy = state.resource.definition.multiple_active
    state.stops_unexpected = policy == "stop_unexpected"
    if policy == "stop_start" or state.stops_unexpected then
      return MULTIPLY_ACTIVE
    end
  end
  return is_moving and MOVING or nil
end

--- The same for older releases, which keep a partial migration even if they cannot resume it.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param current? roost.pacemaker.Node
---@return roost.FlagCause?
local function decide_move_keeping_migration(graph, state, current)
  local is_moving = current and state.node and current ~= state.node
  local is_resumable = current
    and is_midway(state, current)
    and graph:is_sound(current)
    and graph:is_sound(state.partial_target)
  if effects.is_multiply_active(state.resource) and not is_resumable then
    local policy = state.resource.definition.multiple_active
    state.stops_unexpected = policy == "stop_unexpected" and not state.partial_source
    drop_partial_migration(state)
    if policy == "stop_start" or policy == "stop_unexpected" then
      return MULTIPLY_ACTIVE
    end
  elseif is_moving and state.next_role ~= STOPPED and can_migrate(state) then
    state.migrates = (state.partial_target or state.node) == state.node
  end
  return is_moving and MOVING or nil
end

---@param state roost.ResourceState
---@return roost.FlagCause
local function failure_of(state)
  return { kind = "failed", detail = state.resource.status.failure }
end

--- Why a primitive has to go down and come up again, if it has to.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param current? roost.pacemaker.Node
---@return roost.FlagCause?
local function cause_to_restart(graph, state, current)
  local placement = state.resource.placement
  local decide = graph.switches.abandons_migrations and decide_move or decide_move_keeping_migration
  local cause = decide(graph, state, current)
  if state.start_pending then
    request.action(graph, state, "start", state.node).shown = true
  end
  if placement.failed then
    return placement.must_stop and failure_of(state) or cause
  elseif placement.blocked then
    return cause or BLOCKED
  elseif state.role >= UNPROMOTED and current and current == state.node then
    return request.action(graph, state, "start", state.node).required_by or cause
  end
  return cause
end

--- These actions exist even if nothing is to be done, so that an ordering can make them required later.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param cause? roost.FlagCause
local function go_down_and_up(graph, state, cause)
  local placement = state.resource.placement
  local spared
  if state.stops_unexpected and state.next_role ~= STOPPED then
    spared = state.node
  end
  if state.role == PROMOTED then
    demote(graph, state, cause, spared)
  end
  stop(graph, state, cause, spared)
  if state.next_role >= state.role and not placement.blocked then
    start(graph, state, cause, spared)
    if state.role == PROMOTED and state.next_role == PROMOTED then
      if placement.failed and not cause then
        cause = failure_of(state)
      end
      promote(graph, state, cause, spared)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Action
local function request_migratable(graph, state, task, node)
  local action = request.action(graph, state, task, node)
  action.migratable = true
  return action
end

--- If anything goes wrong, the two halves become unrunnable, and the ordinary stop and start are what is left.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param current roost.pacemaker.Node
local function migrate(graph, state, current)
  graph.has_migrations = true
  request_migratable(graph, state, "start", state.node).pseudo = true
  request_migratable(graph, state, "stop", current)
  local first_half = not state.partial_target and request_migratable(graph, state, "migrate_to", current)
  local second_half = request_migratable(graph, state, "migrate_from", state.node)
  first_half = first_half or second_half
  first_half.needs_fencing = state.resource.definition.needs_fencing
  local relay = flag.PLAIN | flag.RELAY
  graph:order(state, "monitor", state, first_half.task, flag.PLAIN, MIGRATION)
  graph:order(state, "migrate_to", state, "migrate_from", relay, MIGRATION)
  graph:order(state, "migrate_from", state, "stop", relay, MIGRATION)
  graph:order(state, "migrate_from", state, "start", relay, MIGRATION)
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
function primitive.add_actions(graph, state)
  local dangling = state.resource.status.dangling or list.NONE
  if state.next_role == roles.UNKNOWN then
    state.next_role = state.node and STARTED or STOPPED
  end
  local current = graph:current_node(state)
  for i = #dangling, 1, -1 do
    request.action(graph, state, "stop", dangling[i], DANGLING).dangling = true
    remove_after_stop(graph, state, dangling[i], DANGLING)
  end
  local cause = cause_to_restart(graph, state, current)
  if state.role ~= STOPPED then
    go_down_and_up(graph, state, cause)
  end
  for _, change_role in ipairs(TO_NEXT_ROLE[state.role][state.next_role] or list.NONE) do
    change_role(graph, state, NEXT_ROLE)
  end
  recurring.add_actions(graph, state)
  if state.migrates and not graph.switches.abandons_migrations then
    state.migrates = not graph.nodes[current].unclean -- asking for the stop may have made it so
  end
  if state.migrates and current then
    migrate(graph, state, current)
  end
end

return primitive
