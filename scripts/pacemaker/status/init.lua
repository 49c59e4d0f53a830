--- The `status` section: what is online, what runs, and what has failed.
local effects = require("roost.pacemaker.status.effects")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local membership = require("roost.pacemaker.status.membership")
local nodes = require("roost.pacemaker.nodes")
local owners = require("roost.pacemaker.status.owners")
local resources = require("roost.pacemaker.resources")
local results = require("roost.pacemaker.status.results")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local values = require("roost.pacemaker.values")
local verdicts = require("roost.pacemaker.status.verdicts")

local UNKNOWN, STARTED = roles.UNKNOWN, roles.STARTED

---@class (partial) roost.Plan
---@field tickets table<string, { granted: boolean, standby: boolean }>
---@field states table<string, roost.Element>  each `node_state`, by its `uname`
---@field containers_to_stop roost.Resource[]

---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param entries roost.Entry[]
local function read_history(plan, resource, node, entries)
  local role_elsewhere, reading = resource.role, { plan = plan, resource = resource, node = node, verdict = "ignore" }
  resource.role = UNKNOWN
  for i = 1, #entries do
    results.apply(reading, entries[i])
  end
  verdicts.conclude(reading)
  local target = resource.target_role
  if target ~= UNKNOWN and (resource.next_role == UNKNOWN or resource.next_role > target) then
    resource.next_role, resource.stopped_by = target, nil
  end
  if role_elsewhere > resource.role then
    resource.role = role_elsewhere
  end
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param history roost.History
local function read_lock(plan, resource, node, history)
  local since, limit = values.integer(history.element["shutdown-lock"]) or 0, plan.config.options.shutdown_lock_limit
  if since ~= 0 and (limit == 0 or plan.now <= since + limit) then
    resource.lock_node = node
  end
end

---@param plan roost.Plan
---@param node roost.Node
---@param state roost.Element
local function read_histories(plan, node, state)
  local config, locks, contained = plan.config, plan.config.options.shutdown_lock, {}
  local listing, owner_of, known, has_failures = histories.of(config, state), plan.owner_of, node.known, node.failures
  local names, quiet = listing.names, locks and list.NONE or listing.quiet
  for i = 1, #names do
    local name, history = names[i], not quiet[i] and histories.at(config, listing, i)
    local has_entries = not history or history and history.entries[1] ~= nil
    local resource = (has_entries or locks) and name ~= "" and (owner_of[name] or owners.find(plan, name, node))
    if resource == nil and has_entries then
      resource = owners.adopt(plan, histories.at(config, listing, i).element)
    end
    if resource and (history or resource.troubled or (has_failures and resource.failure_timeout > 0)) then
      history = history or histories.at(config, listing, i)
      if locks then
        read_lock(plan, resource, node, history)
      end
      read_history(plan, resource, node, history.entries)
      contained[#contained + 1] = resource.orphan and not resource.container and resource or nil
    elseif owner_of[name] then -- by far the commonest case: all that a probe adds is that the node knows the resource
      known[resource], resource.probed = true, true
    elseif resource then
      verdicts.mark_known(resource, node)
    end
  end
  for _, orphan in ipairs(contained) do
    resources.contain(plan, orphan, plan.by_id[orphan.element.container])
  end
end

--- A remote node's history means something only once its connection is known to run.
---@param plan roost.Plan
---@param node roost.Node
---@return boolean?
local function is_ready(plan, node)
  local options, connection, container = plan.config.options, node.connection, nodes.container_of(node)
  if not node.remote then
    return node.online or options.fencing or options.shutdown_lock
  elseif container and connection then
    return connection.role == STARTED and container.role == STARTED
  end
  return connection and (connection.role == STARTED or options.shutdown_lock)
end

---@param plan roost.Plan
---@param state roost.Element
---@return roost.Node?
local function node_of(plan, state)
  if state.id or not plan.switches.named_node_states then
    local node = state.id and plan.nodes_by_id[state.id:lower()]
    return node and node.exists and node or nodes.find(plan, state.uname)
  end
end

--- Reads the history of each node that is ready, or of all. The order decides which instance gets which history.
---@param plan roost.Plan
---@param states roost.Element[]
---@param all boolean
---@return boolean progress
local function read_round(plan, states, all)
  local progress = false
  for _, state in ipairs(states) do
    local node = (state.uname or not plan.switches.named_node_states) and node_of(plan, state)
    if node and not node.history_read and (all or is_ready(plan, node)) then
      node.history_read, node.state, progress = true, state, true
      if node.remote then
        membership.read_remote_node(plan, node, state)
      end
      read_histories(plan, node, state)
    end
  end
  return progress
end

---@param plan roost.Plan
---@param state roost.Element
local function read_state(plan, state)
  local node = (state.uname or plan.switches.nameless_node_states) and node_of(plan, state)
  plan.states[state.uname or ""] = plan.states[state.uname or ""] or state
  if node then
    node.state = state
    if node.remote then
      node.was_fenced = (values.integer(state.node_fenced) or 0) ~= 0
    else
      membership.read_cluster_node(plan, node, state)
    end
  end
end

---@param plan roost.Plan
local function finish(plan)
  for _, container in ipairs(plan.containers_to_stop) do
    local node = resources.current_node(container)
    if node then
      effects.require_stop(container, node)
    end
  end
  for _, node in ipairs(plan.nodes) do
    if node.remote and node.shutting_down and node.connection and plan.switches.late_remote_shutdown then
      effects.keep_stopped(node.connection, node.connection.stopped_by or node)
    end
    if node.remote and not node.history_read then
      membership.judge_remote_node(node)
    end
  end
end

---@param plan roost.Plan
local function read(plan)
  local status = tree.child(plan.cluster.root, "status")
  local states = tree.children(status, "node_state")
  plan.tickets, plan.states, plan.containers_to_stop = {}, {}, {}
  plan.owner_of, plan.history_names, plan.orphans = {}, {}, 0
  for _, tickets in ipairs(tree.children(status, "tickets")) do
    for _, ticket in ipairs(tickets) do
      plan.tickets[ticket.id or ""] =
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
