-- Ways to write one cluster that must all give the same answers: with masked passwords, as a CIB, and before an
-- operation has ended.
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local md5 = require("roost.core").md5
local new_dice = require("tests.support.dice")
local roost = require("roost")
local sweep = require("roost.analysis.sweep")

local NODES = { "n1", "n2", "n3" }
local RELEASES = { "2.0.5", "2.1.5", "3.0.0" }
local PASSWORD = "opensesame"

local function site(resources, more)
  local description = { nodes = NODES, defaults = { stickiness = 100 }, resources = resources }
  description.options = { have_watchdog = true, stonith_watchdog_timeout = "10s" }
  for key, value in pairs(more or {}) do
    description[key] = value
  end
  return description
end

local function masked(text)
  local hidden, count = text:gsub(PASSWORD, "****")
  assert(count > 0)
  return hidden
end

-- "NAME CHANGE NODE ROLE" for each primitive, sorted.
local function fates(cluster, options)
  local lines = {}
  for i, fate in ipairs(cluster:plan(options or {}):outcome().resources) do
    local node = fate.node and fate.node.name or "-"
    lines[i] = ("%s %s %s %s"):format(fate.resource.name, fate.change or "-", node, fate.role)
  end
  table.sort(lines)
  return lines
end

local function losses(cluster, release)
  local lines = {}
  for _, failure in ipairs(sweep.run(cluster, { release = release }).failures) do
    for _, loss in ipairs(failure.losses) do
      table.insert(lines, ("%s: %s %s"):format(failure.name, loss.resource, loss.state))
    end
  end
  return lines
end

local function answers(cluster, release)
  return {
    now = fates(cluster, { release = release }),
    next = fates(cluster, { release = release, events = { "then" } }),
    losses = losses(cluster, release),
  }
end

-- Services with passwords, most of which have failed somewhere.
local function troubled_site(seed)
  local dice, resources = new_dice(seed), {}
  for i = 1, dice:between(1, 3) do
    local nodes = dice:shuffled(NODES)
    local service = { id = "s" .. i, params = { passwd = PASSWORD, port = dice:maybe(50, { 80 }) }, monitor = "10s" }
    service.running, service.migration_threshold = nodes[1], dice:maybe(60, { 1 })
    service.failed = {}
    for _, node in ipairs(nodes) do
      if dice:percent(55) then
        table.insert(service.failed, { node = node, action = node ~= nodes[1] and "start" or "monitor" })
      end
    end
    resources[i] = dice:percent(25) and { clone = "c" .. i, service } or service
  end
  return site(resources)
end

