local lint = require("roost.lint")
local roost = require("roost")

local NOW = "2030-06-01 12:00:00Z"

--- Two nodes and the resources a and b, unless the description says otherwise.
local function findings(description, release)
  description.nodes = description.nodes or { "n1", "n2" }
  description.resources = description.resources or { "a", "b" }
  return lint.findings(roost.cluster(description):plan({ release = release, now = NOW }))
end

--- Asserts that these are all the findings, each as "LEVEL CHECK ID", and gives the first.
--- Few of these clusters have fencing, so the note on that is left out.
local function finds(expected, description, release)
  local found, lines = {}, {}
  for _, finding in ipairs(findings(description, release)) do
    if finding.check ~= "fencing-off" then
      table.insert(found, finding)
      table.insert(lines, ("%s %s %s"):format(finding.level, finding.check, finding.id))
    end
  end
  assert.same(type(expected) == "string" and { expected } or expected, lines)
  return found[1]
end

local function quiet(description, release)
  finds({}, description, release)
end

local function with(...)
  return { constraints = { ... } }
end

local function fence(params, more)
  local device = more or {}
  device.id, device.agent, device.params = "fence", "stonith:fence_x", params or {}
  device.params.pcmk_delay_max = "5s"
  return device
end

describe("lint", function()
  it("refuses a profile that has no checks, rather than finding nothing", function()
    local plan = roost.cluster({ nodes = { "n1" }, resources = { "a" } }):plan({ profile = require("roost.simple") })
    local ok, problem = pcall(lint.findings, plan)
    assert.same({ false, "usage" }, { ok, problem.kind })
    assert.matches('has no part "lint"', problem.message, 1, true)
  end)

  it("does not take a warning for a finding because of its words", function()
    local plan = roost.cluster({ nodes = { "n1", "n2" }, resources = { "a" } }):plan()
    plan:warn("the rack is ignored: it is new")
    assert.same({}, lint.findings(plan))
  end)

  it("finds an ignored resource whatever its id is", function()
    local primitive = { tag = "primitive", id = "constraint", template = "gone" }
    finds("error ignored constraint", { resources = { primitive } })
  end)
end)

describe("lint, on the schema,", function()
  local REFUSED = "error refused-schema validate-with"

  it("finds one that is too new for the release", function()
    finds(REFUSED, { schema = "pacemaker-3.6" }, "2.0.5")
    finds(REFUSED, { schema = "pacemaker-3.10" }, "2.1.5")
    quiet({ schema = "pacemaker-3.9" }, "2.1.5")
  end)

  it("trusts a later version to read what it has written", function()
    quiet({ schema = "pacemaker-4.1", release = "3.0.1" })
    finds(REFUSED, { schema = "pacemaker-4.1", release = "3.0.0" })
  end)

  it("finds one that Pacemaker 3 has dropped, or none at all", function()
    for _, schema in ipairs({ "pacemaker-next", "pacemaker-1.1", false }) do
      assert.matches("cibadmin --upgrade", finds(REFUSED, { schema = schema }, "3.0.0").mend, 1, true)
      quiet({ schema = schema }, "2.1.5")
    end
    quiet({ schema = "none" }, "3.0.0")
  end)

  it("finds one that never was", function()
    finds(REFUSED, { schema = "pacemaker-2.11" })
    finds(REFUSED, { schema = "Pacemaker-3.0" })
  end)
end)

describe("lint, on a promoted database,", function()
  local function database(scores, constraint)
    local db = { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = scores }
    local ip = { id = "ip", agent = "ocf:heartbeat:IPaddr2" }
    local follows = { id = "c", colocate = "ip", with = "db", with_role = "Promoted", score = 100 }
    return { resources = { db, ip }, constraints = { follows, constraint } }
  end

  it("finds a location that makes up for a promotion score which the agent has withheld", function()
    local location = { id = "l", location = "db", node = "n2", role = "Promoted", score = 50 }
    finds("warning promotes-unfit-replica l", database({ n1 = 100 }, location))
    quiet(database({ n1 = 100, n2 = 1 }, location))
  end)

  it("finds an address that a preference takes away from it", function()
    local scores = { n1 = 1000, n2 = 1 }
    finds("warning parted-from-promoted c", database(scores, { location = "ip", node = "n2", score = 101 }))
    quiet(database(scores, { location = "ip", node = "n2", score = 99 }))
  end)
end)

