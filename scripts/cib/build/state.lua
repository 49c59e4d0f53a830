--- Turns `running`, `promoted`, `failed` and their like into what a cluster would have recorded.
local check = require("roost.description.check")
local checks = require("roost.cib.build.checks")
local element = require("roost.cib.build.element")
local history = require("roost.cib.build.history")
local keys = require("roost.cib.build.keys")
local tree = require("roost.tree")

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
  failure.node, failure[1] = check.name(failure.node, path .. ".node"), failure.action or "monitor"
  failure.result = failure.result or not failure.status and (failure[1] == "monitor" and "7" or "1") or nil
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
    if copy and (key == "stopped" or key == "running" and not made.unique) then
      check.fail(path, ('it is already %s on "%s"'):format(copy.state, host))
    elseif not copy or key == "running" then
      copy = { host = host, node = host, suffix = made.unique and ":" .. (key == "stopped" and 0 or #copies) or "" }
      copies[#copies + 1], first_on[host] = copy, first_on[host] or copy
    end
    return copy
  end
  for _, key in ipairs(STATES) do
    for _, host in ipairs(record[key] or {}) do
      copy_on(host, key).state = key
    end
  end
  local failed = record.failed == nil and {} or record.failed
  local is_single = type(failed) == "table" and check.names(failed)[1]
  for _, failure in ipairs(check.list(check_failure)(is_single and { failed } or failed, record.path .. ".failed")) do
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
    local suits = (op.role == "Promoted" or op.role == "Master") == promoted
    if op.name == "monitor" and suits and (checks.milliseconds(op.interval or "") or 0) > 0 then
      return op.interval
    end
  end
  return "10s"
end

--- A failure comes after whatever was recorded before, which may be from the keys of a group or clone.
---@param ledger roost.cib.Ledger
---@param primitive roost.Element
---@param id string
---@param failure roost.description.Record
local function record_failure(ledger, primitive, id, failure)
  local action, last = failure[1], ledger:last(id)
  if not last and action ~= "start" then
    ledger:add(id, ENTRIES.running)
  end
  local as_promoted = action == "monitor" and last == ENTRIES.promoted
  local interval = failure.interval or action == "monitor" and monitor_interval(primitive, as_promoted) or "0"
  ledger:add(id, tree.with(failure, { interval = interval, expected = as_promoted and "8" }))

  local operation = ("%s#%s_%d"):format(id, action, checks.milliseconds(interval))
  ledger.failed[primitive] = operation
  ledger.attributes["fail-count-" .. operation] = (action == "start" or action == "stop") and "INFINITY" or "1"
  ledger.attributes["last-failure-" .. operation] = failure.time and history.time(failure.time, failure.path .. ".time")
end

---@param ledger roost.cib.Ledger
---@param primitive roost.Element
---@param copy roost.cib.Copy
local function record_primitive(ledger, primitive, copy)
  local id, guest = primitive.id .. copy.suffix, element.value(primitive, "meta_attributes", "remote-node")
  if copy.state then
    ledger:add(id, ENTRIES[copy.state])
  end
  if guest and copy.state ~= "stopped" and (copy.failure or {})[1] ~= "start" then
    ledger:add(guest, ENTRIES.running)
  end
  if copy.failure then
    record_failure(ledger, primitive, id, copy.failure)
  end
end

--- Records the parts of a bundle on their hosts, and moves each copy to the node of its replica.
---@param copies roost.cib.Copy[]
---@param replicas roost.cib.Replica[]
---@param ledgers table<string, roost.cib.Ledger>
---@param path string
local function record_replicas(copies, replicas, ledgers, path)
  for i, copy in ipairs(copies) do
    local stopped = copy.state == "stopped"
    local replica = replicas[stopped and 1 or i] or check.fail(path, "more hosts than the bundle has replicas")
    for _, part in ipairs(replica.parts) do
      ledgers[copy.host]:add(part, stopped and ENTRIES.stopped or ENTRIES.running)
    end
    copy.node = not stopped and replica.node or nil
    if copy.failure and not replica.node then
      record_failure(ledgers[copy.host], { tag = "primitive" }, replica.parts[1], copy.failure)
    end
  end
end

---@param ledger roost.cib.Ledger
---@param key string
---@param primitive roost.Element
---@param id string
---@return string  the transient attribute that `key` stands for
local function attribute_for(ledger, key, primitive, id)
  if key == "promotion" then
    return "master-" .. id
  end
  local usual = ("%s#monitor_%d"):format(id, checks.milliseconds(monitor_interval(primitive, false)))
  return key:gsub("_", "-") .. "-" .. (ledger.failed[primitive] or usual)
end

--- Records that a resource was found stopped, unless more is known.
---@param ledger roost.cib.Ledger
---@param id string
local function probe(ledger, id)
  if not ledger:last(id) then
    ledger:add(id, ENTRIES.stopped)
  end
end

--- Records fail counts and promotion scores.
---@param made roost.cib.Resource
---@param primitive roost.Element
---@param first_on table<string, roost.cib.Copy>
---@param ledgers table<string, roost.cib.Ledger>
---@param scope roost.cib.Scope
local function record_attributes(made, primitive, first_on, ledgers, scope)
  local record, is_plain = made.record, not (made.unique or made.element.tag == "bundle")
  local on_host = record.container_attribute_target
    or element.value(primitive, "meta_attributes", "container-attribute-target")
  for _, key in ipairs({ "fail_count", "last_failure", "promotion" }) do
    for _, host in ipairs(check.names(record[key] or {})) do
      local path, value = ("%s.%s.%s"):format(record.path, key, host), record[key][host]
      local copy = first_on[scope:node(host, path)] or { suffix = made.unique and key ~= "promotion" and ":0" or "" }
      local ledger, id =
        ledgers[not (key == "promotion" and on_host) and copy.node or host], primitive.id .. copy.suffix
      ledger.attributes[attribute_for(ledger, key, primitive, id)] = key == "last_failure" and history.time(value, path)
        or value
      if key == "promotion" and is_plain and next(first_on) then
        probe(ledger, id) -- once it is known anywhere, the score counts only where it is
      end
    end
  end
end

---@param made roost.cib.Resource
---@param ledgers table<string, roost.cib.Ledger>  by node
---@param scope roost.cib.Scope
function state.record(made, ledgers, scope)
  local record, replicas, primitives = made.record, scope.replicas[made.element.id], {}
  tree.walk(made.element, function(inner)
    primitives[#primitives + 1] = inner.tag == "primitive" and inner or nil
  end)
  local copies, first_on = copies_of(made, scope)
  if replicas then
    record_replicas(copies, replicas, ledgers, record.path)
  end
  for _, primitive in ipairs(primitives) do
    for _, copy in ipairs(copies) do
      if copy.node then
        record_primitive(ledgers[copy.node], primitive, copy)
      end
    end
    record_attributes(made, primitive, first_on, ledgers, scope)
  end
  for _, node in ipairs(check.is_true(record.probed) and scope.online or {}) do
    for _, replica in ipairs(replicas or {}) do
      probe(ledgers[node], replica.parts[1])
    end
    for _, primitive in ipairs(replicas and {} or primitives) do
      probe(ledgers[node], primitive.id .. (made.unique and ":0" or ""))
    end
  end
end

return state
