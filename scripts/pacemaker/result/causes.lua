--- Turns the causes that the graph keeps into chains from primitive to primitive, as users are told them.
--- The actions in between, such as those of a group or clone, are passed over.
local Action = require("roost.pacemaker.actions.action")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local outermost = require("roost.resource").outermost
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")
local stalls = require("roost.pacemaker.result.stalls")
local values = require("roost.cib.values")

local causes = {}

--- Why a primitive's action cannot be done, or else why it has to be.
---@class roost.pacemaker.Cause: roost.ActionCause
---@field kind string
---@field resource? roost.pacemaker.Resource
---@field blocked boolean
---@field node? roost.pacemaker.Node
---@field element? roost.Element  the constraint or the group
---@field other? roost.pacemaker.Resource  the resource at the other end of it
---@field detail? any
---@field from? roost.pacemaker.Cause  what this one follows from
---@field root? roost.pacemaker.Cause  the last in that chain
---@field last_in_group? roost.pacemaker.Cause  the last of those that pass the same action from member to member
---@field uninterleaved? roost.pacemaker.Resource  the clone that passes it from node to node, for lack of `interleave`
---@field spread_by? roost.pacemaker.Resource  the first such clone in the chain

--- The tasks that change a primitive's state. A migration is told as the stop and the start that it stands for.
local TOLD_AS = {
  start = "start",
  stop = "stop",
  promote = "promote",
  demote = "demote",
  migrate_to = "stop",
  migrate_from = "start",
  reload = "reload",
  ["reload-agent"] = "reload",
}

local RENAMED = { blocked = "frozen", dangling = "required", ["migration-abandoned"] = "partial-migration" }
local HAS_INSTANCES = { clone = true, bundle = true }
local IS_ABSENCE = { ["not-assigned"] = true, ["not-promoted"] = true }

--- For each action, its links by whether they are about a block.
---@type table<roost.pacemaker.Action, table<boolean, roost.pacemaker.Cause>>
local known = setmetatable({}, { __mode = "k" })

---@param action roost.pacemaker.Action
---@return boolean
local function is_told(action)
  return action.state ~= nil and action.state.kind == "primitive" and TOLD_AS[action.task] ~= nil
end

---@param action roost.pacemaker.Action
---@return string
local function task_of(action)
  local task = action.about or action.task
  return TOLD_AS[Action.OPENING[task] or task] or "start"
end

--- A primitive's action on the node that it was given, or else a stand-in for the one that it lacks.
---@param state roost.ResourceState
---@param task string
---@return roost.pacemaker.Action
function causes.action_of(state, task)
  local missing = { state = state, resource = state.resource, task = task } ---@type table
  return Action.on_node(state, task, state.resource.node) or Action.all(state, task)[1] or missing
end

--- The action of one primitive that best stands for that of a collective: one that was meant to happen, if any was.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@param blocked boolean
---@return roost.pacemaker.Action?
local function stand_in(graph, action, blocked)
  local task, state = task_of(action), action.state --[[@as roost.ResourceState]]
  if state.resource.inner and (task == "promote" or task == "demote") then
    state = graph.states[state.resource.inner]
  end
  local best, best_weight = nil, -1
  for _, part in ipairs(parts.primitives(state.instances[1] and state.instances or { state })) do
    local own, weight = causes.action_of(part, task), 0
    if (blocked and not own.runnable) or (not blocked and own.required) then
      weight = part.resource.node and 2 or 1
    end
    if weight == 2 and task == "promote" and part.resource.placement.next_role == roles.PROMOTED then
      weight = 3
    end
    if weight > best_weight then
      best, best_weight = own, weight
    end
  end
  return best
end

--- Only what an instance does on the same node forces what follows its clone, so that is the one to tell.
---@param action roost.pacemaker.Action
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Action?
local function required_on(action, node)
  if action.state.kind ~= "clone" then
    return nil
  end
  for _, part in ipairs(parts.primitives(action.state.instances)) do
    local own = Action.on_node(part, task_of(action), node)
    if own and own.required then
      return own
    end
  end
