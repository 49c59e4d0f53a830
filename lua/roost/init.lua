--- Roost's library. What this module returns, and the methods of those objects, are the public API.
local Cluster = require("roost.cluster")
local core = require("roost.core")

local roost = { INFINITY = core.INFINITY }

--- In an update of an engine: takes a key away, as `null` does in JSON.
roost.null = setmetatable({}, { __name = "roost.null" })

-- This is the one module of the library that names scripts. Each is loaded only when it is needed.

---@type roost.Readers
local READERS = {
  xml = function(...)
    return require("roost.cib.input").xml(...)
  end,
  session = function(before, after)
    return require("roost.text.session").notes(before, after)
  end,
  shell = function(format, text, name)
    local root, notes, corosync = require("roost.text." .. format).parse(text, name)
    return require("roost.cib.input").finish(root, name, notes), notes, corosync
  end,
  shell_of = function(head, or_script)
    return require("roost.text").kind(head, or_script)
  end,
  archive = function(packed)
    return require("roost.cib.archive").read(packed, function(text, name, root)
      local corosync = require("roost.text.corosync").parse(text, name)
      require("roost.pacemaker").check_votes(root, corosync)
      return corosync
    end)
  end,
  history = function(...)
    require("roost.cib.archive.history")(...)
  end,
}

---@type roost.ClusterScripts
local SCRIPTS = {
  default_profile = function(cluster, options)
    return require("roost.pacemaker").profile_for(cluster, options)
  end,
  format = function(...)
    return require("roost.host.documents").format(...)
  end,
  describe = function(root)
    return require("roost.cib.describe.common")(root)
  end,
}

---@type roost.BundledPolicies
local BUNDLED_POLICIES = {
  names = { "pack", "reserve", "spare", "spread", "steady" },
  load = function(name)
    return (require("roost.policies." .. name))
  end,
}

---@type table<string, fun(): roost.Profile>
local BUNDLED_PROFILES = {
  pacemaker = function()
    return require("roost.pacemaker").own_release()
  end,
  simple = function()
    return (require("roost.simple"))
  end,
}

--- Raises a usage fault if the arguments of one of the functions below are wrong.
---@param name string
local function check(name, ...)
  require("roost.calls")[name](...)
end

--- Reads a CIB, the text of `crm` or `pcs`, a description, or the best CIB of a support archive.
--- "-" is standard input.
---@param path string
---@param options? table
---@return roost.Cluster
function roost.read(path, options)
  local input = require("roost.input")
  if type(path) ~= "string" or not Cluster.are_plain(options, input.OPTIONS) then
    check("read", path, options)
  end
  return Cluster.new(input.read(path, options, READERS), SCRIPTS)
end

--- The same, from a string. Messages call it `name`.
---@param text string
---@param name? string
---@param options? table
---@return roost.Cluster
function roost.parse(text, name, options)
  check("parse", text, name, options)
  return Cluster.new(require("roost.input").parse(text, name or "input", options, READERS), SCRIPTS)
end

--- Reads the scheduler inputs of a folder or a support archive, one at a time. Any other file stands for itself.
---@param path string
---@param visit fun(name: string, cluster: roost.Cluster?, problem: roost.Fault?)
---@param options? table
function roost.read_each(path, visit, options)
  check("read_each", path, visit, options)
  require("roost.input").each(path, options or {}, READERS, function(name, input, problem)
    visit(name, input and Cluster.new(input, SCRIPTS), problem)
  end)
end

--- Reads the running cluster, through `cibadmin`.
---@param options? table
---@return roost.Cluster
function roost.live(options)
  check("live", options)
  local text, name = require("roost.cib.input").live()
  return roost.parse(text, name, options)
end

---@param description table
---@return roost.Cluster
function roost.cluster(description)
  local name = "description"
  return Cluster.new({ description = require("roost.description").new(description, name), name = name }, SCRIPTS)
end

--- The profile that imitates a version of Pacemaker; by default the newest.
---@param version? string
---@return roost.Profile
function roost.release(version)
  check("release", version)
  return (require("roost.pacemaker").profile(version))
end

--- A bundled profile or a profile file, named as for `--profile`. Or, from a table, a scheduler of one's own.
---@param spec string|roost.ProfileDefinition
---@param options? roost.ProfileOptions
---@return roost.Profile
function roost.profile(spec, options)
  if type(spec) == "string" then
    return require("roost.profile.load")(spec, BUNDLED_PROFILES, "pacemaker", options)
  end
  check("profile", spec, options)
  return require("roost.profile").new(spec)
end

---@class roost.EngineOptions: roost.PlanOptions
---@field profile? roost.Profile|string

--- An engine that keeps a cluster in memory, takes small updates, and plans only what they change.
---@param options? roost.EngineOptions
---@return roost.Engine
function roost.engine(options)
  check("engine", options)
  options = require("roost.tree").with(options or {})
  if type(options.profile) == "string" then
    options.profile = roost.profile(options.profile --[[@as string]])
  end
  return require("roost.engine").new(options, function(...)
    return require("roost.host.documents").plain_explanation(...)
  end)
end

--- A step for any profile to begin with. It fills the documented fields of the plan, its nodes and its resources from
--- the cluster's description, and applies no rule.
---@param plan roost.Plan
function roost.model(plan)
  check("model", plan)
  require("roost.model").fill(plan)
end

--- For a profile: raises an error that is the caller's to mend, as Roost's own are.
---@param kind "usage"|"input"
---@param message string
---@param file? string
function roost.raise(kind, message, file)
  check("raise", kind, message, file)
  require("roost.fault").raise(kind, message, file)
end

--- A bundled policy or a policy file, named as for `--policy`.
---@param spec string
---@param options? roost.PolicyOptions
---@return roost.Policy
function roost.policy(spec, options)
  check("policy", spec, options)
  return require("roost.policy").load(spec, BUNDLED_POLICIES, options)
end

--- For a policy's `prepare`: the plan's resources in the units that go to one node each.
---@param plan roost.Plan
---@return roost.Unit[]
function roost.units(plan)
  check("units", plan)
  return require("roost.policy.units").of(plan)
end

--- For a policy's `prepare`: the placement that the other policies would make, to be rearranged with their consent.
--- Nothing if this plan is itself only a trial for such a draft.
---@param plan roost.Plan
---@return roost.PolicyDraft?
function roost.draft(plan)
  check("draft", plan)
  return require("roost.policy.draft").of(plan)
end

--- Tries out an arrangement: the primitives of `order` go first, each to its target. Gives the first of them that
--- would then be stopped, although it runs without policies.
---@param plan roost.Plan
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return roost.Resource?
function roost.stranded(plan, order, targets)
  check("stranded", plan, order, targets)
  return require("roost.policy.trial").stranded(plan, order, targets)
end

return roost
