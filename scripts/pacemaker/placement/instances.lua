--- The instances of a clone. A bundle's containers count as its instances.
local core = require("roost.core")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")

local instances = {}

---@param collective roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]  in their present order
function instances.of(collective)
  if collective.kind == "clone" then
    return collective.children
  end
  return collective.replicas[1].container.siblings
end

--- A container has no role of its own: the instance inside it stands for it.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource
function instances.role_holder(plan, resource)
  if resource.replica and plan.switches.container_has_instance_role then
    return resource.replica.instance or resource
  end
  return resource
end

--- The score with which an instance, or its first member that has a node, was put there.
---@param instance roost.pacemaker.Resource
---@return roost.Score
function instances.chosen_score(instance)
  for _, member in ipairs(instance.children) do
    if member.node then
      return member.placement.chosen_score
    end
  end
  return instance.placement.chosen_score
end

---@param instance roost.pacemaker.Resource
---@param amount roost.Score
---@param cause roost.Cause
function instances.add_priority(instance, amount, cause)
  instance.promotion_priority = core.add(instance.promotion_priority, amount)
  instance.placement.priority_changes = instance.placement.priority_changes or {}
  table.insert(instance.placement.priority_changes, { amount = amount, cause = cause })
end

--- Some instances that have a node.
---@class roost.Hosts
---@field instances roost.pacemaker.Resource[]
---@field nodes roost.Set
---@field first table<roost.pacemaker.Node, roost.pacemaker.Resource>  the first of them on each node
---@field last table<roost.pacemaker.Node, roost.pacemaker.Resource>

--- The instances that have a node and, if one is given, a next role.
---@param plan roost.pacemaker.Plan
---@param collective roost.pacemaker.Resource  which has been placed
---@param role? integer
---@param even_blocked? boolean
---@return roost.Hosts
function instances.hosts(plan, collective, role, even_blocked)
  local is_plain = not (role or even_blocked) and collective.kind == "clone"
  if is_plain and collective.placement.hosts then
    return collective.placement.hosts
  end
  local hosts = { instances = {}, nodes = plan.space:set(), first = {}, last = {} }
  for _, instance in ipairs(instances.of(collective)) do
    local node = plan:node_of(instance)
    local holder = instance.replica and instance.replica.instance or instance
    local has_role = not role or roles.highest(holder, "next_role") == role
    if node and has_role and (even_blocked or not resources.any(instance, "blocked")) then
      table.insert(hosts.instances, instance)
      hosts.first[node] = hosts.first[node] or instance
      hosts.last[node] = instance
      hosts.nodes:add(node)
    end
  end
  if is_plain and plan.placement.depth > 0 then -- those who ask after placement may not write to its record
    collective.placement.hosts = hosts
  end
  return hosts
end

--- The instance on the follower's node or, if it has none yet, on its best node that has one, even a banned node.
---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param collective roost.pacemaker.Resource
---@param role? integer
---@return roost.pacemaker.Resource?
function instances.partner(plan, follower, collective, role)
  local hosts = instances.hosts(plan, collective, role)
  if not (collective.kind == "bundle" and plan.switches.host_values) then
    local node = follower.node or plan.placement.chooser:best(follower.row, nil, hosts.nodes)
    if plan.observer.ranked and node and not follower.node then
      plan.observer.ranked(plan, follower, node, hosts.nodes)
    end
    return hosts.first[node]
  end
  local candidates = follower.node and { follower.node } or plan.placement.chooser:rank(follower.row)
  for _, node in ipairs(candidates) do
    local partner = hosts.first[node]
    if node.replica then
      partner = hosts.first[node.replica.container.node]
    end
    if partner then
      return partner
    end
  end
end

return instances
