--- Where an option or a meta-attribute got its value: in which place, and under which rule.
local list = require("roost.list")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local words = require("roost.explain.words")

local origins = {}

---@class roost.Origin
---@field place? string  in words; nothing for a default
---@field holder? roost.pacemaker.Resource  the resource, or the ancestor, that has it
---@field set? roost.Element  the one that gives the value
---@field idle? roost.Element  one that would give a value if its rule held

--- Looks through the sets under an element, and returns whether one gives the value.
---@param plan roost.pacemaker.Plan
---@param sets roost.Element[]
---@param wanted { name: string, value: string?, view: roost.View? }
---@param origin roost.Origin
---@return boolean
local function search(plan, sets, wanted, origin)
  for _, set in ipairs(list.reversed(sets)) do
    local given = settings.fill(plan.config, {}, { tag = "", set }, set.tag, wanted.view)[wanted.name]
    if given then
      origin.set = origin.set or given == wanted.value and set or nil
    elseif tree.find(set, "rule", "date_expression") then
      for _, pair in ipairs(set) do
        origin.idle = pair.name == wanted.name and set or origin.idle
      end
    end
  end
  return origin.set ~= nil
end

---@param plan roost.pacemaker.Plan
---@param set roost.Element?
---@return string?
local function template_with(plan, set)
  for _, template in ipairs(next(plan.config.templates) and tree.child(plan.config.element, "resources") or {}) do
    if template.tag == "template" and list.find(template, set) then
      return template.id
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
---@return roost.Origin
local function origin_of(plan, resource, name)
  local wanted, origin =
    { name = name, value = resource.meta[name], view = { agent = resource.definition.element } }, {}
  local holder = resource ---@type roost.pacemaker.Resource?
  while holder do
    local is_attribute = wanted.value and holder.definition.element[name] == wanted.value
    if search(plan, tree.children(holder.definition.element, "meta_attributes"), wanted, origin) or is_attribute then
      local template = template_with(plan, origin.set)
      origin.place, origin.holder = template and "in template " .. template or "on " .. holder.name, holder
      return origin
    end
    holder = holder.parent
  end
  local is_default = search(plan, tree.children(plan.config.rsc_defaults, "meta_attributes"), wanted, origin)
  origin.place = is_default and "in rsc_defaults" or nil
  return origin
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
  local origin = origin_of(plan, resource, name)
  local text = ("%s=%s %s"):format(name, resource.meta[name] or default, origin.place or "by default")
  return words.join(", ", text, ruled(origin.set, "holds") or ruled(origin.idle, "does not hold now"))
end

--- "no-quorum-policy=stop by default"
---@param plan roost.pacemaker.Plan
---@param name string
---@param default? string
---@return string
function origins.option(plan, name, default)
  local value, origin = plan.config.options.written[name], {}
  if not value then
    return default and name .. "=" .. default .. (default == "default" and "" or " by default") or name
  end
  local sets = tree.children(tree.child(plan.config.element, "crm_config"), "cluster_property_set")
  search(plan, sets, { name = name, value = value }, origin)
  return words.join(", ", name .. "=" .. value, ruled(origin.set, "holds"))
end

--- The resource on which to change a meta-attribute: the one that has it, unless others in that have their own.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
---@return roost.pacemaker.Resource
function origins.holder(plan, resource, name)
  local holder = origin_of(plan, resource, name).holder or resource
  for _, member in ipairs(plan:primitives(holder.kind == "clone" and holder.children[1] or holder)) do
    if origin_of(plan, member, name).holder ~= holder then
      return resource
    end
  end
  return holder
end

return origins
