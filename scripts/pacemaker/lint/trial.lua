--- Plans a cluster as it would be after the commands of a finding.
local Draft = require("roost.pacemaker.events.draft")
local constraint = require("roost.text.commands.constraint")
local failures = require("roost.pacemaker.events.failures")
local list = require("roost.list")
local schema = require("roost.cib.schema")
local settings = require("roost.pacemaker.events.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local SET_TAGS = { meta = "meta_attributes", parameter = "instance_attributes" }

--- Their `id` may be that of another element too.
local SHARES_ID = { node = true, resource_ref = true, obj_ref = true, role = true }

--- Every release reads the old names of roles.
---@type roost.RoleNamer
local function old_name(role)
  return values.OLD_ROLES[role] or role
end

---@param draft roost.Draft
---@param element roost.Element
---@param edit roost.Edit
---@return roost.Element?  nothing if it is removed
local function edited(draft, element, edit)
  if edit.kind == "remove" then
    return nil
  end
  local copy = tree.with(element, edit.attributes)
  for name, value in pairs(edit.attributes or list.NONE) do
    if name:find("role$") then
      copy[name] = old_name(value)
    end
  end
  if SET_TAGS[edit.kind] and (schema.RESOURCES[element.tag] or element.tag == "template") then
    draft:set(copy, SET_TAGS[edit.kind], edit.name, edit.value, element.id .. "-" .. edit.kind)
  end
  return copy
end

--- Makes the edits that name an element by its id, all in one walk.
---@param draft roost.Draft
---@param by_id table<string, roost.Edit[]>
local function edit_elements(draft, by_id)
  local function visit(element)
    local result = tree.map(element, visit) ---@type roost.Element?
    if not SHARES_ID[element.tag] then
      for _, edit in ipairs(by_id[element.id] or list.NONE) do
        result = result and edited(draft, result, edit)
      end
    end
    return result
  end
  for i, part in ipairs(draft.root) do
    if part.tag == "configuration" then
      draft.root[i] = visit(part)
    end
  end
end

--- The other kinds of edit that checks make.
---@type table<string, fun(draft: roost.Draft, edit: roost.Edit)>
local MAKERS = {}

function MAKERS.option(draft, edit)
  draft:set(draft:section("crm_config"), "cluster_property_set", edit.name, edit.value, "cib-bootstrap-options")
end

function MAKERS.default(draft, edit)
  draft:set(draft:section("rsc_defaults"), "meta_attributes", edit.name, edit.value, "rsc-options")
end

function MAKERS.attribute(draft, edit)
  settings.attribute(draft, edit.name, { node = edit.node, value = edit.value })
end

function MAKERS.cleanup(draft, edit)
  failures.cleanup(draft, edit.resource, { node = edit.node })
end

---@param draft roost.Draft
---@param edit roost.Edit
local function add_constraint(draft, edit)
  table.insert(draft:section("constraints"), constraint(edit, old_name))
end

MAKERS.location = add_constraint
MAKERS.colocation = add_constraint
MAKERS.order = add_constraint

--- Every plan upgrades its CIB anyway.
function MAKERS.upgrade() end

---@param plan roost.Plan
---@param edits roost.Edit[]
---@return roost.Plan
return function(plan, edits)
  local options = tree.with(plan.options, { profile = plan.profile, events = false, journal = false, observer = false })
  local draft = Draft.new(plan.cluster, options)
  local by_id, others = {}, {}
  for _, edit in ipairs(edits) do
    if edit.kind == "amend" or edit.kind == "remove" or SET_TAGS[edit.kind] then
      local id = edit.id or edit.resource
      by_id[id] = by_id[id] or {}
      table.insert(by_id[id], edit)
    else
      table.insert(others, edit)
    end
  end
  edit_elements(draft, by_id)
  for _, edit in ipairs(others) do
    MAKERS[edit.kind](draft, edit)
  end
  return draft:finish():plan(options)
end
