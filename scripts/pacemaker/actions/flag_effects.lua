--- What each flag of an edge does to two actions: the edge's own, or those of their parts.
local Action = require("roost.pacemaker.actions.action")
local flag = require("roost.pacemaker.actions.flags")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")
local views = require("roost.pacemaker.actions.views")

--- Which side an effect has changed, as bits.
local FIRST, AFTER = 1, 2
local flag_effects = { FIRST = FIRST, AFTER = AFTER }

--- After the edge come the first action, the other, and the view of the first. It gives the sides that have changed.
---@alias roost.FlagEffect fun(graph: roost.ActionGraph, edge: roost.ActionEdge, ...): integer

---@param action roost.pacemaker.Action
---@param word string
---@param other roost.pacemaker.Action
---@param replaces? boolean
local function give_reason(action, word, other, replaces)
  if action.resource ~= other.resource and (replaces or not action.reason) then
    local whose = other.resource and other.resource.id .. " " or ""
    action.reason = ("%s %s%s"):format(word, whose, other.task)
  end
end

-- Each of these three changes one flag because of the other action, and says whether it has.

---@param edge roost.ActionEdge
---@param action roost.pacemaker.Action
---@param other roost.pacemaker.Action
---@return boolean
local function make_required(edge, action, other)
  if action.required then
    return false
  end
  Action.make_required(action, { kind = "edge", edge = edge, other = other })
  give_reason(action, "required", other)
  return true
end

---@param edge roost.ActionEdge
---@param action roost.pacemaker.Action
---@param other roost.pacemaker.Action
---@return boolean
local function make_unrunnable(edge, action, other)
  if not action.runnable then
    return false
  end
  Action.make_unrunnable(action, { kind = "edge", edge = edge, other = other })
  give_reason(action, "unrunnable", other)
  return true
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@param other roost.pacemaker.Action
---@return boolean
local function end_migration(graph, action, other)
  if not action.migratable then
    return false
  end
  Action.make_unmigratable(action)
  if graph.switches.says_unmigrateable then
    give_reason(action, "unmigrateable", other)
  else
    give_reason(action, "unrunnable", other, true)
  end
  return true
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return boolean
local function is_done_already(graph, action)
  local state = action.state --[[@as roost.ResourceState]]
  if action.task == "stop" then
    local may_be_done = not (action.required and graph.switches.one_way_holds_required_stops)
    return may_be_done and parts.role(state) == roles.STOPPED
  elseif action.task == "start" and state.kind == "primitive" and not action.required then
    local active = state.resource.active
    return state.role > roles.STOPPED and #active == 1 and active[1] == action.node
  end
  return false
end

---@type table<integer, roost.FlagEffect>
flag_effects.BY_FLAG = {
  [flag.PLAIN] = function()
    return 0
  end,

  [flag.FORCES] = function(_, edge, first, after, seen)
    if seen & views.REQUIRED ~= 0 and not first.migratable and make_required(edge, after, first) then
      return AFTER
    end
    return 0
  end,

  [flag.GATES] = function(graph, edge, first, after, seen)
    if seen & views.RUNNABLE == 0 and make_unrunnable(edge, after, first) then
      end_migration(graph, after, first)
      return AFTER
    end
    return 0
  end,

  [flag.BACKWARD] = function(graph, _, first, after, seen)
    local needs_real_stop = after.required and not after.migratable and seen & views.MIGRATABLE ~= 0
    if needs_real_stop and end_migration(graph, first, after) then
      return FIRST
    end
    return 0
  end,

  [flag.DEMOTES] = function(_, edge, first, after)
    if after.required and after.state.role == roles.PROMOTED and make_required(edge, first, after) then
      return FIRST
    end
    return 0
  end,

  [flag.RESTART] = function(graph, edge, first, after)
    local cannot_come_back = not after.runnable and first.state == after.state and after.state.managed
    if not (after.required or cannot_come_back) then
      return 0
    end
    local changed = 0
    if (first.runnable or after.required) and make_required(edge, first, after) then
      changed = FIRST
    end
    if not after.migratable and end_migration(graph, first, after) then
      changed = FIRST
    end
    if first.required and not first.runnable and make_unrunnable(edge, after, first) then
      changed = changed | AFTER
    end
    return changed
  end,

  [flag.RELAY] = function(graph, edge, first, after)
    local changed = 0
    if not (after.runnable and after.migratable) and make_unrunnable(edge, first, after) then
      changed = FIRST
    end
    if after.required and make_required(edge, first, after) then
      changed = FIRST
    end
    if after.task == "start" and not first.runnable and (end_migration(graph, after, first) or after.pseudo) then
      after.pseudo = false
      changed = changed | AFTER
    end
    return changed
  end,

  [flag.ONE_WAY] = function(graph, edge, first, after)
    if first.runnable or is_done_already(graph, after) then
      return 0
    end
    local is_newly_required = make_required(edge, after, first)
    if make_unrunnable(edge, after, first) or is_newly_required then
      return AFTER
    end
    return 0
  end,
}
flag_effects.BY_FLAG[flag.UNFENCES] = flag_effects.BY_FLAG[flag.FORCES]

return flag_effects
