--- The steps of each primitive, and the marks that they have from the beginning.
local effects = require("roost.pacemaker.status.effects")
local fencing = require("roost.pacemaker.outcome.fencing")
local list = require("roost.list")
local marks = require("roost.pacemaker.outcome.marks")
local obstacle = require("roost.pacemaker.outcome.obstacle")
local probes = require("roost.pacemaker.outcome.probes")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")

local NONE = list.NONE
local STOPPED, STARTED, UNPROMOTED, PROMOTED = roles.STOPPED, roles.STARTED, roles.UNPROMOTED, roles.PROMOTED

local steps = {}

---@class roost.PlannedStep
---@field course roost.Course
---@field action roost.Action
---@field node? roost.pacemaker.Node  a start or promotion that is not wanted has none, and is blocked
---@field due? roost.StepCause
---@field blocked? roost.StepCause
---@field soft? boolean  only interleaving blocks it
---@field dangling? boolean  it cleans up the source of a migration

--- What one primitive may go through. There is always just one start and one promotion.
---@class roost.Course
---@field resource roost.pacemaker.Resource
---@field role integer
---@field next_role integer
---@field stop roost.PlannedStep[]
---@field demote roost.PlannedStep[]
---@field start roost.PlannedStep[]
---@field promote roost.PlannedStep[]
---@field migrates boolean
---@field queued boolean
---@field resumes? boolean  a migration that was under way
---@field kept? roost.pacemaker.Node  where a copy is spared by `multiple-active=stop_unexpected`
---@field cycles? boolean  it could stop and start, and had to, before any mark was spread

---@class (partial) roost.Transition
---@field courses table<roost.pacemaker.Resource, roost.Course>  made on first use: most primitives never need one

--- In a promotable clone, to be started is to be unpromoted.
---@param primitive roost.pacemaker.Resource
---@param role integer
---@return integer
function steps.running_as(primitive, role)
  return role <= STARTED and effects.running_role(primitive) or role
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_demoted_for_quorum(plan, primitive)
  return not plan.status.has_quorum
    and plan.status.quorum_policy == "demote"
    and primitive.placement.current_role >= UNPROMOTED
    and (primitive.definition.requires ~= "nothing" or not plan.switches.demotion_needs_quorum)
end

---@param transition roost.Transition
---@param primitive roost.pacemaker.Resource
---@return integer
local function next_role_of(transition, primitive)
  if not fencing.is_to_run(primitive) or transition.partnerless[primitive] then
    return STOPPED
  elseif primitive.placement.next_role == PROMOTED and is_demoted_for_quorum(transition.plan, primitive) then
    return UNPROMOTED
  end
  return steps.running_as(primitive, primitive.placement.next_role)
end

--- Adds a step, unless the primitive has that one already, and makes it due if there is a reason.
---@param transition roost.Transition
---@param course roost.Course
---@param action roost.Action
---@param node roost.pacemaker.Node
---@param reason? string|false
---@return roost.PlannedStep
local function add(transition, course, action, node, reason)
  local known, step = course[action], nil
  for i = 1, #known do
    step = known[i].node == node and known[i] or step
  end
  if not step then
    step = { course = course, action = action, node = node }
    course[action] = known[1] and list.join(known, { step }) or { step }
    local kind, detail = obstacle(transition, step)
    if kind then
      marks.block(transition, step, kind).detail = detail
      step.blocked.other = kind == "unprobed" and transition.unprobed[course.resource].probed or nil
    end
  end
  if reason and course.resource.placement.managed and marks.force(transition, step, reason) and reason == "failed" then
    step.due.detail = course.resource.status.failure
  end
  return step
end

--- Adds a start or a promotion that is not wanted.
---@param course roost.Course
---@param action roost.Action
---@param kind string
---@param from? roost.StepCause
---@return roost.PlannedStep
local function add_void(course, action, kind, from)
  local step = { course = course, action = action }
  course[action], step.blocked = { step }, marks.cause(step, true, kind, from)
  return step
end

--- Settles whether a moving primitive can do so without being stopped.
---@param course roost.Course
---@param source roost.pacemaker.Node
local function consider_migration(course, source)
  local primitive, target = course.resource, course.resource.node --[[@as roost.pacemaker.Node]]
  local is_fit = primitive.status.may_migrate
    and primitive.placement.managed
    and not (primitive.placement.failed or primitive.status.start_pending)
  local has_more_stops = (primitive.status.dangling or NONE)[1] or (primitive.status.required_stops or NONE)[1]
  if is_fit and not (has_more_stops or source.placement.unclean or target.placement.unclean) then
    course.resumes = primitive.status.partial_target == target
      and primitive.status.partial_source == source
      and #primitive.active == 2
    course.migrates = course.resumes or not (primitive.active[2] or primitive.status.partial_target)
  end
end

--- Why a primitive has to go down and come up again, if it has to.
---@param course roost.Course
---@return string?
local function upheaval(course)
  local primitive = course.resource
  local current, response = resources.current_node(primitive), primitive.definition.multiple_active
  local moves = current and current ~= primitive.node and course.next_role ~= STOPPED
  if moves then
    consider_migration(course, current --[[@as roost.pacemaker.Node]])
  end
  local is_multiple = not primitive.status.partial_target and effects.is_multiply_active(primitive)
  if is_multiple and response == "stop_unexpected" and course.next_role ~= STOPPED then
    course.kept = primitive.node
  end
  return primitive.placement.failed and primitive.placement.must_stop and "failed"
    or is_multiple and (response == "stop_start" or response == "stop_unexpected") and "multiple-active"
    or moves and "moving"
    or primitive.status.partial_target and "partial-migration"
    or nil
