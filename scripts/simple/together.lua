--- What the policies need to know of this profile, beyond groups and clones.
local INFINITY = require("roost").INFINITY
local lots = require("roost.simple.lots")

local together = { LEAST_OPEN_SCORE = 1 - INFINITY }

---@param primitive roost.Resource
---@return boolean
function together.is_one_per_node(primitive)
  local top = lots.top_of(primitive)
  return top.kind == "clone" and lots.per_node(top) == 1
end

--- A policy that rearranges moves one lot at a time, so it may not move one that leads or follows another.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param trial roost.Plan
---@return roost.Freedom
function together.freedom(plan, primitive, trial)
  local twin = trial.by_id[primitive.id] --[[@as roost.simple.Resource]]
  local stickiness = require("roost.core").parse_score(primitive.meta["resource-stickiness"] or "")
  local is_stuck = stickiness == INFINITY and twin.node ~= nil and twin.node == twin.active[1]
  local freedom = { is_movable = not (twin.fixed or is_stuck), nodes = plan.space:set(plan.nodes), apart = {} }
  for _, constraint in ipairs(plan:constraints_of(primitive)) do
    if constraint.values.binds then
      freedom.is_movable = false
    end
  end
  return freedom
end

return together
