--- Roles, as numbers in their order of rank.
local roles = { UNKNOWN = 0, STOPPED = 1, STARTED = 2, UNPROMOTED = 3, PROMOTED = 4 }

roles.names = { [0] = "Unknown", "Stopped", "Started", "Unpromoted", "Promoted" }

local OLD_NAMES =
  { stopped = roles.STOPPED, started = roles.STARTED, slave = roles.UNPROMOTED, master = roles.PROMOTED }
local NEW_NAMES = { unpromoted = roles.UNPROMOTED, promoted = roles.PROMOTED }

--- Nothing if the text is absent, or is no role that the release knows.
---@param switches table<string, boolean>
---@param text string?
---@return integer?
function roles.parse(switches, text)
  local name = text and text:lower()
  if switches.promoted_role_names and NEW_NAMES[name] then
    return NEW_NAMES[name]
  end
  return OLD_NAMES[name]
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

return roles
