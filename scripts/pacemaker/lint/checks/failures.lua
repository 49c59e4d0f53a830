--- Fail counts that never expire, and so will spoil the next failover.
local core = require("roost.core")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")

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
}
