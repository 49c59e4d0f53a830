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
  return (operation.name or "") .. " " .. (not PLAIN_ROLES[operation.role] and operation.role or "")
end

---@param config roost.Config
---@param own roost.Element
---@param inherited roost.Element
---@return roost.Element
local function merge_operations(config, own, inherited)
  local merged, replaced = tree.with(references.resolve(config, own) or own), {}
  for _, operation in ipairs(merged) do
    replaced[purpose(operation)] = true
  end
  for _, operation in ipairs(references.resolve(config, inherited) or inherited) do
    merged[#merged + 1] = not replaced[purpose(operation)] and operation or nil
  end
  return merged
end

--- The primitive as a copy of its template, with its own children last so that they win. Nothing if there is none.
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
  merged.tag, merged.id, merged.line = "primitive", primitive.id, primitive.line
  local own, inherited = tree.child(primitive, "operations"), tree.child(template, "operations")
  if not (own and inherited) then
    return merged
  end
  return tree.map(merged, function(child)
    return child == own and merge_operations(config, own, inherited) or child ~= inherited and child or nil
  end)
end

---@param config roost.Config
function templates.read_tags(config)
  for _, tag in ipairs(tree.children(tree.child(config.element, "tags"), "tag")) do
    local members, seen = {}, {}
    for _, member in ipairs(tag) do
      if member.id and not seen[member.id] then
        members[#members + 1], seen[member.id] = member.id, true
      end
    end
    if tag.id and #members > 0 then
      config.tags[tag.id] = config.tags[tag.id] or members
    end
  end
end

return templates
