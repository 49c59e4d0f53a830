local clusters = require("tests.support.clusters")
local roost = require("roost")
local xml = require("tests.support.xml")

local FENCER = { id = "fencer", agent = "stonith:fence_dummy", running = "n3" }

local function described(resource, more)
  local description =
    { nodes = { "n1", "n2", "n3" }, defaults = { stickiness = 100 }, resources = { resource, FENCER } }
  for key, value in pairs(more or {}) do
    description[key] = value
  end
  return description
end

local function cluster(resource, more)
  return roost.cluster(described(resource, more))
end

local function db(more)
  local resource = { id = "db", running = "n1", probed = true, monitor = 10 }
  for key, value in pairs(more or {}) do
    resource[key] = value
  end
  return resource
end

-- "CHANGE NODE ROLE" of one primitive.
local function fate(of, events, id, release)
  local plan = of:plan({ events = events, release = release })
  local found = plan:outcome().fates[plan.by_id[id or "db"]]
  return ("%s %s %s"):format(found.change or "stay", found.node and found.node.name or "-", found.role)
end

local function refusal(events, of)
  local ok, problem = pcall((of or cluster(db())).plan, of or cluster(db()), { events = events })
  assert.is_false(ok)
  assert.equal("usage", problem.kind)
  return problem.message
end

describe("node events", function()
  it("fence a node that crashes, and move what ran there", function()
    local events = { { node_fail = "n1" } }
    assert.equal("move n2 Started", fate(cluster(db()), events))
    assert.equal("n1", cluster(db()):plan({ events = events }):outcome().fenced[1].node.name)
  end)

  it("start afresh what ran on a node that is down", function()
    assert.equal("start n2 Started", fate(cluster(db()), { { node_down = "n1" } }))
  end)

  it("are applied by kind, whatever their order", function()
    assert.equal("move n2 Started", fate(cluster(db()), { { node_fail = "n1" }, { node_up = "n1" } }))
  end)

  it("add a node that is unknown, and say so", function()
    local plan = cluster(db()):plan({ events = { { node_up = "n4" }, { move = "db", node = "n4" } } })
    assert.same({ "n4" }, plan:nodes_of("db"))
    assert.matches("joins as a new one", tostring(plan.warnings[1]))
  end)

  it("recount quorum, unless it is given", function()
    local n1, n2 = { node_fail = "n1" }, { node_fail = "n2" }
    assert.equal("stay - Unknown", fate(cluster(db()), { n1, n2 }))
    assert.equal("move n3 Started", fate(cluster(db()), { n1, n2, { quorum = true } }))
    assert.equal("stop - Stopped", fate(cluster(db()), { { quorum = false } }))
  end)

  it("let a watchdog stand in for a fence device, once it has a timeout", function()
    local bare = cluster(db(), { options = { stonith_enabled = true }, resources = { db() } })
    assert.equal("stay - Unknown", fate(bare, { { node_fail = "n1" } }))
    local events = { { node_fail = "n1" }, { watchdog = true } }
    assert.equal("stay - Unknown", fate(bare, events))
    table.insert(events, { option = "stonith-watchdog-timeout", value = "10s" })
    assert.equal("move n2 Started", fate(bare, events))
  end)

  it("leave the cluster itself as it was", function()
    local events = { { fail = "db" }, { standby = "n2" }, { ban = "db" }, "then", { node_down = "n1" } }
    local from_table, from_xml = cluster(db()), roost.parse(clusters.cib(described(db())))
    local before = xml.encode(from_xml.root)
    for _, original in ipairs({ from_table, from_xml }) do
      original:plan({ events = events })
      assert.equal("stay n1 Started", fate(original))
      assert.same({ n1 = 100, n2 = 0, n3 = 0 }, original:plan():scores_of("db"))
    end
    assert.equal(before, xml.encode(from_xml.root))
  end)
end)

describe("ticket events", function()
  local site = cluster(db(), { tickets = { t = "granted" }, constraints = { { ticket = "t", resource = "db" } } })

  it("stop what depends on a ticket that is revoked or in standby", function()
    assert.equal("stop - Stopped", fate(site, { { ticket_revoke = "t" }, { ticket_grant = "t" } }))
    assert.equal("stop - Stopped", fate(site, { { ticket_standby = "t" } }))
  end)

  it("start it again when the ticket is back", function()
    assert.equal("start n1 Started", fate(site, { { ticket_revoke = "t" }, "then", { ticket_grant = "t" } }))
    assert.equal("start n1 Started", fate(site, { { ticket_standby = "t" }, "then", { ticket_activate = "t" } }))
  end)
end)

