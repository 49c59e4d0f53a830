--- The actions of a transition, as text.
local actions = {}

---@param action roost.ShownAction
---@return string
local function words_for(action)
  if action.operation then
    return ("fence %s (%s)"):format(action.node, action.operation)
  end
  local words = { action.task }
  if action.task == "monitor" and not action.interval_ms then
    words[1] = "probe"
  end
  if action.resource then
    table.insert(words, action.resource)
  end
  if action.interval_ms then
    table.insert(words, ("every %gs"):format(action.interval_ms / 1000))
  end
  if action.node then
    table.insert(words, "on " .. action.node)
  end
  return table.concat(words, " ")
end

---@param document roost.ActionsDocument
---@return string
function actions.text(document)
  local lines = {}
  for _, action in ipairs(document.actions) do
    local after = action.after[1] and ", after " .. table.concat(action.after, ", ") or ""
    table.insert(lines, ("%d. %s%s"):format(action.number, words_for(action), after))
  end
  for _, action in ipairs(document.stalled) do
    table.insert(lines, ("Stalled: %s waits for ever for %s"):format(words_for(action), words_for(action.waits_for)))
  end
  for _, blocked in ipairs(document.blocked) do
    local reason = blocked.reason and ", due to " .. blocked.reason or ""
    table.insert(lines, ("Blocked: %s %s%s"):format(blocked.change, blocked.resource, reason))
  end
  for _, id in ipairs(document.unverified) do
    table.insert(lines, ("Unknown: masked values hide whether the parameters of %s have changed"):format(id))
  end
  if not lines[1] then
    return "The cluster has nothing to do.\n"
  end
  return table.concat(lines, "\n") .. "\n"
end

return actions
