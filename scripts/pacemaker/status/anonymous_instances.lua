--- Which instance of an anonymous clone a history belongs to.
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")

local anonymous_instances = {}

---@param group roost.pacemaker.Resource
---@return roost.pacemaker.Node?
local function first_location(group)
  for _, member in ipairs(group.children) do
    local node = member.active[1] or member.status.pending_node
    if node then
      return node
    end
  end
end

--- The instance of an anonymous clone that is to take a node's history: one that is on the node already, or else the
--- first that is nowhere. Nothing if the primitive is active on this node in each instance that is there.
---@param clone roost.pacemaker.Resource
---@param member? integer  the primitive's position, if the instances are groups
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?
local function available_instance(clone, member, node)
  local instances = clone.children
  local free, is_node_taken
  for i = 1, #instances do
    local instance = instances[i]
    local location
    if member then
      location = first_location(instance)
    else
      location = instance.active[1] or instance.status.pending_node
    end
    if location == node then
      if not (instance.children[member] or instance).active[1] then
        return instance
      end
      is_node_taken = true
    elseif not location and not free and not instance.status.blocked then
      free = instance
    end
  end
  if not is_node_taken then
    return free
  end
end

--- Instances of an anonymous clone are dealt out to nodes as the histories come. If none is left, an orphan is made.
---@param plan roost.pacemaker.Plan
---@param model roost.pacemaker.Resource  the same primitive in any instance
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource
function anonymous_instances.choose(plan, model, node)
  local clone = model.top
  local member
  if model.parent ~= clone then
    member = list.find(model.parent.children, model)
  end
  local instance = available_instance(clone, member, node)
  -- One that needs no fencing is to be started elsewhere at once, so it must not be tied to a lost node.
  local is_lost = (not node.status.online or node.status.unclean) and not nodes.container_of(node)
  if not instance or (is_lost and not model.definition.needs_fencing and clone.definition.total ~= #plan.nodes) then
    instance = require("roost.pacemaker.status.orphans").add_instance(plan, clone)
  end
  return instance.children[member] or instance
end

return anonymous_instances
