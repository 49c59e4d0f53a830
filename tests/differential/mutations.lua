-- Random changes to a CIB, aimed at the rules that ordinary clusters never meet.
local Cib = require("tests.support.cib")
local tree = require("roost.tree")

local SCORES = { "INFINITY", "+INFINITY", "-INFINITY", 0, 1, -1, 75, -75, 12345, 500000, -500000, 999999, 2000000 }
local ROLES = { "Master", "Master", "Slave", "Started", "Stopped" }
local RESOURCES = { primitive = true, group = true, clone = true, master = true, bundle = true }

local OPTIONS = {
  { "symmetric-cluster", "false" },
  { "stonith-enabled", "false", "true", "maybe" },
  { "startup-fencing", "false" },
  { "no-quorum-policy", "freeze", "ignore", "demote", "suicide" },
  { "maintenance-mode", "true" },
  { "stop-all-resources", "true" },
  { "stop-orphan-resources", "false" },
  { "shutdown-lock", "true" },
  { "shutdown-lock-limit", "10min" },
  { "node-pending-timeout", "60s" },
  { "placement-strategy", "utilization", "balanced", "minimal" },
  { "node-health-strategy", "migrate-on-red", "only-green", "progressive", "custom" },
  { "node-health-base", 10, -10 },
  { "node-health-yellow", -30 },
  { "cluster-name", "north" },
}

local META = {
  { "resource-stickiness", 0, 1, -20, 400, "INFINITY", "-INFINITY", "default", "#default" },
  { "priority", 1, -5, 700, "INFINITY" },
  { "target-role", "Stopped", "Started", "Slave", "Master", "stopped" },
  { "is-managed", "false", "true", "no" },
  { "maintenance", "true", "false" },
  { "migration-threshold", 0, 1, 2, -1, "INFINITY" },
  { "failure-timeout", "30s", "10min", "2h", "PT5M" },
  { "multiple-active", "block", "stop_only", "stop_unexpected" },
  { "requires", "nothing", "quorum", "fencing" },
  { "allow-migrate", "true" },
  { "critical", "false" },
  { "allow-unhealthy-nodes", "true" },
  { "container-attribute-target", "host" },
  { "collocated", "false" },
  { "interleave", "true", "false" },
  { "globally-unique", "true", "false" },
  { "clone-max", 0, 1, 2, 6, 12 },
  { "clone-node-max", 0, 1, 2, 3 },
  { "promoted-max", 0, 2 },
  { "promoted-node-max", 2 },
}

local ATTRIBUTES = {
  { "standby", "on", "off" },
  { "maintenance", "true" },
  { "shutdown", Cib.NOW - 5, 0 },
  { "terminate", "true", Cib.NOW - 5 },
  { "#health-fan", "red", "yellow", "green", -7, 15 },
  { "zone", "NORTH", "west", "" },
  { "speed", "1.5", "INFINITY", "-INFINITY", "fast", 10 },
}

local EXPRESSIONS = {
  { "zone", "eq", "North" },
  { "zone", "not_defined" },
  { "zone", "lt", "p", "string" },
  { "speed", "gte", 5 },
  { "speed", "lt", "1.7" },
  { "speed", "lte", "5.0", "version" },
  { "speed", "ne", 5, "number" },
  { "#kind", "ne", "cluster" },
  { "#kind", "eq", "container" },
  { "#uname", "ne", "n1" },
  { "#is_dc", "eq", "false" },
  { "#site-name", "defined" },
}

local DATES = {
  { operation = "gt", start = "2020-02-29" },
  { operation = "lt", ["end"] = "2026-W10-2 08:00:00 +02:00" },
  { operation = "in_range", start = "2027-01-01", ["end"] = "2027-016" },
  { operation = "in_range", start = "2026-10-31", inner = { "duration", months = 2, weeks = 2 } },
  { operation = "date_spec", inner = { "date_spec", weekdays = "1-5", hours = "8-17" } },
  { operation = "date_spec", inner = { "date_spec", months = "2-", years = 2027 } },
}

