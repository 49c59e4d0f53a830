--- Shows that expectations hold after every failure that they name, or finds the smallest one that breaks them.
local Cluster = require("roost.cluster")
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local expect = require("roost.expect")
local expectations = require("roost.analysis.check.expectations")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local premises = require("roost.analysis.check.premises")
local scenarios = require("roost.analysis.check.scenarios")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local verdicts = require("roost.analysis.check.verdicts")
local words = require("roost.words")

local check = {}

--- Is told how far some work has come. At its end, however early that is, the two are equal.
---@alias roost.Progress fun(done: integer, count: integer)

---@class roost.CheckOptions: roost.PlanOptions
---@field repairs? boolean  `false`: look for none
---@field shortcuts? boolean  `false`: plan the whole cluster in every scenario
---@field map? roost.Map
---@field progress? roost.Progress  of the search for repairs

--- How to see what a counterexample does to the cluster, or to one side of a split.
---@class roost.Replay
---@field verb "place"|"actions"|"sweep"
---@field events roost.Event[]  to plan the cluster with. They begin with the caller's own
---@field nodes? string[]  of the side
---@field now? string  the time to plan it at, if the expectation holds now

---@class roost.Counterexample: roost.ScenarioLabel
---@field others? string[]  the other side of a split
---@field replays roost.Replay[]

---@class roost.Checked
---@field name string
---@field holds boolean
---@field verdict "holds"|"broken"|"untested"
---@field scenarios integer  with the cluster as it is
---@field failing integer
---@field reason? string
---@field counterexample? roost.Counterexample
---@field repairs? roost.Proposal[]
---@field no_repair? string  why there is none

---@class roost.CheckReport
---@field release string
---@field assumptions string[]
---@field warnings (roost.Fault|string)[]
---@field unverified? string[]  as in the result before any failure
---@field results roost.Checked[]

local OPTIONS =
  tree.with(PLAN_OPTIONS, { repairs = "boolean", shortcuts = "boolean", map = "function", progress = "function" })

--- The lists that `check.read` has given.
---@type table<table, true>
local is_read = setmetatable({}, { __mode = "k" })

--- The expectations in a file of Lua or JSON.
---@param path string
---@param options? { trust?: boolean }
---@return roost.Expectation[]
function check.read(path, options)
  expect.type(path, "string", "the path for check.read")
  expect.options(options, { trust = "boolean" }, "check.read")
  local all = expectations.of(expectations.load(path, options and options.trust))
  is_read[all] = true
  return all
end

---@param events roost.Event[]
---@param transitions integer
local function let_pass(events, transitions)
  for _ = 1, transitions do
    table.insert(events, "then")
  end
end

