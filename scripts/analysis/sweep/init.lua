--- Fails each node and each resource in turn, lets the cluster settle, and finds what does not come back.
local Cluster = require("roost.cluster")
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local cut_off = require("roost.analysis.cut_off")
local effects = require("roost.analysis.sweep.effects")
local engine = require("roost.analysis.check.engine")
local expect = require("roost.expect")
local fault = require("roost.fault")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local scenarios = require("roost.analysis.check.scenarios")
local survival = require("roost.analysis.check.survival")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local words = require("roost.words")

local sweep = {}

---@class roost.SweepOptions: roost.PlanOptions
---@field only? "nodes"|"resources"
---@field depth? integer  how many nodes fail together, at most
---@field by? string  a node attribute: the nodes with one value of it fail as one
---@field shortcuts? boolean  `false`: plan the whole cluster for every failure
---@field map? roost.Map  by default, one failure after the other in this process

---@class roost.Failure: roost.ScenarioLabel
---@field losses roost.Loss[]
---@field disturbed string[]  the services to which anything happens
---@field reduced string[]  those of them that are not lost, though some instances went with their node
---@field takeovers roost.Takeover[]
---@field fenced string[]
---@field quorum? boolean  afterwards, if the profile knows quorum
---@field settled boolean  false if the cluster was still changing when the sweep gave up on it
---@field stalls string[]  why some actions wait for ever

---@class roost.Sweep
---@field release string
---@field passed boolean  something was tested, all of it survives, and nothing is in doubt
---@field assumptions string[]  what else was assumed, in sentences
---@field settled boolean  false if the cluster does not come to rest even before any failure
---@field stalls string[]  why some actions wait for ever even then
---@field cut_off? roost.OtherSide  if the given events leave nodes alive that the cluster takes for dead
---@field doubles roost.ShownDouble[]  what runs twice, even once the cluster rests
---@field ended_doubles roost.ShownDouble[]  what runs twice only until then
---@field idle boolean  nothing runs, or only fence devices do
---@field stopped roost.Loss[]  what the pending changes and the given events stop
---@field untested roost.Loss[]  the services that could not be tested
---@field disabled string[]  the services that are not meant to run
---@field unpromotable string[]  those of promotable clones that are to have no promoted instance
---@field quorum? string  what was assumed of the votes, if the profile counts any
---@field at_rest boolean  false if the cluster had to settle first
---@field warnings (roost.Fault|string)[]
---@field unverified? string[]  as in the result before any failure
---@field resources string[]  the services that run before any failure
---@field failures roost.Failure[]
---@field findings roost.Failure[][]  the failures that do harm, in groups of equal harm
---@field later roost.LaterHarm[]

--- What is wrong at a time when the rules on dates read otherwise, and is not so now or at an earlier such time.
---@class roost.LaterHarm
---@field time string
---@field settled boolean
---@field stalls string[]
---@field stopped roost.Loss[]
---@field untested roost.Loss[]
---@field failures roost.Failure[]

---@param fencing roost.Fencing
---@return string
local function fenced_node(fencing)
  return fencing.node.name
end

---@param start roost.Start
---@param run roost.Run
---@param loss roost.Loss
---@return roost.Loss
local function explained(start, run, loss)
  return tree.with(loss, { reason = survival.reason(start, run, loss) }) --[[@as roost.Loss]]
end

--- The services that are to survive.
---@class roost.WantedServices
---@field names string[]
---@field positions table<string, integer>

--- If all ends as it was, a service can only be lost without the cluster's noticing.
---@param tested roost.WantedServices
---@param run roost.Run
---@return string[]
local function at_risk(tested, run)
  if not run.restarted then
    return tested.names
  end
  local names = list.filter(list.sorted_keys(run.unnoticed), function(name)
    return tested.positions[name]
  end)
  table.sort(names, function(a, b)
    return tested.positions[a] < tested.positions[b]
  end)
  return names
end

