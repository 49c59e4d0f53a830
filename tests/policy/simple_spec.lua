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
    assert.same({ a = "n1" }, layout({ nodes = nodes, resources = { { id = "a", running = "n1" } } }))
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
