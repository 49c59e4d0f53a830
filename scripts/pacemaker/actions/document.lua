--- The real actions of a graph as plain data. Pseudo-actions are left out, and what they wait for is passed on.
local Action = require("roost.pacemaker.actions.action")
local comparisons = require("roost.pacemaker.actions.comparisons")
local explain = require("roost.pacemaker.explain.actions")
local histories = require("roost.pacemaker.status.histories")
local history_facts = require("roost.pacemaker.status.history_facts")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local outage_times = require("roost.pacemaker.actions.outage_times")
local roots = require("roost.pacemaker.explain.roots")
local stall_text = require("roost.pacemaker.explain.stall")
local stalls = require("roost.pacemaker.result.stalls")
local timeout_of = require("roost.pacemaker.actions.timeout")

--- These change nothing that a user of the cluster would notice. The other actions are its steps.
local ROUTINE = { monitor = true, notify = true, cancel = true }

---@param action roost.pacemaker.Action
---@param timeout integer
---@return roost.ShownAction
local function show(action, timeout)
  return {
    task = action.task,
    notice = action.task == "notify" and action.name:gsub("_notify_", "-") or nil,
    operation = action.operation,
    resource = action.resource and action.resource.id,
    node = action.node and action.node.name,
    interval_ms = action.interval > 0 and action.interval or nil,
    timeout_ms = timeout,
  }
end

---@param actions roost.pacemaker.Action[]
---@param numbers table<roost.pacemaker.Action, integer>
---@return integer[]
local function numbers_of(actions, numbers)
  local found = list.map(actions, function(action)
    return numbers[action]
  end)
  table.sort(found)
  return found
end

--- A guest has no fencing of its own. It is fenced by the stop of its container, or by the fencing of its host.
---@param graph roost.ActionGraph
---@return table<roost.pacemaker.Action, string[]>
local function guests_fenced_by(graph)
  local guests, fencing_of = {}, {}
  for _, action in ipairs(graph.run) do
    if action.task == "stonith" and action.operation ~= "on" then
      local node = assert(action.node)
      local container = nodes.container_of(node)
      local host = container and container.active[1]
      local means = host and (fencing_of[host] or Action.on_node(graph.states[container], "stop", host))
      fencing_of[node] = action
      if means then
        guests[means] = list.join(guests[means] or list.NONE, { node.name })
      end
    end
  end
  return guests
end

---@param graph roost.ActionGraph
---@param schedule roost.Schedule
---@return roost.ShownAction[]
---@return table<roost.pacemaker.Action, integer> numbers
local function show_run(graph, schedule)
  local real, numbers, steps, step_count = {}, {}, {}, 0
  for _, action in ipairs(graph.run) do
    if not action.pseudo then
      table.insert(real, action)
      numbers[action] = #real
      if not ROUTINE[action.task] then
        step_count = step_count + 1
        steps[action] = step_count
      end
    end
  end
  local real_waits = schedule.precedence:among(graph.run, numbers)
  local step_waits = schedule.precedence:among(graph.run, steps)
  local guests = guests_fenced_by(graph)
  local all = list.map(real, function(action)
    local shown = show(action, schedule.takes[action])
    shown.begins_ms = schedule.begins[action]
    shown.fences = guests[action]
    shown.number = numbers[action]
    shown.after = numbers_of(real_waits[action], numbers)
    if steps[action] then
      shown.step = steps[action]
      shown.after_steps = numbers_of(step_waits[action], steps)
    end
    if action.task == "stonith" then
      shown.fencing = require("roost.pacemaker.actions.fencing_time")(graph, action)
    end
    return shown
  end)
  return all, numbers
end

