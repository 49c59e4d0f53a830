--- Whose history an `lrm_resource` is: a configured primitive's, an instance's, or that of an orphan.
local effects = require("roost.pacemaker.status.effects")
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local membership = require("roost.pacemaker.status.membership")
local nodes = require("roost.pacemaker.nodes")
local resources = require("roost.pacemaker.resources")
local rows = require("roost.pacemaker.rows")
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

local history_owners = {}

--- The first resource with this id or history name.
---@param plan roost.pacemaker.Plan
---@param name string
---@return roost.pacemaker.Resource?
function history_owners.named(plan, name)
  local resource = plan.by_id[name]
  if not resource or (resource.orphan and not resource.parent) then
    for _, holder in ipairs(plan.status.history_names[name] or list.NONE) do
      if holder.status.history_name == name then
        return holder
      end
    end
  end
  return resource
end

---@param plan roost.pacemaker.Plan
---@param element? roost.Element
local function count_orphan(plan, element)
  plan.status.orphans = plan.status.orphans + 1
  local size = plan.config.size + plan.status.orphans
  limits.check(plan.config, size, limits.resources, "resources and instances", element)
  limits.check(plan.config, size * #plan.space_nodes, limits.scores, "scores (nodes times resources)", element)
end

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
local function choose_instance(plan, model, node)
  local clone = model.top
  local member
  if model.parent ~= clone then
    member = list.find(model.parent.children, model)
  end
  local instance = available_instance(clone, member, node)
  -- One that needs no fencing is to be started elsewhere at once, so it must not be tied to a lost node.
  local is_lost = (not node.status.online or node.status.unclean) and not nodes.container_of(node)
  if not instance or (is_lost and not model.definition.needs_fencing and clone.definition.total ~= #plan.nodes) then
    count_orphan(plan)
    instance = resources.add_instance(plan, clone)
  end
  return instance.children[member] or instance
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param name string
local function give_history_name(plan, resource, name)
  local holders = plan.status.history_names[name] or {}
  holders[#holders + 1] = resource
  plan.status.history_names[name] = holders
  resource.status.history_name = name
  if name:find(":", 1, true) then -- a probe makes it forget such a name, so even a quiet history must be replayed
    resource.status.troubled = true
  end
end

--- The primitive that a history belongs to, or nothing if it is an orphan's.
---@param plan roost.pacemaker.Plan
---@param name string
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?
function history_owners.find(plan, name, node)
  local resource = plan.status.owner_of[name] or history_owners.named(plan, name) ---@type roost.pacemaker.Resource?
  if not resource then
    -- Not `plan:find`: an orphan that has the plain id must not hide the first instance.
    resource = plan.by_id[without_number(name) .. ":0"]
    if resource and resource.unique then
      return nil
    end
  end
  if not resource or resource.kind ~= "primitive" then
    return nil
  end
  local top = resource.top
  if resource.unique and top.unique and not resource.orphan then
    plan.status.owner_of[name] = resource
  elseif top.kind == "clone" and not top.unique then
    if not top.definition.bundled then
      resource = choose_instance(plan, resource, node)
    elseif node.replica and node.replica.instance.top == top then
      resource = node.replica.instance --[[@as roost.pacemaker.Resource]]
    else
      return nil
    end
  end
  if resource.id ~= name and resource.status.history_name ~= name then
    give_history_name(plan, resource, name)
  end
  return resource
end

--- Makes a primitive for a history whose resource is no longer configured.
---@param plan roost.pacemaker.Plan
---@param history roost.Element
---@return roost.pacemaker.Resource
function history_owners.adopt(plan, history)
  count_orphan(plan, history)
  local element = tree.with(tree.attributes(history), { tag = "primitive", line = history.line, template = false })
  local definition = require("roost.pacemaker.config.resources").define(plan.config, element)
  local orphan = resources.new(plan, definition --[[@as roost.Definition]])
  orphan.orphan = true
  orphan.status.troubled = true
  table.insert(plan.resources, orphan)
  if orphan.definition.is_connection then
    local node = plan.status.nodes_by_name[orphan.id:lower()]
    nodes.admit(plan, node)
    resources.connect(orphan, node)
    membership.presume(plan, node)
    node.status.shutting_down = true
  end
  if plan.config.options.stop_orphans then
    rows.ban_everywhere(plan, orphan, plan:cause("orphan", orphan))
  else
    effects.unmanage(orphan.status, "stop-orphan-resources")
  end
  return orphan
end

return history_owners
