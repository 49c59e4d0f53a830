-- What runs twice, what is under way and what is unwell, as the status shows them.
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local tree = require("roost.tree")

--- Three nodes with a fence device and some resources. `histories` is by node.
local function site(resources, histories, options)
  local nodes = {}
  for i, name in ipairs({ "n1", "n2", "n3" }) do
    nodes[i] = { name = name, history = histories and histories[name] }
  end
  return clusters.file({
    nodes = nodes,
    options = options,
    defaults = { stickiness = 100 },
    resources = { { id = "fence", agent = "stonith:fence_xvm", running = "n3" }, table.unpack(resources) },
  })
end

local function db(more)
  local scores = { n1 = 9, n2 = 8, n3 = 7 }
  return tree.with({ id = "db", promotable = true, promoted = { "n1", "n2" }, promotion = scores }, more or {})
end

local function doubles(...)
  local texts = {}
  for i, double in ipairs(command.json({ "place", ... }).doubles) do
    texts[i] = double.text
  end
  return texts
end

local function verdict(expectation, path)
  local expected = files.write("expect.lua", "return { " .. expectation .. " }")
  return command.json({ "check", expected, path }).results[1].verdict
end

local function level(path)
  for _, finding in ipairs(command.json({ "lint", path }).findings) do
    if finding.check == "runs-twice" then
      return finding.level
    end
  end
end

