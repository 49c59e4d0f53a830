--- Follows the loss of nodes on an excerpt that leaves out the bystanders: the resources that the loss cannot reach.
--- Their load is put on the nodes all the same, and their fates are added to each result.
local agents = require("roost.pacemaker.agents")
local excerpt = require("roost.pacemaker.recovery.excerpt")
local families = require("roost.pacemaker.recovery.families")
local list = require("roost.list")
local loads = require("roost.pacemaker.recovery.loads")
local next_status = require("roost.pacemaker.events.next_status")
local tree = require("roost.tree")
local turns = require("roost.pacemaker.recovery.turns")
local votes = require("roost.pacemaker.quorum")
local whole_result = require("roost.pacemaker.recovery.whole_result")

local MOST_TRANSITIONS = 4

---@class roost.LossSurvey: roost.RecoverySurvey
---@field families roost.Family[]
---@field family_with table<string, roost.Family>  by the id of each top-level resource
---@field placed_for table<roost.pacemaker.Resource, roost.pacemaker.Resource[]>  by top-level resource, the
--- primitives that were placed in its turn at rest, except those of bases
---@field fates_in table<roost.pacemaker.Resource, roost.pacemaker.Fate[]>  by top-level resource, at rest
---@field room? roost.Amounts  what is enough for any bystander. It is set only where capacities count

--- The loss of some nodes.
---@class roost.NodeLoss
---@field survey roost.LossSurvey
---@field lost roost.Set  of the nodes at rest
---@field is_kept table<roost.pacemaker.Resource, true>  the top-level resources at rest that the excerpt has
---@field order roost.pacemaker.Resource[]  all top-level resources at rest, as the whole would order the latest plan
---@field turns_taken? integer  how far the latest plan has come in that order
---@field is_counted? table<roost.pacemaker.Resource, true>  those at rest whose bases the latest plan has counted

--- Whether all that concerns the whole cluster goes as the bystanders need it to: it keeps its quorum, and at once
--- fences the lost nodes and no other.
---@param loss roost.NodeLoss
---@param result roost.pacemaker.Result
---@param is_first boolean  of the transitions after the loss
---@return boolean
local function spares_bystanders(loss, result, is_first)
  local plan, fencings_due = result.plan, 0
  if result.stalls[1] or result.unfenced[1] then
    return false
  elseif votes.is_halted(plan) then
    return false
  elseif is_first and plan.config.options.fencing then
    fencings_due = loss.lost:count()
  end
  for _, node in ipairs(plan.nodes) do
    local at_rest = loss.survey.rest.plan.space_nodes[node.index]
    local state = result.nodes[node].state
    if loss.lost:has(at_rest) then
      if state ~= (fencings_due > 0 and "fenced" or "offline") then
        return false
      end
    elseif state ~= loss.survey.rest.nodes[at_rest].state then
      return false
    end
  end
  return #result.fenced == fencings_due
end

--- Whether something that bystanders may rely on starts or stops on a node that is left: a base, or an agent such as
--- `ping`, whose attribute a rule can read.
---@param loss roost.NodeLoss
---@param result roost.pacemaker.Result
---@return boolean
local function changes_a_support(loss, result)
  local function is_left(copy)
    return not result.nodes[copy.node].absent
  end
  return list.any(result.resources, function(fate)
    return fate.change
      and (loss.survey.family_with[fate.resource.top.id].is_base or agents.attribute(result.plan, fate.resource))
      and (fate.node or list.any(fate.before, is_left))
  end)
end

---@param fate roost.Fate
---@return boolean
local function changes(fate)
  return fate.change ~= nil
end

--- The transitions until the excerpt rests. Nothing if the whole might go otherwise.
---@param loss roost.NodeLoss
---@param cluster roost.Cluster
---@param events? roost.Event[]
---@param calls_for_journal roost.CallsForJournal
---@return roost.Result[]?
local function transitions(loss, cluster, events, calls_for_journal)
  local results, observer = {}, loads.observer(loss)
  for number = 1, MOST_TRANSITIONS do
    local journal = number > 1 and calls_for_journal(results[number - 1])
    local options = tree.with(loss.survey.options, { events = events, observer = observer, journal = journal })
    local plan = cluster:plan(options) --[[@as roost.pacemaker.Plan]]
    loads.finish(loss, plan)
    if loss.survey.room and not turns.go_as_at_rest(loss, plan) then
      return nil
    end
    local result = plan:outcome()
    if not spares_bystanders(loss, result, number == 1) or changes_a_support(loss, result) then
      return nil
    end
    results[number] = whole_result(loss, result)
    if not (result.fenced[1] or list.any(result.resources, changes)) then
      return results
    end
    cluster = next_status(result)
    events = nil
  end
end

---@param common roost.RecoverySurvey
---@return roost.LossSurvey
local function survey_of(common)
  local plan = common.rest.plan
  local survey = tree.with(common, { family_with = {}, placed_for = {}, fates_in = {} }) --[[@as roost.LossSurvey]]
  survey.families = families.of(common)
  for _, family in ipairs(survey.families) do
    for _, top in ipairs(family.tops) do
      survey.family_with[top.id], survey.placed_for[top], survey.fates_in[top] = family, {}, {}
    end
  end
  for _, fate in ipairs(common.rest.resources) do
    local primitive = fate.resource
    table.insert(survey.fates_in[primitive.top], fate)
    if primitive.node and not survey.family_with[primitive.top.id].is_base then
      table.insert(survey.placed_for[primitive.placement.placed_for], primitive)
    end
  end
  if plan.config.options.strategy ~= "default" then
    survey.room = turns.narrow(plan, survey.families)
  end
  return survey
end

---@param common roost.RecoverySurvey
---@return roost.FollowLoss
return function(common)
  local survey, plan = survey_of(common), common.rest.plan
  return function(events, calls_for_journal)
    local loss = { survey = survey, lost = plan.space:set(), is_kept = {}, order = plan.resources }
    for _, event in ipairs(events) do
      loss.lost:add(plan:node(event.lose --[[@as string]]))
    end
    local kept = families.to_keep(survey.families, loss.lost)
    if #kept == #plan.resources then
      return nil
    end
    for _, top in ipairs(kept) do
      loss.is_kept[top] = true
    end
    return transitions(loss, excerpt.of(survey.index, kept, list.NONE), events, calls_for_journal)
  end
end
