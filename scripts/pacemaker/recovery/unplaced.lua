--- A plan made again up to the step `order`, so that its rows hold the scores that placing began with.
local Profile = require("roost.profile")
local tree = require("roost.tree")

---@type table<roost.pacemaker.Plan, roost.pacemaker.Plan>
local unplaced = setmetatable({}, { __mode = "k" })

---@param profile roost.Profile
---@return roost.Profile
local function cut_short(profile)
  local steps = {}
  for i, step in ipairs(profile.steps) do
    if step[1] == "order" then
      break
    end
    steps[i] = step
  end
  return Profile.altered(profile, { steps = steps })
end

---@param survey roost.RecoverySurvey
---@return roost.pacemaker.Plan
return function(survey)
  local plan = survey.rest.plan
  if not unplaced[plan] then
    local options = tree.with(survey.options, { profile = cut_short(plan.profile) })
    unplaced[plan] = plan.cluster:plan(options) --[[@as roost.pacemaker.Plan]]
  end
  return unplaced[plan]
end
