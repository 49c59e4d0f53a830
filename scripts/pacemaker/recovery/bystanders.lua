--- Finds the losses of nodes that cannot reach a family in a cluster at rest.
---
--- While there is room for all, families meet only in the load of the nodes, which breaks ties. So a family stands by
--- if no tie decides where it runs, and no lost node is vital to it. It may lose instances of a clone that runs
--- wherever it can, since those have nowhere to go.
---
--- The tests are cautious: to miss a bystander only costs time.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local resources = require("roost.pacemaker.resources")
local unplaced = require("roost.pacemaker.recovery.unplaced")
local values = require("roost.cib.values")

local bystanders = {}

--- The losses of nodes that leave a family as it is.
---@class roost.Tolerance
---@field vital roost.Set  the nodes whose loss reaches it
---@field bears number  how many other nodes it can lose at once. With 0, every loss reaches it

---@param top roost.pacemaker.Resource
---@return boolean
local function is_clone(top)
  return top.kind == "clone"
end

--- Whether a resource has more than bans, positive scores and mandatory colocations. Its scores may then sink below 0
--- and rise again. A dependent's scores are ignored if they leave no node, and that can then depend on nodes that the
--- family does not use.
---@param resource roost.pacemaker.Resource
---@return boolean
local function has_mixed_scores(resource)
  for _, location in ipairs(resource.placement.locations) do
    if location.scores:nodes(1 - INFINITY):count() > location.scores:nodes(0):count() then
      return true
    end
  end
  for _, colocation in ipairs(resource.constraints.primaries) do
    if colocation.score ~= INFINITY then
      return true
    end
  end
  return resource.definition.stickiness < 0 or list.any(resource.children, has_mixed_scores)
end

--- Whether a colocation lets one node's loss change the scores on another. An optional one with a clone does: each
--- instance that is left without a node lowers the follower's score on every node.
---@param colocation roost.Colocation
---@return boolean
local function spans_nodes(colocation)
  return colocation.attribute ~= "#uname" or (colocation.score ~= INFINITY and is_clone(colocation.primary.top))
end

--- Whether a primitive is given its node whatever the load is. See `stays` in placement/choice.lua.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
local function wins_outright(plan, primitive)
  local score, node = primitive.placement.chosen_score, assert(primitive.node)
  local is_unique_instance = is_clone(primitive.top) and primitive.top.unique
  if score > 0 and node.status.base >= 0 and not is_unique_instance then
    return true
  end
  return (primitive.row:nodes(score) & plan.usable):count() == 1
end

--- Whether instances keep their nodes though they are numbered anew once one is gone, and so take their turns in
--- another order. They do if none would rather have another's node, or if each tries until it gets its own.
---@param plan roost.pacemaker.Plan
---@param running roost.pacemaker.Resource[]
---@return boolean
local function stay_in_any_order(plan, running)
  if plan.switches.repeated_attempts then
    return true
  end
  local lowest, highest = INFINITY, 0
  for _, instance in ipairs(running) do
    lowest = math.min(lowest, instance.placement.chosen_score)
    highest = math.max(highest, instance.placement.chosen_score)
  end
  return lowest == highest or (highest < INFINITY and highest - lowest <= running[1].definition.stickiness)
end

--- Whether nothing but stickiness makes one node better than another for a resource.
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_only_sticky(resource)
  for _, location in ipairs(resource.placement.locations) do
    if location.scores:nodes(1):count() > 0 then
      return false
    end
  end
  if resource.kind == "primitive" then
    return resource.definition.stickiness > 0
  end
  return not resource.definition.promotable and list.all(resource.children, is_only_sticky)
end

--- An interleaved instance takes the partner on its best node. In that choice a tie goes by load, even against the node
--- that the instance is on.
---@param clone roost.pacemaker.Resource
---@return boolean
local function may_pick_partners_by_load(clone)
  local follows_clone = list.any(clone.constraints.primaries, function(colocation)
    return is_clone(colocation.primary)
  end)
  return follows_clone and values.is_true(clone.meta.interleave) and not is_only_sticky(clone)
end

--- An instance on a node with a negative score gets no attempt to stay, and so may lose that node to one that comes
--- before it after a loss.
---@param primitive roost.pacemaker.Resource
---@return boolean?
local function may_be_overtaken(primitive)
  return primitive.node and primitive.node.status.base < 0
end

--- A stopped instance that has no history left sees all promotion scores, and may then come before those that run. So
--- one node with its history is vital.
---@param plan roost.pacemaker.Plan
---@param tolerance roost.Tolerance
---@param clone roost.pacemaker.Resource  promotable
local function narrow_for_histories(plan, tolerance, clone)
  for _, primitive in ipairs(plan:primitives(clone)) do
    local witness = not primitive.node
      and list.first(list.reversed(plan.nodes), function(node)
        return node.status.known[primitive]
      end)
    if witness then
      tolerance.vital:add(witness)
    end
  end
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

