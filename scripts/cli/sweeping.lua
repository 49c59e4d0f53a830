--- The options of a sweep, which `sweep`, `diff` and `report` take.
local fault = require("roost.fault")
local tree = require("roost.tree")

local sweeping = {}

---@type roost.Option[]
sweeping.OPTIONS = {
  { name = "only", value = "WHAT", choices = { "nodes", "resources" }, help = "fail only these" },
  { name = "depth", value = "N", least = 1, help = "fail up to N nodes at once" },
  { name = "by", value = "ATTRIBUTE", help = "fail together the nodes with the same value, such as a rack" },
  { name = "votes", value = "NODE=N", repeatable = true, help = "the node has N votes, not one" },
  { name = "quorum-device", value = "VOTES", least = 1, help = "there is a quorum device with this many votes" },
  { name = "jobs", short = "j", value = "N", least = 1, help = "use N processes (default: one for each core)" },
}

---@param values string[]  of --votes, each of which may be a list with commas
---@return table<string, integer>
local function votes_of(values)
  local votes = {}
  for share in table.concat(values, ","):gmatch("[^,]+") do
    local node, count = share:match("^%s*([^=]+)=(%d%d?%d?%d?)$")
    if not node then
      fault.raise("usage", ('--votes takes NODE=N, not "%s"'):format(share))
    end
    votes[node] = tonumber(count)
  end
  return votes
end

--- The options of a plan, together with what the options above say.
---@param arguments roost.Arguments
---@param plan_options roost.PlanOptions
---@return roost.SweepOptions
function sweeping.options(arguments, plan_options)
  return tree.with(plan_options, {
    only = arguments.only,
    depth = arguments.depth,
    by = arguments.by,
    votes = votes_of(arguments.votes),
    device_votes = arguments["quorum-device"],
    map = require("roost.cli.jobs").mapper(arguments.jobs),
  }) --[[@as roost.SweepOptions]]
end

return sweeping
