--- `on-fail`: what the cluster does about a failed operation.
local effects = require("roost.pacemaker.status.effects")
local operations = require("roost.pacemaker.operations")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")
local values = require("roost.cib.values")

local on_fail = {}

---@alias roost.OnFail string  one of these, which go from the mildest to the most severe

on_fail.SEVERITY = {
  ["ignore"] = 0,
  ["demote"] = 1,
  ["restart"] = 2,
  ["reset-remote"] = 3,
  ["restart-container"] = 4,
  ["ban"] = 5,
  ["block"] = 6,
  ["stop"] = 7,
  ["standby"] = 8,
  ["fence"] = 9,
}

local BY_SETTING = {
  ["ignore"] = "ignore",
  ["nothing"] = "ignore",
  ["demote"] = "demote",
  ["restart"] = "restart",
  ["restart-container"] = "restart-container",
  ["migrate"] = "ban",
  ["block"] = "block",
  ["stop"] = "stop",
  ["standby"] = "standby",
  ["fence"] = "fence",
}

---@param config roost.Config
---@param operation roost.Element
---@return boolean
local function monitors_promoted(config, operation)
  return operation.name == "monitor"
    and values.duration(operation.interval) > 0
    and roles.parse(config.switches, operation.role) == roles.PROMOTED
end

--- A demotion with no `on-fail` of its own takes that of the monitor of the promoted role.
---@param config roost.Config
---@param resource roost.pacemaker.Resource
---@return roost.Element?
local function demotion_monitor(config, resource)
  local found
  for _, operation in ipairs(operations.all(config, resource.definition)) do
    local word = operation["on-fail"]
    if word and word:lower() ~= "demote" and monitors_promoted(config, operation) then
      if values.boolean(operation.enabled) ~= false and (not found or config.switches.operations_by_name) then
        found = operation
      end
    end
  end
  return found
end

---@param config roost.Config
---@param resource roost.pacemaker.Resource
---@param entry roost.Entry
---@return roost.Element?
local function operation_of(config, resource, entry)
  local suffix = ("_%s_%d"):format(entry.action, entry.interval)
  local has_own_key = entry.key == resource.id .. suffix or entry.key == (resource.status.history_name or "") .. suffix
  if config.switches.operations_by_name or has_own_key then
    return operations.definition(config, resource.definition, entry.action, entry.interval)
  end
end

--- What the configuration asks for, if that is allowed for this action.
---@param config roost.Config
---@param resource roost.pacemaker.Resource
---@param action string
---@param operation roost.Element?
---@param word string?
---@return roost.OnFail?
local function configured(config, resource, action, operation, word)
  local asked = word and BY_SETTING[word:lower()]
  local may_demote = operation and (operation.name == "promote" or monitors_promoted(config, operation))
  if action == "stop" and (asked == "stop" or asked == "standby" or asked == "demote") then
    return nil
  elseif asked == "demote" and not may_demote then
    return nil
  elseif asked == "restart-container" and not resource.container then
    return nil
  elseif asked == "fence" and not config.options.fencing then
    return "stop"
  end
  return asked
end

---@param config roost.Config
---@param resource roost.pacemaker.Resource
---@param entry roost.Entry
---@param asked roost.OnFail?
---@return roost.OnFail
---@return boolean? is_as_asked
local function in_force(config, resource, entry, asked)
  local is_remote_connection = resource.remote_node and not resource.container
  local has_lost_connection = is_remote_connection and not entry.is_probe and entry.action ~= "start"
  if has_lost_connection and not resource.status.managed then
    return "stop"
  elseif asked then
    return asked, true
  elseif resource.container then
    return "restart-container"
  elseif has_lost_connection then
    return "reset-remote"
  elseif entry.action == "stop" then
    return config.options.fencing and "fence" or "block"
  end
  return "restart"
end

