--- The orderings that nobody writes: within a primitive, a group, a clone and a bundle.
local fence = require("roost.pacemaker.actions.fence")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local PLAIN, FORCES, GATES, BACKWARD = flag.PLAIN, flag.FORCES, flag.GATES, flag.BACKWARD
local SHOWS_FIRST, SHOWS_AFTER = flag.SHOWS_FIRST, flag.SHOWS_AFTER

local OWN, UNFENCING, LOAD = { kind = "own" }, { kind = "unfencing" }, { kind = "load" }
local CONTAINER, GROUP = { kind = "container" }, { kind = "group" }
local CLONE, BUNDLE = { kind = "clone" }, { kind = "bundle" }

---@type table<string, fun(graph: roost.ActionGraph, state: roost.ResourceState)>
local order = {}

---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function order_unfencing(graph, state)
  for _, node in ipairs(state.resource.placement.first_nodes:nodes()) do
    local unfencing = fence.request(graph, node, "on")
    graph:order(state, "stop", unfencing, nil, PLAIN | flag.SAME_NODE, UNFENCING)
    graph:order(unfencing, nil, state, "start", flag.UNFENCES | flag.SAME_NODE, UNFENCING)
  end
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Action
local function load_action(graph, node)
  local host = graph.nodes[node]
  if not host.load then
    host.load = graph:add_pseudo(nil, "load_stopped_" .. node.name, node, LOAD)
    graph.loaded:add(node)
  end
  return host.load
end

---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@return boolean
local function takes_room(graph, resource)
  local is_counted = graph.plan.config.options.strategy ~= "default" and resource.placement.first_nodes ~= nil
  return is_counted and next(resource.needs) ~= nil
end

--- Each node that a primitive is on, or could be on, has an action for its load.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
local function add_load_actions(graph, resource)
  for _, node in ipairs(resource.active) do
    load_action(graph, node)
  end
  for _, node in ipairs((resource.placement.first_nodes - graph.loaded):nodes()) do
    load_action(graph, node)
  end
end

--- What takes room on a node waits until all that leaves the node has stopped.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function order_load(graph, state)
  local first_nodes = state.resource.placement.first_nodes --[[@as roost.Set]]
  add_load_actions(graph, state.resource)
  for _, node in ipairs(state.resource.active) do
    graph:order(state, "stop", load_action(graph, node), nil, flag.LOAD, LOAD)
  end
  if state.node and first_nodes:has(state.node) then
    graph:order(load_action(graph, state.node), nil, state, "start", flag.LOAD, LOAD)
    if state.resource.status.may_migrate then
      graph:order(load_action(graph, state.node), nil, state, "migrate_to", flag.LOAD, LOAD)
    end
  end
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function leave_at_rest(graph, state)
  if state.kind == "primitive" and takes_room(graph, state.resource) then
    add_load_actions(graph, state.resource)
  end
  for _, part in ipairs(state.parts) do
    leave_at_rest(graph, part)
  end
end

---@param resource roost.pacemaker.Resource
---@return boolean
local function is_connection(resource)
  return resource.definition.is_connection
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
local function order_container(graph, state)
  local resource, outer = state.resource, state.resource.container --[[@as roost.pacemaker.Resource]]
  local container = graph.states[outer]
  if is_connection(resource) then
    graph:order(container, "monitor", state, "stop", PLAIN, CONTAINER)
  end
  if is_connection(resource) or not (is_connection(outer) or list.any(outer.fillers, is_connection)) then
    graph:order(container, "start", state, "start", FORCES | GATES, CONTAINER)
    graph:order(state, "stop", container, "stop", BACKWARD, CONTAINER)
  end
end

function order.primitive(graph, state)
  local resource = state.resource
  if not state.managed then
    return
  end
  graph:order(state, "stop", state, "start", PLAIN | FORCES | flag.RESTART, OWN)
  if resource.top.definition.promotable or state.role == roles.PROMOTED then
    graph:order(state, "demote", state, "stop", flag.DEMOTES, OWN)
    graph:order(state, "start", state, "promote", GATES, OWN)
  end
  local deletion = state.named.lrm_delete and "lrm_delete" or "delete"
  graph:order(state, deletion, state, "monitor", flag.SAME_NODE | flag.CANCELS, OWN)
  if resource.placement.first_nodes and resource.definition.requires == "unfencing" then
    order_unfencing(graph, state)
  end
  if takes_room(graph, resource) then
    order_load(graph, state)
  end
  if resource.container then
    order_container(graph, state)
  end
end

