--- What makes a change unsafe to offer, be it an export, a suggestion or a repair.
--- The same failures are planned with the change and without it, each until the cluster rests.
local Variant = require("roost.pacemaker.harm.variant")
local exposure = require("roost.pacemaker.harm.exposure")
local hazards = require("roost.pacemaker.harm.hazards")
local list = require("roost.list")
local signals = require("roost.pacemaker.harm.signals")

local harm = {}

--- Named as the counts of a `roost.Service` are.
---@type roost.State[]
local STATES = { "running", "promoted" }

--- The first of some hazards that would befall a service.
---@param with roost.Variant
---@param without roost.Variant
---@param service string
---@param among roost.Hazard[]
---@return string?
local function first_harm(with, without, service, among)
  for _, hazard in ipairs(among) do
    for _, state in ipairs(STATES) do
      local found = hazard(with, without, state, service)
      if found then
        return found
      end
    end
  end
end

--- For each service that would be harmed, the first way in which it would.
---@param with roost.Variant
---@param without roost.Variant
---@param more_hazards roost.Hazard[]
---@return string[]
function harm.between(with, without, more_hazards)
  with:let_replicas_catch_up(without)
  local all = list.join(hazards.ALL, more_hazards)
  return list.map(with.start.names, function(service)
    return first_harm(with, without, service, all)
  end)
end

--- The hazards that a change can bring to a service that it touches.
---@param with roost.Variant
---@param without roost.Variant
---@param service string
---@return roost.Hazard[]
local function hazards_for(with, without, service)
  if not exposure.is_as_before(with, without, service) then
    return hazards.ALL
  elseif exposure.may_lack_room(with, service) then
    return hazards.OF_A_MOVE_WITH_LITTLE_ROOM
  end
  return hazards.OF_A_MOVE
end

--- Every hazard is about a promotion or a signal.
---@param plan roost.pacemaker.Plan
---@return boolean
local function can_be_harmed(plan)
  return signals.can_arise(plan)
    or list.any(plan:primitives(), function(primitive)
      return (primitive.top.inner or primitive.top).definition.promotable
    end)
end

--- Gives a function that judges changes to the cluster of a plan. The failures without a change are planned only once.
---@param plan roost.pacemaker.Plan
---@return roost.Judge
function harm.judge(plan)
  local without
  return function(changed)
    ---@cast changed roost.pacemaker.Plan
    if not can_be_harmed(changed) then
      return nil
    end
    without = without or Variant.new(plan)
    local with = Variant.new(changed)
    with:let_replicas_catch_up(without)
    for _, service in ipairs(exposure.touched(with, without)) do
      local found = first_harm(with, without, service, hazards_for(with, without, service))
      if found then
        return found
      end
    end
  end
end

return harm
