--- Finds the resources at rest: they have nothing to do, and nothing can make them do anything. In a large cluster that
--- is nearly all, and the later stages make no actions for them. The test is cautious: to miss one only costs time.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local probes = require("roost.pacemaker.actions.probes")
local recurring = require("roost.pacemaker.actions.recurring")
local review = require("roost.pacemaker.actions.review")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

--- What is known of the outermost resources, and of the primitives in them.
---@class roost.RestSurvey
---@field graph roost.ActionGraph
---@field outdated table<roost.ResourceState, true>  the primitives whose histories do not match the configuration
---@field in_doubt table<roost.ResourceState, true>  a constraint on it is too intricate to judge here
---@field awaited table<roost.ResourceState, integer>  how many of those that it waits for are not yet known to stay up
---@field followers table<roost.ResourceState, roost.ResourceState[]>

--- Whether all that could give a primitive an action is where it runs and where it was placed.
---@param survey roost.RestSurvey
---@param state roost.ResourceState
---@return boolean
local function is_ordinary(survey, state)
  local resource = state.resource
  local status, placement, requires = resource.status, resource.placement, resource.definition.requires
  if survey.outdated[state] or status.troubled or placement.failed or placement.blocked then
    return false
  elseif state.start_pending or state.partial_source or status.dangling or resource.active[2] then
    return false
  elseif resource.container or resource.fillers or resource.definition.is_connection then
    return false
  elseif requires == "unfencing" or (requires == "quorum" and survey.graph.plan.status.has_guests) then
    return false -- its start can depend on a fencing
  end
  for _, action in ipairs(state.actions) do
    if action.required or action.interval == 0 then
      return false
    end
  end
  return placement.managed
end

---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean
local function is_steady(graph, node)
  local is_changing = node.status.pending or node.status.maintenance or node.placement.shutting_down
  return graph:is_sound(node) and not (is_changing or node.definition.remote)
end

--- An instance of an anonymous clone that runs nowhere, and is not to run.
---@param survey roost.RestSurvey
---@param state roost.ResourceState
---@return boolean
local function is_spare(survey, state)
  if state.kind ~= "primitive" or state.node or state.role ~= roles.STOPPED or state.resource.active[1] then
    return false
  end
  return not (state.resource.unique or state.actions[1]) and is_ordinary(survey, state)
end

--- Whether something runs of a resource, and all of that stays on its node in its role, with its monitors running.
---@param survey roost.RestSurvey
---@param state roost.ResourceState
---@return boolean
local function stays(survey, state)
  if state.kind ~= "primitive" then
    local runs = false
    for _, part in ipairs(state.parts) do
      if stays(survey, part) then
        runs = true
      elseif not (state.kind == "clone" and is_spare(survey, part)) then
        return false
      end
    end
    return runs and state.kind ~= "bundle"
  end
  local node, next_role = state.node, state.next_role
  if next_role == roles.UNKNOWN then
    next_role = roles.STARTED
  end
  if not node or node ~= state.resource.active[1] or next_role ~= state.role or next_role == roles.STOPPED then
    return false
  end
  return is_steady(survey.graph, node) and is_ordinary(survey, state) and recurring.are_running(survey.graph, state)
end

--- A clone that loses instances, but gains none and keeps some, restarts nothing that follows it.
---@param survey roost.RestSurvey
---@param clone roost.ResourceState
---@return boolean
local function only_shrinks(survey, clone)
  local keeps_some = false
  for _, instance in ipairs(clone.parts) do
    if instance.kind ~= "primitive" then
      return false
    elseif stays(survey, instance) then
      keeps_some = true
    elseif instance.node or not is_ordinary(survey, instance) then
      return false
    end
  end
  return keeps_some
end

---@param state roost.ResourceState
---@return boolean
local function keeps_promoted_instance(state)
  return state.kind == "clone"
    and list.any(state.parts, function(instance)
      return instance.role == roles.PROMOTED and instance.next_role == roles.PROMOTED
    end)
end

---@param survey roost.RestSurvey
---@param first roost.ResourceState
---@param follower roost.ResourceState
local function add_follower(survey, first, follower)
  survey.awaited[follower] = (survey.awaited[follower] or 0) + 1
  local followers = survey.followers[first]
  if followers then
    followers[#followers + 1] = follower
  else
    survey.followers[first] = { follower }
  end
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
  elseif first.instances[1] and after.instances[1] then
    if values.is_true(first.resource.meta.interleave) or values.is_true(after.resource.meta.interleave) then
      return false
    end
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
    if colocation.score == INFINITY then
      local primary, dependent = states[colocation.primary].outermost, states[colocation.dependent].outermost
      if primary ~= dependent then -- a group's members are colocated with each other
        add_follower(survey, primary, dependent)
      end
      if colocation.primary_role == roles.PROMOTED and not keeps_promoted_instance(primary) then
        survey.in_doubt[primary] = true
      end
    end
  end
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

--- Goes from those that wait for nothing to their followers, so a circle of waiting is never reached.
---@param survey roost.RestSurvey
local function judge(survey)
  local graph, awaited = survey.graph, survey.awaited
  local unprobed = probes.unsettled(graph)
  local undisturbed = list.filter(graph.tops, function(state)
    return not awaited[state]
  end)
  for _, state in ipairs(undisturbed) do -- it grows meanwhile
    local is_clear = not (survey.in_doubt[state] or unprobed[state])
    if is_clear and stays(survey, state) then
      put_to_rest(state)
    end
    if state.is_at_rest or (is_clear and state.kind == "clone" and only_shrinks(survey, state)) then
      for _, follower in ipairs(survey.followers[state] or list.NONE) do
        awaited[follower] = awaited[follower] - 1
        if awaited[follower] == 0 then
          undisturbed[#undisturbed + 1] = follower
        end
      end
    end
  end
end

---@param graph roost.ActionGraph
return function(graph)
  local status = graph.plan.status
  if
    graph.is_whole
    or graph.plan.config.uses_unfencing
    or not (status.has_quorum or status.quorum_policy == "ignore")
  then
    return
  end
  local survey = { graph = graph, outdated = review.outdated(graph), in_doubt = {}, awaited = {}, followers = {} }
  read_orderings(survey)
  read_colocations(survey)
  judge(survey)
  graph.busy = list.filter(graph.tops, function(state)
    return not state.is_at_rest
  end)
end
