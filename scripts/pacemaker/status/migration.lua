--- Live migrations. One leaves a `migrate_to` on the source and a `migrate_from` on the target, and may have been
--- cut short anywhere between them.
local effects = require("roost.pacemaker.status.effects")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local roles = require("roost.pacemaker.roles")
local under_way = require("roost.pacemaker.status.under_way")

local migration = {}

local PENDING, NOT_RUNNING, NO_RESULT_YET = -1, 7, 193
local CHANGES_STATE = { start = true, stop = true, migrate_to = true, migrate_from = true }
local NAMES_OTHER_END = { migrate_to = "migrate_target", migrate_from = "migrate_source" }

--- One end of a migration.
---@class roost.MigrationEnd
---@field on table<string, boolean>
---@field name string
---@field node? roost.pacemaker.Node
---@field entries roost.Entry[]
---@field other roost.MigrationEnd
local End = {}
End.__index = End

--- The entry for an action, if there is exactly one.
---@param action string
---@return roost.Entry?
function End:find(action)
  local key = NAMES_OTHER_END[action]
  local found = list.filter(self.entries, function(entry)
    return entry.action == action and (not key or entry.element[key] == self.other.name)
  end)
  if #found == 1 then
    return found[1]
  end
end

---@param entry roost.Entry?
---@return roost.Entry?
local function if_successful(entry)
  if entry and entry.status == 0 and entry.result == 0 then
    return entry
  end
end

--- The call id of a successful action, or 0.
---@param action string
---@return integer
function End:call_of(action)
  local entry = if_successful(self:find(action))
  return entry and entry.call or 0
end

--- Whether it has no successful stop, or only one from before an action.
---@param action string
---@return boolean
function End:has_not_stopped_since(action)
  return not if_successful(self:find("stop")) or self:call_of("stop") < self:call_of(action)
end

---@param entry roost.Entry
---@param reference roost.Entry
---@return boolean
function End:is_newer(entry, reference)
  return histories.compare(self.on, entry, reference, list.find(self.entries, reference) ~= nil) > 0
end

---@param reference roost.Entry
---@return boolean
function End:has_acted_since(reference)
  for _, entry in ipairs(self.entries) do
    if entry ~= reference and CHANGES_STATE[entry.action] and self:is_newer(entry, reference) then
      return true
    end
  end
  return false
end

--- Whether something newer than the migration says where the resource is.
---@param reference roost.Entry  this end's half of the migration, or else the other's
---@return boolean
function End:has_moved_on(reference)
  local monitor = self:find("monitor")
  return self:has_acted_since(reference)
    or (monitor ~= nil and monitor.status == 0 and monitor.result == NOT_RUNNING and self:is_newer(monitor, reference))
end

---@return boolean
function End:has_no_history()
  for _, entry in ipairs(self.entries) do
    if entry.result ~= NO_RESULT_YET or not self.on.cleaned_migration_target then
      return false
    end
  end
  return true
end

---@return boolean
function End:is_online()
  return self.node ~= nil and self.node.status.online
end

--- This node's end of the migration, if the entry names it properly.
---@param reading roost.Reading
---@param entry roost.Entry
---@return roost.MigrationEnd?
local function own_end(reading, entry)
  local plan = reading.plan
  local own, other = entry.element.migrate_source, entry.element.migrate_target
  if entry.action == "migrate_from" then
    own, other = other, own
  end
  local function end_at(name)
    local node = nodes.find(plan, name)
    local recorded = histories.entries(plan.config, plan.status.states[name], reading.resource.id)
    local entries = under_way.concluded(plan, node, recorded)
    return setmetatable({ on = plan.switches, name = name, node = node, entries = entries }, End)
  end
  if own and other and own:lower() == reading.node.name:lower() then
    local here, there = end_at(own), end_at(other)
    here.other, there.other = there, here
    return here
  end
end

---@param reading roost.Reading
---@param to roost.MigrationEnd
local function activate_at(reading, to)
  if to:is_online() then
    effects.activate(reading.plan, reading.resource, to.node)
  end
end

---@param resource roost.pacemaker.Resource
local function abandon(resource)
  effects.fail(resource)
  resource.status.may_migrate = false
end

--- After a successful `migrate_to`.
---@param reading roost.Reading
---@param entry roost.Entry
function migration.sent(reading, entry)
  local resource, on, source = reading.resource, reading.plan.switches, own_end(reading, entry)
  if not source then
    return
  end
  local target, arrival = source.other, source.other:find("migrate_from")
  local source_acted, target_moved_on, is_outdated
  if on.migrations_by_time then
    source_acted = source:has_acted_since(entry)
    target_moved_on = target:has_moved_on(arrival or entry)
    is_outdated = source_acted and (arrival ~= nil or target_moved_on)
  else
    is_outdated = source:call_of("stop") > entry.call
  end
  if is_outdated then
    return
  end
  reading.role = roles.STARTED
  local is_live = target:is_online() and not target_moved_on
  if if_successful(arrival) then
    reading.role = roles.STOPPED
    effects.note(resource, "dangling", reading.node)
  elseif arrival and arrival.status ~= PENDING then
    if is_live then
      activate_at(reading, target)
    elseif on.migrations_by_time then
      abandon(resource)
    end
  elseif on.cleaned_migration_target and target:is_online() and target:has_no_history() then
    return
  elseif is_live then
    activate_at(reading, target)
    if source:is_online() then
      resource.status.partial_source = source.node
      resource.status.partial_target = target.node
      resource.status.troubled = true
    end
  elseif not source_acted then
    abandon(resource)
  end
end

--- After a failed `migrate_to` or `migrate_from`: the resource may be running at the other end too.
---@param reading roost.Reading
---@param entry roost.Entry
function migration.failed(reading, entry)
  local here = own_end(reading, entry)
  if not here then
    return
  end
  reading.role = roles.STARTED
  local there = here.other
  local other_action = entry.action == "migrate_to" and "migrate_from" or "migrate_to"
  local other_half = if_successful(there:find(other_action))
  local may_run_there, needs_stop
  if reading.plan.switches.migrations_by_time then
    may_run_there = not there:has_no_history() and not there:has_moved_on(other_half or entry)
    needs_stop = not here:has_acted_since(entry)
  else
    may_run_there = there:has_not_stopped_since(other_action)
    needs_stop = not other_half
      and math.max(here:call_of("start"), here:call_of("stop"), here:call_of("migrate_from")) <= entry.call
  end
  if may_run_there then
    activate_at(reading, there)
  elseif needs_stop and entry.action == "migrate_to" then
    effects.note(reading.resource, "dangling", reading.node)
  end
end

return migration
