local command = require("tests.support.command")
local files = require("tests.support.files")

local output = command.output

--- The description of a CIB with one node, these resources and constraints, and these histories on the node.
local function converted(resources, constraints, histories)
  local cib = [[
    <cib validate-with="pacemaker-3.5" have-quorum="1"><configuration><crm_config/>
      <nodes><node id="1" uname="n1"/></nodes><resources>%s</resources><constraints>%s</constraints>
    </configuration><status>
      <node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
        <lrm id="1"><lrm_resources>%s</lrm_resources></lrm>
      </node_state>
    </status></cib>]]
  return load(
    output({ "convert", "--to", "lua", "-", input = cib:format(resources, constraints or "", histories or "") })
  )()
end

local function primitive(id, inside)
  return ('<primitive id="%s" class="lsb" type="x">%s</primitive>'):format(id, inside or "")
end

local function history(result)
  return ([[
    <lrm_resource id="a" class="lsb" type="x">
      <lrm_rsc_op id="a_last_0" operation_key="a_start_0" operation="start" interval="0" call-id="4"
        op-status="0" rc-code="0" transition-key="1:1:0:u"/>
      <lrm_rsc_op id="a_monitor_5000" operation="monitor" interval="5000" call-id="5"
        op-status="0" rc-code="%d" transition-key="1:1:0:u"/>
    </lrm_resource>]]):format(result)
end

describe("convert, of a cluster that is about to restart a resource,", function()
  local function cib(digest)
    return ([[
      <cib validate-with="pacemaker-3.5" have-quorum="1"><configuration><crm_config><cluster_property_set id="o">
        <nvpair id="f" name="stonith-enabled" value="false"/></cluster_property_set></crm_config>
        <nodes><node id="1" uname="n1"/></nodes><resources>%s</resources><constraints/>
      </configuration><status>
        <node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
          <lrm id="1"><lrm_resources>%s</lrm_resources></lrm>
        </node_state>
      </status></cib>]]):format(primitive("a"), (history(0):gsub('call%-id="4"', "%0 " .. digest)))
  end

  it("keeps the digest that shows the change", function()
    local answer = command.run({ "convert", "-", input = cib(('op-digest="%s"'):format(("0"):rep(32))) })
    assert.equal("", answer.err)
    assert.matches("restart +a ", output({ "place", files.write("changed.lua", answer.out) }))
  end)

  it("says so if there is no digest to keep", function()
    assert.matches("note: the cluster is about to restart a,", command.run({ "convert", "-", input = cib("") }).err)
  end)
end)

describe("convert --to xml", function()
  it("records the monitor of an unpromoted instance", function()
    local description = [[return { nodes = { "n1", "n2" }, resources = { {
      id = "db", promotable = true, running = "n2", promoted = "n1", promotion = { n1 = 9 },
      operations = { { "monitor", interval = "7s", role = "Unpromoted" } },
    } } }]]
    local cib = output({ "convert", "--to", "xml", files.write("pair.lua", description) })
    assert.equal("The cluster has nothing to do.\n", output({ "actions", files.write("pair.xml", cib) }))
  end)
end)

