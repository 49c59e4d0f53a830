local clusters = require("tests.support.clusters")
local files = require("tests.support.files")
local roost = require("roost")
local support = require("tests.policy.support")
local tree = require("roost.tree")

local layout = support.layout

local hosts = support.hosts
local vm = support.vm

local function count(placed)
  local counts = {}
  for _, node in pairs(placed) do
    counts[node] = (counts[node] or 0) + 1
  end
  return counts
end

-- Each is tried as bundled, and as a user's file in the sandbox, which shows that it needs no private door.
for way, path in pairs({ bundled = "%s%s", sandboxed = "scripts/policies/%s.lua%s" }) do
  local function plan(description, spec, more)
    local options = more or {}
    options.policies = options.policies or {}
    if spec then
      table.insert(options.policies, 1, roost.policy(path:format(spec:match("^(%a+)(.*)"))))
    end
    return roost.cluster(description):plan(options)
  end

  describe("pack, " .. way .. ",", function()
    local function tight(constraints)
      return {
        options = { placement_strategy = "balanced" },
        nodes = hosts(4, 4),
        resources = { vm("a", 2), vm("b", 2), vm("c", 4) },
        constraints = constraints,
      }
    end

    it("runs what Pacemaker leaves stopped", function()
      assert.same({ a = "n1", b = "n2" }, layout(plan(tight())))
      local packed = plan(tight(), "pack")
      assert.same({ a = "n2", b = "n2", c = "n1" }, layout(packed))
      assert.same({}, packed.warnings)
    end)

    it("does so in the simple profile too", function()
      assert.is_nil(layout(plan(tight(), nil, { profile = require("roost.simple") })).c)
      assert.equal("n1", layout(plan(tight(), "pack", { profile = require("roost.simple") })).c)
    end)

    it("has running resources change places in the simple profile", function()
      local cluster =
        { nodes = hosts(6, 6), resources = { vm("a", 3, "n1"), vm("b", 2, "n1"), vm("c", 4, "n2"), vm("d", 3) } }
      local packed = layout(plan(cluster, "pack", { profile = require("roost.simple") }))
      assert.same({ packed.a, packed.b }, { packed.d, packed.c })
    end)

    it("keeps to bans, and to the refusals of other policies", function()
      local wanted = { a = "n1", b = "n1", c = "n2" }
      assert.same(wanted, layout(plan(tight({ { ban = "c", node = "n1" } }), "pack")))
      local refusal = "return { filter = function(_, r, s) if r.id == 'c' then s:add('n1', -1000000) end end }"
      assert.same(
        wanted,
        layout(plan(tight(), "pack", { policies = { roost.policy(files.write("no.lua", refusal)) } }))
      )
    end)

    it("says when it gives up, and stops nothing for it", function()
      local apart = plan(tight({ { colocate = "b", with = "a", score = "-INFINITY" } }), "pack:steps=500")
      assert.same({ a = "n1", b = "n2" }, layout(apart))
      assert.matches(
        "pack gave up its search (steps=500): there may yet be room for c",
        apart.warnings[1].message,
        1,
        true
      )
    end)

    it("does not search when the sum is too large", function()
      local cluster = tight()
      cluster.resources[4] = vm("d", 4)
      local packed = plan(cluster, "pack")
      assert.same({ { a = "n2", b = "n2", c = "n1" }, {} }, { layout(packed), packed.warnings })
    end)

    it("makes room for the end of a group, and keeps none for what is disabled", function()
      local cluster = tight()
      cluster.resources[3] = { id = "off", needs = { cpu = 4 }, target_role = "Stopped" }
      cluster.resources[4] = { group = "g", vm("c", 1), vm("d", 3) }
      assert.is_nil(layout(plan(cluster)).d)
      local packed = layout(plan(cluster, "pack"))
      assert.same({ packed.a, packed.c }, { packed.b, packed.d })
      assert.same({ n1 = 2, n2 = 2 }, count(packed))
    end)

    it("changes no score when everything runs", function()
      local cluster = tight()
      cluster.resources[3] = nil
      assert.same(plan(cluster):scores_of("b"), plan(cluster, "pack"):scores_of("b"))
    end)
  end)

  describe("spread, " .. way .. ",", function()
    local function racks(resources, tags)
      local nodes = { { name = "a1", rack = "a" }, { name = "a2", rack = "a" }, { name = "b1", rack = "b" } }
      return { nodes = nodes, resources = resources, tags = tags }
    end

    it("parts instances that run in one rack", function()
      local cluster = racks({ { id = "web", instances = 2, running = { "a1", "a2" }, stickiness = 100 } })
      assert.same({ "a1", "a2" }, plan(cluster):nodes_of("web"))
      assert.same({ "a1", "b1" }, plan(cluster, "spread"):nodes_of("web"))
      assert.same({ "a1", "a2" }, plan(cluster, "spread:penalty=50"):nodes_of("web"))
    end)

    it("shares a rack rather than stop an instance, unless the penalty is INFINITY", function()
      local cluster = racks({ { id = "web", instances = 3 } })
      assert.same({ "a1", "a2", "b1" }, plan(cluster, "spread:penalty=999999"):nodes_of("web"))
      assert.same({ "a1", "b1" }, plan(cluster, "spread:penalty=INFINITY"):nodes_of("web"))
    end)

    it("parts the resources of a tag, and no others", function()
      local cluster = racks({ "x", { group = "g", "y", "z" }, "other" }, { dns = { "x", "g" } })
      assert.same({ x = "a1", y = "a2", z = "a2", other = "b1" }, layout(plan(cluster)))
      assert.same({ x = "a1", y = "b1", z = "b1", other = "a2" }, layout(plan(cluster, "spread:tag=dns")))
    end)

    it("starts a resource away from a peer that is running, which stays", function()
      local cluster = racks({ "x", { id = "y", running = "a2", stickiness = 1 } }, { dns = { "x", "y" } })
      assert.same({ x = "b1", y = "a2" }, layout(plan(cluster, "spread:tag=dns")))
    end)

    it("moves nothing that it cannot improve", function()
      local cluster = racks({ { id = "web", instances = 3, running = { "a1", "a2", "b1" } } })
      table.insert(cluster.nodes, { name = "b2", rack = "b" })
      assert.same({ "a1", "a2", "b1" }, plan(cluster, "spread"):nodes_of("web"))
    end)

    it("moves the first of two if the second cannot leave", function()
      local resources = { { id = "x", running = "a1" }, { id = "y", running = "a2", stickiness = "INFINITY" } }
      assert.same({ x = "b1", y = "a2" }, layout(plan(racks(resources, { dns = { "x", "y" } }), "spread:tag=dns")))
    end)

    it("has a newcomer wait rather than stop what runs", function()
      local resources = { "new", { id = "x", running = "a1" }, { id = "y", running = "b1" } }
      local cluster = racks(resources, { dns = { "new", "x", "y" } })
      assert.same({ x = "a1", y = "b1" }, layout(plan(cluster, "spread:tag=dns,penalty=INFINITY")))
    end)

    it("keeps every rack when a clone shrinks", function()
      local cluster = racks({ { id = "web", instances = 2, stickiness = "INFINITY", running = { "a1", "a2", "b1" } } })
      assert.same({ "a1", "a2" }, plan(cluster):nodes_of("web"))
      assert.same({ "a1", "b1" }, plan(cluster, "spread"):nodes_of("web"))
    end)

    it("stops no more copies than it must if a node that it would keep is closed to the clone", function()
      local cluster = racks({ { id = "web", instances = 2, stickiness = "INFINITY", running = { "a1", "a2", "b1" } } })
      cluster.constraints = { { location = "web", node = "b1", score = -100 } }
      assert.same({ "a1", "a2" }, plan(cluster, "spread"):nodes_of("web"))
    end)

    it("does not choose which copies are kept if all are in one rack", function()
      local cluster = {
        nodes = { "n1", "n2", "n3", "n4" },
        resources = { { id = "web", instances = 2, running = { "n1", "n2", "n4" } } },
        constraints = { { location = "web", node = "n1", score = -100 } },
      }
      assert.same(plan(cluster):nodes_of("web"), plan(cluster, "spread"):nodes_of("web"))
    end)

    it("does not choose which copies of a promotable clone are kept", function()
      local clone = { id = "db", instances = 2, promotable = true, stickiness = "INFINITY" }
      local cluster = racks({ tree.with(clone, { unpromoted = { "a1", "b1" }, promoted = "a2" }) })
      assert.same(plan(cluster):nodes_of("db"), plan(cluster, "spread"):nodes_of("db"))
    end)

    it("lets no rack lead by more than the skew, and counts only those with a usable node", function()
      local cluster = racks({ { id = "web", instances = 4 } })
      table.insert(cluster.nodes, { name = "a3", rack = "a" })
      assert.same({ "a1", "a2", "b1" }, plan(cluster, "spread:skew=1"):nodes_of("web"))
      assert.equal(4, #plan(cluster, "spread:skew=2"):nodes_of("web"))
      assert.equal(3, #plan(cluster, "spread:skew=1", { events = { { standby = "b1" } } }):nodes_of("web"))
    end)

    it("moves nothing for a gap that a recovery is about to fill", function()
      local cluster = racks({ { id = "web", instances = 3, running = { "a1", "a2", "b1" } } })
      table.insert(cluster.nodes, { name = "b2", rack = "b" })
      local options = { profile = require("roost.simple"), events = { { standby = "b1" } } }
      local wanted = { ["web:0"] = "a1", ["web:1"] = "a2", ["web:2"] = "b2" }
      assert.same(wanted, layout(plan(cluster, "spread:skew=1", tree.with(options))))
      assert.same(wanted, layout(plan(cluster, "spread", tree.with(options))))
    end)

    it("warns of an attribute or a tag that does not exist", function()
      assert.matches('no node has the attribute "room"', plan(racks({}), "spread:attribute=room").warnings[1].message)
      assert.matches('no tag "dsn"', plan(racks({}), "spread:tag=dsn").warnings[1].message)
    end)
  end)

  describe("steady, " .. way .. ",", function()
    local function crowded(stickiness)
      local resources = {}
      for i = 1, 6 do
        resources[i] = { id = "r" .. i, running = i < 6 and "n1" or "n2" }
      end
      return { nodes = { "n1", "n2", "n3" }, resources = resources, defaults = { stickiness = stickiness } }
    end

    it("sends nothing that runs to a guest that cannot start", function()
      local cluster = crowded(1)
      table.insert(cluster.resources, { id = "disk", target_role = "Stopped" })
      table.insert(cluster.resources, { id = "vm", guest = "g1" })
      cluster.constraints = { { order = "disk", before = "vm" } }
      local result = plan(cluster, "steady")
      for i = 1, 6 do
        assert.is_table(result:outcome().fates[result:resource("r" .. i)].node)
      end
      assert.equal("would-stop", result.warnings[1].about.kind)
    end)

    local function moves(result)
      local moved = 0
      for _, primitive in ipairs(result:primitives()) do
        moved = moved + (primitive.node ~= primitive.active[1] and 1 or 0)
      end
      return moved
    end

    it("evens out the load with the fewest moves", function()
      assert.same({ n1 = 5, n2 = 1 }, count(layout(plan(crowded(100)))))
      for _, stickiness in ipairs({ 0, 100 }) do
        local result = plan(crowded(stickiness), "steady")
        assert.same({ { n1 = 2, n2 = 2, n3 = 2 }, 3 }, { count(layout(result)), moves(result) })
      end
      assert.equal(4, moves(plan(crowded(0))))
    end)

    it("makes at most so many", function()
      assert.same({ n1 = 4, n2 = 1, n3 = 1 }, count(layout(plan(crowded(100), "steady:moves=1"))))
      assert.equal(0, moves(plan(crowded(0), "steady:moves=0")))
    end)

    it("does not count the moves that a failure forces", function()
      local result = plan(crowded(100), "steady:moves=0", { events = { { standby = "n1" } } })
      assert.same({ n2 = 3, n3 = 3 }, count(layout(result)))
    end)

    it("weighs by capacity where there is one", function()
      local resources = { vm("a", 1, "n1"), vm("b", 1, "n1"), vm("big", 4, "n1"), vm("c", 2, "n1") }
      local cluster = { nodes = hosts(8, 8), resources = resources, defaults = { stickiness = 1 } }
      assert.same({ a = "n1", b = "n1", big = "n2", c = "n1" }, layout(plan(cluster, "steady")))
    end)

    it("leaves alone what has a stickiness of INFINITY", function()
      assert.equal(0, moves(plan(crowded("INFINITY"), "steady")))
    end)

    local function two_on_one(constraints)
      local resources = { { id = "x", running = "n1" }, { id = "y", running = "n1" } }
      return { nodes = { "n1", "n2" }, resources = resources, defaults = { stickiness = 9 }, constraints = constraints }
    end

    it("moves nothing from a node that a location prefers", function()
      assert.same({ x = "n1", y = "n2" }, layout(plan(two_on_one(), "steady")))
      local cluster = two_on_one({ { location = "y", node = "n1", score = 1 } })
      assert.same({ x = "n2", y = "n1" }, layout(plan(cluster, "steady")))
    end)

    it("leaves what is stuck where it is, even if a location insists as much on another node", function()
      local cluster = two_on_one({ { location = "y", node = "n2", score = "INFINITY" } })
      cluster.defaults.stickiness = "INFINITY"
      assert.same(layout(plan(cluster)), layout(plan(cluster, "steady")))
    end)

    it("moves nothing from a node that another policy prefers", function()
      local result = plan(two_on_one(), "steady", { policies = { support.adding("y", "n1", 1) } })
      assert.same({ x = "n2", y = "n1" }, layout(result))
    end)

    it("heeds an earlier table of hooks that cannot take part in its trials", function()
      local fond = support.adding("y", "n1", 1)
      function fond.prepare() end
      local policies = { fond, roost.policy(path:format("steady", "")) }
      assert.same({ x = "n2", y = "n1" }, layout(plan(two_on_one(), nil, { policies = policies })))
    end)
  end)

  describe("reserve, " .. way .. ",", function()
    local function fleet(...)
      return {
        options = { placement_strategy = "utilization" },
        defaults = { stickiness = 100 },
        nodes = hosts(8, 8, 8),
        resources = { ... },
      }
    end

    it("starts a resource where it leaves room for the loss of any node", function()
      local cluster = fleet(vm("a", 5, "n1"), vm("b", 4, "n2"), vm("new", 4))
      assert.equal("n3", layout(plan(cluster)).new)
      assert.equal("n2", layout(plan(cluster, "reserve")).new)
    end)

    it("has it wait if there is no such node", function()
      local cluster = fleet(vm("a", 5, "n1"), vm("b", 5, "n2"), vm("new", 5))
      assert.equal("n3", layout(plan(cluster)).new)
      assert.same({ a = "n1", b = "n2" }, layout(plan(cluster, "reserve")))
    end)

    it("lets a recovery use the reserve up", function()
      for _, event in ipairs({ "standby", "node_fail" }) do
        local result = plan(fleet(vm("a", 5, "n1"), vm("b", 5, "n2")), "reserve", { events = { { [event] = "n1" } } })
        assert.same({ a = "n3", b = "n2" }, layout(result))
      end
    end)

    it("steers a recovery so that the others fit too", function()
      local cluster = fleet(vm("a", 2, "n1"), vm("b", 6, "n1"), vm("c", 2, "n2"), vm("d", 6, "n3"))
      assert.is_nil(layout(plan(cluster, nil, { events = { { standby = "n1" } } })).b)
      local result = plan(cluster, "reserve", { events = { { standby = "n1" } } })
      assert.same({ a = "n3", b = "n2", c = "n2", d = "n3" }, layout(result))
    end)

    it("starts nothing new in the room that a recovery needs", function()
      local cluster = fleet(vm("new", 4), vm("a", 6, "n1"), vm("b", 6, "n2"))
      local options = { events = { { standby = "n1" } } }
      assert.same({ a = "n3", b = "n2" }, layout(plan(cluster, "reserve", options)))
    end)

    it("holds back even an instance for which a clone has no node to spare", function()
      local cluster = fleet({ id = "web", instances = 4, needs = { cpu = 3 } }, vm("a", 6, "n1"), vm("b", 6, "n2"))
      assert.same({}, plan(cluster, "reserve"):nodes_of("web"))
    end)

    it("keeps no room for what no other node could take", function()
      local cluster = fleet({ id = "web", instances = 3, needs = { cpu = 2 } })
      assert.same({ "n1", "n2", "n3" }, plan(cluster, "reserve"):nodes_of("web"))
    end)

    it("warns of a node that has no reserve, and moves nothing for it", function()
      local result = plan(fleet(vm("a", 8, "n1"), vm("b", 1, "n2"), vm("c", 1, "n3")), "reserve")
      assert.same({ a = "n1", b = "n2", c = "n3" }, layout(result))
      assert.same({ { kind = "no-reserve", id = "n1" } }, { result.warnings[1].about, result.warnings[2] })
    end)
  end)

  describe("spare, " .. way .. ",", function()
    local function services(resources)
      return {
        defaults = { stickiness = 10 },
        nodes = { "n1", "n2", "n3", { name = "z", spare = true } },
        resources = resources
          or { { id = "a", running = "n1" }, { id = "b", running = "n2" }, { id = "c", running = "n3" } },
      }
    end

    it("takes each of Pacemaker's words for true", function()
      local cluster = services({ "a", "b", "c", "d" })
      cluster.nodes[4].spare = "y"
      assert.equal("n1", layout(plan(cluster, "spare")).d)
    end)

    it("keeps the spare empty of all but clones", function()
      local cluster = services({ "a", "b", "c", "d", { id = "ping", instances = 4 } })
      assert.equal("z", layout(plan(cluster)).d)
      assert.equal("n1", layout(plan(cluster, "spare")).d)
      assert.same({ "n1", "n2", "n3", "z" }, plan(cluster, "spare"):nodes_of("ping"))
    end)

    it("gives it to the first service that fails over, and to no other", function()
      local events = { { standby = "n1" }, { standby = "n2" } }
      assert.same({ a = "n3", b = "z", c = "n3" }, layout(plan(services(), nil, { events = events })))
      assert.same({ a = "z", b = "n3", c = "n3" }, layout(plan(services(), "spare", { events = events })))
    end)

    it("gives it to a service whose node has gone without a trace", function()
      assert.equal("z", layout(plan(services(), "spare", { events = { { node_down = "n2" } } })).b)
    end)

    it("leaves it to the service that is there already", function()
      local cluster = services({ { id = "a", running = "n1" }, { group = "g", "b", "c", running = "z" } })
      local events = { { standby = "n1" }, { standby = "n2" }, { standby = "n3" } }
      assert.same({ a = "z", b = "z", c = "z" }, layout(plan(cluster, nil, { events = events })))
      assert.same({ b = "z", c = "z" }, layout(plan(cluster, "spare", { events = events })))
    end)

    it("takes the spare's name as an option", function()
      assert.same({ a = "n2" }, layout(plan(services({ "a" }), "spare:node=n1")))
    end)
  end)
end

describe("roost.stranded", function()
  it("names what an arrangement would stop", function()
    local cluster = roost.cluster({
      options = { placement_strategy = "utilization" },
      nodes = hosts(4, 2),
      resources = { vm("big", 4), vm("small", 2) },
    })
    local found = {}
    local function prepare(plan)
      local big, small, n1, n2 = plan:resource("big"), plan:resource("small"), plan:node("n1"), plan:node("n2")
      found.good = roost.stranded(plan, { small, big }, { [small] = n2, [big] = n1 })
      found.bad = roost.stranded(plan, { small, big }, { [small] = n1, [big] = n1 }).id
    end
    cluster:plan({ policies = { { prepare = prepare } } })
    assert.same({ bad = "big" }, found)
  end)
end)

describe("on random clusters, pack and steady", function()
  it("stop nothing that otherwise runs", function()
    local policies = { roost.policy("pack:steps=2000"), roost.policy("steady") }
    for seed = 175, 250 do
      local cluster = clusters.random(seed)
      local usual = layout(cluster:plan({ release = "3.0.0" }))
      for _, policy in ipairs(policies) do
        local arranged = layout(cluster:plan({ release = "3.0.0", policies = { policy } }))
        for id in pairs(usual) do
          assert.is_truthy(arranged[id], ("seed %d, %s: %s"):format(seed, policy.name, id))
        end
      end
    end
  end)
end)
