--- Where in a CIB each key of a description goes, and the checks of the keys that the library does not know.
--- The same tables turn a CIB back into a description.
local check = require("roost.description.check")
local checks = require("roost.cib.build.checks")
local common = require("roost.description.keys")
local raw = require("roost.cib.build.raw")
local tree = require("roost.tree")

local keys = { common = common }

---@class (partial) roost.description.Field
---@field attribute? string  it is this attribute of the element,
---@field pair? string  or the pair of this name in `set`,
---@field set? string  or, without `pair`, any pairs of this kind of set; with none of these, a builder deals with it
---@field refers? "node"|"resource"|"role"  what the value names

local any, text, name, word = check.any, check.text, check.name, check.word
local boolean, count, score, duration = check.boolean, check.count, check.score, checks.duration
local texts, names, join = check.map(text), check.list(name), common.join

---@param value_check roost.description.Check
---@return roost.description.Field
local function own(value_check)
  return { check = value_check }
end

---@param attribute_name string
---@param value_check roost.description.Check
---@param refers? string
---@return roost.description.Field
local function attribute(attribute_name, value_check, refers)
  return { attribute = attribute_name, check = value_check, refers = refers }
end

--- Fields whose names in a CIB are their keys with hyphens: attributes, or the pairs of `set`.
---@param by_key table<string, roost.description.Check>
---@param set? string
---@return roost.description.Shape
local function hyphenated(by_key, set)
  local shape = {}
  for key, value_check in pairs(by_key) do
    shape[key] = { check = value_check, set = set }
    if value_check == check.role then
      shape[key].refers = "role"
    end
    shape[key][set and "pair" or "attribute"] = key:gsub("_", "-")
  end
  return shape
end

---@param pair string
---@param value_check roost.description.Check
---@return roost.description.Field
local function meta(pair, value_check)
  return { set = "meta_attributes", pair = pair, check = value_check }
end

--- The library's fields of a resource, with the place that each has in a CIB.
---@param shape roost.description.Shape
---@return roost.description.Shape
local function as_meta(shape)
  local placed = {}
  for key, field in pairs(shape) do
    placed[key] = meta(field.meta, field.check)
    if field.check == check.role then
      placed[key].refers = "role"
    end
  end
  return placed
end

local XML = { xml = own(raw.extras) }
local ID = join(XML, { id = attribute("id", name) })
local ANY_NUMBER = { math.huge }

keys.cluster = join(common.cluster, XML, {
  release = own(name),
  schema = own(text),
  feature_set = own(text),
  now = own(any),
  quorum = attribute("have-quorum", boolean),
  dc = own(name),
  options = own(any),
  properties = own(texts),
  operation_defaults = own(any),
  tickets = own(check.map(word("granted", "revoked", "standby"))),
})

keys.options = hyphenated({
  cluster_name = text,
  enable_startup_probes = boolean,
  have_watchdog = boolean,
  maintenance_mode = boolean,
  no_quorum_policy = word("stop", "freeze", "ignore", "demote", "fence", "suicide"),
  node_health_base = score,
  node_health_green = score,
  node_health_red = score,
  node_health_strategy = word("none", "migrate-on-red", "only-green", "progressive", "custom"),
  node_health_yellow = score,
  node_pending_timeout = duration,
  placement_strategy = word("default", "utilization", "minimal", "balanced"),
  priority_fencing_delay = duration,
  shutdown_lock = boolean,
  shutdown_lock_limit = duration,
  start_failure_is_fatal = boolean,
  startup_fencing = boolean,
  stonith_action = word("reboot", "off", "poweroff"),
  stonith_enabled = boolean,
  stop_all_resources = boolean,
  stop_orphan_actions = boolean,
  stop_orphan_resources = boolean,
  symmetric_cluster = boolean,
}, "cluster_property_set")
keys.crm_config = join(keys.options, { properties = { set = "cluster_property_set", check = texts } })

keys.node = join(ID, {
  name = attribute("uname", common.node.name.check),
  standby = { set = "instance_attributes", pair = "standby", check = common.node.standby.check },
  maintenance = { set = "instance_attributes", pair = "maintenance", check = common.node.maintenance.check },
  type = attribute("type", word("member", "remote", "ping")),
  score = attribute("score", score),
  attributes = { set = "instance_attributes", check = common.node.attributes.check },
  capacity = { set = "utilization", check = common.node.capacity.check },
  state = own(any),
  transient = own(texts),
  history = own(check.list(any)),
})

-- Resources

local META = join(
  hyphenated({
    allow_migrate = boolean,
    allow_unhealthy_nodes = boolean,
    container = name,
    container_attribute_target = word("host"),
    critical = boolean,
    failure_timeout = duration,
    maintenance = boolean,
    migration_threshold = score,
    multiple_active = word("stop_start", "stop_only", "stop_unexpected", "block"),
    provides = word("unfencing"),
    requires = word("nothing", "quorum", "fencing", "unfencing"),
  }, "meta_attributes"),
  as_meta(common.settings)
)
local GROUP_META = { ordered = meta("ordered", boolean), collocated = meta("collocated", boolean) }
local GUEST_META = { guest = meta("remote-node", name) }

keys.cloning = as_meta(common.cloning)