---@param start roost.Start
---@param tested roost.WantedServices
---@param scenario roost.NamedScenario
---@param run roost.Run
---@return roost.Failure
local function failure_of(start, tested, scenario, run)
  local fenced, losses, is_lost = {}, {}, {}
  for _, result in ipairs(run.results) do
    list.append(fenced, list.map(result.fenced, fenced_node))
  end
  for _, name in ipairs(at_risk(tested, run)) do
    local verdict, loss = survival.of(start, run, name)
    if loss and verdict == "lost" then
      table.insert(losses, explained(start, run, loss))
      is_lost[name] = true
    end
  end
  local shrunk = effects.shrunk(start, run)

  local failure = scenarios.label(scenario) --[[@as roost.Failure]]
  failure.losses = losses
  failure.disturbed = list.distinct(list.join(effects.changed(run), shrunk))
  failure.reduced = list.filter(shrunk, function(name)
    return not is_lost[name]
  end)
  failure.takeovers = effects.takeovers(start, run)
  failure.fenced = list.distinct(fenced)
  failure.quorum = run.result.quorum
  failure.settled = run.settled
  failure.stalls = follow.stalls(run)
  return failure
end

--- A text that two failures share if they do the same harm. It is empty if they do none.
---@param failure roost.Failure
---@return string
function sweep.signature(failure)
  local parts = {}
  for i, loss in ipairs(failure.losses) do
    parts[i] = ("%s %s %d"):format(loss.resource, loss.state, loss.after)
  end
  table.sort(parts)
  if not failure.settled then
    table.insert(parts, "restless")
  end
  list.append(parts, failure.stalls)
  return table.concat(parts, "\n")
end

---@param failures roost.Failure[]
---@return roost.Failure[][]
local function grouped(failures)
  local groups, by_signature = {}, {}
  for _, failure in ipairs(failures) do
    local signature = sweep.signature(failure)
    if signature ~= "" then
      if not by_signature[signature] then
        by_signature[signature] = {}
        table.insert(groups, by_signature[signature])
      end
      table.insert(by_signature[signature], failure)
    end
  end
  return groups
end

--- The types of the options that a sweep has besides a plan's.
local OPTIONS = { only = "string", depth = "number", by = "string", shortcuts = "boolean", map = "function" }

---@param value any
---@param least integer
---@param what string
local function check_count(value, least, what)
  if value and (math.tointeger(value) or least - 1) < least then
    fault.raise("usage", ("%s must be a whole number from %d up, not %s"):format(what, least, value))
  end
end

---@param cluster any
---@param options any
local function check_call(cluster, options)
  if not Cluster.is(cluster) then
    expect.refuse("the first argument of sweep.run", "a cluster", cluster)
  end
  expect.options(options, tree.with(PLAN_OPTIONS, OPTIONS), "sweep.run")
  check_count(options.depth, 1, "the depth of a sweep")
  if options.only and options.only ~= "nodes" and options.only ~= "resources" then
    fault.raise("usage", ('a sweep is only of "nodes" or of "resources", not of "%s"'):format(options.only))
  end
end

---@param options roost.SweepOptions
---@return roost.After
local function after_of(options)
  local after = {}
  if options.only ~= "resources" then
    after.nodes = options.depth or 1
    after.by = options.by
  end
  if options.only ~= "nodes" then
    after.resources = 1
  end
  return after
end

--- All that can be said before any failure.
---@param start roost.Start
---@return roost.Sweep
local function before_any_failure(start)
  local plan = start.first.plan
  local answer = {
    release = plan.profile.name,
    quorum = start.votes and start.votes.assumption(plan),
    assumptions = start.assumptions,
    at_rest = start.was_at_rest,
    settled = start.settled,
    stalls = follow.stalls(start),
    cut_off = cut_off(start.result),
    doubles = start.doubles,
    ended_doubles = start.ended_doubles,
    warnings = list.join(plan.warnings, require("roost.result").caveats(start.first.unverified)),
    unverified = start.first.unverified,
    idle = true,
    resources = {},
    stopped = {},
    untested = {},
    disabled = {},
    unpromotable = {},
  } ---@type any
  for _, name in ipairs(start.names) do
    local service = start.services[name]
    if survival.is_wanted(start, name) then
      local verdict, loss = survival.of(start, start, name)
      if loss then
        table.insert(verdict == "lost" and answer.stopped or answer.untested, explained(start, start, loss))
      end
      if service.running > 0 then
        table.insert(answer.resources, name)
        answer.idle = answer.idle and service.fates[1].resource.is_fence_device == true
      end
      if service.fates[1].promoted_max == 0 and service.promoted == 0 then
        table.insert(answer.unpromotable, name)
      end
    elseif service.fates[1].disabled then
      table.insert(answer.disabled, name)
    end
  end
  for _, discarded in ipairs(start.discarded) do
    local loss = { resource = discarded.name, state = "untested", before = 0, after = 0, reason = discarded.reason }
    table.insert(answer.untested, loss)
  end
  return answer
