--- Utilization: a primitive goes where there is room for all that must run with it, or failing that for itself.
local INFINITY = require("roost.core").INFINITY
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local follow = require("roost.pacemaker.placement.follow_primary")
local list = require("roost.list")

local utilization = {}

local BATCH = 8 -- dependents that are added up between two looks at the nodes

--- For each list of a clone's dependents, those that are clones. Hundreds of others may depend on one clone.
local clones_among = setmetatable({}, { __mode = "k" })

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.Colocation[]
local function binding_dependents(plan, resource)
  local dependents = colocation_lists.of(plan, resource, "dependents")
  if resource.kind ~= "clone" then
    return dependents
  end
  clones_among[dependents] = clones_among[dependents]
    or list.filter(dependents, function(colocation)
      return colocation.dependent.kind == "clone"
    end)
  return clones_among[dependents]
end

--- Whether a dependent has to go where its primary goes.
---@param plan roost.pacemaker.Plan
---@param colocation roost.Colocation
---@param primary roost.pacemaker.Resource
---@return boolean
local function binds(plan, colocation, primary)
  return colocation.score == INFINITY and follow.effect(plan, colocation.dependent, primary, colocation) == "scores"
end

--- Adds a resource, and all that mandatory colocations tie to it, to `together`, which is both a list and a map:
--- from each resource to the colocation that brought it in, or to `true`.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param together table
---@param bond roost.Colocation|true
local function gather(plan, resource, together, bond)
  local is_group, looks_up = resource.kind == "group", plan.switches.effective_lists
  local is_dissolved = is_group and looks_up and (resource.definition.collocated or resource.parent)
  if together[resource] then
    return
  elseif not is_dissolved then
    together[#together + 1] = resource
    together[resource] = bond
    for _, colocation in ipairs(colocation_lists.of(plan, resource, "primaries")) do
      if
        colocation.score == INFINITY
        and not together[colocation.primary]
        and follow.effect(plan, resource, colocation.primary, colocation) == "scores"
      then
        gather(plan, colocation.primary, together, colocation)
      end
    end
    for _, colocation in ipairs(binding_dependents(plan, resource)) do
      if binds(plan, colocation, resource) then
        gather(plan, colocation.dependent, together, colocation)
      end
    end
  end
  if is_dissolved or (is_group and not looks_up) then
    local members = resource.children
    if not (is_dissolved or resource.definition.collocated) then
      members = { members[1] }
    end
    for _, member in ipairs(members) do
      gather(plan, member, together, bond)
    end
  end
end

---@param joint roost.Amounts
---@param resource roost.pacemaker.Resource?
---@param except table<roost.pacemaker.Resource, true>
local function add_needs(joint, resource, except)
  if not resource or resource.placed or except[resource] then
    return
  elseif resource.kind == "primitive" then
    for name, amount in pairs(resource.needs) do
      joint[name] = (joint[name] or 0) + amount
    end
  else
    for _, member in ipairs(resource.children) do
      add_needs(joint, member, except)
    end
  end
end

--- A clone counts as one instance, or as the rest of each instance that has a member in `together`.
---@param joint roost.Amounts
---@param clone roost.pacemaker.Resource
---@param together table
local function add_clone_needs(joint, clone, together)
  local is_represented = false
  for _, instance in ipairs(clone.children) do
    local has_member = list.any(instance.children, function(member)
      return together[member]
    end)
    if has_member then
      add_needs(joint, instance, together)
    end
    is_represented = is_represented or together[instance] or has_member
  end
  if not is_represented then
    add_needs(joint, clone.children[1], list.NONE)
  end
end

--- What a primitive and all that must run with it still need.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.Amounts
---@return table together  as `gather` has left it
local function joint_needs(plan, resource)
  local together, joint = {}, {}
  gather(plan, resource, together, true)
  for _, companion in ipairs(together) do
    local kind = not companion.placed and companion.kind
    if kind == "primitive" then
      add_needs(joint, companion, list.NONE)
    elseif kind == "group" then
      add_needs(joint, companion.children[1], together)
    elseif kind == "clone" then
      add_clone_needs(joint, companion, together)
    elseif kind == "bundle" then
      add_needs(joint, companion.children[1], list.NONE)
    end
  end
  return joint, together
end

--- For each plan, whether no resource needs a negative amount. Then a sum of needs can only grow.
local do_needs_grow = setmetatable({}, { __mode = "k" })

---@param primitive roost.pacemaker.Resource
---@return boolean
local function gives_room(primitive)
  for _, amount in pairs(primitive.needs) do
    if amount < 0 then
      return true
    end
  end
  return false
end

--- Whether some of a primitive's dependents are already too much for any node. With hundreds of machines on each
--- instance of a storage clone, that spares adding up the rest.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_outgrown(plan, resource)
  local dependents = binding_dependents(plan, resource)
  if #dependents < 2 * BATCH then
    return false
  elseif do_needs_grow[plan] == nil then
    do_needs_grow[plan] = not list.any(plan:primitives(), gives_room)
  end
  if not do_needs_grow[plan] then
    return false
  end
  local joint, is_counted = {}, {}
  for i, colocation in ipairs(dependents) do
    local dependent = colocation.dependent
    if dependent.kind == "primitive" and binds(plan, colocation, resource) then
      add_needs(joint, dependent, is_counted)
      is_counted[dependent] = true
    end
    if i % BATCH == 0 and not resource.row:viable(plan.capacity:fitting(joint) & plan.usable) then
      return true
    end
  end
  return false
end

--- Bans the nodes that are too full. If none has room for all of them, it returns the one with most room.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node?
function utilization.apply(plan, resource)
  local row, roomiest = resource.row, nil
  local needs, together, fitting
  if plan.journal or not is_outgrown(plan, resource) then -- an explanation names all that run together
    needs, together = joint_needs(plan, resource)
    fitting = plan.capacity:fitting(needs)
  end
  if not (fitting and row:viable(fitting & plan.usable)) then
    roomiest = plan.placement.chooser:roomiest(row)
    needs = resource.needs
    fitting = plan.capacity:fitting(needs)
  end
  local cause
  if plan.journal then
    cause = { kind = "capacity", resource = resource, detail = needs, turn = plan.choices.turn, together = together }
  end
  row:ban((row:nodes(0) & plan.usable) - fitting, cause)
  return roomiest
end

return utilization
