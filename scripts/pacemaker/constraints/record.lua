--- The records of the constraints stage: what the constraints ask for. Placement acts on it.
local NONE = require("roost.list").NONE

local record = {}

---@class roost.pacemaker.PlanConstraints
---@field locations roost.Location[]  node health, and then the constraints in the order of reading
---@field colocations roost.Colocation[]  in the order of reading
---@field orderings roost.Element[]  the `rsc_order`s in force
---@field idle_patterns roost.Element[]  the `rsc_location`s whose `rsc-pattern` has matched no resource
---@field ticket_losses roost.TicketLoss[]  in the order of reading

--- A running primitive has lost a ticket whose `loss-policy` is freeze or fence.
---@alias roost.TicketLoss { primitive: roost.pacemaker.Resource, dependency: roost.TicketDependency }

---@class roost.pacemaker.ResourceConstraints
---@field primaries roost.Colocation[]  those in which it is the dependent
---@field dependents roost.Colocation[]  those in which it is the primary
---@field with_zero? table<roost.Side, roost.Colocation[]>  the same two lists, with the colocations of score 0
---@field tickets? roost.TicketDependency[]
---@field exclusive? boolean  a location with `resource-discovery=exclusive` names it

--- Shared by all resources that no constraint names.
---@type roost.pacemaker.ResourceConstraints
record.EMPTY = { primaries = NONE, dependents = NONE }

--- A resource's own record, to write to.
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.ResourceConstraints
function record.open(resource)
  if resource.constraints == record.EMPTY then
    resource.constraints = { primaries = NONE, dependents = NONE }
  end
  return resource.constraints
end

--- Makes the plan's record, unless an earlier step of the stage has.
---@param plan roost.pacemaker.Plan
function record.begin(plan)
  plan.constraints = plan.constraints
    or { locations = {}, colocations = {}, orderings = {}, idle_patterns = {}, ticket_losses = {} }
end

return record
