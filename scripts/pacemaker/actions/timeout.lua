--- How long the cluster lets an action take, in milliseconds, with any delay before it.
local operations = require("roost.pacemaker.operations")
local values = require("roost.cib.values")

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
    local time = require("roost.pacemaker.actions.fencing_time")(graph, action)
    return time.timeout_ms + time.delay_ms + time.watchdog_ms
  elseif action.pseudo or not (action.resource and action.node) then
    return 0
  end
  local definition = action.resource.definition
  local operation = operations.definition(config, definition, action.task, action.interval)
  local own = operation
  if not operation and action.name == "monitor" then
    operation = most_frequent_monitor(graph, definition)
  end
  local entry = { action = action.task, interval = action.interval }
  local delay = values.duration(operations.options(config, definition, entry, action.node, own)["start-delay"])
  return delay + operations.timeout(config, definition, entry, action.node, operation)
end
