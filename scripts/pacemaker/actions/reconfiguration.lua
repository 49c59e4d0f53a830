--- Compares the histories with the configuration, and asks for the restarts, reloads and cleanups that follow.
local comparisons = require("roost.pacemaker.actions.comparisons")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local history_facts = require("roost.pacemaker.status.history_facts")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local request = require("roost.pacemaker.actions.request")
local values = require("roost.cib.values")

local reconfiguration = {}

--- An entry of a bundle's connection, which cannot be compared before its container has a node.
---@class roost.LateEntry
---@field state roost.ResourceState
---@field node roost.pacemaker.Node
---@field entry roost.Entry
---@field only_clears? boolean  it is a failure record, whose change clears the fail count and no more

local RELOAD, CANCELLATION = { kind = "reload" }, { kind = "cancellation" }
local ORPHAN, MAINTENANCE = { kind = "orphan" }, { kind = "maintenance" }
local AGENT_CHANGED, OPERATION_REMOVED = { kind = "agent-changed" }, { kind = "operation-removed" }
local FAILURE_CHANGED = { kind = "failure-changed" }

local EXAMINED = { start = true, monitor = true, promote = true, migrate_from = true }

---@param entry roost.Entry
---@return boolean
local function is_examined(entry)
  return entry.interval > 0 or EXAMINED[entry.action] == true
end

--- A fence device that has changed unfences again: this node if it can, and otherwise all that it may run on.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param reason? string
local function unfence(graph, resource, node, reason)
  if not (resource.is_fence_device and graph.plan.config.uses_unfencing) then
    return
  end
  local targets = fence.can_unfence(graph, node) and { node } or resource.row:nodes():nodes()
  for _, target in ipairs(targets) do
    if fence.can_unfence(graph, target) then
      fence.request(graph, target, "on", { kind = "device-changed", detail = resource }, reason)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param cause? roost.FlagCause
local function cancel(graph, state, node, entry, cause)
  local cancellation = request.cancellation(graph, state, entry.action, node, cause, entry.interval)
  graph:order(state, "stop", cancellation, nil, flag.PLAIN, CANCELLATION)
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param entry roost.Entry
---@param cause? roost.FlagCause
local function restart(graph, state, entry, cause)
  local task = entry.interval > 0 and entry.action or "start"
  request.action(graph, state, task, nil, cause, entry.interval).reason = "resource definition change"
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param cause? roost.FlagCause
local function reload(graph, state, node, cause)
  if not state.managed or state.resource.placement.failed then
    return
  elseif state.start_pending then
    request.action(graph, state, "stop", node, cause)
    return
  end
  state.reloading = true
  local action = request.action(graph, state, request.reload_task(graph), node, cause)
  graph:order(action, nil, state, "stop", flag.PLAIN | flag.CANCELS, RELOAD)
  graph:order(action, nil, state, "demote", flag.PLAIN | flag.CANCELS, RELOAD)
end

---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param entry roost.Entry
---@return boolean
local function is_configured(graph, resource, entry)
  for _, operation in ipairs(operations.all(graph.plan.config, resource.definition)) do
    local name, is_enabled = operation.name or "", true
    if operation.enabled and graph.switches.operations_by_name then
      is_enabled = values.boolean(operation.enabled) ~= false
    elseif operation.enabled then
      is_enabled = values.is_true(operation.enabled)
    end
    local has_name = name == entry.action or (not graph.switches.operations_by_name and name:lower() == entry.action)
    if is_enabled and has_name and values.duration(operation.interval) == entry.interval then
      return true
    end
  end
  return false
end

