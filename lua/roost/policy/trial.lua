--- Trial plans of the same cluster, from which a policy learns what the profile would do.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")

local trial = {}

local BOUNDLESS = 1 << 48

---@type roost.Policy
local ROOM_FOR_ALL = {
  prepare = function(plan)
    for _, node in ipairs(plan.nodes) do
      local room = plan.capacity:left(node)
      for name in pairs(room) do
        room[name] = BOUNDLESS
      end
      plan.capacity:grow(node, room)
    end
  end,
}

--- The node that a trial plan gave a primitive, as a node of this plan.
---@param plan roost.Plan
---@param other roost.Plan
---@param primitive roost.Resource
---@return roost.Node?
function trial.node_in(plan, other, primitive)
  local twin = plan.by_id[primitive.id] == primitive and other.by_id[primitive.id]
  if twin and twin.node then
    return plan.space_nodes[twin.node.index]
  end
end

---@param plan roost.Plan
---@param policy? roost.Policy
---@return roost.Plan
local function plan_again(plan, policy)
  return plan.cluster:plan({ profile = plan.profile, now = plan.options.now, policies = { policy } })
end

---@type table<roost.Plan, roost.Plan>
local plain_plans = setmetatable({}, { __mode = "k" })

---@param plan roost.Plan
---@return roost.Plan
function trial.without_policies(plan)
  plain_plans[plan] = plain_plans[plan] or plan_again(plan)
  return plain_plans[plan]
end

--- The primitives that run without policies, or would if there were room.
---@param plan roost.Plan
---@return roost.Resource[]
function trial.wanted(plan)
  local roomy
  return list.filter(plan:primitives(), function(primitive)
    if trial.node_in(plan, trial.without_policies(plan), primitive) then
      return true
    end
    roomy = roomy or plan_again(plan, ROOM_FOR_ALL)
    return trial.node_in(plan, roomy, primitive)
  end)
end

--- A policy that places some primitives first, each on its target.
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return roost.Policy
local function arranging(order, targets)
  local ids, target_names = {}, {} -- the trial plan has resources and nodes of its own
  for i, primitive in ipairs(order) do
    ids[i] = primitive.id
    target_names[primitive.id] = targets[primitive].name
  end
  return {
    prepare = function()
      return ids
    end,
    score = function(_, resource, scores)
      if target_names[resource.id] then
        scores:add(target_names[resource.id], INFINITY)
      end
    end,
  }
end

---@param plan roost.Plan
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return roost.Resource?
function trial.stranded(plan, order, targets)
  if not order[1] then
    return nil
  end
  local arranged, plain = plan_again(plan, arranging(order, targets)), trial.without_policies(plan)
  return list.first(order, function(primitive)
    return trial.node_in(plan, plain, primitive) and not trial.node_in(plan, arranged, primitive)
  end)
end

return trial
