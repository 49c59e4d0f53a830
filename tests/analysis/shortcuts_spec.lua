-- A resource's failure is followed on an excerpt of the cluster. That must never change an answer.
local check = require("roost.analysis.check")
local new_dice = require("tests.support.dice")
local private = require("tests.support.private")
local roost = require("roost")
local sweep = require("roost.analysis.sweep")

local NODES = { "n1", "n2", "n3" }
local SEEDS = tonumber(os.getenv("SEEDS")) or 16

local function primitive(dice, id)
  local on_fail = dice:maybe(12, { "stop", "block", "standby", "fence", "ignore" })
  return {
    id = id,
    operations = {
      { "monitor", interval = "10s", on_fail = on_fail },
      { "monitor", interval = "9s", role = "Promoted" },
    },
    migration_threshold = dice:maybe(12, { 1, 2 }),
    stickiness = dice:maybe(20, { 0, 1, "INFINITY" }),
    target_role = dice:maybe(4, { "Stopped" }),
    needs = { cpu = dice:between(1, 2) },
  }
end

local function service(dice, id)
  local kind = dice:pick({ "primitive", "primitive", "group", "clone", "promotable" })
  if kind == "primitive" then
    return primitive(dice, id)
  elseif kind == "group" then
    return { group = id, primitive(dice, id .. "a"), primitive(dice, id .. "b") }
  end
  local member = primitive(dice, id .. "x")
  if kind == "clone" and dice:percent(25) then
    member = { group = id .. "g", member, primitive(dice, id .. "y") }
  end
  return {
    clone = id,
    member,
    promotable = kind == "promotable",
    instances = dice:maybe(45, { 1, 2 }),
    interleave = dice:percent(60),
    unique = dice:percent(10),
  }
end

local function relate(dice, constraints, first, after)
  if dice:percent(65) then
    local kind, symmetrical = dice:maybe(20, { "Optional", "Serialize" }), dice:maybe(15, { false })
    local action = dice:maybe(10, { "stop" })
    table.insert(
      constraints,
      { order = first, action = action, before = after, kind = kind, symmetrical = symmetrical }
    )
  end
  if dice:percent(55) then
    table.insert(constraints, { colocate = after, with = first, score = dice:maybe(45, { 50, -50, "-INFINITY" }) })
  end
end

local function random_site(seed)
  local dice, constraints = new_dice(seed), {}
  local resources = { { id = "fencer", agent = "stonith:fence_xvm" } }
  for i = 1, dice:between(3, 6) do
    table.insert(resources, service(dice, "s" .. i))
    for earlier = 1, i - 1 do
      if dice:percent(25) then
        relate(dice, constraints, "s" .. earlier, "s" .. i)
      end
    end
    if dice:percent(25) then
      table.insert(constraints, { location = "s" .. i, node = dice:pick(NODES), score = dice:pick({ 20, -20, 300 }) })
    end
  end
  local nodes = {}
  for i, name in ipairs(NODES) do
    nodes[i] = { name = name, capacity = { cpu = dice:between(5, 12) } }
  end
  local cluster = roost.cluster({
    nodes = nodes,
    options = { placement_strategy = dice:maybe(25, { "balanced", "utilization", "minimal" }) },
    defaults = { stickiness = dice:pick({ 0, 0, 100, 100, 100 }) },
    resources = dice:shuffled(resources),
    constraints = constraints,
  })
  return cluster, dice:pick({ "2.0.5", "2.1.5", "2.1.7", "3.0.0" })
end

local function site(resources, constraints)
  return roost.cluster({
    nodes = NODES,
    options = { have_watchdog = true, stonith_watchdog_timeout = "10s" },
    resources = resources,
    constraints = constraints,
  })
end

