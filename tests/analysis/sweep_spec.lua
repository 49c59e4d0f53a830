local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local sweep = require("roost.analysis.sweep")

local function described(resources, more)
  local description = { nodes = { "n1", "n2", "n3" }, defaults = { stickiness = 100 }, resources = resources }
  description.options = { have_watchdog = true, stonith_watchdog_timeout = "10s" }
  for key, value in pairs(more or {}) do
    description[key] = value
  end
  return description
end

local function site(resources, more)
  return roost.cluster(described(resources, more))
end

-- "FAILURE: RESOURCE STATE" for each loss, and the first one's reason.
local function losses(cluster, options)
  local lines, reason = {}, nil
  for _, failure in ipairs(sweep.run(cluster, options).failures) do
    for _, loss in ipairs(failure.losses) do
      lines[#lines + 1], reason = ("%s: %s %s"):format(failure.name, loss.resource, loss.state), reason or loss.reason
    end
  end
  return lines, reason
end

local function finds(expected, pattern, cluster, options)
  local lines, reason = losses(cluster, options)
  assert.same(expected, lines)
  assert.matches(pattern, reason)
end

local function passes(cluster, options)
  assert.same({}, (losses(cluster, options)))
  assert.is_true(sweep.run(cluster, options).passed)
end

local DB = { id = "db", running = "n1", monitor = 10 }

describe("a sweep finds a single point of failure, and passes once it is mended:", function()
  it("a ban", function()
    local bans = { { ban = "db", node = "n2" }, { ban = "db", node = "n3" } }
    finds({ "n1: db stopped" }, "ban%-db%-n2", site({ DB }, { constraints = bans }))
    passes(site({ DB }, { constraints = { bans[1] } }))
  end)

  it("capacity", function()
    local function with_spare(cpu)
      return site({ { id = "db", running = "n1", needs = { cpu = 4 } } }, {
        options = { have_watchdog = true, stonith_watchdog_timeout = "10s", placement_strategy = "utilization" },
        nodes = { { name = "n1", capacity = { cpu = 4 } }, { name = "n2", capacity = { cpu = cpu } }, "n3" },
      })
    end
    finds({ "n1: db stopped" }, "cpu", with_spare(3))
    passes(with_spare(4))
  end)

  it("quorum", function()
    local function with_third(state)
      return site({ DB }, { nodes = { "n1", "n2", { name = "n3", state = state } } })
    end
    finds({ "n1: db unknown", "n2: db stopped" }, "quorum", with_third("offline"))
    passes(with_third("online"))
  end)

  it("a missing fence device", function()
    local fencing = { options = { stonith_enabled = true } }
    finds({ "n1: db unknown" }, "fence device", site({ DB }, fencing), { only = "nodes" })
    passes(site({ DB, { id = "fencer", agent = "stonith:fence_dummy", running = "n2" } }, fencing))
  end)

  it("a missing promotion score", function()
    local function with_scores(scores)
      return site({ { id = "db", promotable = true, promoted = "n1", running = { "n2", "n3" }, promotion = scores } })
    end
    finds({ "n1: db unpromoted" }, "promotion score", with_scores({ n1 = 10 }))
    passes(with_scores({ n1 = 10, n2 = 5 }))
  end)

  it("a failure that is not to be recovered", function()
    local function with_on_fail(response)
      return site({ { id = "db", running = "n1", operations = { { "monitor", interval = 10, on_fail = response } } } })
    end
    finds({ "db on n1: db stopped" }, "on%-fail", with_on_fail("stop"))
    assert.same({ "db on n1: db failed" }, (losses(with_on_fail("block"))))
    passes(with_on_fail("restart"))
  end)

  it("a remote node", function()
    local resources = { { remote = "r1", running = "n1", monitor = 30 }, { id = "db", running = "r1" } }
    local only_there = { { ban = "db", rule = "#uname ne r1" } }
    assert.same({ "r1: db stopped" }, (losses(site(resources, { constraints = only_there }))))
    passes(site(resources))
  end)
end)

describe("a sweep", function()
  it("does not mind an instance that is lost with its node, unless it is the last", function()
    passes(site({ { id = "web", instances = 3, running = { "n1", "n2", "n3" } } }))
    passes(
      site({ { bundle = "b", "web", image = "i", replicas = 3, control_port = 3121, running = { "n1", "n2", "n3" } } })
    )
    local pinned = { constraints = { { ban = "web", rule = "#uname ne n1" } } }
    assert.same({ "n1: web stopped" }, (losses(site({ { id = "web", instances = 3, running = "n1" } }, pinned))))
  end)

  it("minds an instance that is lost on a node that stays up", function()
    local clone = { id = "web", instances = 2, running = { "n1", "n2" }, migration_threshold = 1 }
    local loss = sweep.run(site({ clone }, { nodes = { "n1", "n2" } }), { only = "resources" }).failures[1].losses[1]
    assert.same({ "web", 2, 1 }, { loss.resource, loss.before, loss.after })
  end)

  it("minds a unique instance that is lost with its node", function()
    local shard = { id = "shard", unique = true, instances = 2, per_node = 1, running = { "n1", "n2" } }
    local pair = site({ shard }, { nodes = { "n1", "n2" } })
    assert.same({ "n1: shard stopped", "n2: shard stopped" }, (losses(pair, { device_votes = 1 })))
    passes(site({ shard }))
  end)

  it("recovers a guest, and what runs in it", function()
    local guest = site({ { id = "vm", guest = "g1", running = "n1" }, { id = "db", running = "g1" } }, {
      constraints = { { ban = "db", rule = "#uname ne g1" } },
    })
    local failure = sweep.run(guest).failures[1]
    assert.same({ "guest", "g1", {} }, { failure.kind, failure.name, failure.losses })
    assert.same({ "vm", "db", "g1" }, failure.disturbed)
    passes(guest)
  end)

  it("lets a cluster start before anything fails", function()
    local idle = site({ "db" }, { constraints = { { ban = "db", rule = "#uname ne n2" } } })
    assert.same({ "n2: db stopped" }, (losses(idle)))
    assert.is_false(sweep.run(idle).at_rest)
  end)

  it("takes events first", function()
    passes(site({ DB }), { events = { { standby = "n2" } } })
    local events = { { standby = "n2" }, { standby = "n3" } }
    assert.same({ "n1: db stopped" }, (losses(site({ DB }), { events = events })))
  end)

  it("keeps quorum on two nodes, unless votes are stated", function()
    local pair = site({ DB }, { nodes = { "n1", "n2" }, options = { stonith_enabled = false } })
    passes(pair)
    assert.same({ "n2: db stopped" }, (losses(pair, { votes = { n2 = 2 } })))
  end)

  it("counts a node that is fenced for a resource's failure", function()
    local fatal = { id = "db", running = "n1", operations = { { "monitor", interval = 10, on_fail = "fence" } } }
    local cluster = site({ fatal }, { nodes = { "n1", "n2", { name = "n3", state = "offline" } } })
    finds({ "db on n1: db stopped" }, "quorum", cluster, { only = "resources" })
  end)

  it("fails whole racks, which a quorum device can outvote", function()
    local nodes = {}
    for i, rack in ipairs({ "a", "a", "b", "b" }) do
      nodes[i] = { name = "n" .. i, rack = rack }
    end
    local racks = site({ DB }, { nodes = nodes })
    assert.same({ "rack=a: db unknown", "rack=b: db stopped" }, (losses(racks, { by = "rack" })))
    passes(racks, { by = "rack", device_votes = 1 })
    assert.error_matches(function()
      sweep.run(racks, { by = "rak" })
    end, 'did you mean "rack"')
  end)

  it("takes pairs at depth 2, and groups equal losses", function()
    local result = sweep.run(site({ DB }), { depth = 2, only = "nodes" })
    assert.equal(6, #result.failures)
    local first, second = table.unpack(result.findings)
    assert.same({ "n1 + n2", "n1 + n3", "n2 + n3" }, { first[1].name, first[2].name, second[1].name })
  end)
end)

describe("before any failure, a sweep", function()
  local function names(found)
    local lines = {}
    for i, loss in ipairs(found) do
      lines[i] = loss.resource .. " " .. loss.state
    end
    return lines
  end
  local NOWHERE = { constraints = { { ban = "db", rule = "defined #uname" } } }
  local WEB = { id = "web", running = "n2" }

  it("counts what a pending change stops as lost", function()
    local answer = sweep.run(site({ DB, WEB }, NOWHERE))
    assert.same({ "db stopped" }, names(answer.stopped))
    assert.is_false(answer.passed)
  end)

  it("counts what the given events stop, also before a then", function()
    local pinned = site({ DB, WEB }, { constraints = { { ban = "db", rule = "#uname ne n1" } } })
    assert.same({ "db stopped" }, names(sweep.run(pinned, { events = { { standby = "n1" }, "then" } }).stopped))
  end)

  it("counts a pending demotion, unless the target role asks for it", function()
    local db = { id = "db", promotable = true, promoted = "n1", running = { "n2", "n3" } }
    assert.same({ "db unpromoted" }, names(sweep.run(site({ db })).stopped))
    db.target_role = "Unpromoted"
    passes(site({ db }))
  end)

  it("lets an anonymous instance go with a node in standby, but not with a ban", function()
    local web = site({ { id = "web", instances = 3, running = { "n1", "n2", "n3" } } })
    passes(web, { events = { { standby = "n1" } } })
    assert.same({ "web stopped" }, names(sweep.run(web, { events = { { ban = "web", node = "n1" } } }).stopped))
  end)

  it("cannot test what should run and does not, and says why", function()
    local answer = sweep.run(site({ "db", WEB }, NOWHERE))
    assert.same({ "db stopped" }, names(answer.untested))
    assert.matches("banned", answer.untested[1].reason)
    assert.is_false(answer.passed)
  end)

  it("cannot test what waits for a ticket, until that is granted", function()
    local geo = site({ "db", WEB }, { constraints = { { ticket = "T", resource = "db" } } })
    assert.same({ "db stopped" }, names(sweep.run(geo).untested))
    passes(geo, { events = { { ticket_grant = "T" } } })
  end)

  it("cannot test a clone that is never promoted, nor a unique instance without a node", function()
    local db = { id = "db", promotable = true, running = { "n1", "n2", "n3" } }
    local shard = { id = "shard", unique = true, instances = 4, per_node = 1 }
    assert.same({ "db unpromoted", "shard stopped" }, names(sweep.run(site({ db, shard })).untested))
  end)

  it("leaves out what is disabled on purpose", function()
    passes(site({ DB, WEB }), { events = { { disable = "db" } } })
    passes(site({ { id = "vm", guest = "g1", target_role = "Stopped" }, WEB }))
  end)

  it("still tests what is left where it is, though it is disabled or has failed", function()
    local disabled = { id = "db", running = "n1", target_role = "Stopped", managed = false }
    assert.same({ "n1: db stopped" }, (losses(site({ disabled, WEB }), { only = "nodes" })))
    local failed = { id = "db", failed = { node = "n1", action = "stop" } }
    local frozen = site({ failed }, { options = { maintenance_mode = true } })
    assert.same({ "db failed" }, names(sweep.run(frozen).stopped))
    assert.same({ "n1: db stopped" }, (losses(frozen, { only = "nodes" })))
  end)

  it("does not pass a cluster where nothing runs, or only a fence device", function()
    assert.is_false(sweep.run(site({})).passed)
    assert.is_false(sweep.run(site({ { id = "fence", agent = "stonith:fence_x" } })).passed)
  end)

  it("counts no votes in a cluster without nodes", function()
    assert.equal("There is no cluster node, so nothing has a vote.", sweep.run(site({}, { nodes = {} })).quorum)
  end)

  it("does not pass what runs on an unseen node", function()
    local unseen = roost.cluster({ nodes = { { name = "n1", state = "unseen" }, "n2", "n3" }, resources = { DB, WEB } })
    local answer = sweep.run(unseen, { profile = require("roost.simple") })
    assert.same({ "db unknown" }, names(answer.untested))
  end)

  it("does not pass a cluster that never settles", function()
    local restless = { id = "db", running = "n1", stickiness = -1 }
    local answer = sweep.run(site({ restless }), { release = "2.0.5" })
    assert.same({ false, false }, { answer.settled, answer.passed })
  end)

  it("does not pass a cluster whose actions wait for each other", function()
    local loop = { constraints = { { order = "a", before = "b" }, { order = "b", before = "a" } } }
    assert.matches("wait for each other", sweep.run(site({ "a", "b", WEB }, loop)).stalls[1])
  end)
end)

describe("a sweep of a configuration without a status", function()
  local function with_rule(score, nodes)
    local constraints = { { id = "not-dmz", location = "db", rule = "zone eq dmz", score = score } }
    table.insert(constraints, { colocate = "web", with = "db" })
    return site({ "db", "web", "mail" }, { nodes = nodes, constraints = constraints })
  end

  it("cannot test what hangs on an attribute that no node has, nor its dependents", function()
    local untested = sweep.run(with_rule("-INFINITY")).untested
    assert.equal(2, #untested)
    assert.matches("not%-dmz reads the node attribute zone", untested[1].reason)
    assert.matches("depends on db", untested[2].reason)
  end)

  it("passes once the attribute is shown, or if the rule is a mere preference", function()
    passes(with_rule("-INFINITY", { { name = "n1", zone = "lan" }, "n2", "n3" }))
    passes(with_rule("-INFINITY"), { events = { { attribute = "zone", node = "n1", value = "lan" } } })
    passes(with_rule(100))
  end)

  it("says that it takes agents to do their jobs", function()
    local answer = sweep.run(site({ { id = "db", promotable = true } }))
    assert.is_true(answer.passed)
    assert.matches("promotion score is set for db", answer.assumptions[1])
  end)

  it("assumes no score where the input gives some", function()
    local db = { id = "db", promotable = true, promotion = { n1 = 10 } }
    assert.same({ "n1: db unpromoted" }, (losses(site({ db }))))
  end)
end)

describe("a failure that goes unnoticed", function()
  local BLIND = { id = "db", running = "n1", monitor = false }

  it("is a loss under any profile", function()
    finds({ "db on n1: db failed" }, "no monitor", site({ BLIND }))
    local plain = roost.cluster({ nodes = { "n1", "n2" }, resources = { BLIND } })
    finds({ "db on n1: db failed" }, "no monitor", plain, { profile = require("roost.simple") })
  end)

  it("may be ignored by the defaults of all operations", function()
    local ignoring = site({ { id = "db", running = "n1" } }, { operation_defaults = { on_fail = "ignore" } })
    finds({ "db on n1: db failed" }, "on%-fail=ignore", ignoring)
  end)

  it("takes along what runs on a remote node", function()
    local resources = { { remote = "r1", running = "n1", monitor = false }, { id = "db", running = "r1" } }
    assert.same({ "r1: r1 failed", "r1: db failed" }, (losses(site(resources), { only = "nodes" })))
  end)

  it("is not that of a machine whose guest's connection is watched", function()
    passes(site({ { id = "vm", guest = "g1", running = "n1", monitor = false } }))
  end)

  it("is the same after a conversion in either direction", function()
    local templates = { { template = "t", monitor = false }, { id = "mail", uses = "t", running = "n3" } }
    local cib = clusters.cib(described({ BLIND, { id = "web", running = "n2" }, table.unpack(templates) }))
    local lua = command.output({ "convert", "--to", "lua", files.write("blind.xml", cib) })
    for _, text in ipairs({ cib, lua }) do
      assert.same({ "db on n1: db failed", "mail on n3: mail failed" }, (losses(roost.parse(text, "converted"))))
    end
  end)
end)

describe("a sweep that does not pass", function()
  local path = clusters.file(described({ "db", "web" }, { constraints = { { ban = "db", rule = "defined #uname" } } }))

  it("exits with 1, though no failure loses anything", function()
    local run = command.run({ "sweep", path })
    assert.equal(1, run.status)
    assert.matches("^Could not be tested:\n  db: stopped: .*\n1 service could not be tested", run.out)
    assert.not_matches("Nothing is lost", run.out)
  end)

  it("is no pass in a diff or on the page either", function()
    local run = command.run({ "diff", "--sweep", path, path })
    assert.equal(1, run.status)
    assert.matches("Could not be tested: db", run.out)
    assert.matches('"passed":false', command.run({ "report", path }).out)
  end)
end)

describe("roost sweep", function()
  local fragile = described(
    { DB, { id = "ip", running = "n2" } },
    { constraints = { { ban = "db", rule = "#uname ne n1" } } }
  )
  local path = files.write("fragile.xml", clusters.cib(fragile))

  it("exits with 1 if anything is lost, and prints what it assumed", function()
    local run = command.run({ "sweep", path })
    assert.equal(1, run.status)
    assert.matches("^Failure of node n1:\n  db: stopped: ", run.out)
    assert.matches("after 1 of 5 failures.\n.*Quorum takes 2 of 3 votes", run.out)
    assert.equal(0, command.run({ "sweep", "--only", "resources", path }).status)
  end)

  it("prints the same for any number of jobs", function()
    local function with_jobs(jobs)
      return command.run({ "sweep", "--depth", "2", "--format", "json", "--jobs", jobs, path })
    end
    local alone = with_jobs("1")
    assert.matches('"name":"n2 %+ n3"', alone.out)
    for _, jobs in ipairs({ "2", "3", "50" }) do
      assert.same(alone, with_jobs(jobs))
    end
  end)

  it("refuses votes for a node that it does not know", function()
    assert.equal(2, command.run({ "sweep", "--votes", "n9=2", path }).status)
    assert.equal(2, command.run({ "sweep", "--votes", "two", path }).status)
  end)
end)

describe("jobs", function()
  local path = clusters.file(described({ DB }))

  local function sweep_with(jobs, prepare)
    local policy = files.write("p.lua", ("return { prepare = function(plan) %s end }"):format(prepare))
    return command.run({ "sweep", "--only", "nodes", "--jobs", jobs, "--trust", "--policy", policy, path })
  end

  it("raise the error of a task that a worker had", function()
    local run = sweep_with("2", "assert(plan.usable:has('n2'), 'the second task')")
    assert.equal(4, run.status)
    assert.matches("^roost: [^\n]*the second task\n$", run.err)
  end)

  it("raise the first error, whichever process meets one first", function()
    local failing = "for _, node in ipairs(plan.nodes) do assert(plan.usable:has(node), 'without ' .. node.name) end"
    for _, jobs in ipairs({ "1", "2", "3" }) do
      assert.matches("^roost: [^\n]*without n1\n$", sweep_with(jobs, failing).err)
    end
  end)

  it("run tasks in other processes", function()
    local run = sweep_with("3", "io.stderr:write(io.open('/proc/self/stat'):read('n') .. '\\n')")
    assert.equal("3\n", command.shell("sort -u | wc -l", run.err).out)
  end)

  it("hand back any bytes", function()
    local ban = [[return {
      filter = function(plan, _, scores)
        if plan.usable:count() < 3 then scores:ban(plan.usable, 'a\n\0"\\') end
      end,
    }]]
    local function with_jobs(jobs)
      return command.run({ "sweep", "--format", "json", "--jobs", jobs, "--policy", files.write("p.lua", ban), path })
    end
    local alone = with_jobs("1")
    assert.matches("policy p: a", alone.out)
    assert.same(alone, with_jobs("3"))
  end)
end)

describe("a failure that loses nothing", function()
  local function failures(options, db)
    local resources = { { id = "fence", agent = "stonith:fence_xvm", running = "n3" }, db }
    local by_name = {}
    for _, failure in ipairs(sweep.run(site(resources, { options = options })).failures) do
      by_name[failure.name] = failure
    end
    return by_name
  end
  local function pair(promotion)
    return { id = "db", promotable = true, promoted = "n1", running = { "n2", "n3" }, promotion = promotion }
  end

  for _, fencing in ipairs({ true, false }) do
    local options = { stonith_enabled = fencing }
    local setting = fencing and ", with fencing" or ", without fencing"

    it("names the instance that goes with its node" .. setting, function()
      local failure = failures(options, pair({ n1 = 10, n2 = 5 })).n2
      assert.same({ { "db" }, { "db" }, {} }, { failure.disturbed, failure.reduced, failure.takeovers })
    end)

    it("says where another instance is promoted" .. setting, function()
      local failure = failures(options, pair({ n1 = 10, n2 = 5, n3 = 7 })).n1
      assert.same({ { resource = "db", from = "n1", to = "n3" } }, failure.takeovers)
    end)
  end

  it("is told from one after which no instance is promoted", function()
    assert.same({ { resource = "db", from = "n1" } }, failures({}, pair({ n1 = 10 })).n1.takeovers)
  end)
end)
