local plan_of = require("tests.support.planning")

local INFINITY = require("roost").INFINITY

local function matches(rule, node, release, now)
  node.name = "n1"
  local cluster =
    { now = now, nodes = { node }, resources = { "a" }, constraints = { { location = "a", rule = rule, score = 5 } } }
  return plan_of(cluster, release).a.n1 == 5
end

describe("a location", function()
  it("adds its score, and a ban beats any preference", function()
    local constraints =
      { { location = "a", node = "n1" }, { ban = "a", node = "n1" }, { location = "a", node = "n2", score = 5 } }
    assert.same({ n1 = -INFINITY, n2 = 5 }, plan_of({ resources = { "a" }, constraints = constraints }).a)
  end)

  it("is the only way onto a node in an opt-in cluster", function()
    local constraints = { { location = "a", node = "n2", score = 0 } }
    assert.same(
      { n2 = 0 },
      plan_of({ options = { symmetric_cluster = false }, resources = { "a" }, constraints = constraints }).a
    )
  end)

  it("on a group scores for its first member only", function()
    local scores = plan_of({
      resources = { { group = "g", "a", "b" } },
      constraints = { { location = "g", node = "n2", score = 9 } },
    })
    assert.same({ 9, 9, 0 }, { scores.g.n2, scores.a.n2, scores.b.n2 })
  end)

  it("reaches every top-level resource that its pattern matches", function()
    local constraints = {
      { location = "^w", pattern = true, node = "n2", score = 1 },
      { location = "!b$", pattern = true, node = "n1", score = 2 },
    }
    local scores = plan_of({ resources = { "web", "www", "db" }, constraints = constraints })
    assert.same({ { n1 = 0, n2 = 1 }, { n1 = 2, n2 = 1 }, { n1 = 0, n2 = 0 } }, { scores.web, scores.www, scores.db })
  end)

  it("reaches the members of a tag and the users of a template", function()
    local scores = plan_of({
      resources = { { template = "t" }, { id = "a", uses = "t" }, "b" },
      tags = { both = { "a", "b" } },
      constraints = { { location = "t", node = "n1", score = 1 }, { location = "both", node = "n1", score = 10 } },
    })
    assert.same({ 11, 10 }, { scores.a.n1, scores.b.n1 })
  end)

  it("with exclusive discovery closes all other nodes", function()
    local constraints = { { location = "a", node = "n2", score = 0, discovery = "exclusive" } }
    assert.same({ n1 = -INFINITY, n2 = 0 }, plan_of({ resources = { "a" }, constraints = constraints }).a)
  end)

  it("bans a node that lacks its score attribute, until 3.0", function()
    local cluster = {
      nodes = { { name = "n1", speed = 30 }, "n2" },
      resources = { "a" },
      constraints = { { location = "a", rule = "defined #uname", score_attribute = "speed" } },
    }
    assert.same({ n1 = 30, n2 = -INFINITY }, plan_of(cluster, "2.1.9").a)
    assert.same({ n1 = 30, n2 = 0 }, plan_of(cluster, "3.0.0").a)
  end)

  it("with an or-rule adds the base score of an offline node, until 2.1.8", function()
    local cluster = {
      nodes = { "n1", { name = "n2", state = "offline" } },
      resources = { "a" },
      constraints = { { location = "a", rule = { any = { "defined #uname", "defined x" } }, score = 5 } },
    }
    assert.same({ -INFINITY, 5 }, { plan_of(cluster, "2.1.7").a.n2, plan_of(cluster, "2.1.9").a.n2 })
  end)
end)

describe("a rule", function()
  it("compares strings without regard to case", function()
    assert.is_true(matches("rack eq A", { rack = "a" }))
  end)

  it("is true for ne, and false for lt, where the attribute is missing", function()
    assert.same({ true, false }, { matches("rack ne a", {}), matches("rack lt 1", {}) })
  end)

  it("compares as integers, numbers or versions", function()
    assert.is_true(matches("speed gt 9", { speed = 10 }))
    assert.is_false(matches({ test = "speed gt 9", type = "string" }, { speed = 10 }))
    assert.is_false(matches({ test = "speed gt 1", type = "integer" }, { speed = "1.9" }))
    assert.is_true(matches("speed gt 1", { speed = "1.9" }))
    assert.is_true(matches({ test = "speed gt 1.9", type = "version" }, { speed = "1.10" }))
  end)

  it("includes both ends of a range of dates", function()
    local range = { from = "2030-01-01", to = "2030-01-02" }
    assert.is_true(matches(range, {}, nil, "2030-01-02 00:00:00"))
    assert.is_false(matches(range, {}, nil, "2030-01-02 00:00:01"))
  end)

  it("ends a month after 31 January on the last day of February", function()
    local month = { from = "2030-01-31", lasting = { months = 1 } }
    assert.is_true(matches(month, {}, nil, "2030-02-28 00:00:00"))
    assert.is_false(matches(month, {}, nil, "2030-03-01 00:00:00"))
  end)

  it("reads a date_spec in the zone of the time that is asked for", function()
    local constraints = { { location = "a", rule = { during = { weekdays = "1-5", hours = "9-16" } }, score = 5 } }
    local cluster = require("roost").cluster({ nodes = { "n1" }, resources = { "a" }, constraints = constraints })
    for now, score in pairs({
      ["2030-01-04 16:59:59 +09:00"] = 5,
      ["2030-004T17:00Z"] = 0,
      ["2030-W01-6 12:00:00Z"] = 0,
    }) do
      assert.equal(score, cluster:plan({ now = now }):scores_of("a").n1, now)
    end
  end)
end)

describe("node health", function()
  local function cluster(strategy)
    return {
      options = { node_health_strategy = strategy, node_health_yellow = -30, node_health_base = 7 },
      nodes = {
        { name = "n1", transient = { ["#health-a"] = "red" } },
        { name = "n2", transient = { ["#health-a"] = "yellow" } },
      },
      resources = { "a", { id = "b", allow_unhealthy_nodes = true } },
    }
  end

  it("gives the colours the values of its strategy", function()
    assert.same({ n1 = 0, n2 = 0 }, plan_of(cluster("none")).a)
    assert.same({ n1 = -INFINITY, n2 = 0 }, plan_of(cluster("migrate-on-red")).a)
    assert.same({ n1 = -INFINITY, n2 = -23 }, plan_of(cluster("progressive")).a)
  end)

  it("spares a resource that allows unhealthy nodes, from 2.1", function()
    assert.same(
      { -INFINITY, 0 },
      { plan_of(cluster("only-green"), "2.0.5").b.n2, plan_of(cluster("only-green"), "2.1.4").b.n2 }
    )
  end)
end)

describe("a ticket", function()
  local function node_of(state, policy, standby)
    local _, plan = plan_of({
      nodes = { "n1", { name = "n2", standby = standby } },
      tickets = { t = state },
      resources = { { id = "a", running = "n2", stickiness = 1 } },
      constraints = { { ticket = "t", resource = "a", loss_policy = policy } },
    })
    return plan:nodes_of("a")[1]
  end

  it("lets its resources run only while it is granted and active", function()
    assert.same({ "n2" }, { (node_of("granted")), (node_of("revoked")), (node_of("standby")) })
  end)

  it("freezes them where they are, if that is its policy", function()
    assert.equal("n2", node_of("revoked", "freeze"))
    assert.same({ "n1", "n2" }, { node_of("granted", "freeze", true), node_of("revoked", "freeze", true) })
  end)
end)
