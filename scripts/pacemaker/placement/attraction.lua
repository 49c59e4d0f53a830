--- How much an instance's colocations make its current node worth. Pacemaker adds them to a row of that one node.
--- The instances of a clone mostly have the same colocations, so here one walk does that for each node apart.
local NONE = require("roost.list").NONE
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local colocations = require("roost.pacemaker.constraints.colocations")

local attraction = {}

---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param side roost.Side
---@param with_zero boolean
---@return roost.Colocation[]
local function colocations_of(plan, instance, side, with_zero)
  if plan.switches.whole_inheritance then
    return colocation_lists.of(plan, instance, side)
  end
  local unfiltered = with_zero and instance.parent.constraints.with_zero or NONE
  return unfiltered[side] or instance.parent.placement[side]
end

--- What each of its parent's nodes would be worth to an instance that ran there.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param primaries roost.Colocation[]
---@param dependents roost.Colocation[]
---@return roost.Row
local function worth_of_nodes(plan, instance, primaries, dependents)
  local add_scores = plan.placement.add_scores --[[@as function]]
  local row, nodes = plan.status.base:copy(), instance.parent.row:nodes()
  for _, colocation in ipairs(primaries) do
    add_scores(row, instance, colocation.primary, colocation, false, false, false, nodes)
  end
  for _, colocation in ipairs(dependents) do
    if colocations.has_influence(plan.switches, colocation, instance) then
      add_scores(row, instance, colocation.dependent, colocation, false, true, false, nodes)
    end
  end
  return row
end

--- Whether two instances agree in all that `colocations.has_influence` and `same_place.partition` read of them.
---@param a roost.pacemaker.Resource
---@param b roost.pacemaker.Resource
---@return boolean
local function are_alike(a, b)
  return a.definition == b.definition and #a.active == #b.active and a.placement.failed == b.placement.failed
end

--- Makes a function that gives the attraction for the instances of one parent. It holds until a row changes.
---@param plan roost.pacemaker.Plan
---@param with_zero boolean  count the colocations of score 0
---@return fun(instance: roost.pacemaker.Resource, node: roost.pacemaker.Node): roost.Score
function attraction.gauge(plan, with_zero)
  local last
  return function(instance, node)
    local primaries = colocations_of(plan, instance, "primaries", with_zero)
    local dependents = colocations_of(plan, instance, "dependents", with_zero)
    local has_same_lists = last and last.primaries == primaries and last.dependents == dependents
    if not (has_same_lists and are_alike(last.instance, instance)) then
      local row = worth_of_nodes(plan, instance, primaries, dependents)
      last = { instance = instance, primaries = primaries, dependents = dependents, row = row }
    end
    return last.row:get(node) --[[@as roost.Score]]
  end
end

return attraction
