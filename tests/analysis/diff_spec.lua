local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")

local function file(name, resources, constraints)
  local text = 'return { nodes = { "n1", "n2", "n3" }, resources = { %s }, constraints = { %s } }'
  return files.write(name .. ".lua", text:format(resources, constraints or ""))
end

local DB = '{ id = "db", running = "n1", stickiness = 10 }'

describe("roost diff", function()
  it("shows what moves, and the scores behind it", function()
    local run = command.run({ "diff", file("a", DB), file("b", DB, '{ location = "db", node = "n2", score = 50 }') })
    assert.equal(1, run.status)
    assert.matches("\ndb: n1 -> n2\n  score on n1: 10 on both sides\n  score on n2: 0 -> 50\n", run.out, 1, true)
  end)

  it("exits with 0 if only scores differ", function()
    local run = command.run({ "diff", file("a", DB), file("b", DB, '{ location = "db", node = "n2", score = 5 }') })
    assert.equal(0, run.status)
  end)

  it("compares two releases", function()
    local path = file("a", '{ id = "db", running = "n1", stickiness = -10 }')
    local run = command.run({ "diff", "--release", "2.0.5", "--to-release", "3.0.0", "--format", "json", path })
    assert.matches('"from":[{"node":"n2","role":"Started"}]', run.out, 1, true)
    assert.matches('"to":[{"node":"n1","role":"Started"}]', run.out, 1, true)
  end)

  it("refuses to compare a release with itself", function()
    local unnamed = command.run({ "diff", "--to-release", "3.0.0", file("a", DB) })
    assert.equal(2, unnamed.status)
    assert.matches("say with --release", unnamed.err, 1, true)
    local alike = command.run({ "diff", "--release", "2.1.8", "--to-release", "2.1.10", file("a", DB) })
    assert.equal(2, alike.status)
    assert.matches("cannot tell how 2.1.8 and 2.1.10 differ", alike.err, 1, true)
  end)

  it("does not pass an upgrade to a release that refuses the schema", function()
    local path = files.write("old.lua", 'return { schema = "pacemaker-1.1", release = "2.0.5", nodes = { "n1" } }')
    assert.equal(0, command.run({ "diff", "--to-release", "2.1.5", path }).status)
    local run = command.run({ "diff", "--to-release", "3.0.0", path })
    assert.equal(1, run.status)
    assert.matches("\n%+ Pacemaker 3.0.0 refuses this CIB: .*cibadmin %-%-upgrade", run.out)
  end)

  it("is not alone in that: a refused schema fails sweep and check too", function()
    local text = 'return { schema = "pacemaker-1.1", nodes = { "n1", "n2" }, resources = { "db" } }'
    local path, expectations = files.write("old.lua", text), files.write("e.lua", 'return { { runs = "db" } }')
    for release, status in pairs({ ["2.1.5"] = 0, ["3.0.0"] = 1 }) do
      assert.equal(status, command.run({ "sweep", "--only", "resources", "--release", release, path }).status)
      assert.equal(status, command.run({ "check", "--release", release, expectations, path }).status)
    end
  end)

  it("shows what restarts on one side only", function()
    local before = file("a", '{ group = "g", ' .. DB .. " }")
    local after = file("b", '{ group = "g", "disk", ' .. DB .. " }")
    local run = command.run({ "diff", before, after })
    assert.matches("\ndb: n1 on both sides\n  + db restarts on n1, after disk\n", run.out, 1, true)
    assert.equal(0, command.run({ "diff", after, after }).status)
  end)

  it("shows what a policy changes", function()
    local policy = 'return { name = "n3", score = function(plan, _, scores) scores:add(plan:node("n3"), 99) end }'
    assert.matches(
      "db: n1 -> n3",
      command.run({ "diff", "--policy", files.write("p.lua", policy), file("a", DB) }).out,
      1,
      true
    )
  end)

  it("shows what events change, if nothing else differs", function()
    local run = command.run({ "diff", "--disable", "db", file("a", DB) })
    assert.matches("db: n1 %-> stopped\n.*target%-role", run.out)
  end)

  it("shows the failures that the sides survive differently", function()
    local safe, pinned = file("a", DB), file("b", DB, '{ ban = "db", rule = "#uname ne n1" }')
    assert.equal(0, command.run({ "diff", safe, pinned }).status)
    local run = command.run({ "diff", "--sweep", safe, pinned })
    assert.equal(1, run.status)
    assert.matches("Failure of node n1:\n  - nothing is lost\n  + db: stopped", run.out, 1, true)
  end)

  it("names a resource that only one side has", function()
    assert.matches(
      "ip: not configured -> n2",
      command.run({ "diff", file("a", DB), file("b", DB .. ', "ip"') }).out,
      1,
      true
    )
  end)

  it("refuses to compare a file with nothing", function()
    assert.equal(2, command.run({ "diff", file("a", DB) }).status)
  end)
end)

