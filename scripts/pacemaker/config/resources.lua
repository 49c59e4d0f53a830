--- What the configuration says of each resource. All instances of a clone share one definition.
local limits = require("roost.pacemaker.limits")
local list = require("roost.list")
local meta = require("roost.pacemaker.config.meta")
local nodes = require("roost.pacemaker.config.nodes")
local settings = require("roost.pacemaker.settings")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local NONE = list.NONE

local resources = {}

--- Every plan shares it, so none may change it.
---@class roost.Definition
---@field kind "primitive"|"group"|"clone"|"bundle"
---@field name string  the configured id
---@field element roost.Element  with its template applied
---@field copy? roost.Element  the private copy of the XML that it is read from
---@field outer? roost.Definition  its parent's
---@field top_definition roost.Definition  the outermost one, short of a bundle
---@field parts roost.Definition[]  a group's members, or what a clone clones
---@field size integer  the number of resources that it makes
---@field meta table<string, string>
---@field origins? roost.Origins  of those, with the journal
---@field needs roost.Amounts
---@field bundled boolean
---@field is_fence_device boolean
---@field is_connection boolean
---@field managed boolean
---@field unmanaged_by? string  the name of a setting
---@field priority integer
---@field stickiness roost.Score
---@field threshold roost.Score  `migration-threshold`
---@field failure_timeout integer  in seconds
---@field reconnect_interval? integer  in milliseconds, if it is above 0
---@field target_role integer  Unknown if it has none that holds it back
---@field multiple_active "stop_start"|"stop_only"|"block"|"stop_unexpected"
---@field requires "nothing"|"quorum"|"fencing"|"unfencing"
---@field needs_fencing boolean
---@field critical boolean
---@field unique boolean  as configured; a plan reads the resource's own `unique`
---@field is_unique_by_default? boolean  of a clone that does not say so itself
---@field may_migrate boolean
---@field targets_host boolean  `container-attribute-target=host`
---@field ordered? boolean  of a group
---@field collocated? boolean
---@field promotable? boolean  of a clone
---@field total integer  of a clone or a bundle: `clone-max` or `replicas`
---@field node_limit integer  `clone-node-max` or `replicas-per-host`
---@field promoted_max integer
---@field promoted_node_max integer
---@field made_anonymous? "at once"|"in the end"  its agent cannot tell instances apart
---@field replica_definitions roost.ReplicaDefinition[]  of a bundle
---@field implied_parameters? fun(): table<string, string>

local KINDS = { primitive = "primitive", group = "group", clone = "clone", master = "clone", bundle = "bundle" }

--- For each kind: completes a definition, and returns why it cannot be read, if so.
---@type table<string, fun(config: roost.Config, definition: roost.Definition): string?>
local complete = {}

function complete.primitive(config, definition)
  definition.needs = settings.amounts(config, definition.element, definition.copy)
  if definition.is_connection and not definition.meta.container then
    local interval = require("roost.pacemaker.operations").parameters(config, definition).reconnect_interval
    if interval then
      definition.failure_timeout = values.seconds(config.switches, interval)
      local milliseconds = values.duration(interval)
      if milliseconds > 0 then
        definition.reconnect_interval = milliseconds
      end
    end
  end
  if definition.top_definition.promotable and (definition.element.class or ""):lower() ~= "ocf" then
    return "only an ocf agent can be promoted"
  end
end

---@param a roost.Amounts
---@param b roost.Amounts
---@return roost.Amounts
local function sum_of(a, b)
  if not next(b) then
    return a
  end
  local sum = tree.with(a)
  for name, amount in pairs(b) do
    sum[name] = (sum[name] or 0) + amount
  end
  return sum
end

