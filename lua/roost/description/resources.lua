--- The primitives, groups and clones of a description.
local check = require("roost.description.check")
local keys = require("roost.description.keys")

local resources = {}

local NONE = require("roost.list").NONE

--- A resource as `cluster.description` has it. Its settings and `running` are there too, under their keys.
---@class roost.DescribedResource: roost.description.Record
---@field kind? "primitive"|"group"|"clone"  none if only a profile can tell, and then all of it is in `rest`
---@field id string
---@field members roost.DescribedResource[]
---@field numbered? table<integer, string>  in place of `running`: the node of each instance, by its number
---@field is_implied? boolean  a clone that was not written, but asked for by its member

--- The key that has the id of each kind.
resources.ID_KEYS = { primitive = "id", group = "group", clone = "clone" }

--- A primitive or a group at the top level may also have the keys that make a clone of it.
local CLONABLE = {
  primitive = keys.join(keys.primitive, keys.cloning),
  group = keys.join(keys.group, keys.cloning),
}

---@param value table
---@return "primitive"|"group"|"clone"|nil
local function kind_of(value)
  if value.tag ~= nil then
    return nil -- an element of markup, whose attributes may have any name
  elseif value.group ~= nil then
    return "group"
  elseif value.clone ~= nil then
    return "clone"
  elseif value.id ~= nil then
    return "primitive"
  end
end

--- Refuses a setting that has both its key and an entry in `meta`.
---@param record roost.description.Record
function resources.check_settings(record)
  if not record.meta then
    return
  end
  for _, key in ipairs(check.names(keys.defaults)) do
    local name = keys.defaults[key].meta
    if record[key] and record.meta[name] then
      check.fail(record.path, ('"%s" is given twice'):format(name))
    end
  end
end

---@param resource roost.DescribedResource
---@return boolean
local function asks_for_clone(resource)
  for key in pairs(resource) do
    if keys.cloning[key] then
      return true
    end
  end
  return false
end

--- Puts a primitive or a group in a new clone, and moves its settings there.
---@param member roost.DescribedResource
---@return roost.DescribedResource
local function wrap(member)
  local clone = { kind = "clone", id = member.id .. "-clone", path = member.path, members = { member }, rest = {} }
  clone.is_implied = true
  for key in pairs(keys.clone) do
    clone[key] = member[key]
    member[key] = nil
  end
  return clone
end

--- For each name of a node, a list of just that. It is weak, so that it does not grow in a long run.
---@type table<string, string[]>
local alone = setmetatable({}, { __mode = "v" })

--- Most of a fleet is primitives with only an id, their needs and a node. Nothing if this is anything else.
---@param value any
---@param path string
---@return roost.DescribedResource?
local function read_usual(value, path)
  if type(value) ~= "table" or not check.is_plain_name(value.id) then
    return nil
  end
  for key in pairs(value) do
    if key ~= "id" and key ~= "needs" and key ~= "running" then
      return nil
    end
  end
  local needs, node = check.plain_amounts(value.needs), value.running
  if not alone[node] and check.is_plain_name(node) then
    alone[node] = { node }
  end
  local running = alone[node]
  if (needs or value.needs == nil) and (running or node == nil) then
    return {
      kind = "primitive",
      id = value.id,
      path = path,
      members = NONE,
      rest = NONE,
      needs = needs,
      running = running,
    }
  end
end

--- Checks a resource, and all that is in it.
---@param value any
---@param path string
---@param parent? string  the kind of what it is in
---@return roost.DescribedResource
function resources.read(value, path, parent)
  if type(value) == "string" then
    value = { id = value }
  elseif type(value) ~= "table" then
    check.mismatch(path, "a table", value)
  end
  local kind = kind_of(value)
  if not kind then
    return { path = path, members = {}, rest = value }
  elseif parent and kind ~= "primitive" and not (kind == "group" and parent == "clone") then
    check.fail(path, ("a %s cannot be inside a %s"):format(kind, parent))
  end

  local shape = keys[kind]
  if CLONABLE[kind] and not parent then
    shape = CLONABLE[kind]
  end
  local resource = check.open_record(shape, value, path)
  local id_key = resources.ID_KEYS[kind]
  local id = resource[id_key]
  resource[id_key] = nil
  resource.kind = kind
  resource.id = id
  resource.members = {}
  resources.check_settings(resource)
  if kind == "clone" and not resource[1] then
    check.fail(path, "a clone needs a primitive or a group inside it")
  end
  for i = 1, #resource do
    resource.members[i] = resources.read(resource[i], check.below(path, i), kind)
    resource[i] = nil
  end
  return resource --[[@as roost.DescribedResource]]
end

--- The same for one at the top level, which may ask for a clone around it.
---@param value any
---@param path string
---@param is_cloned boolean  it is listed under `clones`
---@return roost.DescribedResource
function resources.read_top(value, path, is_cloned)
  local usual = not is_cloned and read_usual(value, path)
  if usual then
    return usual
  end
  local resource = resources.read(value, path)
  if CLONABLE[resource.kind] and (is_cloned or asks_for_clone(resource)) then
    return wrap(resource)
  end
  return resource
end

--- The top-level resources: those under `resources`, and then those under `clones`.
---@param cluster roost.description.Record
---@return roost.DescribedResource[]
function resources.of(cluster)
  local found = {}
  for _, list in ipairs({ "resources", "clones" }) do
    local values = cluster[list] or NONE
    for i = 1, #values do
      found[#found + 1] = resources.read_top(values[i], check.below(list, i), list == "clones")
    end
  end
  return found
end

return resources