describe("the differences between plans", function()
  it("leave out the numbers of instances", function()
    local function site(nodes)
      return clusters.file({ nodes = nodes, resources = { { id = "web", instances = 2, running = nodes } } })
    end
    local from, to = site({ "n1", "n2" }), site({ "n2", "n1" })
    assert.not_same(roost.read(from):plan():nodes_of("web:0"), roost.read(to):plan():nodes_of("web:0"))
    assert.same({}, command.json({ "diff", from, to }).resources)
  end)
end)

describe("roost diff at rest", function()
  local STACK = [[
node 1: n1
node 2: n2
primitive store ocf:linbit:drbd
primitive app Dummy
ms stores store
colocation beside inf: app stores:Master
order later Mandatory: stores:promote app:start
property stonith-enabled=false
]]

  it("sees what waits for a promotion in files without a status", function()
    local plain = files.write("plain.crm", STACK)
    local banned = files.write("banned.crm", STACK .. "location a app -inf: n1\nlocation b app -inf: n2\n")
    local run = command.run({ "diff", plain, banned })
    assert.equal(1, run.status)
    assert.matches("app: n1 -> stopped", run.out, 1, true)
    assert.equal(0, command.run({ "diff", plain, plain }).status)
  end)

  it("exits with 1 if only one side loses quorum", function()
    local run = command.run({ "diff", "--node-fail", "n2", "--node-fail", "n3", file("a", "") })
    assert.equal(1, run.status)
    assert.matches("+ No quorum", run.out, 1, true)
  end)

  it("sees an edit beside a masked value, and says what the mask may hide", function()
    local described = file("a", '{ id = "db", running = "n1", params = { key = "secret", port = "p1" } }')
    local text = command.output({ "convert", "--to", "xml", described }):gsub('"secret"', '"****"')
    local masked = files.write("masked.xml", text)
    local same = command.run({ "diff", masked, masked })
    assert.equal(0, same.status)
    assert.matches("Masked values may hide a restart of db.", same.out, 1, true)
    assert.matches("masked values hide", command.run({ "timeline", masked }).err, 1, true)

    local edited = command.run({ "diff", masked, files.write("edited.xml", (text:gsub('"p1"', '"p2"'))) })
    assert.equal(1, edited.status)
    assert.matches("+ db restarts on n1, as its parameter port differs", edited.out, 1, true)
  end)
end)

