--- Reads the final state off the marks: what runs where, what changes, and why that is not what was assigned.
local fencing = require("roost.pacemaker.outcome.fencing")
local list = require("roost.list")
local marks = require("roost.pacemaker.outcome.marks")
local roles = require("roost.pacemaker.roles")
local steps = require("roost.pacemaker.outcome.steps")

local NONE, NAMES = list.NONE, roles.names

local fates = {}

---@class roost.pacemaker.Copy: roost.Copy
---@field node roost.pacemaker.Node

---@class roost.pacemaker.Fate: roost.Fate
---@field resource roost.pacemaker.Resource
---@field before roost.pacemaker.Copy[]
---@field after roost.pacemaker.Copy[]
---@field node? roost.pacemaker.Node
---@field cause? roost.StepCause  why this is not what was assigned
---@field trigger? roost.StepCause  what forces a restart

--- The step of one kind on a node, if it is carried out.
---@param course roost.Course
---@param action roost.Action
---@param node? roost.pacemaker.Node  by default, any
---@return roost.PlannedStep?
function fates.done(course, action, node)
  for _, step in ipairs(course.resource.placement.managed and course[action] or NONE) do
    if step.due and not step.blocked and (not node or step.node == node) then
      return step
    end
  end
end

---@param transition roost.Transition
---@param course roost.Course
---@return roost.pacemaker.Copy[]
local function copies_after(transition, course)
  local copies, start, promoted = {}, fates.done(course, "start"), fates.done(course, "promote")
  local started = start and start.node
  for _, node in ipairs(course.resource.active) do
    if not (transition.fenced[node] or fates.done(course, "stop", node)) then
      local role = fates.done(course, "demote", node) and roles.UNPROMOTED or course.role
      local is_unknown = transition.unclean[node] or transition.stranded[node] or not node.placement.online
      copies[#copies + 1] = { node = node, role = NAMES[role], unknown = is_unknown or nil }
      started = started ~= node and started or nil
    end
  end
  if started then
    copies[#copies + 1] = { node = started, role = NAMES[steps.running_as(course.resource, roles.STARTED)] }
  end
  for _, copy in ipairs(promoted and copies or NONE) do
    copy.role = copy.node == course.resource.node and "Promoted" or copy.role
  end
  return copies
end

---@param course roost.Course
---@param fate roost.pacemaker.Fate
---@return string?
local function change_of(course, fate)
  local primitive, start = course.resource, fates.done(course, "start")
  if start and not list.find(primitive.active, start.node) then
    return not primitive.active[1] and "start" or course.migrates and "migrate" or "move"
  elseif start and course.resumes then
    return course.migrates and "migrate" or "move"
  elseif start and not course.kept then
    return primitive.placement.failed and "recover" or "restart"
  elseif #fate.after < #fate.before then
    return "stop"
  elseif fates.done(course, "promote") then
    return course.role ~= roles.PROMOTED and "promote" or fates.done(course, "demote") and "recover" or nil
  end
  return fates.done(course, "demote") and "demote" or nil
end

---@param course roost.Course
---@param action roost.Action
---@param node roost.pacemaker.Node
---@return roost.StepCause?
local function block_on(course, action, node)
  for _, step in ipairs(course[action]) do
    if step.node == node then
      return step.blocked
    end
  end
end

--- Why a copy is not as it was assigned, if it is not.
---@param course roost.Course
---@param copy roost.pacemaker.Copy
---@return roost.StepCause?
local function flaw_of(course, copy)
  local primitive, promote = course.resource, course.promote[1]
  if copy.unknown or copy.node ~= primitive.node or course.next_role == roles.STOPPED then
    return block_on(course, "stop", copy.node)
  elseif copy.role == "Promoted" then
    return course.next_role ~= roles.PROMOTED and block_on(course, "demote", copy.node) or nil
  elseif primitive.placement.next_role == roles.PROMOTED then
    return promote.blocked or marks.cause(promote, true, "restart-drops-promotion", course.start[1].due)
  end
end

---@param transition roost.Transition
---@param course roost.Course
---@param fate roost.pacemaker.Fate
---@return roost.StepCause?
local function cause_of(transition, course, fate)
  local primitive, arrived, flaw = course.resource, false, nil
  for _, copy in ipairs(fate.after) do
    arrived, flaw = arrived or copy.node == primitive.node, flaw or flaw_of(course, copy)
  end
  if arrived or not fencing.is_to_run(primitive) then
    return flaw
  end
  local fence = transition.fenced[primitive.node]
  if primitive.placement.managed and course.start[1].blocked or not fence then
    return course.start[1].blocked
  end
  local cause = marks.cause(course.start[1], true, "fenced")
  cause.node, cause.other, cause.detail = fence.node, fence.other, fence.detail
  return cause
end

---@param transition roost.Transition
---@param course roost.Course
---@return roost.pacemaker.Fate
local function fate_of(transition, course)
  local primitive, before, after = course.resource, {}, copies_after(transition, course)
  local fate = { resource = primitive, before = before, after = after, role = after[1] and "Unknown" or "Stopped" }
  for i, node in ipairs(primitive.active) do
    before[i] = { node = node, role = NAMES[course.role] }
  end
  for _, copy in ipairs(after) do
    if not (fate.node or copy.unknown) then
      fate.node, fate.role = copy.node, copy.role
    end
  end
  fate.change, fate.cause = change_of(course, fate), cause_of(transition, course, fate)
  fate.trigger = fate.change == "restart" and course.start[1].due or nil
  return fate
end

--- Most primitives stay as they are. All that do so on one node in one role share their list of copies.
---@param shared table<integer, roost.pacemaker.Copy[]>
---@param primitive roost.pacemaker.Resource
---@return roost.pacemaker.Fate
local function unchanged(shared, primitive)
  local node, role = primitive.node, steps.running_as(primitive, primitive.placement.current_role)
  ---@cast node -nil
  local key = node.index * (roles.PROMOTED + 1) + role
  local copies = shared[key] or { { node = node, role = NAMES[role] } }
  shared[key] = copies
  return { resource = primitive, before = copies, after = copies, node = node, role = NAMES[role] }
end

---@param result roost.pacemaker.Result
---@param transition roost.Transition
function fates.read_off(result, transition)
  local shared, courses = {}, transition.courses
  for i, primitive in ipairs(transition.primitives) do
    local fate = courses[primitive] and fate_of(transition, courses[primitive]) or unchanged(shared, primitive)
    result.resources[i], result.fates[primitive] = fate, fate
  end
end

return fates
