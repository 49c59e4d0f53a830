-- What a fleet meets in its life: drains, groups that grow, clones that shrink, and rules on attributes.
local roost = require("roost")
local simple = require("roost.simple")
local support = require("tests.policy.support")

local function plan(description, profile)
  return roost.cluster(description):plan({ profile = profile or simple })
end

local function layout(...)
  return support.layout(plan(...))
end

local rooms = support.hosts
local job = support.vm

describe("a group, under a kind of one's own,", function()
  local at_most = { keys = { at_most = "integer", of = "resources" } }
  function at_most.filter(made, resource, scores, _, constraint)
    local counts = {}
    for _, other in ipairs(constraint.of) do
      if other ~= resource and other.node then
        counts[other.node] = (counts[other.node] or 0) + 1
        if counts[other.node] >= constraint.at_most then
          scores:ban(made.space:set({ other.node }), "the node has its share")
        end
      end
    end
  end
  local profile = simple:with({ constraints = { at_most = at_most } })

  local function beside(old, most)
    local resources = { old, { group = "pair", "left", "right", priority = 1 } }
    local constraints = { { at_most = most, of = { "pair", "old" } } }
    return layout({ nodes = { "n1" }, resources = resources, constraints = constraints }, profile)
  end

  it("does not start if its members break the constraint together", function()
    assert.same({ old = "n1" }, beside({ id = "old", running = "n1" }, 1))
  end)

  it("puts out no equal for the share of its second member", function()
    assert.same({ old = "n1" }, beside({ id = "old", running = "n1", priority = 1 }, 2))
  end)

  it("puts out a lower priority for it", function()
    assert.same({ left = "n1", right = "n1" }, beside({ id = "old", running = "n1" }, 2))
  end)
end)

describe("a group that grows", function()
  it("keeps what runs, and starts the new members that fit", function()
    local group = { group = "g", job("huge", 9), job("old", 2, "n2"), job("tiny", 1) }
    assert.same({ old = "n2", tiny = "n2" }, layout({ nodes = rooms(4, 4), resources = { group } }))
  end)

  it("takes what runs along in a drain, though a new member fits nowhere", function()
    local nodes = rooms(4, 4)
    nodes[1].standby = true
    local group = { group = "g", job("old", 2, "n1"), job("huge", 9) }
    assert.same({ old = "n2" }, layout({ nodes = nodes, resources = { group } }))
  end)
end)

describe("a drain", function()
  local function drained(nodes, resources, constraints)
    nodes[1].standby = true
    return layout({ nodes = nodes, resources = resources, constraints = constraints })
  end

  it("moves first what fits on the fewest nodes", function()
    local resources = { job("small", 2, "n1"), job("large", 5, "n1") }
    assert.same({ small = "n3", large = "n2" }, drained(rooms(7, 5, 2), resources))
  end)

  it("counts a ban against a node", function()
    local resources, ban = { job("free", 2, "n1"), job("picky", 2, "n1") }, { ban = "picky", node = "n3" }
    assert.same({ free = "n3", picky = "n2" }, drained(rooms(4, 2, 2), resources, { ban }))
  end)

  it("moves the larger first, of those with as many choices", function()
    local resources = { job("a", 1, "n1"), job("b", 1, "n1"), job("c", 3, "n1") }
    assert.same({ a = "n3", b = "n3", c = "n2" }, drained(rooms(5, 3, 3), resources))
  end)
end)

describe("a new follower with no room beside its leader", function()
  local function with_priorities(store, front)
    local resources = { job("store", 2, "n1", store), job("logic", 1, "n1"), job("front", 2, nil, front) }
    local constraints = { { colocate = "logic", with = "store" }, { colocate = "front", with = "logic" } }
    return layout({ nodes = rooms(3, 5), resources = resources, constraints = constraints })
  end

  it("moves the leaders if it outranks them", function()
    assert.same({ store = "n2", logic = "n2", front = "n2" }, with_priorities(0, 1))
  end)

  it("waits if one of them is its equal", function()
    assert.same({ store = "n1", logic = "n1" }, with_priorities(1, 1))
  end)
end)

