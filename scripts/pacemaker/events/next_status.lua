--- The status that a transition leaves, if every action that happens succeeds, and all that was under way.
local Action = require("roost.pacemaker.actions.action")
local Draft = require("roost.pacemaker.events.draft")
local agents = require("roost.pacemaker.agents")
local failcounts = require("roost.pacemaker.status.failcounts")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local membership = require("roost.pacemaker.events.membership")
local nodes = require("roost.pacemaker.nodes")
local record_kept_attributes = require("roost.pacemaker.events.kept_attributes")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local NOT_RUNNING = records.RESULTS["not running"]

--- The time of a transition's actions, which is to be later than all that the status records.
---@param plan roost.pacemaker.Plan
---@return integer
local function clock(plan)
  return math.max(plan.config.now.seconds, plan.cluster.read_at)
end

--- A fenced node forgets all. A guest comes back with its container, where agents set its attributes again.
---@param draft roost.Draft
---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
local function fence(draft, result, node)
  if nodes.container_of(node) then
    Draft.remove(draft:state(node), function(child)
      return child.tag == "lrm"
    end)
    return
  end
  membership.take_down(draft, node)
  if node.connection and not result.fates[node.connection].node then
    -- Without this, its failed connection would have it fenced again.
    draft:state(node).node_fenced = tostring(result.plan.config.now.seconds)
  end
end

---@param draft roost.Draft
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
local function unfence(draft, plan, node)
  draft:set_transient(node, "#node-unfenced", tostring(plan.config.now.seconds))
  -- These tell of the devices as they were, and would have the node unfenced again.
  draft:set_transient(node, "#digests-all", nil)
  draft:set_transient(node, "#digests-secure", nil)
end

---@param entry roost.Element
---@return boolean
local function is_pending(entry)
  return entry["call-id"] == "-1"
end

---@param draft roost.Draft
---@param result roost.pacemaker.Result
---@param action roost.pacemaker.Action
---@param task? string  by default, the action's own
---@param code? integer  what the agent returns, as expected
---@return roost.Element history
local function record(draft, result, action, task, code)
  local history = recorder.open(draft, action.node, action.resource)
  if action.interval == 0 then
    Draft.remove(history, is_pending)
  end
  local time = recorder.moment(history, draft.cluster.read_at)
  local operation =
    { action = task or action.task, interval = action.interval, result = code, expected = code, time = time }
  for _, entry in ipairs(recorder.add(history, action.node.name, operation)) do
    recorder.sign(entry, result.plan, action.resource, action.node)
  end
  return history
end

--- Records the probes, which find nothing running. Where a primitive has no history, all nodes share one element.
---@param draft roost.Draft
---@param result roost.pacemaker.Result
---@param probes roost.pacemaker.Action[]
local function record_probes(draft, result, probes)
  local absences, sections, has_history = {}, {}, {}
  for _, probe in ipairs(probes) do
    local node = probe.node --[[@as roost.pacemaker.Node]]
    local name = recorder.name(probe.resource)
    if not sections[node] then
      sections[node], has_history[node] = recorder.section(draft, node), {}
      local listing = node.status.state and histories.of(result.plan.config, node.status.state)
      for _, recorded in ipairs(listing and listing.names or list.NONE) do
        has_history[node][recorded] = true
      end
    end
    if not absences[name] then
      absences[name] = recorder.blank(probe.resource, name)
      local absence = { action = "monitor", result = NOT_RUNNING, expected = NOT_RUNNING, time = clock(result.plan) }
      recorder.sign(recorder.add(absences[name], nil, absence)[1], result.plan, probe.resource, node)
    end
    if not has_history[node][name] then
      has_history[node][name] = true
      table.insert(sections[node], absences[name])
    elseif not list.find(probe.resource.active, node) then
      record(draft, result, probe, "monitor", NOT_RUNNING)
    end
  end
end

--- The shutdown lock that a stop leaves, if any. It dates from when the shutdown was asked for.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return string?
local function lock_of(plan, primitive, node)
  if primitive.placement.lock_node ~= node then
    return nil
  end
  local asked = values.integer(node.attributes.shutdown) or 0
  return tostring(asked > 0 and asked or plan.config.now.seconds)
end

--- Records all that was under way.
---@param draft roost.Draft
---@param plan roost.pacemaker.Plan
local function conclude(draft, plan)
  recorder.conclude(draft, plan)
  for _, concluded in ipairs(plan.status.concluded) do
    local lock = concluded.entry.action == "stop" and lock_of(plan, concluded.resource, concluded.node)
    if lock then
      recorder.open(draft, concluded.node, concluded.resource)["shutdown-lock"] = lock
    end
  end
end

---@alias roost.Recording fun(draft: roost.Draft, result: roost.pacemaker.Result, action: roost.pacemaker.Action)

--- Instances share a history, and one may start on the node that another leaves. So what ends is recorded first.
---@type table<string, roost.Recording>, table<string, roost.Recording>
local ENDINGS, BEGINNINGS = {}, {}

function ENDINGS.demote(draft, result, action)
  record(draft, result, action)
end

function ENDINGS.stop(draft, result, action)
  local history = record(draft, result, action)
  recorder.end_recurring(history)
  history["shutdown-lock"] = lock_of(result.plan, action.resource, action.node)
end

function ENDINGS.cancel(draft, _, action)
  local history = recorder.open(draft, action.node, action.resource)
  local failure_id = records.last_failure_id(history.id)
  Draft.remove(history, function(entry)
    return ("%s_%s"):format(entry.operation, entry.interval) == action.name and entry.id ~= failure_id
  end)
