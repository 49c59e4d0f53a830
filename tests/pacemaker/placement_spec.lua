local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local plan_of = require("tests.support.planning")
local promoted = require("tests.policy.support").promoted

local INFINITY = require("roost").INFINITY

describe("a clone", function()
  it("has an instance for each node, and closes the nodes that are taken", function()
    local scores = plan_of({ clones = { "c" } })
    assert.same({ { n1 = 0, n2 = 0 }, { n1 = -INFINITY, n2 = 0 } }, { scores["c:0"], scores["c:1"] })
  end)

  it("gives a running instance the stickiness 1", function()
    assert.same({ n1 = 0, n2 = 1 }, plan_of({ clones = { { id = "c", instances = 1, running = "n2" } } })["c:0"])
  end)

  it("puts several instances on a node only if it is unique", function()
    local function placed(unique)
      local _, plan =
        plan_of({ nodes = { "n1" }, clones = { { id = "c", instances = 2, per_node = 2, unique = unique } } })
      return plan:node_of("c:1") ~= nil
    end
    assert.same({ false, true }, { placed(false), placed(true) })
  end)

  it("that is interleaved runs only where its primary does", function()
    local _, plan = plan_of({
      clones = { "disk", { id = "fs", interleave = true } },
      constraints = { { colocate = "fs", with = "disk" }, { ban = "disk", node = "n1" } },
    })
    assert.same({ "n2" }, plan:nodes_of("fs"))
  end)

  it("leaves a running instance alone while another takes the better node, from 2.1.7", function()
    local cluster =
      { clones = { { id = "c", running = "n2" } }, constraints = { { location = "c", node = "n1", score = 100 } } }
    assert.equal("n1", select(2, plan_of(cluster, "2.1.6")):node_of("c:0").name)
    assert.equal("n2", select(2, plan_of(cluster, "2.1.7")):node_of("c:0").name)
  end)
end)

describe("promotion", function()
  local function database(promotion, constraints)
    return {
      resources = { { id = "db", promotable = true, running = { "n1", "n2" }, promotion = promotion }, "ip" },
      constraints = constraints,
    }
  end

  it("goes to the highest score, and never to an instance without one", function()
    local scores, plan = plan_of(database({ n2 = 5 }))
    assert.same({ n1 = -1, n2 = 5 }, scores.promotion)
    assert.same({ "n2" }, promoted(plan))
    assert.same({}, promoted(select(2, plan_of(database({})))))
  end)

  it("counts locations for the promoted role, which do not change the instances' nodes", function()
    local scores, plan = plan_of(database({ n1 = 5, n2 = 9 }, { { ban = "db", node = "n2", role = "Promoted" } }))
    assert.same({ n1 = 5, n2 = -INFINITY }, scores.promotion)
    assert.same({ "n1", "n2" }, plan:nodes_of("db"))
  end)

  it("hears what must run with the promoted instance, which then follows it", function()
    local _, plan = plan_of(database({ n1 = 5, n2 = 9 }, {
      { colocate = "ip", with = "db", with_role = "Promoted" },
      { location = "ip", node = "n1", score = 3 },
    }))
    assert.same({ { "n1" }, { "n1" } }, { promoted(plan), plan:nodes_of("ip") })
  end)

  it("ranks an instance without a node last, from 2.1.8", function()
    local cluster = { nodes = { "n1" }, resources = { { id = "db", promotable = true, instances = 2 } } }
    assert.same(
      { 0, -INFINITY },
      { plan_of(cluster, "2.1.7").promotion["db:1"], plan_of(cluster, "2.1.9").promotion["db:1"] }
    )
  end)
end)

describe("a remote node", function()
  it("can be used once its connection has a place, but never by a connection or a fence device", function()
    local scores, plan = plan_of({
      nodes = { "n1" },
      resources = { { id = "fence", agent = "stonith:fence_x" }, "a", { remote = "r1" } },
      constraints = { { location = "a", node = "r1", score = 5 } },
    })
    assert.same({ "r1" }, plan:nodes_of("a"))
    assert.same({ -INFINITY, -INFINITY }, { scores.fence.r1, scores.r1.r1 })
  end)

  it("that is a guest has its connection with its container", function()
    local _, plan =
      plan_of({ resources = { { id = "vm", guest = "g1" } }, constraints = { { location = "vm", node = "n2" } } })
    assert.same({ "n2" }, plan:nodes_of("g1"))
  end)
end)

