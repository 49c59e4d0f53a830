--- The resources that are configured, and that the release does not read. They never start.
local list = require("roost.list")
local tree = require("roost.tree")

local IS_RESOURCE = { primitive = true, group = true, clone = true, master = true, bundle = true }

--- The upgrade of the schema leaves these out without a warning.
local RETIRED = "its class of agent or kind of container is no longer supported"

---@param definitions roost.Definition[]
---@param names table<string, true>  is added to
local function add_names(definitions, names)
  for _, definition in ipairs(definitions) do
    names[definition.name] = true
    add_names(definition.parts, names)
  end
end

--- By id, why a resource could not be read.
---@param config roost.Config
---@return table<string, string>
local function reasons_of(config)
  local reasons = {}
  for _, warning in ipairs(config.warnings) do
    if warning.about.kind == "ignored-resource" then
      reasons[warning.about.id] = warning.about.reason
    end
  end
  return reasons
end

--- A bundle is one service. Of a group or a clone only the primitives count, so an empty one is not missed.
---@param plan roost.pacemaker.Plan
---@return roost.Discarded[]
return function(plan)
  local is_read, reasons, found = {}, reasons_of(plan.config), {}
  add_names(plan.config.resources, is_read)

  local function search(parent, outer_ids, outer_reason)
    for _, element in ipairs(parent) do
      if IS_RESOURCE[element.tag] then
        local id = element.id or element.tag
        local ids, reason = list.join(outer_ids, { id }), reasons[id] or outer_reason
        if not is_read[id] and (element.tag == "primitive" or element.tag == "bundle") then
          local text = ("%s ignores it: %s"):format(plan.profile.origin.title, reason or RETIRED)
          table.insert(found, { name = id, ids = ids, reason = text })
        elseif element.tag ~= "primitive" then
          search(element, ids, reason)
        end
      end
    end
  end
  search(tree.child(tree.child(plan.cluster.root, "configuration"), "resources") or list.NONE, list.NONE)
  return found
end
