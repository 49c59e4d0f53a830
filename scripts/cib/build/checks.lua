--- Checks on the kinds of value that only a CIB has: dates, durations and the codes of operations.
local check = require("roost.description.check")

local checks = {}

checks.date = check.matching('a date such as "2030-01-31 09:00:00Z"', "^%d%d%d%d%-?[%dW][%d%-:+TZ ]+$")
checks.range = check.matching('a number or a range such as "9-16"', "^%d+%-?%d*$", "^%-%d+$")

--- A key of `codes`, which gives its code, or else the code itself.
---@param codes table<string, integer>
---@return roost.description.Check
function checks.code(codes)
  local word = check.word(table.unpack(check.names(codes)))
  return function(value, path)
    if math.type(value) == "integer" then
      return tostring(value)
    end
    return tostring(codes[word(value, path)])
  end
end

local MILLISECONDS = { [""] = 1000, ms = 1, msec = 1, s = 1000, sec = 1000, m = 6e4, min = 6e4, h = 36e5, hr = 36e5 }

---@param duration string
---@return integer?
function checks.milliseconds(duration)
  local number, unit = duration:match("^(%d+) ?(%a*)$")
  return MILLISECONDS[unit] and math.tointeger(tonumber(number) * MILLISECONDS[unit])
end

---@type roost.description.Check
function checks.duration(value, path)
  local text = check.text(value, path)
  if not checks.milliseconds(text) then
    check.fail(path, ('expected seconds, or a duration such as "500ms", "10s", "5m" or "1h", got "%s"'):format(text))
  end
  return text
end

return checks