describe("a bundle", function()
  it("spreads its containers, with each one's address and connection beside it and its instance inside", function()
    local scores, plan =
      plan_of({ resources = { { bundle = "b", "app", replicas = 2, ip_range_start = "192.0.2.254" } } })
    for _, id in ipairs({ "b-podman-1", "b-ip-192.0.3.1", "b-1" }) do
      assert.same({ "n2" }, plan:nodes_of(id), id)
    end
    assert.same({ ["b-1"] = INFINITY }, scores["app:1"])
  end)

  it("settles which preferences its containers take before any node comes up, until 2.1.6", function()
    local cluster = {
      nodes = { "n1", "n2" },
      resources = { { bundle = "web", replicas = 2 }, { bundle = "db", "app", control_port = 3121 } },
      constraints = {
        { location = "web", rule = "defined #kind", score = 10 }, -- lets db's node count, once it is up
        { colocate = "web", with = "db", score = -1 }, -- brings it up during the first container's turn
        { colocate = "web", with = "db", score = 150 },
      },
    }
    assert.same(
      { 9, 159 },
      { plan_of(cluster, "2.1.5")["web-podman-1"].n1, plan_of(cluster, "2.1.6")["web-podman-1"].n1 }
    )
  end)

  it("forgets the nodes that it filled while a loop placed it within an attempt to stay put", function()
    local container = { resource = "b-podman-0", agent = "ocf:heartbeat:podman", "start" }
    local path = clusters.file({
      options = { placement_strategy = "balanced" },
      nodes = { { name = "n1", capacity = { cpu = 5 }, history = { container } } },
      resources = {
        { bundle = "b", { id = "app", needs = { cpu = 3 } }, replicas = 2, ip_range_start = "192.0.2.1" },
        { id = "c", instances = 1 },
      },
      constraints = { { colocate = "c", role = "Promoted", with = "b" }, { colocate = "b", with = "c" } },
    })
    local dump = command.output({ "scores", "--release", "3.0.0", path })
    assert.equal(3, select(2, dump:gsub("primitive_assign: b%-podman%-0 allocation score on n1: 0", "")))
  end)

  it("is sorted as running where its connection is, until 2.1.6", function()
    local cluster = {
      options = { placement_strategy = "balanced" },
      nodes = { { name = "n1", history = { { resource = "b-0", agent = "ocf:pacemaker:remote", "start" } } } },
      resources = { { bundle = "b", "app", control_port = 3121 }, { id = "a", running = "n1" } },
    }
    assert.equal("b", select(2, plan_of(cluster, "2.1.5")).resources[1].id)
    assert.equal("a", select(2, plan_of(cluster, "2.1.6")).resources[1].id)
  end)
end)

describe("the choice of a node", function()
  it("goes to the node with fewest resources, and then by the bytes of the name", function()
    local _, plan = plan_of({ nodes = { "n2", "n10" }, resources = { "a", "b" } })
    assert.same({ { "n10" }, { "n2" } }, { plan:nodes_of("a"), plan:nodes_of("b") })
  end)

  it("stays put in a tie above 0, but not in a tie at 0", function()
    local function node(score)
      local constraints = { { location = "b", rule = "defined #uname", score = score } }
      local _, plan = plan_of({ resources = { "a", { id = "b", running = "n1" } }, constraints = constraints })
      return plan:nodes_of("b")[1]
    end
    assert.same({ "n2", "n1" }, { node(0), node(1) })
  end)

  it("passes over a node in standby, which keeps its score", function()
    local scores, plan = plan_of({ nodes = { { name = "n1", standby = true }, "n2" }, resources = { "a" } })
    assert.same({ 0, "n2" }, { scores.a.n1, plan:node_of("a").name })
  end)
end)

describe("utilization", function()
  local function placed(strategy, resources)
    local nodes = { { name = "n1", capacity = { cpu = 2 } }, { name = "n2", capacity = { cpu = 3 } } }
    local _, plan = plan_of({ options = { placement_strategy = strategy }, nodes = nodes, resources = resources })
    return { a = plan:nodes_of("a")[1], b = plan:nodes_of("b")[1] }
  end
  local function needing(a, b)
    return { id = "a", needs = { cpu = a } }, { id = "b", needs = { cpu = b } }
  end

  it("is ignored, kept to, balanced or packed, by the strategy", function()
    assert.same({ a = "n1", b = "n2" }, placed("default", { needing(9, 9) }))
    assert.same({ a = "n2" }, placed("utilization", { needing(3, 3) }))
    assert.same({ a = "n2", b = "n1" }, placed("balanced", { needing(1, 1) }))
    assert.same({ a = "n1", b = "n1" }, placed("minimal", { needing(1, 1) }))
  end)

  it("looks for room for all that must run together", function()
    assert.same({ a = "n2", b = "n2" }, placed("minimal", { { group = "g", needing(1, 2) } }))
  end)

  describe("for many dependents", function()
    --- Where a disk goes that 24 machines run with. It prefers the small node. The last machine may give room back.
    local function disk_on(room, last_need)
      local resources, constraints = { "disk" }, { { location = "disk", node = "small", score = 9 } }
      for i = 1, 24 do
        resources[i + 1] = { id = ("vm%02d"):format(i), needs = { cpu = i == 24 and last_need or 1 } }
        constraints[i + 1] = { colocate = resources[i + 1].id, with = "disk" }
      end
      local _, plan = plan_of({
        options = { placement_strategy = "utilization" },
        nodes = { { name = "small", capacity = { cpu = 2 } }, { name = "big", capacity = { cpu = room } } },
        resources = resources,
        constraints = constraints,
      })
      return plan:nodes_of("disk")[1]
    end

    it("looks for room for them all, or else for the primary alone", function()
      assert.same({ "big", "small" }, { disk_on(24, 1), disk_on(23, 1) })
    end)

    it("counts a negative need, however late it comes", function()
      assert.equal("big", disk_on(5, -18))
    end)
  end)
end)
