--- Roost's library. What this module returns, and the methods of those objects, are the public API.
local Cluster = require("roost.cluster")
local core = require("roost.core")

local roost = { INFINITY = core.INFINITY }

--- Reads a CIB, the text of `crm` or `pcs`, or a Lua description. "-" is standard input.
---@param path string
---@param options? table
---@return roost.Cluster
function roost.read(path, options)
  return Cluster.new(require("roost.input").read(path, options))
end

--- The same, from a string. Messages call it `name`.
---@param text string
---@param name? string
---@param options? table
---@return roost.Cluster
function roost.parse(text, name, options)
  return Cluster.new(require("roost.input").parse(text, name or "input", options))
end

--- Reads the running cluster, through `cibadmin`.
---@param options? table
---@return roost.Cluster
function roost.live(options)
  return Cluster.new(require("roost.input").live(options))
end

---@param description table
---@return roost.Cluster
function roost.cluster(description)
  local name = "description"
  return Cluster.new({ root = require("roost.description").build(description, name), name = name })
end

--- The profile that imitates a version of Pacemaker; by default the newest.
---@param version? string
---@return roost.Profile
function roost.release(version)
  return (require("roost.pacemaker.releases").profile(version))
end

--- A scheduler of one's own.
---@param definition { name: string, steps: roost.Step[] }
---@return roost.Profile
function roost.profile(definition)
  return require("roost.profile").new(definition)
end

--- A bundled policy or a policy file, named as for `--policy`.
---@param spec string
---@param options? roost.PolicyOptions
---@return roost.Policy
function roost.policy(spec, options)
  return require("roost.policy").load(spec, options)
end

--- For a policy's `prepare`: the plan's resources in the lots that go to one node each.
---@param plan roost.Plan
---@return roost.Unit[]
function roost.units(plan)
  return require("roost.policy.units")(plan)
end

--- Tries out an arrangement: the primitives of `order` go first, each drawn to its target. Gives the first of them
--- that would be stopped by that, and runs without policies.
---@param plan roost.Plan
---@param order roost.Resource[]
---@param targets table<roost.Resource, roost.Node>
---@return roost.Resource?
function roost.stranded(plan, order, targets)
  return require("roost.policy.rehearsal").stranded(plan, order, targets)
end

return roost
