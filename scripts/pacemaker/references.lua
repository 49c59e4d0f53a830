--- `id-ref`: an element that stands for another of the same kind.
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

--- Pacemaker reads what is cloned, bundled or made from a template from a private copy of its XML, and some
--- references cannot see out of that copy. This tells whether `target` is out of sight.
---@param copy roost.Element?
---@param target roost.Element
---@return boolean
function references.is_outside(copy, target)
  local outside = copy ~= nil
  if copy then
    tree.walk(copy, function(element)
      outside = outside and element ~= target
    end)
  end
  return outside
end

--- The children with a tag, where reading goes on *after the referenced element* whenever it meets a reference.
---@param config roost.Config
---@param parent roost.Element
---@param tag string
---@return roost.Element[]
function references.follow_children(config, parent, tag)
  local found, seen, position = {}, {}, 1
  while parent[position] do
    local child = parent[position]
    local target = child.tag == tag and references.resolve(config, child)
    if seen[target] then
      break -- Pacemaker would go round for ever
    elseif target then
      found[#found + 1], seen[target] = target, true
      if target ~= child then
        parent = config.parents[target]
        position = require("roost.list").find(parent, target) --[[@as integer]]
      end
    end
    position = position + 1
  end
  return found
end

return references
