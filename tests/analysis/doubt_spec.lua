-- Clusters that look better, or worse, than they are.
local command = require("tests.support.command")
local files = require("tests.support.files")

local TWO = "node 1: a\nnode 2: b\n"
local THREE = TWO .. "node 3: c\n"
local APP = "primitive app Dummy op monitor interval=10\n"
local POWER = "primitive power stonith:fence_ipmilan\n"
local WATCHDOG = "property have-watchdog=true stonith-watchdog-timeout=10\n"
local EDGE = "primitive edge ocf:pacemaker:remote params reconnect_interval=60 op monitor interval=30\n"
local STORE = [[
primitive store ocf:linbit:drbd op monitor interval=11 role=Master op monitor interval=12 role=Slave
ms stores store
]]

local FAILED_POWER = [[
<node_state id="ID" uname="NAME" in_ccm="true" crmd="online" join="member" expected="member">
  <transient_attributes id="ID"><instance_attributes id="status-ID">
    <nvpair id="count-ID" name="fail-count-power#start_0" value="INFINITY"/>
  </instance_attributes></transient_attributes>
</node_state>
]]

local RUNS = '{ runs = "app", after = { splits = true } }'
local SINGLE = '{ single = "app", after = { splits = true } }'
local SURVIVES = "{ survives = true, after = { nodes = 1, resources = 1 } }"

local function site(text)
  return files.write("site.crm", text)
end

local function check(text, expectation)
  local answer = command.json({ "check", files.write("expect.lua", "return { " .. expectation .. " }"), site(text) })
  return answer.results[1], answer
end

local function verdict(text, expectation)
  return check(text, expectation).verdict
end

local function first_repair(text, expectation)
  return check(text, expectation).repairs[1].changes[1].text
end

local function sweep(text, ...)
  return command.run({ "sweep", site(text), ... })
end

local function corosync(nodes, quorum)
  local lines = { "quorum {", quorum, "}", "nodelist {" }
  for _, name in ipairs(nodes) do
    table.insert(lines, ("node {\nname: %s\n}"):format(name))
  end
  return files.write("corosync.conf", table.concat(lines, "\n") .. "\n}\n")
end

describe("a watchdog", function()
  it("fences the side that loses quorum", function()
    assert.equal("holds", verdict(THREE .. APP .. WATCHDOG, SINGLE))
  end)

  it("does not fence a side that keeps quorum, or ignores its loss", function()
    assert.equal("untested", verdict(TWO .. APP .. WATCHDOG, SINGLE))
    assert.equal("untested", verdict(TWO .. APP .. WATCHDOG, RUNS))
    assert.equal("broken", verdict(THREE .. APP .. WATCHDOG .. "property no-quorum-policy=ignore\n", SINGLE))
  end)

  it("does not pass a sweep with corosync's two_node", function()
    local run = sweep(TWO .. APP .. WATCHDOG, "--corosync", corosync({ "a", "b" }, "two_node: 1"))
    assert.equal(1, run.status)
    assert.matches("has only a watchdog", run.out)
  end)

  it("does not pass a sweep where two_node is assumed, but does with a quorum device", function()
    local run = sweep(TWO .. APP .. WATCHDOG)
    assert.equal(1, run.status)
    assert.matches("as is assumed of two nodes", run.out)
    assert.equal(0, sweep(TWO .. APP .. WATCHDOG, "--quorum-device", "1").status)
  end)
end)

describe("survives, like a sweep,", function()
  it("could not be tested if maintenance keeps everything from starting", function()
    local text = THREE .. APP .. POWER .. "property maintenance-mode=true\n"
    assert.matches("Could not be tested", sweep(text).out)
    assert.equal("untested", verdict(text, SURVIVES))
    assert.equal("broken", verdict(text, '{ runs = "app" }'))
  end)
end)

