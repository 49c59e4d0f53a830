--- Follows a cluster from one transition to the next until it rests: first as it is given, and then after a failure.
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local list = require("roost.list")
local services = require("roost.analysis.services")
local tree = require("roost.tree")

local follow = {}

local MOST_TRANSITIONS = 8

---@class roost.Scenario
---@field events roost.Event[]
---@field dead? string[]  the nodes that the events take out of the cluster

---@class roost.Run
---@field results roost.Result[]  one for each transition
---@field result roost.Result  the last of them
---@field settled boolean  false if the cluster was still changing when it was given up on
---@field dead table<string, true>  the nodes that were failed
---@field services table<string, roost.Service>  as they are at the end

--- The run that brings a cluster to rest before any failure.
---@class roost.Start: roost.Run
---@field first roost.Result  of the cluster as it was given, with the caller's events
---@field names string[]  of all services, in the order of the resources
---@field options roost.PlanOptions  for every later plan
---@field votes? roost.Votes

---@param result roost.Result
---@return boolean
local function is_at_rest(result)
  for _, fate in ipairs(result.resources) do
    if fate.change then
      return false
    end
  end
  for _, fencing in ipairs(result.fenced) do
    if not fencing.repeated then -- a remote node that stays lost can be fenced in every transition
      return false
    end
  end
  return true
end

--- The next transition.
---@param start roost.Start
---@param result roost.Result
---@return roost.Result
local function after(start, result)
  local cluster = result.plan.profile:part("next_status")(result)
  return cluster:plan(start.options):outcome()
end

---@param start roost.Start
---@param result roost.Result  of the first transition
---@param dead table<string, true>
---@return roost.Run
local function run_from(start, result, dead)
  local results = { result }
  while not is_at_rest(result) and #results < MOST_TRANSITIONS do
    result = after(start, result)
    table.insert(results, result)
  end
  local _, named = services.of(result)
  return { results = results, result = result, settled = is_at_rest(result), dead = dead, services = named }
end

--- The cluster at rest before any failure.
---@param cluster roost.Cluster
---@param options roost.SweepOptions
---@return roost.Start
function follow.start(cluster, options)
  local plan_options = {}
  for name in pairs(PLAN_OPTIONS) do
    plan_options[name] = options[name]
  end
  plan_options.votes = options.votes or {} -- so they are counted even if the cluster was read as crm_simulate reads it
  local plan = cluster:plan(plan_options)
  local start = {
    first = plan:outcome(),
    options = tree.with(plan_options, { events = false, observer = false, journal = false }),
    votes = plan.profile:find("votes"),
  } ---@type any
  start = tree.with(start, run_from(start, start.first, {}))
  start.names = list.map(services.of(start.result), function(service)
    return service.name
  end)
  return start
end

--- All that a cluster at rest does after a scenario.
---@param start roost.Start
---@param scenario roost.Scenario
---@return roost.Run
function follow.failure(start, scenario)
  local plan, dead = start.result.plan, {}
  for _, name in ipairs(scenario.dead or list.NONE) do
    dead[name] = true
  end
  return run_from(start, plan.cluster:plan(tree.with(start.options, { events = scenario.events })):outcome(), dead)
end

---@type table<roost.Run, roost.Result>
local journalled = setmetatable({}, { __mode = "k" })

--- The last transition of a run again, with the journal that an explanation needs.
---@param start roost.Start
---@param run roost.Run
---@return roost.Result
function follow.with_journal(start, run)
  if run.result.plan.journal then
    return run.result
  end
  if not journalled[run] then
    journalled[run] = run.result.plan.cluster:plan(tree.with(start.options, { journal = true })):outcome()
  end
  return journalled[run]
end

return follow
