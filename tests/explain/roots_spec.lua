-- An answer goes down to what an administrator can mend.
local command = require("tests.support.command")
local explain = require("roost.explain")
local files = require("tests.support.files")
local roost = require("roost")

local function outcome(description, options)
  options = options or {}
  options.journal = true
  options.release = options.release or "2.1.5"
  description.nodes = description.nodes or { "n1", "n2" }
  return roost.cluster(description):plan(options):outcome()
end

local function answer(description, id, options)
  return table.concat(explain.answer(outcome(description, options), id), "\n")
end

local function says(text, phrase)
  assert(text:find(phrase, 1, true), ("%s\nin: %s"):format(phrase, text))
end

local function omits(text, phrase)
  assert(not text:find(phrase, 1, true), ("%s\nin: %s"):format(phrase, text))
end

describe("an agent's reason", function()
  local function told(reason, resource)
    local failure = { "start", result = "not installed", xml = { ["exit-reason"] = reason } }
    local node = { name = "n1", history = { { resource = "db", failure } } }
    return answer({ nodes = { node }, resources = { resource } }, "db")
  end

  it("is given with each value replaced by the name of its parameter", function()
    local text = told("cannot log in as Bob/xhunter2x", { id = "db", params = { user = "bob", password = "hunter2" } })
    says(text, 'saying "cannot log in as <user>/x<password>x"')
  end)

  it("keeps the words that a short value is only a part of", function()
    says(told("no port 1 on eth1", { id = "db", params = { port = "1" } }), "no port <port> on eth1")
  end)

  it("hides one part of a value", function()
    local db = { id = "db", params = { url = "pg://bob:hunter2@host" } }
    says(told("hunter2 is refused", db), '"<url> is refused"')
  end)

  it("hides a value in which it breaks off", function()
    local text = told(("x "):rep(60) .. "hunte...", { id = "db", params = { password = "hunter2" } })
    says(text, "x <password>...")
  end)

  it("hides one part of a value in which it breaks off", function()
    local text = told(("x "):rep(60) .. "hunte...", { id = "db", params = { url = "pg://bob:hunter2@host" } })
    says(text, "x <url>...")
  end)

  it("hides the parameters of the template", function()
    local failure = { "start", result = "not installed", xml = { ["exit-reason"] = "bad hunter2" } }
    local description = {
      nodes = { { name = "n1", history = { { resource = "db", failure } } } },
      resources = { { template = "t", params = { key = "hunter2" } }, { id = "db", uses = "t" } },
    }
    says(answer(description, "db"), '"bad <key>"')
  end)

  it("hides the secrets of other resources, but not their other parameters", function()
    local failure = { "start", result = "not installed", xml = { ["exit-reason"] = "bob: hunter2 or swordfish?" } }
    local description = {
      nodes = { { name = "n1", history = { { resource = "db", failure } } } },
      resources = {
        "db",
        { id = "web", params = { user = "bob", passwd = "hunter2" } },
        { id = "app", params = { url = "pg://ann:swordfish@host" } },
      },
    }
    says(answer(description, "db"), '"bob: <passwd> or <url>?"')
  end)

  it("hides the parameters of the clone around it", function()
    says(told("bad hunter2", { clone = "c", params = { key = "hunter2" }, "db" }), '"bad <key>"')
  end)

  it("stays on one line", function()
    says(told("one\ntwo\tthree", "db"), '"one two three"')
  end)
end)

describe("a fail count", function()
  it("is said to await its failure-timeout, unless that is 0", function()
    local function told(timeout)
      local db = { id = "db", fail_count = { n1 = 1 }, migration_threshold = 1, failure_timeout = timeout }
      return answer({ nodes = { "n1" }, resources = { db } }, "db")
    end
    says(told("1h"), "failure-timeout=1h has not passed")
    assert.not_matches("has not passed", told("0"))
  end)
end)

describe("a restart when a node joins", function()
  local function stack(interleave)
    local both = { "n1", "n2" }
    local description = {
      nodes = { "n1", "n2", { name = "n3", state = "offline" } },
      resources = {
        { clone = "locks", { id = "lock", running = both } },
        { clone = "disks", interleave = interleave, { id = "disk", running = both } },
        { id = "vm", running = "n1", stickiness = 100 },
      },
      constraints = { { order = "locks", before = "disks" }, { order = "disks", before = "vm" } },
    }
    return answer(description, "vm", { events = { { node_up = "n3" } } })
  end

  it("is traced to the clone that is not interleaved", function()
    says(stack(nil), "disks lacks interleave=true")
    says(stack(true), "vm stays on n1")
  end)
end)

describe("a rule on an attribute that an agent sets", function()
  local function site(pings, ...)
    pings.clone = "pings"
    pings[1] = { id = "ping", agent = "ocf:pacemaker:ping", params = { name = "net" }, running = pings.on }
    pings.on = nil
    return { resources = { "web", pings }, constraints = { { ban = "web", rule = "not_defined net" }, ... } }
  end

  it("leads to why that agent is stopped", function()
    local text = answer(site({ target_role = "Stopped" }), "web")
    says(text, "net is set by pings, which is stopped")
    says(text, "target-role=Stopped on pings")
  end)

  it("leads to why that agent is not on a node", function()
    local text = answer(site({ on = "n1" }, { ban = "pings", node = "n2", id = "no-ping" }), "web")
    says(text, "which does not run on n2")
    says(text, "location no-ping")
  end)

  it("says that the agent has yet to start", function()
    says(answer(site({}), "web"), "net is set by pings, which has yet to start on n1 and n2")
  end)
end)

