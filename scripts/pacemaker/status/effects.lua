--- What the status can do to a resource or a node: fail it, block it, fence it, make it active.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local effects = {}

--- Adds a node to one of a resource's lists, unless it is there.
---@param resource roost.Resource
---@param field "required_stops"|"required_demotes"|"dangling"
---@param node roost.Node
function effects.note(resource, field, node)
  local noted = resource[field] or list.NONE
  resource[field], resource.troubled = list.find(noted, node) and noted or list.join(noted, { node }), true
end

---@param resource roost.Resource
function effects.fail(resource)
  resource.failed, resource.must_stop, resource.troubled = true, true, true
end

---@param resource roost.Resource
---@param reason any
function effects.unmanage(resource, reason)
  resource.managed, resource.unmanaged_by = false, resource.unmanaged_by or reason
end

---@param resource roost.Resource
---@param reason any
function effects.block(resource, reason)
  resource.blocked, resource.managed, resource.unmanaged_by = true, false, reason
end

---@param resource roost.Resource
---@param reason any
function effects.keep_stopped(resource, reason)
  resource.next_role, resource.stopped_by, resource.troubled = roles.STOPPED, reason, true
end

--- The role of a resource that is known to run, but not how.
---@param resource roost.Resource
---@return integer
function effects.running_role(resource)
  return resource.top.promotable and roles.UNPROMOTED or roles.STARTED
end

--- What an error of the agent itself counts against: all instances of an anonymous clone are alike.
---@param resource roost.Resource
---@return roost.Resource
function effects.family(resource)
  return resource.unique and resource or resource.top
end

--- Schedules the fencing of a node. For a guest, that is to recover its container.
---@param node roost.Node
---@param reason any
function effects.schedule_fencing(node, reason)
  local connection, container = node.connection, nodes.container_of(node)
  if container then
    if container.managed and not container.failed then
      effects.fail(container)
      node.needs_reset, node.unclean_by = true, reason
    end
  elseif connection and connection.orphan and connection.meta.container then
    effects.fail(connection)
  else
    node.needs_reset = node.needs_reset or (node.remote and (not connection or connection.managed))
    node.unclean, node.unclean_by = true, node.unclean and not node.unseen and node.unclean_by or reason
  end
end

---@param resource roost.Resource
---@param node roost.Node
function effects.require_stop(resource, node)
  effects.note(resource, "required_stops", node)
  if resource.managed and not (node.online or node.unclean) and (node.needs_reset or not nodes.container_of(node)) then
    effects.schedule_fencing(node, "a resource must be stopped there, but it is offline")
  end
end

---@param resource roost.Resource
---@return boolean
function effects.is_multiply_active(resource)
  if not resource.active[2] or resource.needs_fencing then
    return resource.active[2] ~= nil
  end
  return #list.filter(resource.active, function(node)
    return node.online and not node.unclean
  end) > 1
end

---@param plan roost.Plan
---@param resource roost.Resource
local function apply_multiple_active(plan, resource)
  local parent = resource.parent
  if resource.multiple_active == "stop_only" then
    rows.wipe(plan, resource, plan:cause("multiple-active", resource))
  elseif resource.multiple_active == "block" then
    local together = parent and parent.kind ~= "clone" and parent.multiple_active == "block"
    for _, blocked in ipairs(together and parent and parent.children or { resource }) do
      effects.block(blocked, "multiple-active")
    end
  end
end

---@param resource roost.Resource
---@param node roost.Node
local function append_active(resource, node)
  if resource.active == list.NONE then
    resource.active = { node }
  else
    table.insert(resource.active, node)
  end
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
function effects.activate(plan, resource, node)
  if list.find(resource.active, node) then
    return
  end
  append_active(resource, node)
  if resource.kind == "primitive" then
    node.active[#node.active + 1] = resource
    if node.maintenance then
      effects.unmanage(resource, node)
    end
  end
  if not resource.managed then
    rows.add(plan, resource, node, INFINITY, plan:cause("unmanaged", resource))
    local ancestor = node.online and resource.parent
    while ancestor do
      append_active(ancestor, node) -- even if it is there already: the repeats count when instances are sorted
      ancestor = ancestor.parent
    end
    return
  end
  if resource.kind == "primitive" and effects.is_multiply_active(resource) then
    apply_multiple_active(plan, resource)
  end
  if resource.parent then
    effects.activate(plan, resource.parent, node)
  end
end

return effects
