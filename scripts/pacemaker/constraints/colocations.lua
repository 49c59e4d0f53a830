--- Colocations: "the dependent is to run with the primary". Each is in a sorted list at both of its ends.
--- A list that has been read is never changed, only replaced, so it can be shared and walked safely.
local core = require("roost.core")
local list = require("roost.list")
local record = require("roost.pacemaker.constraints.record")

local colocations = {}

--- It is also the cause of the changes that following it makes.
---@class roost.Colocation
---@field kind "colocation"
---@field dependent roost.pacemaker.Resource
---@field primary roost.pacemaker.Resource
---@field score roost.Score
---@field factor number
---@field attribute string  nodes with the same value of it count as the same place
---@field dependent_role? integer
---@field primary_role? integer
---@field influence boolean  as configured
---@field has_influence boolean  whether the dependent has a say in where the primary goes
---@field element? roost.Element  the constraint; a colocation that a group, container or bundle implies has none
---@field ties_bundle boolean  the dependent is a bundle's connection
---@field number? integer

---@alias roost.Side "primaries"|"dependents"

local FAR_END = { primaries = "primary", dependents = "dependent" }
local RANK = { bundle = 5, clone = 3, group = 2, primitive = 1 }

--- Whether a resource comes strictly before another in a list.
---@param a roost.pacemaker.Resource
---@param b roost.pacemaker.Resource
---@return boolean
local function precedes(a, b)
  if a.priority ~= b.priority then
    return a.priority > b.priority
  elseif a.kind ~= b.kind then
    return RANK[a.kind] > RANK[b.kind]
  elseif a.definition.promotable ~= b.definition.promotable then
    return a.definition.promotable or false
  end
  return a.id < b.id
end

--- Whether a colocation has a say in the placing of `subject`.
---@param on table<string, boolean>
---@param colocation roost.Colocation
---@param subject roost.pacemaker.Resource
---@return boolean
function colocations.has_influence(on, colocation, subject)
  if colocation.ties_bundle and on.running_container_stays and #subject.active == 1 then
    local latest = subject.placement or subject.status
    if not latest.failed then
      return false
    end
  end
  return colocation.influence or not subject.active[1]
end

---@param dependent roost.pacemaker.Resource
---@param primary roost.pacemaker.Resource
---@param score roost.Score
---@param influence boolean
---@return roost.Colocation
function colocations.new(dependent, primary, score, influence)
  return {
    kind = "colocation",
    dependent = dependent,
    primary = primary,
    score = score,
    factor = core.factor(score),
    attribute = "#uname",
    influence = influence,
    has_influence = true,
    ties_bundle = dependent.parent and dependent.definition.is_connection and dependent.parent.kind == "bundle"
      or false,
  }
end

--- A list with more colocations, each put before the first one that does not strictly precede it.
---@param sorted roost.Colocation[]
---@param more roost.Colocation[]
---@param side roost.Side
---@return roost.Colocation[]
function colocations.insert(sorted, more, side)
  if not more[1] then
    return sorted
  end
  local far, merged = FAR_END[side], table.move(sorted, 1, #sorted, 1, {})
  local position, previous = 1, nil
  for i = 1, #more do
    local resource = more[i][far]
    -- All that preceded the previous one precedes this one too, if they come in order.
    position = previous and not precedes(resource, previous) and position or 1
    while merged[position] and precedes(merged[position][far], resource) do
      position = position + 1
    end
    table.insert(merged, position, more[i])
    previous = resource
  end
  return merged
end

--- Sorts one list of a resource as if its colocations had been inserted in turn. Those of score 0 are then set aside.
---@param owner roost.pacemaker.ResourceConstraints
---@param side roost.Side
local function settle(owner, side)
  local far, all = FAR_END[side], owner[side]
  table.sort(all, function(a, b)
    return a[far] == b[far] and a.number > b.number or precedes(a[far], b[far])
  end)
  owner[side] = list.filter(all, function(colocation)
    return colocation.score ~= 0
  end)
  if #owner[side] < #all then
    owner.with_zero = owner.with_zero or {}
    owner.with_zero[side] = all
  end
end

---@param plan roost.pacemaker.Plan
---@param side roost.Side
---@param near "dependent"|"primary"
local function distribute(plan, side, near)
  local owners = {}
  for _, colocation in ipairs(plan.constraints.colocations) do
    local owner = record.open(colocation[near])
    if owner[side] == list.NONE then
      owners[#owners + 1], owner[side] = owner, { colocation }
    else
      table.insert(owner[side], colocation)
    end
  end
  for _, owner in ipairs(owners) do
    if owner[side][2] or owner[side][1].score == 0 then
      settle(owner, side)
    end
  end
end

--- Puts the colocations of the constraints into their lists.
---@param plan roost.pacemaker.Plan
function colocations.link(plan)
  for number, colocation in ipairs(plan.constraints.colocations) do
    colocation.number, colocation.has_influence =
      number, colocations.has_influence(plan.switches, colocation, colocation.primary)
  end
  distribute(plan, "primaries", "dependent")
  distribute(plan, "dependents", "primary")
end

return colocations
