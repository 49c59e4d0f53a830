--- What it takes for a resource to be where it is wanted.
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")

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

---@param result roost.pacemaker.Result
---@param whole roost.pacemaker.Resource[]
---@param goal roost.Goal
---@return boolean
local function meets(result, whole, goal)
  for i, primitive in ipairs(whole) do
    local node = result.fates[primitive].node
    if not node then
      return false
    end
    local is_in_container = node.replica and i > 1
    if goal.node and node.name ~= goal.node and not is_in_container then
      return false
    end
  end
  return whole[1] ~= nil and (not goal.promoted or result.fates[whole[#whole]].role == "Promoted")
end

---@param result roost.pacemaker.Result
---@param goal roost.Goal
---@return boolean
function goals.is_met(result, goal)
  return list.any(wholes(result.plan, result.plan:resource(goal.id)), function(whole)
    return meets(result, whole, goal)
  end)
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
