--- The least changes that would meet a goal, from among the profile's remedies. Each is tried by planning again.
local list = require("roost.list")
local parts = require("roost.explain.parts")
local preference = require("roost.explain.preference")
local proposal = require("roost.explain.proposal")
local side_effects = require("roost.explain.side_effects")
local story = require("roost.explain.story")
local trial = require("roost.explain.trial")

local suggest = {}

local MOST_SUGGESTIONS, MOST_SINGLES, MOST_OBSTACLES = 3, 6, 6
local HIGHEST_COST = 3

--- What is wanted. It goes by names, since each plan has objects of its own.
---@class roost.Goal
---@field id string
---@field node? string
---@field promoted? boolean

---@class roost.Remedy
---@field text string
---@field event roost.Event  to plan with
---@field commands? roost.Command[]  under a profile whose remedies have no function `commands`
---@field cost integer  1 undoes an accident, 2 changes a setting, 3 takes away a dependency
---@field harm? string  why it must not be offered
---@field also? string  what else it does that no plan shows, such as "parts app from the promoted db"

---@param plan roost.Plan
---@return roost.Remedies
local function remedies_of(plan)
  return parts.remedies(plan) --[[@as roost.Remedies]]
end

--- The goal for a question. Nothing if it is met, or if the profile has no remedies.
---@param result roost.Result
---@param resource roost.Resource
---@param node? roost.Node
---@return roost.Goal?
function suggest.goal(result, resource, node)
  local remedies = parts.remedies(result.plan)
  return remedies and remedies.goal(result, resource, node)
end

--- Gives a function that says how some changes would harm the cluster of a plan, if they would. Their plan, if it is
--- at hand, saves making it again.
---@param plan roost.Plan
---@return fun(changes: roost.Remedy[], changed?: roost.Plan): string?
function suggest.judge(plan)
  local remedies, real = parts.remedies(plan), plan
  local judge ---@type roost.Judge?
  return function(changes, changed)
    local harmful = list.first(changes, function(change)
      return change.harm ~= nil
    end)
    if harmful then
      return harmful.harm
    elseif not (remedies and remedies.judge) then
      return nil
    end
    if real.cluster.is_literal then
      real = plan.cluster:as_real():plan(trial.options(plan))
    end
    if real ~= plan or not changed then
      changed = trial.plan(real, changes)
    end
    judge = judge or remedies.judge(real)
    return changed and judge(changed)
  end
end

---@param plan roost.Plan
---@param changes roost.Remedy[]
---@param goal roost.Goal
---@return roost.Solution?  if they meet the goal
local function working(plan, changes, goal)
  local changed = trial.plan(plan, changes)
  if changed and remedies_of(plan).is_met(changed:outcome(), goal) then
    return { changes = changes, plan = changed }
  end
end

