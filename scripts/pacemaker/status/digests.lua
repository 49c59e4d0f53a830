--- The digests of parameters that are recorded with each operation.
local core = require("roost.core")
local operations = require("roost.pacemaker.operations")
local settings = require("roost.pacemaker.settings")
local values = require("roost.cib.values")

local digests = {}

local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&apos;" }
local NOT_DIGESTED = { "id", "crm_feature_set", "op-digest", "on_node", "on_node_uuid", "pcmk_external_ip" }
local DEFAULT_TIMEOUT = 20000

---@param plan roost.pacemaker.Plan
---@param parameters table<string, string>
---@param only? string  the names to take, each between spaces
---@return string
local function digest(plan, parameters, only)
  local special = plan.switches.plain_apostrophes and '[&<>"]' or "[&<>\"']"
  local names = {}
  for name in pairs(parameters) do
    if not only or only:find(" " .. name .. " ", 1, true) then
      table.insert(names, name)
    end
  end
  table.sort(names)
  for i, name in ipairs(names) do
    names[i] = (' %s="%s"'):format(name, (parameters[name]:gsub(special, ESCAPES)))
  end
  return core.md5(" <parameters" .. table.concat(names) .. "/>\n")
end

--- What the agent would be given for this operation now.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return table<string, string>
local function parameters_now(plan, resource, node, entry)
  local config = plan.config
  local parameters = operations.parameters(config, resource.definition, node)
  local operation = operations.definition(config, resource.definition, entry.action, entry.interval)
  local view = { attributes = node.attributes, copy = resource.definition.copy }
  settings.fill(config, parameters, operation, "instance_attributes", view)
  if not plan.switches.value_source_everywhere then
    for name, value in pairs(operations.parameters(config, resource.definition)) do
      parameters[name] = parameters[name] or value
    end
  end
  for _, name in ipairs(NOT_DIGESTED) do
    parameters[name] = nil
  end
  for name in pairs(parameters) do
    if name:find("^CRM_meta_") then
      parameters[name] = nil
    end
  end
  if entry.interval > 0 then
    local timeout = values.timespan(operations.options(config, resource.definition, entry, node, operation).timeout)
    if not timeout or (timeout <= 0 and plan.switches.zero_timeout_is_default) then
      timeout = DEFAULT_TIMEOUT
    end
    parameters.CRM_meta_timeout = tostring(timeout)
  end
  return parameters
end

--- The `op-digest` that the operation would have if it were run now.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return string
function digests.now(plan, resource, node, entry)
  return digest(plan, parameters_now(plan, resource, node, entry))
end

--- Whether the parameters have changed since the operation was run.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return boolean
function digests.differ(plan, resource, node, entry)
  local parameters, recorded = parameters_now(plan, resource, node, entry), entry.element
  if resource.definition.bundled and resource.definition.is_connection and parameters.addr == "#uname" then
    return false -- its address is not known before its container has a node
  end
  local restart, all = recorded["op-restart-digest"], recorded["op-digest"]
  return (restart ~= nil and restart ~= digest(plan, parameters, recorded["op-force-restart"]))
    or (all ~= nil and all ~= digest(plan, parameters))
end

return digests
