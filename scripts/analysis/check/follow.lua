--- Follows a cluster from one transition to the next until it rests: first as it is given, and then after a failure.
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local doubles = require("roost.analysis.doubles")
local list = require("roost.list")
local refusal = require("roost.analysis.refusal")
local services = require("roost.analysis.services")
local stalls_of = require("roost.analysis.stalls")
local tree = require("roost.tree")
local without_unnoticed = require("roost.analysis.check.unnoticed")

local follow = {}

local MOST_TRANSITIONS = 12
local IS_DRAINED = { standby = true, ["shutting down"] = true }

---@class roost.Scenario
---@field events roost.Event[]
---@field dead? string[]  the nodes that the events take out of the cluster

---@class roost.Run
---@field results roost.Result[]  one for each transition
---@field result roost.Result  the last of them
---@field settled boolean  false if the cluster was still changing when it was given up on
---@field dead table<string, true>  the nodes that were failed
---@field gone table<string, true>  the nodes that are out of the cluster at the end, or are to run nothing
---@field unnoticed roost.Unnoticed
---@field services table<string, roost.Service>  as they are at the end
---@field restarted? roost.Fate[]  if all is known to end as it was. The transitions have then not been planned
---@field is_abridged? boolean  its plans lack the resources that the failure cannot reach

--- The run that brings a cluster to rest before any failure.
---@class roost.Start: roost.Run
---@field first roost.Result  of the cluster as it was given, with the caller's events
---@field was_at_rest boolean  it had no changes pending
---@field names string[]  of all services, in the order of the resources
---@field input roost.Plan  of the cluster before the caller's events
---@field given table<string, roost.Instance[]>  what each service has running in the input, before those events
---@field present? roost.Start  the same cluster now, if this is at a later time. What runs now is then what is given
---@field blind table<string, string>  by id, why the fate of a primitive hangs on what the input cannot show
---@field discarded roost.Discarded[]
---@field refusal? string  why the real scheduler would not read the input at all
---@field doubles roost.ShownDouble[]  what still runs twice at rest
---@field ended_doubles roost.ShownDouble[]  what runs twice as it is given, until the cluster has reacted
---@field assumptions string[]  in sentences, apart from the votes
---@field doubts table<string, roost.Loss|false>  kept by `survival.of`
---@field options roost.PlanOptions  for every later plan
---@field votes? roost.Votes
---@field explains_losses? boolean  the caller will ask for the reason of every loss
---@field takes_shortcuts boolean
---@field shortcuts? roost.Shortcuts  once they have been asked for

---@param result roost.Result
---@return boolean
local function is_at_rest(result)
  for _, fate in ipairs(result.resources) do
    if fate.change or fate.under_way then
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

---@param result roost.Result
---@return table<string, true>
local function gone_nodes(result)
  local gone = {}
  for _, node in ipairs(result.plan.nodes) do
    local fate = result.nodes[node]
    if fate.absent or IS_DRAINED[fate.state] then
      gone[node.name] = true
    end
  end
  return gone
end

--- Whether a transition stops something for which no other instance can stand in, and that will have to be explained.
--- To keep the journal of the next one then saves planning it again.
---@param start roost.Start
---@param result roost.Result
---@return boolean?
local function calls_for_journal(start, result)
  return start.explains_losses
    and list.any(result.resources, function(fate)
      return fate.change == "stop" and not fate.anonymous
    end)
end

--- The next transition.
---@param start roost.Start
---@param result roost.Result
---@return roost.Result
local function after(start, result)
  local cluster = result.plan.profile:part("next_status")(result)
  return cluster:plan(tree.with(start.options, { journal = calls_for_journal(start, result) })):outcome()
end

