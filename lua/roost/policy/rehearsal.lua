--- Other plans of the same cluster, from which a policy can learn what the profile would do.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")

local rehearsal = {}

---@class (partial) roost.Plan
---@field usual? roost.Plan  the same without policies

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

--- The node that another plan of the same cluster gave a primitive, as a node of this plan.
---@param plan roost.Plan
---@param other roost.Plan
---@param primitive roost.Resource
---@return roost.Node?
function rehearsal.node_in(plan, other, primitive)
  local twin = plan.by_id[primitive.id] == primitive and other.by_id[primitive.id]
  return twin and twin.node and plan.space_nodes[twin.node.index] or nil
end

---@param plan roost.Plan
---@param policy? roost.Policy
---@return roost.Plan
local function replan(plan, policy)
  return plan.cluster:plan({ profile = plan.profile, now = plan.options.now, policies = { policy } })
end

---@param plan roost.Plan
---@return roost.Plan
function rehearsal.usual(plan)
  plan.usual = plan.usual or replan(plan)
  return plan.usual
end

--- The primitives that run without policies, or would if there were room.
---@param plan roost.Plan
---@return roost.Resource[]
function rehearsal.wanted(plan)
  local roomy
  return list.filter(plan:primitives(), function(primitive)
    if rehearsal.node_in(plan, rehearsal.usual(plan), primitive) then
      return true
    end
    roomy = roomy or replan(plan, ROOM_FOR_ALL)
    return rehearsal.node_in(plan, roomy, primitive)
  end)
end

---@param plan roost.Plan
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return roost.Resource?
function rehearsal.stranded(plan, order, targets)
  local ids, names = {}, {}
  for i, primitive in ipairs(order) do
    ids[i], names[primitive.id] = primitive.id, targets[primitive].name
  end
  local arranged = ids[1]
    and replan(plan, {
      prepare = function()
        return ids
      end,
      score = function(_, resource, scores)
        if names[resource.id] then
          scores:add(names[resource.id], INFINITY)
        end
      end,
    })
  return list.filter(order, function(primitive)
    return rehearsal.node_in(plan, rehearsal.usual(plan), primitive)
      and not rehearsal.node_in(plan, arranged, primitive)
  end)[1]
end

return rehearsal
