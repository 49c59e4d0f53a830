--- What makes a step impossible, whatever else happens.
local fencing = require("roost.pacemaker.outcome.fencing")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")

---@param plan roost.pacemaker.Plan
---@param course roost.Course
---@return boolean
local function lacks_quorum(plan, course)
  local policy = plan.status.quorum_policy
  if plan.status.has_quorum or course.resource.definition.requires == "nothing" then
    return false
  end
  return policy == "stop"
    or policy == "freeze" and (not course.resource.active[1] or course.next_role > course.role)
    or policy == "demote" and course.role < roles.UNPROMOTED
end

---@param transition roost.Transition
---@param step roost.PlannedStep
---@return string? kind
---@return any detail
return function(transition, step)
  local plan, primitive, node = transition.plan, step.course.resource, step.node --[[@as roost.pacemaker.Node]]
  local falls = step.action == "stop" or step.action == "demote"
  if not primitive.placement.managed and step.action == "stop" then
    return primitive.placement.blocked and "frozen" or "unmanaged", primitive.placement.unmanaged_by
  elseif not (primitive.placement.managed or plan.switches.unmanaged_actions_are_checked) then
    return nil
  elseif falls and primitive.placement.managed and transition.fenced[node] then
    return nil
  elseif not (node.placement.online or nodes.container_of(node)) then
    return "node-offline", transition.unclean[node] and fencing.hindrance(plan) or nil
  elseif node.status.pending then
    return "node-pending"
  elseif transition.stranded[node] and (falls or primitive.definition.requires == "nothing") then
    return "host-unfenced", fencing.hindrance(plan)
  elseif not falls and lacks_quorum(plan, step.course) then
    return "no-quorum", plan.status.quorum_policy
  elseif step.action == "start" and transition.unprobed[primitive] then
    return "unprobed", transition.unprobed[primitive].node
  end
end
