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
---@field on_fail roost.OnFail  the most severe of the failures that no later success has cleared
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
local function status_and_result(on, entry)
  local action, status, result = entry.action, entry.status, entry.result or OK
  local has_valid_result = entry.result and result >= 0 and result <= 255
  if not has_valid_result and on.bad_result_is_error then
    result = GENERIC_ERROR
  end
  local last_status = on.fencing_statuses and NO_SECRETS or INVALID
  if not status or status < PENDING or status > last_status or (status == CANCELLED and on.skips_cancelled) then
    return nil, result
  elseif action == "" or action == "notify" or action == "meta-data" then
    return nil, result
  elseif on.skips_unknown_entries and not (has_valid_result and KNOWN_ACTIONS[action]) then
    return nil, result
  end
  return status, result
end

--- The status that the agent's result amounts to. Some results also settle the role.
---@param reading roost.Reading
---@param entry roost.Entry
---@param result integer
---@param is_void boolean  it has expired, so that a failure has no effect
---@return integer
local function classify(reading, entry, result, is_void)
  local resource = reading.resource
  local is_expected = result == entry.expected
  if result == OK then
    if is_expected or (entry.is_probe and entry.expected == NOT_RUNNING) then
      return DONE
    end
  elseif result == NOT_RUNNING then
    if is_expected or entry.is_probe or not resource.status.managed then
      reading.role = STOPPED
      reading.on_fail = "ignore"
      resource.status.next_role = UNKNOWN
      return DONE
    end
  elseif result == IS_PROMOTED and (is_expected or entry.is_probe) then
    reading.role = PROMOTED
    return DONE
  elseif result == IS_PROMOTED or result == FAILED_PROMOTED or result == DEGRADED_PROMOTED then
    if not is_void then
      reading.role = PROMOTED
    end
  elseif result == NOT_CONFIGURED then
    return FATAL
  elseif result == UNIMPLEMENTED and entry.interval > 0 then
    return UNSUPPORTED
  elseif result >= BAD_PARAMETER and result <= NOT_INSTALLED then
    if entry.action == "stop" and not is_void and not nodes.can_fence(reading.plan, reading.node) then
      effects.block(resource.status, entry)
      if reading.plan.journal then -- some releases get here with an expired failure, whose `on-fail` is never read
        reading.plan.status.responses[entry] = { resource = resource, on_fail = "block" }
      end
    end
    return HARD
  end
  return ERROR
end

---@param reading roost.Reading
---@param entry roost.Entry
local function apply_pending(reading, entry)
  local resource, failure = reading.resource, reading.last_failure
  local has_failed_since = failure
    and failure.action == entry.action
    and failure.interval == entry.interval
    and (failure.time or 0) >= (entry.time or 0)
  if has_failed_since and reading.plan.switches.skips_stale_pending then
    return
  end
  if entry.action == "start" then
    resource.status.start_pending = true
    reading.role = effects.running_role(resource)
  elseif entry.action == "promote" then
    reading.role = PROMOTED
  elseif entry.action == "migrate_to" and reading.node.status.unclean then
    local target = nodes.find(reading.plan, entry.element.migrate_target)
    if target then
      effects.require_stop(reading.plan, resource, target)
    end
  end
  if not entry.is_probe then
    resource.status.pending_node = resource.status.pending_node or reading.node
    reading.node.status.occupants[resource.top] = true
  end
end

local ROLE_AFTER = { start = STARTED, migrate_from = STARTED, stop = STOPPED, promote = PROMOTED, demote = UNPROMOTED }

--- No later success clears a failure with such an `on-fail`.
local LASTING = { ban = true, stop = true, standby = true, fence = true }

