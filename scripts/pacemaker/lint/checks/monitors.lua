--- Failures that no monitor would find.
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local monitors = require("roost.pacemaker.monitors")
local operations = require("roost.pacemaker.operations")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local USUAL_INTERVAL = 30 -- seconds

--- A monitor for each role that has none, each with an interval of its own.
--- It gets the longest timeout of the other monitors, since the default could fail an agent that is slow.
---@param survey roost.Survey
---@param primitive roost.pacemaker.Resource
---@return roost.Edit[]?
local function new_monitors(survey, primitive)
  if not edits.element(survey, primitive.name) then -- Pacemaker has made it, for a bundle or a guest
    return nil
  end
  local plan = survey.plan
  local taken, seconds = {}, USUAL_INTERVAL
  local longest = 0
  for _, operation in ipairs(operations.all(plan.config, primitive.definition)) do
    taken[values.duration(operation.interval)] = true
    if operation.name == "monitor" then
      longest = math.max(longest, values.duration(operation.timeout))
    end
  end
  return list.map(monitors.unwatched_roles(plan, primitive), function(role)
    while taken[seconds * 1000] do
      seconds = seconds + 1
    end
    taken[seconds * 1000] = true
    return {
      kind = "monitor",
      resource = primitive.name,
      interval = seconds .. "s",
      timeout = longest > 0 and math.ceil(longest / 1000) .. "s" or nil,
      role = role == roles.PROMOTED and "Promoted" or nil,
    }
  end)
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-monitor",
    level = "warning",
    problem = "{resource} is not watched: {lack}",
    consequence = "its failure goes unnoticed, and it is not recovered",
    mend = "add a monitor with an interval; what is promotable needs one for each role, with different intervals",
    find = function(survey, found)
      for _, primitive in ipairs(survey.primitives) do
        local lack = not survey.is_disabled(primitive) and monitors.lack(survey.plan, primitive)
        if lack then
          found(
            primitive.definition.element,
            { resource = primitive, lack = lack, edits = new_monitors(survey, primitive), is_harmless = true }
          )
        end
      end
    end,
  },
  {
    name = "same-interval",
    level = "warning",
    problem = "two monitors of {resource} have the same interval",
    consequence = "Pacemaker runs neither, so only its other monitors watch it",
    mend = "give each an interval of its own, or delete one",
    find = function(survey, found)
      for _, primitive in ipairs(survey.primitives) do
        -- If that leaves it unwatched, no-monitor says so.
        if monitors.has_clash(survey.plan, primitive) and not monitors.lack(survey.plan, primitive) then
          found(primitive.definition.element, { resource = primitive })
        end
      end
    end,
  },
}
