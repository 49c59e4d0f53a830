--- Which instance of an anonymous clone a history belongs to.
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")

local anonymous_instances = {}

---@param instance roost.pacemaker.Resource
---@return roost.pacemaker.Node?
local function location_of(instance)
  if instance.kind == "primitive" then
    return instance.active[1] or instance.status.pending_node
  end
  for _, member in ipairs(instance.children) do
    local node = location_of(member)
    if node then
      return node
    end
  end
end

--- The first instance that is nowhere, and is not blocked. None becomes free again, so each search resumes the last.
---@param clone roost.pacemaker.Resource
---@return roost.pacemaker.Resource?
local function free_instance(clone)
  local instances = clone.children
  for i = (clone.status.taken or 0) + 1, #instances do
    local instance = instances[i]
    if not (location_of(instance) or instance.status.blocked) then
      return instance
    end
    clone.status.taken = i
  end
end

--- The instance of an anonymous clone that is to take a node's history: one that is on the node already, or else the
--- first that is nowhere. Nothing if the primitive is active on this node in each instance that is there.
---@param clone roost.pacemaker.Resource
---@param member? integer  the primitive's position, if the instances are groups
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?
local function available_instance(clone, member, node)
  if not node.status.occupants[clone] then
    return free_instance(clone)
  end
  local is_node_taken = false
  for _, instance in ipairs(clone.children) do
    if location_of(instance) == node then
      if not (instance.children[member] or instance).active[1] then
        return instance
      end
      is_node_taken = true
    end
  end
  if not is_node_taken then
    return free_instance(clone)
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
