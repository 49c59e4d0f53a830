-- Random changes to a CIB that bear on what the cluster does to carry out a plan, more than on the plan.
local Cib = require("tests.support.cib")
local tree = require("roost.tree")

local TASKS = { "start", "stop", "promote", "demote" }
local KINDS = { "Mandatory", "Optional", "Serialize" }
local OTHER_DIGEST = ("1"):rep(32)

local mutations = {}
local function mutation(weight, mutate)
  table.insert(mutations, { weight = weight, mutate = mutate })
end

local function primitive_in(subject)
  return subject:any(subject.cib.resources, "primitive")
end

local function collective_in(subject)
  return subject:any(subject.cib.resources, "clone") or subject:resource()
end

-- Orderings.
mutation(12, function(self, cib, dice)
  local order = cib:item(cib.constraints, "rsc_order", { kind = dice:maybe(35, KINDS) })
  order.symmetrical = dice:maybe(20, { "false", "true" })
  if dice:percent(25) then
    self:sets(order, function()
      return {
        ["sequential"] = dice:maybe(40, { "false" }),
        ["require-all"] = dice:maybe(25, { "false" }),
        ["action"] = dice:maybe(20, TASKS),
      }
    end)
    return
  end
  order.first = self:name()
  order["then"] = self:name()
  order["first-action"] = dice:maybe(35, TASKS)
  order["then-action"] = dice:maybe(35, TASKS)
end)

mutation(6, function(self, cib)
  local name, value = self:setting({
    { "notify", "true" },
    { "notify", "true" },
    { "ordered", "true" },
    { "interleave", "true" },
    { "clone-min", 1, 2 },
  })
  cib:meta(collective_in(self), name, value)
end)

mutation(1, function(self, cib)
  cib:meta(self:any(cib.resources, "group") or self:resource(), "ordered", "false")
end)

mutation(2, function(self, cib)
  cib:option(self:setting({
    { "concurrent-fencing", "true", "false" },
    { "stonith-action", "off" },
    { "enable-startup-probes", "false" },
    { "stop-orphan-actions", "false" },
    { "start-failure-is-fatal", "false" },
    { "have-watchdog", "true" },
    { "priority-fencing-delay", "15s" },
  }))
end)

-- Operations.
mutation(6, function(self, cib, dice)
  local primitive = primitive_in(self)
  local operations = tree.child(primitive, "operations") or Cib.add(primitive, "operations")
  for _ = 1, dice:between(1, 2) do
    cib:item(operations, "op", {
      name = "monitor",
      interval = dice:pick({ "10s", "10s", "11s", "30s" }),
      role = dice:maybe(40, { "Master", "Slave", "Started", "Stopped" }),
      timeout = dice:maybe(30, { "40s" }),
      enabled = dice:maybe(8, { "false" }),
    })
  end
end)

mutation(3, function(self, cib, dice)
  local state = self:state()
  cib:record(state.uname, self:history(state), { "monitor", interval = dice:pick({ 10000, 30000 }) })
end)

-- Parameters and digests.
mutation(4, function(self, cib, dice)
  cib:set(primitive_in(self), "instance_attributes", dice:pick({ "state", "fake", "passwd" }), "changed")
end)

mutation(4, function(self, cib, dice)
  local entry = self:any(cib.status, "lrm_rsc_op")
  if entry then
    entry["op-force-restart"] = dice:pick({ " state ", " state  passwd ", "" })
    entry["op-restart-digest"] = dice:pick({ entry["op-digest"], entry["op-digest"], OTHER_DIGEST })
    if dice:percent(30) then
      entry["op-secure-params"] = " passwd "
      entry["op-secure-digest"] = entry["op-digest"]
    end
    entry["op-digest"] = OTHER_DIGEST
  end
end)

mutation(1, function(self, cib)
  local history = self:any(cib.status, "lrm_resource")
  if history and history.type ~= "remote" then
    history.type = "Former"
  end
end)

-- Unfencing.
mutation(3, function(self, cib, dice)
  local device = Cib.primitive(cib.resources, "disk" .. cib:next(), "stonith:fence_scsi")
  cib:meta(device, "provides", "unfencing")
  if dice:percent(50) then
    cib:found(self:state().uname, device, "started")
  end
  for _ = 1, dice:between(0, 3) do
    cib:transient(self:state().uname, "#node-unfenced", dice:pick({ 0, Cib.NOW - 900, Cib.NOW - 900 }))
  end
end)

-- Live migration, and a reason to move.
mutation(4, function(self, cib, dice)
  if dice:percent(50) then
    cib:default("allow-migrate", "true")
  else
    cib:meta(primitive_in(self), "allow-migrate", "true")
  end
  cib:transient(self:state().uname, "standby", "on")
end)

-- Trouble with the connection to a remote node, a guest or a bundle.
mutation(3, function(self, cib, dice)
  local state = self:state()
  local connection = self:all(state, function(element)
    return element.tag == "lrm_resource" and (element.type == "remote" or element.type == "podman")
  end)
  if connection and dice:percent(50) then
    cib:record(state.uname, connection, { "monitor", interval = 30000, result = 1 })
    cib:fail_count(state.uname, connection.id, "monitor_30000", 1)
  elseif connection then
    cib:item(cib.constraints, "rsc_location", { rsc = connection.id, node = state.uname, score = "-INFINITY" })
  end
end)

return mutations
