--- The resources that a constraint names, as it is written.
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local tree = require("roost.tree")

local named = {}

local NAMING = { "rsc", "with-rsc", "first", "then" }

--- Those in its sets, and those that some of its attributes name. A tag stands for its members, and a pattern for
--- all that it matches.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@param attributes string[]
---@return roost.pacemaker.Resource[]
function named.resources(plan, constraint, attributes)
  if constraint["rsc-pattern"] and not constraint.rsc then
    return list.distinct(plan.constraints.locations, function(location)
      return location.element == constraint and location.resource
    end)
  end
  local ids = list.map(attributes, function(attribute)
    return constraint[attribute]
  end)
  tree.walk(constraint, function(element)
    if element.tag == "resource_ref" then
      table.insert(ids, element.id)
    end
  end)
  local resources = {}
  for _, id in ipairs(ids) do
    for _, member in ipairs(plan.tags[id] or { id }) do
      list.append(resources, { plan:find(member) })
    end
  end
  return resources
end

--- The top-level resources of all that it names.
---@param plan roost.pacemaker.Plan
---@param constraint roost.Element
---@return roost.Resource[]
function named.tops(plan, constraint)
  return list.map(named.resources(plan, constraint, NAMING), outermost)
end

return named