describe("a cluster with failures", function()
  it("has the same placements and verdicts as a description, as a CIB and with masked passwords", function()
    local red = 0
    for seed = 1, 24 do
      local description, release = troubled_site(seed), RELEASES[seed % #RELEASES + 1]
      local expected, cib = answers(roost.cluster(description), release), clusters.cib(description)
      assert.same(expected, answers(roost.parse(cib), release), "seed " .. seed)
      assert.same(expected, answers(roost.parse(masked(cib)), release), "masked, seed " .. seed)
      red = red + (expected.losses[1] and 1 or 0)
    end
    assert.is_true(red > 4 and red < 24)
  end)

  it("keeps a failure that an event has added, once it is saved and masked", function()
    local db = { id = "db", params = { passwd = PASSWORD }, monitor = "10s", running = "n1", migration_threshold = 1 }
    local cib = clusters.cib(site({ db }, { nodes = { "n1" } }))
    for _, event in ipairs({ { fail = "db" }, { op_inject = "db_start_0@n1=1" } }) do
      for _, text in ipairs({ cib, masked(cib) }) do
        assert.same({ "db - - Stopped" }, fates(roost.parse(text), { events = { event, "then", "then" } }))
      end
    end
  end)
end)

describe("a masked password", function()
  local function digest(parameters)
    return md5((" <parameters %s/>\n"):format(parameters))
  end
  local ALL, PORT = digest(('passwd="%s" port="80"'):format(PASSWORD)), digest('port="80"')

  -- The only node has failed to start db, with port 80.
  local function banned(params, recorded)
    recorded["op-digest"] = ALL
    local history = { { resource = "db", { "start", result = "error", xml = recorded }, "stop" } }
    local db = { id = "db", params = params, fail_count = { n1 = "INFINITY" } }
    return site({ db }, { nodes = { { name = "n1", history = history } } })
  end

  local function starts(params, recorded)
    return fates(roost.cluster(banned(params, recorded)))[1] == "db start n1 Started"
  end

  it("clears no failure, though another password does", function()
    assert.is_false(starts({ passwd = PASSWORD, port = 80 }, {}))
    assert.is_false(starts({ passwd = "****", port = 80 }, {}))
    assert.is_true(starts({ passwd = "other", port = 80 }, {}))
  end)

  it("hides no change that a digest without it shows", function()
    for _, recorded in ipairs({
      { ["op-secure-params"] = " passwd ", ["op-secure-digest"] = PORT },
      { ["op-force-restart"] = " port ", ["op-restart-digest"] = PORT },
    }) do
      assert.is_false(starts({ passwd = "****", port = 80 }, recorded))
      assert.is_true(starts({ passwd = "****", port = 81 }, recorded))
    end
  end)

  it("clears no failure whose public digest another release has written", function()
    local recorded = { crm_feature_set = "3.6.1", ["op-secure-params"] = " passwd " }
    for _, public in ipairs({ PORT, digest('pcmk_host_list="n1" port="80"') }) do
      recorded["op-secure-digest"] = public
      local description = banned({ passwd = "****", port = 80, pcmk_host_list = "n1" }, recorded)
      description.resources[1].agent = "stonith:fence_ipmilan"
      for _, release in ipairs(RELEASES) do
        assert.same({ "db - - Stopped" }, fates(roost.cluster(description), { release = release }))
      end
    end
  end)

  it("still clears the failure where Roost imitates crm_simulate", function()
    local cib = masked(clusters.cib(banned({ passwd = PASSWORD, port = 80 }, {})))
    assert.same({ "db start n1 Started" }, fates(clusters.as_simulated(cib)))
  end)

  it("clears no failure in a review, whichever side has it", function()
    local cib = clusters.cib(banned({ passwd = PASSWORD, port = 80 }, {}))
    local plain, hidden = files.write("plain.xml", cib), files.write("hidden.xml", masked(cib))
    for _, sides in ipairs({ { hidden, plain }, { plain, hidden }, { hidden, hidden } }) do
      local review = command.json({ "review", sides[1], sides[2] })
      assert.same({ {}, {}, {} }, { review.changes, review.anyway, review.averted })
    end
  end)

  it("has no node unfenced again, though another password does", function()
    local function unfenced(secret)
      local recorded = "scsi:fence_scsi:" .. digest(('secret="%s"'):format(PASSWORD))
      local attributes = { ["#node-unfenced"] = 1, ["#digests-all"] = recorded }
      local device = { id = "scsi", agent = "stonith:fence_scsi", params = { secret = secret }, running = "n1" }
      device.meta = { provides = "unfencing" }
      local description = site({ device }, { nodes = { { name = "n1", transient = attributes } } })
      return #roost.cluster(description):plan({}):outcome().unfenced
    end
    assert.same({ 0, 0, 1 }, { unfenced(PASSWORD), unfenced("****"), unfenced("other") })
  end)
end)

describe("an operation under way", function()
  local ABSENT = { "monitor", result = "not running", time = 10 }
  local STARTED, PROMOTED = { "start", time = 20 }, { "promote", time = 30 }
  local DIED = { "monitor", interval = 10, result = "not running", time = 30 }
  local SENT = { "migrate_to", source = "n1", target = "n2", time = 30 }

  -- What comes before each operation on n1 and on n2.
  local CASES = {
    { "start", n1 = { ABSENT } },
    { "stop", n1 = { STARTED } },
    { "stop", n1 = {} }, -- its record has taken the place of the start's
    { "stop", n1 = { STARTED, DIED } },
    { "start", n1 = { DIED } },
    { "promote", n1 = { STARTED }, is_promotable = true },
    { "demote", n1 = { STARTED, PROMOTED }, is_promotable = true },
    { "stop", n1 = { STARTED }, is_promotable = true },
    { "migrate_to", n1 = { STARTED } },
    { "migrate_from", n1 = { STARTED, SENT }, on = "n2" },
  }

  local function during(case, status, preferred)
    local histories = { n1 = { resource = "db", table.unpack(case.n1) }, n2 = { resource = "db", ABSENT } }
    local operation = { case[1], status = status, time = 40 }
    if case[1]:find("^migrate") then
      operation.source, operation.target = "n1", "n2"
    end
    table.insert(histories[case.on or "n1"], operation)
    local db = { id = "db", monitor = "10s", meta = { ["allow-migrate"] = not case.is_promotable } }
    if case.is_promotable then
      db.promotion = { n1 = 10, n2 = 5 }
      db = { clone = "dbs", db, promotable = true }
    end
    return site({ db, { id = "web", running = "n3" } }, {
      nodes = { { name = "n1", history = { histories.n1 } }, { name = "n2", history = { histories.n2 } }, "n3" },
      constraints = {
        { location = db.clone or "db", node = preferred, score = 500 },
        { order = db.clone or "db", before = "web" },
      },
    })
  end

  local function under_way(cluster, options)
    for _, fate in ipairs(cluster:plan(options):outcome().resources) do
      if fate.under_way then
        return fate.under_way.action
      end
    end
  end

  for i, case in ipairs(CASES) do
    it(("gives the answers of its success: %s (%d)"):format(case[1], i), function()
      for _, release in ipairs(RELEASES) do
        for _, preferred in ipairs({ "n1", "n2" }) do
          local begun = roost.cluster(during(case, "pending", preferred))
          local expected = answers(roost.cluster(during(case, "done", preferred)), release)
          local found = answers(begun, release)
          if case[1] == "start" then -- the scheduler awaits a start, and migrates nothing before it has ended
            expected.now, found.now = nil, nil
          end
          assert.same(expected, found, release .. " " .. preferred)
          assert.truthy(under_way(begun, { release = release }))
          assert.is_nil(under_way(begun, { release = release, events = { "then" } }))
          assert.is_false(command.json({ "sweep", clusters.file(during(case, "pending", preferred)) }).at_rest)
        end
      end
    end)
  end

  it("cannot be called off by an edit", function()
    local running = during(CASES[2], "pending", "n1")
    local changed = files.write("changed.xml", clusters.cib(running))
    running.resources[1].target_role = "Stopped"
    local review = command.json({ "review", clusters.file(running), changed })
    assert.same({ "db", "start" }, { review.changes[1].id, review.changes[1].change })
    assert.same({ "web", "restart" }, { review.changes[2].id, review.changes[2].change })
    assert.is_false(review.passes)
  end)

  it("is named by actions, which no longer lists it", function()
    local result = command.run({ "actions", clusters.file(during(CASES[2], "pending", "n1")) })
    assert.matches("db is still stopping on n1, which is taken to succeed", result.err, 1, true)
  end)

  it("does not clear a failure that an event adds", function()
    local cluster = roost.cluster(during(CASES[1], "pending", "n1"))
    for _, event in ipairs({ { fail = "db" }, { op_inject = "db_monitor_10000@n1=7" } }) do
      assert.equal("db recover n1 Started", fates(cluster, { events = { event } })[1])
    end
  end)

  it("is not taken to succeed on a node that is lost, or where Roost imitates crm_simulate", function()
    local description = during(CASES[2], "pending", "n1")
    assert.equal("db start n1 Started", fates(roost.cluster(description))[1])
    assert.equal("db move n2 Started", fates(roost.cluster(description), { events = { { node_fail = "n1" } } })[1])
    assert.equal("db - n1 Started", fates(clusters.as_simulated(clusters.cib(description)))[1])
  end)

  it("is over if a later result is on record", function()
    local outlived = { "start", n1 = { { "monitor", interval = 10, result = "not running", time = 50 } } }
    local cluster = roost.cluster(during(outlived, "pending", "n1"))
    assert.is_nil(under_way(cluster, {}))
    assert.equal("db recover n1 Started", fates(cluster)[1])
  end)
end)
