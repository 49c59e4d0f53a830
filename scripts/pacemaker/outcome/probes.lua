--- What is still to be probed where, and what has to wait for that or for unfencing.
local nodes = require("roost.pacemaker.nodes")
local values = require("roost.cib.values")

local probes = {}

---@alias roost.ProbeWait { node: roost.pacemaker.Node, probed: roost.pacemaker.Resource }

---@class (partial) roost.Transition
---@field unprobed table<roost.pacemaker.Resource, roost.ProbeWait>  these wait for a pending node
---@field unfenced table<roost.pacemaker.Node, true>

--- The one instance that is asked for an anonymous clone.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource
local function spokesman(plan, clone, node)
  local assigned
  for _, instance in ipairs(clone.children) do
    if node.status.known[instance] then
      return instance
    end
    assigned = assigned or plan:node_of(instance) == node and instance
  end
  return assigned or clone.children[1]
end

---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function needs_probe(primitive, node)
  if
    node.status.known[primitive]
    or primitive.orphan
    or (primitive.container and not primitive.definition.is_connection)
  then
    return false
  elseif node.definition.remote and (primitive.is_fence_device or primitive.definition.is_connection) then
    return false
  elseif primitive.placement.exclusive or primitive.top.placement.exclusive then
    return primitive.placement.exclusive_on ~= nil and primitive.placement.exclusive_on:has(node)
  end
  return not (primitive.placement.never_on and primitive.placement.never_on:has(node))
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param found roost.pacemaker.Resource[]
local function collect(plan, resource, node, found)
  if resource.kind == "primitive" then
    found[#found + 1] = needs_probe(resource, node) and resource or nil
  elseif resource.kind == "clone" and resource.definition.bundled then
    return
  elseif resource.kind == "clone" and not resource.unique then
    collect(plan, spokesman(plan, resource, node), node, found)
  else
    for _, child in ipairs(resource.children) do
      collect(plan, child, node, found)
    end
  end
end

--- The primitives that are to be probed on a node.
---@param transition roost.Transition
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource[]
function probes.on(transition, node)
  local plan, found = transition.plan, {}
  local may_opt_out = nodes.container_of(node) or (node.definition.remote and plan.config.options.fencing)
  local opts_out = may_opt_out and values.boolean(node.attributes["resource-discovery-enabled"]) == false
  if plan.config.options.startup_probes and not opts_out then
    for _, resource in ipairs(plan.resources) do
      collect(plan, resource, node, found)
    end
  end
  return found
end

---@param resource roost.pacemaker.Resource
---@return boolean
local function is_active(resource)
  for _, member in ipairs(resource.children) do
    if member.active[1] then
      return true
    end
  end
  return resource.active[1] ~= nil
end

--- A pending node cannot answer a probe, and nothing starts that might be running there already.
---@param transition roost.Transition
---@param node roost.pacemaker.Node
local function wait_for(transition, node)
  local plan, unprobed = transition.plan, transition.unprobed
  local spares_active, done = plan.switches.probes_hold_inactive_instances, {}
  for _, probed in ipairs(probes.on(transition, node)) do
    local top, wait = probed.top, { node = node, probed = probed }
    if top.kind ~= "clone" then
      unprobed[probed] = not probed.active[1] and wait or nil
    elseif not done[top] and (spares_active or not probed.active[1]) then
      done[top] = true
      for _, instance in ipairs(top.children) do
        for _, primitive in ipairs(spares_active and is_active(instance) and {} or plan:primitives(instance)) do
          unprobed[primitive] = wait
        end
      end
    end
  end
end

---@param primitive roost.pacemaker.Resource
---@return boolean
function probes.needs_unfencing(primitive)
  return primitive.is_fence_device or primitive.definition.requires == "unfencing"
end

---@param transition roost.Transition
---@param node roost.pacemaker.Node
---@return boolean
local function is_unfenced(transition, node)
  if
    node.placement.shutting_down
    or (node.attributes["#node-unfenced"] or "0") ~= "0"
    or not nodes.can_fence(transition.plan, node)
  then
    return false
  end
  for _, primitive in ipairs(transition.primitives) do
    if primitive.node == node and not primitive.placement.blocked and probes.needs_unfencing(primitive) then
      return true
    end
  end
  for _, primitive in ipairs(probes.on(transition, node)) do
    if probes.needs_unfencing(primitive) then
      return true
    end
  end
  return false
end

---@param transition roost.Transition
---@return roost.pacemaker.Node[] unfenced
function probes.survey(transition)
  local plan, unfenced = transition.plan, {}
  transition.unprobed, transition.unfenced = {}, {}
  for _, node in ipairs(plan.nodes) do
    if node.placement.online and not transition.unclean[node] then
      if node.status.pending then
        wait_for(transition, node)
      end
      if plan.config.uses_unfencing and not nodes.container_of(node) and is_unfenced(transition, node) then
        unfenced[#unfenced + 1], transition.unfenced[node] = node, true
      end
    end
  end
  return unfenced
end

return probes
