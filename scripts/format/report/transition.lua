--- The answer of `roost actions`, as the lanes of a time line, in that verb's words.
local list = require("roost.list")
local phrases = require("roost.format.actions").phrases
local words = require("roost.words")

---@class roost.Lane
---@field kind "outage"|"step"|"routine"
---@field name string
---@field text string  how long it takes
---@field details string[]
---@field begins integer  in milliseconds, if every action takes its whole timeout
---@field ends? integer  none for an outage that does not end
---@field latest? integer  where an outage's bound would end it
---@field resource? string
---@field node? string
---@field is_assumed? true  of an outage: the input does not tell whether the service runs

---@param document roost.ActionsDocument
---@param outage roost.ShownOutage
---@param lacks_status? boolean
---@return roost.Lane
local function outage_lane(document, outage, lacks_status)
  local text, details = phrases.outage(document, outage)
  local is_assumed = lacks_status and outage.since == "before" and not outage.unfenceable
  if is_assumed and outage.returns then
    text = "if it does not run yet, it is up within " .. words.span(outage.bound_ms)
  elseif is_assumed then
    text = "if it does not run yet, it is not brought up"
  end
  return {
    kind = "outage",
    name = phrases.service(outage),
    text = text,
    details = details,
    begins = outage.begins_ms,
    ends = outage.ends_ms,
    latest = outage.bound_ms and outage.begins_ms + outage.bound_ms,
    resource = outage.service,
    is_assumed = is_assumed or nil,
  }
end

---@param action roost.ShownAction
---@return integer
local function end_of(action)
  return action.begins_ms + action.timeout_ms
end

--- Of the actions that one waits for, the last to end.
---@param document roost.ActionsDocument
---@param action roost.ShownAction
---@return roost.ShownAction?
local function last_awaited(document, action)
  local number = list.first(action.after, function(number)
    return end_of(document.actions[number]) == action.begins_ms
  end)
  return number and document.actions[number]
end

--- A step's name has only the steps that it waits for, so this tells if something else holds it up.
---@param document roost.ActionsDocument
---@param action roost.ShownAction
---@return string
local function timing_of(document, action)
  local text = action.fencing and phrases.fencing(action.fencing) or "up to " .. words.span(action.timeout_ms)
  if action.begins_ms == 0 then
    return text
  end
  text = ("%s, from %s"):format(text, words.span(action.begins_ms))
  local awaited = last_awaited(document, action)
  if awaited and not awaited.step then
    return ("%s, as it waits for: %s"):format(text, phrases.action(awaited))
  end
  return text
end

---@param document roost.ActionsDocument
---@param action roost.ShownAction
---@return roost.Lane
local function action_lane(document, action)
  local details = list.map(action.after, function(number)
    return "It waits for: " .. phrases.action(document.actions[number])
  end)
  return {
    kind = action.step and "step" or "routine",
    name = action.step and phrases.step(action) or phrases.action(action),
    text = timing_of(document, action),
    details = details,
    begins = action.begins_ms,
    ends = end_of(action),
    resource = action.resource,
    node = action.node,
  }
end

--- What goes down comes before what was down already. Of each, the longest is first.
---@param a roost.ShownOutage
---@param b roost.ShownOutage
---@return number
local function by_harm(a, b)
  if (a.since == "before") ~= (b.since == "before") then
    return a.since == "before" and 1 or -1
  end
  return (b.bound_ms or math.maxinteger) - (a.bound_ms or math.maxinteger)
end

--- The steps, and each routine action, such as a probe, that makes one begin later or an outage last longer.
---@param document roost.ActionsDocument
---@return roost.ShownAction[]
local function telling_actions(document)
  local is_telling = {}
  for _, outage in ipairs(document.outages) do
    for _, number in ipairs(outage.path or list.NONE) do
      is_telling[number] = true
    end
  end
  for _, action in ipairs(list.reversed(document.actions)) do
    if action.step or is_telling[action.number] then
      is_telling[action.number] = true
      local awaited = last_awaited(document, action)
      if awaited then
        is_telling[awaited.number] = true
      end
    end
  end
  return list.filter(document.actions, function(action)
    return is_telling[action.number]
  end)
end

---@param document roost.ActionsDocument
---@param lacks_status? boolean
---@return roost.Lane[]
local function lanes_of(document, lacks_status)
  local lanes = {}
  for _, outage in ipairs(list.sort(list.join(document.outages, list.NONE), by_harm)) do
    table.insert(lanes, outage_lane(document, outage, lacks_status))
  end
  for _, action in ipairs(telling_actions(document)) do
    table.insert(lanes, action_lane(document, action))
  end
  return lanes
end

--- What is down `already` is counted apart from what this transition, or its cause, takes down.
---@param outages roost.ShownOutage[]
---@return { count: integer, endless: integer, already: integer, longest?: string }
local function sum_of(outages)
  local sum, longest_ms = { count = 0, endless = 0, already = 0 }, 0
  for _, outage in ipairs(outages) do
    if outage.since ~= "before" or outage.unfenceable then
      sum.count = sum.count + 1
      if outage.returns then
        longest_ms = math.max(longest_ms, outage.bound_ms)
      else
        sum.endless = sum.endless + 1
      end
    else
      sum.already = sum.already + 1
    end
  end
  if longest_ms > 0 then
    sum.longest = words.span(longest_ms)
  end
  return sum
end

---@param document roost.ActionsDocument
---@param lacks_status? boolean  the input does not tell what runs
---@return table
return function(document, lacks_status)
  local lanes, length = lanes_of(document, lacks_status), 0
  for _, lane in ipairs(lanes) do
    length = math.max(length, lane.begins, lane.ends or 0, lane.latest or 0)
  end
  return {
    lanes = lanes,
    length = length,
    outages = sum_of(document.outages),
    ticks = { "0", words.span(length // 2), words.span(length) },
    routine = phrases.routine(document),
    restarts = phrases.restarts(document),
    troubles = phrases.troubles(document),
    not_counted = phrases.not_counted,
  }
end
