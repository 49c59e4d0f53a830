-- The loss of a node is followed without the resources that it cannot reach. That must never change an answer.
local check = require("roost.analysis.check")
local new_dice = require("tests.support.dice")
local private = require("tests.support.private")
local random_machines = require("tests.support.random_machines")
local roost = require("roost")
local sweep = require("roost.analysis.sweep")

local FIRST_SEED = tonumber(os.getenv("FIRST_SEED")) or 1
local SEEDS = tonumber(os.getenv("SEEDS")) or 24
local FENCER = { id = "fencer", agent = "stonith:fence_xvm" }

local function primitive(dice, id)
  return {
    id = id,
    operations = { { "monitor", interval = "10s" }, { "monitor", interval = "9s", role = "Promoted" } },
    stickiness = dice:maybe(15, { 0, 1, -10, 40, "INFINITY" }),
    target_role = dice:maybe(2, { "Stopped" }),
    requires = dice:maybe(6, { "nothing", "quorum" }),
    priority = dice:maybe(10, { 1, 5 }),
    allow_migrate = dice:maybe(10, { true }),
  }
end

local function service(dice, id)
  local kind = dice:pick({ "primitive", "primitive", "group", "clone", "clone", "promotable" })
  if kind == "primitive" then
    return primitive(dice, id)
  elseif kind == "group" then
    return { group = id, primitive(dice, id .. "a"), primitive(dice, id .. "b"), collocated = dice:maybe(8, { false }) }
  end
  local member = primitive(dice, id .. "x")
  if kind == "clone" and dice:percent(15) then
    member = { group = id .. "g", member, primitive(dice, id .. "y") }
  end
  return {
    clone = id,
    member,
    promotable = kind == "promotable",
    instances = dice:maybe(35, { 1, 2, 3, 4, 12 }),
    per_node = dice:maybe(5, { 2 }),
    minimum = dice:maybe(8, { 2, 3, 4 }),
    interleave = dice:percent(65),
    unique = dice:percent(6),
    ordered = dice:percent(8),
    notify = dice:percent(10),
  }
end

local function relate(dice, constraints, first, after)
  local first_id, after_id = first.id or first.group or first.clone, after.id or after.group or after.clone
  local is_on_promoted = first.promotable and dice:percent(70)
  if dice:percent(65) then
    table.insert(constraints, {
      order = first_id,
      action = is_on_promoted and "promote" or dice:maybe(5, { "stop" }),
      before = after_id,
      kind = dice:maybe(15, { "Optional", "Serialize" }),
      symmetrical = dice:maybe(10, { false }),
      require_all = dice:maybe(6, { false }),
    })
  end
  if dice:percent(70) then
    table.insert(constraints, {
      colocate = after_id,
      with = first_id,
      with_role = is_on_promoted and "Promoted" or nil,
      score = dice:maybe(12, { 50, -50, "-INFINITY" }),
      attribute = dice:maybe(6, { "site" }),
    })
  end
end

local function random_site(seed)
  local dice, nodes, services, constraints = new_dice(seed), {}, {}, {}
  for i = 1, dice:pick({ 3, 3, 4, 4, 5, 5, 11 }) do
    nodes[i] = { name = "n" .. i, site = "s" .. i % 2, standby = dice:maybe(5, { true }) }
  end
  for i = 1, dice:between(3, 7) do
    services[i] = service(dice, "s" .. i)
    for earlier = 1, i - 1 do
      if dice:percent(18) then
        relate(dice, constraints, services[earlier], services[i])
      end
    end
    while dice:percent(35) do
      local score = dice:pick({ 20, 60, 300, -20, "-INFINITY", "-INFINITY", "-INFINITY", "INFINITY" })
      table.insert(constraints, { location = "s" .. i, node = dice:pick(nodes).name, score = score })
    end
  end
  table.insert(services, FENCER)
  local cluster = roost.cluster({
    nodes = nodes,
    options = {
      stonith_enabled = dice:maybe(15, { false }),
      no_quorum_policy = dice:maybe(25, { "ignore", "freeze" }),
    },
    defaults = { stickiness = dice:pick({ 0, 1, 100, 100, 100 }) },
    resources = dice:shuffled(services),
    constraints = constraints,
  })
  return cluster, dice:pick({ "2.0.5", "2.1.2", "2.1.5", "2.1.7", "3.0.0" }), #nodes > 5 and 1 or dice:between(1, 2)
