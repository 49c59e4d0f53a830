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

--- Whether needs count. Where a configuration lists no nodes, nothing is known of what they offer.
---@param survey roost.Survey
---@return boolean
local function heeds_needs(survey)
  return survey.options.strategy ~= "default" and survey.members[1] ~= nil
end

--- The names of the needs that are above what is offered.
---@param needs roost.Amounts
---@param offered roost.Amounts
---@return string[]
local function unmet(needs, offered)
  return list.filter(list.sorted_keys(needs), function(name)
    return needs[name] > (offered[name] or 0)
  end)
end

--- Calls `visit` on each need that is above what any node offers.
---@param survey roost.Survey
---@param visit fun(primitive: roost.pacemaker.Resource, name: string, most: integer?)
local function each_unmet(survey, visit)
  if not heeds_needs(survey) then
    return
  end
  local most = survey:once(offers)
  for _, primitive in ipairs(survey.primitives) do
    for _, name in ipairs(unmet(primitive.needs, most)) do
      visit(primitive, name, most[name])
    end
  end
end

--- What the primitives of a resource need in all. Nothing if one need is too big alone, which has its own finding.
---@param survey roost.Survey
---@param whole roost.pacemaker.Resource
---@return roost.Amounts?
local function joint_needs(survey, whole)
  local sum = {}
  for _, primitive in ipairs(survey.plan:primitives(whole)) do
    if unmet(primitive.needs, survey:once(offers))[1] then
      return nil
    end
    for name, amount in pairs(primitive.needs) do
      sum[name] = (sum[name] or 0) + amount
    end
  end
  return sum
end

---@param survey roost.Survey
---@param needs roost.Amounts
---@return boolean
local function fits_a_node(survey, needs)
  return list.any(survey.plan.nodes, function(node)
    return not unmet(needs, node.capacity)[1]
  end)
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
    name = "fits-nowhere",
    level = "error",
    problem = "{resource} needs {amounts} on one node, and no node has all that",
    consequence = "{effect}",
    mend = "lower its needs, or give a node that capacity",
    find = function(survey, found)
      if not heeds_needs(survey) then
        return
      end
      for _, whole in ipairs(list.distinct(survey.primitives, survey.placed_as)) do
        local needs = joint_needs(survey, whole)
        if needs and not fits_a_node(survey, needs) then
          local amounts = list.map(list.sorted_keys(needs), function(name)
            return ("%d of %s"):format(needs[name], name)
          end)
          local effect = whole.kind == "group" and "its members never all run" or "it never starts"
          found(whole.definition.element, { resource = whole, amounts = amounts, effect = effect })
        end
      end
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
