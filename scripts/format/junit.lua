--- Verdicts as JUnit's XML, which CI servers show as test results. It has no times, so that it is always the same.
local list = require("roost.list")
local words = require("roost.words")

local junit = {}

--- Of every report.
junit.BEGINNING = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="roost"'

---@class roost.TestCase
---@field name string
---@field failure? { type: string, message: string, lines: string[] }
---@field error? string  why it could not be run
---@field skipped? string  why it shows nothing

---@class roost.TestSuite
---@field name string
---@field cases roost.TestCase[]
---@field remarks string[]

local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

--- XML has no way to write most control characters, nor U+FFFE and U+FFFF.
---@param text string  one line
---@return string
local function escaped(text)
  local legal = words.printable(text):gsub("\xEF\xBF[\xBE\xBF]", "\u{FFFD}")
  return (legal:gsub('[&<>"]', ESCAPES))
end

---@param lines string[]
---@return string
local function paragraph(lines)
  local safe = {}
  for i, line in ipairs(lines) do
    safe[i] = escaped(line)
  end
  return table.concat(safe, "\n")
end

--- The element that says how a case has gone. One that passes has none.
---@param case roost.TestCase
---@return string?
local function outcome_of(case)
  local failure = case.failure
  if failure then
    local element = '<failure type="%s" message="%s">%s</failure>'
    return element:format(failure.type, escaped(failure.message), paragraph(failure.lines))
  elseif case.error then
    return ('<error message="%s"/>'):format(escaped(case.error))
  elseif case.skipped then
    return ('<skipped message="%s"/>'):format(escaped(case.skipped))
  end
end

--- The attributes that count some cases.
---@param cases roost.TestCase[]
---@return string
local function counts_of(cases)
  local function count(key)
    return #list.filter(cases, function(case)
      return case[key]
    end)
  end
  return ('tests="%d" failures="%d" errors="%d"'):format(#cases, count("failure"), count("error"))
end

---@param suite roost.TestSuite
---@return string
local function suite_text(suite)
  local name = escaped(suite.name)
  local lines = list.map(suite.cases, function(case)
    local opening, outcome =
      ('    <testcase classname="%s" name="%s"'):format(name, escaped(case.name)), outcome_of(case)
    if outcome then
      return ("%s>\n      %s\n    </testcase>\n"):format(opening, outcome)
    end
    return opening .. "/>\n"
  end)
  if suite.remarks[1] then
    table.insert(lines, ("    <system-out>%s</system-out>\n"):format(paragraph(suite.remarks)))
  end
  return ('  <testsuite name="%s" %s>\n%s  </testsuite>\n'):format(name, counts_of(suite.cases), table.concat(lines))
end

---@param suites roost.TestSuite[]
---@return string
function junit.text(suites)
  local cases = {}
  for _, suite in ipairs(suites) do
    list.append(cases, suite.cases)
  end
  return ("%s %s>\n%s</testsuites>\n"):format(
    junit.BEGINNING,
    counts_of(cases),
    table.concat(list.map(suites, suite_text))
  )
end

return junit
