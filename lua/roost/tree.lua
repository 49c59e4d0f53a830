--- A document of elements, such as XML, as plain tables.
--- A finished tree is never changed. An edit copies the path to what it changes and shares the rest,
--- so whatever was worked out for an element stays true.
local tree = {}

--- String keys are attributes, with string values; integer keys are the children.
--- An attribute whose name is that of a field below is kept under "@" and its name.
---@class roost.Element
---@field tag string
---@field line? integer  where it stands in the input
---@field compact? roost.Compact  children that are still in the core's compact form; see `tree.expand`
---@field [string] any
---@field [integer] roost.Element

local FIELDS = { tag = true, line = true, compact = true }
local NO_CHILDREN = {}
local AT_SIGN = ("@"):byte()

--- The first child with this tag.
---@param element roost.Element?
---@param tag string
---@return roost.Element?
function tree.child(element, tag)
  if element then
    for i = 1, #element do
      if element[i].tag == tag then
        return element[i]
      end
    end
  end
end

--- The children with this tag. The list is not to be changed.
---@param element roost.Element?
---@param tag string
---@return roost.Element[]
function tree.children(element, tag)
  local found = NO_CHILDREN
  if element then
    for i = 1, #element do
      if element[i].tag == tag then
        if found == NO_CHILDREN then
          found = {}
        end
        found[#found + 1] = element[i]
      end
    end
  end
  return found
end

--- Goes down through the first child with each tag in turn.
---@param element roost.Element?
---@param ... string
---@return roost.Element?
function tree.find(element, ...)
  for _, tag in ipairs({ ... }) do
    element = tree.child(element, tag)
  end
  return element
end

--- Calls `visit` on an element and all below it, in document order. Compact children are passed over.
---@param element roost.Element
---@param visit fun(element: roost.Element)
function tree.walk(element, visit)
  visit(element)
  for i = 1, #element do
    tree.walk(element[i], visit)
  end
end

--- The attributes, in a table of their own.
---@param element roost.Element
---@param left_out? table<string, true>
---@return table<string, string>
function tree.attributes(element, left_out)
  left_out = left_out or FIELDS
  local attributes = {}
  for name, value in pairs(element) do
    if type(name) == "string" and not (FIELDS[name] or left_out[name]) then
      if name:byte() == AT_SIGN then
        attributes[name:sub(2)] = value
      else
        attributes[name] = value
      end
    end
  end
  return attributes
end

--- A copy that shares its children, with some keys changed. `false` removes an attribute.
---@generic T: table
---@param element T
---@param changes? table
---@return T
function tree.with(element, changes)
  local copy = {}
  for key, value in pairs(element) do
    copy[key] = value
  end
  for key, value in pairs(changes or NO_CHILDREN) do
    copy[key] = value or nil
  end
  return copy
end

--- A copy in which each child is replaced by what `edit` returns for it, and left out if that is nothing.
--- If no child changes, the element itself.
---@generic T: table
---@param element T  or any other list
---@param edit fun(child: any): any
---@return T
function tree.map(element, edit)
  local children, changed = {}, false
  for _, child in ipairs(element) do
    local edited = edit(child)
    if edited then
      children[#children + 1] = edited
    end
    changed = changed or edited ~= child
  end
  if not changed then
    return element
  end
  return table.move(children, 1, #element, 1, tree.with(element)) -- the full length, to clear what is left over
end

--- All the children of an element that may have compact ones. An ordinary child takes the place of the compact one
--- with the same `id`, or else comes after them all.
---@param element roost.Element
---@return roost.Element[]
function tree.expand(element)
  if not element.compact then
    return element
  end
  local children, position = {}, {}
  for i, id in ipairs(element.compact:values("id")) do
    children[i], position[id] = element.compact:child(i), i
  end
  for _, child in ipairs(element) do
    children[position[child.id] or #children + 1] = child
  end
  return children
end

return tree