--- A clone that runs wherever it can may lose all its instances but one. To any other, each node that it could use is
--- vital.
---@param plan roost.pacemaker.Plan
---@param tolerance roost.Tolerance
---@param clone roost.pacemaker.Resource
local function narrow_for_clone(plan, tolerance, clone)
  local running = list.filter(plan:primitives(clone), function(primitive)
    return primitive.node
  end)
  local hosts = plan.space:set()
  for _, primitive in ipairs(running) do
    hosts:add(primitive.node)
  end
  local open = clone.row:nodes(0) & plan.usable
  -- While a clone has nodes to spare, its instances heed more of its colocations. So one has to remain.
  local spare = (clone.row:nodes() & plan.usable):count() - clone.definition.total
  if spare > 0 then
    tolerance.bears = math.min(tolerance.bears, spare - 1)
  end
  local runs_wherever_it_can = spare <= 0 and (open - hosts):count() == 0
  if runs_wherever_it_can and has_plain_instances(clone) and stay_in_any_order(plan, running) then
    tolerance.bears = math.min(tolerance.bears, #running - 1)
  else
    tolerance.vital = tolerance.vital | open | hosts
  end
end

--- Whether a constraint names an instance by its number, or a member of one. After a loss that may be another's number.
---@param resource roost.pacemaker.Resource
---@return boolean
local function is_named_by_number(resource)
  if not (resource.parent and is_clone(resource.top)) then
    return false
  end
  local constraints = resource.constraints
  return (constraints.primaries[1] or constraints.dependents[1] or resource.placement.locations[1]) ~= nil
end

--- Narrows a tolerance to what a resource and its members can bear. False if any loss might reach them.
---@param plan roost.pacemaker.Plan
---@param tolerance roost.Tolerance
---@param resource roost.pacemaker.Resource
---@return boolean
local function narrow(plan, tolerance, resource)
  if
    resource.is_fence_device
    or is_named_by_number(resource)
    or list.any(resource.constraints.primaries, spans_nodes)
  then
    return false
  elseif resource.node and not wins_outright(plan, resource) then
    return false
  elseif resource.kind == "clone" then
    if resource.definition.node_limit ~= 1 or may_pick_partners_by_load(resource) then
      return false
    elseif list.any(plan:primitives(resource), may_be_overtaken) then
      return false
    elseif resource.definition.promotable then
      narrow_for_histories(plan, tolerance, resource)
    end
    narrow_for_clone(plan, tolerance, resource)
  elseif resource.node and resource.top.kind ~= "clone" then
    tolerance.vital:add(resource.node)
  end
  for _, child in ipairs(resource.children) do
    if not narrow(plan, tolerance, child) then
      return false
    end
  end
  return true
end

--- Whatever the scores are, a family cannot tell apart the nodes for which it has none. So it can lose those, as long
--- as two are left: Pacemaker asks whether a row leaves no node, and whether it leaves just one.
---@param survey roost.RecoverySurvey
---@param tolerance roost.Tolerance
---@param tops roost.pacemaker.Resource[]
local function narrow_to_neutral_nodes(survey, tolerance, tops)
  local plan, whole = survey.rest.plan, unplaced(survey)
  local neutral = whole.usable
  for _, top in ipairs(tops) do
    resources.walk(whole.by_id[top.id], function(resource)
      neutral = neutral & (resource.row:nodes(0) - resource.row:nodes(1))
    end)
  end
  for _, node in ipairs((whole.usable - neutral):nodes()) do
    tolerance.vital:add(plan.space_nodes[node.index])
  end
  tolerance.bears = math.max((plan.usable - tolerance.vital):count() - 2, 0)
end

---@param survey roost.RecoverySurvey
---@param tops roost.pacemaker.Resource[]
---@return roost.Tolerance
function bystanders.tolerance(survey, tops)
  local rest = survey.rest
  local tolerance = { vital = rest.plan.space:set(), bears = math.huge }
  for _, top in ipairs(tops) do
    if not (rest.graph.states[top].is_undisturbed and narrow(rest.plan, tolerance, top)) then
      tolerance.bears = 0
      return tolerance
    end
  end
  if list.any(tops, has_mixed_scores) then
    if list.any(tops, is_clone) then
      tolerance.bears = 0
    else
      narrow_to_neutral_nodes(survey, tolerance, tops)
    end
  end
  return tolerance
end

return bystanders
