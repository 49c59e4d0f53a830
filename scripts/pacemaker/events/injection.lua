--- The event `op_inject`: an operation has just ended. It is recorded as a cluster would record it or, for the verbs
--- that imitate `crm_simulate`, as that does.
local core = require("roost.core")
local failures = require("roost.pacemaker.events.failures")
local fault = require("roost.fault")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local recorder = require("roost.pacemaker.events.recorder")
local records = require("roost.cib.records")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")
local words = require("roost.words")

local injection = {}

local OK, NOT_RUNNING, IS_PROMOTED = records.RESULTS.ok, records.RESULTS["not running"], records.RESULTS.promoted

--- An agent that is degraded still works.
local DEGRADED = { [190] = OK, [191] = IS_PROMOTED }

-- stylua: ignore
local ACTIONS = {
  "start", "stop", "monitor", "promote", "demote", "migrate_to", "migrate_from", "reload", "reload-agent", "notify",
  "asyncmon",
}

---@class roost.Injected: roost.Operation
---@field id string  of the resource, as it was typed
---@field unit string  whatever follows the digits of the interval
---@field interval integer
---@field result integer

---@param spec string
---@return roost.Injected
---@return string node
local function parse(spec)
  local key, digits, unit, node, code = spec:match("^([^@]+)_(%d+)([^_@]*)@([^=]+)=(%d+)$")
  local id, action = (key or ""):match("^(.+)_(migrate_%l+)$")
  if not (action == "migrate_to" or action == "migrate_from") then
    id, action = (key or ""):match("^(.+)_([^_]+)$")
  end
  local interval, result = values.integer(digits), values.integer(code)
  if not (id and interval and result) then
    local message = '"%s" is not RESOURCE_ACTION_MILLISECONDS@NODE=RESULT, such as db_monitor_10000@n1=7'
    fault.raise("usage", message:format(spec))
  end
  return { id = id, action = action, interval = interval, unit = unit, result = result, time = 0 }, node
end

--- Whether a failure bans the resource from the node at once.
---@param plan roost.pacemaker.Plan
---@param action string
---@return boolean
local function is_fatal(plan, action)
  return action == "stop" or (action == "start" and plan.config.options.start_failure_is_fatal)
end

-- As crm_simulate has it

--- It knows an attribute only by the id that a cluster would give it, and otherwise adds a second pair.
---@param draft roost.Draft
---@param node roost.Place
---@param name string
---@return roost.Element
local function simulated_pair(draft, node, name)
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
---@param operation roost.Injected
local function count_as_simulated(draft, node, operation)
  local plan = draft:survey()
  local subject = ("%s#%s_%d"):format(operation.id, operation.action, operation.interval)
  local bans = plan.switches.injected_failures_ban
  local written = draft:transient(node, "fail-count-" .. subject)
  local pair = simulated_pair(draft, node, "fail-count-" .. subject)
  if not (bans and written) then
    written = pair.value
  end
  local old = core.parse_score(written or "0") or 0
  if bans and is_fatal(plan, operation.action) then
    pair.value = "INFINITY"
  elseif bans and old == core.INFINITY then
    pair.value = "1"
  else
    pair.value = tostring(core.add(old, 1))
  end
  simulated_pair(draft, node, "last-failure-" .. subject).value = tostring(operation.time)
end

--- The result 0 was expected, the time is the clock's, and there is no digest.
---@param draft roost.Draft
---@param node roost.Place
---@param primitive roost.pacemaker.Resource
---@param operation roost.Injected
local function record_as_simulated(draft, node, primitive, operation)
  operation.time = draft.cluster.read_at
  recorder.add(recorder.open_named(draft, recorder.section(draft, node), primitive, operation.id), node.name, operation)
  if operation.result ~= OK and not (operation.result == NOT_RUNNING and operation.interval == 0) then
    count_as_simulated(draft, node, operation)
  end
end

-- As a cluster has it

