--- Which nodes count as the same place in a colocation.
local nodes = require("roost.pacemaker.nodes")

local same_place = {}

--- The nodes in classes by an attribute, as a resource sees them. For some resources a guest or bundle node stands for
--- the node that its container was given.
---@param plan roost.pacemaker.Plan
---@param attribute string
---@param resource roost.pacemaker.Resource
---@return roost.Partition
function same_place.partition(plan, attribute, resource)
  local own = plan.partitions[attribute] or plan:partition(attribute)
  if not (plan.status.has_guests and plan.switches.host_values) then
    return own
  end
  local all_guests = resource.definition.targets_host
  if not (all_guests or (resource.definition.bundled and resource.top.kind == "clone")) then
    return own
  end
  local key = (all_guests and "guests " or "bundles ") .. attribute
  if not plan.placement.host_partitions[key] then
    local classes = {}
    for index, node in ipairs(plan.space_nodes) do
      local container = nodes.container_of(node)
      local holder = node ---@type roost.pacemaker.Node?
      if container and (all_guests or node.replica) then
        holder = container.node
      end
      classes[index] = holder and own:class_of(holder) or 0
    end
    plan.placement.host_partitions[key] = plan.space:partition(classes)
  end
  return plan.placement.host_partitions[key]
end

--- The nodes that are, for `resource`, the same place as `node` is for `other`.
---@param plan roost.pacemaker.Plan
---@param attribute string
---@param resource roost.pacemaker.Resource
---@param other roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Set
function same_place.nodes(plan, attribute, resource, other, node)
  return same_place.partition(plan, attribute, resource):peers_of(node, same_place.partition(plan, attribute, other))
end

return same_place
