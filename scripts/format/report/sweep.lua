--- What the page shows of a sweep.
local format = require("roost.format.sweep")

---@param sweep roost.Sweep
---@param only? string  what it was narrowed to
---@return table
return function(sweep, only)
  local failures = {}
  for i, failure in ipairs(sweep.failures) do
    local losses = {}
    for j, loss in ipairs(failure.losses) do
      losses[j] = { name = loss.resource, state = loss.state, text = format.state(loss), reason = loss.reason }
    end
    failures[i] = { name = failure.name, losses = losses, disturbed = failure.disturbed, quorum = failure.quorum }
  end
  local notes = format.notes(sweep)
  if only then
    table.insert(notes, ("Only %s were made to fail."):format(only))
  end
  return { failures = failures, verdict = format.verdict(sweep), notes = notes }
end
