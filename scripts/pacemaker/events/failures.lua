--- Events that make a resource fail, or forget its failures.
local Draft = require("roost.pacemaker.events.draft")
local core = require("roost.core")
local failcounts = require("roost.pacemaker.status.failcounts")
local fault = require("roost.fault")
local list = require("roost.list")
local monitors = require("roost.pacemaker.monitors")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")
local roles = require("roost.pacemaker.roles")

local failures = {}

local OK, ERROR = records.RESULTS.ok, records.RESULTS.error
local NOT_RUNNING, IS_PROMOTED = records.RESULTS["not running"], records.RESULTS.promoted

--- Raises a fail count, and notes the time of the failure. An old CIB has a single count for all operations.
---@param draft roost.Draft
---@param node roost.Place
---@param primitive roost.pacemaker.Resource
---@param operation roost.Operation
---@param more roost.Score
function failures.count(draft, node, primitive, operation, more)
  local subject = recorder.name(primitive)
  if failcounts.are_per_operation(draft:survey()) then
    subject = ("%s#%s_%d"):format(subject, operation.action, operation.interval or 0)
  end
  local old = core.parse_score(draft:transient(node, "fail-count-" .. subject) or "0") or 0
  draft:set_transient(node, "fail-count-" .. subject, core.format_score(core.add(old, more)))
  draft:set_transient(node, "last-failure-" .. subject, tostring(operation.time))
end

--- How a dead primitive is found out: by the monitor for its role, or else as if `crm_resource --fail` had said so.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.Operation
local function detection(plan, primitive)
  local role, time = primitive.status.role, plan.config.now.seconds
  local interval = monitors.finder(plan, primitive)
  if not interval then
    return { action = "asyncmon", interval = 0, result = ERROR, time = time }
  end
  local expected = role == roles.PROMOTED and IS_PROMOTED or OK
  return { action = "monitor", interval = interval, result = NOT_RUNNING, expected = expected, time = time }
end

--- Of a collective, the first primitive that runs on the node fails.
---@param draft roost.Draft
---@param id string
---@param event { node?: string }
function failures.fail(draft, id, event)
  local plan = draft:survey()
  local node
  if event.node then
    node = plan:node(draft:node(event.node).name)
  else
    node = draft:only_node(id)
  end
  for _, primitive in ipairs(draft:primitives(id)) do
    if list.find(primitive.active, node) then
      recorder.conclude(draft, plan, primitive)
      local operation, history = detection(plan, primitive), recorder.open(draft, node, primitive)
      operation.time = recorder.moment(history, plan.config.now.seconds)
      Draft.remove(history, function(entry) -- its digests would say that the parameters have changed since
        return entry.id == records.last_failure_id(history.id)
      end)
      for _, entry in ipairs(recorder.add(history, node.name, operation)) do
        recorder.sign(entry, plan, primitive, node)
      end
      return failures.count(draft, node, primitive, operation, 1)
    end
  end
  fault.raise("usage", ("%s is not running on %s"):format(id, node.name))
end

--- Records that a primitive has stopped wherever it ran.
---@param draft roost.Draft
---@param primitive roost.pacemaker.Resource
function failures.stop(draft, primitive)
  recorder.conclude(draft, draft:survey(), primitive)
  for _, node in ipairs(primitive.active) do
    local history = recorder.open(draft, node, primitive)
    local time = recorder.moment(history, draft:survey().config.now.seconds)
    recorder.add(history, node.name, { action = "stop", time = time })
  end
end

--- Leaves a primitive as it is once it has failed to start on every cluster node.
---@param draft roost.Draft
---@param primitive roost.pacemaker.Resource
function failures.exhaust(draft, primitive)
  local plan = draft:survey()
  for _, node in ipairs(plan.nodes) do
    if node.status.online and not node.definition.remote then
      failures.count(draft, node, primitive, { action = "start", time = plan.config.now.seconds }, core.INFINITY)
    end
  end
end

--- Replaces a primitive's histories on a node with what a new probe finds. What has failed is taken to be dead.
---@param draft roost.Draft
---@param node roost.pacemaker.Node
---@param primitive roost.pacemaker.Resource
local function probe_again(draft, node, primitive)
  local section, time = recorder.section(draft, node), draft:survey().config.now.seconds
  local found = OK
  if primitive.status.failed or not list.find(primitive.active, node) then
    found = NOT_RUNNING
  elseif primitive.status.role == roles.PROMOTED then
    found = IS_PROMOTED
  end
  local own = recorder.open_named(draft, section, primitive, recorder.name(primitive))
  for _, history in ipairs(list.join({ own }, recorder.numbered(draft, section, primitive))) do
    local result = history == own and found or NOT_RUNNING
    for i = #history, 1, -1 do
      history[i] = nil
    end
    local probe = { action = "monitor", result = result, expected = result, time = time }
    recorder.sign(recorder.add(history, node.name, probe)[1], draft:survey(), primitive, node)
  end
end

---@param draft roost.Draft
---@param id string
---@param event { node?: string }
function failures.cleanup(draft, id, event)
  local plan, primitives = draft:survey(), draft:primitives(id)
  local nodes = plan.nodes
  if event.node then
    nodes = { plan:node(draft:node(event.node).name) }
  end
  for _, node in ipairs(nodes) do
    local cleaned = {}
    for _, primitive in ipairs(primitives) do
      local name, total = recorder.name(primitive), failcounts.of(primitive, node)
      if total then
        for _, attribute in ipairs(total.attributes or list.NONE) do
          draft:set_transient(node, attribute, nil)
        end
      end
      -- Instances share a history, and the one that runs here knows best what the probe will find.
      if node.status.known[primitive] and (not cleaned[name] or list.find(primitive.active, node)) then
        cleaned[name] = true
        probe_again(draft, node, primitive)
      end
    end
  end
end

return failures
