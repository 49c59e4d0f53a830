local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local plan_of = require("tests.support.planning")

local INFINITY = require("roost").INFINITY

local FENCE = { id = "fence", agent = "stonith:fence_x" }

-- The resource `a` after a history on n1.
local function after(history, resource, release, other_history)
  history.resource, resource = "a", resource or {}
  resource.id = "a"
  local nodes = { { name = "n1", history = { history } }, { name = "n2", history = { other_history } } }
  local scores, plan = plan_of({ now = 5000, nodes = nodes, resources = { resource } }, release)
  return scores.a, plan:resource("a"), plan
end

local function change_of(_, resource, plan)
  return plan:outcome().fates[resource].change
end

local DEAD = { "monitor", interval = "10s", result = "not running" }

describe("a node", function()
  -- As `roost place` shows it. Without quorum nothing is fenced, so an unclean node stays so.
  local function state(given, fence)
    local path =
      clusters.file({ quorum = false, nodes = { { name = "n1", state = given }, "n2" }, resources = { fence or "a" } })
    return command.output({ "place", path }):match("\nNodes\n  n1 %((.-)%)")
  end

  it("that is lost or unseen is unclean only with fencing", function()
    assert.same(
      { "unclean", "unclean", "offline" },
      { state("lost", FENCE), state("unseen", FENCE), state("offline", FENCE) }
    )
    assert.equal("offline", state("lost"))
  end)

  it("whose controller is gone is online and unclean", function()
    local gone = { in_ccm = "true", crmd = "offline", join = "member", expected = "member" }
    local _, plan = plan_of({ nodes = { { name = "n1", state = gone }, "n2" }, resources = { FENCE } })
    assert.equal("n1", plan:outcome().fenced[1].node.name)
    -- Only a node that is online can be fenced without quorum.
    assert.equal("fenced", state(gone, FENCE))
  end)

  it("is listed in the natural order of the names", function()
    local _, plan = plan_of({ nodes = { "n10", "N3", "n01", "n1" }, resources = {} })
    assert.same(
      { "n1", "n01", "N3", "n10" },
      { plan.nodes[1].name, plan.nodes[2].name, plan.nodes[3].name, plan.nodes[4].name }
    )
  end)
end)

describe("stickiness", function()
  it("counts when it is negative only in 2.0", function()
    assert.same(
      { -5, 0 },
      { after({ "start" }, { stickiness = -5 }, "2.0.5").n1, after({ "start" }, { stickiness = -5 }, "2.1.4").n1 }
    )
  end)

  it("does not count for a resource that is active twice", function()
    assert.same({ n1 = 0, n2 = 0 }, (after({ "start" }, { stickiness = 5 }, nil, { resource = "a", "start" })))
  end)

  it("is INFINITY for what is unmanaged", function()
    assert.equal(INFINITY, after({ "start" }, { managed = false }).n1)
  end)
end)

