local place = require("roost.analysis.place")
local planning = require("roost.cli.planning")

--- One of the two.
---@class roost.PlaceAnswer
---@field result? roost.Result
---@field simulated? roost.SimulatedState

---@param arguments roost.Arguments
---@return roost.PlaceAnswer
local function run(arguments)
  if arguments["as-simulated"] then
    local plan = planning.plan(arguments, nil, planning.cluster(arguments, nil, { assume_online = false }))
    return { simulated = place.as_simulated(plan) }
  end
  -- A reason needs the journal. To keep it always costs far less than to plan again whenever something is stopped.
  local plan = planning.plan(arguments, { journal = true })
  planning.warn_of_refusal(plan)
  return { result = planning.outcome(plan) }
end

---@param answer roost.PlaceAnswer
---@return table
local function document(answer)
  return answer.simulated or place.document(answer.result)
end

---@param answer roost.PlaceAnswer
---@param to roost.Output
local function text(answer, to)
  local format = require("roost.format.place")
  if answer.simulated then
    to:write(format.simulated_text(answer.simulated))
  else
    to:write(format.text(place.summary(answer.result), { colour = to.colour, width = to.width }))
  end
end

---@type roost.Verb
return {
  summary = "show what runs where once the cluster has reacted, and what changes",
  description = "What has a node but cannot start, stop or be promoted is shown as it will be, with the cause.",
  operands = { "FILE" },
  options = { { name = "as-simulated", help = "list the final state as crm_simulate -S reports it, with its quirks" } },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  document = document,
  formats = { text = text },
}
