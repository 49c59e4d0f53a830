--- The graph that the stages build. The plan is only read: what a stage can change of it is copied here first.
local NONE = require("roost.list").NONE
local foremost = require("roost.pacemaker.resources").foremost
local ordering = require("roost.pacemaker.constraints.ordering")
local tree = require("roost.tree")
local values = require("roost.cib.values")

---@class roost.ActionGraph
---@field plan roost.pacemaker.Plan
---@field switches table<string, boolean>
---@field as_simulated boolean  every input is taken to have masked passwords, as crm_simulate takes it
---@field is_whole boolean  the resources at rest have their optional actions too
---@field constraint_edges roost.Edge[]
---@field histories roost.RelevantHistory[]
---@field actions roost.pacemaker.Action[]  oldest first. Their age decides which reason Pacemaker gives
---@field orderings roost.Ordering[]
---@field states table<roost.pacemaker.Resource, roost.ResourceState>
---@field tops roost.ResourceState[]  in the order of placing
---@field busy roost.ResourceState[]  the same, without those at rest
---@field nodes table<roost.pacemaker.Node, roost.NodeState>
---@field comparisons table<string, roost.HistoryComparison>
---@field late_entries roost.LateEntry[]
---@field unverified table<roost.pacemaker.Resource, true>  masked values hide whether their parameters have changed
---@field loaded roost.Set  the nodes that have an action for their load
---@field has_probes boolean
---@field has_migrations boolean
---@field partnerless_count integer  how many instances have lost their node for lack of a partner
---@field capacity? roost.Capacity  what the nodes have left, once an instance has lost its node
---@field chooser? roost.Chooser  which ranks by that
---@field warnings string[]
---@field summary roost.TransitionSummary
---@field run roost.pacemaker.Action[]  those that happen, in an order in which they can
---@field stalled roost.pacemaker.Action[]  those of the transition that wait for ever
local Graph = {}
Graph.__index = Graph

---@class roost.NodeState
---@field online? boolean
---@field unclean? boolean
---@field needs_reset? boolean
---@field fencings table<string, roost.pacemaker.Action>  by operation
---@field load? roost.pacemaker.Action  all that leaves the node has stopped

---@class roost.ResourceState
---@field resource roost.pacemaker.Resource
---@field kind string
---@field outermost roost.ResourceState
---@field parts roost.ResourceState[]  its children, in their present order
---@field instances roost.ResourceState[]  of a clone, its parts; of a bundle, its containers
---@field role integer  of a primitive
---@field next_role integer
---@field node? roost.pacemaker.Node
---@field managed boolean
---@field actions roost.pacemaker.Action[]  oldest first
---@field named table<string, roost.pacemaker.Action[]>  the same, by name
---@field flag_changes integer  of an outermost resource: counts the changes of flags in it
---@field is_at_rest? boolean  it stays as it is, and has no start or stop, not even an optional one
---@field is_undisturbed? boolean  of an outermost resource: no edge can make one of its optional actions required
---@field start_pending? boolean
---@field partial_source? roost.pacemaker.Node
---@field partial_target? roost.pacemaker.Node
---@field migrates? boolean
---@field stops_unexpected? boolean  it is multiply active, and stays only on its node
---@field reloading? boolean
---@field has_new_parameters? boolean  they are not those that it was started with
---@field dependents? roost.Colocation[]  those with it as the primary, once they have been looked up
---@field partnerless? roost.ActionEdge  the interleaved edge that has taken its node
---@field is_sorted? boolean  of a clone: its instances are in the order of their numbers
---@field rounds? table<string, roost.NotificationRound>  of a clone that notifies
---@field doers? table<string, table<roost.pacemaker.Node, roost.ResourceState[]>>  its instances, by task and node
---@field partners? table<boolean, roost.Partners>

--- What an edge comes from: a constraint, which has an `element`, or else a rule of Pacemaker's.
---@alias roost.EdgeOrigin roost.Edge|roost.Colocation|{ kind: string }

