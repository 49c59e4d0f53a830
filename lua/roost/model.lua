--- The step `roost.model`: the documented fields of a plan, its nodes and its resources, from a description.
--- It applies no rule: every row is 0 on every node, and no room is taken.
local check = require("roost.description.check")
local core = require("roost.core")
local fault = require("roost.fault")
local keys = require("roost.description.keys")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local tree = require("roost.tree")

local MOST_INSTANCES = 100000

--- What is known while one plan is filled.
---@class roost.Modelling
---@field plan roost.Plan
---@field nodes table<string, roost.Node>
---@field zeros roost.Row

---@param text string?
---@return integer?
local function integer(text)
  return math.tointeger(tonumber(text or ""))
end

---@param plan roost.Plan
---@param described roost.description.Record
---@param key "capacity"|"needs"
---@return roost.Amounts
local function amounts_of(plan, described, key)
  local amounts = {}
  for name, text in pairs(described[key] or list.NONE) do
    amounts[name] = integer(text)
    if not amounts[name] then
      fault.raise("input", ("%s.%s.%s: too large"):format(described.path, key, name), plan.cluster.name)
    end
  end
  return amounts
end

--- The names in any capacity or needs.
---@param description roost.Description
---@return string[]
local function dimensions_of(description)
  local names = {}
  local function add(amounts)
    for name in pairs(amounts or list.NONE) do
      names[name] = true
    end
  end
  local function add_needs(resources)
    for _, resource in ipairs(resources) do
      add(resource.needs)
      add_needs(resource.members)
    end
  end
  for _, node in ipairs(description.nodes) do
    add(node.capacity)
  end
  add_needs(description.resources)
  return list.sorted_keys(names)
end

---@param described roost.DescribedNode
---@return table<string, string>
local function attributes_of(described)
  local attributes = tree.with(described.attributes or list.NONE, {
    ["#uname"] = described.name,
    standby = described.standby,
    maintenance = described.maintenance,
  })
  for name, value in pairs(described.labels) do
    attributes[name] = check.text(value, name)
  end
  return attributes
end

---@param described roost.DescribedNode
---@return boolean
local function is_up(described)
  if described.rest.state then
    return false -- only some profiles know what a table means
  end
  return described.state == nil or described.state == "online" or described.state == "pending"
end

---@param plan roost.Plan
---@param description roost.Description
---@return roost.Modelling
local function add_nodes(plan, description)
  for i, described in ipairs(description.nodes) do
    local capacity = amounts_of(plan, described, "capacity")
    plan.nodes[i] = { name = described.name, index = i, attributes = attributes_of(described), capacity = capacity }
  end
  plan:use_nodes(plan.nodes, dimensions_of(description))

  local modelling = { plan = plan, nodes = {}, zeros = plan.space:row() }
  for i, described in ipairs(description.nodes) do
    local node = plan.nodes[i]
    modelling.nodes[node.name] = node
    modelling.zeros:put(node, 0)
    plan.capacity:grow(node, node.capacity)
    if is_up(described) and not core.parse_boolean(node.attributes.standby or "") then
      plan.usable:add(node)
    end
  end
  return modelling
end

--- A resource's own settings, over those that it inherits. `false` in `meta` cancels the key of that setting.
---@param described roost.description.Record
---@param inherited table<string, string>
---@return table<string, string>
local function meta_of(described, inherited)
  local meta = tree.with(inherited)
  for key, field in pairs(keys.defaults) do
    if field.meta and described[key] then
      meta[field.meta] = described[key]
    end
  end
  for name, value in pairs(described.meta or list.NONE) do
    meta[name] = value or inherited[name]
  end
  return meta
end

--- The nodes where a resource is said to be active, with those of what it is in, in the order of the nodes.
---@param modelling roost.Modelling
---@param described roost.DescribedResource
---@param inherited roost.Node[]
---@return roost.Node[]
local function running_on(modelling, described, inherited)
  local nodes = list.join(inherited, list.NONE)
  for _, key in ipairs({ "running", "unpromoted", "promoted" }) do
    for _, name in ipairs(described[key] or list.NONE) do
      local node = modelling.nodes[name] -- none if a resource brings it, which only some profiles know
      local known = key == "running" and inherited or nodes -- only `running` can name a node twice, for two instances
      if node and not list.find(known, node) then
        table.insert(nodes, node)
      end
    end
  end
  return list.sort(nodes, function(a, b)
    return a.index - b.index
  end)
