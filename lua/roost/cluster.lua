--- A cluster is read once and planned many times, so nothing that planning writes lives on it.
local Plan = require("roost.plan")
local tree = require("roost.tree")

--- Gives the profile for a plan whose options name none, and perhaps a warning about that choice.
---@alias roost.ProfileChooser fun(cluster: roost.Cluster, options: roost.PlanOptions): roost.Profile, string?

---@class roost.Cluster
---@field root roost.Element  the `cib`
---@field name string  what messages call it
---@field notes string[]  what had to be assumed in order to read it
---@field format? string  the kind of input
---@field text? string  the input itself, if that was asked for
---@field read_at integer  the wall clock, fixed so that all plans agree on it
---@field memo table<any, any>  what profiles have worked out from an element, for as long as the element lives
---@field default_profile roost.ProfileChooser
local Cluster = {}
Cluster.__index = Cluster

---@param input { root: roost.Element, name: string, notes?: string[], format?: string, text?: string }
---@param default_profile roost.ProfileChooser
---@return roost.Cluster
function Cluster.new(input, default_profile)
  return setmetatable({
    root = input.root,
    name = input.name,
    notes = input.notes or {},
    format = input.format,
    text = input.text,
    default_profile = default_profile,
    read_at = os.time(),
    memo = setmetatable({}, { __mode = "k" }),
  }, Cluster)
end

--- A scenario: this cluster with an edited tree. It shares all that was worked out from the parts that are the same.
---@param root roost.Element
---@return roost.Cluster
function Cluster:edited(root)
  return setmetatable(tree.with(self, { root = root, text = false }), Cluster)
end

---@class roost.PlanOptions
---@field profile? roost.Profile
---@field release? string  which version of the default profile to take
---@field now? string|integer  an ISO 8601 time, or seconds since 1970
---@field events? roost.Event[]  what happens first
---@field policies? roost.Policy[]
---@field journal? boolean  record the cause of every score
---@field observer? roost.Observer

---@param options? roost.PlanOptions
---@return roost.Plan
function Cluster:plan(options)
  options = options or {}
  local profile, note = options.profile, nil
  if not profile then
    profile, note = self.default_profile(self, options)
  end
  local read = profile:find("read")
  local cluster, warnings = read and read(self) or self, {}
  if options.events and #options.events > 0 then
    cluster, warnings = require("roost.events").apply(cluster, profile, options)
  end
  if note then
    table.insert(warnings, { message = note, about = { kind = "nearest-profile", id = profile.name } })
  end
  local plan = Plan.new(cluster, profile, options)
  for _, warning in ipairs(warnings) do
    plan:warn(warning.message, warning.about)
  end
  profile:run(plan)
  return plan
end

return Cluster
