--- The least changes after which an expectation holds, and all that held still holds. The profile offers changes
--- against a counterexample. If one is not enough, it offers more against the counterexample that is left.
local fault = require("roost.fault")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local proposal = require("roost.explain.proposal")
local scenarios = require("roost.analysis.check.scenarios")
local side_effects = require("roost.explain.side_effects")
local suggest = require("roost.explain.suggest")
local tree = require("roost.tree")
local verdicts = require("roost.analysis.check.verdicts")

local MOST_CHANGES, MOST_REPAIRS, MOST_HARMS = 3, 3, 3

--- The sets of changes that are tried are the effort, divided by the cluster's size and by the transitions to its rest.
local EFFORT, FEWEST_TRIES, MOST_WHOLE_CHECKS = 4000, 12, 30

---@class roost.RepairSearch
---@field cluster roost.Cluster
---@field options roost.CheckOptions
---@field start roost.Start  without any change
---@field wanted roost.Expectation[]  the broken one, and those that held
---@field suspects { number: integer, key: string }[]  the scenarios that have broken one of them so far
---@field singles table<string, true>  the services of which no more than one instance is to be promoted
---@field harm_of fun(changes: roost.Remedy[]): string?
---@field harms string[]  why changes were withheld
---@field tries integer
---@field most_tries integer
---@field whole_checks_left integer

--- Some changes, and what is still wrong after them.
---@class roost.Attempt
---@field changes roost.Remedy[]
---@field case? roost.Case
---@field breach? roost.Breach

--- The cluster at rest with some changes. Nothing if one cannot be made, or if they stop or demote something.
---@param search roost.RepairSearch
---@param changes roost.Remedy[]
---@return roost.Start?
local function start_with(search, changes)
  local events = list.join(search.options.events or list.NONE, suggest.events(changes))
  local options = tree.with(search.options, { events = events })
  local is_made, start = pcall(follow.start, search.cluster, options)
  if not is_made then
    local problem = start --[[@as roost.Fault]]
    if fault.is(problem) and problem.kind == "usage" then
      return nil
    end
    error(problem, 0)
  end
  for name, was in pairs(search.start.services) do
    local is = start.services[name]
    local promoted = search.singles[name] and math.min(was.promoted, 1) or was.promoted
    if is and (is.running < was.running or is.promoted < promoted) then
      return nil
    end
  end
  return start
end

--- Most changes fail where others have failed before, so those scenarios come first.
---@param search roost.RepairSearch
---@param cases roost.Case[]
---@return roost.Case?
---@return roost.Breach?
local function first_look(search, cases)
  for _, suspect in ipairs(search.suspects) do
    local case = cases[suspect.number]
    local scenario = list.first(case.scenarios, function(each)
      return scenarios.key(each) == suspect.key
    end)
    local breach = scenario and verdicts.breach(case, scenario)
    if breach then
      return case, breach
    end
  end
end

--- Checks everything again with some changes. Nothing if they lead nowhere.
---@param search roost.RepairSearch
---@param changes roost.Remedy[]
---@return roost.Attempt?
local function try(search, changes)
  if search.options.progress then
    search.options.progress(search.tries, search.most_tries)
  end
  search.tries = search.tries + 1
  local start = start_with(search, changes)
  if not start then
    return nil
  end
  local cases = list.map(search.wanted, function(expectation)
    return verdicts.case(expectation, start)
  end)
  local case, breach = first_look(search, cases)
  if breach then
    return { changes = changes, case = case, breach = breach }
  end

  search.whole_checks_left = search.whole_checks_left - 1
  for number, verdict in ipairs(verdicts.of(start, cases, search.options.map)) do
    if verdict.smallest then
      table.insert(search.suspects, { number = number, key = scenarios.key(verdict.smallest) })
      return { changes = changes, case = verdict.case, breach = verdicts.breach(verdict.case, verdict.smallest) }
    elseif verdict.verdict ~= "holds" then
      return nil
    end
  end
  local harm = search.harm_of(changes)
  if harm then
    table.insert(search.harms, harm)
    return nil
  end
  return { changes = changes }
end

