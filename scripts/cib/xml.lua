--- A tree as XML text.
local core = require("roost.core")
local tree = require("roost.tree")

local xml = {}

local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---@param code_point integer
---@return string
local function reference(code_point)
  return ("&#%d;"):format(code_point)
end

---@param a string
---@param b string
---@return boolean
local function id_first(a, b)
  if a == "id" or b == "id" then
    return b ~= "id"
  end
  return a < b
end

---@param element roost.Element
---@param indent string
---@param out string[]
local function write(element, indent, out)
  local attributes, names = tree.attributes(element), {}
  for name in pairs(attributes) do
    names[#names + 1] = name
  end
  table.sort(names, id_first)
  out[#out + 1] = indent .. "<" .. element.tag
  for _, name in ipairs(names) do
    local value = core.escape_controls(attributes[name]:gsub('[&<>"]', ESCAPES), reference)
    out[#out + 1] = " " .. name .. '="' .. value .. '"'
  end
  local children = tree.expand(element)
  if not children[1] then
    out[#out + 1] = "/>\n"
    return
  end
  out[#out + 1] = ">\n"
  for _, child in ipairs(children) do
    write(child, indent .. "  ", out)
  end
  out[#out + 1] = indent .. "</" .. element.tag .. ">\n"
end

--- One element a line, with `id` first and the other attributes by name.
---@param element roost.Element
---@return string
function xml.encode(element)
  local out = {}
  write(element, "", out)
  return table.concat(out)
end

return xml
