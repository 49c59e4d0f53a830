local clusters = require("tests.support.clusters")
local roost = require("roost")
local tree = require("roost.tree")
local xml = require("tests.support.xml")

local function cib_of(description)
  return xml.plain(roost.parse(clusters.cib(description), "cib", { assume_online = false }).root)
end

--- All elements with a tag in the CIB of a description.
local function all(cluster, tag)
  local found = {}
  tree.walk(cib_of(cluster), function(element)
    if element.tag == tag then
      table.insert(found, element)
    end
  end)
  return found
end

local function pairs_of(element)
  local values = {}
  tree.walk(element, function(pair)
    values[pair.name or ""] = pair.value
  end)
  return values
end

--- One line for each operation entry: node, resource, action, interval and result.
--- The monitors that a description only implies are left out while all is well with them.
local function entries(cluster)
  local lines, has_implied = {}, {}
  for _, operation in ipairs(all(cluster, "op")) do
    has_implied[(operation.id or ""):match("^(.*)%-implied%-monitor$") or ""] = true
  end
  for _, node in ipairs(all(cluster, "node_state")) do
    for _, resource in ipairs(tree.find(node, "lrm", "lrm_resources") or {}) do
      for _, entry in ipairs(resource) do
        local is_routine = entry.interval ~= "0" and (entry["rc-code"] == "0" or entry["rc-code"] == "8")
        if not (is_routine and has_implied[resource.id:match("[^:]+")]) then
          lines[#lines + 1] =
            table.concat({ node.uname, resource.id, entry.operation, entry.interval, entry["rc-code"] }, " ")
        end
      end
    end
  end
  return lines
end

local function constraint(given)
  local cluster = { nodes = { "n1" }, resources = { "a", "b", "c" }, clones = { "web" }, constraints = { given } }
  return all(cluster, "constraints")[1][1]
end

describe("a description", function()
  it("has quorum and online nodes unless it says otherwise", function()
    assert.equal("true", cib_of({})["have-quorum"])
    assert.equal("false", cib_of({ quorum = false })["have-quorum"])
    local states =
      all({ nodes = { "n1", { name = "n2", state = "lost" }, { name = "n3", state = "unseen" } } }, "node_state")
    assert.same({ "online", "offline" }, { states[1].crmd, states[2].crmd, states[3] })
  end)

  it("turns fencing off only where there is no device and no word on it", function()
    local function fencing(cluster)
      return pairs_of(cib_of(cluster))["stonith-enabled"]
    end
    assert.equal("false", fencing({}))
    assert.is_nil(fencing({ resources = { { id = "f", agent = "stonith:fence_xvm" } } }))
    assert.is_nil(fencing({ options = { have_watchdog = true } }))
    assert.equal("true", fencing({ options = { ["stonith-enabled"] = true } }))
  end)

  it("reads the time as UTC unless it has an offset", function()
    for _, now in ipairs({
      86400,
      "1970-01-02",
      "1970-01-02 00:00",
      "1970-01-02T00:00:00Z",
      "1970-01-02 02:00:00 +02:00",
    }) do
      assert.equal("86400", cib_of({ now = now })["execution-date"])
    end
  end)

  it("takes a node's free keys as attributes", function()
    local node = all({ nodes = { { name = "n1", site = "east", ip = "10.0.0.1", standby = true } } }, "node")[1]
    assert.same({ site = "east", ip = "10.0.0.1", standby = "true" }, pairs_of(node))
  end)

  it("puts a primitive with a clone's keys in a clone that takes its settings", function()
    local clone = all({ resources = { { id = "db", promotable = true, stickiness = math.huge } } }, "clone")[1]
    assert.equal("db-clone", clone.id)
    assert.same({ promotable = "true", ["resource-stickiness"] = "INFINITY" }, pairs_of(clone[1]))
    assert.same({ "db", "Stateful" }, { clone[2].id, clone[2].type })
  end)

  it("spells roles as its schema does", function()
    local cluster = { resources = { { id = "db", target_role = "unpromoted" } } }
    assert.equal("Slave", pairs_of(cib_of(cluster))["target-role"])
    cluster.schema = "pacemaker-3.10"
    assert.equal("Unpromoted", pairs_of(cib_of(cluster))["target-role"])
  end)

  it("is left as it was, and may use one table twice", function()
    local both = { "n1", "n2" }
    local cluster = { nodes = { { name = "n1", rack = "a" }, "n2" }, clones = { { id = "a", running = both } } }
    cluster.clones[2] = { id = "b", running = both }
    for _ = 1, 2 do
      local plan = roost.cluster(cluster):plan()
      assert.same({ both, both }, { plan:nodes_of("a"), plan:nodes_of("b") })
    end
    assert.same({ "n1", "n2" }, both)
    assert.same({ name = "n1", rack = "a" }, cluster.nodes[1])
  end)

  it("adds raw attributes, children and sections", function()
    local root = cib_of({
      resources = { { id = "a", xml = { description = "x", line = 3, { tag = "utilization", score = 5 } } } },
      xml = { epoch = 7, { tag = "alerts" }, { tag = "resources", { tag = "group", id = "g" } } },
    })
    local resources = tree.find(root, "configuration", "resources")
    assert.same({ "7", "x", "3" }, { root.epoch, resources[1].description, tree.attributes(resources[1]).line })
    assert.same({ tag = "utilization", id = "a-utilization", score = "5" }, resources[1][1])
    assert.equal("g", resources[2].id)
    assert.truthy(tree.find(root, "configuration", "alerts"))
  end)

  it("runs in the sandbox unless it is trusted", function()
    local text = "return { nodes = { os.date('!%Y', 0) } }"
    assert.has_error(function()
      roost.parse(text, "c.lua")
    end)
    assert.equal("1970", roost.parse(text, "c.lua", { trust = true }):plan().nodes[1].name)
  end)
end)

describe("a described constraint", function()
  it("is mandatory, and named after what it says", function()
    local ban = { tag = "rsc_location", id = "ban-a-n1", rsc = "a", node = "n1", score = "-INFINITY" }
    assert.same(ban, constraint({ ban = "a", node = "n1" }))
    local colocation =
      { tag = "rsc_colocation", id = "colocation-a-b", rsc = "a", ["with-rsc"] = "b", score = "INFINITY" }
    assert.same(colocation, constraint({ colocate = "a", with = "b" }))
  end)

  it("never gets an id that is in use", function()
    local twice = { { order = "a", before = "b" }, { order = "a", before = "b", id = "order-a-b" } }
    assert.equal("order-a-b-2", all({ resources = { "a", "b" }, constraints = twice }, "rsc_order")[1].id)
  end)

  it("names the clone for what is inside it", function()
    assert.equal("web-clone", constraint({ location = "web", node = "n1" }).rsc)
  end)

  it("starts the second resource after a promotion", function()
    assert.equal("start", constraint({ order = "a", action = "promote", before = "b" })["then-action"])
  end)

  it("takes a list as a set, and a list of lists as several", function()
    assert.equal(3, #constraint({ colocate = { "a", "b", "c" } })[1])
    local sets = constraint({ order = { { "a" }, { "b", "c", sequential = false } } })
    assert.same({ "a", "c", "false" }, { sets[1][1].id, sets[2][2].id, sets[2].sequential })
  end)

  it("puts its score and role on its rule", function()
    local rule = { "room eq hall 2", { any = { "not_defined ping", { during = { hours = "9-16" } } } } }
    assert.equal(
      [[
<rsc_location id="l" rsc="a">
  <rule id="l-rule" role="Master" score="5">
    <expression attribute="room" id="l-rule-test" operation="eq" value="hall 2"/>
    <rule boolean-op="or" id="l-rule-rule" score="0">
      <expression attribute="ping" id="l-rule-rule-test" operation="not_defined"/>
      <date_expression id="l-rule-rule-date" operation="date_spec">
        <date_spec hours="9-16" id="l-rule-rule-date-spec"/>
      </date_expression>
    </rule>
  </rule>
</rsc_location>
]],
      xml.encode(constraint({ id = "l", location = "a", role = "Promoted", score = 5, rule = rule }))
    )
  end)
end)

describe("a described state", function()
  local nodes = { "n1", "n2" }

  it("holds for each member of a group, and a member's own comes after it", function()
    local group = { group = "g", "a", { id = "b", monitor = "1m", failed = "n1" }, running = "n1" }
    assert.same(
      { "n1 a start 0 0", "n1 b start 0 0", "n1 b monitor 60000 7" },
      entries({ nodes = nodes, resources = { group } })
    )
  end)

  it("counts a failure under the name of its operation", function()
    local failed = { { node = "n1", action = "start", time = 5 }, "n2" }
    local states =
      all({ nodes = nodes, resources = { { id = "a", failed = failed, fail_count = { n2 = 3 } } } }, "node_state")
    assert.same({ ["fail-count-a#start_0"] = "INFINITY", ["last-failure-a#start_0"] = "5" }, pairs_of(states[1]))
    assert.same({ ["fail-count-a#monitor_10000"] = "3" }, pairs_of(states[2]))
  end)

  it("has a probe wherever it has a promotion score", function()
    local db = { id = "db", promotable = true, promoted = "n1", promotion = { n1 = 1, n2 = 2 } }
    assert.same({ "n1 db promote 0 0", "n2 db monitor 0 7" }, entries({ nodes = nodes, resources = { db } }))
  end)

  it("can have been probed on the other online nodes", function()
    local cluster = { nodes = { "n1", "n2", { name = "n3", state = "offline" } } }
    cluster.resources = { { id = "a", running = "n2", probed = true } }
    assert.same({ "n1 a monitor 0 7", "n2 a start 0 0" }, entries(cluster))
  end)

  it("numbers the instances of a unique clone as they are listed", function()
    local ip = { id = "ip", unique = true, instances = 3, per_node = 2, running = { "n2", "n1", "n2" } }
    assert.same(
      { "n1 ip:1 start 0 0", "n2 ip:0 start 0 0", "n2 ip:2 start 0 0" },
      entries({ nodes = nodes, resources = { ip } })
    )
  end)

  it("runs a guest's connection with its resource", function()
    local resources = { { id = "vm", guest = "g1", running = "n2" }, { id = "a", running = "g1" } }
    assert.same(
      { "n2 vm start 0 0", "n2 g1 start 0 0", "n2 g1 monitor 30000 0", "g1 a start 0 0" },
      entries({ nodes = nodes, resources = resources })
    )
  end)

  it("runs each replica of a bundle on its host", function()
    local bundle = { bundle = "b", "db", replicas = 2, ip_range_start = "10.0.0.254", running = "n2", promoted = "n1" }
    assert.same({
      "n1 b-podman-1 start 0 0",
      "n1 b-podman-1 monitor 60000 0",
      "n1 b-ip-10.0.1.1 start 0 0",
      "n1 b-ip-10.0.1.1 monitor 60000 0",
      "n1 b-1 start 0 0",
      "n1 b-1 monitor 30000 0",
      "n2 b-podman-0 start 0 0",
      "n2 b-podman-0 monitor 60000 0",
      "n2 b-ip-10.0.0.254 start 0 0",
      "n2 b-ip-10.0.0.254 monitor 60000 0",
      "n2 b-0 start 0 0",
      "n2 b-0 monitor 30000 0",
      "b-0 db start 0 0",
      "b-1 db promote 0 0",
    }, entries({ nodes = nodes, resources = { bundle } }))
  end)

  it("does not take a probe that finds a resource running for a failure", function()
    local node = { name = "n1", history = { { resource = "a", "monitor" } } }
    assert.equal("a_last_0", all({ nodes = { node }, resources = { "a" } }, "lrm_rsc_op")[1].id)
  end)

  it("gives the entries of a history the ids and calls that a cluster would", function()
    local history = { resource = "a", "start", { "monitor", interval = 5, result = "not running" }, "stop" }
    history[4] = { "monitor", interval = 5, status = "pending" }
    local seen = {}
    for i, entry in
      ipairs(all({ nodes = { { name = "n1", history = { history } } }, resources = { "a" } }, "lrm_rsc_op"))
    do
      seen[i] = entry.id .. " " .. entry["call-id"]
    end
    assert.same({ "a_start_0_1 1", "a_last_failure_0 2", "a_last_0 3", "a_monitor_5000 -1" }, seen)
  end)
end)
