--- Questions about a resource's state that are answered from its parts.
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local parts = {}

--- The primitives in some resources, in their present order.
---@param states roost.ResourceState[]
---@param found? roost.ResourceState[]
---@return roost.ResourceState[]
function parts.primitives(states, found)
  found = found or {}
  for i = 1, #states do
    local state = states[i]
    if state.kind == "primitive" then
      found[#found + 1] = state
    else
      parts.primitives(state.parts, found)
    end
  end
  return found
end

---@param states roost.ResourceState[]
---@return roost.ResourceState[]
function parts.not_at_rest(states)
  return list.filter(states, function(state)
    return not state.is_at_rest
  end)
end

--- The primitives of a graph that are not at rest.
---@param graph roost.ActionGraph
---@return roost.ResourceState[]
function parts.busy_primitives(graph)
  return parts.not_at_rest(parts.primitives(graph.busy))
end

--- A clone's instances in the order of their numbers.
---@param clone roost.ResourceState
---@return roost.ResourceState[]
function parts.by_number(clone)
  local sorted = {}
  for _, instance in ipairs(clone.parts) do
    sorted[instance.resource.number + 1] = instance
  end
  return sorted
end

---@param clone roost.ResourceState
function parts.sort_by_number(clone)
  if not clone.is_sorted then
    clone.parts = parts.by_number(clone)
    clone.instances = clone.parts
    clone.is_sorted = true
  end
end

--- The node of a primitive, or the one that all members with a node share.
---@param state roost.ResourceState
---@return roost.pacemaker.Node?
function parts.chosen_node(state)
  local node, members = state.node, state.parts
  for i = 1, #members do
    local member = members[i]
    if node and member.node and member.node ~= node then
      return nil
    end
    node = node or member.node
  end
  return node
end

--- The one node on which a primitive, or all that is active of a group, runs.
---@param state roost.ResourceState
---@return roost.pacemaker.Node?
function parts.active_node(state)
  local only
  for _, primitive in ipairs(parts.primitives({ state })) do
    for _, node in ipairs(primitive.resource.active) do
      if only and node ~= only then
        return nil
      end
      only = node
    end
  end
  return only
end

--- The role of a primitive, or the highest in a group or clone. A bundle has none.
---@param state roost.ResourceState
---@return integer
function parts.role(state)
  if state.kind == "primitive" then
    return state.role
  end
  local highest = roles.UNKNOWN
  if state.kind ~= "bundle" then
    for _, part in ipairs(state.parts) do
      highest = math.max(highest, parts.role(part))
    end
  end
  return highest
end

--- Whether a resource is another, or is inside it.
---@param resource? roost.pacemaker.Resource
---@param outer roost.pacemaker.Resource
---@return boolean
function parts.is_within(resource, outer)
  while resource and resource ~= outer do
    resource = resource.parent
  end
  return resource == outer
end

--- A bundle's inner clone also notifies if its primitive does.
---@param resource roost.pacemaker.Resource
---@return boolean
function parts.notifies(resource)
  local definition = resource.definition
  if resource.kind == "clone" and definition.bundled and values.is_true(definition.parts[1].meta.notify) then
    return true
  end
  return resource.meta.notify ~= nil and values.is_true(resource.meta.notify)
end

return parts
