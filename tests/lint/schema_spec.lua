--- Each verdict here is that of crm_simulate.
local command = require("tests.support.command")
local files = require("tests.support.files")

local CIB = [[<cib validate-with="pacemaker-%s" epoch="1" num_updates="0" admin_epoch="0"><configuration>
<crm_config><cluster_property_set id="o"><nvpair id="f" name="stonith-enabled" value="false"/></cluster_property_set>
</crm_config><nodes><node id="1" uname="n1"/><node id="2" uname="n2"/><node id="3" uname="n3"/></nodes>
<resources><primitive id="a" class="lsb" type="y">
<instance_attributes id="i"><nvpair id="p" name="password" value="hunter2"/></instance_attributes>
<operations><op id="m" name="monitor" interval="10"/></operations></primitive></resources>
<constraints><rsc_location id="l" rsc="a" node="n1" score="-INFINITY"/></constraints>
</configuration><status/></cib>]]

local ONLINE = '<node_state id="%0" uname="n%0" in_ccm="true" crmd="online" join="member" expected="member">'
  .. '<lrm id="%0"/></node_state>'
local STATUS = "<status>" .. ("123"):gsub(".", ONLINE) .. "</status>"

local function edited(old, new, schema)
  local text, count = CIB:format(schema or "3.9"):gsub(old:gsub("%p", "%%%0"), new, 1)
  assert.equal(1, count)
  return text
end

--- Each as "LINE PROBLEM; MEND".
local function flaws(text, release)
  local found = {}
  for _, finding in ipairs(command.json({ "lint", "--release", release or "2.1.5", "-", input = text }).findings) do
    if finding.check == "refused-content" then
      table.insert(found, ("%d %s; %s"):format(finding.line, finding.problem, finding.mend))
    end
  end
  return found
end

describe("lint, on what the schema refuses,", function()
  it("finds nothing in a valid CIB", function()
    assert.equal("no findings\n", command.output({ "lint", "-", input = CIB:format("3.9") }))
  end)

  it("finds an unknown element, and says what was meant", function()
    local expected = "7 <constraints> takes no <rsc_locaton>; rename it to rsc_location"
    assert.same({ expected }, flaws(edited("rsc_location", "rsc_locaton")))
  end)

  it("finds an unknown attribute before the one that it was meant to be, and shows no value", function()
    assert.same({
      "5 <nvpair> takes no attribute valeu; rename it to value",
      "5 <nvpair> has no attribute value; add it",
    }, flaws(edited('value="hunter2"', 'valeu="hunter2"', "4.0"), "3.0.0"))
  end)

  it("finds attributes that do not go together", function()
    local found = flaws(edited('interval="10"', 'interval="10" start-delay="1" interval-origin="02:00"'))
    assert.same({ "6 <op> takes no attribute interval-origin beside the rest of it; remove one or the other" }, found)
  end)

  it("finds a section that is missing, or is there twice", function()
    local without = CIB:format("3.9"):gsub("<constraints>.*</constraints>", "")
    assert.same({ "1 <configuration> has no <constraints>; add it" }, flaws(without))
    local found = flaws(edited("</constraints>", "</constraints><constraints/>"))
    assert.same({ "7 <configuration> has a second <constraints>; keep only one" }, found)
  end)

  it("finds values that the scheduler would read, but the schema does not take", function()
    assert.matches('score="%-inf".*; write %-INFINITY$', flaws(edited("-INFINITY", "-inf"))[1])
    assert.matches('role="master".*; write Master$', flaws(edited('rsc="a"', 'rsc="a" role="master"'))[1])
    assert.matches('id="1st", which is not an id', flaws(edited('id="l"', 'id="1st"'))[1])
  end)

  it("finds a reference to nothing", function()
    local found = flaws(edited("<operations>", '<meta_attributes id-ref="gone"/><operations>'))
    assert.matches('id-ref="gone", and nothing has that id', found[1], 1, true)
  end)

  it("does not say that Pacemaker passes over a constraint on an unknown resource", function()
    local found = command.json({ "lint", "-", input = edited('rsc="a"', 'rsc="gone"') }).findings
    assert.same({ 1, "Pacemaker refuses the whole configuration" }, { #found, found[1].consequence })
  end)

  it("goes by the schema that the CIB names", function()
    assert.same({}, flaws(edited('rsc="a"', 'rsc="a" role="Promoted"', "3.7")))
    assert.equal(1, #flaws(edited('rsc="a"', 'rsc="a" role="Promoted"', "3.5")))
  end)

  it("takes any later schema where the release upgrades the CIB", function()
    assert.same({}, flaws(edited('rsc="a"', 'rsc="a" role="Promoted"', "3.5"), "3.0.0"))
    assert.same({}, flaws(edited("stonith-enabled", "stonith_enabled", "2.10")))
    assert.matches("stonith_enabled may no longer", flaws(edited("stonith-enabled", "stonith_enabled", "3.0"))[1])
  end)

  it("judges nothing without a schema", function()
    assert.same({}, flaws((edited("-INFINITY", "-inf"):gsub("pacemaker%-3.9", "none"))))
  end)

  it("does not judge what an event has added", function()
    local answer = command.json({ "lint", "--ban", "a@n2", "-", input = CIB:format("3.9") })
    assert.equal(0, answer.counts.error)
  end)
end)

describe("a CIB that is refused for its content", function()
  local REFUSED = "refuses this CIB: on line 7, <constraints> takes no <rsc_locaton>"
  local misspelt = edited("rsc_location", "rsc_locaton")

  it("is planned, with a warning", function()
    for _, words in ipairs({ { "place", "-" }, { "actions", "-" }, { "explain", "a", "-" } }) do
      words.input = misspelt
      local result = command.run(words)
      assert.equal(0, result.status)
      assert.matches(REFUSED, result.err, 1, true)
    end
  end)

  it("passes no sweep and no review", function()
    local valid =
      files.write("valid.xml", (CIB:format("3.9"):gsub("<status/>", STATUS):gsub("<cib", '%0 have-quorum="1"')))
    assert.equal(0, command.run({ "sweep", valid }).status)
    for _, words in ipairs({ { "sweep", "-" }, { "review", valid, "-" } }) do
      words.input = misspelt
      local result = command.run(words)
      assert.equal(1, result.status)
      assert.matches(REFUSED, result.out:gsub("%s+", " "), 1, true)
    end
  end)
end)
