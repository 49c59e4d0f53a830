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
  elseif loss.after >= loss.before then
    return "an instance is " .. (loss.state == "unknown" and "in an unknown state" or STATES[loss.state])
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
---@param losses roost.Loss[]
---@return string[]
local function lines_of(losses)
  local lines, names = {}, {}
  for _, loss in ipairs(losses) do
    local line = loss.reason --[[@as string]]
    if loss.state ~= "untested" then
      line = ("%s: %s"):format(sweep.state(loss), line)
    end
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

--- What keeps the cluster from coming to a proper end, after a failure or before any.
---@param run roost.Failure|roost.Sweep|roost.LaterHarm
---@return string[]
local function unrest_lines(run)
  local lines = list.map(run.stalls, function(stall)
    return words.printable("the cluster is stuck: " .. stall)
  end)
  if not run.settled then
    table.insert(lines, "the cluster never settles")
  end
  return lines
end

--- All the harm that a failure does.
---@param failure roost.Failure
---@return string[]
function sweep.loss_lines(failure)
  return list.join(lines_of(failure.losses), unrest_lines(failure))
end

---@param result roost.Sweep
---@return string?
local function split_brain(result)
  if result.cut_off and result.cut_off.is_harmful then
    return words.printable(result.cut_off.text)
  end
end

---@param harm roost.LaterHarm
---@return { heading: string, lines: string[] }
local function later_section(harm)
  local lines = list.join(lines_of(list.join(harm.stopped, harm.untested)), unrest_lines(harm))
  for _, failure in ipairs(harm.failures) do
    for _, line in ipairs(sweep.loss_lines(failure)) do
      table.insert(lines, ("after the failure of %s: %s"):format(sweep.subject(failure), line))
    end
  end
  return { heading = ("At %s, by the rules on dates"):format(harm.time), lines = lines }
end

--- What is wrong before any failure, or at a later time, under headings.
---@param result roost.Sweep
---@return { heading: string, lines: string[] }[]
local function troubles(result)
  local doubles = list.map(result.doubles, function(double)
    return words.printable(double.text)
  end)
  local sections = {
    { heading = "Runs twice", lines = doubles },
    { heading = "Split brain", lines = { split_brain(result) } },
    { heading = "Before any failure", lines = list.join(lines_of(result.stopped), unrest_lines(result)) },
    { heading = "Could not be tested", lines = lines_of(result.untested) },
  }
  list.append(sections, list.map(result.later, later_section))
  return list.filter(sections, function(section)
    return section.lines[1]
  end)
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