--- Acts on what has changed since an operation ran, and says whether anything has.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return boolean
local function act_on_change(graph, state, node, entry)
  local resource, is_newer = state.resource, graph.switches.newer_wording
  if entry.interval > 0 and not is_configured(graph, resource, entry) then
    if graph:option("stop-orphan-actions", true) then
      cancel(graph, state, node, entry, OPERATION_REMOVED)
    end
    return true
  end
  local result, comparison = comparisons.compare(graph, state, node, entry)
  if result == "same" or comparisons.is_masked(graph, resource, node, entry, comparison) then
    return false
  end
  local cause = { kind = "parameters-changed", detail = comparisons.names(graph, entry, comparison) }
  if result == "unknown" then
    cause = { kind = "no-digest" }
  elseif graph.plan.status.expired[entry] then
    cause = { kind = "failure-expired" }
  elseif entry.interval == 0 then
    state.has_new_parameters = true
  end
  local reason = "Device parameters changed"
  if result == "restart" then
    unfence(graph, resource, node, reason)
    restart(graph, state, entry, cause)
  elseif entry.interval > 0 then
    unfence(graph, resource, node, reason .. (is_newer and " (reschedule)" or " (reload)"))
    request.action(graph, state, entry.action, node, nil, entry.interval).repeated_by = cause
  elseif entry.element["op-restart-digest"] then
    unfence(graph, resource, node, reason .. " (reload)")
    reload(graph, state, node, cause)
  else
    unfence(graph, resource, node, is_newer and reason or reason .. " (reload)")
    restart(graph, state, entry, cause)
  end
  return true
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
local function examine(graph, state, node, entry)
  if act_on_change(graph, state, node, entry) and graph:has_fail_count(state.resource, node) then
    request.action(graph, state, "clear_failcount", node, FAILURE_CHANGED)
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entries roost.Entry[]
local function examine_entries(graph, state, node, entries)
  local first, last_stop = history_facts.since_start(entries)
  if last_stop >= first then
    return
  end
  local is_in_maintenance = node.status.maintenance or graph:is_in_maintenance(state.resource)
  for i = first, #entries do
    local entry = entries[i]
    if entry.interval > 0 and is_in_maintenance then
      cancel(graph, state, node, entry, MAINTENANCE)
    elseif is_examined(entry) then
      if comparisons.is_late(graph, state.resource) then
        table.insert(graph.late_entries, { state = state, node = node, entry = entry })
      else
        examine(graph, state, node, entry)
      end
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param history roost.History
---@param has_new_agent boolean
local function examine_history(graph, state, node, history, has_new_agent)
  local resource = state.resource
  if not history.element[1] then
    return
  elseif resource.orphan then
    request.deletion(graph, state, node, ORPHAN, flag.PLAIN)
    return
  end
  local is_active = list.find(resource.active, node)
  if has_new_agent then
    unfence(graph, resource, node, "Device definition changed")
    if is_active then
      request.action(graph, state, "stop", node, AGENT_CHANGED)
      state.start_pending = true
    end
    request.deletion(graph, state, node, AGENT_CHANGED, flag.PLAIN)
  end
  if is_active then
    examine_entries(graph, state, node, history.entries)
  end
end

---@param graph roost.ActionGraph
---@param found roost.RelevantHistory
---@return boolean
local function is_up_to_date(graph, found)
  local resource, entries = found.state.resource, found.history.entries
  local restart_names
  for i = history_facts.since_start(entries), #entries do
    local entry = entries[i]
    local own_names = entry.element["op-force-restart"]
    restart_names = restart_names or own_names
    if own_names and own_names ~= restart_names then
      return false -- it may be compared by the other entry's names
    elseif entry.interval > 0 and not is_configured(graph, resource, entry) then
      return false
    elseif is_examined(entry) and not comparisons.is_same(graph, resource, found.node, entry) then
      return false
    end
  end
  return not (found.has_new_agent or resource.orphan)
end

--- The primitives for which `add_actions` may ask for something.
---@param graph roost.ActionGraph
---@return table<roost.ResourceState, true>
function reconfiguration.outdated(graph)
  local outdated = {}
  for _, found in ipairs(graph.histories) do
    if not is_up_to_date(graph, found) then
      outdated[found.state] = true
    end
  end
  return outdated
end

---@param graph roost.ActionGraph
function reconfiguration.add_actions(graph)
  for _, found in ipairs(graph.histories) do
    if not found.state.is_at_rest then
      examine_history(graph, found.state, found.node, found.history, found.has_new_agent)
    end
  end
end

---@param graph roost.ActionGraph
function reconfiguration.add_late_actions(graph)
  for _, late in ipairs(list.reversed(graph.late_entries)) do
    if late.only_clears then
      local result = comparisons.compare(graph, late.state, late.node, late.entry)
      if result == "restart" or result == "changed" then
        request.action(graph, late.state, "clear_failcount", late.node, FAILURE_CHANGED)
      end
    else
      examine(graph, late.state, late.node, late.entry)
    end
  end
end

return reconfiguration
