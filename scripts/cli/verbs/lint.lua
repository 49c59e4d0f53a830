local format = require("roost.format.lint")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")

---@class roost.LintAnswer
---@field file string
---@field release string
---@field findings roost.LintFinding[]
---@field counts table<roost.Level, integer>
---@field all? boolean  the text is to show every finding

---@param arguments roost.Arguments
---@return roost.LintAnswer
---@return integer status
local function run(arguments)
  local lint = require("roost.lint")
  local cluster = planning.cluster(arguments)
  local plan = cluster:plan(planning.options(arguments))
  local findings = lint.findings(plan, arguments.ignore)
  local counts = format.counts(findings)
  output.say("warning", lint.other_warnings(plan))
  local answer =
    { file = cluster.name, release = plan.profile.name, findings = findings, counts = counts, all = arguments.all }
  return answer, counts.error + counts.warning > 0 and 1 or 0
end

---@param answer roost.LintAnswer
---@return table
local function document(answer)
  return { file = answer.file, release = answer.release, findings = answer.findings, counts = answer.counts }
end

---@param answer roost.LintAnswer
---@param to roost.Output
local function text(answer, to)
  to:write(format.text(answer.findings, { file = answer.file, colour = to.colour, all = answer.all }))
end

---@type roost.Verb
return {
  summary = "find traps in the configuration",
  description = "Each finding has its id, its line, the consequence, the mend and, where one does it, the command. "
    .. "The exit status is 1 if there is an error or a warning; notes may well be meant, and do not count.",
  operands = { "FILE" },
  options = {
    { name = "ignore", value = "CHECK[:ID]", repeatable = true, help = "leave out a check, or its findings on one id" },
    { name = "all", help = "print every finding, not only the first five of each check" },
  },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  document = document,
  formats = { text = text },
}
