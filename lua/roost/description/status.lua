--- The `status` section: what a description says runs, is promoted or has failed, as a cluster would record it.
local check = require("roost.description.check")
local element = require("roost.description.element")
local fault = require("roost.fault")
local history = require("roost.description.history")
local keys = require("roost.description.keys")
local nodes = require("roost.description.nodes")
local resources = require("roost.description.resources")
local tree = require("roost.tree")

local status = {}

--- What is recorded on one node.
---@class roost.description.Ledger
---@field attributes table<string, string>
---@field histories { element: roost.Element, entries: table[] }[]
---@field by_id table<string, table[]>

---@class roost.description.Status
---@field scope roost.description.Scope
---@field ledgers table<string, roost.description.Ledger>
---@field entries integer
local Status = {}
Status.__index = Status

local MOST_ENTRIES = 1000000

--- The entry that leaves a resource in each state, in the order in which instances are numbered.
local STATES = { "running", "unpromoted", "promoted", "stopped" }
local ENTRIES = {
  running = { "start", path = "" },
  unpromoted = { "demote", path = "" },
  promoted = { "promote", path = "" },
  stopped = { "monitor", result = "7", path = "" },
}

---@param node string
---@param id string
---@param entry table
---@param header? roost.Element  the `lrm_resource`, if it is given
function Status:record(node, id, entry, header)
  local ledger = self.ledgers[node]
  if not ledger.by_id[id] then
    local agent = self.scope.agents[id] or self.scope.agents[id:match("^(.*):%d+$")] or {}
    header = header or { tag = "lrm_resource", id = id }
    if not header.class then
      header.class, header.provider, header.type = agent.class, agent.provider, agent.type
    end
    ledger.by_id[id] = {}
    table.insert(ledger.histories, { element = header, entries = ledger.by_id[id] })
  end
  element.append(ledger.by_id[id], entry)
  self.entries = self.entries + 1
  if self.entries > MOST_ENTRIES then
    check.fail("", ("the current state is past the limit of %d operation entries"):format(MOST_ENTRIES))
  end
end

