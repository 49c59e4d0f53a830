--- Reads each primitive's final state off the actions that happen, and says why that is not what was assigned.
local Action = require("roost.pacemaker.actions.action")
local causes = require("roost.pacemaker.result.causes")
local effects = require("roost.pacemaker.status.effects")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local request = require("roost.pacemaker.actions.request")
local roles = require("roost.pacemaker.roles")

local NAMES = roles.names

local fates = {}

---@class roost.pacemaker.Copy: roost.Copy
---@field node roost.pacemaker.Node

---@class roost.pacemaker.Fate: roost.Fate
---@field resource roost.pacemaker.Resource
---@field before roost.pacemaker.Copy[]
---@field after roost.pacemaker.Copy[]
---@field node? roost.pacemaker.Node
---@field cause? roost.pacemaker.Cause  why this is not what was assigned
---@field trigger? roost.pacemaker.Cause  what forces a restart or a reload

--- The action with a task, if it happens.
---@param state roost.ResourceState
---@param task string
---@param node? roost.pacemaker.Node  by default, any
---@return roost.pacemaker.Action?
local function done(state, task, node)
  for _, action in ipairs(Action.all(state, task)) do
    if action.happens and (not node or action.node == node) then
      return action
    end
  end
end
fates.done = done

--- The action that brings a primitive up. After a live migration the start is only a pseudo-action, and the primitive
--- runs on its new node even if that waits for ever.
---@param state roost.ResourceState
---@return roost.pacemaker.Action?
local function arrival_of(state)
  return done(state, "start") or done(state, "migrate_from")
end

--- Whether a node has to be fenced before anything is known of it, or is a guest on such a node.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean?
function fates.is_unclean(graph, node)
  return graph.nodes[node].unclean or (nodes.container_of(node) and not nodes.can_fence(graph.plan, node))
end

--- In a promotable clone, to be started is to be unpromoted.
---@param primitive roost.pacemaker.Resource
---@param role integer
---@return string
local function running_as(primitive, role)
  return NAMES[role <= roles.STARTED and effects.running_role(primitive) or role]
end

---@param result roost.pacemaker.Result
---@param state roost.ResourceState
---@return roost.pacemaker.Copy[]
local function copies_after(result, state)
  local primitive, copies, start = state.resource, {}, arrival_of(state)
  for _, node in ipairs(primitive.active) do
    if not (result.fence_of[node] or done(state, "stop", node)) then
      local role = done(state, "demote", node) and roles.UNPROMOTED or primitive.placement.current_role
      local is_unknown = fates.is_unclean(result.graph, node) or not node.placement.online
      table.insert(copies, { node = node, role = running_as(primitive, role), unknown = is_unknown or nil })
      if start and start.node == node then
        start = nil
      end
    end
  end
  if start then
    table.insert(copies, { node = start.node, role = running_as(primitive, roles.STARTED) })
  end
  for _, copy in ipairs(copies) do
    if done(state, "promote", copy.node) then
      copy.role = "Promoted"
    end
  end
  return copies
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param fate roost.pacemaker.Fate
---@return string?
local function change_of(graph, state, fate)
  local primitive, start = state.resource, arrival_of(state)
  if start and not primitive.active[1] then
    return "start"
  elseif start and done(state, "migrate_from") then
    return "migrate"
  elseif start and (start.node == state.partial_target or not list.find(primitive.active, start.node)) then
    return "move"
  elseif start and not start.pseudo and done(state, "stop", start.node) then
    return primitive.placement.failed and "recover" or "restart"
  elseif #fate.after < #fate.before then
    return "stop"
  elseif done(state, "promote") and primitive.placement.current_role ~= roles.PROMOTED then
    return "promote"
  elseif done(state, "demote") then
    return done(state, "promote") and "recover" or "demote"
  elseif state.reloading and done(state, request.reload_task(graph)) then
    return "reload"
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Cause?
local function hindrance_on(graph, state, task, node)
  local action = Action.on_node(state, task, node)
  return action and causes.hindrance(graph, action)
end

