--- The nodes of a description.
local check = require("roost.description.check")
local keys = require("roost.description.keys")
local tree = require("roost.tree")

local nodes = {}

--- A node as `cluster.description` has it.
---@class roost.DescribedNode: roost.description.Record
---@field name string
---@field state? "online"|"offline"|"lost"|"pending"|"unseen"  none stands for online, unless `rest` has one
---@field standby? string
---@field maintenance? string
---@field capacity? table<string, string>
---@field attributes? table<string, string>
---@field labels table<string, string|number|boolean>  its other keys that have a plain value, as they were written

local KNOWN = check.names(keys.node)

--- Likely guesses at keys, which would silently do nothing as labels.
local MISTAKEN = {
  online = "state",
  offline = "state",
  unclean = "state",
  status = "state",
  uname = "name",
  utilization = "capacity",
  running = "running on the resource",
}

--- Refuses a label that was probably meant to be a key.
---@param label string
---@param known string[]  the keys
---@param path string
function nodes.check_label(label, known, path)
  local advice = "put it under attributes"
  if MISTAKEN[label] then
    check.fail(path, ('unknown key "%s" (did you mean %s? If not, %s)'):format(label, MISTAKEN[label], advice))
  end
  check.distinct(label, known, path, advice)
end

---@param given any
---@param path string
---@param accepted table<string, true>  the other keys that earlier nodes had, which need no second look
---@return roost.DescribedNode
function nodes.read(given, path, accepted)
  if type(given) == "string" then
    given = { name = given }
  end
  check.length(given, path)
  local value = tree.with(given)
  local labels, rest = {}, {}
  for _, key in ipairs(check.names(value)) do
    local item = value[key]
    if not keys.node[key] then
      if not accepted[key] then
        nodes.check_label(key, KNOWN, path)
        accepted[key] = true
      end
      value[key] = nil
      if type(item) == "table" then
        rest[key] = item
      else
        check.text(item, check.below(path, key))
        labels[key] = item
      end
    elseif key == "state" and type(item) == "table" then
      rest.state = item
      value.state = nil
    end
  end
  local node = check.record(keys.node, value, path)
  node.name = check.name(node.name, path .. ".name")
  node.labels = labels
  node.rest = rest
  return node --[[@as roost.DescribedNode]]
end

---@param cluster roost.description.Record
---@return roost.DescribedNode[]
function nodes.of(cluster)
  local found, listed, accepted = {}, {}, {}
  for i, value in ipairs(cluster.nodes or {}) do
    local node = nodes.read(value, check.below("nodes", i), accepted)
    if listed[node.name] then
      check.fail(node.path, ('there is already a node "%s"'):format(node.name))
    end
    listed[node.name] = true
    found[i] = node
  end
  return found
end

return nodes
