--- What makes a step impossible, whatever else happens.
local fencing = require("roost.pacemaker.outcome.fencing")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")

---@param plan roost.Plan
---@param course roost.Course
---@return boolean
local function lacks_quorum(plan, course)
  local policy = plan.quorum_policy
  if plan.has_quorum or course.resource.requires == "nothing" then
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
  local plan, primitive, node = transition.plan, step.course.resource, step.node --[[@as roost.Node]]
  local falls = step.action == "stop" or step.action == "demote"
  if not primitive.managed and step.action == "stop" then
    return primitive.blocked and "frozen" or "unmanaged", primitive.unmanaged_by
  elseif not (primitive.managed or plan.switches.unmanaged_actions_are_checked) then
    return nil
  elseif falls and primitive.managed and transition.fenced[node] then
    return nil
  elseif not (node.online or nodes.container_of(node)) then
    return "node-offline", transition.unclean[node] and fencing.hindrance(plan) or nil
  elseif node.pending then
    return "node-pending"
  elseif transition.stranded[node] and (falls or primitive.requires == "nothing") then
    return "host-unfenced", fencing.hindrance(plan)
  elseif not falls and lacks_quorum(plan, step.course) then
    return "no-quorum", plan.quorum_policy
  elseif step.action == "start" and transition.unprobed[primitive] then
    return "unprobed", transition.unprobed[primitive].node
  end
end
