--- Rules that are meant to take a resource off a node that has lost the network, and do not.
local core = require("roost.core")
local list = require("roost.list")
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

--- What some rules would take from a resource on some node, if the attribute had this value there. At most 0.
---@param survey roost.Survey
---@param locations roost.Location[]
---@param attribute string
---@param value string|false  false for unset
---@return roost.Score
local function penalty(survey, locations, attribute, value)
  local config, sum = survey.plan.config, 0
  for _, location in ipairs(locations) do
    local rule = location.rule --[[@as roost.Element]]
    local function would_hold(node)
      return rules.compile(config, rule)({ attributes = tree.with(node.attributes, { [attribute] = value }) })
    end
    if config:score(rule.score) < 0 and list.any(survey.plan.nodes, would_hold) then
      sum = core.add(sum, config:score(rule.score))
    end
  end
  return sum
end

--- The most that some rules can add for being connected.
---@param survey roost.Survey
---@param locations roost.Location[]
---@param attribute string
---@return roost.Score
local function reward(survey, locations, attribute)
  local config, highest, sum = survey.plan.config, survey:once(survey.connectivity)[attribute], 0
  for _, node in ipairs(survey.plan.nodes) do
    highest = math.max(highest, config:score(node.attributes[attribute]))
  end
  for _, location in ipairs(locations) do
    local score = location.rule.score
    sum = core.add(sum, score and math.max(config:score(score), 0) or highest)
  end
  return sum
end

--- What all the rules of a resource on one attribute come to, against what holds it.
---@class roost.PingWeights
---@field at_zero roost.Score  what a node loses where the attribute is 0
---@field when_unset roost.Score  and where it is unset
---@field reward roost.Score  what a node gains for being connected
---@field stickiness? roost.Score  nothing for a clone, whose instances have no other node to go to

--- Gives a function that weighs a resource's rules, together with those of all its group.
---@param survey roost.Survey
---@return fun(resource: roost.pacemaker.Resource, attribute: string): roost.PingWeights
local function scales(survey)
  local known = {}
  return function(resource, attribute)
    local whole = resource.top.definition.collocated and resource.top or resource
    local key = whole.id .. " " .. attribute
    if not known[key] then
      local locations = list.filter(range.locations_of(whole), function(location)
        return attribute_of(survey, location) == attribute
      end)
      known[key] = {
        at_zero = penalty(survey, locations, attribute, "0"),
        when_unset = penalty(survey, locations, attribute, false),
        reward = reward(survey, locations, attribute),
      }
      if not survey.is_multiple(whole) then
        known[key].stickiness = range.stickiness(survey.plan, whole)
      end
    end
    return known[key]
  end
end

--- Calls `visit` once on each rule on connectivity, with the first of its resources whose weights are faulty.
---@param survey roost.Survey
---@param is_faulty fun(weights: roost.PingWeights): boolean
---@param visit fun(location: roost.Location, attribute: string, weights: roost.PingWeights)
local function each_faulty(survey, is_faulty, visit)
  local weigh, is_visited = survey:once(scales), {}
  for _, location in ipairs(survey.plan.constraints.locations) do
    local attribute = not is_visited[location.rule] and attribute_of(survey, location)
    if attribute then
      local weights = weigh(location.resource, attribute)
      if is_faulty(weights) then
        is_visited[location.rule] = true
        visit(location, attribute, weights)
      end
    end
  end
end

---@param survey roost.Survey
---@param location roost.Location  with a rule
---@return boolean
local function is_ban(survey, location)
  return survey.plan.config:score(location.rule.score) < 0
end

--- Finds the bans by connectivity whose weights are faulty.
---@param is_faulty fun(weights: roost.PingWeights): boolean
---@return fun(survey: roost.Survey, found: roost.Found)
local function bans(is_faulty)
  return function(survey, found)
    each_faulty(survey, is_faulty, function(location, attribute)
      if is_ban(survey, location) then
        found(location.element, { resource = location.resource, attribute = attribute })
      end
    end)
  end
end

--- In a tie above 0 a resource stays. One at 0 may go either way.
---@param weights roost.PingWeights
---@return boolean
local function is_outweighed(weights)
  if not weights.stickiness or weights.at_zero == -core.INFINITY then
    return false
  elseif weights.reward > 0 then
    return weights.reward - weights.at_zero <= weights.stickiness
  end
  return weights.at_zero < 0 and -weights.at_zero < weights.stickiness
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
    find = bans(function(weights)
      return weights.at_zero < 0 and weights.when_unset == 0
    end),
  },
  {
    name = "ping-misses-zero",
    level = "warning",
    problem = "the rule does not ban {resource} where {attribute} is 0",
    consequence = "it stays on a node that has lost the network",
    mend = WHOLE_RULE .. ", with or, not and",
    find = bans(function(weights)
      local is_drawn_away = weights.stickiness and weights.reward > weights.stickiness
      return weights.at_zero == 0 and not is_drawn_away
    end),
  },
  {
    name = "ping-outweighed",
    level = "warning",
    problem = "the most that {attribute} can {verb} is no more than the resource-stickiness of {resource},"
      .. " {stickiness}",
    consequence = "it stays on a node that has lost the network",
    mend = 'ban with -INFINITY where "not_defined {attribute} or {attribute} lte 0", or raise the score above that',
    find = function(survey, found)
      each_faulty(survey, is_outweighed, function(location, attribute, weights)
        found(location.element, {
          resource = location.resource,
          attribute = attribute,
          verb = is_ban(survey, location) and "take away" or "add",
          stickiness = core.format_score(weights.stickiness),
        })
      end)
    end,
  },
}
