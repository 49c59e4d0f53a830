--- How colocations carry a preference to a promotion. A dependent's scores are added to its primary's, and a promoted
--- role may itself follow another resource. Either way the preference has a say in what the agent should decide.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local promotion_scores = require("roost.pacemaker.promotion_scores")
local roles = require("roost.pacemaker.roles")
local ties = require("roost.pacemaker.recovery.ties")

local steering = {}

--- Some top-level resources, and all that are reached from them by the colocations that pass a test.
---@param plan roost.pacemaker.Plan
---@param origins roost.Resource[]
---@param towards "primary"|"dependent"
---@param passes fun(colocation: roost.Colocation): boolean
---@return roost.pacemaker.Resource[]
---@return table<roost.Resource, true>
local function reached(plan, origins, towards, passes)
  local from, neighbours = towards == "primary" and "dependent" or "primary", {}
  for _, colocation in ipairs(list.filter(plan.constraints.colocations, passes)) do
    local top = outermost(colocation[from])
    neighbours[top] = neighbours[top] or {}
    table.insert(neighbours[top], outermost(colocation[towards]))
  end
  return ties.closure(neighbours, origins)
end

---@param colocation roost.Colocation
---@return boolean
local function has_influence(colocation)
  return colocation.has_influence
end

--- Whether the primary is on one node, so that the dependent moves when it does.
---@param colocation roost.Colocation
---@return boolean
local function has_single_primary(colocation)
  local top = outermost(colocation.primary) --[[@as roost.pacemaker.Resource]]
  return (top.kind ~= "clone" and top.kind ~= "bundle") or top.definition.total == 1
end

--- The same, or else it is the primary's promotion that moves.
---@param colocation roost.Colocation
---@return boolean
local function passes_a_move_on(colocation)
  local role = colocation.primary_role
  return role == roles.PROMOTED or role == roles.UNPROMOTED or has_single_primary(colocation)
end

--- Whether the primary makes some of a dependent's replicas better than others. A mandatory colocation without a role
--- only says where there are any.
---@param colocation roost.Colocation
---@return boolean
local function ranks_replicas(colocation)
  return colocation.dependent_role == roles.PROMOTED
    or (math.abs(colocation.score) < INFINITY and passes_a_move_on(colocation))
end

--- Whether it is for an agent to say which of a resource's replicas are promoted.
---@param plan roost.pacemaker.Plan
---@param top roost.pacemaker.Resource
---@return boolean
local function is_promoted_by_agent(plan, top)
  local clone = top.inner or top
  return clone.definition.promotable == true
    and not list.any(plan.nodes, function(node)
      return promotion_scores.is_left_to_locations(plan, clone, node)
    end)
end

--- The clones and bundles among whose replicas an agent chooses, and a resource's preferences count too.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
function steering.promotions(plan, resource)
  local scored = reached(plan, { outermost(resource) }, "primary", has_influence)
  local _, is_moved = reached(plan, scored, "dependent", passes_a_move_on)
  local following = list.map(plan.constraints.colocations, function(colocation)
    return is_moved[outermost(colocation.primary)] and ranks_replicas(colocation) and outermost(colocation.dependent)
  end)
  return list.filter(list.distinct(list.join(scored, following)), function(top)
    local definition = (top.inner or top).definition
    return is_promoted_by_agent(plan, top) and definition.promoted_max < definition.total
  end)
end

--- A colocation of the promoted role stands in for a promotion score. So a preference for its primary does what one
--- for the promoted role would: when the node returns from a failure, its replica is promoted whatever its data.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node string
---@return string?
function steering.harm_of_preferring(plan, resource, node)
  local scored = reached(plan, { outermost(resource) }, "primary", has_influence)
  local _, is_moved = reached(plan, scored, "dependent", has_single_primary)
  for _, colocation in ipairs(plan.constraints.colocations) do
    local top = outermost(colocation.dependent) --[[@as roost.pacemaker.Resource]]
    local promotes = colocation.dependent_role == roles.PROMOTED and colocation.score > 0
    local follows = is_moved[outermost(colocation.primary)] and has_single_primary(colocation)
    if promotes and follows and top ~= outermost(resource) and is_promoted_by_agent(plan, top) then
      local text = "a preference of %s for %s would promote %s there even when its agent gives it no score (%s)"
      return text:format(resource.name, node, top.name, colocation.element.id)
    end
  end
end

--- The ids of the preferences that a resource would bring to a new primary: its own, and those of its dependents.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return string[]
function steering.preferences(plan, resource)
  local ids = {}
  for _, top in ipairs((reached(plan, { outermost(resource) }, "dependent", has_influence))) do
    for _, holder in ipairs(list.join({ top }, top.children)) do
      for _, location in ipairs(holder.placement.locations) do
        if location.element and location.scores:nodes(1):count() > 0 then
          table.insert(ids, location.element.id)
        end
      end
    end
  end
  return list.distinct(ids)
end

return steering
