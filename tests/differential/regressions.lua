-- Runs the scheduler's regression cases of a Pacemaker source tree, and compares the sorted score lines.
--
--   roost run regressions.lua PACEMAKER RELEASE
local files = require("tests.support.files")
local roost = require("roost")
local scores = require("roost.format.scores")
local system = require("roost.cli.system")

-- Pacemaker's own test runner gives these cases a time on its command line.
local TIMES = {
  ["date-1"] = "2005-020",
  ["date-2"] = "2005-020T12:30",
  ["date-3"] = "2005-020T11:30",
  ["origin"] = "2014-05-07 00:28:00",
}

local function refuse(message)
  io.stderr:write(message, "\nusage: make conformance PACEMAKER=DIR RELEASE=R\n")
  os.exit(2)
end

local suite, release = arg[1] .. "/cts/scheduler", arg[2]
local has_folders = system.list_directory(suite .. "/xml") ~= nil
local inputs, answers = has_folders and suite .. "/xml" or suite, has_folders and suite .. "/scores" or suite
local names = system.list_directory(inputs) or refuse(inputs .. " is not a folder of a Pacemaker source tree")
if not pcall(roost.release, release) then
  refuse(("%q is not a version of Pacemaker"):format(release))
end

local function score_lines(text)
  local lines = {}
  for line in text:gmatch("[^\r\n]+") do
    lines[#lines + 1] = (line:find(" allocation score ") or line:find(" promotion score "))
      and line:match("^[%s*]*(.-)%s*$")
  end
  table.sort(lines)
  return table.concat(lines, "\n")
end

local function dump(name)
  local lines, cluster = {}, roost.read(("%s/%s.xml"):format(inputs, name), { assume_online = false })
  cluster:plan({ release = release, now = TIMES[name], observer = scores.listed(lines) })
  return table.concat(lines)
end

local passed, failed = 0, 0
table.sort(names)
for _, file in ipairs(names) do
  local name = file:match("^(.*)%.xml$")
  local answer = name and ("%s/%s.scores"):format(answers, name)
  if answer and system.stat(answer) then
    local planned, text = pcall(dump, name)
    if planned and score_lines(text) == score_lines(files.read(answer)) then
      passed = passed + 1
    else
      failed = failed + 1
      print(("differs: %s%s"):format(name, planned and "" or " (" .. tostring(text) .. ")"))
    end
  end
end
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0 and passed > 0)
