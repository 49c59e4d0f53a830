--- Where the configuration lets each resource run, whatever is online or has failed at the moment.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local settings = require("roost.pacemaker.settings")

local range = {}

---@class roost.Range
---@field row roost.Row  the sum of the locations that never change
---@field own roost.Set  the nodes that its own locations leave it
---@field nodes roost.Set  those of them where all that it must run with can run too
---@field locations roost.Location[]  that are in the sum
---@field ties roost.Colocation[]  the colocations that take nodes away
---@field varies boolean  some rule depends on the time or on a transient attribute

local FIXED = { ["#uname"] = true, ["#id"] = true, ["#kind"] = true, ["#site-name"] = true, ["#cluster-name"] = true }

--- The names of the attributes that are built in or configured, as against those that agents set.
---@param survey roost.Survey
---@return table<string, string|true>
function range.permanent(survey)
  local names = setmetatable({}, { __index = FIXED })
  for _, node in ipairs(survey.plan.nodes) do
    settings.fill(survey.plan.config, names, node.definition.element, "instance_attributes")
  end
  return names
end

---@param survey roost.Survey
---@return table<roost.Element, boolean>
local function varying_rules(survey)
  local permanent, varies = survey:once(range.permanent), {}
  for _, entry in ipairs(survey:once(survey.rules)) do
    local rule = entry.rule --[[@as roost.Element]]
    varies[rule] = not rule.score or #survey:within(rule, "date_expression") > 0
    for _, expression in ipairs(survey:within(rule, "expression")) do
      varies[rule] = varies[rule] or not permanent[expression.attribute]
    end
  end
  return varies
end

--- A group is placed as one, so the locations of its members count for all of it.
---@param resource roost.pacemaker.Resource
---@return roost.Location[]
local function locations_of(resource)
  local entries = resource.placement.locations
  for _, member in ipairs(resource.definition.collocated and resource.children or list.NONE) do
    entries = member.placement.locations[1] and list.join(entries, member.placement.locations) or entries
  end
  return entries
end

--- A rule that varies is given the benefit of the doubt: it never closes a node, and may open any.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@return roost.Range
local function own_range(survey, resource)
  local plan, varying = survey.plan, survey:once(varying_rules)
  local own = { row = plan.space:row(), locations = {}, ties = {}, varies = false }
  local everywhere = (resource.definition.is_connection or resource.is_fence_device) and plan.space:set(survey.members)
    or plan.status.ordinary
  local is_open, may_open = survey.options.symmetric and not resource.placement.exclusive, false
  local named = plan.space:set()
  for _, node in ipairs(everywhere:nodes()) do
    own.row:put(node, 0)
  end
  for _, entry in ipairs(locations_of(resource)) do
    local score = entry.element and plan.config:score((entry.rule or entry.element).score)
    if score and not entry.role and varying[entry.rule] then
      own.varies, may_open = true, may_open or score >= 0
    elseif score and not entry.role then
      local where = entry.scores:nodes()
      own.row:add_on(where, entry.rule and score or entry.scores:get(entry.nodes[1]) or 0)
      named = (not resource.placement.exclusive or entry.discovery == "exclusive") and named | where or named
      own.locations[#own.locations + 1] = entry
    end
  end
  own.own = own.row:nodes(may_open and 1 - INFINITY or 0)
  own.own = (is_open or may_open) and own.own or own.own & named
  own.nodes = own.own
  return own
end

--- Whether a colocation puts its dependent on the very node of its primary, in every role.
---@param colocation roost.Colocation
---@return boolean
function range.binds(colocation)
  return colocation.score == INFINITY and colocation.attribute == "#uname" and not colocation.dependent_role
end

--- The range of each top-level resource whose place is its own to choose.
---@param survey roost.Survey
---@return table<roost.pacemaker.Resource, roost.Range>
function range.all(survey)
  local ranges, primaries, done = {}, {}, {}
  for _, resource in ipairs(survey.plan.resources) do
    local is_free = not (resource.orphan or resource.container or resource.definition.collocated == false)
    ranges[resource], primaries[resource] = is_free and own_range(survey, resource) or nil, {}
  end
  for _, colocation in ipairs(survey.plan.constraints.colocations) do
    if range.binds(colocation) and ranges[colocation.dependent.top] and ranges[colocation.primary.top] then
      table.insert(primaries[colocation.dependent.top], colocation)
    end
  end
  local function narrow(resource)
    local own = ranges[resource]
    if own and not done[resource] then
      done[resource] = true
      for _, colocation in ipairs(primaries[resource]) do
        narrow(colocation.primary.top)
        local nodes = ranges[colocation.primary.top].nodes
        own.ties[#own.ties + 1] = (own.own - nodes):count() > 0 and colocation or nil
        own.nodes = own.nodes & nodes
      end
    end
  end
  for _, resource in ipairs(survey.plan.resources) do
    narrow(resource)
  end
  return ranges
end

--- What it costs to move a resource: the stickiness of all its members.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.Score
function range.stickiness(plan, resource)
  local sum = 0
  for _, primitive in ipairs(plan:primitives(resource)) do
    sum = sum + math.max(primitive.definition.stickiness, 0)
  end
  return math.min(sum, INFINITY)
end

return range
