--- The actions that reading the status has called for: fencing, stops, the operations that recur now, and cleanups.
local Action = require("roost.pacemaker.actions.action")
local comparisons = require("roost.pacemaker.actions.comparisons")
local expiry = require("roost.pacemaker.status.expiry")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local histories = require("roost.pacemaker.status.histories")
local history_facts = require("roost.pacemaker.status.history_facts")
local list = require("roost.list")
local masking = require("roost.pacemaker.status.masking")
local nodes = require("roost.pacemaker.nodes")
local parts = require("roost.pacemaker.actions.parts")
local request = require("roost.pacemaker.actions.request")
local values = require("roost.cib.values")

local FENCING_REASONS = {
  ["never-seen"] = "peer has not been seen by the cluster",
  ["refused"] = "peer failed Pacemaker membership criteria",
  ["requested"] = "fencing was requested",
  ["overdue"] = "peer pending timed out on joining the process group",
  ["left"] = "peer is no longer part of the cluster",
  ["no-controller"] = "peer process is no longer available",
  ["unknown-state"] = "peer was in an unknown state",
  ["no-quorum"] = "cluster does not have quorum",
}
local REVOCABLE = " is active there (fencing will be revoked if remote connection can be re-established elsewhere)"

local RECONNECTION = { kind = "reconnection" }
local LOCK_ENDED = { kind = "lock-ended" }

--- Older releases look at the node's membership before they look at a request to fence it.
---@param node roost.pacemaker.Node
---@return string
local function older_requested_reason(node)
  local element = node.status.state --[[@as roost.Element]]
  if not values.is_true(element.in_ccm) then
    return FENCING_REASONS["left"]
  elseif (element.crmd or ""):lower() ~= "online" then
    return FENCING_REASONS["no-controller"]
  end
  return "termination was requested"
end

---@param graph roost.ActionGraph
---@param note roost.Note
---@return string
local function fencing_reason(graph, note)
  local why, resource = note.detail, note.resource
  if resource and why == "seems-active" then
    return resource.id .. (note.is_connected and REVOCABLE or " is thought to be active there")
  elseif resource and resource.remote_node == note.node then
    return "remote connection is unrecoverable"
  elseif resource then
    return resource.id .. " failed there"
  elseif why == "requested" and not graph.switches.membership_times then
    return older_requested_reason(note.node)
  elseif why == "refused" and not graph.switches.newer_wording then
    return "peer failed the pacemaker membership criteria"
  elseif why == "stop-required" then
    return fence.reason_for_unrunnable_stop(graph)
  end
  return FENCING_REASONS[why]
end

---@type table<string, fun(graph: roost.ActionGraph, note: roost.Note, state: roost.ResourceState)>
local ACT_ON = {}

function ACT_ON.fencing(graph, note)
  fence.request(graph, note.node, nil, nil, fencing_reason(graph, note))
end

function ACT_ON.stop(graph, note, state)
  request.action(graph, state, note.kind, note.node, { kind = "failed", detail = note.resource.status.failure })
end

ACT_ON.demote = ACT_ON.stop

function ACT_ON.stopped(_, note, state)
  local stop = Action.newest(state, "stop", note.node)
  if stop then
    Action.make_optional(stop)
  end
end

function ACT_ON.history(graph, note, state)
  local entries = note.detail
  local first, last_stop = history_facts.since_start(entries)
  for i = math.max(first, last_stop + 1), #entries do
    local entry = entries[i]
    if entry.interval > 0 and entry.status ~= -1 then
      request.action(graph, state, entry.action, note.node, nil, entry.interval)
    end
  end
end

function ACT_ON.comparison(graph, note, state)
  if comparisons.is_late(graph, note.resource) then
    table.insert(graph.late_entries, { state = state, node = note.node, entry = note.detail, only_clears = true })
  else
    comparisons.compare(graph, state, note.node, note.detail) -- later entries are compared with this one's digests
  end
end

function ACT_ON.clearing(graph, note, state)
  local resource = state.resource
  local clearing = request.action(graph, state, "clear_failcount", note.node, { kind = "failure-" .. note.detail })
  if graph.plan.config.options.fencing and resource.definition.reconnect_interval and resource.remote_node then
    graph:link(fence.request(graph, resource.remote_node), clearing, flag.FORCES, RECONNECTION)
  end
end

function ACT_ON.lock(graph, note, state)
  request.action(graph, state, "lrm_delete", note.node, LOCK_ENDED)
end

--- On a node without fail counts, reading the status skips a failure record that says only "not running". Such a record
--- is still cleared if the parameters have changed since.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
local function clear_quiet_failures(graph, node)
  local plan = graph.plan
  local listing = histories.of(plan.config, node.status.state)
  for _, position in ipairs(history_facts.quiet_failures(listing)) do
    local name, entry = listing.names[position], histories.at(plan.config, listing, position).entries[1]
    local owner = list.first(plan.status.history_names[name] or { plan.by_id[name] }, function(resource)
      return node.status.known[resource]
    end)
    if owner and not expiry.is_old(plan, owner, entry) and masking.is_failure_outdated(plan, owner, node, entry) then
      request.action(graph, graph.states[owner], "clear_failcount", node, { kind = "failure-changed" })
    end
  end
end

---@param graph roost.ActionGraph
local function fence_for_tickets(graph)
  for _, loss in ipairs(graph.plan.constraints.ticket_losses) do
    for _, node in ipairs(loss.primitive.active) do
      if loss.dependency.policy == "fence" and not nodes.container_of(node) then
        fence.request(graph, node, nil, nil, "deadman ticket was lost")
      end
    end
  end
end

---@param graph roost.ActionGraph
local function drop_locks(graph)
  for _, state in ipairs(parts.primitives(graph.tops)) do
    if state.resource.placement.drops_lock then
      request.action(graph, state, "lrm_delete", state.resource.status.lock_node, LOCK_ENDED)
    end
  end
end

---@param graph roost.ActionGraph
return function(graph)
  -- Each note sees its node as it was then. It counts as unclean, since reading has scheduled any fencing.
  local as_noted = { unclean = true }
  for _, note in ipairs(graph.plan.status.notes) do
    local present = graph.nodes[note.node]
    as_noted.online = note.online or note.kind == "history"
    as_noted.needs_reset = note.needs_reset
    as_noted.fencings = present.fencings
    graph.nodes[note.node] = as_noted
    ACT_ON[note.kind](graph, note, graph.states[note.resource])
    graph.nodes[note.node] = present
  end
  for _, node in ipairs(graph.plan.nodes) do
    if node.status.history_read and not node.status.failures then
      clear_quiet_failures(graph, node)
    end
  end
  fence_for_tickets(graph)
  if graph.plan.config.options.shutdown_lock then
    drop_locks(graph)
  end
end
