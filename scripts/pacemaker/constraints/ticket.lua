--- `rsc_ticket`. A ticket that is missing or in standby bans each primitive at once. Freezing and fencing
--- change what the status has found, so they are left to placement.
local list = require("roost.list")
local names = require("roost.pacemaker.constraints.names")
local record = require("roost.pacemaker.constraints.record")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local ticket = {}

--- In the journal, it is the cause of the bans that it makes.
---@class roost.TicketDependency
---@field kind "ticket"
---@field element roost.Element
---@field role? integer
---@field policy string  `loss-policy`
---@field granted boolean
---@field held boolean  granted, and not in standby

local POLICIES = { stop = true, demote = true, fence = true, freeze = true }

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param dependency roost.TicketDependency
local function lose(plan, primitive, dependency)
  local policy = dependency.policy
  local only_promotion = dependency.role == roles.PROMOTED
  local has_role = not dependency.role or dependency.role == primitive.status.role
  if dependency.granted or not primitive.active[1] or policy == "stop" or policy == "demote" then
    if policy == "stop" or not only_promotion then
      rows.ban_everywhere(plan, primitive, dependency)
    end
  elseif has_role then
    if policy == "fence" then
      rows.ban_everywhere(plan, primitive, dependency)
    end
    table.insert(plan.constraints.ticket_losses, { primitive = primitive, dependency = dependency })
  end
end

--- The `loss-policy` in force.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param role integer?
---@return string
local function loss_policy(plan, constraint, role)
  local asked = (constraint["loss-policy"] or ""):lower()
  if asked == "fence" and not plan.config.options.fencing then
    return "stop"
  elseif POLICIES[asked] then
    return asked
  end
  return role == roles.PROMOTED and "demote" or "stop"
end

---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
function ticket.read(plan, constraint)
  local state = plan.status.tickets[constraint.ticket] or {}
  names.each(plan, constraint, function(resource, set)
    local role = names.role(plan, set and set.role or constraint["rsc-role"])
    local dependency = {
      kind = "ticket",
      element = constraint,
      role = role,
      policy = loss_policy(plan, constraint, role),
      granted = state.granted or false,
      held = state.granted and not state.standby or false,
    }
    record.open(resource).tickets = list.join(resource.constraints.tickets or list.NONE, { dependency })
    if not dependency.held then
      for _, primitive in ipairs(plan:primitives(resource)) do
        lose(plan, primitive, dependency)
      end
    end
  end)
end

return ticket
