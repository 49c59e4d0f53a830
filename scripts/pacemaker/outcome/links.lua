--- How marks pass along a link, from an action of one resource to an action of another.
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local marks = require("roost.pacemaker.outcome.marks")
local steps = require("roost.pacemaker.outcome.steps")

local NONE = list.NONE

local links = {}

--- The parts that do an action for a collective. A bundle starts and stops by its containers.
---@param collective roost.pacemaker.Resource
---@param action roost.Action
---@return roost.pacemaker.Resource[]
local function doers(collective, action)
  if collective.kind ~= "bundle" then
    return collective.children
  end
  return (action == "promote" or action == "demote") and collective.inner and collective.inner.children
    or instances.of(collective)
end

--- The first mark of one kind on an action, in any part of a resource.
---@param transition roost.Transition
---@param resource roost.pacemaker.Resource
---@param action roost.Action
---@param mark "due"|"blocked"
---@param node? roost.pacemaker.Node  only steps on it count
---@return roost.StepCause?
local function any(transition, resource, action, mark, node)
  local due = transition.first_due[action][resource]
  if mark == "due" and not (due and (node or resource.kind == "bundle")) then
    return due
  elseif resource.kind == "primitive" then
    local course = action == "promote" and steps.of(transition, resource) or transition.courses[resource]
    local known = course and course[action] or NONE
    for i = 1, #known do
      if known[i][mark] and (not node or known[i].node == node) then
        return known[i][mark]
      end
    end
    return nil
  end
  local parts = doers(resource, action)
  for i = 1, #parts do
    local found = any(transition, parts[i], action, mark, node)
    if found then
      return found
    end
  end
end

--- A block on something that was meant to happen says most, and a spare instance's lack of a node says least.
---@param cause roost.StepCause?
---@return integer
local function weight(cause)
  if not cause then
    return 0
  end
  return (cause.node or cause.from and cause.from.node) and 3 or cause.kind == "not-promoted" and 2 or 1
end

---@param first roost.StepCause?
---@param second roost.StepCause?
---@return roost.StepCause?
function links.more_telling(first, second)
  return weight(second) > weight(first) and second or first
end

--- A group is blocked if any member is, but a clone only if every instance is, or has nothing to do it on.
---@param transition roost.Transition
---@param resource roost.pacemaker.Resource
---@param action roost.Action
---@return boolean
---@return roost.StepCause?  the most telling of the blocks
function links.is_blocked(transition, resource, action)
  if resource.kind == "primitive" or resource.kind == "group" then
    local cause = any(transition, resource, action, "blocked")
    return cause ~= nil, cause
  end
  local telling
  for _, instance in ipairs(doers(resource, action)) do
    local cause = any(transition, instance, action, "blocked")
    if
      not cause and (instance.kind ~= "primitive" or action == "start" or steps.of(transition, instance)[action][1])
    then
      return false
    end
    telling = links.more_telling(telling, cause)
  end
  return true, telling
end

--- Calls `visit` on each step that a link leads to. Those of a bundle are those of its containers.
---@generic T
---@param transition roost.Transition
---@param link roost.Link
---@param resource roost.pacemaker.Resource
---@param visit fun(transition: roost.Transition, link: roost.Link, step: roost.PlannedStep, value: T)
---@param value T
local function each_step(transition, link, resource, visit, value)
  if resource.kind == "primitive" then
    for _, step in ipairs(steps.of(transition, resource)[link.after_action]) do
      if not link.node or step.node == link.node then
        visit(transition, link, step, value)
      end
    end
    return
  end
  for _, part in ipairs(doers(resource, "start")) do
    each_step(transition, link, part, visit, value)
  end
end

---@param cause roost.StepCause?
---@param link roost.Link
local function attribute(cause, link)
  if cause then
    cause.element, cause.other, cause.detail = link.element, link.first, link.detail
  end
end

---@param transition roost.Transition
---@param link roost.Link
---@param step roost.PlannedStep
---@param from roost.StepCause?
function links.block(transition, link, step, from)
  attribute(marks.block(transition, step, link.kind, from, link.interleaved), link)
end

