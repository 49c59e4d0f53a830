--- What really runs once the cluster has acted on an assignment.
--- The order of actions in time never changes that, so there is no graph of actions. Each primitive has a few steps,
--- each step can be marked as due and as blocked, and the marks spread until nothing changes. A step happens if it is
--- due and not blocked.
local colocations = require("roost.pacemaker.outcome.colocations")
local fates = require("roost.pacemaker.outcome.fates")
local fencing = require("roost.pacemaker.outcome.fencing")
local implicit = require("roost.pacemaker.outcome.implicit")
local links = require("roost.pacemaker.outcome.links")
local marks = require("roost.pacemaker.outcome.marks")
local orderings = require("roost.pacemaker.outcome.orderings")
local probes = require("roost.pacemaker.outcome.probes")
local steps = require("roost.pacemaker.outcome.steps")

---@class (partial) roost.Result
---@field unfenced roost.Node[]
---@field transition? roost.Transition  how it was worked out

--- All that is worked out on the way, so that nothing is written on the plan.
---@class (partial) roost.Transition
---@field plan roost.Plan
---@field primitives roost.Resource[]

---@param plan roost.Plan
---@return roost.Result
return function(plan)
  local result = { plan = plan, resources = {}, fates = {}, fenced = {}, unfenced = {} }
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
  return result
end
