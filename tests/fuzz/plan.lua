--- Takes a text all the way to its scores and its outcome, as one of the releases, with or without the journal.
local attempt = require("tests.fuzz.attempt")
local outcome = require("roost.pacemaker.outcome")
local recognize = require("roost.input.recognize")
local releases = require("roost.pacemaker.releases")
local roost = require("roost")
local scores = require("roost.format.scores")

local function answer(text)
  local release, lines = releases.all[#text % #releases.all + 1].version, {}
  local plan = roost.parse(text):plan({ release = release, journal = #text % 2 == 0, observer = scores.listed(lines) })
  scores.sorted(plan, lines)
  outcome.of(plan)
end

return function(text)
  -- A description is a program, and may well run for longer than the fuzzer waits.
  if attempt(recognize, text, "fuzz") ~= "lua" then
    attempt(answer, text)
  end
end
