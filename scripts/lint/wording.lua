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

--- `{name}` stands for a fact, and `{$name}` for the same as one word of a command.
---@param text string
---@param facts table<string, any>
---@param quote fun(name: string): string
---@return string
function wording.fill(text, facts, quote)
  local filled = text:gsub("{(%$?)([%w_]+)}", function(dollar, blank)
    local name = name_of(assert(facts[blank], blank))
    return dollar == "" and name or quote(name)
  end)
  return filled
end

return wording
