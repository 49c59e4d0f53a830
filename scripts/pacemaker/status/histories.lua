--- The operation histories of a node, as far as they can be read without a plan.
--- They are nine tenths of a large CIB, and nearly all say only "probed, not running". Those are never unpacked.
local list = require("roost.list")
local nodes = require("roost.pacemaker.config.nodes")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local integer = values.integer

local histories = {}

--- One `lrm_rsc_op`.
---@class roost.Entry
---@field kind "operation"
---@field element roost.Element
---@field id string
---@field key string
---@field action string  empty if it has none
---@field interval integer  in milliseconds
---@field status? integer  the `op-status`
---@field result? integer  the `rc-code`
---@field expected integer
---@field call integer  -1 while it is pending
---@field time? integer
---@field is_probe boolean
---@field is_failure_record boolean

--- One `lrm_resource`.
---@class roost.History
---@field element roost.Element
---@field entries roost.Entry[]  oldest first
---@field has_pending? boolean

--- All the histories of one node.
---@class roost.Listing
---@field names string[]
---@field quiet boolean[]  whether each is just a probe that found nothing running
---@field connections string[]  the names of remote connections
---@field elements table<integer, roost.Element>  those that are not compact
---@field base? roost.Listing  of the compact ones alone, if there are others
---@field compact? roost.Compact
---@field read table<integer, roost.History>  the compact ones that have been unpacked
---@field agents? string[]
---@field positions? table<string, integer>

local UNREADABLE, PENDING, PENDING_CALL = -1, -1, -1
local LARGEST_INT, LARGEST_INTERVAL = (1 << 31) - 1, (1 << 32) - 1

--- Pacemaker takes a number that it cannot read, even an empty one, for -1. As a result that is a failure, and as a
--- status or a call id it means that the operation is pending.
---@param on table<string, boolean>
---@param text string?
---@return integer?
local function code_of(on, text)
  if text == "0" then
    return 0
  elseif not text then
    return nil
  end
  local number = tonumber(text:match("^%s*([+-]?%d+)"))
  if not number then
    return UNREADABLE
  elseif number >= -LARGEST_INT - 1 and number <= LARGEST_INT then
    return number --[[@as integer]]
  elseif on.huge_codes_are_unreadable then
    return UNREADABLE
  end
  return number > 0 and LARGEST_INT or -LARGEST_INT
end

--- An interval that cannot be read is 0, which makes a monitor a probe.
---@param on table<string, boolean>
---@param text string?
---@return integer
local function interval_of(on, text)
  local interval = text ~= "0" and integer(text)
  if not interval or interval < 0 or (interval > LARGEST_INTERVAL and not on.huge_codes_are_unreadable) then
    return 0
  end
  return interval
end

---@param on table<string, boolean>
---@param element roost.Element
---@return roost.Entry
local function entry_of(on, element)
  local id, interval = element.id or "", interval_of(on, element.interval)
  local status = code_of(on, element["op-status"])
  if status == UNREADABLE and on.skips_unreadable_status and integer(element["op-status"]) ~= status then
    status = nil
  end
  local call = code_of(on, element["call-id"])
  if not call or call < 0 then
    call = PENDING_CALL
  end
  return {
    kind = "operation",
    element = element,
    id = id,
    key = element.operation_key or id,
    action = element.operation or "",
    interval = interval,
    status = status,
    result = code_of(on, element["rc-code"]),
    expected = integer((element["transition-key"] or ""):match("^%-?%d+:%-?%d+:(%-?%d+):.")) or -1,
    call = call,
    time = integer(element["last-rc-change"]),
    is_probe = element.operation == "monitor" and interval == 0,
    is_failure_record = id:sub(-15) == "_last_failure_0",
  }
end

---@param entry roost.Entry
---@return number?
---@return string uuid
local function transition_of(entry)
  local number, uuid = (entry.element["transition-magic"] or ""):match("^%-?%d+:%-?%d+;%-?%d+:(%-?%d+):%-?%d+:(%S+)")
  if number == "-1" then
    return math.huge, uuid
  end
  return tonumber(number), uuid
end

---@param on table<string, boolean>
---@param a roost.Entry
---@param b roost.Entry
---@param same_history boolean
---@return boolean
local function on_same_node(on, a, b, same_history)
  local node_a, node_b = a.element.on_node, b.element.on_node
  if not on.entries_know_their_node then
    return true
  elseif node_a and node_b then
    return node_a:lower() == node_b:lower()
  elseif on.entries_need_their_node then
    return node_a == node_b
  end
  return same_history
end

