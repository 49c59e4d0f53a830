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

local owners = {}

---@class (partial) roost.Plan
---@field history_names table<string, roost.Resource[]>  the instances that have been given each
---@field owner_of table<string, roost.Resource>  the owners found so far that are the same on every node
---@field orphans integer

--- The first resource with this id or history name.
---@param plan roost.Plan
---@param name string
---@return roost.Resource?
function owners.named(plan, name)
  local resource = plan.by_id[name]
  if not resource or (resource.orphan and not resource.parent) then
    for _, holder in ipairs(plan.history_names[name] or list.NONE) do
      if holder.history_name == name then
        return holder
      end
    end
  end
  return resource
end

---@param plan roost.Plan
---@param element? roost.Element
local function count_orphan(plan, element)
  plan.orphans = plan.orphans + 1
  local size = plan.config.size + plan.orphans
  limits.check(plan.config, size, limits.resources, "resources and instances", element)
  limits.check(plan.config, size * #plan.space_nodes, limits.scores, "scores (nodes times resources)", element)
end

---@param group roost.Resource
---@return roost.Node?
local function first_location(group)
  for _, member in ipairs(group.children) do
    local node = member.active[1] or member.pending_node
    if node then
      return node
    end
  end
end

--- Instances of an anonymous clone are dealt out to nodes as the histories come: the one that is on this node
--- already, else the first that is free, else a new orphan.
---@param plan roost.Plan
---@param model roost.Resource  the same primitive in any instance
---@param node roost.Node
---@return roost.Resource
local function choose_instance(plan, model, node)
  local clone, member = model.top, model.parent ~= model.top and list.find(model.parent.children, model)
  local instances, chosen, free = clone.children, nil, nil
  for i = 1, #instances do
    local instance = instances[i]
    local location = member and first_location(instance) or not member and (instance.active[1] or instance.pending_node)
    if location == node then
      chosen, free = member and instance.children[member] or instance, false
      if not chosen.active[1] then
        break
      end
      chosen = nil
    elseif not location and free == nil and not instance.blocked then
      free = instance
    end
  end
  chosen = chosen or free and (member and free.children[member] or free)
  -- One that needs no fencing is to be started elsewhere at once, so it must not be tied to a lost node.
  local is_lost = (not node.online or node.unclean) and not nodes.container_of(node)
  if not chosen or (is_lost and not chosen.needs_fencing and clone.total ~= #plan.nodes) then
    count_orphan(plan)
    local orphan = resources.add_instance(plan, clone)
    return member and orphan.children[member] or orphan
  end
  return chosen
end

--- The primitive that a history belongs to, or nothing if it is an orphan's.
---@param plan roost.Plan
---@param name string
---@param node roost.Node
---@return roost.Resource?
function owners.find(plan, name, node)
  local resource = plan.owner_of[name] or owners.named(plan, name) ---@type roost.Resource?
  if not resource then
    resource = plan.by_id[without_number(name) .. ":0"]
    resource = resource and not resource.unique and resource or nil
  end
  if not resource or resource.kind ~= "primitive" then
    return nil
  end
  local top = resource.top
  if resource.unique and top.unique and not resource.orphan then
    plan.owner_of[name] = resource
  elseif top.kind == "clone" and not top.unique then
    if top.bundled then
      resource = node.replica and node.replica.instance.top == top and node.replica.instance or nil
    else
      resource = choose_instance(plan, resource, node)
    end
  end
  if resource and resource.id ~= name and resource.history_name ~= name then
    resource.history_name, plan.history_names[name] = name, plan.history_names[name] or {}
    table.insert(plan.history_names[name], resource)
    resource.troubled = resource.troubled or name:find(":", 1, true) ~= nil -- a probe makes it forget such a name
  end
  return resource
end

--- Makes a primitive for a history whose resource is no longer configured.
---@param plan roost.Plan
---@param history roost.Element
---@return roost.Resource
function owners.adopt(plan, history)
  count_orphan(plan, history)
  local element = tree.with(tree.attributes(history), { tag = "primitive", line = history.line, template = false })
  local definition = require("roost.pacemaker.config.resources").define(plan.config, element)
  local orphan = resources.new(plan, definition --[[@as roost.Definition]])
  orphan.orphan, orphan.troubled = true, true
  table.insert(plan.resources, orphan)
  if orphan.is_connection then
    local node = plan.nodes_by_name[orphan.id:lower()]
    nodes.admit(plan, node)
    resources.connect(orphan, node)
    membership.presume(plan, node)
    node.shutting_down = true
  end
  if plan.config.options.stop_orphans then
    rows.ban_everywhere(plan, orphan, plan:cause("orphan", orphan))
  else
    effects.unmanage(orphan, "stop-orphan-resources")
  end
  return orphan
end

return owners
