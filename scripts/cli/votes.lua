--- The options that say how quorum is counted. The verbs that imitate `crm_simulate` count nothing, and lack them.
local fault = require("roost.fault")

local votes = {}

---@type roost.Option[]
votes.OPTIONS = {
  { name = "corosync", value = "FILE", help = "count quorum as this corosync.conf says" },
  { name = "votes", value = "NODE=N", repeatable = true, help = "the node has N votes, not one" },
  { name = "quorum-device", value = "VOTES", least = 1, help = "there is a quorum device with this many votes" },
}

---@param values string[]  of --votes, each of which may be a list with commas
---@return table<string, integer>
local function shares_of(values)
  local shares = {}
  for share in table.concat(values, ","):gmatch("[^,]+") do
    local node, count = share:match("^%s*([^=]+)=(%d%d?%d?%d?)$")
    if not node then
      fault.raise("usage", ('--votes takes NODE=N, not "%s"'):format(share))
    end
    shares[node] = tonumber(count)
  end
  return shares
end

--- Adds what they say to the options of a plan.
---@param options roost.PlanOptions
---@param arguments roost.Arguments
function votes.add(options, arguments)
  if arguments.votes[1] then
    options.votes = shares_of(arguments.votes)
  end
  options.device_votes = arguments["quorum-device"]
  if arguments.corosync then
    options.corosync = require("roost.text.corosync").read(arguments.corosync)
    require("roost.cli.output").say("warning", options.corosync.warnings)
  end
  if arguments["as-simulated"] and (options.votes or options.device_votes or options.corosync) then
    fault.raise("usage", "--as-simulated counts no votes, as crm_simulate counts none: give --quorum instead")
  end
end

return votes
