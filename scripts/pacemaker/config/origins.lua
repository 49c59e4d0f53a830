--- With the journal on, a record of where the values that are read into one table come from.
local tree = require("roost.tree")

---@class roost.Origins
---@field given table<string, { element: roost.Element?, set: roost.Element? }>  with no set, it is an XML attribute
---@field idle table<string, roost.Element>  a set that would have given the value, if its rule on the date held
local Origins = {}
Origins.__index = Origins

--- For a table that begins empty, or with the XML attributes of an element.
---@param element? roost.Element
---@return roost.Origins
function Origins.new(element)
  local given = {}
  if element then
    local origin = { element = element }
    for name in pairs(tree.attributes(element)) do
      given[name] = origin
    end
  end
  return setmetatable({ given = given, idle = {} }, Origins)
end

--- Records a set whose rule does not hold.
---@param set roost.Element
---@param values table<string, string>  those that have been read so far
function Origins:pass_over(set, values)
  if tree.find(set, "rule", "date_expression") then
    for _, nvpair in ipairs(set) do
      if nvpair.name and not values[nvpair.name] then
        self.idle[nvpair.name] = self.idle[nvpair.name] or set
      end
    end
  end
end

--- Records that the names which are still lacking are about to be taken from another table.
---@param other roost.Origins
---@param values table<string, string>  those that have been read so far
function Origins:inherit(other, values)
  for name, origin in pairs(other.given) do
    if not values[name] then
      self.given[name] = origin
    end
  end
  for name, set in pairs(other.idle) do
    if not values[name] then
      self.idle[name] = self.idle[name] or set
    end
  end
end

return Origins
