--- What the page shows of a sweep, in the words of `roost sweep`.
local format = require("roost.format.sweep")
local list = require("roost.list")

---@param loss roost.Loss
---@return table
local function shown_loss(loss)
  local text = loss.state == "untested" and "not tested" or format.state(loss)
  return { name = loss.resource, state = loss.state, text = text, reason = loss.reason }
end

--- A sweep that does not pass, and yet names no loss, has shown nothing either way.
---@param sweep roost.Sweep
---@return "passed"|"lost"|"untested"
local function outcome_of(sweep)
  local loses = list.any(sweep.failures, function(failure)
    return failure.losses[1]
  end)
  if sweep.passed then
    return "passed"
  elseif loses or sweep.stopped[1] then
    return "lost"
  end
  return "untested"
end

---@param sweep roost.Sweep
---@param only? string  what it was narrowed to
---@return table
return function(sweep, only)
  local failures = list.map(sweep.failures, function(failure)
    return {
      name = failure.name,
      nodes = failure.nodes,
      losses = list.map(failure.losses, shown_loss),
      harm = format.loss_lines(failure),
      disturbed = failure.disturbed,
      reduced = failure.reduced,
      quorum = failure.quorum,
    }
  end)
  local notes = format.notes(sweep)
  if only then
    table.insert(notes, ("Only %s were made to fail."):format(only))
  end
  return {
    outcome = outcome_of(sweep),
    verdict = format.verdict(sweep),
    failures = failures,
    doubts = list.map(list.join(sweep.stopped, sweep.untested), shown_loss),
    notes = notes,
  }
end