---@param outage roost.Outage
---@param numbers table<roost.pacemaker.Action, integer>
---@param schedule roost.Schedule
---@return roost.ShownOutage
local function show_outage(outage, numbers, schedule)
  return {
    service = outage.service,
    promoted = outage.promoted,
    since = outage.since,
    returns = outage.to ~= nil,
    unfenceable = outage.unfenceable and outage.unfenceable.name,
    begins_ms = schedule.begins[outage.from] or 0,
    ends_ms = schedule.ends[outage.to],
    bound_ms = outage.bound_ms,
    queue_ms = outage.queue_ms,
    queues = outage.queues,
    likely_ms = outage.likely_ms,
    untimed_ms = outage.untimed_ms,
    path = outage.path and numbers_of(outage.path, numbers),
    is_path_cut = outage.is_path_cut,
  }
end

--- The change that an action completes, if it leaves a resource on the node where it was.
---@param action roost.pacemaker.Action
---@return "restart"|"reload"|nil
local function change_in_place(action)
  if Action.is_reload(action) then
    return "reload"
  elseif action.task == "start" then
    local stop = Action.on_node(action.state, "stop", action.node)
    return stop and stop.happens and "restart" or nil
  end
end

---@param graph roost.ActionGraph
---@return table[]
local function restarts_of(graph)
  local restarts = {}
  for _, action in ipairs(graph.run) do
    local change = not action.pseudo and change_in_place(action)
    if change then
      local reason = roots.of_restart(graph, action)
      table.insert(
        restarts,
        { resource = action.resource.id, node = action.node.name, change = change, reason = reason }
      )
    end
  end
  return restarts
end

--- What has changed about a resource since it was started on the node that it migrates from.
---@param graph roost.ActionGraph
---@param migration roost.pacemaker.Action
---@return string?
local function change_before(graph, migration)
  local state, resource, node = assert(migration.state), assert(migration.resource), assert(migration.node)
  local entries = histories.entries(graph.plan.config, node.status.state, resource.status.history_name or resource.id)
  local entry = entries[history_facts.since_start(entries)]
  if not (entry and entry.element["op-digest"]) then
    return nil
  end
  local result, comparison = comparisons.compare(graph, state, node, entry)
  if result ~= "same" and not comparisons.is_masked(graph, resource, node, entry, comparison) then
    local names = comparisons.names(graph, entry, comparison)
    return explain.change({ kind = "parameters-changed", resource = resource, detail = names, blocked = false })
  end
end

--- A live migration takes the place of the restart that a changed parameter calls for.
---@param graph roost.ActionGraph
---@return table[]
local function not_restarted(graph)
  return list.map(graph.run, function(action)
    local reason = action.task == "migrate_to" and not action.pseudo and change_before(graph, action)
    if reason then
      return { resource = action.resource.id, reason = reason }
    end
  end)
end

---@param graph roost.ActionGraph
---@return roost.ShownAction[]
local function show_stalled(graph)
  local stalled, reasons = {}, {}
  for _, action in ipairs(graph.stalled) do
    if not action.pseudo then
      local shown, stall = show(action, timeout_of(graph, action)), stalls.of(action)
      reasons[stall] = reasons[stall] or stall_text(stall)
      if action.stalled_by then
        local awaited = action.stalled_by.first
        shown.waits_for = show(awaited, timeout_of(graph, awaited))
      end
      shown.reason = reasons[stall]
      table.insert(stalled, shown)
    end
  end
  return stalled
end

---@param graph roost.ActionGraph
---@return roost.ActionsDocument
return function(graph)
  local outages, schedule = outage_times.of(graph)
  local run, numbers = show_run(graph, schedule)
  local document =
    { actions = run, restarts = restarts_of(graph), stalled = show_stalled(graph), blocked = {}, unverified = {} }
  document.outages = list.map(outages, function(outage)
    local shown = show_outage(outage, numbers, schedule)
    if not (outage.to or outage.since == "before") then
      shown.reason = roots.of_outage(graph.plan, outage)
    end
    return shown
  end)
  document.not_restarted = not_restarted(graph)
  for _, line in ipairs(graph.summary.lines) do
    if line.blocked then
      table.insert(
        document.blocked,
        { resource = line.state.resource.id, change = line.word:lower(), reason = line.reason }
      )
    end
  end
  return document
end