end

local function site(resources, constraints, options)
  table.insert(resources, FENCER)
  return roost.cluster({
    nodes = { "n1", "n2", "n3" },
    options = options,
    defaults = { stickiness = 100 },
    resources = resources,
    constraints = constraints,
  })
end

-- Gives how many losses were followed by a shortcut.
local function assert_same_as_whole(cluster, release, depth, message)
  local options = { release = release, only = "nodes", depth = depth }
  local quick, taken = private.after_losses(cluster, { release = release }, depth)
  if taken > 0 then
    local failures = sweep.run(cluster, options).failures
    options.shortcuts = false
    assert.same(private.after_losses(cluster, options, depth), quick, message)
    assert.same(sweep.run(cluster, options).failures, failures, message)
  end
  return taken
end

local function assert_all_same_as_whole(generate, count)
  local shortened = 0
  for seed = FIRST_SEED, FIRST_SEED + count - 1 do
    local cluster, release, depth = generate(seed)
    shortened = shortened + assert_same_as_whole(cluster, release, depth, "seed " .. seed)
  end
  assert.is_true(shortened > count)
end

-- Four nodes of 10 cpus, balanced. A machine is its id, its cpus and its node.
local function hosts(machines, constraints)
  local nodes, resources = {}, { FENCER }
  for i = 1, 4 do
    nodes[i] = { name = "n" .. i, capacity = { cpu = 10 } }
  end
  for _, machine in ipairs(machines) do
    table.insert(resources, { id = machine[1], needs = { cpu = machine[2] }, running = machine[3] })
  end
  return roost.cluster({
    nodes = nodes,
    options = { placement_strategy = "balanced" },
    defaults = { stickiness = 100 },
    resources = resources,
    constraints = constraints,
  })
end

