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

--- The options of each trial plan, and the plan that it was made for.
---@type table<roost.PlanOptions, roost.Plan>
local origins = setmetatable({}, { __mode = "k" })

---@type table<roost.Plan, roost.Plan>
local plain_plans = setmetatable({}, { __mode = "k" })

---@param plan roost.Plan
---@return boolean
function trial.is_trial(plan)
  return origins[plan.options] ~= nil
end

---@param plan roost.Plan
---@param policies roost.Policy[]
---@return roost.Plan
function trial.with(plan, policies)
  local options = { profile = plan.profile, now = plan.options.now, policies = policies }
  origins[options] = plan
  return plan.cluster:plan(options)
end

---@param plan roost.Plan
---@return roost.Plan
function trial.without_policies(plan)
  plan = origins[plan.options] or plan
  plain_plans[plan] = plain_plans[plan] or trial.with(plan, {})
  return plain_plans[plan]
end

---@type table<roost.Plan, roost.Plan>
local earlier_plans = setmetatable({}, { __mode = "k" })

--- A plan of the cluster as it was before the events, if there have been any.
---@param plan roost.Plan
---@return roost.Plan?
function trial.before_events(plan)
  plan = origins[plan.options] or plan
  if plan.before_events and not earlier_plans[plan] then
    earlier_plans[plan] = plan.before_events:plan({ profile = plan.profile, now = plan.options.now })
  end
  return earlier_plans[plan]
end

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

--- The primitives that run in a trial plan, or would if there were room and no policy.
---@param plan roost.Plan
---@param other roost.Plan
---@return roost.Resource[]
function trial.wanted(plan, other)
  local roomy
  return list.filter(plan:primitives(), function(primitive)
    if trial.node_in(plan, other, primitive) then
      return true
    end
    roomy = roomy or trial.with(plan, { ROOM_FOR_ALL })
    return trial.node_in(plan, roomy, primitive)
  end)
end

--- How many copies of each primitive a plan runs. It does not matter which instances they are.
---@param plan roost.Plan
---@return table<string, integer>
local function copies_by_name(plan)
  local copies = {}
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.node then
      copies[primitive.name] = (copies[primitive.name] or 0) + 1
    end
  end
  return copies
end

--- The id of the first primitive that one plan runs and the other lacks.
---@param before roost.Plan
---@param after roost.Plan
---@return string?
function trial.first_lost(before, after)
  local had, has = copies_by_name(before), copies_by_name(after)
  local lost = list.first(before:primitives(), function(primitive)
    local twin = after.by_id[primitive.id]
    return primitive.node and not (twin and twin.node) and (has[primitive.name] or 0) < had[primitive.name]
  end)
  return lost and lost.id
end

--- How many copies of each primitive really run once the cluster has reacted to a plan.
---@param plan roost.Plan
---@return table<string, integer>
local function running_by_name(plan)
  local copies, fates = {}, plan:outcome().fates
  for _, primitive in ipairs(plan:primitives()) do
    if fates[primitive] and fates[primitive].node then
      copies[primitive.name] = (copies[primitive.name] or 0) + 1
    end
  end
  return copies
end

--- The id of the first primitive that has a node in a plan and cannot start there, though it runs in another plan.
---@param plan roost.Plan
---@param get_other fun(): roost.Plan  called only if something cannot start
---@return string?
function trial.first_unrunnable(plan, get_other)
  local fates, has = plan:outcome().fates, running_by_name(plan)
  local had
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.node and fates[primitive] and not fates[primitive].node then
      had = had or running_by_name(get_other())
      if (has[primitive.name] or 0) < (had[primitive.name] or 0) then
        return primitive.id
      end
    end
  end
end

--- A policy that places some primitives first, each on its target.
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return roost.Policy
function trial.arranging(order, targets)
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
  local arranged, plain = trial.with(plan, { trial.arranging(order, targets) }), trial.without_policies(plan)
  return list.first(order, function(primitive)
    return trial.node_in(plan, plain, primitive) and not trial.node_in(plan, arranged, primitive)
  end)
end

return trial
