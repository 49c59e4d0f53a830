--- Fail counts. They come from node attributes alone, never from the histories.
local core = require("roost.core")
local histories = require("roost.pacemaker.status.histories")
local values = require("roost.cib.values")
local without_number = require("roost.resource").without_number

local failcounts = {}

---@class roost.FailCount
---@field count roost.Score
---@field latest integer  the time of the last failure
---@field attributes string[]  the names of those that were counted

local COUNTS_PER_OPERATION = "3.0.13" -- the feature set that brought them

--- Whether the attributes' names end in an operation.
---@param plan roost.pacemaker.Plan
---@return boolean
function failcounts.are_per_operation(plan)
  local features = plan.cluster.root.crm_feature_set or "0"
  return plan.switches.long_fail_counts_only or values.compare_versions(features, COUNTS_PER_OPERATION) >= 0
end

--- Sums a node's attributes under each resource's id, and under "*" and the id for all instances together.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
function failcounts.index(plan, node)
  local suffix = failcounts.are_per_operation(plan) and "([^#]+)#.+_%d+$" or "([^#]+)$"
  local count_pattern, time_pattern = "^fail%-count%-" .. suffix, "^last%-failure%-" .. suffix
  local failures = {}
  for attribute, value in pairs(node.attributes) do
    local counted = attribute:match(count_pattern)
    local name = counted or attribute:match(time_pattern)
    if name then
      for _, key in ipairs({ name, "*" .. without_number(name) }) do
        local total = failures[key] or { count = 0, latest = 0, attributes = {} }
        failures[key] = total
        if counted then
          total.count = core.add(total.count, plan.config:score(value))
          table.insert(total.attributes, attribute)
          table.sort(total.attributes)
        else
          total.latest = math.max(total.latest, values.integer(value) or 0)
        end
      end
    end
  end
  node.status.failures = next(failures) and failures
end

---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.FailCount?
function failcounts.of(resource, node)
  if node.status.failures then
    local name = resource.status.history_name or resource.id
    return node.status.failures[resource.unique and name or "*" .. without_number(name)]
  end
end

---@param resource roost.pacemaker.Resource
---@param entry roost.Entry
---@param operation roost.Element
---@return boolean
local function is_failure_of(resource, entry, operation)
  if entry.action ~= operation.name or entry.interval ~= values.duration(operation.interval) then
    return false
  end
  local own_id = ("%s_%s_%d"):format(resource.name, entry.action, entry.interval)
  return entry.id == resource.name .. "_last_failure_0" or (entry.id == own_id and entry.result ~= entry.expected)
end

--- Whether one of the entries is the failure of an operation with `on-fail=block`.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param entries roost.Entry[]
---@return boolean
local function has_blocking_failure(plan, resource, entries)
  for _, operation in ipairs(require("roost.pacemaker.operations").all(plan.config, resource.definition)) do
    if operation["on-fail"] == "block" then
      for _, entry in ipairs(entries) do
        if is_failure_of(resource, entry, operation) then
          return true
        end
      end
    end
  end
  return false
end

--- The resources whose `failure-timeout` is off, because they have a failure with `on-fail=block`.
--- `failcounts.effective` adds those that it finds.
---@alias roost.LastingFailures table<roost.pacemaker.Resource, true>

--- The `failure-timeout` that is in force, in seconds.
---@param resource roost.pacemaker.Resource
---@param lasting roost.LastingFailures
---@return integer
function failcounts.timeout(resource, lasting)
  return lasting[resource] and 0 or resource.definition.failure_timeout
end

--- The count after `failure-timeout`, and before it.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param lasting roost.LastingFailures
---@param entry? roost.Entry  the only one to test for blocking; by default, the node's whole history of the resource
---@return roost.Score effective
---@return roost.Score raw
function failcounts.effective(plan, resource, node, lasting, entry)
  local total = failcounts.of(resource, node)
  if not total then
    return 0, 0
  elseif total.count > 0 and failcounts.timeout(resource, lasting) > 0 then
    local entries = entry and { entry } or histories.entries(plan.config, node.status.state, resource.name)
    if has_blocking_failure(plan, resource, entries) then
      lasting[resource] = true
    end
  end
  local timeout = failcounts.timeout(resource, lasting)
  if timeout > 0 and total.latest > 0 and plan.config.now.seconds > total.latest + timeout then
    return 0, total.count
  end
  return total.count, total.count
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param lasting roost.LastingFailures
---@param seen table<roost.pacemaker.Resource, true>  guards against containers that contain each other
---@return integer
---@return boolean has_expired  its own count
local function count_with_fillers(plan, resource, node, lasting, seen)
  local count, raw = failcounts.effective(plan, resource, node, lasting)
  local has_expired = count < raw
  seen[resource] = true
  if resource.fillers and not resource.definition.bundled then
    for _, filler in ipairs(resource.fillers) do
      if not seen[filler] then
        count = count + count_with_fillers(plan, filler, node, lasting, seen)
      end
    end
  end
  return count, has_expired
end

--- The count, if it has reached `migration-threshold`. A container's includes those of the resources in it.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param lasting roost.LastingFailures
---@return integer?
---@return boolean? has_expired  its own count is too old to count
function failcounts.over_threshold(plan, resource, node, lasting)
  local threshold = resource.definition.threshold
  if threshold == 0 or resource.status.failure_ignored or not (resource.fillers or failcounts.of(resource, node)) then
    return nil
  end
  local count, has_expired = count_with_fillers(plan, resource, node, lasting, {})
  if count > 0 and count >= threshold then
    return count
  end
  return nil, has_expired
end

return failcounts
