--- Probes: each primitive is looked for on each node that does not know yet whether it runs there.
local Action = require("roost.pacemaker.actions.action")
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local parts = require("roost.pacemaker.actions.parts")
local remote = require("roost.pacemaker.actions.remote")
local request = require("roost.pacemaker.actions.request")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local probes = {}

local PROBE, UNPROBED, ORPHAN = { kind = "probe" }, { kind = "unprobed" }, { kind = "orphan" }

---@type table<string, fun(graph: roost.ActionGraph, state: roost.ResourceState, node: roost.pacemaker.Node): any>
local probe = {}

---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function is_exclusive_on(resource, node)
  local named = resource.placement.exclusive_on
  return named ~= nil and named:has(node)
end

---@param resource roost.pacemaker.Resource
---@return boolean
local function provides_guest(resource)
  return list.any(resource.fillers or list.NONE, function(filler)
    return filler.definition.is_connection
  end)
end

--- A bundle's node is closed to probes when its replica is read. If `nodes` lists it too, the addresses that the bundle
--- has by then know it already, and Pacemaker forgets to close it to them.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param own roost.Replica  that of the node
---@return boolean
local function is_earlier_address(graph, resource, own)
  if own.has_listed_node and graph.plan.config.options.symmetric then
    for i = 1, own.container.number + 1 do
      if own.container.parent.replicas[i].address == resource then
        return true
      end
    end
  end
  return false
end

---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function may_probe(graph, resource, node)
  local is_connection, placement = resource.definition.is_connection, resource.placement
  if resource.orphan or (resource.container and not is_connection) then
    return false
  elseif node.definition.remote and (resource.is_fence_device or is_connection) then
    return false
  elseif nodes.container_of(node) and provides_guest(resource) then
    return false
  elseif placement.exclusive or resource.top.placement.exclusive then
    return is_exclusive_on(resource, node)
  elseif node.replica and not is_earlier_address(graph, resource, node.replica) then
    return is_exclusive_on(resource, node)
  end
  return is_exclusive_on(resource, node) or not (placement.never_on and placement.never_on:has(node))
end

--- Nothing is probed in a guest that is down, or is about to be. The resource waits for that to be certain instead.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@return boolean
local function awaits_container(graph, state, node)
  local resource = nodes.container_of(node)
  if not resource then
    return false
  end
  local container, top, guest = graph.states[resource], graph.states[state.resource.top], graph.nodes[node]
  if container.role == roles.STOPPED then
    if container.node and not container.node.status.known[resource] then
      graph:order(container, "monitor", top, "start", flag.PLAIN, PROBE)
    end
    return true
  end
  local is_leaving = container.next_role == roles.STOPPED
    or (container.node and not list.find(resource.active, container.node))
  if guest.needs_reset or guest.unclean or resource.placement.failed or is_leaving then
    graph:order(container, "stop", top, "start", flag.PLAIN, PROBE)
    return true
  end
  return false
end

--- Whose start waits for the probe: the primitive's, or that of its whole clone.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@return roost.ResourceState
local function waiter_of(graph, state)
  local resource = state.resource
  local is_device = resource.is_fence_device and graph.plan.config.uses_unfencing
  if resource.top.kind ~= "clone" or (is_device and not graph.switches.cloned_devices_wait_together) then
    return state
  end
  return graph.states[resource.top]
end

function probe.primitive(graph, state, node)
  local resource = state.resource
  if node.status.known[resource] or not may_probe(graph, resource, node) or awaits_container(graph, state, node) then
    return nil
  end
  local action = request.action(graph, state, "monitor", node, UNPROBED)
  Action.make_required(action, UNPROBED) -- even if it is unmanaged
  graph.has_probes = true
  fence.await_unfencing(graph, action, node, flag.PLAIN)
  local waiter = waiter_of(graph, state)
  local maybe_inactive = graph.switches.probes_hold_inactive_instances and waiter.resource or resource
  local flags = flag.PLAIN
  if not action.runnable and not maybe_inactive.active[1] then
    flags = flags | flag.GATES
  end
  graph:order(action, nil, waiter, "start", flags, PROBE)
  if waiter.reloading then
    graph:order(action, nil, waiter, request.reload_task(graph), flag.PLAIN, PROBE)
  end
  return action
end

function probe.group(graph, group, node)
  for _, part in ipairs(group.parts) do
    probe[part.kind](graph, part, node)
  end
end

--- The one instance that is asked for an anonymous clone.
---@param clone roost.ResourceState
---@param node roost.pacemaker.Node
---@return roost.ResourceState
local function instance_for(clone, node)
  local known, instances = node.status.known, clone.parts
  for i = 1, #instances do
    if known[instances[i].resource] then
      return instances[i]
    end
  end
  return list.first(instances, function(instance)
    return parts.chosen_node(instance) == node
  end) or instances[1]
