--- The operation entries that record what a resource has done on a node.
local check = require("roost.description.check")
local checks = require("roost.cib.build.checks")
local core = require("roost.core")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")
local records = require("roost.cib.records")

local history = {}

local REQUEST = { action = 1, transition = 1, controller = "00000000-0000-0000-0000-000000000000" }

local OK, ERROR, NOT_RUNNING, PROMOTED, UNKNOWN = "0", "1", "7", "8", "193" -- results
local PENDING, DONE = "-1", "0" -- statuses

--- Seconds since 1970, given as such or as a date, which is in UTC unless it has an offset.
---@param value any
---@param path string
---@return string
function history.time(value, path)
  if type(value) == "number" then
    return check.count(value, path)
  end
  local text = check.text(value, path)
  local date, clock, zone = text:match("^(%d%d%d%d%-%d%d%-%d%d)[ T]?([%d:]*) ?(.*)$")
  local seconds
  if date then
    local whole_clock = clock .. ("00:00:00"):sub(#clock + 1)
    seconds = core.parse_time(date .. "T" .. whole_clock .. (zone == "" and "Z" or zone))
  end
  if not seconds then
    check.fail(path, ('expected seconds since 1970, or a date such as "2030-01-31 09:00:00Z", got "%s"'):format(text))
  end
  return tostring(seconds)
end

--- The result that an operation is taken to have expected.
---@param action string
---@param interval string  in milliseconds
---@param result string
---@return string
function history.expected(action, interval, result)
  if action == "monitor" and interval == "0" then
    return NOT_RUNNING
  elseif action == "monitor" and result == PROMOTED then
    return PROMOTED
  end
  return OK
end

---@param status string?
---@return string
local function default_result(status)
  if status == PENDING then
    return UNKNOWN
  elseif status and status ~= DONE then
    return ERROR
  end
  return OK
end

--- The entry for one operation. It has no id yet, unless one is given.
---@param record roost.description.Record  of the shape `keys.entry`
---@param resource string
---@param call integer  its place in the history
---@param node string
---@param scope roost.cib.Scope
---@return roost.Element
local function entry(record, resource, call, node, scope)
  local made = element.make("lrm_rsc_op", keys.entry, record, scope)
  local action = check.name(record[1], check.below(record.path, 1))
  local interval = checks.milliseconds(record.interval or "0")
  local result = record.result or default_result(record.status)
  local operation = {
    action = action,
    interval = interval,
    node = node,
    call = record.call or call,
    status = record.status or DONE,
    result = result,
    expected = record.expected or history.expected(action, tostring(interval), result),
    time = record.time and history.time(record.time, record.path .. ".time"),
  }
  if record.status == PENDING and not record.call then
    operation.call = -1
  end
  records.write(made, resource, operation, REQUEST)
  return element.extend(made, record)
end

--- A probe that finds its resource running has not failed, although it expected otherwise.
---@param made roost.Element  an `lrm_rsc_op`
---@return boolean
local function has_failed(made)
  if made["op-status"] ~= DONE then
    return made["op-status"] ~= PENDING
  end
  local result, expected = made["rc-code"], records.expected(made)
  if made.interval == "0" and expected == NOT_RUNNING and (result == OK or result == PROMOTED) then
    return false
  end
  return result ~= expected
end

--- Gives ids as a cluster does, which keeps the last failure, the last one-off operation and each recurring one.
---@param resource roost.Element  an `lrm_resource`
local function name_entries(resource)
  local taken = {}
  for _, made in ipairs(resource) do
    taken[made.id or ""] = true
  end
  for i = #resource, 1, -1 do
    local made = resource[i]
    if not made.id then
      local key = records.key(resource.id, made.operation, made.interval or 0)
      local id = key
      if has_failed(made) then
        id = records.last_failure_id(resource.id)
      elseif made.interval == "0" then
        id = records.last_id(resource.id)
      end
      if taken[id] then
        id = key .. "_" .. i
      end
      made.id = id
      taken[id] = true
    end
  end
end

--- Fills an `lrm_resource` with entries, oldest first.
---@param resource roost.Element
---@param entries (roost.description.Record|roost.Element)[]
---@param node string
---@param scope roost.cib.Scope
function history.fill(resource, entries, node, scope)
  for i, given in ipairs(entries) do
    if given.tag then
      resource[i] = given --[[@as roost.Element]]
    else
      resource[i] = entry(given --[[@as roost.description.Record]], resource.id, i, node, scope)
    end
  end
  name_entries(resource)
end

--- Checks an entry as a user gives it.
---@param value any
---@param path string
---@return roost.description.Record|roost.Element
function history.check(value, path)
  if raw.is(value) then
    return raw.element(value, path)
  end
  return check.record(keys.entry, type(value) == "string" and { value } or value, path)
end

return history
