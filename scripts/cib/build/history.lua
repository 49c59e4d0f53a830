--- The operation entries that record what a resource has done on a node.
local check = require("roost.description.check")
local checks = require("roost.cib.build.checks")
local element = require("roost.cib.build.element")
local keys = require("roost.cib.build.keys")
local raw = require("roost.cib.build.raw")

local history = {}

local TRANSITION = "1:1:%s:00000000-0000-0000-0000-000000000000"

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
  local seconds = date
    and require("roost.core").parse_time(
      date .. "T" .. clock .. ("00:00:00"):sub(#clock + 1) .. (zone == "" and "Z" or zone)
    )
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
  return action == "monitor" and (interval == "0" and "7" or result == "8" and "8") or "0"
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
  local interval, pending = checks.milliseconds(record.interval or "0"), record.status == "-1"
  local result = record.result or (pending and "193" or record.status and record.status ~= "0" and "1" or "0")
  local expected = record.expected or history.expected(action, tostring(interval), result)
  made.operation, made.interval, made.on_node = action, tostring(interval), node
  made.operation_key = ("%s_%s_%d"):format(resource, action, interval)
  made["rc-code"], made["op-status"] = result, record.status or "0"
  made["call-id"] = record.call or tostring(pending and -1 or call)
  made["transition-key"] = TRANSITION:format(expected)
  made["transition-magic"] = ("%s:%s;%s"):format(made["op-status"], result, made["transition-key"])
  made["last-rc-change"] = record.time and history.time(record.time, record.path .. ".time")
  return element.extend(made, record)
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
      local key = ("%s_%s_%s"):format(resource.id, made.operation, made.interval or 0)
      local expected = (made["transition-key"] or ""):match("^.-:.-:(.-):")
      local found = made.interval == "0" and expected == "7" and (made["rc-code"] == "0" or made["rc-code"] == "8")
      local failed = made["op-status"] ~= "-1"
        and (made["op-status"] ~= "0" or made["rc-code"] ~= expected and not found)
      local id = failed and resource.id .. "_last_failure_0" or made.interval == "0" and resource.id .. "_last_0" or key
      made.id = taken[id] and key .. "_" .. i or id
      taken[made.id] = true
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
    resource[i] = given.tag and given or entry(given, resource.id, i, node, scope)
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
