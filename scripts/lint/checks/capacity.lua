--- Utilization that no node can meet, or that nothing reads.
local list = require("roost.list")
local wording = require("roost.lint.wording")

--- The most that any node offers of each capacity, and under 1, 2, ... their names, sorted.
---@param survey roost.Survey
---@return table
local function offers(survey)
  local most = {}
  for _, node in ipairs(survey.plan.nodes) do
    for name, amount in pairs(node.capacity) do
      most[#most + 1] = not most[name] and name or nil
      most[name] = math.max(most[name] or 0, amount)
    end
  end
  table.sort(most)
  return most
end

--- Calls `visit` on each need that is above what any node offers.
---@param survey roost.Survey
---@param visit fun(primitive: roost.pacemaker.Resource, name: string, most: integer?)
local function each_unmet(survey, visit)
  local most = survey:once(offers)
  for _, primitive in ipairs(survey.options.strategy ~= "default" and survey.primitives or list.NONE) do
    local unmet = {}
    for name, amount in pairs(primitive.needs) do
      unmet[#unmet + 1] = amount > (most[name] or 0) and name or nil
    end
    table.sort(unmet)
    for _, name in ipairs(unmet) do
      visit(primitive, name, most[name])
    end
  end
end

---@type roost.Check[]
return {
  {
    name = "unknown-capacity",
    level = "error",
    problem = '{resource} needs "{name}", which no node offers{hint}',
    consequence = "no node has room for it, so it never starts",
    mend = "use the same name on both sides; the nodes offer {offered}",
    find = function(survey, found)
      local names, hints = list.join(survey:once(offers), list.NONE), {}
      each_unmet(survey, function(primitive, name, most)
        if not most then
          hints[name] = hints[name] or wording.hint(name, names)
          found(
            primitive.definition.element,
            { resource = primitive, name = name, hint = hints[name], offered = names }
          )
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
          found(
            primitive.definition.element,
            { resource = primitive, name = name, amount = primitive.needs[name], most = most }
          )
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
      local needy = list.filter(survey.primitives, function(primitive)
        return next(primitive.needs)
      end)
      if survey.options.strategy == "default" and needy[1] and survey:once(offers)[1] then
        found(survey:setting("placement-strategy"))
      end
    end,
  },
}
