--- Operations that have begun and have no result yet. A cluster cannot call one off, and plans again only when it has
--- ended, so it is read as a success. crm_simulate plans as if a stop, a demotion or a migration had not begun.
local list = require("roost.list")
local tree = require("roost.tree")

local under_way = {}

local PENDING, DONE, CANCELLED, OK = -1, 0, 1, 0

--- What each operation that changes a resource does to it.
under_way.CHANGES = {
  start = "start",
  stop = "stop",
  promote = "promote",
  demote = "demote",
  migrate_to = "migrate",
  migrate_from = "migrate",
}

--- An operation under way that has been read as a success.
---@class roost.Concluded
---@field resource roost.pacemaker.Resource
---@field node roost.pacemaker.Node
---@field name string  of its history
---@field entry roost.Entry  as it will be

--- Whether an entry is the result of an operation that shows how the resource stands.
---@param entry roost.Entry
---@return boolean
function under_way.is_result(entry)
  local tells = entry.action == "monitor" or under_way.CHANGES[entry.action] ~= nil
  return tells and entry.status ~= PENDING and entry.status ~= CANCELLED
end

--- The record of a pending operation can outlive the operation.
---@param entries roost.Entry[]
---@param pending roost.Entry
---@return boolean
local function is_stale(entries, pending)
  return list.any(entries, function(entry)
    if entry.is_failure_record and entry.key == pending.key then
      return (entry.time or 0) >= (pending.time or 0)
    end
    return under_way.is_result(entry) and pending.time and (entry.time or 0) > pending.time
  end)
end

--- The operation of a history that is changing the resource now.
---@param entries roost.Entry[]  oldest first
---@return roost.Entry?
local function awaited_in(entries)
  for i = #entries, 1, -1 do
    local entry = entries[i]
    if under_way.CHANGES[entry.action] then
      return entry.status == PENDING and not is_stale(entries, entry) and entry or nil
    end
  end
end

--- Entries are told apart by identity, so each history is concluded once.
---@type table<roost.Entry[], roost.Entry[]>
local conclusions = setmetatable({}, { __mode = "k" })

---@param entries roost.Entry[]
---@param awaited roost.Entry
---@return roost.Entry[]
local function with_success(entries, awaited)
  local concluded, call = {}, 1
  for _, entry in ipairs(entries) do
    call = math.max(call, entry.call + 1)
    if entry ~= awaited then
      table.insert(concluded, entry)
    end
  end
  table.insert(concluded, tree.with(awaited, { status = DONE, result = OK, expected = OK, call = call }))
  return concluded
end

--- A history as it will be once its operation under way has succeeded. On a node that is lost it never will.
---@param plan roost.pacemaker.Plan
---@param node? roost.pacemaker.Node
---@param entries roost.Entry[]
---@return roost.Entry[]
---@return roost.Entry? success  the last of them, if something is under way
function under_way.concluded(plan, node, entries)
  local is_in_reach = node and node.status.online and not (node.status.unclean or node.status.needs_reset)
  local awaited = is_in_reach and not plan.cluster.is_literal and awaited_in(entries)
  if not awaited then
    return entries
  end
  conclusions[entries] = conclusions[entries] or with_success(entries, awaited)
  return conclusions[entries], conclusions[entries][#entries]
end

--- The entries to read of a primitive's history on a node. It notes what is under way.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param history roost.History
---@return roost.Entry[]
function under_way.read(plan, resource, node, history)
  local entries, success = under_way.concluded(plan, node, history.entries)
  if success then
    table.insert(
      plan.status.concluded,
      { resource = resource, node = node, name = history.element.id, entry = success }
    )
    resource.status.pending_node = resource.status.pending_node or node
    node.status.occupants[resource.top] = true
    if success.action == "start" then
      resource.status.start_pending = true -- what follows it still has to wait for it
    end
  end
  return entries
end

return under_way
