--- The colocations that count for a resource: its own, and some of those of the group, clone or bundle that it is in.
--- Older releases hand a parent's colocations down while they place it. Newer ones look them up when needed.
local INFINITY = require("roost.core").INFINITY
local colocations = require("roost.pacemaker.constraints.colocations")
local list = require("roost.list")

local NONE = list.NONE

local colocation_lists = {}

---@param colocation roost.Colocation
---@return boolean
local function is_mandatory(colocation)
  return colocation.score == INFINITY
end

---@param colocation roost.Colocation
---@return boolean
local function is_explicit(colocation)
  return colocation.element ~= nil
end

--- For each list of colocations, the negative ones. Hundreds of resources may depend on one clone.
local negatives_among = setmetatable({}, { __mode = "k" })

---@param colocation roost.Colocation
---@return boolean
local function is_negative(colocation)
  return colocation.score < 0
end

--- The colocations that an instance inherits. If its parent has an instance for every usable node, a positive
--- preference cannot change where they go, and is left out.
---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param instance roost.pacemaker.Resource
---@param side roost.Side
---@param usable? integer  how many of the parent's nodes are usable; by default they are counted now
---@return roost.Colocation[]
local function inherited(plan, parent, instance, side, usable)
  local all = parent.placement[side]
  if not all[1] then
    return NONE
  end
  local has_spare_nodes = (usable or (parent.row:nodes() & plan.usable):count()) > parent.definition.total
  if side == "dependents" and not has_spare_nodes then
    negatives_among[all] = negatives_among[all] or list.filter(all, is_negative)
    all = negatives_among[all]
  end
  local passed = {}
  for i = 1, #all do
    local colocation = all[i]
    local matters = has_spare_nodes or colocation.score < 0 or colocation.score == INFINITY
    if matters and (side == "primaries" or colocations.has_influence(plan.switches, colocation, instance)) then
      passed[#passed + 1] = colocation
    end
  end
  return passed
end

--- Whether a member comes after one that is unmanaged.
---@param group roost.pacemaker.Resource
---@param member roost.pacemaker.Resource
---@return boolean
local function follows_unmanaged(group, member)
  for _, other in ipairs(group.children) do
    if other == member then
      return false
    elseif not other.placement.managed then
      return true
    end
  end
  return false
end

--- Makes a colocation that no constraint spells out.
---@param plan roost.pacemaker.Plan
---@param dependent roost.pacemaker.Resource
---@param primary roost.pacemaker.Resource
---@param score roost.Score
---@param influence boolean
function colocation_lists.imply(plan, dependent, primary, score, influence)
  local colocation = colocations.new(dependent, primary, score, influence)
  colocation.has_influence = colocations.has_influence(plan.switches, colocation, primary)
  local alone = { colocation }
  local primaries, dependents = dependent.placement.primaries, primary.placement.dependents
  dependent.placement.primaries = primaries[1] and colocations.insert(primaries, alone, "primaries") or alone
  primary.placement.dependents = dependents[1] and colocations.insert(dependents, alone, "dependents") or alone
end

--- Looking up ---------------------------------------------------------------------------------------------------------

---@param plan roost.pacemaker.Plan
---@param found roost.Colocation[]
---@param stored roost.Colocation[]
---@param side roost.Side
---@return roost.Colocation[]
local function append(plan, found, stored, side)
  if not found[1] then
    return stored
  elseif stored[2] and plan.switches.repeats_first_colocation then
    local repeated = {} -- a fault of Pacemaker's: the other colocations are lost
    for i = 1, #stored do
      repeated[i] = stored[1]
    end
    stored = repeated
  end
  return colocations.insert(found, stored, side)
end

--- For each kind: adds the colocations of `holder` that count for `resource`, which is the holder or a part of it.
---@type table<string, fun(plan: roost.pacemaker.Plan, holder: roost.pacemaker.Resource, ...): roost.Colocation[]>
local gather = {}

function gather.primitive(plan, holder, resource, side, found)
  local parent = holder.parent
  found = append(plan, found, holder.placement[side], side)
  if parent and not holder.placement.is_free then
    return gather[parent.kind](plan, parent, resource, side, found)
  end
  return found
end

function gather.group(plan, group, resource, side, found)
  local members = group.children
  if resource == group or resource == members[side == "primaries" and 1 or #members] then
    found = gather.primitive(plan, group, resource, side, found)
    if plan.switches.members_share_colocations and group.definition.collocated then
      for _, member in ipairs(members) do
        if member ~= resource and member.placement[side][1] then
          found = colocations.insert(found, list.filter(member.placement[side], is_explicit), side)
        end
      end
    end
  elseif side == "primaries" and group.placement.primaries[1] and follows_unmanaged(group, resource) then
    found = colocations.insert(found, list.filter(group.placement.primaries, is_mandatory), side)
  end
  return found
end

function gather.clone(plan, clone, resource, side, found)
  if plan.switches.whole_inheritance then
    return gather.primitive(plan, clone, resource, side, found)
  elseif resource == clone then
    return append(plan, found, clone.placement[side], side)
  end
  return colocations.insert(found, inherited(plan, clone, resource, side), side)
end

function gather.bundle(plan, bundle, resource, side, found)
  if resource == bundle or resource.replica then
    return gather.clone(plan, bundle, resource, side, found)
  end
  local inner = bundle.inner
  if inner and inner.definition.promotable then
    local is_being_ranked = resource == inner and inner.placement.ranking
    local is_placed_instance = resource.parent == inner and resource.placed
    if is_being_ranked or is_placed_instance then
      return append(plan, found, bundle.placement[side], side)
    end
  end
  return found
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param side roost.Side
---@return roost.Colocation[]
function colocation_lists.of(plan, resource, side)
  if (resource.kind == "primitive" and not resource.parent) or not plan.switches.effective_lists then
    return resource.placement[side]
  end
  return gather[resource.kind](plan, resource, resource, side, NONE)
end

--- Handing down -------------------------------------------------------------------------------------------------------

---@param plan roost.pacemaker.Plan
---@param child roost.pacemaker.Resource
---@param side roost.Side
---@param given roost.Colocation[]
---@param at_front boolean
local function give(plan, child, side, given, at_front)
  if not given[1] then
    return
  end
  local own = child.placement[side]
  if plan.switches.sorted_inheritance then
    child.placement[side] = colocations.insert(own, given, side)
  elseif at_front then
    child.placement[side] = list.join(list.reversed(given), own)
  else
    child.placement[side] = list.join(own, given)
  end
end

--- Before a group is placed, its primaries go to its first member and its dependents to its last.
---@param plan roost.pacemaker.Plan
---@param group roost.pacemaker.Resource
function colocation_lists.before_group(plan, group)
  if plan.switches.effective_lists then
    return
  end
  local members = group.children
  give(plan, members[1], "primaries", group.placement.primaries, false)
  if plan.switches.members_follow_past_unmanaged and group.placement.primaries[1] then
    for _, member in ipairs(members) do
      if follows_unmanaged(group, member) then
        give(plan, member, "primaries", list.filter(group.placement.primaries, is_mandatory), true)
      end
    end
  end
  give(plan, members[#members], "dependents", group.placement.dependents, false)
  group.placement.primaries, group.placement.dependents = NONE, NONE
end

--- Each attempt at an instance gives it its parent's colocations, so after a second attempt they count twice.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param usable integer  how many of the parent's nodes were usable when the first instance had its turn
function colocation_lists.before_attempt(plan, instance, usable)
  if not plan.switches.effective_lists then
    give(plan, instance, "primaries", inherited(plan, instance.parent, instance, "primaries", usable), true)
    give(plan, instance, "dependents", inherited(plan, instance.parent, instance, "dependents", usable), true)
  end
end

return colocation_lists
