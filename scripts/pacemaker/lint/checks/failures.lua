--- What will spoil the next failover: failures that the status shows, and those that nothing would find.
local core = require("roost.core")
local edits = require("roost.pacemaker.lint.edits")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local monitors = require("roost.pacemaker.monitors")
local operations = require("roost.pacemaker.operations")
local promotability = require("roost.pacemaker.placement.promotability")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

--- A primitive's fail count on a node, if it counts towards a `migration-threshold` and never expires.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.FailCount?
local function lasting_count(plan, primitive, node)
  local total = failcounts.of(primitive, node)
  if not total or total.count <= 0 or primitive.definition.threshold <= 0 then
    return nil
  elseif failcounts.timeout(primitive, plan.placement.lasting_failures) ~= 0 then
    return nil
  elseif primitive.orphan or primitive.status.failure_ignored or (primitive.status.clearing or list.NONE)[node] then
    return nil
  end
  return total
end

--- Finds the fail counts that never expire, and that pass a test against their threshold.
---@param test fun(count: integer, threshold: integer): boolean
---@return fun(survey: roost.Survey, found: roost.Found)
local function lasting_counts(test)
  return function(survey, found)
    local primitives = survey.plan:primitives()
    local nodes_with_failures = list.filter(survey.plan.nodes, function(node)
      return node.status.failures
    end)
    for _, node in ipairs(nodes_with_failures) do
      for _, primitive in ipairs(primitives) do
        local total = lasting_count(survey.plan, primitive, node)
        if total and test(total.count, primitive.definition.threshold) then
          found(primitive.definition.element, {
            resource = primitive,
            node = node,
            attributes = total.attributes,
            count = core.format_score(total.count),
            threshold = core.format_score(primitive.definition.threshold),
            edits = { { kind = "cleanup", resource = primitive.name, node = node.name } },
          })
        end
      end
    end
  end
end

local COUNT = "{resource} has a fail count of {count} on {node} ({attributes}), "
  .. "with a migration-threshold of {threshold} and no failure-timeout"
local CLEAN_UP = "mend the cause, then clean it up; or set a failure-timeout"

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
      if core.add(promotability.score(plan, instance, node) or -1, bonus) >= 0 then
        return nil
      end
      nodes[#nodes + 1] = node
    end
  end
  return nodes[1] and nodes
end

local USUAL_INTERVAL = 30 -- seconds

--- A monitor for each role that has none, each with an interval of its own.
---@param survey roost.Survey
---@param primitive roost.pacemaker.Resource
---@return roost.Edit[]?
local function new_monitors(survey, primitive)
  if not edits.element(survey, primitive.name) then -- Pacemaker has made it, for a bundle or a guest
    return nil
  end
  local plan = survey.plan
  local taken, seconds = {}, USUAL_INTERVAL
  for _, operation in ipairs(operations.all(plan.config, primitive.definition)) do
    taken[values.duration(operation.interval)] = true
  end
  return list.map(monitors.unwatched_roles(plan, primitive), function(role)
    while taken[seconds * 1000] do
      seconds = seconds + 1
    end
    taken[seconds * 1000] = true
    return {
      kind = "monitor",
      resource = primitive.name,
      interval = seconds .. "s",
      role = role == roles.PROMOTED and "Promoted" or nil,
    }
  end)
end

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-monitor",
    level = "warning",
    problem = "{resource} is not watched: {lack}",
    consequence = "its failure goes unnoticed, and it is not recovered",
    mend = "add a monitor with an interval; what is promotable needs one for each role, with different intervals",
    find = function(survey, found)
      for _, primitive in ipairs(survey.primitives) do
        local lack = not survey.is_disabled(primitive) and monitors.lack(survey.plan, primitive)
        if lack then
          found(
            primitive.definition.element,
            { resource = primitive, lack = lack, edits = new_monitors(survey, primitive) }
          )
        end
      end
    end,
  },
  {
    name = "banned-by-failures",
    level = "warning",
    problem = COUNT,
    consequence = "it stays banned from that node, even after the fault is repaired",
    mend = CLEAN_UP,
    find = lasting_counts(function(count, threshold)
      return count >= threshold
    end),
  },
  {
    name = "near-threshold",
    level = "warning",
    problem = COUNT,
    consequence = "old failures never expire, so it is close to being moved and banned from that node",
    mend = CLEAN_UP,
    find = lasting_counts(function(count, threshold)
      return count < threshold and threshold - count <= math.max(threshold // 4, 1)
    end),
  },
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
}
