--- Who gets a turn, and in which order. A turn of what is settled changes nothing, so it can be left out.
local colocated = require("roost.simple.colocated")
local colocation = require("roost.simple.colocation")
local leavers = require("roost.simple.leavers")
local lots = require("roost.simple.lots")
local seating = require("roost.simple.seating")
local settled = require("roost.simple.settled")

local turns = {}

--- A user's scores could chase each other for ever. Those of the bundled kinds cannot.
local MOST_PASSES = 50

--- The highest priority goes first. Of equals, what runs goes before what is new, and then the description decides.
---@param a roost.Resource
---@param b roost.Resource
---@return boolean
function turns.precedes(a, b)
  if a.priority ~= b.priority then
    return a.priority > b.priority
  elseif (a.active[1] == nil) ~= (b.active[1] == nil) then
    return a.active[1] ~= nil
  end
  return a.position < b.position
end

---@param tops roost.Resource[]
---@return boolean
local function is_in_order(tops)
  for i = 2, #tops do
    if turns.precedes(tops[i], tops[i - 1]) then
      return false
    end
  end
  return true
end

--- Most lists are in order already.
---@param tops roost.Resource[]
function turns.sort(tops)
  if not is_in_order(tops) then
    table.sort(tops, turns.precedes)
  end
end

--- Gives a top-level resource the highest priority of any primitive in it.
---@param plan roost.simple.Plan
---@param top roost.Resource
function turns.set_priority(plan, top)
  if top.children[1] then
    for i, primitive in ipairs(plan:primitives(top)) do
      if i == 1 or primitive.priority > top.priority then
        top.priority = primitive.priority
      end
    end
  end
  if top.priority < (plan.lowest_priority or math.huge) then
    plan.lowest_priority = top.priority
  end
end

--- Whether a primitive in a resource should run, and has no node.
---@param part roost.simple.Resource
---@return boolean
function turns.is_waiting(part)
  if part.kind == "primitive" then
    return not (part.node or part.fixed)
  end
  for _, child in ipairs(part.children) do
    if turns.is_waiting(child) then
      return true
    end
  end
  return false
end

--- Whether a resource that has its seat may want another: for a constraint, a policy, a score, or a split group.
---@param plan roost.Plan
---@param part roost.Resource
---@return boolean
function turns.may_move(plan, part)
  if rawget(part, "row") then
    return true
  elseif part.kind == "primitive" then
    return plan.hooks ~= nil and (plan.hooks.speak_of(part) or plan:constraints_of(part)[1] ~= nil)
  elseif part.kind == "group" and part.active[2] then
    return true
  end
  for _, child in ipairs(part.children) do
    if turns.may_move(plan, child) then
      return true
    end
  end
  return false
end

---@param plan roost.Plan
---@return boolean
local function has_policies(plan)
  return plan.hooks ~= nil and plan.hooks.has_policies
end

--- Whether no step is a user's.
---@param profile roost.Profile
---@return boolean
function turns.has_stock_steps(profile)
  local stock = require("roost.simple")
  return profile.steps == stock.steps and profile.resource_steps == stock.resource_steps
end

--- Whether all must have a turn: a user's script may read anything, and an explanation needs every row.
---@param plan roost.Plan
---@return boolean
function turns.are_for_all(plan)
  if not turns.has_stock_steps(plan.profile) then
    return true
  elseif plan.journal or next(plan.observer) then
    return true
  end
  return plan.hooks ~= nil and plan.hooks.speak_of_all
end

