--- Shows that expectations hold after every failure that they name, or finds the smallest one that breaks them.
local Cluster = require("roost.cluster")
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local expect = require("roost.expect")
local expectations = require("roost.analysis.check.expectations")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local scenarios = require("roost.analysis.check.scenarios")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local verdicts = require("roost.analysis.check.verdicts")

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

---@param cluster roost.Cluster
---@param options roost.CheckOptions
---@param verdict roost.Verdict
---@param held roost.Expectation[]
---@return roost.Checked
local function checked(cluster, options, verdict, held)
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
  result.reason = breach.tell()
  result.counterexample = tree.with(scenarios.label(scenario), {
    others = scenario.others,
    replays = list.map(breach.sides, function(side)
      return replay_of(case.claiming.start, side, options, breach.verb or "place")
    end),
  })
  if verdict.verdict == "broken" and options.repairs ~= false then
    result.repairs, result.no_repair = require("roost.analysis.check.repairs")(cluster, options, verdict, breach, held)
  end
  return result
end

---@param cluster roost.Cluster
---@param expected roost.Expectation[]
---@param options roost.CheckOptions
---@return roost.Start
---@return roost.Verdict[]
local function verdicts_on(cluster, expected, options)
  local start = follow.start(cluster, options)
  local cases = list.map(expected, function(expectation)
    return verdicts.case(expectation, start)
  end)
  return start, verdicts.of(start, cases, options.map)
end

---@param verdict roost.Verdict
---@return roost.Expectation?
local function held_expectation(verdict)
  if verdict.verdict == "holds" then
    return verdict.case.claiming.expectation
  end
end

--- These say where things run, and so can hold by a mere tie.
local CAN_HOLD_BY_A_TIE = { apart = true, together = true, holds = true }

--- Another way in which the same input can turn out.
---@class roost.Circumstance
---@field options roost.CheckOptions
---@field clause string  to end a reason with
---@field time? string
---@field breaks_a_tie? boolean

--- Each alternative to the assumptions, each later time, and each of those at each of these.
---@param start roost.Start
---@param options roost.CheckOptions
---@param later roost.OtherTime[]
---@return roost.Circumstance[]
local function circumstances(start, options, later)
  local plan, found = start.first.plan, {}
  local blind_spots = plan.profile:find("blind_spots") ---@type roost.BlindSpots?
  local alternatives = blind_spots and blind_spots.alternatives and blind_spots.alternatives(plan)
  local function add_alternatives(base)
    for _, alternative in ipairs(alternatives or list.NONE) do
      local events = list.join(alternative.events, options.events or list.NONE)
      table.insert(found, {
        options = tree.with(base.options, { events = events }),
        clause = ("%s, if %s"):format(base.clause, alternative.condition),
        time = base.time,
        breaks_a_tie = true,
      })
    end
  end
  add_alternatives({ options = options, clause = "" })
  for _, time in ipairs(later) do
    local options_then = tree.with(options, { now = time.now, present = start })
    local circumstance = { options = options_then, clause = ", at " .. time.text, time = time.text }
    table.insert(found, circumstance)
    add_alternatives(circumstance)
  end
  return found
end

--- Tries what holds in another circumstance, and replaces the results that do not stand that.
---@param cluster roost.Cluster
---@param circumstance roost.Circumstance
---@param expected roost.Expectation[]
---@param results roost.Checked[]  one for each
local function try_again(cluster, circumstance, expected, results)
  local held, doubtful = {}, {}
  for number, expectation in ipairs(expected) do
    if results[number].holds then
      local may_differ = CAN_HOLD_BY_A_TIE[expectation.claim] or not circumstance.breaks_a_tie
      table.insert(may_differ and doubtful or held, expectation)
    end
  end
  if not doubtful[1] then
    return
  end
  local _, found = verdicts_on(cluster, doubtful, circumstance.options)
  list.append(held, list.map(found, held_expectation))
  for i, verdict in ipairs(found) do
    if verdict.verdict ~= "holds" then
      local result = checked(cluster, circumstance.options, verdict, held)
      result.reason = result.reason .. circumstance.clause
      for _, replay in ipairs(result.counterexample and result.counterexample.replays or list.NONE) do
        replay.now = circumstance.time
      end
      results[list.find(expected, doubtful[i])] = result
    end
  end
end

---@param start roost.Start
---@param expected roost.Expectation[]
---@param later roost.OtherTime[]
---@return string[]
local function assumptions_of(start, expected, later)
  local sentences = list.join(start.assumptions, { times.assumption(later) })
  for _, expectation in ipairs(expected) do
    list.append(sentences, scenarios.assumptions(start, expectation.after.by))
  end
  list.append(sentences, { start.votes and start.votes.assumption(start.first.plan) })
  return list.distinct(sentences)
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

  local start, found = verdicts_on(cluster, expected, options)
  local held = list.map(found, held_expectation)
  local results = list.map(found, function(verdict)
    return checked(cluster, options, verdict, held)
  end)
  local later = times.after(start)
  for _, circumstance in ipairs(circumstances(start, options, later)) do
    try_again(cluster, circumstance, expected, results)
  end
  return {
    release = start.first.plan.profile.name,
    assumptions = assumptions_of(start, expected, later),
    warnings = list.join(start.first.plan.warnings, require("roost.result").caveats(start.first.unverified)),
    unverified = start.first.unverified,
    results = results,
  }
end

return check
