--- Events that change who is in the cluster, and what it holds: nodes, quorum and tickets.
local Draft = require("roost.pacemaker.events.draft")
local fault = require("roost.fault")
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

--- A name that the cluster does not know adds a node.
---@param draft roost.Draft
---@param name string
function membership.node_up(draft, name)
  if not draft:find_node(name) then
    draft:open(draft:section("nodes"), "node", name).uname = name
    draft:warn(('there was no node "%s", so it joins as a new one'):format(name), { kind = "new-node", id = name })
  end
  local state = draft:state(draft:node(name))
  state.in_ccm, state.crmd, state.join, state.expected = "true", "online", "member", "member"
end

--- The moment after a fence or a finished shutdown, when all that the node knew is gone.
---@param draft roost.Draft
---@param name string
function membership.node_down(draft, name)
  local state = draft:state(draft:node(name))
  state.in_ccm, state.crmd, state.join, state.expected = "false", "offline", "down", "down"
  Draft.remove(state, function(child)
    return child.tag == "lrm" or child.tag == "transient_attributes"
  end)
end

---@param draft roost.Draft
---@param name string
function membership.node_fail(draft, name)
  local node = draft:node(name)
  local state = draft:state(node)
  state.in_ccm, state.crmd, state.join, state.expected = "false", "online", "member", "member"
  if node.remote then
    local warning = "%s is a remote or guest node, which only fails with its connection: try --fail %s"
    draft:warn(warning:format(name, name), { kind = "remote-node-event", id = name })
  end
end

--- A crash of any kind of node. A remote node stays down as a cluster node does, but a guest is a resource to recover.
---@param draft roost.Draft
---@param name string
function membership.lose(draft, name)
  local node = draft:node(name)
  local connection = node.remote and draft:survey():node(node.name).connection
  if not connection then
    return membership.node_fail(draft, name)
  end
  local failures = require("roost.pacemaker.events.failures")
  failures.fail(draft, connection.id, {})
  if not connection.container then
    failures.exhaust(draft, connection)
  end
end

--- To those who stay, a node behind a split of the network looks as if it had crashed. Only the votes differ.
membership.cut_off = membership.lose

---@param attribute string
---@param value string
---@return fun(draft: roost.Draft, ticket: string)
local function ticket_event(attribute, value)
  return function(draft, ticket)
    local tickets = draft:open(draft:open(draft.root, "status"), "tickets")
    local has_state = list.any(tickets, function(state)
      return state.id == ticket
    end)
    local has_constraint = list.any(tree.find(draft.root, "configuration", "constraints") or list.NONE, function(each)
      return each.ticket == ticket
    end)
    if not (has_state or has_constraint) then
      draft:warn(('nothing depends on the ticket "%s"'):format(ticket), { kind = "unused-ticket", id = ticket })
    end
    draft:open(tickets, "ticket_state", ticket)[attribute] = value
  end
end

membership.ticket_grant = ticket_event("granted", "true")
membership.ticket_revoke = ticket_event("granted", "false")
membership.ticket_standby = ticket_event("standby", "true")
membership.ticket_activate = ticket_event("standby", "false")

return membership
