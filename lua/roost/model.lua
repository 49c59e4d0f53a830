--- The step `roost.model`: the documented fields of a plan, its nodes and its resources, from a description.
--- It applies no rule, and takes no room. Once it has run, nodes and resources can be changed one at a time.
local check = require("roost.description.check")
local core = require("roost.core")
local fault = require("roost.fault")
local keys = require("roost.description.keys")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local tree = require("roost.tree")

local model = {}

local MOST_INSTANCES = 100000
local MOST_NODES, MOST_DIMENSIONS = 16384, 1024 -- the core's limits
local NONE = list.NONE

--- What the model keeps on its plan.
---@class roost.Model
---@field defaults table<string, string>  the settings that every resource inherits
---@field metatable table  of the resources: it makes a row when one is first read
---@field row_writers fun(primitive: roost.Resource, row: roost.Row)[]
---@field last_position integer
---@field hollow table<string, roost.Resource>  for each id in a clone that has no instance, that clone
---@field constraints roost.Constraint[]  those of the description

---@param plan roost.Plan
---@param message string
local function refuse(plan, message, ...)
  fault.raise("input", message:format(...), plan.cluster.name)
end

---@param plan roost.Plan
---@param described roost.description.Record
---@param key "capacity"|"needs"
---@return roost.Amounts
local function amounts_of(plan, described, key)
  local amounts = {}
  for name, text in pairs(described[key] or NONE) do
    local amount = tonumber(text)
    if math.type(amount) ~= "integer" or amount < 0 then
      refuse(plan, "%s.%s: an amount is from 0 to %d", described.path, key, math.maxinteger)
    end
    amounts[name] = amount
  end
  return amounts
end

--- The names in any capacity or needs.
---@param description roost.Description
---@return string[]
local function dimensions_of(description)
  local names = {}
  local function add(all, key)
    for i = 1, #all do
      local described = all[i]
      for name in pairs(described[key] or NONE) do
        names[name] = true
      end
      if described.members and described.members[1] then
        add(described.members, key)
      end
    end
  end
  add(description.nodes, "capacity")
  add(description.resources, "needs")
  return list.sorted_keys(names)
end

-- Nodes

