--- `on-fail`: what the cluster does about a failed operation.
local operations = require("roost.pacemaker.operations")
local roles = require("roost.pacemaker.roles")
local values = require("roost.pacemaker.values")

local responses = {}

---@alias roost.Response string  one of these, which go from the mildest to the most severe

responses.SEVERITY = {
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

local ON_FAIL = {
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
---@return string?
local function on_failed_demotion(config, resource)
  local found
  for _, operation in ipairs(operations.all(config, resource.definition)) do
    local word = operation["on-fail"]
    if word and word:lower() ~= "demote" and monitors_promoted(config, operation) then
      local counts = values.boolean(operation.enabled) ~= false and (not found or config.switches.operations_by_name)
      found = counts and word or found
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

---@param config roost.Config
---@param resource roost.pacemaker.Resource
---@param action string
---@param operation roost.Element?
---@param word string?
---@return roost.Response?
local function configured(config, resource, action, operation, word)
  word = word or action == "demote" and on_failed_demotion(config, resource) or ""
  local response = ON_FAIL[word:lower()]
  if action == "stop" and (response == "stop" or response == "standby" or response == "demote") then
    return nil
  elseif response == "demote" then
    return operation and (operation.name == "promote" or monitors_promoted(config, operation)) and response or nil
  elseif response == "restart-container" then
    return resource.container and response
  end
  return response == "fence" and not config.options.fencing and "stop" or response
end

--- The response to a failure, and the role that the resource falls back to.
---@param config roost.Config
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return roost.Response
---@return integer role
function responses.to(config, resource, node, entry)
  local action, operation = entry.action, operation_of(config, resource, entry)
  local options = operations.options(config, resource.definition, entry, node, operation)
  local lost_connection = resource.remote_node and not resource.container and not entry.is_probe and action ~= "start"
  local response = lost_connection and not resource.status.managed and "stop"
    or configured(config, resource, action, operation, options["on-fail"])
    or resource.container and "restart-container"
    or lost_connection and "reset-remote"
    or action == "stop" and (config.options.fencing and "fence" or "block")
    or "restart"
  if response == "stop" or (response == "reset-remote" and resource.definition.reconnect_interval) then
    return response, roles.STOPPED
  end
  local may_ask = operation and not config.switches.modern_schema -- even a default needs an `op` to apply to
  local asked = may_ask and roles.parse(config.switches, options.role_after_failure)
  return response, asked or action == "promote" and roles.UNPROMOTED or roles.STARTED
end

return responses
