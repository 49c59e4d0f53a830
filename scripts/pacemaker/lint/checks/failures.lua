--- What the status shows that will spoil the next failover.
local core = require("roost.core")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local promotability = require("roost.pacemaker.placement.promotability")
local roles = require("roost.pacemaker.roles")

--- Finds the fail counts that never expire, and that pass a test against their threshold.
---@param test fun(count: integer, threshold: integer): boolean
---@return fun(survey: roost.Survey, found: roost.Found)
local function lasting_counts(test)
  return function(survey, found)
    local primitives = survey.plan:primitives()
    for _, node in ipairs(survey.plan.nodes) do
      for _, primitive in ipairs(node.status.failures and primitives or list.NONE) do
        local total = failcounts.of(primitive, node)
        local counts = total
          and total.count > 0
          and primitive.definition.threshold > 0
          and failcounts.timeout(primitive, survey.plan.placement.lasting_failures) == 0
        local is_void = primitive.orphan
          or primitive.status.failure_ignored
          or (primitive.status.clearing or list.NONE)[node]
        if total and counts and not is_void and test(total.count, primitive.definition.threshold) then
          found(primitive.definition.element, {
            resource = primitive,
            node = node,
            attributes = total.attributes,
            count = core.format_score(total.count),
            threshold = core.format_score(primitive.definition.threshold),
          })
        end
      end
    end
  end
end

local COUNT = "{resource} has a fail count of {count} on {node} ({attributes}), "
  .. "with a migration-threshold of {threshold} and no failure-timeout"
local CLEAN_UP = "mend the cause, then pcs resource cleanup {$resource}, or crm resource cleanup {$resource}; "
  .. "or set a failure-timeout"

--- The nodes of a clone's running instances that are not promoted, if none of them could be.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Node[]?
local function hopeless_replicas(plan, clone)
  local nodes = {}
  for _, entry in ipairs(clone.placement.locations) do
    if entry.role == roles.PROMOTED and entry.scores:nodes(1):count() > 0 then
      return nil
    end
  end
  for _, instance in ipairs(clone.children) do
    local node = instance.active[1]
    if node and node == plan:node_of(instance) and roles.highest(instance, "current_role") ~= roles.PROMOTED then
      if (promotability.score(plan, instance, node) or -1) >= 0 then
        return nil
      end
      nodes[#nodes + 1] = node
    end
  end
  return nodes[1] and nodes
end

---@type roost.pacemaker.Check[]
return {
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
        local nodes = is_wanted and hopeless_replicas(plan, clone)
        if nodes then
          local attribute = "master-" .. plan:primitives(clone)[1].name
          found(top.definition.element, { clone = top, nodes = nodes, attribute = attribute })
        end
      end
    end,
  },
}