---@param resource roost.Element
---@return roost.Element[]
local function primitives_of(resource)
  local found = {}
  tree.walk(resource, function(inner)
    found[#found + 1] = inner.tag == "primitive" and inner or nil
  end)
  return found
end

--- The failure that `failed` describes, and the operation's name as fail counts have it.
---@param value any
---@param path string
---@return roost.description.Record
local function check_failure(value, path)
  local failure = check.record(keys.failure, type(value) == "table" and value or { node = value }, path)
  failure.node, failure[1] = check.name(failure.node, path .. ".node"), failure.action or "monitor"
  failure.result = failure.result or not failure.status and (failure[1] == "monitor" and "7" or "1") or nil
  return failure
end

--- The interval of the monitor that is configured for a role, or else the usual one.
---@param primitive roost.Element
---@param promoted boolean
---@return string
local function monitor_interval(primitive, promoted)
  for _, op in ipairs(tree.children(tree.child(primitive, "operations"), "op")) do
    local suits = (op.role == "Promoted" or op.role == "Master") == promoted
    if op.name == "monitor" and suits and (check.milliseconds(op.interval or "") or 0) > 0 then
      return op.interval
    end
  end
  return "10s"
end

--- The state of one resource, with each node's checked.
---@class roost.description.Situation
---@field nodes string[]  in the order first named
---@field states table<string, string>
---@field failures table<string, roost.description.Record>

---@param record roost.description.Record
---@param scope roost.description.Scope
---@return roost.description.Situation
local function situation_of(record, scope)
  local situation = { nodes = {}, states = {}, failures = {} }
  local function set(node, state, path)
    local before = situation.states[scope:node(node, path)]
    if before and state == "stopped" and before ~= state then
      check.fail(path, ('it is also %s on "%s"'):format(before, node))
    end
    situation.nodes[#situation.nodes + 1] = not before and node or nil
    situation.states[node] = state or before or "running"
  end
  for _, state in ipairs(STATES) do
    for _, node in ipairs(record[state] or {}) do
      set(node, state, check.below(record.path, state))
    end
  end
  local failed, path = record.failed or {}, record.path .. ".failed"
  local single = type(failed) == "table" and check.names(failed)[1]
  for _, failure in ipairs(single and { check_failure(failed, path) } or check.list(check_failure)(failed, path)) do
    set(failure.node, nil, path)
    situation.failures[failure.node] = failure
  end
  return situation
end

--- Records a primitive's state on a node.
---@param primitive roost.Element
---@param id string  its name in histories
---@param node string
---@param state string
---@param failure? roost.description.Record
---@return string  the operation that its fail count is kept under
function Status:record_primitive(primitive, id, node, state, failure)
  self:record(node, id, ENTRIES[state])
  local guest = element.value(primitive, "meta_attributes", "remote-node")
  if guest and state ~= "stopped" then
    self:record(node, guest, ENTRIES.running)
  end
  if failure then
    local monitor, promoted = failure[1] == "monitor", state == "promoted"
    local interval = failure.interval or monitor and monitor_interval(primitive, promoted) or "0"
    self:record(node, id, tree.with(failure, { interval = interval, expected = monitor and promoted and "8" }))
    local operation = ("%s#%s_%d"):format(id, failure[1], check.milliseconds(interval))
    local attributes = self.ledgers[node].attributes
    attributes["fail-count-" .. operation] = (failure[1] == "start" or failure[1] == "stop") and "INFINITY" or "1"
    attributes["last-failure-" .. operation] = failure.time and history.time(failure.time, failure.path .. ".time")
    return operation
  end
end

--- Records the parts of the replica that runs on a host.
---@param replica roost.description.Replica?
---@param host string
---@param path string
---@return string  the node on which the bundle's primitive runs
function Status:record_replica(replica, host, path)
  for _, part in ipairs(replica and replica.parts or check.fail(path, "more hosts than the bundle has replicas")) do
    self:record(host, part, ENTRIES.running)
  end
  return replica.node
end

---@param made roost.description.Resource
function Status:record_resource(made)
  local resource, record, unique = made.element, made.record, made.unique
  local situation, primitives = situation_of(record, self.scope), primitives_of(resource)
  local replicas = self.scope.replicas[resource.id]
  local operations, inner = {}, {}
  for i, host in ipairs(situation.nodes) do
    local state, node = situation.states[host], host
    if replicas then
      node = state ~= "stopped" and self:record_replica(replicas[i], host, record.path) or nil
      inner[host] = node
    end
    for _, primitive in ipairs(node and primitives or {}) do
      local id = unique and primitive.id .. ":" .. i - 1 or primitive.id
      operations[node .. " " .. primitive.id] =
        self:record_primitive(primitive, id, node, state, situation.failures[host])
    end
  end

  for _, key in ipairs({ "fail_count", "last_failure", "promotion" }) do
    for _, host in ipairs(check.names(record[key] or {})) do
      local path = ("%s.%s.%s"):format(record.path, key, host)
      local on_host = key == "promotion" and record.container_attribute_target
      local node, value = not on_host and inner[host] or self.scope:node(host, path), record[key][host]
      for _, primitive in ipairs(primitives) do
        local name = "master-" .. primitive.id
        if key ~= "promotion" then
          local usual = ("%s#monitor_%d"):format(primitive.id, check.milliseconds(monitor_interval(primitive, false)))
          name = key:gsub("_", "-") .. "-" .. (operations[node .. " " .. primitive.id] or usual)
        elseif situation.nodes[1] and not (situation.states[host] or replicas or unique) then
          self:record(node, primitive.id, ENTRIES.stopped) -- a score counts only where the resource has been probed
        end
        self.ledgers[node].attributes[name] = key == "last_failure" and history.time(value, path) or value
      end
    end
  end
end

--- Records what a node's `history` gives.
---@param node roost.description.Record
function Status:record_histories(node)
  for i, value in ipairs(node.history or {}) do
    local path, agents = ("%s.history[%d]"):format(node.path, i), self.scope.agents
    local header, record = element.read("lrm_resource", keys.history, value, path, self.scope)
    local id = check.name(record.resource, path .. ".resource")
    if record.agent then
      header = tree.with(header, resources.agent(record.agent, path))
    elseif not (agents[id] or agents[id:match("^(.*):%d+$")]) then
      check.fail(path, fault.unknown("resource", id, check.names(agents)) .. "; an orphan needs an agent")
    end
    for j = 1, math.max(#record, 1) do
      self:record(node.name, id, record[j] ~= nil and history.check(record[j], check.below(path, j)) or nil, header)
    end
  end
end

---@param node roost.description.Record
---@return roost.Element?
function Status:node_state(node)
  local ledger, id = self.ledgers[node.name], node.id or node.name
  local attributes = element.set("instance_attributes", tree.with(ledger.attributes, node.transient))
  local used = attributes or ledger.histories[1]
  if node.state == "unseen" and used then
    check.fail(node.path, "an unseen node can have no history and no transient attribute")
  elseif node.state == "unseen" or node.only_if_used and not used then
    return nil
  elseif node.remote and nodes.STATES[node.state] then
    check.fail(node.path .. ".state", "a remote or guest node is up where its resource is running, and has no state")
  end
  local given = type(node.state) == "table" and node.state or node.remote and {} or nodes.STATES[node.state or "online"]
  local made = tree.with({ id = id, uname = node.name, remote_node = node.remote and "true" or nil }, given)
  made.tag = "node_state"
  element.append(made, attributes and { tag = "transient_attributes", id = id, attributes })
  local list = { tag = "lrm_resources" }
  for i, recorded in ipairs(ledger.histories) do
    history.fill(recorded.element, recorded.entries, node.name, self.scope)
    list[i] = recorded.element
  end
  element.append(made, list[1] and { tag = "lrm", id = id, list })
  return made
end

---@param node_records roost.description.Record[]
---@param made roost.description.Resource[]
---@param tickets table<string, string>
---@param scope roost.description.Scope
---@return roost.Element
function status.section(node_records, made, tickets, scope)
  local self = setmetatable({ scope = scope, ledgers = {}, entries = 0 }, Status)
  for _, node in ipairs(node_records) do
    self.ledgers[node.name] = { attributes = {}, histories = {}, by_id = {} }
  end
  for _, resource in ipairs(made) do
    self:record_resource(resource)
  end
  local section, states = { tag = "status" }, { tag = "tickets" }
  for _, node in ipairs(node_records) do
    self:record_histories(node)
    element.append(section, self:node_state(node))
  end
  for i, id in ipairs(check.names(tickets)) do
    local granted, standby = tostring(tickets[id] ~= "revoked"), tickets[id] == "standby" and "true" or nil
    states[i] = { tag = "ticket_state", id = id, granted = granted, standby = standby }
  end
  element.append(section, states[1] and states)
  return section
end

return status
