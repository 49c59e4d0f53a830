--- What one recorded operation says about its resource.
local effects = require("roost.pacemaker.status.effects")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local UNKNOWN, STOPPED, STARTED, UNPROMOTED, PROMOTED =
  roles.UNKNOWN, roles.STOPPED, roles.STARTED, roles.UNPROMOTED, roles.PROMOTED

local results = {}

--- The state of reading one resource's history on one node.
---@class roost.Reading
---@field plan roost.pacemaker.Plan
---@field resource roost.pacemaker.Resource
---@field node roost.pacemaker.Node
---@field role integer  what the entries so far say
---@field on_fail roost.Response  the most severe response to a failure that has not been forgiven
---@field last_failure? roost.Entry

-- Whether the agent could be run.
local PENDING, DONE, CANCELLED, UNSUPPORTED, ERROR, HARD, FATAL = -1, 0, 1, 3, 4, 5, 6
local NO_AGENT, NOT_CONNECTED, INVALID, NO_SECRETS = 7, 8, 9, 11

-- What the agent said.
local OK, GENERIC_ERROR, BAD_PARAMETER, UNIMPLEMENTED, NOT_INSTALLED, NOT_CONFIGURED = 0, 1, 2, 3, 5, 6
local NOT_RUNNING, IS_PROMOTED, FAILED_PROMOTED, DEGRADED, DEGRADED_PROMOTED = 7, 8, 9, 190, 191

local KNOWN_ACTIONS = {
  start = true,
  stop = true,
  monitor = true,
  promote = true,
  demote = true,
  migrate_to = true,
  migrate_from = true,
  asyncmon = true,
}

--- The status and result to go by, or nothing if the entry is to be skipped.
---@param on table<string, boolean>
---@param entry roost.Entry
---@return integer? status
---@return integer result
local function admit(on, entry)
  local action, status, result = entry.action, entry.status, entry.result
  local is_sound = result and result >= 0 and result <= 255
  local is_skipped = not status
    or action == ""
    or action == "notify"
    or action == "meta-data"
    or status < PENDING
    or status > (on.fencing_statuses and NO_SECRETS or INVALID)
    or (status == CANCELLED and on.skips_cancelled)
    or (on.skips_unknown_entries and not (is_sound and KNOWN_ACTIONS[action]))
  return not is_skipped and status or nil, not is_sound and on.bad_result_is_error and GENERIC_ERROR or result or OK
end

--- Judges what the agent said, and returns the status that it amounts to.
---@param reading roost.Reading
---@param entry roost.Entry
---@param result integer
---@param is_void boolean  it has expired, so that a failure has no effect
---@return integer
local function classify(reading, entry, result, is_void)
  local resource, status = reading.resource, result == entry.expected and DONE or ERROR
  if result == OK then
    return entry.is_probe and entry.expected == NOT_RUNNING and DONE or status
  elseif result == NOT_RUNNING then
    if entry.is_probe or status == DONE or not resource.status.managed then
      reading.role, resource.status.next_role, reading.on_fail = STOPPED, UNKNOWN, "ignore"
      return DONE
    end
  elseif result == IS_PROMOTED or result == FAILED_PROMOTED or result == DEGRADED_PROMOTED then
    status = result ~= IS_PROMOTED and ERROR or entry.is_probe and DONE or status
    reading.role = (status == DONE or not is_void) and PROMOTED or reading.role
    return status
  elseif result == NOT_CONFIGURED then
    return FATAL
  elseif result == UNIMPLEMENTED and entry.interval > 0 then
    return UNSUPPORTED
  elseif result >= BAD_PARAMETER and result <= NOT_INSTALLED then
    if entry.action == "stop" and not is_void and not nodes.can_fence(reading.plan, reading.node) then
      effects.block(resource.status, entry)
    end
    return HARD
  end
  return ERROR
end

---@param reading roost.Reading
---@param entry roost.Entry
local function apply_pending(reading, entry)
  local resource, failure = reading.resource, reading.plan.switches.skips_stale_pending and reading.last_failure
  if failure and failure.action == entry.action and failure.interval == entry.interval then
    if (failure.time or 0) >= (entry.time or 0) then
      return
    end
  end
  if entry.action == "start" then
    resource.status.start_pending, reading.role = true, effects.running_role(resource)
  elseif entry.action == "promote" then
    reading.role = PROMOTED
  elseif entry.action == "migrate_to" and reading.node.status.unclean then
    local target = nodes.find(reading.plan, entry.element.migrate_target)
    if target then
      effects.require_stop(resource, target)
    end
  end
  if not entry.is_probe then
    resource.status.pending_node = resource.status.pending_node or reading.node
  end
end

local ROLE_AFTER = { start = STARTED, migrate_from = STARTED, stop = STOPPED, promote = PROMOTED, demote = UNPROMOTED }
local UNFORGIVABLE = { ban = true, stop = true, standby = true, fence = true }

