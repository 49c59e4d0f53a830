--- When a recorded failure no longer counts: it is too old, or the resource's parameters have changed since.
local effects = require("roost.pacemaker.status.effects")
local failcounts = require("roost.pacemaker.status.failcounts")

local expiry = {}

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param entry roost.Entry
---@return boolean
function expiry.is_old(plan, resource, entry)
  if resource.definition.failure_timeout == 0 or not entry.time then
    return false
  end
  local awaits_fencing = resource.definition.reconnect_interval
    and entry.action == "monitor"
    and entry.interval > 0
    and plan.config.options.fencing
    and resource.remote_node
    and not resource.remote_node.status.was_fenced
  return not awaits_fencing and plan.config.now.seconds >= entry.time + resource.definition.failure_timeout
end

--- The results with which a probe still says where the resource is, however old it is.
local INFORMATIVE = { [0] = true, [7] = true, [8] = true, [190] = true, [191] = true }

--- Whether an entry has expired. It also notes if the fail count on this node is about to be cleared.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param result integer
---@return boolean
function expiry.check(plan, resource, node, entry, result)
  local expired, is_cleared = false, false
  if failcounts.timeout(resource, plan.status.lasting_failures) > 0 and entry.time then
    local old = expiry.is_old(plan, resource, entry)
    local effective, raw = failcounts.effective(plan, resource, node, plan.status.lasting_failures, entry)
    expired = old and effective == 0
    is_cleared = expired and (raw ~= 0 or (entry.is_failure_record and resource.definition.reconnect_interval ~= nil))
  end
  if not expired and entry.is_failure_record and (entry.action == "start" or entry.action == "monitor") then
    effects.leave_note(plan, "comparison", resource, node, entry)
    is_cleared = require("roost.pacemaker.status.masking").is_failure_outdated(plan, resource, node, entry)
  end
  if is_cleared then
    effects.leave_note(plan, "clearing", resource, node, expired and "expired" or "changed")
    resource.status.clearing = resource.status.clearing or {}
    resource.status.clearing[node] = resource.status.clearing[node] or (expired and "expired" or "changed")
  end
  return expired and not (entry.is_probe and INFORMATIVE[result])
end

return expiry
