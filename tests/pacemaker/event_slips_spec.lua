local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local roost = require("roost")

local SITE = {
  release = "2.1.5",
  defaults = { stickiness = 100 },
  nodes = { { name = "node1", transient = { pingd = 1 }, capacity = { memory = 4 } }, "node2", "node3" },
  tickets = { london = "granted" },
  resources = {
    { id = "fencer", agent = "stonith:fence_dummy", running = "node3" },
    { id = "web", running = "node1", monitor = 10 },
    { id = "db", promotable = true, promoted = "node1", running = "node2", promotion = { node1 = 9, node2 = 5 } },
    { remote = "far", running = "node2", monitor = 30 },
    { id = "app", running = "far" },
  },
  constraints = { { ban = "web", rule = "pingd lt 1" }, { id = "drain", ban = "web", rule = "defined drained" } },
}

local function plan(...)
  return roost.cluster(SITE):plan({ events = { ... } })
end

local function refusal(...)
  local ok, problem = pcall(plan, ...)
  assert.is_false(ok)
  assert.equal("usage", problem.kind)
  return problem.message
end

local function warning(...)
  return tostring(plan(...).warnings[1])
end

local function change(id, ...)
  local made = plan(...)
  return made:outcome().fates[made.by_id[id]].change or "stay"
end

local function attribute(name, value)
  return { attribute = name, node = "node1", value = value }
end

describe("an event is refused", function()
  it("for a name that is nearly a known one", function()
    assert.matches('did you mean "pingd"', refusal(attribute("pngd", 0)))
    assert.matches('did you mean "standby"', refusal(attribute("stanby", "on")))
    assert.matches('did you mean "master%-db"', refusal(attribute("master-bd", 1)))
    assert.matches('did you mean "london"', refusal({ ticket_revoke = "londn" }))
    assert.matches('did you mean "memory"', refusal({ capacity = "memroy", node = "node1", value = 1 }))
    assert.matches('did you mean "is%-managed"', refusal({ meta = "is_managed", resource = "web", value = false }))
    assert.matches('did you mean "node1"', refusal({ node_up = "nod1" }))
    assert.matches('did you mean "start"', refusal({ op_inject = "web_strat_0@node1=1" }))
  end)

  it("for a value that Pacemaker would replace", function()
    assert.equal(
      'stonith-enabled is true or false, not "flase"',
      refusal({ option = "stonith-enabled", value = "flase" })
    )
    assert.matches("true or false", refusal({ watchdog = "ture" }))
    assert.matches("only as", refusal({ option = "no-quorum-policy", value = "fence" }))
    assert.matches("true or false", refusal(attribute("standby", "onn")))
    assert.matches("a number", refusal(attribute("pingd", "O")))
    assert.matches("red, yellow", refusal(attribute("#health-disk", "rde")))
    assert.matches("one of", refusal({ meta = "target-role", resource = "web", value = "Stoped" }))
    assert.matches("an integer", refusal({ capacity = "memory", node = "node1", value = "4G" }))
  end)

  it("for an operation that cannot happen", function()
    assert.matches("only every 10000 ms", refusal({ op_inject = "web_monitor_10@node1=7" }))
    assert.matches("does not recur", refusal({ op_inject = "web_start_10@node1=1" }))
    assert.matches("not promotable", refusal({ op_inject = "web_promote_0@node1=1" }))
    assert.matches("no result of an agent", refusal({ op_inject = "web_monitor_10000@node1=77" }))
    assert.matches("not running on node2", refusal({ op_inject = "web_monitor_10000@node2=7" }))
    assert.matches("node1 is down", refusal({ node_down = "node1" }, "then", { op_inject = "web_start_0@node1=1" }))
  end)

  it("under the profile simple too", function()
    local path = clusters.file({ nodes = { { name = "n1", rack = "a" } }, resources = { { id = "web" } } })
    local function run(setting)
      return command.run({ "place", "--profile", "simple", "--attribute", setting, path })
    end
    assert.same({ 0, 2, 2 }, { run("n1:rack=b").status, run("n1:rak=b").status, run("n1:standby=onn").status })
    assert.matches('no node has the attribute "colour"', run("n1:colour=red").err)
  end)

  it("by diff and sweep, if nothing could read its attribute", function()
    local path = clusters.file(SITE)
    assert.equal(2, command.run({ "diff", "--attribute", "node1:colour=red", path }).status)
    assert.equal(2, command.run({ "sweep", "--attribute", "node1:colour=red", path }).status)
    assert.not_equal(2, command.run({ "sweep", "--attribute", "node1:colour=red", "--by", "colour", path }).status)
  end)
end)

describe("an event that does nothing", function()
  it("gets a warning", function()
    assert.matches('no node has the attribute "colour"', warning(attribute("colour", "red")))
    assert.matches('nothing depends on the ticket "paris"', warning({ ticket_grant = "paris" }))
    assert.matches('no attribute "standby" to remove', warning({ unstandby = "node1" }))
    assert.matches("down already", warning({ node_down = "node3" }, "then", { node_fail = "node3" }))
    assert.matches("at the same time", warning({ node_fail = "node3" }, { node_up = "node3" }))
  end)

  it("is judged by the configuration as the events before it have left it", function()
    assert.matches(
      'no node has the attribute "drained"',
      warning(attribute("pingd", 0), { without = "drain" }, "then", attribute("drained", "yes"))
    )
  end)
end)

describe("a what-if", function()
  it("may set an attribute that only a rule knows, and add the next node of a series", function()
    assert.equal("move", change("web", attribute("drained", 1)))
    assert.equal("node10", plan({ node_up = "node10" }):node("node10").name)
  end)

  it("reads the unit of an interval", function()
    assert.equal("recover", change("web", { op_inject = "web_monitor_10s@node1=7" }))
  end)

  it("expects of a promoted instance that it is found promoted", function()
    local promoted = plan():node_of("db:0").name == "node1" and "db:0" or "db:1"
    assert.equal("stay", change(promoted, { op_inject = "db_monitor_10000@node1=8" }))
    assert.not_equal("stay", change(promoted, { op_inject = "db_monitor_10000@node1=0" }))
  end)

  it("fails a remote node with its connection, and brings it back", function()
    assert.equal("far", plan({ node_fail = "far" }):outcome().fenced[1].node.name)
    assert.same({}, plan({ node_down = "far" }):outcome().fenced)
    assert.not_equal("far", plan({ node_down = "far" }):node_of("app").name)
    assert.equal("start", change("far", { node_fail = "far" }, "then", { node_up = "far" }))
  end)

  it("brings a crashed node back empty, even if it was never fenced", function()
    local events = { { node_fail = "node1" }, { quorum = false }, "then", { node_up = "node1" } }
    assert.equal("start", change("web", table.unpack(events)))
  end)
end)