---@param reading roost.Reading
---@param entry roost.Entry
---@param result integer
local function apply_success(reading, entry, result)
  local resource, action, on_fail = reading.resource, entry.action, reading.on_fail
  local forgives = result == NOT_RUNNING
  if result == NOT_INSTALLED then
    reading.role = STOPPED
  elseif not forgives and ROLE_AFTER[action] then
    reading.role, forgives = ROLE_AFTER[action], action ~= "demote" or on_fail == "demote"
  elseif not forgives and action == "migrate_to" then
    require("roost.pacemaker.status.migration").sent(reading, entry)
  elseif not forgives then
    reading.role = reading.role < STARTED and effects.running_role(resource) or reading.role
    forgives = action == "monitor" and reading.last_failure ~= nil and reading.last_failure.key == entry.key
  end
  if
    forgives and not (UNFORGIVABLE[on_fail] or (on_fail == "reset-remote" and resource.definition.reconnect_interval))
  then
    reading.on_fail, resource.status.next_role = "ignore", UNKNOWN
  end
end

--- The role that a failure leaves. A failed resource counts as running, even if the agent said that it is not.
---@param reading roost.Reading
---@param entry roost.Entry
---@param result integer
---@param response roost.Response
local function judge_failed_role(reading, entry, result, response)
  local resource, action = reading.resource, entry.action
  if action == "promote" then
    reading.role = PROMOTED
  elseif action == "demote" and response == "block" then
    reading.role = PROMOTED
    effects.keep_stopped(resource, entry)
  elseif action == "demote" then
    reading.role = result == NOT_RUNNING and STOPPED or UNPROMOTED
  elseif action == "migrate_to" or action == "migrate_from" then
    require("roost.pacemaker.status.migration").failed(reading, entry)
  end
  if entry.is_probe and result == NOT_INSTALLED then
    reading.role = STOPPED
  elseif reading.role < STARTED then
    reading.role = effects.running_role(resource)
  end
end

---@param reading roost.Reading
---@param entry roost.Entry
---@param status integer
---@param result integer
local function apply_failure(reading, entry, status, result)
  local responses = require("roost.pacemaker.status.on_fail")
  local plan, resource, node, SEVERITY = reading.plan, reading.resource, reading.node, responses.SEVERITY
  local response, fallback = responses.to(plan.config, resource, node, entry)
  if status == NOT_CONNECTED and node.connection and node.connection.status.managed then
    effects.fail(node.connection)
  end
  if status == NO_AGENT then
    rows.ban(plan, effects.family(resource), node, plan:cause("agent-missing", resource, entry))
    reading.on_fail = response == "ignore" and "ban" or reading.on_fail
  elseif response == "ignore" or (response == "restart-container" and entry.action == "stop") then
    apply_success(reading, entry, entry.expected)
    resource.status.failure_ignored = true
    if response ~= "ignore" and SEVERITY[reading.on_fail] <= SEVERITY.restart then
      reading.on_fail = response
    end
    return
  end
  reading.last_failure, resource.status.failure, resource.status.troubled = entry, entry, true
  reading.on_fail = SEVERITY[response] > SEVERITY[reading.on_fail] and response or reading.on_fail
  if entry.action == "stop" then
    rows.ban(plan, resource, node, plan:cause("failed-stop", resource, entry))
  end
  judge_failed_role(reading, entry, result, response)
  if fallback ~= STARTED and resource.status.next_role < fallback then
    resource.status.next_role, resource.status.stopped_by = fallback, entry
  end
  if fallback == STOPPED then
    local is_anonymous = resource.top.kind == "clone" and not resource.top.unique
    rows.wipe(plan, is_anonymous and resource.top or resource, plan:cause("on-fail-stop", resource, entry))
  end
  if status == HARD then
    rows.ban(plan, effects.family(resource), node, plan:cause("hard-error", resource, entry))
  elseif status == FATAL then
    rows.ban_everywhere(plan, effects.family(resource), plan:cause("fatal-error", resource, entry))
  end
end

---@param reading roost.Reading
---@param entry roost.Entry
function results.apply(reading, entry)
  local plan, resource, node, on = reading.plan, reading.resource, reading.node, reading.plan.switches
  local status, said = admit(on, entry)
  if not status then
    return
  end
  local may_expire = status ~= NO_AGENT and (entry.is_failure_record or resource.definition.failure_timeout > 0)
  local expired = may_expire and require("roost.pacemaker.status.expiry").check(plan, resource, node, entry, said)
  local result = said
  if entry.action == "monitor" or on.degraded_any_action then
    result = said == DEGRADED and OK or said == DEGRADED_PROMOTED and IS_PROMOTED or said
  end
  -- A probe that finds the agent missing or misconfigured only shows that the resource is not running there.
  local is_masked = on.masked_probes
    and entry.is_probe
    and (result == BAD_PARAMETER or result == NOT_INSTALLED or status == NO_AGENT)
    and not resource.definition.bundled
  if is_masked then
    status, result = DONE, NOT_RUNNING
  end
  local is_dropped = expired
    and result ~= entry.expected
    and (entry.interval == 0 or (node.status.online and not node.status.unclean))
  if (status == DONE or status == ERROR) and (on.expired_results_count or not is_dropped) then
    status = classify(reading, entry, result, expired and on.expired_results_are_void)
  end
  if expired and is_masked and said ~= entry.expected then
    reading.role = reading.role == STOPPED and UNKNOWN or reading.role
  elseif is_dropped then
    return
  elseif is_masked then
    reading.role = STOPPED
    rows.ban(plan, effects.family(resource), node, plan:cause("agent-missing", resource, entry))
  elseif status == PENDING then
    apply_pending(reading, entry)
  elseif status == DONE then
    apply_success(reading, entry, result)
  elseif status ~= CANCELLED then
    apply_failure(reading, entry, status > INVALID and HARD or status, result)
  end
end

return results
