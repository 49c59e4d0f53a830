--- The `status` section of a description.
local check = require("roost.description.check")
local element = require("roost.cib.build.element")
local fault = require("roost.fault")
local history = require("roost.cib.build.history")
local keys = require("roost.cib.build.keys")
local node_states = require("roost.cib.node_states")
local resources = require("roost.cib.build.resources")
local state = require("roost.cib.build.state")
local tree = require("roost.tree")

local status = {}

local MOST_ENTRIES = 1000000
local STATUS_KEYS =
  { "running", "unpromoted", "promoted", "stopped", "probed", "failed", "fail_count", "last_failure", "promotion" }

--- What is recorded on one node. Its items are the histories, each a list of entries with its `lrm_resource`.
---@class roost.cib.NodeStatus
---@field attributes table<string, string>  the transient ones
---@field failed table<roost.Element, string>  for each primitive that has failed, the name of its fail count
---@field open table<string, table>  the histories that can still be added to
---@field total { entries: integer }  of all nodes
---@field [integer] { header: roost.Element, [integer]: table }
local NodeStatus = {}
NodeStatus.__index = NodeStatus

--- The history of a resource, which is begun if there is none.
---@param id string
---@return table
function NodeStatus:history(id)
  if not self.open[id] then
    self.open[id] = { header = { tag = "lrm_resource", id = id } }
    self[#self + 1] = self.open[id]
  end
  return self.open[id]
end

---@param id string
---@param entry table
function NodeStatus:add(id, entry)
  table.insert(self:history(id), entry)
  self.total.entries = self.total.entries + 1
  if self.total.entries > MOST_ENTRIES then
    check.fail("", ("the current state is past the limit of %d operation entries"):format(MOST_ENTRIES))
  end
end

---@param id string
---@return table?
function NodeStatus:last(id)
  return self.open[id] and self.open[id][#self.open[id]]
end

--- Records an item of a node's `history`. It goes on from what the resource's own keys say, but not from another item.
---@param node_status roost.cib.NodeStatus
---@param value any
---@param path string
---@param scope roost.cib.Scope
local function record_history(node_status, value, path, scope)
  local header, record = element.read("lrm_resource", keys.history, value, path, scope)
  local id = check.name(record.resource, path .. ".resource")
  if not (record.agent or scope:agent(id)) then
    check.fail(path, fault.unknown("resource", id, check.names(scope.agents)) .. "; an orphan needs an agent")
  end
  node_status:history(id).header = tree.with(header, record.agent and resources.agent(record.agent, path))
  for i, entry in ipairs(record) do
    node_status:add(id, history.check(entry, check.below(path, i)))
  end
  node_status.open[id] = nil
end

---@param node roost.description.Record
---@param node_status roost.cib.NodeStatus
---@param scope roost.cib.Scope
---@return roost.Element?
local function node_state(node, node_status, scope)
  local attributes = element.set("instance_attributes", tree.with(node_status.attributes, node.transient))
  local used = attributes or node_status[1]
  if node.state == "unseen" and used then
    check.fail(node.path, "an unseen node can have no history and no transient attribute")
  elseif node.state == "unseen" or (node.only_if_used and not used) then
    return nil
  elseif node.remote and node_states[node.state] then
    check.fail(node.path .. ".state", "a remote or guest node has no state: it is up if its resource is running")
  end
  local id, list = node.id or node.name, { tag = "lrm_resources" }
  local made = { tag = "node_state", id = id, uname = node.name }
  if node.remote then
    made.remote_node = "true"
  end
  if type(node.state) == "table" then
    made = tree.with(made, node.state)
  elseif not node.remote then
    made = tree.with(made, node_states[node.state or "online"])
  end
  for i, entries in ipairs(node_status) do
    local agent = not entries.header.class and scope:agent(entries.header.id) or {}
    list[i] = tree.with(entries.header, { class = agent.class, provider = agent.provider, type = agent.type })
    history.fill(list[i], entries, node.name, scope)
  end
  element.append(made, attributes and { tag = "transient_attributes", id = id, attributes })
  element.append(made, list[1] and { tag = "lrm", id = id, list })
  return made
end

--- With `status = false` nothing is known of any node, and so nothing may be said of what runs.
---@param node_records roost.description.Record[]
---@param made roost.cib.Resource[]
function status.forget(node_records, made)
  for _, node in ipairs(node_records) do
    if node.state or node.history or node.transient then
      check.fail(node.path, "a node has a state, a history or a transient attribute, though status = false")
    end
    node.state = "unseen"
  end
  for _, resource in ipairs(made) do
    for _, key in ipairs(STATUS_KEYS) do
      if resource.record[key] then
        check.fail(check.below(resource.record.path, key), "this is part of a status, though status = false")
      end
    end
  end
end

---@param node_records roost.description.Record[]
---@param made roost.cib.Resource[]
---@param tickets table<string, string>
---@param scope roost.cib.Scope
---@return roost.Element
function status.section(node_records, made, tickets, scope)
  local statuses, total = {}, { entries = 0 }
  for _, node in ipairs(node_records) do
    statuses[node.name] = setmetatable({ attributes = {}, failed = {}, open = {}, total = total }, NodeStatus)
  end
  for _, resource in ipairs(made) do
    state.record(resource, statuses, scope)
  end
  local section, states = { tag = "status" }, { tag = "tickets" }
  for _, node in ipairs(node_records) do
    for i, value in ipairs(node.history or {}) do
      record_history(statuses[node.name], value, ("%s.history[%d]"):format(node.path, i), scope)
    end
    element.append(section, node_state(node, statuses[node.name], scope))
  end
  for i, id in ipairs(check.names(tickets)) do
    states[i] = { tag = "ticket_state", id = id, granted = tostring(tickets[id] ~= "revoked") }
    if tickets[id] == "standby" then
      states[i].standby = "true"
    end
  end
  element.append(section, states[1] and states)
  return section
end

return status
