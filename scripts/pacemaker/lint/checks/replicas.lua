--- Replicas that their agent does not want promoted.
local core = require("roost.core")
local list = require("roost.list")
local promotability = require("roost.pacemaker.placement.promotability")
local roles = require("roost.pacemaker.roles")

local NO_SCORE = -1 -- what a missing promotion score counts as

--- The nodes on which a clone runs unpromoted. Nothing if the instance on any of them could be promoted.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Node[]?
local function unpromotable_nodes(plan, clone)
  local nodes = {}
  for _, location in ipairs(clone.placement.locations) do
    if location.role == roles.PROMOTED and location.scores:nodes(1):count() > 0 then
      return nil
    end
  end
  local bonus = 0 -- a colocation of the promoted role promotes a replica that has no score
  for _, colocation in ipairs(clone.top.placement.primaries) do
    if colocation.dependent_role == roles.PROMOTED and colocation.score > 0 then
      bonus = core.add(bonus, colocation.score)
    end
  end
  for _, instance in ipairs(clone.children) do
    local node = instance.active[1]
    if node and node == plan:node_of(instance) and roles.highest(instance, "current_role") ~= roles.PROMOTED then
      if core.add(promotability.score(plan, instance, node) or NO_SCORE, bonus) >= 0 then
        return nil
      end
      nodes[#nodes + 1] = node
    end
  end
  return nodes[1] and nodes
end

--- The promotion score of each running instance of a clone, by node. Nothing if none is fit: then the agent may give
--- no scores at all, and leave the choice to constraints.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return table<roost.pacemaker.Node, roost.Score>?
local function agents_scores(plan, clone)
  local scores, is_any_fit = {}, false
  for _, instance in ipairs(clone.children) do
    local node = instance.active[1]
    if node then
      scores[node] = promotability.score(plan, instance, node) or NO_SCORE
      is_any_fit = is_any_fit or scores[node] >= 0
    end
  end
  return is_any_fit and scores or nil
end

--- The nodes on which a location lifts a negative promotion score to one that can be promoted.
---@param location roost.Location
---@param scores table<roost.pacemaker.Node, roost.Score>
---@return roost.pacemaker.Node[]
local function overruled_nodes(location, scores)
  return list.filter(location.nodes, function(node)
    local score = scores[node]
    return score and score < 0 and core.add(score, location.scores:get(node) or 0) >= 0
  end)
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-promotion-score",
    level = "warning",
    problem = "no replica of {clone} can be promoted: {attribute} is missing or negative on {nodes}",
    consequence = "if there is no promoted instance, or it is lost, none takes over",
    mend = "the agent sets that attribute once a replica is fit to take over: check the replication",
    find = function(survey, found)
      local plan = survey.plan
      for _, top in ipairs(plan.resources) do
        local clone = top.inner or top
        local is_wanted = clone.definition.promotable
          and clone.definition.promoted_max > 0
          and clone.definition.target_role == roles.UNKNOWN
        local nodes = is_wanted and unpromotable_nodes(plan, clone)
        if nodes then
          local attribute = "master-" .. plan:primitives(clone)[1].name
          found(top.definition.element, { clone = top, nodes = nodes, attribute = attribute })
        end
      end
    end,
  },
  {
    name = "promotes-unfit-replica",
    level = "warning",
    problem = "this location lets {clone} be promoted on {nodes}, where its promotion score is missing or negative",
    consequence = "a replica that its agent holds unfit can take over, with stale data",
    mend = "remove the constraint, and leave the choice to the agent",
    find = function(survey, found)
      for _, top in ipairs(survey.plan.resources) do
        local clone = top.inner or top
        local scores = clone.definition.promotable and agents_scores(survey.plan, clone)
        if scores then
          for _, location in ipairs(clone.placement.locations) do
            local nodes = overruled_nodes(location, scores)
            if location.role == roles.PROMOTED and location.element and nodes[1] then
              found(location.element, { clone = top, nodes = nodes })
            end
          end
        end
      end
    end,
  },
}
