--- Following a primary that is a clone or a bundle.
local INFINITY = require("roost.core").INFINITY
local choice = require("roost.pacemaker.placement.choice")
local follow = require("roost.pacemaker.placement.follow_primary")
local instances = require("roost.pacemaker.placement.instances")
local roles = require("roost.pacemaker.roles")
local same_place = require("roost.pacemaker.placement.same_place")
local values = require("roost.cib.values")

local PROMOTED = roles.PROMOTED

local follow_instances = {}

--- Closes every node but those of some instances. The colocation's node attribute is ignored.
---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param hosts roost.Hosts
---@param cause roost.Cause
local function confine(plan, follower, hosts, cause)
  follower.row:restrict(hosts.nodes, cause)
  if not plan.switches.restriction_adds_no_nodes and (hosts.nodes - follower.row:nodes()):count() > 0 then
    for i = #hosts.instances, 1, -1 do
      local node = plan:node_of(hosts.instances[i])
      if not follower.row:get(node) then
        follower.row:put(node, -INFINITY, cause)
      end
    end
  end
end

--- A follower without a node goes to the instances that have the colocation's role.
---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param clone roost.pacemaker.Resource
---@param colocation roost.Colocation
local function follow_role(plan, follower, clone, colocation)
  local holders = instances.hosts(plan, clone, colocation.primary_role, true)
  local cause = plan:cause("primary", clone, colocation)
  if colocation.score < INFINITY then
    for _, holder in ipairs(holders.instances) do
      local node = plan:node_of(holder) --[[@as roost.pacemaker.Node]]
      follower.row:add_on(same_place.nodes(plan, colocation.attribute, follower, clone, node), colocation.score, cause)
    end
  elseif not (colocation.dependent_role == PROMOTED and colocation.primary_role == PROMOTED) then
    confine(plan, follower, holders, cause)
    for _, holder in ipairs(holders.instances) do
      local node = plan:node_of(holder)
      if holders.last[node] == holder then
        follower.row:add(node, instances.chosen_score(holder), cause)
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param collective roost.pacemaker.Resource
---@return integer
local function node_limit(plan, collective)
  if collective.kind == "bundle" or plan.switches.real_node_limits then
    return collective.definition.node_limit
  end
  return values.count(plan.switches, collective.meta["clone-node-max"], 1)
end

--- Whether each instance of the dependent goes with one instance of the primary.
---@param plan roost.pacemaker.Plan
---@param dependent roost.pacemaker.Resource
---@param primary roost.pacemaker.Resource
---@return boolean
local function is_interleaved(plan, dependent, primary)
  if dependent.kind ~= "clone" and dependent.kind ~= "bundle" then
    return false
  end
  return primary.kind == "bundle"
    or (values.is_true(dependent.meta.interleave) and node_limit(plan, dependent) == node_limit(plan, primary))
end

--- Follows the instances of a clone, or the containers of a bundle.
---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param collective roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return integer change  to the follower's priority
function follow_instances.of(plan, follower, collective, colocation)
  if is_interleaved(plan, colocation.dependent, collective) then
    local partner = instances.partner(plan, follower, collective)
    if partner then
      return follow.primary(plan, follower, partner, colocation)
    elseif colocation.score == INFINITY then
      choice.put(plan, follower, nil, "no-partner")
      follower.placement.next_role = roles.STOPPED
      follower.placement.stopped_by = colocation
    end
  elseif colocation.score == INFINITY then
    local role
    if collective.kind == "bundle" and colocation.primary_role == PROMOTED then
      role = PROMOTED
    end
    confine(plan, follower, instances.hosts(plan, collective, role), plan:cause("primary", collective, colocation))
  else
    return follow.each(plan, follower, instances.of(collective), colocation)
  end
  return 0
end

--- The same, but first by the roles if the clone is promotable.
---@param plan roost.pacemaker.Plan
---@param follower roost.pacemaker.Resource
---@param clone roost.pacemaker.Resource
---@param colocation roost.Colocation
---@return integer change  to the follower's priority
function follow_instances.of_clone(plan, follower, clone, colocation)
  if clone.definition.promotable and colocation.primary_role then
    if not follower.placed then
      follow_role(plan, follower, clone, colocation)
      return 0
    elseif colocation.dependent_role == PROMOTED then
      if instances.partner(plan, follower, clone, colocation.primary_role) then
        return follow.change_priority(follower, colocation.score, colocation)
      elseif colocation.score == INFINITY then
        return follow.change_priority(follower, -INFINITY, colocation)
      end
      return 0
    elseif not plan.switches.placed_instance_follows_roles then
      return 0
    end
  end
  return follow_instances.of(plan, follower, clone, colocation)
end

return follow_instances