--- The remedies for all that stands in the way, the mildest first.
---@param result roost.Result
---@param goal roost.Goal
---@param made roost.Remedy[]  those to leave out
---@param harms string[]  gains the reason for each remedy that is withheld
---@return roost.Remedy[]
local function offered(result, goal, made, harms)
  local plan, found, seen = result.plan, {}, {}
  for _, change in ipairs(made) do
    seen[change.text] = true
  end
  local node = goal.node and plan:node(goal.node)
  for _, finding in ipairs(story.of(result, plan:resource(goal.id), node)) do
    for _, clause in ipairs(finding.clauses) do
      for _, wish in ipairs(clause.wishes or list.NONE) do
        local remedy = remedies_of(plan).remedy(plan, wish)
        if remedy and remedy.harm then
          table.insert(harms, remedy.harm)
        elseif remedy and not seen[remedy.text] then
          seen[remedy.text] = true
          found[#found + 1] = remedy
        end
      end
    end
  end
  return list.sort(found, function(a, b)
    return a.cost - b.cost
  end)
end

--- Leaves out the changes that the others make needless.
---@param plan roost.Plan
---@param alternative roost.Solution
---@param goal roost.Goal
---@return roost.Solution
local function pruned(plan, alternative, goal)
  for _, spared in ipairs(list.reversed(alternative.changes)) do
    local rest = list.filter(alternative.changes, function(change)
      return change ~= spared
    end)
    local shorter = rest[1] and working(plan, rest, goal)
    if shorter then
      return pruned(plan, shorter, goal)
    end
  end
  return alternative
end

--- The same for changes that end in a preference. Without one of the others, another preference may be the least.
---@param plan roost.Plan
---@param alternative roost.Solution
---@param goal roost.Goal
---@return roost.Solution
local function pruned_with_preference(plan, alternative, goal)
  local changes = alternative.changes
  for position = #changes - 1, 1, -1 do
    local rest = list.filter(changes, function(change)
      return change ~= changes[position]
    end)
    if working(plan, rest, goal) then
      table.remove(rest)
      local so_far = trial.plan(plan, rest, true) --[[@as roost.Plan]]
      if remedies_of(plan).is_met(so_far:outcome(), goal) then
        return pruned(plan, { changes = rest, plan = so_far }, goal)
      end
      local shorter = preference.least(plan, rest, so_far, goal)
      if shorter then
        return pruned_with_preference(plan, shorter, goal)
      end
    end
  end
  return alternative
end

--- Lifts one obstacle after another, until the goal is met or a preference on top meets it.
---@param plan roost.Plan
---@param goal roost.Goal
---@param opening roost.Remedy[]  the changes to begin with
---@param least_cost integer  milder remedies are taken only where there is no other
---@param harms string[]
---@return roost.Solution?
local function one_by_one(plan, goal, opening, least_cost, harms)
  local made = list.join(opening, list.NONE)
  local so_far = plan ---@type roost.Plan?
  if made[1] then
    so_far = trial.plan(plan, made, true)
  end
  while so_far do
    local result = so_far:outcome()
    if remedies_of(plan).is_met(result, goal) then
      return pruned(plan, { changes = made, plan = so_far }, goal)
    end
    local preferring = goal.node and made[1] and preference.least(plan, made, so_far, goal)
    if preferring then
      return pruned_with_preference(plan, preferring, goal)
    end
    local remedies = #made < #opening + MOST_OBSTACLES and offered(result, goal, made, harms) or list.NONE
    if not remedies[1] then
      return nil
    end
    made[#made + 1] = list.first(remedies, function(remedy)
      return remedy.cost >= least_cost
    end) or remedies[1]
    so_far = trial.plan(plan, made, true)
  end
end

--- The changes that a search may begin with: a few of the profile's sets, or none at all.
---@param plan roost.Plan
---@param goal roost.Goal
---@return roost.Remedy[][]
local function openings(plan, goal)
  local offer = remedies_of(plan).openings
  local sets = table.move(offer and offer(plan, goal) or list.NONE, 1, MOST_SUGGESTIONS, 1, {})
  return list.join(sets, { list.NONE })
end

---@param changes roost.Remedy[]
---@return integer
local function cost_of(changes)
  local cost = 0
  for _, change in ipairs(changes) do
    cost = cost + change.cost
  end
  return cost
end

--- Sorts lists of changes, in place.
---@param alternatives roost.Remedy[][]
---@return roost.Remedy[][]
function suggest.mildest_first(alternatives)
  return list.sort(alternatives, function(a, b)
    return cost_of(a) - cost_of(b)
  end)
end

---@param alternatives roost.Solution[]
---@return roost.Solution[]
local function mildest(alternatives)
  list.sort(alternatives, function(a, b)
    return cost_of(a.changes) - cost_of(b.changes)
  end)
  return table.move(alternatives, 1, MOST_SUGGESTIONS, 1, {})
end

--- A few alternatives, the mildest first. The changes of each need each other.
---@param result roost.Result
---@param goal roost.Goal
---@return roost.Solution[]
---@return string[] harms  why others are withheld
function suggest.alternatives(result, goal)
  local found, harms, is_safe, harm_of = {}, {}, {}, suggest.judge(result.plan)
  local function consider(alternative)
    local texts = list.map(alternative.changes, function(change)
      return change.text
    end)
    table.sort(texts)
    local key = table.concat(texts, "\n")
    if is_safe[key] == nil then
      local harm = harm_of(alternative.changes, alternative.plan)
      is_safe[key] = not harm
      if harm then
        table.insert(harms, harm)
      else
        table.insert(found, alternative)
      end
    end
    return is_safe[key]
  end

  local singles = offered(result, goal, list.NONE, harms)
  for i = 1, math.min(#singles, MOST_SINGLES) do
    local single = working(result.plan, { singles[i] }, goal)
    if single then
      consider(single)
    end
  end
  local preferring = goal.node and preference.least(result.plan, list.NONE, result.plan, goal)
  if preferring then
    consider(preferring)
    return mildest(found), list.distinct(harms)
  end
  for _, opening in ipairs(openings(result.plan, goal)) do
    -- The mildest remedies can lead nowhere, as when a clone grows by one node after another. Then the next are tried.
    for least_cost = 1, HIGHEST_COST do
      local series = one_by_one(result.plan, goal, opening, least_cost, harms)
      if series and consider(series) then
        break
      end
    end
  end
  return mildest(found), list.distinct(harms)
end

--- Whether an effect is the very thing that is wanted. That a clone leaves another node for it is not.
---@param result roost.Result
---@param goal roost.Goal
---@return fun(effect: roost.SideEffect): boolean
local function aim_test(result, goal)
  local fates = {}
  for _, primitive in ipairs(result.plan:primitives(result.plan:resource(goal.id))) do
    fates[result.fates[primitive].service or primitive] = result.fates[primitive]
  end
  return function(effect)
    local fate = fates[effect.resource]
    if not fate or (goal.node and effect.node ~= goal.node) then
      return false
    elseif effect.change == "move" then
      return not fate.anonymous
    end
    return effect.change == "start" or (effect.change == "promote" and goal.promoted == true)
  end
end

--- The alternatives that meet a goal, each with its commands and with what else it does.
---@param result roost.Result
---@param goal roost.Goal
---@return roost.Proposal[]
---@return string[] harms  why others are withheld
function suggest.proposals(result, goal)
  local is_aim = aim_test(result, goal)
  local alternatives, harms = suggest.alternatives(result, goal)
  local proposals = list.map(alternatives, function(alternative)
    local effects = list.filter(side_effects.between({ result }, { alternative.plan:outcome() }), function(effect)
      return not is_aim(effect)
    end)
    return proposal(result.plan, alternative.changes, effects)
  end)
  return proposals, harms
end

return suggest
