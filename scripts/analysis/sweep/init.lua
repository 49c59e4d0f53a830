--- Fails each node and each resource in turn, lets the cluster settle, and finds what does not come back.
local Cluster = require("roost.cluster")
local PLAN_OPTIONS = require("roost.calls").PLAN_OPTIONS
local candidates = require("roost.analysis.sweep.candidates")
local expect = require("roost.expect")
local fault = require("roost.fault")
local list = require("roost.list")
local losses = require("roost.analysis.sweep.losses")
local tree = require("roost.tree")

local sweep = {}

local MOST_TRANSITIONS = 8

--- Gives `task(1)` to `task(count)`, each of which is a table of plain data.
---@alias roost.Map fun(count: integer, task: fun(number: integer): table): table[]

---@class roost.SweepOptions: roost.PlanOptions
---@field only? "nodes"|"resources"
---@field depth? integer  how many nodes fail together, at most
---@field by? string  a node attribute: the nodes with one value of it fail as one
---@field votes? table<string, integer>  of the nodes that do not have one
---@field device_votes? integer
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

--- What all the failures of one sweep share.
---@class roost.Sweeping
---@field options roost.PlanOptions
---@field votes? roost.Votes
---@field baseline roost.Baseline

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

--- What else happens when some nodes leave the cluster, such as the loss of quorum.
---@param sweeping roost.Sweeping
---@param plan roost.Plan
---@param leaving table<string, true>
---@return roost.Event[]
local function consequences(sweeping, plan, leaving)
  if not sweeping.votes then
    return {}
  end
  return sweeping.votes.events_after(plan, leaving)
end

--- The next transition. A node that was fenced in this one takes its votes with it.
---@param sweeping roost.Sweeping
---@param result roost.Result
---@param journal boolean
---@return roost.Result
local function after(sweeping, result, journal)
  local fenced = {}
  for _, fencing in ipairs(result.fenced) do
    fenced[fencing.node.name] = true
  end
  local events = consequences(sweeping, result.plan, fenced)
  local cluster = result.plan.profile:part("next_status")(result)
  return cluster:plan(tree.with(sweeping.options, { events = events, journal = journal })):outcome()
end

--- Whether a second transition could lose something, after a first that has brought everything back. Stickiness
--- keeps the first one's choices in place, so only a fencing can change them.
---@param result roost.Result
---@return boolean
local function may_turn_worse(result)
  return list.any(result.fenced, function(fencing)
    return fencing.unsettling
  end)
end

--- The first transition after a failure, and the nodes that have died.
---@param sweeping roost.Sweeping
---@param candidate roost.Candidate
---@return roost.Result
---@return table<string, true>
local function inject(sweeping, candidate)
  local events, dead = {}, {}
  for i, name in ipairs(candidate.nodes) do
    if candidate.resource then
      events[i] = { fail = candidate.resource, node = name }
    else
      events[i] = { lose = name }
      dead[name] = true
    end
  end
  local plan = sweeping.baseline.result.plan
  list.append(events, consequences(sweeping, plan, dead))
  return plan.cluster:plan(tree.with(sweeping.options, { events = events })):outcome(), dead
end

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

--- Only a plan that has a loss to explain is made with the journal on.
---@param sweeping roost.Sweeping
---@param candidate roost.Candidate
---@return roost.Failure
local function try(sweeping, candidate)
  local result, dead = inject(sweeping, candidate)
  local disturbed, fenced = {}, {}
  local found, witnesses, is_settled
  for transition = 1, MOST_TRANSITIONS do
    list.append(disturbed, list.map(result.resources, disturbed_service))
    list.append(fenced, list.map(result.fenced, fenced_node))
    found, witnesses = losses.between(sweeping.baseline, result, dead)
    local is_recovered = transition == 1 and not found[1] and not may_turn_worse(result)
    is_settled = is_recovered or is_at_rest(result)
    if is_settled or transition == MOST_TRANSITIONS then
      break
    end
    result = after(sweeping, result, found[1] ~= nil)
  end

  if found[1] and not result.plan.journal then
    result = result.plan.cluster:plan(tree.with(sweeping.options, { journal = true })):outcome()
    found, witnesses = losses.between(sweeping.baseline, result, dead)
  end
  for i, loss in ipairs(found) do
    loss.reason = require("roost.explain").reason(result, witnesses[i])
  end

  local failure = tree.with(candidate) --[[@as roost.Failure]]
  failure.losses = found
  failure.disturbed = list.distinct(disturbed)
  failure.fenced = list.distinct(fenced)
  failure.quorum = result.quorum
  failure.settled = is_settled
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

---@type roost.Map
local function one_by_one(count, task)
  local answers = {}
  for number = 1, count do
    answers[number] = task(number)
  end
  return answers
end

--- Votes that were stated are never passed over: a profile that cannot count them is refused.
---@param plan roost.Plan
---@param options roost.SweepOptions
---@return roost.Votes?
local function votes_of(plan, options)
  local stated = options.votes or {}
  if plan.profile:find("votes") or next(stated) or options.device_votes then
    return plan.profile:part("votes")(plan, stated, options.device_votes)
  end
end

--- The types of the options that a sweep has besides a plan's.
local OPTIONS =
  { only = "string", depth = "number", by = "string", votes = "table", device_votes = "number", map = "function" }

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
  check_count(options.device_votes, 0, "device_votes")
  expect.map(options.votes or {}, "number", "votes")
  for _, node in ipairs(list.sorted_keys(options.votes or {})) do
    check_count(options.votes[node], 0, "votes." .. node)
  end
  if options.only and options.only ~= "nodes" and options.only ~= "resources" then
    fault.raise("usage", ('a sweep is only of "nodes" or of "resources", not of "%s"'):format(options.only))
  end
end

---@param cluster roost.Cluster
---@param options? roost.SweepOptions
---@return roost.Sweep
function sweep.run(cluster, options)
  if options == nil then
    options = {}
  end
  check_call(cluster, options)
  local plan_options = {}
  for name in pairs(PLAN_OPTIONS) do
    plan_options[name] = options[name]
  end
  local first = cluster:plan(plan_options)
  local sweeping = {
    options = tree.with(plan_options, { events = false, observer = false, journal = false }),
    votes = votes_of(first, options),
  }
  local result = first:outcome()
  for _ = 2, MOST_TRANSITIONS do
    if is_at_rest(result) then
      break
    end
    result = after(sweeping, result, false)
  end
  sweeping.baseline = losses.baseline(result)

  local planned = candidates(result, options)
  local failures = (options.map or one_by_one)(#planned, function(number)
    return try(sweeping, planned[number])
  end)
  return {
    release = first.profile.name,
    quorum = sweeping.votes and sweeping.votes.assumption,
    at_rest = result.plan == first,
    warnings = first.warnings,
    resources = list.map(sweeping.baseline.services, function(service)
      return service.name
    end),
    failures = failures,
    findings = grouped(failures),
  }
end

return sweep
