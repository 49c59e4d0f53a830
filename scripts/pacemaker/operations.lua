--- A resource's parameters, and the options of its operations.
local list = require("roost.list")
local references = require("roost.pacemaker.references")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local operations = {}

--- Its own parameters and those of its ancestors. They may hold passwords: never print one.
---@param config roost.Config
---@param definition roost.Definition
---@param node? roost.pacemaker.Node  whose attributes the rules see
---@return table<string, string>
function operations.parameters(config, definition, node)
  local parameters = definition.implied_parameters and definition.implied_parameters() or {}
  local holder = definition ---@type roost.Definition?
  while holder do
    local view = { attributes = node and node.attributes, copy = holder.copy }
    settings.fill(config, parameters, holder.element, "instance_attributes", view)
    holder = holder.outer
  end
  return parameters
end

---@param config roost.Config
---@param definition roost.Definition
---@return roost.Element[]
function operations.all(config, definition)
  local section = tree.child(definition.element, "operations")
  if not section then
    return list.NONE
  end
  return tree.children(references.resolve(config, section), "op")
end

--- The first `op` with this name and interval, whatever its role, and even if it is disabled.
---@param config roost.Config
---@param definition roost.Definition
---@param action string
---@param interval integer
---@return roost.Element?
function operations.definition(config, definition, action, interval)
  for _, operation in ipairs(operations.all(config, definition)) do
    if operation.name == action and values.duration(operation.interval) == interval then
      return operation
    end
  end
  if action == "migrate_to" or action == "migrate_from" then
    return operations.definition(config, definition, "migrate", 0)
  end
end

--- The options of a recorded operation: the attributes of its `op`, then that one's sets, then `op_defaults`.
---@param config roost.Config
---@param definition roost.Definition
---@param entry { action: string, interval: integer }
---@param node roost.pacemaker.Node
---@param operation roost.Element?
---@return table<string, string>
function operations.options(config, definition, entry, node, operation)
  local sees_node = config.switches.operation_rules_see_node and not config.switches.operation_rules_see_no_node
  local view = { agent = definition.element, action = entry.action, interval = entry.interval }
  if sees_node then
    view.attributes = node.attributes
  end
  local options = settings.fill(config, {}, config.op_defaults, "meta_attributes", view)
  if operation then
    view.copy = definition.copy
    settings.override(config, options, operation, "meta_attributes", view)
    for name, value in pairs(tree.attributes(operation)) do
      options[name] = value
    end
  end
  return options
end

local DEFAULT_TIMEOUT = 20000

--- An operation's timeout, in milliseconds.
---@param config roost.Config
---@param definition roost.Definition
---@param entry { action: string, interval: integer }
---@param node roost.pacemaker.Node
---@param operation? roost.Element
---@return integer
function operations.timeout(config, definition, entry, node, operation)
  local written = operation and operation.timeout
    or operations.options(config, definition, entry, node, operation).timeout
  local timeout = values.timespan(written)
  if not timeout or (timeout <= 0 and config.switches.zero_timeout_is_default) then
    return DEFAULT_TIMEOUT
  end
  return timeout
end

return operations