---@class roost.ActionEdge
---@field first roost.pacemaker.Action
---@field after roost.pacemaker.Action
---@field flags integer
---@field origin roost.EdgeOrigin
---@field applied_at? integer  the count of changes at its two ends when it was last applied
---@field dead? boolean  it has no effect, but still hides a later edge like it

--- Edges that are made once all actions exist. An end with a task is a resource's state, and one without is an action.
---@class roost.Ordering
---@field first any
---@field first_task? string
---@field after any
---@field after_task? string
---@field flags integer
---@field origin roost.EdgeOrigin

---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param outermost? roost.ResourceState
---@return roost.ResourceState
local function add_state(graph, resource, outermost)
  local placement, status = resource.placement, resource.status
  ---@type roost.ResourceState
  local state = {
    resource = resource,
    kind = resource.kind,
    outermost = outermost --[[@as roost.ResourceState]],
    parts = NONE,
    instances = NONE,
    role = placement.current_role,
    next_role = placement.next_role,
    node = resource.node,
    managed = placement.managed or placement.unmanaged_by == "stonith-enabled",
    actions = {},
    named = {},
    flag_changes = 0,
  }
  state.outermost = outermost or state
  graph.states[resource] = state
  if status.start_pending or status.partial_source then
    state.start_pending = status.start_pending
    state.partial_source = status.partial_source
    state.partial_target = status.partial_target
  end
  if resource.kind ~= "primitive" then
    state.parts = {}
    for i, child in ipairs(resource.children) do
      state.parts[i] = add_state(graph, child, state.outermost)
    end
  end
  if resource.kind == "clone" then
    state.instances = state.parts
  elseif resource.kind == "bundle" then
    state.instances = {}
    for i, replica in ipairs(resource.replicas) do
      state.instances[i] = graph.states[replica.container]
    end
  end
  return state
end

---@class roost.GraphOptions
---@field as_simulated? boolean
---@field whole? boolean  take no resource to be at rest. That is slower, and gives the same transition

--- Until `follow_placement`, what is online and what is managed is as it was before anything was placed.
---@param plan roost.pacemaker.Plan
---@param options roost.GraphOptions
---@return roost.ActionGraph
function Graph.new(plan, options)
  local graph = setmetatable({
    plan = plan,
    switches = plan.switches,
    as_simulated = options.as_simulated or false,
    is_whole = options.whole or false,
    constraint_edges = ordering.edges(plan),
    histories = {},
    actions = {},
    orderings = {},
    states = {},
    tops = {},
    nodes = {},
    comparisons = {},
    late_entries = {},
    unverified = {},
    loaded = plan.space:set(),
    has_probes = false,
    has_migrations = false,
    partnerless_count = 0,
    warnings = {},
  }, Graph)
  for _, node in ipairs(plan.space_nodes) do
    graph.nodes[node] = {
      online = node.status.online,
      unclean = node.placement.unclean,
      needs_reset = node.placement.needs_reset,
      fencings = {},
    }
  end
  for i, resource in ipairs(plan.resources) do
    graph.tops[i] = add_state(graph, resource)
  end
  graph.busy = graph.tops
  return graph
end

--- From here on, what is online and what is managed is as placement has left it.
function Graph:follow_placement()
  for node, state in pairs(self.nodes) do
    state.online = node.placement.online
  end
  for resource, state in pairs(self.states) do
    state.managed = resource.placement.managed
  end
end