--- The step `clone`. The instances have their turns one by one, while the others keep their seats.
---@param plan roost.simple.Plan
---@param clone roost.simple.Resource
function turns.clone(plan, clone)
  seating.clone(plan, clone)
  local is_for_all = turns.are_for_all(plan) or rawget(clone, "row") ~= nil
  local seated, waiting = {}, {}
  for _, instance in ipairs(clone.children) do
    if turns.is_waiting(instance) then
      table.insert(waiting, instance)
    elseif is_for_all or turns.may_move(plan, instance) then
      table.insert(seated, instance)
    end
  end
  local queues = { waiting, seated }
  if has_policies(plan) then
    queues = { seated, waiting } -- policies first hear of what stays
  end
  for _, instances in ipairs(queues) do
    for _, instance in ipairs(instances) do
      if lots.of(plan, instance)[1] then
        lots.lift(plan, instance)
        plan.profile.resource_steps[instance.kind](plan, instance)
      end
    end
  end
end

--- Stops the followers whose leaders have come to be elsewhere, as can happen where they follow each other in a circle.
---@param plan roost.Plan
---@param members roost.simple.Resource[]
local function stop_followers_left_alone(plan, members)
  repeat
    local has_dropped = false
    for _, top in ipairs(members) do
      for _, primitive in ipairs((lots.of(plan, top))) do
        local leader = primitive.node and colocation.absent_leader(plan, primitive)
        if leader then
          for _, member in ipairs((lots.of(plan, lots.owner_of(primitive)))) do
            plan:seat(member, nil, ("it must run with %s"):format(leader.id))
          end
          has_dropped = true
        end
      end
    end
  until not has_dropped
end

--- The turn of what is placed together. A leader chooses with its followers lifted, so that it can count on their room.
---@param plan roost.simple.Plan
---@param members roost.simple.Resource[]
---@return boolean has_changed
local function take(plan, members)
  local before, steps = {}, plan.profile.resource_steps
  local is_done = {}
  for _, top in ipairs(members) do
    for _, primitive in ipairs(plan:primitives(top)) do
      before[primitive] = primitive.node or false
    end
  end
  for _, top in ipairs(members) do
    if top.kind ~= "clone" then
      for _, lifted in ipairs(colocated.reach(plan, top, colocated.followers)) do
        if lifted.kind ~= "clone" and not is_done[lifted] then
          lots.lift(plan, lifted)
        end
      end
    elseif steps.clone ~= turns.clone then
      lots.lift(plan, top)
    end
    local lot = lots.of(plan, top)
    if lot[1] then
      steps[top.kind](plan, top)
    end
    for _, primitive in ipairs(lot) do
      if not primitive.placed then
        plan:seat(primitive, nil, ('the step "%s" gave it no node'):format(top.kind))
      end
    end
    is_done[top] = true
    top.placed = true
  end
  if members[2] then
    stop_followers_left_alone(plan, members)
  end
  for primitive, node in pairs(before) do
    if (primitive.node or false) ~= node then
      return true
    end
  end
  return false
end

--- Puts a resource into a list by the order of placing, but not before some position.
---@param top roost.Resource
---@param into roost.Resource[]
---@param first integer
local function insert(top, into, first)
  local position = #into + 1
  while position > first and turns.precedes(top, into[position - 1]) do
    position = position - 1
  end
  table.insert(into, position, top)
end

--- The state of the turns in one plan.
---@class roost.simple.Turns
---@field plan roost.simple.Plan
---@field unsettled roost.simple.Resource[]  all that get turns, in the order of placing
---@field is_listed table<roost.Resource, true>  the same
---@field may_move table<roost.Resource, boolean>
---@field changes integer  how many turns have changed something
---@field last_changed? roost.Resource  whose turn did so last
---@field seen table<roost.Resource, integer>  `changes` at the end of each one's last turn
---@field times_out table<roost.Resource, integer>  how often each has been put out

--- Finds what needs a turn.
---@param plan roost.simple.Plan
---@param tops roost.simple.Resource[]
---@return roost.simple.Turns
local function begin(plan, tops)
  local is_for_all = turns.are_for_all(plan)
  local unsettled, is_listed, may_move = {}, {}, {}
  for _, top in ipairs(tops) do
    top.placed = true
    if turns.may_move(plan, top) then
      may_move[top] = true
    end
  end
  local is_settled = settled.judge(plan)
  for _, top in ipairs(tops) do
    if is_for_all or turns.is_waiting(top) or (may_move[top] and not is_settled(top)) then
      table.insert(unsettled, top)
      is_listed[top] = true
    end
  end
  return {
    plan = plan,
    unsettled = unsettled,
    is_listed = is_listed,
    may_move = may_move,
    changes = 0,
    seen = {},
    times_out = {},
  }
