--- The constraints that tie a service to what it cannot work without: its data, or a promoted replica.
local INFINITY = require("roost.core").INFINITY
local agents = require("roost.pacemaker.agents")
local list = require("roost.list")
local named = require("roost.pacemaker.named")
local outermost = require("roost.resource").outermost
local roles = require("roost.pacemaker.roles")

local needs = {}

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param types table<string, true>
---@return boolean
local function has_agent(plan, resource, types)
  return list.any(plan:primitives(resource), function(primitive)
    return types[primitive.definition.element.type]
  end)
end

---@param ordering roost.Element
---@return boolean
local function waits_for_a_promotion(ordering)
  return ordering["first-action"] == "promote"
    or list.any(ordering, function(set)
      return set.action == "promote"
    end)
end

--- An address leads to the promoted replica, and a file system lies on it. Of other agents only an ordering tells.
---@param plan roost.pacemaker.Plan
---@param colocation roost.Colocation
---@return boolean
function needs.is_for_promotion(plan, colocation)
  local dependent = colocation.dependent
  if colocation.score <= 0 or colocation.primary_role ~= roles.PROMOTED then
    return false
  elseif has_agent(plan, dependent, agents.ADDRESSES) or has_agent(plan, dependent, agents.STORAGE) then
    return true
  end
  return list.any(plan.constraints.orderings, function(ordering)
    local tops = waits_for_a_promotion(ordering) and named.tops(plan, ordering)
    return tops and list.find(tops, outermost(dependent)) and list.find(tops, outermost(colocation.primary))
  end)
end

--- Such as "ip needs the promoted db-clone", if the colocation is a need. Data is one from either end.
---@param plan roost.pacemaker.Plan
---@param colocation roost.Colocation
---@return string?
function needs.of_colocation(plan, colocation)
  local dependent, primary = colocation.dependent, colocation.primary
  if needs.is_for_promotion(plan, colocation) then
    return ("%s needs the promoted %s"):format(dependent.name, primary.name)
  elseif colocation.score < INFINITY then
    return nil
  elseif has_agent(plan, primary, agents.STORAGE) then
    return ("%s needs the data of %s"):format(dependent.name, primary.name)
  elseif has_agent(plan, dependent, agents.STORAGE) then
    return ("%s needs the data of %s"):format(primary.name, dependent.name)
  end
end

--- Such as "the data of fs", if that is what an ordering waits for.
---@param plan roost.pacemaker.Plan
---@param ordering roost.Element
---@return string?
function needs.of_ordering(plan, ordering)
  if waits_for_a_promotion(ordering) then
    return "a promotion"
  end
  local storage = list.first(named.resources(plan, ordering, { "first" }), function(resource)
    return has_agent(plan, resource, agents.STORAGE)
  end)
  return storage and "the data of " .. storage.name
end

return needs
