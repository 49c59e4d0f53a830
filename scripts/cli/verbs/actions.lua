local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local tree = require("roost.tree")

---@class roost.ActionsAnswer
---@field part roost.Actions
---@field graph any
---@field quorum_loss? roost.QuorumLoss

---@param arguments roost.Arguments
---@return roost.ActionsAnswer
local function run(arguments)
  local as_simulated = arguments["as-simulated"]
  local cluster = planning.cluster(arguments, nil, as_simulated and { assume_online = false } or nil)
  local gives_reasons = arguments.format ~= "summary" and arguments.format ~= "dot"
  local plan = planning.plan(arguments, { journal = gives_reasons }, cluster)
  if not as_simulated then
    planning.warn_of_refusal(plan)
  end
  local part = plan.profile:part("actions")
  local graph = part.graph(plan, { as_simulated = as_simulated })
  output.say("warning", graph.warnings)
  output.say("warning", require("roost.result").caveats(part.unverified(graph)))
  output.say("note", part.under_way(graph))
  return { part = part, graph = graph, quorum_loss = require("roost.analysis.quorum_loss")(plan) }
end

---@param answer roost.ActionsAnswer
---@return roost.ActionsDocument
local function document(answer)
  return tree.with(answer.part.document(answer.graph), { quorum_loss = answer.quorum_loss })
end

---@type table<string, roost.Format>
local formats = {}

function formats.text(answer, to)
  to:write(require("roost.format.actions").text(document(answer)))
end

function formats.summary(answer, to)
  to:write(answer.part.summary(answer.graph))
end

function formats.dot(answer, to)
  to:write(answer.part.dot(answer.graph))
end

---@type roost.Verb
return {
  summary = "list what the cluster will do, in order",
  description = "The formats summary and dot are the Transition Summary and the graph of crm_simulate.",
  operands = { "FILE" },
  options = { { name = "as-simulated", help = "take every file's passwords as masked, as crm_simulate does" } },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  document = document,
  formats = formats,
}