describe("what runs twice", function()
  it("is named, but breaks only `single`, if the cluster ends it", function()
    local path = site({ db(), { id = "ip", running = { "n1", "n3" } } })
    assert.same({
      "db is promoted on n1 and n2 at once, until the cluster has reacted",
      "ip is active on n1 and n3 at once, until the cluster has reacted",
    }, doubles(path))
    assert.matches("^Runs twice\n  twice  db is promoted", command.output({ "place", path }))
    assert.equal("warning", level(path))
    assert.is_true(command.json({ "sweep", path }).passed)
    assert.matches("\nRuns twice now: ip is active on n1 and n3 at once", command.output({ "sweep", path }))
    assert.equal("holds", verdict("{ survives = true }", path))
    assert.equal("broken", verdict('{ single = "ip" }', path))
    assert.equal("broken", verdict('{ single = "db" }', path))
    assert.equal("holds", verdict('{ single = "fence" }', path))
  end)

  it("passes no sweep, and no expectation of it, if the cluster leaves it so", function()
    local path = site({ { id = "ip", running = { "n1", "n2" }, managed = false }, { id = "web", running = "n1" } })
    local sweep = command.json({ "sweep", "--only", "nodes", path })
    assert.same({ false, { "n1", "n2" } }, { sweep.passed, sweep.doubles[1].nodes })
    assert.equal("error", level(path))
    assert.equal("broken", verdict("{ survives = true }", path))
    assert.equal("broken", verdict('{ runs = "ip" }', path))
    assert.equal("holds", verdict('{ runs = "web" }', path))
  end)

  it("stays so in maintenance", function()
    local path = site({ db() }, nil, { maintenance_mode = true })
    assert.same({ "db is promoted on n1 and n2 at once, and the cluster leaves it so" }, doubles(path))
    assert.equal("broken", verdict('{ promoted = "db" }', path))
  end)

  it("comes first in an explanation", function()
    local answer = command.output({ "explain", "--brief", "db", site({ db() }) })
    assert.matches("^db is promoted on n1 and n2 at once: the cluster is about to end that%.\ndb%-clone is", answer)
  end)

  it("is measured by promoted-max", function()
    assert.same({}, doubles(site({ db({ promoted_max = 2 }) })))
    assert.same({}, doubles(site({ db({ promoted_max = 2, target_role = "Unpromoted" }) })))
    local three = site({ db({ promoted_max = 2, promoted = { "n1", "n2", "n3" } }) })
    assert.matches("on n1, n2 and n3 at once, where 2 are allowed", doubles(three)[1])
  end)

  it("is found by a monitor that did not expect it", function()
    local surprise = { resource = "db", "start", { "monitor", interval = 10, result = "promoted", expected = "ok" } }
    assert.equal(1, #doubles(site({ db({ promoted = "n1" }) }, { n2 = { surprise } })))
  end)

  it("is found under a profile that knows only where things run", function()
    local path = clusters.file({
      nodes = { "n1", "n2" },
      resources = { { id = "ip", running = { "n1", "n2" }, managed = false } },
    })
    local expected = { "ip is active on n1 and n2 at once, and the cluster leaves it so" }
    assert.same(expected, doubles("--profile", "simple", path))
  end)
end)

describe("no second copy is", function()
  local function vm(source, target)
    local histories = { n1 = { { resource = "vm", "start", source } }, n2 = { tree.with(target, { resource = "vm" }) } }
    return site({ { id = "vm", allow_migrate = true } }, histories)
  end

  local function step(action, more)
    return tree.with({ action, source = "n1", target = "n2" }, more or {})
  end

  --- The scheduler counts two, or the test would show nothing.
  local function assert_single(path, ...)
    local answer = command.json({ "place", path, ... })
    assert.equal(2, #answer.resources[2].before)
    assert.same({}, answer.doubles)
  end

  it("the other end of a migration", function()
    assert_single(vm(step("migrate_to"), { { "monitor", result = "not running" } }))
    assert_single(vm(step("migrate_to", { status = "pending" }), { { "monitor", expected = "not running" } }))
    assert_single(vm(step("migrate_to"), { step("migrate_from", { result = "error" }) }))
  end)

  it("one that is dead, or whose probe has failed", function()
    assert_single(site({ { id = "ip", running = { "n1", "n2" }, failed = "n2" } }))
    local probe = { { resource = "ip", { "monitor", result = "error", expected = "not running" } } }
    assert_single(site({ "ip" }, { n1 = probe, n2 = probe }))
  end)

  it("one on a node that has crashed", function()
    assert_single(site({ { id = "ip", running = { "n1", "n2" } } }), "--node-fail", "n2")
    assert.same({}, doubles(site({ db() }), "--node-fail", "n2"))
  end)

  it("a fence device, or a clone that has been removed", function()
    assert_single(site({ { id = "ipmi", agent = "stonith:fence_ipmilan", running = { "n1", "n2" } } }))
    local gone = { { resource = "gone", agent = "ocf:pacemaker:ping", "start" } }
    assert_single(site({}, { n1 = gone, n2 = gone }))
  end)

  it("an instance whose promotion has failed", function()
    local failed = { resource = "db", "start", { "promote", result = "error" } }
    assert.same({}, doubles(site({ db({ promoted = "n1" }) }, { n2 = { failed } })))
  end)
end)

describe("an operation without a result", function()
  local function web(...)
    return site({ "web" }, { n2 = { { resource = "web", ... } } })
  end

  it("is under way, and a sweep says that it counts on it", function()
    local path = web({ "start", status = "pending" })
    assert.same({ action = "start", node = "n2" }, command.json({ "place", path }).resources[2].under_way)
    assert.matches("start  web  is still starting on n2\n\nNothing else changes", command.output({ "place", path }))
    assert.matches("assumed to succeed: web is still starting on n2", command.output({ "sweep", path }))
  end)

  it("is not explained as done", function()
    local starting = command.output({ "explain", "--brief", "web", web({ "start", status = "pending" }) })
    assert.matches("^web is still starting on n2: web_start_0 has no result yet.*\nweb is to run on n2", starting)
    local history = { { resource = "db", "start", { "promote", status = "pending" } } }
    local path = site({ db({ promoted = {} }) }, { n1 = history })
    local promoting = command.output({ "explain", "--brief", "db", path })
    assert.matches("^db:0 is still being promoted on n1: .*\ndb%-clone is to be promoted on n1", promoting)
  end)

  it("is not, if it is a monitor, or its node has crashed", function()
    local monitored = web("start", { "monitor", interval = 10, status = "pending" })
    assert.is_nil(command.json({ "place", monitored }).resources[2].under_way)
    local crashed = command.json({ "place", "--node-fail", "n2", web({ "start", status = "pending" }) })
    assert.is_nil(crashed.resources[2].under_way)
  end)
end)

describe("what the cluster counts as running", function()
  local function placed(on_fail)
    local monitor = { "monitor", interval = "10s", on_fail = on_fail }
    return command.output({ "place", site({ { id = "web", failed = "n1", operations = { monitor } } }) })
  end

  it("is said to be unwell if its failure is ignored", function()
    assert.matches("Unwell, but counted as running\n  ignored  web  on n1: .*not running", placed("ignore"))
    assert.not_matches("Unwell", placed("restart"))
  end)
end)
