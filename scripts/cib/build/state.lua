--- Turns `running`, `promoted`, `failed` and their like into what a cluster would have recorded.
local check = require("roost.description.check")
local checks = require("roost.cib.build.checks")
local element = require("roost.cib.build.element")
local history = require("roost.cib.build.history")
local keys = require("roost.cib.build.keys")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local state = {}

--- One copy of a resource.
---@class roost.cib.Copy
---@field host string  the node that the description names
---@field node? string  where its primitives are: the host, or a bundle's node
---@field state? string
---@field failure? roost.description.Record
---@field suffix string  the instance's number in histories, as ":1"

local STATES = { "running", "unpromoted", "promoted", "stopped" }
local ENTRIES = {
  running = { "start", path = "" },
  unpromoted = { "demote", path = "" },
  promoted = { "promote", path = "" },
  stopped = { "monitor", result = "7", path = "" },
}

---@param value any
---@param path string
---@return roost.description.Record
local function check_failure(value, path)
  local failure = check.record(keys.failure, type(value) == "table" and value or { node = value }, path)
  failure.node = check.name(failure.node, path .. ".node")
  failure[1] = failure.action or "monitor"
  if not (failure.result or failure.status) then
    failure.result = failure[1] == "monitor" and "7" or "1"
  end
  return failure
end

