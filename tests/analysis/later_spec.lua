-- A verdict must hold at each time to come, whatever the rules on dates then say.
local command = require("tests.support.command")
local files = require("tests.support.files")

local MONDAY_NOON = 1894017600 -- 2030-01-07 12:00:00 in UTC

local CIB = [[
<cib validate-with="pacemaker-3.5" epoch="1" num_updates="0" admin_epoch="0" execution-date="%d"><configuration>
  <crm_config/>
  <nodes><node id="1" uname="a"/><node id="2" uname="b"/><node id="3" uname="c"/></nodes>
  <resources>
    <primitive id="power" class="stonith" type="fence_ipmilan"/>
    <primitive id="app" class="ocf" provider="heartbeat" type="Dummy">
      <operations><op id="watch" name="monitor" interval="10"/></operations>%s
    </primitive>
  </resources>
  <constraints>%s</constraints>
</configuration></cib>]]

local function during(fields)
  return ('<date_expression id="when" operation="date_spec"><date_spec id="spec" %s/></date_expression>'):format(fields)
end

local function node_is(operation, name)
  return ('<expression id="where" attribute="#uname" operation="%s" value="%s"/>'):format(operation, name)
end

local function banned(conditions)
  local ban = '<rsc_location id="ban" rsc="app"><rule id="rule" score="-INFINITY">%s</rule></rsc_location>'
  return files.write("site.xml", CIB:format(MONDAY_NOON, "", ban:format(conditions)))
end

local function with_meta(name, value, conditions)
  local set = '<meta_attributes id="m"><rule id="r" score="0">%s</rule><nvpair id="p" name="%s" value="%s"/>'
  return files.write(
    "site.xml",
    CIB:format(MONDAY_NOON, set:format(conditions, name, value) .. "</meta_attributes>", "")
  )
end

local function sweep(...)
  return (command.json({ "sweep", env = { "TZ=UTC" }, ... }))
end

local function check(expectation, path)
  local expect = files.write("expect.lua", "return { " .. expectation .. " }")
  return command.json({ "check", expect, path, env = { "TZ=UTC" } }).results[1]
end

describe("a sweep finds the time at which a rule stops a service:", function()
  local TIMES = {
    { "at night", during('hours="22-23"'), "2030-01-07 22:00:00" },
    { "at the weekend", during('weekdays="6-7"'), "2030-01-12 00:00:00" },
    { "for some minutes", during('hours="3" minutes="15-20"'), "2030-01-08 03:15:00" },
    { "on a leap day", during('months="2" monthdays="29"'), "2032-02-29 00:00:00" },
    { "in a far year", during('years="2077" weekdays="3"'), "2077-01-06 00:00:00" },
    { "from next month", '<date_expression id="when" operation="gt" start="2030-02-01"/>', "2030-02-01 00:00:01" },
    {
      "for a period",
      '<date_expression id="when" operation="in_range" start="2031-05-01">'
        .. '<duration id="d" hours="2"/></date_expression>',
      "2031-05-01 00:00:00",
    },
  }
  for _, case in ipairs(TIMES) do
    it(case[1], function()
      local answer = sweep(banned(case[2]))
      assert.same(
        { false, case[3], "app" },
        { answer.passed, answer.later[1].time, answer.later[1].stopped[1].resource }
      )
    end)
  end

  it("by its target-role", function()
    local answer = sweep(with_meta("target-role", "Stopped", during('weekdays="7"')))
    assert.matches("target%-role", answer.later[1].stopped[1].reason)
  end)

  it("only after a failure", function()
    local run = command.run({ "sweep", banned(during('weekdays="7"') .. node_is("ne", "a")), env = { "TZ=UTC" } })
    assert.equal(1, run.status)
    assert.matches("^At 2030%-01%-13 00:00:00, [^\n]*\n  after the failure of node a: app: stopped", run.out)
  end)
end)

