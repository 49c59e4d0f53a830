--- Runs the transition. An action happens once all that it waits for has, so nothing in a loop happens, nor anything
--- behind a loop or behind an action that is not in the transition. Pacemaker does not check that beforehand.
local list = require("roost.list")

---@param graph roost.ActionGraph
return function(graph)
  local run, missing, waiters = {}, {}, {}
  for _, action in ipairs(graph.actions) do
    if action.in_transition then
      missing[action] = #action.waits
      if not action.waits[1] then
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
      if missing[waiter] == 0 then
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
