--- What the status can do to a resource or a node: fail it, block it, fence it, make it active.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local effects = {}

--- Adds a node to one of a resource's lists, unless it is there.
---@param resource roost.pacemaker.Resource
---@param field "required_stops"|"required_demotes"|"dangling"
---@param node roost.pacemaker.Node
function effects.note(resource, field, node)
  local noted = resource.status[field] or list.NONE
  if not list.find(noted, node) then
    resource.status[field] = list.join(noted, { node })
  end
  resource.status.troubled = true
end

---@param resource roost.pacemaker.Resource
---@param stage? "status"|"placement"  whose record to write; by default the status's
function effects.fail(resource, stage)
  local record = resource[stage or "status"]
  record.failed = true
  record.must_stop = true
  if stage ~= "placement" then
    resource.status.troubled = true
  end
end

---@param record roost.pacemaker.ResourceStatus|roost.pacemaker.ResourcePlacement
---@param reason any
function effects.unmanage(record, reason)
  record.managed = false
  record.unmanaged_by = record.unmanaged_by or reason
end

---@param record roost.pacemaker.ResourceStatus|roost.pacemaker.ResourcePlacement
---@param reason any
function effects.block(record, reason)
  record.blocked = true
  record.managed = false
  record.unmanaged_by = reason
end

---@param resource roost.pacemaker.Resource
---@param reason any
function effects.keep_stopped(resource, reason)
  resource.status.next_role = roles.STOPPED
  resource.status.stopped_by = reason
  resource.status.troubled = true
end

--- The role of a resource that is known to run, but not how.
---@param resource roost.pacemaker.Resource
---@return integer
function effects.running_role(resource)
  return resource.top.definition.promotable and roles.UNPROMOTED or roles.STARTED
end

--- What a ban for an error applies to: the resource, or the whole clone if its instances are anonymous.
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource
function effects.family(resource)
  return resource.unique and resource or resource.top
end

--- Leaves a note for the graph of actions, with the state that the node has at this moment.
---@param plan roost.pacemaker.Plan
---@param kind string
---@param resource? roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param detail? any
---@return roost.Note
function effects.leave_note(plan, kind, resource, node, detail)
  local notes, status = plan.status.notes, node.status
  local note = {
    kind = kind,
    resource = resource,
    node = node,
    detail = detail,
    online = status.online,
    needs_reset = status.needs_reset,
  }
  notes[#notes + 1] = note
  return note
end

--- Schedules the fencing of a node. For a guest, that is to recover its container.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param reason any
---@param resource? roost.pacemaker.Resource  the one that has failed, or seems to run there
---@param stage? "status"|"placement"  whose records to write; by default the status's
function effects.schedule_fencing(plan, node, reason, resource, stage)
  stage = stage or "status"
  local record, connection, container = node[stage], node.connection, nodes.container_of(node)
  if container then
    if container[stage].managed and not container[stage].failed then
      effects.fail(container, stage)
      record.needs_reset = true
      record.unclean_by = reason
    end
  elseif connection and connection.orphan and connection.meta.container then
    effects.fail(connection, stage)
  else
    if node.definition.remote and (not connection or connection[stage].managed) then
      record.needs_reset = true
    end
    if not (record.unclean and record.unclean_by) or node.status.unseen then
      record.unclean_by = reason
    end
    record.unclean = true
    if stage == "status" then
      effects.leave_note(plan, "fencing", resource, node, reason).is_connected = connection
        and not connection.status.failed
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
function effects.require_stop(plan, resource, node)
  effects.leave_note(plan, "stop", resource, node)
  effects.note(resource, "required_stops", node)
  local is_offline = not (node.status.online or node.status.unclean)
  local is_idle_guest = nodes.container_of(node) and not node.status.needs_reset
  if resource.status.managed and is_offline and not is_idle_guest then
    effects.schedule_fencing(plan, node, "stop-required")
  end
end

---@param resource roost.pacemaker.Resource
---@return boolean
function effects.is_multiply_active(resource)
  if not resource.active[2] then
    return false
  elseif resource.definition.needs_fencing then
    return true
  end
  return #list.filter(resource.active, nodes.is_sound) > 1
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
local function apply_multiple_active(plan, resource)
  local parent = resource.parent
  if resource.definition.multiple_active == "stop_only" then
    rows.wipe(plan, resource, plan:cause("multiple-active", resource))
  elseif resource.definition.multiple_active == "block" then
    if parent and parent.kind ~= "clone" and parent.definition.multiple_active == "block" then
      for _, sibling in ipairs(parent.children) do
        effects.block(sibling.status, "multiple-active")
      end
    else
      effects.block(resource.status, "multiple-active")
    end
  end
end

---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
local function append_active(resource, node)
  if resource.active == list.NONE then
    resource.active = { node }
  else
    table.insert(resource.active, node)
  end
end

--- Notes that a resource, and all that it is in, runs on a node.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
function effects.activate(plan, resource, node)
  if list.find(resource.active, node) then
    return
  end
  append_active(resource, node)
  if resource.parent then
    node.status.occupants[resource.top] = true
  end
  if resource.kind == "primitive" then
    node.status.active[#node.status.active + 1] = resource
    if node.status.maintenance then
      effects.unmanage(resource.status, node)
    end
  end
  if not resource.status.managed then
    rows.add(plan, resource, node, INFINITY, plan:cause("unmanaged", resource))
    local ancestor = node.status.online and resource.parent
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
