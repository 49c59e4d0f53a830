--- What each element of a CIB may hold, as found by trying Pacemaker. `forms.lua` reads this notation.
---
--- An entry is a list of parts, which all apply. A part is a text, or a list of texts of which one applies.
--- In a text, `name` is an attribute and `<name>` a child. After either may come, in this order:
---   =other   the attribute's type, or the child's entry, if that is not called as it is
---   ? * +    at most one, any number, at least one; else exactly one
---   @3.7     only from that schema on; `@-4.0` is only before that one, and `@3.0-4.0` is both
--- A text that begins with such an @ applies only in those schemas.

local SETS = "<meta_attributes=pairs>* <instance_attributes=pairs>*"
local AGENT_SETS = "<meta_attributes=agent_meta>* <instance_attributes=pairs>* <utilization=pairs>* <operations>?"
local AGENT = { "class=ocf provider type", "class type" }
local SELF = "id description?"
local MEMBERS = "id sequential=boolean? require-all=boolean? ordering? action? role? <resource_ref=pointer>+"
local LIFETIME = "<lifetime>?@-4.0"
local RULE =
  "id boolean-op? role=text? <rule>* <expression>* <date_expression>* <rsc_expression>*@3.4 <op_expression>*@3.4"
local DATE =
  "id years? months? weeks? hours? minutes?@3.9 seconds?@3.9 monthdays? weekdays? yeardays?@3.9 yearsdays? weekyears?"

--- A set of pairs, or a reference to one.
---@param nvpair string  the entry of its pairs
---@return table
local function set(nvpair)
  return { { ("id score? <rule>? <nvpair=%s>*"):format(nvpair), "id-ref" } }
end

--- A pair, or a reference to one.
---@param name string  the type of its name
---@return table
local function pair(name)
  local named = "name=" .. name
  return { { ("id %s value?@-4.0 value@4.0"):format(named), ("id-ref %s?@-4.0"):format(named) } }
end

