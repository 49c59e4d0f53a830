--- Runs the transition. An action happens once all that it waits for has, so nothing in a loop happens, nor anything
--- behind a loop, behind an action that is not in the transition, or behind a fencing that no device can do.
--- Pacemaker does not check that beforehand.
local Action = require("roost.pacemaker.actions.action")
local list = require("roost.list")

--- Whether an action succeeds once its turn has come. In `crm_simulate` even a fencing without a device does.
---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return boolean
local function can_succeed(graph, action)
  if Action.is_real_fencing(action) and not (graph.as_simulated or graph.plan.cluster.is_literal) then
    action.obstacle = require("roost.pacemaker.fencers").obstacle(graph.plan, assert(action.node))
  end
  return not action.obstacle
end

---@param graph roost.ActionGraph
return function(graph)
  local run, missing, waiters = {}, {}, {}
  for _, action in ipairs(graph.actions) do
    if action.in_transition then
      missing[action] = #action.waits
      if not action.waits[1] and can_succeed(graph, action) then
        run[#run + 1] = action
      end
      for _, wait in ipairs(action.waits) do
        waiters[wait.first] = waiters[wait.first] or {}
        table.insert(waiters[wait.first], action)
      end
    end
  end
  for _, action in ipairs(run) do -- it grows meanwhile
    action.happens = true
    for _, waiter in ipairs(waiters[action] or list.NONE) do
      missing[waiter] = missing[waiter] - 1
      if missing[waiter] == 0 and can_succeed(graph, waiter) then
        run[#run + 1] = waiter
      end
    end
  end
  graph.run = run
  graph.stalled = list.filter(graph.actions, function(action)
    return action.in_transition and not action.happens
  end)
  for _, action in ipairs(graph.stalled) do
    action.stalled_by = list.first(action.waits, function(wait)
      return not wait.first.happens
    end)
  end
end
