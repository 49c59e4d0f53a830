--- Lists, counts and scores as they stand in a sentence.
local core = require("roost.core")
local list = require("roost.list")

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
  elseif #items > 1 then
    return table.concat(items, ", ", 1, #items - 1) .. " and " .. items[#items]
  end
  return items[1] or ""
end

--- Nodes or resources, by their names in the configuration.
---@param named { name: string }[]
---@param most? integer
---@return string
function words.names(named, most)
  local names = list.distinct(named, function(item)
    return item.name
  end)
  return words.list(names, most)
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

--- A duration, rounded up.
---@param milliseconds integer
---@return string
function words.span(milliseconds)
  if milliseconds < 10000 then
    return ("%gs"):format(math.ceil(milliseconds / 100) / 10)
  end
  local seconds = math.ceil(milliseconds / 1000)
  local hours, minutes = seconds // 3600, seconds // 60 % 60
  seconds = seconds % 60
  return words.join(" ", hours > 0 and hours .. "h", minutes > 0 and minutes .. "m", seconds > 0 and seconds .. "s")
end

--- A text without control characters. A name from the input must not start a line, or steer the terminal.
words.printable = core.printable

--- Joins the pieces that are there: any that is nil, false or empty is left out.
---@param separator string
---@param ... string|false|nil
---@return string
function words.join(separator, ...)
  local given, kept = table.pack(...), {}
  for i = 1, given.n do
    if given[i] and given[i] ~= "" then
      kept[#kept + 1] = given[i]
    end
  end
  return table.concat(kept, separator)
end

--- A text, and after it in parentheses what it rests on, if anything.
---@param text string
---@param ids string|false|nil
---@return string
function words.cited(text, ids)
  if not ids or ids == "" then
    return text
  end
  return ("%s (%s)"):format(text, ids)
end

return words
