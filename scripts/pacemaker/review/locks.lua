--- Shutdown locks: what they hold, and what it takes for the node of one to return.
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")

local locks = {}

---@param result roost.pacemaker.Result
---@return roost.Lock[]
function locks.of(result)
  return list.map(result.resources, function(fate)
    local node = fate.resource.placement.lock_node
    return node and { fate = fate, node = node }
  end)
end

--- The id of a remote node's connection or of a guest's machine, if that is disabled.
---@param node roost.pacemaker.Node
---@return string?
local function switched_off(node)
  local connection = node.connection
  local resource = connection and (connection.container or connection)
  if resource and not resource.orphan and resource.definition.target_role == roles.STOPPED then
    return resource.id
  end
end

--- The events that bring a node back. What only the second side disables stays so: that is the edit's doing.
---@param node roost.pacemaker.Node
---@param original roost.pacemaker.Node  the same on the first side
---@return roost.Event[]
function locks.return_of(node, original)
  if node.status.online then
    return list.NONE
  end
  local events = { { node_up = node.name } }
  if node.connection and node.attributes.shutdown then
    table.insert(events, { attribute = "shutdown", node = node.name }) -- without a value, it is removed
  end
  local id = switched_off(node)
  if id and id == switched_off(original) then
    table.insert(events, { meta = "target-role", resource = id, value = "Started" })
  end
  return events
end

return locks