describe("lint, on monitors,", function()
  local function one(resource)
    resource.id = "a"
    return { resources = { resource } }
  end

  it("finds a resource with none that runs", function()
    finds("warning no-monitor a", one({ monitor = false }))
    finds("warning no-monitor a", one({ operations = { { "monitor", interval = 10, enabled = false } } }))
    quiet(one({ monitor = 10 }))
    quiet(one({}))
  end)

  it("finds a promotable one with none for the promoted role", function()
    local unpromoted, promoted = { "monitor", interval = 10 }, { "monitor", interval = 11, role = "Promoted" }
    local found = finds("warning no-monitor a", one({ promotable = true, operations = { unpromoted } }))
    assert.matches("in the role Promoted", found.problem, 1, true)
    quiet(one({ promotable = true, operations = { unpromoted, promoted } }))
  end)

  it("asks none of a fence device, or of what is disabled", function()
    quiet({ resources = { fence(nil, { monitor = false }) } })
    quiet(one({ monitor = false, target_role = "Stopped" }))
  end)
end)

describe("lint, on fencing,", function()
  it("finds it on with no device, and accepts a watchdog", function()
    finds("error no-fence-device stonith-enabled", { options = { stonith_enabled = true } })
    local options = { stonith_enabled = true, have_watchdog = true, stonith_watchdog_timeout = "10s" }
    quiet({ nodes = { "n1", "n2", "n3" }, options = options })
  end)

  it("finds all devices disabled", function()
    finds("error fence-devices-disabled fence", { resources = { fence(nil, { target_role = "Stopped" }) } })
    quiet({ resources = { fence() } })
  end)

  it("finds a node that no device lists, without showing the list", function()
    local found = finds("warning unfenceable-node n2", { resources = { fence({ pcmk_host_list = "n1 n2.example" }) } })
    assert.is_nil((found.problem .. found.mend):find("example"))
    quiet({ resources = { fence({ pcmk_host_map = "n1:1,2;N2:3" }) } })
  end)

  it("finds a level with an unknown device or node", function()
    local function topology(devices, target)
      local level = { tag = "fencing-level", id = "l", index = 1, target = target, devices = devices }
      return { resources = { fence() }, xml = { { tag = "fencing-topology", level } } }
    end
    finds({ "error unknown-fence-device l", "warning unfenceable-node n1" }, topology("fence,pdu", "n1"))
    finds("warning unknown-node l", topology("fence", "n9"))
    quiet(topology("fence", "n1"))
  end)

  it("minds its absence only where there is data, an address or a promoted role", function()
    local function minds(resource)
      local finding = findings({ resources = { resource } })[1]
      return finding ~= nil and finding.check == "fencing-off"
    end
    for _, agent in ipairs({ "Filesystem", "ZFS", "IPaddr2" }) do
      assert.is_true(minds({ id = "it", agent = "ocf:heartbeat:" .. agent }), agent)
    end
    assert.is_true(minds({ id = "db", promotable = true }))
    assert.is_false(minds({ id = "web" }))
  end)
end)

describe("lint, on the cluster,", function()
  it("finds it without quorum, unless that is ignored", function()
    finds("warning no-quorum no-quorum-policy", { quorum = false })
    quiet({ quorum = false, options = { no_quorum_policy = "ignore" } })
  end)

  it("notes that three nodes ignore quorum", function()
    finds(
      "note quorum-ignored no-quorum-policy",
      { nodes = { "x", "y", "z" }, options = { no_quorum_policy = "ignore" } }
    )
  end)

  it("finds what was left in maintenance", function()
    finds("warning cluster-paused maintenance-mode", { options = { maintenance_mode = true } })
    finds("note node-set-aside n2", { nodes = { "n1", { name = "n2", standby = true } } })
    finds("note unmanaged a", { resources = { { id = "a", managed = false } } })
  end)

  it("finds a health agent that nothing listens to", function()
    local resources = { { id = "cpu", agent = "ocf:pacemaker:HealthCPU" } }
    finds("warning health-unused cpu", { resources = resources })
    quiet({ resources = resources, options = { node_health_strategy = "migrate-on-red" } })
  end)
end)

