--- What every release of Pacemaker does with a CIB, from top to bottom.
--- The steps fall into four stages: configuration, status, constraints and placement. Each stage has its own record
--- on the plan, the nodes and the resources, and only reads those of the stages before it. All may write to rows.
local constraints = require("roost.pacemaker.constraints.record")
local initial_scores = require("roost.pacemaker.placement.initial_scores")
local placement = require("roost.pacemaker.placement.record")
local resource_order = require("roost.pacemaker.placement.resource_order")

---@class roost.pacemaker.Plan: roost.Plan
---@field config roost.Config
---@field switches table<string, boolean>  the same as `config.switches`
---@field status roost.pacemaker.PlanStatus
---@field constraints roost.pacemaker.PlanConstraints
---@field placement roost.pacemaker.PlanPlacement
--- The public fields and methods, with this profile's classes:
---@field profile roost.pacemaker.Profile
---@field nodes roost.pacemaker.Node[]
---@field space_nodes roost.pacemaker.Node[]
---@field resources roost.pacemaker.Resource[]
---@field by_id table<string, roost.pacemaker.Resource>
---@field primitives fun(plan: roost.Plan, resource?: roost.Resource): roost.pacemaker.Resource[]
---@field resource fun(plan: roost.Plan, id: string|roost.Resource): roost.pacemaker.Resource
---@field node fun(plan: roost.Plan, name: string): roost.pacemaker.Node
---@field node_of fun(plan: roost.Plan, id: string|roost.Resource): roost.pacemaker.Node?
---@field outcome fun(plan: roost.Plan): roost.pacemaker.Result

--- Any step may have been replaced, so whichever of a stage's steps runs first makes its records.
---@param stage { begin: fun(plan: roost.pacemaker.Plan) }
---@param run fun(plan: roost.pacemaker.Plan)
---@return fun(plan: roost.pacemaker.Plan)
local function in_stage(stage, run)
  return function(plan)
    stage.begin(plan)
    run(plan)
  end
end

---@type roost.Step[]
return {
  { "configuration", require("roost.pacemaker.config").read },
  { "nodes", require("roost.pacemaker.nodes").create },
  { "resources", require("roost.pacemaker.resources").create },
  { "status", require("roost.pacemaker.status").read },
  { "health", in_stage(constraints, require("roost.pacemaker.constraints.health").read) },
  { "constraints", in_stage(constraints, require("roost.pacemaker.constraints").read) },
  { "shutdown-locks", in_stage(placement, initial_scores.shutdown_locks) },
  { "locations", in_stage(placement, initial_scores.locations) },
  { "stickiness", in_stage(placement, initial_scores.stickiness) },
  { "fail-counts", in_stage(placement, initial_scores.fail_counts) },
  { "exclusive-discovery", in_stage(placement, initial_scores.exclusive_discovery) },
  { "implicit-constraints", in_stage(placement, require("roost.pacemaker.placement.implicit_constraints").add) },
  { "availability", in_stage(placement, require("roost.pacemaker.placement.choice").prepare) },
  { "order", in_stage(placement, resource_order.sort) },
  { "place", in_stage(placement, resource_order.place_all) },
}
