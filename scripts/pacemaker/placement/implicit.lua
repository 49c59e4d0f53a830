--- The constraints that nobody writes: members stay together, and what is in a container stays with it.
local INFINITY = require("roost.core").INFINITY
local colocations = require("roost.pacemaker.constraints.colocations")
local list = require("roost.list")

local implicit = {}

--- A bundle's connection would rather be with its container, but can run elsewhere.
local BUNDLE_CONNECTION_SCORE = 10000

--- The node that a container provides: its own if it is a connection, else that of the first connection in it.
---@param container roost.Resource
---@return roost.Resource?
local function connection_of(container)
  return container.is_connection and container
    or list.filter(container.fillers, function(filler)
      return filler.is_connection
    end)[1]
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param remote roost.Set
local function constrain_primitive(plan, resource, remote)
  local container = resource.container
  local connection = container and not resource.is_connection and connection_of(container)
  if connection then
    resource.row:restrict(plan.space:set({ connection.remote_node }), plan:cause("container", resource))
  elseif container and resource.is_connection and resource.bundled then
    colocations.imply(plan, resource, container, BUNDLE_CONNECTION_SCORE, true)
  elseif container then
    if resource.is_connection then
      container.row:ban(remote, plan:cause("remote-node", container))
    end
    colocations.imply(plan, resource, container, INFINITY, true)
  end
  if resource.is_connection or resource.is_fence_device then
    resource.row:ban(remote, plan:cause("remote-node", resource))
  end
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param remote roost.Set
local function constrain(plan, resource, remote)
  if resource.kind == "primitive" then
    return resource.managed and constrain_primitive(plan, resource, remote)
  end
  local children = resource.children
  for i, child in ipairs(children) do
    constrain(plan, child, remote)
    local previous = children[i - 1]
    if previous and resource.collocated then
      colocations.imply(plan, child, previous, INFINITY, child.critical)
    elseif previous and previous.replica and previous.replica.address == child then
      colocations.imply(plan, child, previous, INFINITY, true)
    end
  end
end

---@param plan roost.Plan
function implicit.add(plan)
  local remote = plan.space:set(list.filter(plan.nodes, function(node)
    return node.connection
  end))
  for _, resource in ipairs(plan.resources) do
    constrain(plan, resource, remote)
  end
end

return implicit
