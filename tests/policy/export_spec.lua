local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local support = require("tests.policy.support")

local CIB = [[
<?xml version="1.0"?>
<!-- not <constraints> yet -->
<cib validate-with="pacemaker-3.5">
  <configuration>
    <crm_config>
      <cluster_property_set id="o"><nvpair id="f" name="stonith-enabled" value="false"/></cluster_property_set>
    </crm_config>
    <nodes><node id="1" uname="n1"/><node id="2" uname="né's"/></nodes>
    <resources><primitive id="a" class="ocf" provider="x" type="y" description='a > b'/></resources>
    %s
  </configuration>
</cib>
]]
local OWN =
  '<constraints>\n      <rsc_location id="mine" rsc="a" node="n1" score="500"/> <!-- why -->%s\n    </constraints>'
local PIN = '\n      <rsc_location id="roost-export-a-on-n___s" node="n&#233;\'s" rsc="a" score="%d"/>'

local function policy(body)
  return files.write("p.lua", ("return { score = function(plan, resource, scores, role) %s end }"):format(body))
end

local SECOND = policy("scores:add(plan.nodes[2], 2000)")

local function export(text, ...)
  return command.run({ "export", files.write("in", text), ... })
end

describe("roost export", function()
  it("adds a preference that is just strong enough, and keeps every other byte", function()
    assert.equal(CIB:format(OWN:format(PIN:format(1000))), export(CIB:format(OWN:format("")), "--policy", SECOND).out)
  end)

  it("opens an empty section", function()
    local opened = "<constraints>" .. PIN:format(100) .. "\n    </constraints>"
    assert.equal(CIB:format(opened), export(CIB:format("<constraints />"), "--policy", SECOND).out)
  end)

  it("replaces an earlier export, and without a policy removes it", function()
    local original = CIB:format(OWN:format(""))
    local first = export(original, "--policy", SECOND).out
    assert.equal(first, export(first, "--policy", SECOND).out)
    assert.equal(original, export(first).out)
    assert.equal(original, export((first:gsub('1000"/>', '1000">\n</rsc_location>'))).out)
  end)

  it("leaves failover working", function()
    local cluster = roost.parse(export(CIB:format(OWN:format("")), "--policy", SECOND).out)
    assert.same({ "né's" }, cluster:plan({}):nodes_of("a"))
    assert.same({ "n1" }, cluster:plan({ events = { { standby = "né's" } } }):nodes_of("a"))
  end)

  it("prints commands for pcs and crm", function()
    local exported, id = CIB:format(OWN:format(PIN:format(1))), "roost-export-a-on-n___s"
    assert.equal(
      ("pcs constraint delete %s\npcs constraint location add %s a 'né'\\''s' 1000\n"):format(id, id),
      export(exported, "--policy", SECOND, "--as", "pcs", "--release", "2.1.5").out
    )
    assert.equal(
      ("crm configure delete %s\ncrm configure location %s a 1000: 'né'\\''s'\n"):format(id, id),
      export(exported, "--policy", SECOND, "--as", "crm").out
    )
  end)

  it("carries the placement of instances, and their promotion", function()
    local description = [[return {
      nodes = { "n1", "n2", "n3" },
      resources = { { id = "db", promotable = true, instances = 2, promoted = "n1", running = "n2",
                      promotion = { n1 = 900, n2 = 5, n3 = 5 } } },
    }]]
    local third = policy("scores:add('n3', 5000)")
    local plan = roost.parse(export(description, "--policy", third).out):plan({})
    assert.same({ { "n1", "n3" }, { "n3" } }, { plan:nodes_of("db"), support.promoted(plan) })
  end)

  it("says so if Pacemaker would not follow", function()
    local result = export(CIB:format("<constraints/>"), "--policy", policy("scores:ban(plan.usable)"))
    assert.matches("Pacemaker would not follow for a: on n1 instead of stopped", result.err, 1, true)
    assert.equal(CIB:format("<constraints/>"), result.out)
  end)
end)

describe("a quoted command line", function()
  it("gives the shell the same words", function()
    for _, name in ipairs({ "a b", "it's", "$HOME", "#uname", "*", "~", "a\nb", "x=1", "\\", '"' }) do
      local path = clusters.file({ nodes = { "n1", name }, resources = { "a" } })
      local elsewhere = policy("scores:add('n1', -5)")
      local line = command.output({ "export", "--as", "pcs", "--policy", elsewhere, path })
      assert.equal(name, command.shell('pcs() { printf %s "$6"; }\n' .. line).out)
    end
  end)
end)
