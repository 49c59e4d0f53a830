--- Constraints of the kinds that a user's profile has added. No CIB can say them, so a cluster keeps them beside
--- its tree.
local constraint = require("roost.constraint")
local list = require("roost.list")

local own = {}

---@class roost.OwnConstraint
---@field id string
---@field path string  where it stands in the description
---@field written table

--- The constraints of a description that are of these kinds, by their position.
---@param description roost.Description
---@param kinds table<string, roost.ConstraintKind>
---@return table<integer, roost.OwnConstraint>
function own.find(description, kinds)
  local found = {}
  for i, written in ipairs(description.constraints or list.NONE) do
    if type(written) == "table" and constraint.kind_of(kinds, written) then
      local path = require("roost.description.check").below("constraints", i)
      found[i] = { id = constraint.id_of(kinds, written) or path, path = path, written = written }
    end
  end
  return found
end

---@param plan roost.pacemaker.Plan
function own.read(plan)
  for _, one in ipairs(plan.cluster.own_constraints) do
    plan:add_constraint(one.written, one.path)
  end
end

--- A constraint is asked about what runs before it is asked about what does not. So all that runs under one moves up,
--- to just before the first that waits under one. What must leave its node goes between them, or it could take the
--- share of one that may stay.
---@param plan roost.pacemaker.Plan
function own.running_first(plan)
  local function is_constrained(primitive)
    return plan:constraints_of(primitive)[1] ~= nil
  end
  local function runs(primitive)
    return primitive.active[1] ~= nil
  end
  local function may_stay(primitive)
    return runs(primitive) and plan.usable:has(primitive.active[1])
  end
  local staying, leaving, waiting = {}, {}, {}
  for _, top in ipairs(plan.resources) do
    local constrained = list.filter(plan:primitives(top), is_constrained)
    if list.any(constrained, may_stay) then
      table.insert(staying, top)
    elseif list.any(constrained, runs) then
      table.insert(leaving, top)
    elseif constrained[1] or waiting[1] then
      table.insert(waiting, top)
    else
      table.insert(leaving[1] and leaving or staying, top)
    end
  end
  table.move(list.join(list.join(staying, leaving), waiting), 1, #plan.resources, 1, plan.resources)
end

return own
