--- What has failed on each node, whether or not that changes the placement. The plan must have a journal.
local cite = require("roost.pacemaker.explain.cite")
local condition = require("roost.pacemaker.condition")
local failcounts = require("roost.pacemaker.status.failcounts")
local list = require("roost.list")
local words = require("roost.words")

local LAST_TIME = 1 << 32

--- Events date their failures by the clock, so a what-if has no times: the same input is to give the same page.
---@param plan roost.pacemaker.Plan
---@param time? integer
---@return string?
local function date_of(plan, time)
  if time and time > 0 and time < LAST_TIME and not plan.before_events then
    return os.date("!%Y-%m-%d %H:%M:%S UTC", time) --[[@as string]]
  end
end

--- A result that the scheduler lets pass, if it is the last word on a running primitive.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return "ignored"|"degraded"|nil
---@return roost.Entry?
local function tolerated(plan, primitive, node)
  local last = condition.is_in_reach(node) and condition.last_result(plan, primitive, node)
  local response = last and plan.status.responses[last]
  if last and response and response.on_fail == "ignore" then
    return "ignored", last
  elseif last and condition.is_degraded(last) then
    return "degraded", last
  end
end

--- The last failure that the scheduler has heeded. One that has expired is only in the history.
---@param plan roost.pacemaker.Plan
---@param instances roost.pacemaker.Resource[]
---@param node roost.pacemaker.Node
---@param is_counted boolean
---@return roost.Entry?
local function last_failure(plan, instances, node, is_counted)
  for _, instance in ipairs(instances) do
    if instance.status.last_failures and instance.status.last_failures[node] then
      return instance.status.last_failures[node]
    end
  end
  local recorded = is_counted and cite.last_failure(plan, instances[1], node)
  return recorded and not recorded.is_probe and recorded or nil
end

---@param plan roost.pacemaker.Plan
---@param instances roost.pacemaker.Resource[]
---@param node roost.pacemaker.Node
---@param here? roost.pacemaker.Resource  the one that is active on the node
---@return roost.NodeFailures?
local function failures_on(plan, instances, node, here)
  local count, whole_count = failcounts.effective(plan, here or instances[1], node, {})
  local state, entry
  if here then
    state, entry = tolerated(plan, here, node)
  end
  entry = entry or last_failure(plan, instances, node, whole_count > 0)
  if not entry and whole_count <= 0 then
    return nil
  end
  local total = failcounts.of(here or instances[1], node)
  local time = entry and entry.time
  if not time and total then
    time = total.latest
  end
  return {
    node = node,
    state = state,
    count = whole_count > 0 and words.score(whole_count) or nil,
    has_expired = count < whole_count or plan.status.expired[entry] ~= nil or nil,
    last = entry and cite.response(plan, entry),
    time = date_of(plan, time),
  }
end

---@param plan roost.pacemaker.Plan
---@param instances roost.pacemaker.Resource[]  one primitive, or all its instances in an anonymous clone
---@return roost.NodeFailures[]
return function(plan, instances)
  local active, has_failed = {}, {}
  for _, instance in ipairs(instances) do
    for _, node in ipairs(instance.active) do
      active[node] = instance
    end
    for node in pairs(instance.status.last_failures or list.NONE) do
      has_failed[node] = true
    end
  end
  return list.map(plan.nodes, function(node)
    if active[node] or has_failed[node] or node.status.failures then
      return failures_on(plan, instances, node, active[node])
    end
  end)
end
