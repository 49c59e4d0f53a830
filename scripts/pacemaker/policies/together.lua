--- What Pacemaker places together, for the policies: groups, bundles and mandatory colocations.
--- `roost.policy.together` says what each function is for.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")

local outermost = require("roost.resource").outermost --[[@as fun(part: roost.Resource): roost.pacemaker.Resource]]

local together = {}

--- A group is placed by its first member. A bundle is placed by its containers, and its other parts have no choice.
---@param primitive roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
function together.subjects(primitive)
  if primitive.definition.bundled and not primitive.replica then
    return list.NONE
  end
  local subjects = { primitive }
  local parent = primitive.parent
  while
    parent and (subjects[1].placement.is_free or not parent.definition.collocated or parent.children[1] == subjects[1])
  do
    table.insert(subjects, 1, parent)
    parent = parent.parent
  end
  return subjects
end

--- The primitives that must run with a resource. A group's count as those of its last member.
---@param resource roost.pacemaker.Resource
---@param role? integer  that they need it to have
---@return roost.pacemaker.Resource[]
function together.followers(resource, role)
  local group, colocations = resource.parent, resource.placement.dependents
  if group and group.definition.collocated and group.children[#group.children] == resource then
    colocations = list.join(colocations, group.placement.dependents)
  end
  return list.map(colocations, function(colocation)
    local dependent = colocation.dependent
    local follower = dependent.definition.collocated and dependent.children[1] or dependent
    local binds = colocation.score == INFINITY and colocation.attribute == "#uname" and not colocation.dependent_role
    if binds and colocation.has_influence and colocation.primary_role == role and follower.kind == "primitive" then
      return follower
    end
  end)
end

---@param resource roost.pacemaker.Resource
---@return integer?
function together.instance_count(resource)
  if resource.kind == "clone" or resource.kind == "bundle" then
    return resource.definition.total
  end
end

--- The members of a cloned group are taken back together, if the instance lands on the wrong node.
---@param primitive roost.pacemaker.Resource
---@return boolean
function together.is_on_trial(primitive)
  local group = primitive.parent
  if group and group.kind == "group" and group.parent then
    return group.placement.in_progress
  end
  return false
end

---@param primitive roost.pacemaker.Resource
---@return boolean
function together.is_one_per_node(primitive)
  local top = outermost(primitive)
  return top.kind == "clone" and top.definition.node_limit == 1 and primitive.parent.definition.collocated ~= false
end

---@param primitive roost.pacemaker.Resource
---@return roost.Score
function together.stickiness(primitive)
  return primitive.definition.stickiness
end

---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource?  the clone or bundle that it is, or is in
local function collective_of(resource)
  local top = outermost(resource)
  if together.instance_count(top) then
    return top
  end
end

--- The mandatory colocations of a resource and of all that it is in.
---@param resource roost.pacemaker.Resource
---@param side roost.Side
---@return roost.Colocation[]
local function mandatory(resource, side)
  local found = list.filter(resource.placement[side], function(colocation)
    return math.abs(colocation.score) == INFINITY
  end)
  if resource.parent then
    list.append(found, mandatory(resource.parent, side))
  end
  return found
end

--- Whether a resource, or anything that it is in, is at either end of an optional colocation.
---@param resource roost.pacemaker.Resource
---@return boolean
local function has_optional_colocation(resource)
  for _, colocation in ipairs(list.join(resource.placement.primaries, resource.placement.dependents)) do
    if math.abs(colocation.score) < INFINITY then
      return true
    end
  end
  if resource.parent then
    return has_optional_colocation(resource.parent)
  end
  return false
end

--- Whether a colocation is about single nodes and nothing else.
---@param colocation roost.Colocation
---@return boolean
local function is_plain(colocation)
  return collective_of(colocation.dependent) == collective_of(colocation.primary)
    and colocation.attribute == "#uname"
    and not (colocation.dependent_role or colocation.primary_role)
end

---@param primitive roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
function together.companions(primitive)
  local companions = {}
  for _, colocation in ipairs(list.join(mandatory(primitive, "primaries"), mandatory(primitive, "dependents"))) do
    if colocation.score > 0 and is_plain(colocation) then
      list.append(companions, { colocation.primary, colocation.dependent })
    end
  end
  return companions
end

--- The nodes that count, for a colocation, as those where a clone or bundle runs in a trial plan.
---@param plan roost.pacemaker.Plan
---@param trial roost.pacemaker.Plan
---@param colocation roost.Colocation
---@return roost.Set
local function hosts_of(plan, trial, colocation)
  local hosts, places = plan.space:set(), plan:partition(colocation.attribute)
  for _, part in ipairs(trial:primitives(trial.by_id[colocation.primary.id])) do
    local role_holder = part.replica and part.replica.instance or part
    if part.node and (not colocation.primary_role or role_holder.placement.next_role == colocation.primary_role) then
      hosts = hosts | places:peers_of(plan.space_nodes[part.node.index])
    end
  end
  return hosts
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param trial roost.pacemaker.Plan
---@return roost.Freedom
function together.freedom(plan, primitive, trial)
  local collective = collective_of(primitive)
  local is_special = primitive.definition.bundled
    or collective and (collective.definition.promotable or collective.unique)
    or has_optional_colocation(primitive)
  local freedom =
    { is_movable = primitive.placement.managed and not is_special, nodes = plan.status.existing, apart = {} }

  local function heed(colocation, other)
    if not is_plain(colocation) then
      freedom.is_movable = false
    elseif colocation.score < 0 then
      list.append(freedom.apart, plan:primitives(other))
    end
  end

  for _, colocation in ipairs(mandatory(primitive, "primaries")) do
    if collective or not collective_of(colocation.primary) then
      heed(colocation, colocation.primary)
    elseif colocation.score > 0 then
      freedom.nodes = freedom.nodes & hosts_of(plan, trial, colocation)
    else
      freedom.nodes = freedom.nodes - hosts_of(plan, trial, colocation)
    end
  end
  for _, colocation in ipairs(mandatory(primitive, "dependents")) do
    heed(colocation, colocation.dependent)
  end
  return freedom
end

return together
