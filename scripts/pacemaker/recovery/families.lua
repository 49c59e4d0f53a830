--- Divides a cluster at rest into families, which the loss of a node reaches whole or not at all.
---
--- A family is all that constraints tie together, except by way of a base. That is a stack of clones, such as shared
--- storage, which runs on every node and takes no notice of its riders: the resources that follow it. A base is a
--- family of its own.
local agents = require("roost.pacemaker.agents")
local bystanders = require("roost.pacemaker.recovery.bystanders")
local list = require("roost.list")
local ties = require("roost.pacemaker.recovery.ties")

local families = {}

---@class roost.Family: roost.Tolerance
---@field tops roost.pacemaker.Resource[]  its top-level resources, in the order of their turns at rest
---@field ridden roost.pacemaker.Resource[]  the clones of bases that it follows, which an excerpt must have with it
---@field is_base? boolean
---@field is_always_kept? boolean  even if the loss cannot reach it

---@param top roost.pacemaker.Resource
---@return boolean
local function is_clone(top)
  return top.kind == "clone"
end

--- Whether no rider can move an instance of a clone that has one for every node. Older releases do not hand a positive
--- colocation down to such instances, and in newer ones an instance tries until it gets its own node.
---@param clone roost.pacemaker.Resource
---@return boolean
local function ignores_riders(clone)
  return list.all(clone.constraints.dependents, function(colocation)
    return colocation.score >= 0
  end)
end

--- Whether a clone puts the same load on every node and takes no room, so that its turn can change no tie.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return boolean
local function loads_evenly(plan, clone)
  local bare = plan.usable:copy()
  for _, primitive in ipairs(plan:primitives(clone)) do
    if next(primitive.needs) then
      return false
    elseif primitive.node then
      bare:remove(primitive.node)
    end
  end
  return bare:count() == 0
end

--- The base that some clones make, if they make one.
---@param survey roost.RecoverySurvey
---@param clones roost.pacemaker.Resource[]
---@return roost.Family?
local function base_of(survey, clones)
  local plan = survey.rest.plan
  for _, clone in ipairs(clones) do
    local leaders = survey.ties.leaders[clone] or list.NONE
    if not (list.all(leaders, is_clone) and ignores_riders(clone) and loads_evenly(plan, clone)) then
      return nil
    end
  end
  local tolerance = bystanders.tolerance(survey, clones)
  if tolerance.bears > 0 and tolerance.vital:count() == 0 then
    return { tops = clones, ridden = list.NONE, is_base = true, vital = tolerance.vital, bears = tolerance.bears }
  end
end

---@param survey roost.RecoverySurvey
---@param tops roost.pacemaker.Resource[]
---@param base_with table<roost.pacemaker.Resource, roost.Family>
---@return roost.Family
local function family_of(survey, tops, base_with)
  local tolerance = bystanders.tolerance(survey, tops)
  local family = { tops = tops, ridden = {}, vital = tolerance.vital, bears = tolerance.bears }
  for _, top in ipairs(tops) do
    for _, leader in ipairs(survey.ties.leaders[top] or list.NONE) do
      local base = base_with[leader]
      if base then
        family.bears = math.min(family.bears, base.bears)
        table.insert(family.ridden, leader)
      end
    end
  end
  return family
end

--- Whether every excerpt must have a family. Where capacities count, only a plan can tell when a base has its turn, and
--- its scores decide those of its riders. And the reason for a loss names the agent, such as `ping`, that sets what a
--- rule reads.
---@param plan roost.pacemaker.Plan
---@param family roost.Family
---@return boolean
local function is_always_kept(plan, family)
  if family.is_base and plan.config.options.strategy ~= "default" then
    return true
  end
  return list.any(family.tops, function(top)
    return list.any(plan:primitives(top), function(primitive)
      return agents.attribute(plan, primitive)
    end)
  end)
end

--- The bases come first.
---@param survey roost.RecoverySurvey
---@return roost.Family[]
function families.of(survey)
  local tops, found, base_with = survey.rest.plan.resources, {}, {}
  for _, clones in ipairs(ties.components(survey.ties, list.filter(tops, is_clone))) do
    local base = base_of(survey, clones)
    if base then
      table.insert(found, base)
      for _, clone in ipairs(clones) do
        base_with[clone] = base
      end
    end
  end
  local others = list.filter(tops, function(top)
    return not base_with[top]
  end)
  for _, members in ipairs(ties.components(survey.ties, others)) do
    table.insert(found, family_of(survey, members, base_with))
  end
  for _, family in ipairs(found) do
    family.is_always_kept = is_always_kept(survey.rest.plan, family)
  end
  return found
end

--- The top-level resources that an excerpt keeps for the loss of some nodes. All others are its bystanders.
---@param all roost.Family[]
---@param lost roost.Set
---@return roost.pacemaker.Resource[]
function families.to_keep(all, lost)
  local kept, count = {}, lost:count()
  for _, family in ipairs(all) do
    if family.is_always_kept or count > family.bears or (lost & family.vital):count() > 0 then
      list.append(kept, family.tops)
      list.append(kept, family.ridden)
    end
  end
  return list.distinct(kept)
end

return families