end

--- Whether a sweep can vouch for its failures: there was something to test, all was well before, and no rule on
--- dates brings more harm.
---@param answer roost.Sweep
---@return boolean
function sweep.has_sound_start(answer)
  if answer.stopped[1] or answer.untested[1] or answer.stalls[1] or answer.later[1] or answer.doubles[1] then
    return false
  elseif answer.cut_off and answer.cut_off.is_harmful then
    return false
  end
  return answer.settled and not answer.idle and answer.failures[1] ~= nil
end

--- The sweep at one time, without its verdict.
---@param start roost.Start
---@param options roost.SweepOptions
---@return roost.Sweep
function sweep.once(start, options)
  start.explains_losses = start.takes_shortcuts
  local answer = before_any_failure(start)
  answer.assumptions = list.join(answer.assumptions, scenarios.assumptions(start, after_of(options).by))
  local wanted = { names = {}, positions = {} }
  for position, name in ipairs(start.names) do
    if survival.is_wanted(start, name) then
      table.insert(wanted.names, name)
      wanted.positions[name] = position
    end
  end
  local every_service_survives = {
    scenarios = scenarios.of(start, after_of(options)),
    end_suffices = true,
    judge = function(endings, scenario)
      return failure_of(start, wanted, scenario, endings[1][1].run)
    end,
  }
  answer.failures = engine.run(start, { every_service_survives }, options.map)[1]
  return answer
end

--- The harm in a sweep that has not been told yet. Nothing if there is none.
---@param answer roost.Sweep
---@param is_told table<string, true>  it is added to
---@return table?
local function news_in(answer, is_told)
  local has_news = false
  local function is_new(...)
    local key = table.concat({ ... }, "\n")
    local was_told = is_told[key]
    is_told[key] = true
    has_news = has_news or not was_told
    return not was_told
  end
  local function is_new_loss(loss)
    return is_new("service", loss.resource)
  end
  local news = {
    settled = answer.settled or not is_new("restless"),
    stalls = list.filter(answer.stalls, is_new),
    stopped = list.filter(answer.stopped, is_new_loss),
    untested = list.filter(answer.untested, is_new_loss),
    failures = list.filter(answer.failures, function(failure)
      local harm = sweep.signature(failure)
      return harm ~= "" and is_new(failure.kind, failure.resource or failure.name, harm)
    end),
  }
  return has_news and news or nil
end

--- What the sweep at a later time assumes, and what it leaves out that is tested now.
---@param present roost.Sweep
---@param later roost.Sweep
---@return string[]
local function grounds_of(present, later)
  local sentences = list.join(later.assumptions, list.NONE)
  local function add(field, text)
    local names = list.filter(later[field], function(name)
      return not list.find(present[field], name)
    end)
    if names[1] then
      table.insert(sentences, text:format(words.list(names)))
    end
  end
  add("disabled", "Disabled, and so not tested: %s.")
  add("unpromotable", "Promotion is switched off, and so not tested: %s.")
  return sentences
end

---@param cluster roost.Cluster
---@param options? roost.SweepOptions
---@return roost.Sweep
function sweep.run(cluster, options)
  if options == nil then
    options = {}
  end
  check_call(cluster, options)
  local start = follow.start(cluster, options)
  local answer, later = sweep.once(start, options), times.after(start)
  answer.findings = grouped(answer.failures)

  local is_told, later_grounds = {}, {}
  news_in(answer, is_told)
  answer.later = list.map(later, function(time)
    local at_time = sweep.once(times.start(start, time), options)
    table.insert(later_grounds, { time = time, sentences = grounds_of(answer, at_time) })
    local news = news_in(at_time, is_told)
    return news and tree.with(news, { time = time.text })
  end)
  list.append(answer.assumptions, { times.assumption(later) })
  list.append(answer.assumptions, times.later_assumptions(start, answer.assumptions, later_grounds))
  answer.passed = sweep.has_sound_start(answer) and not answer.findings[1]
  return answer
end

return sweep