end

---@param action roost.pacemaker.Action
---@param blocked boolean
---@return roost.FlagCause?
local function flag_cause(action, blocked)
  if blocked then
    return action.unrunnable_by
  end
  return action.required_by
end

--- Whether a cause goes on in a block of its other action, rather than in that action's being required.
---@param cause roost.FlagCause
---@param blocked boolean
---@return boolean
local function goes_on_blocked(cause, blocked)
  local other = cause.other --[[@as roost.pacemaker.Action]]
  if blocked or other.runnable then
    return blocked
  end
  -- What cannot be started is stopped, and that is the news even if the start was required too.
  local is_own_start = cause.edge ~= nil and cause.edge.origin.kind == "own" and other.task == "start"
  return not other.required or (is_own_start and not (other.unrunnable_by or cause).kind:find("^node"))
end

---@param cause roost.FlagCause
---@return boolean
local function names_constraint(cause)
  if cause.kind == "colocation" then
    return cause.detail.element ~= nil
  end
  return (cause.edge ~= nil and cause.edge.origin.element ~= nil)
end

---@param link roost.pacemaker.Cause
---@param state roost.ResourceState
local function lacks_partner(link, state)
  local edge = state.partnerless --[[@as roost.ActionEdge]]
  link.kind = "no-partner"
  link.element = edge.origin.element
  link.other = edge.first.resource
  link.node = link.node or state.resource.node
end

--- Fills in why a primitive has no such action, or has to leave its role.
---@param link roost.pacemaker.Cause
---@param state roost.ResourceState
---@return roost.pacemaker.Action? start  if it is a promotion that lacks this
local function tell_absence(link, state)
  local placement, start = state.resource.placement, causes.action_of(state, "start")
  local is_to_run = state.node and state.next_role ~= roles.STOPPED
  if link.action == "promote" and not (is_to_run and start.runnable) and state.managed then
    link.kind = "cannot-start"
    return start
  elseif placement.blocked then
    link.kind, link.detail = "frozen", placement.unmanaged_by
  elseif state.partnerless then
    lacks_partner(link, state)
  elseif not is_to_run or link.action == "start" or link.action == "stop" then
    link.kind = "not-assigned"
  elseif placement.next_role == roles.PROMOTED and state.next_role ~= roles.PROMOTED then
    link.kind = "no-quorum"
  else
    link.kind = "not-promoted"
  end
end

--- Fills in a cause that leads to no other action.
---@param link roost.pacemaker.Cause
---@param state roost.ResourceState
---@param cause? roost.FlagCause
---@return roost.pacemaker.Action?
local function tell_root(link, state, cause)
  if not cause or IS_ABSENCE[cause.kind] or cause.kind == "no-partner" then
    return tell_absence(link, state)
  elseif cause.kind ~= "next-role" then
    link.kind, link.detail = RENAMED[cause.kind] or cause.kind, cause.detail
  elseif link.action == "start" or link.action == "promote" then
    link.kind = "inactive"
  else
    return tell_absence(link, state)
  end
end

--- Fills in what joins two primitives when no constraint does.
---@param link roost.pacemaker.Cause
---@param kind string  of the edge's origin
---@param other roost.pacemaker.Action
local function tell_tie(link, kind, other)
  local resource, neighbour = link.resource, other.resource
  ---@cast resource -nil
  ---@cast neighbour -nil
  if neighbour == resource and other.runnable then
    link.kind = "restart"
    return
  elseif neighbour == resource then
    link.kind = task_of(other) == "stop" and "cannot-stop" or "cannot-start"
    return
  end
  link.kind, link.other = kind, neighbour
  if kind == "fencing" then
    link.kind = "guest-unfenced"
  elseif kind == "group" and resource.parent == neighbour.parent then
    link.element = resource.parent.definition.element
  elseif neighbour.fillers or (neighbour.replica and neighbour.replica.container == neighbour) then
    link.kind = "container"
  elseif resource.replica and resource.replica.address == neighbour then
    link.kind = "address"
  elseif kind ~= "container" and kind ~= "connection" then
    link.kind = "clone"
  end
