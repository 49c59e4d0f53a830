--- The constraints that nobody writes: members stay together, and what is in a container stays with it.
local INFINITY = require("roost.core").INFINITY
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local list = require("roost.list")

local implicit = {}

--- A bundle's connection would rather be with its container, but can run elsewhere.
local BUNDLE_CONNECTION_SCORE = 10000

--- The connection to the node that a container provides: the container itself, or else the first connection in it.
---@param container roost.pacemaker.Resource
---@return roost.pacemaker.Resource?
local function connection_of(container)
  if container.definition.is_connection then
    return container
  end
  for _, filler in ipairs(container.fillers) do
    if filler.definition.is_connection then
      return filler
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param remote roost.Set
local function constrain_primitive(plan, resource, remote)
  local takes_room = resource.needs ~= list.NONE and plan.config.options.strategy ~= "default"
  if takes_room or resource.definition.requires == "unfencing" then
    resource.placement.first_nodes = resource.row:nodes()
  end
  local container = resource.container
  local connection = container and not resource.definition.is_connection and connection_of(container)
  if connection then
    resource.row:restrict(plan.space:set({ connection.remote_node }), plan:cause("container", resource))
  elseif container and resource.definition.is_connection and resource.definition.bundled then
    colocation_lists.imply(plan, resource, container, BUNDLE_CONNECTION_SCORE, true)
  elseif container then
    if resource.definition.is_connection then
      container.row:ban(remote, plan:cause("remote-node", container))
    end
    colocation_lists.imply(plan, resource, container, INFINITY, true)
  end
  if resource.definition.is_connection or resource.is_fence_device then
    resource.row:ban(remote, plan:cause("remote-node", resource))
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param remote roost.Set
local function constrain(plan, resource, remote)
  if resource.kind == "primitive" then
    if resource.placement.managed then
      constrain_primitive(plan, resource, remote)
    end
    return
  end
  local children = resource.children
  for i, child in ipairs(children) do
    constrain(plan, child, remote)
    local previous = children[i - 1]
    if previous and resource.definition.collocated then
      colocation_lists.imply(plan, child, previous, INFINITY, child.definition.critical)
    elseif previous and previous.replica and previous.replica.address == child then
      colocation_lists.imply(plan, child, previous, INFINITY, true)
    end
  end
end

---@param plan roost.pacemaker.Plan
function implicit.add(plan)
  local remote = plan.space:set(list.filter(plan.nodes, function(node)
    return node.connection
  end))
  for _, resource in ipairs(plan.resources) do
    constrain(plan, resource, remote)
  end
end

return implicit
