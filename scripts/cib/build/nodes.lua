--- The nodes of a description, and their configuration.
local check = require("roost.description.check")
local described = require("roost.description.nodes")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")
local tree = require("roost.tree")

local nodes = {}

local KNOWN = check.names(keys.node)

--- Refuses a label that was probably meant to be a key.
---@param label string
---@param path string
function nodes.check_label(label, path)
  described.check_label(label, KNOWN, path)
end

---@param node roost.DescribedNode
---@return roost.description.Record
local function record_of(node)
  local value, labels = element.written(node, keys.common.node), {}
  for key, item in pairs(node.labels) do
    value[key] = item
  end
  for _, key in ipairs(check.names(value)) do
    if not keys.node[key] then
      nodes.check_label(key, node.path)
      labels[key] = value[key]
      value[key] = nil
    end
  end
  local record = check.record(keys.node, value, node.path)
  if next(labels) then
    record.attributes = tree.with(record.attributes or {}, keys.node.attributes.check(labels, node.path))
  end
  if type(record.state) == "table" then
    record.state = raw.extras(record.state, node.path .. ".state")
  end
  return record
end

--- Makes the `nodes` section, and lists every node: those given, then those that resources bring.
---@param given roost.DescribedNode[]
---@param scope roost.cib.Scope  which knows the resources by now
---@return roost.Element, roost.description.Record[]
function nodes.section(given, scope)
  local section, records, listed = { tag = "nodes" }, {}, {}
  for i, described_node in ipairs(given) do
    local record = record_of(described_node)
    local node = element.extend(element.make("node", keys.node, record, scope), record)
    local is_implied = scope.nodes[record.name]
    if not is_implied or node[1] or node.type or node.score or node.id then
      node.id = node.id or record.name
      element.append(section, node)
    end
    if is_implied and not node.type then
      node.type = "remote"
    end
    record.remote = node.type == "remote"
    if not record.remote and (record.state or "online") == "online" then
      table.insert(scope.online, record.name)
    end
    records[i] = record
    listed[record.name] = true
    scope.nodes[record.name] = true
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
