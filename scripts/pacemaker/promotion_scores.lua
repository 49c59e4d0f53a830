--- Who says that a replica may be promoted. Nearly always it is the agent, which alone knows whose data is current.
local list = require("roost.list")
local promotability = require("roost.pacemaker.placement.promotability")
local roles = require("roost.pacemaker.roles")

local promotion_scores = {}

---@class roost.AgentScore
---@field attribute string
---@field node string  that has the attribute, which for a guest may be its host
---@field score roost.Score

--- The scores that the agents of a promotable clone have set for a node.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.AgentScore[]
function promotion_scores.on(plan, clone, node)
  local found, is_found = {}, {}
  for _, primitive in ipairs(plan:primitives(clone)) do
    local name, holder = promotability.attribute(plan, primitive, node)
    if holder and holder.attributes[name] and not is_found[name] then
      is_found[name] = true
      table.insert(found, { attribute = name, node = holder.name, score = plan.config:score(holder.attributes[name]) })
    end
  end
  return found
end

--- Whether no agent has set a score anywhere, and the configuration's own locations let a node be promoted instead.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
function promotion_scores.is_left_to_locations(plan, clone, node)
  local is_preferred = list.any(clone.placement.locations, function(location)
    return location.role == roles.PROMOTED and (location.scores:get(node) or 0) > 0
  end)
  return is_preferred
    and not list.any(plan.nodes, function(other)
      return promotion_scores.on(plan, clone, other)[1] ~= nil
    end)
end

--- Whether whoever decides has found the replica on a node fit for promotion.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
function promotion_scores.is_fit(plan, clone, node)
  local scores = promotion_scores.on(plan, clone, node)
  if not scores[1] then
    return promotion_scores.is_left_to_locations(plan, clone, node)
  end
  return not list.any(scores, function(each)
    return each.score < 0
  end)
end

return promotion_scores
