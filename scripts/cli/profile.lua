--- Which profile plans. The command decides that here and nowhere else.
local fault = require("roost.fault")

local profile = {}

--- The options of a plan that choose its profile. If they name no release, the cluster's own is taken.
---@param arguments roost.Arguments
---@return roost.PlanOptions
function profile.choice(arguments)
  local chosen = arguments.chosen
  if arguments.release and chosen and not chosen.parts.releases then
    fault.raise("usage", ("the profile %s has no releases to choose from"):format(chosen.name))
  end
  return { release = arguments.release, profile = chosen }
end

--- A cluster in the form that the profile plans. This is where a description's other keys are checked.
---@param cluster roost.Cluster
---@param chosen? roost.Profile
---@return roost.Cluster
function profile.read(cluster, chosen)
  if chosen then
    return chosen:read(cluster)
  end
  return require("roost.pacemaker").read(cluster)
end

--- The events that a command line can name.
---@param chosen? roost.Profile
---@return roost.EventKind[]
function profile.event_kinds(chosen)
  if chosen then
    return chosen:event_kinds()
  end
  return require("roost.pacemaker").events().kinds
end

return profile
