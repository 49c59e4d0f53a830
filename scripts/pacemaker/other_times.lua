--- The times to come at which the rules on dates read otherwise than now: the first for each way that they can read.
--- They change only at the ends of a period, or at the ends of a range in a `date_spec`, so only those are looked at.
local dates = require("roost.pacemaker.dates")
local list = require("roost.list")
local tree = require("roost.tree")

local HOUR, DAY = 3600, 86400

--- How long it takes until the specs have shown all that they can. In seven years, a date meets nearly every weekday.
local WEEKLY_CYCLE, YEARLY_CYCLE = 8 * DAY, 7 * 366 * DAY
local YEARLY_FIELDS = { "months", "monthdays", "yeardays", "weeks", "weekyears", "moon" }

--- The values at which a range such as "9-16" can begin or cease to match.
---@param specs roost.Element[]
---@param field string
---@param highest integer
---@return integer[]
local function edges(specs, field, highest)
  local found = {}
  for _, spec in ipairs(specs) do
    for digits in (spec[field] or ""):gmatch("%d+") do
      local value = tonumber(digits)
      list.append(found, { value, value + 1 })
    end
  end
  return list.filter(found, function(value)
    return value <= highest
  end)
end

--- The seconds within an hour at which some spec can change, in order.
---@param specs roost.Element[]
---@return integer[]
local function turns_in_an_hour(specs)
  local is_turn = {}
  for _, minute in ipairs(list.join({ 0 }, edges(specs, "minutes", 59))) do
    for _, second in ipairs(list.join({ 0 }, edges(specs, "seconds", 59))) do
      is_turn[minute * 60 + second] = true
    end
  end
  return list.sorted_keys(is_turn)
end

--- Now, and each later time at which something begins or ends that does not recur, in order.
---@param expressions roost.Element[]
---@param specs roost.Element[]
---@param now integer
---@return integer[]
local function eras(expressions, specs, now)
  local is_beginning = { [now] = true }
  local function add(seconds)
    if seconds > now and seconds < dates.HORIZON then
      is_beginning[seconds] = true
    end
  end
  for _, expression in ipairs(expressions) do
    local start, finish = dates.period(expression)
    local operation = (expression.operation or ""):lower()
    if start then
      add(operation == "gt" and start.seconds + 1 or start.seconds)
    end
    if finish then
      add(operation == "lt" and finish.seconds or finish.seconds + 1)
    end
  end
  for _, year in ipairs(list.join(edges(specs, "years", 9999), edges(specs, "weekyears", 9999))) do
    add(os.time({ year = math.max(year, 1971), month = 1, day = 1, hour = 0 }))
  end
  return list.sorted_keys(is_beginning)
end

---@param spec roost.Element
---@return boolean
local function is_yearly(spec)
  return list.any(YEARLY_FIELDS, function(field)
    return spec[field]
  end)
end

--- Calls `visit` with each time between two others at which a spec can change.
---@param specs roost.Element[]
---@param from integer
---@param to integer
---@param visit fun(seconds: integer)
local function each_turn(specs, from, to, visit)
  local clock, turns = os.date("*t", from), turns_in_an_hour(specs)
  to = math.min(to, from + (list.any(specs, is_yearly) and YEARLY_CYCLE or WEEKLY_CYCLE))
  for hour = from - clock.min * 60 - clock.sec, to, HOUR do
    for _, turn in ipairs(turns) do
      if hour + turn > from and hour + turn < to then
        visit(hour + turn)
      end
    end
  end
end

---@param ... roost.pacemaker.Plan
---@return roost.OtherTime[]  in order
return function(...)
  local now, expressions, specs, configs = math.mininteger, {}, {}, {}
  for _, plan in ipairs({ ... }) do
    now = math.max(now, plan.config.now.seconds)
    tree.walk(plan.config.element, function(element)
      if element.tag == "date_expression" then
        table.insert(expressions, element)
        table.insert(configs, plan.config)
        list.append(specs, { (tree.child(element, "date_spec")) })
      end
    end)
  end

  ---@param seconds? integer  by default, each plan's own time
  local function reading_at(seconds)
    local letters = {}
    for i, expression in ipairs(expressions) do
      local time = { seconds = seconds or configs[i].now.seconds }
      letters[i] = dates.holds(expression, time, configs[i].switches.strict_rules) and "y" or "n"
    end
    return table.concat(letters)
  end
  local times, is_seen = {}, { [reading_at()] = true }
  local function visit(seconds)
    local reading = reading_at(seconds)
    if not is_seen[reading] then
      table.insert(times, { now = seconds, text = os.date("%Y-%m-%d %H:%M:%S", seconds) })
    end
    is_seen[reading] = true
  end
  local beginnings = eras(expressions, specs, now)
  for i, beginning in ipairs(beginnings) do
    visit(beginning)
    if specs[1] then
      each_turn(specs, beginning, beginnings[i + 1] or dates.HORIZON, visit)
    end
  end
  return times
end
