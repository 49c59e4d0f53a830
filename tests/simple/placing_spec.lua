local roost = require("roost")
local support = require("tests.policy.support")

local function plan(description, ...)
  description.nodes = description.nodes or { "n1", "n2" }
  return roost.cluster(description):plan({ profile = require("roost.simple"), policies = { ... } })
end

local function layout(...)
  return support.layout(plan(...))
end

describe("the simple profile", function()
  it("deals jobs out to the nodes that are up", function()
    local nodes = { "n1", { name = "n2", state = "offline" }, { name = "n3", standby = true }, "n4" }
    assert.same({ a = "n1", b = "n4", c = "n1" }, layout({ nodes = nodes, resources = { "a", "b", "c" } }))
  end)

  it("gives the room to the highest priority, and to a group only whole", function()
    local nodes = { { name = "n1", capacity = { cpu = 3 } } }
    local group = { group = "g", { id = "a", needs = { cpu = 1 } }, { id = "b", needs = { cpu = 1 } } }
    local urgent = { id = "c", needs = { cpu = 2 }, priority = 1 }
    assert.same({ c = "n1" }, layout({ nodes = nodes, resources = { group, urgent } }))
  end)

  it("weighs locations against stickiness", function()
    local function with_score(score)
      local resources = { { id = "a", running = "n2", stickiness = 10 } }
      return layout({ resources = resources, constraints = { { location = "a", node = "n1", score = score } } }).a
    end
    assert.same({ "n2", "n2", "n1" }, { with_score(9), with_score(10), with_score(11) })
  end)

  it("keeps a group together, off a node that is banned for a later member", function()
    local cluster = { resources = { { group = "g", "a", "b" } }, constraints = { { ban = "b", node = "n1" } } }
    assert.same({ a = "n2", b = "n2" }, layout(cluster))
  end)

  it("puts one instance on a node", function()
    assert.same({ ["a:0"] = "n1", ["a:1"] = "n2" }, layout({ resources = { { id = "a", instances = 3 } } }))
  end)

  it("obeys policies", function()
    local cluster = { resources = { { group = "g", "a", "b" } } }
    assert.same({ a = "n1", b = "n1" }, layout(cluster))
    assert.same({ a = "n2", b = "n2" }, layout(cluster, support.refusing("b", "n1")))
    assert.same({ a = "n2", b = "n2" }, layout(cluster, support.adding("g", "n2", 1)))
  end)

  it("refuses a ban that names an unknown node or resource", function()
    local _, problem = pcall(plan, { resources = { "a" }, constraints = { { ban = "a", node = "n9" } } })
    assert.matches('^constraints%[1%].node: unknown node "n9"', problem.message)
    _, problem = pcall(plan, { resources = { "a" }, constraints = { { ban = "z", node = "n1" } } })
    assert.matches('^constraints%[1%].ban: unknown resource "z"', problem.message)
  end)

  it("starts no second copy of what may still run on an unseen node", function()
    local nodes = { { name = "n1", state = "unseen" }, "n2" }
    local result = plan({ nodes = nodes, resources = { { id = "a", running = "n1" } } }):outcome()
    assert.same({ "Unknown", "n1" }, { result.resources[1].role, result.resources[1].after[1].node.name })
  end)

  local rooms = support.hosts
  local job = support.vm

  it("puts nothing out for an equal priority", function()
    assert.same({ old = "n1" }, layout({ nodes = rooms(2), resources = { job("new", 2), job("old", 2, "n1") } }))
  end)

  it("puts out the lowest priority, and of that the least that is enough", function()
    local resources = { job("mid", 7, "n1", 5), job("big", 5, "n2"), job("small", 2, "n2"), job("vip", 2, nil, 9) }
    assert.same({ mid = "n1", big = "n2", vip = "n2" }, layout({ nodes = rooms(7, 7), resources = resources }))
  end)

  it("says why each resource changes or waits", function()
    local made = plan({ nodes = rooms(2), resources = { job("low", 2, "n1"), job("vip", 2, nil, 9) } })
    assert.equal("it takes the place of low, of lower priority", made:resource("vip").reason)
    local reason = "it makes way for vip, of higher priority, and no node that is open to it has room"
    assert.equal(reason, made:resource("low").reason)
  end)

  it("starts a leader where its follower has room too", function()
    local cluster = { nodes = rooms(3, 4), resources = { job("app", 2), job("cache", 2) } }
    cluster.constraints = { { colocate = "cache", with = "app" } }
    assert.same({ app = "n2", cache = "n2" }, layout(cluster))
  end)

  it("moves a leader with a follower that must leave", function()
    local cluster = { resources = { { id = "app", running = "n1" }, { id = "cache", running = "n1" } } }
    cluster.constraints = { { colocate = "cache", with = "app" }, { ban = "cache", node = "n1" } }
    assert.same({ app = "n2", cache = "n2" }, layout(cluster))
  end)

  it("chooses nodes by a rule, with numbers compared as such", function()
    local nodes = { { name = "n1", cores = 9 }, { name = "n2", cores = 10 } }
    local constraints = { { ban = "a", rule = { any = { "cores lt 10", "not_defined cores" } } } }
    assert.same({ a = "n2" }, layout({ nodes = nodes, resources = { "a" }, constraints = constraints }))
  end)

  it("leaves alone what is unmanaged, stopped, or on a node in maintenance", function()
    local nodes = { { name = "n1", standby = true }, { name = "n2", maintenance = true }, "n3" }
    local resources = {
      { id = "pinned", managed = false, running = "n1" },
      { id = "off", target_role = "Stopped", running = "n3" },
      { id = "kept", running = "n2" },
      "new",
    }
    assert.same({ pinned = "n1", kept = "n2", new = "n3" }, layout({ nodes = nodes, resources = resources }))
  end)

  it("lets the scores choose which instances go when a clone shrinks", function()
    local cluster = { resources = { { id = "web", instances = 1, running = { "n1", "n2" } } } }
    assert.same({ ["web:0"] = "n1" }, layout(cluster))
    assert.same({ ["web:1"] = "n2" }, layout(cluster, support.adding("web-clone", "n2", 1)))
  end)

  it("makes no row for what is settled", function()
    local made = plan({ resources = { { id = "old", running = "n1" }, "new" } })
    assert.is_nil(rawget(made:resource("old"), "row"))
    assert.equal(0, made:scores_of("old").n2)
  end)

  it("refuses what it cannot heed, and names the key", function()
    for key, description in pairs({
      promotable = { resources = { { id = "a", promotable = true } } },
      order = { resources = { "a", "b" }, constraints = { { order = "a", before = "b" } } },
      role = { resources = { "a" }, constraints = { { ban = "a", node = "n1", role = "Promoted" } } },
      transient = { nodes = { { name = "n1", transient = { standby = "on" } } } },
      symmetric_cluster = { options = { symmetric_cluster = false } },
      needs = { resources = { { group = "g", job("a", 1 << 62), job("b", 1 << 62) } } },
    }) do
      local _, problem = pcall(plan, description)
      assert.equal("input", problem.kind)
      assert.matches(key, problem.message)
    end
  end)
end)

describe("a profile", function()
  it("can have a step replaced", function()
    local cluster =
      roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "a", running = "n2", stickiness = 5 } } })
    local forgetful = roost.release("3.0.0"):replace("stickiness", function() end)
    assert.same(
      { 5, 0 },
      { cluster:plan({}):scores_of("a").n2, cluster:plan({ profile = forgetful }):scores_of("a").n2 }
    )
  end)
end)
