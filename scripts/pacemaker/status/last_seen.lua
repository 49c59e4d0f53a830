--- Without fencing, the scheduler takes a lost node to run nothing. Its history still shows what ran there.
local RESULTS = require("roost.cib.records").RESULTS
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")

---@param plan roost.pacemaker.Plan
---@param name string  of a history
---@param promoted? boolean  only where it was promoted
---@return roost.pacemaker.Node?  a lost node on which it ran
return function(plan, name, promoted)
  if plan.config.options.fencing then
    return nil
  end
  return list.first(plan.nodes, function(node)
    if node.status.online then
      return false
    end
    local entries = histories.entries(plan.config, node.status.state, name)
    local last = entries[#entries]
    if not last or last.action == "stop" or last.action == "migrate_to" then
      return false
    elseif last.result == RESULTS.ok then
      return last.action == "promote" or not promoted
    end
    return last.result == RESULTS.promoted
  end)
end
