--- The resources of a plan: one for each definition, and for each instance, with the state that planning changes.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local NONE = list.NONE

local resources = {}

--- A list that starts as the shared empty one is replaced when it grows, not changed.
---@class (partial) roost.Resource: roost.Definition
---@field definition roost.Definition
---@field top roost.Resource  its outermost ancestor, short of a bundle
---@field number? integer  of an instance, or of a bundle's container
---@field orphan? boolean  only the status knows it
---@field container? roost.Resource
---@field fillers? roost.Resource[]  those whose container it is
---@field remote_node? roost.Node  of a connection
---@field replica? roost.Replica  of a bundle's container
---@field replicas roost.Replica[]  of a bundle
---@field inner? roost.Resource  a bundle's clone
--- From the status:
---@field role integer
---@field next_role integer  Unknown until something decides
---@field stopped_by? any  what made the next role Stopped, if not `target-role`: a failure, a node or a colocation
---@field active roost.Node[]
---@field probed? boolean  some node knows whether it runs
---@field troubled boolean  something other than plain success has been recorded of it
---@field failed? boolean
---@field failure? roost.Entry  the latest that counts
---@field must_stop? boolean
---@field blocked? boolean
---@field failure_ignored? boolean
---@field start_pending? boolean
---@field pending_node? roost.Node
---@field history_name? string
---@field partial_source? roost.Node  of a live migration that is under way
---@field partial_target? roost.Node
---@field dangling? roost.Node[]  sources of a migration that still need a stop
---@field lock_node? roost.Node
---@field required_stops? roost.Node[]
---@field required_demotes? roost.Node[]
---@field clearing? table<roost.Node, true>  where its fail count is about to be erased
--- From the constraints:
---@field locations roost.Location[]  the last in the document first
---@field primaries roost.Colocation[]
---@field dependents roost.Colocation[]
---@field with_zero? table<string, roost.Colocation[]>  the same two lists, with the colocations of score 0
---@field tickets? roost.TicketDependency[]
---@field exclusive? boolean  it has `resource-discovery=exclusive` somewhere
---@field exclusive_on? roost.Set
---@field never_on? roost.Set  `resource-discovery=never`
--- From placement:
---@field placed boolean
---@field in_progress boolean
---@field on_path boolean
---@field chosen_score? roost.Score
---@field decision? string  how a primitive's node was settled
---@field turn? integer  with the journal: its place in the order of placing
---@field mark? integer  with the journal: its row's, when it was decided
---@field promotion_score? roost.Score
---@field counts? table<roost.Node, integer>  how many instances each node has been given
---@field full? roost.Set  the nodes that can take no more
---@field ranking? boolean  a clone's promotion scores are being summed
---@field hosts? roost.Hosts

---@class roost.Replica
---@field container roost.Resource
---@field address? roost.Resource
---@field connection? roost.Resource
---@field instance? roost.Resource
---@field node? roost.Node

---@class (partial) roost.Plan
---@field has_guests? boolean

local BUNDLE_SCORE = 500
local BUNDLE = { kind = "bundle" }

---@param resource roost.Resource
---@param visit fun(resource: roost.Resource)
function resources.walk(resource, visit)
  visit(resource)
  local children = resource.children
  for i = 1, #children do
    resources.walk(children[i], visit)
  end
end

--- For each kind: makes the children.
---@type table<string, fun(plan: roost.Plan, resource: roost.Resource, suffix: string?)>
local populate = {}

---@param plan roost.Plan
---@param definition roost.Definition
---@param parent? roost.Resource
---@param suffix? string  the `:N` of an instance
---@return roost.Resource
function resources.new(plan, definition, parent, suffix)
  local resource = setmetatable({
    id = suffix and definition.name .. suffix or definition.name,
    kind = definition.kind,
    parent = parent or false,
    top = false,
    children = NONE,
    siblings = NONE,
    row = plan.space:row(),
    role = roles.STOPPED,
    next_role = definition.target_role,
    active = NONE,
    locations = NONE,
    primaries = NONE,
    dependents = NONE,
    placed = false,
    in_progress = false,
    on_path = false,
    troubled = false,
  }, definition)
  resource.top = parent and parent.kind ~= "bundle" and parent.top or resource
  plan.by_id[resource.id] = plan.by_id[resource.id] or resource
  if definition.is_fence_device then
    plan.has_fence_device = true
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
  for _, member in ipairs(group.parts) do
    resources.new(plan, member, group, suffix)
  end
end

---@param resource roost.Resource
local function make_anonymous(resource)
  resource.unique = false
