--- Templates and tags.
local list = require("roost.list")
local references = require("roost.pacemaker.references")
local tree = require("roost.tree")

local templates = {}

local PLAIN_ROLES = { Started = true, Slave = true, Unpromoted = true }

--- An operation replaces those of the template with the same name and role, whatever their interval.
---@param operation roost.Element
---@return string
local function purpose(operation)
  local role = operation.role
  if not role or PLAIN_ROLES[role] then
    role = ""
  end
  return (operation.name or "") .. " " .. role
end

---@param config roost.Config
---@param own roost.Element
---@param inherited roost.Element
---@return roost.Element
local function merge_operations(config, own, inherited)
  local merged = tree.with(references.resolve(config, own) or own)
  local replaced = {}
  for _, operation in ipairs(merged) do
    replaced[purpose(operation)] = true
  end
  inherited = references.resolve(config, inherited) or inherited
  for _, operation in ipairs(inherited) do
    if not replaced[purpose(operation)] then
      table.insert(merged, operation)
    end
  end
  return merged
end

--- A copy of the template, with the primitive's own children last so that they win. Nothing if the template is missing.
---@param config roost.Config
---@param primitive roost.Element
---@return roost.Element?
function templates.apply(config, primitive)
  local template = config.templates[primitive.template]
  if not template then
    return nil
  end
  config.tags[template.id] = config.tags[template.id] or {}
  table.insert(config.tags[template.id], primitive.id)
  local merged = tree.with(template, list.join(template, primitive))
  merged.tag = "primitive"
  merged.id = primitive.id
  merged.line = primitive.line
  local own, inherited = tree.child(primitive, "operations"), tree.child(template, "operations")
  if not (own and inherited) then
    return merged
  end
  return tree.map(merged, function(child)
    if child == own then
      return merge_operations(config, own, inherited)
    elseif child ~= inherited then
      return child
    end
  end)
end

---@param config roost.Config
function templates.read_tags(config)
  for _, tag in ipairs(tree.children(tree.child(config.element, "tags"), "tag")) do
    local members, seen = {}, {}
    for _, member in ipairs(tag) do
      if member.id and not seen[member.id] then
        seen[member.id] = true
        table.insert(members, member.id)
      end
    end
    if tag.id and #members > 0 then
      config.tags[tag.id] = config.tags[tag.id] or members
    end
  end
end

return templates
