-- Runs the scheduler's regression cases of a Pacemaker source tree, and compares the sorted score lines.
--
--   roost run regressions.lua PACEMAKER RELEASE
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")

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

local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

local suite, release = arg[1] .. "/cts/scheduler", arg[2]
local has_folders = exists(suite .. "/xml")
local inputs, answers = has_folders and suite .. "/xml" or suite, has_folders and suite .. "/scores" or suite
if not exists(inputs) then
  refuse(inputs .. " is not a folder of a Pacemaker source tree")
end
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

local passed, failed = 0, 0
for name in command.shell("LC_ALL=C ls " .. files.quote(inputs)).out:gmatch("([^\n]+)%.xml\n") do
  local input, answer = ("%s/%s.xml"):format(inputs, name), ("%s/%s.scores"):format(answers, name)
  if exists(answer) then
    local result =
      command.run({ "scores", "--release", release, input, TIMES[name] and "--set-datetime=" .. TIMES[name] })
    if result.status == 0 and score_lines(result.out) == score_lines(files.read(answer)) then
      passed = passed + 1
    else
      failed = failed + 1
      print("differs: " .. name)
      io.write(result.err)
    end
  end
end
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0 and passed > 0, true)
