-- Services that are down, or are going down, though no failure shows it; and one that is back after a wait.
local command = require("tests.support.command")
local files = require("tests.support.files")

local NOW = "2030-01-01 00:00:00Z" -- 1893456000
local PAST = "2020-01-01 00:00:00Z"

--- Five nodes with a fence device, and more lines of crm's.
local function text(lines)
  local head = [[
node 1: n1
node 2: n2
node 3: n3
node 4: n4
node 5: n5
primitive fence stonith:fence_xvm
location fence-home fence 100: n1
property dc-version=2.1.5
rsc_defaults resource-stickiness=100
]]
  return files.write("site.crm", head .. lines .. "\n")
end

local function dummy(id, more)
  return ("primitive %s ocf:pacemaker:Dummy op monitor interval=10s %s\n"):format(id, more or "")
end

--- The CIB of such a cluster once all has started, with some replacements in its text.
local function running(lines, ...)
  local empty = files.write("empty.xml", command.run({ "convert", "--to", "xml", text(lines) }).out)
  local path = files.write("running.xml", "")
  assert.equal(0, command.run({ "simulate", "-x", empty, "-S", "-O", path }).status)
  local xml = files.read(path)
  for _, edit in ipairs({ ... }) do
    local count
    xml, count = xml:gsub(edit[1], edit[2], 1)
    assert.equal(1, count, edit[1])
  end
  return files.write("edited.xml", xml)
end

local function checked(expectation, path, ...)
  local expected = files.write("expect.lua", "return { " .. expectation .. " }")
  return command.json({ "check", "--no-repairs", expected, path, ... }).results[1]
end

local function place(path, ...)
  return command.run({ "place", "--set-datetime", NOW, path, ... }).out
end

describe("a shutdown lock", function()
  local WEB = dummy("web") .. "location web-home web 50: n2\n"
  local LOCKING = WEB .. "property shutdown-lock=true"
  local SHUTDOWN = {
    '(<node_state[^>]*uname="n2"[^>]*>)',
    '%1<transient_attributes id="2"><instance_attributes id="s2">'
      .. '<nvpair id="s2-shutdown" name="shutdown" value="1893455900"/></instance_attributes></transient_attributes>',
  }

  it("outlasts the shutdown", function()
    assert.is_true(command.json({ "sweep", running(WEB, SHUTDOWN) }).passed)
    local sweep = command.json({ "sweep", running(LOCKING, SHUTDOWN) })
    assert.same({ false, "web" }, { sweep.passed, sweep.stopped[1].resource })
    assert.matches("waits for n2", place(running(LOCKING, SHUTDOWN), "--then", "--node-down", "n2"))
  end)

  it("is left by a stop that is under way", function()
    local stopping = {
      '(<node_state[^>]*uname="n2".-<lrm_resource id="web"[^>]*>)',
      '%1<lrm_rsc_op id="web_stop_0" operation="stop" interval="0" call-id="-1" op-status="-1" rc-code="193"/>',
    }
    assert.matches("start  web", place(running(LOCKING, stopping)))
    assert.matches("waits for n2", place(running(LOCKING, stopping, SHUTDOWN), "--then"))
  end)

  it("counts its limit from when the shutdown was asked for", function()
    assert.matches("waits for n2", place(running(LOCKING .. " shutdown-lock-limit=110s", SHUTDOWN), "--then"))
    assert.matches("start  web", place(running(LOCKING .. " shutdown-lock-limit=90s", SHUTDOWN), "--then"))
  end)

  it("ends with the start on the node that has returned", function()
    local path = running(LOCKING, SHUTDOWN)
    assert.matches("start  web  on n2", place(path, "--then", "--node-up", "n2"))
    assert.matches("^Nothing changes", place(path, "--then", "--node-up", "n2", "--then", "--then"))
  end)
end)

