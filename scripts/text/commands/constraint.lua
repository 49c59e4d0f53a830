--- The element that an edit of the kind `location`, `colocation` or `order` adds to a CIB.
local score = require("roost.words").score

--- Gives the name by which the CIB is to know a role.
---@alias roost.RoleNamer fun(role: string?): string?

---@type table<string, fun(edit: roost.Edit, name_of: roost.RoleNamer): roost.Element>
local BUILDERS = {}

function BUILDERS.location(edit, name_of)
  return {
    tag = "rsc_location",
    id = edit.id,
    rsc = edit.resource,
    node = edit.node,
    role = name_of(edit.role),
    score = score(edit.score),
  }
end

function BUILDERS.colocation(edit, name_of)
  return {
    tag = "rsc_colocation",
    id = edit.id,
    rsc = edit.resource,
    ["rsc-role"] = name_of(edit.role),
    ["with-rsc"] = edit.with,
    ["with-rsc-role"] = name_of(edit.with_role),
    score = score(edit.score),
  }
end

function BUILDERS.order(edit)
  local order = {
    tag = "rsc_order",
    id = edit.id,
    first = edit.first,
    ["first-action"] = edit.first_action,
    ["then"] = edit.next,
    ["then-action"] = edit.next_action,
    kind = edit.strength,
  }
  if edit.symmetrical ~= nil then
    order.symmetrical = tostring(edit.symmetrical)
  end
  return order
end

---@param edit roost.Edit
---@param name_of roost.RoleNamer
---@return roost.Element
return function(edit, name_of)
  return BUILDERS[edit.kind](edit, name_of)
end
