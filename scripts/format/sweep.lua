--- The result of a sweep, as text and as a document for JSON.
local list = require("roost.list")
local phrases = require("roost.format.phrases")
local words = require("roost.words")

local sweep = {}

local MOST_NAMED = 12
local KINDS = { node = "node ", remote = "remote node ", guest = "guest ", nodes = "nodes ", resource = "resource " }
local STATES = { stopped = "stopped", unknown = "state unknown", failed = "left failed", unpromoted = "not promoted" }

--- A loss in a few words.
---@param loss roost.Loss
---@return string
function sweep.state(loss)
  if loss.after == 0 then
    return STATES[loss.state]
  end
  return ("%d of %d %s"):format(loss.after, loss.before, loss.state == "unpromoted" and "promoted" or "running")
end

--- What fails, as in "remote node r1".
---@param failure roost.Failure
---@return string
function sweep.subject(failure)
  return KINDS[failure.kind] .. words.printable(failure.name)
end

---@param names string[]
---@param separator string
---@return string
local function some_of(names, separator)
  return phrases.some_of(names, separator, MOST_NAMED, " (and %d more)")
end

--- One line for all the resources that are lost in the same way.
---@param failure roost.Failure
---@return string[]
function sweep.loss_lines(failure)
  local lines, names = {}, {}
  for _, loss in ipairs(failure.losses) do
    local line = ("%s: %s"):format(sweep.state(loss), loss.reason)
    if not names[line] then
      table.insert(lines, line)
      names[line] = {}
    end
    table.insert(names[line], loss.resource)
  end
  for i, line in ipairs(lines) do
    lines[i] = words.printable(some_of(names[line], ", ") .. ": " .. line)
  end
  return lines
end

---@param failure roost.Failure
---@return string
local function losses_text(failure)
  return table.concat(sweep.loss_lines(failure), "\n  ")
end

---@param group roost.Failure[]
---@return string
local function finding(group)
  local subjects = list.map(group, function(failure)
    return sweep.subject(failure) .. (failure.quorum == false and " (no quorum)" or "")
  end)
  local told = losses_text(group[1])
  local text = ("Failure of %s:\n  %s\n"):format(some_of(subjects, ", or "), told)
  local reasons_vary = list.any(group, function(failure)
    return losses_text(failure) ~= told
  end)
  if reasons_vary then
    text = text .. ("  The reasons are those for %s.\n"):format(sweep.subject(group[1]))
  end
  return text
end

---@param result roost.Sweep
---@return string
local function conclusion(result)
  local harmful = 0
  for _, group in ipairs(result.findings) do
    harmful = harmful + #group
  end
  local tried = words.count(#result.failures, "failure")
  if harmful > 0 then
    return ("Something is lost after %d of %s."):format(harmful, tried)
  elseif result.resources[1] then
    return ("Nothing is lost: %s tried."):format(tried)
  end
  return "Nothing runs, so nothing can be lost."
end

---@param result roost.Sweep
---@return string
function sweep.text(result)
  local lines = list.map(result.findings, finding)
  table.insert(lines, conclusion(result))
  local restless = list.map(result.failures, function(failure)
    if not failure.settled then
      return sweep.subject(failure)
    end
  end)
  if restless[1] then
    table.insert(lines, ("The cluster never settles after the failure of %s."):format(some_of(restless, ", or ")))
  end
  if not result.at_rest then
    table.insert(lines, "The cluster had changes pending, and made them before any failure.")
  end
  if result.quorum then
    table.insert(lines, words.printable(result.quorum))
  end
  return table.concat(lines, "\n") .. "\n"
end

--- A finding lists its failures by their positions, from 0.
---@param result roost.Sweep
---@return table
function sweep.document(result)
  local positions, findings = {}, {}
  for i, failure in ipairs(result.failures) do
    positions[failure] = i - 1
  end
  for i, group in ipairs(result.findings) do
    findings[i] = {}
    for j, failure in ipairs(group) do
      findings[i][j] = positions[failure]
    end
  end
  return {
    release = result.release,
    quorum = result.quorum,
    at_rest = result.at_rest,
    resources = result.resources,
    failures = result.failures,
    findings = findings,
  }
end

return sweep