local OPERATIONS = {
  { "start" },
  { "stop" },
  { "promote" },
  { "demote" },
  { "monitor", expected = 7 },
  { "monitor", expected = 7 },
  { "monitor", interval = 10000 },
  { "monitor", interval = 10000 },
  { "monitor", interval = 11000, expected = 8 },
}

-- A CIB with lists of what is in it.
local Subject = {}
Subject.__index = Subject

function Subject:all(root, test)
  local found = {}
  tree.walk(root, function(element)
    found[#found + 1] = test(element) and element or nil
  end)
  return self.dice:pick(found)
end

function Subject:any(root, tag)
  return self:all(root, function(element)
    return element.tag == tag and not element["id-ref"]
  end)
end

function Subject:resource()
  return self:all(self.cib.resources, function(element)
    return RESOURCES[element.tag]
  end)
end

-- Mostly a top-level resource.
function Subject:name()
  local resource = self.dice:percent(80) and self.dice:pick(self.cib.resources) or self:resource()
  return self.dice:percent(4) and (self:any(self.cib.configuration, "tag") or resource).id or resource.id
end

function Subject:state()
  return self:any(self.cib.status, "node_state")
end

function Subject:setting(choices)
  local choice = self.dice:pick(choices)
  return choice[1], choice[self.dice:between(2, #choice)]
end

function Subject:rule(parent, attributes, nodeless)
  local cib, dice = self.cib, self.dice
  attributes["boolean-op"] = dice:maybe(35, { "or" })
  local rule = cib:item(parent, "rule", attributes)
  for _ = 1, dice:between(1, 2) do
    if nodeless or dice:percent(15) then
      local date = tree.with(dice:pick(DATES))
      local inner = date.inner and tree.with(date.inner, { false })
      local expression = cib:item(rule, "date_expression", tree.with(date, { inner = false }))
      if inner then
        cib:item(expression, date.inner[1], inner)
      end
    elseif dice:percent(10) then
      self:rule(rule, { score = 0 })
    else
      local test = dice:pick(EXPRESSIONS)
      cib:item(rule, "expression", { attribute = test[1], operation = test[2], value = test[3], type = test[4] })
    end
  end
end

function Subject:sets(constraint, attributes_of)
  for _ = 1, self.dice:between(1, 2) do
    local set, seen = self.cib:item(constraint, "resource_set", attributes_of()), {}
    for _ = 1, self.dice:between(1, 3) do
      local name = self:name()
      seen[name] = seen[name] or Cib.add(set, "resource_ref", { id = name })
    end
  end
end

-- The history of a primitive on a node: mostly one that exists.
function Subject:history(state, primitive)
  local found = (primitive or self.dice:percent(70))
    and self:all(state, function(element)
      return element.tag == "lrm_resource" and (not primitive or element.id == primitive.id)
    end)
  if found then
    return found
  elseif not primitive then
    return self:history(state, self:any(self.cib.resources, "primitive"))
  end
  return self.cib:history(state.uname, primitive.class and primitive or Cib.primitive({}, primitive.id))
end

local MUTATIONS = {}
local function mutation(weight, mutate)
  for _ = 1, weight do
    MUTATIONS[#MUTATIONS + 1] = mutate
  end
end

mutation(4, function(self, cib)
  cib:option(self:setting(OPTIONS))
end)

mutation(8, function(self, cib)
  cib:meta(self:resource(), self:setting(META))
end)

mutation(1, function(self, cib)
  cib:default(self:setting(META))
end)

mutation(2, function(self, cib, dice)
  local set, name, value =
    cib:item(self:resource(), "meta_attributes", { score = dice:maybe(50, { 5, -5 }) }), self:setting(META)
  if dice:percent(50) then
    self:rule(set, { score = 0 }, true)
  end
  cib:item(set, "nvpair", { name = name, value = value })
end)

mutation(1, function(self, cib)
  local set = self:any(cib.resources, "meta_attributes")
  local other = self:resource()
  if set and not tree.child(other, "meta_attributes") then
    Cib.add(other, "meta_attributes", { ["id-ref"] = set.id })
  end
end)

mutation(4, function(self, cib, dice)
  if dice:percent(50) then
    cib:set(self:any(cib.nodes, "node"), "instance_attributes", self:setting(ATTRIBUTES))
  else
    cib:transient(self:state().uname, self:setting(ATTRIBUTES))
  end
end)

mutation(1, function(self, cib, dice)
  self:any(cib.nodes, "node").score = tostring(dice:pick({ 10, -10, 500 }))
end)

mutation(3, function(self, _, dice)
  local name, value = self:setting({
    { "in_ccm", "false", "true", Cib.NOW - 500, 0 },
    { "crmd", "offline", "online", Cib.NOW - 400, 0 },
    { "join", "down", "pending", "banned", "member" },
    { "expected", "down", "member" },
    { "node_fenced", 0, Cib.NOW - 100 },
  })
  self:state()[name] = not dice:percent(10) and tostring(value) or nil
end)

mutation(1, function(_, cib, dice)
  table.move(dice:shuffled(cib.status), 1, #cib.status, 1, cib.status)
  cib.root["have-quorum"] = dice:pick({ "0", "1" })
end)

mutation(3, function(self, cib, dice)
  local element = self:all(cib.constraints, function(element)
    return element.score
  end)
  if element then
    element.score = tostring(dice:pick(SCORES))
  end
end)

mutation(4, function(self, cib, dice)
  local location =
    cib:item(cib.constraints, "rsc_location", { ["resource-discovery"] = dice:maybe(20, { "never", "exclusive" }) })
  if dice:percent(15) then
    location["rsc-pattern"] = dice:pick({ "[13]$", "!^(fence|clone)", "^(s).*", "." })
  elseif dice:percent(15) then
    self:sets(location, function()
      return { role = dice:maybe(20, ROLES) }
    end)
  else
    location.rsc = self:name()
  end
  if dice:percent(50) then
    location.node, location.score, location.role =
      self:state().uname, tostring(dice:pick(SCORES)), dice:maybe(25, ROLES)
  else
    local attribute = dice:maybe(25, { "speed" })
    local score = not attribute and dice:pick(SCORES) or nil
    self:rule(location, { role = dice:maybe(25, ROLES), score = score, ["score-attribute"] = attribute })
  end
end)

mutation(6, function(self, cib, dice)
  local colocation = cib:item(cib.constraints, "rsc_colocation", { score = dice:pick(SCORES) })
  colocation.influence = cib.root["validate-with"] == "none" and dice:maybe(15, { "false", "true" }) or nil
  if dice:percent(25) then
    return self:sets(colocation, function()
      local set = { sequential = dice:maybe(30, { "false" }), ordering = dice:maybe(20, { "listed" }) }
      return tree.with(set, { role = dice:maybe(15, ROLES), score = dice:maybe(15, SCORES) })
    end)
  end
  colocation.rsc, colocation["with-rsc"], colocation["node-attribute"] =
    self:name(), self:name(), dice:maybe(15, { "zone" })
  colocation["rsc-role"], colocation["with-rsc-role"] = dice:maybe(25, ROLES), dice:maybe(25, ROLES)
end)

mutation(1, function(self, cib, dice)
  local ticket = { rsc = self:name(), ticket = "t" .. cib:next(), ["rsc-role"] = dice:maybe(40, ROLES) }
  ticket["loss-policy"] = dice:maybe(80, { "stop", "demote", "fence", "freeze" })
  cib:item(cib.constraints, "rsc_ticket", ticket)
  local tickets = tree.child(cib.status, "tickets") or Cib.add(cib.status, "tickets")
  Cib.add(tickets, "ticket_state", { id = ticket.ticket, granted = dice:percent(50), standby = dice:percent(30) })
end)

mutation(1, function(self, cib)
  local tag = cib:item(tree.child(cib.configuration, "tags") or Cib.add(cib.configuration, "tags"), "tag")
  Cib.add(tag, "obj_ref", { id = self:resource().id })
  Cib.add(tag, "obj_ref", { id = self:resource().id })
  local constraint = self.dice:pick(cib.constraints)
  if constraint and constraint.rsc then
    constraint.rsc = tag.id
  end
end)

mutation(1, function(self, cib)
  local primitive = self:any(cib.resources, "primitive")
  if primitive.class and primitive.type ~= "remote" then
    local template = cib:item(
      cib.resources,
      "template",
      { class = primitive.class, provider = primitive.provider, type = primitive.type }
    )
    cib:meta(template, self:setting(META))
    primitive.template, primitive.class, primitive.provider, primitive.type = template.id, nil, nil, nil
  end
end)

mutation(1, function(self, cib, dice)
  local primitive, other = self:any(cib.resources, "primitive"), dice:pick(cib.resources)
  if primitive.type == "remote" then
    cib:set(primitive, "instance_attributes", "reconnect_interval", "5min")
  elseif dice:percent(50) and primitive.type == "Dummy" then
    primitive.class, primitive.provider = "systemd", nil
  elseif other.tag == "primitive" then
    cib:meta(primitive, "container", other.id)
  end
end)

mutation(1, function(self, cib, dice)
  cib:set(self:any(cib.resources, "primitive"), "utilization", dice:pick({ "cpu", "gpu" }), dice:between(0, 6))
end)

mutation(10, function(self, cib, dice)
  local state, operation = self:state(), tree.with(dice:pick(OPERATIONS))
  local history = self:history(state)
  operation.result, operation.age =
    dice:maybe(65, { 0, 1, 1, 2, 3, 4, 5, 6, 7, 7, 8, 9, 190, 191 }), dice:pick({ 1010, 2500 })
  operation.status = dice:maybe(20, { -1, -1, 1, 2, 4, 5, 7, 8 })
  operation.result = operation.status == -1 and 193 or operation.result
  local entry = cib:record(state.uname, history, operation)
  entry["op-digest"] = dice:percent(10) and ("0"):rep(32) or entry["op-digest"]
  if entry.id:find("failure") and dice:percent(70) then
    cib:fail_count(
      state.uname,
      history.id,
      operation[1] .. "_" .. entry.interval,
      dice:pick({ 1, 2, "INFINITY" }),
      operation.age
    )
  end
  local primitive = dice:percent(50)
    and self:all(cib.resources, function(element)
      return element.tag == "primitive" and element.id == history.id
    end)
  if primitive and not tree.child(primitive, "operations") then
    local on_fail =
      dice:pick({ "ignore", "block", "stop", "restart", "standby", "fence", "restart-container", "demote" })
    local role = operation.expected == 8 and "Master" or nil
    local definition = { name = operation[1], interval = entry.interval .. "ms", role = role, ["on-fail"] = on_fail }
    cib:item(Cib.add(primitive, "operations"), "op", definition)
  end
end)

mutation(3, function(self, cib, dice)
  local source, target, primitive = self:state(), self:state(), self:any(cib.resources, "primitive")
  local steps = {
    { source, "start" },
    { source, "migrate_to" },
    { target, "migrate_from" },
    { source, "stop" },
    { target, "stop" },
  }
  cib:meta(primitive, "allow-migrate", "true")
  for _, step in ipairs(source ~= target and steps or {}) do
    if step[2] == "migrate_to" or dice:percent(55) then
      local operation = dice:maybe(30, { { result = 1 }, { status = -1, result = 193 } }) or {}
      operation[1], operation.age = step[2], 1500
      local entry = cib:record(step[1].uname, self:history(step[1], primitive), operation)
      if step[2]:find("migrate") then
        entry.migrate_source, entry.migrate_target = source.uname, target.uname
      end
    end
  end
end)

mutation(1, function(self, cib, dice)
  local orphan =
    Cib.primitive({}, "gone" .. cib:next(), dice:maybe(40, { "ocf:pacemaker:remote", "stonith:fence_test" }))
  cib:found(self:state().uname, orphan, dice:pick({ "started", "stopped" }))
end)

mutation(1, function(self, cib, dice)
  cib:option("shutdown-lock", "true")
  self:history(self:state())["shutdown-lock"] = tostring(Cib.NOW - dice:pick({ 30, 9000 }))
end)

mutation(2, function(_, cib, dice)
  local resource, source = dice:pick(cib.resources), dice:pick({ "param", "meta" })
  cib:set(
    resource,
    source == "param" and "instance_attributes" or "meta_attributes",
    "home",
    dice:maybe(80, { "north", "" })
  )
  local by_pattern = dice:percent(50)
  local location = { rsc = not by_pattern and resource.id or nil, ["rsc-pattern"] = by_pattern and "^(.).*(.)$" or nil }
  local rule = cib:item(cib:item(cib.constraints, "rsc_location", location), "rule", { score = 33 })
  local test =
    { attribute = dice:pick({ "zone", "zone", "%1peed" }), operation = dice:pick({ "eq", "ne" }), value = "home" }
  cib:item(rule, "expression", tree.with(test, { ["value-source"] = source }))
end)

mutation(2, function(self, cib, dice)
  local for_operations = dice:percent(40)
  local tag = for_operations and "op_defaults" or "rsc_defaults"
  local set = cib:item(tree.child(cib.configuration, tag) or Cib.add(cib.configuration, tag), "meta_attributes")
  local rule, name, value = cib:item(set, "rule", { score = 0 }), self:setting(META)
  if for_operations then
    name, value = self:setting({ { "on-fail", "stop", "ignore", "block" }, { "role_after_failure", "Stopped" } })
    cib:item(rule, "op_expression", { name = dice:pick({ "monitor", "start" }), interval = dice:maybe(40, { "10s" }) })
  elseif dice:percent(25) then
    cib:item(rule, "expression", { attribute = "zone", operation = dice:pick({ "defined", "not_defined" }) })
  else
    local agent =
      { class = "ocf", provider = dice:maybe(60, { "pacemaker" }), type = dice:maybe(50, { "Dummy", "Stateful" }) }
    cib:item(rule, "rsc_expression", agent)
  end
  cib:item(set, "nvpair", { name = name, value = value })
end)

mutation(1, function(self, cib, dice)
  local constraint = dice:pick(cib.constraints)
  if constraint and not constraint[1] and constraint.tag ~= "rsc_ticket" then
    self:rule(Cib.add(constraint, "lifetime"), { score = 0 }, true)
  end
end)

mutation(1, function(self, cib, dice)
  local runtime, state = self:any(cib.resources, "podman"), self:state()
  if runtime then
    runtime["replicas-per-host"] = "2"
  end
  if state.remote_node and dice:percent(60) then
    local node = Cib.add(cib.nodes, "node", { id = state.id, uname = state.uname, type = "remote" })
    cib:set(node, "instance_attributes", self:setting(ATTRIBUTES))
  elseif dice:percent(30) then
    self:any(cib.nodes, "node").type = "ping"
  end
end)

mutation(1, function(self, cib, dice)
  local holder = self:any(cib.status, "transient_attributes")
  for _ = 1, holder and 2 or 0 do
    local set = cib:item(holder, "instance_attributes", { score = dice:maybe(50, { 1, 2 }) })
    cib:item(set, "nvpair", { name = "speed", value = dice:pick({ 1, 20, "#default" }) })
    cib:item(set, "nvpair", { name = dice:pick({ "speed", "standby" }), value = dice:pick({ 1, 0 }) })
  end
end)

for _, change in ipairs(require("tests.differential.action_mutations")) do
  mutation(change.weight, change.mutate)
end

-- Changes a CIB in place, a few times.
return function(root, dice)
  local subject = setmetatable({ cib = Cib.new(root), dice = dice }, Subject)
  local is_furnished = subject:state() and subject:any(root, "primitive") and subject:any(root, "node")
  for _ = 1, is_furnished and dice:between(1, 10) or 0 do
    dice:pick(MUTATIONS)(subject, subject.cib, dice)
  end
end
