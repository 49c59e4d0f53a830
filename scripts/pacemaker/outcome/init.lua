--- What really runs once the cluster has acted on an assignment.
--- The order of actions in time never changes that, so there is no graph of actions. Each primitive has a few steps,
--- each step can be marked as due and as blocked, and the marks spread until nothing changes. A step happens if it is
--- due and not blocked.
local colocations = require("roost.pacemaker.outcome.colocations")
local fates = require("roost.pacemaker.outcome.fates")
local fencing = require("roost.pacemaker.outcome.fencing")
local fill_public_fields = require("roost.pacemaker.result")
local implicit = require("roost.pacemaker.outcome.implicit")
local links = require("roost.pacemaker.outcome.links")
local marks = require("roost.pacemaker.outcome.marks")
local orderings = require("roost.pacemaker.outcome.orderings")
local probes = require("roost.pacemaker.outcome.probes")
local steps = require("roost.pacemaker.outcome.steps")

---@class roost.pacemaker.Result: roost.Result
---@field plan roost.pacemaker.Plan
---@field resources roost.pacemaker.Fate[]
---@field fates table<roost.pacemaker.Resource, roost.pacemaker.Fate>
---@field fenced roost.Fence[]
---@field unfenced roost.pacemaker.Node[]
---@field transition roost.Transition  how it was worked out

--- All that is worked out on the way, so that nothing is written on the plan.
---@class (partial) roost.Transition
---@field plan roost.pacemaker.Plan
---@field primitives roost.pacemaker.Resource[]

---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Result
return function(plan)
  local result = { plan = plan, resources = {}, fates = {}, fenced = {}, unfenced = {} } ---@type any
  local transition = {} ---@type any  each stage adds its part
  transition.plan, transition.primitives = plan, plan:primitives()
  result.transition, result.fenced = transition, fencing.decide(transition)
  result.unfenced = probes.survey(transition)
  marks.prepare(transition)
  orderings.link(transition)
  implicit.link(transition)
  colocations.link(transition)
  steps.plan(transition)
  marks.spread(transition, links.apply)
  fates.read_off(result, transition)
  fill_public_fields(result)
  return result
end