describe("a resource that the release ignores", function()
  local BUNDLE = 'xml <bundle id="box"><podman image="i"/>'
    .. '<primitive id="app" class="ocf" provider="pacemaker" type="Dummy"/></bundle>'

  it("passes no verdict", function()
    local without, path = text(dummy("web")), text(dummy("web") .. BUNDLE)
    local sweep = command.json({ "sweep", path })
    assert.same({ false, 1, "box" }, { sweep.passed, #sweep.untested, sweep.untested[1].resource })
    assert.matches("needs a network", sweep.untested[1].reason)
    assert.equal("untested", checked("{ survives = true }", path).verdict)
    assert.equal("holds", checked('{ runs = "web" }', path).verdict)
    assert.equal(1, command.run({ "diff", without, path }).status)
  end)

  it("is missed in its group, also if an upgrade drops it", function()
    local path = text(dummy("web") .. "primitive probe nagios:check_tcp op monitor interval=10s\ngroup g web probe")
    assert.equal("holds", checked('{ runs = "g" }', path).verdict)
    assert.equal("broken", checked('{ runs = "g" }', path, "--release", "3.0.0").verdict)
  end)

  it("is no service if it is an empty group", function()
    assert.is_true(command.json({ "sweep", "--release", "3.0.0", text(dummy("web") .. 'xml <group id="g"/>') }).passed)
  end)
end)

describe("a name that stands for nothing", function()
  for _, line in ipairs({ "colocation c inf: web %s", "order o Mandatory: [ web %s ] fence", "tag t web %s" }) do
    it("is no pass in " .. line:match("%a+"), function()
      local both = dummy("web") .. dummy("db")
      assert.is_true(command.json({ "sweep", text(both .. line:format("db")) }).passed)
      local sweep = command.json({ "sweep", text(both .. line:format("dv")) })
      assert.is_false(sweep.passed)
      assert.matches('on line 12, %a names "dv"', sweep.untested[1].reason)
    end)
  end
end)

describe("what only waits for its node to join", function()
  local JOINING = {
    '<node_state[^>]*uname="n2"[^>]*>',
    '<node_state id="2" uname="n2" in_ccm="true" crmd="online" join="pending" expected="member">',
  }
  local WEB = dummy("web", "meta target-role=Started") .. "location web-home web 50: n2\n"

  it("does not run if it is disabled", function()
    assert.equal("holds", checked('{ runs = "web" }', running(WEB, JOINING)).verdict)
    local result = checked('{ runs = "web" }', running(WEB, JOINING, { 'value="Started"', 'value="Stopped"' }))
    assert.equal("broken", result.verdict)
    assert.matches("is to be stopped", result.reason)
  end)

  it("could not be tested if it has nowhere to run", function()
    local banned = {
      "</constraints>",
      '<rsc_location id="no" rsc="web"><rule id="r" score="-INFINITY">'
        .. '<expression id="e" attribute="#uname" operation="defined"/></rule></rsc_location>%0',
    }
    assert.equal("untested", checked('{ runs = "web" }', running(WEB, JOINING, banned)).verdict)
  end)
end)

describe("what a count switches off", function()
  it("is named in a pass", function()
    local clones = "clone off a meta clone-max=0\nclone flat b meta promotable=true promoted-max=0"
    local path = text(dummy("a") .. dummy("b") .. clones)
    local sweep = command.json({ "sweep", path })
    assert.same({ true, { "a" }, { "b" } }, { sweep.passed, sweep.disabled, sweep.unpromotable })
    assert.matches("Promotion is switched off, and so not tested: b%.", command.run({ "sweep", path }).out)
  end)
end)

describe("within", function()
  local function pinned(meta, more)
    local web = dummy("web", "meta migration-threshold=1 " .. meta)
    return text(web .. "location only web rule -inf: #uname ne n2\n" .. (more or ""))
  end

  local function verdict(within, path, ...)
    return checked(('{ runs = "web", after = { resources = 1 }, within = %q }'):format(within), path, ...).verdict
  end

  it("waits for a failure to expire, and counts the wait and the actions", function()
    assert.equal("broken", verdict("1h", pinned("")))
    assert.equal("holds", verdict("7m", pinned("failure-timeout=5m")))
    assert.equal("broken", verdict("330s", pinned("failure-timeout=5m"))) -- the stop and the start have 20s each
    assert.equal("broken", checked('{ runs = "web", after = { resources = 1 } }', pinned("failure-timeout=5m")).verdict)
  end)

  it("adds cluster-recheck-interval for a version that waits for it", function()
    local function on_old(within, interval)
      return verdict(within, pinned("failure-timeout=5m", interval), "--release", "2.0.2")
    end
    assert.same({ "broken", "holds" }, { on_old("20m"), on_old("22m") })
    assert.equal("holds", on_old("8m", "property cluster-recheck-interval=1m"))
    assert.equal("broken", on_old("1h", "property cluster-recheck-interval=0"))
  end)

  it("counts the wait from the time that is checked, though the history is newer", function()
    local path = pinned("failure-timeout=5m")
    for _, release in ipairs({ "2.0.5", "2.1.5", "3.0.0" }) do
      assert.equal("holds", verdict("7m", path, "--set-datetime", PAST, "--release", release))
      assert.equal("broken", verdict("330s", path, "--set-datetime", PAST, "--release", release))
    end
  end)

  it("reads the rules on dates at the end of that wait", function()
    local function with_ban(when)
      local path = pinned("failure-timeout=5m", "location closed web rule -inf: date " .. when)
      return verdict("7m", path, "--set-datetime", PAST)
    end
    assert.equal("broken", with_ban("in start='2020-01-01 00:01:00Z' end='2020-01-02 00:00:00Z'"))
    assert.equal("holds", with_ban("gt '2020-01-02 00:00:00Z'"))
  end)

  it("waits for the end of a standby that the failure has caused", function()
    local function in_standby(meta)
      local web = "primitive web ocf:pacemaker:Dummy op monitor interval=10s on-fail=standby %s\n"
      return text(web:format(meta) .. "location only web rule -inf: #uname ne n2")
    end
    assert.equal("holds", verdict("7m", in_standby("meta failure-timeout=5m")))
    assert.equal("broken", verdict("330s", in_standby("meta failure-timeout=5m")))
    assert.equal("broken", verdict("1h", in_standby("")))
  end)

  local function after(events, within, path)
    return checked(('{ runs = "web", after = { events = { %s } }, within = %q }'):format(events, within), path).verdict
  end

  it("waits for a failure that is given as an event", function()
    local path = pinned("failure-timeout=5m")
    for _, events in ipairs({
      '{ op_inject = "web_start_0@n2=1" }',
      '{ op_inject = "web_monitor_10000@n2=7" }',
      '{ lose = "n5" }, "then", { fail = "web" }',
    }) do
      assert.same({ "holds", "broken" }, { after(events, "10m", path), after(events, "5m", path) }, events)
    end
    assert.equal("broken", after('{ fail = "web" }, "then", { lose = "n2" }', "1h", path))
  end)

  it("waits for a guest to return with its machine", function()
    local vm = dummy("vm", "meta remote-node=guest migration-threshold=1 failure-timeout=5m")
    local homes = "location only vm rule -inf: #uname ne n2\nlocation inside web rule -inf: #uname ne guest"
    local path = text(vm .. dummy("web") .. homes)
    assert.same({ "holds", "broken" }, { after('{ fail = "vm" }', "15m", path), after('{ fail = "vm" }', "5m", path) })
  end)

  it("does not take a dead remote node to return", function()
    local far = "primitive far ocf:pacemaker:remote op monitor interval=10s meta failure-timeout=1m\n"
    local path = text(far .. dummy("web") .. "location only web rule -inf: #uname ne far")
    assert.equal("holds", after('{ fail = "web" }', "1h", path))
    assert.equal("broken", after('{ fail = "web" }, { lose = "far" }', "1h", path))
  end)
end)

describe("a failure in maintenance", function()
  local WEB = dummy("web") .. "location web-home web 50: n2\n"

  local function losses(sweep, name)
    for _, failure in ipairs(sweep.failures) do
      if failure.name == name then
        assert.same({}, failure.stalls)
        local lost = {}
        for _, loss in ipairs(failure.losses) do
          lost[loss.resource] = loss.reason
        end
        return lost
      end
    end
  end

  it("goes unnoticed, and loses that service alone", function()
    local path = running(WEB .. dummy("log") .. "clone logs log")
    for who, events in pairs({
      n3 = { "--maintenance", "n3" },
      it = { "--maintenance", "logs" },
      ["the cluster"] = { "--option", "maintenance-mode=true" },
    }) do
      local reason = ("no monitor runs while %s is in maintenance, so its failure goes unnoticed"):format(who)
      assert.same({ log = reason }, losses(command.json({ "sweep", path, table.unpack(events) }), "log on n3"))
    end
    assert.equal("holds", checked('{ runs = "web", after = { resources = 1 } }', path, "--maintenance", "n3").verdict)
    assert.equal("broken", checked('{ runs = "web", after = { resources = 1 } }', path, "--maintenance", "n2").verdict)
  end)

  it("is still noticed of what is only unmanaged", function()
    local UNMANAGED = 'name="is-managed" value="false"'
    local sweep = command.json({ "sweep", running(WEB, { 'name="resource%-stickiness" value="100"', UNMANAGED }) })
    assert.not_matches("unnoticed", losses(sweep, "web on n2").web)
  end)

  it("of a guest's machine loses what runs in the guest", function()
    local vm = dummy("vm", "meta remote-node=guest") .. "location vm-home vm 50: n2\n"
    local input = text(vm .. dummy("web") .. "location inside web 50: guest")
    local sweep = command.json({ "sweep", input, "--then", "--then", "--maintenance", "n2" })
    for _, name in ipairs({ "vm on n2", "guest" }) do
      assert.equal("the cluster does not react to the loss of its node guest", losses(sweep, name).web)
    end
  end)
end)

describe("what is assumed only at a later time", function()
  local FROM_2090 = "rule date gt '2090-01-01 00:00:00'"

  local function told(assumptions)
    return table.concat(assumptions, "\n"):match("At 2090%-01%-01 00:00:01, by the rules on dates: ([^\n]*)")
  end

  it("is told with that time", function()
    local path = text(dummy("web") .. ("property later: 10: %s stonith-enabled=false"):format(FROM_2090))
    local expected = files.write("expect.lua", 'return { { runs = "web", after = { nodes = 1 } } }')
    assert.matches("^Fencing is off", told(command.json({ "sweep", path }).assumptions))
    assert.matches("^Fencing is off", told(command.json({ "check", expected, path }).files[1].assumptions))
  end)

  it("is not told again if it is assumed now", function()
    local path = text(dummy("web") .. "property stonith-enabled=false\nlocation l web rule 5: date gt 2090-01-01")
    local assumptions = command.json({ "sweep", path }).assumptions
    assert.matches("1 later time", table.concat(assumptions))
    assert.not_matches("by the rules on dates", table.concat(assumptions))
  end)

  it("includes what a rule switches off", function()
    local path = text(dummy("web") .. dummy("log") .. ("clone logs log meta %s clone-max=0"):format(FROM_2090))
    assert.equal("Disabled, and so not tested: log.", told(command.json({ "sweep", path }).assumptions))
  end)
end)