end

function probe.clone(graph, clone, node)
  local is_excluded = clone.resource.placement.exclusive and not is_exclusive_on(clone.resource, node)
  if not (is_excluded and graph.switches.orders_all_instances) then
    parts.sort_by_number(clone)
  end
  if is_excluded then
    return
  elseif clone.resource.unique then
    probe.group(graph, clone, node)
  else
    local instance = instance_for(clone, node)
    probe[instance.kind](graph, instance, node)
  end
end

function probe.bundle(graph, bundle, node)
  local states = graph.states
  for _, replica in ipairs(bundle.resource.replicas) do
    local container = states[replica.container]
    if replica.address then
      probe.primitive(graph, states[replica.address], node)
    end
    if replica.node == node then
      probe.primitive(graph, states[replica.instance], node)
    end
    if probe.primitive(graph, container, node) and bundle.resource.definition.node_limit == 1 then
      for _, other in ipairs(bundle.instances) do
        if other ~= container then
          graph:order(container, "monitor", other, "start", flag.PLAIN | flag.SAME_NODE, PROBE)
        end
      end
    end
    local inner_probe = replica.connection and probe.primitive(graph, states[replica.connection], node)
    if inner_probe then
      graph:order(container, "start", inner_probe, nil, flag.INNER_PROBE, PROBE)
    end
  end
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean
local function has_opted_out(graph, node)
  local may_opt_out = nodes.container_of(node) or (node.definition.remote and graph.plan.config.options.fencing)
  local setting = node.attributes["resource-discovery-enabled"]
  return may_opt_out and node.status.history_read and setting ~= nil and not values.is_true(setting) or false
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
local function probe_node(graph, node)
  local host, is_complete = graph.nodes[node], node.attributes.probe_complete
  if not host.online then
    if node.connection and not node.connection.container and remote.prospect_of(graph, node) == "lost" then
      fence.schedule(graph, node, "the connection is unrecoverable")
    end
  elseif host.unclean or has_opted_out(graph, node) then
    return
  elseif is_complete and not values.is_true(is_complete) and not graph.switches.ignores_probe_complete then
    graph:add(nil, "probe_again", node, UNPROBED)
  else
    local known, tops = node.status.known, graph.busy
    for i = 1, #tops do
      local state = tops[i]
      if not (known[state.resource] and state.kind == "primitive") then
        probe[state.kind](graph, state, node)
      end
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function clear_orphan(graph, state)
  for _, node in ipairs(graph.plan.nodes) do
    if graph.nodes[node].online and graph:has_fail_count(state.resource, node) then
      local clearing = request.action(graph, state, "clear_failcount", node, ORPHAN)
      graph:order(clearing, nil, state, "stop", flag.PLAIN, ORPHAN)
    end
  end
end

---@param graph roost.ActionGraph
function probes.add_actions(graph)
  local options = graph.plan.config.options
  if options.startup_probes then
    for _, node in ipairs(graph.plan.nodes) do
      probe_node(graph, node)
    end
  end
  for _, state in ipairs(graph.busy) do
    if state.resource.orphan and options.stop_orphans then
      clear_orphan(graph, state)
    end
  end
end

--- Whether it is certain that nothing in a resource will be probed on some nodes.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param hosts roost.pacemaker.Node[]
---@return boolean
local function is_settled(graph, state, hosts)
  local resource, all = state.resource, state.parts
  local needs_one_probe = state.kind == "clone" and not resource.unique and all[1] and all[1].kind == "primitive"
  if state.kind == "primitive" or needs_one_probe then -- such a clone is known where any of its instances is
    local unknown = {}
    for i = 1, #hosts do
      if not hosts[i].status.known[resource] then
        unknown[#unknown + 1] = hosts[i]
      end
    end
    hosts = unknown
  end
  if not hosts[1] then
    return true
  elseif state.kind == "primitive" then
    return not list.any(hosts, function(node)
      return may_probe(graph, resource, node)
    end)
  end
  for i = 1, #all do
    if not is_settled(graph, all[i], hosts) then
      return false
    end
  end
  return true
end

--- The outermost resources in which something may have to be probed.
---@param graph roost.ActionGraph
---@return roost.ResourceState[]
function probes.unsettled(graph)
  if not graph.plan.config.options.startup_probes then
    return list.NONE
  end
  local online = list.filter(graph.plan.nodes, function(node)
    return node.placement.online
  end)
  return list.filter(graph.tops, function(state)
    return not is_settled(graph, state, online)
  end)
end

return probes
