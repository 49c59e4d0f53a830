--- Colocations: "the dependent is to run with the primary". Each is in a sorted list at both of its ends.
--- A list that has been read is never changed, only replaced, so it can be shared and walked safely.
local core = require("roost.core")
local list = require("roost.list")
local record = require("roost.pacemaker.constraints.record")

local colocations = {}

--- In the journal, it is the cause of the changes that it makes.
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
---@field number? integer  its place in the order of reading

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
  local in_bundle = dependent.parent and dependent.parent.kind == "bundle" or false
  return {
    kind = "colocation",
    dependent = dependent,
    primary = primary,
    score = score,
    factor = core.factor(score),
    attribute = "#uname",
    influence = influence,
    has_influence = true,
    ties_bundle = in_bundle and dependent.definition.is_connection,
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
  local far = FAR_END[side]
  local merged = table.move(sorted, 1, #sorted, 1, {})
  local position = 1
  local previous
  for i = 1, #more do
    local resource = more[i][far]
    -- While they come in order, the search can go on from where the last one was put.
    if previous and precedes(resource, previous) then
      position = 1
    end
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
local function sort_side(owner, side)
  local far, all = FAR_END[side], owner[side]
  local function compare(a, b)
    if a[far] == b[far] then
      return b.number - a.number
    end
    return precedes(b[far], a[far]) and 1 or 0
  end
  list.sort(all, compare, true)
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
      owners[#owners + 1] = owner
      owner[side] = { colocation }
    else
      table.insert(owner[side], colocation)
    end
  end
  for _, owner in ipairs(owners) do
    if owner[side][2] or owner[side][1].score == 0 then
      sort_side(owner, side)
    end
  end
end

--- Puts the colocations of the constraints into their lists.
---@param plan roost.pacemaker.Plan
function colocations.link(plan)
  for number, colocation in ipairs(plan.constraints.colocations) do
    colocation.number = number
    colocation.has_influence = colocations.has_influence(plan.switches, colocation, colocation.primary)
  end
  distribute(plan, "primaries", "dependent")
  distribute(plan, "dependents", "primary")
end

return colocations
