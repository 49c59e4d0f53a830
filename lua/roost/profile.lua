--- A profile is a whole scheduler: named steps that a plan goes through in order, and the parts that go with them.
--- It never changes: `with` and `replace` give a new one.
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

---@alias roost.Step { [1]: string, [2]: fun(plan: roost.Plan) }  a name, and what to do
---@alias roost.ResourceStep fun(plan: roost.Plan, resource: roost.Resource): any

--- Writes a verb's answer, which it gets as the table that `--format json` prints.
---@alias roost.OwnFormat fun(answer: table, write: fun(...: string|number))

--- What `with` can add to a profile.
---@class roost.ProfileAdditions
---@field name? string
---@field constraints? table<string, table>  kinds of constraint, by name
---@field formats? table<string, table<string, roost.OwnFormat>>  by their name, and then by verb
---@field parts? table<string, fun(): any>  each function loads one part, since most runs need few of them

---@class roost.ProfileDefinition: roost.ProfileAdditions
---@field title? string  what a sentence calls it, if not by its name
---@field steps roost.Step[]
---@field resource_steps? table<string, roost.ResourceStep>  the profile's steps call them, for one resource each
---@field assign? fun(plan: roost.Plan, primitive: roost.Resource, node: roost.Node?, cause: any)  for `plan:assign`
---@field place? fun(plan: roost.Plan, part: roost.Resource): roost.Node?  for `plan:place`

--- Gives the profile that plans a cluster, and perhaps a warning about that choice.
---@alias roost.ProfileChooser fun(cluster: roost.Cluster, options: roost.PlanOptions): roost.Profile, string?

--- The parts that follow from the description, for a profile that has none of its own.
local DEFAULT_PARTS = {
  events = function()
    return (require("roost.model.events"))
  end,
  next_status = function()
    return require("roost.model.running").next_status
  end,
}

--- The library asks for the parts below. Those of the analyses and the command are in lua/types/parts.lua.
--- - `read`: a function from a cluster and the profile to that cluster in the form that the steps take
--- - `events`: a `roost.Events`
--- - `outcome`: a function from a plan to its result
--- - `next_status`: a function from a result to the cluster that it leaves
--- - `warm`: a `roost.Warm`, which lets an engine plan only what has changed
--- - `together`: some or all of a `roost.Together`
---@class roost.Profile: roost.ProfileDefinition
---@field name string
---@field resource_steps table<string, roost.ResourceStep>
---@field constraints table<string, table>
---@field formats table<string, table<string, roost.OwnFormat>>
---@field parts table<string, fun(): any>
---@field origin roost.Profile  the profile from which `with` and `replace` have made it, or itself
---@field file? string  the profile file that has made it
---@field for_cluster? roost.ProfileChooser  if it stands for one profile for each cluster, such as its own release
local Profile = {}
Profile.__index = Profile

--- Any other fields of the definition are kept, for the profile's own steps to read.
---@param definition roost.ProfileDefinition  see `roost.profile.check` for one that a user has written
---@return roost.Profile
function Profile.new(definition)
  local profile = tree.with(definition, {
    name = definition.name or "custom",
    resource_steps = definition.resource_steps or {},
    constraints = definition.constraints or {},
    formats = definition.formats or {},
    parts = definition.parts or {},
  }) --[[@as roost.Profile]]
  profile.origin = profile
  return setmetatable(profile, Profile) --[[@as roost.Profile]]
end

---@param value any
---@return boolean
function Profile.is(value)
  return getmetatable(value) == Profile
end

--- A copy with other fields. `false` takes a field away.
---@param profile roost.Profile
---@param fields table<string, any>
---@return roost.Profile
function Profile.altered(profile, fields)
  return setmetatable(tree.with(profile, fields), Profile) --[[@as roost.Profile]]
end

--- A new profile that has further kinds of constraint, formats or parts, or another name.
---@param additions roost.ProfileAdditions
---@return roost.Profile
function Profile:with(additions)
  return require("roost.profile.derive").with(self, additions)
end

--- A new profile in which `run` takes the place of one step. It is given that step too, to call if it likes.
---@param name string
---@param run fun(plan: roost.Plan, original: function, resource: roost.Resource?): any
---@return roost.Profile
function Profile:replace(name, run)
  return require("roost.profile.derive").replace(self, name, run)
end

--- A part, or nothing if the profile has none of that name.
---@param name string
---@return any
function Profile:find(name)
  local load = self.parts[name] or DEFAULT_PARTS[name]
  return load and load()
end

--- A part that the caller cannot do without.
---@param name string
---@return any
function Profile:part(name)
  return self:find(name) or fault.raise("usage", ('the profile %s has no part "%s"'):format(self.name, name))
end

--- A cluster in the form that the steps take.
---@param cluster roost.Cluster
---@return roost.Cluster
function Profile:read(cluster)
  local read = self:find("read")
  if read then
    return read(cluster, self)
  end
  return cluster
end

--- The kinds of event that it knows.
---@return roost.EventKind[]
function Profile:event_kinds()
  local events = self:find("events")
  return events and events.kinds or list.NONE
end

--- Its formats for a verb, by name.
---@param verb string
---@return table<string, roost.OwnFormat>
function Profile:formats_for(verb)
  local formats = {}
  for name, by_verb in pairs(self.formats) do
    formats[name] = by_verb[verb]
  end
  return formats
end

---@param plan roost.Plan
function Profile:run(plan)
  for _, step in ipairs(self.steps) do
    step[2](plan)
  end
  if plan.hooks then
    plan.hooks.finish()
  end
end

return Profile
