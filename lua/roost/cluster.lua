--- A cluster is read once and planned many times, so nothing that planning writes lives on it.
local Plan = require("roost.plan")

---@class roost.Cluster
---@field root roost.Element  the `cib`
---@field name string  what messages call it
---@field notes string[]  what had to be assumed in order to read it
---@field format? string  the kind of input
---@field text? string  the input itself, if that was asked for
---@field read_at integer  the wall clock, fixed so that all plans agree on it
---@field memo table<any, any>  what profiles have worked out from an element, for as long as the element lives
local Cluster = {}
Cluster.__index = Cluster

---@param input { root: roost.Element, name: string, notes?: string[], format?: string, text?: string }
---@return roost.Cluster
function Cluster.new(input)
  return setmetatable({
    root = input.root,
    name = input.name,
    notes = input.notes or {},
    format = input.format,
    text = input.text,
    read_at = os.time(),
    memo = setmetatable({}, { __mode = "k" }),
  }, Cluster)
end

--- A scenario: this cluster with an edited tree. It shares all that was worked out from the parts that are the same.
---@param root roost.Element
---@return roost.Cluster
function Cluster:edited(root)
  local scenario = Cluster.new({ root = root, name = self.name, notes = self.notes, format = self.format })
  scenario.read_at, scenario.memo = self.read_at, self.memo
  return scenario
end

---@class roost.PlanOptions
---@field release? string  the version of Pacemaker to imitate. The default is the CIB's `dc-version`, else the newest
---@field profile? roost.Profile  a scheduler to use instead
---@field now? string|integer  an ISO 8601 time, or seconds since 1970
---@field events? table[]  what happens first
---@field policies? table[]
---@field journal? boolean  record the cause of every score
---@field observer? roost.Observer

---@param options? roost.PlanOptions
---@return roost.Plan
function Cluster:plan(options)
  options = options or {}
  local cluster, warnings, profile = self, {}, options.profile
  if options.events and #options.events > 0 then
    cluster, warnings = require("roost.pacemaker.events").apply(self, options)
  end
  if not profile then
    profile, warnings[#warnings + 1] = require("roost.pacemaker.releases").profile_for(self, options.release)
  end
  local plan = Plan.new(cluster, profile, options)
  for _, warning in ipairs(warnings) do
    plan:warn(warning)
  end
  profile:run(plan)
  return plan
end

return Cluster
