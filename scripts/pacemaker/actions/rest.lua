--- Finds the resources at rest: they have nothing to do, and nothing can make them do anything. In a large cluster that
--- is nearly all, and the later stages make no actions for them. The test is cautious: to miss one only costs time.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local probes = require("roost.pacemaker.actions.probes")
local reconfiguration = require("roost.pacemaker.actions.reconfiguration")
local roles = require("roost.pacemaker.roles")
local staying = require("roost.pacemaker.actions.staying")
local values = require("roost.cib.values")

--- What is known of the outermost resources.
---@class roost.RestSurvey: roost.StaySurvey
---@field in_doubt table<roost.ResourceState, true>  a constraint on it is too intricate to judge here
---@field awaited table<roost.ResourceState, integer>  how many of those that it waits for are not yet known to stay up
---@field followers table<roost.ResourceState, roost.ResourceState[]>
---@field leaders table<roost.ResourceState, roost.ResourceState[]>  the reverse of `followers`
---@field outlooks table<roost.ResourceState, "stays"|"shrinks">  of those that are undisturbed
---@field needed table<roost.ResourceState, true>  it is undisturbed, but other actions depend on its optional ones

---@param state roost.ResourceState
---@return boolean
local function is_collective(state)
  return state.kind ~= "primitive"
end

---@param state roost.ResourceState
---@return boolean
local function keeps_promoted_instance(state)
  return state.kind == "clone"
    and list.any(state.parts, function(instance)
      return instance.role == roles.PROMOTED and instance.next_role == roles.PROMOTED
    end)
end