describe("the loss of a node", function()
  it("leaves all in the same places with and without shortcuts, on generated clusters", function()
    assert_all_same_as_whole(random_site, SEEDS)
  end)

  it("does so among machines on shared storage, where capacities may count", function()
    assert_all_same_as_whole(random_machines, SEEDS // 2)
  end)

  it("breaks the same expectations with and without shortcuts", function()
    local expected = {
      { runs = "s1", after = { nodes = 1 } },
      { apart = { "s2", "s3" }, after = { nodes = 1 } },
    }
    for seed = FIRST_SEED, FIRST_SEED + SEEDS // 4 do
      local cluster, release = random_site(seed)
      local function results(shortcuts)
        local options = { release = release, repairs = false, shortcuts = shortcuts }
        local is_done, answer = pcall(check.run, cluster, expected, options)
        return is_done and answer.results or answer.message
      end
      assert.same(results(false), results(true), "seed " .. seed)
    end
  end)

  it("sends a resource to the node where the bystanders are fewest", function()
    local cluster = site({ { id = "a", running = "n2" }, { id = "b", running = "n2" }, { id = "c", running = "n1" } })
    local endings, taken = private.after_losses(cluster, {}, 1)
    assert.equal(3, taken)
    assert.same({ "a on n2", "b on n2", "c on n3", "fencer on n3" }, endings.n1)
  end)

  it("takes from a bystander the instance that was on it", function()
    local cluster = site({ { clone = "web", "httpd" } })
    local failure = sweep.run(cluster, { only = "nodes" }).failures[2]
    assert.equal(3, select(2, private.after_losses(cluster, {}, 1)))
    assert.same({ "httpd" }, failure.reduced)
    assert.same({}, failure.losses)
  end)

  it("can bring a resource together with a bystander", function()
    local resources = { { id = "a", running = "n1" }, { id = "b", running = "n2" } }
    local cluster = site(resources, { { location = "a", node = "n2", score = 10 } })
    local result = check.run(cluster, { { apart = { "a", "b" }, after = { nodes = 1 } } }).results[1]
    assert.same({ "n1" }, result.counterexample.nodes)
  end)

  it("is planned in full if it ends the quorum", function()
    local endings, taken = private.after_losses(site({ { clone = "web", "httpd" } }), {}, 2)
    assert.equal(3, taken)
    assert.same({}, endings["n1 n2"])
  end)

  it("reaches a resource whose rule reads what an agent sets on its new node", function()
    local resources =
      { { id = "flag", agent = "ocf:pacemaker:attribute", running = "n1" }, { id = "web", running = "n2" } }
    local cluster = site(resources, {
      { location = "flag", node = "n2", score = 10 },
      { ban = "web", rule = "#uname ne n2 or opa-flag eq 1" },
    })
    assert.equal("web", sweep.run(cluster, { only = "nodes" }).failures[1].losses[1].resource)
  end)

  it("sends a machine to the node where the bystanders leave most room", function()
    local cluster = hosts({ { "a", 1, "n1" }, { "b", 3, "n2" }, { "c", 1, "n3" }, { "d", 1, "n3" }, { "e", 3, "n4" } })
    local endings, taken = private.after_losses(cluster, {}, 1)
    assert.equal(4, taken)
    assert.equal("a on n3", endings.n1[1])
  end)

  it("is planned in full if a bystander might find a node full", function()
    local cluster = hosts({ { "a", 4, "n1" }, { "b", 4, "n2" }, { "c", 4, "n3" }, { "d", 4, "n4" } })
    assert.equal(0, select(2, private.after_losses(cluster, {}, 1)))
  end)

  it("names the bystanders that leave a machine no room", function()
    local machines = { { "big", 7, "n1" } }
    for i = 2, 4 do
      table.insert(machines, { "b" .. i, 2, "n" .. i })
      table.insert(machines, { "a" .. i, 2, "n" .. i })
    end
    local cluster = hosts(machines)
    assert.is_true(assert_same_as_whole(cluster, "2.1.5", 1) > 0)
    local loss = sweep.run(cluster, { only = "nodes" }).failures[1].losses[1]
    assert.matches("n2 has cpu=6 left after a2 and b2", loss.reason, 1, true)
  end)

  it("moves a resource that only a wish to be with a clone has kept in place", function()
    local cluster = roost.cluster({
      nodes = { "n1", "n2", "n3", "n4", "n5" },
      defaults = { stickiness = 100 },
      resources = {
        { clone = "storage", "mount" },
        { id = "a", running = "n1" },
        { id = "b", stickiness = 0, running = "n1" },
        FENCER,
      },
      constraints = { { colocate = "b", with = "storage", score = 70 } },
    })
    local failure = sweep.run(cluster, { release = "2.1.5", only = "nodes" }).failures[5]
    assert.same({ "mount", "b" }, failure.disturbed)
  end)

  it("unsettles an interleaved clone without stickiness, whose instances pick their partners by load", function()
    local cluster = roost.cluster({
      nodes = { "n1", "n2", "n3", "n4" },
      defaults = { stickiness = 100 },
      resources = {
        { id = "a", running = "n1" },
        { id = "b", running = "n2" },
        { id = "c", running = "n3" },
        { clone = "lower", "lock" },
        { clone = "upper", { id = "mount", stickiness = 0 }, interleave = true },
        FENCER,
      },
      constraints = { { colocate = "upper", with = "lower" } },
    })
    local answer = sweep.run(cluster, { release = "2.1.5", only = "nodes" })
    assert.is_true(answer.settled)
    assert.is_false(answer.failures[1].settled)
  end)

  it("reaches a resource that follows an instance by its number, which the loss changes", function()
    local cluster = roost.cluster({
      nodes = { "n1", "n2", "n3" },
      resources = { "web", { clone = "storage", "mount" } },
      constraints = { { colocate = "web", with = "storage", xml = { ["with-rsc-instance"] = "2" } } },
    })
    local failure = sweep.run(cluster, { release = "2.1.5", only = "nodes" }).failures[2]
    assert.equal("web", failure.losses[1].resource)
  end)

  it("reaches a resource by a constraint that counts only once a cloned primitive has a history", function()
    local cluster = site({
      { id = "owner", running = "n1" },
      { id = "guard", running = "n2" },
      { clone = "standin", "spare", instances = 1 },
      { id = "web", running = "n2" },
    }, {
      { location = "owner", rule = "#uname ne n1", score = "-INFINITY" },
      { order = "owner", before = "guard" },
      { colocate = "guard", with = "owner", attribute = "#kind" },
      { location = "standin", rule = "#uname ne n2", score = "-INFINITY" },
      { colocate = "standin", with = "guard", score = "-INFINITY", influence = false },
      { tag = "rsc_colocation", id = "apart", rsc = "web", ["with-rsc"] = "spare", score = "-INFINITY" },
    }, { enable_startup_probes = false })
    local endings = private.after_losses(cluster, { release = "2.1.5" }, 1)
    assert.same({ "fencer on n3", "spare on n2", "web on n3" }, endings.n1)
  end)

  it("unsettles a promotable clone whose stopped instance had its only history there", function()
    local constraints = {}
    for i, score in ipairs({ "INFINITY", "INFINITY", 0, "INFINITY" }) do
      constraints[i] = { location = "db", node = "n" .. i, score = score }
    end
    local cluster = roost.cluster({
      nodes = { "n1", "n2", "n3", { name = "n4", score = -10 }, "n5" },
      options = { symmetric_cluster = false },
      resources = { { clone = "db", "postgres", promotable = true, promotion = { n4 = 10 } } },
      constraints = constraints,
    })
    local answer = sweep.run(cluster, { release = "2.1.2", only = "nodes" })
    assert.is_true(answer.settled)
    assert.is_false(answer.failures[5].settled)
  end)

  it("names the agent that sets what a rule misses, though the loss does not reach that agent", function()
    local cluster = site({ { clone = "link", { id = "ping", agent = "ocf:pacemaker:ping" } }, "web" }, {
      { ban = "link", node = "n2" },
      { ban = "web", node = "n3" },
      { ban = "web", rule = "not_defined pingd" },
    })
    local loss = sweep.run(cluster, { only = "nodes" }).failures[1].losses[1]
    assert.matches("pingd is set by link, which does not run on n2", loss.reason, 1, true)
  end)

  describe("counts a clone that runs on every node in the reason for a tie", function()
    -- When n1 is lost, the load sends ip and db to different nodes, and so web has none.
    local function reason(strategy, storage_priority)
      local cluster = roost.cluster({
        nodes = { "n1", "n2", "n3", "n4" },
        options = { placement_strategy = strategy },
        defaults = { stickiness = "INFINITY" },
        resources = {
          { id = "mail", priority = 1, running = "n1" },
          { clone = "storage", "mount", priority = storage_priority },
          { group = "site", { id = "ip", stickiness = 0 }, "web", running = "n1" },
          { id = "db", running = "n1" },
        },
        constraints = {
          { colocate = "web", with = "db" },
          { location = "site", node = "n1", score = 5 },
          { location = "storage", node = "n1", score = 10 },
        },
      })
      assert_same_as_whole(cluster, "2.1.5", 1)
      return sweep.run(cluster, { release = "2.1.5", only = "nodes" }).failures[1].losses[1].reason
    end

    it("once it has had its turn", function()
      assert.matches("by then (1 against 2", reason("default", 0), 1, true)
    end)

    it("and the clones below it", function()
      local cluster = roost.cluster({
        nodes = { "n1", "n2", "n3", "n4" },
        defaults = { stickiness = "INFINITY" },
        resources = {
          { id = "mail", running = "n1" },
          { group = "site", { id = "ip", stickiness = 0 }, "web", running = "n1" },
          { id = "db", running = "n1" },
          { clone = "lower", "lock" },
          { clone = "upper", "mount" },
        },
        constraints = {
          { colocate = "web", with = "db" },
          { location = "site", node = "n1", score = 5 },
          { colocate = "mail", with = "upper" },
          { colocate = "upper", with = "lower" },
        },
      })
      assert.is_true(assert_same_as_whole(cluster, "2.1.5", 1) > 0)
      local loss = sweep.run(cluster, { release = "2.1.5", only = "nodes" }).failures[1].losses[1]
      assert.matches("by then (2 against 3", loss.reason, 1, true)
    end)

    it("but not before its turn", function()
      assert.matches("by then (0 against 1", reason("default", -1), 1, true)
    end)

    it("nor if capacities count, and the loss puts off its turn", function()
      assert.matches("by then (0 against 1", reason("utilization", 0), 1, true)
    end)
  end)
end)