describe("failure events", function()
  it("recover a resource in place, until it reaches its threshold", function()
    local twice = cluster(db({ migration_threshold = 2 }))
    assert.equal("recover n1 Started", fate(twice, { { fail = "db" } }))
    assert.equal("stay n1 Started", fate(twice, { { fail = "db" }, "then" }))
    assert.equal("move n2 Started", fate(twice, { { fail = "db" }, "then", { op_inject = "db_monitor_10000@n1=7" } }))
  end)

  it("go by the on-fail of the monitor", function()
    local resource = db({ operations = { { "monitor", interval = 20, on_fail = "stop" } } })
    resource.monitor = nil
    assert.equal("stop - Stopped", fate(cluster(resource), { { fail = "db" } }))
  end)

  it("fail a resource that has no monitor", function()
    assert.equal("recover n1 Started", fate(cluster({ id = "db", running = "n1" }), { { fail = "db" } }))
  end)

  it("count a failure in a CIB that has no feature set", function()
    local old = cluster(db({ migration_threshold = 1 }), { feature_set = false })
    assert.equal("move n2 Started", fate(old, { { fail = "db" } }, "db", "2.1.5"))
  end)

  it("fail the promoted instance of a clone", function()
    local clone = { id = "db", promotable = true, running = "n1", promoted = "n2", promotion = { n1 = 5, n2 = 10 } }
    assert.equal("recover n2 Promoted", fate(cluster(clone), { { fail = "db" } }, "db:1"))
  end)

  it("ban after an injected start failure, as crm_simulate does only from 3.0.0", function()
    local events = { { op_inject = "db_start_0@n1=1" } }
    local simulated = clusters.as_simulated(clusters.cib(described(db())))
    assert.equal("move n2 Started", fate(cluster(db()), events, "db", "2.1.5"))
    assert.equal("recover n1 Started", fate(simulated, events, "db", "2.1.5"))
    assert.equal("move n2 Started", fate(simulated, events, "db", "3.0.0"))
  end)

  it("count from 1 again where crm_simulate would not find the old count by its id", function()
    local text = clusters.cib(described(db({ migration_threshold = 2, failed = "n1" })))
    local renamed, events =
      text:gsub('id="[^"]*fail%-count[^"]*"', 'id="other"'), { { op_inject = "db_monitor_10000@n1=7" } }
    assert.equal("move n2 Started", fate(roost.parse(renamed), events, "db", "2.1.5"))
    assert.equal("move n2 Started", fate(clusters.as_simulated(text), events, "db", "2.1.5"))
    assert.equal("recover n1 Started", fate(clusters.as_simulated(renamed), events, "db", "2.1.5"))
  end)

  it("are forgotten by a cleanup", function()
    local banned = cluster({ id = "db", running = "n2", failed = { node = "n1", action = "start" } })
    local events = { { prefer = "db", node = "n1", score = 500 } }
    assert.same({ "n2" }, banned:plan({ events = events }):nodes_of("db"))
    events[2] = { cleanup = "db", node = "n1" }
    assert.equal("move n1 Started", fate(banned, events))
  end)

  it("keep a lost remote node down, but reconnect one whose connection failed", function()
    local site = cluster({ remote = "r1", running = "n1", monitor = 30 })
    assert.equal("stay - Stopped", fate(site, { { lose = "r1" }, "then" }, "r1"))
    assert.equal("stay n1 Started", fate(site, { { fail = "r1" }, "then" }, "r1"))
  end)
end)