end

--- A collective is active wherever a part of it is.
---@param resource roost.Resource?
---@param node roost.Node
local function add_active(resource, node)
  while resource do
    if not list.find(resource.active, node) then
      table.insert(resource.active, node)
    end
    resource = resource.parent
  end
end

--- Gives each primitive in a top-level resource its nodes. The instances of a clone get one each, in turn.
---@param modelling roost.Modelling
---@param described roost.DescribedResource
---@param inherited roost.Node[]
---@param is_cloned boolean
local function set_active(modelling, described, inherited, is_cloned)
  local nodes = running_on(modelling, described, inherited)
  for _, member in ipairs(described.members) do
    set_active(modelling, member, nodes, is_cloned or described.kind == "clone")
  end
  if described.kind ~= "primitive" then
    return
  end

  local function activate(number, node)
    local id = is_cloned and described.id .. ":" .. number or described.id
    add_active(modelling.plan.by_id[id], node)
  end
  for i, node in ipairs(nodes) do
    activate(i - 1, node)
  end
  if described.numbered then
    for _, number in ipairs(list.sorted_keys(described.numbered)) do
      activate(number, modelling.nodes[described.numbered[number]])
    end
  end
end

---@param plan roost.Plan
---@param clone roost.Resource
---@return integer
local function instance_count(plan, clone)
  local count = integer(clone.meta[keys.cloning.instances.meta]) or #plan.nodes
  if count > MOST_INSTANCES then
    fault.raise("input", ("a clone may have %d instances"):format(MOST_INSTANCES), plan.cluster.name)
  end
  return count
end

--- Adds a resource to its parent, or else to the plan. One of a kind that only some profile knows is left out.
---@param modelling roost.Modelling
---@param described roost.DescribedResource
---@param parent roost.Resource?
---@param inherited table<string, string>  the settings of its parent, or the defaults
---@param suffix string  the `:N` of an instance
local function add_resource(modelling, described, parent, inherited, suffix)
  if not described.kind then
    return
  end
  local plan, meta = modelling.plan, meta_of(described, inherited)
  local resource = {
    id = described.id .. suffix,
    name = described.id,
    kind = described.kind,
    parent = parent,
    children = {},
    siblings = list.NONE,
    meta = meta,
    needs = amounts_of(plan, described, "needs"),
    priority = integer(meta.priority) or core.parse_score(meta.priority or "") or 0,
    active = {},
    row = modelling.zeros:copy(),
  }
  plan.by_id[resource.id] = resource
  if parent then
    resource.siblings = parent.kind == "clone" and parent.children or parent.siblings
    table.insert(parent.children, resource)
  else
    table.insert(plan.resources, resource)
  end

  if described.kind == "clone" then
    for number = 0, instance_count(plan, resource) - 1 do
      add_resource(modelling, described.members[1], resource, meta, ":" .. number)
    end
  else
    for _, member in ipairs(described.members) do
      add_resource(modelling, member, resource, meta, suffix)
    end
  end
end

--- A tag that names what is cloned has the clone.
---@param plan roost.Plan
---@param tags table<string, string[]>
local function add_tags(plan, tags)
  for _, name in ipairs(list.sorted_keys(tags)) do
    local ids = {}
    for i, id in ipairs(tags[name]) do
      local resource = plan:find(id)
      ids[i] = id
      if resource and resource.id ~= id then
        ids[i] = outermost(resource).id
      elseif not (resource or tags[id]) then
        local message = ('the tag %s names "%s", which is no resource in this plan'):format(name, id)
        plan:warn(message, { kind = "unknown-tag-member", id = name })
      end
    end
    plan.tags[name] = ids
  end
end

---@param plan roost.Plan
return function(plan)
  local description = plan.cluster.description
  local modelling = add_nodes(plan, description)
  local defaults = meta_of(description.defaults or list.NONE, list.NONE)
  for _, described in ipairs(description.resources) do
    add_resource(modelling, described, nil, defaults, "")
    set_active(modelling, described, list.NONE, false)
  end
  add_tags(plan, description.tags)
end
