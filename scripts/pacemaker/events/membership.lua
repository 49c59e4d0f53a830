--- Events that change who is in the cluster, and what it holds: nodes, quorum and tickets.
local Draft = require("roost.pacemaker.events.draft")
local fault = require("roost.fault")
local is_member = require("roost.pacemaker.quorum.voters").is_member
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local membership = {}

---@param draft roost.Draft
---@param value string
function membership.quorum(draft, value)
  if values.boolean(value) == nil then
    fault.raise("usage", ('quorum is true or false, not "%s"'):format(value))
  end
  draft.root["have-quorum"] = value
end

--- The resource that connects a remote or guest node.
---@param draft roost.Draft
---@param node roost.Place
---@return roost.pacemaker.Resource?
local function connection_of(draft, node)
  if node.remote then
    return draft:survey():node(node.name).connection
  end
end

--- Takes away all that a node knew.
---@param state roost.Element
local function forget(state)
  Draft.remove(state, function(child)
    return child.tag == "lrm" or child.tag == "transient_attributes"
  end)
end

---@param draft roost.Draft
---@param name string
local function add_node(draft, name)
  if not draft.cluster.is_literal then
    require("roost.pacemaker.events.slips").new_node(draft, name)
  end
  draft:open(draft:section("nodes"), "node", name).uname = name
  draft:warn(('there was no node "%s", so it joins as a new one'):format(name), { kind = "new-node", id = name })
end

--- What a return does besides, which `crm_simulate` leaves out.
---@param draft roost.Draft
---@param node roost.Place
local function come_back(draft, node)
  local connection = connection_of(draft, node)
  if connection then
    return require("roost.pacemaker.events.failures").cleanup(draft, connection.id, {})
  elseif is_member(draft:find_state(node)) then
    return
  elseif require("roost.pacemaker.quorum.memory").of(draft.cluster).crashed[node.name] then
    forget(draft:state(node))
  end
  for _, request in ipairs({ "shutdown", "terminate" }) do
    if draft:transient(node, request) then
      draft:set_transient(node, request, nil)
    end
  end
end

--- A name that the cluster does not know adds a node.
---@param draft roost.Draft
---@param name string
function membership.node_up(draft, name)
  if not draft:find_node(name) then
    add_node(draft, name)
  end
  local node = draft:node(name)
  if not draft.cluster.is_literal then
    come_back(draft, node)
  end
  local state = draft:state(node)
  state.in_ccm, state.crmd, state.join, state.expected = "true", "online", "member", "member"
end

--- Records the moment after a fence, when all that the node knew is gone.
---@param draft roost.Draft
---@param node roost.Place
function membership.take_down(draft, node)
  local state = draft:state(node)
  state.in_ccm, state.crmd, state.join, state.expected = "false", "offline", "down", "down"
  forget(state)
end

--- The histories of a node that hold a shutdown lock.
---@param state roost.Element
---@return roost.Element[]
local function locked_histories(state)
  local section = tree.child(tree.child(state, "lrm"), "lrm_resources") or list.NONE
  local found, is_hidden = list.join(section, list.NONE), {}
  for _, history in ipairs(section) do
    is_hidden[history.id or ""] = true
  end
  for position, lock in ipairs(section.compact and section.compact:values("shutdown-lock") or list.NONE) do
    local history = lock ~= "" and section.compact:child(position)
    if history and not is_hidden[history.id or ""] then
      table.insert(found, history)
    end
  end
  return list.filter(found, function(history)
    return (history["shutdown-lock"] or "0") ~= "0"
  end)
end

--- Records the moment after a clean shutdown. Unlike a fence, that leaves the shutdown locks.
---@param draft roost.Draft
---@param node roost.Place
function membership.shut_down(draft, node)
  local locked = locked_histories(draft:state(node))
  membership.take_down(draft, node)
  if locked[1] and not draft.cluster.is_literal then
    list.append(require("roost.pacemaker.events.recorder").section(draft, node), locked)
  end
end

--- A remote node stays down as a cluster node does, but a guest is a resource to recover.
---@param draft roost.Draft
---@param connection roost.pacemaker.Resource
local function break_connection(draft, connection)
  local failures = require("roost.pacemaker.events.failures")
  failures.fail(draft, connection.id, {})
  if not connection.container then
    failures.exhaust(draft, connection)
  end
end

---@param draft roost.Draft
---@param name string
function membership.node_down(draft, name)
  local node = draft:node(name)
  membership.shut_down(draft, node)
  local connection = not draft.cluster.is_literal and connection_of(draft, node)
  if connection and connection.container then
    if connection.active[1] then
      break_connection(draft, connection)
    end
  elseif connection then
    local failures = require("roost.pacemaker.events.failures")
    failures.stop(draft, connection)
    failures.exhaust(draft, connection)
  end
end

--- A crash of any kind of node.
---@param draft roost.Draft
---@param name string
function membership.lose(draft, name)
  local node = draft:node(name)
  local connection = connection_of(draft, node)
  if connection then
    break_connection(draft, connection)
  elseif is_member(draft:find_state(node)) then
    local state = draft:state(node)
    state.in_ccm, state.crmd, state.join, state.expected = "false", "offline", "member", "member"
  else
    draft:warn(("%s is down already"):format(node.name), { kind = "node-is-down", id = node.name })
  end
end

--- `crm_simulate` has the node's controller still answer, fails even one that is down, and spares a remote one.
---@param draft roost.Draft
---@param name string
function membership.node_fail(draft, name)
  if not draft.cluster.is_literal then
    return membership.lose(draft, name)
  end
  local node = draft:node(name)
  local state = draft:state(node)
  state.in_ccm, state.crmd, state.join, state.expected = "false", "online", "member", "member"
  if node.remote then
    local warning = "%s is a remote or guest node, which only fails with its connection: try --fail %s"
    draft:warn(warning:format(name, name), { kind = "remote-node-event", id = name })
  end
end

--- To those who stay, a node behind a split of the network looks as if it had crashed. Only the votes differ.
membership.cut_off = membership.lose

---@param attribute string
---@param value string
---@return fun(draft: roost.Draft, ticket: string)
local function ticket_event(attribute, value)
  return function(draft, ticket)
    require("roost.pacemaker.events.slips").ticket(draft, ticket)
    local tickets = draft:open(draft:open(draft.root, "status"), "tickets")
    draft:open(tickets, "ticket_state", ticket)[attribute] = value
  end
end

membership.ticket_grant = ticket_event("granted", "true")
membership.ticket_revoke = ticket_event("granted", "false")
membership.ticket_standby = ticket_event("standby", "true")
membership.ticket_activate = ticket_event("standby", "false")

return membership
