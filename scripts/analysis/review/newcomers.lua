--- What runs only thanks to the edit may later share in a stop or a move that is due without the edit too, as a new
--- member does in its group's, or a new instance in its clone's. Or it may start only once a holdup has passed.
--- Neither takes anything away, so neither is held against the edit.
local list = require("roost.list")
local services = require("roost.analysis.services")
local story = require("roost.explain.story")
local tree = require("roost.tree")

local newcomers = {}

---@param run roost.ReviewedRun
---@param service? string
---@return boolean
local function runs_at_rest(run, service)
  local found = run.start.services[service]
  return found ~= nil and found.running > 0
end

---@param now roost.Effects
---@param service? string
---@return boolean
local function is_newcomer(now, service)
  return runs_at_rest(now.after, service) and not runs_at_rest(now.before, service)
end

--- Whether a service runs more instances with the edit than without it.
---@param now roost.Effects
---@param service? string
---@return boolean
local function has_grown(now, service)
  local with, without = now.after.start.services[service], now.before.start.services[service]
  return with ~= nil and with.running > (without and without.running or 0)
end

--- The primitives that a later time stops or demotes without the edit, and the groups and clones that they are in.
---@param now roost.Effects
---@param later roost.Effects
---@return table<string, true>  by their ids, and by their names
local function planned_stops(now, later)
  local is_planned = {}
  for _, fate in ipairs(later.after.results[#later.after.results].resources) do
    local service, usual = later.before.start.services[fate.service], now.before.start.services[fate.service]
    if service and usual and services.shortfall(service, usual) then
      local resource = fate.resource ---@type roost.Resource?
      while resource do
        is_planned[resource.id] = true
        is_planned[resource.name] = true
        resource = resource.parent
      end
    end
  end
  return is_planned
end

--- Whether the explanation of a resource's state leads to one of some others.
---@param result roost.Result
---@param resource roost.Resource
---@param is_sought table<string, true>
---@return boolean
local function hangs_on(result, resource, is_sought)
  local pending, is_seen = { { "state", resource } }, {}
  while pending[1] do
    local finding = story.find(result, table.remove(pending))
    if is_sought[finding.claim:match("^%S+")] then
      return true
    elseif not is_seen[finding] then
      is_seen[finding] = true
      for _, clause in ipairs(finding.clauses) do
        list.append(pending, clause.next or list.NONE)
      end
    end
  end
  return false
end

--- The newcomers whose state at a later time is due to what is stopped then without the edit too.
---@param now roost.Effects
---@param later roost.Effects
---@return roost.Fate[]
local function dragged_down(now, later)
  local is_planned, result = planned_stops(now, later), later.after.results[#later.after.results]
  if not next(is_planned) then
    return list.NONE
  end
  local runs_any = list.any(later.before.start.names, function(service)
    return runs_at_rest(later.before, service)
  end)
  return list.filter(result.resources, function(fate)
    return is_newcomer(now, fate.service) and (not runs_any or hangs_on(result, fate.resource, is_planned))
  end)
end

--- Whether a change befalls its service without the edit too, which only has it in other places by then.
---@param now roost.Effects
---@param later roost.Effects
---@param change roost.ReviewedChange
---@return boolean
local function is_due_elsewhere(now, later, change)
  local function is_of_service(other)
    return other.service == change.service
  end
  local with, without = later.after.start.services[change.service], later.before.start.services[change.service]
  if not (with and without) or services.shortfall(with, without) then
    return false
  end
  local is_due = list.any(later.before.results, function(result)
    return list.any(result.resources, function(fate)
      return is_of_service(fate) and fate.change == change.change
    end)
  end)
  return is_due and list.any(list.join(now.caused, now.averted), is_of_service)
end

--- The name of the node that a change begins on, or of its host if it is a guest.
---@param result roost.Result
---@param change roost.ReviewedChange
---@return string?
local function host_of(result, change)
  local node = list.first(result.plan.nodes, function(each)
    return each.name == change.from[1]
  end)
  return node and (result.nodes[node].host or node).name
end

--- Whether a change only takes an added instance off a node that is out of use by then without the edit too, while its
--- service goes on.
---@param now roost.Effects
---@param later roost.Effects
---@param change roost.ReviewedChange
---@return boolean
local function clears_drained_node(now, later, change)
  local result = now.after.start.result
  local resource = result.plan.by_id[change.id]
  local service = change.service or (resource and resource.parent and resource.parent.name) -- it serves a bundle
  if not (has_grown(now, service) and later.before.start.gone[host_of(result, change)]) then
    return false
  end
  local with, without = later.after.start.services[service], later.before.start.services[service]
  if not with or (without and services.shortfall(with, without)) then
    return false
  end
  return with.running > 0 and with.promoted >= now.after.start.services[service].promoted
end

---@param now roost.Effects
---@param later roost.Effects  at a later time
---@return roost.Effects  `later`, less what newcomers only share in
function newcomers.excused(now, later)
  local is_dragged, is_dragged_label = {}, {}
  for _, fate in ipairs(dragged_down(now, later)) do
    is_dragged[fate.service] = true
    is_dragged_label[services.label(fate)] = true
  end
  local function is_excused(change)
    if clears_drained_node(now, later, change) then
      return true
    elseif not is_newcomer(now, change.service) then
      return is_due_elsewhere(now, later, change)
    elseif change.change == "stop" or change.change == "demote" then
      return is_dragged[change.service]
    end
    return later.anyway[1] ~= nil
  end
  return tree.with(later, {
    caused = list.filter(later.caused, function(change)
      return not is_excused(change)
    end),
    troubles = list.filter(later.troubles, function(trouble)
      return not (trouble.kind == "blocked" and is_dragged_label[trouble.id])
    end),
  }) --[[@as roost.Effects]]
end

--- Whether an instance is kept from nothing, or only from starting or from being promoted.
---@param fate roost.Fate
---@return boolean
local function loses_nothing(fate)
  return not fate.cause or not fate.before[1] or fate.cause.action == "promote"
end

--- The troubles that only say that something has yet to start, which would not run without the edit either.
---@param found roost.Effects
---@return table<roost.Trouble, true>
function newcomers.unstarted(found)
  local is_gain, is_unstarted = {}, {}
  for _, name in ipairs(found.after.start.names) do
    local with, without = found.after.start.services[name], found.before.start.services[name]
    if not (without and services.shortfall(with, without)) and list.all(with.fates, loses_nothing) then
      for _, fate in ipairs(with.fates) do
        is_gain[services.label(fate)] = true
      end
    end
  end
  for _, trouble in ipairs(found.troubles) do
    if trouble.kind == "blocked" and is_gain[trouble.id] then
      is_unstarted[trouble] = true
    end
  end
  return is_unstarted
end

--- What runs with the edit and has no trouble.
---@param found roost.Effects
---@return table<string, true>  by the ids that troubles have
function newcomers.started(found)
  local is_started = {}
  for _, fate in ipairs(found.after.start.result.resources) do
    if services.works(fate) then
      is_started[services.label(fate)] = true
    end
  end
  for _, trouble in ipairs(found.troubles) do
    if trouble.id then
      is_started[trouble.id] = nil
    end
  end
  return is_started
end

return newcomers
