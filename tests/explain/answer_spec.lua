local explain = require("roost.explain")
local roost = require("roost")

local FENCE = { id = "fence", agent = "stonith:fence_test" }

local function outcome(description, options)
  description.nodes = description.nodes or { "n1", "n2" }
  options = options or {}
  options.journal, options.release = true, "2.1.5"
  return roost.cluster(description):plan(options):outcome()
end

local function answer(description, id, node, options)
  local result = outcome(description, options)
  return explain.answer(result, id, node and result.plan:node(node))
end

-- Each phrase must be in the answer, and each that starts with "!" must not.
local function says(lines, ...)
  local text = table.concat(lines, "\n")
  assert(#lines <= 12, text)
  for _, phrase in ipairs({ ... }) do
    local unwanted = phrase:match("^!(.*)")
    assert(not text:find(unwanted or phrase, 1, true) == (unwanted ~= nil), ("%s\nin: %s"):format(phrase, text))
  end
end

local function database(more)
  local db = { id = "db", promotable = true, running = "n2", promoted = "n1", promotion = { n1 = 10, n2 = 5 } }
  return require("roost.tree").with(db, more)
end

describe("why a resource is stopped", function()
  it("follows a colocation to the causes on each node", function()
    local lines = answer({
      resources = { "web", { id = "db", fail_count = { n2 = 3 }, migration_threshold = 3 } },
      constraints = {
        { colocate = "web", with = "db", id = "web-with-db" },
        { ban = "db", node = "n1", id = "no-db" },
        { location = "web", node = "n2", score = 50, id = "innocent" },
      },
    }, "web")
    assert.same({
      "web is stopped: it must run with db (colocation web-with-db), which is stopped.",
      "db is stopped:",
      "  it is banned from n1 (location no-db);",
      "  it has failed 3 times on n2, which bans it there "
        .. "(fail-count-db#monitor_10000=3, migration-threshold=3 on db).",
    }, lines)
  end)

  it("gives only the cause that holds on every node", function()
    local description =
      { resources = { { id = "a", target_role = "Stopped" } }, constraints = { { ban = "a", node = "n1" } } }
    assert.same({ "a is stopped: it is disabled (target-role=Stopped on a)." }, answer(description, "a"))
  end)

  it("names the template or the defaults that a setting comes from", function()
    local resources = { { template = "base", target_role = "Stopped" }, { id = "a", uses = "base" } }
    says(answer({ resources = resources }, "a"), "target-role=Stopped in template base")
    says(answer({ defaults = { target_role = "Stopped" }, resources = { "a" } }, "a"), "Stopped in rsc_defaults")
  end)

  it("goes straight to the first member that is stopped", function()
    local resources = { { group = "g", "a", { id = "b", target_role = "Stopped" }, "c", "d" } }
    says(answer({ resources = resources }, "d"), "it follows b (group g)", "Stopped on b", "!c is")
    says(answer({ resources = resources }, "g"), "only in part: b, c and d do not run", "Stopped on b")
  end)

  it("names a ticket and its constraint", function()
    local description = { resources = { "a" }, constraints = { { ticket = "T", resource = "a", id = "a-needs-T" } } }
    says(answer(description, "a"), "needs ticket T (rsc_ticket a-needs-T), which is not granted")
  end)

  it("points out a mistyped node in an opt-in cluster", function()
    local typo = { tag = "rsc_location", id = "typo", rsc = "a", node = "n1.example", score = "1" }
    local description = { options = { symmetric_cluster = false }, resources = { "a" }, constraints = { typo } }
    says(answer(description, "a"), "symmetric-cluster=false", "location typo names n1.example, which is no node")
  end)

  it("says that a finite negative score closes a node", function()
    local constraints = { { location = "a", node = "n1", score = -10, id = "dislike" } }
    local description = { nodes = { "n1", { name = "n2", standby = true } }, resources = { "a" } }
    description.constraints = constraints
    says(answer(description, "a"), "-10: location dislike", "below 0", "n2 is in standby")
  end)

  it("says what took the capacity", function()
    local lines = answer({
      options = { placement_strategy = "utilization" },
      nodes = { { name = "n1", capacity = { cpu = 4 } } },
      resources = { { id = "a", needs = { cpu = 2 } }, { id = "b", needs = { cpu = 3 }, priority = 5 } },
    }, "a")
    says(lines, "it needs cpu=2", "n1 has cpu=1 left after b with priority=5")
  end)

  it("names the operation that hit a fatal error", function()
    local failed = { node = "n1", action = "start", result = "not configured" }
    says(answer({ resources = { { id = "a", failed = failed } } }, "a"), "every node", "a_last_failure_0")
  end)

  it("follows a remote node to its connection", function()
    local resources = { { remote = "r1", target_role = "Stopped" }, "a" }
    local description = { resources = resources, constraints = { { ban = "a", rule = "#kind ne remote" } } }
    says(answer(description, "a"), "r1 is down, as its connection is stopped", "Stopped on r1")
  end)

  it("names a dependent's lack of influence", function()
    local a = { id = "a", critical = false, fail_count = { n1 = 1 }, migration_threshold = 1 }
    local description = { resources = { { id = "db", running = "n1" }, a } }
    description.constraints = { { colocate = "a", with = "db" } }
    says(answer(description, "a"), "does not move for it (critical=false on a)")
  end)

  it("keeps the beginning and the root of a long chain", function()
    local resources, constraints = { { id = "r1", target_role = "Stopped" } }, {}
    for i = 2, 30 do
      resources[i], constraints[i - 1] = "r" .. i, { order = "r" .. i - 1, before = "r" .. i }
    end
    local result = outcome({ resources = resources, constraints = constraints })
    says(explain.answer(result, "r30"), "order-r29-r30", "(19 more steps)", "target-role=Stopped on r1")
    says({ explain.reason(result, "r30") }, "order-r29-r30", "target-role=Stopped on r1", "!r15")
  end)
end)

describe("what is no score", function()
  it("covers quorum", function()
    says(answer({ quorum = false, resources = { "a" } }, "a"), "no quorum", "no-quorum-policy=stop by default")
  end)

  it("covers a node that cannot be fenced", function()
    local description = { options = { stonith_enabled = true }, resources = { { id = "a", running = "n1" } } }
    local lines = answer(description, "a", "n2", { events = { { node_fail = "n1" } } })
    says(lines, "stuck on n1", "stonith-enabled=true, but there is no fence device")
  end)

  it("covers another resource's failed stop", function()
    local resources = { FENCE, { id = "a", failed = { node = "n1", action = "stop" } }, { id = "b", running = "n1" } }
    says(answer({ resources = resources }, "b"), "moves from n1 to n2: n1 is fenced (a_last_failure_0")
  end)

  it("names the record of a failure that is also the last operation", function()
    local events = { { op_inject = "a_stop_0@n1=1" } }
    local lines = answer({ resources = { FENCE, { id = "a", running = "n1" } } }, "a", nil, { events = events })
    says(lines, "n1 is fenced (a_last_failure_0")
  end)

  it("covers a stop that waits for a blocked resource", function()
    local a, b = { id = "a", running = "n1", target_role = "Stopped" }, { id = "b" }
    b.failed = { node = "n1", action = "stop" }
    local lines = answer({ resources = { a, b }, constraints = { { order = "a", before = "b" } } }, "a")
    says(lines, "it must stop after b (order order-a-b)", "b_last_failure_0", "stonith-enabled=false")
  end)

  it("covers a restart that an ordering forces", function()
    local resources = { { id = "a", monitor = 10, failed = "n1" }, { id = "b", running = "n2" } }
    local lines = answer({ resources = resources, constraints = { { order = "a", before = "b" } } }, "b")
    says(lines, "b is restarted on n2", "order-a-b", "a_last_failure_0", "!tie")
  end)

  it("covers each kind of maintenance", function()
    local a = { id = "a", running = "n1" }
    says(answer({ options = { maintenance_mode = true }, resources = { a } }, "a"), "maintenance-mode=true")
    says(answer({ nodes = { { name = "n1", maintenance = true } }, resources = { a } }, "a"), "n1 is in maintenance")
    says(answer({ resources = { { group = "g", "a", managed = false } } }, "a"), "is-managed=false on g")
  end)

  it("covers clone-min", function()
    local description = { nodes = { "n1", { name = "n2", standby = true } } }
    description.resources, description.constraints =
      { { id = "w", minimum = 2 }, "a" }, { { order = "w", before = "a" } }
    says(answer(description, "a"), "clone-min=2", "n2 is in standby")
  end)
end)

describe("why a resource is not on another node", function()
  it("gives the margin, and sums a group's stickiness", function()
    local lines = answer({
      defaults = { stickiness = 60 },
      resources = { { group = "g", "a", "b", "c", running = "n2" } },
      constraints = { { location = "g", node = "n1", score = 150, id = "home" } },
    }, "g", "n1")
    assert.same({
      "g stays on n2, not on n1:",
      "  n2 leads n1 by 30 (180 against 150);",
      "  it sticks to n2 (+180: resource-stickiness=60 in rsc_defaults, for each of a, b and c);",
      "  against that, it prefers n1 (+150: location home).",
    }, lines)
  end)

  it("leaves out a preference and a ban that were not needed", function()
    local lines = answer({
      nodes = { "n1", "n2", "n3" },
      resources = { "a" },
      constraints = {
        { location = "a", node = "n1", score = 500, id = "large" },
        { location = "a", node = "n1", score = 5, id = "small" },
        { ban = "a", node = "n3", id = "needless" },
      },
    }, "a")
    says(lines, "large", "!small", "!needless")
  end)

  it("names every colocation through which a dependent's scores were added", function()
    local lines = answer({
      resources = { "a", "b", "c" },
      constraints = {
        { colocate = "b", with = "a", id = "b-a" },
        { colocate = "c", with = "b", id = "c-b" },
        { location = "c", node = "n2", score = 100, id = "far" },
      },
    }, "a")
    says(lines, "c, which is tied to it (colocation c-b and colocation b-a), prefers n2 (+100: location far)")
  end)

  it("sums the stickiness of many dependents", function()
    local resources, constraints = { { id = "a", running = "n1" } }, { { location = "a", node = "n2", score = 45 } }
    for i = 1, 5 do
      resources[i + 1], constraints[i + 1] = { id = "d" .. i, running = "n1" }, { colocate = "d" .. i, with = "a" }
    end
    local lines =
      answer({ defaults = { stickiness = 10 }, resources = resources, constraints = constraints }, "a", "n2")
    says(lines, "by 15 (60 against 45)", "what is colocated with it sticks to n1 (+50:")
  end)

  it("says how a tie was broken", function()
    says(answer({ resources = { "a" } }, "a"), "tie at 0", "n1, whose name comes first")
    says(answer({ resources = { "x", { id = "a", running = "n1" } } }, "a"), "fewer resources", "stickiness=0")
    says(answer({ resources = { { id = "a", running = "n2" } } }, "a"), "where it runs already")
  end)

  it("does not credit a tie to the load where the search for most room has broken it", function()
    local lines = answer({
      options = { placement_strategy = "utilization" },
      nodes = { { name = "n1", capacity = { cpu = 4 } }, { name = "n2", capacity = { cpu = 4 } } },
      resources = { { id = "x", priority = 9 }, { id = "a", needs = { cpu = 3 } }, { id = "b", needs = { cpu = 3 } } },
      constraints = { { colocate = "b", with = "a" }, { location = "x", node = "n1" } },
    }, "a")
    says(lines, "the tie goes to n2, as the best fit for what is placed with it", "!fewer resources")
  end)

  it("says that a tie went to the node of the instance that a stopped member is in", function()
    local group = { group = "g", instances = 1, stickiness = 0, "a", { id = "b", running = "n2" } }
    says(answer({ resources = { group } }, "a:0"), "the tie goes to n2, where its instance runs already")
  end)

  it("says of an instance whose node is fenced that the other nodes have theirs", function()
    local result = outcome({
      nodes = { "n1", { name = "n2", state = "lost" } },
      resources = { FENCE, { id = "web", instances = 2, running = { "n1", "n2" } } },
    })
    says({ explain.reason(result, "web:1") }, "has all the instances that it may have on n1", "n2 is fenced")
  end)

  it("names no rule of a set that another set outranks", function()
    local function ask(value, start)
      local rule =
        { tag = "rule", id = "dated", score = 0, { tag = "date_expression", operation = "gt", start = start } }
      local high = { tag = "meta_attributes", id = "high", score = 2 }
      local low = { tag = "meta_attributes", id = "low", score = 1, rule }
      table.insert(high, { tag = "nvpair", name = "resource-stickiness", value = 5 })
      table.insert(low, { tag = "nvpair", name = "resource-stickiness", value = value })
      local a = { id = "a", running = "n1", xml = { high, low } }
      return answer({ now = "2030-01-05 12:00:00", resources = { a } }, "a")
    end
    says(ask(9, "2031-01-01"), "resource-stickiness=5 on a)", "!dated")
    says(ask(5, "2021-01-01"), "resource-stickiness=5 on a)", "!dated")
  end)

  it("knows where a setting is from, though the cluster was first planned without the journal", function()
    local cluster = roost.cluster({
      nodes = { "n1", "n2" },
      defaults = { stickiness = 5 },
      resources = { { id = "a", running = "n1" } },
    })
    cluster:plan()
    says(explain.answer(cluster:plan({ journal = true }):outcome(), "a"), "resource-stickiness=5 in rsc_defaults")
  end)

  it("names the health attribute that counts", function()
    local sick = { name = "n1", transient = { ["#health-disk"] = "red", ["#health-cpu"] = "green" } }
    local description = { options = { node_health_strategy = "migrate-on-red" }, nodes = { sick, "n2" } }
    description.resources = { "a" }
    says(answer(description, "a", "n1"), "#health-disk=red", "node-health-strategy=migrate-on-red", "!#health-cpu")
  end)

  it("names a preference whose time it is not, but no ban that is over", function()
    local lines = answer({
      now = "2030-01-05 12:00:00",
      resources = { { id = "a", running = "n1", stickiness = 10 } },
      constraints = {
        { location = "a", rule = { "#uname eq n2", { during = { weekdays = "1-5" } } }, score = 100, id = "office" },
        { ban = "a", rule = { "#uname eq n1", { before = "2029-01-01" } }, id = "over" },
      },
    }, "a", "n2")
    says(lines, "does not hold on n2 (location office", "it is now Sat 2030-01-05", "!over")
  end)

  it("names the dated rule that withholds a setting", function()
    local rule = { tag = "rule", id = "later", score = 0 }
    rule[1] = { tag = "date_expression", operation = "gt", start = "2031-01-01" }
    local set = { tag = "meta_attributes", id = "s", rule, { tag = "nvpair", name = "resource-stickiness", value = 9 } }
    local description =
      { now = "2030-01-05 12:00:00", resources = { "x", { id = "a", running = "n1", xml = { set } } } }
    says(answer(description, "a"), "resource-stickiness=0 by default, as rule later of s does not hold now")
  end)

  it("names a rule that misses an undefined attribute", function()
    local description = { nodes = { "n1", { name = "n2", transient = { pingd = 100 } } } }
    description.resources, description.constraints =
      { { id = "a", running = "n1" } }, { { ban = "a", rule = "pingd lt 1" } }
    says(answer(description, "a", "n2"), "a rule against n1 does not hold", "pingd is 100 on n2 and not set on n1")
  end)

  it("says that a failure is below the threshold", function()
    local resources = { { id = "a", monitor = 10, failed = "n1", migration_threshold = 3 } }
    says(answer({ resources = resources }, "a", "n2"), "not often enough", "migration-threshold=3")
  end)

  it("names a policy", function()
    local policy = { name = "away" }
    function policy.score(plan, _, scores)
      scores:add(plan:node("n1"), -5, "too warm")
    end
    says(answer({ resources = { "a" } }, "a", "n1", { policies = { policy } }), "-5: policy away: too warm")
  end)

  it("prints no parameter's value", function()
    local rule = { { test = "site eq secret", source = "param" } }
    local description = { resources = { { id = "a", params = { secret = "hunter2" } } } }
    description.constraints = { { location = "a", rule = rule, score = 5 } }
    says(answer(description, "a", "n2"), "site eq param secret", "!hunter2")
  end)
end)

describe("clones and bundles", function()
  local three = { "n1", "n2", "n3" }

  it("blames clone-max only where no ban applies", function()
    local description = { nodes = three, resources = { { id = "w", instances = 2 } } }
    says(answer(description, "w", "n3"), "clone-max=2")
    description.constraints = { { ban = "w", node = "n3", id = "keep-off" } }
    says(answer(description, "w", "n3"), "keep-off", "!clone-max")
  end)

  it("follows an instance without a partner through an interleaved ordering", function()
    local x = { id = "x", interleave = true, running = { "n1", "n2" } }
    local description = { resources = { { id = "w", interleave = true }, x, { id = "a", running = "n2" } } }
    description.constraints =
      { { order = "w", before = "x" }, { ban = "w", node = "n2" }, { order = "x", before = "a" } }
    says(answer(description, "x", "n2"), "order-w-clone-x-clone, interleave=true", "ban-w-clone-n2")
    says(answer(description, "a"), "a is restarted", "which is to stop", "order-w-clone-x-clone", "ban-w-clone-n2")
  end)

  it("says why an instance is left over", function()
    says(answer({ resources = { { id = "w", instances = 3 } } }, "w-clone"), "2 of 3 instances", "clone-node-max=1")
  end)

  it("answers for a bundle when asked about what is in it", function()
    local bundle = { bundle = "b", "app", image = "i", replicas = 3, control_port = 3121 }
    local description = { nodes = three, resources = { bundle }, constraints = { { ban = "b", node = "n3" } } }
    assert.same({ "b does not run on n3: it is banned from n3 (location ban-b-n3)." }, answer(description, "app", "n3"))
    says(answer(description, "app:2"), "container b-podman-2", "ban-b-n3")
  end)

  it("compares promotion scores", function()
    says(answer({ resources = { database() } }, "db", "n2"), "by 5 (10 against 5)", "master-db is 10 on n1 and 5 on n2")
  end)

  it("follows a dependent of the promoted role to a missing promotion score", function()
    local description = { resources = { database({ promotion = false }), "ip" } }
    description.constraints = { { colocate = "ip", with = "db", with_role = "Promoted" } }
    says(answer(description, "ip"), "promoted nowhere", "master-db is not set on n1 and n2")
  end)

  it("names a dependent that moved the promotion", function()
    local description = { resources = { database(), "ip" } }
    description.constraints = { { colocate = "ip", with = "db", with_role = "Promoted" }, { ban = "ip", node = "n1" } }
    says(answer(description, "db"), "db-clone is promoted on n2", "colocation-ip-db-clone", "ban-ip-n1")
  end)
end)
