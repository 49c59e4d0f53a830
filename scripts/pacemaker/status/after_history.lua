--- What follows once a resource's history on a node has been read: it is noted as running there or not, and the
--- `on-fail` of its failures is carried out.
local effects = require("roost.pacemaker.status.effects")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")

local after_history = {}

--- Notes that a node's history says whether the resource runs there.
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
function after_history.note_known(resource, node)
  node.status.known[resource] = true
  resource.status.probed = true
  if not resource.unique and resource.parent then
    after_history.note_known(resource.parent, node)
  end
end

--- A resource seems to run on a node that is offline, and only fencing can make sure that it does not.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
local function fence_offline_host(plan, resource, node)
  if nodes.container_of(node) then
    effects.fail(resource)
  elseif not plan.config.options.fencing then
    return
  elseif node.connection and not node.connection.status.failed then
    node.status.unseen = true
  end
  effects.schedule_fencing(plan, node, "seems-active", resource)
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
local function note_absence(plan, resource, node)
  if resource.status.history_name and resource.status.history_name:find(":", 1, true) then
    resource.status.history_name = nil
  elseif resource.status.required_stops then
    effects.leave_note(plan, "stopped", resource, node)
    resource.status.required_stops = list.filter(resource.status.required_stops, function(other)
      return other ~= node
    end)
  end
end

---@param reading roost.Reading
function after_history.apply(reading)
  local plan, resource, node = reading.plan, reading.resource, reading.node
  local status = resource.status
  local runs = reading.role > roles.STOPPED
  if reading.role ~= roles.UNKNOWN then
    after_history.note_known(resource, node)
  end
  if runs and not node.status.online and status.managed and not node.status.maintenance then
    fence_offline_host(plan, resource, node)
  end
  local on_fail = reading.on_fail
  local recovers = on_fail ~= "ignore" and not node.status.unclean -- on an unclean node, fencing is the recovery
  if recovers then
    require("roost.pacemaker.status.on_fail").carry_out(reading, runs)
  end
  if status.failed and resource.remote_node and resource.remote_node.status.unclean then
    resource.remote_node.status.unseen = false
  end
  if runs then
    effects.activate(plan, resource, node)
    if recovers then
      status.failed = true
      status.must_stop = status.must_stop or (on_fail ~= "demote" and on_fail ~= "block")
    end
    return
  end
  note_absence(plan, resource, node)
  local has_migrated_away = status.partial_source == node and reading.role == roles.STOPPED and resource.active[1]
  if has_migrated_away and plan.switches.migrations_by_time then
    reading.role = roles.STARTED
  end
end

return after_history