describe("lint, on leftovers,", function()
  local three = { "n1", "n2", "n3" }

  it("finds a forgotten ban, and gives the command that removes just that", function()
    local ban = { id = "cli-ban-a-on-n1", ban = "a", node = "n1" }
    local found = finds("warning leftover-ban cli-ban-a-on-n1", { nodes = three, constraints = { ban } })
    assert.equal("pcs constraint remove cli-ban-a-on-n1", found.commands[1].line)
    quiet({ nodes = three, constraints = { { ban = "a", node = "n1" } } })
  end)

  it("finds a forgotten move, and DRBD's fence", function()
    finds("warning leftover-move cli-prefer-a", with({ id = "cli-prefer-a", location = "a", node = "n1" }))
    finds("warning leftover-drbd-fence drbd-fence-by-handler-r0", {
      resources = { { id = "db", promotable = true } },
      constraints = { { id = "drbd-fence-by-handler-r0", ban = "db", rule = "#uname ne n1", role = "Promoted" } },
    })
  end)

  it("leaves a ban with a lifetime alone until that is over", function()
    local function ban(ends)
      return with({ id = "cli-ban-a-on-n1", ban = "a", rule = { "#uname eq n1", { before = ends } } })
    end
    quiet(ban("2031-01-01"))
    finds("note expired-move cli-ban-a-on-n1", ban("2029-01-01"))
  end)
end)

describe("lint, on failures,", function()
  local function failed(count, threshold, timeout)
    local a = { id = "a", fail_count = { n1 = count }, migration_threshold = threshold, failure_timeout = timeout }
    return { resources = { a } }
  end

  it("finds a count at or near its threshold that never expires", function()
    finds("warning banned-by-failures a", failed(3, 3))
    finds("warning near-threshold a", failed(2, 3))
    finds("warning near-threshold a", failed(8, 10))
    quiet(failed(1, 3))
    quiet(failed(2, 3, "10m"))
    quiet(failed(2, 0))
  end)

  it("finds a replica that could not take over", function()
    local function database(promotion)
      local db = { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = promotion }
      return { resources = { db } }
    end
    finds("warning no-promotion-score db-clone", database({ n1 = 10 }))
    quiet(database({ n1 = 10, n2 = 5 }))
  end)
end)