end

---@param transition roost.Transition
---@param course roost.Course
---@param reason string?
local function plan_descent(transition, course, reason)
  local primitive, next_role = course.resource, course.next_role
  local ends = next_role == STOPPED and (transition.partnerless[primitive] and "no-partner" or "not-assigned")
  for _, node in ipairs(primitive.active) do
    local is_spared = node == course.kept or (course.resumes and node == primitive.node)
    if not is_spared then
      add(transition, course, "stop", node, ends or reason)
    end
    if course.role == PROMOTED then
      add(
        transition,
        course,
        "demote",
        node,
        ends or not is_spared and reason or next_role < PROMOTED and "not-promoted"
      )
    end
  end
  for _, node in ipairs(primitive.status.dangling or NONE) do
    add(transition, course, "stop", node, "required").dangling = true
  end
  for _, node in ipairs(primitive.status.required_stops or NONE) do
    add(transition, course, "stop", node, "required")
  end
  for _, node in ipairs(primitive.status.required_demotes or NONE) do
    add(transition, course, "demote", node, "required")
  end
end

---@param transition roost.Transition
---@param course roost.Course
---@param reason string?
local function plan_start(transition, course, reason)
  local primitive, node = course.resource, course.resource.node --[[@as roost.pacemaker.Node]]
  local edge = transition.partnerless[primitive]
  if course.next_role ~= STOPPED and not primitive.placement.blocked then
    local is_unfenced = transition.unfenced[node] and probes.needs_unfencing(primitive)
    add(
      transition,
      course,
      "start",
      node,
      course.role == STOPPED and "inactive" or reason or is_unfenced and "unfencing"
    )
    return
  end
  local start =
    add_void(course, "start", primitive.placement.blocked and "frozen" or edge and "no-partner" or "not-assigned")
  if primitive.placement.blocked then
    start.blocked.detail = primitive.placement.unmanaged_by
  elseif edge then
    start.node, start.soft = node, true -- it was wanted, so it can still be due and restart what comes after it
    start.blocked.element, start.blocked.other, start.blocked.node = edge.element, edge.first, node
  end
  marks.touch(transition, course)
end

---@param transition roost.Transition
---@param course roost.Course
---@param reason string?
local function plan_promotion(transition, course, reason)
  local primitive, start = course.resource, course.start[1]
  if start.blocked then
    add_void(course, "promote", "cannot-start", start.blocked).soft = start.soft
  elseif course.next_role == PROMOTED then
    reason = course.role ~= PROMOTED and "inactive" or reason or primitive.placement.failed and "failed" or nil
    add(transition, course, "promote", start.node, reason)
  elseif primitive.placement.next_role == PROMOTED then
    add_void(course, "promote", "no-quorum").blocked.detail = transition.plan.status.quorum_policy
  else
    add_void(course, "promote", "not-promoted")
  end
end

---@param transition roost.Transition
---@param primitive roost.pacemaker.Resource
---@return roost.Course
function steps.of(transition, primitive)
  local course = transition.courses[primitive]
  if not course then
    course = {
      resource = primitive,
      role = primitive.placement.current_role > STOPPED
          and steps.running_as(primitive, primitive.placement.current_role)
        or STOPPED,
      next_role = next_role_of(transition, primitive),
      stop = NONE,
      demote = NONE,
      start = NONE,
      promote = NONE,
      migrates = false,
      queued = false,
    }
    transition.courses[primitive] = course
    local reason = upheaval(course)
    plan_descent(transition, course, reason)
    plan_start(transition, course, reason)
    plan_promotion(transition, course, reason)
    local start, stop = course.start[1], course.stop[1]
    course.cycles = start.due and stop and stop.due and not (start.blocked or stop.blocked) or nil
  end
  return course
end

--- Whether a primitive runs just as it should, and has nothing to make up for.
---@param primitive roost.pacemaker.Resource
---@return boolean
local function is_settled(primitive)
  local active, role, next_role = primitive.active, primitive.placement.current_role, primitive.placement.next_role
  return active[1] == primitive.node
    and not active[2]
    and role > STOPPED
    and (role == next_role or (role == STARTED and next_role == roles.UNKNOWN))
    and primitive.placement.managed
    and not (primitive.placement.failed or primitive.status.required_stops or primitive.status.required_demotes)
    and not (primitive.status.dangling or primitive.status.partial_target)
end

--- Plans the steps of each primitive that may have a mark from the beginning.
---@param transition roost.Transition
function steps.plan(transition)
  local plan, calm = transition.plan, {}
  for _, node in ipairs(plan.nodes) do
    calm[node] = (plan.status.has_quorum or plan.status.quorum_policy == "ignore")
      and node.placement.online
      and not (node.status.pending or transition.unclean[node] or transition.fenced[node])
      and not (transition.stranded[node] or transition.unfenced[node])
  end
  transition.courses = {}
  local unprobed, partnerless = transition.unprobed, transition.partnerless
  for _, primitive in ipairs(transition.primitives) do
    if not (calm[primitive.node] and is_settled(primitive)) or unprobed[primitive] or partnerless[primitive] then
      steps.of(transition, primitive)
    end
  end
end

return steps
