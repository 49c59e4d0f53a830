local format = require("roost.format.explain")
local planning = require("roost.cli.planning")

---@param arguments roost.Arguments
---@return roost.Explanation
local function run(arguments)
  local plan = planning.plan(arguments, { journal = true })
  planning.warn_of_refusal(plan)
  planning.outcome(plan)
  return require("roost.analysis.explanation")(plan, arguments.resource, arguments.node, arguments.brief)
end

---@type roost.Format
local function text(explanation, to)
  to:write(format.text(explanation))
end

---@type roost.Verb
return {
  summary = "say why a resource is where it is, stopped or not promoted",
  description = "RESOURCE is a primitive, group, clone, bundle or instance. The answer follows the causes to their "
    .. "roots. After it come the scores by cause and, if the resource is not where it is wanted, the least "
    .. "changes that would put it there.",
  operands = { "RESOURCE", "FILE" },
  options = {
    { name = "node", short = "n", value = "NODE", help = "ask why it is not on this node" },
    { name = "brief", help = "print only the answer" },
  },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  document = format.document,
  formats = { text = text },
}
