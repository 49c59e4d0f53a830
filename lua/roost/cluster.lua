--- A cluster is read once and planned many times, so nothing that planning writes lives on it.
local Plan = require("roost.plan")
local tree = require("roost.tree")

--- What a cluster needs of the scripts.
---@class roost.ClusterScripts
---@field default_profile roost.ProfileChooser
---@field format fun(plan: roost.Plan, verb: string, name: string): string
---@field describe fun(root: roost.Element): roost.Description

---@class roost.Cluster
---@field description roost.Description  of a cluster that was read as a tree, it is made when first asked for
---@field root roost.Element  the tree. A cluster that was given as a description has none
---@field is_described? boolean  a profile has made its tree from a description
---@field is_literal? boolean  it was read with `assume_online = false`, so events too do just what its own tools do
---@field name string  what messages call it
---@field notes string[]  what had to be assumed in order to read it
---@field choice_notes? string[]  those of the notes that say which file of an archive was taken
---@field warnings string[]  what else in an archive speaks against that file
---@field format? string  the kind of input
---@field text? string  the input itself, if that was asked for
---@field own_constraints? roost.OwnConstraint[]  beside a tree: those of a description that the tree cannot say
---@field corosync? roost.Corosync  the votes, if the input holds them
---@field read_at integer  the wall clock, fixed so that all plans agree on it
---@field memo table<any, any>  what profiles have worked out from a table, for as long as that table lives
---@field scripts roost.ClusterScripts
local Cluster = {}

---@type table<roost.Element, roost.Description>
local descriptions = setmetatable({}, { __mode = "k" })

local METATABLE = {}

function METATABLE.__index(cluster, key)
  if key ~= "description" then
    return Cluster[key]
  end
  local root = cluster.root
  descriptions[root] = descriptions[root] or cluster.scripts.describe(root)
  return descriptions[root]
end

---@param input roost.Input|{ description: roost.Description, name: string }
---@param scripts roost.ClusterScripts
---@return roost.Cluster
function Cluster.new(input, scripts)
  return setmetatable({
    description = input.description,
    root = input.root,
    name = input.name,
    notes = input.notes or {},
    choice_notes = input.choice_notes,
    warnings = input.warnings or {},
    format = input.format,
    text = input.text,
    is_literal = input.is_literal,
    corosync = input.corosync,
    scripts = scripts,
    read_at = os.time(),
    memo = setmetatable({}, { __mode = "k" }),
  }, METATABLE)
end

--- A scenario: this cluster with another tree. It shares all that was worked out from the parts that are the same.
---@param root roost.Element
---@return roost.Cluster
function Cluster:edited(root)
  return setmetatable(tree.with(self, { root = root, description = false, text = false }), METATABLE)
end

--- The same, doing what a real cluster would, even if it was read to imitate its own tools.
---@return roost.Cluster
function Cluster:as_real()
  if not self.is_literal then
    return self
  end
  return setmetatable(tree.with(self, { is_literal = false, memo = setmetatable({}, { __mode = "k" }) }), METATABLE)
end

--- The same, with another description.
---@param description roost.Description
---@return roost.Cluster
function Cluster:redescribed(description)
  require("roost.expect").type(description, "table", "the argument of cluster:redescribed")
  return setmetatable(tree.with(self, { description = description, root = false, text = false }), METATABLE)
end

---@class roost.PlanOptions
---@field profile? roost.Profile
---@field release? string  which version of the default profile to take
---@field now? string|integer  an ISO 8601 time, or seconds since 1970
---@field events? roost.Event[]  what happens first
---@field policies? roost.Policy[]
---@field journal? boolean  record the cause of every score
---@field observer? roost.Observer
---@field corosync? roost.Corosync  how quorum is counted, in place of what the cluster's input says
---@field votes? table<string, integer>  of some nodes, whatever corosync's settings say
---@field device_votes? integer  likewise, of a quorum device

--- The types of those options that need no closer look.
local PLAIN_OPTIONS = { release = "string", now = "string", journal = "boolean", observer = "table" }

--- A quick look at some options, which spares most runs the loading of `roost.calls`.
---@param options any
---@param types table<string, string>
---@return boolean
function Cluster.are_plain(options, types)
  if type(options) ~= "table" then
    return options == nil
  end
  for name, value in pairs(options) do
    if types[name] ~= type(value) then
      return false
    end
  end
  return true
end

---@param value any
---@return boolean
function Cluster.is(value)
  return getmetatable(value) == METATABLE
end

--- The profile that some options ask for, and perhaps a warning about that choice.
---@param options roost.PlanOptions
---@return roost.Profile
---@return string? note
function Cluster:profile_for(options)
  local profile = options.profile
  if not profile then
    return self.scripts.default_profile(self, options)
  elseif profile.for_cluster then
    return profile.for_cluster(self, options)
  end
  return profile
end

---@param options? roost.PlanOptions
---@return roost.Plan
function Cluster:plan(options)
  if not (Cluster.is(self) and Cluster.are_plain(options, PLAIN_OPTIONS)) then
    require("roost.calls").plan(self, options)
  end
  options = options or {}
  local profile, note = self:profile_for(options)
  local cluster, warnings = profile:read(self), {}
  if options.events and #options.events > 0 then
    cluster, warnings = require("roost.events").apply(cluster, profile, options)
  end
  if note then
    table.insert(warnings, { message = note, about = { kind = "nearest-profile", id = profile.name } })
  end
  local plan = Plan.new(cluster, profile, options)
  if options.events and #options.events > 0 then
    plan.before_events = self
  end
  for _, warning in ipairs(warnings) do
    plan:warn(warning.message, warning.about)
  end
  if options.corosync or options.device_votes or (options.votes and next(options.votes)) then
    profile:part("votes").check(plan) -- votes that were stated are never passed over
  end
  profile:run(plan)
  local check_heeded = plan.before_events and profile:part("events").check_heeded
  if check_heeded then
    check_heeded(plan)
  end
  return plan
end

return Cluster
