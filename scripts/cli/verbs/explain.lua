local format = require("roost.format.explain")
local planning = require("roost.cli.planning")

---@param arguments roost.Arguments
---@return roost.Explanation
local function run(arguments)
  local plan = planning.plan(arguments, { journal = true })
  local resource = plan:resource(arguments.resource)
  local node = arguments.node and plan:node(arguments.node)
  local result = plan:outcome()
  ---@type roost.Explanation
  local explanation = {
    resource = resource.id,
    node = arguments.node,
    answer = require("roost.explain").answer(result, resource, node),
  }
  if not arguments.brief then
    local suggest = require("roost.explain.suggest")
    explanation.tables = require("roost.explain.story").findings(plan).tables(plan, resource, node)
    explanation.goal = suggest.goal(result, resource, node)
    explanation.suggestions = explanation.goal and suggest.changes(result, explanation.goal)
  end
  return explanation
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
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "events" },
  run = run,
  document = format.document,
  formats = { text = text },
}
