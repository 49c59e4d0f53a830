--- Placing a primitive: follow its primaries, add its dependents' scores, and take the best node that is left.
local INFINITY = require("roost.core").INFINITY
local choice = require("roost.pacemaker.placement.choice")
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local dispatch = require("roost.pacemaker.placement.dispatch")
local effects = require("roost.pacemaker.status.effects")
local follow = require("roost.pacemaker.placement.follow_primary")
local influence = require("roost.pacemaker.placement.influence")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

--- A colocation that is only about promotion, or is a mere dislike, must not leave the resource without a node.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param colocation roost.Colocation
local function follow_primary(plan, resource, colocation)
  local primary = colocation.primary
  local saved = (colocation.dependent_role == roles.PROMOTED or (colocation.score < 0 and colocation.score > -INFINITY))
    and resource.row:copy()
  if not (primary.placed and plan.switches.mandatory_first) then
    dispatch.place(plan, primary)
  end
  follow.primary(plan, resource, primary, colocation)
  if saved and not resource.row:viable(plan.usable) then
    saved:rehash()
    resource.row:assign(saved)
  end
end

--- Applies the colocations that are mandatory, or those that are not, or all.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param primaries roost.Colocation[]
---@param dependents? roost.Colocation[]  by default, those that it has once the primaries are placed
---@param mandatory? boolean
local function colocate(plan, resource, primaries, dependents, mandatory)
  for i = 1, #primaries do
    local score = primaries[i].score
    if mandatory == nil or mandatory == (score == INFINITY or score == -INFINITY) then
      follow_primary(plan, resource, primaries[i])
    end
  end
  dependents = dependents or resource.placement.dependents
  for i = 1, #dependents do
    local score = dependents[i].score
    if mandatory == nil or mandatory == (score == INFINITY or score == -INFINITY) then
      influence.add_dependent(plan, resource, dependents[i])
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param preferred roost.pacemaker.Node?
---@param trial boolean?
local function decide(plan, resource, preferred, trial)
  local options = plan.config.options
  if options.fencing and not plan.status.has_fence_device then
    effects.unmanage(resource.placement, "stonith-enabled")
  end
  if not resource.placement.managed then
    resource.placement.next_role = resource.placement.current_role
    choice.put(plan, resource, resources.current_node(resource), "unmanaged", trial)
  elseif options.stop_all then
    choice.put(plan, resource, nil, "stop-all-resources", trial)
  else
    local roomiest
    if options.strategy ~= "default" and (plan.switches.mandatory_first or not resource.placed) then
      roomiest = require("roost.pacemaker.placement.utilization").apply(plan, resource)
    end
    if not resource.placed then
      local node, decision = choice.choose(plan, resource, preferred, roomiest)
      choice.put(plan, resource, node, decision, trial)
    end
  end
end

---@type roost.Placer
return function(plan, resource, preferred, trial)
  local parent = resource.parent
  if parent and not (parent.placement.in_progress or resource.placement.is_free) then
    dispatch.place(plan, parent, preferred, trial)
  end
  if resource.placed or resource.placement.in_progress then
    return resource.node
  end
  resource.placement.in_progress = true
  if plan.switches.mandatory_first then
    local primaries, dependents =
      colocation_lists.of(plan, resource, "primaries"), colocation_lists.of(plan, resource, "dependents")
    colocate(plan, resource, primaries, dependents, true)
    colocate(plan, resource, primaries, dependents, false)
  else
    colocate(plan, resource, resource.placement.primaries)
  end
  if resource.placement.next_role == roles.STOPPED then
    rows.ban_everywhere(plan, resource, plan:cause("stopped", resource, resource.placement.stopped_by))
  elseif
    resource.placement.next_role > resource.placement.current_role
    and not plan.status.has_quorum
    and plan.status.quorum_policy == "freeze"
  then
    resource.placement.next_role, resource.placement.stopped_by = resource.placement.current_role, "no-quorum-policy"
  end
  if plan.hooks then
    plan.hooks.advise(resource)
  end
  dispatch.show(plan, "primitive", resource)
  if plan.journal and resource.placed then
    resource.choice.mark = resource.row:mark() -- one without a partner was put nowhere before its ban
  end
  decide(plan, resource, preferred, trial)
  resource.placement.in_progress = false
  if resource.definition.is_connection then
    choice.update_remote_node(plan, resource)
  end
  return resource.node
end
