--- How long the cluster lets an action take, in milliseconds.
local operations = require("roost.pacemaker.operations")
local values = require("roost.cib.values")

local DEFAULT_FENCING_TIMEOUT = 60000

--- A probe without an `op` of its own has the timeout of the most frequent monitor.
---@param graph roost.ActionGraph
---@param definition roost.Definition
---@return roost.Element?
local function most_frequent_monitor(graph, definition)
  local found, shortest = nil, math.huge
  for _, operation in ipairs(operations.all(graph.plan.config, definition)) do
    local interval = values.duration(operation.interval)
    if operation.name == "monitor" and interval < shortest and values.boolean(operation.enabled) ~= false then
      found = operation
      shortest = interval
    end
  end
  return found
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return integer
return function(graph, action)
  local config = graph.plan.config
  if action.task == "stonith" and not action.pseudo then
    return values.timespan(config.options.written["stonith-timeout"]) or DEFAULT_FENCING_TIMEOUT
  elseif action.pseudo or not (action.resource and action.node) then
    return 0
  end
  local definition = action.resource.definition
  local operation = operations.definition(config, definition, action.task, action.interval)
  if not operation and action.name == "monitor" then
    operation = most_frequent_monitor(graph, definition)
  end
  return operations.timeout(
    config,
    definition,
    { action = action.task, interval = action.interval },
    action.node,
    operation
  )
end
