--- The two marks of a step, and the work list that spreads them. A mark is its own cause, and is never taken back.
local marks = {}

--- Why a step is blocked, or else why it is due.
---@class roost.StepCause: roost.ActionCause
---@field kind string
---@field resource? roost.pacemaker.Resource
---@field action? roost.Action
---@field blocked boolean
---@field node? roost.pacemaker.Node
---@field element? roost.Element
---@field other? roost.pacemaker.Resource  the resource at the other end of the rule
---@field detail? any
---@field from? roost.StepCause  the mark that this one follows from
---@field root? roost.StepCause  the last in that chain

--- A rule that joins resources. It is applied again whenever one that it watches has a new mark.
---@class roost.Link: roost.Edge
---@field apply? fun(transition: roost.Transition, link: roost.Link)  a rule of its own, instead of its effects
---@field interleaved? boolean
---@field holds? boolean  if the other is due and the first is blocked, so is the other
---@field node? roost.pacemaker.Node  it joins only the steps on this node
---@field [string] any

---@class (partial) roost.Transition
---@field watchers table<roost.pacemaker.Resource, roost.Link[]>
---@field changed roost.Course[]  those with marks that have not been passed on
---@field woken roost.Link[]
---@field is_woken table<roost.Link, boolean>
---@field first_due table<roost.Action, table<roost.pacemaker.Resource, roost.StepCause>>  in a resource, at any depth

---@param transition roost.Transition
function marks.prepare(transition)
  transition.watchers, transition.changed, transition.woken, transition.is_woken = {}, {}, {}, {}
  transition.first_due = { start = {}, stop = {}, promote = {}, demote = {} }
end

---@param transition roost.Transition
---@param resource roost.pacemaker.Resource
---@param link roost.Link
function marks.watch(transition, resource, link)
  local watchers = transition.watchers[resource]
  if watchers then
    watchers[#watchers + 1] = link
  else
    transition.watchers[resource] = { link }
  end
end

---@param transition roost.Transition
---@param link roost.Link
function marks.wake(transition, link)
  if not transition.is_woken[link] then
    transition.is_woken[link], transition.woken[#transition.woken + 1] = true, link
  end
end

---@param transition roost.Transition
---@param course roost.Course
function marks.touch(transition, course)
  if not course.queued then
    course.queued, transition.changed[#transition.changed + 1] = true, course
  end
end

---@param step roost.PlannedStep
---@param blocked boolean
---@param kind string
---@param from? roost.StepCause
---@return roost.StepCause
function marks.cause(step, blocked, kind, from)
  return {
    kind = kind,
    resource = step.course.resource,
    action = step.action,
    blocked = blocked,
    node = step.node,
    from = from,
    root = from and (from.root or from),
  }
end

--- Returns the mark if it is new, for the caller to say more about it.
---@param transition roost.Transition
---@param step roost.PlannedStep
---@param kind string
---@param from? roost.StepCause
---@return roost.StepCause?
function marks.force(transition, step, kind, from)
  if not step.due then
    step.due = marks.cause(step, false, kind, from)
    ---@type table, roost.pacemaker.Resource?
    local first_due, resource = transition.first_due[step.action], step.course.resource
    while resource and not first_due[resource] do
      first_due[resource], resource = step.due, resource.parent
    end
    marks.touch(transition, step.course)
    return step.due
  end
end

--- Returns the mark if it is new, for the caller to say more about it.
---@param transition roost.Transition
---@param step roost.PlannedStep
---@param kind string
---@param from? roost.StepCause
---@param softly? boolean  by interleaving, which a colocation does not pass on
---@return roost.StepCause?
function marks.block(transition, step, kind, from, softly)
  if not step.blocked then
    step.blocked, step.soft = marks.cause(step, true, kind, from), softly
    marks.touch(transition, step.course)
    return step.blocked
  elseif step.soft and not softly then
    step.soft = false
    marks.touch(transition, step.course)
  end
end

--- A stop and a start go together, and what cannot be started is not left running.
---@param transition roost.Transition
---@param course roost.Course
local function settle(transition, course)
  local start, stops = course.start[1], course.stop
  for i = 1, start.node and #stops or 0 do
    local stop = stops[i]
    if start.blocked and not stop.blocked then
      marks.force(transition, stop, "cannot-start", start.blocked)
    elseif start.due then
      marks.force(transition, stop, "restart", start.due)
    end
    if stop.due and not stop.dangling then
      marks.force(transition, start, "restart", stop.due)
    end
    if stop.due and stop.blocked then
      marks.block(transition, start, "cannot-stop", stop.blocked)
    end
  end
  if start.blocked then
    course.migrates = false
    marks.block(transition, course.promote[1], "cannot-start", start.blocked, start.soft)
  end
end

---@param transition roost.Transition
---@param course roost.Course
local function pass_on(transition, course)
  local resource = course.resource ---@type roost.pacemaker.Resource?
  course.queued = false
  if course.resource.placement.managed then
    settle(transition, course)
  end
  while resource and not course.queued do
    local watchers = transition.watchers[resource]
    for i = 1, watchers and #watchers or 0 do
      marks.wake(transition, watchers[i])
    end
    resource = resource.parent
  end
end

--- First in, first out: a cause is then a short chain, and a link on a collective sees many of its marks at once.
---@param transition roost.Transition
---@param apply fun(transition: roost.Transition, link: roost.Link)  for a link without a rule of its own
function marks.spread(transition, apply)
  local changed, woken, next_course, next_link = transition.changed, transition.woken, 1, 1
  while changed[next_course] or woken[next_link] do
    if changed[next_course] then
      pass_on(transition, changed[next_course])
      next_course = next_course + 1
    else
      local link = woken[next_link]
      local rule = link.apply or apply
      transition.is_woken[link], next_link = false, next_link + 1
      rule(transition, link)
    end
  end
end

return marks
