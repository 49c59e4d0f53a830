--- The safeguards that one plan has and another lacks. That sets off no action, and shows only when something fails.
local explain_nodes = require("roost.pacemaker.explain.nodes")
local fencers = require("roost.pacemaker.fencers")
local list = require("roost.list")
local words = require("roost.words")

local safeguards = {}

--- With fencing on and no device, the cluster gives up on all resources, though nothing asks it to.
---@param plan roost.pacemaker.Plan
---@return string?
function safeguards.standstill(plan)
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.placement.unmanaged_by == "stonith-enabled" then
      return ("the cluster starts, stops and recovers nothing (%s)"):format(explain_nodes.no_fencing(plan))
    end
  end
end

--- The nodes that another may have to fence by a device.
---@param plan roost.pacemaker.Plan
---@return roost.pacemaker.Node[]
local function targets_of(plan)
  local targets = list.filter(plan.nodes, fencers.needs_device)
  local members = list.filter(targets, function(node)
    return not node.definition.remote
  end)
  return list.filter(targets, function(node)
    return members[2] or node.definition.remote
  end)
end

--- Both plans have fencing on. All other nodes are taken as up, since it is the configurations that are compared.
---@param earlier roost.pacemaker.Plan
---@param plan roost.pacemaker.Plan
---@return string?
local function lost_fencing(earlier, plan)
  local old_nodes, reason = {}, nil
  for _, node in ipairs(targets_of(earlier)) do
    old_nodes[node.name:lower()] = node
  end
  local unfenceable = list.filter(targets_of(plan), function(node)
    local old = old_nodes[node.name:lower()]
    local obstacle = old and fencers.obstacle(plan, node, true)
    if obstacle and not fencers.obstacle(earlier, old, true) then
      reason = reason or fencers.text(obstacle, node)
      return true
    end
  end)
  return reason and ("leaves no way to fence %s: %s"):format(words.names(unfenceable), reason)
end

---@param earlier roost.pacemaker.Plan
---@param plan roost.pacemaker.Plan
---@return string[]
function safeguards.weakenings(earlier, plan)
  local was, is, found = earlier.config.options, plan.config.options, {}
  if was.fencing and not is.fencing then
    table.insert(found, "switches off fencing, so what a lost node still runs can be started a second time")
  elseif was.fencing and was.startup_fencing and not is.startup_fencing then
    table.insert(found, "switches off startup fencing, so what an unseen node runs can be started a second time")
  end
  if was.fencing and is.fencing and not safeguards.standstill(plan) then -- that says more
    list.append(found, { lost_fencing(earlier, plan) })
  end
  if is.quorum_policy == "ignore" and was.quorum_policy ~= "ignore" then
    table.insert(found, "has the cluster ignore quorum, so each side of a split tries to run everything")
  end
  return found
end

return safeguards
