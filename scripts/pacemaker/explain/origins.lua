--- Puts into words where an option or a meta-attribute got its value, as the reader of name/value sets has recorded it.
--- Only a plan with the journal has that record. Of any other, the value is told without its place.
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.words")

local origins = {}

--- The resource, or the ancestor, that has a meta-attribute of its own.
---@param resource roost.pacemaker.Resource
---@param name string
---@return roost.pacemaker.Resource?
local function owner_of(resource, name)
  local recorded = resource.definition.origins
  local origin = recorded and recorded.given[name]
  if not origin then
    return nil
  end
  local owner = resource ---@type roost.pacemaker.Resource?
  while owner and owner.definition.element ~= origin.element do
    owner = owner.parent
  end
  return owner
end

---@param plan roost.pacemaker.Plan
---@param set roost.Element
---@return roost.Element?
local function template_with(plan, set)
  local function is_the_set(child)
    return child == set or (set.id and child["id-ref"] == set.id)
  end
  return list.first(tree.children(tree.child(plan.config.element, "resources"), "template"), function(template)
    return list.any(template, is_the_set)
  end)
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
---@return string
local function place_of(plan, resource, name)
  local origin, owner = resource.definition.origins.given[name], owner_of(resource, name)
  if origin and origin.element == plan.config.rsc_defaults then
    return "in rsc_defaults"
  elseif not owner then
    return "by default"
  end
  local template = origin.set and next(plan.config.templates) and template_with(plan, origin.set)
  if template then
    return "in template " .. template.id
  end
  return "on " .. owner.name
end

---@param set roost.Element?
---@param verb string
---@return string?
local function ruled(set, verb)
  local rule = tree.child(set, "rule")
  return set and rule and ("as rule %s of %s %s"):format(rule.id or rule["id-ref"], set.id, verb)
end

--- "resource-stickiness=100 in rsc_defaults"
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
---@param default? string|integer
---@return string
function origins.setting(plan, resource, name, default)
  local recorded = resource.definition.origins
  if not recorded then
    return ("%s=%s"):format(name, resource.meta[name] or default)
  end
  local set = recorded.given[name] and recorded.given[name].set
  local text = ("%s=%s %s"):format(name, resource.meta[name] or default, place_of(plan, resource, name))
  return words.join(", ", text, ruled(set, "holds") or ruled(recorded.idle[name], "does not hold now"))
end

--- "no-quorum-policy=stop by default"
---@param plan roost.pacemaker.Plan
---@param name string
---@param default? string
---@return string
function origins.option(plan, name, default)
  local options = plan.config.options
  name = options.new_names[name] or name
  if options.written[name] then
    local origin = options.origins and options.origins.given[name]
    return words.join(", ", name .. "=" .. options.written[name], ruled(origin and origin.set, "holds"))
  elseif not default then
    return name
  elseif default == "default" then
    return name .. "=default"
  end
  return ("%s=%s by default"):format(name, default)
end

--- The resource on which to change a meta-attribute: the one that has it, unless others in that have their own.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
---@return roost.pacemaker.Resource
function origins.holder(plan, resource, name)
  local holder = owner_of(resource, name) or resource
  local whole = holder.kind == "clone" and holder.children[1] or holder
  for _, member in ipairs(plan:primitives(whole)) do
    if owner_of(member, name) ~= holder then
      return resource
    end
  end
  return holder
end

return origins
