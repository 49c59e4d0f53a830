--- The ways in which one input can turn out: as is assumed, with other promotion scores, and at later times.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")

local premises = {}

--- With neither a condition nor a time, it is what is assumed now.
---@class roost.Premise
---@field options roost.CheckOptions  that make it so now
---@field condition? string  of an alternative: a clause that can follow "if"
---@field time? roost.OtherTime

--- What is as likely as that which a run assumes.
---@param start roost.Start
---@return roost.Alternative[]
function premises.alternatives(start)
  local plan = start.first.plan
  local blind_spots = plan.profile:find("blind_spots") ---@type roost.BlindSpots?
  return blind_spots and blind_spots.alternatives and blind_spots.alternatives(plan) or list.NONE
end

--- The caller's own events come last, so that they prevail.
---@param options roost.PlanOptions
---@param alternative roost.Alternative
---@return roost.PlanOptions
function premises.options_for(options, alternative)
  return tree.with(options, { events = list.join(alternative.events, options.events or list.NONE) })
end

--- What is assumed, then each later time, and after each of those its alternatives.
---@param start roost.Start
---@param options roost.CheckOptions  that it was planned with
---@param later roost.OtherTime[]
---@return roost.Premise[]
function premises.all(start, options, later)
  local all, alternatives = {}, premises.alternatives(start)
  local function add(time)
    table.insert(all, { options = options, time = time })
    for _, alternative in ipairs(alternatives) do
      local altered = premises.options_for(options, alternative)
      table.insert(all, { options = altered, condition = alternative.condition, time = time })
    end
  end
  add(nil)
  for _, time in ipairs(later) do
    add(time)
  end
  return all
end

--- The cluster at rest under a premise.
---@param cluster roost.Cluster
---@param premise roost.Premise
---@param changes? roost.Event[]  that are made now, after the premise's own events
---@return roost.Start
function premises.start(cluster, premise, changes)
  local options = premise.options
  if changes then
    options = tree.with(options, { events = list.join(options.events or list.NONE, changes) })
  end
  local present = follow.start(cluster, options)
  return premise.time and times.start(present, premise.time) or present
end

--- These say where things run, and so can hold by a mere tie.
local CAN_HOLD_BY_A_TIE = { apart = true, together = true, holds = true }

--- The expectations that have to be tried under a premise.
---@param premise roost.Premise
---@param expected roost.Expectation[]
---@return roost.Expectation[]
function premises.at_stake(premise, expected)
  return list.filter(expected, function(expectation)
    return not premise.condition or CAN_HOLD_BY_A_TIE[expectation.claim]
  end)
end

return premises