describe("convert", function()
  it("gives a CIB a feature set, unless that would change how its fail counts are read", function()
    local text = "node 1: n1 attributes %s=9\nprimitive db Dummy\n"
    assert.matches("crm_feature_set", output({ "convert", "--to", "xml", "-", input = text:format("rack") }))
    local failed = output({ "convert", "--to", "xml", "-", input = text:format("fail-count-db") })
    assert.not_matches("crm_feature_set", failed)
  end)

  for _, path in ipairs({
    "tests/description/everything.lua",
    "examples/bug-cl-5168.lua",
    "examples/on_fail_demote2.lua",
  }) do
    it("keeps the scores of " .. path .. " through XML and back", function()
      local as_xml = files.write("cluster.xml", output({ "convert", "--to", "xml", path }))
      local as_lua = files.write("cluster.lua", output({ "convert", "--to", "lua", as_xml }))
      local scores = output({ "scores", path })
      assert.matches(" score on ", scores)
      assert.equal(scores, output({ "scores", as_xml }))
      assert.equal(scores, output({ "scores", as_lua }))
    end)
  end

  it("makes a whole CIB of a bare configuration", function()
    local cib = output({ "convert", "--to", "xml", "-", input = "<configuration><resources/></configuration>" })
    assert.matches('^<cib [^>]*validate%-with="pacemaker%-3.5"', cib)
  end)

  it("records the digest of the parameters with what a description has running", function()
    local text = 'return { nodes = { "n1" }, resources = { { id = "a", params = { x = 1 }, running = "n1" } } }'
    local cib = output({ "convert", "--to", "xml", files.write("cluster.lua", text) })
    assert.equal(require("roost.core").md5(' <parameters x="1"/>\n'), cib:match('op%-digest="(%x+)"'))
  end)

  it("spells out that fencing is on where there is no device", function()
    assert.same({ stonith_enabled = true }, converted("").options)
  end)

  it("writes settings as keys, and keeps text that is not quite a number", function()
    local sets = [[<meta_attributes id="m"><nvpair id="s" name="resource-stickiness" value="5"/></meta_attributes>
      <instance_attributes id="i"><nvpair id="p" name="end" value="007"/></instance_attributes>]]
    assert.same(
      { { id = "a", agent = "lsb:x", monitor = false, stickiness = 5, params = { ["end"] = "007" } } },
      converted(primitive("a", sets)).resources
    )
  end)

  it("leaves a set raw if something refers to it", function()
    local set = '<meta_attributes id="m"><nvpair id="s" name="priority" value="5"/></meta_attributes>'
    local resources = converted(primitive("a", set) .. primitive("b", '<meta_attributes id-ref="m"/>')).resources
    assert.same(
      { { tag = "meta_attributes", id = "m", { tag = "nvpair", name = "priority", value = "5" } } },
      resources[1].xml
    )
  end)

  it("leaves a constraint raw if its friendly form would mean something else", function()
    local ban = '<rsc_location id="%s" rsc="%s" node="n1" score="-INFINITY"/>'
    local constraints = converted(
      '<clone id="c">' .. primitive("a") .. "</clone>",
      ban:format("x", "c") .. ban:format("y", "a")
    ).constraints
    assert.same({ id = "x", ban = "c", node = "n1" }, constraints[1])
    assert.same({ tag = "rsc_location", id = "y", rsc = "a", node = "n1", score = "-INFINITY" }, constraints[2])
  end)

  it("sums up an uneventful history on its resource", function()
    local cluster = converted(primitive("a"), nil, history(0))
    assert.equal("n1", cluster.resources[1].running)
    assert.is_nil(cluster.nodes[1].history)
  end)

  it("keeps each entry of a history with a failure", function()
    local cluster = converted(primitive("a"), nil, history(7))
    assert.is_nil(cluster.resources[1].running)
    assert.same(
      { "monitor", id = "a_monitor_5000", call = 5, interval = "5s", result = "not running" },
      cluster.nodes[1].history[1][2]
    )
  end)

  it("writes all of a CIB raw if it uses an id twice", function()
    local cluster = converted(primitive("a") .. primitive("a"))
    assert.is_nil(cluster.resources)
    assert.equal(2, #require("roost.tree").child(cluster.xml, "resources"))
  end)
end)

describe("XML text", function()
  it("has the id first, the rest by name, and values that stay text", function()
    local element = '<a z="&#60;&amp;&quot;>&#10;" tag="t" id="1"><b/></a>'
    local cib = output({ "convert", "--to", "xml", "-", input = "<configuration>" .. element .. "</configuration>" })
    assert.matches('\n    <a id="1" tag="t" z="&lt;&amp;&quot;&gt;&#10;">\n      <b/>\n    </a>\n', cib, 1, true)
  end)
end)
