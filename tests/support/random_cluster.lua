-- A small cluster for each seed, as a `cib` element. It mixes the features that sites commonly use.
local Cib = require("tests.support.cib")
local new_dice = require("tests.support.dice")

local SCORES = { "INFINITY", "INFINITY", "-INFINITY", 1, 20, 150, 700, 4000, 333333, 999990, -3, -200, -9000, 0 }
local STATEFUL = "ocf:pacemaker:Stateful"

local Maker = {}
Maker.__index = Maker

function Maker:add_nodes()
  local cib, dice = self.cib, self.dice
  for i, name in ipairs(dice:shuffled({ "n1", "n2", "n10", "alpha", "Beta", "n03", "zed" })) do
    if i <= 2 or dice:percent(45) then
      local state = i > 1 and dice:maybe(15, { "offline", "lost" }) or "online"
      local node = cib:node(name, state)
      cib:set(node, "instance_attributes", "zone", dice:maybe(85, { "north", "south" }))
      cib:set(node, "instance_attributes", "speed", dice:maybe(65, { 0, 5, 250, -40 }))
      cib:set(node, "instance_attributes", "standby", dice:maybe(7, { "on" }))
      cib:set(node, "utilization", "cpu", self.strategy and dice:between(2, 9))
      cib:set(node, "utilization", "ram", self.strategy and dice:maybe(90, { 4, 8, 16 }))
      table.insert(self.nodes, name)
      self.hosts[#self.hosts + 1] = state ~= "offline" and name or nil
    end
  end
end

function Maker:tune(resource)
  local cib, dice = self.cib, self.dice
  cib:meta(resource, "resource-stickiness", dice:maybe(15, { 0, 1, 90, 3000, "INFINITY" }))
  cib:meta(resource, "priority", dice:maybe(10, { 1, 50 }))
  cib:meta(resource, "target-role", dice:maybe(3, { "Stopped" }))
  cib:meta(resource, "is-managed", dice:maybe(2, { "false" }))
  cib:meta(resource, "migration-threshold", dice:maybe(10, { 1, 2 }))
  return resource
end

function Maker:primitive(parent, id, agent)
  local primitive = self:tune(Cib.primitive(parent, id, agent))
  if self.strategy then
    self.cib:set(primitive, "utilization", "cpu", self.dice:maybe(80, { 1, 2, 3 }))
    self.cib:set(primitive, "utilization", "ram", self.dice:maybe(60, { 1, 4 }))
  end
  return primitive
end

function Maker:run(node, primitive, state, name)
  local history = self.cib:found(node, primitive, state or "started", name)
  if self.dice:percent(5) then
    self.cib:record(node, history, { "monitor", interval = 10000, result = 7 })
    self.cib:fail_count(node, history.id, "monitor_10000", self.dice:between(1, 3))
  end
end

-- A primitive or a group, and its primitives.
function Maker:unit(parent, id, agent, grouped)
  if not grouped then
    return { self:primitive(parent, id, agent) }
  end
  local group, members = self:tune(Cib.add(parent, "group", { id = id })), {}
  for i = 1, self.dice:between(1, 3) do
    members[i] = self:primitive(group, id .. "-" .. i, agent)
  end
  return members
end

local KINDS = {}

function KINDS.service(self, id)
  local members, node = self:unit(self.cib.resources, id, nil, self.dice:percent(40)), self.dice:pick(self.hosts)
  for _, member in ipairs(self.dice:percent(self.running) and members or {}) do
    self:run(node, member)
  end
  self.targets[#self.targets + 1] = members[2] and self.dice:pick(members).id
end

function KINDS.clone(self, id)
  local cib, dice = self.cib, self.dice
  local clone, promotable, unique =
    self:tune(Cib.add(cib.resources, "clone", { id = id })), dice:percent(50), dice:percent(12)
  cib:meta(clone, "promotable", promotable or nil)
  cib:meta(clone, "globally-unique", unique or nil)
  cib:meta(clone, "clone-node-max", unique and dice:between(1, 2) or nil)
  cib:meta(clone, "clone-max", dice:maybe(40, { 1, 2, 3, 5 }))
  cib:meta(clone, "interleave", dice:maybe(50, { "true" }))
  local members, leader =
    self:unit(clone, id .. "-app", promotable and STATEFUL or nil, dice:percent(25)), dice:pick(self.hosts)
  for number, node in ipairs(self.hosts) do
    local runs = dice:percent(self.running)
    for _, member in ipairs(members) do
      local name = unique and ("%s:%d"):format(member.id, number - 1) or nil
      if runs or dice:percent(50) then
        self:run(
          node,
          member,
          not runs and "stopped" or promotable and node == leader and "promoted" or "started",
          name
        )
      end
      cib:transient(node, "master-" .. (name or member.id), promotable and dice:maybe(80, { 5, 10, 500, -1 }) or nil)
    end
  end
  self.promotable[id] = promotable
end

function KINDS.remote(self, id)
  local is_guest, host = self.dice:percent(50), self.dice:pick(self.hosts)
  local resource = self:primitive(self.cib.resources, id, not is_guest and "ocf:pacemaker:remote" or nil)
  local node = is_guest and id .. "-guest" or id
  self.cib:meta(resource, "remote-node", is_guest and node or nil)
  if self.dice:percent(self.running) then
    self:run(host, resource)
    if is_guest then
      self:run(host, Cib.primitive({}, node, "ocf:pacemaker:remote"))
    end
    self.cib:state(node)
    table.insert(self.hosts, node)
  end
  table.insert(self.nodes, node)
end

function KINDS.bundle(self, id)
  local cib, dice = self.cib, self.dice
  local bundle, replicas, promotable =
    Cib.add(cib.resources, "bundle", { id = id }), dice:between(1, 3), dice:percent(40)
  Cib.add(bundle, "podman", { image = "service", replicas = replicas, ["promoted-max"] = promotable and 1 or nil })
  local first_address = dice:maybe(50, { "198.51.100." .. 4 * #cib.resources })
  Cib.add(
    bundle,
    "network",
    { ["ip-range-start"] = first_address, ["control-port"] = not first_address and 3200 or nil }
  )
  local primitive = (promotable or dice:percent(70))
    and self:primitive(bundle, id .. "-app", promotable and STATEFUL or nil)
  local on_host = primitive and dice:percent(40)
  cib:meta(primitive, "container-attribute-target", on_host and "host" or nil)
  for number = 0, replicas - 1 do
    local host, node = self.hosts[number + 1], ("%s-%d"):format(id, number)
    if host and dice:percent(self.running) then
      self:run(host, Cib.primitive({}, ("%s-podman-%d"):format(id, number), "ocf:heartbeat:podman"))
      if primitive and dice:percent(85) then
        self:run(self.hosts[1], Cib.primitive({}, node, "ocf:pacemaker:remote"))
        self:run(node, primitive, promotable and number == 0 and "promoted" or "started")
        cib:transient(on_host and host or node, "master-" .. primitive.id, promotable and dice:pick({ 5, 10 }) or nil)
      end
    end
  end
  self.promotable[id] = promotable
end

function Maker:role(id)
  return self.promotable[id] and self.dice:maybe(60, { "Master", "Master", "Slave" }) or nil
end

function Maker:add_location()
  local cib, dice, id = self.cib, self.dice, self.dice:pick(self.targets)
  local location = cib:item(cib.constraints, "rsc_location", { rsc = id })
  if dice:percent(60) then
    location.node, location.score, location.role = dice:pick(self.nodes), tostring(dice:pick(SCORES)), self:role(id)
    return
  end
  local attribute = dice:maybe(25, { "speed" })
  local rule =
    { role = self:role(id), score = not attribute and dice:pick(SCORES) or nil, ["score-attribute"] = attribute }
  local test =
    dice:pick({ { "zone", "eq", "north" }, { "zone", "ne", "north" }, { "speed", "gt", 0 }, { "speed", "defined" } })
  cib:item(
    cib:item(location, "rule", rule),
    "expression",
    { attribute = test[1], operation = test[2], value = test[3] }
  )
end

-- Later resources depend on earlier ones, so there are no loops.
function Maker:add_relation()
  local cib, dice = self.cib, self.dice
  local first = dice:between(1, #self.targets - 1)
  local primary, dependent = self.targets[first], self.targets[dice:between(first + 1, #self.targets)]
  if primary:match("^%w+") == dependent:match("^%w+") then
    return
  end
  local colocation = { rsc = dependent, score = dice:percent(35) and "INFINITY" or dice:pick(SCORES) }
  colocation["with-rsc"], colocation["node-attribute"] = primary, dice:maybe(8, { "zone" })
  colocation["rsc-role"], colocation["with-rsc-role"] = self:role(dependent), self:role(primary)
  cib:item(cib.constraints, "rsc_colocation", colocation)
  if dice:percent(40) then
    cib:item(
      cib.constraints,
      "rsc_order",
      { first = primary, ["then"] = dependent, kind = dice:maybe(20, { "Optional" }) }
    )
  end
end

return function(seed)
  local cib, dice = Cib.new(), new_dice(seed)
  local maker = setmetatable({ cib = cib, dice = dice, nodes = {}, hosts = {}, targets = {}, promotable = {} }, Maker)
  maker.strategy, maker.running =
    dice:maybe(25, { "utilization", "balanced", "minimal" }), dice:pick({ 0, 70, 90, 100 })
  cib.root["have-quorum"] = dice:percent(5) and "0" or "1"
  cib:option("stonith-enabled", dice:percent(70))
  cib:option("placement-strategy", maker.strategy)
  cib:option("symmetric-cluster", dice:maybe(8, { "false" }))
  cib:default("resource-stickiness", dice:pick({ 0, 1, 100, 2000 }))
  maker:add_nodes()
  Cib.primitive(cib.resources, "fence", "stonith:fence_test")
  for number = 1, dice:between(2, 6) do
    local kind = dice:maybe(20, { "remote", "bundle" }) or dice:pick({ "service", "service", "clone" })
    KINDS[kind](maker, kind .. number)
    table.insert(maker.targets, kind .. number)
  end
  for _ = 1, dice:between(0, #maker.targets) do
    maker:add_location()
  end
  for _ = 1, dice:between(0, #maker.targets + 1) do
    maker:add_relation()
  end
  table.move(dice:shuffled(cib.resources), 1, #cib.resources, 1, cib.resources)
  return cib.root
end