describe("a sweep passes with a rule on dates", function()
  it("that only varies the stickiness", function()
    assert.is_true(sweep(with_meta("resource-stickiness", "0", during('hours="0-5"'))).passed)
  end)

  it("that leaves enough nodes", function()
    assert.is_true(sweep(banned(during('weekdays="7"') .. node_is("eq", "a"))).passed)
  end)

  it("whose time is over", function()
    assert.is_true(sweep(banned('<date_expression id="when" operation="lt" end="2029-01-01"/>')).passed)
  end)

  it("that does not apply at the time which is asked about", function()
    assert.is_true(sweep("--set-datetime", "2030-01-08 12:00:00", banned(during('weekdays="7"'))).passed)
  end)
end)

describe("an expectation", function()
  it("is broken at a later time, which its command names", function()
    local result =
      check('{ runs = "app", after = { nodes = 1 } }', banned(during('weekdays="7"') .. node_is("ne", "a")))
    assert.equal("broken", result.verdict)
    assert.matches(", at 2030%-01%-13 00:00:00$", result.reason)
    assert.matches("%-%-set%-datetime '2030%-01%-13 00:00:00'", result.counterexample.commands[1])
  end)

  it("that all survives minds a service that a rule will disable", function()
    assert.equal(
      "broken",
      check("{ survives = true }", with_meta("target-role", "Stopped", during('hours="1"'))).verdict
    )
  end)

  it("holds if it does at every time", function()
    assert.is_true(
      check('{ runs = "app", after = { nodes = 1 } }', banned(during('hours="1"') .. node_is("eq", "a"))).holds
    )
  end)
end)

describe("with maintenance every night and no status,", function()
  local function site()
    return with_meta("maintenance", "true", during('hours="1"'))
  end

  it("what has started by day runs on", function()
    assert.is_true(check('{ runs = "app" }', site()).holds)
    local plain = files.write("plain.xml", CIB:format(MONDAY_NOON, "", ""))
    assert.is_true(command.json({ "diff", plain, site() }).passes)
  end)

  it("it takes a failure to break an expectation, and no command is given that would show something else", function()
    local result = check('{ runs = "app", after = { resources = 1 } }', site())
    assert.same({ "broken", "app" }, { result.verdict, result.counterexample.resource })
    assert.matches(", at 2030%-01%-08 01:00:00$", result.reason)
    assert.same({}, result.counterexample.commands)
  end)
end)

describe("two sides with rules on dates", function()
  local function side(weekdays, conditions)
    local text = files.read(banned(during(('weekdays="%s"'):format(weekdays)) .. (conditions or "")))
    return files.write(("on%s.xml"):format(weekdays), text)
  end

  local function compare(...)
    return (command.json({ env = { "TZ=UTC" }, ... }))
  end

  it("differ on the day that a rule gains", function()
    assert.equal("the time is 2030-01-13 00:00:00", compare("diff", side("6"), side("6-7")).condition)

    local running = files.write("running.xml", "")
    command.output({ "simulate", "-Q", "-S", "-q", "true", "-u", "a", "-u", "b", "-x", side("6"), "-O", running })
    assert.equal("at 2030-01-13 00:00:00", compare("review", running, side("6-7")).postponed[1].when)
  end)

  it("pass a diff of sweeps with later harm that both have", function()
    for _, conditions in ipairs({ "", node_is("ne", "a") }) do
      local answer = compare("diff", "--sweep", side("6", conditions), side("6", conditions))
      assert.same({ true, false }, { answer.passes, answer.sweep.passed })
    end
  end)

  it("fail it if only one has that harm at some time", function()
    local elsewhere = node_is("ne", "b") -- app runs on b anyway
    local saturday, weekend = side("6", elsewhere), side("6-7", elsewhere)
    assert.is_true(compare("diff", saturday, weekend).passes)
    local run = command.run({ "diff", "--sweep", saturday, weekend, env = { "TZ=UTC" } })
    assert.equal(1, run.status)
    assert.matches("Failure of node b, at 2030-01-13 00:00:00:\n  - nothing is lost\n  + app", run.out, 1, true)
  end)
end)