end

--- Adds the next instance to a clone. One past `clone-max` is an orphan.
---@param plan roost.Plan
---@param clone roost.Resource
---@return roost.Resource
function resources.add_instance(plan, clone)
  local number, previous = #clone.children, clone.children[#clone.children]
  local instance = resources.new(plan, clone.parts[1], clone, ":" .. number)
  instance.number = number
  for i = 0, #instance.children do
    local part = instance.children[i] or instance
    part.siblings, part.orphan = clone.children, number >= clone.total or nil
  end
  if previous and clone.made_anonymous then
    resources.walk(clone.made_anonymous == "at once" and instance or previous, make_anonymous)
  end
  return instance
end

function populate.clone(plan, clone)
  for _ = 1, math.max(clone.total, 1) do
    resources.add_instance(plan, clone)
  end
end

--- Makes a replica's node, which only its own instance may use.
---@param plan roost.Plan
---@param bundle roost.Resource
---@param replica roost.Replica
---@param name string
local function add_bundle_node(plan, bundle, replica, name)
  local node, instance = plan.nodes_by_name[name:lower()], replica.instance --[[@as roost.Resource]]
  for _, earlier in ipairs(node.exists and plan.resources or NONE) do
    resources.walk(earlier, function(resource)
      resource.row:add(node, -INFINITY, BUNDLE)
    end)
  end
  nodes.admit(plan, node)
  nodes.set_base(plan, node, -INFINITY)
  plan.ordinary:remove(node)
  replica.node, node.replica = node, replica
  instance.row, instance.exclusive, instance.exclusive_on = plan.space:row(), true, plan.space:set({ node })
  instance.row:put(node, BUNDLE_SCORE, BUNDLE)
  bundle.inner.row:put(node, -INFINITY, BUNDLE)
end

function populate.bundle(plan, bundle)
  local containers = {}
  bundle.replicas, bundle.inner = {}, bundle.parts[1] and resources.new(plan, bundle.parts[1], bundle)
  bundle.children = {} -- the inner clone is read first, but listed last
  for i, parts in ipairs(bundle.replica_definitions) do
    local replica = { container = resources.new(plan, parts.container, bundle) } ---@type roost.Replica
    replica.container.number, replica.container.replica, replica.container.siblings = i - 1, replica, containers
    replica.address = parts.address and resources.new(plan, parts.address, bundle)
    if parts.connection then
      replica.instance = bundle.inner.children[i]
      add_bundle_node(plan, bundle, replica, parts.connection.name)
      replica.connection = resources.new(plan, parts.connection, bundle)
      resources.connect(replica.connection, replica.node)
      local remote = list.filter(plan.nodes, function(node)
        return node.remote
      end)
      replica.connection.row:ban(plan.space:set(remote), plan:cause("remote-node", replica.connection))
    end
    bundle.replicas[i], containers[i] = replica, replica.container
  end
  bundle.children[#bundle.children + 1] = bundle.inner
end

---@param connection roost.Resource
---@param node roost.Node
function resources.connect(connection, node)
  connection.remote_node, node.connection = node, connection
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param container roost.Resource?
function resources.contain(plan, resource, container)
  if container and container ~= resource then
    resource.container, container.fillers = container, list.join(container.fillers or NONE, { resource })
    plan.has_guests = plan.has_guests or resource.remote_node ~= nil
  end
end

--- The node that counts as the one where a resource runs now.
---@param resource roost.Resource
---@param active? roost.Node[]  to choose from, if not its own active nodes
---@return roost.Node?
function resources.current_node(resource, active)
  active = active or resource.active
  if active[2] and resource.partial_source then
    return active[list.find(active, resource.partial_source) or 1]
  elseif active[2] and not resource.needs_fencing then
    for _, node in ipairs(active) do
      if node.online and not node.unclean then
        return node
      end
    end
  end
  return active[1]
end

--- Whether a resource or any of its members has a flag.
---@param resource roost.Resource
---@param flag "blocked"|"failed"
---@return boolean
function resources.any(resource, flag)
  local found = resource[flag] or false
  for i = 1, #resource.children do
    found = found or resources.any(resource.children[i], flag)
  end
  return found
end

---@param plan roost.Plan
function resources.create(plan)
  local has_priorities = false
  for i, definition in ipairs(plan.config.resources) do
    local resource = resources.new(plan, definition)
    local node = definition.is_connection and nodes.find(plan, resource.id)
    if node then
      resources.connect(resource, node)
    end
    plan.resources[i], has_priorities = resource, has_priorities or definition.priority ~= 0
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
