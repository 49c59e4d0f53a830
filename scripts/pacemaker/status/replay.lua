--- Replays the histories of one node, to find what runs there and what has failed.
local after_history = require("roost.pacemaker.status.after_history")
local histories = require("roost.pacemaker.status.histories")
local history_owners = require("roost.pacemaker.status.history_owners")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")
local results = require("roost.pacemaker.status.results")
local values = require("roost.cib.values")

local UNKNOWN = require("roost.pacemaker.roles").UNKNOWN

--- A resource ends with the highest role that any node gives it.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entries roost.Entry[]
local function read_history(plan, resource, node, entries)
  local reading = { plan = plan, resource = resource, node = node, role = UNKNOWN, on_fail = "ignore" }
  for i = 1, #entries do
    results.apply(reading, entries[i])
  end
  if entries[1] and node.status.online then
    local notes = plan.status.notes
    notes[#notes + 1] = { kind = "history", resource = resource, node = node, detail = entries }
  end
  after_history.apply(reading)
  local status, target = resource.status, resource.definition.target_role
  if target ~= UNKNOWN and (status.next_role == UNKNOWN or status.next_role > target) then
    status.next_role = target
    status.stopped_by = nil
  end
  if reading.role > status.role then
    status.role = reading.role
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param history roost.History
local function read_lock(plan, resource, node, history)
  local since = values.integer(history.element["shutdown-lock"]) or 0
  local limit = plan.config.options.shutdown_lock_limit
  if since ~= 0 and (limit == 0 or plan.config.now.seconds <= since + limit) then
    resource.status.lock_node = node
  elseif since ~= 0 then
    require("roost.pacemaker.status.effects").leave_note(plan, "lock", resource, node)
  end
end

--- A history without entries matters only for a shutdown lock, and never makes an orphan.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param name string
---@param history roost.History
---@param owner? roost.pacemaker.Resource  if that has been looked up already
---@return roost.pacemaker.Resource?
local function replay(plan, node, name, history, owner)
  local locks = plan.config.options.shutdown_lock
  if not owner and name ~= "" and (history.entries[1] or locks) then
    owner = history_owners.find(plan, name, node)
    if not owner and history.entries[1] then
      owner = require("roost.pacemaker.status.orphans").add_primitive(plan, history.element)
    end
  end
  if not owner then
    return nil
  end
  if locks then
    read_lock(plan, owner, node, history)
  end
  local entries = history.entries
  if history.has_pending then
    entries = require("roost.pacemaker.status.under_way").read(plan, owner, node, history)
  end
  read_history(plan, owner, node, entries)
  return owner
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param state roost.Element
return function(plan, node, state)
  local config, owner_of, known = plan.config, plan.status.owner_of, node.status.known
  local may_expire = node.status.failures ~= nil
  local listing = histories.of(config, state)
  local names, quiet = listing.names, listing.quiet
  if config.options.shutdown_lock then
    quiet = list.NONE -- any history may hold a lock
  elseif may_expire then -- a failure record may clear a fail count, even if it says only "not running"
    quiet = list.join(quiet, {})
    for _, position in ipairs(require("roost.pacemaker.status.history_facts").quiet_failures(listing)) do
      quiet[position] = false
    end
  end
  local orphans = {}
  for i = 1, #names do
    local name = names[i]
    local owner
    if quiet[i] then
      owner = owner_of[name] or history_owners.find(plan, name, node)
    end
    if not owner or owner.status.troubled or (may_expire and owner.definition.failure_timeout > 0) then
      owner = replay(plan, node, name, histories.at(config, listing, i), owner)
      if owner and owner.orphan then
        table.insert(orphans, owner)
      end
    elseif owner.unique then -- by far the commonest case, so `note_known` is written out
      known[owner] = true
      owner.status.probed = true
    else
      after_history.note_known(owner, node)
    end
  end
  for _, orphan in ipairs(orphans) do
    if not orphan.container then
      resources.contain(plan, orphan, plan.by_id[orphan.definition.element.container])
    end
  end
end
