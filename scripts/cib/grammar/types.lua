--- The values that a schema takes in an attribute. It is stricter than the scheduler, which reads "yes" and "-inf".
local cib = require("roost.cib.schema")
local forms = require("roost.cib.grammar.forms")
local list = require("roost.list")

local types = {}

--- Some words, of which one came with a later schema.
---@param words string[]
---@param new_word string
---@param since string
---@return string[]
local function with_newcomer(words, new_word, since)
  return list.map(words, function(word)
    return word == new_word and word .. "@" .. since or word
  end)
end

--- The types that are one of a few words. An @ limits a word to some schemas, as in `elements.lua`.
---@type table<string, string[]>
local WORDS = {
  boolean = { "true", "false", "1", "0" },
  class = { "lsb", "systemd", "service", "stonith", "heartbeat", "upstart@-4.0", "nagios@-4.0" },
  comparison = { "eq", "ne", "lt", "lte", "gt", "gte", "defined", "not_defined" },
  node_type = { "member", "remote", "ping@-4.0", "normal@-3.0" },
  ["on-fail"] = with_newcomer(cib.attributes["on-fail"], "demote", "3.4"),
  permission = { "read", "write", "deny" },
  role = { "Started", "Stopped", "Promoted@3.7", "Unpromoted@3.7", "Master", "Slave" },
  value_type = with_newcomer(cib.VALUE_TYPES, "integer", "3.5"),
}
for _, word in ipairs({ "ocf", "in_range", "gt", "lt", "date_spec" }) do
  WORDS[word] = { word }
end
for _, name in ipairs({
  "action",
  "first-action",
  "then-action",
  "boolean-op",
  "kind",
  "loss-policy",
  "ordering",
  "resource-discovery",
  "value-source",
}) do
  WORDS[name] = cib.attributes[name]
end

---@class roost.cib.Shape
---@field wanted string
---@field [integer] string  patterns, one of which must match

local ID = { wanted = "an id: a letter or _, then letters, digits, _, - and .", "^[%a_\128-\255][%w_.\128-\255-]*$" }

--- The types that have a shape.
---@type table<string, roost.cib.Shape>
local SHAPES = {
  id = ID,
  ["id-ref"] = ID,
  reference = ID,
  count = { wanted = "an integer that is not negative", "^%+?%d+$" },
  integer = { wanted = "an integer", "^[+-]?%d+$" },
  level = { wanted = "an integer above 0", "^%+?0*[1-9]%d*$" },
  digit = { wanted = "an integer from 1 to 9", "^%+?0*[1-9]$" },
  ports = { wanted = "a range of ports", "^[%d-]+$" },
  devices = { wanted = "ids joined by commas, without spaces", "^[%w_.,-]+$" },
  score = { wanted = "an integer, INFINITY or -INFINITY", "^[+-]?%d+$", "^[+-]?INFINITY$" },
}

--- The types of a pair's name that take any but a few. By range of schemas: each `name`, or `name=value`.
---@type table<string, table<string, string[]>>
-- stylua: ignore
local RETIRED = {
  option = {
    ["3.0-4.0"] = {
      "default-resource-stickiness", "default_resource_stickiness", "is-managed-default", "is_managed_default",
      "default-action-timeout", "default_action_timeout", "default-migration-threshold", "default_migration_threshold",
      "default-resource-failure-stickiness", "default_resource_failure_stickiness", "expected-quorum-votes",
      "notification-agent", "notification-recipient", "no_quorum_policy", "stonith_enabled", "stonith_action",
      "startup_fencing", "symmetric_cluster", "stop_orphan_resources", "stop_orphan_actions", "remove_after_stop",
      "cluster_recheck_interval", "dc_deadtime", "election_timeout", "shutdown_escalation", "transition_idle_timeout",
      "cluster-infrastructure=heartbeat", "cluster-infrastructure=cman", "cluster-infrastructure=openais",
      "cluster-infrastructure=classic openais", "cluster-infrastructure=classic openais (with plugin)",
    },
    ["4.0"] = {
      "remove-after-stop", "crmd-transition-delay", "crmd-integration-timeout", "crmd-finalization-timeout",
      "stonith-action=poweroff",
    },
  },
  agent_setting = {
    ["3.0-4.0"] = { "isolation", "isolation-host", "isolation-instance", "isolation-wrapper" },
    ["4.0"] = { "restart-type" },
  },
  operation_setting = { ["3.0-4.0"] = { "requires" }, ["4.0"] = { "can_fail", "role_after_failure" } },
  operation_parameter = {
    ["3.0-3.1"] = {
      "on-fail", "timeout", "role", "enabled", "interval", "name", "start-delay", "interval-origin", "record-pending",
      "requires",
    },
  },
}

--- The setting of a pair, if the schema no longer takes it there.
---@param kind string  the type of its name
---@param nvpair roost.Element
---@param schema string
---@return string?  as the table above has it
function types.retired(kind, nvpair, schema)
  for limit, settings in pairs(RETIRED[kind] or list.NONE) do
    local position = list.find(settings, nvpair.name) or list.find(settings, nvpair.name .. "=" .. (nvpair.value or ""))
    if position and forms.is_within(limit, schema) then
      return settings[position]
    end
  end
end

---@param kind string
---@param schema string
---@return string[]?  nothing if the type is not one of words
function types.words(kind, schema)
  return WORDS[kind]
    and list.map(WORDS[kind], function(entry)
      local word, limit = entry:match("^([^@]*)@?(.*)")
      if forms.is_within(limit, schema) then
        return word
      end
    end)
end

--- What a value should have been. Nothing if it is of the type. A type that is not known here takes any text.
---@param kind string
---@param value string
---@param schema string
---@return string?
function types.wanted(kind, value, schema)
  local shape = SHAPES[kind]
  if not (shape or WORDS[kind]) then
    return nil
  elseif value:find("%s") then
    value = value:match("^%s*(.*%S)") or ""
  end
  if shape then
    for _, pattern in ipairs(shape) do
      if value:find(pattern) then
        return nil
      end
    end
    return shape.wanted
  end
  local words = assert(types.words(kind, schema))
  if not list.find(words, value) then
    return (words[2] and "one of " or "") .. table.concat(words, ", ")
  end
end

return types