describe("a failure", function()
  it("of a monitor leaves the resource active and failed, until the monitor succeeds again", function()
    assert.equal("recover", change_of(after({ "start", DEAD })))
    assert.equal(1, #select(2, after({ "start", DEAD })).active)
    assert.is_nil(change_of(after({ "start", DEAD, { "monitor", interval = "10s" } })))
  end)

  it("that is hard bans its node, and one that is fatal bans all", function()
    assert.same({ n1 = -INFINITY, n2 = 0 }, (after({ { "start", result = "not installed" } })))
    assert.same({ n1 = -INFINITY, n2 = -INFINITY }, (after({ { "start", result = "not configured" } })))
  end)

  it("of a stop blocks the resource when there is no fencing", function()
    local nodes = { { name = "n1", history = { { resource = "a", { "stop", result = "error" } } } }, "n2" }
    local text = command.output({ "place", clusters.file({ nodes = nodes, resources = { "a" } }) })
    assert.matches("\n  blocked  a  .*\n  n1  a", text)
  end)

  it("does what on-fail says", function()
    local function with(on_fail)
      return after({ "start", DEAD }, { operations = { { "monitor", interval = "10s", on_fail = on_fail } } })
    end
    assert.same({ n1 = -INFINITY, n2 = -INFINITY }, (with("stop")))
    assert.is_nil(change_of(with("ignore")))
    local usable = select(3, with("standby")).usable
    assert.same({ false, true }, { usable:has("n1"), usable:has("n2") })
  end)

  it("takes a default role_after_failure only if its operation is configured", function()
    local function score(monitor)
      local defaults, resource = { meta = { role_after_failure = "Stopped" } }, { id = "a", monitor = monitor }
      local nodes = { { name = "n1", history = { { resource = "a", "start", DEAD } } } }
      return plan_of({ nodes = nodes, resources = { resource }, operation_defaults = defaults }, "2.1.5").a.n1
    end
    assert.same({ 0, -INFINITY }, { score(nil), score("10s") })
  end)

  it("of a probe for lack of the agent is only a ban, from 2.1", function()
    local function fate(release)
      local scores, resource, plan =
        after({ { "monitor", result = "invalid", expected = "not running" } }, nil, release)
      return { scores.n1, #resource.active, plan:outcome().fates[resource].change }
    end
    assert.same({ { -INFINITY, 1, "move" }, { -INFINITY, 0, "start" } }, { fate("2.0.5"), fate("2.1.4") })
  end)
end)

describe("an operation's record", function()
  -- What becomes of `a` in 2.0.5, 2.1.5 and 3.0.0, if its last operation has this attribute.
  local function changes(history, name, text)
    history[#history].xml = { [name] = text }
    local found = {}
    for i, release in ipairs({ "2.0.5", "2.1.5", "3.0.0" }) do
      found[i] = change_of(after(history, { stickiness = 1 }, release))
    end
    return found
  end

  it("with an unreadable rc-code is a failure, until 3.0 ignores it", function()
    for _, text in ipairs({ "", "ok", "99999999999999999999" }) do
      assert.same({ "recover", "recover", "start" }, changes({ { "start" } }, "rc-code", text), text)
    end
  end)

  it("with an unreadable op-status is pending, until it is ignored", function()
    for _, text in ipairs({ "", "done" }) do
      local running = {}
      for i, release in ipairs({ "2.0.5", "2.1.5", "3.0.0" }) do
        running[i] = #select(2, after({ { "start", xml = { ["op-status"] = text } } }, nil, release)).active
      end
      assert.same({ 1, 1, 0 }, running, text)
    end
  end)

  it("with an unreadable or negative call-id is not taken for the oldest", function()
    for _, text in ipairs({ "", "last", "-5" }) do
      assert.same({ "start", "start", "start" }, changes({ "start", { "stop" } }, "call-id", text), text)
    end
  end)

  it("with an unreadable or negative interval is a probe, which may find nothing running", function()
    for _, text in ipairs({ "", "often", "-1" }) do
      local history = { "start", { "monitor", interval = "10s", result = "not running" } }
      assert.same({ "start", "start", "start" }, changes(history, "interval", text), text)
    end
  end)
end)

describe("a fail count", function()
  local function score(resource)
    resource.id, resource.migration_threshold = "a", 2
    return plan_of({ now = 5000, resources = { resource } }).a.n1
  end

  it("bans its node from migration-threshold on", function()
    assert.same({ 0, -INFINITY }, { score({ fail_count = { n1 = 1 } }), score({ fail_count = { n1 = 2 } }) })
  end)

  it("is forgotten once failure-timeout has passed", function()
    local function failed_at(time)
      return score({ fail_count = { n1 = 2 }, last_failure = { n1 = time }, failure_timeout = 60 })
    end
    assert.same({ -INFINITY, 0 }, { failed_at(4940), failed_at(4939) })
  end)

  it("of one anonymous instance bans the whole clone", function()
    local _, plan = plan_of({ clones = { { id = "c", migration_threshold = 1, fail_count = { n1 = 1 } } } })
    assert.same({ "n2" }, plan:nodes_of("c"))
  end)
end)

describe("a history", function()
  it("without a resource is an orphan, which is stopped and never printed", function()
    local scores, plan = plan_of({
      nodes = { { name = "n1", history = { { resource = "gone", agent = "lsb:x", "start" } } } },
      resources = {},
    })
    assert.same({ "stop", {} }, { plan:outcome().fates[plan:resource("gone")].change, plan:nodes_of("gone") })
    assert.is_nil(scores.gone)
  end)

  it("of a removed fence device counts as one, but only while it is there", function()
    local cluster = require("roost").cluster({
      options = { stonith_enabled = true },
      nodes = { { name = "n1", history = { { resource = "gone", agent = "stonith:fence_x", "stop" } } }, "n2" },
      resources = { "a" },
    })
    assert.same({ "n1" }, cluster:plan():nodes_of("a"))
    assert.same({}, cluster:plan({ events = { { node_down = "n1" } } }):nodes_of("a"))
  end)

  it("of half a live migration has the resource at both ends, unless the target was cleaned up since 2.1.5", function()
    local function active(release)
      return #select(2, after({ "start", { "migrate_to", source = "n1", target = "n2" } }, nil, release)).active
    end
    assert.same({ 2, 1 }, { active("2.1.4"), active("2.1.5") })
  end)
end)

describe("cluster options", function()
  it("leave all where it is when there is fencing but no device", function()
    local _, plan = plan_of({ options = { stonith_enabled = true }, resources = { "a", { id = "b", running = "n2" } } })
    assert.same({ {}, { "n2" } }, { plan:nodes_of("a"), plan:nodes_of("b") })
  end)

  it("lock a resource to a node that shuts down", function()
    local nodes = { { name = "n1", transient = { shutdown = 1 } }, "n2" }
    assert.equal(
      -INFINITY,
      plan_of({ options = { shutdown_lock = true }, nodes = nodes, resources = { { id = "a", running = "n1" } } }).a.n2
    )
  end)
end)
