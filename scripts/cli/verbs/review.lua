local fault = require("roost.fault")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local profile = require("roost.cli.profile")
local roost = require("roost")
local sweeping = require("roost.cli.sweeping")

--- The reader's notes are left out. They say what it assumed of a status, and here that is not read.
--- But of an archive, the user must know which file was taken.
---@param arguments roost.Arguments
---@return roost.Cluster
local function read_changed(arguments)
  local cluster = roost.read(arguments.changed, { trust = arguments.trust })
  output.say("note", cluster.choice_notes or {})
  output.say("warning", cluster.warnings)
  return profile.read(cluster, arguments.chosen)
end

---@param arguments roost.Arguments
---@return roost.Review
---@return integer status
local function run(arguments)
  if arguments.running == "-" and arguments.changed == "-" then
    fault.raise("usage", "only one of the two can be standard input")
  end
  local options = planning.options(arguments)
  local running = planning.cluster(arguments, arguments.running)
  local answer, warnings, common = require("roost.analysis.review").run(running, read_changed(arguments), options)
  sweeping.refuse_unread(arguments, common)
  output.say("warning", warnings)
  return answer, answer.passes and 0 or 1
end

---@type roost.Format
local function text(answer, to)
  to:write(require("roost.format.review").text(answer, { colour = to.colour, width = to.width }))
end

---@type roost.Verb
return {
  summary = "show what a running cluster would do if a changed configuration were pushed",
  description = "RUNNING has a status. CHANGED is a whole configuration in any format, and its own status is not read. "
    .. "The exit status is 1 if the edit interrupts or blocks anything, weakens fencing or quorum, or brings "
    .. "an error that lint finds: now, once maintenance ends, or at a later time.",
  operands = { "RUNNING", "CHANGED" },
  options = { { name = "live", replaces = "RUNNING", help = "ask the cluster for RUNNING, through cibadmin" } },
  shared = { "release", "profile", "set-datetime", "trust", "policy", "votes", "events" },
  run = run,
  formats = { text = text },
}
