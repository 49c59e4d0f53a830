--- Which nodes are online, and which are to be fenced.
local INFINITY = require("roost.core").INFINITY
local effects = require("roost.pacemaker.status.effects")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local membership = {}

--- Until its status says otherwise, a node may be running anything.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
function membership.presume(plan, node)
  if not node.definition.remote or (node.connection and not node.connection.container) then
    local options = plan.config.options
    node.status.unseen = true
    node.status.unclean = options.fencing and options.startup_fencing
    if node.status.unclean then
      node.status.unclean_by = "never-seen"
    end
  end
end

---@param node roost.pacemaker.Node
---@return boolean
local function has_failure_attributes(node)
  for name in pairs(node.attributes) do
    if name:find("^fail%-count%-") or name:find("^last%-failure%-") then
      return true
    end
  end
  return false
end

---@param node roost.pacemaker.Node
local function note_seen(node)
  node.status.unseen = false
  node.status.unclean = false
  node.status.unclean_by = nil
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param state roost.Element
local function read_transient(plan, node, state)
  local transient, attributes = tree.child(state, "transient_attributes"), node.attributes
  nodes.read_attributes(plan, node, transient or false)
  if plan.switches.transient_utilization and tree.child(transient, "utilization") then
    node.capacity = tree.with(settings.amounts(plan.config, transient), node.capacity)
  end
  node.status.standby = node.status.standby or values.is_true(attributes.standby)
  node.status.maintenance = values.is_true(attributes.maintenance)
  node.status.shutting_down = node.status.shutting_down or (attributes.shutdown or "0") ~= "0"
  if has_failure_attributes(node) then
    require("roost.pacemaker.status.failcounts").index(plan, node)
  end
end

--- What a `node_state` says of a cluster node.
---@class roost.Presence
---@field member boolean  of the cluster layer
---@field never_seen boolean
---@field peer boolean  its controller answers
---@field terminate boolean  its fencing has been requested
---@field overdue boolean  it has been pending for longer than `node-pending-timeout`
---@field join string
---@field expected string

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param state roost.Element
---@return roost.Presence
local function presence_of(plan, node, state)
  local timed = plan.switches.membership_times -- a time may stand for "true"
  local terminate = node.attributes.terminate or ""
  local in_cluster = values.boolean(state.in_ccm)
  local joined = -1
  if timed and in_cluster == nil then
    joined = values.integer(state.in_ccm) or -1
  end
  local member = in_cluster or joined > 0
  local peer = (state.crmd or ""):lower() == "online" or (timed and (values.integer(state.crmd) or 0) > 0)
  local timeout = plan.config.options.pending_timeout
  return {
    member = member,
    never_seen = not state.in_ccm or (timed and in_cluster == nil and joined < 0),
    peer = peer,
    terminate = values.is_true(terminate)
      or terminate:find("^[1-9]") ~= nil
      or (timed and (values.integer(terminate) or 0) > 0),
    overdue = timeout > 0 and joined > 0 and not peer and plan.config.now.seconds >= joined + timeout,
    join = (state.join or ""):lower(),
    expected = (state.expected or "down"):lower(),
  }
end

---@param node roost.pacemaker.Node
---@param is roost.Presence
---@return boolean online
---@return roost.FencingReason? why_fenced
local function state_with_fencing(node, is)
  if node.status.shutting_down then
    return is.peer
  elseif is.never_seen then
    return false, "never-seen"
  elseif is.join == "banned" then
    return is.member, "refused"
  elseif is.terminate and not is.member and not is.peer and is.join == "down" then
    return false -- it has been fenced already
  elseif is.terminate then
    return is.member, "requested"
  elseif is.expected == "down" and is.overdue then
    return true, "overdue"
  elseif is.expected == "down" then
    node.status.pending = is.member or is.peer
    return is.member
  elseif not is.member then
    return false, "left"
  elseif not is.peer then
    return true, "no-controller"
  end
  node.status.pending = is.join == "pending" or is.join == "down"
  if not node.status.pending and is.join ~= "member" then
    return true, "unknown-state"
  end
  return true
end

---@param node roost.pacemaker.Node
---@param is roost.Presence
---@return boolean online
---@return roost.FencingReason? why_fenced
local function state_without_fencing(node, is)
  if is.member and not is.peer and is.expected == "member" and not node.status.shutting_down then
    return false, "no-controller"
  end
  return is.member and is.peer and is.join == "member"
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param state roost.Element
function membership.read_cluster_node(plan, node, state)
  note_seen(node)
  read_transient(plan, node, state)
  if not node.definition.ping then
    local state_of = plan.config.options.fencing and state_with_fencing or state_without_fencing
    local online, why_fenced = state_of(node, presence_of(plan, node, state))
    node.status.online = online or false
    node.status.standby = node.status.standby or node.status.pending
    if why_fenced then
      effects.schedule_fencing(plan, node, why_fenced)
    end
  end
  if not node.status.online or node.status.shutting_down then
    nodes.set_base(plan, node, -INFINITY)
  end
  if node.status.online and not plan.status.has_quorum and plan.status.quorum_policy == "suicide" then
    effects.schedule_fencing(plan, node, "no-quorum")
  end
end

--- Works out whether a remote or guest node is online, from the state of its connection and its container.
---@param node roost.pacemaker.Node
function membership.follow_connection(node)
  local connection, container = node.connection, nodes.container_of(node)
  if not connection then
    return
  end
  local host = container and #connection.active == 1 and connection.active[1]
  local status = node.status
  status.online = connection.status.role == roles.STARTED
  if status.online and connection.status.next_role == roles.STOPPED then
    status.shutting_down = true
  end
  if container and container.status.failed then
    status.online = false
    status.needs_reset = true
  elseif connection.status.failed then
    status.online = false
  elseif connection.status.role == roles.STOPPED or (container and container.status.role == roles.STOPPED) then
    status.online = false
    status.needs_reset = false
  elseif host and not host.status.online and host.status.unclean then
    status.online = false
    status.needs_reset = true
  end
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param state roost.Element
function membership.read_remote_node(plan, node, state)
  membership.follow_connection(node)
  if not node.status.needs_reset then
    note_seen(node)
  end
  read_transient(plan, node, state)
  local connection = node.connection
  if connection and not connection.status.managed then
    node.status.maintenance = true
  end
  if connection and not plan.switches.late_remote_shutdown and (node.attributes.shutdown or "0") ~= "0" then
    effects.keep_stopped(connection, node)
  end
end

return membership
