--- Applies one edge: passes each of its flags on to the later action, and into the parts of its resource.
local Action = require("roost.pacemaker.actions.action")
local flag = require("roost.pacemaker.actions.flags")
local flag_effects = require("roost.pacemaker.actions.flag_effects")
local partners = require("roost.pacemaker.actions.partners")
local parts = require("roost.pacemaker.actions.parts")
local primitive = require("roost.pacemaker.actions.primitive")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")
local views = require("roost.pacemaker.actions.views")

local PLAIN, FORCES, GATES, BACKWARD, RESTART = flag.PLAIN, flag.FORCES, flag.GATES, flag.BACKWARD, flag.RESTART
local FIRST, AFTER, EFFECTS = flag_effects.FIRST, flag_effects.AFTER, flag_effects.BY_FLAG
local REQUIRED, RUNNABLE, view_of = views.REQUIRED, views.RUNNABLE, views.of

--- The way back into propagation.lua: a change inside a group or clone is followed up before the edge is done with.
---@class roost.Visitor
---@field visit? fun(graph: roost.ActionGraph, action: roost.pacemaker.Action)
---@field visit_followers fun(graph: roost.ActionGraph, action: roost.pacemaker.Action)

local HAS_INSTANCES = { clone = true, bundle = true }
local CHANGES_ROLE = { promote = true, promoted = true, demote = true, demoted = true }

--- Only these do anything between two primitives that are both optional and runnable.
local NEVER_IDLE = flag.RELAY | flag.COUNTS

local ONLY_SHOWS = flag.SHOWS_FIRST | flag.SHOWS_AFTER

local pass_on

---@param graph roost.ActionGraph
---@param visitor roost.Visitor
---@param edge roost.ActionEdge
---@param bit integer
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@param seen integer
---@return integer
local function take_effect(graph, visitor, edge, bit, first, after, seen)
  local changed = EFFECTS[bit](graph, edge, first, after, seen)
  if changed & AFTER ~= 0 and after.resource and after.resource.parent then
    local required, runnable, migratable, shown = first.required, first.runnable, first.migratable, first.shown
    visitor.visit(graph, after)
    if
      first.required ~= required
      or first.runnable ~= runnable
      or first.migratable ~= migratable
      or first.shown ~= shown
    then
      changed = changed | FIRST
    end
  end
  return changed
end

---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@return boolean
local function interleaves(first, after)
  local from, to = first.resource, after.resource
  if not (from and to and from ~= to and HAS_INSTANCES[from.kind] and HAS_INSTANCES[to.kind]) then
    return false
  end
  local asked = (after.task == "stop" or after.task == "demote") and from or to
  return values.is_true(asked.meta.interleave)
end

--- An instance cannot run where the clone that it is interleaved with does not.
---@param graph roost.ActionGraph
---@param edge roost.ActionEdge
---@param instance roost.ResourceState
---@return integer
local function take_node(graph, edge, instance)
  local changed = 0
  for _, state in ipairs(parts.primitives({ instance })) do
    if state.node then
      changed = AFTER
      state.partnerless = edge
      partners.release_node(graph, state)
    end
    state.node = nil
    state.next_role = roles.STOPPED
    primitive.leave_without_node(state, { kind = "no-partner", edge = edge })
  end
  return changed
end

--- The instance in a bundle's container, or else the resource itself.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@return roost.ResourceState
local function inside(graph, state)
  local replica = state.resource.replica
  if replica and replica.instance and graph.switches.interleaves_bundled_instances then
    return graph.states[replica.instance]
  end
  return state
end

---@param graph roost.ActionGraph
---@param partner roost.ResourceState
---@param task string
---@return roost.pacemaker.Action?
local function action_of_partner(graph, partner, task)
  local opening = Action.OPENING[task] or task
  if partner.kind ~= "primitive" then
    return Action.newest(partner, task)
  end
  return Action.newest(opening == "stop" and partner or inside(graph, partner), opening)
end

---@param graph roost.ActionGraph
---@param visitor roost.Visitor
---@param edge roost.ActionEdge
---@param bit integer
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@return integer
local function interleave(graph, visitor, edge, bit, first, after)
  local task, changed = first.about or first.task, 0
  local by_active = task == "stopped" or task == "demoted"
  local needs_partner = not by_active and (bit == FORCES or bit == GATES)
  local instances, changes_role = after.state.instances, CHANGES_ROLE[after.task]
  for i = 1, #instances do
    local instance = instances[i]
    local own_after = Action.newest(changes_role and inside(graph, instance) or instance, after.task)
    local partner = (own_after or needs_partner) and partners.of(graph, instance, first.state, by_active)
    if partner and own_after then
      local own_first = action_of_partner(graph, partner, task)
      if own_first then
        if graph:link(own_first, own_after, bit, edge.origin) then
          changed = FIRST | AFTER
        end
        changed = changed | pass_on(graph, visitor, edge, bit, own_first, own_after, view_of(graph, own_first))
      end
    elseif needs_partner and not partner then
      changed = changed | take_node(graph, edge, instance)
    end
  end
  return changed
end

