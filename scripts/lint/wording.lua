--- Puts names into the sentences of a check.
local list = require("roost.list")
local words = require("roost.words")

local wording = {}

local MOST_LISTED = 4

---@param value any  text, a number, a node, a resource, an element, or a list of those
---@return string
local function name_of(value)
  if type(value) ~= "table" then
    return tostring(value)
  elseif value.tag then
    return value.id or value.tag
  elseif value.name then
    return value.name
  elseif not value[1] then
    return "none"
  end
  return words.list(list.distinct(value, name_of), MOST_LISTED)
end

--- `{name}` stands for a fact.
---@param text string
---@param facts table<string, any>
---@return string
function wording.fill(text, facts)
  local filled = text:gsub("{([%w_]+)}", function(blank)
    return name_of(assert(facts[blank], blank))
  end)
  return filled
end

return wording
