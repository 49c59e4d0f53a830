local format = require("roost.format.sweep")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local sweeping = require("roost.cli.sweeping")

---@param arguments roost.Arguments
---@return roost.Sweep
---@return integer status
local function run(arguments)
  local options = sweeping.options(arguments, planning.options(arguments))
  local sweep = require("roost.analysis.sweep").run(planning.cluster(arguments), options)
  sweeping.refuse_unread(arguments, sweep.warnings)
  output.say("warning", sweep.warnings)
  return sweep, sweep.passed and 0 or 1
end

---@type roost.Format
local function text(sweep, to)
  to:write(format.text(sweep))
end

---@type roost.Format
local function junit(sweep, to)
  local has_sound_start = require("roost.analysis.sweep").has_sound_start(sweep)
  to:write(require("roost.format.junit").text({ format.suite(sweep, "sweep", has_sound_start) }))
end

---@type roost.Verb
return {
  summary = "find the failures that leave something stopped",
  description = "Each node and each running resource fails in turn, and the cluster settles. Quorum is counted from "
    .. "the votes. The exit status is 1 if anything is lost, or could not be tested.",
  operands = { "FILE" },
  options = sweeping.OPTIONS,
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  document = format.document,
  formats = { text = text, junit = junit },
}
