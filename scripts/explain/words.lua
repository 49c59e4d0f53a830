--- Lists, counts and scores as they stand in a sentence.
local core = require("roost.core")

local words = {}

local MOST_LISTED = 5

--- "a, b and c", or "a, b and 12 more".
---@param items string[]
---@param most? integer
---@return string
function words.list(items, most)
  most = most or MOST_LISTED
  if #items > most then
    return ("%s and %d more"):format(table.concat(items, ", ", 1, most - 1), #items - most + 1)
  end
  return #items > 1 and table.concat(items, ", ", 1, #items - 1) .. " and " .. items[#items] or items[1] or ""
end

--- The different values that a function has for some items, in order. It may have none for an item.
---@generic T, V
---@param items T[]
---@param value_of fun(item: T): V?
---@return V[]
function words.distinct(items, value_of)
  local found, seen = {}, {}
  for _, item in ipairs(items) do
    local value = value_of(item)
    if value and not seen[value] then
      found[#found + 1], seen[value] = value, true
    end
  end
  return found
end

--- Nodes or resources, by their names in the configuration.
---@param named { name: string }[]
---@param most? integer
---@return string
function words.names(named, most)
  return words.list(
    words.distinct(named, function(item)
      return item.name
    end),
    most
  )
end

---@param score roost.Score
---@return string
function words.score(score)
  return core.format_score(core.add(score, 0))
end

---@param score roost.Score
---@return string
function words.signed(score)
  return (score > 0 and "+" or "") .. words.score(score)
end

---@param count integer
---@param noun string
---@return string
function words.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

--- Joins those of its arguments that are strings.
---@param separator string
---@param ... string|false|nil
---@return string
function words.join(separator, ...)
  local given, kept = table.pack(...), {}
  for i = 1, given.n do
    kept[#kept + 1] = given[i] ~= "" and given[i] or nil
  end
  return table.concat(kept, separator)
end

---@param map table<string, any>
---@return string[]
function words.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

return words
