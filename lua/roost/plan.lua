--- A plan is one run of a profile over a cluster: its nodes, its resources with their rows, and where each went.
local core = require("roost.core")
local fault = require("roost.fault")

local assignment -- loaded when first needed, and then kept, since `seat` is called for each resource

--- A profile may keep more on a plan, a node or a resource, in classes of its own. Only it reads those fields.

---@class roost.Node
---@field name string
---@field attributes table<string, string>
---@field capacity roost.Amounts  what it offers when empty
---@field index integer  its place in the plan's space
---@field state? string  from `roost.model`: "online", or the word for what is amiss
---@field residents? table<roost.Resource, true>  from `roost.model`: the primitives that have been given this node

---@class roost.Resource
---@field id string  with `:N` for an instance and its members
---@field name string  the id as configured
---@field kind "primitive"|"group"|"clone"|"bundle"
---@field parent? roost.Resource
---@field children roost.Resource[]
---@field siblings roost.Resource[]  the instances of its clone, or the containers of its bundle
---@field meta table<string, string>
---@field needs roost.Amounts
---@field priority integer
---@field is_fence_device? boolean
---@field active roost.Node[]  where it runs now
---@field row roost.Row
---@field placed? boolean  it has had its turn
---@field node? roost.Node  where a primitive was put
---@field described? roost.DescribedResource  from `roost.model`, as are the next three
---@field position? integer  of a top-level one in the description
---@field wanted? integer  how many instances a clone shall have
---@field surplus? true  a primitive of an instance beyond those
---@field unmanaged? true
---@field also_on? roost.Node[]  other nodes where a primitive holds room, which `unassign` gives back too
---@field reason? roost.Cause  what was given to `plan:assign` or `plan:seat`
---@field choice? roost.Choice  with the journal: how that came about, if the profile has recorded it

--- What a warning is about, for a program to go by.
---@class roost.WarningSubject
---@field kind? string  such as "ignored-constraint"
---@field id? string
---@field line? integer
---@field reason? string  why it is ignored, if it is

--- A warning from before there is a plan to give it to.
---@alias roost.EarlyWarning { message: string, about: roost.WarningSubject }

---@class roost.Warning: roost.Fault
---@field about roost.WarningSubject

--- Watches a profile at work. Each function is optional.
---@class roost.Observer
---@field sorted? fun(plan: roost.Plan, claims: table[], nodes: roost.Node[])  scores have set the order of placing
---@field begin? fun(plan: roost.Plan)  before anything is placed
---@field reached? fun(plan: roost.Plan, top: roost.Resource)  placing has come to this top-level resource
---@field scores? fun(plan: roost.Plan, stage: string, resource: roost.Resource)  `stage` is the kind being placed
---@field promotion? fun(plan: roost.Plan, instance: roost.Resource, node: roost.Node?, score: integer)
---@field assigned? fun(plan: roost.Plan, resource: roost.Resource, node: roost.Node)
---@field ranked? fun(plan: roost.Plan, resource: roost.Resource, best: roost.Node, among: roost.Set)  ties went by load

---@class roost.Plan
---@field cluster roost.Cluster
---@field before_events? roost.Cluster  the cluster as it was, if there have been events
---@field profile roost.Profile
---@field options roost.PlanOptions
---@field journal boolean
---@field choices roost.Choices  only with the journal
---@field observer roost.Observer
---@field hooks? roost.Hooks  the policies and the constraints of the profile's kinds, if there are any
---@field model? roost.Model
---@field nodes_by_name? table<string, roost.Node>
---@field warnings roost.Warning[]
---@field nodes roost.Node[]
---@field resources roost.Resource[]  the top-level ones, in the order of placing
---@field by_id table<string, roost.Resource>  at every depth
---@field tags table<string, string[]>  the ids in each tag
---@field space roost.Space
---@field space_nodes roost.Node[]  by index. A profile may reserve room for nodes that never come to exist
---@field usable roost.Set  the nodes that can take resources
---@field capacity roost.Capacity
---@field partitions table<string, roost.Partition>
---@field result? roost.Result
local Plan = {}
Plan.__index = Plan

---@param cluster roost.Cluster
---@param profile roost.Profile
---@param options roost.PlanOptions
---@return roost.Plan
function Plan.new(cluster, profile, options)
  local plan = setmetatable({
    cluster = cluster,
    profile = profile,
    options = options,
    journal = options.journal or false,
    observer = options.observer or {},
    warnings = {},
    nodes = {},
    resources = {},
    by_id = {},
    tags = {},
    partitions = {},
  }, Plan)
  if plan.journal then
    plan.choices = require("roost.choices").new(plan)
  end
  if options.policies and #options.policies > 0 then
    plan.hooks = require("roost.policy.hooks")(plan, options.policies)
  end
  return plan
end

