local place = require("roost.format.place")
local planning = require("roost.cli.planning")

---@class roost.PlaceAnswer
---@field result roost.Result
---@field reason? roost.Reason
---@field simulated? roost.Reported[]  with --as-simulated, what is shown instead of the result

---@param arguments roost.Arguments
---@return roost.PlaceAnswer
local function as_simulated(arguments)
  local plan = planning.plan(arguments, nil, planning.cluster(arguments, nil, { assume_online = false }))
  local result = plan:outcome()
  return { result = result, simulated = plan.profile:part("simulated").of(result) }
end

--- A reason needs the journal, which costs time. So it is kept, in a second plan, only if something needs a reason.
---@param arguments roost.Arguments
---@return roost.PlaceAnswer
local function explained(arguments)
  local plan, cluster = planning.plan(arguments)
  if place.troubled(plan:outcome())[1] then
    plan = planning.plan(arguments, { journal = true }, cluster)
  end
  local result = plan:outcome()
  local function reason(fate)
    return require("roost.explain").reason(result, fate.resource)
  end
  return { result = result, reason = reason }
end

---@param arguments roost.Arguments
---@return roost.PlaceAnswer
local function run(arguments)
  if arguments["as-simulated"] then
    return as_simulated(arguments)
  end
  return explained(arguments)
end

---@param answer roost.PlaceAnswer
---@return table
local function document(answer)
  if answer.simulated then
    return require("roost.format.place_simulated").document(answer.result.plan, answer.simulated)
  end
  return place.document(answer.result, answer.reason)
end

---@param answer roost.PlaceAnswer
---@param to roost.Output
local function text(answer, to)
  if answer.simulated then
    to:write(require("roost.format.place_simulated").text(answer.simulated))
  else
    to:write(place.text(answer.result, { reason = answer.reason, colour = to.colour, width = to.width }))
  end
end

---@type roost.Verb
return {
  summary = "show what runs where once the cluster has reacted, and what changes",
  description = "What has a node but cannot start, stop or be promoted is shown as it will be, with the cause.",
  operands = { "FILE" },
  options = { { name = "as-simulated", help = "list the final state as crm_simulate -S reports it, with its quirks" } },
  shared = { "release", "set-datetime", "live", "trust", "policy", "events" },
  run = run,
  document = document,
  formats = { text = text },
}
