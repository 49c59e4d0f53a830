--- Events that record the result of an operation, or forget failures.
local Draft = require("roost.pacemaker.events.draft")
local core = require("roost.core")
local failcounts = require("roost.pacemaker.status.failcounts")
local fault = require("roost.fault")
local list = require("roost.list")
local monitors = require("roost.pacemaker.monitors")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local failures = {}

local OK, ERROR = records.RESULTS.ok, records.RESULTS.error
local NOT_RUNNING, IS_PROMOTED = records.RESULTS["not running"], records.RESULTS.promoted

--- Raises a fail count, and notes the time of the failure.
---@param draft roost.Draft
---@param node roost.Place
---@param subject string  what follows `fail-count-`
---@param time integer
---@param more roost.Score
local function count(draft, node, subject, time, more)
  local old = core.parse_score(draft:transient(node, "fail-count-" .. subject) or "0") or 0
  draft:set_transient(node, "fail-count-" .. subject, core.format_score(core.add(old, more)))
  draft:set_transient(node, "last-failure-" .. subject, tostring(time))
end

--- `crm_simulate` knows an attribute only by the id that a cluster would give it, and otherwise adds a second pair.
---@param draft roost.Draft
---@param node roost.Place
---@param name string
---@return roost.Element
local function injected_pair(draft, node, name)
  local transient = draft:open(draft:state(node), "transient_attributes")
  local set = draft:open(transient, "instance_attributes")
  transient.id, set.id = transient.id or node.id, set.id or node.id
  local unsafe = "[#:]"
  if draft:survey().switches.injected_failures_ban then
    unsafe = "#"
  end
  local pair = draft:open(set, "nvpair", set.id .. "-" .. name:gsub(unsafe, "."))
  pair.name = name
  return pair
end

---@param draft roost.Draft
---@param node roost.Place
---@param id string
---@param operation roost.Operation
local function count_injected(draft, node, id, operation)
  local plan, action = draft:survey(), operation.action
  local subject = ("%s#%s_%d"):format(id, action, operation.interval)
  local bans = plan.switches.injected_failures_ban
  local written = draft:transient(node, "fail-count-" .. subject)
  local pair = injected_pair(draft, node, "fail-count-" .. subject)
  if not (bans and written) then
    written = pair.value
  end
  local old = core.parse_score(written or "0") or 0
  local is_fatal = action == "stop" or (action == "start" and plan.config.options.start_failure_is_fatal)
  if bans and is_fatal then
    pair.value = "INFINITY"
  elseif bans and old == core.INFINITY then
    pair.value = "1"
  else
    pair.value = tostring(core.add(old, 1))
  end
  injected_pair(draft, node, "last-failure-" .. subject).value = tostring(operation.time)
end

---@param spec string
---@return string id
---@return string node
---@return { action: string, interval: integer, result: integer, time: integer }
local function parse_injection(spec)
  local key, interval, node, result = spec:match("^([^@]+)_(%d+)[^_@]*@([^=]+)=(%d+)$")
  local id, action = (key or ""):match("^(.+)_(migrate_%l+)$")
  if not (action == "migrate_to" or action == "migrate_from") then
    id, action = (key or ""):match("^(.+)_([^_]+)$")
  end
  if not (id and values.integer(interval) and values.integer(result)) then
    fault.raise(
      "usage",
      ('"%s" is not RESOURCE_ACTION_MILLISECONDS@NODE=RESULT, such as db_monitor_10000@n1=7'):format(spec)
    )
  end
  return id, node, { action = action, interval = values.integer(interval), result = values.integer(result) }
end

--- As `crm_simulate` has it: the result 0 was expected, and the time is the clock's.
---@param draft roost.Draft
---@param spec string
function failures.op_inject(draft, spec)
  local id, name, operation = parse_injection(spec)
  local primitive, node = draft:primitives(id)[1], draft:node(name)
  if not (primitive and (primitive.id == id or primitive.name == id)) then
    fault.raise("usage", ("only a primitive has operations, and %s is none"):format(id))
  end
  operation.time = draft.cluster.read_at
  local history = recorder.open_named(draft, recorder.section(draft, node), primitive, id)
  for _, entry in ipairs(recorder.add(history, node.name, operation)) do
    -- crm_simulate writes no digest, and so restarts what it has just been told has started.
    if not (entry["op-digest"] or draft.cluster.is_literal) then
      recorder.sign(entry, draft:survey(), primitive, draft:survey():node(node.name))
    end
  end
  if operation.result ~= OK and not (operation.result == NOT_RUNNING and operation.interval == 0) then
    count_injected(draft, node, id, operation)
  end
end

--- What a fail count is called in this CIB. An old one has a single count for all operations.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param operation string  the action and the interval
---@return string
local function subject_of(plan, primitive, operation)
  if failcounts.are_per_operation(plan) then
    return recorder.name(primitive) .. "#" .. operation
  end
  return recorder.name(primitive)
end

--- How a dead primitive is found out: by the monitor for its role, or else as if `crm_resource --fail` had said so.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.Operation
local function detection(plan, primitive)
  local role, time = primitive.status.role, plan.config.now.seconds
  local interval = monitors.intervals(plan, primitive)[1]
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
      local operation, history = detection(plan, primitive), recorder.open(draft, node, primitive)
      operation.time = recorder.moment(history, plan.config.now.seconds)
      Draft.remove(history, function(entry) -- its digests would say that the parameters have changed since
        return entry.id == records.last_failure_id(history.id)
      end)
      for _, entry in ipairs(recorder.add(history, node.name, operation)) do
        recorder.sign(entry, plan, primitive, node)
      end
      local subject = subject_of(plan, primitive, operation.action .. "_" .. operation.interval)
      return count(draft, node, subject, operation.time, 1)
    end
  end
  fault.raise("usage", ("%s is not running on %s"):format(id, node.name))
end

--- Leaves a primitive as it is once it has failed to start on every cluster node.
---@param draft roost.Draft
---@param primitive roost.pacemaker.Resource
function failures.exhaust(draft, primitive)
  local plan = draft:survey()
  for _, node in ipairs(plan.nodes) do
    if node.status.online and not node.definition.remote then
      count(draft, node, subject_of(plan, primitive, "start_0"), plan.config.now.seconds, core.INFINITY)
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
