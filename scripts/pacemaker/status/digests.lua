--- The digests of parameters that are recorded with each operation.
local core = require("roost.core")
local operations = require("roost.pacemaker.operations")
local settings = require("roost.pacemaker.settings")

local digests = {}

local MARKUP = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local CONTROLS = { ["\t"] = "&#x09;", ["\n"] = "&#x0A;", ["\r"] = "&#x0D;", ["\127"] = "&#x7F;" }
local OLDER_ESCAPES = { ["'"] = "&apos;", ["\t"] = "    ", ["\n"] = "\\n", ["\r"] = "\\r", ["\127"] = "\\177" }
local SPECIAL = "[&<>\"'\t\n\r\127-\255]"
local RESOURCES = { primitive = true, group = true }
local NOT_DIGESTED = {
  id = true,
  crm_feature_set = true,
  ["op-digest"] = true,
  on_node = true,
  on_node_uuid = true,
  pcmk_external_ip = true,
}

---@param on table<string, boolean>
---@param value string
---@return string
local function escaped(on, value)
  local rest = ""
  if on.plainer_digests and not on.plain_apostrophes then -- these give up at the first byte that is not ASCII
    value, rest = value:match("^([^\128-\255]*)(.*)$")
  end
  return value:gsub(SPECIAL, function(byte)
    if on.plain_apostrophes then
      return MARKUP[byte] or CONTROLS[byte]
    end
    return MARKUP[byte] or OLDER_ESCAPES[byte] or ("\\37777777%03o"):format(byte:byte())
  end) .. rest
end

---@param plan roost.pacemaker.Plan
---@param parameters table<string, string>
---@param only? string  the names to take, each between spaces
---@return string
function digests.of(plan, parameters, only)
  local names = {}
  for name in pairs(parameters) do
    if not only or only:find(" " .. name .. " ", 1, true) then
      names[#names + 1] = name
    end
  end
  table.sort(names)
  for i = 1, #names do
    local value = parameters[names[i]]
    if value:find(SPECIAL) then
      value = escaped(plan.switches, value)
    end
    names[i] = " " .. names[i] .. '="' .. value .. '"'
  end
  return core.md5(" <parameters" .. table.concat(names) .. "/>\n")
end

---@param parameters table<string, string>
---@param is_left_out fun(name: string): any
---@return table<string, string>
function digests.without(parameters, is_left_out)
  local rest = {}
  for name, value in pairs(parameters) do
    if not is_left_out(name) then
      rest[name] = value
    end
  end
  return rest
end

---@param plan roost.pacemaker.Plan
---@param parameters table<string, string>
---@return table<string, string>
local function drop_undigested(plan, parameters)
  local pattern = plan.switches.plainer_digests and "^CRM_meta_" or "^[Cc][Rr][Mm]_[Mm][Ee][Tt][Aa]"
  for name in pairs(parameters) do
    if NOT_DIGESTED[name] or name:find(pattern) then
      parameters[name] = nil
    end
  end
  return parameters
end

--- A resource's parameters, without those of any operation.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return table<string, string>
function digests.own_parameters(plan, resource, node)
  return drop_undigested(plan, operations.parameters(plan.config, resource.definition, node))
end

--- What the agent would be given for this operation now.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry { action: string, interval: integer }
---@return table<string, string>
---@return roost.Element? operation
function digests.parameters(plan, resource, node, entry)
  local config, definition = plan.config, resource.definition
  local parameters = operations.parameters(config, definition, node)
  local operation = operations.definition(config, definition, entry.action, entry.interval)
  if operation and operation[1] then
    local view = { attributes = node.attributes, copy = definition.copy }
    settings.fill(config, parameters, operation, "instance_attributes", view)
  end
  if not plan.switches.value_source_everywhere then
    for name, value in pairs(operations.parameters(config, definition)) do
      parameters[name] = parameters[name] or value
    end
  end
  drop_undigested(plan, parameters)
  if entry.interval > 0 then
    parameters.CRM_meta_timeout = tostring(operations.timeout(config, definition, entry, node, operation))
  end
  return parameters, operation
end

--- Whether there is a rule under an element, or a reference that could lead to one.
---@param element? roost.Element
---@return boolean
local function may_have_rule(element)
  if not element then
    return false
  end
  for i = 1, #element do
    local child = element[i]
    if child.tag == "rule" or child["id-ref"] or (not RESOURCES[child.tag] and may_have_rule(child)) then
      return true
    end
  end
  return false
end

--- Without rules, a definition has the same digests on every node and in every plan. With them it has `false` here.
---@type table<roost.Definition, table<string, string>|false>
local lasting = setmetatable({}, { __mode = "k" })

---@param config roost.Config
---@param definition roost.Definition
---@return table<string, string>|false
local function lasting_digests(config, definition)
  if lasting[definition] == nil then
    local varies = may_have_rule(config.op_defaults)
    local holder = definition ---@type roost.Definition?
    while holder and not varies do
      varies = may_have_rule(holder.element)
      holder = holder.outer
    end
    lasting[definition] = not varies and {}
  end
  return lasting[definition]
end

--- The `op-digest` that the operation would have if it were run now.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param only? string  the names to take, each between spaces
---@return string
function digests.now(plan, resource, node, entry, only)
  local known = lasting_digests(plan.config, resource.definition) or {}
  local key = entry.action .. " " .. entry.interval
  if only then
    key = key .. ":" .. only
  end
  known[key] = known[key] or digests.of(plan, (digests.parameters(plan, resource, node, entry)), only)
  return known[key]
end

--- Whether the parameters have changed since the operation was run.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return boolean
function digests.differ(plan, resource, node, entry)
  local definition, recorded = resource.definition, entry.element
  if
    definition.bundled
    and definition.is_connection
    and digests.parameters(plan, resource, node, entry).addr == "#uname"
  then
    return false -- its address is not known before its container has a node
  end
  local restart, all = recorded["op-restart-digest"], recorded["op-digest"]
  return (restart ~= nil and restart ~= digests.now(plan, resource, node, entry, recorded["op-force-restart"]))
    or (all ~= nil and all ~= digests.now(plan, resource, node, entry))
end

return digests