---@param graph roost.ActionGraph
---@param visitor roost.Visitor
---@param edge roost.ActionEdge
---@param bit integer
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@param seen integer
---@return integer
function pass_on(graph, visitor, edge, bit, first, after, seen)
  local state = after.state --[[@as roost.ResourceState]]
  if state.kind == "primitive" then
    return take_effect(graph, visitor, edge, bit, first, after, seen)
  elseif interleaves(first, after) then
    return interleave(graph, visitor, edge, bit, first, after)
  end
  local changed = take_effect(graph, visitor, edge, bit, first, after, seen)
  local is_group = state.kind == "group"
  local reached = is_group and state.parts or state.instances
  for _, part in ipairs(reached) do
    local own = Action.newest(part, after.task)
    if own and (is_group or view_of(graph, own) & RUNNABLE ~= 0) then
      local own_change = pass_on(graph, visitor, edge, bit, first, own, seen)
      if own_change & AFTER ~= 0 and not is_group then
        visitor.visit_followers(graph, own)
      end
      changed = changed | own_change
    end
  end
  return changed
end

--- The flags that pass on to an action of a resource, in the order in which they do.
local IN_TURN = { FORCES, flag.UNFENCES, RESTART, BACKWARD, flag.DEMOTES, GATES, flag.RELAY, PLAIN, flag.ONE_WAY }

---@param graph roost.ActionGraph
---@param visitor roost.Visitor
---@param edge roost.ActionEdge
---@param seen integer
---@return integer
local function apply_to_resource(graph, visitor, edge, seen)
  local first, after, flags = edge.first, edge.after, edge.flags
  if flags & flag.INNER_PROBE ~= 0 then
    if seen & RUNNABLE == 0 and first.resource.active[1] then
      edge.dead = true
    else
      flags = flags | GATES
    end
  end
  local is_interleaved = interleaves(first, after)
  if not is_interleaved then -- leave out the flags that can pass nothing on
    flags = flags & ~PLAIN
    if seen & REQUIRED == 0 then
      flags = flags & ~(FORCES | flag.UNFENCES)
    end
    if seen & RUNNABLE ~= 0 then
      flags = flags & ~GATES
    end
  end
  if flags & ~ONLY_SHOWS == 0 then
    return 0
  end
  local changed = 0
  for i = 1, #IN_TURN do
    local bit = IN_TURN[i]
    if bit == BACKWARD and flags & bit ~= 0 and not is_interleaved then
      changed = changed | take_effect(graph, visitor, edge, bit, first, after, seen)
    elseif flags & bit ~= 0 then
      changed = changed | pass_on(graph, visitor, edge, bit, first, after, seen)
    end
  end
  return changed
end

--- A fencing, a shutdown or a gate gets no reason from an edge.
---@param graph roost.ActionGraph
---@param visitor roost.Visitor
---@param edge roost.ActionEdge
---@param seen integer
---@return integer
local function apply_to_node_or_gate(graph, visitor, edge, seen)
  local first, after, flags = edge.first, edge.after, edge.flags
  local changed = 0
  if flags & FORCES ~= 0 and seen & REQUIRED ~= 0 and not after.required then
    Action.make_required(after, { kind = "edge", edge = edge, other = first })
    changed = AFTER
  end
  if flags & BACKWARD ~= 0 then
    changed = changed | take_effect(graph, visitor, edge, BACKWARD, first, after, seen)
  end
  if flags & flag.COUNTS ~= 0 and seen & RUNNABLE ~= 0 then
    after.count = after.count + 1
    if after.count >= after.minimum then
      Action.make_runnable(after)
    end
  end
  if flags & GATES ~= 0 and seen & RUNNABLE == 0 and after.runnable then
    Action.make_unrunnable(after, { kind = "edge", edge = edge, other = first })
    changed = changed | AFTER
  end
  return changed
end

--- What follows a clone sees only the instances on its own node, so a restart elsewhere does not restart it.
---@param graph roost.ActionGraph
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@param seen integer
---@return integer
local function view_for_follower(graph, first, after, seen)
  local node = after.node
  if after.task == "start" and after.state.kind == "group" then
    node = parts.chosen_node(after.state)
  end
  if not node then
    return seen
  end
  return view_of(graph, first, node) | seen & RUNNABLE
end

--- Gives the sides that have changed, as bits.
---@param graph roost.ActionGraph
---@param edge roost.ActionEdge
---@param visitor roost.Visitor
---@return integer
return function(graph, edge, visitor)
  local first, after, flags = edge.first, edge.after, edge.flags
  local seen, seen_after = view_of(graph, first), view_of(graph, after)
  if first.state and first.state.kind == "clone" then
    seen = view_for_follower(graph, first, after, seen)
  end
  local is_idle = seen == RUNNABLE
    and seen_after == RUNNABLE
    and first.runnable
    and after.runnable
    and not after.required
  if is_idle and flags & NEVER_IDLE == 0 and after.state and after.state.kind == "primitive" then
    return 0
  end
  local changed
  if after.state then
    changed = apply_to_resource(graph, visitor, edge, seen)
  else
    changed = apply_to_node_or_gate(graph, visitor, edge, seen)
  end
  if flags & flag.SHOWS_AFTER ~= 0 and seen & REQUIRED ~= 0 and first.runnable then
    after.shown = true
  end
  if flags & flag.SHOWS_FIRST ~= 0 and seen_after & REQUIRED ~= 0 then
    first.shown = true
  end
  local is_stuck = first.task == "stop" and not first.runnable and first.resource.placement.blocked
  if is_stuck and flags & (FORCES | BACKWARD | RESTART) ~= 0 and after.runnable then
    Action.make_unrunnable(after, { kind = "edge", edge = edge, other = first })
    changed = changed | AFTER
  end
  return changed
end
