--- What every profile understands of a CIB: nodes, primitives, groups, clones, tags, locations, and what runs where.
--- It is less than `roost convert` writes, but any CIB has one, and a profile that knows no CIB can plan it.
local check = require("roost.description.check")
local is_online = require("roost.cib.values").is_online
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

local IS_KNOWN = { primitive = true, group = true, clone = true }

--- The pairs in all the sets of one kind, whatever their rules. The first of a name wins.
---@param element roost.Element?
---@param tag string
---@return table<string, string>
local function values_of(element, tag)
  local values = {}
  for _, set in ipairs(tree.children(element, tag)) do
    for _, pair in ipairs(tree.children(set, "nvpair")) do
      if pair.name and not values[pair.name] then
        values[pair.name] = pair.value
      end
    end
  end
  return values
end

---@param element roost.Element
---@return table<string, string>
local function amounts_of(element)
  local amounts = values_of(element, "utilization")
  for name, text in pairs(amounts) do
    if not math.tointeger(tonumber(text)) then
      amounts[name] = nil
    end
  end
  return amounts
end

---@param section roost.Element?
---@param states roost.Element[]
---@return roost.DescribedNode[]
---@return table<string, roost.DescribedNode> by_name
local function nodes_of(section, states)
  local nodes, by_name = {}, {}
  for i, element in ipairs(tree.children(section, "node")) do
    nodes[i] = {
      name = element.uname or element.id or "",
      state = "offline",
      attributes = values_of(element, "instance_attributes"),
      capacity = amounts_of(element),
      labels = {},
      rest = {},
      path = check.below("nodes", i),
    }
    by_name[nodes[i].name] = nodes[i]
  end
  for _, state in ipairs(states) do
    if by_name[state.uname] and is_online(state) then
      by_name[state.uname].state = "online"
    end
  end
  return nodes, by_name
end

--- A history without a number is that of the first instance that is still free.
---@param history roost.Element
---@param taken table<integer, string>
---@return integer
local function number_of(history, taken)
  local written = math.tointeger(tonumber(history.id:match(":(%d+)$") or ""))
  if written then
    return written
  end
  local number = 0
  while taken[number] do
    number = number + 1
  end
  return number
end

--- For each primitive, the nodes where its last recorded operation has left it running, by the number of the instance.
---@param states roost.Element[]
---@param nodes table<string, roost.DescribedNode>
---@return table<string, table<integer, string>>
local function instances_of(states, nodes)
  local instances = {}
  for _, state in ipairs(states) do
    local histories = tree.find(state, "lrm", "lrm_resources")
    if histories and nodes[state.uname] then
      for _, history in ipairs(tree.expand(histories)) do
        local last = history[#history]
        if history.id and last and last["rc-code"] == "0" and last.operation ~= "stop" then
          local id = without_number(history.id)
          local on = instances[id] or {}
          local number = number_of(history, on)
          on[number] = on[number] or state.uname
          instances[id] = on
        end
      end
    end
  end
  return instances
end

---@param parent roost.Element?
---@param path string
---@param instances table<string, table<integer, string>>
---@return roost.DescribedResource[]
local function resources_in(parent, path, instances)
  local resources = {}
  for i, element in ipairs(parent or {}) do
    local resource = { id = element.id, path = check.below(path, i), members = {}, rest = {} }
    if IS_KNOWN[element.tag] and element.id then
      resource.kind = element.tag
      resource.meta = values_of(element, "meta_attributes")
      resource.needs = amounts_of(element)
      resource.numbered = instances[element.id]
      resource.members = resources_in(element, resource.path, instances)
      if resource.kind ~= "clone" or resource.members[1] then
        table.insert(resources, resource)
      end
    elseif path == "resources" then
      resource.rest = { tag = element.tag, id = element.id, line = element.line }
      table.insert(resources, resource)
    end
  end
  return resources
end

--- The ids of the resources that are not inside a clone.
---@param resources roost.DescribedResource[]
---@param ids table<string, true>  is added to
---@return table<string, true>
local function outer_ids(resources, ids)
  for _, resource in ipairs(resources) do
    if resource.kind then
      ids[resource.id] = true
    end
    if resource.kind == "group" then
      outer_ids(resource.members, ids)
    end
  end
  return ids
end

--- A location of one resource on one node gets its keys. All other constraints stay elements.
---@param section roost.Element?
---@param ids table<string, true>
---@param nodes table<string, roost.DescribedNode>
---@return table[]
local function constraints_of(section, ids, nodes)
  local constraints = {}
  for i, element in ipairs(section or {}) do
    local is_plain = element.tag == "rsc_location" and element.score and not element.role
    if is_plain and ids[element.rsc] and nodes[element.node] then
      constraints[i] = { id = element.id, location = element.rsc, node = element.node, score = element.score }
    else
      constraints[i] = element
    end
  end
  return constraints
end

---@param section roost.Element?
---@return table<string, string[]>
local function tags_of(section)
  local tags = {}
  for _, tag in ipairs(section or {}) do
    local ids = {}
    for _, member in ipairs(tag) do
      ids[#ids + 1] = member.id
    end
    tags[tag.id or ""] = ids
  end
  return tags
end

---@param root roost.Element
---@return roost.Description
return function(root)
  local configuration = tree.child(root, "configuration")
  local states = tree.children(tree.child(root, "status"), "node_state")
  local nodes, by_name = nodes_of(tree.child(configuration, "nodes"), states)
  local defaults = values_of(tree.child(configuration, "rsc_defaults"), "meta_attributes")
  local resources = resources_in(tree.child(configuration, "resources"), "resources", instances_of(states, by_name))
  return {
    nodes = nodes,
    resources = resources,
    defaults = { meta = defaults, path = "defaults", rest = {} },
    tags = tags_of(tree.child(configuration, "tags")),
    constraints = constraints_of(tree.child(configuration, "constraints"), outer_ids(resources, {}), by_name),
    rest = {},
  }
end