--- Makes an action, which is required if there is a cause.
---@param state? roost.ResourceState
---@param task string
---@param node? roost.pacemaker.Node
---@param cause? roost.FlagCause
---@param name? string
---@param interval? integer
---@return roost.pacemaker.Action
function Graph:add(state, task, node, cause, name, interval)
  local number = #self.actions + 1
  name = name or task
  local action = {
    number = number,
    resource = state and state.resource,
    state = state,
    task = task,
    interval = interval or 0,
    name = name,
    node = node,
    required = cause ~= nil,
    required_by = cause,
    runnable = true,
    inputs = NONE,
    outputs = NONE,
  }
  self.actions[number] = action
  if state then
    state.actions[#state.actions + 1] = action
    local namesakes = state.named[name]
    if namesakes then
      namesakes[#namesakes + 1] = action
    else
      state.named[name] = { action }
    end
  end
  return action
end

---@param state? roost.ResourceState
---@param task string
---@param node? roost.pacemaker.Node
---@param cause? roost.FlagCause
---@param name? string
---@return roost.pacemaker.Action
function Graph:add_pseudo(state, task, node, cause, name)
  local action = self:add(state, task, node, cause, name)
  action.pseudo = true
  return action
end

--- Makes an edge, unless there is one between the two with any of the same flags.
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@param flags integer
---@param origin roost.EdgeOrigin
---@return roost.ActionEdge?
function Graph:link(first, after, flags, origin)
  if first == after then
    table.insert(self.warnings, ("the %s of %s is ordered after itself"):format(first.task, first.resource.id))
    return nil
  end
  local outputs, inputs = first.outputs, after.inputs
  local fewer = #outputs < #inputs and outputs or inputs -- an edge between the two would be in both
  for i = 1, #fewer do
    local edge = fewer[i]
    if edge.first == first and edge.after == after and edge.flags & flags ~= 0 then
      return nil
    end
  end
  return Graph.add_edge(first, after, flags, origin)
end

--- Makes an edge that is known to be new.
---@param first roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@param flags integer
---@param origin roost.EdgeOrigin
---@return roost.ActionEdge
function Graph.add_edge(first, after, flags, origin)
  local outputs, inputs = first.outputs, after.inputs
  local edge = { first = first, after = after, flags = flags, origin = origin }
  if outputs == NONE then
    first.outputs = { edge }
  else
    outputs[#outputs + 1] = edge
  end
  if inputs == NONE then
    after.inputs = { edge }
  else
    inputs[#inputs + 1] = edge
  end
  return edge
end

--- Notes an ordering, which becomes edges once all actions exist.
---@param first roost.ResourceState|roost.pacemaker.Action
---@param first_task? string
---@param after roost.ResourceState|roost.pacemaker.Action
---@param after_task? string
---@param flags integer
---@param origin roost.EdgeOrigin
function Graph:order(first, first_task, after, after_task, flags, origin)
  local orderings = self.orderings
  orderings[#orderings + 1] =
    { first = first, first_task = first_task, after = after, after_task = after_task, flags = flags, origin = origin }
end

--- Whether a node is online, and is not to be fenced.
---@param node roost.pacemaker.Node
---@return boolean
function Graph:is_sound(node)
  local state = self.nodes[node]
  return state.online and not state.unclean or false
end

--- The node that counts as the one where a primitive runs now. It can differ from the plan's, as a stage can fence
--- a node or give up a migration.
---@param state roost.ResourceState
---@return roost.pacemaker.Node?
function Graph:current_node(state)
  local active = state.resource.active
  if active[2] then
    return foremost(state.resource, active, state.partial_source, function(node)
      return self:is_sound(node)
    end)
  end
  return active[1]
end

---@param resource roost.pacemaker.Resource
---@return boolean
function Graph:is_in_maintenance(resource)
  if self.switches.maintenance_follows_node then
    for _, node in ipairs(resource.active) do
      if node.status.maintenance then
        return true
      end
    end
  end
  local setting = resource.definition.unmanaged_by
  return setting == "maintenance" or setting == "maintenance-mode"
end

--- Whether a resource has a fail count on a node that has not expired.
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
function Graph:has_fail_count(resource, node)
  if not node.status.failures then
    return false
  end
  local lasting = tree.with(self.plan.placement.lasting_failures)
  return require("roost.pacemaker.status.failcounts").effective(self.plan, resource, node, lasting) ~= 0
end

--- A cluster option that is true or false.
---@param name string
---@param default boolean
---@return boolean
function Graph:option(name, default)
  local value = values.boolean(self.plan.config.options.written[name])
  if value == nil then
    return default
  end
  return value
end

return Graph
