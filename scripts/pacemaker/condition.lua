--- How a primitive stands on a node, where its history says more than the role that the scheduler goes by.
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local under_way = require("roost.pacemaker.status.under_way")

local condition = {}

local DONE = 0

--- What an agent answers of a resource that runs, and in which role.
local SAYS = { [0] = "active", [190] = "active", [8] = "promoted", [9] = "promoted", [191] = "promoted" }
local IS_DEGRADED = { [190] = true, [191] = true }

--- Whether the history of a node tells how things are there now.
---@param node roost.pacemaker.Node
---@return boolean
function condition.is_in_reach(node)
  return node.status.online and not (node.placement.unclean or node.placement.needs_reset)
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Entry[]  oldest first
function condition.history(plan, primitive, node)
  local name = primitive.unique and primitive.id or primitive.status.history_name or primitive.name
  return histories.entries(plan.config, node.status.state, name)
end

--- The newest operation that has a result.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Entry?
function condition.last_result(plan, primitive, node)
  return list.first(list.reversed(condition.history(plan, primitive, node)), under_way.is_result)
end

--- Whether an agent has said that its resource works, but may soon fail. The scheduler takes that for success.
---@param entry roost.Entry
---@return boolean
function condition.is_degraded(entry)
  return entry.status == DONE and entry.action == "monitor" and IS_DEGRADED[entry.result] == true
end

--- What the last result on a node shows of a primitive. The scheduler plays safe, and counts one as active that has
--- failed or was in a migration, though it may be dead, gone or never started.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return "active"|"promoted"|nil  nothing if it is not known to run there
function condition.shown(plan, primitive, node)
  local last = condition.is_in_reach(node) and condition.last_result(plan, primitive, node)
  if not last or last.status ~= DONE then
    return nil
  elseif last.result == 0 and (last.action == "stop" or last.action == "migrate_to") then
    return nil
  elseif last.result == 0 and last.action == "promote" then
    return "promoted"
  end
  return SAYS[last.result]
end

--- The operation that has begun to change a primitive, and has no result yet.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.UnderWay?
---@return roost.Entry?  as it will be
function condition.under_way(plan, primitive)
  if not primitive.status.pending_node then
    return nil
  end
  for _, concluded in ipairs(plan.status.concluded) do
    if concluded.resource == primitive and condition.is_in_reach(concluded.node) then
      return { action = under_way.CHANGES[concluded.entry.action], node = concluded.node }, concluded.entry
    end
  end
end

return condition
