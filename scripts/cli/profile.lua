--- Which profile plans. The command decides that here and nowhere else.
local profile = {}

--- The options of a plan that choose its profile. If they name no release, the cluster's own is taken.
---@param arguments roost.Arguments
---@return roost.PlanOptions
function profile.choice(arguments)
  return { release = arguments.release }
end

--- A cluster in the form that the profile plans. This is where a description's other keys are checked.
---@param cluster roost.Cluster
---@return roost.Cluster
function profile.read(cluster)
  return require("roost.pacemaker").read(cluster)
end

--- The events that a command line can name. They are needed before it is parsed, when no release is known yet.
---@return roost.EventKind[]
function profile.event_kinds()
  return require("roost.pacemaker").events().kinds
end

return profile
