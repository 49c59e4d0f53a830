--- Pacemaker as a profile, one for each release. Other rooms reach it only through this module and a profile's parts.
local Profile = require("roost.profile")
local list = require("roost.list")
local releases = require("roost.pacemaker.releases")

local pacemaker = {}

---@class roost.pacemaker.Profile: roost.Profile
---@field switches table<string, boolean>  those that the release has on
---@field labels table<string, string>  what its dump calls the scores of each kind of resource

---@param name string  of a module in this room
---@return fun(): any
local function module(name)
  return function()
    return (require("roost.pacemaker." .. name))
  end
end

--- A cluster as a CIB. One that was given as a description is converted, once, and all its keys are checked.
---@param cluster roost.Cluster
---@param profile? roost.Profile  constraints of its kinds are kept beside the CIB
---@return roost.Cluster
function pacemaker.read(cluster, profile)
  if cluster.root then
    return cluster
  end
  local description, memo = cluster.description, cluster.memo
  local own = list.NONE
  if profile and next(profile.constraints) then
    own = require("roost.pacemaker.constraints.own").find(description, profile.constraints)
  end
  local positions = list.sorted_keys(own)
  local key = table.concat(positions, " ")
  memo[description] = memo[description] or {}
  local made = memo[description]
  if not made[key] then
    local root = require("roost.cib.build")(description, cluster.name, own)
    if description.rest.status == false then -- it is taken as a CIB without a status is
      root = require("roost.cib.input").finish(root, cluster.name, {}, cluster.is_literal)
    end
    made[key] = cluster:edited(root)
    made[key].is_described = true
    if positions[1] then
      made[key].own_constraints = list.map(positions, function(position)
        return own[position]
      end)
    end
  end
  return made[key]
end

---@param name "assign"|"place"
---@return function
local function for_own_steps(name)
  return function(...)
    require("roost.pacemaker.placement.own_steps")[name](...)
  end
end

local PARTS = {
  read = function()
    return pacemaker.read
  end,
  actions = module("actions"),
  blind_spots = module("blind_spots"),
  causes = module("explain.causes"),
  cib = module("cib"),
  doubles = module("doubles"),
  dump = module("dump"),
  events = module("events"),
  export = module("export"),
  findings = module("explain.findings"),
  lint = module("lint"),
  monitors = module("monitors"),
  next_status = module("events.next_status"),
  other_side = module("other_side"),
  other_times = module("other_times"),
  outcome = module("result"),
  outcome_words = module("outcome_words"),
  recheck = module("recheck"),
  recovery = module("recovery"),
  refusal = module("refusal"),
  releases = module("release_list"),
  remedies = module("explain.remedies"),
  repairs = module("repairs"),
  report = module("report"),
  review = module("review"),
  simulate = module("simulate"),
  simulated = module("result.simulated"),
  timeline = module("timeline"),
  together = module("policies.together"),
  votes = module("quorum"),
}

---@type table<string, roost.Profile>
local profiles = {}

--- The profile for any version, and a note if it is only the nearest one.
---@param version? string  the default is the newest
---@return roost.Profile
---@return string? note
function pacemaker.profile(version)
  local release, note = releases.nearest(version)
  local later = releases.later_switches(version)
  local key = release.version .. table.concat(later)
  if not profiles[key] then
    local switches, labels = releases.behaviour_of(release)
    for _, switch in ipairs(later) do
      switches[switch] = true
    end
    local steps = require("roost.pacemaker.steps")
    local step_for_one = require("roost.pacemaker.placement.dispatch").step
    profiles[key] = Profile.new({
      name = release.version,
      title = "Pacemaker " .. release.version,
      steps = steps,
      resource_steps = { group = step_for_one, clone = step_for_one },
      assign = for_own_steps("assign"),
      place = for_own_steps("place"),
      parts = PARTS,
      switches = switches,
      labels = labels,
    })
  end
  return profiles[key], note
end

--- The profile for the release that the options name, or else for the one that wrote the CIB.
---@type roost.ProfileChooser
function pacemaker.profile_for(cluster, options)
  if options.release then
    return pacemaker.profile(options.release)
  end
  local root = pacemaker.read(cluster, options.profile).root
  return pacemaker.profile(releases.writer_of(root) or releases.needed_by(root))
end

--- The profile `pacemaker`, which stands for each cluster's own release.
---@return roost.Profile
function pacemaker.own_release()
  return Profile.altered(pacemaker.profile(), { for_cluster = pacemaker.profile_for })
end

--- Raises a fault if corosync's settings do not fit a CIB.
---@param root roost.Element
---@param corosync roost.Corosync
function pacemaker.check_votes(root, corosync)
  require("roost.pacemaker.quorum.rules").of(root, corosync, {}, {})
end

--- The part `events`, which all releases share, for a caller that has not chosen one yet.
pacemaker.events = PARTS.events

return pacemaker
