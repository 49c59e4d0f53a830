local list = require("roost.list")
local shared = require("roost.cli.shared")
local sweep_verb = require("roost.cli.verbs.sweep")

--- Each resource that is made to fail costs several plans, so with more than this only nodes are, unless asked.
local MOST_FAILED = 200

---@param arguments roost.Arguments
---@param cluster roost.Cluster
---@param result roost.Result
---@return table
local function swept(arguments, cluster, result)
  local options = sweep_verb.sweep_options(arguments, shared.plan_options(arguments))
  options.only = options.only or #result.resources > MOST_FAILED and "nodes" or nil
  return require("roost.format.report.sweep")(require("roost.analysis.sweep").run(cluster, options), options.only)
end

---@type roost.Verb
return {
  summary = "write one HTML page with placement, scores, constraints, failures and findings",
  description = "The page works offline and holds no parameter of any agent, so it can be attached to a ticket.",
  operands = { "FILE" },
  options = list.join({ { name = "no-sweep", help = "do not try any failures" } }, sweep_verb.options),
  shared = { "output", "release", "set-datetime", "live", "trust", "policy", "events" },
  run = function(arguments)
    if not arguments.output and require("roost.cli.system").isatty(io.stdout) then
      require("roost.fault").raise("usage", "the report is an HTML page: give -o FILE")
    end
    local plan, cluster = shared.plan(arguments, { journal = true })
    local result, findings = plan:outcome(), require("roost.lint").findings(plan)
    local sweep = not arguments["no-sweep"] and swept(arguments, cluster, result) or nil
    shared.write(arguments, require("roost.format.report").page(result, findings, sweep))
    return 0
  end,
}
