--- Finds the resources of a cluster at rest that the loss of some nodes cannot reach.
---
--- A family is all that constraints tie together. Without capacities, families meet only in the load of the nodes,
--- which breaks ties. So a family stands by if no tie decides where it runs, and it needs none of the lost nodes. It
--- may lose instances of a clone that runs wherever it can, since those have nowhere to go.
---
--- The tests are cautious: to miss a bystander only costs time.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local ties = require("roost.pacemaker.recovery.ties")
local values = require("roost.cib.values")

local bystanders = {}

---@class roost.Family
---@field tops roost.pacemaker.Resource[]
---@field needs roost.Set  the nodes whose loss reaches it
---@field bears number  how many other nodes it can lose

--- Scores of this kind never sink below 0 to rise again. So whether a blend is taken back for leaving no node does not
--- depend on nodes that the family does not use.
---@param resource roost.pacemaker.Resource
---@return boolean
local function has_only_bans_and_likings(resource)
  for _, location in ipairs(resource.placement.locations) do
    if location.scores:nodes(1 - INFINITY):count() > location.scores:nodes(0):count() then
      return false
    end
  end
  for _, colocation in ipairs(resource.constraints.primaries) do
    if colocation.score ~= INFINITY or colocation.attribute ~= "#uname" then
      return false
    end
  end
  return resource.definition.stickiness >= 0
end

--- Whether a primitive is given its node whatever the load is. See `stays` in placement/choice.lua.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
local function wins_outright(plan, primitive)
  local score, node = primitive.placement.chosen_score, assert(primitive.node)
  if
    score > 0
    and node.status.base >= 0
    and not (primitive.parent and primitive.top.kind == "clone" and primitive.unique)
  then
    return true
  end
  return (primitive.row:nodes(score) & plan.usable):count() == 1
end

--- Instances are numbered anew once one is gone, and so take their turns in another order. That makes no difference if
--- none would rather have another's node.
---@param running roost.pacemaker.Resource[]
---@return boolean
local function stay_in_any_order(running)
  local lowest, highest = INFINITY, 0
  for _, instance in ipairs(running) do
    lowest = math.min(lowest, instance.placement.chosen_score)
    highest = math.max(highest, instance.placement.chosen_score)
  end
  return lowest == highest or (highest < INFINITY and highest - lowest <= running[1].definition.stickiness)
end

--- Whether the other instances of a clone take no notice when one goes.
---@param clone roost.pacemaker.Resource
---@return boolean
local function has_plain_instances(clone)
  local first = clone.children[1]
  if clone.unique or clone.definition.promotable or parts.notifies(clone) or values.is_true(clone.meta.ordered) then
    return false
  end
  return first.kind == "primitive" and not first.unique
end

---@param plan roost.pacemaker.Plan
---@param family roost.Family
---@param clone roost.pacemaker.Resource
local function add_clone(plan, family, clone)
  local running = list.filter(plan:primitives(clone), function(primitive)
    return primitive.node
  end)
  local hosts = plan.space:set()
  for _, primitive in ipairs(running) do
    hosts:add(primitive.node)
  end
  local open = clone.row:nodes(0) & plan.usable
  -- While a clone has nodes to spare, its instances heed more of its colocations.
  local spare = (clone.row:nodes() & plan.usable):count() - clone.definition.total
  if spare > 0 then
    family.bears = math.min(family.bears, spare - 1)
  end
  if spare <= 0 and (open - hosts):count() == 0 and has_plain_instances(clone) and stay_in_any_order(running) then
    family.bears = math.min(family.bears, #running - 1)
  else
    family.needs = family.needs | open | hosts
  end
end

--- Notes what a resource and its members need. False if there is no telling.
---@param plan roost.pacemaker.Plan
---@param family roost.Family
---@param resource roost.pacemaker.Resource
---@return boolean
local function add(plan, family, resource)
  if resource.is_fence_device or not has_only_bans_and_likings(resource) then
    return false
  elseif resource.node and not wins_outright(plan, resource) then
    return false
  elseif resource.kind == "clone" then
    if resource.definition.node_limit ~= 1 then
      return false
    end
    add_clone(plan, family, resource)
  elseif resource.node and resource.top.kind ~= "clone" then
    family.needs:add(resource.node)
  end
  for _, child in ipairs(resource.children) do
    if not add(plan, family, child) then
      return false
    end
  end
  return true
end

---@param rest roost.pacemaker.Result
---@param tops roost.pacemaker.Resource[]
---@return roost.Family
local function family_of(rest, tops)
  local family = { tops = tops, needs = rest.plan.space:set(), bears = math.huge }
  for _, top in ipairs(tops) do
    if not (rest.graph.states[top].is_undisturbed and add(rest.plan, family, top)) then
      family.bears = 0
      break
    end
  end
  return family
end

---@param rest roost.pacemaker.Result
---@param tied roost.Ties
---@return roost.Family[]
function bystanders.families(rest, tied)
  local neighbours, families, has_family = {}, {}, {}
  for _, top in ipairs(rest.plan.resources) do
    neighbours[top] = list.join(tied.leaders[top] or list.NONE, tied.followers[top] or list.NONE)
  end
  for _, top in ipairs(rest.plan.resources) do
    if not has_family[top] then
      local tops = ties.closure(neighbours, { top })
      for _, member in ipairs(tops) do
        has_family[member] = true
      end
      table.insert(families, family_of(rest, tops))
    end
  end
  return families
end

--- The top-level resources that are no bystanders.
---@param families roost.Family[]
---@param lost roost.Set
---@return roost.pacemaker.Resource[]
function bystanders.all_but(families, lost)
  local reached = {}
  for _, family in ipairs(families) do
    if lost:count() > family.bears or (lost & family.needs):count() > 0 then
      list.append(reached, family.tops)
    end
  end
  return reached
end

return bystanders
