--- Once a primary has been placed, its dependents follow it: their scores are changed to suit the colocation.
--- For an instance that has its node already, the colocation acts on its priority for promotion instead.
local core = require("roost.core")
local instances = require("roost.pacemaker.placement.instances")
local roles = require("roost.pacemaker.roles")
local same_place = require("roost.pacemaker.placement.same_place")

local INFINITY, PROMOTED, UNPROMOTED = core.INFINITY, roles.PROMOTED, roles.UNPROMOTED

--- For each kind of primary, a function that returns the change to the follower's priority.
--- The follower is a primitive, which may have the colocation from a parent.
---@type table<string, fun(plan: roost.pacemaker.Plan, follower: roost.pacemaker.Resource, ...): any>
local by_kind = {}

local follow = {}

---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param primary roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return integer change  to the follower's priority
function follow.primary(plan, follower, primary, colocation)
  if not primary.placed then
    return 0
  end
  return by_kind[primary.kind](plan, follower, primary, colocation)
end

---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param primaries roost.pacemaker.Resource[]
---@param colocation roost.Colocation
---@return integer
function follow.each(plan, follower, primaries, colocation)
  local change = 0
  for _, primary in ipairs(primaries) do
    change = core.add(change, follow.primary(plan, follower, primary, colocation))
  end
  return change
end

---@param follower roost.pacemaker.Resource
---@param change roost.Score
---@param colocation roost.Colocation
---@return roost.Score
function follow.change_priority(follower, change, colocation)
  if change ~= 0 then
    instances.add_priority(follower, change, colocation)
  end
  return change
end

--- What a colocation does to a follower: acts on its "priority", on its "scores", or not at all.
---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param primary roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return "priority"|"scores"|nil
function follow.effect(plan, follower, primary, colocation)
  local own_role, other_role = colocation.dependent_role, colocation.primary_role
  if not (own_role or other_role) then
    return "scores"
  end
  follower, primary = instances.role_holder(plan, follower), instances.role_holder(plan, primary)
  if own_role and own_role >= UNPROMOTED and follower.placed and follower.top.definition.promotable then
    return "priority"
  end
  local wants_match = colocation.score > 0 or plan.switches.plain_negative_roles or false
  local own_fits = not own_role or (own_role == follower.placement.next_role) == wants_match
  local other_fits = not other_role or (other_role == primary.placement.next_role) == wants_match
  if own_fits and other_fits then
    return "scores"
  end
end

---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param primary roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return roost.Score
local function priority_change(plan, follower, primary, colocation)
  local is_strict, node = plan.switches.stopped_primary_blocks_promotion, primary.node
  local lacks_role = colocation.primary_role
    and colocation.primary_role ~= instances.role_holder(plan, primary).placement.next_role
  if not follower.node then
    return 0
  elseif not node and not is_strict then
    return 0
  elseif node and is_strict and lacks_role then
    return 0
  end
  local class = node and same_place.partition(plan, colocation.attribute, primary):class_of(node) or 0
  if same_place.partition(plan, colocation.attribute, follower):class_of(follower.node) ~= class then
    local forbids_promotion = colocation.score == INFINITY and colocation.dependent_role == PROMOTED
    return forbids_promotion and -INFINITY or 0
  elseif lacks_role and not is_strict then
    return 0
  elseif colocation.dependent_role == UNPROMOTED then
    return -colocation.score
  end
  return colocation.score
end

--- An optional colocation gives way if it would leave the follower no node.
function by_kind.primitive(plan, follower, primary, colocation)
  local effect, score, node = follow.effect(plan, follower, primary, colocation), colocation.score, primary.node
  if effect == "priority" then
    return follow.change_priority(follower, priority_change(plan, follower, primary, colocation), colocation)
  elseif not effect or follower.placed or (not node and score < 0) then
    return 0
  end
  local is_mandatory = score == INFINITY or score == -INFINITY
  local cause = plan:cause("primary", primary, colocation)
  local row = follower.row
  if not is_mandatory then
    row = plan.placement.spare
    row:assign(follower.row)
  end
  if not node then
    row:add_on(plan.status.existing, -score, cause)
  elseif score == INFINITY then
    row:restrict(same_place.nodes(plan, colocation.attribute, follower, primary, node), cause)
  else
    row:add_on(same_place.nodes(plan, colocation.attribute, follower, primary, node), score, cause)
  end
  row:rehash()
  if not is_mandatory and row:viable(plan.usable) then
    follower.row:assign(row)
  end
  return 0
end

--- Following a resource of any kind as if it were a primitive.
follow.as_primitive = by_kind.primitive

function by_kind.group(plan, follower, group, colocation)
  local members = group.children
  local is_mandatory = colocation.score == INFINITY
  if group.definition.collocated and members[1] then
    return follow.primary(plan, follower, is_mandatory and members[#members] or members[1], colocation)
  elseif is_mandatory then
    return 0
  end
  return follow.each(plan, follower, members, colocation)
end

--- Loaded when the first such primary is met.
local follow_instances

function by_kind.clone(plan, follower, clone, colocation)
  follow_instances = follow_instances or require("roost.pacemaker.placement.follow_instances")
  return follow_instances.of_clone(plan, follower, clone, colocation)
end

function by_kind.bundle(plan, follower, bundle, colocation)
  follow_instances = follow_instances or require("roost.pacemaker.placement.follow_instances")
  return follow_instances.of(plan, follower, bundle, colocation)
end

return follow