--- Why a copy is not as it was assigned, if it is not.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param copy roost.pacemaker.Copy
---@return roost.pacemaker.Cause?
local function flaw_of(graph, state, copy)
  if copy.unknown or copy.node ~= state.node or state.next_role == roles.STOPPED then
    return hindrance_on(graph, state, "stop", copy.node)
  elseif copy.role == "Promoted" then
    return state.next_role ~= roles.PROMOTED and hindrance_on(graph, state, "demote", copy.node) or nil
  elseif state.resource.placement.next_role ~= roles.PROMOTED or not state.managed then
    return nil
  end
  local promote, start = causes.action_of(state, "promote"), done(state, "start")
  local hindrance = causes.hindrance(graph, promote)
  if hindrance then
    return hindrance
  end
  return causes.block(promote, "restart-drops-promotion", start and causes.of(graph, start, false))
end

--- Why a primitive does not get to the node that it was given.
---@param result roost.pacemaker.Result
---@param state roost.ResourceState
---@return roost.pacemaker.Cause?
local function absence_of(result, state)
  local start, fence = causes.action_of(state, "start"), result.fence_of[state.resource.node]
  local hindrance = state.managed and causes.hindrance(result.graph, start)
  if hindrance or not fence then
    return hindrance or nil
  end
  local cause = causes.block(start, "fenced")
  cause.node, cause.other, cause.detail = fence.node, fence.cause.other, fence.cause.detail
  return cause
end

--- A restart or a reload that waits for ever leaves a primitive where it should be, but not as it should be.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@return roost.pacemaker.Cause?
local function stall_of(graph, state)
  for _, task in ipairs({ "demote", "stop", request.reload_task(graph) }) do
    for _, action in ipairs(Action.all(state, task)) do
      if action.stalled_by and action.required then
        return causes.hindrance(graph, action)
      end
    end
  end
end

---@param result roost.pacemaker.Result
---@param state roost.ResourceState
---@param fate roost.pacemaker.Fate
---@return roost.pacemaker.Cause?
local function cause_of(result, state, fate)
  local primitive, graph, has_arrived, flaw = state.resource, result.graph, false, nil
  for _, copy in ipairs(fate.after) do
    has_arrived = has_arrived or copy.node == primitive.node
    flaw = flaw or flaw_of(graph, state, copy)
  end
  if not has_arrived and primitive.node and primitive.placement.next_role ~= roles.STOPPED then
    return absence_of(result, state) or flaw
  elseif not flaw and fate.after[1] and graph.stalled[1] then
    return stall_of(graph, state)
  end
  return flaw
end

---@param result roost.pacemaker.Result
---@param state roost.ResourceState
---@return roost.pacemaker.Fate
local function fate_of(result, state)
  local primitive, graph, after = state.resource, result.graph, copies_after(result, state)
  local fate = { resource = primitive, before = {}, after = after, role = after[1] and "Unknown" or "Stopped" }
  for i, node in ipairs(primitive.active) do
    fate.before[i] = { node = node, role = running_as(primitive, primitive.placement.current_role) }
  end
  for _, copy in ipairs(after) do
    if not (fate.node or copy.unknown) then
      fate.node, fate.role = copy.node, copy.role
    end
  end
  fate.change = change_of(graph, state, fate)
  fate.cause = cause_of(result, state, fate)
  if fate.change == "restart" then
    fate.trigger = causes.of(graph, assert(done(state, "start")), false)
  elseif fate.change == "reload" then
    fate.trigger = causes.of(graph, assert(done(state, request.reload_task(graph))), false)
  end
  return fate
end

--- Most primitives are at rest. All that are so on one node in one role share their list of copies.
---@param shared table<string, table<roost.pacemaker.Node, roost.pacemaker.Copy[]>>
---@param primitive roost.pacemaker.Resource
---@return roost.pacemaker.Fate
local function unchanged(shared, primitive)
  local node = primitive.node --[[@as roost.pacemaker.Node]]
  local role = running_as(primitive, primitive.placement.current_role)
  shared[role] = shared[role] or {}
  local copies = shared[role][node] or { { node = node, role = role } }
  shared[role][node] = copies
  return { resource = primitive, before = copies, after = copies, node = node, role = role }
end

---@param result roost.pacemaker.Result
function fates.read_off(result)
  local states, shared = result.graph.states, {}
  result.resources, result.fates = {}, {}
  for i, primitive in ipairs(result.plan:primitives()) do
    local state = states[primitive]
    local fate = state.is_at_rest and state.node and unchanged(shared, primitive) or fate_of(result, state)
    result.resources[i], result.fates[primitive] = fate, fate
  end
end

return fates
