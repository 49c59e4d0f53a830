--- The result of a sweep, as text and as a document for JSON.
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
  return KINDS[failure.kind] .. failure.name
end

---@param names string[]
---@param separator string
---@return string
local function some_of(names, separator)
  local rest = #names > MOST_NAMED + 1 and #names - MOST_NAMED
  return table.concat(names, separator, 1, rest and MOST_NAMED or #names)
    .. (rest and (" (and %d more)"):format(rest) or "")
end

--- One line for all the resources that are lost in the same way.
---@param failure roost.Failure
---@return string[]
function sweep.loss_lines(failure)
  local lines, names = {}, {}
  for _, loss in ipairs(failure.losses) do
    local line = ("%s: %s"):format(sweep.state(loss), loss.reason)
    if not names[line] then
      lines[#lines + 1], names[line] = line, {}
    end
    table.insert(names[line], loss.resource)
  end
  for i, line in ipairs(lines) do
    lines[i] = some_of(names[line], ", ") .. ": " .. line
  end
  return lines
end

---@param group roost.Failure[]
---@return string
local function finding(group)
  local subjects, lines = {}, sweep.loss_lines(group[1])
  local told, reasons_vary = table.concat(lines, "\n  "), false
  for i, failure in ipairs(group) do
    subjects[i] = sweep.subject(failure) .. (failure.quorum and "" or " (no quorum)")
    reasons_vary = reasons_vary or table.concat(sweep.loss_lines(failure), "\n  ") ~= told
  end
  local example = reasons_vary and ("  The reasons are those for %s.\n"):format(sweep.subject(group[1])) or ""
  return ("Failure of %s:\n  %s\n%s\n"):format(some_of(subjects, ", or "), told, example)
end

---@param result roost.Sweep
---@return string
function sweep.text(result)
  local out, harmful = {}, 0
  for i, group in ipairs(result.findings) do
    out[i], harmful = finding(group), harmful + #group
  end
  local count = #result.failures
  local tried = count == 1 and "1 failure" or count .. " failures"
  if harmful > 0 then
    out[#out + 1] = ("Something is lost after %d of %s.\n"):format(harmful, tried)
  elseif result.resources[1] then
    out[#out + 1] = ("Nothing is lost: %s tried.\n"):format(tried)
  else
    out[#out + 1] = "Nothing runs, so nothing can be lost.\n"
  end
  local restless = {}
  for _, failure in ipairs(result.failures) do
    restless[#restless + 1] = not failure.settled and sweep.subject(failure) or nil
  end
  out[#out + 1] = restless[1]
    and ("The cluster never settles after the failure of %s.\n"):format(some_of(restless, ", or "))
  out[#out + 1] = not result.at_rest and "The cluster had changes pending, and made them before any failure.\n" or nil
  return table.concat(out) .. result.quorum .. "\n"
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