describe("administration events", function()
  it("move a resource off a node in standby, but not off one in maintenance", function()
    assert.equal("move n2 Started", fate(cluster(db()), { { standby = "n1" } }))
    assert.equal("stay n1 Started", fate(cluster(db()), { { standby = "n1" }, { maintenance = "n1" } }))
    assert.equal("stay n1 Started", fate(cluster(db()), { { standby = "n1" }, { maintenance = "db" } }))
  end)

  it("end a standby, permanent or transient", function()
    local nodes = { { name = "n1", standby = true, transient = { standby = "on" } }, "n2", "n3" }
    assert.equal("stay n1 Started", fate(cluster(db(), { nodes = nodes }), { { unstandby = "n1" } }))
  end)

  it("ban, move and clear as crm_resource does", function()
    assert.equal("move n2 Started", fate(cluster(db()), { { ban = "db" } }))
    assert.equal("move n3 Started", fate(cluster(db()), { { move = "db", node = "n3" } }))
    local home = cluster(db({ stickiness = 0 }), { constraints = { { location = "db", node = "n1", score = 50 } } })
    assert.equal("stay n2 Started", fate(home, { { ban = "db" }, "then", { clear = "db", node = "n3" } }))
    assert.equal("move n1 Started", fate(home, { { ban = "db" }, "then", { clear = "db" } }))
    assert.equal("move n1 Started", fate(home, { { ban = "db" }, "then", { move = "db", node = "n1" } }))
  end)

  it("disable a group whose member has a target-role of its own", function()
    local group = cluster({ group = "g", db({ target_role = "Started" }) })
    assert.equal("stop - Stopped", fate(group, { { disable = "g" } }))
  end)

  it("remove a meta-attribute", function()
    local disabled = cluster(db({ target_role = "Stopped" }))
    assert.equal("stay n1 Started", fate(disabled, { { meta = "target-role", resource = "db" } }))
  end)

  it("change an attribute even if it is transient", function()
    local site = cluster(db(), {
      nodes = { { name = "n1", transient = { ping = 1 } }, "n2", "n3" },
      constraints = { { ban = "db", rule = "ping eq 0" } },
    })
    assert.equal("move n2 Started", fate(site, { { attribute = "ping", node = "n1", value = 0 } }))
  end)

  it("set options and capacities", function()
    local events = { { option = "placement-strategy", value = "utilization" } }
    local needy = cluster(db({ needs = { cpu = 2 } }))
    assert.equal("stop - Stopped", fate(needy, events))
    events[2] = { capacity = "cpu", node = "n2", value = 2 }
    assert.equal("move n2 Started", fate(needy, events))
  end)

  it("remove a constraint", function()
    local banned = cluster(db(), { constraints = { { ban = "db", node = "n1" } } })
    assert.equal("stay n1 Started", fate(banned, { { without = "ban-db-n1" } }))
  end)
end)

describe("then", function()
  local events = { { node_fail = "n1" }, "then", { node_up = "n1" } }
  local function preferring(score)
    return described(db(), { constraints = { { location = "db", node = "n1", score = score } } })
  end

  it("fails back only if the preference beats the stickiness", function()
    assert.equal("stay n2 Started", fate(roost.cluster(preferring(99)), events))
    assert.equal("move n1 Started", fate(roost.cluster(preferring(101)), events))
  end)

  it("gives the same from XML, whose histories are compact", function()
    assert.equal("move n1 Started", fate(roost.parse(clusters.cib(preferring(101))), events))
  end)

  it("stops an instance whose history has a number, as in an old cluster", function()
    local nodes = { { name = "n1", history = { { resource = "db:1", "start" } } }, "n2", "n3" }
    local old = described({ id = "db", instances = 2, stopped = "n2" }, { nodes = nodes })
    for _, form in ipairs({ roost.cluster(old), roost.parse(clusters.cib(old)) }) do
      assert.equal("n1", form:plan():resource("db:0").active[1].name)
      local later = form:plan({ events = { { standby = "n1" }, "then" } })
      for _, primitive in ipairs(later:primitives()) do
        assert.not_equal(later:node("n1"), primitive.active[1])
      end
    end
  end)

  it("keeps a promotion", function()
    local clone = { id = "db", promotable = true, running = "n2", promoted = "n1", promotion = { n1 = 10, n2 = 5 } }
    assert.equal("stay n2 Promoted", fate(cluster(clone), events, "db:0"))
  end)
end)

describe("a wrong event", function()
  it("suggests the nearest name", function()
    assert.equal('unknown node "n22" (did you mean "n2"?)', refusal({ { node_fail = "n22" } }))
    assert.equal('unknown resource "bd" (did you mean "db"?)', refusal({ { ban = "bd", node = "n1" } }))
    assert.equal('unknown resource "bd" (did you mean "db"?)', refusal({ { disable = "bd" } }))
    assert.equal('unknown event "node_fial" (did you mean "node_fail"?)', refusal({ { node_fial = "n1" } }))
    assert.matches('did you mean "db"', refusal({ { maintenance = "bd" } }))
    assert.matches('did you mean "no%-quorum%-policy"', refusal({ { option = "no-quorum-polcy", value = "ignore" } }))
    local banned = cluster(db(), { constraints = { { ban = "db", node = "n1" } } })
    assert.matches('did you mean "ban%-db%-n1"', refusal({ { without = "ban-db" } }, banned))
  end)

  it("says what is missing", function()
    assert.equal("the event attribute needs a node", refusal({ { attribute = "rack" } }))
    assert.equal("db is not running on n2", refusal({ { fail = "db", node = "n2" } }))
    assert.matches("such as db_monitor_10000@n1=7", refusal({ { op_inject = "db_monitor@n1=7" } }))
    assert.matches(
      "name one",
      refusal({ { fail = "db" } }, cluster({ id = "db", instances = 2, running = { "n1", "n2" } }))
    )
  end)
end)
