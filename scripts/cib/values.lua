--- How Pacemaker reads the text of a setting: leniently, and never with an error.
local core = require("roost.core")

local values = {}

--- Nothing if the text is absent or is no boolean.
---@param text string?
---@return boolean?
function values.boolean(text)
  return text and core.parse_boolean(text)
end

---@param text string?
---@return boolean
function values.is_true(text)
  return text ~= nil and core.parse_boolean(text) == true
end

--- What the roles were called before Pacemaker 2.1.
values.OLD_ROLES = { Promoted = "Master", Unpromoted = "Slave" }

local ROLES = { stopped = "Stopped", started = "Started", slave = "Unpromoted", master = "Promoted" }
local NEW_ROLES = { unpromoted = "Unpromoted", promoted = "Promoted" }

--- Today's name of a role, for any name that it has had.
---@param text string?
---@return string? name
---@return boolean is_new  the text is a name that old releases do not know
function values.role(text)
  local word = text and text:lower()
  return ROLES[word] or NEW_ROLES[word], NEW_ROLES[word] ~= nil
end

--- The integer that the text starts with, if it fits in 64 bits.
---@param text string?
---@return integer?
function values.integer(text)
  local number = text and tonumber(text:match("^%s*([+-]?%d+)"))
  if math.type(number) == "integer" then
    return number --[[@as integer]]
  end
  return nil
end

--- The real number that the text starts with, unless that overflows or underflows.
---@param text string
---@return number?
function values.number(text)
  local digits, rest = text:match("^%s*([+-]?%d*%.?%d*)(.*)")
  local number = tonumber(digits .. (rest:match("^[eE][+-]?%d+") or "e0"))
  if not number or math.abs(number) == math.huge or (number == 0 and digits:find("[1-9]")) then
    return nil
  end
  return number
end

--- Below 0, 0 or above 0. A missing field counts as 0.
---@param a string
---@param b string
---@return number
function values.compare_versions(a, b)
  local fields_a, fields_b = a:gmatch("[^.]+"), b:gmatch("[^.]+")
  while true do
    local field_a, field_b = fields_a(), fields_b()
    local lead = (values.integer(field_a) or 0) + 0.0 - (values.integer(field_b) or 0)
    if lead ~= 0 or not (field_a or field_b) then
      return lead
    end
  end
end

local LONGEST_DURATION = (1 << 32) - 1
local MILLISECONDS = { ms = 1, us = 0.001, s = 1000, m = 60000, h = 3600000, [""] = 1000 }
local SECONDS = { H = 3600, M = 60, S = 1 }
local DAYS = { M = 30, W = 7, D = 1 }

--- A period such as PT1H30M. Pacemaker loses a day from any that has days, and ignores the years.
---@param text string
---@return number milliseconds
local function period(text)
  local days, seconds, past_t = 0.0, 0.0, false
  for t, number, unit in text:gmatch("(T?)(%d+)(%a)") do
    past_t = past_t or t == "T"
    if DAYS[unit] and not (unit == "M" and past_t) then
      days = days + DAYS[unit] * 1.0 * tonumber(number)
    else
      seconds = seconds + (SECONDS[unit] or 0) * 1.0 * tonumber(number)
    end
  end
  return (math.max(days - 1, 0) * 86400 + seconds) * 1000
end

--- A whole number with a unit, such as 90s. Nothing if it is not one.
---@param text string?
---@return integer? milliseconds
function values.timespan(text)
  local number, rest = (text or ""):lower():match("^%s*%+?(%d+)%.?%d*%s*(.*)")
  local unit = number and (MILLISECONDS[rest:sub(1, 2)] or MILLISECONDS[rest:sub(1, 1)])
  if not unit then
    return nil
  end
  return math.floor(math.min(unit * 1.0 * tonumber(number), LONGEST_DURATION))
end

--- A timespan or a period, and 0 for anything else.
---@param text string?
---@return integer milliseconds
function values.duration(text)
  if text and text:sub(1, 1) == "P" then
    return math.floor(math.min(period(text), LONGEST_DURATION))
  end
  return values.timespan(text) or 0
end

---@param switches table<string, boolean>
---@param text string?
---@return integer
function values.seconds(switches, text)
  local milliseconds = text and values.duration(text) or 0
  if switches.rounded_seconds and milliseconds > 0 then
    return math.max((milliseconds + 500) // 1000, 1)
  end
  return milliseconds // 1000
end

--- A number of instances, such as `clone-max`.
---@param switches table<string, boolean>
---@param text string?
---@param default integer
---@return integer
function values.count(switches, text, default)
  local count = default
  if text then
    count = values.integer(text) or -1
  end
  if switches.invalid_number_is_zero and count < 0 then
    return 0
  end
  return count
end

--- Pacemaker's hash of a text.
---@param text string
---@return integer
function values.hash(text)
  local sum = 0
  for i = 1, #text do
    sum = (sum * 31 + string.unpack("b", text, i)) & 0xffffffff
  end
  return sum
end

--- Whether a shell or a support tool has put its marker in place of a value.
---@param text string
---@return boolean
function values.is_masked(text)
  return text:find("^%*%*%*+$") ~= nil or text == "*REMOVED BY SUPPORTCONFIG*"
end

--- Newer releases write the time since when a node's controller is up.
---@param state roost.Element  a `node_state`
---@return boolean
function values.is_online(state)
  return state.crmd == "online" or (tonumber(state.crmd or "") or 0) > 0
end

return values
