--- Follows the loss of nodes on an excerpt that leaves out the bystanders. Their load is put on the nodes all the same,
--- each in its turn, so that ties fall as they would in the whole. Then their fates are added to each result.
local agents = require("roost.pacemaker.agents")
local bystanders = require("roost.pacemaker.recovery.bystanders")
local excerpt = require("roost.pacemaker.recovery.excerpt")
local list = require("roost.list")
local next_status = require("roost.pacemaker.events.next_status")
local tree = require("roost.tree")

local MOST_TRANSITIONS = 4
local NO_NEEDS = {}

---@class roost.LossSurvey: roost.RecoverySurvey
---@field families roost.Family[]
---@field placed roost.pacemaker.Resource[]  the primitives that have nodes, in the order of placing
---@field placed_before table<string, integer>  how many had theirs when placing reached each top-level resource

--- The loss of some nodes.
---@class roost.NodeLoss
---@field survey roost.LossSurvey
---@field lost roost.Set  of the nodes at rest
---@field is_kept table<roost.pacemaker.Resource, true>  by top-level resource at rest

---@param plan roost.Plan  of the excerpt
---@param bystander roost.pacemaker.Resource
local function add_load(plan, bystander)
  local node = plan.space_nodes[bystander.node.index]
  if plan.journal then
    plan.choices:pass(bystander, node, false)
  end
  plan.capacity:take(node, NO_NEEDS)
end

---@param loss roost.NodeLoss
---@return roost.Observer
local function load_of_bystanders(loss)
  local survey, passed = loss.survey, 0
  local function begin()
    passed = 0
  end
  local function reached(plan, top)
    while passed < survey.placed_before[top.id] do
      passed = passed + 1
      if not loss.is_kept[survey.placed[passed].top] then
        add_load(plan, survey.placed[passed])
      end
    end
  end
  return { begin = begin, reached = reached }
end

--- Whether all that concerns the whole cluster goes as the bystanders need it to: it keeps its quorum, and at once
--- fences the lost nodes and no other.
---@param loss roost.NodeLoss
---@param result roost.pacemaker.Result
---@param is_first boolean
---@return boolean
local function spares_bystanders(loss, result, is_first)
  local plan, due = result.plan, 0
  if result.stalls[1] or result.unfenced[1] then
    return false
  elseif not (plan.status.has_quorum or plan.status.quorum_policy == "ignore") then
    return false
  elseif is_first and plan.config.options.fencing then
    due = loss.lost:count()
  end
  for _, node in ipairs(plan.nodes) do
    local at_rest = loss.survey.rest.plan.space_nodes[node.index]
    local state = result.nodes[node].state
    if loss.lost:has(at_rest) then
      if state ~= (due > 0 and "fenced" or "offline") then
        return false
      end
    elseif state ~= loss.survey.rest.nodes[at_rest].state then
      return false
    end
  end
  return #result.fenced == due
end

--- Whether an agent such as `ping` starts or stops on a node that is left. A bystander's rule may read its attribute.
---@param result roost.pacemaker.Result
---@return boolean
local function changes_an_attribute(result)
  local function is_left(copy)
    return not result.nodes[copy.node].absent
  end
  return list.any(result.resources, function(fate)
    return fate.change
      and agents.attribute(result.plan, fate.resource)
      and (fate.node or list.any(fate.before, is_left))
  end)
end

--- The fate of a bystander's instance that was on a lost node. Only a fencing stops it: otherwise it is just gone.
---@param at_rest roost.pacemaker.Fate
---@param is_fenced boolean
---@return roost.pacemaker.Fate
local function gone(at_rest, is_fenced)
  local fate = tree.with(at_rest, { after = list.NONE, node = false, role = "Stopped" })
  if is_fenced then
    fate.change = "stop"
  else
    fate.before = list.NONE
  end
  return fate
end

--- A fate of the excerpt on the nodes of the whole, so that it can be compared with a bystander's.
---@param whole roost.pacemaker.Plan
---@param fate roost.pacemaker.Fate
---@return roost.Fate
local function in_whole(whole, fate)
  local function moved(copy)
    return tree.with(copy, { node = whole.space_nodes[copy.node.index] })
  end
  return tree.with(fate, {
    node = fate.node and whole.space_nodes[fate.node.index],
    before = list.map(fate.before, moved),
    after = list.map(fate.after, moved),
  }) --[[@as roost.Fate]]
end

--- A result of the excerpt, with the fates of the bystanders among its own.
---@param loss roost.NodeLoss
---@param result roost.pacemaker.Result
---@return roost.Result
local function with_bystanders(loss, result)
  local rest, fates, is_fenced = loss.survey.rest, {}, result.fenced[1] ~= nil
  local own = {} ---@type table<string, roost.Fate[]>
  for _, fate in ipairs(result.resources) do
    local id = fate.resource.top.id
    own[id] = own[id] or {}
    table.insert(own[id], in_whole(rest.plan, fate))
  end
  for _, at_rest in ipairs(rest.resources) do
    local top = at_rest.resource.top
    if loss.is_kept[top] then
      list.append(fates, own[top.id] or list.NONE)
      own[top.id] = nil
    elseif at_rest.node and loss.lost:has(at_rest.node) then
      fates[#fates + 1] = gone(at_rest, is_fenced)
    else
      fates[#fates + 1] = at_rest
    end
  end
  local nodes = tree.with(result.nodes)
  for _, node in ipairs(result.plan.nodes) do
    nodes[rest.plan.space_nodes[node.index]] = result.nodes[node]
  end
  return tree.with(result, { resources = fates, nodes = nodes }) --[[@as roost.Result]]
end

---@param fate roost.Fate
---@return boolean
local function changes(fate)
  return fate.change ~= nil
end

---@param loss roost.NodeLoss
---@param cluster roost.Cluster
---@param events? roost.Event[]
---@return roost.Result[]?
local function transitions(loss, cluster, events)
  local results, observer = {}, load_of_bystanders(loss)
  for number = 1, MOST_TRANSITIONS do
    local options = tree.with(loss.survey.options, { events = events, observer = observer })
    local result = cluster:plan(options):outcome() --[[@as roost.pacemaker.Result]]
    if not spares_bystanders(loss, result, number == 1) or changes_an_attribute(result) then
      return nil
    end
    results[number] = with_bystanders(loss, result)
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
  local plan, placed_for = common.rest.plan, {}
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.node then
      local top = assert(primitive.placement.placed_for)
      placed_for[top] = placed_for[top] or {}
      table.insert(placed_for[top], primitive)
    end
  end
  local placed, placed_before = {}, {}
  for _, top in ipairs(plan.resources) do
    placed_before[top.id] = #placed
    list.append(placed, placed_for[top] or list.NONE)
  end
  local families = bystanders.families(common.rest, common.ties)
  return tree.with(common, { families = families, placed = placed, placed_before = placed_before }) --[[@as any]]
end

---@param common roost.RecoverySurvey
---@return roost.FollowLoss
return function(common)
  local survey, plan = survey_of(common), common.rest.plan
  return function(events)
    local loss = { survey = survey, lost = plan.space:set(), is_kept = {} }
    for _, event in ipairs(events) do
      loss.lost:add(plan:node(event.lose --[[@as string]]))
    end
    local kept = bystanders.all_but(survey.families, loss.lost)
    if #kept == #plan.resources then
      return nil
    end
    for _, top in ipairs(kept) do
      loss.is_kept[top] = true
    end
    return transitions(loss, excerpt.of(survey.index, kept, list.NONE), events)
  end
end