describe("lint, on names,", function()
  it("finds an id used twice, with both lines", function()
    local cib = [[<cib have-quorum="1"><configuration><nodes><node id="a" uname="n1"/></nodes><resources>
      <primitive id="a" class="ocf" provider="x" type="y">
        <meta_attributes id="a"/></primitive></resources></configuration></cib>]]
    local found = lint.findings(roost.parse(cib):plan(), { "no-fence-device", "no-monitor" })
    assert.equal(1, #found)
    assert.same({ "duplicate-id", "a", 3 }, { found[1].check, found[1].id, found[1].line })
    assert.equal("this meta_attributes has the same id as the primitive on line 2", found[1].problem)
  end)

  it("finds a constraint on a resource that does not exist", function()
    local found = finds("error ignored o", with({ tag = "rsc_order", id = "o", first = "a", ["then"] = "bb" }))
    assert.equal('unknown resource "bb" (did you mean "b"?)', found.problem)
  end)

  it("finds a name inside a clone, whether it works for now or not", function()
    local function named(running)
      local constraint = { tag = "rsc_order", id = "o", first = "a", ["then"] = "web" }
      return { resources = { "a", { id = "web", instances = 2, running = running } }, constraints = { constraint } }
    end
    finds("warning name-inside-clone o", named("n1"))
    finds("error ignored o", named(nil))
  end)

  it("offers the id of the bundle for a name inside one", function()
    local function finding_on(running)
      local description = {
        resources = { "a", { bundle = "box", image = "i", control_port = 3121, running = running, "web" } },
        constraints = { { tag = "rsc_order", id = "o", first = "a", ["then"] = "web" } },
      }
      for _, finding in ipairs(findings(description)) do
        if finding.id == "o" then
          return finding
        end
      end
    end
    assert.matches('named by its bundle, "box"', finding_on(nil).problem, 1, true)
    assert.equal("name box instead", finding_on("n1").mend)
  end)

  it("finds a node that does not exist, in a rule too", function()
    local constraint = { tag = "rsc_location", id = "l", rsc = "a", node = "n11", score = 5 }
    assert.equal(
      'there is no node "n11" (did you mean "n1"?)',
      finds("warning unknown-node l", with(constraint)).problem
    )
    finds("warning unknown-node l", with({ id = "l", location = "a", rule = "#uname eq n3" }))
    quiet(with({ location = "a", rule = "#uname eq N2" }))
  end)

  it("finds a pattern that matches nothing", function()
    finds("warning idle-pattern l", with({ id = "l", location = "^c", pattern = true, node = "n1" }))
    quiet(with({ location = "^a", pattern = true, node = "n1" }))
  end)

  it("does not mind a pattern that is not read, because the constraint names a resource too", function()
    quiet(with({ tag = "rsc_location", id = "l", rsc = "a", ["rsc-pattern"] = "^c", node = "n1", score = "5" }))
  end)

  it("finds an attribute or a value that no node has", function()
    local function testing(rule)
      local nodes = { { name = "n1", rack = "left" }, { name = "n2", rack = "right" } }
      return { nodes = nodes, constraints = { { id = "l", location = "a", rule = rule } } }
    end
    assert.matches('did you mean "rack"', finds("warning unknown-attribute l", testing("rak eq left")).problem)
    finds("note unknown-attribute l", testing("defined draining"))
    finds("note unknown-value l", testing("rack eq middle"))
    quiet(testing("rack eq Left"))
  end)

  it("accepts an attribute that an agent is told to set", function()
    local resources = { "a", { id = "flag", agent = "ocf:pacemaker:attribute", params = { name = "ready" } } }
    quiet({ resources = resources, constraints = { { location = "a", rule = "ready eq 1" } } })
  end)
end)

describe("lint, on settings,", function()
  local function checks(description)
    local names = {}
    for i, finding in ipairs(findings(description)) do
      names[i] = finding.check
    end
    return names
  end

  it("finds a misspelt name, but not a name of one's own", function()
    local set = { tag = "meta_attributes", { tag = "nvpair", name = "resource_stickiness", value = 5 } }
    assert.same({ "misspelt-setting" }, checks({ resources = { { id = "a", xml = { set } } } }))
    assert.same({ "misspelt-setting" }, checks({ properties = { ["stonith-enable"] = "false" } }))
    quiet({ resources = { { id = "a", meta = { owner = "ops" } } } })
  end)

  it("finds a value that is silently replaced", function()
    assert.same({ "invalid-setting" }, checks({ resources = { { id = "a", meta = { ["failure-timeout"] = "1d" } } } }))
    assert.same({ "invalid-setting" }, checks({ properties = { ["no-quorum-policy"] = "ignored" } }))
    quiet({ resources = { { id = "a", meta = { ["failure-timeout"] = "24h" } } } })
  end)

  it("knows every cluster option that planning reads", function()
    assert.same({ "misspelt-setting" }, checks({ properties = { ["node-health-yelow"] = "-5" } }))
    assert.same({ "invalid-setting" }, checks({ properties = { ["node-health-red"] = "never" } }))
    assert.same({ "invalid-setting" }, checks({ properties = { ["node-pending-timeout"] = "1d" } }))
    quiet({ properties = { ["node-health-red"] = "-INFINITY", ["node-pending-timeout"] = "2h" } })
  end)

  it("finds a meta-attribute among parameters or cluster options", function()
    assert.same({ "misplaced-setting" }, checks({ resources = { { id = "a", params = { ["target-role"] = "x" } } } }))
    assert.same({ "misplaced-setting" }, checks({ properties = { ["default-resource-stickiness"] = "100" } }))
  end)
end)

describe("lint, on what Pacemaker drops,", function()
  local function set(attributes)
    attributes.tag = "resource_set"
    if not attributes["id-ref"] then
      attributes[1], attributes[2] = { tag = "resource_ref", id = "a" }, { tag = "resource_ref", id = "b" }
    end
    return attributes
  end

  it("finds a colocation without a score", function()
    finds("warning no-score c", with({ tag = "rsc_colocation", id = "c", rsc = "a", ["with-rsc"] = "b" }))
    quiet(with({ tag = "rsc_colocation", id = "c", set({ score = 10 }) }))
  end)

  it("finds a lone set that is not sequential", function()
    finds("warning idle-set o", with({ tag = "rsc_order", id = "o", set({ sequential = "false" }) }))
    finds("warning idle-set o", with({ tag = "rsc_order", id = "o", set({ sequential = "0" }) }))
    quiet(with({ tag = "rsc_order", id = "o", kind = "Serialize", set({ sequential = "false" }) }))
  end)

  it("finds a set after a reference", function()
    local second = { tag = "rsc_order", id = "p", set({ ["id-ref"] = "s" }), set({}) }
    finds("warning set-after-reference p", with({ tag = "rsc_order", id = "o", set({ id = "s" }) }, second))
  end)

  it("finds a node attribute on a colocation with a tag", function()
    finds("warning node-attribute-lost c", {
      nodes = { { name = "n1", rack = "l" }, { name = "n2", rack = "r" } },
      tags = { t = { "a" } },
      constraints = { { id = "c", colocate = "t", with = "b", attribute = "rack" } },
    })
  end)

  it("does not say that an ignored colocation asks for the same node", function()
    finds("error ignored c", {
      nodes = { { name = "n1", rack = "l" }, { name = "n2", rack = "r" } },
      tags = { t = { "a" }, u = { "b" } },
      constraints = { { id = "c", colocate = "t", with = "u", attribute = "rack" } },
    })
  end)

  it("finds hours that wrap round midnight", function()
    finds("warning backward-range l", with({ id = "l", ban = "a", rule = { { during = { hours = "22-2" } } } }))
    finds(
      "warning backward-range l",
      with({ id = "l", ban = "a", rule = { { during = { weekyears = "2031-2030" } } } })
    )
    quiet(with({ ban = "a", rule = { { during = { hours = "2-22" } } } }))
  end)

  it("notes what Pacemaker 3 drops, and there calls it an error", function()
    local description = { resources = { { id = "a", agent = "upstart:job" } } }
    finds("note obsolete a", description, "2.1.5")
    finds("error obsolete a", description, "3.0.0")
  end)
end)

describe("lint, on roles,", function()
  local function database(...)
    return { resources = { "a", { id = "db", promotable = true } }, constraints = { ... } }
  end
  local function located(role, rule_role)
    local test = { tag = "expression", attribute = "#uname", operation = "eq", value = "n1" }
    local rule = { tag = "rule", score = 5, role = rule_role, test }
    return database({ tag = "rsc_location", id = "l", rsc = "db-clone", role = role, rule })
  end

  it("finds a role on the constraint that belongs on its rule", function()
    finds("warning role-not-read l", located("Master", nil))
    quiet(located(nil, "Master"))
  end)

  it("finds a role that turns a rule off in some releases", function()
    finds("warning role-drops-rule l", located(nil, "Started"), "2.1.7")
    quiet(located(nil, "Started"), "2.1.9")
    finds("warning role-drops-rule l", located(nil, "Promoted"), "2.0.5")
  end)

  it("finds the promotion of what cannot be promoted", function()
    local order = { tag = "rsc_order", id = "o", first = "db-clone", ["first-action"] = "promote", ["then"] = "a" }
    assert.matches("^set then%-action=start", finds("warning not-promotable o", database(order)).mend)
    finds("warning not-promotable c", with({ id = "c", colocate = "a", with = "b", with_role = "Promoted" }))
  end)

  it("finds a colocation that lacks the role which its ordering has", function()
    local order = { order = "db", action = "promote", before = "a" }
    finds("warning missing-role c", database(order, { id = "c", colocate = "a", with = "db" }))
    quiet(database(order, { colocate = "a", with = "db", with_role = "Promoted" }))
  end)
end)

describe("lint, on connectivity,", function()
  local function pinging(stickiness, ...)
    local params = { host_list = "gw1 gw2", multiplier = 100 }
    local ping = { id = "ping", agent = "ocf:pacemaker:ping", params = params, instances = 2 }
    return { resources = { { id = "a", stickiness = stickiness }, ping }, constraints = { ... } }
  end

  it("finds a ban that misses the undefined case, unless another covers it", function()
    local low = { id = "l", ban = "a", rule = "pingd lt 1" }
    finds("warning ping-misses-undefined l", pinging(0, low))
    quiet(pinging(0, low, { id = "m", ban = "a", rule = "not_defined pingd" }))
    quiet(pinging(0, { ban = "a", rule = { { any = { "not_defined pingd", "pingd lte 0" } } } }))
  end)

  it("finds and in place of or", function()
    finds(
      "warning ping-misses-zero l",
      pinging(0, { id = "l", ban = "a", rule = { "not_defined pingd", "pingd lte 0" } })
    )
  end)

  it("finds a score that all the hosts together cannot lift over the stickiness", function()
    local rule = { id = "l", location = "a", rule = "defined pingd", score_attribute = "pingd" }
    finds("warning ping-outweighed l", pinging(200, rule))
    quiet(pinging(199, rule))
  end)

  local LOST = { { any = { "not_defined pingd", "pingd lte 0" } } }

  it("finds a finite score against a lost network that stickiness outweighs", function()
    local rule = { id = "l", location = "a", rule = LOST, score = -100 }
    assert.matches("can take away", finds("warning ping-outweighed l", pinging(101, rule)).problem)
    quiet(pinging(99, rule))
  end)

  it("finds the resource that outweighs a rule for several, though it is not the first", function()
    local rule = { id = "l", location = "^[ab]$", pattern = true, rule = "defined pingd", score_attribute = "pingd" }
    local description = pinging(0, rule)
    table.insert(description.resources, { id = "b", stickiness = 500 })
    assert.matches("stickiness of b", finds("warning ping-outweighed l", description).problem)
  end)

  it("takes the rules of a group and of its members together", function()
    local description = pinging(0, { location = "a", rule = "defined pingd", score = 10 }, { ban = "g", rule = LOST })
    description.resources[1] = { group = "g", stickiness = 100, "a", "b" }
    quiet(description)
  end)

  it("does not mind a ban that holds only while the attribute is unset, if a reward moves the resource at 0", function()
    local unset = { id = "l", ban = "a", rule = "not_defined pingd" }
    quiet(pinging(100, unset, { location = "a", rule = "defined pingd", score_attribute = "pingd" }))
    finds("warning ping-misses-zero l", pinging(100, unset))
  end)

  it("weighs a ban that several resources share for each of them", function()
    local unset = { id = "l", ban = "all", rule = "not_defined pingd" }
    local description = pinging(100, unset, { location = "a", rule = "defined pingd", score_attribute = "pingd" })
    table.insert(description.resources, "b")
    description.tags = { all = { "a", "b" } }
    assert.matches("does not ban b ", finds("warning ping-misses-zero l", description).problem)
  end)
end)

describe("lint, on where a resource may run,", function()
  it("finds one that has no node", function()
    finds("error no-node a", with({ ban = "a", node = "n1" }, { ban = "a", node = "n2" }))
    local opt_in = with({ location = "a", node = "n1", score = 0 }, { location = "a", node = "n2", score = 0 })
    opt_in.options = { symmetric_cluster = false }
    finds("error no-node b", opt_in)
  end)

  it("finds one that a mere dislike confines to one node", function()
    local found = finds("warning one-node a", with({ location = "a", node = "n1", score = -50 }))
    assert.matches("any negative total closes a node", found.mend)
  end)

  it("gives the command that opens a second node, in a cluster of either kind", function()
    local found = finds("warning one-node a", with({ id = "l", ban = "a", node = "n1" }))
    assert.equal("pcs constraint remove l", found.commands[1].line)
    local opt_in = { resources = { "a" }, constraints = { { location = "a", node = "n1", score = 0 } } }
    opt_in.options = { symmetric_cluster = false }
    found = finds("warning one-node a", opt_in)
    assert.matches("such as n2", found.mend)
    assert.matches("location location%-a%-n2 a 0: n2$", found.commands[2].line)
  end)

  it("gives no command that removes a ban which holds for more than one node or resource", function()
    assert.same({}, finds("warning one-node a", with({ ban = "a", rule = "#uname ne n2" })).commands)
    local tagged = { resources = { "a" }, tags = { all = { "a" } }, constraints = { { ban = "all", node = "n1" } } }
    assert.same({}, finds("warning one-node a", tagged).commands)
  end)

  it("blames the primary, and not each of its dependents too", function()
    finds("warning one-node b", with({ ban = "b", node = "n1" }, { colocate = "a", with = "b" }))
  end)

  it("finds a dependent that shares no node with its primary", function()
    local description = with({ ban = "a", node = "n1" }, { ban = "b", node = "n2" })
    table.insert(description.constraints, { id = "c", colocate = "a", with = "b", influence = false })
    local found = finds({ "error no-node a", "warning one-node b" }, description)
    assert.equal("a is allowed on no node, because of ban-a-n1 and c", found.problem)
  end)

  describe("in a loop of mandatory colocations,", function()
    local function bind(dependent, primary, score)
      return { id = dependent .. primary, colocate = dependent, with = primary, score = score, influence = false }
    end
    local function pinned_apart(...)
      return with({ ban = "a", node = "n1" }, { ban = "b", node = "n2" }, bind("a", "b"), ...)
    end

    it("finds the member that shares no node with the others", function()
      local expected = { "error no-node a", "warning one-node b", "warning colocation-loop ba" }
      local found = finds(expected, pinned_apart(bind("b", "a")))
      assert.equal("a is allowed on no node, because of ban-a-n1 and ab", found.problem)
    end)

    it("blames the member that is given up, wherever the loop is entered", function()
      local description = pinned_apart(bind("b", "a"), bind("c", "b", 10))
      description.resources = { "c", "a", "b" }
      finds({ "error no-node b", "warning one-node a", "warning colocation-loop ba" }, description)
      assert.same({}, roost.cluster(description):plan():nodes_of("b"))
    end)

    it("finds members that share one node only", function()
      local description = pinned_apart(bind("b", "a"))
      description.nodes = { "n1", "n2", "n3" }
      finds({ "warning one-node a", "warning colocation-loop ba" }, description)
    end)

    it("finds a group whose members are also bound to each other", function()
      local description = pinned_apart(bind("c", "a"))
      description.resources = { { group = "g", "a", "c" }, "b" }
      finds({ "error no-node g", "warning one-node b" }, description)
    end)
  end)

  it("does not count a node that is down, or a fence device that avoids its target", function()
    quiet({ nodes = { "n1", { name = "n2", state = "offline" } } })
    finds("warning unfenceable-node n2", { resources = { fence() }, constraints = { { ban = "fence", node = "n1" } } })
  end)

  it("only notes one that is named for its node", function()
    finds("note one-node ip-n2", { resources = { "ip-n2" }, constraints = { { ban = "ip-n2", node = "n1" } } })
  end)

  it("notes a preference below the stickiness, and warns if only a group's sum beats it", function()
    local function preferring(score)
      local constraints = { { id = "l", location = "g", node = "n1", score = score } }
      return { defaults = { stickiness = 60 }, resources = { { group = "g", "a", "b" } }, constraints = constraints }
    end
    finds("note preference-outweighed l", preferring(50))
    finds("warning preference-outweighed l", preferring(120))
    quiet(preferring(121))
  end)

  it("finds needs that no node can meet", function()
    local function needing(needs, strategy)
      return {
        options = { placement_strategy = strategy },
        nodes = { { name = "n1", capacity = { memory = 8 } } },
        resources = { { id = "a", needs = needs } },
      }
    end
    finds("error unknown-capacity a", needing({ ram = 1 }, "balanced"))
    finds("error too-big a", needing({ memory = 9 }, "balanced"))
    finds("note utilization-unused placement-strategy", needing({ memory = 9 }, nil))
    quiet(needing({ memory = 8 }, "balanced"))
  end)

  it("finds needs that no one node meets together", function()
    local function holding(resource)
      local wide = { name = "n1", capacity = { cpu = 8, memory = 2 } }
      local deep = { name = "n2", capacity = { cpu = 2, memory = 8 } }
      return { options = { placement_strategy = "balanced" }, nodes = { wide, deep }, resources = { resource } }
    end
    local found = finds("error fits-nowhere a", holding({ id = "a", needs = { cpu = 4, memory = 4 } }))
    assert.equal("a needs 4 of cpu and 4 of memory on one node, and no node has all that", found.problem)
    local function pair(cpu)
      return holding({ group = "g", { id = "a", needs = { cpu = 4 } }, { id = "b", needs = { cpu = cpu } } })
    end
    finds("error fits-nowhere g", pair(5))
    quiet(pair(4))
  end)

  it("does not judge needs where no nodes are listed", function()
    quiet({
      options = { placement_strategy = "balanced" },
      nodes = {},
      resources = { { id = "a", needs = { cpu = 1 } } },
    })
  end)
end)

describe("lint, on dependencies,", function()
  local function three(...)
    return { resources = { "a", "b", "c" }, constraints = { ... } }
  end
  local a_with_b, b_with_c = { id = "ab", colocate = "a", with = "b" }, { id = "bc", colocate = "b", with = "c" }

  it("finds a loop of colocations, but not a diamond", function()
    local found =
      finds("warning colocation-loop ca", three(a_with_b, b_with_c, { id = "ca", colocate = "c", with = "a" }))
    assert.matches("ab, bc and ca", found.problem)
    quiet(three(a_with_b, b_with_c, { colocate = "a", with = "c" }))
  end)

  it("finds a contradiction, direct or through a chain or a group", function()
    local apart = { id = "x", colocate = "a", with = "c", score = "-INFINITY" }
    finds("error colocation-contradiction x", three(a_with_b, b_with_c, apart))
    finds("error colocation-contradiction x", three({ colocate = "c", with = "a" }, apart))
    finds("error colocation-contradiction x", { resources = { { group = "g", "a", "c" } }, constraints = { apart } })
    quiet(three(a_with_b, apart))
  end)

  it("finds a loop of orderings, through a group too", function()
    local back = { id = "o", order = "b", before = "a" }
    finds("error order-loop o", with({ order = "a", before = "b" }, back))
    finds("error order-loop o", { resources = { { group = "g", "a", "b" } }, constraints = { back } })
    quiet(with(back, { order = "a", action = "stop", before = "b", symmetrical = false }))
  end)

  it("finds a loop that an ordering of stops implies, and reports it once", function()
    local stops = { id = "o", order = "a", action = "stop", before = "b", then_action = "stop" }
    finds("error order-loop o", with({ order = "a", before = "b" }, stops))
    finds("error order-loop o", with({ order = "b", action = "stop", before = "a", then_action = "stop" }, stops))
    quiet(with({ order = "b", before = "a" }, stops))
  end)

  it("finds a loop that leads through a promotion", function()
    local function has_loop(last)
      local description = {
        resources = { { id = "db", promotable = true }, "a" },
        constraints = { { order = "db", action = "promote", before = "a" }, last },
      }
      for _, finding in ipairs(findings(description)) do
        if finding.check == "order-loop" then
          return finding.id
        end
      end
    end
    assert.equal("o", has_loop({ id = "o", order = "a", before = "db" }))
    assert.is_nil(has_loop({ id = "o", order = "db", before = "a" }))
  end)

  it("finds a dependent whose failures move its primary, unless it has no influence", function()
    local function failing(influence)
      local a = { id = "a", fail_count = { n1 = 1 }, migration_threshold = 1, failure_timeout = "1h" }
      return {
        resources = { a, "b" },
        constraints = { { id = "c", colocate = "a", with = "b", influence = influence } },
      }
    end
    finds("warning dependent-pulls-primary c", failing(nil))
    quiet(failing(false))
  end)

  it("notes a dependent that could move or stop its primary", function()
    local function dependent(a)
      a.id = "a"
      return { resources = { a, "b" }, constraints = { a_with_b } }
    end
    finds("note dependent-pulls-primary ab", dependent({ migration_threshold = 1 }))
    finds(
      "note dependent-stops-primary ab",
      dependent({ operations = { { "monitor", interval = 5, on_fail = "standby" } } })
    )
    local banned = { nodes = { "n1", "n2", "n3" }, constraints = { a_with_b, { ban = "a", node = "n1" } } }
    finds("note dependent-pulls-primary ab", banned)
    quiet(dependent({}))
  end)

  it("finds a colocation set that is written backwards", function()
    local order = { order = "b", before = "a" }
    finds("warning backward-colocation s", with({ id = "s", colocate = { "a", "b" } }, order))
    quiet(with({ colocate = { "b", "a" } }, order))
  end)

  it("finds what is held back by something disabled", function()
    local off = { id = "b", target_role = "Stopped" }
    finds("warning needs-disabled ab", { resources = { "a", off }, constraints = { a_with_b } })
    finds(
      "warning needs-disabled o",
      { resources = { "a", off }, constraints = { { id = "o", order = "b", before = "a" } } }
    )
    finds("warning needs-disabled g", { resources = { { group = "g", off, "a" } } })
    quiet({ resources = { { group = "g", "a", off } } })
    quiet({ resources = { { group = "g", "a", "b", target_role = "Stopped" } } })
  end)

  it("notes ordered clones that are not interleaved", function()
    local function clones(interleave)
      local order = { id = "o", order = "a", before = "b" }
      return { resources = {}, clones = { "a", { id = "b", interleave = interleave } }, constraints = { order } }
    end
    finds("note not-interleaved o", clones(nil))
    quiet(clones(true))
  end)
end)