--- Above 0 if `a` is newer than `b`, below 0 if it is older. This is not always transitive.
---@param on table<string, boolean>
---@param a roost.Entry
---@param b roost.Entry
---@param same_history boolean
---@return number
function histories.compare(on, a, b, same_history)
  local same_node = on_same_node(on, a, b, same_history)
  if (same_node and a.id == b.id) or (a.call == PENDING_CALL and b.call == PENDING_CALL) then
    return 0
  elseif a.call ~= PENDING_CALL and b.call ~= PENDING_CALL then
    if same_node and a.call ~= b.call then
      return a.call - b.call
    elseif a.time and b.time then
      return a.time - b.time
    end
    return 0
  end
  local number_a, uuid_a = transition_of(a)
  local number_b, uuid_b = transition_of(b)
  if not (number_a and number_b) then
    return 0
  elseif uuid_a ~= uuid_b or number_a == number_b then
    return a.call == PENDING_CALL and 1 or -1
  end
  return number_a - number_b
end

-- The attributes that decide whether a history is quiet, and whether it is a connection's.
local ENTRY_SHAPE = { "operation", "interval", "rc-code", "op-status" }
local HISTORY_SHAPE = { "type" }

---@param element roost.Element
---@return boolean
local function is_quiet(element)
  local only = #element == 1 and element[1]
  return only
    and only.tag == "lrm_rsc_op"
    and only.operation == "monitor"
    and only.interval == "0"
    and only["rc-code"] == "7"
    and only["op-status"] == "0"
end

---@param listing roost.Listing
---@param name string
---@return integer?
local function position_of(listing, name)
  if not listing.positions then
    listing.positions = {}
    for i = #listing.names, 1, -1 do
      listing.positions[listing.names[i]] = i
    end
  end
  return listing.positions[name]
end

---@param compact? roost.Compact
---@return roost.Listing
local function list_compact(compact)
  local listing = { names = {}, quiet = {}, connections = {}, elements = {}, compact = compact, read = {} }
  if compact then
    -- Only the first history of each shape is unpacked. To save a table, `quiet` begins as the position of that first
    -- one for each history, and is overwritten with the answers.
    local names, remote = compact:values("id"), {}
    local quiet = compact:shapes(HISTORY_SHAPE, ENTRY_SHAPE) ---@type any[]
    for i = 1, #names do
      local first = quiet[i]
      if first == i then
        local element = compact:child(i)
        quiet[i] = is_quiet(element)
        if element.type == "remote" then
          remote[i] = true
        end
      else
        quiet[i] = quiet[first]
      end
      if remote[first] then
        table.insert(listing.connections, names[i])
      end
    end
    listing.names, listing.quiet = names, quiet
  end
  return listing
end

--- The compact histories with the ordinary children laid over them, as `tree.expand` has it.
---@param base roost.Listing
---@param section roost.Element
---@return roost.Listing
local function overlay(base, section)
  local listing = {
    names = list.join(base.names, {}),
    quiet = list.join(base.quiet, {}),
    connections = list.join(base.connections, {}),
    elements = {},
    base = base,
    compact = base.compact,
    read = base.read,
  }
  for _, element in ipairs(section) do
    local name = element.id or ""
    local i = position_of(base, name) or #listing.names + 1
    listing.names[i] = name
    listing.quiet[i] = is_quiet(element)
    listing.elements[i] = element
    if nodes.is_connection(element) then
      table.insert(listing.connections, name)
    end
  end
  return listing
end

local NO_HISTORIES = list_compact()

---@param config roost.Config
---@param state roost.Element  a `node_state`
---@return roost.Listing
function histories.of(config, state)
  local section = tree.child(tree.child(state, "lrm"), "lrm_resources")
  if not section then
    return NO_HISTORIES
  end
  local memo = config.histories
  if not memo[section] then
    local listing = NO_HISTORIES
    if section.compact then
      listing = memo[section.compact] or list_compact(section.compact)
      memo[section.compact] = listing
    end
    if section[1] then
      listing = overlay(listing, section)
    end
    memo[section] = listing
  end
  return memo[section]
end

---@param on table<string, boolean>
---@param element roost.Element  an `lrm_resource`
---@return roost.History
local function history_of(on, element)
  local entries = {}
  local history = { element = element, entries = entries }
  for i = #element, 1, -1 do -- of entries that tie, the last in the document is applied first
    if element[i].tag == "lrm_rsc_op" then
      local entry = entry_of(on, element[i])
      entries[#entries + 1] = entry
      if entry.status == PENDING then
        history.has_pending = true
      end
    end
  end
  if entries[2] then
    list.sort(entries, function(a, b)
      return histories.compare(on, a, b, true)
    end)
  end
  return history
end

---@param config roost.Config
---@param listing roost.Listing
---@param position integer
---@return roost.History
function histories.at(config, listing, position)
  local element = listing.elements[position]
  if element then
    config.histories[element] = config.histories[element] or history_of(config.switches, element)
    return config.histories[element]
  end
  listing.read[position] = listing.read[position] or history_of(config.switches, listing.compact:child(position))
  return listing.read[position]
end

--- The entries under one name in a `node_state`, whether or not that node's history is ever read.
---@param config roost.Config
---@param state roost.Element?
---@param name string
---@return roost.Entry[]
function histories.entries(config, state, name)
  local listing = state and histories.of(config, state) or NO_HISTORIES
  local position = position_of(listing, name)
  if not position then
    return list.NONE
  end
  return histories.at(config, listing, position).entries
end

return histories