---@param method string
---@param wanted string
---@param given any
local function refuse(method, wanted, given)
  local what = given == nil and "nothing" or "a " .. type(given)
  fault.raise("usage", ("plan:%s takes %s, not %s"):format(method, wanted, what))
end

--- Fixes the nodes that rows can hold. A profile calls it once, before it makes a row. No node is usable yet.
---@param nodes roost.Node[]
---@param dimensions string[]  of capacity
---@param hashes? integer[]
function Plan:use_nodes(nodes, dimensions, hashes)
  if type(nodes) ~= "table" or type(dimensions) ~= "table" then
    fault.raise("usage", "plan:use_nodes takes a list of nodes and a list of dimensions")
  end
  self.space = core.space(nodes, { journal = self.journal, hashes = hashes })
  self.space_nodes = nodes
  self.usable = self.space:set()
  self.capacity = self.space:capacity(dimensions)
  for index, node in ipairs(nodes) do
    node.index = index
  end
end

--- The nodes in classes by the value of an attribute, ignoring case. Those that lack it are class 0.
---@param attribute string
---@return roost.Partition
function Plan:partition(attribute)
  local partition = self.partitions[attribute]
  if not partition then
    if type(attribute) ~= "string" then
      refuse("partition", "the name of an attribute", attribute)
    end
    local classes, class_of = {}, {}
    for index, node in ipairs(self.space_nodes) do
      local value = node.attributes[attribute]
      if value then
        value = value:lower()
        class_of[value] = class_of[value] or index
      end
      classes[index] = class_of[value] or 0
    end
    partition = self.space:partition(classes)
    self.partitions[attribute] = partition
  end
  return partition
end

--- A cause for the journal, for a change that no constraint stands for. With the journal off there is none.
---@param kind string
---@param resource? roost.Resource
---@param detail? any
---@return roost.Cause
function Plan:cause(kind, resource, detail)
  return self.journal and { kind = kind, resource = resource, detail = detail } or nil
end

---@param message string
---@param about? roost.WarningSubject
function Plan:warn(message, about)
  about = about or {}
  if message == nil or type(about) ~= "table" then
    fault.raise("usage", "plan:warn takes a message, and perhaps a table of what it is about")
  end
  local line = about.line and math.tointeger(about.line)
  local warning = fault.new("input", tostring(message), self.cluster.name, line) --[[@as roost.Warning]]
  warning.about = about
  table.insert(self.warnings, warning)
end

