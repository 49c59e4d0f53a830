--- `rsc_colocation`, as pairs.
local limits = require("roost.pacemaker.limits")
local names = require("roost.pacemaker.constraints.names")
local pairing = require("roost.pacemaker.constraints.pairing")
local values = require("roost.pacemaker.values")

local colocation = {}

---@class (partial) roost.Plan
---@field colocations roost.Pair[]  those of the constraints, in the order of reading

---@param plan roost.Plan
---@param constraint roost.Element
---@param score roost.Score
---@param dependent roost.Resource
---@param dependent_role string?
---@param primary roost.Resource
---@param primary_role string?
---@param critical? boolean  the default of `influence`, if it is not the dependent's own `critical`
---@return roost.Pair?
local function add_pair(plan, constraint, score, dependent, dependent_role, primary, primary_role, critical)
  local on, influence = plan.switches, values.boolean(constraint.influence)
  if influence == nil then
    influence = critical or (critical == nil and dependent.critical)
  end
  local pair, refused, refused_too = pairing.new(dependent, primary, score, influence or not on.influence), false, false
  pair.element = constraint
  if dependent_role or primary_role then
    pair.dependent_role, refused = names.role(plan, dependent_role)
    pair.primary_role, refused_too = names.role(plan, primary_role)
  end
  if not (refused or refused_too or (score == 0 and on.drops_zero_colocations)) then
    plan.colocations[#plan.colocations + 1] = pair
    limits.check(plan.config, #plan.colocations, limits.pairs, "pairs of colocated resources", constraint)
    return pair
  end
end

---@param set roost.ResourceSet
---@return boolean
local function is_sequential(set)
  return values.boolean(set.element.sequential) ~= false
end

--- Each member goes with the one before it, or, with a negative score, avoids all before it.
---@param plan roost.Plan
---@param constraint roost.Element
---@param set roost.ResourceSet
---@return boolean resolved
local function read_inside(plan, constraint, set)
  local score, role, previous = plan.config:score(set.element.score or constraint.score), set.element.role, nil
  if not is_sequential(set) or (score == 0 and plan.switches.drops_zero_colocations) then
    return true
  end
  for _, name in ipairs(set.names) do
    local member = names.resource(plan, constraint, name)
    if not member then
      return false
    elseif score < 0 then
      for _, other_name in ipairs(set.names) do
        local other = other_name ~= member.id and names.resource(plan, constraint, other_name)
        if other == nil then
          return false
        elseif not other then
          break
        end
        add_pair(plan, constraint, score, member, role, other, role)
      end
    elseif previous and set.element.ordering == "listed" then
      local judge = plan.switches.listed_sets_ask_primary and member or previous
      add_pair(plan, constraint, score, previous, role, member, role, judge.critical)
    elseif previous then
      add_pair(plan, constraint, score, member, role, previous, role)
    end
    previous = member
  end
  return true
end

--- The earlier set's first member goes with the later set's last. A set that is not sequential takes part whole.
---@param plan roost.Plan
---@param constraint roost.Element
---@param earlier roost.ResourceSet
---@param later roost.ResourceSet
---@return boolean resolved
local function read_between(plan, constraint, earlier, later)
  local score, skips = plan.config:score(constraint.score), plan.switches.bad_member_is_skipped
  for _, dependent_name in ipairs(is_sequential(earlier) and { earlier.names[1] } or earlier.names) do
    local dependent = names.resource(plan, constraint, dependent_name)
    for _, primary_name in
      ipairs(not dependent and {} or is_sequential(later) and { later.names[#later.names] } or later.names)
    do
      local primary = names.resource(plan, constraint, primary_name)
      if primary then
        ---@cast dependent -nil
        add_pair(plan, constraint, score, dependent, earlier.element.role, primary, later.element.role)
      elseif not skips then
        return false
      end
    end
    if not (dependent or skips) then
      return false
    end
  end
  return true
end

--- A tag on one side is read as a set that is not sequential.
---@param plan roost.Plan
---@param constraint roost.Element
---@param side "rsc"|"with-rsc"
---@return roost.ResourceSet
local function side_as_set(plan, constraint, side)
  local members = names.tag(plan, constraint[side])
  local element = { sequential = members and "false", role = constraint[side .. "-role"] }
  return { element = element, names = members or { constraint[side] or "" } }
end

---@param plan roost.Plan
---@param constraint roost.Element
function colocation.read(plan, constraint)
  local sets = names.sets(plan, constraint)
  local dependents, primaries = names.tag(plan, constraint.rsc), names.tag(plan, constraint["with-rsc"])
  if sets then
    local goes_on = plan.switches.bad_member_ends_step
    for i, set in ipairs(sets) do
      if not (read_inside(plan, constraint, set) or goes_on) then
        return
      elseif i > 1 and not (read_between(plan, constraint, sets[i - 1], set) or goes_on) then
        return
      end
    end
  elseif dependents and primaries then
    plan:warn(("constraint %s is ignored: it has a tag or a template on both sides"):format(constraint.id), constraint)
  elseif dependents or primaries then
    read_between(plan, constraint, side_as_set(plan, constraint, "rsc"), side_as_set(plan, constraint, "with-rsc"))
  else
    local dependent = names.resource(plan, constraint, constraint.rsc, "rsc")
    local primary = dependent and names.resource(plan, constraint, constraint["with-rsc"], "with-rsc")
    if dependent and primary then
      local score = plan.config:score(constraint.score)
      local pair =
        add_pair(plan, constraint, score, dependent, constraint["rsc-role"], primary, constraint["with-rsc-role"])
      if pair then
        pair.attribute = constraint["node-attribute"] or pair.attribute
      end
    end
  end
end

return colocation