--- The copies that a resource's keys speak of, in the order in which they are numbered.
---@param made roost.cib.Resource
---@param scope roost.cib.Scope
---@return roost.cib.Copy[]
---@return table<string, roost.cib.Copy>  the first on each host
local function copies_of(made, scope)
  local record, copies, first_on = made.record, {}, {}
  local function copy_on(host, key)
    local path = check.below(record.path, key)
    local copy = first_on[scope:node(host, path)]
    if copy and (key == "stopped" or (key == "running" and not made.unique)) then
      check.fail(path, ('it is already %s on "%s"'):format(copy.state, host))
    elseif not copy or key == "running" then
      copy = { host = host, node = host, suffix = "" }
      if made.unique then
        copy.suffix = ":" .. (key == "stopped" and 0 or #copies)
      end
      table.insert(copies, copy)
      first_on[host] = first_on[host] or copy
    end
    return copy
  end
  for _, key in ipairs(STATES) do
    for _, host in ipairs(record[key] or {}) do
      copy_on(host, key).state = key
    end
  end
  local failed = record.failed
  if failed == nil then
    return copies, first_on
  elseif type(failed) == "table" and check.names(failed)[1] then
    failed = { failed } -- one failure, written with its keys
  end
  for _, failure in ipairs(check.list(check_failure)(failed, record.path .. ".failed")) do
    copy_on(failure.node, "failed").failure = failure
  end
  return copies, first_on
end

--- The interval of the monitor that is configured for a role, or else the usual one.
---@param primitive roost.Element
---@param promoted boolean
---@return string
local function monitor_interval(primitive, promoted)
  for _, op in ipairs(tree.children(tree.child(primitive, "operations"), "op")) do
    local suits = (values.role(op.role) == "Promoted") == promoted
    if op.name == "monitor" and suits and (checks.milliseconds(op.interval or "") or 0) > 0 then
      return op.interval
    end
  end
  return "10s"
end

--- A failure comes after whatever was recorded before, which may be from the keys of a group or clone.
---@param node_status roost.cib.NodeStatus
---@param primitive roost.Element
---@param id string
---@param failure roost.description.Record
local function record_failure(node_status, primitive, id, failure)
  local action, last = failure[1], node_status:last(id)
  if not last and action ~= "start" then
    node_status:add(id, ENTRIES.running)
  end
  local as_promoted = action == "monitor" and last == ENTRIES.promoted
  local interval = failure.interval or "0"
  if action == "monitor" and not failure.interval then
    interval = monitor_interval(primitive, as_promoted)
  end
  node_status:add(id, tree.with(failure, { interval = interval, expected = as_promoted and "8" }))

  local operation = ("%s#%s_%d"):format(id, action, checks.milliseconds(interval))
  node_status.failed[primitive] = operation
  node_status.attributes["fail-count-" .. operation] = (action == "start" or action == "stop") and "INFINITY" or "1"
  node_status.attributes["last-failure-" .. operation] = failure.time
    and history.time(failure.time, failure.path .. ".time")
end

---@param node_status roost.cib.NodeStatus
---@param primitive roost.Element
---@param copy roost.cib.Copy
local function record_primitive(node_status, primitive, copy)
  local id, guest = primitive.id .. copy.suffix, element.value(primitive, "meta_attributes", "remote-node")
  if copy.state then
    node_status:add(id, ENTRIES[copy.state])
  end
  if guest and copy.state ~= "stopped" and (copy.failure or {})[1] ~= "start" then
    node_status:add(guest, ENTRIES.running)
  end
  if copy.failure then
    record_failure(node_status, primitive, id, copy.failure)
  end
end

--- Records the parts of a bundle on their hosts, and moves each copy to the node of its replica.
---@param copies roost.cib.Copy[]
---@param replicas roost.cib.Replica[]
---@param statuses table<string, roost.cib.NodeStatus>
---@param path string
local function record_replicas(copies, replicas, statuses, path)
  for i, copy in ipairs(copies) do
    local stopped = copy.state == "stopped"
    local replica = replicas[stopped and 1 or i] or check.fail(path, "more hosts than the bundle has replicas")
    for _, part in ipairs(replica.parts) do
      statuses[copy.host]:add(part, stopped and ENTRIES.stopped or ENTRIES.running)
    end
    if stopped then
      copy.node = nil
    else
      copy.node = replica.node
    end
    if copy.failure and not replica.node then
      record_failure(statuses[copy.host], { tag = "primitive" }, replica.parts[1], copy.failure)
    end
  end
end

---@param node_status roost.cib.NodeStatus
---@param key string
---@param primitive roost.Element
---@param id string
---@return string  the transient attribute that `key` stands for
local function attribute_for(node_status, key, primitive, id)
  if key == "promotion" then
    return "master-" .. id
  end
  local usual = ("%s#monitor_%d"):format(id, checks.milliseconds(monitor_interval(primitive, false)))
  return key:gsub("_", "-") .. "-" .. (node_status.failed[primitive] or usual)
end

--- Records that a resource was found stopped, unless more is known.
---@param node_status roost.cib.NodeStatus
---@param id string
local function probe(node_status, id)
  if not node_status:last(id) then
    node_status:add(id, ENTRIES.stopped)
  end
end

--- Records fail counts and promotion scores.
---@param made roost.cib.Resource
---@param primitive roost.Element
---@param first_on table<string, roost.cib.Copy>
---@param statuses table<string, roost.cib.NodeStatus>
---@param scope roost.cib.Scope
local function record_attributes(made, primitive, first_on, statuses, scope)
  local record, is_plain = made.record, not (made.unique or made.element.tag == "bundle")
  local on_host = record.container_attribute_target
    or element.value(primitive, "meta_attributes", "container-attribute-target")
  for _, key in ipairs({ "fail_count", "last_failure", "promotion" }) do
    local by_host = record[key] or {}
    for _, host in ipairs(check.names(by_host)) do
      local path, value = ("%s.%s.%s"):format(record.path, key, host), by_host[host]
      local copy, id, node_status = first_on[scope:node(host, path)], primitive.id, statuses[host]
      if copy then
        id = id .. copy.suffix
      elseif made.unique and key ~= "promotion" then
        id = id .. ":0"
      end
      if copy and copy.node and not (key == "promotion" and on_host) then
        node_status = statuses[copy.node]
      end
      if key == "last_failure" then
        value = history.time(value, path)
      end
      node_status.attributes[attribute_for(node_status, key, primitive, id)] = value
      if key == "promotion" and is_plain and next(first_on) then
        probe(node_status, id) -- once it is known anywhere, the score counts only where it is
      end
    end
  end
end

---@param made roost.cib.Resource
---@param statuses table<string, roost.cib.NodeStatus>  by node
---@param scope roost.cib.Scope
function state.record(made, statuses, scope)
  local record, replicas, primitives = made.record, scope.replicas[made.element.id], {}
  tree.walk(made.element, function(inner)
    if inner.tag == "primitive" then
      table.insert(primitives, inner)
    end
  end)
  local copies, first_on = copies_of(made, scope)
  if replicas then
    record_replicas(copies, replicas, statuses, record.path)
  end
  for _, primitive in ipairs(primitives) do
    for _, copy in ipairs(copies) do
      if copy.node then
        record_primitive(statuses[copy.node], primitive, copy)
      end
    end
    record_attributes(made, primitive, first_on, statuses, scope)
  end
  if not values.is_true(record.probed) then
    return
  end
  for _, node in ipairs(scope.online) do
    if replicas then
      for _, replica in ipairs(replicas) do
        probe(statuses[node], replica.parts[1])
      end
    else
      for _, primitive in ipairs(primitives) do
        probe(statuses[node], primitive.id .. (made.unique and ":0" or ""))
      end
    end
  end
end

return state
