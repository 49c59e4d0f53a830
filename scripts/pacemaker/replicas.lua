--- Makes the parts of a bundle: its replicas with their nodes, and its inner clone.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local resources = require("roost.pacemaker.resources")

---@class roost.Replica
---@field container roost.pacemaker.Resource
---@field address? roost.pacemaker.Resource
---@field connection? roost.pacemaker.Resource
---@field instance? roost.pacemaker.Resource
---@field node? roost.pacemaker.Node
---@field has_listed_node? boolean  the section `nodes` has its node too

local BUNDLE_SCORE = 500
local BUNDLE = { kind = "bundle" }

--- Makes a replica's node, which only its own instance may use.
---@param plan roost.pacemaker.Plan
---@param bundle roost.pacemaker.Resource
---@param replica roost.Replica
---@param name string
local function add_bundle_node(plan, bundle, replica, name)
  local node = plan.status.nodes_by_name[name:lower()]
  local instance = replica.instance --[[@as roost.pacemaker.Resource]]
  if node.exists then -- the resources that were made before this bundle have it in their rows
    replica.has_listed_node = true
    for _, earlier in ipairs(plan.resources) do
      resources.walk(earlier, function(resource)
        resource.row:add(node, -INFINITY, BUNDLE)
      end)
    end
  end
  nodes.admit(plan, node)
  nodes.set_base(plan, node, -INFINITY)
  plan.status.ordinary:remove(node)
  replica.node, node.replica = node, replica
  instance.row = plan.space:row()
  instance.row:put(node, BUNDLE_SCORE, BUNDLE)
  bundle.inner.row:put(node, -INFINITY, BUNDLE)
end

---@param plan roost.pacemaker.Plan
---@param bundle roost.pacemaker.Resource
return function(plan, bundle)
  local containers = {}
  local clone = bundle.definition.parts[1]
  bundle.replicas = {}
  bundle.inner = clone and resources.new(plan, clone, bundle)
  bundle.children = {} -- the inner clone is read first, but listed last
  for i, parts in ipairs(bundle.definition.replica_definitions) do
    local replica = { container = resources.new(plan, parts.container, bundle) } ---@type roost.Replica
    replica.container.number = i - 1
    replica.container.replica = replica
    replica.container.siblings = containers
    replica.address = parts.address and resources.new(plan, parts.address, bundle)
    if parts.connection then
      replica.instance = bundle.inner.children[i]
      add_bundle_node(plan, bundle, replica, parts.connection.name)
      replica.connection = resources.new(plan, parts.connection, bundle)
      resources.connect(replica.connection, replica.node)
      local remote = list.filter(plan.nodes, function(node)
        return node.definition.remote
      end)
      replica.connection.row:ban(plan.space:set(remote), plan:cause("remote-node", replica.connection))
    end
    bundle.replicas[i] = replica
    containers[i] = replica.container
  end
  if bundle.inner then
    table.insert(bundle.children, bundle.inner)
  end
end