end

--- Fills in a gate that too few inputs have opened.
---@param link roost.pacemaker.Cause
---@param gate roost.pacemaker.Action
---@return roost.pacemaker.Action? input  one that is unrunnable
local function tell_gate(link, gate)
  link.kind, link.detail = "too-few", { needed = gate.minimum, have = gate.count }
  local function is_from_instance(edge) -- there are none if no instance has the action
    return edge.first.resource.parent == link.other
  end
  if not (link.other and link.other.kind ~= "primitive" and list.all(gate.inputs, is_from_instance)) then
    link.other = nil
  end
  local closed = list.first(gate.inputs, function(edge)
    return not edge.first.runnable
  end)
  return closed and closed.first
end

--- Whether an action that a link has led to is told in a link of its own.
--- A guest's container speaks for its connection.
---@param link roost.pacemaker.Cause
---@param action roost.pacemaker.Action
---@param cause? roost.FlagCause  the action's own
---@return boolean
local function begins_link(link, action, cause)
  if not is_told(action) then
    return link.element ~= nil and action.state ~= nil and cause ~= nil and names_constraint(cause)
  elseif link.element or action.resource == link.resource or not action.resource.definition.is_connection then
    return true
  end
  return not (cause and cause.other and cause.other.resource == action.resource.container)
end

--- Follows the graph's causes from one action as far as one link of a chain reaches, and fills that link in.
---@param graph roost.ActionGraph
---@param link roost.pacemaker.Cause
---@param action roost.pacemaker.Action
---@return roost.pacemaker.Action? next
---@return boolean? blocked
local function follow(graph, link, action)
  local state, at, blocked, tie, seen = graph.states[link.resource], action, link.blocked, nil, {}
  local is_held_up = blocked and (link.action == "stop" or link.action == "demote")
  if state.partnerless and not is_held_up then
    return tell_absence(link, state), true
  end
  while not seen[at] do
    seen[at] = true
    local cause = flag_cause(at, blocked)
    if at.minimum and blocked then
      return tell_gate(link, at), true
    elseif at.operation == "on" then
      link.kind = "unfencing"
      return nil
    elseif at.task == "monitor" and at.interval == 0 and not link.element then
      link.kind, link.other, link.detail = "unprobed", at.resource, at.node
      return nil
    elseif at.task == "stonith" and not (cause and cause.other) then
      link.kind, link.node = "fenced", at.node
      return nil
    elseif at ~= action and begins_link(link, at, cause) then
      if not link.element then
        tell_tie(link, tie or "clone", at)
      end
      return at, blocked
    elseif cause and cause.other then
      if cause.kind == "colocation" and cause.detail.element then
        link.kind, link.element, link.other = "colocation", cause.detail.element, cause.detail.primary
      elseif names_constraint(cause) and not link.element then
        local origin = cause.edge.origin
        link.kind, link.element, link.other = "order", origin.element, origin.first or cause.other.resource
      elseif cause.edge then
        tie = tie or cause.edge.origin.kind
      end
      at = cause.other --[[@as roost.pacemaker.Action]]
      blocked = goes_on_blocked(cause, blocked)
      if not blocked and cause.edge and link.node and at.state and at.state.outermost ~= state.outermost then
        at = required_on(at, link.node) or at
      end
    elseif at.state and at.state.kind ~= "primitive" then
      at = stand_in(graph, at, blocked) or at
    else
      link.element = nil
      return tell_root(link, state, cause), true
    end
  end
  if not link.element then
    return tell_absence(link, state), true
  end
end