describe("a clone that an upgrade makes unique", function()
  it("is named as the cause of the stops, and of the lost promotion", function()
    local description = {
      nodes = { { name = "n1", transient = { ["master-db"] = "10" } } },
      resources = { { clone = "dbs", promotable = true, meta = { ["clone-node-max"] = "2" }, "db" } },
    }
    description.nodes[1].history = { { resource = "db", { "start" } } }
    local cause = "dbs is globally unique: Pacemaker 3.0.0 takes clone-node-max=2 to mean globally-unique=true"
    says(answer(description, "db", { release = "3.0.0" }), cause)
    says(answer(description, "dbs", { release = "3.0.0" }), "master-db does not count, as " .. cause)
    omits(answer(description, "dbs"), "unique")
  end)
end)

describe("a crash without fencing", function()
  local SITE = [[return {
    options = { stonith_enabled = false, no_quorum_policy = "ignore" },
    nodes = { "n1", "n2" },
    resources = { { id = "vip", running = "n1" }, { id = "web", running = "n2", stickiness = 9 } },
    constraints = { { order = "vip", before = "web" } },
  }]]
  local LOSS = "ran on n1, which is lost and not fenced (stonith-enabled=false)"

  it("is the root of a start, and of the restarts that follow it", function()
    local path = files.write("crash.lua", SITE)
    says(command.run({ "explain", "vip", "--node-fail", "n1", path }).out, "it " .. LOSS)
    says(command.run({ "explain", "web", "--node-fail", "n1", path }).out, "it " .. LOSS)
    says(command.run({ "actions", "--format", "json", "--node-fail", "n1", path }).out, "vip " .. LOSS)
  end)
end)

describe("a primary that has a node and cannot start", function()
  it("is not said to be placed there", function()
    local description = {
      resources = { { id = "off", target_role = "Stopped" }, "db", "web" },
      constraints = {
        { order = "off", before = "db" },
        { colocate = "web", with = "db" },
        { ban = "web", node = "n1" },
        { ban = "db", node = "n2" },
      },
    }
    says(answer(description, "web"), "which is meant for n1 but cannot start there")
  end)
end)

describe("a very long chain", function()
  it("is told by its beginning, its length and its root", function()
    local resources, constraints = { { id = "r1", target_role = "Stopped" } }, {}
    for i = 2, 100 do
      resources[i] = "r" .. i
      constraints[i - 1] = { order = "r" .. i - 1, before = "r" .. i }
    end
    local result = outcome({ resources = resources, constraints = constraints })
    for _, length in ipairs({ 25, 31, 100, 60 }) do
      local lines = explain.answer(result, "r" .. length)
      assert.equal(("(%d more steps)"):format(length - 11), lines[6])
      says(lines[7], "r6 cannot start")
      says(lines[12], "r1 is stopped: it is disabled")
      says(explain.reason(result, "r" .. length), "in the end r1 is stopped")
    end
  end)
end)

describe("a clone whose only instance is on a node that cannot be fenced", function()
  it("is called stuck, and not stopped", function()
    local text = answer({
      options = { stonith_enabled = true },
      nodes = { { name = "n1", state = "lost" } },
      resources = { { clone = "c", { id = "a", running = "n1" } } },
    }, "c")
    says(text, "c is stuck on n1, in an unknown state")
    omits(text, "c is stopped")
  end)
end)

describe("a node that no device covers, in a cluster without quorum,", function()
  local function told(policy)
    return answer({
      quorum = false,
      options = { no_quorum_policy = policy },
      nodes = { { name = "n1", state = "lost" }, "n2" },
      resources = {
        { id = "a", running = "n1" },
        { id = "fence", agent = "stonith:fence_x", params = { pcmk_host_list = "n2" } },
      },
    }, "a")
  end

  it("is not said to stay unfenced for lack of quorum, if that is ignored", function()
    says(told("stop"), "have-quorum is false")
    says(told("ignore"), "no fence device covers n1")
    omits(told("ignore"), "quorum")
  end)
end)

describe("a fail count of the old style, which names no operation,", function()
  it("is put down to the start that failed", function()
    local node = {
      name = "n1",
      transient = { ["fail-count-a"] = "INFINITY" },
      history = { { resource = "a", { "start", result = "error" } } },
    }
    local text = answer({ feature_set = "3.0.10", nodes = { node }, resources = { "a" } }, "a")
    says(text, "failed to start on n1")
    says(text, "fail-count-a=INFINITY, start-failure-is-fatal")
  end)
end)

describe("a promotion", function()
  local function database(scores)
    local db = { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = scores }
    return { options = { stonith_enabled = false, no_quorum_policy = "ignore" }, resources = { db } }
  end

  it("names the lost node on which the clone was promoted", function()
    local text = answer(database({ n1 = 10, n2 = 5 }), "db", { events = { { node_fail = "n1" } } })
    says(text, "is promoted on n2")
    says(text, "was promoted on n1, which is lost and not fenced")
  end)

  it("says that what bars the other nodes is about them", function()
    says(answer(database({ n1 = 10 }), "db"), "no other instance can be promoted;")
    omits(answer(database({ n1 = 10, n2 = 5 }), "db"), "no other instance can")
  end)
end)

describe("an instance that starts in a bundle", function()
  it("leads to why its container is where it is", function()
    local text = answer({
      resources = { { bundle = "b", "app", image = "i", replicas = 1, control_port = 3121 } },
      constraints = { { ban = "b", node = "n1" } },
    }, "app:0")
    says(text, "it runs inside b-podman-0")
    says(text, "ban-b-n1")
  end)
end)
