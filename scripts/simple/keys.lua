--- Refuses a description with a key that bears on placement and that this profile does not heed.
local core = require("roost.core")
local roost = require("roost")

local keys = {}

local NONE = {}

---@param names string
---@return table<string, true>
local function set_of(names)
  local set = {}
  for name in names:gmatch("%S+") do
    set[name] = true
  end
  return set
end

--- The keys that cannot bear on where anything runs.
local HARMLESS = {
  cluster = set_of("options operation_defaults release schema feature_set status dc now"),
  resource = set_of("agent params monitor operations stopped probed"),
  node = {},
}

--- The options that may be given, each with the values that this profile heeds.
local OPTIONS = {
  cluster_name = true,
  placement_strategy = set_of("default utilization minimal balanced"),
  stonith_enabled = set_of("false"),
  symmetric_cluster = set_of("true"),
  maintenance_mode = set_of("false"),
}

---@param text string
---@return boolean
local function is_boolean(text)
  return core.parse_boolean(text) ~= nil
end

---@param text string
---@return boolean
local function is_false(text)
  return core.parse_boolean(text) == false
end

---@param text string
---@return boolean
local function is_stop_start(text)
  return text == "stop_start"
end

---@return boolean
local function never()
  return false
end

--- The names in `meta` that are no labels, and that no key of this profile stands for, each with a test of the value.
local META = {
  { "maintenance", is_boolean },
  { "multiple-active", is_stop_start },
  { "migration-threshold", never },
  { "failure-timeout", never },
  { "clone-min", never },
  { "promoted-max", never },
  { "promoted-node-max", never },
  { "master-max", never },
  { "master-node-max", never },
  { "remote-node", never },
}

--- The settings that are not heeded with every value: the key, its name in `meta`, and a test of the value.
local SETTINGS = {
  { "promotable", "promotable", is_false },
  { "unique", "globally-unique", is_false },
  { "collocated", "collocated", core.parse_boolean },
  { "managed", "is-managed", is_boolean },
  { "priority", "priority", core.parse_score },
  {
    "stickiness",
    "resource-stickiness",
    function(text)
      return (core.parse_score(text) or -1) >= 0 -- with less, it would move in every plan
    end,
  },
  {
    "target_role",
    "target-role",
    function(text)
      return text:lower() == "started" or text:lower() == "stopped"
    end,
  },
  {
    "per_node",
    "clone-node-max",
    function(text)
      return text:find("^%d+$")
    end,
  },
}

local PROMOTION = { "promoted", "unpromoted", "promoted_max", "promoted_per_node" }

--- Most of a fleet is primitives with no setting at all.
---@param described roost.description.Record
---@return any
local function may_have_settings(described)
  return described.kind ~= "primitive"
    or (described.meta or described.promoted or described.unpromoted)
    or (described.priority or described.stickiness or described.managed or described.target_role)
end

---@param plan roost.Plan
---@param path string?
---@param what string
local function refuse(plan, path, what)
  local message = ("the profile %s does not take %s"):format(plan.profile.name, what)
  roost.raise("input", path and path .. ": " .. message or message, plan.cluster.name)
end

--- Refuses the first key, by the alphabet, that fails a test.
---@param plan roost.Plan
---@param path string?
---@param values table
---@param allowed table<string, true|table<string, true>>  with a set, only those values are
---@param advice? string
local function check_keys(plan, path, values, allowed, advice)
  local first
  for key, value in pairs(values) do
    local rule = allowed[tostring(key):gsub("%-", "_")]
    if rule ~= true and not (rule and rule[tostring(value)]) and (not first or tostring(key) < first) then
      first = tostring(key)
    end
  end
  if first then
    refuse(plan, path, ('the key "%s"%s'):format(first, allowed[first] and " with this value" or advice or ""))
  end
end

---@param plan roost.Plan
---@param described roost.description.Record
local function check_settings(plan, described)
  for _, key in ipairs(PROMOTION) do
    if described[key] then
      refuse(plan, described.path, ('the key "%s"'):format(key))
    end
  end
  local function check_value(key, text, is_heeded)
    if text and not is_heeded(text) then
      refuse(plan, described.path, ('the key "%s" with the value %s'):format(key, text))
    end
  end
  local meta = described.meta or NONE
  for i = 1, #SETTINGS do
    local key, name, is_heeded = table.unpack(SETTINGS[i])
    check_value(key, meta[name] or described[key], is_heeded)
  end
  if described.meta then
    for _, setting in ipairs(META) do
      local name, is_heeded = table.unpack(setting)
      check_value(name, meta[name], is_heeded)
    end
  end
end

--- Checks a resource and all that is in it, or the defaults.
---@param plan roost.Plan
---@param described roost.description.Record
function keys.check_resource(plan, described)
  if described.members and not described.kind then
    local rest = described.rest
    refuse(
      plan,
      described.path,
      ("%s: it is no primitive, group or clone"):format(rest.tag or rest.bundle and "a bundle" or "this")
    )
  end
  if next(described.rest) then
    check_keys(plan, described.path, described.rest, HARMLESS.resource)
  end
  if may_have_settings(described) then
    check_settings(plan, described)
  end
  for i = 1, #(described.members or NONE) do
    keys.check_resource(plan, described.members[i])
  end
end

---@param plan roost.Plan
---@param described roost.DescribedNode
function keys.check_node(plan, described)
  local advice = described.rest.state and " with this value" or ' (labels go under "attributes")'
  check_keys(plan, described.path, described.rest, HARMLESS.node, advice)
end

---@param plan roost.Plan
---@return string?
function keys.placement_strategy(plan)
  local options = plan.cluster.description.rest.options or NONE
  return options.placement_strategy or options["placement-strategy"]
end

--- The step `keys`.
---@param plan roost.Plan
function keys.check(plan)
  local description = plan.cluster.description
  check_keys(plan, nil, description.rest, HARMLESS.cluster)
  local options = description.rest.options or {}
  if type(options) ~= "table" then
    refuse(plan, "options", "anything but a table")
  end
  check_keys(plan, "options", options, OPTIONS)
  for _, node in ipairs(description.nodes) do
    keys.check_node(plan, node)
  end
  if description.defaults then
    keys.check_resource(plan, description.defaults)
  end
  for _, resource in ipairs(description.resources) do
    keys.check_resource(plan, resource)
  end
end

return keys
