--- The part `monitors`: whether the cluster would learn that a primitive has died, and would act on it.
local effects = require("roost.pacemaker.status.effects")
local implied_monitors = require("roost.pacemaker.implied_monitors")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local operations = require("roost.pacemaker.operations")
local recurring = require("roost.pacemaker.actions.recurring")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local monitors = {}

---@param primitive roost.pacemaker.Resource  that runs
---@return integer
local function role_of(primitive)
  if primitive.status.role == roles.PROMOTED then
    return roles.PROMOTED
  end
  return effects.running_role(primitive)
end

--- The intervals of the configured monitors that watch a primitive in its present role.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param role? integer  in place of that
---@return integer[]
function monitors.intervals(plan, primitive, role)
  role = role or role_of(primitive)
  return list.map(recurring.operations(plan, primitive.definition), function(operation)
    if operation.task == "monitor" and recurring.is_wanted(operation, role) then
      return operation.interval
    end
  end)
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param interval integer
---@return boolean
local function ignores_failure(plan, primitive, interval)
  local config, definition = plan.config, primitive.definition
  local operation = operations.definition(config, definition, "monitor", interval)
  local entry = { action = "monitor", interval = interval }
  local on_fail = operations.options(config, definition, entry, primitive.active[1], operation)["on-fail"] or ""
  return on_fail:lower() == "ignore" or on_fail:lower() == "nothing"
end

--- The interval of the monitor that finds a running primitive dead: the most frequent of those that are acted on, or
--- else of all.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return integer?
function monitors.finder(plan, primitive)
  local intervals = monitors.intervals(plan, primitive)
  if not intervals[2] then
    return intervals[1]
  end
  table.sort(intervals)
  return list.first(intervals, function(interval)
    return not ignores_failure(plan, primitive, interval)
  end) or intervals[1]
end

--- Whether two of its monitors have the same interval.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return boolean
function monitors.has_clash(plan, primitive)
  local intervals = list.map(operations.all(plan.config, primitive.definition), function(operation)
    local interval = values.duration(operation.interval)
    return operation.name == "monitor" and interval > 0 and interval
  end)
  return #list.distinct(intervals) < #intervals
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param role integer
---@return string
local function lack_of(plan, primitive, role)
  local has_any = list.any(operations.all(plan.config, primitive.definition), function(operation)
    return operation.name == "monitor"
  end)
  if not has_any then
    return "it has no monitor"
  elseif monitors.has_clash(plan, primitive) then
    return "two of its monitors have the same interval, and Pacemaker runs neither"
  elseif primitive.top.definition.promotable then
    return "none of its monitors runs in the role " .. roles.names[role]
  end
  return "none of its monitors runs while it is started"
end

---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return string?
local function own_flaw(plan, primitive)
  local intervals = monitors.intervals(plan, primitive)
  if implied_monitors.has(plan, primitive) then
    intervals = { implied_monitors.INTERVAL }
  elseif not intervals[1] then
    return lack_of(plan, primitive, role_of(primitive)) .. ", so its failure goes unnoticed"
  end
  for _, interval in ipairs(intervals) do
    if not ignores_failure(plan, primitive, interval) then
      return nil
    end
  end
  return "the failure that its monitor finds is ignored (on-fail=ignore)"
end

--- Maintenance cancels a primitive's monitors. One that is merely unmanaged keeps them.
---@param primitive roost.pacemaker.Resource
---@return string?
local function pause_of(primitive)
  local setting, node = primitive.definition.unmanaged_by, primitive.active[1]
  local who
  if setting == "maintenance-mode" then
    who = "the cluster"
  elseif setting == "maintenance" then
    who = "it"
  elseif node and node.status.maintenance then
    who = node.name
  end
  return who and ("no monitor runs while %s is in maintenance, so its failure goes unnoticed"):format(who)
end

--- Why the cluster would do nothing if a running primitive died. Nothing if it would react.
--- A fence device has no process that could die. A container is also watched by the monitors of what is in it.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param counts_maintenance? boolean  else only what lasts beyond it counts
---@return string?
function monitors.unnoticed(plan, primitive, counts_maintenance)
  local function why_unwatched(each)
    local flaw = not each.is_fence_device and own_flaw(plan, each)
    return flaw or (counts_maintenance and pause_of(each)) or nil
  end
  for _, filler in ipairs(primitive.fillers or list.NONE) do
    if filler.active[1] and not why_unwatched(filler) then
      return nil
    end
  end
  return why_unwatched(primitive)
end

monitors.machine_of = nodes.container_of

--- The roles that a primitive can run in, and that none of its monitors watches.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return integer[]
function monitors.unwatched_roles(plan, primitive)
  local possible = { effects.running_role(primitive) }
  if primitive.top.definition.promotable then
    table.insert(possible, roles.PROMOTED)
  end
  return list.filter(possible, function(role)
    return not monitors.intervals(plan, primitive, role)[1]
  end)
end

--- What a primitive's monitors leave unwatched, in any role that it can run in. It need not run now.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return string?
function monitors.lack(plan, primitive)
  if primitive.is_fence_device or implied_monitors.has(plan, primitive) then
    return nil
  end
  for _, filler in ipairs(primitive.fillers or list.NONE) do
    if not monitors.lack(plan, filler) then
      return nil
    end
  end
  local role = monitors.unwatched_roles(plan, primitive)[1]
  return role and lack_of(plan, primitive, role)
end

return monitors
