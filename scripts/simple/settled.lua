--- Tells what has constraints and yet could gain nothing by a turn. Only its constraints and their resources count,
--- so the answer holds until one of those changes.
local INFINITY = require("roost").INFINITY
local colocated = require("roost.simple.colocated")
local colocation = require("roost.simple.colocation")
local kinds = require("roost.simple.kinds")

local settled = {}

--- Whether a constraint that holds now would let a primitive stay, wherever the others go.
---@param plan roost.Plan
---@param primitive roost.simple.Resource
---@param constraint roost.Constraint
---@return boolean
local function lets_stay(plan, primitive, constraint)
  if constraint.kind == kinds.location or constraint.kind == kinds.ban then
    return true
  elseif constraint.kind ~= kinds.colocate then
    return false
  elseif constraint.values.binds then
    return not (primitive.fixed or colocation.absent_leader(plan, primitive))
  end
  return constraint.values.score == -INFINITY
end

--- Whether each primitive in a resource has its seat, and no better score on any other node.
---@param plan roost.Plan
---@param part roost.simple.Resource
---@return boolean
local function is_at_best(plan, part)
  if part.kind ~= "primitive" then
    for _, child in ipairs(part.children) do
      if not is_at_best(plan, child) then
        return false
      end
    end
    return not (rawget(part, "row") or part.kind == "group" and part.active[2])
  elseif not (part.node or part.fixed) then
    return false
  end
  for _, constraint in ipairs(plan:constraints_of(part)) do
    if not lets_stay(plan, part, constraint) then
      return false
    end
  end
  if part.fixed or not rawget(part, "row") then
    return true
  end
  local score = part.row:get(part.node)
  return score == INFINITY or part.row:nodes(score + 1):count() == 0
end

--- Gives the test of a top-level resource, for a plan in which all has been seated. What is placed together is
--- settled only as a whole.
---@param plan roost.Plan
---@return fun(top: roost.simple.Resource): boolean
function settled.judge(plan)
  local verdicts = {}
  return function(top)
    if verdicts[top] == nil then
      local members = colocated.reach(plan, top, colocated.leaders, colocated.followers)
      local is_settled = not (plan.hooks and plan.hooks.has_policies)
      for _, member in ipairs(members) do
        is_settled = is_settled and is_at_best(plan, member)
      end
      for _, member in ipairs(members) do
        verdicts[member] = is_settled
      end
    end
    return verdicts[top]
  end
end

return settled
