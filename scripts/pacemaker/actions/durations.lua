--- How long actions took when they last ran, as far as the histories tell.
local histories = require("roost.pacemaker.status.histories")
local values = require("roost.cib.values")

local TIMED = { start = true, stop = true, promote = true, demote = true, migrate_to = true, migrate_from = true }

--- The longest success of each task, on any node. Tools that only simulate record a time of 0.
---@param plan roost.pacemaker.Plan
---@param name string
---@return table<string, integer>
local function recorded(plan, name)
  local longest = {}
  for _, node in ipairs(plan.nodes) do
    for _, entry in ipairs(histories.entries(plan.config, node.status.state, name)) do
      if TIMED[entry.action] and entry.status == 0 and entry.result == 0 then
        local time = values.integer(entry.element["exec-time"]) or 0
        if time > (longest[entry.action] or 0) then
          longest[entry.action] = time
        end
      end
    end
  end
  return longest
end

---@param graph roost.ActionGraph
---@return table<roost.pacemaker.Action, integer>  in milliseconds
return function(graph)
  local durations, by_name = {}, {}
  for _, action in ipairs(graph.run) do
    local resource = action.resource
    if resource and TIMED[action.task] and not action.pseudo then
      local own_name = resource.unique and resource.id or resource.name
      local name = resource.status.history_name or own_name
      by_name[name] = by_name[name] or recorded(graph.plan, name)
      durations[action] = by_name[name][action.task]
    end
  end
  return durations
end
