--- A plan is one run of a profile over a cluster: its nodes, its resources with their rows, and where each went.
local core = require("roost.core")
local fault = require("roost.fault")

--- A profile may keep more on a plan, a node or a resource, in classes of its own. Only it reads those fields.

---@class roost.Node
---@field name string
---@field attributes table<string, string>
---@field capacity roost.Amounts  what it offers when empty
---@field index integer  its place in the plan's space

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
---@field begin? fun(plan: roost.Plan)  before anything is placed
---@field scores? fun(plan: roost.Plan, stage: string, resource: roost.Resource)  `stage` is the kind being placed
---@field promotion? fun(plan: roost.Plan, instance: roost.Resource, node: roost.Node?, score: integer)
---@field assigned? fun(plan: roost.Plan, resource: roost.Resource, node: roost.Node)

---@class roost.Plan
---@field cluster roost.Cluster
---@field profile roost.Profile
---@field options roost.PlanOptions
---@field journal boolean
---@field choices roost.Choices  only with the journal
---@field observer roost.Observer
---@field hooks? roost.Hooks  the policies, if there are any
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

--- Fixes the nodes that rows can hold. A profile calls it once, before it makes a row. No node is usable yet.
---@param nodes roost.Node[]
---@param dimensions string[]  of capacity
---@param hashes? integer[]
function Plan:use_nodes(nodes, dimensions, hashes)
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
---@param resource? roost.Resource
---@return roost.Resource[]
function Plan:primitives(resource)
  local found = {}
  if resource then
    collect_primitives(resource, found)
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
  return self.by_id[id] or self.by_id[id .. ":0"]
end

--- The resource with this id. The plain id of what is cloned stands for its clone.
---@param id string|roost.Resource
---@return roost.Resource
function Plan:resource(id)
  if type(id) == "table" then
    return id
  end
  local resource = self:find(tostring(id))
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

---@param name string
---@return roost.Node
function Plan:node(name)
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
  local resource = type(id) == "table" and id or self:resource(id)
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
