local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local tree = require("roost.tree")

local POWER = { id = "power", agent = "stonith:fence_ipmilan", running = "n1" }
local DB = { id = "db", running = "n3" }

local function site(resources, more)
  local description = { nodes = { "n1", "n2", "n3" }, defaults = { stickiness = 10 }, resources = resources }
  for key, value in pairs(more or {}) do
    description[key] = value
  end
  return clusters.file(description)
end

local function third(node)
  return { "n1", "n2", tree.with(node, { name = "n3" }) }
end

local function answer_of(...)
  return command.json({ ... })
end

--- The later changes and the troubles, as words such as "stop db once n3 has joined".
local function told(answer)
  local found = {}
  for _, key in ipairs({ "postponed", "troubles" }) do
    for _, item in ipairs(answer[key]) do
      table.insert(found, ("%s %s %s"):format(item.change or item.kind, item.id, item.when or "now"))
    end
  end
  assert.equal(found[1] == nil, answer.passes)
  return table.concat(found, ", ")
end

describe("an edit whose effect is held up", function()
  local joining = { nodes = third({ state = "pending" }) }

  it("is reviewed for when a node has joined", function()
    local running = site({ POWER, DB }, joining)
    assert.equal("stop db once n3 has joined", told(answer_of("review", running, site({ POWER }))))
    local disabled, changed = { id = "db", target_role = "Stopped" }, { id = "db", params = { port = 1 } }
    assert.equal("stop db once n3 has joined", told(answer_of("review", running, site({ POWER, disabled }))))
    assert.equal("restart db once n3 has joined", told(answer_of("review", running, site({ POWER, changed }))))
    assert.equal("", told(answer_of("review", running, site({ POWER, { id = "db", stickiness = 20 } }))))
  end)

  it("is so without fencing too, where a joining node counts as offline", function()
    local pinned = tree.with(joining, { constraints = { { ban = "web", rule = "#uname ne n3" } } })
    local running = site({ { id = "db", running = "n1" }, "web" }, pinned)
    assert.equal("stopped web once n3 has joined", told(answer_of("review", running, site({ "db" }))))
  end)

  it("is reviewed for when maintenance has ended as well", function()
    local paused = tree.with(joining, { options = { maintenance_mode = true } })
    local answer = answer_of("review", site({ POWER, DB }, paused), site({ POWER }, paused))
    assert.equal("stop db once maintenance ends and n3 has joined", told(answer))
  end)

  it("is reviewed for when quorum is back", function()
    for _, policy in ipairs({ "freeze", "stop" }) do
      local nodes = { "n1", { name = "n2", state = "lost" }, { name = "n3", state = "lost" } }
      local halted = { nodes = nodes, quorum = false, options = { no_quorum_policy = policy } }
      local running = site({ POWER, DB }, halted)
      local answer = answer_of("review", running, site({ POWER }, halted))
      assert.equal("stop db once quorum is back", told(answer))
      assert.equal("", told(answer_of("review", running, running)))
    end
  end)

  it("is reviewed for when a node has been fenced by hand", function()
    local device = tree.with(POWER, { params = { pcmk_host_list = "n1 n2" } })
    local running = site({ device, DB }, { nodes = third({ state = "lost" }) })
    assert.equal("stopped db once n3 has been fenced", told(answer_of("review", running, site({ device }))))
    assert.equal("", told(answer_of("review", running, running)))
  end)

  it("is reviewed for when a failed stop has been cleaned up", function()
    local running = site({ tree.with(DB, { failed = { node = "n3", action = "stop" } }) })
    local disabled = site({ { id = "db", target_role = "Stopped" } })
    assert.equal("stopped db once db has been cleaned up", told(answer_of("review", running, disabled)))
    assert.equal("stopped db once db has been cleaned up", told(answer_of("review", running, site({}))))
    assert.equal("", told(answer_of("review", running, running)))
  end)

  it("is reviewed for when a blocked resource no longer holds up its group", function()
    local function shop(port)
      local web = { id = "web", failed = { node = "n3", action = "stop" } }
      return site({ { group = "shop", { id = "db", params = { port = port } }, web, running = "n3" } })
    end
    assert.matches("restart db once web has been cleaned up", told(answer_of("review", shop(1), shop(2))))
  end)

  it("is reviewed for when a resource that ran twice runs once", function()
    local double = { id = "db", running = { "n1", "n2" }, multiple_active = "block" }
    local answer = answer_of("review", site({ double }), site({ tree.with(double, { target_role = "Stopped" }) }))
    assert.equal("stop db once db has been cleaned up", told(answer))
  end)

  it("says when what it takes down comes back", function()
    local web = { id = "web", running = "n2" }
    local running = site({ POWER, DB, web }, joining)
    local ordered = site({ POWER, DB, web }, { constraints = { { order = "db", before = "web" } } })
    local outage = { service = "web", promoted = false, returns = false, back = "once n3 has joined" }
    assert.same({ outage }, answer_of("review", running, ordered).outages)
    assert.matches("web  back only once n3 has joined", command.run({ "review", running, ordered }).out)
    assert.matches("web  for good", command.run({ "review", running, site({ POWER, DB }) }).out)
  end)

  it("is no pass for diff", function()
    local running = site({ POWER, DB }, joining)
    local answer = answer_of("diff", running, site({ POWER, tree.with(DB, { target_role = "Stopped" }) }, joining))
    assert.same({ false, "n3 has joined", "db" }, { answer.passes, answer.condition, answer.resources[1].resource })
    assert.is_true(answer_of("diff", running, site({ POWER, DB }, joining)).passes)
  end)

  it("is swept by diff once the node has joined", function()
    local function banned(node)
      return site({ POWER, { id = "db", running = "n1" } }, {
        nodes = third({ state = "pending" }),
        constraints = { { ban = "db", node = "n2" }, node and { ban = "db", node = node } },
      })
    end
    local failure = answer_of("diff", "--sweep", banned(), banned("n3")).failures[1]
    assert.same({ "n1", "once n3 has joined" }, { failure.to.name, failure.when })
  end)
end)

