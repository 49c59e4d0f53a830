-- Old clusters kept every operation under an id of its own, with neither a node nor a time.
local roost = require("roost")
local sweep = require("roost.analysis.sweep")

local CIB = [[
<cib validate-with="pacemaker-3.7" have-quorum="1">
  <configuration>
    <crm_config><cluster_property_set id="o">
      <nvpair id="o1" name="stonith-enabled" value="false"/>
    </cluster_property_set></crm_config>
    <nodes><node id="1" uname="n1"/></nodes>
    <resources><primitive id="db" class="ocf" provider="pacemaker" type="Dummy"/></resources>
    <constraints/>
  </configuration>
  <status><node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
    <lrm id="1"><lrm_resources><lrm_resource id="db" class="ocf" provider="pacemaker" type="Dummy">
      %s
    </lrm_resource></lrm_resources></lrm>
  </node_state></status>
</cib>]]

local function settles(...)
  local entries = {}
  for call, action in ipairs({ ... }) do
    local entry = '<lrm_rsc_op id="db_%s_0" operation="%s" interval="0" call-id="%d" rc-code="0" op-status="0" %s/>'
    entries[call] = entry:format(action, action, call, 'op-digest="of other parameters"')
  end
  return sweep.run(roost.parse(CIB:format(table.concat(entries))), { release = "3.0.0" }).settled
end

describe("a cluster with an old history", function()
  it("comes to rest once a stopped resource has started", function()
    assert.is_true(settles("start", "stop"))
  end)

  it("comes to rest once a resource has restarted with new parameters", function()
    assert.is_true(settles("monitor", "start"))
  end)
end)
