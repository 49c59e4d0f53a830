--- `rsc_colocation`, as colocations.
local colocations = require("roost.pacemaker.constraints.colocations")
local limits = require("roost.pacemaker.limits")
local names = require("roost.pacemaker.constraints.names")
local values = require("roost.cib.values")

local COUNTED = "pairs of colocated resources"

--- Gives a colocation its constraint and its roles, and keeps it unless the release would drop it.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param colocation roost.Colocation  its influence is the default, which the constraint can override
---@param dependent_role string?
---@param primary_role string?
local function add(plan, constraint, colocation, dependent_role, primary_role)
  local on = plan.switches
  local influence = values.boolean(constraint.influence)
  if names.refuses_role(plan, dependent_role) or names.refuses_role(plan, primary_role) then
    return
  elseif colocation.score == 0 and on.drops_zero_colocations then
    return
  elseif on.influence and influence ~= nil then
    colocation.influence = influence
  end
  colocation.element = constraint
  colocation.dependent_role = names.role(plan, dependent_role)
  colocation.primary_role = names.role(plan, primary_role)
  plan.constraints.colocations[#plan.constraints.colocations + 1] = colocation
  limits.check(plan.config, #plan.constraints.colocations, limits.relations, COUNTED, constraint)
end

---@param set roost.ResourceSet
---@return boolean
local function is_sequential(set)
  return values.boolean(set.element.sequential) ~= false
end

--- In a set with a negative score, a member avoids all that are listed before its own id. A clone that is listed
--- under its primitive's id never meets its own, so it avoids the whole set.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param set roost.ResourceSet
---@param member roost.pacemaker.Resource
---@param score roost.Score
---@return boolean resolved
local function avoid_earlier(plan, constraint, set, member, score)
  for _, name in ipairs(set.names) do
    if name == member.id then
      break
    end
    local other = names.resource(plan, constraint, name)
    if not other then
      return false
    end
    local colocation = colocations.new(member, other, score, member.definition.critical)
    add(plan, constraint, colocation, set.element.role, set.element.role)
  end
  return true
end

--- Each member goes with the one before it, or with the next if `ordering` is "listed".
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param set roost.ResourceSet
---@return boolean resolved
local function read_inside(plan, constraint, set)
  local score = plan.config:score(set.element.score or constraint.score)
  local role = set.element.role
  if not is_sequential(set) or (score == 0 and plan.switches.drops_zero_colocations) then
    return true
  end
  local previous
  for _, name in ipairs(set.names) do
    local member = names.resource(plan, constraint, name)
    if not member then
      return false
    elseif score < 0 then
      if not avoid_earlier(plan, constraint, set, member, score) then
        return false
      end
    elseif previous and set.element.ordering == "listed" then
      local asked = plan.switches.listed_sets_ask_primary and member or previous
      add(plan, constraint, colocations.new(previous, member, score, asked.definition.critical), role, role)
    elseif previous then
      add(plan, constraint, colocations.new(member, previous, score, member.definition.critical), role, role)
    end
    previous = member
  end
  return true
end

--- The earlier set's first member goes with the later set's last. A set that is not sequential takes part whole.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param earlier roost.ResourceSet
---@param later roost.ResourceSet
---@return boolean resolved
local function read_between(plan, constraint, earlier, later)
  local score = plan.config:score(constraint.score)
  local primaries = is_sequential(later) and { later.names[#later.names] } or later.names
  local dependents = is_sequential(earlier) and { earlier.names[1] } or earlier.names
  limits.check(plan.config, #dependents * #primaries, limits.relations, COUNTED, constraint)
  for _, dependent_name in ipairs(dependents) do
    for _, primary_name in ipairs(primaries) do
      local dependent = names.resource(plan, constraint, dependent_name)
      local primary = dependent and names.resource(plan, constraint, primary_name)
      if dependent and primary then
        local colocation = colocations.new(dependent, primary, score, dependent.definition.critical)
        add(plan, constraint, colocation, earlier.element.role, later.element.role)
      elseif not plan.switches.bad_member_is_skipped then
        return false
      end
    end
  end
  return true
end

---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param sets roost.ResourceSet[]
local function read_sets(plan, constraint, sets)
  local goes_on = plan.switches.bad_member_drops_neighbours
  for i, set in ipairs(sets) do
    local is_whole = read_inside(plan, constraint, set)
    if i > 1 and (is_whole or goes_on) then
      is_whole = read_between(plan, constraint, sets[i - 1], set)
    end
    if not (is_whole or goes_on) then
      return
    end
  end
end

--- A tag on one side is read as a set that is not sequential.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param side "rsc"|"with-rsc"
---@return roost.ResourceSet
local function side_as_set(plan, constraint, side)
  local members = names.tag(plan, constraint[side])
  local role = constraint[side .. "-role"]
  if members then
    return { element = { sequential = "false", role = role }, names = members }
  end
  return { element = { role = role }, names = { constraint[side] or "" } }
end

--- Only a colocation of two resources can have a node attribute.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
local function read_plain(plan, constraint)
  local dependent = names.resource(plan, constraint, constraint.rsc, "rsc")
  local primary = dependent and names.resource(plan, constraint, constraint["with-rsc"], "with-rsc")
  if dependent and primary then
    local colocation =
      colocations.new(dependent, primary, plan.config:score(constraint.score), dependent.definition.critical)
    colocation.attribute = constraint["node-attribute"] or colocation.attribute
    add(plan, constraint, colocation, constraint["rsc-role"], constraint["with-rsc-role"])
  end
end

---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
local function read(plan, constraint)
  local sets = names.sets(plan, constraint)
  local dependents, primaries = names.tag(plan, constraint.rsc), names.tag(plan, constraint["with-rsc"])
  if sets then
    read_sets(plan, constraint, sets)
  elseif dependents and primaries then
    names.ignore(plan, constraint, "it has a tag or a template on both sides")
  elseif dependents or primaries then
    read_sets(plan, constraint, { side_as_set(plan, constraint, "rsc"), side_as_set(plan, constraint, "with-rsc") })
  else
    read_plain(plan, constraint)
  end
end

return { read = read }
