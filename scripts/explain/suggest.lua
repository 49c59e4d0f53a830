--- The least changes that would meet a goal, from among the profile's remedies. Each is tried by planning again.
local INFINITY = require("roost.core").INFINITY
local fault = require("roost.fault")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local parts = require("roost.explain.parts")
local proposal = require("roost.explain.proposal")
local side_effects = require("roost.explain.side_effects")
local story = require("roost.explain.story")
local tree = require("roost.tree")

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

--- The options to plan a plan's cluster again. Its events are in that cluster already.
---@param plan roost.Plan
---@return roost.PlanOptions
local function options_of(plan)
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
function suggest.events(changes)
  return list.map(changes, function(change)
    return change.event
  end)
end

--- Gives a function that says how some changes would harm the cluster of a plan, if they would.
---@param plan roost.Plan
---@return fun(changes: roost.Remedy[]): string?
function suggest.judge(plan)
  local remedies = parts.remedies(plan)
  local judge = remedies and remedies.judge and remedies.judge(plan.cluster, options_of(plan))
  return function(changes)
    return judge and judge(suggest.events(changes))
  end
end

--- The result with some changes, unless one of them cannot be made.
---@param plan roost.Plan
---@param changes roost.Remedy[]
---@param with_journal? boolean
---@return roost.Result?
local function try(plan, changes, with_journal)
  local options = tree.with(options_of(plan), { journal = with_journal, events = suggest.events(changes) })
  local is_planned, outcome = pcall(plan.cluster.plan, plan.cluster, options)
  if is_planned then
    return outcome:outcome()
  end
  local problem = outcome --[[@as roost.Fault]]
  if not (fault.is(problem) and problem.kind == "usage") then
    error(problem, 0)
  end
end

---@param plan roost.Plan
---@param changes roost.Remedy[]
---@param goal roost.Goal
---@return boolean
local function works(plan, changes, goal)
  local result = try(plan, changes)
  return result ~= nil and remedies_of(plan).is_met(result, goal)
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

--- By how much the goal's node trails. That is nearly always the preference that it takes, give or take a tie.
---@param plan roost.Plan
---@param goal roost.Goal
---@return integer
local function margin(plan, goal)
  local first = plan:primitives(plan:resource(goal.id))[1]
  if not first then
    return 0
  end
  local here = first.node and journal.cell(plan, first, first.node).score
  local there = journal.cell(plan, first, plan:node(goal.node)).score
  return (here or 0) - (there or 0)
end

--- The least preference that meets the goal on top of some changes, if any does.
---@param plan roost.Plan
---@param made roost.Remedy[]
---@param goal roost.Goal
---@param guess integer
---@return roost.Remedy[]?
local function with_preference(plan, made, goal, guess)
  local function changes(score)
    return list.join(made, { remedies_of(plan).preference(plan, goal, score) })
  end
  if not (remedies_of(plan).preference(plan, goal, INFINITY) and works(plan, changes(INFINITY), goal)) then
    return nil
  end
  local fails, suffices, guesses = -1, INFINITY, { guess - 1, guess + 1, guess }
  while suffices - fails > 1 do
    -- Most preferences are small, so the search works its way up before it halves.
    local score = table.remove(guesses) or math.min((fails + suffices) // 2, 16 * fails + 32)
    if score > fails and score < suffices then
      if works(plan, changes(score), goal) then
        suffices = score
      else
        fails = score
      end
    end
  end
  return changes(suffices)
end

--- Leaves out the changes that the others make needless.
---@param plan roost.Plan
---@param changes roost.Remedy[]
---@param goal roost.Goal
---@return roost.Remedy[]
local function pruned(plan, changes, goal)
  for _, spared in ipairs(list.reversed(changes)) do
    local rest = list.filter(changes, function(change)
      return change ~= spared
    end)
    if rest[1] and works(plan, rest, goal) then
      return pruned(plan, rest, goal)
    end
  end
  return changes
end

--- Prunes changes that end in a preference. With fewer of the others, a smaller preference may do.
---@param plan roost.Plan
---@param changes roost.Remedy[]
---@param goal roost.Goal
---@return roost.Remedy[]
local function pruned_with_preference(plan, changes, goal)
  local kept = pruned(plan, changes, goal)
  if #kept < #changes and kept[#kept] == changes[#changes] then
    return with_preference(plan, table.move(kept, 1, #kept - 1, 1, {}), goal, 1) or kept
  end
  return kept
end

--- Lifts one obstacle after another, until the goal is met or a preference meets it.
---@param first roost.Result
---@param goal roost.Goal
---@param least_cost integer  milder remedies are taken only where there is no other
---@param harms string[]
---@return roost.Remedy[]?
local function one_by_one(first, goal, least_cost, harms)
  local plan, made = first.plan, {}
  local result = first ---@type roost.Result?
  while result do
    if remedies_of(plan).is_met(result, goal) then
      return pruned(plan, made, goal)
    end
    local preferring = goal.node and with_preference(plan, made, goal, margin(result.plan, goal))
    if preferring then
      return pruned_with_preference(plan, preferring, goal)
    end
    local remedies = #made < MOST_OBSTACLES and offered(result, goal, made, harms) or list.NONE
    if not remedies[1] then
      return nil
    end
    made[#made + 1] = list.first(remedies, function(remedy)
      return remedy.cost >= least_cost
    end) or remedies[1]
    result = try(plan, made, true)
  end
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

--- A few alternatives, the mildest first. Each is a list of changes that together meet the goal, and need each other.
---@param result roost.Result
---@param goal roost.Goal
---@return roost.Remedy[][]
---@return string[] harms  why others are withheld
function suggest.changes(result, goal)
  local found, harms, is_safe, harm_of = {}, {}, {}, suggest.judge(result.plan)
  local function consider(changes)
    local key = table.concat(
      list.map(changes, function(change)
        return change.text
      end),
      "\n"
    )
    if is_safe[key] == nil then
      local harm = harm_of(changes)
      is_safe[key] = not harm
      if harm then
        table.insert(harms, harm)
      else
        table.insert(found, changes)
      end
    end
    return is_safe[key]
  end

  local singles = offered(result, goal, list.NONE, harms)
  for i = 1, math.min(#singles, MOST_SINGLES) do
    if works(result.plan, { singles[i] }, goal) then
      consider({ singles[i] })
    end
  end
  -- The mildest remedies can lead nowhere, as when a clone grows by one node after another. Then the next are tried.
  for least_cost = 1, HIGHEST_COST do
    local series = one_by_one(result, goal, least_cost, harms)
    if series and consider(series) then
      break
    end
  end
  return table.move(suggest.mildest_first(found), 1, MOST_SUGGESTIONS, 1, {}), list.distinct(harms)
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
  local alternatives, harms = suggest.changes(result, goal)
  local proposals = list.map(alternatives, function(changes)
    local effects = list.filter(side_effects.between({ result }, { try(result.plan, changes) }), function(effect)
      return not is_aim(effect)
    end)
    return proposal(result.plan, changes, effects)
  end)
  return proposals, harms
end

return suggest
