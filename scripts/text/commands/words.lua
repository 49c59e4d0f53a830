--- The words of a command, and which of users' names `pcs` and `crm` take for nothing but a name.
local words = {}

--- Either shell gives these a meaning in some place where a name can stand.
local IS_KEYWORD = {}
for keyword in
  ([[
  add and attributes clone config date date-spec defined delete demote duration eq gt gte help in_range inf infinity
  integer lt lte master meta ne not_defined number op operations or params promotable promote promoted remove rule set
  setoptions show slave start started stop stopped string then to unpromoted utilization version with xml
]]):gmatch("%S+")
do
  IS_KEYWORD[keyword] = true
end

--- Whether all of these names can be given to a shell as they are. A nil among them is no name.
---@param ... string|integer|nil
---@return boolean
function words.are_plain(...)
  for i = 1, select("#", ...) do
    local name = select(i, ...)
    if name and (not tostring(name):find("^[%w_][%w_.-]*$") or IS_KEYWORD[tostring(name):lower()]) then
      return false
    end
  end
  return true
end

--- Whether a value, if there is one, has nothing that `crm` would split, unquote or hand to a shell of its own.
---@param value string|integer|nil
---@return boolean
function words.is_plain_value(value)
  return value == nil or tostring(value):find("^[%w_/][%w_.,:/+-]*$") ~= nil
end

--- The words that are given, without the nils.
---@param ... string|integer|nil
---@return roost.Words
function words.of(...)
  local given = {}
  for i = 1, select("#", ...) do
    given[#given + 1] = select(i, ...) -- a nil adds nothing
  end
  return given
end

--- `name=value`, if there is a value.
---@param name string
---@param value string|integer|boolean|nil
---@return string?
function words.named(name, value)
  if value ~= nil then
    return name .. "=" .. tostring(value)
  end
end

return words
