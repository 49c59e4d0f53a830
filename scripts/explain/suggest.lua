--- The least changes that would put a resource on a node, or get it running. Each is tried by planning again.
local INFINITY = require("roost.core").INFINITY
local fault = require("roost.fault")
local instances = require("roost.pacemaker.placement.instances")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local remedies = require("roost.pacemaker.explain.remedies")
local story = require("roost.explain.story")
local words = require("roost.explain.words")

local suggest = {}

local MOST_SUGGESTIONS, MOST_SINGLES, MOST_STEPS = 3, 6, 6

--- What is wanted. It goes by names, since each plan has objects of its own.
---@class roost.Goal
---@field id string
---@field node? string
---@field promoted? boolean

--- The lists of primitives of which one must run in full.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource[][]
local function wholes(plan, resource)
  local is_collective = resource.kind == "clone" or resource.kind == "bundle"
  return words.distinct(is_collective and instances.of(resource) or { resource }, function(instance)
    return is_collective and instance.replica and { instance, instance.replica.instance } or plan:primitives(instance)
  end)
end

---@param result roost.pacemaker.Result
---@param goal roost.Goal
---@return boolean
local function is_met(result, goal)
  for _, whole in ipairs(wholes(result.plan, result.plan:resource(goal.id))) do
    local there = list.filter(whole, function(primitive)
      local node = result.fates[primitive].node
      return node and (not goal.node or node.name == goal.node or node.replica and primitive ~= whole[1])
    end)
    if whole[1] and #there == #whole and (not goal.promoted or result.fates[whole[#whole]].role == "Promoted") then
      return true
    end
  end
  return false
end

--- The goal for a question: to run there or, for what does and can be promoted, to be promoted.
--- Nothing if it is met, or is about a bundle's node, which no change opens to anything else.
---@param result roost.pacemaker.Result
---@param resource roost.pacemaker.Resource
---@param node? roost.pacemaker.Node
---@return roost.Goal?
function suggest.goal(result, resource, node)
  local is_interchangeable = not resource.unique and resource.top.kind == "clone"
  resource = is_interchangeable and (resource.top.parent or resource.top) or resource
  local goal = { id = resource.id, node = node and node.name } ---@type roost.Goal
  if is_met(result, goal) then
    goal.promoted = (resource.inner or resource.top).definition.promotable
  end
  return not (is_met(result, goal) or node and node.replica) and goal or nil
end

--- The outcome with some changes, unless one of them cannot be made.
---@param plan roost.pacemaker.Plan
---@param changes roost.Remedy[]
---@param with_journal? boolean
---@return roost.pacemaker.Result?
local function try(plan, changes, with_journal)
  local options = { release = plan.options.release, now = plan.options.now, policies = plan.options.policies }
  options.journal, options.events =
    with_journal, words.distinct(changes, function(change)
      return change.event
    end)
  local planned, outcome = pcall(plan.cluster.plan, plan.cluster, options)
  local problem = outcome --[[@as roost.Fault]]
  if not (planned or fault.is(problem) and problem.kind == "usage") then
    error(problem, 0)
  end
  return planned and outcome:outcome() or nil
end

---@param plan roost.pacemaker.Plan
---@param changes roost.Remedy[]
---@param goal roost.Goal
---@return boolean
local function works(plan, changes, goal)
  local result = try(plan, changes)
  return result ~= nil and is_met(result, goal)
end

--- The remedies for all that stands in the way, the mildest first.
---@param result roost.pacemaker.Result
---@param goal roost.Goal
---@param made roost.Remedy[]  those to leave out
---@return roost.Remedy[]
local function offered(result, goal, made)
  local plan, found, seen = result.plan, {}, {}
  for _, change in ipairs(made) do
    seen[change.text] = true
  end
  for _, finding in ipairs(story.of(result, plan:resource(goal.id), goal.node and plan:node(goal.node))) do
    for _, clause in ipairs(finding.clauses) do
      for _, wish in ipairs(clause.remedies or list.NONE) do
        local remedy = remedies.of(plan, wish)
        if remedy and not seen[remedy.text] then
          found[#found + 1], seen[remedy.text] = remedy, true
        end
      end
    end
  end
  return list.sort(found, function(a, b)
    return a.cost - b.cost
  end)
end

--- By how much the node trails, which is nearly always the preference that it takes, give or take a tie.
---@param plan roost.pacemaker.Plan
---@param goal roost.Goal
---@return integer
local function margin(plan, goal)
  local first = plan:primitives(plan:resource(goal.id))[1]
  local there = first and journal.cell(plan, first, plan:node(goal.node)).score
  return (first and first.node and first.placement.chosen_score or 0) - (there or 0)
end

--- The least preference that meets the goal on top of some changes, if any does.
---@param plan roost.pacemaker.Plan
---@param made roost.Remedy[]
---@param goal roost.Goal
---@param guess integer
---@return roost.Remedy[]?
local function with_preference(plan, made, goal, guess)
  local top = plan:resource(goal.id).top
  local function changes(score)
    local wish = { "prefer", top.parent or top, plan:node(goal.node), score, goal.promoted }
    return list.join(made, { remedies.of(plan, wish) })
  end
  if not works(plan, changes(INFINITY), goal) then
    return nil
  end
  local fails, suffices, probes = -1, INFINITY, { guess - 1, guess + 1, guess }
  while suffices - fails > 1 do
    local score = table.remove(probes) or math.min((fails + suffices) // 2, 16 * fails + 32)
    if score > fails and score < suffices then
      local is_enough = works(plan, changes(score), goal)
      fails, suffices = is_enough and fails or score, is_enough and score or suffices
    end
  end
  return changes(suffices)
end

--- Leaves out the changes that the others make needless.
---@param plan roost.pacemaker.Plan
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

--- Lifts the mildest obstacle, and then the mildest that is left, until the goal is met or a preference meets it.
---@param first roost.pacemaker.Result
---@param goal roost.Goal
---@return roost.Remedy[]?
local function step_by_step(first, goal)
  local plan, made = first.plan, {}
  local result = first ---@type roost.pacemaker.Result?
  while result do
    if is_met(result, goal) then
      return pruned(plan, made, goal)
    end
    local preferring = goal.node and with_preference(plan, made, goal, margin(result.plan, goal))
    if preferring then
      local kept = pruned(plan, preferring, goal)
      local may_take_less = #kept < #preferring and kept[#kept] == preferring[#preferring]
      return may_take_less and with_preference(plan, table.move(kept, 1, #kept - 1, 1, {}), goal, 1) or kept
    end
    local remedy = #made < MOST_STEPS and offered(result, goal, made)[1]
    made[#made + 1] = remedy or nil
    result = remedy and try(plan, made, true) or nil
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

--- A few alternatives, the mildest first. Each is a list of changes that together meet the goal, and need each other.
---@param result roost.pacemaker.Result
---@param goal roost.Goal
---@return roost.Remedy[][]
function suggest.changes(result, goal)
  local found, stepwise = {}, step_by_step(result, goal)
  for i, remedy in ipairs(offered(result, goal, list.NONE)) do
    local is_known = stepwise and stepwise[1].text == remedy.text and not stepwise[2]
    found[#found + 1] = i <= MOST_SINGLES and not is_known and works(result.plan, { remedy }, goal) and { remedy }
      or nil
  end
  found[#found + 1] = stepwise
  list.sort(found, function(a, b)
    return cost_of(a) - cost_of(b)
  end)
  return table.move(found, 1, MOST_SUGGESTIONS, 1, {})
end

return suggest
