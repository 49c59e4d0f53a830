--- What the page shows of a sweep, in the words of `roost sweep`.
local format = require("roost.format.sweep")
local list = require("roost.list")
local words = require("roost.words")

---@param loss roost.Loss
---@return table
local function shown_loss(loss)
  local text = loss.state == "untested" and "not tested" or format.state(loss)
  return { name = loss.resource, state = loss.state, text = text, reason = loss.reason }
end

--- What fails the sweep whatever the failures do, in a few words.
---@param sweep roost.Sweep
---@return string?
local function harm_beforehand(sweep)
  if sweep.doubles[1] then
    return "a service runs twice"
  elseif sweep.cut_off and sweep.cut_off.is_harmful then
    return "a service can run twice"
  elseif sweep.stopped[1] then
    return words.count(#sweep.stopped, "service") .. " lost before any failure"
  end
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
  elseif loses or harm_beforehand(sweep) then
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
      takeovers = failure.takeovers,
      quorum = failure.quorum,
    }
  end)
  local notes = format.notes(sweep)
  if only then
    table.insert(notes, 1, ("Only %s were made to fail."):format(only))
  end
  return {
    outcome = outcome_of(sweep),
    verdict = format.verdict(sweep),
    beforehand = harm_beforehand(sweep),
    only = only,
    failures = failures,
    doubts = list.map(list.join(sweep.stopped, sweep.untested), shown_loss),
    notes = notes,
  }
end
