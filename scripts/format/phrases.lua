--- Lists in running text.
local phrases = {}

--- Joins at most so many phrases, and counts the rest. A rest of one is no shorter than its count, so it is kept.
---@param all string[]
---@param separator string
---@param most integer
---@param rest string  a format for the number that are left out
---@return string
function phrases.some_of(all, separator, most, rest)
  if #all <= most + 1 then
    return table.concat(all, separator)
  end
  return table.concat(all, separator, 1, most) .. rest:format(#all - most)
end

return phrases