--- What chose the response to a failure.
---@class roost.Response
---@field resource roost.pacemaker.Resource
---@field on_fail roost.OnFail
---@field setting? string  the `on-fail` that applied, as it is written; nothing if a default did
---@field operation? roost.Element  the `op` that has the setting as an attribute

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param response roost.Response
local function record(plan, node, entry, response)
  plan.status.responses[entry] = response
  local status = response.resource.status
  status.last_failures = status.last_failures or {}
  local earlier = status.last_failures[node]
  local is_repeat = earlier and earlier.is_failure_record and earlier.key == entry.key
  if not is_repeat then -- a failure is often in the history a second time, as the last operation
    status.last_failures[node] = entry
  end
end

--- Decides the `on-fail` of a failure, and the role that the resource falls back to.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return roost.OnFail
---@return integer role
function on_fail.decide(plan, resource, node, entry)
  local config = plan.config
  local operation = operation_of(config, resource, entry)
  local options = operations.options(config, resource.definition, entry, node, operation)
  local word, holder = options["on-fail"], operation
  if not word and entry.action == "demote" then
    holder = demotion_monitor(config, resource)
    word = holder and holder["on-fail"]
  end
  local asked = configured(config, resource, entry.action, operation, word)
  local found, is_as_asked = in_force(config, resource, entry, asked)
  if plan.journal then
    local response = { resource = resource, on_fail = found }
    if is_as_asked then
      response.setting = word
      response.operation = holder and holder["on-fail"] and holder
    end
    record(plan, node, entry, response)
  end
  if found == "stop" or (found == "reset-remote" and resource.definition.reconnect_interval) then
    return found, roles.STOPPED
  end
  local role = entry.action == "promote" and roles.UNPROMOTED or roles.STARTED
  if operation and not config.switches.modern_schema then -- even a default needs an `op` to apply to
    role = roles.parse(config.switches, options.role_after_failure) or role
  end
  return found, role
end

--- Each is given the reading, its resource, its node, and whether the resource runs there.
---@type table<roost.OnFail, fun(reading: roost.Reading, resource: roost.pacemaker.Resource, ...)>
local CARRY_OUT = {
  ["demote"] = function(reading, resource, node)
    resource.status.failed = true
    effects.note(resource, "required_demotes", node)
    effects.leave_note(reading.plan, "demote", resource, node)
  end,
  ["restart"] = function(reading, resource, node, runs)
    if runs then
      effects.fail(resource)
      effects.require_stop(reading.plan, resource, node)
    end
  end,
  ["reset-remote"] = function(reading, resource, node, runs)
    effects.fail(resource)
    if reading.plan.config.options.fencing and resource.remote_node and not resource.remote_node.status.was_fenced then
      effects.schedule_fencing(reading.plan, resource.remote_node, reading.last_failure, reading.resource)
    end
    if runs then
      effects.require_stop(reading.plan, resource, node)
    end
    if resource.definition.reconnect_interval then
      effects.keep_stopped(resource, reading.last_failure)
    end
  end,
  ["restart-container"] = function(reading, resource, node)
    effects.fail(resource)
    if resource.definition.bundled then
      table.insert(reading.plan.status.containers_to_stop, resource.container) -- where it runs may not be known yet
    else
      effects.require_stop(reading.plan, resource.container, node)
    end
  end,
  ["ban"] = function(reading, resource, node)
    rows.ban(reading.plan, resource, node, reading.plan:cause("on-fail-migrate", resource, reading.last_failure))
  end,
  ["block"] = function(reading, resource)
    effects.block(resource.status, reading.last_failure)
  end,
  ["stop"] = function(reading, resource)
    effects.keep_stopped(resource, reading.last_failure)
  end,
  ["standby"] = function(reading, _, node)
    node.status.standby = true
    node.status.standby_by = reading.last_failure
  end,
  ["fence"] = function(reading, _, node)
    effects.schedule_fencing(reading.plan, node, reading.last_failure, reading.resource)
  end,
}

--- Does what the most severe failure in a history asks for.
---@param reading roost.Reading  at the end of the history
---@param runs boolean  whether the resource runs on the node
function on_fail.carry_out(reading, runs)
  CARRY_OUT[reading.on_fail](reading, reading.resource, reading.node, runs)
end

return on_fail
