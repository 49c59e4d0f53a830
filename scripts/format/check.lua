--- The answer of `roost check`, as text and as test suites.
local list = require("roost.list")
local words = require("roost.words")

local check = {}

local MARKS = { holds = "holds   ", broken = "BROKEN  ", untested = "UNTESTED" }

local OCCASIONS = {
  node = "After the loss of %s",
  remote = "After the loss of the remote node %s",
  guest = "After the loss of the guest %s",
  nodes = "After the loss of %s",
  standby = "With %s in standby",
  resource = "After the failure of %s",
  resources = "After the failure of %s",
  split = "After the split %s",
  events = "After %s",
  none = "Before any failure",
}

--- What is wrong, in one sentence.
---@param result roost.Checked
---@return string
local function finding(result)
  local example = result.counterexample
  if not example then
    return ("Nothing was tested: %s."):format(result.reason)
  end
  return ("%s, %s."):format(OCCASIONS[example.kind]:format(example.name), result.reason)
end

---@param repair roost.Proposal
---@param heading string
---@return string[]
local function repair_lines(repair, heading)
  local texts = list.map(repair.changes, function(change)
    return change.text
  end)
  local lines = { ("%s: %s."):format(heading, words.list(texts)) }
  if repair.also then
    table.insert(lines, ("  At once, this %s."):format(repair.also))
  end
  for _, command in ipairs(repair.commands) do
    table.insert(lines, ("  %s: %s"):format(command.tool, command.line))
  end
  return lines
end

---@param lines string[]
---@return string[]
local function indented(lines)
  return list.map(lines, function(line)
    return "  " .. line
  end)
end

--- All that there is to say of an expectation that does not hold.
---@param result roost.Checked
---@return string[]
local function details(result)
  local lines, example = { finding(result) }, result.counterexample --[[@as { commands: string[] }?]]
  if example then
    list.append(lines, indented(example.commands))
  end
  for i, repair in ipairs(result.repairs) do
    list.append(lines, repair_lines(repair, i == 1 and "Repair" or "Or"))
  end
  if result.no_repair then
    table.insert(lines, ("No repair: %s."):format(result.no_repair))
  end
  return lines
end

---@param result roost.Checked
---@return string
local function headline(result)
  local covered = words.count(result.scenarios, "scenario")
  if result.failing > 0 then
    local verb = result.verdict == "broken" and "fails" or "in doubt"
    covered = ("%s in %d of %s"):format(verb, result.failing, covered)
  end
  return ("%s  %s (%s)"):format(MARKS[result.verdict], result.name, covered)
end

--- Each file has a result for each expectation. Two files may have one name.
---@param answer roost.CheckAnswer
---@param position integer  of the file
---@return roost.Checked[]
local function results_of(answer, position)
  local count = #answer.results // #answer.files
  return table.move(answer.results, (position - 1) * count + 1, position * count, 1, {})
end

---@param results roost.Checked[]
---@return string
local function conclusion(results)
  local counts = { holds = 0, broken = 0, untested = 0 }
  for _, result in ipairs(results) do
    counts[result.verdict] = counts[result.verdict] + 1
  end
  local tally = words.join(
    ", ",
    counts.holds .. " held",
    counts.broken > 0 and counts.broken .. " broken",
    counts.untested > 0 and counts.untested .. " not tested"
  )
  return ("%s: %s."):format(words.count(#results, "expectation"), tally)
end

---@param answer roost.CheckAnswer
---@return string
function check.text(answer)
  local lines = {}
  for position, file in ipairs(answer.files) do
    if answer.files[2] then
      table.insert(lines, file.file .. ":")
    end
    for _, result in ipairs(results_of(answer, position)) do
      table.insert(lines, headline(result))
      if not result.holds then
        list.append(lines, indented(details(result)))
      end
    end
    list.append(lines, file.assumptions)
    if answer.files[2] then
      table.insert(lines, "")
    end
  end
  table.insert(lines, conclusion(answer.results))
  return table.concat(list.map(lines, words.printable), "\n") .. "\n"
end

---@param result roost.Checked
---@return roost.TestCase
local function test_case(result)
  if result.holds then
    return { name = result.name }
  end
  return { name = result.name, failure = { type = result.verdict, message = finding(result), lines = details(result) } }
end

---@param answer roost.CheckAnswer
---@return roost.TestSuite[]
function check.suites(answer)
  local suites = {}
  for position, file in ipairs(answer.files) do
    local cases = list.map(results_of(answer, position), test_case)
    suites[position] = { name = file.file, cases = cases, remarks = file.assumptions }
  end
  return suites
end

return check
