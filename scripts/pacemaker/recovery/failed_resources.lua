--- Shows on an excerpt that a failed resource is recovered where it is, and that all then stands as before.
---
--- The excerpt has what follows the failed resource, since that may restart with it, and all that those wait for. The
--- others can only be touched if something gets another node, and so changes the load or the room that they find.
---
--- Outside a clone, placement does not ask whether a primitive has failed. All get the nodes that they had, unless the
--- failure bans or stops something, so the excerpt pins them there, and only a ban or a stop can show. A pin would
--- hide a ban on another node, but that takes an old fail count, and so one that has any is left to the whole.
---
--- A failed instance gets its turn later than before. So its clone, and all that colocations tie to it, are placed
--- freely. That is what the whole would do, as long as no choice among them goes by load or by room.
local INFINITY = require("roost.core").INFINITY
local excerpt = require("roost.pacemaker.recovery.excerpt")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local next_status = require("roost.pacemaker.events.next_status")
local ties = require("roost.pacemaker.recovery.ties")
local tree = require("roost.tree")

---@class roost.FailureSurvey: roost.RecoverySurvey
---@field positions table<string, integer>  of each primitive in the result
---@field always_kept roost.pacemaker.Resource[]
---@field latest? { key: string, cluster: roost.Cluster }  the next failure often needs the same excerpt

--- What one failure can touch.
---@class roost.Reach
---@field kept roost.pacemaker.Resource[]
---@field may_restart table<roost.pacemaker.Resource, true>
---@field is_free table<roost.pacemaker.Resource, true>  to be placed anew

--- Without a fence device nothing is managed. What cannot be stopped may hold up those that it follows.
---@param fate roost.pacemaker.Fate
---@return roost.pacemaker.Resource?
local function top_to_keep(fate)
  if fate.resource.is_fence_device or fate.stuck or fate.failed or fate.unmanaged then
    return fate.resource.top
  end
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
local function has_failed_before(plan, primitive)
  return list.any(plan.nodes, function(node)
    local total = failcounts.of(primitive, node)
    return total and total.count > 0
  end)
end

--- The top-level resources that some events hit. Nothing unless each event is the first failure of a primitive.
---@param plan roost.pacemaker.Plan
---@param events roost.Event[]
---@return roost.pacemaker.Resource[]?
local function tops_failed_by(plan, events)
  local tops = {}
  for i, event in ipairs(events) do
    local resource = event.fail and event.node and plan.by_id[event.fail]
    if not resource or resource.kind ~= "primitive" or has_failed_before(plan, resource) then
      return nil
    end
    tops[i] = resource.top
  end
  return tops
end

--- Nothing if room may decide where an instance goes, or if the excerpt would be the whole.
---@param survey roost.FailureSurvey
---@param failed roost.pacemaker.Resource[]  top-level
---@return roost.Reach?
local function reach_of(survey, failed)
  local plan = survey.rest.plan
  local clones = list.filter(failed, function(top)
    return top.kind == "clone"
  end)
  if clones[1] and plan.config.options.strategy ~= "default" then
    return nil
  end
  local free, is_free = ties.closure(survey.ties.colocated, clones)
  local followers, may_restart = ties.closure(survey.ties.followers, list.join(failed, free))
  local kept = ties.closure(survey.ties.leaders, list.join(followers, survey.always_kept))
  if #kept < #plan.resources then
    return { kept = kept, may_restart = may_restart, is_free = is_free }
  end
end

--- The primitives that keep their nodes. A clone is never pinned, since no constraint can name its instances.
---@param plan roost.pacemaker.Plan
---@param reach roost.Reach
---@return roost.pacemaker.Resource[]
local function pinned_in(plan, reach)
  local primitives = {}
  for _, top in ipairs(reach.kept) do
    if top.kind ~= "clone" and not reach.is_free[top] then
      list.append(primitives, plan:primitives(top))
    end
  end
  return list.filter(primitives, function(primitive)
    return primitive.node
  end)
end

