--- The elements of a configuration, their attributes, and the meta-attributes of resources.
--- Descriptions, the shells' parsers and lint take them from here. The cluster options are in `options.lua`.
local schema = {}

--- What a setting takes: a value of a type, or else one of the words that it lists.
---@class roost.cib.Setting
---@field type? "text"|"name"|"boolean"|"count"|"score"|"duration"|"role"
---@field [integer] string

---@param text string
---@return string[]
local function words(text)
  local found = {}
  for word in text:gmatch("%S+") do
    table.insert(found, word)
  end
  return found
end

--- The `crm_feature_set` of a CIB that Roost makes. Every supported release reads it.
schema.FEATURE_SET = "3.2.0"

--- The tags of resources.
schema.RESOURCES = { primitive = true, group = true, clone = true, master = true, bundle = true }

--- The attributes by which a constraint names a resource.
schema.RESOURCE_KEYS = words("rsc with-rsc first then")

local AGENT = words("class provider type description")
local DESCRIPTION = words("description")
local CONTAINER = words("image replicas replicas-per-host promoted-max masters run-command network options")
local SET = words("score")
local DATE = words("years months weeks days hours minutes seconds monthdays weekdays yeardays weekyears moon")

--- The options that a description or a shell's text may give each element: its attributes, but for those that say what
--- it is about, such as a constraint's resources. Whether a given schema takes one is another matter, for `grammar/`.
---@type table<string, string[]>
schema.elements = {
  primitive = AGENT,
  template = AGENT,
  group = DESCRIPTION,
  clone = DESCRIPTION,
  master = DESCRIPTION,
  bundle = DESCRIPTION,
  node = DESCRIPTION,
  acl_role = DESCRIPTION,
  alert = words("description path"),
  recipient = words("description value"),
  op = words(
    "id interval timeout description enabled on-fail record-pending role start-delay interval-origin requires"
  ),
  docker = CONTAINER,
  podman = CONTAINER,
  rkt = CONTAINER,
  network = words("ip-range-start control-port host-interface host-netmask add-host"),
  ["port-mapping"] = words("id port internal-port range"),
  ["storage-mapping"] = words("id source-dir source-dir-root target-dir options"),
  cluster_property_set = SET,
  instance_attributes = SET,
  meta_attributes = SET,
  utilization = SET,
  rule = words("id-ref score score-attribute role boolean-op"),
  date_expression = words("start end"),
  date_spec = DATE,
  duration = DATE,
  op_expression = words("interval"),
  resource_set = words("id-ref sequential require-all ordering action role score kind"),
  rsc_location = words("id node score role resource-discovery"),
  rsc_colocation = words("id score node-attribute influence rsc-role with-rsc-role rsc-instance with-rsc-instance"),
  rsc_order = words("id score kind symmetrical require-all first-action then-action first-instance then-instance"),
  rsc_ticket = words("id ticket loss-policy rsc-role"),
}

local TEXT, BOOLEAN, COUNT = { type = "text" }, { type = "boolean" }, { type = "count" }
local SCORE, DURATION = { type = "score" }, { type = "duration" }

local STRICT_BOOLEAN = { type = "boolean", is_strict = true }
local ROLE = { type = "role", is_strict = true }
local ACTION = { is_strict = true, "start", "stop", "promote", "demote" }

---@class roost.cib.Attribute: roost.cib.Setting
---@field is_strict? boolean  the shells' parsers refuse any other value, and write this one as a CIB spells it

--- What each attribute takes, on any element that has it. One that is not listed takes a name.
---@type table<string, roost.cib.Attribute>
schema.attributes = {
  ["action"] = ACTION,
  ["boolean-op"] = { is_strict = true, "and", "or" },
  ["control-port"] = COUNT,
  ["enabled"] = BOOLEAN,
  ["first-action"] = ACTION,
  ["host-netmask"] = COUNT,
  ["influence"] = BOOLEAN,
  ["interval"] = DURATION,
  ["kind"] = { is_strict = true, "Mandatory", "Optional", "Serialize" },
  ["loss-policy"] = { is_strict = true, "stop", "demote", "fence", "freeze" },
  ["network"] = TEXT,
  ["on-fail"] = { "ignore", "block", "demote", "stop", "restart", "restart-container", "standby", "fence" },
  ["options"] = TEXT,
  ["ordering"] = { "group", "listed" },
  ["promoted-max"] = COUNT,
  ["record-pending"] = BOOLEAN,
  ["replicas"] = COUNT,
  ["replicas-per-host"] = COUNT,
  ["require-all"] = STRICT_BOOLEAN,
  ["resource-discovery"] = { is_strict = true, "always", "never", "exclusive" },
  ["role"] = ROLE,
  ["rsc-role"] = ROLE,
  ["run-command"] = TEXT,
  ["score"] = { type = "score", is_strict = true },
  ["sequential"] = STRICT_BOOLEAN,
  ["symmetrical"] = STRICT_BOOLEAN,
  ["then-action"] = ACTION,
  ["timeout"] = DURATION,
  ["value-source"] = { "literal", "param", "meta" },
  ["with-rsc-role"] = ROLE,
}

--- The `type` of a rule's expression.
schema.VALUE_TYPES = { "string", "integer", "number", "version" }

---@class roost.cib.MetaAttribute: roost.cib.Setting
---@field of? "group"|"clone"|"guest"  the only resources that read it; clones also read `ordered`
---@field is_rare? boolean  a name that is nearly this one is more likely the user's own than a slip

local CLONE_BOOLEAN, CLONE_COUNT = { type = "boolean", of = "clone" }, { type = "count", of = "clone" }

---@type table<string, roost.cib.MetaAttribute>
schema.meta = {
  ["allow-migrate"] = BOOLEAN,
  ["allow-unhealthy-nodes"] = BOOLEAN,
  ["clone-max"] = CLONE_COUNT,
  ["clone-min"] = CLONE_COUNT,
  ["clone-node-max"] = CLONE_COUNT,
  ["collocated"] = { type = "boolean", of = "group" },
  ["container"] = { type = "name", is_rare = true },
  ["container-attribute-target"] = { is_rare = true, "host" },
  ["critical"] = BOOLEAN,
  ["failure-timeout"] = DURATION,
  ["globally-unique"] = CLONE_BOOLEAN,
  ["interleave"] = CLONE_BOOLEAN,
  ["is-managed"] = BOOLEAN,
  ["maintenance"] = BOOLEAN,
  ["master-max"] = CLONE_COUNT,
  ["master-node-max"] = CLONE_COUNT,
  ["migration-threshold"] = SCORE,
  ["multiple-active"] = { "stop_start", "stop_only", "stop_unexpected", "block" },
  ["notify"] = CLONE_BOOLEAN,
  ["ordered"] = { type = "boolean", of = "group" },
  ["priority"] = SCORE,
  ["promotable"] = CLONE_BOOLEAN,
  ["promoted-max"] = CLONE_COUNT,
  ["promoted-node-max"] = CLONE_COUNT,
  ["provides"] = { is_rare = true, "unfencing" },
  ["remote-node"] = { type = "name", of = "guest", is_rare = true },
  ["requires"] = { "nothing", "quorum", "fencing", "unfencing" },
  ["resource-stickiness"] = SCORE,
  ["target-role"] = { type = "role" },
}

return schema
