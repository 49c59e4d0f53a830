local shared = require("roost.cli.shared")

---@type roost.Verb
return {
  summary = "find traps in the configuration",
  description = "Each finding has its id, its line, the consequence and the mend. "
    .. "The exit status is 1 if there is an error or a warning; notes may well be meant, and do not count.",
  operands = { "FILE" },
  options = {
    { name = "ignore", value = "CHECK[:ID]", repeatable = true, help = "leave out a check, or its findings on one id" },
    { name = "all", help = "print every finding, not only the first five of each check" },
  },
  shared = { "release", "set-datetime", "format", "live", "trust", "policy", "events" },
  run = function(arguments)
    local format, cluster = require("roost.format.lint"), shared.cluster(arguments)
    local plan = cluster:plan(shared.plan_options(arguments))
    local findings = require("roost.lint").findings(plan, arguments.ignore)
    local counts = format.counts(findings)
    -- A warning about an element is a finding already.
    shared.say(require("roost.list").filter(plan.warnings, function(warning)
      return not warning.message:find(" is ignored: ", 1, true)
    end))
    if arguments.format == "json" then
      local document = { file = cluster.name, release = plan.profile.name, findings = findings, counts = counts }
      io.stdout:write(require("roost.format.json").encode(document), "\n")
    else
      io.stdout:write(format.text(findings, { file = cluster.name, colour = shared.colour(), all = arguments.all }))
    end
    return counts.error + counts.warning > 0 and 1 or 0
  end,
}