describe("a clone that shrinks", function()
  local NODES = { { name = "n1", rack = "a" }, { name = "n2", rack = "b" }, { name = "n3", rack = "b" } }

  local function shrunk(running, followers, attribute)
    local resources, constraints = { { id = "proxy", instances = 1, running = running } }, {}
    for i, follower in ipairs(followers) do
      table.insert(resources, follower)
      constraints[i] = { colocate = follower.id, with = "proxy", attribute = attribute }
    end
    return layout({ nodes = NODES, resources = resources, constraints = constraints })
  end

  it("keeps the instance that a follower runs with", function()
    assert.same({ ["proxy:1"] = "n3", app = "n3" }, shrunk({ "n1", "n3" }, { { id = "app", running = "n3" } }))
  end)

  it("keeps the one in the follower's domain", function()
    assert.same({ ["proxy:1"] = "n2", app = "n3" }, shrunk({ "n1", "n2" }, { { id = "app", running = "n3" } }, "rack"))
  end)

  it("keeps that of the follower with the higher priority", function()
    local followers = { { id = "low", running = "n1" }, { id = "high", running = "n2", priority = 1 } }
    assert.same({ ["proxy:1"] = "n2", low = "n2", high = "n2" }, shrunk({ "n1", "n2" }, followers))
  end)
end)

describe("a rule", function()
  local function fleet(value, rule)
    local nodes = { { name = "n1", level = value } }
    return { nodes = nodes, resources = { "a" }, constraints = { { id = "old", ban = "a", rule = rule } } }
  end

  local function holds(value, test, type_name)
    return layout(fleet(value, { test = test, type = type_name })).a == nil
  end

  it("compares by its type", function()
    assert.is_true(holds("2.9.1-rc", "level lt 2.10", "version"))
    assert.is_false(holds("2.9", "level lt 2.10", "number"))
    assert.is_true(holds("10", "level lt 9", "string"))
    assert.is_true(holds("007", "level eq 7", "integer"))
    assert.is_true(holds("2.5", "level lt 10.25"))
  end)

  it("is refused if it cannot tell the order, with the node and the cause", function()
    for _, case in ipairs({
      { "2.9", "level lt 2.10", "as numbers and as versions" },
      { "4T", "level gt 500", '"4T" is no number' },
      { "2.5", { test = "level gt 2", type = "integer" }, '"2.5" is no integer' },
      { "new", { test = "level gt 2", type = "version" }, '"new" is no version' },
    }) do
      local _, problem = pcall(plan, fleet(case[1], case[2]))
      assert.equal("input", problem.kind)
      assert.matches("cannot be decided for n1, since .*" .. case[3], problem.message)
    end
  end)

  it("is refused by a warm engine too, when an update makes it ambiguous", function()
    local engine = roost.engine({ profile = "simple" })
    engine:load(fleet("2.11", "level lt 2.10"))
    engine:plan()
    engine:commit()
    local _, problem = pcall(function()
      engine:update({ nodes = { { name = "n1", level = "2.9" } } })
      engine:plan()
    end)
    assert.matches("cannot be decided for n1", problem.message)
  end)

  it("gets a warning for an attribute that no node has", function()
    assert.same({}, plan(fleet("1", "level eq 2")).warnings)
    assert.equal('old: no node has the attribute "levle"', plan(fleet("1", "levle eq 2")).warnings[1].message)
  end)
end)

describe("a colocation by an attribute", function()
  it("takes each node that lacks it for a domain of its own, and says so", function()
    local made = plan({
      nodes = { "n1", "n2", { name = "n3", hall = "east", standby = true } },
      resources = { { id = "a", running = "n1" }, { id = "b", running = "n2" } },
      constraints = { { colocate = "a", with = "b", score = "-INFINITY", attribute = "hall" } },
    })
    assert.same({ a = "n1", b = "n2" }, support.layout(made))
    assert.matches('the attribute "hall" is missing on n1 and 1 more', made.warnings[1].message)
  end)
end)
