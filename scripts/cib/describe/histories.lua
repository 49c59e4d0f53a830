--- Operation histories as a description has them: an uneventful one is just the state that it ends in.
local Reader = require("roost.cib.describe.reader")
local check = require("roost.description.check")
local history = require("roost.cib.build.history")
local keys = require("roost.cib.build.keys")
local list = require("roost.list")
local records = require("roost.cib.records")
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

local histories = {}

--- The one entry that stands for each ending. "found" is a resource that only a monitor has seen running.
histories.ENDINGS = {
  running = "start",
  promoted = "promote",
  unpromoted = "demote",
  stopped = { "monitor", result = "not running" },
  found = "monitor",
}

local AFTER = { start = "running", stop = "stopped", promote = "promoted", demote = "unpromoted" }
local SEEN = { ["0"] = "found", ["7"] = "stopped", ["8"] = "promoted" }
local NEEDED = { "id", "operation", "call-id", "rc-code", "op-status", "interval" }
local DIGESTS = { "op-digest", "op-restart-digest", "op-force-restart" }
local NOISE = { "crm-debug-origin", "exec-time", "queue-time", "last-run" }
--- These tell a masked password from a change, so they matter only where the other digests differ.
local PUBLIC_DIGEST = { "crm_feature_set", "op-secure-params", "op-secure-digest" }

---@param resource roost.Element  an `lrm_resource`
---@return roost.Element[]
local function entries_of(resource)
  local entries = {}
  for _, entry in ipairs(resource) do
    if entry.operation ~= "notify" then
      table.insert(entries, entry)
    end
  end
  return entries
end

--- Whether call ids alone give the order of the entries, and nothing is compared with another node's.
---@param resource roost.Element
---@return boolean
function histories.is_regular(resource)
  local entries = entries_of(resource)
  for _, entry in ipairs(entries) do
    for _, name in ipairs(NEEDED) do
      local is_number = name ~= "id" and name ~= "operation"
      if not entry[name] or (is_number and not entry[name]:find("^%d+$")) then
        return false
      end
    end
    if entry.operation:find("^migrate") or entry.on_node ~= entries[1].on_node then
      return false
    end
  end
  return true
end

--- How a regular history ends, if all in it went as expected.
---@param resource roost.Element
---@return string?
function histories.ending(resource)
  local entries, ending = entries_of(resource), nil
  table.sort(entries, function(a, b)
    return tonumber(a["call-id"]) < tonumber(b["call-id"])
  end)
  for i, entry in ipairs(entries) do
    local result, previous = entry["rc-code"], entries[i - 1] or {}
    local probe = entry.operation == "monitor" and entry.interval == "0" and records.expected(entry) == "7"
    local state
    if entry.operation == "monitor" then
      state = SEEN[result]
    elseif result == "0" then
      state = AFTER[entry.operation]
    end
    local ties = previous["call-id"] == entry["call-id"]
      and (previous.operation ~= entry.operation or previous["rc-code"] ~= result)
    if not state or ties or entry["op-status"] ~= "0" or not (probe or result == records.expected(entry)) then
      return nil
    end
    if state ~= "found" or ending == nil or ending == "stopped" then -- else the monitor only confirms what is known
      ending = state
    end
  end
  return ending
end

---@param codes table<string, integer>
---@param text string
---@return string|integer|boolean
local function word_for(codes, text)
  for word, code in pairs(codes) do
    if tostring(code) == text then
      return word
    end
  end
  return Reader.value(text)
end

---@param entry roost.Element
---@param resource string
---@return table
local function describe_entry(entry, resource)
  local interval, result, expected = Reader.value(entry.interval), entry["rc-code"], records.expected(entry)
  local described = { entry.operation, call = Reader.value(entry["call-id"]) }
  if interval ~= 0 then
    described.interval = entry.interval:find("000$") and entry.interval:sub(1, -4) .. "s" or interval .. "ms"
  end
  if entry["op-status"] ~= "0" then
    described.status = word_for(records.STATUSES, entry["op-status"])
  end
  if result ~= "0" or described.status then
    described.result = word_for(records.RESULTS, result)
  end
  if expected ~= history.expected(entry.operation, entry.interval, result) then
    described.expected = word_for(records.RESULTS, expected)
  end
  described.time = entry["last-rc-change"] and Reader.value(entry["last-rc-change"])

  local key, rest = entry.operation_key or entry.id, {}
  if key ~= ("%s_%s_%s"):format(resource, entry.operation, entry.interval) then
    rest.operation_key = key
  end
  if entry.id:find("_last_failure_0$") then
    for _, name in ipairs(DIGESTS) do
      rest[name] = entry[name]
    end
  end
  return Reader.finish(described, rest)
end

--- The entries of a regular history. They get their ids only where the usual ones would differ.
---@param reader roost.cib.Reader
---@param resource roost.Element
---@return table[]
function histories.entries(reader, resource)
  local entries, described, checked = entries_of(resource), {}, {}
  for i, entry in ipairs(entries) do
    described[i] = describe_entry(entry, resource.id)
    checked[i] = check.record(keys.entry, described[i], "")
  end
  local again = { id = resource.id }
  history.fill(again, checked, "", reader.scope)
  for i, entry in ipairs(entries) do
    if again[i].id ~= entry.id then
      for j in ipairs(entries) do
        described[j].id = entries[j].id
      end
    end
  end
  return described
end

--- The entries of any other history.
---@param reader roost.cib.Reader
---@param resource roost.Element
---@return table[]
function histories.raw_entries(reader, resource)
  local entries, left_out = {}, NOISE
  if not reader.outdated[without_number(resource.id)] then
    left_out = list.join(NOISE, PUBLIC_DIGEST)
  end
  for i, entry in ipairs(tree.children(resource, "lrm_rsc_op")) do
    entries[i] = reader:raw(entry)
    for _, name in ipairs(left_out) do
      entries[i][name] = nil
    end
  end
  return entries
end

return histories
