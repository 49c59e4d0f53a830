--- The record of an operation, an `lrm_rsc_op`: its codes, its ids and its attributes.
local records = {}

records.RESULTS = {
  ok = 0,
  error = 1,
  invalid = 2,
  unimplemented = 3,
  ["no permission"] = 4,
  ["not installed"] = 5,
  ["not configured"] = 6,
  ["not running"] = 7,
  promoted = 8,
  ["failed promoted"] = 9,
}
records.STATUSES = { pending = -1, done = 0, cancelled = 1, timeout = 2, ["not supported"] = 3, error = 4 }

---@class roost.cib.Record
---@field action string
---@field interval integer  in milliseconds
---@field call integer|string
---@field status integer|string
---@field result integer|string
---@field expected integer|string  the result
---@field node? string
---@field time? integer|string

--- What asked for an operation: an action of a controller's transition.
---@alias roost.cib.Request { action: integer, transition: integer, controller: string }

--- What an operation is called. It is also the id of the record of one that recurs.
---@param resource string
---@param action string
---@param interval integer|string
---@return string
function records.key(resource, action, interval)
  return ("%s_%s_%s"):format(resource, action, interval)
end

--- The id of the last operation that ran once.
---@param resource string
---@return string
function records.last_id(resource)
  return resource .. "_last_0"
end

---@param resource string
---@return string
function records.last_failure_id(resource)
  return resource .. "_last_failure_0"
end

--- Writes an operation into an `lrm_rsc_op`, all but its id.
---@param entry roost.Element
---@param resource string
---@param record roost.cib.Record
---@param request roost.cib.Request
function records.write(entry, resource, record, request)
  local transition = ("%d:%d:%s:%s"):format(request.action, request.transition, record.expected, request.controller)
  entry.operation = record.action
  entry.operation_key = records.key(resource, record.action, record.interval)
  entry.interval = tostring(record.interval)
  entry.on_node = record.node or entry.on_node
  entry["call-id"] = tostring(record.call)
  entry["op-status"] = tostring(record.status)
  entry["rc-code"] = tostring(record.result)
  entry["transition-key"] = transition
  entry["transition-magic"] = ("%s:%s;%s"):format(record.status, record.result, transition)
  entry["last-rc-change"] = record.time and tostring(record.time)
end

--- The result that was expected of an operation, or "-1" if its record does not say.
---@param entry roost.Element
---@return string
function records.expected(entry)
  return (entry["transition-key"] or ""):match("^%-?%d+:%-?%d+:(%-?%d+):.") or "-1"
end

return records
