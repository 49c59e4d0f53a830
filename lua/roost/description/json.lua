--- Descriptions in JSON. They have the keys of those in Lua, with `members` for what Lua writes without a key.
local core = require("roost.core")
local fault = require("roost.fault")

local json = {}

--- Moves each list of `members` into the table that has it.
---@param value table  is changed
function json.unfold(value)
  for key, item in pairs(value) do
    if type(item) == "table" and key ~= "tags" then -- a tag may have any name
      json.unfold(item)
    end
  end
  local members = value.members
  if type(members) == "table" and (members[1] ~= nil or next(members) == nil) then
    value.members = nil
    table.move(members, 1, #members, 1, value)
  end
end

--- An object, as it stands.
---@param text string
---@param name string  for messages
---@param null? any  stands for `null` in an object, whose key is otherwise left out
---@return table
function json.decode(text, name, null)
  local value, problem, line = core.parse_json(text, null)
  if not value then
    error(fault.new("input", "not valid JSON: " .. tostring(problem), name, line))
  elseif text:find("^%s*%[") then
    fault.raise("input", "expected a JSON object, got a list", name)
  end
  return value
end

--- The table that Lua would have written.
---@param text string
---@param name string  for messages
---@return table
function json.parse(text, name)
  local value = json.decode(text, name)
  if text:find('"members"', 1, true) then
    json.unfold(value)
  end
  return value
end

return json
