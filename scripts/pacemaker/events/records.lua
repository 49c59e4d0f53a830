--- Writes operations into a node's history, under the ids that a cluster gives them.
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local records = {}

---@class roost.Operation
---@field action string
---@field interval? integer  in milliseconds
---@field result? integer
---@field expected? integer
---@field time integer

local TRANSITION = "%d:-1:%d:xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

--- What a primitive's history is called. The instances of an anonymous clone share one name.
---@param primitive roost.pacemaker.Resource
---@return string
function records.name(primitive)
  return primitive.unique and primitive.id or primitive.name
end

--- An empty `lrm_resource`.
---@param primitive roost.pacemaker.Resource
---@param name string
---@return roost.Element
function records.blank(primitive, name)
  local agent = primitive.definition.element
  return { tag = "lrm_resource", id = name, class = agent.class, provider = agent.provider, type = agent.type }
end

--- Opens a node's `lrm_resources`.
---@param draft roost.Draft
---@param node roost.Place
---@return roost.Element
function records.section(draft, node)
  local lrm = draft:open(draft:state(node), "lrm")
  lrm.id = lrm.id or node.id
  return draft:open(lrm, "lrm_resources")
end

--- The position of each compact history, and under "NAME:" the names of those that add a number to NAME.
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

--- Opens the history with a name. One that is compact is laid over by a copy.
---@param draft roost.Draft
---@param section roost.Element
---@param primitive roost.pacemaker.Resource
---@param name string
---@return roost.Element
function records.open_named(draft, section, primitive, name)
  for i = 1, #section do
    if section[i].id == name then
      return draft:open_at(section, i)
    end
  end
  local position = index_of(section)[name]
  section[#section + 1] = position and section.compact:child(position) or records.blank(primitive, name)
  draft.opened[section[#section]] = true
  return section[#section]
end

--- Opens the histories that old clusters kept of an anonymous clone's instances, under their numbers at the time.
---@param draft roost.Draft
---@param section roost.Element
---@param primitive roost.pacemaker.Resource
---@return roost.Element[]
function records.numbered(draft, section, primitive)
  local stem, found = primitive.name .. ":", {}
  if not primitive.unique then
    for _, name in ipairs(index_of(section)[stem] or list.NONE) do
      records.open_named(draft, section, primitive, name)
    end
    for i = 1, #section do
      found[#found + 1] = (section[i].id or ""):find(stem, 1, true) == 1 and draft:open_at(section, i) or nil
    end
  end
  return found
end

---@param history roost.Element
---@return boolean?
local function seems_active(history)
  local newest, highest = nil, -math.huge
  for _, entry in ipairs(history) do
    local call = values.integer(entry["call-id"]) or -1
    if call == -1 or call > highest then
      newest, highest = entry, call == -1 and math.huge or call
    end
  end
  local result = newest and newest.interval == "0" and ("%s %s"):format(newest.operation, newest["rc-code"])
  return newest and result ~= "stop 0" and result ~= "monitor 7"
end

--- Opens a primitive's history on a node. If it is active there under a number, that is the one.
---@param draft roost.Draft
---@param node roost.Place
---@param primitive roost.pacemaker.Resource
---@return roost.Element
function records.open(draft, node, primitive)
  local section = records.section(draft, node)
  local active = list.filter(records.numbered(draft, section, primitive), seems_active)
  for _, history in ipairs(active) do
    if history.id == primitive.status.history_name then
      return history
    end
  end
  return active[1] or records.open_named(draft, section, primitive, records.name(primitive))
end

--- A time at which an operation is the newest in a history, for the releases that go by time.
---@param history roost.Element
---@param earliest integer
---@return integer
function records.moment(history, earliest)
  for _, entry in ipairs(history) do
    earliest = math.max(earliest, (values.integer(entry["last-rc-change"]) or 0) + 1)
  end
  return earliest
end

--- A cluster keeps the last failure, the last operation that ran once, and each recurring one.
---@param name string
---@param key string
---@param operation roost.Operation
---@return string[]
local function ids_for(name, key, operation)
  local recurs, last = (operation.interval or 0) > 0, name .. "_last_0"
  if operation.action:find("^migrate_") then
    return { key }
  elseif (operation.result or 0) == (operation.expected or 0) then
    return { recurs and key or last }
  end
  return { name .. "_last_failure_0", not recurs and last or nil }
end

--- Adds an operation to an open history, as its newest.
---@param history roost.Element
---@param node_name string?
---@param operation roost.Operation
function records.add(history, node_name, operation)
  local call, positions = 1, {}
  for i, entry in ipairs(history) do
    call, positions[entry.id or ""] = math.max(call, (values.integer(entry["call-id"]) or 0) + 1), i
  end
  local interval, result = operation.interval or 0, operation.result or 0
  local key = ("%s_%s_%d"):format(history.id, operation.action, interval)
  local transition = TRANSITION:format(call, operation.expected or 0)
  for _, id in ipairs(ids_for(history.id, key, operation)) do
    local position = positions[id] or #history + 1
    history[position] = tree.with(history[position] or list.NONE, {
      tag = "lrm_rsc_op",
      line = false,
      id = id,
      on_node = node_name,
      operation = operation.action,
      operation_key = key,
      interval = tostring(interval),
      ["call-id"] = tostring(call),
      ["op-status"] = "0",
      ["rc-code"] = tostring(result),
      ["exit-reason"] = false,
      ["transition-key"] = transition,
      ["transition-magic"] = ("0:%d;%s"):format(result, transition),
      ["last-rc-change"] = tostring(operation.time),
    })
  end
end

return records