---@param attempt roost.Attempt
---@return roost.Remedy[]
local function offered(attempt)
  local claiming, breach = attempt.case.claiming, attempt.breach --[[@as roost.Breach]]
  local start, found = claiming.start, {}
  local offer = start.result.plan.profile:part("repairs") ---@type roost.Repairer
  for _, side in ipairs(breach.sides) do
    local need = {
      claim = claiming.expectation.claim,
      subjects = claiming.subjects,
      service = breach.service,
      is_split = side.nodes ~= nil,
    }
    list.append(found, offer(start.result, follow.with_journal(start, side.run), need))
  end
  return found
end

--- Each way to add one change to one of some attempts, the mildest first.
---@param search roost.RepairSearch
---@param attempts roost.Attempt[]
---@return roost.Remedy[][]
local function extended(search, attempts)
  local sets, seen = {}, {}
  for _, attempt in ipairs(attempts) do
    for _, change in ipairs(offered(attempt)) do
      local changes = list.join(attempt.changes, { change })
      local texts = list.distinct(changes, function(each)
        return each.text
      end)
      table.sort(texts)
      local key = table.concat(texts, "\n")
      if change.harm then
        table.insert(search.harms, change.harm)
      elseif #texts == #changes and not seen[key] then
        seen[key] = true
        table.insert(sets, changes)
      end
    end
  end
  return suggest.mildest_first(sets)
end

--- All the sets of one change, then those of two, and so on.
---@param search roost.RepairSearch
---@param first roost.Attempt
---@return roost.Remedy[][] repairs  the mildest first. All have the same number of changes
---@return boolean is_complete
local function search_from(search, first)
  local attempts, found = { first }, {}
  for _ = 1, MOST_CHANGES do
    local sets = extended(search, attempts)
    attempts = {}
    for _, changes in ipairs(sets) do
      if #found == MOST_REPAIRS or search.tries == search.most_tries or search.whole_checks_left == 0 then
        return found, false
      end
      local attempt = try(search, changes)
      if attempt and not attempt.breach then
        table.insert(found, changes)
      elseif attempt and attempt.breach.verdict == "broken" then
        table.insert(attempts, attempt)
      end
    end
    if found[1] then
      break
    end
  end
  return found, true
end

---@param cluster roost.Cluster
---@param options roost.CheckOptions
---@param broken roost.Verdict
---@param breach roost.Breach  in its smallest counterexample
---@param held roost.Expectation[]
---@return roost.Proposal[] repairs
---@return string? why  there is none
return function(cluster, options, broken, breach, held)
  local claiming = broken.case.claiming
  local result = claiming.start.result
  if not result.plan.profile:find("repairs") then
    return {}, ('the profile %s has no part "repairs" to offer any'):format(result.plan.profile.name)
  end
  local size = (#result.resources + #result.plan.nodes) * #claiming.start.results
  local singles = {}
  if claiming.expectation.claim == "single" then
    for _, name in ipairs(claiming.services) do
      singles[name] = true
    end
  end
  local search = {
    cluster = cluster,
    options = options,
    start = claiming.start,
    wanted = list.join({ claiming.expectation }, held),
    suspects = { { number = 1, key = scenarios.key(broken.smallest) } },
    singles = singles,
    harm_of = suggest.judge(claiming.start.first.plan),
    harms = {},
    tries = 0,
    most_tries = math.max(FEWEST_TRIES, EFFORT // size),
    whole_checks_left = MOST_WHOLE_CHECKS,
  }
  local found, is_complete = search_from(search, { changes = {}, case = broken.case, breach = breach })
  if options.progress then
    options.progress(search.tries, search.tries)
  end
  if found[1] then
    return list.map(found, function(changes)
      local effects = side_effects.between(search.start.results, assert(start_with(search, changes)).results)
      return proposal(search.start.first.plan, changes, effects)
    end)
  elseif is_complete and search.harms[1] then
    local harms = table.move(list.distinct(search.harms), 1, MOST_HARMS, 1, {})
    return {}, ("none of the safe changes that Roost knows helps (%s)"):format(table.concat(harms, "; "))
  elseif is_complete then
    return {}, ("none of the changes that Roost knows helps, alone or up to %d together"):format(MOST_CHANGES)
  end
  return {}, ("the search was given up after %d sets of changes, so there may be one"):format(search.tries)
end
