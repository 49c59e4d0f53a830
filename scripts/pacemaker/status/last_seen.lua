--- Without fencing, the scheduler takes a lost node to run nothing. Its history still shows what ran there.
local RESULTS = require("roost.cib.records").RESULTS
local histories = require("roost.pacemaker.status.histories")

local last_seen = {}

--- The last entry of a node's history, if that leaves the resource running.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param name string  of a history
---@return roost.Entry?
---@return boolean? is_promoted
function last_seen.running(plan, node, name)
  local entries = histories.entries(plan.config, node.status.state, name)
  local last = entries[#entries]
  if not last or last.action == "stop" or last.action == "migrate_to" then
    return nil
  elseif last.result == RESULTS.ok then
    return last, last.action == "promote"
  elseif last.result == RESULTS.promoted then
    return last, true
  end
end

--- The lost node on which a resource ran. If it has lost one after another, that is the latest.
---@param plan roost.pacemaker.Plan
---@param name string  of a history
---@param promoted? boolean  only where it was promoted
---@return roost.pacemaker.Node?
function last_seen.node(plan, name, promoted)
  if plan.config.options.fencing then
    return nil
  end
  local found, latest = nil, -1
  for _, node in ipairs(plan.nodes) do
    if not node.status.online then
      local entry, is_promoted = last_seen.running(plan, node, name)
      if entry and (is_promoted or not promoted) and (entry.time or 0) > latest then
        found, latest = node, entry.time or 0
      end
    end
  end
  return found
end

return last_seen