---@param survey roost.FailureSurvey
---@param reach roost.Reach
---@return roost.Cluster
local function excerpt_for(survey, reach)
  local ids = list.map(reach.kept, function(top)
    return reach.is_free[top] and top.id .. " (free)" or top.id
  end)
  table.sort(ids)
  local key = table.concat(ids, " ")
  if not (survey.latest and survey.latest.key == key) then
    survey.latest = { key = key, cluster = excerpt.of(survey.index, reach.kept, pinned_in(survey.rest.plan, reach)) }
  end
  return survey.latest.cluster
end

---@param node roost.pacemaker.Node?
---@return string?
local function name_of(node)
  return node and node.name
end

--- Whether a primitive of the excerpt is given the node that it has at rest, and ends in the same state.
---@param fate roost.pacemaker.Fate
---@param at_rest roost.pacemaker.Fate
---@return boolean
local function ends_alike(fate, at_rest)
  return name_of(fate.resource.node) == name_of(at_rest.resource.node)
    and name_of(fate.node) == name_of(at_rest.node)
    and #fate.after == #at_rest.after
    and fate.role == at_rest.role
    and fate.failed == at_rest.failed
    and fate.stuck == at_rest.stuck
    and fate.unmanaged == at_rest.unmanaged
end

--- Whether a transition only restarts what may restart. A fence device may not: it can have nodes unfenced, which
--- concerns all.
---@param survey roost.FailureSurvey
---@param reach roost.Reach
---@param result roost.pacemaker.Result
---@return boolean
local function leaves_all_as_it_was(survey, reach, result)
  if result.fenced[1] or result.unfenced[1] or result.stalls[1] then
    return false
  end
  for _, fate in ipairs(result.resources) do
    local at_rest = survey.rest.resources[survey.positions[fate.resource.id]]
    if not (at_rest and ends_alike(fate, at_rest)) then
      return false
    elseif fate.change and (fate.resource.is_fence_device or not reach.may_restart[at_rest.resource.top]) then
      return false
    end
  end
  return true
end

--- One transition of an excerpt. Nothing if the whole cluster's might differ.
---@param survey roost.FailureSurvey
---@param reach roost.Reach
---@param cluster roost.Cluster
---@param events? roost.Event[]
---@return roost.pacemaker.Result?
local function transition(survey, reach, cluster, events)
  local goes_by_load = false
  local function ranked(_, resource, best, candidates)
    local score = resource.row:get(best)
    if reach.is_free[survey.rest.plan.by_id[resource.top.id]] and score > -INFINITY then
      goes_by_load = goes_by_load or (resource.row:nodes(score) & candidates):count() > 1
    end
  end
  local plan = cluster:plan(tree.with(survey.options, { events = events, observer = { ranked = ranked } }))
  local result = plan:outcome() --[[@as roost.pacemaker.Result]]
  if not goes_by_load and leaves_all_as_it_was(survey, reach, result) then
    return result
  end
end

---@param fate roost.Fate
---@return boolean
local function changes(fate)
  return fate.change ~= nil
end

---@param survey roost.FailureSurvey
---@param events roost.Event[]
---@return roost.Fate[]?
local function recover(survey, events)
  local failed = tops_failed_by(survey.rest.plan, events)
  local reach = failed and reach_of(survey, failed)
  if not reach then
    return nil
  end
  local recovery = transition(survey, reach, excerpt_for(survey, reach), events)
  local afterwards = recovery and transition(survey, reach, next_status(recovery))
  if not (recovery and afterwards) or list.any(afterwards.resources, changes) then
    return nil
  end
  local changed = list.filter(recovery.resources, changes)
  table.sort(changed, function(a, b)
    return survey.positions[a.resource.id] < survey.positions[b.resource.id]
  end)
  return changed
end

---@param common roost.RecoverySurvey
---@return roost.Recover
return function(common)
  local rest = common.rest
  local survey = tree.with(common, { positions = {}, always_kept = list.distinct(rest.resources, top_to_keep) })
  ---@cast survey roost.FailureSurvey
  for position, fate in ipairs(rest.resources) do
    survey.positions[fate.resource.id] = position
  end
  return function(events)
    return recover(survey, events)
  end
end
