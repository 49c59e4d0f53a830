--- Trees as XML text, and as plain tables.
local tree = require("roost.tree")

local xml = {}

local function escaped(value)
  return (value:gsub('[&<>"\t\n\r]', function(character)
    return ("&#%d;"):format(character:byte())
  end))
end

local function write(element, indent, out)
  local attributes = {}
  for name, value in pairs(tree.attributes(element)) do
    table.insert(attributes, (' %s="%s"'):format(name, escaped(value)))
  end
  table.sort(attributes)
  local start, children = indent .. "<" .. element.tag .. table.concat(attributes), tree.expand(element)
  if #children == 0 then
    table.insert(out, start .. "/>\n")
    return
  end
  table.insert(out, start .. ">\n")
  for _, child in ipairs(children) do
    write(child, indent .. "  ", out)
  end
  table.insert(out, indent .. "</" .. element.tag .. ">\n")
end

--- One element a line, with its attributes by name.
function xml.encode(element)
  local out = {}
  write(element, "", out)
  return table.concat(out)
end

--- A copy that may be changed: it has no line numbers, and its histories are tables like all else.
function xml.plain(element)
  local copy = {}
  for name, value in pairs(element) do
    if type(value) == "string" then
      copy[name] = value
    end
  end
  for i, child in ipairs(tree.expand(element)) do
    copy[i] = xml.plain(child)
  end
  return copy
end

return xml
