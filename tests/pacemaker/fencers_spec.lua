local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local roost = require("roost")

local function device(id, params, more)
  local made = { id = id, agent = "stonith:fence_ipmilan", params = params }
  for key, value in pairs(more or {}) do
    made[key] = value
  end
  return made
end

local function site(devices, more)
  local description = { nodes = { { name = "n1", rack = "a" }, "n2", "n3" }, resources = devices }
  table.insert(devices, { id = "db", running = "n1" })
  for key, value in pairs(more or {}) do
    description[key] = value
  end
  return description
end

local function recovers(devices, more)
  local plan = roost.cluster(site(devices, more)):plan({ events = { { node_fail = "n1" } } })
  local result = plan:outcome()
  local is_back = result.fates[plan:resource("db")].node ~= nil
  assert.equal(is_back, #result.fenced == 1)
  assert.equal(is_back, #result.stalls == 0)
  return is_back
end

local function levels(...)
  local topology = { tag = "fencing-topology" }
  for i, level in ipairs({ ... }) do
    level.tag = "fencing-level"
    level.id = "level" .. i
    level.index = tostring(i)
    topology[i] = level
  end
  return { xml = { topology } }
end

describe("a lost node is fenced", function()
  it("by a device that lists it, maps it, or finds its hosts out for itself", function()
    assert.is_true(recovers({ device("f") }))
    assert.is_true(recovers({ device("f", { pcmk_host_list = "n2,N1" }) }))
    assert.is_true(recovers({ device("f", { pcmk_host_map = "n2:2;n1:1,4" }) }))
    assert.is_true(recovers({ device("f", { pcmk_host_list = "n2", pcmk_host_check = "status" }) }))
    assert.is_false(recovers({ device("f", { pcmk_host_list = "n1.example.com n2" }) }))
    assert.is_false(recovers({ device("f", { pcmk_host_map = "n2:n1" }) }))
    assert.is_false(recovers({ device("f", { pcmk_host_check = "static-list" }) }))
  end)

  it("only by a device that is enabled", function()
    assert.is_false(recovers({ device("f", nil, { target_role = "Stopped" }) }))
  end)

  it("only if another node that is up may use the device", function()
    local off_n2 = { ban = "f", node = "n2" }
    assert.is_true(recovers({ device("f") }, { constraints = { off_n2 } }))
    assert.is_false(recovers({ device("f") }, { constraints = { off_n2, { ban = "f", node = "n3" } } }))
    local n3_down = { "n1", "n2", { name = "n3", state = "offline" }, "n4", "n5" }
    assert.is_false(
      recovers({ device("f") }, { nodes = n3_down, constraints = { { ban = "f", rule = "#uname ne n3" } } })
    )
  end)

  it("by a node in standby, where the device does not run", function()
    local nodes = { "n1", { name = "n2", standby = true }, "n3" }
    assert.is_true(recovers({ device("f") }, { nodes = nodes, constraints = { { ban = "f", node = "n3" } } }))
  end)

  it("in an opt-in cluster only if a location lets the device onto another node", function()
    local function with_device_on(node)
      local constraints = { { location = "db", rule = "defined #uname", score = 1 } }
      table.insert(constraints, { location = "f", node = node, score = 0 })
      return recovers({ device("f") }, { options = { symmetric_cluster = false }, constraints = constraints })
    end
    assert.is_true(with_device_on("n2"))
    assert.is_false(with_device_on("n1"))
  end)

  it("by its fencing levels alone, of which one must work as a whole", function()
    local function with(topology)
      return recovers({ device("good"), device("bad", { pcmk_host_list = "n2" }) }, topology)
    end
    assert.is_false(with(levels({ target = "n1", devices = "good,bad" })))
    assert.is_false(with(levels({ target = "n1", devices = "gone" })))
    assert.is_true(with(levels({ target = "n1", devices = "bad" }, { target = "n1", devices = "good" })))
    assert.is_false(with(levels({ ["target-pattern"] = "^n[13]", devices = "bad" })))
    assert.is_true(with(levels({ ["target-pattern"] = "^n[23]", devices = "bad" })))
    assert.is_false(with(levels({ ["target-attribute"] = "rack", ["target-value"] = "a", devices = "bad" })))
  end)

  it("by a watchdog that has a timeout, and is on that node", function()
    local sbd = { options = { have_watchdog = true, stonith_watchdog_timeout = "10s" } }
    assert.is_true(recovers({}, sbd))
    assert.is_false(recovers({}, { options = { have_watchdog = true } }))
    local elsewhere = device("watchdog", { pcmk_host_list = "n2 n3" }, { agent = "stonith:fence_watchdog" })
    assert.is_false(recovers({ elsewhere }, sbd))
  end)
end)

describe("nodes that are to fence themselves without quorum", function()
  it("need no sound node for that", function()
    local more = { quorum = false, options = { no_quorum_policy = "suicide" }, xml = { ["no-quorum-panic"] = "1" } }
    assert.equal(3, #roost.cluster(site({ device("f") }, more)):plan():outcome().fenced)
  end)
end)

describe("a node that no device covers", function()
  local path = clusters.file(site({ device("f", { pcmk_host_list = "n2" }) }))

  it("is told by place and by actions alike", function()
    local placed = command.run({ "place", "--node-fail", "n1", path }).out
    assert.matches("unknown +db +it cannot start until n1 is fenced, and no fence device covers n1", placed)
    local actions = command.run({ "actions", "--node-fail", "n1", path }).out
    assert.matches("Stalled: fence n1 %(reboot%).* as no fence device covers n1", actions)
    assert.matches("db: for good, as n1 cannot be fenced", actions)
  end)

  it("is fenced all the same in what imitates crm_simulate", function()
    assert.matches("db n%d Started", command.run({ "place", "--as-simulated", "--node-fail", "n1", path }).out)
  end)
end)