--- The verdict, in a sentence or more.
---@param result roost.Sweep
---@return string
local function conclusion(result)
  local tried = words.count(#result.failures, "failure")
  if result.passed then
    return ("Nothing is lost: %s tried."):format(tried)
  end
  local losing, restless = 0, 0
  for _, group in ipairs(result.findings) do
    if group[1].losses[1] then
      losing = losing + #group
    else
      restless = restless + #group
    end
  end
  local sentences = {}
  if result.doubles[1] then
    table.insert(sentences, "A service runs twice.")
  elseif split_brain(result) then
    table.insert(sentences, "A service can run twice.")
  end
  if result.stopped[1] then
    table.insert(sentences, "Something is lost before any failure.")
  end
  if losing > 0 then
    table.insert(sentences, ("Something is lost after %d of %s."):format(losing, tried))
  end
  if result.later[1] then
    table.insert(sentences, "Something goes wrong at a later time.")
  end
  if result.stalls[1] or not result.settled then
    table.insert(sentences, "The cluster does not finish its work even without a failure.")
  elseif restless > 0 then
    table.insert(sentences, ("The cluster does not finish its work after %d of %s."):format(restless, tried))
  end
  if not result.resources[1] then
    table.insert(sentences, "Nothing runs, so nothing could be tested.")
  elseif result.idle then
    table.insert(sentences, "Only fence devices run, so no service could be tested.")
  elseif not result.failures[1] then
    table.insert(sentences, "There is no failure to try, so nothing could be tested.")
  elseif result.untested[1] then
    table.insert(sentences, words.count(#result.untested, "service") .. " could not be tested.")
  end
  return table.concat(sentences, " ")
end

---@class roost.SweepVerdict
---@field passed boolean
---@field conclusion string
---@field troubles string[]  all that is wrong, apart from what the failures lose

--- For the outputs that show the losses in their own way.
---@param result roost.Sweep
---@return roost.SweepVerdict
function sweep.verdict(result)
  local lines = {}
  for _, section in ipairs(troubles(result)) do
    for _, line in ipairs(section.lines) do
      table.insert(lines, ("%s: %s"):format(section.heading, line))
    end
  end
  for _, group in ipairs(result.findings) do
    for _, line in ipairs(unrest_lines(group[1])) do
      table.insert(lines, ("Failure of %s: %s"):format(sweep.subject(group[1]), line))
    end
  end
  return { passed = result.passed, conclusion = conclusion(result), troubles = lines }
end

--- What the verdict rests on, in sentences.
---@param result roost.Sweep
---@return string[]
function sweep.notes(result)
  local notes = list.map(result.ended_doubles, function(double)
    return ("Runs twice now: %s."):format(double.text)
  end)
  if result.disabled[1] then
    table.insert(notes, ("Disabled, and so not tested: %s."):format(some_of(result.disabled, ", ")))
  end
  if result.unpromotable[1] then
    local names = some_of(result.unpromotable, ", ")
    table.insert(notes, ("Promotion is switched off, and so not tested: %s."):format(names))
  end
  if not result.at_rest then
    table.insert(notes, "The cluster first starts, stops or moves what is due, and the failures come after that.")
  end
  if result.cut_off and not result.cut_off.is_harmful then
    table.insert(notes, result.cut_off.text)
  end
  list.append(notes, result.assumptions)
  list.append(notes, { result.quorum })
  return notes
end

---@param result roost.Sweep
---@return string
function sweep.text(result)
  local lines = list.map(troubles(result), function(section)
    return ("%s:\n  %s\n"):format(section.heading, table.concat(section.lines, "\n  "))
  end)
  list.append(lines, list.map(result.findings, finding))
  table.insert(lines, conclusion(result))
  list.append(lines, list.map(sweep.notes(result), words.printable))
  return table.concat(lines, "\n") .. "\n"
end

--- A test for each failure, after one for all that must be right without any.
---@param result roost.Sweep
---@param name string
---@param has_sound_start boolean
---@return roost.TestSuite
function sweep.suite(result, name, has_sound_start)
  local cases = { { name = "before any failure" } } ---@type roost.TestCase[]
  if not has_sound_start then
    local verdict = sweep.verdict(result)
    local is_broken = result.stopped[1] or result.later[1] or result.doubles[1] or split_brain(result)
    local kind = is_broken and "broken" or "untested"
    cases[1].failure = { type = kind, message = verdict.conclusion, lines = verdict.troubles }
  end
  for _, failure in ipairs(result.failures) do
    local case, lines = { name = "failure of " .. sweep.subject(failure) }, sweep.loss_lines(failure)
    if lines[1] then
      case.failure = { type = failure.losses[1] and "broken" or "untested", message = lines[1], lines = lines }
    elseif result.idle then
      case.skipped = "no service runs"
    end
    table.insert(cases, case)
  end
  return { name = name, cases = cases, remarks = sweep.notes(result) }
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
    passed = result.passed,
    quorum = result.quorum,
    assumptions = result.assumptions,
    at_rest = result.at_rest,
    settled = result.settled,
    stalls = result.stalls,
    cut_off = result.cut_off,
    doubles = result.doubles,
    ended_doubles = result.ended_doubles,
    unverified = result.unverified,
    idle = result.idle,
    resources = result.resources,
    disabled = result.disabled,
    unpromotable = result.unpromotable,
    stopped = result.stopped,
    untested = result.untested,
    failures = result.failures,
    findings = findings,
    later = result.later,
  }
end

return sweep
