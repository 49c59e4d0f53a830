--- Times as Pacemaker spells them, and the `date_expression` of a rule.
local core = require("roost.core")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local dates = {}

---@class roost.Time
---@field seconds integer  since 1970
---@field offset? integer  from UTC; absent for local time

local DAY = 86400

--- No later time is tried: it is a day before the year 10000.
dates.HORIZON = 253402214400

--- Completes the spellings that Pacemaker allows into ISO 8601.
---@param text string
---@return string?
local function normalized(text)
  local date, rest = text:match("^%s*(%d%d%d%d[%dW-]+)[T%s]*(.-)%s*$")
  if not date then
    date = os.date("%Y-%m-%d")
    rest = text:match("^%s*T?(%d+:.-)%s*$")
  elseif rest == "" then
    rest = "00:00:00Z"
  end
  local year, month, day = tostring(date):match("^(%d+)%-(%d%d?)%-(%d%d?)$")
  if year then
    date = ("%s-%02d-%02d"):format(year, month, day)
  end
  local hour, minute, second, zone = (rest or ""):match("^(%d%d?):?(%d?%d?):?(%d?%d?)%.?%d*(.*)")
  if not hour then
    return nil
  end
  -- An offset counts only after a space.
  local sign, hours, minutes = zone:match("^%s+([+-])(%d%d?):?(%d?%d?)")
  if sign then
    zone = ("%s%02d:%02d"):format(sign, hours, tonumber(minutes) or 0)
  else
    zone = zone:match("^%s*(Z)") or ""
  end
  return ("%sT%02d:%02d:%02d%s"):format(date, hour, tonumber(minute) or 0, tonumber(second) or 0, zone)
end

---@param text string?
---@return roost.Time?
function dates.parse(text)
  if text == "epoch" then
    return { seconds = 0, offset = 0 }
  end
  local complete = text and #text < 100 and normalized(text)
  if complete then
    local seconds, offset = core.parse_time(complete)
    return seconds and { seconds = seconds, offset = offset }
  end
end

--- One field of a time, given as for `os.date`.
---@param time roost.Time
---@param format string
---@return integer
local function field(time, format)
  if time.offset then
    return tonumber(os.date("!" .. format, time.seconds + time.offset)) --[[@as integer]]
  end
  return tonumber(os.date(format, time.seconds)) --[[@as integer]]
end

--- The days from 1970 to the first of a month, which may be past the twelfth.
---@param year integer
---@param month integer
---@return integer
local function days_until(year, month)
  local months = year * 12 + month - 3 -- counted from March, so that a leap day ends its year
  local years = months // 12
  return years * 365 + years // 4 - years // 100 + years // 400 + (153 * (months % 12) + 2) // 5 - 719468
end

local SECONDS_IN = { weeks = 7 * DAY, days = DAY, hours = 3600, minutes = 60, seconds = 1 }

--- The time a `duration` after another. Adding years keeps the day of the year. Adding months keeps the day of the
--- month, or gives the last day if the month is too short.
---@param start roost.Time
---@param duration roost.Element
---@return roost.Time
local function after(start, duration)
  local function amount(unit)
    return math.max(-1000000000, math.min(values.integer(duration[unit]) or 0, 1000000000))
  end
  local year = field(start, "%Y")
  local time = { offset = start.offset }
  time.seconds = start.seconds + (days_until(year + amount("years"), 1) - days_until(year, 1)) * DAY
  local month, day = field(time, "%m"), field(time, "%d")
  year = field(time, "%Y")
  local first = days_until(year, month + amount("months"))
  local length = days_until(year, month + amount("months") + 1) - first
  time.seconds = time.seconds + (first + math.min(day, length) - days_until(year, month) - day) * DAY
  for unit, seconds in pairs(SECONDS_IN) do
    time.seconds = time.seconds + amount(unit) * seconds
  end
  return time
end

--- The phase of the moon.
---@param now roost.Time
---@return integer  from 0 to 7
local function moon(now)
  local golden = field(now, "%Y") % 19 + 1
  local epact = (11 * golden + 18) % 30
  if epact == 24 or (epact == 25 and golden > 11) then
    epact = epact + 1
  end
  return (6 * (field(now, "%j") + epact) + 11) % 177 // 22 % 8
end

local SPEC_FIELDS = {
  years = "%Y",
  months = "%m",
  monthdays = "%d",
  hours = "%H",
  minutes = "%M",
  seconds = "%S",
  yeardays = "%j",
  weekyears = "%G",
  weeks = "%V",
  weekdays = "%u",
}

--- Whether a value is in `N`, `N-M`, `N-` or `-M`. A range that cannot be read rules nothing out, unless `strict`.
---@param range string
---@param value integer
---@param strict boolean
---@return boolean
local function in_range(range, value, strict)
  local low, dash, high = range:match("^%s*(%d*)(%-?)(%d*)$")
  if not low or low .. high == "" then
    return not strict
  end
  if dash == "" then
    high = low
  end
  return value >= (tonumber(low) or value) and value <= (tonumber(high) or value)
end

---@param spec roost.Element
---@param now roost.Time
---@param strict boolean
---@return boolean
local function matches_spec(spec, now, strict)
  for name, format in pairs(SPEC_FIELDS) do
    if spec[name] and not in_range(spec[name], field(now, format), strict) then
      return false
    end
  end
  return strict or not spec.moon or in_range(spec.moon, moon(now), false)
end

--- The times that a `date_expression` gives, of which the end may follow from a duration.
---@param expression roost.Element
---@return roost.Time? start
---@return roost.Time? finish
function dates.period(expression)
  local start, finish = dates.parse(expression.start), dates.parse(expression["end"])
  local duration = tree.child(expression, "duration")
  if start and duration and not finish then
    return start, after(start, duration)
  end
  return start, finish
end

--- Whether a `date_expression` is true.
---@param expression roost.Element
---@param now roost.Time
---@param strict boolean
---@return boolean
function dates.holds(expression, now, strict)
  local operation = (expression.operation or "in_range"):lower()
  if operation == "date_spec" then
    local spec = tree.child(expression, "date_spec")
    return spec ~= nil and matches_spec(spec, now, strict)
  end
  local start, finish = dates.parse(expression.start), dates.parse(expression["end"])
  if operation == "gt" then
    return start ~= nil and now.seconds > start.seconds
  elseif operation == "lt" then
    return finish ~= nil and now.seconds < finish.seconds
  elseif operation ~= "in_range" or not (start or finish) then
    return false
  elseif strict and ((expression.start and not start) or (expression["end"] and not finish)) then
    return false
  end
  start, finish = dates.period(expression)
  return (not start or now.seconds >= start.seconds) and (not finish or now.seconds <= finish.seconds)
end

return dates