---@param described roost.DescribedNode
---@return table<string, string>
local function attributes_of(described)
  local attributes = tree.with(described.attributes or NONE, {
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
---@param attributes table<string, string>
---@return string
local function state_of(described, attributes)
  if described.rest.state then
    return "unseen" -- only some profiles know what a table means
  elseif described.state and described.state ~= "online" then
    return described.state
  elseif core.parse_boolean(attributes.maintenance or "") then
    return "maintenance"
  elseif core.parse_boolean(attributes.standby or "") then
    return "standby"
  end
  return "online"
end

--- Gives one of the plan's nodes its state, attributes and capacity, in place of those that it had.
---@param plan roost.Plan
---@param described roost.DescribedNode
---@return roost.Node
function model.set_node(plan, described)
  local node, capacity = plan:node(described.name), amounts_of(plan, described, "capacity")
  local growth = tree.with(capacity)
  for name, amount in pairs(node.capacity) do
    growth[name] = (growth[name] or 0) - amount
  end
  plan.capacity:grow(node, growth)
  node.capacity = capacity
  node.attributes = attributes_of(described)
  node.state = state_of(described, node.attributes)
  if node.state == "online" then
    plan.usable:add(node)
  else
    plan.usable:remove(node)
  end
  plan.partitions = {}
  return node
end

---@param plan roost.Plan
---@param description roost.Description
local function add_nodes(plan, description)
  local dimensions = dimensions_of(description)
  if #description.nodes > MOST_NODES or #dimensions > MOST_DIMENSIONS then
    refuse(plan, "a cluster may have %d nodes, and %d names of capacities", MOST_NODES, MOST_DIMENSIONS)
  end
  plan.nodes_by_name = {}
  for i, described in ipairs(description.nodes) do
    plan.nodes[i] = { name = described.name, index = i, attributes = NONE, capacity = NONE, residents = {} }
    plan.nodes_by_name[described.name] = plan.nodes[i]
  end
  plan:use_nodes(plan.nodes, dimensions)
  for _, described in ipairs(description.nodes) do
    model.set_node(plan, described)
  end
end

-- Rows

--- A large fleet has no room for a row for each resource, and most are never read.
---@param plan roost.Plan
---@return table
local function lazy_rows(plan)
  local zeros = plan.space:row()
  for _, node in ipairs(plan.nodes) do
    zeros:put(node, 0)
  end
  local function index(resource, key)
    if key ~= "row" then
      return nil
    end
    local row = zeros:copy()
    resource.row = row
    if resource.kind == "primitive" then
      if plan.hooks then
        plan.hooks.policies:locate(resource)
      end
      for _, write in ipairs(plan.model.row_writers) do
        write(resource, row)
      end
    end
    return row
  end
  return { __index = index }
end

--- Has a function write to the row of each primitive: now if the row exists, and otherwise whenever it is made.
---@param plan roost.Plan
---@param write fun(primitive: roost.Resource, row: roost.Row)
function model.write_rows(plan, write)
  for _, primitive in ipairs(plan:primitives()) do
    if rawget(primitive, "row") then
      write(primitive, primitive.row)
    end
  end
  table.insert(plan.model.row_writers, write)
end

-- Resources

--- The keys of a shape that stand for a name in `meta`.
---@param shape roost.description.Shape
---@return string[]
local function settings_of(shape)
  return list.filter(check.names(shape), function(key)
    return shape[key].meta
  end)
end

local OF_PRIMITIVE, OF_OTHERS = settings_of(keys.primitive), settings_of(keys.defaults)

--- A resource's own settings, over those that it inherits. `false` in `meta` cancels the key of that setting.
---@param described roost.description.Record
---@param inherited table<string, string>
---@return table<string, string>
local function meta_of(described, inherited)
  local meta = {}
  if inherited ~= NONE then
    for name, value in pairs(inherited) do
      meta[name] = value
    end
  end
  local settings = described.kind == "primitive" and OF_PRIMITIVE or OF_OTHERS
  for i = 1, #settings do
    local value = described[settings[i]]
    if value then
      meta[keys.defaults[settings[i]].meta] = value
    end
  end
  if described.meta then
    for name, value in pairs(described.meta) do
      meta[name] = value or inherited[name]
    end
  end
  return meta
end

---@param a roost.Node
---@param b roost.Node
---@return boolean
local function is_earlier(a, b)
  return a.index < b.index
end

local ACTIVE_KEYS = { "running", "unpromoted", "promoted" }

--- The nodes where a resource is said to be active, with those of what it is in, in the order of the nodes.
---@param plan roost.Plan
---@param described roost.DescribedResource
---@param inherited roost.Node[]
---@return roost.Node[]
local function running_on(plan, described, inherited)
  local running = described.running
  if running and not (running[2] or inherited[1] or described.unpromoted or described.promoted) then
    return { plan.nodes_by_name[running[1]] }
  end
  local nodes = inherited[1] and list.join(inherited, NONE) or {}
  for i = 1, #ACTIVE_KEYS do
    local key = ACTIVE_KEYS[i]
    for j = 1, #(described[key] or NONE) do
      local node = plan.nodes_by_name[described[key][j]] -- none if a resource brings it, which only some profiles know
      local known = key == "running" and inherited or nodes -- only `running` can name a node twice, for two instances
      if node and not list.find(known, node) then
        nodes[#nodes + 1] = node
      end
    end
  end
  if nodes[2] then
    table.sort(nodes, is_earlier)
  end
  return nodes
end

--- Notes where each primitive in a resource runs: in a clone, by the number of the instance, plus 1.
---@param plan roost.Plan
---@param described roost.DescribedResource
---@param inherited roost.Node[]
---@param running table<roost.DescribedResource, table<integer, roost.Node>>
---@return integer most  the highest of those indices
local function find_running(plan, described, inherited, running)
  local nodes, most = running_on(plan, described, inherited), 0
  for i = 1, #described.members do
    most = math.max(most, find_running(plan, described.members[i], nodes, running))
  end
  if described.kind == "primitive" then
    most = #nodes
    for number, name in pairs(described.numbered or NONE) do
      nodes[number + 1] = plan.nodes_by_name[name]
      most = math.max(most, number + 1)
    end
    running[described] = nodes
  end
  return most
end

--- A collective is active wherever a part of it is.
---@param resource roost.Resource?
---@param node roost.Node?
local function add_active(resource, node)
  while resource and node do
    if not list.find(resource.active, node) then
      resource.active[#resource.active + 1] = node
    end
    resource = resource.parent
  end
end

---@param plan roost.Plan
---@param group roost.Resource
---@param needs roost.Amounts  of a member
local function add_needs(plan, group, needs)
  for name, amount in pairs(needs) do
    local sum = group.needs[name] or 0
    if sum > math.maxinteger - amount then
      refuse(plan, "the group %s needs more than %d of a capacity", group.name, math.maxinteger)
    end
    group.needs[name] = sum + amount
  end
end

--- Makes a resource, and the members of a group. A clone has no instances yet.
---@param plan roost.Plan
---@param described roost.DescribedResource
---@param parent roost.Resource?
---@param running table<roost.DescribedResource, table<integer, roost.Node>>
---@param number? integer  of the instance that it is, or is in
---@param active? roost.Node[]  of a primitive that is not in `running`
---@return roost.Resource
local function new_resource(plan, described, parent, running, number, active)
  local meta = meta_of(described, parent and parent.meta or plan.model.defaults)
  local resource = setmetatable({
    id = number and described.id .. ":" .. number or described.id,
    name = described.id,
    kind = described.kind,
    children = described.kind == "primitive" and NONE or {},
    siblings = NONE,
    meta = meta,
    needs = described.kind == "primitive" and amounts_of(plan, described, "needs") or {},
    priority = meta.priority and core.parse_score(meta.priority) or 0,
    active = active or {},
    described = described,
  }, plan.model.metatable)
  if plan.by_id[resource.id] then
    refuse(plan, '%s: the id "%s" is used twice', described.path, resource.id)
  end
  plan.by_id[resource.id] = resource
  if parent then
    resource.parent = parent
    resource.siblings = parent.kind == "clone" and parent.children or parent.siblings
    table.insert(parent.children, resource)
  end

  local nodes = running[described]
  if described.kind == "group" then
    for _, member in ipairs(described.members) do
      if member.kind then
        add_needs(plan, resource, new_resource(plan, member, resource, running, number).needs)
      end
    end
  elseif nodes and number then
    add_active(resource, nodes[number + 1])
  elseif nodes and described.numbered then
    for _, index in ipairs(list.sorted_keys(nodes)) do
      add_active(resource, nodes[index])
    end
  elseif nodes then
    for i = 1, #nodes do
      add_active(resource, nodes[i])
    end
  end
  return resource
end

--- How many instances a clone shall have, unless the profile's step `instances` says otherwise.
---@param plan roost.Plan
---@param clone roost.Resource
---@return integer
function model.instances(plan, clone)
  local text = clone.meta[keys.cloning.instances.meta]
  if not text then
    return #plan.nodes
  end
  local count = math.tointeger(tonumber(text))
  if not count or count < 0 or count > MOST_INSTANCES then
    refuse(plan, "%s: a clone may have from 0 to %d instances", clone.id, MOST_INSTANCES)
  end
  return count --[[@as integer]]
end

--- What is in a clone with no instances may still be named.
---@param plan roost.Plan
---@param described roost.DescribedResource
---@param clone roost.Resource?  nothing to forget it again
local function note_hollow(plan, described, clone)
  for _, member in ipairs(described.members) do
    if member.kind then
      plan.model.hollow[member.id] = clone
      note_hollow(plan, member, clone)
    end
  end
end

--- Every instance that runs gets a resource, even if there are too many. The last ones are then `surplus`.
---@param plan roost.Plan
---@param clone roost.Resource
---@param running table<roost.DescribedResource, table<integer, roost.Node>>
---@param running_count integer
local function add_instances(plan, clone, running, running_count)
  local step = plan.profile.resource_steps.instances or model.instances
  local given = step(plan, clone)
  local count = math.type(given) and math.tointeger(given)
  if not count or count > MOST_INSTANCES then
    local message = 'the step "instances" must give a whole number up to %d for %s, not %s'
    local value = math.type(given) and given or require("roost.expect").described(given)
    fault.raise("script", message:format(MOST_INSTANCES, clone.id, value), require("roost.profile.steps").files[step])
  end
  clone.wanted = math.max(count --[[@as integer]], 0)
  local member = clone.described.members[1]
  for number = 0, member.kind and math.max(clone.wanted, math.min(running_count, MOST_INSTANCES)) - 1 or -1 do
    local instance = new_resource(plan, member, clone, running, number)
    if number >= clone.wanted then
      for _, primitive in ipairs(plan:primitives(instance)) do
        primitive.surplus = true
      end
    end
  end
  if not clone.children[1] then
    note_hollow(plan, clone.described, clone)
  end
end

--- Makes a top-level resource, and all that is in it. The caller puts it into `plan.resources`.
---@param plan roost.Plan
---@param described roost.DescribedResource
---@param position? integer  in the description; by default after all others
---@return roost.Resource
function model.add_resource(plan, described, position)
  local running, running_count, active = NONE, 0, nil
  if described.kind == "primitive" and not described.numbered then
    active = running_on(plan, described, NONE)
  end
  if not active or active[2] then -- most are primitives on one node at most, which need none of this
    active = nil
    running = {}
    running_count = find_running(plan, described, NONE, running)
  end
  local top = new_resource(plan, described, nil, running, nil, active)
  top.position = position or plan.model.last_position + 1
  if top.position > plan.model.last_position then
    plan.model.last_position = top.position
  end
  if described.kind == "clone" then
    add_instances(plan, top, running, running_count)
  end
  return top
end

--- Says where a primitive or a group runs now. Nothing else in its description may have changed.
---@param plan roost.Plan
---@param resource roost.Resource
---@param described roost.DescribedResource
---@param inherited? roost.Node[]
function model.set_running(plan, resource, described, inherited)
  local nodes = running_on(plan, described, inherited or NONE)
  resource.described = described
  resource.active = {}
  for i, member in ipairs(resource.children) do
    model.set_running(plan, member, described.members[i], nodes)
  end
  if resource.kind == "primitive" then
    for _, node in ipairs(nodes) do
      add_active(resource, node)
    end
  end
end

--- Gives back the room of a resource, and forgets its ids. Its constraints must have been removed.
---@param plan roost.Plan
---@param resource roost.Resource
function model.remove_resource(plan, resource)
  if resource.kind == "primitive" then
    plan:unassign(resource)
  elseif resource.kind == "clone" then
    note_hollow(plan, resource.described, nil)
  end
  for _, child in ipairs(resource.children) do
    model.remove_resource(plan, child)
  end
  plan.by_id[resource.id] = nil
end

--- A tag that names what is cloned has the clone.
---@param plan roost.Plan
---@param name string
---@param members string[]
---@param tags table<string, any>  all of them
---@return string[] unknown  the members that are neither a resource nor a tag
function model.set_tag(plan, name, members, tags)
  local ids, unknown = {}, {}
  for i, id in ipairs(members) do
    local resource = plan:find(id) or plan.model.hollow[id]
    ids[i] = id
    if resource and resource.id ~= id then
      ids[i] = outermost(resource).id
    elseif not (resource or tags[id]) then
      table.insert(unknown, id)
    end
  end
  plan.tags[name] = ids
  return unknown
end

---@param plan roost.Plan
---@param tags table<string, string[]>
local function add_tags(plan, tags)
  for _, name in ipairs(list.sorted_keys(tags)) do
    for _, id in ipairs(model.set_tag(plan, name, tags[name], tags)) do
      local message = ('the tag %s names "%s", which is no resource in this plan'):format(name, id)
      plan:warn(message, { kind = "unknown-tag-member", id = name })
    end
  end
end

---@param plan roost.Plan
---@param description roost.Description
local function add_constraints(plan, description)
  local paths = {}
  for i, written in ipairs(description.constraints) do
    local path = description.paths and description.paths[written] or check.below("constraints", i)
    plan.model.constraints[i] = plan:add_constraint(written, path)
    local id = plan.model.constraints[i].id
    if written.id and paths[id] then
      refuse(plan, '%s: the id "%s" is already that of %s', path, id, paths[id])
    end
    paths[id] = path
  end
end

--- A resource of a kind that only some profile knows is left out.
---@param plan roost.Plan
function model.fill(plan)
  local description = plan.cluster.description
  add_nodes(plan, description)
  plan.model = {
    defaults = description.defaults and meta_of(description.defaults, NONE) or NONE,
    metatable = lazy_rows(plan),
    row_writers = {},
    last_position = 0,
    hollow = {},
    constraints = {},
  }
  for _, described in ipairs(description.resources) do
    if described.kind then
      plan.resources[#plan.resources + 1] = model.add_resource(plan, described)
    end
  end
  add_tags(plan, description.tags)
  add_constraints(plan, description)
end

--- The conditions that "and" or "or" joins in the text of a rule, or nothing if it is just one.
---@param plan roost.Plan
---@param text string
---@return table<"all"|"any", string[]>?
---@return string? problem
function model.split_condition(plan, text)
  if type(plan) ~= "table" or not plan.nodes or type(text) ~= "string" then
    fault.raise("usage", "model.split_condition takes a plan and the text of a condition")
  end
  return require("roost.description.condition").split(text, plan.nodes)
end

return model
