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

--- If a clone or a bundle can run everywhere, its mere preferences decide nothing, and its instances do without them.
---@param plan roost.pacemaker.Plan
---@param parent roost.pacemaker.Resource
---@param heir roost.pacemaker.Resource
---@param side roost.Side
---@param usable? integer  how many of the parent's nodes are; by default, now
---@return roost.Colocation[]
local function inherited(plan, parent, heir, side, usable)
  local all, passed = parent.placement[side], {}
  local is_sparse = all[1] and (usable or (parent.row:nodes() & plan.usable):count()) > parent.definition.total
  for i = 1, #all do
    local colocation = all[i]
    if is_sparse or colocation.score < 0 or (colocation.score == INFINITY and side == "primaries") then
      passed[#passed + 1] = (side == "primaries" or colocations.has_influence(plan.switches, colocation, heir))
          and colocation
        or nil
    end
  end
  return passed
end

---@param group roost.pacemaker.Resource
---@param member roost.pacemaker.Resource
---@return boolean
local function follows_unmanaged(group, member)
  for _, other in ipairs(group.children) do
    if other == member or not other.placement.managed then
      return other ~= member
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
  local alone, primaries, dependents = { colocation }, dependent.placement.primaries, primary.placement.dependents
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

--- For each kind: adds what `holder` gives to the list of `resource`, which is itself or is in it.
---@type table<string, fun(plan: roost.pacemaker.Plan, holder: roost.pacemaker.Resource, ...): roost.Colocation[]>
local gather = {}

function gather.primitive(plan, holder, resource, side, found)
  local parent = holder.parent
  found = append(plan, found, holder.placement[side], side)
  return parent and gather[parent.kind](plan, parent, resource, side, found) or found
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
  local is_promoting = inner
    and inner.definition.promotable
    and (resource == inner and inner.placement.ranking or resource.parent == inner and resource.placed)
  return is_promoting and append(plan, found, bundle.placement[side], side) or found
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param side roost.Side
---@return roost.Colocation[]
function colocation_lists.of(plan, resource, side)
  if not plan.switches.effective_lists or (resource.kind == "primitive" and not resource.parent) then
    return resource.placement[side]
  end
  return gather[resource.kind](plan, resource, resource, side, NONE)
end

--- Handing down -------------------------------------------------------------------------------------------------------

---@param plan roost.pacemaker.Plan
---@param heir roost.pacemaker.Resource
---@param side roost.Side
---@param given roost.Colocation[]
---@param at_front boolean
local function give(plan, heir, side, given, at_front)
  if not given[1] then
    return
  elseif plan.switches.sorted_inheritance then
    heir.placement[side] = colocations.insert(heir.placement[side], given, side)
  else
    heir.placement[side] = at_front and list.join(list.reversed(given), heir.placement[side])
      or list.join(heir.placement[side], given)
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
  for _, member in
    ipairs(plan.switches.members_follow_past_unmanaged and group.placement.primaries[1] and members or NONE)
  do
    if follows_unmanaged(group, member) then
      give(plan, member, "primaries", list.filter(group.placement.primaries, is_mandatory), true)
    end
  end
  give(plan, members[#members], "dependents", group.placement.dependents, false)
  group.placement.primaries, group.placement.dependents = NONE, NONE
end

--- Each attempt at an instance gives it its parent's colocations, so after a second attempt they count twice.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param usable integer  how many of the parent's nodes were, when the first instance had its turn
function colocation_lists.before_attempt(plan, instance, usable)
  if not plan.switches.effective_lists then
    give(plan, instance, "primaries", inherited(plan, instance.parent, instance, "primaries", usable), true)
    give(plan, instance, "dependents", inherited(plan, instance.parent, instance, "dependents", usable), true)
  end
end

return colocation_lists
