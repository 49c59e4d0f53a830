--- The ids in a tree that is being built, and new ones that repeat none of them.
local tree = require("roost.tree")

---@class roost.cib.Ids
---@field elements table<string, roost.Element>  the first with each id
---@field first_number integer
---@field next_numbers table<string, integer>  by stem
local Ids = {}
Ids.__index = Ids

--- Elements whose `id` is that of another.
local POINTERS = { resource_ref = true, obj_ref = true, role = true }

---@param root roost.Element
---@param first_number integer  what the first repeat of an id gets after it
---@return roost.cib.Ids
function Ids.of(root, first_number)
  local elements = {}
  tree.walk(root, function(element)
    if element.id and not POINTERS[element.tag] and not elements[element.id] then
      elements[element.id] = element
    end
  end)
  return setmetatable({ elements = elements, first_number = first_number, next_numbers = {} }, Ids)
end

--- Gives an element the stem as its id or, if that is taken, the stem and a number.
---@param element roost.Element
---@param stem string
function Ids:give(element, stem)
  local id = stem
  while self.elements[id] do
    local number = self.next_numbers[stem] or self.first_number
    self.next_numbers[stem] = number + 1
    id = stem .. "-" .. number
  end
  element.id = id
  self.elements[id] = element
end

return Ids
