--- Fails each node and each resource in turn, lets the cluster settle, and finds what does not come back.
local Cluster = require("roost.cluster")
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local engine = require("roost.analysis.check.engine")
local expect = require("roost.expect")
local fault = require("roost.fault")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local scenarios = require("roost.analysis.check.scenarios")
local survival = require("roost.analysis.check.survival")
local tree = require("roost.tree")

local sweep = {}

---@class roost.SweepOptions: roost.PlanOptions
---@field only? "nodes"|"resources"
---@field depth? integer  how many nodes fail together, at most
---@field by? string  a node attribute: the nodes with one value of it fail as one
---@field map? roost.Map  by default, one failure after the other in this process

---@class roost.Failure: roost.Candidate
---@field losses roost.Loss[]
---@field disturbed string[]  the services to which anything happens
---@field fenced string[]
---@field quorum? boolean  afterwards, if the profile knows quorum
---@field settled boolean  false if the cluster was still changing when the sweep gave up on it

---@class roost.Sweep
---@field release string
---@field quorum? string  what was assumed of the votes, if the profile counts any
---@field at_rest boolean  false if the cluster had to settle first
---@field warnings roost.Fault[]
---@field resources string[]  the services that run before any failure
---@field failures roost.Failure[]
---@field findings roost.Failure[][]  the failures with losses, in groups of equal losses

---@param fate roost.Fate
---@return string?
local function disturbed_service(fate)
  return fate.change and fate.service
end

---@param fencing roost.Fencing
---@return string
local function fenced_node(fencing)
  return fencing.node.name
end

---@param start roost.Start
---@param tested string[]  the services
---@param scenario roost.NamedScenario
---@param run roost.Run
---@return roost.Failure
local function failure_of(start, tested, scenario, run)
  local disturbed, fenced, losses = {}, {}, {}
  for _, result in ipairs(run.results) do
    list.append(disturbed, list.map(result.resources, disturbed_service))
    list.append(fenced, list.map(result.fenced, fenced_node))
  end
  for _, name in ipairs(tested) do
    local _, loss = survival.of(start, run, name)
    if loss then
      loss.reason = survival.reason(start, run, loss)
      table.insert(losses, loss)
    end
  end

  local failure = scenarios.candidate(scenario) --[[@as roost.Failure]]
  failure.losses = losses
  failure.disturbed = list.distinct(disturbed)
  failure.fenced = list.distinct(fenced)
  failure.quorum = run.result.quorum
  failure.settled = run.settled
  return failure
end

--- A text that two failures share if they lose the same.
---@param failure roost.Failure
---@return string
function sweep.signature(failure)
  local parts = {}
  for i, loss in ipairs(failure.losses) do
    parts[i] = ("%s %s %d"):format(loss.resource, loss.state, loss.after)
  end
  table.sort(parts)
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
local OPTIONS = { only = "string", depth = "number", by = "string", map = "function" }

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

---@param cluster roost.Cluster
---@param options? roost.SweepOptions
---@return roost.Sweep
function sweep.run(cluster, options)
  if options == nil then
    options = {}
  end
  check_call(cluster, options)
  local start = follow.start(cluster, options)
  local tested = list.filter(start.names, function(name)
    return survival.is_wanted(start, name) and survival.of(start, start, name) == "survives"
  end)
  local every_service_survives = {
    scenarios = scenarios.of(start, after_of(options)),
    judge = function(endings, scenario)
      return failure_of(start, tested, scenario, endings[1][1].run)
    end,
  }
  local failures = engine.run(start, { every_service_survives }, options.map)[1]
  return {
    release = start.first.plan.profile.name,
    quorum = start.votes and start.votes.assumption(start.first.plan),
    at_rest = start.result == start.first,
    warnings = start.first.plan.warnings,
    resources = tested,
    failures = failures,
    findings = grouped(failures),
  }
end

return sweep