describe("an expectation", function()
  it("is broken by a failure that no monitor notices, also after a transition", function()
    local runs = '{ runs = "app", after = { events = { { standby = "a" }, "then", { fail = "app" } } } }'
    assert.equal("holds", verdict(THREE .. APP .. POWER, runs))
    assert.equal("broken", verdict(THREE .. "primitive app Dummy\n" .. POWER, runs))
  end)

  it("does not call a resource single on the word of one side", function()
    local text = THREE .. APP .. "location here app 9: a\nproperty stonith-enabled=false no-quorum-policy=ignore\n"
    assert.equal("broken", verdict(text, SINGLE))
    assert.equal("untested", verdict(text, '{ single = "app", after = { events = { { cut_off = "a" } } } }'))
  end)

  it("could not be tested if a member of a group never starts", function()
    local text = THREE .. APP .. POWER .. "primitive late Dummy %s\ngroup both app late\n"
    assert.equal("untested", verdict(text:format("meta is-managed=false"), '{ single = "both" }'))
    assert.equal("holds", verdict(text:format("meta target-role=Stopped"), '{ single = "both" }'))
  end)
end)

describe("a diff", function()
  it("does not pass a side that is stuck, though nothing ends up elsewhere", function()
    local text = THREE .. APP .. "primitive power stonith:fence_ipmilan params pcmk_host_list=%s\n"
    text = text .. "location app-here app 9: a\nlocation power-here power 9: a\n"
    local function diff(hosts)
      return command.run({ "diff", "--then", "--lose", "c", site(text:format(hosts)) })
    end
    assert.equal(0, diff("a,b,c").status)
    local stuck = diff("a,b")
    assert.equal(1, stuck.status)
    assert.matches("+ The cluster is stuck: no fence device covers c.", stuck.out, 1, true)
  end)
end)

describe("a split", function()
  it("can kill both of two nodes, unless a delay or a reservation lets only one through", function()
    assert.matches("fence each other at once", check(TWO .. APP .. POWER, RUNS).reason)
    assert.equal("holds", verdict(TWO .. APP .. POWER:gsub("\n", " params pcmk_delay_max=9\n"), RUNS))
    assert.equal("holds", verdict(TWO .. APP .. "primitive disk stonith:fence_scsi\n", RUNS))
  end)

  it("in which both die comes with the commands that show how each fences the other", function()
    local shown = {}
    for i, line in ipairs(check(TWO .. APP .. POWER, RUNS).counterexample.commands) do
      local words = {}
      for word in line:gsub("^roost ", ""):gmatch("%S+") do
        table.insert(words, word)
      end
      shown[i] = command.run(words).out:match("fence %a")
    end
    assert.same({ "fence a", "fence b" }, shown)
  end)

  it("leaves single in doubt if both sides want the same remote node", function()
    local rest = "location there app 50: edge\nproperty stonith-enabled=false no-quorum-policy=ignore\n"
    assert.equal("untested", verdict(THREE .. APP .. EDGE .. rest, SINGLE))
  end)

  it("is tested though the sides wait for quorum", function()
    local text = [[
node 1: a utilization cpu=2
node 2: b utilization cpu=2
node 3: c utilization cpu=2
node 4: d utilization cpu=2
primitive app Dummy utilization cpu=1
primitive vm VirtualDomain meta remote-node=inner utilization cpu=1
primitive other Dummy utilization cpu=1
property placement-strategy=balanced no-quorum-policy=freeze
]]
    assert.equal("holds", verdict(text .. POWER, SINGLE))
  end)
end)

