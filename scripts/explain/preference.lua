--- The least preference with which a goal's node wins outright. One that only ties loses again as the load changes.
local INFINITY = require("roost.core").INFINITY
local journal = require("roost.explain.journal")
local list = require("roost.list")
local parts = require("roost.explain.parts")
local ties = require("roost.explain.ties")
local trial = require("roost.explain.trial")

local preference = {}

--- The earliest choice of a plan that another plan has made differently. The later ones may merely follow from it.
---@param plan roost.Plan  with the journal
---@param other roost.Plan
---@return roost.Resource? primitive
---@return roost.Node? rival  the node that it has in the other plan
local function first_difference(plan, other)
  local first, rival
  for _, primitive in ipairs(plan:primitives()) do
    local twin = primitive.choice and other:find(primitive.id)
    local differs = twin and twin.node and primitive.node and twin.node.name ~= primitive.node.name
    if twin and differs and (not first or primitive.choice.turn < first.choice.turn) then
      first, rival = primitive, plan:node(twin.node.name)
    end
  end
  return first, rival
end

--- By how much a node trails in the choice that a preference overturns. The least preference is nearly always one more.
---@param plan roost.Plan  with the journal
---@param overturned roost.Plan
---@return integer
local function margin(plan, overturned)
  local primitive, rival = first_difference(plan, overturned)
  if not (primitive and rival) then
    return 0
  end
  return (journal.cell(plan, primitive, primitive.node).score or 0) - (journal.cell(plan, primitive, rival).score or 0)
end

--- The score of the tie by which a plan has come to differ from another, if it was a tie.
---@param plan roost.Plan  with the journal
---@param other roost.Plan
---@return roost.Score?
local function tie_between(plan, other)
  local primitive, rival = first_difference(plan, other)
  if primitive and rival and ties.rule(primitive, rival) then
    return journal.cell(plan, primitive, rival).score
  end
  local remedies = parts.remedies(plan) --[[@as roost.Remedies]]
  return remedies.tie and remedies.tie(plan, other)
end

--- The least score that passes a test, of those above one that fails it. INFINITY is taken to pass.
---@param passes fun(score: roost.Score): boolean
---@param fails roost.Score
---@param guess integer
---@return roost.Score
local function least(passes, fails, guess)
  local suffices, guesses = INFINITY, { guess - 2, guess - 1, guess }
  while suffices - fails > 1 do
    -- Most preferences are small, so the search works its way up before it halves.
    local score = table.remove(guesses) or math.min((fails + suffices) // 2, 16 * fails + 32)
    if score > fails and score < suffices then
      if passes(score) then
        suffices = score
      else
        fails = score
      end
    end
  end
  return suffices
end

--- Some changes with the least preference on top whose plan passes a test, and not by a tie.
---@param plan roost.Plan
---@param made roost.Remedy[]
---@param so_far roost.Plan  with those changes, and with the journal
---@param goal roost.Goal
---@param passes fun(changed: roost.Plan, goal: roost.Goal): boolean
---@return roost.Solution?
local function search(plan, made, so_far, goal, passes)
  local remedies = parts.remedies(plan) --[[@as roost.Remedies]]
  local function with(score)
    local changes = list.join(made, { remedies.preference(so_far, goal, score) })
    local changed = #changes > #made and trial.plan(plan, changes, true)
    return changed and { changes = changes, plan = changed } or nil
  end

  -- The search keeps the two plans between which it ends.
  local enough, too_little = nil, so_far
  local function suffices(score)
    local tried = with(score)
    if tried and passes(tried.plan, goal) then
      enough = tried
      return true
    end
    too_little = tried and tried.plan or too_little
    return false
  end
  if not suffices(INFINITY) then
    return nil
  end
  ---@cast enough roost.Solution
  local score = least(suffices, -1, margin(so_far, enough.plan) + 1)

  local function wins_outright(higher)
    local tried = with(higher)
    if tried and passes(tried.plan, goal) and not tie_between(tried.plan, too_little) then
      enough = tried
      return true
    end
    return false
  end
  local tie = tie_between(enough.plan, too_little)
  if tie == INFINITY then
    return nil
  elseif tie and not wins_outright(score + 1) and wins_outright(INFINITY) then
    least(wins_outright, score + 1, 0) -- only a fraction of the preference reaches that choice
  end
  return enough
end

--- Some changes with that preference on top. Nothing if no preference meets the goal.
---@param plan roost.Plan
---@param made roost.Remedy[]
---@param so_far roost.Plan  with those changes, and with the journal
---@param goal roost.Goal
---@return roost.Solution?
function preference.least(plan, made, so_far, goal)
  local remedies = parts.remedies(plan) --[[@as roost.Remedies]]
  local function is_met(changed)
    return remedies.is_met(changed:outcome(), goal)
  end
  -- An outcome can cost far more than its plan, and nearly always brings about what the plan has chosen.
  local found = search(plan, made, so_far, goal, remedies.is_chosen or is_met)
  if found and not is_met(found.plan) then
    return search(plan, made, so_far, goal, is_met)
  end
  return found
end

return preference