---@param reading roost.Reading
---@param entry roost.Entry
---@param result integer
local function apply_success(reading, entry, result)
  local resource, action, on_fail = reading.resource, entry.action, reading.on_fail
  local clears_failure = false
  if result == NOT_RUNNING then
    clears_failure = true
  elseif result == NOT_INSTALLED then
    reading.role = STOPPED
  elseif ROLE_AFTER[action] then
    reading.role = ROLE_AFTER[action]
    clears_failure = action ~= "demote" or on_fail == "demote"
  elseif action == "migrate_to" then
    require("roost.pacemaker.status.migration").sent(reading, entry)
  else
    if reading.role < STARTED then
      reading.role = effects.running_role(resource)
    end
    clears_failure = action == "monitor" and reading.last_failure ~= nil and reading.last_failure.key == entry.key
  end
  local awaits_reconnection = on_fail == "reset-remote" and resource.definition.reconnect_interval
  if clears_failure and not LASTING[on_fail] and not awaits_reconnection then
    reading.on_fail = "ignore"
    resource.status.next_role = UNKNOWN
  end
end

--- A failed resource counts as running, even if the agent said that it is not.
---@param reading roost.Reading
---@param entry roost.Entry
---@param result integer
---@param on_fail roost.OnFail
local function set_failed_role(reading, entry, result, on_fail)
  local resource, action = reading.resource, entry.action
  if action == "promote" then
    reading.role = PROMOTED
  elseif action == "demote" and on_fail == "block" then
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
  local on_fails = require("roost.pacemaker.status.on_fail")
  local SEVERITY = on_fails.SEVERITY
  local plan, resource, node = reading.plan, reading.resource, reading.node
  local on_fail, fallback = on_fails.decide(plan, resource, node, entry)
  if status == NOT_CONNECTED and node.connection and node.connection.status.managed then
    effects.fail(node.connection)
  end
  if status == NO_AGENT then
    rows.ban(plan, effects.family(resource), node, plan:cause("agent-missing", resource, entry))
    if on_fail == "ignore" then
      reading.on_fail = "ban"
    end
  elseif on_fail == "ignore" or (on_fail == "restart-container" and entry.action == "stop") then
    apply_success(reading, entry, entry.expected)
    resource.status.failure_ignored = true
    if on_fail ~= "ignore" and SEVERITY[reading.on_fail] <= SEVERITY.restart then
      reading.on_fail = on_fail
    end
    return
  end
  reading.last_failure = entry
  resource.status.failure = entry
  resource.status.troubled = true
  if SEVERITY[on_fail] > SEVERITY[reading.on_fail] then
    reading.on_fail = on_fail
  end
  if entry.action == "stop" then
    rows.ban(plan, resource, node, plan:cause("failed-stop", resource, entry))
  end
  set_failed_role(reading, entry, result, on_fail)
  if fallback ~= STARTED and resource.status.next_role < fallback then
    resource.status.next_role = fallback
    resource.status.stopped_by = entry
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

local WITHOUT_DEGRADATION = { [DEGRADED] = OK, [DEGRADED_PROMOTED] = IS_PROMOTED }

---@param reading roost.Reading
---@param entry roost.Entry
function results.apply(reading, entry)
  local plan, resource, node, on = reading.plan, reading.resource, reading.node, reading.plan.switches
  local status, recorded = status_and_result(on, entry)
  if not status then
    return
  end
  local may_expire = status ~= NO_AGENT and (entry.is_failure_record or resource.definition.failure_timeout > 0)
  local expired = may_expire and require("roost.pacemaker.status.expiry").check(plan, resource, node, entry, recorded)
  local result = recorded
  if entry.action == "monitor" or on.degraded_any_action then
    result = WITHOUT_DEGRADATION[recorded] or recorded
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
  if expired and is_masked and recorded ~= entry.expected then
    if reading.role == STOPPED then
      reading.role = UNKNOWN
    end
  elseif is_dropped then
    plan.status.expired[entry] = entry.interval > 0
    return
  elseif is_masked then
    reading.role = STOPPED
    rows.ban(plan, effects.family(resource), node, plan:cause("agent-missing", resource, entry))
  elseif status == PENDING then
    apply_pending(reading, entry)
  elseif status == DONE then
    apply_success(reading, entry, result)
  elseif status > INVALID then
    apply_failure(reading, entry, HARD, result)
  elseif status ~= CANCELLED then
    apply_failure(reading, entry, status, result)
  end
end

return results
