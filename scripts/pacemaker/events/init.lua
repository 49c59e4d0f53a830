--- What-if events. Each is an edit to the CIB, which is then planned like any other.
local Draft = require("roost.pacemaker.events.draft")
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")

local events = {}

--- A table with one key that says what happens, as in `{ ban = "db", node = "n1" }`, or the word "then".
---@alias roost.Event table<string, string|number|boolean>|"then"

local NEEDED, OPTIONAL = true, false

--- The events of one step happen at once, so they are applied in this order, whatever the order that they come in.
--- Each has its name, the module that applies it, and its other keys.
local KINDS = {
  { "quorum", "membership" },
  { "watchdog", "settings" },
  { "node_up", "membership" },
  { "node_down", "membership" },
  { "node_fail", "membership" },
  { "lose", "membership" },
  { "ticket_grant", "membership" },
  { "ticket_revoke", "membership" },
  { "ticket_standby", "membership" },
  { "ticket_activate", "membership" },
  { "cleanup", "failures", node = OPTIONAL },
  { "op_inject", "failures" },
  { "fail", "failures", node = OPTIONAL },
  { "unstandby", "settings" },
  { "standby", "settings" },
  { "maintenance", "settings" },
  { "attribute", "settings", node = NEEDED, value = OPTIONAL },
  { "capacity", "settings", node = NEEDED, value = OPTIONAL },
  { "option", "settings", value = OPTIONAL },
  { "meta", "settings", resource = NEEDED, value = OPTIONAL },
  { "disable", "settings" },
  { "without", "constraints" },
  { "clear", "constraints", node = OPTIONAL },
  { "move", "constraints", node = OPTIONAL, role = OPTIONAL },
  { "ban", "constraints", node = OPTIONAL, role = OPTIONAL },
  { "prefer", "constraints", node = NEEDED, score = NEEDED, role = OPTIONAL },
}

local DETAILS = { "node", "resource", "role", "score", "value" }
local NAMES = {}
for i, kind in ipairs(KINDS) do
  NAMES[i] = kind[1]
end

---@param value string|number|boolean
---@return string
local function text_of(value)
  local infinite = value == math.huge and "INFINITY" or value == -math.huge and "-INFINITY"
  return infinite or tostring(math.type(value) and math.tointeger(value) or value)
end

--- A copy with its values as text, and the position of its kind under `kind`.
---@param event any
---@return table
local function checked(event)
  if type(event) ~= "table" then
    fault.raise("usage", 'an event is "then", or a table such as { node_fail = "n1" }')
  end
  local keys, copy = {}, {}
  for key, value in pairs(event) do
    keys[#keys + 1], copy[tostring(key)] = tostring(key), type(value) ~= "table" and text_of(value) or ""
  end
  table.sort(keys)
  local names = list.filter(keys, function(key)
    return not list.find(DETAILS, key)
  end)
  for _, name in ipairs(names) do
    copy.kind = list.find(NAMES, name) or fault.raise("usage", fault.unknown("event", name, NAMES))
  end
  if #names ~= 1 or copy[names[1]] == "" then
    fault.raise("usage", ("an event names one thing that happens, unlike { %s }"):format(table.concat(keys, ", ")))
  end
  for _, detail in ipairs(DETAILS) do
    local rule = KINDS[copy.kind][detail]
    if (rule == NEEDED and not copy[detail]) or (rule == nil and copy[detail]) then
      fault.raise("usage", ("the event %s %s %s"):format(names[1], rule and "needs a" or "takes no", detail))
    end
  end
  return copy
end

---@param cluster roost.Cluster
---@param step table[]
---@param options roost.PlanOptions
---@param warnings string[]
---@return roost.Cluster
local function apply_step(cluster, step, options, warnings)
  local draft = Draft.new(cluster, options)
  list.sort(step, function(a, b)
    return a.kind - b.kind
  end)
  for _, event in ipairs(step) do
    local name, module = table.unpack(KINDS[event.kind])
    require("roost.pacemaker.events." .. module)[name](draft, event[name], event)
  end
  table.move(draft.warnings, 1, #draft.warnings, #warnings + 1, warnings)
  return draft:finish()
end

--- The cluster as it is just after `options.events`. At each "then" it first makes one transition.
---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Cluster
---@return string[] warnings
function events.apply(cluster, options)
  local step, warnings = {}, {}
  for _, event in ipairs(options.events or list.NONE) do
    if event == "then" then
      local unobserved = tree.with(options, { events = false, observer = false, journal = false })
      local result = apply_step(cluster, step, options, warnings):plan(unobserved):outcome()
      cluster, step = require("roost.pacemaker.events.next_status")(result), {}
    else
      step[#step + 1] = checked(event)
    end
  end
  return step[1] and apply_step(cluster, step, options, warnings) or cluster, warnings
end

return events