--- A member's actions lie between the group's opening and closing ones.
---@param graph roost.ActionGraph
---@param group roost.ResourceState
---@param member roost.ResourceState
---@param is_head boolean
local function order_in_group(graph, group, member, is_head)
  local down_opening = is_head and SHOWS_FIRST | PLAIN or SHOWS_FIRST
  local down_closing = is_head and FORCES or SHOWS_AFTER
  local is_promotable = group.resource.top.definition.promotable
  if is_promotable then
    graph:order(group, "demote", member, "demote", down_opening, GROUP)
    graph:order(member, "demote", group, "demoted", down_closing, GROUP)
    graph:order(member, "promote", group, "promoted", FORCES | GATES | SHOWS_AFTER, GROUP)
    graph:order(group, "promote", member, "promote", SHOWS_FIRST, GROUP)
  end
  graph:order(group, "stop", member, "stop", down_opening, GROUP)
  graph:order(member, "stop", group, "stopped", down_closing, GROUP)
  graph:order(group, "start", member, "start", SHOWS_FIRST, GROUP)
  graph:order(member, "start", group, "running", FORCES | GATES | SHOWS_AFTER, GROUP)
  if not group.resource.definition.ordered then
    graph:order(group, "start", member, "start", FORCES | GATES | SHOWS_FIRST, GROUP)
    if is_promotable then
      graph:order(group, "promote", member, "promote", FORCES | GATES | SHOWS_FIRST, GROUP)
    end
  end
end

---@param graph roost.ActionGraph
---@param previous roost.ResourceState
---@param member roost.ResourceState
---@param last_active? roost.ResourceState
local function order_after_member(graph, previous, member, last_active)
  local follows_gap = member.resource.active[1] and not previous.resource.active[1]
  graph:order(previous, "start", member, "start", FORCES | GATES, GROUP)
  graph:order(member, "stop", previous, "stop", PLAIN | flag.RESTART, GROUP)
  if follows_gap and graph.switches.blocked_member_bars_earlier then
    graph:order(member, "stop", previous, "start", BACKWARD | GATES, GROUP)
  end
  if member.resource.top.definition.promotable then
    graph:order(previous, "promote", member, "promote", FORCES | GATES, GROUP)
    graph:order(member, "demote", previous, "demote", PLAIN, GROUP)
  end
  if follows_gap and last_active then
    graph:order(member, "stop", last_active, "stop", PLAIN, GROUP)
  end
end

function order.group(graph, group)
  local is_ordered = group.resource.definition.ordered or false
  graph:order(group, "stop", group, "stopped", GATES, GROUP)
  graph:order(group, "stopped", group, "start", PLAIN, GROUP)
  graph:order(group, "start", group, "running", GATES, GROUP)
  local previous, last_active
  for _, member in ipairs(group.parts) do
    order.primitive(graph, member)
    order_in_group(graph, group, member, is_ordered and not previous)
    if is_ordered and previous then
      order_after_member(graph, previous, member, last_active)
    end
    previous = member
    if member.resource.active[1] then
      last_active = member
    end
  end
  if is_ordered and previous and not graph.switches.plain_group_stop then
    graph:order(group, "stop", previous, "stop", FORCES, GROUP)
    graph:order(previous, "stop", group, "stopped", PLAIN, GROUP)
    if group.resource.top.definition.promotable then
      graph:order(group, "demote", previous, "demote", FORCES, GROUP)
      graph:order(previous, "demote", group, "demoted", PLAIN, GROUP)
    end
  end
end

local ROLE_CHANGES = {
  { "stopped", "start" },
  { "stopped", "promote" },
  { "demoted", "stop" },
  { "demoted", "start" },
  { "demoted", "promote" },
  { "running", "promote" },
  { "demote", "demoted" },
}

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param origin roost.EdgeOrigin
local function order_role_changes(graph, state, origin)
  for _, tasks in ipairs(ROLE_CHANGES) do
    graph:order(state, tasks[1], state, tasks[2], PLAIN, origin)
  end
end

---@alias roost.RoleChange { task: string, closing: string, opening_flags: integer, closing_flags: integer }

local PROMOTION = { task = "promote", closing = "promoted", opening_flags = PLAIN, closing_flags = PLAIN }
local DEMOTION = { task = "demote", closing = "demoted", opening_flags = SHOWS_FIRST, closing_flags = SHOWS_AFTER }

--- Puts an instance's task between the clone's opening and closing actions.
--- The order of the two matters: ordering a missing action before another adds a placeholder, which later ones find.
---@param graph roost.ActionGraph
---@param clone roost.ResourceState
---@param instance roost.ResourceState
---@param change roost.RoleChange
local function enclose(graph, clone, instance, change)
  local task = change.task
  if graph.switches.opening_before_closing then
    graph:order(clone, task, instance, task, change.opening_flags, CLONE)
    graph:order(instance, task, clone, change.closing, change.closing_flags, CLONE)
  else
    graph:order(instance, task, clone, change.closing, change.closing_flags, CLONE)
    graph:order(clone, task, instance, task, change.opening_flags, CLONE)
  end
end

---@param graph roost.ActionGraph
---@param clone roost.ResourceState
---@param instance roost.ResourceState
---@param previous? roost.ResourceState
---@param is_ordered boolean
local function order_instance_roles(graph, clone, instance, previous, is_ordered)
  graph:order(instance, "demote", instance, "promote", PLAIN, CLONE)
  enclose(graph, clone, instance, PROMOTION)
  if is_ordered and previous then
    graph:order(previous, "promote", instance, "promote", PLAIN, CLONE)
  elseif is_ordered and not graph.switches.opening_before_closing then
    graph:order(clone, "start", instance, "start", PLAIN, CLONE)
  end
  enclose(graph, clone, instance, DEMOTION)
  if is_ordered and previous then
    graph:order(instance, "demote", previous, "demote", PLAIN, CLONE)
  end