--- Adds transitions until the last one changes nothing.
---@param start roost.Start
---@param results roost.Result[]
---@return roost.Result[] results
local function until_rest(start, results)
  while not is_at_rest(results[#results]) and #results < MOST_TRANSITIONS do
    table.insert(results, after(start, results[#results]))
  end
  return results
end

--- Probes and monitors are seen to before any failure, or else every scenario would have them to do.
---@param start roost.Start
---@return roost.Result[]
local function transitions_before_failures(start)
  local results = until_rest(start, { start.first })
  local last = results[#results]
  if last.has_chores and is_at_rest(last) then
    table.insert(results, after(start, last))
  end
  return until_rest(start, results)
end

---@param results roost.Result[]
---@param dead table<string, true>
---@param unnoticed roost.Unnoticed
---@return roost.Run
local function run_of(results, dead, unnoticed)
  local result = results[#results]
  local _, named = services.of(result)
  return {
    results = results,
    result = result,
    settled = is_at_rest(result),
    dead = dead,
    gone = gone_nodes(result),
    unnoticed = unnoticed,
    services = named,
  }
end

--- The cluster of a plan at rest. That is enough for following failures, though not for judging them.
---@param plan roost.Plan  of a real cluster
---@return roost.Start
function follow.rest(plan)
  local start = {
    first = plan:outcome(),
    options = tree.with(plan.options, { events = false, observer = false, journal = false }),
    votes = plan.profile:find("votes"),
    blind = {},
    discarded = {},
    doubles = {},
    ended_doubles = {},
    assumptions = {},
    doubts = {},
    takes_shortcuts = true,
  } ---@type any
  -- In this order, a `settled` that is false stays.
  start = tree.with(run_of(transitions_before_failures(start), {}, {}), start) --[[@as roost.Start]]
  start.was_at_rest = not list.any(start.results, function(result)
    return not is_at_rest(result)
  end)
  start.names = list.map(services.of(start.result), function(service)
    return service.name
  end)
  return start
end

--- The cluster at rest before any failure, with what was given and what is in doubt.
---@param cluster roost.Cluster
---@param options roost.PlanOptions|{ shortcuts?: boolean, present?: roost.Start }
---@return roost.Start
function follow.start(cluster, options)
  local plan_options = {}
  for name in pairs(PLAN_OPTIONS) do
    plan_options[name] = options[name]
  end
  cluster = cluster:as_real()
  local plan = cluster:plan(plan_options)
  local start = follow.rest(plan)
  start.present = options.present
  start.takes_shortcuts = options.shortcuts ~= false
  local given = start.first
  if plan.before_events then
    given = cluster:plan(start.options):outcome()
  end
  start.input = given.plan
  start.given = services.before(options.present and options.present.result or given)
  local blind_spots = plan.profile:find("blind_spots") ---@type roost.BlindSpots?
  if blind_spots then
    start.blind = blind_spots.primitives(given.plan, plan)
    start.assumptions = blind_spots.assumptions(plan)
    start.discarded = blind_spots.discarded and blind_spots.discarded(plan) or {}
  end
  start.refusal = refusal(plan)
  start.doubles = doubles.of(start.result)
  if not start.was_at_rest then
    start.ended_doubles = doubles.ended(start.first, start.doubles)
  end
  return start
end

---@param start roost.Start
---@return roost.Shortcuts
local function shortcuts_of(start)
  if not start.shortcuts then
    local recovery = start.result.plan.profile:find("recovery") ---@type roost.Recovery?
    start.shortcuts = recovery and recovery(start.result, start.options) or {}
  end
  return start.shortcuts
end

--- What some events restart, if the profile can show cheaply that they do no more.
---@param start roost.Start
---@param events roost.Event[]
---@return roost.Fate[]?
local function restarted_by(start, events)
  if not events[1] then
    return {}
  elseif not events[1].fail then
    return nil
  end
  local recover = shortcuts_of(start).recover
  return recover and recover(events)
end

---@param event roost.Event
---@return boolean
local function is_no_loss(event)
  return not event.lose
end

--- The transitions after the loss of some nodes, if the profile can leave out what that does not reach.
---@param start roost.Start
---@param events roost.Event[]
---@return roost.Result[]?
local function abridged_transitions(start, events)
  if not events[1] or list.any(events, is_no_loss) then
    return nil
  end
  local follow_loss = shortcuts_of(start).follow_loss
  return follow_loss and follow_loss(events, function(result)
    return calls_for_journal(start, result)
  end)
end

--- All that a cluster at rest does after a scenario.
---@param start roost.Start
---@param scenario roost.Scenario
---@param end_suffices? boolean  the caller reads no transition, and of the last result only where things run
---@return roost.Run
function follow.failure(start, scenario, end_suffices)
  local dead = {}
  for _, name in ipairs(scenario.dead or list.NONE) do
    dead[name] = true
  end
  local events, unnoticed = without_unnoticed(start, scenario.events)
  local result = start.result
  local may_abridge = end_suffices and start.takes_shortcuts and start.settled and not result.fenced[1]
  local restarted = may_abridge and restarted_by(start, events)
  if restarted then
    return {
      results = {},
      result = result,
      settled = true,
      dead = dead,
      gone = start.gone,
      unnoticed = unnoticed,
      services = start.services,
      restarted = restarted,
    }
  end
  local abridged = may_abridge and abridged_transitions(start, events)
  if abridged then
    return tree.with(run_of(abridged, dead, unnoticed), { is_abridged = true }) --[[@as roost.Run]]
  elseif events[1] then
    result = result.plan.cluster:plan(tree.with(start.options, { events = events })):outcome()
  end
  return run_of(until_rest(start, { result }), dead, unnoticed)
end

--- Whether a cluster has no quorum in a transition, and does not ignore that.
---@param result roost.Result
---@return boolean
function follow.is_halted(result)
  local votes = result.plan.profile:find("votes") ---@type roost.Votes?
  return votes ~= nil and votes.is_halted ~= nil and votes.is_halted(result.plan)
end

--- Why the cluster never finishes its last transition, if some actions wait for ever.
---@param run roost.Run
---@return string[]
function follow.stalls(run)
  return stalls_of(run.result)
end

---@type table<roost.Run, roost.Result>
local journalled = setmetatable({}, { __mode = "k" })

--- The last transition of a run again, with the journal that an explanation needs.
---@param start roost.Start
---@param run roost.Run
---@return roost.Result
function follow.with_journal(start, run)
  local plan = run.result.plan
  if plan.journal then
    return plan:outcome()
  end
  if not journalled[run] then
    local options = tree.with(start.options, { journal = true, observer = run.is_abridged and plan.options.observer })
    journalled[run] = plan.cluster:plan(options):outcome()
  end
  return journalled[run]
end

return follow
