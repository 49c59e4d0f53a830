--- The `status` section: what is online, what runs, and what has failed.
local effects = require("roost.pacemaker.status.effects")
local membership = require("roost.pacemaker.status.membership")
local nodes = require("roost.pacemaker.nodes")
local replay = require("roost.pacemaker.status.replay")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local STARTED = roles.STARTED

--- A remote node's history means something only once its connection is known to run.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return boolean?
local function is_ready(plan, node)
  local options, connection, container = plan.config.options, node.connection, nodes.container_of(node)
  if not node.definition.remote then
    return node.status.online or options.fencing or options.shutdown_lock
  elseif container and connection then
    return connection.status.role == STARTED and container.status.role == STARTED
  end
  return connection and (connection.status.role == STARTED or options.shutdown_lock)
end

---@param plan roost.pacemaker.Plan
---@param state roost.Element
---@return roost.pacemaker.Node?
local function node_of(plan, state)
  if state.id then
    local node = plan.status.nodes_by_id[state.id:lower()]
    if node and node.exists then
      return node
    end
  elseif plan.switches.named_node_states then
    return nil
  end
  return nodes.find(plan, state.uname)
end

--- Reads the history of each node that is ready, or of all. The order decides which instance gets which history.
---@param plan roost.pacemaker.Plan
---@param states roost.Element[]
---@param all boolean
---@return boolean progress
local function read_round(plan, states, all)
  local progress = false
  for _, state in ipairs(states) do
    local node = (state.uname or not plan.switches.named_node_states) and node_of(plan, state)
    if node and not node.status.history_read and (all or is_ready(plan, node)) then
      progress = true
      node.status.history_read = true
      node.status.state = state
      if node.definition.remote then
        membership.read_remote_node(plan, node, state)
      end
      replay(plan, node, state)
    end
  end
  return progress
end

---@param plan roost.pacemaker.Plan
---@param state roost.Element
local function read_state(plan, state)
  local node = (state.uname or plan.switches.nameless_node_states) and node_of(plan, state)
  plan.status.states[state.uname or ""] = plan.status.states[state.uname or ""] or state
  if node then
    node.status.state = state
    if node.definition.remote then
      node.status.was_fenced = (values.integer(state.node_fenced) or 0) ~= 0
    else
      membership.read_cluster_node(plan, node, state)
    end
  end
end

--- A stop that is under way on a node that shuts down leaves a shutdown lock, as one that is still to come does.
---@param plan roost.pacemaker.Plan
local function lock_stopping(plan)
  for _, concluded in ipairs(plan.status.concluded) do
    local resource, node = concluded.resource, concluded.node
    if concluded.entry.action == "stop" and node.status.shutting_down and not resource.active[1] then
      resource.status.lock_node = resource.status.lock_node or node
    end
  end
end

---@param plan roost.pacemaker.Plan
local function finish(plan)
  if plan.config.options.shutdown_lock then
    lock_stopping(plan)
  end
  for _, container in ipairs(plan.status.containers_to_stop) do
    local node = resources.current_node(container)
    if node then
      effects.require_stop(plan, container, node)
    end
  end
  for _, node in ipairs(plan.nodes) do
    if node.definition.remote then
      if node.status.shutting_down and node.connection and plan.switches.late_remote_shutdown then
        effects.keep_stopped(node.connection, node.connection.status.stopped_by or node)
      end
      if not node.status.history_read then
        membership.follow_connection(node)
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
local function read(plan)
  local status = tree.child(plan.cluster.root, "status")
  local states = tree.children(status, "node_state")
  for _, tickets in ipairs(tree.children(status, "tickets")) do
    for _, ticket in ipairs(tickets) do
      plan.status.tickets[ticket.id or ""] =
        { granted = values.is_true(ticket.granted), standby = values.is_true(ticket.standby) }
    end
  end
  for _, node in ipairs(plan.nodes) do
    membership.presume(plan, node)
  end
  for _, state in ipairs(states) do
    read_state(plan, state)
  end
  repeat
    local progress = read_round(plan, states, false)
  until not progress
  if plan.config.options.fencing then
    read_round(plan, states, true)
  end
  finish(plan)
end

return { read = read }
