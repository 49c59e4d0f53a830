--- When each action ends, if it begins as soon as it may and takes a given time.
local list = require("roost.list")

local SEARCH_LIMIT, LONGEST_WALK = 300, 200

---@class roost.Schedule
---@field run roost.pacemaker.Action[]
---@field precedence roost.Precedence
---@field takes table<roost.pacemaker.Action, integer>  in milliseconds, as are all times here
---@field begins table<roost.pacemaker.Action, integer>
---@field ends table<roost.pacemaker.Action, integer>
---@field waits table<roost.pacemaker.Action, roost.pacemaker.Action[]>  the last to end first
---@field heads table<roost.pacemaker.Action, roost.pacemaker.Action>  where the line of single waits before it begins
---@field lasts? roost.pacemaker.Action[]  those that nothing waits for, the last to end first
local Schedule = {}
Schedule.__index = Schedule

---@param run roost.pacemaker.Action[]
---@param precedence roost.Precedence
---@param time_of fun(action: roost.pacemaker.Action): integer
---@return roost.Schedule
function Schedule.new(run, precedence, time_of)
  local takes, begins, ends, waits, heads = {}, {}, {}, {}, {}
  local function ends_later(a, b)
    if ends[a] ~= ends[b] then
      return ends[a] > ends[b]
    end
    return a.number < b.number
  end
  for _, action in ipairs(run) do
    local earlier = precedence.waits[action]
    if earlier[2] then
      earlier = list.join(earlier, list.NONE)
      table.sort(earlier, ends_later)
    end
    waits[action] = earlier
    heads[action] = #earlier == 1 and heads[earlier[1]] or action
    takes[action] = time_of(action)
    begins[action] = ends[earlier[1]] or 0
    ends[action] = begins[action] + takes[action]
  end
  local fields =
    { run = run, precedence = precedence, takes = takes, begins = begins, ends = ends, waits = waits, heads = heads }
  return setmetatable(fields, Schedule)
end

--- A search for the longest path to an action, on which what is over before `from` begins takes no time.
---@class roost.PathSearch
---@field schedule roost.Schedule
---@field from? roost.pacemaker.Action
---@field past table<roost.pacemaker.Action, true>
---@field lengths table<roost.pacemaker.Action, integer>
---@field turns table<roost.pacemaker.Action, roost.pacemaker.Action>  the wait that decides, where there is a choice
---@field steps_left integer

---@param schedule roost.Schedule
---@param from? roost.pacemaker.Action
---@return roost.PathSearch
local function new_search(schedule, from)
  local past = from and schedule.precedence:before({ from }) or {}
  return { schedule = schedule, from = from, past = past, lengths = {}, turns = {}, steps_left = SEARCH_LIMIT }
end

---@param search roost.PathSearch
---@param action roost.pacemaker.Action
---@return boolean
local function is_past(search, action)
  return search.from ~= nil and (search.past[action] or search.schedule.precedence:is_above(action, search.from))
end

local length_to

--- The longest of the paths to some actions, and the action that it leads to.
---@param search roost.PathSearch
---@param actions roost.pacemaker.Action[]  the last to end first
---@return integer
---@return roost.pacemaker.Action?
local function longest_to_any(search, actions)
  local longest, decisive = 0, nil
  for _, action in ipairs(actions) do
    if decisive and search.schedule.ends[action] <= longest then
      break
    end
    search.steps_left = search.steps_left - 1
    local length = length_to(search, action)
    if length > longest or not decisive then
      longest = length
      decisive = action
    end
  end
  return longest, decisive
end

--- Where the search gives up, it takes the action's end, which no path to it can exceed.
---@param search roost.PathSearch
---@param action roost.pacemaker.Action
---@return integer
function length_to(search, action)
  local schedule, from = search.schedule, search.from
  local ends, head = schedule.ends, schedule.heads[action]
  if search.lengths[action] then
    return search.lengths[action]
  elseif is_past(search, action) then
    return 0
  elseif not from or schedule.begins[from] == 0 then
    return ends[action]
  elseif action == from or (head == schedule.heads[from] and schedule.precedence:is_above(from, action)) then
    return ends[action] - schedule.begins[from]
  elseif search.steps_left <= 0 then
    return ends[action]
  elseif head ~= action and not is_past(search, head) then
    return length_to(search, head) + ends[action] - ends[head]
  end
  local longest, decisive = longest_to_any(search, schedule.waits[action])
  search.turns[action] = decisive
  search.lengths[action] = longest + schedule.takes[action]
  return search.lengths[action]
end

--- The longest time from the beginning of one action to the end of another, if any action may also be quicker. That is
--- more than the difference of their times: a stop can come early, while the start waits for something slow.
---@param from? roost.pacemaker.Action  by default, the beginning of the transition
---@param to roost.pacemaker.Action
---@return integer
---@return roost.pacemaker.Action[] path  the actions on it that take time
---@return boolean is_cut  the path is long, and this is only its end
function Schedule:longest(from, to)
  local search = new_search(self, from)
  local length, path, action = length_to(search, to), {}, to
  for _ = 1, LONGEST_WALK do
    if self.takes[action] > 0 then
      path[#path + 1] = action
    end
    action = search.turns[action] or self.waits[action][1]
    if not action or is_past(search, action) then
      return length, list.reversed(path), false
    end
  end
  return length, list.reversed(path), true
end

---@param schedule roost.Schedule
---@return roost.pacemaker.Action[]
local function find_lasts(schedule)
  local is_awaited = {}
  for _, action in ipairs(schedule.run) do
    for _, earlier in ipairs(schedule.waits[action]) do
      is_awaited[earlier] = true
    end
  end
  local lasts = list.filter(schedule.run, function(action)
    return not is_awaited[action]
  end)
  list.sort(lasts, function(a, b)
    return schedule.ends[b] - schedule.ends[a]
  end)
  return lasts
end

--- Like `longest`, but to the end of the transition.
---@param from? roost.pacemaker.Action
---@return integer
function Schedule:remaining(from)
  self.lasts = self.lasts or find_lasts(self)
  return (longest_to_any(new_search(self, from), self.lasts))
end

return Schedule