---@param resource roost.Resource
---@param found roost.Resource[]
local function collect_primitives(resource, found)
  if resource.kind == "primitive" then
    found[#found + 1] = resource
  end
  local children = resource.children
  for i = 1, #children do
    collect_primitives(children[i], found)
  end
end

--- The primitives in a resource, or in the whole plan.
---@param resource? string|roost.Resource
---@return roost.Resource[]
function Plan:primitives(resource)
  if type(resource) == "table" and resource.kind == "primitive" and not resource.children[1] then
    return { resource }
  end
  local found = {}
  if resource ~= nil then
    collect_primitives(self:resource(resource), found)
  else
    for _, top in ipairs(self.resources) do
      collect_primitives(top, found)
    end
  end
  return found
end

--- The resource with this id, if there is one. The plain id of what is cloned stands for its first instance.
---@param id string
---@return roost.Resource?
function Plan:find(id)
  if type(id) ~= "string" and type(id) ~= "number" then
    refuse("find", "an id", id)
  end
  return self.by_id[id] or self.by_id[id .. ":0"]
end

--- The resource with this id. The plain id of what is cloned stands for its clone.
---@param id string|roost.Resource
---@return roost.Resource
function Plan:resource(id)
  if type(id) == "table" and id.children then
    return id
  elseif type(id) ~= "string" and type(id) ~= "number" then
    refuse("resource", "a resource or its id", id)
  end
  id = tostring(id)
  local resource = self:find(id)
  if not self.by_id[id] then
    while resource and resource.kind ~= "clone" do
      resource = resource.parent
    end
  end
  if not resource then
    local known = {}
    for name in pairs(self.by_id) do
      known[#known + 1] = name:gsub(":0$", "")
    end
    fault.raise("usage", fault.unknown("resource", id, known))
  end
  return resource --[[@as roost.Resource]]
end

---@param name string|roost.Node
---@return roost.Node
function Plan:node(name)
  if type(name) == "table" and self.space_nodes and self.space_nodes[name.index] == name then
    return name
  elseif type(name) ~= "string" then
    refuse("node", "a node or its name", name)
  elseif self.nodes_by_name and self.nodes_by_name[name] then
    return self.nodes_by_name[name]
  end
  local known = {}
  for i, node in ipairs(self.nodes) do
    if node.name == name then
      return node
    end
    known[i] = node.name
  end
  error(fault.new("usage", fault.unknown("node", name, known)))
end

--- The node of a primitive, or that of a collective whose placed parts are all on one node.
---@param id string|roost.Resource
---@return roost.Node?
function Plan:node_of(id)
  local resource = self:resource(id)
  local node = resource.node
  for _, child in ipairs(resource.children) do
    local other = self:node_of(child)
    if node and other and other ~= node then
      return nil
    end
    node = node or other
  end
  return node
end

--- The names of the nodes that were given any part of a resource, in the order of the nodes.
---@param id string|roost.Resource
---@return string[]
function Plan:nodes_of(id)
  local used = self.space:set()
  for _, primitive in ipairs(self:primitives(self:resource(id))) do
    if primitive.node then
      used:add(primitive.node)
    end
  end
  local names = {}
  for i, node in ipairs(used:nodes()) do
    names[i] = node.name
  end
  return names
end

--- A resource's row as it was left, by node name.
---@param id string|roost.Resource
---@return table<string, roost.Score>
function Plan:scores_of(id)
  local row, scores = self:resource(id).row, {}
  for _, node in ipairs(row:nodes():nodes()) do
    scores[node.name] = row:get(node)
  end
  return scores
end

---@param plan roost.Plan
---@param method string
---@param id string|roost.Resource
---@return roost.Resource
local function primitive_for(plan, method, id)
  if type(id) == "table" and id.kind == "primitive" then
    return id
  end
  local resource = plan:resource(id)
  if resource.kind ~= "primitive" then
    fault.raise("usage", ("plan:%s takes a primitive, and %s is a %s"):format(method, resource.id, resource.kind))
  end
  return resource
end

--- Gives a primitive a node, takes the room and tells the policies. With no node it waits. A node that is closed to it,
--- or full, is an error.
---@param primitive string|roost.Resource
---@param node? string|roost.Node
---@param cause? roost.Cause
function Plan:assign(primitive, node, cause)
  local assign = self.profile.assign or require("roost.assignment").assign
  assign(self, primitive_for(self, "assign", primitive), node ~= nil and self:node(node) or nil, cause)
end

--- Chooses for a resource as the profile usually does, but free of the ties to its parent and siblings.
---@param part string|roost.Resource
function Plan:place(part)
  local place = self.profile.place or require("roost.assignment").place
  place(self, self:resource(part))
end

--- The nodes that `assign` would take for a primitive that has none.
---@param primitive string|roost.Resource
---@return roost.Set
function Plan:open_nodes(primitive)
  return require("roost.assignment").open_nodes(self, primitive_for(self, "open_nodes", primitive))
end

--- Records a primitive's node and takes the room, whatever speaks against it. The policies are not told.
---@param primitive string|roost.Resource
---@param node? string|roost.Node
---@param cause? roost.Cause
---@param ties? table<string, roost.Set>  for the journal
function Plan:seat(primitive, node, cause, ties)
  assignment = assignment or require("roost.assignment")
  primitive = primitive_for(self, "seat", primitive)
  if primitive.node then
    assignment.unassign(self, primitive)
  end
  assignment.seat(self, primitive, node ~= nil and self:node(node) or nil, cause, ties)
end

--- Undoes `assign` or `seat`, and gives the room back.
---@param primitive string|roost.Resource
function Plan:unassign(primitive)
  assignment = assignment or require("roost.assignment")
  assignment.unassign(self, primitive_for(self, "unassign", primitive))
end

--- Checks a constraint of one of the profile's kinds. From now on `plan.hooks` asks it about its resources.
---@param written table
---@param path? string  where it was written, for messages
---@return roost.Constraint
function Plan:add_constraint(written, path)
  if type(written) ~= "table" then
    refuse("add_constraint", "a table", written)
  end
  local constraint = require("roost.constraint").read(self, written, tostring(path or "constraint"))
  self.hooks = self.hooks or require("roost.policy.hooks")(self, {})
  self.hooks.policies:add_constraint(constraint)
  return constraint
end

---@param constraint roost.Constraint  as `add_constraint` gave it
function Plan:remove_constraint(constraint)
  if not (self.hooks and self.hooks.policies:remove_constraint(constraint)) then
    refuse("remove_constraint", "one of the plan's constraints", constraint)
  end
end

--- The constraints that are asked about a primitive, in the order in which they were added.
---@param primitive string|roost.Resource
---@return roost.Constraint[]
function Plan:constraints_of(primitive)
  primitive = primitive_for(self, "constraints_of", primitive)
  return self.hooks and self.hooks.policies:constraints_of(primitive) or {}
end

--- The answer of a verb, "place" or "scores", in one of the profile's formats or as "json".
---@param verb string
---@param name string
---@return string
function Plan:format(verb, name)
  return self.cluster.scripts.format(self, verb, name)
end

--- What really runs where once the cluster has reacted.
---@return roost.Result
function Plan:outcome()
  if not self.result then
    local outcome = self.profile:find("outcome") or require("roost.result").as_assigned
    self.result = outcome(self)
  end
  return self.result
end

return Plan
