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

--- Instances of an anonymous clone are dealt out to nodes as the histories come: the one that is on this node
--- already, else the first that is free, else a new orphan.
---@param plan roost.pacemaker.Plan
---@param model roost.pacemaker.Resource  the same primitive in any instance
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource
local function choose_instance(plan, model, node)
  local clone, member = model.top, model.parent ~= model.top and list.find(model.parent.children, model)
  local instances, chosen, free = clone.children, nil, nil
  for i = 1, #instances do
    local instance = instances[i]
    local location = member and first_location(instance)
      or not member and (instance.active[1] or instance.status.pending_node)
    if location == node then
      chosen, free = member and instance.children[member] or instance, false
      if not chosen.active[1] then
        break
      end
      chosen = nil
    elseif not location and free == nil and not instance.status.blocked then
      free = instance
    end
  end
  chosen = chosen or free and (member and free.children[member] or free)
  -- One that needs no fencing is to be started elsewhere at once, so it must not be tied to a lost node.
  local is_lost = (not node.status.online or node.status.unclean) and not nodes.container_of(node)
  if not chosen or (is_lost and not chosen.definition.needs_fencing and clone.definition.total ~= #plan.nodes) then
    count_orphan(plan)
    local orphan = resources.add_instance(plan, clone)
    return member and orphan.children[member] or orphan
  end
  return chosen
end

--- The primitive that a history belongs to, or nothing if it is an orphan's.
---@param plan roost.pacemaker.Plan
---@param name string
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?
function history_owners.find(plan, name, node)
  local resource = plan.status.owner_of[name] or history_owners.named(plan, name) ---@type roost.pacemaker.Resource?
  if not resource then
    resource = plan.by_id[without_number(name) .. ":0"]
    resource = resource and not resource.unique and resource or nil
  end
  if not resource or resource.kind ~= "primitive" then
    return nil
  end
  local top = resource.top
  if resource.unique and top.unique and not resource.orphan then
    plan.status.owner_of[name] = resource
  elseif top.kind == "clone" and not top.unique then
    if top.definition.bundled then
      resource = node.replica and node.replica.instance.top == top and node.replica.instance or nil
    else
      resource = choose_instance(plan, resource, node)
    end
  end
  if resource and resource.id ~= name and resource.status.history_name ~= name then
    resource.status.history_name, plan.status.history_names[name] = name, plan.status.history_names[name] or {}
    table.insert(plan.status.history_names[name], resource)
    if name:find(":", 1, true) then -- a probe makes it forget such a name
      resource.status.troubled = true
    end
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
  orphan.orphan, orphan.status.troubled = true, true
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
