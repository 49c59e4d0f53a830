--- Rules that are meant to take a resource off a node that has lost the network, and do not.
local core = require("roost.core")
local range = require("roost.pacemaker.lint.range")
local rules = require("roost.pacemaker.rules")
local tree = require("roost.tree")

--- The connectivity attribute that a location's rule reads, if any.
---@param survey roost.Survey
---@param location roost.Location
---@return string?
local function attribute_of(survey, location)
  local rule = location.rule
  if not rule then
    return nil
  end
  local known = survey:once(survey.connectivity)
  for _, test in ipairs(survey:within(rule, "expression")) do
    if known[test.attribute] then
      return test.attribute
    end
  end
  if known[rule["score-attribute"]] then
    return rule["score-attribute"]
  end
end

--- Whether a rule on the attribute would count against the resource on some node, if it had this value there.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@param attribute string
---@param value string|false  false for unset
---@return boolean
local function repels(survey, resource, attribute, value)
  local config = survey.plan.config
  for _, location in ipairs(resource.placement.locations) do
    local rule = location.rule
    if rule and config:score(rule.score) < 0 and attribute_of(survey, location) == attribute then
      for _, node in ipairs(survey.plan.nodes) do
        if rules.compile(config, rule)({ attributes = tree.with(node.attributes, { [attribute] = value }) }) then
          return true
        end
      end
    end
  end
  return false
end

--- Finds faulty bans by connectivity. `test` is told whether the ban holds when the attribute is 0, and when unset.
---@param test fun(at_zero: boolean, when_unset: boolean): boolean
---@return fun(survey: roost.Survey, found: roost.Found)
local function bans(test)
  return function(survey, found)
    for _, location in ipairs(survey:once(survey.rules)) do
      local resource, attribute = location.resource, attribute_of(survey, location)
      if attribute and survey.plan.config:score(location.rule.score) < 0 then
        if test(repels(survey, resource, attribute, "0"), repels(survey, resource, attribute, false)) then
          found(location.element, { resource = resource, attribute = attribute })
        end
      end
    end
  end
end

--- The most that a rule can add for being connected.
---@param survey roost.Survey
---@param rule roost.Element
---@param attribute string
---@return roost.Score
local function reward(survey, rule, attribute)
  local config, most = survey.plan.config, survey:once(survey.connectivity)[attribute]
  for _, node in ipairs(survey.plan.nodes) do
    most = math.max(most, config:score(node.attributes[attribute]))
  end
  return rule.score and config:score(rule.score) or most
end

local WHOLE_RULE = 'make the rule "not_defined {attribute} or {attribute} lte 0"'

---@type roost.pacemaker.Check[]
return {
  {
    name = "ping-misses-undefined",
    level = "warning",
    problem = "the rule bans {resource} where {attribute} is low, but not where it is undefined",
    consequence = "it may run on a node whose connectivity check has not started, or has been stopped",
    mend = WHOLE_RULE,
    find = bans(function(at_zero, when_unset)
      return at_zero and not when_unset
    end),
  },
  {
    name = "ping-misses-zero",
    level = "warning",
    problem = "the rule does not ban {resource} where {attribute} is 0",
    consequence = "it stays on a node that has lost the network",
    mend = WHOLE_RULE .. ", with or, not and",
    find = bans(function(at_zero)
      return not at_zero
    end),
  },
  {
    name = "ping-outweighed",
    level = "warning",
    problem = "the most that {attribute} can add is no more than the resource-stickiness of {resource}, {stickiness}",
    consequence = "it stays on a node that has lost the network",
    mend = 'ban with -INFINITY where "not_defined {attribute} or {attribute} lte 0", or raise the score above that',
    find = function(survey, found)
      for _, location in ipairs(survey:once(survey.rules)) do
        local resource, attribute = location.resource, attribute_of(survey, location)
        if attribute and not survey.is_multiple(resource) then
          local most = reward(survey, location.rule, attribute)
          local stickiness = range.stickiness(survey.plan, resource.top)
          if most > 0 and most <= stickiness and not repels(survey, resource, attribute, "0") then
            found(
              location.element,
              { resource = resource, attribute = attribute, stickiness = core.format_score(stickiness) }
            )
          end
        end
      end
    end,
  },
}
