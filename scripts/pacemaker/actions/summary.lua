--- The Transition Summary, as data. It tells what the scheduler intends, which is not always what happens.
local Action = require("roost.pacemaker.actions.action")
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")

local look_up = Action.look_up

---@class roost.TransitionSummary
---@field nodes roost.pacemaker.Action[]  the fencings and shutdowns that have a line
---@field lines roost.SummaryLine[]

---@class roost.SummaryLine
---@field word string  such as "Move"
---@field state roost.ResourceState
---@field from? roost.pacemaker.Node
---@field to? roost.pacemaker.Node
---@field blocked boolean
---@field reason? string

--- The actions that a primitive's line is chosen by.
---@class roost.MainActions
---@field start? roost.pacemaker.Action
---@field stop? roost.pacemaker.Action
---@field promote? roost.pacemaker.Action
---@field demote? roost.pacemaker.Action

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param word string
---@param from? roost.pacemaker.Node
---@param to? roost.pacemaker.Node
---@param action? roost.pacemaker.Action  the line is blocked if this is unrunnable
---@param explained? roost.pacemaker.Action  has the reason, if the other does not
local function add_line(graph, state, word, from, to, action, explained)
  explained = explained or action
  table.insert(graph.summary.lines, {
    word = word,
    state = state,
    from = from,
    to = to,
    blocked = action ~= nil and not action.runnable,
    reason = explained and explained.reason,
  })
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node? roost.pacemaker.Node
---@param stop? roost.pacemaker.Action
---@param start? roost.pacemaker.Action
local function add_stop(graph, state, node, stop, start)
  add_line(graph, state, "Stop", node, nil, stop, stop and stop.reason and stop or start)
end

---@param action? roost.pacemaker.Action
---@return boolean
local function is_required(action)
  return action ~= nil and action.required
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param current? roost.pacemaker.Node
---@param main roost.MainActions
local function describe_same_role(graph, state, current, main)
  local node, start, stop, is_failed = state.node, main.start, main.stop, state.resource.placement.failed
  local arrival = current and look_up(state, "migrate_from", node)
  if arrival and arrival.runnable then
    add_line(graph, state, "Migrate", current, node, start)
  elseif state.reloading then
    add_line(graph, state, "Reload", current, node, start)
  elseif not (start and start.required) then
    if is_required(main.demote) and is_required(main.promote) then
      add_line(graph, state, "Re-promote", current, node, main.promote, main.demote)
    end
  elseif not start.runnable then
    add_stop(graph, state, current, stop, start)
  elseif current and current ~= node then
    add_line(graph, state, is_failed and "Recover" or "Move", current, node, stop)
  elseif is_failed then
    add_line(graph, state, "Recover", current, nil, stop)
  else
    add_line(graph, state, "Restart", current, node, start)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param current? roost.pacemaker.Node
---@param main roost.MainActions
local function describe_new_role(graph, state, current, main)
  local node, start, stop, placement = state.node, main.start, main.stop, state.resource.placement
  if stop and (state.next_role == roles.STOPPED or (start and not start.runnable)) then
    for _, active in ipairs(state.resource.active) do
      add_stop(graph, state, active, look_up(state, "stop", active), start)
    end
  elseif stop and placement.failed and placement.must_stop then
    add_line(graph, state, "Recover", current, node, stop, start)
  elseif current and node and current ~= node then
    add_line(graph, state, "Move", current, node, stop)
  elseif state.reloading then
    add_line(graph, state, "Reload", current, node, start)
  elseif is_required(stop) then
    add_line(graph, state, "Restart", current, node, start)
  elseif state.role == roles.PROMOTED then
    add_line(graph, state, "Demote", current, node, main.demote)
  elseif state.next_role == roles.PROMOTED then
    add_line(graph, state, "Promote", current, node, main.promote)
  elseif state.role == roles.STOPPED then
    add_line(graph, state, "Start", current, node, start)
  end
end

--- Looking a placeholder up on a node gives it that node. The DOT shows it, so these look-ups cannot be skipped.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function describe(graph, state)
  local current, node = graph:current_node(state), state.node
  if current and state.role == roles.STOPPED then
    state.role = roles.STARTED
  end
  if not state.managed or not (current or (node and not state.resource.orphan)) then
    return
  end
  local start = look_up(state, "start", node)
  local stop = look_up(state, "stop", start and start.runnable and current or nil)
  if not stop and state.stops_unexpected then
    stop = look_up(state, "stop")
  end
  local main =
    { start = start, stop = stop, promote = look_up(state, "promote", node), demote = look_up(state, "demote", node) }
  if state.role ~= state.next_role then
    describe_new_role(graph, state, current, main)
  elseif node then
    describe_same_role(graph, state, current, main)
  end
end

---@param graph roost.ActionGraph
---@param bundle roost.ResourceState
local function describe_bundle(graph, bundle)
  for _, replica in ipairs(bundle.resource.replicas) do
    for _, part in ipairs({ "address", "container", "connection", "instance" }) do
      if replica[part] then
        describe(graph, graph.states[replica[part]])
      end
    end
  end
end

---@param graph roost.ActionGraph
return function(graph)
  local is_newer = graph.switches.newer_wording
  local on_nodes = list.filter(graph.actions, function(action)
    if action.task == "stonith" then
      return action.required and (action.reason or not is_newer)
    end
    return action.task == "do_shutdown" and not is_newer
  end)
  graph.summary = { nodes = list.reversed(on_nodes), lines = {} }
  for _, top in ipairs(graph.busy) do
    if top.kind == "primitive" then
      describe(graph, top)
    elseif top.kind == "bundle" then
      describe_bundle(graph, top)
    else
      for _, state in ipairs(parts.not_at_rest(parts.primitives(top.parts))) do
        describe(graph, state)
      end
    end
  end
end
