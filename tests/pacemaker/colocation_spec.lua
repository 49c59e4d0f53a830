local plan_of = require("tests.support.planning")

local INFINITY = require("roost").INFINITY

describe("a colocation", function()
  it("confines the dependent to the primary's node, and lets it choose that node", function()
    local scores = plan_of({
      resources = { "db", "web" },
      constraints = { { colocate = "web", with = "db" }, { location = "web", node = "n2", score = 50 } },
    })
    assert.same({ { n1 = 0, n2 = 50 }, { n1 = -INFINITY, n2 = 50 } }, { scores.db, scores.web })
  end)

  it("passes on its share of a wish when it is optional", function()
    local scores = plan_of({
      resources = { "db", "web" },
      constraints = {
        { colocate = "web", with = "db", score = 250000 },
        { location = "web", node = "n2", score = 40 },
      },
    })
    assert.same({ 10, 250040 }, { scores.db.n2, scores.web.n2 })
  end)

  it("stops the dependent with the primary, but not the primary with the dependent", function()
    local function nodes(stopped)
      local _, plan = plan_of({
        resources = { "db", "web" },
        constraints = { { colocate = "web", with = "db" }, { ban = stopped, rule = "defined #uname" } },
      })
      return { plan:nodes_of("db"), plan:nodes_of("web") }
    end
    assert.same({ {}, {} }, nodes("db"))
    assert.same({ { "n1" }, {} }, nodes("web"))
  end)

  it("gives way when a mere dislike would leave no node", function()
    local _, plan = plan_of({
      nodes = { "n1" },
      resources = { "a", "b" },
      constraints = { { colocate = "b", with = "a", score = -9 } },
    })
    assert.same({ "n1" }, plan:nodes_of("b"))
  end)

  it("by an attribute allows every node with the same value", function()
    local scores = plan_of({
      nodes = { { name = "n1", rack = "a" }, { name = "n2", rack = "A" }, { name = "n3", rack = "b" } },
      resources = { "a", "b" },
      constraints = { { colocate = "b", with = "a", attribute = "rack" } },
    })
    assert.same({ n1 = 0, n2 = 0, n3 = -INFINITY }, scores.b)
  end)

  it("without influence does not move a running primary, from 2.1", function()
    local cluster = {
      resources = { { id = "db", running = "n1", stickiness = 1 }, { id = "web", critical = false } },
      constraints = { { colocate = "web", with = "db" }, { ban = "web", node = "n1" } },
    }
    assert.same({ -INFINITY, 1 }, { plan_of(cluster, "2.0.5").db.n1, plan_of(cluster, "2.1.4").db.n1 })
  end)

  it("shrinks along a chain, from 2.1.6", function()
    local cluster = {
      resources = { "a", "b", "c" },
      constraints = {
        { colocate = "b", with = "a", score = 500000 },
        { colocate = "c", with = "b", score = 500000 },
        { location = "c", node = "n2", score = 400 },
      },
    }
    assert.same({ 200, 100 }, { plan_of(cluster, "2.1.5").a.n2, plan_of(cluster, "2.1.6").a.n2 })
  end)

  it("makes way for a dependent that must keep away and has one node, from 2.1.7", function()
    local cluster = {
      resources = { "a", "b" },
      constraints = { { colocate = "b", with = "a", score = "-INFINITY" }, { ban = "b", node = "n2" } },
    }
    assert.same({ 0, INFINITY }, { plan_of(cluster, "2.1.6").a.n2, plan_of(cluster, "2.1.7").a.n2 })
  end)

  it("in a loop still ends", function()
    local _, plan = plan_of({
      resources = { "a", "b" },
      constraints = { { colocate = "a", with = "b" }, { colocate = "b", with = "a" } },
    })
    assert.same({ { "n1" }, { "n1" } }, { plan:nodes_of("a"), plan:nodes_of("b") })
  end)
end)

describe("a colocation set", function()
  local function running(sets, score)
    local _, plan = plan_of({
      nodes = { "n1", "n2", "n3" },
      resources = { "a", { id = "b", target_role = not score and "Stopped" or nil }, "c" },
      constraints = { { colocate = sets, score = score } },
    })
    return { a = plan:nodes_of("a")[1], b = plan:nodes_of("b")[1], c = plan:nodes_of("c")[1] }
  end

  it("makes each member depend on the one before", function()
    assert.same({ a = "n1" }, running({ "a", "b", "c" }))
  end)

  it("makes an earlier set depend on a later one", function()
    assert.same({ c = "n1" }, running({ { "a" }, { "b" }, { "c" } }))
  end)

  it("with a negative score keeps every two members apart", function()
    assert.same({ a = "n1", b = "n2", c = "n3" }, running({ "a", "b", "c" }, "-INFINITY"))
  end)
end)

describe("a group", function()
  it("shows the stickiness of each member and of all behind it", function()
    local scores =
      plan_of({ defaults = { stickiness = 10 }, resources = { { group = "g", "a", "b", "c", running = "n2" } } })
    assert.same({ 30, 20, 10 }, { scores.a.n2, scores.b.n2, scores.c.n2 })
  end)

  it("runs up to a member that can run nowhere", function()
    local _, plan = plan_of({
      resources = { { group = "g", "a", "b", "c" } },
      constraints = { { ban = "b", rule = "defined #uname" } },
    })
    assert.same({ { "n1" }, {}, {} }, { plan:nodes_of("a"), plan:nodes_of("b"), plan:nodes_of("c") })
  end)

  it("follows a colocation of a later member as a whole, from 2.1.7", function()
    local cluster = {
      resources = { { group = "g", "a", "b" }, "db" },
      constraints = { { colocate = "b", with = "db" }, { location = "db", node = "n2" } },
    }
    assert.same({ "n1" }, select(2, plan_of(cluster, "2.1.6")):nodes_of("b"))
    assert.same({ "n2" }, select(2, plan_of(cluster, "2.1.7")):nodes_of("b"))
  end)
end)
