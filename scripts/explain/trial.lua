--- Plans a cluster again with some changes.
local fault = require("roost.fault")
local list = require("roost.list")

local trial = {}

--- Some changes that together meet a goal, and the plan that shows it.
---@class roost.Solution
---@field changes roost.Remedy[]
---@field plan roost.Plan

--- The options to plan a plan's cluster again. Its events are in that cluster already.
---@param plan roost.Plan
---@return roost.PlanOptions
function trial.options(plan)
  return {
    profile = plan.profile,
    now = plan.options.now,
    policies = plan.options.policies,
    corosync = plan.options.corosync,
    votes = plan.options.votes,
    device_votes = plan.options.device_votes,
  }
end

---@param changes roost.Remedy[]
---@return roost.Event[]
function trial.events(changes)
  return list.map(changes, function(change)
    return change.event
  end)
end

--- The plan with some changes, unless one of them cannot be made.
---@param plan roost.Plan
---@param changes roost.Remedy[]
---@param with_journal? boolean
---@return roost.Plan?
function trial.plan(plan, changes, with_journal)
  local options = trial.options(plan)
  options.journal = with_journal
  options.events = trial.events(changes)
  local is_planned, outcome = pcall(plan.cluster.plan, plan.cluster, options)
  if is_planned then
    return outcome
  end
  local problem = outcome --[[@as roost.Fault]]
  if not (fault.is(problem) and problem.kind == "usage") then
    error(problem, 0)
  end
end

return trial
