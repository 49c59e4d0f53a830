--- The colocations that count for a resource: its own, and some of those of the group, clone or bundle that it is in.
--- Older releases hand a parent's colocations down while they place it. Newer ones look them up when needed.
local INFINITY = require("roost.core").INFINITY
local colocations = require("roost.pacemaker.constraints.colocations")
local list = require("roost.list")

local NONE = list.NONE

local lists = {}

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
---@param plan roost.Plan
---@param parent roost.Resource
---@param heir roost.Resource
---@param side roost.Side
---@param usable? integer  how many of the parent's nodes are; by default, now
---@return roost.Colocation[]
local function inherited(plan, parent, heir, side, usable)
  local all, passed = parent[side], {}
  local is_sparse = all[1] and (usable or (parent.row:nodes() & plan.usable):count()) > parent.total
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

---@param group roost.Resource
---@param member roost.Resource
---@return boolean
local function follows_unmanaged(group, member)
  for _, other in ipairs(group.children) do
    if other == member or not other.managed then
      return other ~= member
    end
  end
  return false
end

--- Looking up ---------------------------------------------------------------------------------------------------------

---@param plan roost.Plan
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
---@type table<string, fun(plan: roost.Plan, holder: roost.Resource, resource: roost.Resource, ...): roost.Colocation[]>
local gather = {}

function gather.primitive(plan, holder, resource, side, found)
  local parent = holder.parent
  found = append(plan, found, holder[side], side)
  return parent and gather[parent.kind](plan, parent, resource, side, found) or found
end

function gather.group(plan, group, resource, side, found)
  local members = group.children
  if resource == group or resource == members[side == "primaries" and 1 or #members] then
    found = gather.primitive(plan, group, resource, side, found)
    for _, member in ipairs(plan.switches.members_share_colocations and group.collocated and members or NONE) do
      if member ~= resource and member[side][1] then
        found = colocations.insert(found, list.filter(member[side], is_explicit), side)
      end
    end
  elseif side == "primaries" and group.primaries[1] and follows_unmanaged(group, resource) then
    found = colocations.insert(found, list.filter(group.primaries, is_mandatory), side)
  end
  return found
end

function gather.clone(plan, clone, resource, side, found)
  if plan.switches.whole_inheritance then
    return gather.primitive(plan, clone, resource, side, found)
  elseif resource == clone then
    return append(plan, found, clone[side], side)
  end
  return colocations.insert(found, inherited(plan, clone, resource, side), side)
end

function gather.bundle(plan, bundle, resource, side, found)
  if resource == bundle or resource.replica then
    return gather.clone(plan, bundle, resource, side, found)
  end
  local inner = bundle.inner
  local is_promoting = inner
    and inner.promotable
    and (resource == inner and inner.ranking or resource.parent == inner and resource.placed)
  return is_promoting and append(plan, found, bundle[side], side) or found
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param side roost.Side
---@return roost.Colocation[]
function lists.of(plan, resource, side)
  if not plan.switches.effective_lists or (resource.kind == "primitive" and not resource.parent) then
    return resource[side]
  end
  return gather[resource.kind](plan, resource, resource, side, NONE)
end

--- Handing down -------------------------------------------------------------------------------------------------------

---@param plan roost.Plan
---@param heir roost.Resource
---@param side roost.Side
---@param given roost.Colocation[]
---@param at_front boolean
local function give(plan, heir, side, given, at_front)
  if not given[1] then
    return
  elseif plan.switches.sorted_inheritance then
    heir[side] = colocations.insert(heir[side], given, side)
  else
    heir[side] = at_front and list.join(list.reversed(given), heir[side]) or list.join(heir[side], given)
  end
end

--- Before a group is placed, its primaries go to its first member and its dependents to its last.
---@param plan roost.Plan
---@param group roost.Resource
function lists.before_group(plan, group)
  if plan.switches.effective_lists then
    return
  end
  local members = group.children
  give(plan, members[1], "primaries", group.primaries, false)
  for _, member in ipairs(plan.switches.members_follow_past_unmanaged and group.primaries[1] and members or NONE) do
    if follows_unmanaged(group, member) then
      give(plan, member, "primaries", list.filter(group.primaries, is_mandatory), true)
    end
  end
  give(plan, members[#members], "dependents", group.dependents, false)
  group.primaries, group.dependents = NONE, NONE
end

--- Each attempt at an instance gives it its parent's colocations, so after a second attempt they count twice.
---@param plan roost.Plan
---@param instance roost.Resource
---@param usable integer  how many of the parent's nodes were, when the first instance had its turn
function lists.before_attempt(plan, instance, usable)
  if not plan.switches.effective_lists then
    give(plan, instance, "primaries", inherited(plan, instance.parent, instance, "primaries", usable), true)
    give(plan, instance, "dependents", inherited(plan, instance.parent, instance, "dependents", usable), true)
  end
end

return lists
