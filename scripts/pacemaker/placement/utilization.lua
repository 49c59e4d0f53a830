--- Utilization: a primitive goes where there is room for all that must run with it, or failing that for itself.
local INFINITY = require("roost.core").INFINITY
local follow = require("roost.pacemaker.placement.follow")
local list = require("roost.list")
local lists = require("roost.pacemaker.placement.lists")

local utilization = {}

--- For each list of a clone's dependents, those that are clones. Hundreds of others may depend on one clone.
local clones_among = setmetatable({}, { __mode = "k" })

---@param plan roost.Plan
---@param resource roost.Resource
---@return roost.Pair[]
local function binding_dependents(plan, resource)
  local dependents = lists.of(plan, resource, "dependents")
  if resource.kind ~= "clone" then
    return dependents
  end
  clones_among[dependents] = clones_among[dependents]
    or list.filter(dependents, function(pair)
      return pair.dependent.kind == "clone"
    end)
  return clones_among[dependents]
end

--- Adds a resource, and all that mandatory colocations tie to it, to `company`, which is both a list and a set.
---@param plan roost.Plan
---@param resource roost.Resource
---@param company table
local function gather(plan, resource, company)
  local is_group, looks_up = resource.kind == "group", plan.switches.effective_lists
  local is_dissolved = is_group and looks_up and (resource.collocated or resource.parent)
  if company[resource] then
    return
  elseif not is_dissolved then
    company[#company + 1], company[resource] = resource, true
    for _, pair in ipairs(lists.of(plan, resource, "primaries")) do
      if
        pair.score == INFINITY
        and not company[pair.primary]
        and follow.effect(plan, resource, pair.primary, pair) == "scores"
      then
        gather(plan, pair.primary, company)
      end
    end
    for _, pair in ipairs(binding_dependents(plan, resource)) do
      if pair.score == INFINITY and follow.effect(plan, pair.dependent, resource, pair) == "scores" then
        gather(plan, pair.dependent, company)
      end
    end
  end
  if is_dissolved or (is_group and not looks_up) then
    for _, member in ipairs((is_dissolved or resource.collocated) and resource.children or { resource.children[1] }) do
      gather(plan, member, company)
    end
  end
end

---@param joint roost.Amounts
---@param resource roost.Resource?
---@param except table<roost.Resource, true>
local function add_needs(joint, resource, except)
  if resource and not (resource.placed or except[resource]) then
    for name, amount in pairs(resource.needs) do
      joint[name] = (joint[name] or 0) + amount
    end
    for _, member in ipairs(resource.children) do
      add_needs(joint, member, except)
    end
  end
end

--- A clone counts as one instance, or as the rest of each instance that has a member in the company.
---@param joint roost.Amounts
---@param clone roost.Resource
---@param company table
local function add_clone_needs(joint, clone, company)
  local is_represented = false
  for _, instance in ipairs(clone.children) do
    local has_member = list.filter(instance.children, function(member)
      return company[member]
    end)[1]
    is_represented = is_represented or company[instance] or has_member ~= nil
    add_needs(joint, has_member and instance, company)
  end
  add_needs(joint, not is_represented and clone.children[1] or nil, list.NONE)
end

--- What a primitive and all that must run with it still need.
---@param plan roost.Plan
---@param resource roost.Resource
---@return roost.Amounts
local function joint_needs(plan, resource)
  local company, joint = {}, {}
  gather(plan, resource, company)
  for _, companion in ipairs(company) do
    local kind = not companion.placed and companion.kind
    if kind == "primitive" then
      add_needs(joint, companion, list.NONE)
    elseif kind == "group" then
      add_needs(joint, companion.children[1], company)
    elseif kind == "clone" then
      add_clone_needs(joint, companion, company)
    elseif kind == "bundle" then
      add_needs(joint, companion.children[1], list.NONE)
    end
  end
  return joint
end

--- Bans the nodes that are too full. If none has room for the whole company, it returns the one with most room.
---@param plan roost.Plan
---@param resource roost.Resource
---@return roost.Node?
function utilization.apply(plan, resource)
  local row, roomiest = resource.row, nil
  local needs = joint_needs(plan, resource)
  local fitting = plan.capacity:fitting(needs)
  if not row:viable(fitting & plan.usable) then
    roomiest, needs = plan.chooser:roomiest(row), resource.needs
    fitting = plan.capacity:fitting(needs)
  end
  row:ban((row:nodes(0) & plan.usable) - fitting, plan:cause("capacity", resource, needs))
  return roomiest
end

return utilization
