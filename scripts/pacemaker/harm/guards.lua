--- The constraints that no command of Roost's removes, since they guard a service or its data.
local DRBD_FENCE = require("roost.pacemaker.agents").DRBD_FENCE
local needs = require("roost.pacemaker.harm.needs")
local signals = require("roost.pacemaker.harm.signals")

local guards = {}

--- By the tag of a constraint, what makes it a guard.
---@type table<string, fun(plan: roost.pacemaker.Plan, constraint: roost.Element): string?>
local REASONS = {}

function REASONS.rsc_location(plan, location)
  if location.id:find(DRBD_FENCE) then
    return "it keeps outdated data from being promoted, and DRBD lifts it once that is up to date"
  end
  local attribute = signals.reported_to(plan, location)
  return attribute and ("it heeds what an agent reports in %s, so mend what that reports"):format(attribute)
end

function REASONS.rsc_colocation(plan, constraint)
  for _, colocation in ipairs(plan.constraints.colocations) do
    local need = colocation.element == constraint and needs.of_colocation(plan, colocation)
    if need then
      return need
    end
  end
end

function REASONS.rsc_order(plan, ordering)
  local need = needs.of_ordering(plan, ordering)
  return need and "it waits for " .. need
end

function REASONS.rsc_ticket()
  return "its ticket keeps two sites from running the same service"
end

--- Why a constraint must stay, if it must.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element  that has an id
---@return string?
function guards.harm_of_removing(plan, constraint)
  local reason = REASONS[constraint.tag] and REASONS[constraint.tag](plan, constraint)
  return reason and ("constraint %s must stay: %s"):format(constraint.id, reason)
end

return guards
