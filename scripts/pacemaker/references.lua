--- `id-ref`: an element that stands for another of the same kind.
local list = require("roost.list")
local tree = require("roost.tree")

local references = {}

---@param config roost.Config
local function index(config)
  if not config.identified then
    config.identified, config.parents = {}, {}
    tree.walk(config.element, function(parent)
      for _, child in ipairs(parent) do
        config.parents[child] = parent
        if child.id and not child["id-ref"] then
          local key = child.tag .. " " .. child.id
          config.identified[key] = config.identified[key] or child
        end
      end
    end)
  end
end

--- The element itself, or the one that it refers to, if there is one.
---@param config roost.Config
---@param element roost.Element
---@return roost.Element?
function references.resolve(config, element)
  local id = element["id-ref"]
  if not id then
    return element
  end
  index(config)
  return config.identified[element.tag .. " " .. id]
end

--- The elements with a tag in a rule or a constraint, at any depth and through any `id-ref`.
---@param config roost.Config
---@param element roost.Element
---@param tag string
---@return roost.Element[]
function references.within(config, element, tag)
  local found, seen = {}, {}
  local function visit(written)
    local part = references.resolve(config, written)
    if part and not seen[part] then
      seen[part] = true
      if part.tag == tag then
        table.insert(found, part)
      end
      for _, child in ipairs(part) do
        visit(child)
      end
    end
  end
  visit(element)
  return found
end

--- Pacemaker reads what is cloned, bundled or made from a template from a private copy of its XML, and some
--- references cannot see out of that copy. This tells whether `target` is out of sight.
---@param copy roost.Element?
---@param target roost.Element
---@return boolean
function references.is_outside(copy, target)
  if not copy then
    return false
  end
  local is_inside = false
  tree.walk(copy, function(element)
    if element == target then
      is_inside = true
    end
  end)
  return not is_inside
end

--- The children with a tag, as Pacemaker reads them: after a reference it goes on with the siblings of the element
--- referred to, and never comes back to those of the reference.
---@param config roost.Config
---@param parent roost.Element
---@param tag string
---@return roost.Element[]
function references.follow_children(config, parent, tag)
  local found, seen = {}, {}
  local position = 1
  while parent[position] do
    local child = parent[position]
    local target = child.tag == tag and references.resolve(config, child)
    if seen[target] then
      break -- Pacemaker would go round for ever
    elseif target then
      table.insert(found, target)
      seen[target] = true
      if target ~= child then
        parent = config.parents[target]
        position = list.find(parent, target) --[[@as integer]]
      end
    end
    position = position + 1
  end
  return found
end

return references