describe("a fence device", function()
  local KDUMP = "primitive dump stonith:fence_kdump\n"
  local PING = "primitive gate stonith:fence_heuristics_ping\n"

  it("that cuts no power does not fence alone", function()
    assert.equal(1, sweep(THREE .. APP .. KDUMP).status)
    assert.equal(1, sweep(THREE .. APP .. PING).status)
  end)

  it("that cuts no power is harmless where it belongs in the levels", function()
    assert.equal(0, sweep(THREE .. APP .. KDUMP .. POWER .. "fencing_topology dump power\n").status)
    assert.equal(0, sweep(THREE .. APP .. PING .. POWER .. "fencing_topology gate,power\n").status)
    assert.equal(1, sweep(THREE .. APP .. KDUMP .. POWER .. "fencing_topology dump,power\n").status)
  end)

  it("of Linux-HA covers only the hosts in its own parameters", function()
    local function passes(device)
      return sweep(THREE .. APP .. "primitive power stonith:" .. device .. "\n").status == 0
    end
    assert.is_false(passes("external/ipmi params hostname=a"))
    assert.is_false(passes('external/libvirt params hostlist="a,b:c"'))
    assert.is_true(passes('external/libvirt params hostlist="a:vm1 b:vm2 C"'))
    assert.is_true(passes('external/vcenter params HOSTLIST="a=vm1;b=vm2;c=vm3"'))
    assert.is_false(passes("external/ibmrsa params hostname=a"))
    assert.is_true(passes("external/rackpdu params hostlist=AUTO"))
    assert.is_true(passes("external/ipmi params hostname=a pcmk_host_check=none"))
  end)

  it("is said to be trusted if it lists no hosts, unless it works through a disk", function()
    assert.matches("lists no hosts is taken to cover every node: power.", sweep(THREE .. APP .. POWER).out, 1, true)
    assert.not_matches(
      "lists no hosts",
      sweep(THREE .. APP .. POWER:gsub("\n", ' params pcmk_host_list="a b c"\n')).out
    )
    assert.not_matches("lists no hosts", sweep(THREE .. APP .. "primitive disk stonith:fence_sbd\n").out)
  end)

  it("that has failed on every node proves nothing", function()
    local function checked(failures)
      local description = ([[return {
        nodes = { "a", "b", "c" },
        resources = {
          { id = "power", agent = "stonith:fence_ipmilan", migration_threshold = 1, fail_count = { %s } },
          { id = "app", running = "a" },
        },
      }]]):format(failures)
      local expected = files.write("expect.lua", 'return { { runs = "app", after = { nodes = 1 } } }')
      return command.json({ "check", expected, files.write("site.lua", description) }).results[1]
    end
    assert.equal("holds", checked("a = 1").verdict)
    local result = checked("a = 1, b = 1, c = 1")
    assert.equal("untested", result.verdict)
    assert.matches("a must be fenced by power, which has failed", result.reason)
  end)

  it("that has failed on every node is not made up for by one that Pacemaker would not or could not use", function()
    local function verdict_with(more)
      local devices = POWER:gsub("\n", " meta migration-threshold=1\n") .. "primitive spare stonith:fence_apc\n"
      local cib = command.output({ "convert", "--to", "xml", site(THREE .. APP .. devices .. more) })
      local states = ("a b c"):gsub("()(%a)", function(position, name)
        return FAILED_POWER:gsub("ID", (position + 1) // 2):gsub("NAME", name)
      end)
      cib = cib:gsub("<status.*", "<status>" .. states .. "</status></cib>")
      local expected = files.write("expect.lua", 'return { { runs = "app", after = { nodes = 1 } } }')
      return command.json({ "check", expected, files.write("site.xml", cib) }).results[1].verdict
    end
    assert.equal("holds", verdict_with(""))
    assert.equal("holds", verdict_with("fencing_topology power spare\n"))
    assert.equal("untested", verdict_with("fencing_topology power,spare\n"))
    assert.equal("untested", verdict_with("fencing_topology power\n"))
    assert.equal("untested", verdict_with("location off spare rule -inf: #uname ne a\n"))
  end)

  it("is said to be trusted if it lists no hosts, and a fencing level needs it", function()
    local text = THREE .. APP .. POWER .. 'primitive spare stonith:fence_apc params pcmk_host_list="a b c"\n'
    assert.not_matches("lists no hosts", sweep(text).out)
    assert.matches("every node: power.", sweep(text .. "fencing_topology power,spare\n").out, 1, true)
  end)

  it("is named if it is disabled", function()
    local text = THREE .. APP .. POWER:gsub("\n", " meta target-role=Stopped\n")
    assert.matches("is disabled (power)", sweep(text).out, 1, true)
  end)
end)

describe("a sweep", function()
  it("passes no cluster that would shut down for want of a watchdog", function()
    local text = THREE .. APP .. POWER .. WATCHDOG:gsub("=true", "=false")
    assert.matches("app, power: Pacemaker shuts down", sweep(text).out)
    assert.equal("untested", verdict(text, SURVIVES))
  end)

  it("passes nothing that its agent would refuse", function()
    local disk = "primitive disk Filesystem params fstype=%s op monitor interval=10\nclone disks disk\n"
    assert.equal(0, sweep(THREE .. POWER .. disk:format("gfs2")).status)
    assert.matches("disk: its agent will not start it", sweep(THREE .. POWER .. disk:format("ext4")).out)
  end)

  it("passes nothing that needs what its agent would refuse", function()
    local text = THREE .. APP .. POWER .. "primitive disk Filesystem params fstype=%s\nclone disks disk\n"
    local needs, expectation = "order disk-first Mandatory: disks app\n", '{ runs = "app", after = { nodes = 1 } }'
    assert.equal("holds", verdict(text:format("ext4"), expectation))
    assert.equal("holds", verdict(text:format("gfs2") .. needs, expectation))
    assert.equal("untested", verdict(text:format("ext4") .. needs, expectation))
  end)

  it("takes the cluster to be running when a nightly maintenance begins", function()
    local nightly = "property night: rule date spec hours=1-2 years=2090 maintenance-mode=true\n"
    local later = command.json({ "sweep", site(THREE .. APP .. POWER .. nightly) }).later[1]
    assert.same({}, later.stopped)
    assert.equal("unknown", later.failures[1].losses[1].state)
  end)

  it("does not miss a connection that waits to reconnect", function()
    assert.equal(0, sweep(THREE .. APP .. POWER .. EDGE).status)
  end)

  it("loses what follows a resource that is disabled on purpose", function()
    local text = 'return { nodes = { "a", "b" }, resources = { { group = "g", "ip", "app", running = "a" } } }'
    local answer = command.json({ "sweep", "--disable", "ip", files.write("site.lua", text) })
    assert.same({ { "ip" }, "app", false }, { answer.disabled, answer.stopped[1].resource, answer.passed })
  end)

  it("names the nodes without a site, and refuses a misspelt one", function()
    local nodes = "node 1: a attributes site=x\nnode 2: b attributes site=y\nnode 3: c"
    assert.matches('"site" fails alone: c.', sweep(nodes .. "\n" .. APP .. POWER, "--by", "site").out, 1, true)
    assert.equal(2, sweep(nodes .. " attributes Site=x\n" .. APP .. POWER, "--by", "site").status)
  end)

  it("names an id that two resources have", function()
    local text = [[
Pacemaker Nodes:
 a b
Resources:
 Resource: app (class=ocf provider=heartbeat type=Dummy)
 Resource: app (class=ocf provider=heartbeat type=apache)
]]
    local run = command.run({ "sweep", files.write("site.pcs", text) })
    assert.matches("app: more than one resource has its id", run.out)
  end)

  it("reports its failures as skipped if no service runs", function()
    assert.matches("<skipped", sweep(THREE .. POWER, "--format", "junit").out)
  end)

  it("warns of slips in corosync.conf", function()
    local run = sweep(THREE .. APP .. POWER, "--corosync", corosync({ "a", "b", "c" }, "two_node: 1\nwait_for_al: 1"))
    assert.matches("no quorum provider", run.err)
    assert.matches("two_node is set for 3 nodes", run.err)
    assert.matches('did you mean "wait_for_all"', run.err)
    assert.matches("2 of 3 votes, or 1 once at most two nodes are left", run.out)
  end)
end)

describe("together, with assumed promotion scores,", function()
  it("does not hold by a tie", function()
    local text = TWO .. APP .. STORE .. "location here app 9: a\nproperty stonith-enabled=false\n"
    local together = '{ together = { "app", { promoted = "stores" } } }'
    assert.matches("if the agent of store prefers b", check(text, together).reason)
    assert.equal("holds", verdict(text .. "colocation beside inf: app stores:Master\n", together))
  end)

  it("is not repaired by a tie", function()
    local text = TWO .. APP .. STORE .. "location there app 9: b\nproperty stonith-enabled=false\n"
    local result = check(text, '{ together = { "app", { promoted = "stores" } } }')
    assert.equal(1, #result.repairs) -- without the location, both would be on a, but only by their order
    assert.matches("^keep app with the promoted stores", result.repairs[1].changes[1].text)
  end)
end)

describe("a repair", function()
  it("leaves a rule on what an agent reports, also while that agent is disabled", function()
    local text = THREE
      .. APP
      .. POWER
      .. [[
primitive reach ocf:pacemaker:ping params name=%s meta target-role=Stopped
location connected app rule -inf: not_defined uplink
]]
    local function removes_the_rule(attribute)
      local nodes = "node 4: d attributes uplink=1\n"
      local result = check(nodes .. text:format(attribute), '{ runs = "app", after = { nodes = 1 } }')
      return require("dkjson").encode(result.repairs):find("remove constraint connected") ~= nil
    end
    assert.is_true(removes_the_rule("other"))
    assert.is_false(removes_the_rule("uplink"))
  end)

  it("must hold at the later times too", function()
    local text = THREE .. APP .. POWER .. "location not-a app -inf: a\nlocation not-b app -inf: b\n"
    text = text .. "location then app rule -inf: #uname eq a and date gt 2090-01-01\n"
    local result = check(text, '{ runs = "app", after = { nodes = 1 } }')
    assert.same({ 1, "remove constraint not-b" }, { #result.repairs, result.repairs[1].changes[1].text })
  end)

  it("changes the monitor that is there", function()
    local text = THREE .. POWER .. "primitive app Dummy op monitor interval=0\n"
    assert.equal("run the monitor app-monitor-0 of app every 10s", first_repair(text, SURVIVES))
  end)

  it("parts two monitors with one interval", function()
    local result = check(THREE .. POWER .. STORE:gsub("=12", "=11"), SURVIVES)
    assert.matches("the same interval", result.reason)
    assert.matches("^run the monitor", result.repairs[1].changes[1].text)
  end)

  it("lets a failure be recovered", function()
    assert.matches("^set on%-fail=restart", first_repair(THREE .. POWER .. APP:gsub("\n", " on-fail=stop\n"), SURVIVES))
  end)

  it("lets another node use a fence device", function()
    local text = TWO .. APP .. POWER .. "location wrong power -inf: b\nlocation here app 9: a\n"
    assert.equal("remove constraint wrong", first_repair(text, SURVIVES))
  end)

  it("promotes one instance only", function()
    local text = TWO .. POWER .. STORE:gsub("ms stores store", "%0 meta master-max=2")
    assert.equal("set master-max=1 on stores", first_repair(text, '{ single = "stores" }'))
  end)
end)

describe("a review", function()
  local RUNNING = [[return { nodes = { "a", "b", "c" }, options = { stonith_enabled = true }, resources = {
    { id = "power", agent = "stonith:fence_ipmilan", running = "a" }, { id = "app", running = "b" } } }]]

  local function review(changed)
    return (command.json({ "review", files.write("running.lua", RUNNING), files.write("changed.lua", changed) }))
  end

  it("tells of fencing that the edit switches off", function()
    assert.same({}, review(RUNNING).findings)
    assert.matches("switches off fencing", table.concat(review((RUNNING:gsub("= true", "= false"))).notes))
  end)

  it("does not pass an edit that switches off fencing or quorum", function()
    assert.is_true(review(RUNNING).passes)
    assert.is_false(review((RUNNING:gsub("= true", "= false"))).passes)
    assert.is_false(review((RUNNING:gsub("= true", '%0, no_quorum_policy = "ignore"'))).passes)
  end)

  it("tells of a monitor that the edit takes away", function()
    assert.equal("no-monitor", review((RUNNING:gsub('id = "app",', "%0 monitor = false,"))).findings[1].check)
  end)

  it("does not pass a constraint that the cluster would ignore", function()
    local running = command.output({ "convert", "--to", "xml", files.write("running.lua", RUNNING) })
    local slip = '<constraints><rsc_location id="l" rsc="ap" node="a" score="1"/></constraints>'
    local changed = files.write("changed.xml", (running:gsub("<constraints/>", slip)))
    assert.equal(1, command.run({ "review", files.write("running.xml", running), changed }).status)
  end)
end)

describe("an input that names no release", function()
  local ASSUMED = "names no release, so Pacemaker 3%.0%.0 is assumed"

  it("is said to be taken for the newest", function()
    assert.matches(ASSUMED, sweep(THREE .. APP .. POWER).out)
    assert.matches(ASSUMED, table.concat(select(2, check(THREE .. APP .. POWER, SURVIVES)).files[1].assumptions))
  end)

  it("needs no such word once it is given one", function()
    assert.not_matches("no release", sweep(THREE .. APP .. POWER, "--release", "3.0.0").out)
    assert.not_matches("no release", sweep(THREE .. APP .. POWER .. "property dc-version=3.0.0\n").out)
  end)
end)
