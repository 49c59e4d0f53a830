local Dice = require("tests.support.dice")
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local sites = require("tests.support.sites")

local function file(resources, constraints, nodes)
  local text = "return { defaults = { stickiness = 10 }, nodes = { %s }, resources = { %s }, constraints = { %s } }"
  return files.write("cluster.lua", text:format(nodes or '"n1", "n2"', resources, constraints or ""))
end

--- The JSON, with the exit status, and with each list of changes also as words such as "restart db".
local function review(...)
  local run = command.run({ "review", "--format=json", ... })
  local answer = assert(require("dkjson").decode(run.out), run.err)
  answer.status, answer.told = run.status, {}
  for _, key in ipairs({ "changes", "later", "postponed", "anyway", "averted", "fenced" }) do
    for _, change in ipairs(answer[key]) do
      answer.told[key] = (answer.told[key] and answer.told[key] .. ", " or "") .. change.change .. " " .. change.id
    end
  end
  return answer
end

local function group(db)
  return ('{ group = "g", { id = "db", %s }, { id = "web" }, running = "n1" }'):format(db)
end

local DB = '{ id = "db", running = "n1" }'

describe("roost review", function()
  it("passes an edit that changes nothing, whatever its own status says", function()
    local answer = review(file(DB), file('{ id = "db", running = "n2" }'))
    assert.same({ 0, {} }, { answer.status, answer.told })
  end)

  it("refuses a running cluster whose status has only the nodes' states, in any format", function()
    local idle = file('"db"')
    for _, running in ipairs({ idle, files.write("idle.xml", command.output({ "convert", "--to=xml", idle })) }) do
      local run = command.run({ "review", running, file('"db"', '{ location = "db", node = "n2", score = 5 }') })
      assert.equal(3, run.status)
      assert.matches("needs a status", run.err)
    end
  end)

  it("refuses an attribute that nothing reads, also if it is set before the edit", function()
    local run = command.run({ "review", "--attribute", "n1:colour=red", file(DB), file(DB) })
    assert.equal(2, run.status)
    assert.matches('no node has the attribute "colour"', run.err)
    assert.equal(2, command.run({ "review", "--attribute", "n1:colour=red", "--then", file(DB), file(DB) }).status)
  end)

  it("takes an attribute that either side reads", function()
    local plain, ruled = file(DB), file(DB, '{ ban = "db", rule = "colour eq red" }')
    assert.same({ changes = "move db" }, review("--attribute", "n1:colour=red", plain, ruled).told)
    assert.same({ averted = "move db" }, review("--attribute", "n1:colour=red", ruled, plain).told)
  end)

  it("names the parameters behind a restart, and never their values", function()
    local running = file(group('params = { port = "secret1", user = "u", old = "secret2" }'))
    local changed = file(group('params = { port = "secret3", user = "u" }'))
    local answer = review(running, changed)
    assert.same({ 1, { changes = "restart db, restart web" } }, { answer.status, answer.told })
    assert.equal("the parameters old, port of db changed, and web follows it", answer.changes[2].reason)
    assert.not_matches("secret", command.run({ "review", running, changed }).out)
  end)

  it("says how long each service is down", function()
    local answer = review(file(group("")), file(group("params = { port = 1 }")))
    assert.same(
      { "db", 40000, true },
      { answer.outages[1].service, answer.outages[1].bound_ms, answer.outages[1].returns }
    )
    assert.equal(80000, answer.outages[2].bound_ms)
  end)

  it("counts what becomes or ceases to be a unique clone as down only until it runs by its new id", function()
    local anonymous, plain = '{ id = "web", instances = 2, running = { "n1", "n2" } }', '{ id = "web" }'
    local unique = anonymous:gsub("instances", "unique = true, instances")
    for running, changed in pairs({ [anonymous] = unique, [unique] = plain }) do
      local answer = review(file(running), file(changed))
      assert.same({ 1, 1 }, { answer.status, #answer.outages })
      assert.same({ "web", true }, { answer.outages[1].service, answer.outages[1].returns })
    end
    local fewer = review(file(unique), file((unique:gsub("2, running.*", "1 }"))))
    assert.same({ "web:1", false }, { fewer.outages[1].service, fewer.outages[1].returns })
  end)

  it("passes a start", function()
    local answer = review(file(DB), file(DB .. ', "web"'))
    assert.same({ 0, { changes = "start web" } }, { answer.status, answer.told })
  end)

  it("gives the constraint behind a move", function()
    local answer = review(file(DB), file(DB, '{ id = "keep-off", ban = "db", node = "n1" }'))
    assert.same({ 1, { changes = "move db" } }, { answer.status, answer.told })
    assert.matches("keep-off", answer.changes[1].reason, 1, true)
  end)

  it("does not blame the edit for what was due", function()
    local ban = '{ ban = "db", node = "n1" }'
    local answer = review(file(DB, ban), file(DB .. ', "web"', ban))
    assert.same({ 0, { changes = "start web", anyway = "move db" } }, { answer.status, answer.told })
  end)

  it("stops what is renamed, for good, and starts the new name", function()
    local answer = review(file(DB), file('"base"'))
    assert.same({ 1, { changes = "start base, stop db" } }, { answer.status, answer.told })
    assert.same({ { service = "db", promoted = false, returns = false } }, answer.outages)
  end)

  it("does not pass the removal of a node that runs something", function()
    local answer = review(file(DB), file('"db"', "", '"n2"'))
    assert.same({ 1, "abandoned", "n1" }, { answer.status, answer.troubles[1].kind, answer.troubles[1].id })
    assert.equal(0, review(file(DB), file('"db"', "", '"n1"')).status)
  end)

  it("does not pass an edit that keeps something from starting", function()
    local answer = review(file(DB .. ', "web"'), file(DB .. ', "web"', '{ ban = "web", rule = "#uname ne n9" }'))
    assert.same({ 1, "blocked", "web" }, { answer.status, answer.troubles[1].kind, answer.troubles[1].id })
  end)

  it("does not pass an edit that stalls", function()
    local loop = '{ order = "a", before = "b" }, { order = "b", before = "a" }'
    local answer = review(file(DB), file(DB .. ', "a", "b"', loop))
    assert.same({ 1, "stalled" }, { answer.status, answer.troubles[1].kind })
  end)

  it("follows the edit into later transitions", function()
    local function cluster(port)
      local ip = ('{ id = "ip", running = "n1", params = { port = %d } }'):format(port)
      local db = '{ id = "db", promotable = true, instances = 1, promoted = "n1", promotion = { n1 = 10 } }'
      return file(ip .. ", " .. db, '{ order = "ip", before = "db-clone" }')
    end
    local answer = review("--release", "2.0.5", cluster(1), cluster(2))
    assert.same({ changes = "restart ip, restart db:0", later = "promote db:0" }, answer.told)
    assert.same({ true, true }, { answer.outages[3].promoted, answer.outages[3].returns })
  end)

  it("names a changed agent", function()
    local answer = review(
      file('{ id = "db", instances = 1, running = "n1" }'),
      file('{ id = "db", instances = 1, agent = "lsb:x" }')
    )
    assert.equal("the agent of db changed", answer.changes[1].reason)
  end)

  it("says what the edit leaves unmanaged", function()
    local answer = review(file(DB), file('{ id = "db", managed = false }'))
    assert.equal(0, answer.status)
    assert.matches("no longer manages db", answer.notes[#answer.notes])
  end)

  it("does not pass fencing that is turned on with no device", function()
    local text = 'return { options = { stonith_enabled = true }, nodes = { "n1", "n2" }, resources = { "db" } }'
    local answer = review(file(DB), files.write("fenced.lua", text))
    assert.equal(1, answer.status)
    assert.matches("there is no fence device", answer.troubles[1].reason, 1, true)
  end)

  it("does not pass a schema that the running release refuses", function()
    local changed =
      files.write("new.xml", clusters.cib({ schema = "pacemaker-4.0", nodes = { "n1" }, resources = { "db" } }))
    assert.equal(0, review("--release", "3.0.0", file(DB), changed).status)
    assert.equal("refused", review("--release", "2.1.5", file(DB), changed).troubles[1].kind)
  end)

  it("lets events happen to both sides, and those before --then before the edit", function()
    local running, changed = file(group("")), file(group("params = { port = 1 }"))
    assert.same({ anyway = "move db, move web" }, review("--standby", "n1", running, changed).told)
    local answer = review("--standby", "n1", "--then", running, changed)
    assert.same({ { changes = "restart db, restart web" }, { "n2" } }, { answer.told, answer.changes[1].to })
  end)

  it("refuses a running cluster without a status, and suspects a swap", function()
    for _, bare in ipairs({ file('"db"'), files.write("c.crm", "node n1\nprimitive db Dummy\n") }) do
      local run = command.run({ "review", bare, file(DB) })
      assert.equal(3, run.status)
      assert.matches("needs a status.*wrong way round", run.err)
    end
  end)

  it("suspects a swap if only the changed file fits the status", function()
    local answer = review(file(DB, '{ ban = "db", node = "n1" }'), file(DB))
    assert.same({ averted = "move db" }, answer.told)
    assert.matches("wrong way round", answer.notes[#answer.notes])
  end)

  it("asks cibadmin with --live", function()
    local folder = files.folder()
    local cib = files.write("cib.xml", command.output({ "convert", "--format=xml", file(DB) }))
    os.execute("chmod +x " .. files.quote(files.write("cibadmin", "#!/bin/sh\ncat " .. files.quote(cib), folder)))
    local run =
      command.run({ "review", "--live", file('"web"'), env = { "PATH=" .. folder .. ":" .. os.getenv("PATH") } })
    assert.matches("stop +db", run.out)
  end)

  it("works under simple, which forgets what is removed", function()
    local running = file(DB .. ', { id = "old", running = "n2" }', "", '"n1", "n2", { name = "n3", state = "offline" }')
    local changed =
      file('"db"', '{ ban = "db", node = "n1" }, { location = "db", node = "n3", score = 5 }', '"n1", "n2", "n3"')
    local answer = review("--profile", "simple", running, changed)
    assert.same(
      { 1, { changes = "stop old, move db" }, { "n2" } },
      { answer.status, answer.told, answer.changes[2].to }
    )
  end)
end)

describe("roost review, of what happens only later,", function()
  local POWER = '{ id = "power", agent = "stonith:fence_ipmilan", running = "n3" }'

  local function site(options, resources, constraints)
    local text = [[return { defaults = { stickiness = 10 }, nodes = { "n1", "n2", "n3" }, options = { %s },
      resources = { %s, %s }, constraints = { %s } }]]
    return files.write("site.lua", text:format(options, POWER, resources, constraints or ""))
  end

  local function crm(more)
    local text =
      "node n1\nnode n2\nnode n3\nprimitive power stonith:fence_ipmilan\nrsc_defaults resource-stickiness=10\n"
    return files.write("site.crm", text .. more .. "\n")
  end

  local PAUSED, BAN = "maintenance_mode = true", '{ ban = "db", node = "n1" }'

  it("shows what an edit in maintenance does once that ends", function()
    for told, changed in pairs({
      ["move db"] = site(PAUSED, DB, BAN),
      ["stop db"] = site(PAUSED, '{ id = "db", target_role = "Stopped" }'),
      ["restart db"] = site(PAUSED, '{ id = "db", params = { port = 1 } }'),
      ["start web, stop db"] = site(PAUSED, '"web"'),
    }) do
      for _, running in ipairs({ site(PAUSED, DB), site("", DB) }) do
        local answer = review(running, changed)
        assert.same({ 1, { postponed = told } }, { answer.status, answer.told })
        assert.equal("once maintenance ends", answer.postponed[1].when)
      end
    end
    local text = command.run({ "review", site(PAUSED, DB), site(PAUSED, DB, BAN) }).out
    assert.matches("Because of the edit, once maintenance ends\n  move +db.*\n1 to move later%. ", text)
  end)

  it("passes an edit that only begins or ends maintenance, or that starts something afterwards", function()
    assert.equal(0, review(site("", DB), site(PAUSED, DB)).status)
    assert.equal(0, review(site(PAUSED, DB), site("", DB)).status)
    assert.equal(0, review(site("", DB .. ', "web"'), site(PAUSED, DB .. ', "web"')).status)
    assert.equal(0, review(site(PAUSED, DB, BAN), site(PAUSED, DB, BAN)).status)
    local answer = review(site(PAUSED, DB), site(PAUSED, DB .. ', "web"'))
    assert.same({ 0, { postponed = "start web" } }, { answer.status, answer.told })
  end)

  it("does not pass what still cannot start after maintenance", function()
    local answer = review(site(PAUSED, DB), site(PAUSED, DB .. ', "web"', '{ ban = "web", rule = "#uname ne n9" }'))
    assert.same(
      { 1, "web", "once maintenance ends" },
      { answer.status, answer.troubles[1].id, answer.troubles[1].when }
    )
  end)

  it("treats alike a resource that is not managed, and a node or a resource in maintenance", function()
    for _, profile in ipairs({ "pacemaker", "simple" }) do
      local function told(running, changed, ...)
        local answer = review("--profile", profile, running, changed, ...)
        return { answer.status, answer.told }
      end
      local moved = { 1, { postponed = "move db" } }
      for _, setting in ipairs({ "managed = false", "meta = { maintenance = true }" }) do
        local db = ('{ id = "db", running = "n1", %s }'):format(setting)
        assert.same(moved, told(file(db), file(db, BAN)))
        assert.same({ 0, {} }, told(file(DB), file(db)))
      end
      local nodes = '{ name = "n1", maintenance = true }, "n2"'
      assert.same(moved, told(file(DB, "", nodes), file(DB, BAN, nodes)))
      assert.same(moved, told(file(DB), file(DB, BAN), "--maintenance", "n1"))
      assert.same({ 0, {} }, told(file(DB), file(DB, "", nodes)))
    end
  end)

  it("sees what happens if the cluster's maintenance ends and another lasts", function()
    local resources = DB .. ', { id = "disk", managed = false }'
    local answer = review(site(PAUSED, resources), site(PAUSED, resources, '{ colocate = "db", with = "disk" }'))
    local stop = answer.postponed[#answer.postponed]
    assert.same(
      { 1, "stop", "db", "once only the cluster's maintenance ends" },
      { answer.status, stop.change, stop.id, stop.when }
    )
    assert.equal(0, review(site(PAUSED, resources), site(PAUSED, resources .. ', "web"')).status)
    assert.equal(0, review(site("", resources), site(PAUSED, resources)).status)
  end)

  it("sees what happens if only the nodes' maintenance ends, or only the resources'", function()
    local function last(...)
      local answer = review(...)
      local change = answer.postponed[#answer.postponed]
      return { change.change, change.id, change.when }
    end
    local resources, nodes = DB .. ', { id = "disk", managed = false }', '{ name = "n1", maintenance = true }, "n2"'
    assert.same(
      { "stop", "db", "once maintenance ends, but not that of resources" },
      last(file(resources, "", nodes), file(resources, '{ colocate = "db", with = "disk" }', nodes))
    )
    resources, nodes = '{ id = "db", running = "n1", managed = false }', '"n1", { name = "n2", maintenance = true }'
    assert.same(
      { "stop", "db", "once maintenance ends, but not that of nodes" },
      last(file(resources, "", nodes), file(resources, BAN, nodes))
    )
  end)

  it("sees what happens if one node alone leaves maintenance", function()
    local nodes = '{ name = "n1", maintenance = true }, { name = "n2", maintenance = true }'
    local answer = review(file(DB, "", nodes), file(DB, BAN, nodes))
    assert.same(
      { "move db, stop db", "once node n1 alone leaves maintenance" },
      { answer.told.postponed, answer.postponed[2].when }
    )
    assert.equal(0, review(file(DB), file(DB, "", nodes)).status)
  end)

  it("sees what happens if one resource alone leaves maintenance", function()
    local resources = '{ id = "db", running = "n1", managed = false }, { id = "disk", managed = false }'
    local both = '{ location = "disk", node = "n1", score = 5 }'
    for _, profile in ipairs({ "pacemaker", "simple" }) do
      local tied = file(resources, both .. ', { colocate = "db", with = "disk" }')
      local answer = review("--profile", profile, file(resources, both), tied)
      local stop = answer.postponed[#answer.postponed]
      assert.same(
        { 1, "stop", "db", "once resource db alone leaves maintenance" },
        { answer.status, stop.change, stop.id, stop.when }
      )
    end
  end)

  describe("when a timeout runs out,", function()
    local CIB = [[<cib validate-with="pacemaker-3.9" epoch="1" num_updates="0" admin_epoch="0"
      have-quorum="1" execution-date="1900000000"><configuration>
      <crm_config><cluster_property_set id="o">%s</cluster_property_set></crm_config>
      <nodes><node id="1" uname="n1"/><node id="2" uname="n2"/><node id="3" uname="n3"/></nodes>
      <resources><primitive id="power" class="stonith" type="fence_ipmilan"/>
        <primitive id="db" class="ocf" provider="pacemaker" type="Dummy"/></resources><constraints/></configuration>
      <status><node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member"/>
        <node_state id="2" uname="n2" in_ccm="true" crmd="online" join="member" expected="member"/>
        <node_state id="3" uname="n3" join="down" expected="down" %s</node_state></status></cib>]]

    local function cib(third, options)
      local nvpairs = options:gsub("(%S+)=(%S+)", '<nvpair id="%1" name="%1" value="%2"/>')
      return files.write("timed.xml", CIB:format(nvpairs, third))
    end

    it("fails an edit that has a pending node fenced", function()
      local joining = 'in_ccm="1899999990" crmd="0"><lrm id="3"/>'
      local patient, strict = cib(joining, ""), cib(joining, "node-pending-timeout=1h")
      local answer = review(patient, strict)
      assert.same({ 1, "fence", "n3" }, { answer.status, answer.postponed[1].change, answer.postponed[1].id })
      assert.matches("when n3 has been pending for too long$", answer.postponed[1].when)
      assert.equal(0, review(strict, strict).status)
    end)

    it("fails an edit that keeps a resource waiting for its node", function()
      local locked = [[in_ccm="false" crmd="offline"><lrm id="3"><lrm_resources>
        <lrm_resource id="db" class="ocf" provider="pacemaker" type="Dummy" shutdown-lock="1899999990"/>
        </lrm_resources></lrm>]]
      local limited, endless =
        cib(locked, "shutdown-lock=true shutdown-lock-limit=1h"), cib(locked, "shutdown-lock=true")
      local answer = review(limited, endless)
      assert.same({ 1, "blocked", "db" }, { answer.status, answer.troubles[1].kind, answer.troubles[1].id })
      assert.matches("when the shutdown lock of db ends$", answer.troubles[1].when)
      answer = review(endless, limited)
      assert.same({ 0, "start db" }, { answer.status, answer.told.postponed })
    end)
  end)

  describe("when a failure expires,", function()
    local FLED = 'running = "n2", fail_count = { n1 = 2 }, last_failure = { n1 = "2030-03-04 09:00:00Z" }'
    local TIMEOUT = ', failure_timeout = "1h"'

    local function failed(db, more, score)
      local text = [[return { now = "2030-03-04 09:10:00Z", nodes = { "n1", "n2" },
        defaults = { stickiness = 10, migration_threshold = 2 },
        resources = { { group = "g", { id = "db", %s }, %s } },
        constraints = { { location = "g", node = "n1", score = %d } } }]]
      return files.write("failed.lua", text:format(db, more or "", score or 500))
    end

    it("fails the failback that a new timeout or a new preference brings", function()
      for _, running in ipairs({ failed(FLED), failed(FLED .. TIMEOUT, "", 1) }) do
        local answer = review(running, failed(TIMEOUT:sub(2)))
        assert.same({ 1, { postponed = "move db" } }, { answer.status, answer.told })
        assert.matches("^at 2030%-03%-0. ..:..:01, when a failure of db expires$", answer.postponed[1].when)
      end
      assert.equal(0, review("--set-datetime", "2030-03-04 09:20:00Z", failed(FLED), failed(FLED .. TIMEOUT)).status)
    end)

    it("passes a failback that is due anyway, also for a new member, and a timeout that moves nothing", function()
      local due = failed(FLED .. TIMEOUT)
      assert.equal(0, review(due, due).status)
      assert.equal(0, review(due, failed(FLED)).status)
      assert.same({ changes = "start web" }, review(due, failed(FLED .. TIMEOUT, '"web"')).told)
      assert.equal(0, review(failed(FLED, "", 1), failed(FLED .. TIMEOUT, "", 1)).status)
    end)

    it("goes on from the recovery that is due now", function()
      local db = 'running = "n1", failed = { node = "n1", time = "2030-03-04 09:09:00Z" }'
      local answer = review(failed(db), failed(TIMEOUT:sub(2)))
      assert.same({ 0, { anyway = "recover db" } }, { answer.status, answer.told })
    end)

    it("fails an edit that keeps down what would have come back", function()
      local db = 'stopped = "n1", fail_count = { n1 = 2, n2 = 2 }, last_failure = { n1 = "2030-03-04 09:00:00Z" }'
      local answer = review(failed(db .. TIMEOUT), failed(db))
      assert.same({ 1, "blocked", "db" }, { answer.status, answer.troubles[1].kind, answer.troubles[1].id })
    end)
  end)

  it("passes what is new and only shares in a planned stop", function()
    local function stop(id, year)
      return ('{ ban = "%s", rule = { after = "%d-01-01" } }, '):format(id, year)
    end
    local shop, planned = '{ group = "g", %s, %s }', stop("g", 2090)
    local running = site("", shop:format(DB, ""), planned)
    local appended = review(running, site("", shop:format(DB, '"web", "mail"'), planned))
    assert.same({ 0, { changes = "start web, start mail" } }, { appended.status, appended.told })

    local beside = shop:format(DB, "") .. ', "web"'
    assert.equal(0, review(running, site("", beside, planned .. '{ colocate = "web", with = "g" }')).status)
    assert.equal(0, review(running, site("", beside, planned .. '{ order = "g", before = "web" }')).status)
    local own = review(running, site("", beside, planned .. stop("web", 2091)))
    assert.same({ 1, "stop web" }, { own.status, own.told.postponed })
    local alongside = review(running, site("", beside, planned .. stop("web", 2090)))
    assert.same({ 1, "stop web" }, { alongside.status, alongside.told.postponed })
  end)

  it("passes a new instance of a clone that is to stop anyway", function()
    local function clone(instances)
      local text = '{ clone = "webs", { id = "web" }, instances = %d, running = { "n1" } }'
      return site("", text:format(instances), '{ ban = "webs", rule = { after = "2090-01-01" } }')
    end
    local answer = review(clone(1), clone(2))
    assert.same({ 0, { changes = "start web:1" } }, { answer.status, answer.told })
  end)

  it("passes what is new when all is to stop anyway", function()
    local halt = "primitive db ocf:pacemaker:Dummy op monitor interval=10s\n"
      .. "property late: rule date gt 2090-01-01 stop-all-resources=true\n"
    local running = files.write("running.xml", "")
    command.output({ "simulate", "-Q", "-S", "-x", crm(halt), "-O", running })
    assert.equal(0, review(running, crm(halt .. "primitive web ocf:pacemaker:Dummy op monitor interval=10s")).status)
  end)

  it("fails an edit that stops a service only at a later time", function()
    local later = file(DB, '{ ban = "db", rule = { after = "2090-01-01" } }')
    local answer = review(file(DB), later)
    assert.same({ 1, { postponed = "stop db" } }, { answer.status, answer.told })
    assert.matches("^at 2090%-01%-01", answer.postponed[1].when)
    assert.equal(0, review("--set-datetime", "2030-01-01", file(DB), later).status)
    assert.equal(0, review(later, later).status)
    assert.equal(0, review(later, file(DB)).status)
  end)

  it("fails at a later time all that it would fail now", function()
    local running, db = site("", DB), "primitive db ocf:pacemaker:Dummy op monitor interval=10s\n"
    local ban = db .. "location l db rule -inf: #uname eq %s and date gt 2090-01-01"
    assert.same({ postponed = "move db" }, review(running, crm(ban:format("n1"))).told)
    assert.equal(0, review(running, crm(ban:format("n2"))).status)

    local edited = review(running, crm((db:gsub("op", "params rule date gt 2090-01-01 port=1 op"))))
    assert.same({ 1, { postponed = "restart db" } }, { edited.status, edited.told })

    local unfenced = review(running, crm(db .. "property late: rule date gt 2090-01-01 stonith-enabled=false"))
    assert.equal(1, unfenced.status)
    assert.matches("^At 2090.*, the edit switches off fencing", unfenced.notes[#unfenced.notes])

    local rule = "property late: rule date gt 2090-01-01 have-watchdog=false stonith-watchdog-timeout=5"
    local flawed = review(running, crm(db .. rule))
    assert.same({ 1, "timeout-without-watchdog" }, { flawed.status, flawed.findings[1].check })
    assert.matches("^at 2090", flawed.findings[1].when)
  end)

  it("sees what needs both a later time and the end of maintenance", function()
    local answer = review(site(PAUSED, DB), site(PAUSED, DB, '{ ban = "db", rule = { after = "2090-01-01" } }'))
    assert.matches("^at 2090.*, once maintenance ends$", answer.postponed[1].when)
  end)

  it("tells only once what happens now", function()
    local dated = '{ location = "db", score = 1, rule = { after = "2090-01-01" } }'
    assert.same({ changes = "move db" }, review(file(DB), file(DB, BAN .. ", " .. dated)).told)
  end)
end)

describe("roost review, of safeguards,", function()
  local SITE = [[
node n1
node n2
node n3
primitive power stonith:fence_ipmilan params pcmk_host_list="n1 n2 n3"
primitive db Dummy op monitor interval=10s
property have-watchdog=false
]]

  local running = files.write("running.xml", "")
  setup(function()
    command.output({ "simulate", "-Q", "-S", "-x", files.write("site.crm", SITE), "-O", running })
  end)

  local function edited(text)
    return review(running, files.write("changed.crm", text))
  end

  it("does not pass an edit after which a node cannot be fenced", function()
    local kdump = "primitive dump stonith:fence_kdump\nfencing_topology n2: dump"
    local answer = edited(SITE .. kdump .. "\n")
    assert.equal(1, answer.status)
    assert.matches("The edit leaves no way to fence n2: ", table.concat(answer.notes), 1, true)
    assert.equal(0, edited(SITE .. kdump .. " power\n").status)
  end)

  it("tells of failures that the edit has the cluster ignore", function()
    local answer = edited(SITE .. "op_defaults on-fail=ignore\n")
    assert.equal(0, answer.status)
    assert.matches("leaves db without recovery.*on%-fail=ignore", table.concat(answer.notes))
    assert.not_matches("without recovery", table.concat(edited(SITE).notes))
  end)

  it("does not pass a watchdog's timeout while SBD is not running, whatever the edit claims", function()
    for _, claim in ipairs({ "have-watchdog=false", "have-watchdog=true", "" }) do
      local answer = edited((SITE:gsub("have%-watchdog=false", claim .. " stonith-watchdog-timeout=10s")))
      assert.same({ 1, "timeout-without-watchdog" }, { answer.status, answer.findings[1].check })
    end
  end)
end)

describe("roost review, across formats,", function()
  for seed = 1, 3 do
    it("finds no edit between two forms of the cluster of seed " .. seed, function()
      local site = sites.sound(Dice(seed))
      local xml = files.write("running.xml", "")
      local started = files.write("site.crm", sites.crm(site))
      command.output({ "simulate", "-Q", "-S", "-x", started, "--then", "--then", "--then", "--then", "-O", xml })
      local lua = files.write("running.lua", command.output({ "convert", xml }))
      local forms = {
        xml,
        lua,
        started,
        files.write("site.pcs", sites.pcs(site)),
        clusters.file(sites.description(site)),
      }
      for _, running in ipairs({ xml, lua, clusters.file(sites.running(site)) }) do
        for _, changed in ipairs(forms) do
          local answer = review(running, changed)
          assert.same({ 0, {}, {} }, { answer.status, answer.changes, answer.findings }, running .. " " .. changed)
        end
      end
    end)
  end

  it("takes a description's resource as monitored, and a CIB's only if it says so", function()
    local described, unwatched = file(DB), file('{ id = "db", running = "n1", monitor = false }')
    local function as_cib(path)
      return files.write("cib.xml", command.output({ "convert", "--to", "xml", path }))
    end
    for _, running in ipairs({ described, as_cib(described) }) do
      assert.same({}, review(running, described).findings)
      assert.equal("no-monitor", review(running, unwatched).findings[1].check)
      assert.equal("no-monitor", review(running, as_cib(unwatched)).findings[1].check)
    end
    assert.same({}, review(unwatched, unwatched).findings)
  end)

  it("holds a changed CIB against its schema, also if a description is running", function()
    local misspelt = command.output({ "convert", "--to", "xml", file(DB) }):gsub("<primitive", '%0 colour="red"')
    assert.equal("refused", review(file(DB), files.write("changed.xml", misspelt)).troubles[1].kind)
  end)
end)

describe("roost review, of a second name for a service,", function()
  local function address(id, more, params)
    local text = '{ id = "%s", agent = "ocf:heartbeat:IPaddr2", params = { %s }, %s }'
    return text:format(id, params or 'ip = "192.0.2.1"', more or "")
  end

  local function shared(answer)
    local found = {}
    for _, trouble in ipairs(answer.troubles) do
      if trouble.kind == "shared" then
        table.insert(found, trouble.id)
      end
    end
    return found
  end

  local running = file(address("ip", 'running = "n1"'))

  it("says that the stop of the old name can take the service from the new", function()
    local answer = review(running, file(address("vip")))
    assert.same({ { changes = "start vip, stop ip" }, { "vip" } }, { answer.told, shared(answer) })
    assert.matches("probe on n1 can find the service that runs there as ip", answer.troubles[1].reason)
    assert.not_matches("192.0.2.1", answer.troubles[1].reason, 1, true)
  end)

  it("goes by the parameter that names the service", function()
    assert.same({ "vip" }, shared(review(running, file(address("vip", "", 'ip = "192.0.2.1", nic = "eth1"')))))
    assert.same({}, shared(review(running, file(address("vip", "", 'ip = "192.0.2.2"')))))
  end)

  it("goes by all parameters of an agent that it does not know, and by none of a unit", function()
    local function renamed(agent, params)
      local text = '{ id = "%s", agent = "%s", running = "n1", params = { %s } }'
      local old = text:format("old", agent, 'port = 1, password = "secret"')
      return shared(review(file(old), file(text:format("new", agent, params))))
    end
    assert.same({ "new" }, renamed("ocf:acme:shop", 'port = 1, password = "secret"'))
    assert.same({ "new" }, renamed("ocf:acme:shop", 'port = 1, password = "****"'))
    assert.same({}, renamed("ocf:acme:shop", 'port = 2, password = "secret"'))
    assert.same({ "new" }, renamed("systemd:shop", ""))
    assert.same({}, renamed("ocf:heartbeat:Dummy", 'port = 1, password = "secret"'))
  end)

  it("does not pass a disabled copy, whose stop takes the original's service", function()
    local answer = review(running, file(address("ip") .. ", " .. address("vip", 'target_role = "Stopped"')))
    assert.same({ 1, { changes = "stop vip" }, { "vip" } }, { answer.status, answer.told, shared(answer) })
  end)

  it("finds nothing where the new name is not probed", function()
    local unprobed = '{ ban = "vip", node = "n1", discovery = "never" }'
    local answer = review(running, file(address("ip") .. ", " .. address("vip"), unprobed))
    assert.same({ 0, { changes = "start vip" } }, { answer.status, answer.told })
  end)

  it("passes a renaming that leaves the service running, in its role", function()
    local function site(id)
      local text = [[return { nodes = { "n1", "n2" }, options = { stop_orphan_resources = false }, resources = {
        { id = "%s", agent = "ocf:acme:db", promotable = true, promoted = "n2", running = "n1",
          promotion = { n1 = 5, n2 = 10 } } } }]]
      return text:format(id)
    end
    local changed = site("base"):gsub("promotion = %b{}", "")
    local answer = review(files.write("running.lua", site("db")), files.write("changed.lua", changed))
    assert.same({ 0, {} }, { answer.status, answer.told })
    assert.matches("A stop of either takes it from both", table.concat(answer.notes))
  end)
end)

describe("roost review, of shell text,", function()
  local NODES = '{ name = "n1", id = "1", attributes = { site = "a" } }, { name = "n2", id = "2" }'
  local running = file(
    '{ id = "db", running = "n1", params = { password = "secret", port = 1 } }',
    '{ id = "at-a", ban = "db", rule = "site ne a" }',
    NODES
  )

  local function crm(parameters)
    local lines = {
      "node n1 attributes site=a",
      "node n2",
      "primitive db ocf:pacemaker:Dummy params " .. parameters,
      "property stonith-enabled=false",
    }
    return files.write("changed.crm", table.concat(lines, "\n") .. "\n")
  end

  it("shows no restart for a masked password, and says that it was not compared", function()
    local answer = review(running, crm('password="******" port=1'))
    assert.same({ 0, {} }, { answer.status, answer.told })
    assert.same({ { id = "db", parameter = "password" } }, answer.uncompared)
  end)

  it("sees a change beside a masked password, and a new password", function()
    assert.same({ "port" }, review(running, crm('password="******" port=2')).changes[1].parameters)
    assert.same({ "password" }, review(running, crm("password=other port=1")).changes[1].parameters)
  end)

  it("sees such a change if the running CIB is masked too", function()
    local xml = command.output({ "convert", "--format=xml", running })
    local masked = files.write("masked.xml", (xml:gsub('"secret"', '"****"')))
    assert.same({}, review(masked, crm('password="******" port=1')).told)
    assert.same({ changes = "restart db" }, review(masked, crm('password="******" port=2')).told)
    assert.same({}, review(masked, crm("password=secret port=1")).told)
  end)

  it("says that a masked password was not compared, if the history fits neither side", function()
    local xml = command.output({ "convert", "--format=xml", running }):gsub('"secret"', '"****"')
    local fitting = files.write("masked.xml", xml)
    assert.same({}, review(fitting, crm("password=secret port=1")).uncompared)
    local other_digest = 'op-secure-params=" password " op-secure-digest="0" %0'
    local edited = files.write("masked.xml", (xml:gsub("op%-digest=", other_digest)))
    local answer = review(edited, crm("password=other port=1"))
    assert.same({ { id = "db", parameter = "password" } }, answer.uncompared)
  end)

  it("borrows the node attributes that pcs leaves out, and says so", function()
    local pcs = table.concat({
      "Cluster Name: c",
      "Pacemaker Nodes:",
      " n1 n2",
      "Resources:",
      " Resource: db (class=ocf provider=pacemaker type=Dummy)",
      "  Attributes: password=secret port=1",
      "Location Constraints:",
      "  Resource: db",
      "    Constraint: at-a",
      "      Rule: score=-INFINITY (id:at-a-rule)",
      "        Expression: site ne a (id:at-a-rule-expr)",
      "Cluster Properties:",
      " stonith-enabled: false",
    }, "\n")
    local answer = review(running, files.write("changed.pcs", pcs .. "\n"))
    assert.same({ 0, {} }, { answer.status, answer.told })
    assert.matches("the nodes' ids and the nodes' attributes", answer.notes[1], 1, true)
  end)

  it("says that pcs cannot show standby, though the running cluster has no attributes to lend", function()
    local pcs = "Cluster Name: c\nPacemaker Nodes:\n n1 n2\nResources:\n"
      .. " Resource: db (class=ocf provider=pacemaker type=Dummy)\n  Operations: monitor interval=10s (m)\n"
      .. "Cluster Properties:\n stonith-enabled: false\n"
    local function text_for(changed)
      return command.output({ "review", file(DB), files.write("changed.pcs", changed) })
    end
    assert.matches("Standby and the other attributes of nodes could not be compared", text_for(pcs))
    assert.matches("moves nothing, unless standby or another node attribute has changed%.\n$", text_for(pcs))
    assert.matches("moves nothing%.\n$", text_for(pcs .. "Node Attributes:\n n2: site=b\n"))
    assert.matches("Standby and", command.output({ "diff", file(DB), files.write("changed.pcs", pcs) }))
  end)
end)
