--- A clone with `notify` tells its instances before and after any of them starts, stops, is promoted or is demoted.
local Action = require("roost.pacemaker.actions.action")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local request = require("roost.pacemaker.actions.request")
local roles = require("roost.pacemaker.roles")

local notifications = {}

--- The notification of one task. Its notices lie between pseudo-actions, the markers.
---@class roost.NotificationRound
---@field task string
---@field closing string
---@field pre? roost.pacemaker.Action  the round of a fencing has no notices before it
---@field pre_done? roost.pacemaker.Action
---@field post roost.pacemaker.Action
---@field post_done roost.pacemaker.Action

local NOTIFICATION = { kind = "notification" }

--- Once a round's markers exist, these pairs of rounds are put in order.
local SEQUENCES = {
  stop = { { "stop", "start" } },
  demote = {
    { "stop", "promote" },
    { "start", "promote" },
    { "demote", "promote" },
    { "demote", "start" },
    { "demote", "stop" },
  },
}

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param task string
---@param prefix string
---@param about string
---@param like roost.pacemaker.Action
---@return roost.pacemaker.Action
local function add_marker(graph, state, task, prefix, about, like)
  local name = prefix .. "_notify_" .. about
  local marker = Action.look_up(state, name) or graph:add_pseudo(state, task, nil, nil, name)
  marker.about = about
  if like.required then
    Action.make_required(marker, { kind = "notification", other = like })
  end
  if not like.runnable then
    Action.make_unrunnable(marker, { kind = "notification", other = like })
  end
  return marker
end

---@param graph roost.ActionGraph
---@param clone roost.ResourceState
---@param task string
function notifications.add_round(graph, clone, task)
  local closing = Action.CLOSING[task]
  local opened, closed = clone.named[task][1], clone.named[closing][1]
  local round = { task = task, closing = closing }
  round.pre = add_marker(graph, clone, "notify", "pre", task, opened)
  round.pre_done = add_marker(graph, clone, "notified", "confirmed-pre", task, opened)
  round.post = add_marker(graph, clone, "notify", "post", closing, closed)
  round.post_done = add_marker(graph, clone, "notified", "confirmed-post", closing, closed)
  graph:link(round.pre, round.pre_done, flag.PLAIN, NOTIFICATION)
  graph:link(round.pre_done, opened, flag.PLAIN, NOTIFICATION)
  graph:link(closed, round.post, flag.FORCES, NOTIFICATION)
  graph:link(round.post, round.post_done, flag.FORCES, NOTIFICATION)
  graph:link(round.pre_done, round.post, flag.PLAIN, NOTIFICATION)
  clone.rounds = clone.rounds or {}
  clone.rounds[task] = round
  for _, tasks in ipairs(SEQUENCES[task] or list.NONE) do
    graph:link(clone.rounds[tasks[1]].post_done, clone.rounds[tasks[2]].pre, flag.PLAIN, NOTIFICATION)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param name string
---@param marker roost.pacemaker.Action
---@param done roost.pacemaker.Action
---@return roost.pacemaker.Action?
local function tell(graph, state, node, name, marker, done)
  if graph.nodes[node].online and marker.runnable then
    local cause = marker.required and { kind = "notification", other = marker } or nil
    local notice = request.action(graph, state, "notify", node, cause, 0, name)
    graph:link(marker, notice, flag.PLAIN, NOTIFICATION)
    graph:link(notice, done, flag.PLAIN, NOTIFICATION)
    return notice
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param round roost.NotificationRound
local function tell_before(graph, state, node, round)
  if round.pre then
    tell(graph, state, node, "pre_notify_" .. round.task, round.pre, round.pre_done)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param round roost.NotificationRound
local function tell_after(graph, state, node, round)
  local notice = tell(graph, state, node, "post_notify_" .. round.task, round.post, round.post_done)
  if notice then
    notice.recorded_name = notice.recorded_name or ("post_notify_" .. round.closing)
  end
  for i = #state.actions, 1, -1 do
    local action = state.actions[i]
    if action.interval > 0 and action.task ~= "cancel" then
      graph:link(round.post_done, action, flag.PLAIN, NOTIFICATION)
    end
  end
end

--- Of a stop or a demotion, a primitive is told where it runs now.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param round roost.NotificationRound
local function tell_active(graph, state, round)
  local stop = Action.newest(state, "stop")
  for _, node in ipairs(state.resource.active) do
    local host = graph.nodes[node]
    if not (stop and stop.pseudo and (host.unclean or host.needs_reset)) then
      tell_before(graph, state, node, round)
      if round.task == "demote" or not (stop and stop.required) then
        tell_after(graph, state, node, round)
      end
    end
  end
end

--- Of a start or a promotion, it is told where it is to run.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param round roost.NotificationRound
local function tell_placed(graph, state, round)
  local start = Action.newest(state, "start")
  local connection = start and start.node and graph.states[start.node.connection]
  local connecting = connection and Action.newest(connection, "start")
  if connecting and not connecting.runnable then
    return
  end
  if round.task == "promote" or not (start and start.required) then
    tell_before(graph, state, state.node, round)
  end
  tell_after(graph, state, state.node, round)
end

---@param graph roost.ActionGraph
---@param primitives roost.ResourceState[]
---@param round roost.NotificationRound
local function tell_all(graph, primitives, round)
  for _, state in ipairs(primitives) do
    if round.task == "stop" or round.task == "demote" then
      if state.role ~= roles.STOPPED then
        tell_active(graph, state, round)
      end
    elseif state.node and state.next_role ~= roles.STOPPED then
      tell_placed(graph, state, round)
    end
  end
end

--- A fenced instance is never stopped, so the others are told after the fencing itself.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param fencing roost.pacemaker.Action
function notifications.add_fencing_round(graph, state, fencing)
  local round = { task = "stop", closing = "stonith" }
  round.post = add_marker(graph, state, "notify", "post", "stonith", fencing)
  round.post_done = add_marker(graph, state, "notified", "confirmed-post", "stonith", fencing)
  graph:link(fencing, round.post, flag.FORCES, NOTIFICATION)
  graph:link(round.post, round.post_done, flag.FORCES, NOTIFICATION)
  tell_all(graph, parts.primitives({ graph.states[state.resource.top] }), round)
end

---@param graph roost.ActionGraph
---@param primitives roost.ResourceState[]
---@param task string
---@return roost.pacemaker.Action?
local function first_to_tell_of(graph, primitives, task)
  for _, state in ipairs(primitives) do
    for _, action in ipairs(Action.all(state, task)) do
      local node = action.node
      if action.required and node and (action.runnable or (task == "stop" and graph.nodes[node].unclean)) then
        return action
      end
    end
  end
end

---@param graph roost.ActionGraph
---@param clone roost.ResourceState
function notifications.add_notices(graph, clone)
  local primitives = parts.primitives(clone.parts)
  for _, task in ipairs({ "start", "stop", "promote", "demote" }) do
    local round = clone.rounds[task]
    local news = round and first_to_tell_of(graph, primitives, task)
    if news then
      for _, marker in ipairs({ round.pre, round.pre_done, round.post, round.post_done }) do
        Action.make_required(marker, { kind = "notification", other = news })
      end
    end
    if news or task == "stop" then
      tell_all(graph, primitives, round)
    end
  end
end

return notifications
