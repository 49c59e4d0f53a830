--- Cluster descriptions. This checks the structure of one, and the keys that every profile understands.
--- All other keys are kept as they were written, for the profile to check.
local check = require("roost.description.check")
local fault = require("roost.fault")
local keys = require("roost.description.keys")
local nodes = require("roost.description.nodes")
local resources = require("roost.description.resources")

local description = {}

local ACTIVE_KEYS = check.names(keys.active)

--- A description in one spelling. It is plain data, and is never changed. A value that has been checked is text.
---@class roost.Description
---@field nodes roost.DescribedNode[]
---@field resources roost.DescribedResource[]  the top-level ones
---@field defaults? roost.description.Record
---@field tags table<string, string[]>
---@field constraints table[]  as they were written
---@field paths? table<table, string>  what messages call a constraint, if not by its place in the list
---@field rest table<string, any>

---@type table<roost.Description, table>
local originals = setmetatable({}, { __mode = "k" })

--- Whether a name starts with any text in a value.
---@param value any
---@param name string
---@return boolean
local function mentions(value, name)
  if type(value) ~= "table" then
    return value ~= "" and name:find(tostring(value), 1, true) == 1
  end
  for _, item in pairs(value) do
    if mentions(item, name) then
      return true
    end
  end
  return false
end

--- Under some profiles a resource brings nodes of its own, which are named after it or by one of its keys.
---@param list roost.DescribedResource[]
---@param name string
---@return boolean
local function may_bring_node(list, name)
  for _, resource in ipairs(list) do
    if resource.id == name or mentions({ resource.rest, resource.meta }, name) then
      return true
    elseif may_bring_node(resource.members, name) then
      return true
    end
  end
  return false
end

--- Refuses an id that is used twice, and a resource that runs on no known node.
---@param described roost.Description
function description.check_names(described)
  local is_node, ids = {}, {}
  for _, node in ipairs(described.nodes) do
    is_node[node.name] = true
  end
  local function check_nodes(resource, key)
    for i = 1, #resource[key] do
      local name = resource[key][i]
      if not (is_node[name] or may_bring_node(described.resources, name)) then
        check.fail(check.below(resource.path, key), fault.unknown("node", name, check.names(is_node)))
      end
    end
  end
  local function visit(resource)
    check.claim(ids, resource.id, resource.path)
    for i = 1, #ACTIVE_KEYS do
      if resource[ACTIVE_KEYS[i]] then
        check_nodes(resource, ACTIVE_KEYS[i])
      end
    end
    for i = 1, #resource.members do
      visit(resource.members[i])
    end
  end
  for _, resource in ipairs(described.resources) do
    visit(resource)
  end
  for _, name in ipairs(check.names(described.tags)) do
    check.claim(ids, name, check.below("tags", name))
  end
end

---@param given any
---@return roost.description.Record
function description.read_defaults(given)
  local defaults = check.open_record(keys.defaults, given, "defaults")
  resources.check_settings(defaults)
  return defaults
end

---@param given any
---@return roost.Description
local function normalize(given)
  if type(given) ~= "table" then
    check.mismatch("", "a table that describes a cluster (is `return` missing?)", given)
  end
  local cluster = check.open_record(keys.cluster, given, "")
  local described = {
    resources = resources.of(cluster),
    nodes = nodes.of(cluster),
    tags = cluster.tags or {},
    constraints = cluster.constraints or {},
    rest = cluster.rest,
  }
  for i, constraint in ipairs(described.constraints) do
    check.length(constraint, check.below("constraints", i))
  end
  if cluster.defaults then
    described.defaults = description.read_defaults(cluster.defaults)
  end
  description.check_names(described)
  originals[described] = given
  return described
end

--- Checks what a user has written, which is not changed.
---@param given any
---@param name? string  what to call it in faults
---@return roost.Description
function description.new(given, name)
  return description.adopt(check.in_file(name, check.snapshot, given), name)
end

--- The same, for plain data that nobody else holds.
---@param given any
---@param name? string
---@return roost.Description
function description.adopt(given, name)
  return check.in_file(name, normalize, given)
end

--- What a description was made from, which must not be changed. Nothing for one that is an edit of another.
---@param described roost.Description
---@return table?
function description.as_written(described)
  return originals[described]
end

return description
