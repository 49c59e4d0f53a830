local fault = require("roost.fault")
local shared = require("roost.cli.shared")

---@type roost.Option[]
local OPTIONS = {
  { name = "only", value = "WHAT", choices = { "nodes", "resources" }, help = "fail only these" },
  { name = "depth", value = "N", least = 1, help = "fail up to N nodes at once" },
  { name = "by", value = "ATTRIBUTE", help = "fail together the nodes with the same value, such as a rack" },
  { name = "votes", value = "NODE=N", repeatable = true, help = "the node has N votes, not one" },
  { name = "quorum-device", value = "VOTES", least = 1, help = "there is a quorum device with this many votes" },
  { name = "jobs", short = "j", value = "N", least = 1, help = "use N processes (default: one for each core)" },
}

--- Adds what the options above say to the options of a plan.
---@param arguments roost.Arguments
---@param options table
---@return roost.SweepOptions
local function sweep_options(arguments, options)
  options.only, options.depth, options.by, options.votes = arguments.only, arguments.depth, arguments.by, {}
  options.device_votes, options.map = arguments["quorum-device"], require("roost.cli.jobs").mapper(arguments.jobs)
  for share in table.concat(arguments.votes, ","):gmatch("[^,]+") do
    local node, votes = share:match("^%s*([^=]+)=(%d%d?%d?%d?)$")
    if not node then
      fault.raise("usage", ('--votes takes NODE=N, not "%s"'):format(share))
    end
    options.votes[node] = tonumber(votes)
  end
  return options
end

---@type roost.Verb|{ sweep_options: function }
return {
  summary = "find the failures that leave something stopped",
  description = "Each node and each running resource fails in turn, and the cluster settles. Quorum is counted from "
    .. "the votes. The exit status is 1 if anything is lost.",
  operands = { "FILE" },
  options = OPTIONS,
  shared = { "release", "set-datetime", "format", "live", "trust", "policy", "events" },
  sweep_options = sweep_options,
  run = function(arguments)
    local options, format = sweep_options(arguments, shared.plan_options(arguments)), require("roost.format.sweep")
    local result = require("roost.analysis.sweep").run(shared.cluster(arguments), options)
    shared.say(result.warnings)
    if arguments.format == "json" then
      io.stdout:write(require("roost.format.json").encode(format.document(result)), "\n")
    else
      io.stdout:write(format.text(result))
    end
    return result.findings[1] and 1 or 0
  end,
}
