--- Replays the histories of one node, to find what runs there and what has failed.
local after_history = require("roost.pacemaker.status.after_history")
local histories = require("roost.pacemaker.status.histories")
local history_owners = require("roost.pacemaker.status.history_owners")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")
local results = require("roost.pacemaker.status.results")
local values = require("roost.pacemaker.values")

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
  after_history.apply(reading)
  local status, target = resource.status, resource.definition.target_role
  if target ~= UNKNOWN and (status.next_role == UNKNOWN or status.next_role > target) then
    status.next_role, status.stopped_by = target, nil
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
  local since, limit = values.integer(history.element["shutdown-lock"]) or 0, plan.config.options.shutdown_lock_limit
  if since ~= 0 and (limit == 0 or plan.config.now.seconds <= since + limit) then
    resource.status.lock_node = node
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
  if name ~= "" and (history.entries[1] or locks) then
    owner = owner
      or history_owners.find(plan, name, node)
      or history.entries[1] and history_owners.adopt(plan, history.element)
  end
  if owner and locks then
    read_lock(plan, owner, node, history)
  end
  if owner then
    read_history(plan, owner, node, history.entries)
  end
  return owner
end

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param state roost.Element
return function(plan, node, state)
  local config, owner_of, known, may_expire =
    plan.config, plan.status.owner_of, node.status.known, node.status.failures ~= nil
  local listing, orphans = histories.of(config, state), {}
  local names, quiet = listing.names, config.options.shutdown_lock and list.NONE or listing.quiet
  for i = 1, #names do
    local name = names[i]
    local owner = quiet[i] and (owner_of[name] or history_owners.find(plan, name, node)) or nil
    if not owner or owner.status.troubled or (may_expire and owner.definition.failure_timeout > 0) then
      owner = replay(plan, node, name, histories.at(config, listing, i), owner)
      orphans[#orphans + 1] = owner and owner.orphan and owner or nil
    elseif owner_of[name] then -- by far the commonest case: all that a probe adds is that the node knows the resource
      known[owner], owner.status.probed = true, true
    else
      after_history.note_known(owner, node)
    end
  end
  for _, orphan in ipairs(orphans) do
    resources.contain(plan, orphan, not orphan.container and plan.by_id[orphan.definition.element.container] or nil)
  end
end
