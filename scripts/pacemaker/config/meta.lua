--- Meta-attributes: how a resource inherits them, and what they mean.
local NONE = require("roost.list").NONE
local core = require("roost.core")
local roles = require("roost.pacemaker.roles")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local INFINITY, is_true = core.INFINITY, values.is_true

local meta = {}

--- The XML attributes that say what a resource is. Pacemaker counts them among its meta-attributes, where only a rule
--- can see them. They are kept out of `meta`, so that any name can be a label.
local IDENTITY = { class = true, description = true, id = true, provider = true, template = true, type = true }

---@param into table<string, string>
---@param from table<string, string>
---@param origins roost.Origins?  those of `into`
---@param from_origins roost.Origins?
local function add_missing(into, from, origins, from_origins)
  if origins and from_origins then
    origins:inherit(from_origins, into)
  end
  for name, value in pairs(from) do
    into[name] = into[name] or value
  end
end

--- The first to give a name wins: its XML attributes, its own sets, its ancestors, and `rsc_defaults`.
---@param config roost.Config
---@param definition roost.Definition
---@param left_out table<string, true>  XML attributes
---@param parent_meta table<string, string>
---@return table<string, string>
---@return roost.Origins?  with the journal
local function collect(config, definition, left_out, parent_meta)
  local element, parent = definition.element, definition.outer
  local view = { agent = element, copy = definition.copy }
  local collected = tree.attributes(element, left_out)
  local origins = config.journal and require("roost.pacemaker.config.origins").new(element) or nil
  settings.fill(config, collected, element, "meta_attributes", view, origins)
  if parent and config.switches.defaults_by_agent then
    local inherited, inherited_origins = {}, origins and origins.new()
    local ancestor = parent ---@type roost.Definition?
    while ancestor do
      view.copy = ancestor.copy
      settings.fill(config, inherited, ancestor.element, "meta_attributes", view, inherited_origins)
      ancestor = ancestor.outer
    end
    add_missing(collected, inherited, origins, inherited_origins)
  elseif parent then
    add_missing(collected, parent_meta, origins, parent.origins)
  end
  view.copy = nil
  settings.fill(config, collected, config.rsc_defaults, "meta_attributes", view, origins)
  if parent and config.switches.defaults_by_agent then
    add_missing(collected, parent_meta, origins, parent.origins)
  end
  return collected, origins
end

---@param config roost.Config
---@param definition roost.Definition
---@return table<string, string>
---@return roost.Origins?  with the journal
function meta.collect(config, definition)
  return collect(config, definition, IDENTITY, definition.outer and definition.outer.meta or NONE)
end

---@param config roost.Config
---@param definition roost.Definition?
---@return table<string, string>
local function with_identity(config, definition)
  if not definition then
    return NONE
  end
  return (collect(config, definition, NONE, with_identity(config, definition.outer)))
end

--- What a rule with `value-source="meta"` finds under a name.
---@param config roost.Config
---@param definition roost.Definition
---@param name string
---@return string?
function meta.for_rule(config, definition, name)
  if IDENTITY[name] then
    return with_identity(config, definition)[name]
  end
  return definition.meta[name]
end

---@param text string?
---@return string?  nothing for the word "default"
local function unless_default(text)
  if text and text:lower() ~= "default" then
    return text
  end
end

---@param config roost.Config
---@param text string?
---@return roost.Score
local function threshold(config, text)
  if not text then
    return INFINITY
  elseif config.switches.invalid_threshold_is_infinity then
    local score = config:valid_score(text)
    if not score or score < 0 then
      return INFINITY
    end
    return score
  end
  local score = config:score(text)
  return score < 0 and 1 or score
end

local REQUIREMENTS = { nothing = true, quorum = true, fencing = true, unfencing = true }

---@param config roost.Config
---@param definition roost.Definition
---@return "nothing"|"quorum"|"fencing"|"unfencing"
local function default_requirement(config, definition)
  if definition.is_fence_device or definition.is_connection then
    return "quorum"
  elseif config.uses_unfencing then
    return "unfencing"
  elseif config.options.fencing then
    return "fencing"
  elseif config.options.quorum_policy == "ignore" then
    return "nothing"
  end
  return "quorum"
end

---@param config roost.Config
---@param definition roost.Definition
---@return "nothing"|"quorum"|"fencing"|"unfencing"
local function requirement(config, definition)
  local options, requires = config.options, definition.meta.requires and definition.meta.requires:lower()
  if not REQUIREMENTS[requires] then
    requires = default_requirement(config, definition)
  end
  if requires == "unfencing" and (definition.is_fence_device or not options.fencing) then
    return "quorum"
  end
  return requires
end

---@param config roost.Config
---@param text string?
---@return "stop_start"|"stop_only"|"block"|"stop_unexpected"
local function multiple_active(config, text)
  local word = text and text:lower()
  if word == "stop_only" or word == "block" or (word == "stop_unexpected" and config.switches.stop_unexpected) then
    return word
  end
  return "stop_start"
end

--- Only Stopped, and Unpromoted in a promotable clone, hold a resource back.
---@param config roost.Config
---@param definition roost.Definition
---@return integer
local function target_role(config, definition)
  local role = roles.parse(config.switches, definition.meta["target-role"])
  local counts = role == roles.STOPPED or (role == roles.UNPROMOTED and definition.top_definition.promotable)
  return counts and role or roles.UNKNOWN
end

---@param config roost.Config
---@param definition roost.Definition
function meta.interpret(config, definition)
  local written, on = definition.meta, config.switches
  local is_managed = unless_default(written["is-managed"])
  if config.options.maintenance then
    definition.unmanaged_by = "maintenance-mode"
  elseif is_true(written.maintenance) then
    definition.unmanaged_by = "maintenance"
  elseif is_managed and not is_true(is_managed) then
    definition.unmanaged_by = "is-managed"
  end
  definition.managed = not definition.unmanaged_by
  if not written.priority then
    definition.priority = 0
  elseif on.priority_is_score then
    definition.priority = config:score(written.priority)
  else
    definition.priority = values.integer(written.priority) or -1
  end
  definition.stickiness = config:score(unless_default(written["resource-stickiness"]))
  definition.threshold = threshold(config, unless_default(written["migration-threshold"]))
  definition.failure_timeout = values.seconds(on, written["failure-timeout"])
  definition.target_role = target_role(config, definition)
  definition.multiple_active = multiple_active(config, written["multiple-active"])
  definition.requires = requirement(config, definition)
  definition.needs_fencing = definition.requires == "fencing" or definition.requires == "unfencing"
  definition.critical = not (on.influence and written.critical) or is_true(written.critical)
  definition.unique = definition.top_definition.kind ~= "clone" or is_true(written["globally-unique"])
  if written["allow-migrate"] then
    definition.may_migrate = is_true(written["allow-migrate"])
  else
    definition.may_migrate = definition.is_connection and not written.container
  end
  definition.targets_host = (written["container-attribute-target"] or ""):lower() == "host"
end

return meta