describe("a new resource whose start is held up", function()
  local LOST = { "n1", { name = "n2", state = "lost" }, { name = "n3", state = "lost" } }
  local BESIDE = { { colocate = "web", with = "db" } }
  local HOLDUPS = {
    ["n3 has joined"] = { nodes = third({ state = "pending" }) },
    ["quorum is back"] = { nodes = LOST, quorum = false },
    ["maintenance ends"] = { nodes = third({ maintenance = true }) },
  }

  for clause, holdup in pairs(HOLDUPS) do
    local function added(constraints)
      local changed = site({ POWER, DB, "web" }, tree.with(holdup, { constraints = constraints }))
      return answer_of("review", site({ POWER, DB }, holdup), changed)
    end

    it("passes if it starts once " .. clause, function()
      local answer = added(BESIDE)
      assert.same({ true, "once " .. clause }, { answer.passes, answer.postponed[1].when })
    end)

    it("fails if it cannot start even once " .. clause, function()
      assert.equal("blocked web now", told(added({ BESIDE[1], { ban = "web", rule = "#uname ne n4" } })))
    end)
  end

  it("does not excuse an old one that the edit holds up", function()
    local paused = { nodes = third({ maintenance = true }) }
    local changed = site({ POWER, DB, "web" }, tree.with(paused, { constraints = BESIDE }))
    assert.matches("blocked web now", told(answer_of("review", site({ POWER, DB, "web" }, paused), changed)))
  end)
end)

describe("a new instance on a node that goes into standby anyway", function()
  local later = { tag = "rule", score = 0, { tag = "date_expression", operation = "gt", start = "2090-01-01" } }
  local standby = { tag = "instance_attributes", later, { tag = "nvpair", name = "standby", value = "on" } }
  local draining = { nodes = third({ xml = { standby } }) }

  local function added(resource, constraints, earlier)
    local changed = site({ POWER, resource }, tree.with(draining, { constraints = constraints }))
    return answer_of("review", site({ POWER, earlier }, draining), changed)
  end

  it("may stop with it", function()
    assert.equal("", told(added({ id = "web", instances = 3 })))
    assert.equal("", told(added({ bundle = "b", "web", image = "i", control_port = 3121, replicas = 3 })))
    local two = { id = "web", instances = 2, running = { "n1", "n2" } }
    assert.equal("", told(added({ id = "web", instances = 3 }, nil, two)))
  end)

  it("may not if it is the last", function()
    assert.matches("^stop web", told(added({ id = "web", instances = 3 }, { { ban = "web", rule = "#uname ne n3" } })))
  end)

  it("may not if it is the edit that brings the standby", function()
    local answer = answer_of("review", site({ POWER }), site({ POWER, { id = "web", instances = 3 } }, draining))
    assert.matches("^stop web", told(answer))
  end)
end)

