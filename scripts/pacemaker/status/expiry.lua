--- When a recorded failure no longer counts: it is too old, or the resource's parameters have changed since.
local core = require("roost.core")
local failcounts = require("roost.pacemaker.status.failcounts")
local operations = require("roost.pacemaker.operations")
local settings = require("roost.pacemaker.settings")
local values = require("roost.pacemaker.values")

local expiry = {}

local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&apos;" }
local NOT_DIGESTED = { "id", "crm_feature_set", "op-digest", "on_node", "on_node_uuid", "pcmk_external_ip" }
local DEFAULT_TIMEOUT = 20000

---@param plan roost.Plan
---@param parameters table<string, string>
---@param only? string  the names to take, each between spaces
---@return string
local function digest(plan, parameters, only)
  local names, special = {}, plan.switches.plain_apostrophes and '[&<>"]' or "[&<>\"']"
  for name in pairs(parameters) do
    names[#names + 1] = (not only or only:find(" " .. name .. " ", 1, true)) and name or nil
  end
  table.sort(names)
  for i, name in ipairs(names) do
    names[i] = (' %s="%s"'):format(name, (parameters[name]:gsub(special, ESCAPES)))
  end
  return core.md5(" <parameters" .. table.concat(names) .. "/>\n")
end

--- What the agent would be given for this operation now.
---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param entry roost.Entry
---@return table<string, string>
local function parameters_now(plan, resource, node, entry)
  local config = plan.config
  local parameters = operations.parameters(config, resource, node)
  local operation = operations.definition(config, resource, entry.action, entry.interval)
  settings.fill(
    config,
    parameters,
    operation,
    "instance_attributes",
    { attributes = node.attributes, copy = resource.copy }
  )
  for name, value in pairs(plan.switches.value_source_everywhere and {} or operations.parameters(config, resource)) do
    parameters[name] = parameters[name] or value
  end
  for _, name in ipairs(NOT_DIGESTED) do
    parameters[name] = nil
  end
  for name in pairs(parameters) do
    parameters[name] = not name:find("^CRM_meta_") and parameters[name] or nil
  end
  if entry.interval > 0 then
    local timeout = values.timespan(operations.options(config, resource, entry, node, operation).timeout)
    local is_valid = timeout and (timeout > 0 or not plan.switches.zero_timeout_is_default)
    parameters.CRM_meta_timeout = tostring(is_valid and timeout or DEFAULT_TIMEOUT)
  end
  return parameters
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param entry roost.Entry
---@return boolean
local function parameters_changed(plan, resource, node, entry)
  local parameters, recorded = parameters_now(plan, resource, node, entry), entry.element
  if resource.bundled and resource.is_connection and parameters.addr == "#uname" then
    return false -- its address is not known before its container has a node
  end
  local restart, all = recorded["op-restart-digest"], recorded["op-digest"]
  return (restart ~= nil and restart ~= digest(plan, parameters, recorded["op-force-restart"]))
    or (all ~= nil and all ~= digest(plan, parameters))
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param entry roost.Entry
---@return boolean
local function is_old(plan, resource, entry)
  local awaits_fencing = resource.reconnect_interval
    and entry.action == "monitor"
    and entry.interval > 0
    and plan.config.options.fencing
    and resource.remote_node
    and not resource.remote_node.was_fenced
  return not awaits_fencing and plan.now >= entry.time + resource.failure_timeout
end

--- The results with which a probe still says where the resource is, however old it is.
local INFORMATIVE = { [0] = true, [7] = true, [8] = true, [190] = true, [191] = true }

--- Whether an entry has expired. It also notes if the fail count on this node is about to be cleared.
---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param entry roost.Entry
---@param result integer
---@return boolean
function expiry.check(plan, resource, node, entry, result)
  local expired, clearing = false, false
  if resource.failure_timeout > 0 and entry.time then
    local old = is_old(plan, resource, entry)
    local effective, raw = failcounts.effective(plan, resource, node, entry)
    expired = old and effective == 0
    clearing = expired and (raw ~= 0 or (entry.is_failure_record and resource.reconnect_interval ~= nil))
  end
  if not expired and entry.is_failure_record and (entry.action == "start" or entry.action == "monitor") then
    clearing = parameters_changed(plan, resource, node, entry)
  end
  if clearing then
    resource.clearing = resource.clearing or {}
    resource.clearing[node] = true
  end
  return expired and not (entry.is_probe and INFORMATIVE[result])
end

return expiry