--- Refuses an operation that the cluster would never run. A primitive without any is taken to have a monitor.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param operation roost.Injected
local function check_action(plan, primitive, operation)
  local action, known, intervals = operation.action, list.join(ACTIONS, {}), {}
  for _, configured in ipairs(operations.all(plan.config, primitive.definition)) do
    known[#known + 1] = configured.name
    if configured.name == action and values.duration(configured.interval) > 0 then
      table.insert(intervals, tostring(values.duration(configured.interval)))
    end
  end
  local is_for_roles = action == "promote" or action == "demote"
  if not list.find(known, action) then
    fault.raise("usage", fault.unknown("operation", action, known))
  elseif is_for_roles and not require("roost.pacemaker.events.slips").is_promotable(primitive) then
    fault.raise("usage", ("%s is not promotable, so it has no %s"):format(operation.id, action))
  elseif operation.interval == 0 or list.find(intervals, tostring(operation.interval)) then
    return
  elseif intervals[1] then
    local message = "%s has no %s every %d ms, only every %s ms"
    fault.raise("usage", message:format(operation.id, action, operation.interval, words.list(list.distinct(intervals))))
  elseif action ~= "monitor" then
    fault.raise("usage", ("%s does not recur, so its interval is 0"):format(action))
  end
end

---@param result integer
local function check_result(result)
  local is_of_pacemaker = result >= 189 and result <= 199
  if result > records.RESULTS["failed promoted"] and not is_of_pacemaker then
    fault.raise("usage", ("%d is no result of an agent: 0 is success, 1 an error, and 7 not running"):format(result))
  end
end

--- What the cluster would have expected. A probe is there to find out, so any state that it finds will do.
---@param primitive roost.pacemaker.Resource
---@param is_active boolean
---@param operation roost.Injected
---@return integer
local function expected_of(primitive, is_active, operation)
  local result = DEGRADED[operation.result] or operation.result
  if operation.action ~= "monitor" then
    return OK
  elseif operation.interval == 0 then
    local has_found_out = result == OK or result == IS_PROMOTED
    return has_found_out and result or NOT_RUNNING
  elseif is_active and primitive.status.role == roles.PROMOTED then
    return IS_PROMOTED
  end
  return OK
end

--- A node that is down runs nothing, and Pacemaker would not even read its history.
---@param draft roost.Draft
---@param node roost.pacemaker.Node
local function check_is_up(draft, node)
  local state = draft:find_state(node)
  if not (node.status.online or node.definition.remote or (state and values.is_true(state.in_ccm))) then
    fault.raise("usage", ("%s is down, so no operation can end there"):format(node.name))
  end
end

---@param draft roost.Draft
---@param node roost.pacemaker.Node
---@param candidates roost.pacemaker.Resource[]  the instances that the id stands for
---@param operation roost.Injected
local function record(draft, node, candidates, operation)
  local plan = draft:survey()
  local active = list.first(candidates, function(candidate)
    return list.find(candidate.active, node)
  end)
  local primitive = active or candidates[1]
  if operation.unit ~= "" then
    operation.interval = values.timespan(operation.interval .. operation.unit)
      or error(fault.new("usage", ('"%s" is no unit of an interval'):format(operation.unit)))
  end
  check_action(plan, primitive, operation)
  check_result(operation.result)
  check_is_up(draft, node)

  for _, candidate in ipairs(candidates) do
    recorder.conclude(draft, plan, candidate)
  end
  local history = recorder.open(draft, node, primitive)
  operation.expected = expected_of(primitive, active ~= nil, operation)
  local has_failed = (DEGRADED[operation.result] or operation.result) ~= operation.expected
  if has_failed and operation.interval > 0 and not (active or recorder.seems_active(history)) then
    fault.raise("usage", ("%s is not running on %s"):format(operation.id, node.name))
  end
  operation.time = recorder.moment(history, plan.config.now.seconds)
  for _, entry in ipairs(recorder.add(history, node.name, operation)) do
    recorder.sign(entry, plan, primitive, node)
  end
  if has_failed then
    failures.count(draft, node, primitive, operation, is_fatal(plan, operation.action) and core.INFINITY or 1)
  end
end

---@param draft roost.Draft
---@param spec string
function injection.op_inject(draft, spec)
  local operation, name = parse(spec)
  local candidates, node = draft:primitives(operation.id), draft:node(name)
  local primitive = candidates[1]
  if not (primitive and (primitive.id == operation.id or primitive.name == operation.id)) then
    fault.raise("usage", ("only a primitive has operations, and %s is none"):format(operation.id))
  elseif draft.cluster.is_literal then
    record_as_simulated(draft, node, primitive, operation)
  else
    record(draft, draft:survey():node(node.name), candidates, operation)
  end
end

return injection