end

--- Gives a resource its turn, with all that are placed together with it.
---@param state roost.simple.Turns
---@param top roost.simple.Resource
local function give_turn(state, top)
  local plan = state.plan
  local members = colocated.placed_together(plan, top)
  plan.put_out = {}
  local has_changed = take(plan, members) or plan.put_out[1] ~= nil
  if has_changed then
    state.changes = state.changes + 1
    state.last_changed = top
  end
  local seen = state.changes
  if has_changed and (members[2] or top.kind == "clone") then
    seen = seen - 1 -- one part may have made room for another that went before it
  end
  for _, member in ipairs(members) do
    state.seen[member] = seen
  end
end

--- What has been put out needs turns again, and so do all that are placed together with it.
---@param state roost.simple.Turns
---@param victim roost.simple.Resource
local function unsettle(state, victim)
  state.seen[victim] = nil
  state.times_out[victim] = (state.times_out[victim] or 0) + 1
  for _, member in ipairs(colocated.placed_together(state.plan, victim)) do
    if not state.is_listed[member] then
      state.is_listed[member] = true
      state.may_move[member] = turns.may_move(state.plan, member)
      insert(member, state.unsettled, 1)
    end
  end
end

--- Gives a turn to each in a queue, unless nothing has changed since its last. What is put out joins the queue.
---@param state roost.simple.Turns
---@param queue roost.simple.Resource[]
local function go_through(state, queue)
  for position, top in ipairs(queue) do
    if state.seen[top] ~= state.changes then
      give_turn(state, top)
      for _, victim in ipairs(state.plan.put_out) do
        unsettle(state, victim)
        if state.times_out[victim] < MOST_PASSES then -- or else it waits for the next pass
          insert(victim, queue, position + 1)
        end
      end
    end
  end
end

---@param state roost.simple.Turns
---@return roost.simple.Resource[]
local function waiting_queue(state)
  local queue = {}
  for _, top in ipairs(state.unsettled) do
    if turns.is_waiting(top) then
      table.insert(queue, top)
    end
  end
  if is_in_order(queue) then -- a policy's own order stands
    leavers.sort(state.plan, queue)
  end
  return queue
end

--- What is seated, and either may want another node or has had no turn yet.
---@param state roost.simple.Turns
---@return roost.simple.Resource[]
local function seated_queue(state)
  local queue = {}
  for _, top in ipairs(state.unsettled) do
    if not turns.is_waiting(top) and (state.may_move[top] or not state.seen[top]) then
      table.insert(queue, top)
    end
  end
  return queue
end

--- Gives turns until nothing changes any more. What waits goes before what would only rather be elsewhere, but
--- policies first hear of what stays.
---@param plan roost.simple.Plan
---@param tops roost.simple.Resource[]  in the order of placing. Those that are left out must be settled
---@return roost.simple.Resource[] turned  all that have had a turn
function turns.run(plan, tops)
  local state = begin(plan, tops)
  if has_policies(plan) then
    go_through(state, seated_queue(state))
  end
  for _ = 1, MOST_PASSES do
    local changes_before = state.changes
    go_through(state, waiting_queue(state))
    if not has_policies(plan) then
      go_through(state, seated_queue(state))
    end
    if state.changes == changes_before then
      return state.unsettled
    end
  end
  local id = state.last_changed.id
  local message = "the placement has not come to rest in %d passes: %s still moves, so look at what scores it"
  plan:warn(message:format(MOST_PASSES, id), { kind = "unsettled", id = id })
  return state.unsettled
end

return turns