local META_NAMES = {}
for _, field in pairs(join(META, GROUP_META, GUEST_META, keys.cloning)) do
  META_NAMES[#META_NAMES + 1] = field.pair
end

META.meta = {
  set = "meta_attributes",
  check = function(value, path)
    local pairs_given = texts(value, path)
    for _, pair in ipairs(check.names(pairs_given)) do
      check.distinct(pair, META_NAMES, path, "write the set under xml")
    end
    return pairs_given
  end,
}

keys.defaults = join(META, GROUP_META, keys.cloning)

local RESOURCE = join(XML, META, common.active, {
  params = { set = "instance_attributes", check = texts },
  stopped = own(names),
  probed = own(boolean),
  failed = own(any),
  fail_count = own(check.map(score)),
  last_failure = own(check.map(any)),
  promotion = own(check.map(score)),
})

local AGENT = join(RESOURCE, {
  agent = own(check.matching('an agent such as "ocf:heartbeat:IPaddr2" or "systemd:nginx"', "^%l[%l-]*:[^:].*$")),
  needs = { set = "utilization", check = common.primitive.needs.check },
  monitor = own(duration),
  operations = own(check.list(any)),
})

keys.primitive = join(AGENT, ID, GUEST_META, { uses = attribute("template", name) })
keys.template = join(AGENT, { template = attribute("id", name) })
keys.remote = join(AGENT, { remote = attribute("id", name) })
keys.remote.agent = nil
keys.group = join(RESOURCE, GROUP_META, ANY_NUMBER, { group = attribute("id", name) })
keys.clone = join(RESOURCE, keys.cloning, { 1, clone = attribute("id", name), ordered = GROUP_META.ordered })
keys.clonable =
  { id = join(keys.primitive, keys.cloning, { ordered = GROUP_META.ordered }), group = join(keys.group, keys.cloning) }

keys.container = hyphenated({
  image = name,
  run_command = text,
  network = text,
  options = text,
  replicas = count,
  replicas_per_host = count,
  promoted_max = count,
})
keys.network = hyphenated({ ip_range_start = name, control_port = count, host_interface = name, host_netmask = count })
keys.bundle = join(RESOURCE, { 1, bundle = attribute("id", name), runtime = own(word("podman", "docker", "rkt")) })
for key, field in pairs(join(keys.container, keys.network)) do
  keys.bundle[key] = own(field.check)
end

local OPERATION = {
  timeout = duration,
  on_fail = word("ignore", "block", "demote", "stop", "restart", "restart-container", "standby", "fence"),
  record_pending = boolean,
}
keys.operation_defaults =
  join(hyphenated(OPERATION, "meta_attributes"), { meta = { set = META.meta.set, check = texts } })
keys.operation =
  join(ID, hyphenated(OPERATION), hyphenated({ interval = duration, role = check.role, enabled = boolean }), {
    1,
    params = RESOURCE.params,
    meta = keys.operation_defaults.meta,
  })

-- Constraints

local ACTION, KIND = word("start", "stop", "promote", "demote"), word("Mandatory", "Optional", "Serialize")

keys.location = join(ID, hyphenated({ score = score, role = check.role, score_attribute = name }), {
  location = own(any),
  pattern = own(boolean),
  node = attribute("node", name, "node"),
  rule = own(any),
  discovery = attribute("resource-discovery", word("always", "never", "exclusive")),
})
keys.ban = tree.with(keys.location, { ban = own(any), location = false, score = false, score_attribute = false })

keys.colocate = join(ID, hyphenated({ score = score, influence = boolean }), {
  colocate = own(any),
  with = attribute("with-rsc", name, "resource"),
  role = attribute("rsc-role", check.role, "role"),
  with_role = attribute("with-rsc-role", check.role, "role"),
  attribute = attribute("node-attribute", name),
})

keys.order = join(ID, hyphenated({ kind = KIND, symmetrical = boolean, require_all = boolean, then_action = ACTION }), {
  order = own(any),
  before = attribute("then", name, "resource"),
  action = attribute("first-action", ACTION),
})

keys.ticket = join(ID, hyphenated({ ticket = name, loss_policy = word("stop", "demote", "fence", "freeze") }), {
  resource = own(any),
  role = attribute("rsc-role", check.role, "role"),
})

keys.set = join(
  ID,
  ANY_NUMBER,
  hyphenated({ sequential = boolean, require_all = boolean, ordering = word("group", "listed") }),
  hyphenated({ action = ACTION, kind = KIND, role = check.role, score = score })
)

keys.test = {
  test = own(name),
  type = attribute("type", word("string", "integer", "number", "version")),
  source = attribute("value-source", word("literal", "param", "meta")),
}
keys.after = { after = attribute("start", checks.date) }
keys.before = { before = attribute("end", checks.date) }
keys.period = { from = attribute("start", checks.date), to = attribute("end", checks.date), lasting = own(any) }
keys.lasting, keys.during = {}, {}
for unit in ("years months weeks days hours minutes seconds"):gmatch("%a+") do
  keys.lasting[unit] = attribute(unit, count)
end
for unit in ("years months monthdays hours minutes seconds yeardays weekyears weeks weekdays moon"):gmatch("%a+") do
  keys.during[unit] = attribute(unit, checks.range)
end

-- Histories

keys.RESULTS = {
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
keys.STATUSES = { pending = -1, done = 0, cancelled = 1, timeout = 2, ["not supported"] = 3, error = 4 }

local OUTCOME = {
  interval = own(duration),
  result = attribute("rc-code", checks.code(keys.RESULTS)),
  status = attribute("op-status", checks.code(keys.STATUSES)),
  time = own(any),
}

keys.history = join(XML, ANY_NUMBER, { resource = attribute("id", name), agent = AGENT.agent })
keys.failure = join(OUTCOME, { node = own(name), action = own(name) })
keys.entry = join(ID, OUTCOME, {
  1,
  expected = own(OUTCOME.result.check),
  call = attribute("call-id", check.integer),
  source = attribute("migrate_source", name, "node"),
  target = attribute("migrate_target", name, "node"),
})

return keys
