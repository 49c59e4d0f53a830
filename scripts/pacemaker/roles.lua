--- Roles, as numbers in their order of rank.
local values = require("roost.cib.values")

local roles = { UNKNOWN = 0, STOPPED = 1, STARTED = 2, UNPROMOTED = 3, PROMOTED = 4 }

roles.names = { [0] = "Unknown", "Stopped", "Started", "Unpromoted", "Promoted" }

local NUMBERS =
  { Stopped = roles.STOPPED, Started = roles.STARTED, Unpromoted = roles.UNPROMOTED, Promoted = roles.PROMOTED }

--- Nothing if the text is absent, or is no role that the release knows.
---@param switches table<string, boolean>
---@param text string?
---@return integer?
function roles.parse(switches, text)
  local name, is_new = values.role(text)
  if is_new and not switches.promoted_role_names then
    return nil
  end
  return NUMBERS[name]
end

--- The role or the next role of a primitive, or the highest one in a collective.
---@param resource roost.pacemaker.Resource
---@param field "current_role"|"next_role"
---@return integer
function roles.highest(resource, field)
  if resource.kind == "primitive" then
    return resource.placement[field]
  end
  local highest = roles.UNKNOWN
  for _, child in ipairs(resource.children) do
    highest = math.max(highest, roles.highest(child, field))
  end
  return highest
end

--- What a release calls the promoted role.
---@param switches table<string, boolean>
---@return string
function roles.promoted_name(switches)
  return switches.promoted_role_names and "Promoted" or "Master"
end

return roles
