--- What the policies need to know of this profile, beyond groups and clones.
local INFINITY = require("roost").INFINITY
local colocation = require("roost.simple.colocation")
local lots = require("roost.simple.lots")

local together = { LEAST_OPEN_SCORE = 1 - INFINITY, KEEPS_WHAT_RUNS = true }

---@param primitive roost.Resource
---@return boolean
function together.is_one_per_node(primitive)
  local top = lots.top_of(primitive)
  return top.kind == "clone" and lots.per_node(top) == 1
end

---@param items roost.Resource[]
---@param more roost.Resource[]
local function append(items, more)
  table.move(more, 1, #more, #items + 1, items)
end

--- The primitives at the other end of a colocation.
---@param primitive roost.Resource
---@param values table
---@return roost.Resource[]
local function partners_of(primitive, values)
  local partners = {}
  if values.has.colocate[primitive] then
    append(partners, values.with)
  end
  if values.has.with[primitive] then
    append(partners, values.colocate)
  end
  return partners
end

--- Whether a constraint ties resources that have no instances to one node, and says nothing else.
---@param constraint roost.Constraint
---@return boolean
local function is_plain_tie(constraint)
  local values = constraint.values
  if not colocation.binds(constraint) or values.attribute then
    return false
  end
  for _, key in ipairs({ "colocate", "with" }) do
    for _, primitive in ipairs(values[key]) do
      if lots.top_of(primitive).kind == "clone" then
        return false
      end
    end
  end
  return true
end

---@param primitive roost.Resource
---@param plan roost.Plan
---@return roost.Resource[]
function together.companions(primitive, plan)
  local companions = { lots.owner_of(primitive) }
  for _, constraint in ipairs(plan:constraints_of(primitive)) do
    if is_plain_tie(constraint) then
      append(companions, partners_of(primitive, constraint.values))
    end
  end
  return companions
end

--- A policy that rearranges moves what shares one node, so it may not move what leads or follows in any other way.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param trial roost.Plan
---@return roost.Freedom
function together.freedom(plan, primitive, trial)
  local twin = trial.by_id[primitive.id] --[[@as roost.simple.Resource]]
  local stickiness = require("roost.core").parse_score(primitive.meta["resource-stickiness"] or "")
  local is_stuck = stickiness == INFINITY and twin.node ~= nil and twin.node == twin.active[1]
  local freedom = { is_movable = not (twin.fixed or is_stuck), nodes = plan.usable, apart = {} }
  for _, constraint in ipairs(plan:constraints_of(primitive)) do
    local values = constraint.values
    if colocation.binds(constraint) and not is_plain_tie(constraint) then
      freedom.is_movable = false
    elseif constraint.kind == colocation.kind and values.score == -INFINITY then
      append(freedom.apart, partners_of(primitive, values))
    end
  end
  return freedom
end

return together