--- The clone whose `interleave` would have kept an ordering between two clones within each node.
---@param link roost.pacemaker.Cause
---@param from roost.pacemaker.Cause
---@return roost.pacemaker.Resource?
local function uninterleaved(link, from)
  local is_elsewhere = link.node and from.node and link.node ~= from.node
  if link.kind ~= "order" or not is_elsewhere then
    return nil
  end
  local own, other = outermost(assert(link.resource)), outermost(assert(from.resource))
  if not (HAS_INSTANCES[own.kind] and HAS_INSTANCES[other.kind]) then
    return nil
  end
  local dependent = own
  if link.blocked and (link.action == "stop" or link.action == "demote") then
    dependent = other
  elseif link.blocked or from.blocked then -- no instance of the other can start, so none could be followed
    return nil
  end
  if not values.is_true(dependent.meta.interleave) then
    return dependent --[[@as roost.pacemaker.Resource]]
  end
end

--- Puts a link before the rest of its chain. What lies far down is noted, so that nobody has to walk there.
---@param link roost.pacemaker.Cause
---@param from roost.pacemaker.Cause
local function attach(link, from)
  link.from = from
  link.root = from.root or from
  link.uninterleaved = uninterleaved(link, from)
  link.spread_by = link.uninterleaved or from.spread_by
  if from.kind == "group" and from.action == link.action then
    link.last_in_group = from.last_in_group or from
  end
end

--- Why an action is unrunnable, if `blocked`, or else why it is required. A chain can be very long, so no recursion.
---@param graph roost.ActionGraph
---@param first roost.pacemaker.Action  of a resource
---@param is_blocked boolean
---@return roost.pacemaker.Cause
function causes.of(graph, first, is_blocked)
  local fresh, is_fresh, rest = {}, {}, nil
  local action, blocked = first, is_blocked ---@type roost.pacemaker.Action?, boolean?
  while action and not rest do
    ---@cast blocked boolean
    known[action] = known[action] or {}
    rest = known[action][blocked]
    if not rest then
      local own = is_told(action) and action or stand_in(graph, action, blocked) or action
      local link = { resource = own.resource, action = task_of(own), blocked = blocked, node = own.node }
      known[action][blocked] = link
      is_fresh[link] = true
      table.insert(fresh, link)
      action, blocked = follow(graph, link, action)
    end
  end
  if is_fresh[rest] then -- the causes go round in a circle
    rest = nil
  end
  for i = #fresh, 1, -1 do
    if rest then
      attach(fresh[i], rest)
    end
    rest = fresh[i]
  end
  return known[first][is_blocked]
end

--- A link of its own about an action.
---@param action roost.pacemaker.Action
---@param kind string
---@param from? roost.pacemaker.Cause
---@return roost.pacemaker.Cause
function causes.block(action, kind, from)
  return {
    kind = kind,
    resource = action.resource,
    action = task_of(action),
    blocked = true,
    node = action.node,
    from = from,
    root = from and (from.root or from),
  }
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return roost.pacemaker.Cause
local function stall_cause(graph, action)
  local stall = stalls.of(action)
  local awaited, from = stall.awaited, nil
  if stall.kind == "stalled" and is_told(awaited) then
    from = causes.hindrance(graph, awaited)
  end
  local cause = causes.block(action, stall.kind, from)
  cause.element, cause.detail = stalls.constraints(stall)[1], stall
  cause.other = stall.kind == "stalled" and awaited.resource or nil
  return cause
end

--- What keeps a primitive's action from happening, if anything does.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return roost.pacemaker.Cause?
function causes.hindrance(graph, action)
  local node = action.node
  if action.stalled_by then
    return stall_cause(graph, action)
  elseif not action.runnable then
    return causes.of(graph, action, true)
  elseif action.happens or not (action.required and node) then
    return nil
  elseif not action.state.managed then
    return causes.block(action, "unmanaged")
  end
  local is_stranded = nodes.container_of(node) and not nodes.can_fence(graph.plan, node)
  return causes.block(action, is_stranded and "host-unfenced" or "node-offline")
end

return causes
