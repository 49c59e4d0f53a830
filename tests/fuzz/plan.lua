--- Reads a text, and plans its cluster as one of the releases, with or without the journal.
local attempt = require("tests.fuzz.attempt")
local recognize = require("roost.input.recognize")
local releases = require("roost.pacemaker.releases")
local roost = require("roost")

return function(text)
  -- A description is a program, and may well run for longer than the fuzzer waits.
  local cluster = attempt(recognize, text, "fuzz") ~= "lua" and attempt(roost.parse, text, "fuzz")
  if cluster then
    local release = releases.all[#text % #releases.all + 1].version
    attempt(cluster.plan, cluster, { release = release, journal = #text % 2 == 0, now = 1700000000 })
  end
end