describe("a resource's failure", function()
  it("has the same consequences with and without shortcuts, on generated clusters", function()
    local shortened, whole = 0, 0
    for seed = 1, SEEDS do
      local cluster, release = random_site(seed)
      local quick = sweep.run(cluster, { release = release, only = "resources" })
      local full = sweep.run(cluster, { release = release, only = "resources", shortcuts = false })
      assert.same(full.failures, quick.failures, "seed " .. seed)
      if seed <= 5 then
        local taken, left = private.count_shortcuts(cluster, { release = release })
        shortened, whole = shortened + taken, whole + left
      end
    end
    assert.is_true(shortened > 5 and whole > 5, "both ways are tried")
  end)

  it("breaks the same expectations with and without shortcuts, two at a time", function()
    local expected =
      { { runs = "s1", after = { resources = 2 } }, { apart = { "s2", "s3" }, after = { resources = 1 } } }
    for seed = 1, SEEDS // 8 do
      local cluster, release = random_site(seed)
      assert.same(
        check.run(cluster, expected, { release = release, repairs = false, shortcuts = false }).results,
        check.run(cluster, expected, { release = release, repairs = false }).results,
        "seed " .. seed
      )
    end
  end)

  it("disturbs what is ordered after it, and nothing else", function()
    local cluster = site({ "disk", "db", "other" }, { { order = "disk", before = "db" } })
    assert.same({ 3, 0 }, { private.count_shortcuts(cluster, {}) })
    local failures = sweep.run(cluster, { only = "resources" }).failures
    assert.same({ "disk", "db" }, failures[1].disturbed)
    assert.same({ "db" }, failures[2].disturbed)
  end)

  it("is planned in full once it reaches a threshold", function()
    assert.same({ 1, 1 }, { private.count_shortcuts(site({ { id = "db", migration_threshold = 1 }, "other" }), {}) })
  end)

  it("is planned in full if the load of the nodes decides where a failed instance goes", function()
    local function shortcuts_at(stickiness)
      local web = { clone = "web", "httpd", instances = 1, stickiness = stickiness }
      return { private.count_shortcuts(site({ web, "other" }), {}) }
    end
    assert.same({ 2, 0 }, shortcuts_at(100))
    assert.same({ 1, 1 }, shortcuts_at(0))
  end)

  it("is planned in full if a rule reads a fail count", function()
    local rule = { test = "defined fail-count-db#monitor_10000" }
    local cluster = site({ { id = "db", monitor = "10s" }, "other" }, { { ban = "other", rule = rule } })
    assert.same({ 0, 2 }, { private.count_shortcuts(cluster, {}) })
  end)

  it("is planned in full under a policy", function()
    local policy = { name = "idle", score = function() end }
    assert.same({ 0, 2 }, { private.count_shortcuts(site({ "db", "other" }), { policies = { policy } }) })
  end)
end)

describe("a resource with a monitor whose failures are ignored", function()
  local IGNORED = { "monitor", interval = "5s", on_fail = "ignore" }

  it("is found dead by the first of its other monitors to run", function()
    local slow, quick = { "monitor", interval = "60s" }, { "monitor", interval = "10s", on_fail = "stop" }
    local answer = sweep.run(site({ { id = "db", operations = { IGNORED, slow, quick } } }), { only = "resources" })
    assert.equal("stopped", answer.failures[1].losses[1].state)
  end)

  it("can move another resource by failing anew, since its old fail counts then count again", function()
    local db = { id = "db", operations = { IGNORED, { "monitor", interval = "10s" } }, migration_threshold = 5 }
    local history = { { resource = "db", "start", { "monitor", interval = "5s", result = "error" } } }
    local cluster = roost.cluster({
      nodes = {
        { name = "n1", history = history },
        "n2",
        { name = "n3", transient = { ["fail-count-db#monitor_10000"] = 5 } },
      },
      options = { have_watchdog = true, stonith_watchdog_timeout = "10s" },
      resources = { { id = "cache", running = "n3", stickiness = 10 }, db, { id = "other", running = "n2" } },
      constraints = { { colocate = "db", with = "cache", score = 100 }, { location = "db", node = "n1", score = 500 } },
    })
    assert.same({ "cache", "db" }, sweep.run(cluster, { only = "resources", release = "2.1.5" }).failures[2].disturbed)
  end)
end)