end

---@param graph roost.ActionGraph
---@param earlier roost.ResourceState
---@param later roost.ResourceState
local function order_instances(graph, earlier, later)
  graph:order(earlier, "start", later, "start", PLAIN, CLONE)
  graph:order(later, "stop", earlier, "stop", PLAIN, CLONE)
end

---@param graph roost.ActionGraph
---@param clone roost.ResourceState
---@param instance roost.ResourceState
local function order_in_clone(graph, clone, instance)
  order[instance.kind](graph, instance)
  graph:order(clone, "start", instance, "start", GATES | SHOWS_FIRST, CLONE)
  graph:order(instance, "start", clone, "running", SHOWS_AFTER, CLONE)
  graph:order(clone, "stop", instance, "stop", SHOWS_FIRST, CLONE)
  graph:order(instance, "stop", clone, "stopped", SHOWS_AFTER, CLONE)
end

function order.clone(graph, clone)
  local is_promotable, is_ordered = clone.resource.definition.promotable, values.is_true(clone.resource.meta.ordered)
  local instances = parts.by_number(clone)
  graph:order(clone, "stopped", clone, "start", PLAIN, CLONE)
  graph:order(clone, "start", clone, "running", GATES, CLONE)
  graph:order(clone, "stop", clone, "stopped", GATES, CLONE)
  if is_promotable then
    graph:order(clone, "demoted", clone, "stop", PLAIN, CLONE)
    graph:order(clone, "running", clone, "promote", GATES, CLONE)
  end
  for i, instance in ipairs(instances) do
    if instance.is_at_rest then
      leave_at_rest(graph, instance)
    else
      order_in_clone(graph, clone, instance)
    end
    if is_ordered and graph.switches.orders_all_instances then
      for later = i + 1, #instances do
        order_instances(graph, instance, instances[later])
      end
    elseif is_ordered and i > 1 then
      order_instances(graph, instances[i - 1], instance)
    end
  end
  if is_promotable then
    order_role_changes(graph, clone, CLONE)
    for i, instance in ipairs(instances) do
      order_instance_roles(graph, clone, instance, instances[i - 1], is_ordered)
    end
  end
end

---@param graph roost.ActionGraph
---@param bundle roost.ResourceState
---@param replica roost.Replica
local function order_replica(graph, bundle, replica)
  local container, address = graph.states[replica.container], graph.states[replica.address]
  order.primitive(graph, container)
  graph:order(bundle, "start", container, "start", GATES | SHOWS_FIRST, BUNDLE)
  if replica.instance then
    graph:order(bundle, "stop", graph.states[replica.instance], "stop", SHOWS_FIRST, BUNDLE)
  end
  graph:order(bundle, "stop", container, "stop", SHOWS_FIRST, BUNDLE)
  graph:order(container, "start", bundle, "running", SHOWS_AFTER, BUNDLE)
  graph:order(container, "stop", bundle, "stopped", SHOWS_AFTER, BUNDLE)
  if address then
    order.primitive(graph, address)
    graph:order(address, "start", container, "start", GATES | flag.GUEST, BUNDLE)
    graph:order(container, "stop", address, "stop", BACKWARD | flag.GUEST, BUNDLE)
  end
  if replica.connection then
    order.primitive(graph, graph.states[replica.connection])
  end
end

function order.bundle(graph, bundle)
  for _, replica in ipairs(bundle.resource.replicas) do
    order_replica(graph, bundle, replica)
  end
  local inner = graph.states[bundle.resource.inner]
  if not inner then
    return
  end
  graph:order(bundle, "start", inner, "start", SHOWS_FIRST, BUNDLE)
  graph:order(inner, "running", bundle, "running", SHOWS_AFTER, BUNDLE)
  graph:order(bundle, "stop", inner, "stop", SHOWS_FIRST, BUNDLE)
  graph:order(inner, "stopped", bundle, "stopped", SHOWS_AFTER, BUNDLE)
  order.clone(graph, inner)
  if inner.resource.definition.promotable then
    order_role_changes(graph, bundle, BUNDLE)
    graph:order(bundle, "demote", inner, "demote", SHOWS_FIRST, BUNDLE)
    graph:order(inner, "demoted", bundle, "demoted", SHOWS_AFTER, BUNDLE)
    graph:order(bundle, "promote", inner, "promote", SHOWS_FIRST, BUNDLE)
    graph:order(inner, "promoted", bundle, "promoted", SHOWS_AFTER, BUNDLE)
  end
end

---@param graph roost.ActionGraph
return function(graph)
  for _, resource in ipairs(graph.plan.placement.unsorted or graph.plan.resources) do
    local state = graph.states[resource]
    if state.is_at_rest then
      leave_at_rest(graph, state)
    else
      order[state.kind](graph, state)
    end
  end
end
