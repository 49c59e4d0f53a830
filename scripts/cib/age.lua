--- When a CIB was made, and which of two is the later.
local core = require("roost.core")
local values = require("roost.cib.values")

local age = {}

---@alias roost.Age (integer|string)[]  compared item by item

local MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
local LATEST_TIME = 1 << 37

--- When it was scheduled, or else last written.
---@param root roost.Element
---@return integer?
function age.time(root)
  local scheduled = values.integer(root["execution-date"]) or 0
  if scheduled > 0 and scheduled < LATEST_TIME then
    return scheduled
  end
  local month, day, clock, year = (root["cib-last-written"] or ""):match("^%a+ (%a%a%a) +(%d+) ([%d:]+) (%d+)$")
  local position = month and MONTHS:find(month)
  if position then
    return (core.parse_time(("%s-%02d-%sT%sZ"):format(year, position // 3 + 1, ("0" .. day):sub(-2), clock)))
  end
end

--- The two parts of a name like pe-input-9.bz2.
---@param file string
---@return string? series
---@return integer? number
function age.numbering(file)
  local series, number = file:gsub("%.bz2$", ""):match("^(.-)(%d+)[^%d/]*$")
  return series, values.integer(number)
end

--- The counters that Pacemaker raises with each change, the weightiest first.
---@param root roost.Element
---@return roost.Age
function age.counters(root)
  local counters = {}
  for i, counter in ipairs({ "admin_epoch", "epoch", "num_updates" }) do
    counters[i] = values.integer(root[counter]) or 0
  end
  return counters
end

--- What puts scheduler inputs in order: the time, the counters, the number in the name, and the name.
---@param root roost.Element
---@param file string
---@return roost.Age
function age.of_input(root, file)
  local order = age.counters(root)
  local _, number = age.numbering(file)
  table.insert(order, 1, age.time(root) or 0)
  table.insert(order, number or 0)
  table.insert(order, file)
  return order
end

--- Above zero if `a` is the later.
---@param a roost.Age
---@param b roost.Age
---@return integer
function age.compare(a, b)
  for i, key in ipairs(a) do
    if key ~= b[i] then
      return key > b[i] and 1 or -1
    end
  end
  return 0
end

return age
