--- The nodes of a description: their configuration, and whether they are up.
local check = require("roost.description.check")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")

local nodes = {}

--- The attributes of `node_state` for each state. A node that is "unseen" has no such element.
nodes.STATES = {
  online = { in_ccm = "true", crmd = "online", join = "member", expected = "member" },
  offline = { in_ccm = "false", crmd = "offline", join = "down", expected = "down" },
  lost = { in_ccm = "false", crmd = "offline", join = "down", expected = "member" },
  pending = { in_ccm = "true", crmd = "online", join = "pending", expected = "down" },
}

local state_name = check.word("online", "offline", "lost", "pending", "unseen")
local KNOWN = check.names(keys.node)

--- Likely guesses at keys, which would silently do nothing as attributes.
local MISTAKEN = {
  online = "state",
  offline = "state",
  unclean = "state",
  status = "state",
  uname = "name",
  utilization = "capacity",
  running = "running on the resource",
}

--- Refuses a free key that is not to be taken for an attribute.
---@param key string
---@param path string
function nodes.check_free(key, path)
  local advice = "put it under attributes"
  if MISTAKEN[key] then
    check.fail(path, ('unknown key "%s" (did you mean %s? If not, %s)'):format(key, MISTAKEN[key], advice))
  end
  check.distinct(key, KNOWN, path, advice)
end

---@param value any
---@param path string
---@return roost.description.Record
local function node_record(value, path)
  value = type(value) == "string" and { name = value } or value
  check.length(value, path)
  local free = {}
  for _, key in ipairs(check.names(value)) do
    if not keys.node[key] then
      nodes.check_free(key, path)
      free[key], value[key] = value[key], nil
    end
  end
  local record = check.record(keys.node, value, path)
  record.name = check.name(record.name, path .. ".name")
  for name, text in pairs(keys.node.attributes.check(free, path)) do
    record.attributes = record.attributes or {}
    record.attributes[name] = text
  end
  if record.state ~= nil then
    record.state = (type(record.state) == "table" and raw.extras or state_name)(record.state, path .. ".state")
  end
  return record
end

--- Makes the `nodes` section, and lists every node: those given, then those that resources bring.
---@param given any[]
---@param scope roost.cib.Scope  which knows the resources by now
---@return roost.Element, roost.description.Record[]
function nodes.section(given, scope)
  local section, records, listed = { tag = "nodes" }, {}, {}
  for i, value in ipairs(given) do
    local record = node_record(value, check.below("nodes", i))
    if listed[record.name] then
      check.fail(record.path, ('there is already a node "%s"'):format(record.name))
    end
    local node = element.extend(element.make("node", keys.node, record, scope), record)
    local implied = scope.nodes[record.name]
    if not implied or node[1] or node.type or node.score or node.id then
      node.id, node.type = node.id or record.name, node.type or implied and "remote" or nil
      element.append(section, node)
    end
    record.remote = node.type == "remote" or implied and not node.type
    if not record.remote and (record.state or "online") == "online" then
      table.insert(scope.online, record.name)
    end
    records[i], listed[record.name], scope.nodes[record.name] = record, true, true
  end
  for _, names in ipairs({ scope.implied, scope.bundle_nodes }) do
    for _, name in ipairs(names) do
      if not listed[name] then
        listed[name] = true
        table.insert(records, { name = name, remote = true, only_if_used = names == scope.bundle_nodes })
      end
    end
  end
  return section, records
end

return nodes
