--- The options of a sweep, which `sweep`, `diff` and `report` take.
local jobs = require("roost.cli.jobs")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

local sweeping = {}

---@type roost.Option[]
sweeping.OPTIONS = {
  { name = "only", value = "WHAT", choices = { "nodes", "resources" }, help = "fail only these" },
  { name = "depth", value = "N", least = 1, help = "fail up to N nodes at once" },
  { name = "by", value = "ATTRIBUTE", help = "fail together the nodes with the same value, such as a rack" },
  jobs.OPTION,
}

--- The options of a plan, together with what the options above say.
---@param arguments roost.Arguments
---@param plan_options roost.PlanOptions
---@return roost.SweepOptions
function sweeping.options(arguments, plan_options)
  return tree.with(plan_options, {
    only = arguments.only,
    depth = arguments.depth,
    by = arguments.by,
    map = jobs.mapper(arguments.jobs),
  }) --[[@as roost.SweepOptions]]
end

--- For a verb whose exit status is a verdict, which must not pass for that of an event that did nothing. An attribute
--- that is new to the cluster may still be meant for what the other arguments bring in.
---@param arguments roost.Arguments
---@param warnings (roost.Warning|roost.EarlyWarning|string)[]
---@param read? string[]  the attributes that the verb itself reads; by default, that of --by
function sweeping.refuse_unread(arguments, warnings, read)
  read = read or { arguments.by }
  if arguments.policy[1] or arguments.chosen then
    return
  end
  for _, warning in ipairs(warnings) do
    local about = type(warning) == "table" and warning.about
    if about and about.kind == "unused-attribute" and not list.find(read, about.id) then
      fault.raise("usage", warning.message)
    end
  end
end

return sweeping