---@type table<string, table>
return {
  cib = {
    "admin_epoch=count epoch=count num_updates=count validate-with? crm_feature_set? have-quorum=boolean? dc-uuid?",
    "cib-last-written? update-origin? update-client? update-user? execution-date? no-quorum-panic=boolean?",
    "remote-tls-port=count? remote-clear-port=count? <configuration> <status=anything>?",
    is_ordered = true,
  },
  configuration = {
    "<crm_config> <nodes> <resources> <constraints> <rsc_defaults>? <op_defaults>?",
    "<fencing-topology>? <acls>? <tags>? <alerts>?",
  },

  -- Settings
  crm_config = { "<cluster_property_set=options>*" },
  rsc_defaults = { "<meta_attributes=pairs>*" },
  op_defaults = { "<meta_attributes=pairs>*" },
  pairs = set("nvpair"),
  options = set("option"),
  agent_meta = set("agent_setting"),
  operation_meta = set("operation_setting"),
  operation_parameters = set("operation_parameter"),
  nvpair = pair("text"),
  option = pair("option"),
  agent_setting = pair("agent_setting"),
  operation_setting = pair("operation_setting"),
  operation_parameter = pair("operation_parameter"),

  -- Nodes
  nodes = { "<node>*" },
  node = { "id=text uname type=node_type? description? score? <instance_attributes=pairs>* <utilization=pairs>*" },

  -- Resources
  resources = { "<primitive>* <template>* <group>* <clone>* <master=clone>*@-4.0 <bundle>*" },
  primitive = { SELF, AGENT_SETS, { AGENT[1], AGENT[2], "template=reference" } },
  template = { SELF, AGENT_SETS, AGENT },
  group = { SELF, SETS, "<primitive>+" },
  clone = { SELF, SETS, { "<primitive>", "<group>" } },
  operations = { "id? id-ref? <op>*" },
  op = {
    SELF,
    "name interval timeout? enabled=boolean? record-pending=boolean? role? on-fail? requires?@-3.0",
    "<meta_attributes=operation_meta>* <instance_attributes=operation_parameters>*",
    { "start-delay?", "interval-origin?" },
  },
  bundle = {
    SELF,
    SETS,
    "<network>? <storage>? <primitive>?",
    { "<docker=container>", "@3.2 <podman=container>", "@-4.0 <rkt=container>" },
  },
  container = {
    "image replicas=integer? replicas-per-host=integer? run-command? network? options?",
    { "promoted-max=integer?", "masters=integer?@-4.0" },
  },
  network = {
    "ip-range-start? control-port=integer? host-interface? host-netmask=integer? add-host=boolean? <port-mapping>*",
  },
  ["port-mapping"] = { "id", { "port=integer internal-port=integer?", "range=ports" } },
  storage = { "<storage-mapping>*" },
  ["storage-mapping"] = { "id target-dir options?", { "source-dir", "source-dir-root" } },

  -- Constraints
  constraints = { "<rsc_location>* <rsc_colocation>* <rsc_order>* <rsc_ticket>*" },
  rsc_location = {
    "id resource-discovery?",
    { "rsc=reference role?", "rsc-pattern role?", "<resource_set>+" },
    { "node score", "<rule>+@-4.0 <rule>@4.0" },
    LIFETIME,
    is_ordered = true,
  },
  rsc_colocation = {
    "id influence?@3.6",
    { "score?", "@-3.0 score-attribute", "@-3.0 score-attribute-mangle" },
    LIFETIME,
    {
      "rsc=reference with-rsc=reference node-attribute? rsc-role=role? with-rsc-role=role?",
      "<resource_set>+",
    },
    is_ordered = true,
  },
  rsc_order = {
    "id symmetrical=boolean? require-all=boolean?",
    { "kind?", "score?" },
    LIFETIME,
    { "first=reference then=reference first-action? then-action?", "<resource_set>+" },
    is_ordered = true,
  },
  rsc_ticket = { "id ticket loss-policy?", { "rsc=reference rsc-role=role?", "<resource_set>+" } },
  resource_set = {
    { "score? " .. MEMBERS, "kind? " .. MEMBERS, "id-ref" },
  },
  pointer = { "id=reference" },
  lifetime = { "<rule>+" },

  -- Rules
  rule = { { "score@-3.9 score?@3.9 " .. RULE, "score-attribute " .. RULE, "id-ref" }, is_never_empty = true },
  expression = { "id attribute operation=comparison value? type=value_type? value-source?" },
  date_expression = {
    "id",
    {
      "operation=in_range start? end <duration>?@3.9",
      "operation=in_range start <duration>@-3.9 <duration>?@3.9",
      "operation=gt start",
      "operation=lt end",
      "operation=date_spec <date_spec>",
    },
  },
  duration = { DATE, "days?@3.9 moon?" },
  date_spec = { DATE, "moon?@-4.0" },
  rsc_expression = { "id class=text? provider? type?" },
  op_expression = { "id name interval?" },

  -- The other sections
  ["fencing-topology"] = { "<fencing-level>*" },
  ["fencing-level"] = {
    "id index=level@-4.0 index=digit@4.0 devices",
    { "target", "target-pattern", "target-attribute target-value" },
  },
  tags = { "<tag>*" },
  tag = { "id <obj_ref>+" },
  obj_ref = { "id=text" },
  alerts = { "<alert>*" },
  alert = { SELF, SETS, "path <recipient>* <select>?" },
  recipient = { SELF, SETS, "value" },
  select = { "<select_nodes=empty>? <select_fencing=empty>? <select_resources=empty>? <select_attributes>?" },
  select_attributes = { "<attribute>*" },
  attribute = { "id name" },
  empty = {},
  acls = { "<acl_target>* <acl_group>* <acl_role>* <acl_user=anything>*@-3.0" },
  acl_target = { "id=text name?@3.8 <role=pointer>*" },
  acl_group = { "id name?@3.8 <role=pointer>*" },
  acl_role = { SELF, "<acl_permission>*", "@-3.0 <read=anything>* <write=anything>* <deny=anything>*" },
  acl_permission = { SELF, "kind=permission", { "xpath", "reference=reference", "object-type attribute?" } },
}
