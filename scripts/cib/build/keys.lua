--- Where in a CIB each key of a description goes, and the checks of the keys that the library does not know.
--- The same tables turn a CIB back into a description.
local check = require("roost.description.check")
local checks = require("roost.cib.build.checks")
local common = require("roost.description.keys")
local options = require("roost.cib.options")
local raw = require("roost.cib.build.raw")
local records = require("roost.cib.records")
local schema = require("roost.cib.schema")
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

local CHECKS =
  { text = text, name = name, boolean = boolean, count = count, score = score, duration = duration, role = check.role }

---@param setting roost.cib.Setting
---@return roost.description.Check
local function check_for(setting)
  return CHECKS[setting.type] or word(table.unpack(setting))
end

--- A description writes underscores where a CIB has hyphens.
---@param cib_name string
---@return string
local function key_for(cib_name)
  return (cib_name:gsub("-", "_"))
end

---@param attribute_name string
---@param value_check? roost.description.Check  by default, the one for what the schema says that it takes
---@param refers? string
---@return roost.description.Field
local function attribute(attribute_name, value_check, refers)
  value_check = value_check or check_for(schema.attributes[attribute_name] or { type = "name" })
  if value_check == check.role then
    refers = "role"
  end
  return { attribute = attribute_name, check = value_check, refers = refers }
end

--- Attributes whose keys are their own names.
---@param ... string
---@return roost.description.Shape
local function attributes(...)
  local shape = {}
  for _, attribute_name in ipairs({ ... }) do
    shape[key_for(attribute_name)] = attribute(attribute_name)
  end
  return shape
end

--- The same, for all the attributes of an element but one.
---@param tag string
---@param left_out string
---@return roost.description.Shape
local function attributes_but(tag, left_out)
  local shape = attributes(table.unpack(schema.elements[tag]))
  shape[key_for(left_out)] = nil
  return shape
end

---@param pair string
---@param value_check? roost.description.Check  by default, the one for what the schema says that it takes
---@return roost.description.Field
local function meta(pair, value_check)
  return { set = "meta_attributes", pair = pair, check = value_check or check_for(schema.meta[pair]) }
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
  status = own(boolean),
  dc = own(name),
  options = own(any),
  properties = own(texts),
  operation_defaults = own(any),
  tickets = own(check.map(word("granted", "revoked", "standby"))),
})

keys.options = {}
for option_name, option in pairs(options) do
  if not option.is_inert then
    keys.options[key_for(option_name)] = { set = "cluster_property_set", pair = option_name, check = check_for(option) }
  end
end
keys.crm_config = join(keys.options, { properties = { set = "cluster_property_set", check = texts } })

keys.node = join(ID, {
  name = attribute("uname", common.node.name.check),
  standby = { set = "instance_attributes", pair = "standby", check = common.node.standby.check },
  maintenance = { set = "instance_attributes", pair = "maintenance", check = common.node.maintenance.check },
  type = attribute("type", word("member", "remote", "ping")),
  score = attribute("score"),
  attributes = { set = "instance_attributes", check = common.node.attributes.check },
  capacity = { set = "utilization", check = common.node.capacity.check },
  state = own(any),
  transient = own(texts),
  history = own(check.list(any)),
})

-- Resources

--- The meta-attributes of any resource. Those that the library knows keep its keys, and the others their own names.
---@return roost.description.Shape
local function general_meta()
  local shape, has_key = as_meta(common.settings), {}
  for _, field in pairs(common.settings) do
    if field.meta then
      has_key[field.meta] = true
    end
  end
  for pair, setting in pairs(schema.meta) do
    if not (setting.of or has_key[pair]) then
      shape[key_for(pair)] = meta(pair)
    end
  end
  return shape
end

local META = general_meta()
local GROUP_META = { ordered = meta("ordered"), collocated = meta("collocated") }
local GUEST_META = { guest = meta("remote-node") }

keys.cloning = as_meta(common.cloning)

local IS_META_NAME = {}
for _, field in pairs(join(META, GROUP_META, GUEST_META, keys.cloning)) do
  if field.pair then
    IS_META_NAME[field.pair] = true
  end
end

--- Any name may be a label, but one of Pacemaker's with `_` for `-` is surely meant as that.
META.meta = {
  set = "meta_attributes",
  check = function(value, path)
    local pairs_given = texts(value, path)
    for _, pair in ipairs(check.names(pairs_given)) do
      local meant = pair:gsub("_", "-")
      if IS_META_NAME[meant] then
        check.distinct(pair, { meant }, path, "write the set under xml")
      end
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
  monitor = own(function(value, path)
    if value == false then
      return "false"
    end
    return duration(value, path)
  end),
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

keys.container = attributes_but("podman", "masters")
keys.network = attributes_but("network", "add-host")
keys.bundle = join(RESOURCE, { 1, bundle = attribute("id", name), runtime = own(word("podman", "docker", "rkt")) })
for key, field in pairs(join(keys.container, keys.network)) do
  keys.bundle[key] = own(field.check)
end

local OPERATION = attributes("timeout", "on-fail", "record-pending")
keys.operation_defaults = { meta = { set = "meta_attributes", check = texts } }
for key, field in pairs(OPERATION) do
  keys.operation_defaults[key] = meta(field.attribute, field.check)
end
keys.operation = join(ID, OPERATION, attributes("interval", "role", "enabled"), {
  1,
  params = RESOURCE.params,
  meta = keys.operation_defaults.meta,
})

-- Constraints

keys.location = join(ID, attributes("score", "role", "score-attribute"), {
  location = own(any),
  pattern = own(boolean),
  node = attribute("node", name, "node"),
  rule = own(any),
  discovery = attribute("resource-discovery"),
})
keys.ban = tree.with(keys.location, { ban = own(any), location = false, score = false, score_attribute = false })

keys.colocate = join(ID, attributes("score", "influence"), {
  colocate = own(any),
  with = attribute("with-rsc", name, "resource"),
  role = attribute("rsc-role"),
  with_role = attribute("with-rsc-role"),
  attribute = attribute("node-attribute", name),
})

keys.order = join(ID, attributes("kind", "symmetrical", "require-all", "then-action"), {
  order = own(any),
  before = attribute("then", name, "resource"),
  action = attribute("first-action"),
})

keys.ticket = join(ID, attributes("ticket", "loss-policy"), {
  resource = own(any),
  role = attribute("rsc-role"),
})

keys.set = join(ID, ANY_NUMBER, attributes_but("resource_set", "id-ref"))

keys.test = {
  test = own(name),
  type = attribute("type", word(table.unpack(schema.VALUE_TYPES))),
  source = attribute("value-source"),
}
keys.after = { after = attribute("start", checks.date) }
keys.before = { before = attribute("end", checks.date) }
keys.period = { from = attribute("start", checks.date), to = attribute("end", checks.date), lasting = own(any) }
keys.lasting, keys.during = {}, {}
for unit in ("years months weeks days hours minutes seconds"):gmatch("%a+") do
  keys.lasting[unit] = attribute(unit, count)
end
for _, unit in ipairs(schema.elements.date_spec) do
  keys.during[unit] = attribute(unit, checks.range)
end
keys.during.days = nil -- a date has them of its month, week or year

-- Histories

local OUTCOME = {
  interval = own(duration),
  result = attribute("rc-code", checks.code(records.RESULTS)),
  status = attribute("op-status", checks.code(records.STATUSES)),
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
