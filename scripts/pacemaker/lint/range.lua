--- Where the configuration lets each resource run, whatever is online or has failed at the moment.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local settings = require("roost.pacemaker.settings")

local range = {}

---@class roost.Range
---@field row roost.Row  the sum of the locations that never change
---@field allowed roost.Set  the nodes that its own locations allow
---@field nodes roost.Set  those of them where all that it must run with can run too
---@field locations roost.Location[]  those that are in the sum
---@field colocations roost.Colocation[]  those that take nodes away
---@field primaries roost.Range[]  of all that it must run with

local BUILT_IN =
  { ["#uname"] = true, ["#id"] = true, ["#kind"] = true, ["#site-name"] = true, ["#cluster-name"] = true }

--- The node attributes that are in the configuration, as against those that are built in or that agents set.
---@param survey roost.Survey
---@return table<string, string>  by name, with the value on some node
function range.configured_attributes(survey)
  local attributes = {}
  for _, node in ipairs(survey.plan.nodes) do
    settings.fill(survey.plan.config, attributes, node.definition.element, "instance_attributes")
  end
  for name in pairs(BUILT_IN) do
    attributes[name] = nil
  end
  return attributes
end

--- The rules that take their score from an attribute, or depend on the time or on a transient attribute.
---@param survey roost.Survey
---@return table<roost.Element, boolean>
local function varying_rules(survey)
  local configured = survey:once(range.configured_attributes)
  local function is_transient(expression)
    return not (configured[expression.attribute] or BUILT_IN[expression.attribute])
  end
  local varies = {}
  for _, location in ipairs(survey:once(survey.rules)) do
    local rule = location.rule --[[@as roost.Element]]
    varies[rule] = not rule.score
      or #survey:within(rule, "date_expression") > 0
      or list.any(survey:within(rule, "expression"), is_transient)
  end
  return varies
end

--- The location constraints of a resource. Those of a group's members count for the whole group.
---@param resource roost.pacemaker.Resource
---@return roost.Location[]
function range.locations_of(resource)
  local locations = {}
  list.append(locations, resource.placement.locations)
  if resource.definition.collocated then
    for _, member in ipairs(resource.children) do
      list.append(locations, member.placement.locations)
    end
  end
  return locations
end

--- Whether a location is a constraint of the configuration that holds for every role.
---@param location roost.Location
---@return boolean
local function is_for_every_role(location)
  return location.element ~= nil and not location.role
end

--- A score of 0 on each node that could hold this kind of resource.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@return roost.Row
local function first_row(survey, resource)
  local nodes = survey.members
  if not (resource.definition.is_connection or resource.is_fence_device) then
    nodes = survey.plan.status.ordinary:nodes()
  end
  local row = survey.plan.space:row()
  for _, node in ipairs(nodes) do
    row:put(node, 0)
  end
  return row
end

--- The range by locations alone. A rule that varies is taken to close no node, and to be able to open any.
---@param survey roost.Survey
---@param resource roost.pacemaker.Resource
---@return roost.Range
local function by_locations(survey, resource)
  local plan, is_exclusive = survey.plan, resource.placement.exclusive
  local varying = survey:once(varying_rules)
  local row, named = first_row(survey, resource), plan.space:set()
  local summed, may_open = {}, false
  for _, location in ipairs(list.filter(range.locations_of(resource), is_for_every_role)) do
    local score
    if location.rule then
      score = plan.config:score(location.rule.score)
    else
      score = location.scores:get(location.nodes[1]) or 0
    end
    if not varying[location.rule] then
      local nodes = location.scores:nodes()
      row:add_on(nodes, score)
      if not is_exclusive or location.discovery == "exclusive" then
        named = named | nodes
      end
      table.insert(summed, location)
    elseif score >= 0 then
      may_open = true
    end
  end
  local allowed
  if may_open then
    allowed = row:nodes(1 - INFINITY)
  elseif survey.options.symmetric and not is_exclusive then
    allowed = row:nodes(0)
  else
    allowed = row:nodes(0) & named
  end
  return { row = row, allowed = allowed, nodes = allowed, locations = summed, colocations = {}, primaries = {} }
end

--- Whether a colocation puts its dependent on the same node as its primary, in every role.
---@param colocation roost.Colocation
---@return boolean
function range.binds(colocation)
  return colocation.score == INFINITY and colocation.attribute == "#uname" and not colocation.dependent_role
end

--- Takes from each range the nodes that its primaries lack. As Pacemaker does, it leaves out the colocation that closes
--- a loop, so the member at which it enters a loop is the one that must suit all the others.
---@param plan roost.pacemaker.Plan
---@param ranges table<roost.pacemaker.Resource, roost.Range>
---@param binding table<roost.pacemaker.Resource, roost.Colocation[]>  by dependent
local function follow_primaries(plan, ranges, binding)
  local is_begun, is_done = {}, {}
  local function narrow(resource)
    local own = ranges[resource]
    if not own or is_begun[resource] then
      return
    end
    is_begun[resource] = true
    for _, colocation in ipairs(binding[resource]) do
      local primary = colocation.primary.top
      narrow(primary)
      if is_done[primary] then
        table.insert(own.primaries, ranges[primary])
        if (own.allowed - ranges[primary].nodes):count() > 0 then
          table.insert(own.colocations, colocation)
        end
        own.nodes = own.nodes & ranges[primary].nodes
      end
    end
    is_done[resource] = true
  end
  -- Those without a node go first, so that a loop is blamed on the member that Pacemaker gives up.
  local stopped = list.filter(plan.resources, function(resource)
    return not list.any(plan:primitives(resource), function(primitive)
      return primitive.node ~= nil
    end)
  end)
  for _, resource in ipairs(list.join(stopped, plan.resources)) do
    narrow(resource)
  end
end

--- The range of each top-level resource, but for orphans, what is in a container, and groups that are not colocated.
---@param survey roost.Survey
---@return table<roost.pacemaker.Resource, roost.Range>
function range.all(survey)
  local ranges, binding = {}, {}
  for _, resource in ipairs(survey.plan.resources) do
    if not (resource.orphan or resource.container or resource.definition.collocated == false) then
      ranges[resource] = by_locations(survey, resource)
      binding[resource] = {}
    end
  end
  for _, colocation in ipairs(survey.plan.constraints.colocations) do
    if range.binds(colocation) and ranges[colocation.dependent.top] and ranges[colocation.primary.top] then
      table.insert(binding[colocation.dependent.top], colocation)
    end
  end
  follow_primaries(survey.plan, ranges, binding)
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
