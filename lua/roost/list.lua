--- Operations on lists that Lua's own library lacks.
local list = {}

--- Stands for every empty list that is only read.
list.NONE = setmetatable({}, {
  __newindex = function()
    error("the shared empty list cannot be changed", 2)
  end,
})

---@generic T
---@param items T[]
---@param wanted T
---@return integer?
function list.find(items, wanted)
  for i = 1, #items do
    if items[i] == wanted then
      return i
    end
  end
end

---@generic T
---@param items T[]
---@param keep fun(item: T): any
---@return T[]
function list.filter(items, keep)
  local kept = {}
  for i = 1, #items do
    if keep(items[i]) then
      kept[#kept + 1] = items[i]
    end
  end
  return kept
end

--- The first item that passes a test.
---@generic T
---@param items T[]
---@param test fun(item: T): any
---@return T?
function list.first(items, test)
  for i = 1, #items do
    if test(items[i]) then
      return items[i]
    end
  end
end

---@generic T
---@param items T[]
---@param test fun(item: T): any
---@return boolean
function list.any(items, test)
  return list.first(items, test) ~= nil
end

---@generic T
---@param items T[]
---@param test fun(item: T): any
---@return boolean
function list.all(items, test)
  for i = 1, #items do
    if not test(items[i]) then
      return false
    end
  end
  return true
end

--- The value that a function has for each item. It may have none for an item, which is then left out.
---@generic T, V
---@param items T[]
---@param value_of fun(item: T): V?
---@return V[]
function list.map(items, value_of)
  local values = {}
  for i = 1, #items do
    local value = value_of(items[i])
    if value then
      values[#values + 1] = value
    end
  end
  return values
end

--- As `list.map`, but each value only once. Without a function, the items themselves.
---@generic T, V
---@param items T[]
---@param value_of? fun(item: T): V?
---@return V[]
function list.distinct(items, value_of)
  local seen = {}
  return list.filter(value_of and list.map(items, value_of) or items, function(value)
    local is_new = not seen[value]
    seen[value] = true
    return is_new
  end)
end

---@param map table
---@return any[]
function list.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

--- Adds the items of `more` to the end of a list.
---@generic T
---@param items T[]
---@param more T[]
function list.append(items, more)
  table.move(more, 1, #more, #items + 1, items)
end

--- A new list with the items of both.
---@generic T
---@param first T[]
---@param second T[]
---@return T[]
function list.join(first, second)
  return table.move(second, 1, #second, #first + 1, table.move(first, 1, #first, 1, {}))
end

---@generic T
---@param items T[]
---@return T[]
function list.reversed(items)
  local reversed = {}
  for i = #items, 1, -1 do
    reversed[#reversed + 1] = items[i]
  end
  return reversed
end

local function sort_range(items, first, last, compare, spare, has_runs)
  local half = (last - first + 1) // 2
  if half > 1 then
    sort_range(items, first, first + half - 1, compare, spare, has_runs)
  end
  if last > first + half then
    sort_range(items, first + half, last, compare, spare, has_runs)
  end
  if has_runs and compare(items[first + half - 1], items[first + half]) <= 0 then
    return
  end
  table.move(items, first, first + half - 1, 1, spare)
  local left, right, out = 1, first + half, first
  while left <= half do
    if right <= last and compare(spare[left], items[right]) > 0 then
      items[out], right = items[right], right + 1
    else
      items[out], left = spare[left], left + 1
    end
    out = out + 1
  end
end

--- A stable merge sort, in place. It is exactly GLib's, which matters where `compare` is not a consistent order.
---@generic T
---@param items T[]
---@param compare fun(a: T, b: T): number  above 0 if `b` is to come first
---@param has_runs? boolean  the order is consistent, and long stretches may be in it already. Those are then not merged
---@return T[] items
function list.sort(items, compare, has_runs)
  if #items > 1 then
    sort_range(items, 1, #items, compare, {}, has_runs)
  end
  return items
end

return list
