--- The resources of a plan: one for each definition, and for each instance.
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local rows = require("roost.pacemaker.rows")
local status_record = require("roost.pacemaker.status.record")

local NONE = list.NONE
local NO_CONSTRAINTS = require("roost.pacemaker.constraints.record").EMPTY

local resources = {}

--- A list that starts as the shared empty one is replaced when it grows, not changed.
---@class roost.pacemaker.Resource: roost.Resource
---@field promotion_priority integer  its `priority`, until promotion scores take the place of that
---@field definition roost.Definition
---@field status roost.pacemaker.ResourceStatus
---@field constraints roost.pacemaker.ResourceConstraints
---@field placement roost.pacemaker.ResourcePlacement  from the first step of placement on
--- What it is part of. These are final when the status has been read:
---@field top roost.pacemaker.Resource  its outermost ancestor, short of a bundle
---@field number? integer  of an instance, or of a bundle's container
---@field unique boolean  it can be told from the other instances of its clone
---@field orphan? boolean  only the status knows it
---@field container? roost.pacemaker.Resource
---@field fillers? roost.pacemaker.Resource[]  those whose container it is
---@field remote_node? roost.pacemaker.Node  of a connection
---@field replica? roost.Replica  of a bundle's container
---@field replicas roost.Replica[]  of a bundle
---@field inner? roost.pacemaker.Resource  a bundle's clone
--- The public fields, with this profile's classes:
---@field parent? roost.pacemaker.Resource
---@field children roost.pacemaker.Resource[]
---@field siblings roost.pacemaker.Resource[]
---@field active roost.pacemaker.Node[]
---@field node? roost.pacemaker.Node

---@param resource roost.pacemaker.Resource
---@param visit fun(resource: roost.pacemaker.Resource)
function resources.walk(resource, visit)
  visit(resource)
  local children = resource.children
  for i = 1, #children do
    resources.walk(children[i], visit)
  end
end

--- For each kind: makes the children.
---@type table<string, fun(plan: roost.pacemaker.Plan, resource: roost.pacemaker.Resource, suffix: string?)>
local populate = {}

---@param plan roost.pacemaker.Plan
---@param definition roost.Definition
---@param parent? roost.pacemaker.Resource
---@param suffix? string  the `:N` of an instance
---@return roost.pacemaker.Resource
function resources.new(plan, definition, parent, suffix)
  local resource = {
    id = suffix and definition.name .. suffix or definition.name,
    name = definition.name,
    kind = definition.kind,
    meta = definition.meta,
    needs = definition.needs,
    priority = definition.priority,
    promotion_priority = definition.priority,
    is_fence_device = definition.is_fence_device,
    unique = definition.unique,
    parent = parent or false,
    children = NONE,
    siblings = NONE,
    active = NONE,
    row = plan.space:row(),
    placed = false,
    definition = definition,
    status = status_record.for_resource(definition),
    constraints = NO_CONSTRAINTS,
  }
  if parent and parent.kind ~= "bundle" then
    resource.top = parent.top
  else
    resource.top = resource
  end
  plan.by_id[resource.id] = plan.by_id[resource.id] or resource
  if definition.is_fence_device then
    plan.status.has_fence_device = true
  end
  if definition.kind ~= "primitive" then
    resource.children = {}
    populate[definition.kind](plan, resource, suffix)
  end
  if parent then
    parent.children[#parent.children + 1] = resource
  end
  rows.start(plan, resource)
  return resource
end

function populate.group(plan, group, suffix)
  for _, member in ipairs(group.definition.parts) do
    resources.new(plan, member, group, suffix)
  end
end

---@param resource roost.pacemaker.Resource
local function make_anonymous(resource)
  resource.unique = false
end

--- Adds the next instance to a clone. One past `clone-max` is an orphan.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Resource
function resources.add_instance(plan, clone)
  local number, previous = #clone.children, clone.children[#clone.children]
  local instance = resources.new(plan, clone.definition.parts[1], clone, ":" .. number)
  instance.number = number
  for i = 0, #instance.children do
    local part = instance.children[i] or instance
    part.siblings = clone.children
    if number >= clone.definition.total then
      part.orphan = true
    end
  end
  if previous and clone.definition.made_anonymous == "at once" then
    resources.walk(instance, make_anonymous)
  elseif previous and clone.definition.made_anonymous then
    resources.walk(previous, make_anonymous)
  end
  return instance
end

function populate.clone(plan, clone)
  for _ = 1, math.max(clone.definition.total, 1) do
    resources.add_instance(plan, clone)
  end
end

function populate.bundle(plan, bundle)
  require("roost.pacemaker.replicas")(plan, bundle)
end

---@param connection roost.pacemaker.Resource
---@param node roost.pacemaker.Node
function resources.connect(connection, node)
  connection.remote_node, node.connection = node, connection
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param container roost.pacemaker.Resource?
function resources.contain(plan, resource, container)
  if container and container ~= resource then
    resource.container = container
    container.fillers = list.join(container.fillers or NONE, { resource })
    if resource.remote_node then
      plan.status.has_guests = true
    end
  end
end

--- Of several active nodes, the one that counts: the source of a migration, else a sound one, else the first.
---@param resource roost.pacemaker.Resource
---@param active roost.pacemaker.Node[]
---@param partial_source roost.pacemaker.Node?
---@param is_sound fun(node: roost.pacemaker.Node): boolean?
---@return roost.pacemaker.Node
function resources.foremost(resource, active, partial_source, is_sound)
  if partial_source then
    return active[list.find(active, partial_source) or 1]
  elseif resource.definition.needs_fencing then
    return active[1]
  end
  return list.first(active, is_sound) or active[1]
end

--- The node that counts as the one where a resource runs now.
---@param resource roost.pacemaker.Resource
---@param active? roost.pacemaker.Node[]  to choose from, if not its own active nodes
---@return roost.pacemaker.Node?
function resources.current_node(resource, active)
  active = active or resource.active
  if active[2] then
    return resources.foremost(resource, active, resource.status.partial_source, nodes.is_sound)
  end
  return active[1]
end

--- Whether a resource or any of its members has a flag.
---@param resource roost.pacemaker.Resource
---@param flag "blocked"|"failed"
---@return boolean
function resources.any(resource, flag)
  if resource.placement[flag] then
    return true
  end
  for i = 1, #resource.children do
    if resources.any(resource.children[i], flag) then
      return true
    end
  end
  return false
end

---@param plan roost.pacemaker.Plan
function resources.create(plan)
  local has_priorities = false
  for i, definition in ipairs(plan.config.resources) do
    local resource = resources.new(plan, definition)
    local node = definition.is_connection and nodes.find(plan, resource.id)
    if node then
      resources.connect(resource, node)
    end
    plan.resources[i] = resource
    has_priorities = has_priorities or definition.priority ~= 0
  end
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.meta.container then
      resources.contain(plan, primitive, plan.by_id[primitive.meta.container])
    end
  end
  for _, node in ipairs(plan.nodes) do
    if nodes.container_of(node) then
      node.attributes["#kind"] = "container"
    end
  end
  if has_priorities then
    list.sort(plan.resources, function(a, b)
      return b.priority - a.priority
    end)
  end
end

return resources