describe("roost diff earns its pass:", function()
  local SITE = "node 1: n1\nnode 2: n2\nprimitive app Dummy\nprimitive power stonith:fence_ipmilan\n"
  local STORE = "primitive store ocf:linbit:drbd\nms stores store\n"

  local function site(more)
    return files.write("site.crm", SITE .. (more or ""))
  end

  it("it cannot compare what hangs on an attribute that the files do not show", function()
    local dmz, lan = site("location l app rule -inf: zone eq dmz\n"), site("location l app rule -inf: zone eq lan\n")
    local run = command.run({ "diff", dmz, lan })
    assert.equal(1, run.status)
    assert.matches("Could not be compared:\n  app: location l reads the node attribute zone", run.out)
    assert.equal("to", command.json({ "diff", site(), lan }).untested[1].side)
    assert.equal(0, command.run({ "diff", "--attribute", "n1:zone=x", "--attribute", "n2:zone=x", dmz, lan }).status)
  end)

  it("it cannot compare a preference for an unseen attribute, unless both sides have it", function()
    local function liking(id, zone)
      return site(("location %s app rule 100: zone eq %s\n"):format(id, zone))
    end
    assert.equal("to", command.json({ "diff", site(), liking("l", "dmz") }).untested[1].side)
    assert.equal("from", command.json({ "diff", liking("l", "dmz"), site() }).untested[1].side)
    assert.equal(1, command.run({ "diff", liking("l", "dmz"), liking("l", "lan") }).status)
    assert.equal(0, command.run({ "diff", liking("l", "dmz"), liking("renamed", "dmz") }).status)
  end)

  it("it sees a difference that equal promotion scores would hide", function()
    local plain, banned = site(STORE), site(STORE .. "location p stores rule role=Master -inf: #uname eq n2\n")
    local run = command.run({ "diff", plain, banned })
    assert.equal(1, run.status)
    assert.matches("If the agent of store prefers n2 for promotion:\nstore: ", run.out)
  end)

  it("it finds the one clone among many for which that is so", function()
    local many = ""
    for number = 1, 13 do
      many = many .. STORE:gsub("stores?", "%0" .. number)
    end
    local banned = site(many .. "location p stores7 rule role=Master -inf: #uname eq n2\n")
    assert.equal("the agent of store7 prefers n2 for promotion", command.json({ "diff", site(many), banned }).condition)
    assert.equal(0, command.run({ "diff", banned, banned }).status)
  end)

  it("it sees a difference that a rule on dates will make", function()
    local later = site("location l app rule -inf: date gt 2090-01-01\n")
    local answer = command.json({ "diff", site(), later })
    assert.same({ false, "app" }, { answer.passes, answer.resources[1].resource })
    assert.matches("^the time is 20[89]", answer.condition)
    assert.equal(0, command.run({ "diff", "--set-datetime", "2030-01-01", site(), later }).status)
  end)

  it("it prints what a pass assumes", function()
    local run = command.run({ "diff", site(STORE), site(STORE) })
    assert.equal(0, run.status)
    assert.matches("a promotion score is set for store", run.out)
  end)

  it("it names the side that lacks fencing or quorum", function()
    for _, option in ipairs({ "stonith-enabled=false", "startup-fencing=false", "no-quorum-policy=ignore" }) do
      local weak = site("property " .. option .. "\n")
      local answer = command.json({ "diff", site(), weak })
      assert.same({ false, "to" }, { answer.passes, answer.weakenings[1].side })
      assert.matches("\n%- This side ", command.run({ "diff", weak, site() }).out)
      assert.equal(1, command.run({ "diff", "--option", option, site() }).status)
      assert.equal(0, command.run({ "diff", weak, weak }).status)
    end
  end)

  it("it names the side on which a node cannot be fenced", function()
    local weak = site("location l power -inf: n1\nlocation m power 10: n2\n")
    local answer = command.json({ "diff", site("location m power 10: n2\n"), weak })
    assert.same({ false, {}, "to" }, { answer.passes, answer.resources, answer.weakenings[1].side })
    assert.matches("no way to fence n2", answer.weakenings[1].reason)
    assert.equal(0, command.run({ "diff", weak, weak }).status)
  end)

  it("it sees fencing that is off only at a later time", function()
    local answer = command.json({ "diff", site(), site("property p: rule date gt 2090-01-01 stonith-enabled=false\n") })
    assert.same({ false, "to" }, { answer.passes, answer.weakenings[1].side })
    assert.matches("^the time is 20[89]", answer.condition)
  end)

  it("it sees a difference that maintenance holds back", function()
    local paused = "property maintenance-mode=true\n"
    local answer = command.json({ "diff", site(paused), site(paused .. "location l app -inf: n1\n") })
    assert.same({ false, "maintenance ends" }, { answer.passes, answer.condition })
    assert.equal(0, command.run({ "diff", site(paused), site(paused) }).status)
  end)

  it("it sees that a failure will lose more once maintenance ends", function()
    local function paused(constraints)
      local text = [[return { nodes = { "n1", "n2", "n3" }, options = { maintenance_mode = true },
        resources = { { id = "power", agent = "stonith:fence_ipmilan", running = "n3", stickiness = 10 }, %s },
        constraints = { %s } }]]
      return files.write("paused.lua", text:format(DB, constraints))
    end
    local free, pinned = paused(""), paused('{ ban = "db", node = "n2" }, { ban = "db", node = "n3" }')
    local answer = command.json({ "diff", "--sweep", free, pinned })
    local failure = answer.failures[1]
    assert.same({ false, "n1", "once maintenance ends" }, { answer.passes, failure.to.name, failure.when })
    assert.equal(0, command.run({ "diff", "--sweep", pinned, pinned }).status)
  end)

  it("it sees a difference that shows only while some maintenance lasts", function()
    local paused = "property maintenance-mode=true\nprimitive disk Dummy meta is-managed=false\n"
      .. "location a app inf: n1\nlocation d disk inf: n1\nlocation p power inf: n2\n"
    local answer = command.json({ "diff", site(paused), site(paused .. "colocation c inf: app disk\n") })
    assert.same({ false, "only the cluster's maintenance ends" }, { answer.passes, answer.condition })
  end)

  it("it sees a failback that only one side has when a failure expires", function()
    local function failed(timeout, score)
      local text = [[return { now = "2030-03-04 09:10:00Z", nodes = { "n1", "n2" },
        resources = { { id = "db", running = "n2", stickiness = 10, migration_threshold = 1, failure_timeout = %d,
          fail_count = { n1 = 1 }, last_failure = { n1 = "2030-03-04 09:00:00Z" } } },
        constraints = { { location = "db", node = "n1", score = %d } } }]]
      return files.write("failed.lua", text:format(timeout, score))
    end
    assert.matches("when a failure of db expires$", command.json({ "diff", failed(0, 50), failed(3600, 50) }).condition)
    assert.equal(0, command.run({ "diff", failed(0, 5), failed(3600, 5) }).status)
    assert.equal(0, command.run({ "diff", failed(3600, 50), failed(3600, 60) }).status)
  end)

  it("it counts a clone that is made globally unique as a restart, with a status or without", function()
    local clone = "primitive web ocf:pacemaker:Dummy\nclone webs web meta globally-unique=%s\n"
    local anonymous, unique = site(clone:format(false)), site(clone:format(true))
    assert.matches("+ web restarts on n1, as it is a globally", command.run({ "diff", anonymous, unique }).out, 1, true)
    assert.equal(0, command.run({ "diff", unique, anonymous }).status)
    local single, plain = site(clone:format("true clone-max=1")), site("primitive web ocf:pacemaker:Dummy\n")
    assert.matches("+ web restarts on", command.run({ "diff", single, plain }).out, 1, true)

    local running = files.write("running.xml", "")
    command.output({ "simulate", "-Q", "-S", "-x", anonymous, "-O", running })
    local text = files.read(running):gsub('(name="globally%-unique" value=)"false"', '%1"true"')
    local run = command.run({ "diff", running, files.write("unique.xml", text) })
    assert.matches("+ web restarts on n1, as another instance", run.out, 1, true)
  end)

  it("it counts a parameter of the start or the promotion as a restart, and not one of another operation", function()
    local function with(operation)
      return site(("primitive db ocf:pacemaker:Stateful %s\nms dbs db\n"):format(operation))
    end
    local function restarts(operation)
      local difference = command.json({ "diff", with(""), with(operation) }).resources[1]
      return difference and #difference.restarts or 0
    end
    assert.equal(1, restarts("op start interval=0 trace_ra=1"))
    assert.equal(1, restarts("op promote interval=0 trace_ra=1"))
    assert.equal(0, restarts("op stop interval=0 trace_ra=1"))
    assert.equal(0, restarts("op start interval=0 timeout=90"))
  end)

  it("it tells of failures that only one side ignores", function()
    local web = "primitive web Dummy op monitor interval=10s\n"
    local text = command.output({ "diff", site(web), site(web .. "op_defaults on-fail=ignore\n") })
    assert.matches("+ This side leaves web without recovery", text, 1, true)
  end)

  it("it counts another parameter or agent as a restart, without a status too", function()
    local function web(definition)
      return site("primitive web " .. definition .. "\n")
    end
    local first = web("apache params port=secret1 user=u")
    local run = command.run({ "diff", first, web("apache params port=secret2 user=u") })
    assert.equal(1, run.status)
    assert.matches("%+ web restarts on n%d, as its parameter port differs\n", run.out)
    assert.not_matches("secret", run.out)
    assert.matches("as its agent differs", command.run({ "diff", first, web("nginx params port=secret1 user=u") }).out)
    assert.equal(0, command.run({ "diff", first, web("apache params user=u port=secret1") }).status)

    local stopped = "apache params port=%d meta target-role=Stopped"
    assert.equal(0, command.run({ "diff", web(stopped:format(1)), web(stopped:format(2)) }).status)
    local masked = command.json({ "diff", first, web('apache params port="******" user=u') })
    assert.same({ true, { "web" } }, { masked.passes, masked.unverified })
  end)

  it("it sees that fencing without a device halts one side", function()
    local text = 'return { nodes = { "n1", "n2", "n3" }, options = { %s }, resources = { %s } }'
    local options = 'stonith_enabled = true, have_watchdog = true, stonith_watchdog_timeout = "10s"'
    local guarded = files.write("a.lua", text:format(options, DB))
    local run = command.run({ "diff", guarded, files.write("b.lua", text:format("stonith_enabled = true", DB)) })
    assert.equal(1, run.status)
    assert.matches("+ The cluster starts, stops and recovers nothing", run.out, 1, true)
  end)

  it("it refuses an attribute that neither file reads", function()
    local ruled = site("location l app rule -inf: colour eq blue\n")
    assert.equal(2, command.run({ "diff", "--attribute", "n1:colour=red", site(), site() }).status)
    assert.equal(0, command.run({ "diff", "--attribute", "n1:colour=red", ruled, site() }).status)
  end)
end)
