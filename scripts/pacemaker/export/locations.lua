--- The locations that an export owns in a CIB. They are known by their ids.
local list = require("roost.list")
local tree = require("roost.tree")

local locations = {}

local PREFIX = "roost-export-"

---@param id string?
---@return boolean
function locations.owns(id)
  return id ~= nil and id:sub(1, #PREFIX) == PREFIX
end

---@param element roost.Element
---@return boolean
local function is_exported(element)
  return element.tag == "rsc_location" and locations.owns(element.id)
end

---@param cluster roost.Cluster
---@return roost.Element
local function section_of(cluster)
  return assert(tree.find(cluster.root, "configuration", "constraints"))
end

--- The ids of an earlier export's locations.
---@param cluster roost.Cluster
---@return string[]
function locations.exported(cluster)
  return list.map(list.filter(section_of(cluster), is_exported), function(location)
    return location.id
  end)
end

--- An export's locations that have no role, in a list for each resource.
---@param cluster roost.Cluster
---@return roost.Element[][]
function locations.by_resource(cluster)
  local lists, list_of = {}, {}
  for _, location in ipairs(section_of(cluster)) do
    if is_exported(location) and not location.role then
      if not list_of[location.rsc] then
        list_of[location.rsc] = {}
        table.insert(lists, list_of[location.rsc])
      end
      table.insert(list_of[location.rsc], location)
    end
  end
  return lists
end

--- The ids in a cluster that a new location could clash with.
---@param cluster roost.Cluster
---@return table<string, true>
function locations.taken_ids(cluster)
  local taken = {}
  tree.walk(cluster.root, function(element)
    if locations.owns(element.id) then
      taken[element.id] = true
    end
  end)
  return taken
end

--- An id that is not among those taken, and is from now on.
---@param name string
---@param taken table<string, true>
---@return string
function locations.take_id(name, taken)
  local stem = PREFIX .. name:gsub("[^%w_.-]", "_")
  local id, number = stem, 1
  while taken[id] do
    number = number + 1
    id = ("%s-%d"):format(stem, number)
  end
  taken[id] = true
  return id
end

---@param preference roost.Preference
---@return roost.Element
function locations.element(preference)
  return {
    tag = "rsc_location",
    id = preference.id,
    rsc = preference.resource,
    node = preference.node,
    role = preference.role,
    score = tostring(preference.score),
  }
end

---@param parent roost.Element
---@param old roost.Element
---@param new roost.Element
---@return roost.Element
local function with_child(parent, old, new)
  return tree.map(parent, function(child)
    return child == old and new or child
  end)
end

--- The cluster with these preferences in place of an earlier export's.
---@param cluster roost.Cluster
---@param preferences roost.Preference[]
---@return roost.Cluster
function locations.replace(cluster, preferences)
  local old = section_of(cluster)
  local new = tree.with(tree.map(old, function(constraint)
    if not is_exported(constraint) then
      return constraint
    end
  end))
  list.append(new, list.map(preferences, locations.element))
  local configuration = assert(tree.child(cluster.root, "configuration"))
  return cluster:edited(with_child(cluster.root, configuration, with_child(configuration, old, new)))
end

return locations
