--- What it takes for a resource to be where it is wanted.
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")

local goals = {}

--- The lists of primitives of which one must run in full.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource[][]
local function wholes(plan, resource)
  if resource.kind ~= "clone" and resource.kind ~= "bundle" then
    return { plan:primitives(resource) }
  end
  return list.map(instances.of(resource), function(instance)
    if instance.replica then
      return { instance, instance.replica.instance }
    end
    return plan:primitives(instance)
  end)
end

--- Gives the node of a primitive, and whether it is promoted there.
---@alias roost.Locator fun(primitive: roost.pacemaker.Resource): roost.pacemaker.Node?, boolean

---@param whereabouts roost.Locator
---@param whole roost.pacemaker.Resource[]
---@param goal roost.Goal
---@return boolean
local function meets(whereabouts, whole, goal)
  for i, primitive in ipairs(whole) do
    local node, is_promoted = whereabouts(primitive)
    if not node then
      return false
    end
    local is_in_container = node.replica and i > 1
    if goal.node and node.name ~= goal.node and not is_in_container then
      return false
    elseif i == #whole then
      return is_promoted or not goal.promoted
    end
  end
  return false
end

---@param plan roost.pacemaker.Plan
---@param whereabouts roost.Locator
---@param goal roost.Goal
---@return boolean
local function is_reached(plan, whereabouts, goal)
  return list.any(wholes(plan, plan:resource(goal.id)), function(whole)
    return meets(whereabouts, whole, goal)
  end)
end

---@type roost.Locator
local function as_chosen(primitive)
  return primitive.node, primitive.placement.next_role == roles.PROMOTED
end

---@param plan roost.pacemaker.Plan
---@param goal roost.Goal
---@return boolean
function goals.is_chosen(plan, goal)
  return is_reached(plan, as_chosen, goal)
end

---@param result roost.pacemaker.Result
---@param goal roost.Goal
---@return boolean
function goals.is_met(result, goal)
  return is_reached(result.plan, function(primitive)
    local fate = result.fates[primitive]
    return fate.node, fate.role == "Promoted"
  end, goal)
end

--- The score at which an instance that another plan promotes has lost its promotion by a tie, if one has.
---@param plan roost.pacemaker.Plan  with the journal
---@param other roost.pacemaker.Plan
---@return roost.Score?
function goals.tie(plan, other)
  for _, primitive in ipairs(plan:primitives()) do
    local instance = primitive.placement.outranked and primitive or primitive.parent
    local outranked = instance and instance.placement.outranked
    if instance and outranked and outranked.by.placement.promotion_score == instance.placement.promotion_score then
      local twin = other:find(primitive.id) --[[@as roost.pacemaker.Resource?]]
      if twin and twin.placement.next_role == roles.PROMOTED then
        return instance.placement.promotion_score
      end
    end
  end
end

--- The goal for a question: to run there or, for what does and can be promoted, to be promoted.
--- Nothing if it is met, or is about a bundle's node, which no change opens to anything else.
---@param result roost.pacemaker.Result
---@param resource roost.pacemaker.Resource
---@param node? roost.pacemaker.Node
---@return roost.Goal?
function goals.of(result, resource, node)
  if node and node.replica then
    return nil
  elseif resource.top.kind == "clone" and not resource.unique then -- any instance will do
    resource = resource.top.parent or resource.top
  end
  local goal = { id = resource.id, node = node and node.name } ---@type roost.Goal
  if goals.is_met(result, goal) then
    goal.promoted = (resource.inner or resource.top).definition.promotable
  end
  if not goals.is_met(result, goal) then
    return goal
  end
end

return goals
