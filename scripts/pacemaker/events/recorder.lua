--- Writes operations into a node's history, under the ids that a cluster gives them.
local Draft = require("roost.pacemaker.events.draft")
local digests = require("roost.pacemaker.status.digests")
local list = require("roost.list")
local records = require("roost.cib.records")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local recorder = {}

---@class roost.Operation
---@field action string
---@field interval? integer  in milliseconds
---@field result? integer
---@field expected? integer
---@field time integer

--- As `crm_simulate` writes it.
local CONTROLLER = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

--- What a primitive's history is called. The instances of an anonymous clone share one name.
---@param primitive roost.pacemaker.Resource
---@return string
function recorder.name(primitive)
  if primitive.unique then
    return primitive.id
  end
  return primitive.name
end

--- An empty `lrm_resource`.
---@param primitive roost.pacemaker.Resource
---@param name string
---@return roost.Element
function recorder.blank(primitive, name)
  local agent = primitive.definition.element
  return { tag = "lrm_resource", id = name, class = agent.class, provider = agent.provider, type = agent.type }
end

--- Opens a node's `lrm_resources`.
---@param draft roost.Draft
---@param node roost.Place
---@return roost.Element
function recorder.section(draft, node)
  local lrm = draft:open(draft:state(node), "lrm")
  lrm.id = lrm.id or node.id
  return draft:open(lrm, "lrm_resources")
end

--- For each compact section: the position of each history by its name, and under "NAME:" all names like "NAME:0".
---@type table<roost.Compact, table<string, any>>
local indexes = setmetatable({}, { __mode = "k" })

---@param section roost.Element
---@return table<string, any>
local function index_of(section)
  local compact = section.compact
  if compact and not indexes[compact] then
    local index = {}
    for position, name in ipairs(compact:values("id")) do
      local stem = name:find(":", 1, true) and name:match("^.*:")
      index[name] = index[name] or position
      if stem then
        index[stem] = list.join(index[stem] or list.NONE, { name })
      end
    end
    indexes[compact] = index
  end
  return indexes[compact] or list.NONE
end

