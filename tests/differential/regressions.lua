-- Runs the scheduler's regression cases of a Pacemaker source tree, and compares the scores, summaries and graphs.
--
--   roost run regressions.lua PACEMAKER RELEASE
local answers = require("tests.differential.answers")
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
local inputs = has_folders and suite .. "/xml" or suite
if not exists(inputs) then
  refuse(inputs .. " is not a folder of a Pacemaker source tree")
end
if not pcall(roost.release, release) then
  refuse(("%q is not a version of Pacemaker"):format(release))
end

local EXTENSIONS = { scores = "scores", summary = "summary", graph = "dot" }

local function answer_path(name, kind)
  local extension = EXTENSIONS[kind]
  return ("%s/%s.%s"):format(has_folders and suite .. "/" .. extension or suite, name, extension)
end

local function agrees(name, kind)
  local input, time = ("%s/%s.xml"):format(inputs, name), TIMES[name] and "--set-datetime=" .. TIMES[name]
  local expected = answers.read(kind, files.read(answer_path(name, kind)))
  local found = answers.ask(kind, "--release", release, input, time)
  if kind == "scores" then -- they are stored sorted, in the order of some locale
    table.sort(expected)
    table.sort(found)
  end
  return table.concat(expected, "\n") == table.concat(found, "\n")
end

local listing, is_sound = command.shell("LC_ALL=C ls " .. files.quote(inputs)).out, true
for _, kind in ipairs(answers.KINDS) do
  local passed, failed = 0, 0
  for name in listing:gmatch("([^\n]+)%.xml\n") do
    if exists(answer_path(name, kind)) then
      if agrees(name, kind) then
        passed = passed + 1
      else
        failed = failed + 1
        print(("differs in its %s: %s"):format(kind, name))
      end
    end
  end
  print(("%s: %d passed, %d failed"):format(kind, passed, failed))
  is_sound = is_sound and failed == 0 and passed > 0
end
os.exit(is_sound, true)