end

--- A bundle's removed replica leaves an orphan with the name of the other instances, and its deletion takes their
--- histories too. The next probe finds them running, before anything else is done.
---@param deletion roost.pacemaker.Action
---@return boolean
local function hits_namesake(deletion)
  return deletion.resource.orphan == true
    and list.any(deletion.node.status.active, function(other)
      return not other.orphan and recorder.name(other) == recorder.name(deletion.resource)
    end)
end

function ENDINGS.delete(draft, _, action)
  if hits_namesake(action) then
    return
  end
  local history = recorder.open(draft, action.node, action.resource)
  local agent = recorder.blank(action.resource, history.id)
  history.class, history.provider, history.type = agent.class, agent.provider, agent.type
  history["shutdown-lock"] = nil
  for i = #history, 1, -1 do
    history[i] = nil
  end
end
ENDINGS.lrm_delete = ENDINGS.delete

function ENDINGS.clear_failcount(draft, _, action)
  local total = failcounts.of(action.resource, action.node)
  for _, attribute in ipairs(total and total.attributes or list.NONE) do
    draft:set_transient(action.node, attribute, nil)
  end
  local history = recorder.open(draft, action.node, action.resource)
  Draft.remove(history, function(entry)
    return history[2] and entry.id == records.last_failure_id(history.id)
  end)
end

--- A controller keeps only the last operation that ran once, and the last failure. Old clusters kept every one, and a
--- history for each instance's number. Their digests and migrations would have a new start done again for ever.
---@param draft roost.Draft
---@param action roost.pacemaker.Action  a start
---@param own roost.Element  the history that records it
local function forget_earlier_runs(draft, action, own)
  local is_current = { [records.last_id(own.id)] = true, [records.last_failure_id(own.id)] = true }
  Draft.remove(own, function(entry)
    return (entry.interval or "0") == "0" and not is_current[entry.id]
  end)
  for _, history in ipairs(recorder.numbered(draft, recorder.section(draft, action.node), action.resource)) do
    if history ~= own and not recorder.seems_active(history) then
      Draft.remove(history, function(entry)
        return entry.id ~= records.last_failure_id(history.id)
      end)
    end
  end
end

function BEGINNINGS.start(draft, result, action)
  local primitive = action.resource --[[@as roost.pacemaker.Resource]]
  if action.pseudo and list.find(primitive.active, action.node) and not action.state.partial_target then
    return -- of several copies, this one is spared
  end
  local history = record(draft, result, action)
  if not draft.cluster.is_literal then
    forget_earlier_runs(draft, action, history)
    history["shutdown-lock"] = nil
  end
  if primitive.remote_node and primitive.remote_node.status.was_fenced then
    draft:state(primitive.remote_node).node_fenced = "0"
  end
end

--- A migration is recorded as its start. That is a pseudo-action, and may wait for ever though the migration is done.
function BEGINNINGS.migrate_from(draft, result, action)
  local start = Action.on_node(action.state, "start", action.node)
  if start and not start.happens then
    BEGINNINGS.start(draft, result, start)
  end
end

BEGINNINGS.promote = ENDINGS.demote

--- All that the agent has been told before now counts as done with the new parameters.
function BEGINNINGS.reload(draft, result, action)
  local history = recorder.open(draft, action.node, action.resource)
  for i = 1, #history do
    recorder.sign(draft:open_at(history, i), result.plan, action.resource, action.node)
  end
end
BEGINNINGS["reload-agent"] = BEGINNINGS.reload

---@type roost.Recording
local function record_recurring(draft, result, action)
  local code
  if action.task == "monitor" and action.watches_stopped then
    code = NOT_RUNNING
  elseif action.task == "monitor" and action.state.next_role == roles.PROMOTED then
    if result.fates[action.resource].role ~= "Promoted" then
      return -- it was restarted without its promotion, which is left to the next transition
    end
    code = records.RESULTS.promoted
  end
  record(draft, result, action, action.task, code)
end

---@param result roost.pacemaker.Result
---@return roost.Cluster
return function(result)
  local plan = result.plan
  local draft = Draft.new(plan.cluster, plan.options)
  conclude(draft, plan)
  for _, fencing in ipairs(result.fenced) do
    fence(draft, result, fencing.node)
  end
  for _, node in ipairs(result.unfenced) do
    unfence(draft, plan, node)
  end
  local run = list.filter(result.graph.run, function(action)
    return action.node and action.state and action.state.kind == "primitive"
  end)
  record_probes(
    draft,
    result,
    list.filter(run, function(action)
      return action.task == "monitor" and action.interval == 0 and not result.fence_of[action.node]
    end)
  )
  for _, action in ipairs(run) do
    if ENDINGS[action.task] and not result.fence_of[action.node] then
      ENDINGS[action.task](draft, result, action)
    end
  end
  for _, action in ipairs(run) do
    if action.interval > 0 and action.task ~= "cancel" then
      record_recurring(draft, result, action)
    elseif BEGINNINGS[action.task] then
      BEGINNINGS[action.task](draft, result, action)
    end
  end
  if not plan.cluster.is_literal then -- in crm_simulate no agent sets anything
    agents.record_scores(draft, result)
    record_kept_attributes(draft, result)
  end
  if draft:counts_votes() then
    require("roost.pacemaker.quorum.recount").after_transition(draft, result)
  end
  return draft:finish()
end