---@param lists table<roost.ResourceState, roost.ResourceState[]>
---@param owner roost.ResourceState
---@param state roost.ResourceState
local function add_to(lists, owner, state)
  local states = lists[owner]
  if states then
    states[#states + 1] = state
  else
    lists[owner] = { state }
  end
end

---@param survey roost.RestSurvey
---@param first roost.ResourceState
---@param follower roost.ResourceState
local function add_follower(survey, first, follower)
  survey.awaited[follower] = (survey.awaited[follower] or 0) + 1
  add_to(survey.followers, first, follower)
  add_to(survey.leaders, follower, first)
end

---@param first roost.ResourceState
---@param after roost.ResourceState
---@return boolean
local function interleaves(first, after)
  return first.instances[1] ~= nil and after.instances[1] ~= nil and values.is_true(after.resource.meta.interleave)
end

--- Whether each instance that is to run has one of the other clone on its node.
---@param first roost.ResourceState
---@param after roost.ResourceState
---@return boolean
local function has_partners(first, after)
  local hosts = {}
  for _, instance in ipairs(first.instances) do
    local node = parts.chosen_node(instance)
    if node then
      hosts[node] = true
    end
  end
  return not list.any(after.instances, function(instance)
    local is_to_run = instance.node or instance.kind ~= "primitive"
    return is_to_run and not hosts[parts.chosen_node(instance)]
  end)
end

--- Whether an ordering says no more than that one resource starts after another has started or been promoted.
---@param edge roost.Edge
---@param first roost.ResourceState  outermost, like the other
---@param after roost.ResourceState
---@return boolean
local function is_simple(edge, first, after)
  if first == after or edge.after_action ~= "start" then
    return false
  elseif first.instances[1] and edge.first ~= first.resource or after.instances[1] and edge.after ~= after.resource then
    return false
  elseif interleaves(first, after) then
    return edge.first_action == "start" and has_partners(first, after)
  end
  return edge.first_action == "start" or (edge.first_action == "promote" and keeps_promoted_instance(first))
end

---@param survey roost.RestSurvey
local function read_orderings(survey)
  local states, in_doubt = survey.graph.states, survey.in_doubt
  for _, edge in ipairs(survey.graph.constraint_edges) do
    local after = states[edge.after].outermost
    if edge.inputs then
      in_doubt[after] = true
      for _, input in ipairs(edge.inputs) do
        in_doubt[states[input].outermost] = true
      end
    elseif not edge.inverse then
      local first = states[edge.first].outermost
      if is_simple(edge, first, after) then
        add_follower(survey, first, after)
      else
        in_doubt[first] = true
        in_doubt[after] = true
      end
    end
  end
end

---@param survey roost.RestSurvey
local function read_colocations(survey)
  local states = survey.graph.states
  for _, colocation in ipairs(survey.graph.plan.constraints.colocations) do
    local primary, dependent = states[colocation.primary].outermost, states[colocation.dependent].outermost
    if colocation.score == -INFINITY and (is_collective(primary) or is_collective(dependent)) then
      survey.needed[primary] = true -- there are edges between the two; see `surroundings`
      survey.needed[dependent] = true
    elseif colocation.score == INFINITY then
      if primary ~= dependent then -- a group's members are colocated with each other
        add_follower(survey, primary, dependent)
      end
      if colocation.primary_role == roles.PROMOTED and not keeps_promoted_instance(primary) then
        survey.in_doubt[primary] = true
      end
    end
  end
end

--- A probe comes before the stops of all that follows its resource, which are found along the optional starts. So those
--- starts are needed. A probe that cannot run may also hold up a start.
---@param survey roost.RestSurvey
local function read_probes(survey)
  local may_be_held = list.any(survey.graph.plan.nodes, function(node)
    return node.status.pending or node.definition.remote
  end)
  for _, state in ipairs(probes.unsettled(survey.graph)) do
    survey.needed[state] = true
    if may_be_held then
      survey.in_doubt[state] = true
    end
  end
end

--- Goes from those that wait for nothing to their followers, so a circle of waiting is never reached.
---@param survey roost.RestSurvey
local function find_undisturbed(survey)
  local awaited, needed = survey.awaited, survey.needed
  local reached = list.filter(survey.graph.tops, function(state)
    return not awaited[state]
  end)
  for _, state in ipairs(reached) do -- it grows meanwhile
    local outlook = not survey.in_doubt[state] and staying.outlook_of(survey, state)
    if outlook then
      survey.outlooks[state] = outlook
      state.is_undisturbed = true
      for _, follower in ipairs(survey.followers[state] or list.NONE) do
        needed[follower] = needed[follower] or needed[state]
        awaited[follower] = awaited[follower] - 1
        if awaited[follower] == 0 then
          reached[#reached + 1] = follower
        end
      end
    end
  end
end

--- What is disturbed, and the groups and clones next to it. Their edges lead to further visits even if they pass
--- nothing on, and the order of the visits can change the outcome (see propagation.lua).
---@param survey roost.RestSurvey
---@return roost.ResourceState[]
local function surroundings(survey)
  local leaders, is_kept = survey.leaders, {}
  local reached = list.filter(survey.graph.tops, function(state)
    return not state.is_undisturbed
  end)
  local function keep(state)
    if state.is_undisturbed and not is_kept[state] then
      is_kept[state] = true
      reached[#reached + 1] = state
    end
  end
  for _, state in ipairs(reached) do -- it grows meanwhile
    for _, leader in ipairs(leaders[state] or list.NONE) do
      if is_collective(leader) or list.any(leaders[leader] or list.NONE, is_collective) then
        keep(leader)
      end
    end
    for _, follower in ipairs(survey.followers[state] or list.NONE) do
      if is_collective(follower) then
        keep(follower)
      end
    end
  end
  return reached
end

---@param state roost.ResourceState
local function put_to_rest(state)
  state.is_at_rest = true
  if state.kind == "primitive" then
    state.next_role = state.role
  end
  for _, part in ipairs(state.parts) do
    put_to_rest(part)
  end
end

--- Of the instances that stay in a clone, a sample keeps its actions, and so shows that the clone still runs.
--- All keep them if they take turns, change roles or are notified.
---@param clone roost.ResourceState
---@param node? roost.pacemaker.Node  the sample is what runs there; by default, the first instance
local function rest_instances(clone, node)
  local resource = clone.resource
  if resource.definition.promotable or parts.notifies(resource) or values.is_true(resource.meta.ordered) then
    return
  end
  for i, instance in ipairs(list.filter(clone.parts, parts.chosen_node)) do
    local is_sample = i == 1
    if node then
      is_sample = parts.chosen_node(instance) == node
    end
    if not is_sample then
      put_to_rest(instance)
    end
  end
end

--- A node where each clone among some resources has an instance that stays. Those instances can stand for all, since
--- they lead to the same visits as the others would. There is no such node if one of the clones is disturbed.
---@param graph roost.ActionGraph
---@param states roost.ResourceState[]
---@return roost.pacemaker.Node?
local function sample_node(graph, states)
  local common = graph.plan.usable
  for _, state in ipairs(states) do
    if state.instances[1] then
      if not state.is_undisturbed then
        return nil
      end
      common = common & graph.plan.space:set(list.map(state.instances, parts.chosen_node))
    end
  end
  return common:nodes()[1]
end

--- The surroundings keep their actions, though a clone may keep only those of a sample.
---@param survey roost.RestSurvey
local function keep_surroundings(survey)
  local states = surroundings(survey)
  local node = sample_node(survey.graph, states)
  for _, state in ipairs(states) do
    if node and state.kind == "clone" and not survey.needed[state] then
      rest_instances(state, node)
    end
    survey.needed[state] = true
  end
end

---@param graph roost.ActionGraph
return function(graph)
  local status = graph.plan.status
  local lacks_quorum = not (status.has_quorum or status.quorum_policy == "ignore")
  if graph.is_whole or lacks_quorum or graph.plan.config.uses_unfencing then
    return -- lost quorum or an unfencing can reach any resource
  end
  ---@type roost.RestSurvey
  local survey = {
    graph = graph,
    outdated = reconfiguration.outdated(graph),
    in_doubt = {},
    awaited = {},
    followers = {},
    leaders = {},
    outlooks = {},
    needed = {},
  }
  read_orderings(survey)
  read_colocations(survey)
  read_probes(survey)
  find_undisturbed(survey)
  keep_surroundings(survey)
  for _, state in ipairs(graph.tops) do
    if not survey.needed[state] then
      if survey.outlooks[state] == "stays" then
        put_to_rest(state)
      elseif survey.outlooks[state] == "shrinks" then
        rest_instances(state)
      end
    end
  end
  graph.busy = parts.not_at_rest(graph.tops)
end
