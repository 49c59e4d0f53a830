--- Checks on the kinds of value that only a CIB has: dates, durations and the codes of operations.
local check = require("roost.description.check")
local values = require("roost.cib.values")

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

local UNITS = { [""] = true, ms = true, msec = true, s = true, sec = true, m = true, min = true, h = true, hr = true }

--- Nothing unless the duration is plainly spelled. Pacemaker would read "1.5h" as an hour, and "1month" as a minute.
---@param duration string
---@return integer?
function checks.milliseconds(duration)
  if UNITS[duration:match("^%d+ ?(%a*)$")] then
    return values.timespan(duration)
  end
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
