--- The way round the friendly form: elements written just as they stand in a CIB.
local check = require("roost.description.check")

local raw = {}

local xml_name = check.matching("an XML name", "^[%a_\128-\255][%w_.:\128-\255-]*$")

---@param value any
---@return boolean
function raw.is(value)
  return type(value) == "table" and value.tag ~= nil
end

--- Attributes and raw children, to be added to an element.
---@param value any
---@param path string
---@return table
function raw.extras(value, path)
  local extras = {}
  for i = 1, check.length(value, path) do
    extras[i] = raw.element(value[i], check.below(path, i))
  end
  for _, name in ipairs(check.names(value)) do
    if name ~= "tag" then
      local reserved = name == "@tag" or name == "line" or name == "compact"
      local key = reserved and "@" .. name:match("%a+") or xml_name(name, path)
      extras[key] = check.text(value[name], check.below(path, name))
    end
  end
  return extras
end

---@param value any
---@param path string
---@return roost.Element
function raw.element(value, path)
  local element = raw.extras(value, path)
  element.tag = xml_name(value.tag, check.below(path, "tag"))
  return element
end

return raw
