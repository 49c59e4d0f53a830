--- The least changes after which an expectation holds, and all that held still holds. The profile offers changes
--- against a counterexample. If one is not enough, it offers more against the counterexample that is left.
local fault = require("roost.fault")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local premises = require("roost.analysis.check.premises")
local proposal = require("roost.explain.proposal")
local scenarios = require("roost.analysis.check.scenarios")
local side_effects = require("roost.explain.side_effects")
local suggest = require("roost.explain.suggest")
local trial = require("roost.explain.trial")
local verdicts = require("roost.analysis.check.verdicts")

local MOST_CHANGES, MOST_REPAIRS, MOST_HARMS = 3, 3, 3

--- The sets of changes that are tried are the effort, divided by the cluster's size and by the transitions to its rest.
local EFFORT, FEWEST_TRIES, MOST_WHOLE_CHECKS = 4000, 12, 30

---@alias roost.ServiceCounts table<string, { running: integer, promoted: integer }>

---@class roost.RepairSearch
---@field cluster roost.Cluster
---@field premise roost.Premise  under which the expectation is broken
---@field premises roost.Premise[]  all, with that one first
---@field start roost.Start  under that one, without any change
---@field services table<roost.Premise, roost.ServiceCounts>  what runs under each without any change
---@field wanted roost.Expectation[]  the broken one, and those that held
---@field suspects { expectation: roost.Expectation, key: string }[]  the scenarios that have broken one so far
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

--- Only these are kept of a run, as there can be hundreds.
---@param start roost.Start
---@return roost.ServiceCounts
local function counts_of(start)
  local counts = {}
  for name, service in pairs(start.services) do
    counts[name] = { running = service.running, promoted = service.promoted }
  end
  return counts
end

--- The cluster at rest with some changes. Nothing if one cannot be made, or if they stop or demote something.
---@param search roost.RepairSearch
---@param premise roost.Premise
---@param changes roost.Remedy[]
---@return roost.Start?
local function start_with(search, premise, changes)
  local is_made, start = pcall(premises.start, search.cluster, premise, trial.events(changes))
  if not is_made then
    local problem = start --[[@as roost.Fault]]
    if fault.is(problem) and problem.kind == "usage" then
      return nil
    end
    error(problem, 0)
  end
  search.services[premise] = search.services[premise] or counts_of(premises.start(search.cluster, premise))
  for name, was in pairs(search.services[premise]) do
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
    local case = list.first(cases, function(each)
      return each.claiming.expectation == suspect.expectation
    end)
    local scenario = case
      and list.first(case.scenarios, function(each)
        return scenarios.key(each) == suspect.key
      end)
    local breach = case and scenario and verdicts.breach(case, scenario)
    if breach then
      return case, breach
    end
  end
end

--- Checks everything again with some changes, under one premise. Nothing if they lead nowhere.
---@param search roost.RepairSearch
---@param premise roost.Premise
---@param changes roost.Remedy[]
---@return roost.Attempt?
local function try_under(search, premise, changes)
  local at_stake = premises.at_stake(premise, search.wanted)
  if not at_stake[1] then
    return { changes = changes }
  end
  local start = start_with(search, premise, changes)
  if not start then
    return nil
  end
  local cases = verdicts.cases(at_stake, start)
  local case, breach = first_look(search, cases)
  if breach then
    return { changes = changes, case = case, breach = breach }
  end

  if premise == search.premise then
    search.whole_checks_left = search.whole_checks_left - 1
  end
  for i, verdict in ipairs(verdicts.of(start, cases, premise.options.map)) do
    if verdict.smallest then
      table.insert(search.suspects, { expectation = at_stake[i], key = scenarios.key(verdict.smallest) })
      return { changes = changes, case = verdict.case, breach = verdicts.breach(verdict.case, verdict.smallest) }
    elseif verdict.verdict ~= "holds" then
      return nil
    end
  end
  return { changes = changes }
end

--- The same under every premise, so that the repaired cluster passes the check that found it broken.
---@param search roost.RepairSearch
---@param changes roost.Remedy[]
---@return roost.Attempt?
local function try(search, changes)
  local progress = search.premise.options.progress
  if progress then
    progress(search.tries, search.most_tries)
  end
  search.tries = search.tries + 1
  for _, premise in ipairs(search.premises) do
    local attempt = try_under(search, premise, changes)
    if not attempt or attempt.case then
      return attempt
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

--- All that a cluster does from now on until it rests.
---@param start roost.Start
---@return roost.Result[]
local function transitions_of(start)
  return list.join(start.present and start.present.results or list.NONE, start.results)
end

---@param checking roost.Checking
---@param premise roost.Premise
---@param broken roost.Verdict
---@param breach roost.Breach  in its smallest counterexample
---@return roost.Proposal[] repairs
---@return string? why  there is none
return function(checking, premise, broken, breach)
  local claiming = broken.case.claiming
  local result = claiming.start.result
  if not result.plan.profile:find("repairs") then
    return {}, ('the profile %s has no part "repairs" to offer any'):format(result.plan.profile.name)
  end
  local size = (#result.resources + #result.plan.nodes) * #claiming.start.results
  local present = claiming.start.present or claiming.start -- a repair is made now
  local singles = {}
  if claiming.expectation.claim == "single" then
    for _, name in ipairs(claiming.services) do
      singles[name] = true
    end
  end
  local search = {
    cluster = checking.cluster,
    premise = premise,
    premises = list.distinct(list.join({ premise }, checking.premises)),
    start = claiming.start,
    services = { [premise] = counts_of(claiming.start) },
    wanted = list.join({ claiming.expectation }, checking.held),
    suspects = { { expectation = claiming.expectation, key = scenarios.key(broken.smallest) } },
    singles = singles,
    harm_of = suggest.judge(present.first.plan),
    harms = {},
    tries = 0,
    most_tries = math.max(FEWEST_TRIES, EFFORT // size),
    whole_checks_left = MOST_WHOLE_CHECKS,
  }
  local found, is_complete = search_from(search, { changes = {}, case = broken.case, breach = breach })
  if premise.options.progress then
    premise.options.progress(search.tries, search.tries)
  end
  if found[1] then
    return list.map(found, function(changes)
      local repaired = assert(start_with(search, premise, changes))
      local effects = side_effects.between(transitions_of(search.start), transitions_of(repaired))
      return proposal(present.first.plan, changes, effects)
    end)
  elseif is_complete and search.harms[1] then
    local harms = table.move(list.distinct(search.harms), 1, MOST_HARMS, 1, {})
    return {}, ("none of the safe changes that Roost knows helps (%s)"):format(table.concat(harms, "; "))
  elseif is_complete then
    return {}, ("none of the changes that Roost knows helps, alone or up to %d together"):format(MOST_CHANGES)
  end
  return {}, ("the search was given up after %d sets of changes, so there may be one"):format(search.tries)
end
