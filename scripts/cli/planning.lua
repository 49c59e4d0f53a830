--- Reads clusters and plans them, as the shared options say.
local output = require("roost.cli.output")
local profile = require("roost.cli.profile")
local roost = require("roost")
local tree = require("roost.tree")

local planning = {}

--- Reads the cluster that the arguments name, and prints its notes and warnings.
---@param arguments roost.Arguments
---@param path? string  to read instead
---@param more? table  further options for reading
---@return roost.Cluster
function planning.cluster(arguments, path, more)
  local options = tree.with(more or {}, { trust = arguments.trust })
  local cluster
  if arguments.live and not path then
    cluster = roost.live(options)
  else
    cluster = roost.read(path or arguments.file, options)
  end
  output.say("note", cluster.notes)
  output.say("warning", cluster.warnings)
  return profile.read(cluster, arguments.chosen)
end

--- The options for `cluster:plan`, in a new table.
---@param arguments roost.Arguments
---@return roost.PlanOptions
function planning.options(arguments)
  local options = profile.choice(arguments)
  options.now = arguments["set-datetime"]
  if arguments.events[1] then
    options.events = arguments.events
  end
  if arguments.votes then
    require("roost.cli.votes").add(options, arguments)
  end
  for i, spec in ipairs(arguments.policy or {}) do
    options.policies = options.policies or {}
    options.policies[i] = roost.policy(spec, { trust = arguments.trust })
  end
  return options
end

--- Plans as the arguments say, and prints the plan's warnings.
---@param arguments roost.Arguments
---@param more? roost.PlanOptions  further options for the plan
---@param cluster? roost.Cluster  if it has been read already
---@return roost.Plan, roost.Cluster
function planning.plan(arguments, more, cluster)
  local options = tree.with(planning.options(arguments), more)
  cluster = cluster or planning.cluster(arguments)
  local plan = cluster:plan(options)
  output.say("warning", plan.warnings)
  return plan, cluster
end

--- Warns if the scheduler that a plan imitates would not read its input at all.
---@param plan roost.Plan
function planning.warn_of_refusal(plan)
  output.say("warning", { require("roost.analysis.refusal")(plan) })
end

--- The result of a plan. It prints what that cannot vouch for.
---@param plan roost.Plan
---@return roost.Result
function planning.outcome(plan)
  local result = plan:outcome()
  output.say("warning", require("roost.result").caveats(result.unverified))
  return result
end

return planning