--- Opens the history with a name. A compact one is copied, and the copy hides it.
---@param draft roost.Draft
---@param section roost.Element
---@param primitive roost.pacemaker.Resource
---@param name string
---@return roost.Element
function recorder.open_named(draft, section, primitive, name)
  for i = 1, #section do
    if section[i].id == name then
      return draft:open_at(section, i)
    end
  end
  local position = index_of(section)[name]
  if position then
    table.insert(section, section.compact:child(position))
  else
    table.insert(section, recorder.blank(primitive, name))
  end
  draft.opened[section[#section]] = true
  return section[#section]
end

--- Opens an anonymous clone's histories that have an instance's number in their names, as old clusters wrote them.
---@param draft roost.Draft
---@param section roost.Element
---@param primitive roost.pacemaker.Resource
---@return roost.Element[]
function recorder.numbered(draft, section, primitive)
  local stem, found = primitive.name .. ":", {}
  if not primitive.unique then
    for _, name in ipairs(index_of(section)[stem] or list.NONE) do
      recorder.open_named(draft, section, primitive, name)
    end
    for i = 1, #section do
      if (section[i].id or ""):find(stem, 1, true) == 1 then
        table.insert(found, draft:open_at(section, i))
      end
    end
  end
  return found
end

---@param history roost.Element
---@return boolean
function recorder.seems_active(history)
  local newest, highest = nil, -math.huge
  for _, entry in ipairs(history) do
    local call = values.integer(entry["call-id"]) or -1
    if call == -1 then -- it is still pending
      newest, highest = entry, math.huge
    elseif call > highest then
      newest, highest = entry, call
    end
  end
  if not newest then
    return false
  end
  local has_stopped = newest.operation == "stop" and newest["rc-code"] == "0"
  local was_not_found = newest.operation == "monitor" and newest["rc-code"] == "7"
  return not (newest.interval == "0" and (has_stopped or was_not_found))
end

--- If a primitive is active on a node under a number, that history is its own.
---@param draft roost.Draft
---@param node roost.Place
---@param primitive roost.pacemaker.Resource
---@return roost.Element
local function open_own(draft, node, primitive)
  local section = recorder.section(draft, node)
  local active = list.filter(recorder.numbered(draft, section, primitive), recorder.seems_active)
  for _, history in ipairs(active) do
    if history.id == primitive.status.history_name then
      return history
    end
  end
  return active[1] or recorder.open_named(draft, section, primitive, recorder.name(primitive))
end

--- Opens a primitive's history on a node. Each entry gets the node's name, as it does when a controller reports it. Old
--- clusters left that out, and newer releases cannot tell that such an entry is older than one with the name.
---@param draft roost.Draft
---@param node roost.Place
---@param primitive roost.pacemaker.Resource
---@return roost.Element
function recorder.open(draft, node, primitive)
  local history = open_own(draft, node, primitive)
  if not draft.cluster.is_literal then
    for i, entry in ipairs(history) do
      if entry.on_node ~= node.name then
        draft:open_at(history, i).on_node = node.name
      end
    end
  end
  return history
end

--- A time at which an operation is the newest in a history, for the releases that go by time.
---@param history roost.Element
---@param earliest integer
---@return integer
function recorder.moment(history, earliest)
  for _, entry in ipairs(history) do
    earliest = math.max(earliest, (values.integer(entry["last-rc-change"]) or 0) + 1)
  end
  return earliest
end

--- A cluster keeps the last failure, the last operation that ran once, and each recurring one.
---@param name string
---@param record roost.cib.Record
---@return string[]
local function ids_for(name, record)
  local recurs, has_failed = record.interval > 0, record.result ~= record.expected
  if record.action:find("^migrate_") or (recurs and not has_failed) then
    return { records.key(name, record.action, record.interval) }
  elseif recurs then
    return { records.last_failure_id(name) }
  elseif has_failed then
    return { records.last_failure_id(name), records.last_id(name) }
  end
  return { records.last_id(name) }
end

--- Adds an operation to an open history, as its newest.
---@param history roost.Element
---@param node_name string?
---@param operation roost.Operation
---@return roost.Element[] entries
function recorder.add(history, node_name, operation)
  local call, positions = 1, {}
  for i, entry in ipairs(history) do
    call = math.max(call, (values.integer(entry["call-id"]) or 0) + 1)
    positions[entry.id or ""] = i
  end
  local record = {
    action = operation.action,
    interval = operation.interval or 0,
    node = node_name,
    call = call,
    status = records.STATUSES.done,
    result = operation.result or records.RESULTS.ok,
    expected = operation.expected or records.RESULTS.ok,
    time = operation.time,
  }
  local entries = {}
  for _, id in ipairs(ids_for(history.id, record)) do
    local position = positions[id] or #history + 1
    local changes = { tag = "lrm_rsc_op", id = id, line = false, ["exit-reason"] = false }
    history[position] = tree.with(history[position] or list.NONE, changes)
    records.write(history[position], history.id, record, { action = call, transition = -1, controller = CONTROLLER })
    table.insert(entries, history[position])
  end
  return entries
end

--- Removes the recurring operations from an open history, as a stop does. The record of a failure stays.
---@param history roost.Element
function recorder.end_recurring(history)
  local failure_id = records.last_failure_id(history.id)
  Draft.remove(history, function(entry)
    return (entry.interval or "0") ~= "0" and entry.id ~= failure_id
  end)
end

--- Records the success of the operations that a plan found under way. Each keeps its digests: an edit came too late.
--- A pending record would count as newer than all that is written after it.
---@param draft roost.Draft
---@param plan roost.pacemaker.Plan
---@param primitive? roost.pacemaker.Resource  by default, all
function recorder.conclude(draft, plan, primitive)
  for _, concluded in ipairs(plan.status.concluded) do
    if not primitive or concluded.resource == primitive then
      local section, success = recorder.section(draft, concluded.node), concluded.entry
      local history = recorder.open_named(draft, section, concluded.resource, concluded.name)
      for i, entry in ipairs(history) do
        if entry.id == success.element.id and entry["op-status"] == success.element["op-status"] then
          local record = tree.with(success, { node = concluded.node.name }) --[[@as roost.cib.Record]]
          local request = { action = success.call, transition = -1, controller = CONTROLLER }
          records.write(draft:open_at(history, i), history.id, record, request)
        end
      end
      if success.action == "stop" then
        recorder.end_recurring(history)
      end
    end
  end
end

--- Records in an open entry that it ran with the parameters of now. Pacemaker restarts what lacks that.
---@param entry roost.Element
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
function recorder.sign(entry, plan, primitive, node)
  local operation = { action = entry.operation, interval = values.integer(entry.interval) or 0 }
  local parameters = digests.parameters(plan, primitive, node, operation)
  if primitive.definition.is_connection and primitive.container and parameters.addr == "#uname" then
    local host = primitive.container.node or primitive.container.active[1]
    parameters.addr = host and host.name or parameters.addr
  end
  entry["op-digest"] = digests.of(plan, parameters)
  if entry["op-restart-digest"] then
    entry["op-restart-digest"] = digests.of(plan, parameters, entry["op-force-restart"])
  end
  entry["op-secure-digest"], entry["op-secure-params"] = nil, nil
end

return recorder