function complete.group(config, definition)
  definition.ordered = values.boolean(definition.meta.ordered) ~= false
  definition.collocated = values.boolean(definition.meta.collocated) ~= false
  definition.parts = {}
  for _, member in ipairs(tree.children(definition.element, "primitive")) do
    local part = resources.define(config, member, definition)
    if part then
      definition.parts[#definition.parts + 1] = part
      definition.needs = sum_of(definition.needs, part.needs)
    end
  end
  definition.size = 1 + #definition.parts
  if #definition.parts == 0 and config.switches.drops_empty_groups then
    return "it has no members"
  end
end

local TELL_INSTANCES_APART = { ocf = true, stonith = true }

--- Other agents cannot tell instances apart, so a unique clone of one becomes anonymous.
---@param config roost.Config
---@param clone roost.Definition
---@param by_default boolean  whether it was unique only by default
local function check_uniqueness(config, clone, by_default)
  local inner = clone.parts[1]
  local primitives = inner.kind == "group" and inner.parts or clone.parts
  for _, primitive in ipairs(primitives) do
    if primitive.unique and not TELL_INSTANCES_APART[(primitive.element.class or ""):lower()] then
      primitive.unique = false
      clone.unique = false
      clone.made_anonymous = by_default and "at once" or "in the end"
      clone.node_limit = 1
      clone.total = math.min(clone.total, #config.nodes)
    end
  end
end

function complete.clone(config, clone)
  local on, written = config.switches, clone.meta
  if on.modern_schema and clone.element.tag == "master" then
    return "without a schema to upgrade from, this release does not read a master element"
  end
  clone.total = values.count(on, written["clone-max"], math.max(#config.nodes, 1))
  clone.node_limit = values.count(on, written["clone-node-max"], 1)
  clone.promoted_max = values.count(on, written["promoted-max"] or written["master-max"], 1)
  clone.promoted_node_max = values.count(on, written["promoted-node-max"] or written["master-node-max"], 1)
  local by_default = on.unique_by_default and not written["globally-unique"] and clone.node_limit > 1
  clone.unique = clone.unique or by_default or false
  if by_default then
    clone.is_unique_by_default = true
  elseif not clone.unique then
    clone.node_limit = math.min(clone.node_limit, 1)
  end
  -- Only the instances see these two.
  written["resource-stickiness"] = written["resource-stickiness"] or "1"
  written["globally-unique"] = written["globally-unique"] or tostring(clone.unique)

  local element = tree.child(clone.element, "group") or tree.child(clone.element, "primitive")
  clone.parts = { element and resources.define(config, element, clone, element) }
  if not clone.parts[1] then
    return "it has nothing to clone"
  end
  check_uniqueness(config, clone, by_default)
  limits.check(config, clone.total, limits.resources, "resources and instances", clone.element)
  clone.size = 1 + math.max(clone.total, 1) * clone.parts[1].size
end

function complete.bundle(config, definition)
  return require("roost.pacemaker.config.bundles").complete(config, definition, resources.define)
end

---@param config roost.Config
---@param element roost.Element
---@param reason string
local function ignore(config, element, reason)
  local id = element.id or element.tag
  local about = { kind = "ignored-resource", id = id, line = element.line, reason = reason }
  config:warn(("%s is ignored: %s"):format(id, reason), about)
end

--- Nothing, and a warning, if the resource cannot be read.
---@param config roost.Config
---@param written roost.Element
---@param outer? roost.Definition
---@param copy? roost.Element
---@return roost.Definition?
function resources.define(config, written, outer, copy)
  local kind = KINDS[written.tag]
  local element = written ---@type roost.Element?
  if not written.id then
    return ignore(config, written, "it has no id")
  elseif written.template then
    element = require("roost.pacemaker.config.templates").apply(config, written)
    copy = element
  end
  if not element then
    return ignore(config, written, ('its template "%s" does not exist'):format(written.template))
  end
  local definition = {
    kind = kind,
    name = element.id,
    element = element,
    copy = copy or outer and outer.copy,
    outer = outer,
    parts = NONE,
    size = 1,
    needs = NONE,
    bundled = outer ~= nil and (outer.bundled or outer.kind == "bundle"),
    is_fence_device = element.class == "stonith",
    is_connection = nodes.is_connection(element),
  }
  if outer and outer.kind ~= "bundle" then
    definition.top_definition = outer.top_definition
  else
    definition.top_definition = definition
  end
  definition.meta, definition.origins = meta.collect(config, definition)
  definition.promotable = kind == "clone" and (element.tag == "master" or values.is_true(definition.meta.promotable))
  meta.interpret(config, definition)
  local problem = complete[kind](config, definition)
  if problem then
    return ignore(config, element, problem)
  end
  return definition
end

---@param element roost.Element
---@return boolean
local function mentions_unfencing(element)
  for i = 1, #element do
    local child = element[i]
    if child.value == "unfencing" then
      if element.tag == "meta_attributes" and (child.name == "provides" or child.name == "requires") then
        return true
      end
    elseif child[1] and mentions_unfencing(child) then
      return true
    end
  end
  return false
end

---@param config roost.Config
function resources.read(config)
  local section = tree.child(config.element, "resources") or NONE
  config.resources = {}
  config.uses_unfencing = mentions_unfencing(section) or mentions_unfencing(config.rsc_defaults or NONE)
  for _, template in ipairs(tree.children(section, "template")) do
    config.templates[template.id or ""] = template
  end
  for _, element in ipairs(list.join(section, config.guest_connections)) do
    local definition = KINDS[element.tag] and resources.define(config, element)
    if definition then
      config.resources[#config.resources + 1] = definition
      config.size = config.size + definition.size
      limits.check(config, config.size, limits.resources, "resources and instances", element)
    end
  end
  if tree.child(config.element, "tags") then
    require("roost.pacemaker.config.templates").read_tags(config)
  end
end

return resources