---@param transition roost.Transition
---@param link roost.Link
---@param step roost.PlannedStep
---@param from roost.StepCause?
local function force(transition, link, step, from)
  attribute(marks.force(transition, step, link.kind, from), link)
end

--- Only what an instance does on the same node forces a primitive, or the start of a group.
---@param transition roost.Transition
---@param link roost.Link
---@param step roost.PlannedStep
local function force_locally(transition, link, step)
  local due = not step.due and any(transition, link.first, link.first_action, "due", step.node)
  if due then
    force(transition, link, step, due)
  end
end

--- What already runs where it should is left alone, until it has to be started again.
---@param transition roost.Transition
---@param link roost.Link
---@param step roost.PlannedStep
---@param from roost.StepCause?
local function bar(transition, link, step, from)
  local active = step.course.resource.active
  if step.action ~= "start" or step.due or active[2] or not active[1] or active[1] ~= step.node then
    links.block(transition, link, step, from)
    force(transition, link, step, from)
  end
end

---@param transition roost.Transition
---@param link roost.Link
---@param step roost.PlannedStep
---@param from roost.StepCause?
local function hold(transition, link, step, from)
  if step.due then
    links.block(transition, link, step, from)
  end
end

---@param transition roost.Transition
---@param resource roost.pacemaker.Resource
---@return boolean?
local function migrates(transition, resource)
  local course = transition.courses[resource]
  return course and course.migrates
end

--- Whether the action that a link leads to leaves time for a live migration at its first end.
---@param transition roost.Transition
---@param link roost.Link
---@return boolean?
local function allows_migration(transition, link)
  local after, action = link.after, link.after_action
  if not any(transition, after, action, "due") then
    return true
  elseif action ~= "stop" or after.kind == "primitive" or after.kind == "group" then
    return action == "stop" and migrates(transition, after)
  end
  for _, primitive in ipairs(transition.plan:primitives(after)) do
    if transition.courses[primitive] and transition.courses[primitive].cycles then
      return false
    end
  end
  return true
end

---@param transition roost.Transition
---@param link roost.Link
local function pass_due(transition, link)
  local first, after = link.first, link.after
  local due = not migrates(transition, first) and any(transition, first, link.first_action, "due")
  local is_local = (first.kind == "clone" or first.kind == "bundle")
    and (after.kind == "primitive" or (after.kind == "group" and link.after_action == "start"))
  if due then
    each_step(transition, link, after, is_local and force_locally or force, due)
  end
end

---@param transition roost.Transition
---@param link roost.Link
function links.apply(transition, link)
  local first, after, action = link.first, link.after, link.first_action
  local is_frozen = action == "stop"
    and first.placement.blocked
    and after.kind == "primitive"
    and (link.forces or link.backward)
  local effect = (link.gates or is_frozen) and links.block or link.one_way and bar or link.holds and hold
  if effect then
    local blocked, cause = links.is_blocked(transition, first, action)
    if blocked then
      each_step(transition, link, after, effect, cause)
    end
  end
  if link.forces then
    pass_due(transition, link)
  end
  if (link.backward or link.holds) and action == "stop" and migrates(transition, first) then
    if not allows_migration(transition, link) then
      transition.courses[first].migrates = false
      marks.touch(transition, transition.courses[first])
    end
  end
end

--- Blocks every step that a link leads to.
---@param transition roost.Transition
---@param link roost.Link
---@param from roost.StepCause?
function links.close(transition, link, from)
  each_step(transition, link, link.after, links.block, from)
end

--- Whether an edge can ever pass a mark. The inverse of an ordering seldom can.
---@param edge roost.Edge
---@return boolean?
function links.matters(edge)
  return edge.gates
    or edge.forces
    or edge.one_way
    or edge.backward and (edge.first.placement.blocked or edge.first.status.may_migrate)
end

---@param transition roost.Transition
---@param edge roost.Edge
function links.add(transition, edge)
  local link = edge --[[@as roost.Link]]
  marks.watch(transition, link.first, link)
  if link.one_way or link.holds or link.backward then
    marks.watch(transition, link.after, link)
  end
  if link.first_action ~= "start" and (link.gates or link.one_way) then
    marks.wake(transition, link) -- such an action can be out of reach in a resource that has no marks
  end
end

return links
