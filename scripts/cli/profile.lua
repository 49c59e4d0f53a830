--- Which profile plans. The command decides that here and nowhere else.
local fault = require("roost.fault")
local roost = require("roost")

local profile = {}

--- The profile that some values of --profile come to. With none, that is the cluster's own release.
---@param specs string[]
---@param trust? boolean
---@return roost.Profile? chosen
---@return string[] files  those that were read
function profile.load(specs, trust)
  local chosen, files = nil, {}
  for _, spec in ipairs(specs) do
    chosen = roost.profile(spec, { base = chosen, trust = trust })
    if chosen.file then
      table.insert(files, chosen.file)
    end
  end
  return chosen, files
end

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

--- The formats that a profile has for a verb, by name.
---@param chosen? roost.Profile
---@param verb string
---@return table<string, roost.OwnFormat>
function profile.formats(chosen, verb)
  local formats = {}
  if chosen then
    for name, by_verb in pairs(chosen.formats) do
      formats[name] = by_verb[verb]
    end
  end
  return formats
end

return profile