describe("an edit in the middle of a restart", function()
  local stopping = { nodes = third({ history = { { resource = "db", "start", { "stop", status = "pending" } } } }) }

  it("stops what it removes or disables", function()
    local running = site({ "db" }, stopping)
    assert.equal("stopped db now", told(answer_of("review", running, site({}))))
    local answer = answer_of("review", running, site({ { id = "db", target_role = "Stopped" } }))
    assert.equal("stopped db now", told(answer))
    assert.matches("^without the edit it would run on n%d; it is disabled", answer.troubles[1].reason)
  end)

  it("stops an instance that it leaves no room for", function()
    local web = { id = "web", instances = 3, running = { "n1", "n2" } }
    local answer = answer_of("review", site({ web }), site({ tree.with(web, { instances = 2 }) }))
    assert.equal("stopped web now", told(answer))
  end)

  it("may remove what was not to run anyway, or change what is about to start", function()
    local disabled = site({ { id = "db", target_role = "Stopped" } }, stopping)
    assert.equal("", told(answer_of("review", disabled, site({}))))
    assert.equal("", told(answer_of("review", site({ "db" }, stopping), site({ { id = "db", params = { a = 1 } } }))))
  end)
end)

describe("the removal of a bundle's replica", function()
  local function bundle(replicas, running)
    local device = tree.with(POWER, { params = { pcmk_host_list = "n1 n2 n3" } })
    return site({
      device,
      { bundle = "b", "db", image = "i", control_port = 3121, replicas = replicas, running = running },
    })
  end

  it("stops that replica alone, whose node needs no fence device", function()
    local answer = answer_of("review", bundle(2, { "n1", "n2" }), bundle(1))
    local changes = {}
    for i, change in ipairs(answer.changes) do
      changes[i] = change.change .. " " .. change.id
    end
    assert.same({ "stop b-podman-1", "stop b-1", "stop db" }, changes)
    assert.same({ {}, {}, {} }, { answer.later, answer.troubles, answer.findings })
  end)
end)

describe("roost diff", function()
  it("does not pass if only one side fences a node that runs nothing", function()
    local resources = { POWER, { id = "db", running = "n2" } }
    local doomed = site(resources, { nodes = third({ transient = { terminate = "true" } }) })
    local answer = answer_of("diff", site(resources), doomed)
    assert.same({ false, { { side = "to", node = "n3" } } }, { answer.passes, answer.fenced })
    assert.matches("\n+ The cluster fences n3.\n", command.run({ "diff", site(resources), doomed }).out, 1, true)
    assert.is_true(answer_of("diff", "--node-fail", "n3", site(resources)).passes)
  end)

  it("does not pass a side that never settles once maintenance ends", function()
    local function paused(stickiness)
      local db = { id = "db", running = "n1", stickiness = stickiness }
      local nodes = { "n1", "n2" }
      return site({ db }, { nodes = nodes, release = "2.0.5", options = { maintenance_mode = true } })
    end
    local answer = answer_of("diff", paused(-1), paused(-2))
    assert.same({ false, "maintenance ends", { "from", "to" } }, { answer.passes, answer.condition, answer.restless })
  end)

  it("pairs the failures of anonymous instances by their nodes", function()
    local function listed(nodes)
      return site({
        { id = "web", instances = 2, running = { "n1", "n2" }, migration_threshold = 1 },
        { id = "ip", running = "n1" },
      }, {
        nodes = nodes,
        constraints = { { colocate = "ip", with = "web" }, { ban = "ip", node = "n2" } },
      })
    end
    assert.same({}, answer_of("diff", "--sweep", listed({ "n1", "n2" }), listed({ "n2", "n1" })).failures)
  end)
end)

describe("with very many resources in maintenance", function()
  local function held(constraint)
    local text =
      [[local resources = { { id = "db", running = "n1", managed = false }, { id = "disk", managed = false } }
      for i = 1, 68 do resources[i + 2] = { id = "r" .. i, running = "n2", managed = false } end
      return { nodes = { "n1", "n2" }, defaults = { stickiness = 10 }, resources = resources,
        constraints = { { location = "disk", node = "n1", score = 5 }, %s } }]]
    return files.write("held.lua", text:format(constraint or ""))
  end

  it("review still finds that one suffers while another stays in it, and says how it has looked", function()
    local answer = answer_of("review", held(), held('{ colocate = "db", with = "disk" }'))
    assert.matches("stop db once resource db, resource r%d+, .* alone leave maintenance", told(answer))
    assert.matches("70 nodes and resources are in maintenance", table.concat(answer.notes))
  end)
end)
