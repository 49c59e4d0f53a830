local shared = require("roost.cli.shared")

---@param arguments roost.Arguments
---@return string
local function as_simulated(arguments)
  local plan = shared.plan(arguments, nil, shared.cluster(arguments, nil, { assume_online = false }))
  local report = require("roost.pacemaker.outcome.simulated").of(plan:outcome())
  local form = require("roost.format.place_simulated")
  return arguments.format == "json" and require("roost.format.json").encode(form.document(plan, report)) .. "\n"
    or form.text(report)
end

--- A reason needs the journal, which a cluster with nothing to explain is spared.
---@param arguments roost.Arguments
---@return roost.Result
---@return fun(fate: roost.Fate): string
local function explained(arguments)
  local plan, cluster = shared.plan(arguments)
  if require("roost.format.place").troubled(plan:outcome())[1] then
    plan = shared.plan(arguments, { journal = true }, cluster)
  end
  return plan:outcome(), function(fate)
    return require("roost.explain").reason(plan:outcome(), fate.resource)
  end
end

---@type roost.Verb
return {
  summary = "show what runs where once the cluster has reacted, and what changes",
  description = "What has a node but cannot start, stop or be promoted is shown as it will be, with the cause.",
  operands = { "FILE" },
  options = { { name = "as-simulated", help = "list the final state as crm_simulate -S reports it, with its quirks" } },
  shared = { "release", "set-datetime", "format", "live", "trust", "policy", "events" },
  run = function(arguments)
    if arguments["as-simulated"] then
      io.stdout:write(as_simulated(arguments))
      return 0
    end
    local place, result, reason = require("roost.format.place"), explained(arguments)
    if arguments.format == "json" then
      io.stdout:write(require("roost.format.json").encode(place.document(result, reason)), "\n")
    else
      local width = require("roost.cli.system").terminal_width(io.stdout)
      io.stdout:write(place.text(result, { reason = reason, colour = shared.colour(), width = width }))
    end
    return 0
  end,
}