--- The last transition of a run at rest does nothing, so it is the one before that shows where things go. The time
--- is spent in the first. A sweep makes its own failures.
---@param start roost.Start
---@param side roost.ClusterSide
---@param options roost.CheckOptions
---@param verb "place"|"actions"|"sweep"
---@return roost.Replay
local function replay_of(start, side, options, verb)
  local events = list.join(options.events or list.NONE, list.NONE)
  if side.run ~= start and verb ~= "sweep" then
    let_pass(events, math.max(#start.results - 1, events[1] and 1 or 0))
    list.append(events, side.events)
  end
  if verb == "place" then
    let_pass(events, #side.run.results - 2)
  end
  return { verb = verb, events = events, nodes = side.nodes }
end

--- Where both sides of a split die, the actions of each show how it fences the other.
---@param start roost.Start
---@param breach roost.Breach
---@param premise roost.Premise
---@return roost.Replay[]
local function replays_of(start, breach, premise)
  local ending = breach.sides --[[@as roost.Ending]]
  local verb = breach.verb or "place"
  if ending.killed then
    verb = "actions"
  end
  return list.map(ending.killed or breach.sides, function(side)
    return tree.with(replay_of(start, side, premise.options, verb), { now = premise.time and premise.time.text })
  end)
end

--- The cluster that is checked, and what a repair has to respect.
---@class roost.Checking
---@field cluster roost.Cluster
---@field premises roost.Premise[]  the first is what is assumed now
---@field held roost.Expectation[]  under all of them
---@field later_grounds roost.LaterGrounds[]  of each later time that was tried

--- A command plans the input at one time throughout, so the cluster need not come to rest as it does now. There is a
--- replay only if it still has the same counterexample.
---@param cluster roost.Cluster
---@param premise roost.Premise  with a time
---@param verdict roost.Verdict
---@return roost.Replay[]
local function later_replays_of(cluster, premise, verdict)
  local start = verdict.case.claiming.start
  start = follow.start(cluster, tree.with(premise.options, { now = premise.time.now, present = start.present }))
  local again = verdicts.of(start, verdicts.cases({ verdict.case.claiming.expectation }, start), premise.options.map)[1]
  local is_same = again.smallest and scenarios.key(again.smallest) == scenarios.key(verdict.smallest)
  local breach = is_same and verdicts.breach(again.case, again.smallest)
  return breach and replays_of(start, breach, premise) or {}
end

---@param checking roost.Checking
---@param premise roost.Premise  under which the verdict was found
---@param verdict roost.Verdict
---@return roost.Checked
local function checked(checking, premise, verdict)
  local case, scenario = verdict.case, verdict.smallest
  local result = {
    name = case.claiming.expectation.name,
    holds = verdict.verdict == "holds",
    verdict = verdict.verdict,
    scenarios = #case.scenarios,
    failing = verdict.failing,
  }
  if result.holds then
    return result
  end
  result.repairs = {}
  if not scenario then
    result.reason = ("after.%s names no scenario in this cluster"):format(case.empty)
    return result
  end

  local breach = verdicts.breach(case, scenario)
  if not breach then -- only a function of the user's can answer differently the second time
    local expectation = case.claiming.expectation
    error(
      require("roost.fault").new("script", expectation.path .. " does not always give one answer", expectation.file)
    )
  end
  local time = premise.time and premise.time.text
  result.reason = words.join(", if ", words.join(", at ", breach.tell(), time), premise.condition)
  local replays
  if time then
    replays = later_replays_of(checking.cluster, premise, verdict)
  else
    replays = replays_of(case.claiming.start, breach, premise)
  end
  result.counterexample = tree.with(scenarios.label(scenario), { others = scenario.others, replays = replays })
  if verdict.verdict == "broken" and premise.options.repairs ~= false then
    result.repairs, result.no_repair = require("roost.analysis.check.repairs")(checking, premise, verdict, breach)
  end
  return result
end

--- What is assumed at one time, apart from the votes.
---@param start roost.Start
---@param expected roost.Expectation[]
---@return string[]
local function assumptions_at(start, expected)
  local sentences = list.join(start.assumptions, list.NONE)
  for _, expectation in ipairs(expected) do
    list.append(sentences, scenarios.assumptions(start, expectation.after.by))
  end
  return list.distinct(sentences)
end

--- The verdict on each expectation, and the first premise under which it does not hold.
---@param checking roost.Checking  gets its `held` and its `later_grounds`
---@param start roost.Start  under the first premise
---@param expected roost.Expectation[]
---@return table<roost.Expectation, { premise: roost.Premise, verdict: roost.Verdict }>
local function findings_of(checking, start, expected)
  local findings = {}
  checking.held = expected
  checking.later_grounds = {}
  for number, premise in ipairs(checking.premises) do
    local at_stake = premises.at_stake(premise, checking.held)
    if at_stake[1] then
      local its_start = number == 1 and start or premises.start(checking.cluster, premise)
      if premise.time and not premise.condition then
        table.insert(checking.later_grounds, { time = premise.time, sentences = assumptions_at(its_start, at_stake) })
      end
      for i, verdict in ipairs(verdicts.of(its_start, verdicts.cases(at_stake, its_start), premise.options.map)) do
        if number == 1 or verdict.verdict ~= "holds" then
          findings[at_stake[i]] = { premise = premise, verdict = verdict }
        end
      end
    end
    checking.held = list.filter(checking.held, function(expectation)
      return findings[expectation].verdict.verdict == "holds"
    end)
  end
  return findings
end

---@param cluster roost.Cluster
---@param expected table[]  as they stand in a file, or what `check.read` gives
---@param options? roost.CheckOptions
---@return roost.CheckReport
function check.run(cluster, expected, options)
  if not Cluster.is(cluster) then
    expect.refuse("the first argument of check.run", "a cluster", cluster)
  end
  expect.options(options, OPTIONS, "check.run")
  options = options or {}
  if not is_read[expected] then
    expected = expectations.of(expected)
  end

  local start = follow.start(cluster, options)
  local later = times.after(start)
  local checking = { cluster = cluster, premises = premises.all(start, options, later) }
  local findings = findings_of(checking, start, expected)
  local results = list.map(expected, function(expectation)
    return checked(checking, findings[expectation].premise, findings[expectation].verdict)
  end)
  local assumptions = assumptions_at(start, expected)
  list.append(assumptions, { times.assumption(later) })
  list.append(assumptions, times.later_assumptions(start, assumptions, checking.later_grounds))
  list.append(assumptions, { start.votes and start.votes.assumption(start.first.plan) })
  return {
    release = start.first.plan.profile.name,
    assumptions = assumptions,
    warnings = list.join(start.first.plan.warnings, require("roost.result").caveats(start.first.unverified)),
    unverified = start.first.unverified,
    results = results,
  }
end

return check
