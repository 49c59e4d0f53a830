--- Puts names into the sentences of a check.
local list = require("roost.list")

local wording = {}

local MOST_LISTED = 4

--- As "a, b and c", or "a, b, c and 5 more".
---@param names string[]
---@return string
local function enumerate(names)
  if #names <= 1 then
    return names[1] or "none"
  elseif #names <= MOST_LISTED then
    return table.concat(names, ", ", 1, #names - 1) .. " and " .. names[#names]
  end
  local shown = MOST_LISTED - 1
  return ("%s and %d more"):format(table.concat(names, ", ", 1, shown), #names - shown)
end

---@param value any  text, a number, a node, a resource, an element, or a list of those
---@return string
local function name_of(value)
  if type(value) ~= "table" then
    return tostring(value)
  elseif value.tag then
    return value.id or value.tag
  elseif value.name then
    return value.name
  end
  return enumerate(list.distinct(value, name_of))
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
