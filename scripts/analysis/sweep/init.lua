--- Fails each node and each resource in turn, lets the cluster settle, and finds what does not come back.
local Votes = require("roost.analysis.sweep.votes")
local candidates = require("roost.analysis.sweep.candidates")
local fault = require("roost.fault")
local losses = require("roost.analysis.sweep.losses")
local next_status = require("roost.pacemaker.events.next_status")
local services = require("roost.analysis.services")
local tree = require("roost.tree")

local sweep = {}

local MOST_TRANSITIONS = 8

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
---@field quorum boolean  afterwards
---@field settled boolean  false if the cluster was still changing when the sweep gave up on it

---@class roost.Sweep
---@field release string
---@field quorum string  what was assumed of the votes
---@field at_rest boolean  false if the cluster had to settle first
---@field warnings roost.Fault[]
---@field resources string[]  the services that run before any failure
---@field failures roost.Failure[]
---@field findings roost.Failure[][]  the failures with losses, in groups of equal losses

--- What all the failures of one sweep share.
---@class roost.Trial
---@field options roost.PlanOptions
---@field votes roost.Votes
---@field baseline roost.Baseline

---@param result roost.pacemaker.Result
---@return boolean
local function is_at_rest(result)
  for _, fate in ipairs(result.resources) do
    if fate.change then
      return false
    end
  end
  for _, fence in ipairs(result.fenced) do
    if not fence.node.status.was_fenced then -- a remote node that stays lost can be fenced in every transition
      return false
    end
  end
  return true
end

--- The next transition. A node that was fenced in this one takes its votes with it.
---@param trial roost.Trial
---@param result roost.pacemaker.Result
---@param journal boolean
---@return roost.pacemaker.Result
local function after(trial, result, journal)
  local fenced = {}
  for _, fence in ipairs(result.fenced) do
    fenced[fence.node.name] = true
  end
  local lost = trial.votes:are_lost(result.plan, fenced) and { { quorum = false } }
  return next_status(result):plan(tree.with(trial.options, { events = lost, journal = journal })):outcome()
end

--- Whether it is worth going on from a transition that has brought everything back. The next one starts from its
--- choices, with stickiness on their side, and has nothing new to go by unless a node has been fenced that this one
--- still counted on, or that will come back.
---@param result roost.pacemaker.Result
---@return boolean
local function may_turn_worse(result)
  for _, fence in ipairs(result.fenced) do
    if fence.node.placement.online or fence.node.definition.remote then
      return true
    end
  end
  return false
end

---@param failure roost.Failure
---@param result roost.pacemaker.Result
---@param seen table<string, true>
local function note_disturbance(failure, result, seen)
  for _, fate in ipairs(result.resources) do
    local name = fate.change and services.name_of(fate.resource)
    if name and not seen[name] then
      failure.disturbed[#failure.disturbed + 1], seen[name] = name, true
    end
  end
  for _, fence in ipairs(result.fenced) do
    if not seen[" " .. fence.node.name] then
      failure.fenced[#failure.fenced + 1], seen[" " .. fence.node.name] = fence.node.name, true
    end
  end
end

--- The first transition after a failure, and the nodes that have died.
---@param trial roost.Trial
---@param failure roost.Candidate
---@return roost.pacemaker.Result
---@return table<string, true>
local function strike(trial, failure)
  local plan, blows, dead = trial.baseline.result.plan, {}, {}
  for i, name in ipairs(failure.nodes) do
    blows[i] = failure.resource and { fail = failure.resource, node = name } or { lose = name }
    dead[name] = not failure.resource or nil
  end
  blows[#blows + 1] = trial.votes:are_lost(plan, dead) and { quorum = false } or nil
  return plan.cluster:plan(tree.with(trial.options, { events = blows })):outcome(), dead
end

--- Only a plan that has a loss to explain is made with the journal on.
---@param trial roost.Trial
---@param candidate roost.Candidate
---@return roost.Failure
local function try(trial, candidate)
  local failure = tree.with(candidate, { disturbed = {}, fenced = {} }) --[[@as roost.Failure]]
  local seen = {}
  local result, dead = strike(trial, failure)
  local found, witnesses
  for round = 1, MOST_TRANSITIONS do
    note_disturbance(failure, result, seen)
    found, witnesses = losses.between(trial.baseline, result, dead)
    failure.settled = is_at_rest(result) or not (found[1] or round > 1 or may_turn_worse(result))
    if failure.settled or round == MOST_TRANSITIONS then
      break
    end
    result = after(trial, result, found[1] ~= nil)
  end
  if found[1] and not result.plan.journal then
    result = result.plan.cluster:plan(tree.with(trial.options, { journal = true })):outcome()
    found, witnesses = losses.between(trial.baseline, result, dead)
  end
  for i, loss in ipairs(found) do
    loss.reason = require("roost.explain").reason(result, witnesses[i])
  end
  failure.losses, failure.quorum = found, result.plan.status.has_quorum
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
        groups[#groups + 1] = {}
        by_signature[signature] = groups[#groups]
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

---@param cluster roost.Cluster
---@param options? roost.SweepOptions
---@return roost.Sweep
function sweep.run(cluster, options)
  options = options or {}
  if options.only and options.only ~= "nodes" and options.only ~= "resources" then
    fault.raise("usage", ('a sweep is only of "nodes" or of "resources", not of "%s"'):format(options.only))
  end
  local first = cluster:plan(options)
  local result, names = first:outcome(), {}
  local trial = { options = tree.with(options, { events = false, observer = false, journal = false }) }
  trial.votes = Votes.new(first, options.votes, options.device_votes)
  for _ = 2, MOST_TRANSITIONS do
    if is_at_rest(result) then
      break
    end
    result = after(trial, result, false)
  end
  trial.baseline = losses.baseline(result)
  for i, service in ipairs(trial.baseline.services) do
    names[i] = service.name
  end
  local planned = candidates(result, options)
  local failures = (options.map or one_by_one)(#planned, function(number)
    return try(trial, planned[number])
  end)
  return {
    release = first.profile.name,
    quorum = trial.votes.assumption,
    at_rest = result.plan == first,
    warnings = first.warnings,
    resources = names,
    failures = failures,
    findings = grouped(failures),
  }
end

return sweep
