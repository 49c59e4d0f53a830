--- Constraints that cannot all hold.
local Graph = require("roost.pacemaker.lint.graph")
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local range = require("roost.pacemaker.lint.range")

--- What a resource is placed as: a member of a group goes where the group does.
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource
local function unit(resource)
  return resource.parent and resource.parent.definition.collocated and resource.parent or resource
end

---@param resource roost.pacemaker.Resource
---@param role integer?
---@return string
local function in_role(resource, role)
  return ("%s %s"):format(unit(resource).id, role)
end

--- Reports each loop at its last constraint in the document, which is likeliest to be the one that closed it.
---@param graph roost.Graph
---@param found roost.Found
local function report_loops(graph, found)
  for _, elements in ipairs(graph:loops()) do
    local last
    for _, element in ipairs(elements) do
      last = element.tag ~= "group" and (not last or (element.line or 0) >= (last.line or 0)) and element or last
    end
    found(last or elements[1], { loop = elements })
  end
end

--- A group starts with its first member, and has started with its last.
---@param resource roost.pacemaker.Resource
---@param action string
---@param is_over boolean
---@return string
local function step(resource, action, is_over)
  local members = resource.definition.ordered and action == "start" and resource.children or list.NONE
  return (members[is_over and #members or 1] or resource).id .. " " .. action
end

--- Sorts the single resources into those that must share a node, and gives a function from each to its class.
---@param survey roost.Survey
---@return fun(resource: roost.pacemaker.Resource): roost.pacemaker.Resource
local function companions(survey)
  local leaders = {}
  local function leader(resource)
    local top = resource
    while leaders[top] do
      top = leaders[top]
    end
    leaders[resource] = top ~= resource and top or nil
    return top
  end
  for _, colocation in ipairs(survey.plan.constraints.colocations) do
    if
      range.binds(colocation)
      and not (survey.is_multiple(colocation.dependent) or survey.is_multiple(colocation.primary))
    then
      local own, other = leader(unit(colocation.dependent)), leader(unit(colocation.primary))
      leaders[own] = own ~= other and other or nil
    end
  end
  return function(resource)
    return leader(unit(resource))
  end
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
      local class, together = companions(survey), {}
      local function key(colocation, from, to)
        return ("%s %s %s"):format(
          in_role(colocation[from], colocation[from .. "_role"]),
          in_role(colocation[to], colocation[to .. "_role"]),
          colocation.attribute
        )
      end
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        if colocation.score == INFINITY then
          together[key(colocation, "dependent", "primary")], together[key(colocation, "primary", "dependent")] =
            colocation, colocation
        end
      end
      for _, colocation in ipairs(survey.plan.constraints.colocations) do
        local dependent, primary = colocation.dependent, colocation.primary
        if colocation.score == -INFINITY then
          local direct = together[key(colocation, "dependent", "primary")]
          local other = direct and ("%s puts"):format(direct.element.id)
            or unit(dependent) == unit(primary) and "their group puts"
            or "a chain of mandatory colocations puts"
          if direct or (dependent ~= primary and class(dependent) == class(primary)) then
            found(colocation.element, { dependent = dependent, primary = primary, other = other })
          end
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
        if
          colocation.score > 0
          and (unit(colocation.dependent) ~= unit(colocation.primary) or colocation.dependent == colocation.primary)
        then
          graph:link(
            in_role(colocation.dependent, colocation.dependent_role),
            in_role(colocation.primary, colocation.primary_role),
            colocation.element
          )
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
      for _, edge in ipairs(survey:once(survey.orderings)) do
        graph:link(step(edge.first, edge.first_action, true), step(edge.after, edge.after_action, false), edge.element)
      end
      for _, group in ipairs(survey.plan.resources) do
        for i = 2, group.definition.ordered and #group.children or 0 do
          graph:link(
            step(group.children[i - 1], "start", true),
            step(group.children[i], "start", false),
            group.definition.element
          )
        end
      end
      report_loops(graph, found)
    end,
  },
}
