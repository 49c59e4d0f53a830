--- Verdicts as JUnit's XML, which CI servers show as test results. It has no times, so that it is always the same.
local words = require("roost.words")

---@class roost.TestCase
---@field name string
---@field failure? { type: string, message: string, lines: string[] }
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

---@param suite roost.TestSuite
---@return string text
---@return integer failures
local function suite_text(suite)
  local name, lines, failures = escaped(suite.name), {}, 0
  for _, case in ipairs(suite.cases) do
    local opening, failure = ('    <testcase classname="%s" name="%s"'):format(name, escaped(case.name)), case.failure
    if failure then
      failures = failures + 1
      local element = '%s>\n      <failure type="%s" message="%s">%s</failure>\n    </testcase>\n'
      table.insert(lines, element:format(opening, failure.type, escaped(failure.message), paragraph(failure.lines)))
    elseif case.skipped then
      table.insert(
        lines,
        ('%s>\n      <skipped message="%s"/>\n    </testcase>\n'):format(opening, escaped(case.skipped))
      )
    else
      table.insert(lines, opening .. "/>\n")
    end
  end
  if suite.remarks[1] then
    table.insert(lines, ("    <system-out>%s</system-out>\n"):format(paragraph(suite.remarks)))
  end
  local element = '  <testsuite name="%s" tests="%d" failures="%d" errors="0">\n%s  </testsuite>\n'
  return element:format(name, #suite.cases, failures, table.concat(lines)), failures
end

---@param suites roost.TestSuite[]
---@return string
return function(suites)
  local texts, tests, failures = {}, 0, 0
  for i, suite in ipairs(suites) do
    local text, failed = suite_text(suite)
    texts[i] = text
    tests = tests + #suite.cases
    failures = failures + failed
  end
  local document =
    '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="roost" tests="%d" failures="%d">\n%s</testsuites>\n'
  return document:format(tests, failures, table.concat(texts))
end
