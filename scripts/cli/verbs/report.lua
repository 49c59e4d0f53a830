local fault = require("roost.fault")
local list = require("roost.list")
local planning = require("roost.cli.planning")
local report = require("roost.format.report")
local sweeping = require("roost.cli.sweeping")
local system = require("roost.cli.system")

--- Each resource that is made to fail costs several plans. With more resources than this, only nodes fail by default.
local MOST_FAILED = 200

---@param arguments roost.Arguments
---@param cluster roost.Cluster
---@param result roost.Result
---@return table
local function swept(arguments, cluster, result)
  local options = sweeping.options(arguments, planning.options(arguments))
  if not options.only and #result.resources > MOST_FAILED then
    options.only = "nodes"
  end
  return require("roost.format.report.sweep")(require("roost.analysis.sweep").run(cluster, options), options.only)
end

---@param arguments roost.Arguments
---@return table document
local function run(arguments)
  if arguments.format == "html" and not arguments.output and system.isatty(io.stdout) then
    fault.raise("usage", "the report is an HTML page: give -o FILE")
  end
  local plan, cluster = planning.plan(arguments, { journal = true })
  local result = planning.outcome(plan)
  local document = require("roost.analysis.report").of(result)
  if plan.profile.parts.lint then
    document.findings = require("roost.lint").findings(plan)
  end
  if not arguments["no-sweep"] then
    document.sweep = swept(arguments, cluster, result)
  end
  return document
end

---@type roost.Format
local function html(document, to)
  to:write(report.page(document))
end

---@type roost.Verb
return {
  summary = "write one HTML page with placement, scores, constraints, failures and findings",
  description = "The page works offline and holds no parameter of any agent, so it can be attached to a ticket.",
  operands = { "FILE" },
  options = list.join({ { name = "no-sweep", help = "do not try any failures" } }, sweeping.OPTIONS),
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  formats = { html = html },
  default_format = "html",
}
