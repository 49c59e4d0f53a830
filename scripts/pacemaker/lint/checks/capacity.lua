--- Utilization that no node can meet, or that nothing reads.
local edits = require("roost.pacemaker.lint.edits")
local list = require("roost.list")
local spelling = require("roost.pacemaker.lint.spelling")

--- The most that any node offers of each capacity.
---@param survey roost.Survey
---@return table<string, integer>
local function offers(survey)
  local most = {}
  for _, node in ipairs(survey.plan.nodes) do
    for name, amount in pairs(node.capacity) do
      most[name] = math.max(most[name] or 0, amount)
    end
  end
  return most
end

--- Calls `visit` on each need that is above what any node offers.
---@param survey roost.Survey
---@param visit fun(primitive: roost.pacemaker.Resource, name: string, most: integer?)
local function each_unmet(survey, visit)
  if survey.options.strategy == "default" then
    return
  end
  local most = survey:once(offers)
  for _, primitive in ipairs(survey.primitives) do
    for _, name in ipairs(list.sorted_keys(primitive.needs)) do
      if primitive.needs[name] > (most[name] or 0) then
        visit(primitive, name, most[name])
      end
    end
  end
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "unknown-capacity",
    level = "error",
    problem = '{resource} needs "{name}", which no node offers{hint}',
    consequence = "no node has room for it, so it never starts",
    mend = "use the same name on both sides; the nodes offer {offered}",
    find = function(survey, found)
      local offered = list.sorted_keys(survey:once(offers))
      local hint_for = spelling.hints(offered)
      each_unmet(survey, function(primitive, name, most)
        if not most then
          local facts = { resource = primitive, name = name, hint = hint_for(name), offered = offered }
          found(primitive.definition.element, facts)
        end
      end)
    end,
  },
  {
    name = "too-big",
    level = "error",
    problem = "{resource} needs {amount} of {name}, and no node has more than {most}",
    consequence = "it never starts",
    mend = "check that both are in the same unit",
    find = function(survey, found)
      each_unmet(survey, function(primitive, name, most)
        if most then
          local facts = { resource = primitive, name = name, amount = primitive.needs[name], most = most }
          found(primitive.definition.element, facts)
        end
      end)
    end,
  },
  {
    name = "utilization-unused",
    level = "note",
    problem = "nodes and resources have utilization, but placement-strategy is default",
    consequence = "it is not read, so a node can be given more than it holds",
    mend = "set placement-strategy to utilization, balanced or minimal",
    find = function(survey, found)
      local has_needs = list.any(survey.primitives, function(primitive)
        return next(primitive.needs)
      end)
      if survey.options.strategy == "default" and has_needs and next(survey:once(offers)) then
        found(survey:option("placement-strategy"), { edits = edits.option("placement-strategy", "utilization") })
      end
    end,
  },
}
