--- A review, as text for someone who is about to push the edit.
local columns = require("roost.format.columns")
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.words")

local review = {}

local LONGEST_REPEATED = 80
local RED, GREEN, YELLOW = "31", "32", "33"
local COLOURS =
  { fence = RED, stop = RED, demote = RED, start = GREEN, promote = GREEN, reload = GREEN, migrate = GREEN }

---@param change roost.ReviewedChange
---@return string
local function places(change)
  local from, to = table.concat(change.from, ", "), table.concat(change.to, ", ")
  if to == "" then
    return from ~= "" and "on " .. from or ""
  elseif change.role == "Promoted" and change.change ~= "promote" then
    return words.join(" -> ", from ~= to and from, to) .. " (promoted)"
  elseif from == "" or from == to then
    return "on " .. to
  end
  return from .. " -> " .. to
end

---@param change roost.ReviewedChange
---@return roost.TableRow
local function change_row(change)
  local text = words.join(": ", places(change), change.reason)
  return { change.change, change.id, text, colour = COLOURS[change.change] or YELLOW }
end

---@param change roost.ReviewedChange
---@return string?
local function when_of(change)
  return change.when
end

--- A long reason is given once, though all the members of a group have it.
---@param changes roost.ReviewedChange[]
---@return roost.ReviewedChange[]
local function abridged(changes)
  local first_with = {}
  return list.map(changes, function(change)
    local reason = change.reason or ""
    if #reason <= LONGEST_REPEATED then
      return change
    elseif first_with[reason] then
      return tree.with(change, { reason = "as for " .. first_with[reason] })
    end
    first_with[reason] = change.id
    return change
  end)
end

---@param finding roost.LintFinding|{ when?: string }
---@return roost.TableRow
local function finding_row(finding)
  local text = ("%s; %s [%s]"):format(finding.problem, finding.consequence, finding.check)
  return { finding.level, words.join(": ", finding.when, text), colour = finding.level == "error" and RED or YELLOW }
end

---@param outage roost.ReviewedOutage
---@return roost.TableRow
local function outage_row(outage)
  local name = outage.promoted and outage.service .. " (promoted)" or outage.service
  if outage.back then
    return { name, "back only " .. outage.back, colour = RED }
  elseif not outage.returns then
    return { name, "for good", colour = RED }
  end
  local likely = outage.likely_ms and "likely " .. words.span(outage.likely_ms)
  return { name, words.join("; ", "at most " .. words.span(outage.bound_ms), likely), colour = YELLOW }
end

---@param trouble roost.Trouble
---@return roost.TableRow
local function trouble_row(trouble)
  return { trouble.kind, words.join(": ", trouble.when, trouble.id, trouble.reason), colour = RED }
end

---@param answer roost.Review
---@return string[]
local function notes_of(answer)
  local masked = list.distinct(answer.uncompared, function(item)
    return ("%s of %s"):format(item.parameter, item.id)
  end)
  if not masked[1] then
    return answer.notes
  end
  local note = "Masked, so not compared, and taken as unchanged: %s. Do not push the asterisks."
  return list.join(answer.notes, { note:format(words.list(masked, #masked)) })
end

--- The end of a sentence that says that all is well.
---@param answer roost.Review
---@return string
local function proviso(answer)
  local doubts = answer.unshown
  if answer.uncompared[1] then
    doubts = list.join({ "a masked value" }, doubts)
  end
  if not doubts[1] then
    return "."
  end
  local all_but_last = table.concat(doubts, ", ", 1, #doubts - 1)
  return (", unless %s has changed."):format(words.join(" or ", all_but_last, doubts[#doubts]))
end

---@param changes roost.ReviewedChange[]
---@param form string
---@return string[]
local function tally(changes, form)
  local counts = {}
  for _, change in ipairs(changes) do
    counts[change.change] = (counts[change.change] or 0) + 1
  end
  return list.map(list.sorted_keys(counts), function(change)
    return form:format(counts[change], change)
  end)
end

---@param answer roost.Review
---@param caused roost.ReviewedChange[]
---@return string
local function verdict(answer, caused)
  local counted = list.join(tally(caused, "%d to %s"), tally(answer.postponed, "%d to %s later"))
  if answer.troubles[1] then
    table.insert(counted, words.count(#answer.troubles, "trouble"))
  end
  if answer.findings[1] then
    table.insert(counted, words.count(#answer.findings, "new finding"))
  end
  local ending = proviso(answer)
  if not counted[1] and not answer.passes then
    return "The edit starts, stops and moves nothing, but it is not harmless."
  elseif not counted[1] then
    return "The edit starts, stops and moves nothing" .. ending
  elseif answer.passes then
    return ("%s. Nothing is interrupted%s"):format(table.concat(counted, ", "), ending)
  end
  return table.concat(counted, ", ") .. ". The edit is not harmless."
end

---@param answer roost.Review
---@param style roost.Style
---@return string
function review.text(answer, style)
  local heading = ("%s -> %s, %s"):format(answer.running, answer.changed, answer.profile)
  local sections = { words.printable(heading) .. "\n" }
  local function add(title, items, row_of)
    if items[1] then
      table.insert(sections, columns.text(style, title, list.map(items, row_of)))
    end
  end

  local caused, transitions = list.join(answer.fenced, list.join(answer.changes, answer.later)), {}
  for _, change in ipairs(caused) do
    transitions[change.transition] = transitions[change.transition] or {}
    table.insert(transitions[change.transition], change)
  end
  for _, number in ipairs(list.sorted_keys(transitions)) do
    local title = number == 1 and "Because of the edit" or ("Because of the edit, in transition %d"):format(number)
    add(title, abridged(transitions[number]), change_row)
  end
  add("Down", answer.outages, outage_row)
  for _, when in ipairs(list.distinct(answer.postponed, when_of)) do
    local due = list.filter(answer.postponed, function(change)
      return change.when == when
    end)
    add("Because of the edit, " .. when, abridged(due), change_row)
  end
  add("Trouble", answer.troubles, trouble_row)
  add("New findings of lint", answer.findings, finding_row)
  add("Due without the edit too", answer.anyway, change_row)
  add("No longer due", answer.averted, change_row)

  local lines = list.join(notes_of(answer), { verdict(answer, caused) })
  table.insert(sections, table.concat(list.map(lines, words.printable), "\n") .. "\n")
  return table.concat(sections, "\n")
end

return review
