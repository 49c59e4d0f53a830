--- Constraints that cannot all hold.
local Classes = require("roost.pacemaker.lint.classes")
local Graph = require("roost.pacemaker.lint.graph")
local INFINITY = require("roost.core").INFINITY
local Survey = require("roost.pacemaker.lint.survey")
local list = require("roost.list")
local ordering = require("roost.pacemaker.constraints.ordering")
local range = require("roost.pacemaker.lint.range")

local placed_as = Survey.placed_as

---@param resource roost.pacemaker.Resource
---@param role integer?
---@return string
local function in_role(resource, role)
  return ("%s %s"):format(placed_as(resource).id, role)
end

--- Reports each loop at its last constraint in the document, which is likeliest to be the one that closed it.
---@param graph roost.Graph
---@param found roost.Found
local function report_loops(graph, found)
  for _, elements in ipairs(graph:loops()) do
    local last
    for _, element in ipairs(elements) do
      if element.tag:find("^rsc_") and (not last or (element.line or 0) >= (last.line or 0)) then
        last = element
      end
    end
    found(last or elements[1], { loop = elements })
  end
end

--- The vertex for the beginning or the end of an action. A group's start begins with its first member's, and ends
--- with its last member's.
---@param resource roost.pacemaker.Resource
---@param action string
---@param moment "begins"|"ends"
---@return string
local function vertex(resource, action, moment)
  local members = resource.children
  if resource.kind == "group" and resource.definition.ordered and action == "start" and members[1] then
    resource = moment == "ends" and members[#members] or members[1]
  end
  return resource.id .. " " .. action
end

local IS_BEGINNING = { start = true, promote = true }

--- The mandatory orderings. A symmetrical "stop a, then stop b" is given as the "start b, then start a" that it
--- implies, so that it can form a loop with other starts.
---@param survey roost.Survey
---@return roost.Edge[]
local function orderings(survey)
  local implied, is_turned = {}, {}
  for _, edge in ipairs(ordering.edges(survey.plan)) do
    if edge.backward and not edge.inputs and IS_BEGINNING[edge.first_action] and IS_BEGINNING[edge.after_action] then
      table.insert(implied, edge)
      is_turned[edge.element] = true
    end
  end
  local written = list.filter(survey:once(survey.orderings), function(edge)
    return not is_turned[edge.element] or IS_BEGINNING[edge.first_action] or IS_BEGINNING[edge.after_action]
  end)
  return list.join(written, implied)
end

--- Links what a resource orders by itself: the members of a group, and the start of a clone before its promotion.
---@param graph roost.Graph
---@param resource roost.pacemaker.Resource
local function link_own_orderings(graph, resource)
  local element, members = resource.definition.element, resource.children
  if (resource.inner or resource).definition.promotable then
    graph:link(vertex(resource, "start", "ends"), vertex(resource, "promote", "begins"), element)
  elseif resource.kind == "group" and resource.definition.ordered then
    for i = 2, #members do
      graph:link(vertex(members[i - 1], "start", "ends"), vertex(members[i], "start", "begins"), element)
    end
  end
end

--- Gives a function that tells whether groups and mandatory colocations put two single resources on one node.
---@param survey roost.Survey
---@return fun(a: roost.pacemaker.Resource, b: roost.pacemaker.Resource): boolean
local function node_sharing(survey)
  local classes = Classes.new()
  for _, colocation in ipairs(survey.plan.constraints.colocations) do
    local are_single = not (survey.is_multiple(colocation.dependent) or survey.is_multiple(colocation.primary))
    if are_single and range.binds(colocation) then
      classes:join(placed_as(colocation.dependent), placed_as(colocation.primary))
    end
  end
  return function(a, b)
    return classes:are_joined(placed_as(a), placed_as(b))
  end
end

--- The same for all colocations of the same two ends on the same attribute, whichever end is the dependent.
---@param colocation roost.Colocation
---@return string
local function ends_of(colocation)
  local ends = {
    in_role(colocation.dependent, colocation.dependent_role),
    in_role(colocation.primary, colocation.primary_role),
  }
  table.sort(ends)
  return ("%s %s %s"):format(ends[1], ends[2], colocation.attribute)
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "colocation-contradiction",
    level = "error",
    problem = "{dependent} must keep away from {primary}, but {other} the two on one node",
    consequence = "one of them cannot run",
    mend = "delete one of the constraints, or give it a finite score",
    find = function(survey, found)
      local share_node = node_sharing(survey)
      local together = {}
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        if colocation.score == INFINITY then
          together[ends_of(colocation)] = colocation
        end
      end
      local function contradiction(colocation)
        local dependent, primary = colocation.dependent, colocation.primary
        local opposite = together[ends_of(colocation)]
        if opposite then
          return ("%s puts"):format(opposite.element.id)
        elseif dependent == primary then
          return nil
        elseif placed_as(dependent) == placed_as(primary) then
          return "their group puts"
        elseif share_node(dependent, primary) then
          return "a chain of mandatory colocations puts"
        end
      end
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        local other = colocation.score == -INFINITY and contradiction(colocation)
        if other then
          found(colocation.element, { dependent = colocation.dependent, primary = colocation.primary, other = other })
        end
      end
    end,
  },
  {
    name = "colocation-loop",
    level = "warning",
    problem = "colocations go round in a loop: {loop}",
    consequence = "Pacemaker breaks it wherever it happens to begin, so it is chance which resource leads",
    mend = "delete one of them: a colocation in one direction already keeps both together",
    find = function(survey, found)
      local graph = Graph.new()
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        local dependent, primary = colocation.dependent, colocation.primary
        local is_inside_group = dependent ~= primary and placed_as(dependent) == placed_as(primary)
        if colocation.score > 0 and not is_inside_group then
          local from = in_role(dependent, colocation.dependent_role)
          graph:link(from, in_role(primary, colocation.primary_role), colocation.element)
        end
      end
      report_loops(graph, found)
    end,
  },
  {
    name = "order-loop",
    level = "error",
    problem = "orderings go round in a loop: {loop}",
    consequence = "each waits for the other, so once they have stopped none of them starts",
    mend = "delete one of them; a group orders its own members",
    find = function(survey, found)
      local graph = Graph.new()
      for _, edge in ipairs(orderings(survey)) do
        local from = vertex(edge.first, edge.first_action, "ends")
        graph:link(from, vertex(edge.after, edge.after_action, "begins"), edge.element)
      end
      for _, resource in ipairs(survey.plan.resources) do
        link_own_orderings(graph, resource)
      end
      report_loops(graph, found)
    end,
  },
}
