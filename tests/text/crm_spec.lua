local check = require("tests.text.check")("crm")
local tree = require("roost.tree")

local gives, refuses = check.gives, check.refuses

describe("crmsh's text", function()
  it("gives nodes their id, type, attributes and utilization", function()
    gives(
      'node 7: a attributes rack="r 1" utilization cpu=4\nnode $id="u" b:normal\nnode far:remote\nnode c',
      [[<nodes>
        <node id="7" uname="a">
          <instance_attributes><nvpair name="rack" value="r 1"/></instance_attributes>
          <utilization><nvpair name="cpu" value="4"/></utilization>
        </node>
        <node id="u" uname="b" type="member"/><node id="far" uname="far" type="remote"/><node id="c" uname="c"/>
      </nodes>]]
    )
  end)

  it("takes an agent without a class for one of ocf:heartbeat", function()
    gives(
      "primitive a Dummy\nprimitive b ocf:x:Y\nprimitive c systemd:db@1:2\nrsc_template t lsb:z\nprimitive d @t",
      [[<resources>
        <primitive id="a" class="ocf" provider="heartbeat" type="Dummy"/>
        <primitive id="b" class="ocf" provider="x" type="Y"/><primitive id="c" class="systemd" type="db@1:2"/>
        <template id="t" class="lsb" type="z"/><primitive id="d" template="t"/>
      </resources>]]
    )
  end)

  it("undoes quotes, and keeps empty and absent values apart", function()
    gives(
      [[primitive a lsb:x params q="say \"it's\"" s='a "b"' p="c:\d" e="" bare eq=a=b]],
      [[<resources><primitive class="lsb" type="x"><instance_attributes>
        <nvpair name="q" value="say &quot;it's&quot;"/><nvpair name="s" value="a &quot;b&quot;"/>
        <nvpair name="p" value="c:\d"/><nvpair name="e" value=""/><nvpair name="bare"/><nvpair name="eq" value="a=b"/>
      </instance_attributes></primitive></resources>]]
    )
  end)

  it("tells an operation's options from its parameters", function()
    gives(
      "primitive a lsb:x op monitor interval=5 on-fail=block depth=10 op_meta k=v op start",
      [[<resources><primitive class="lsb" type="x"><operations>
        <op name="monitor" interval="5" on-fail="block">
          <instance_attributes><nvpair name="depth" value="10"/></instance_attributes>
          <meta_attributes><nvpair name="k" value="v"/></meta_attributes>
        </op>
        <op name="start" interval="0"/>
      </operations></primitive></resources>]]
    )
  end)

  it("ends a set's rule where its pairs begin", function()
    gives(
      "rsc_defaults night: 5: rule date spec hours=0-5 resource-stickiness=9",
      [[<rsc_defaults><meta_attributes id="night" score="5">
        <rule score="INFINITY"><date_expression operation="date_spec"><date_spec hours="0-5"/></date_expression></rule>
        <nvpair name="resource-stickiness" value="9"/>
      </meta_attributes></rsc_defaults>]]
    )
  end)

  it("lets a later statement change a set of options", function()
    gives(
      "property cib-bootstrap-options: a=1 b=2\nproperty other: a=3\nproperty a=4 c=5",
      [[<crm_config>
        <cluster_property_set id="cib-bootstrap-options">
          <nvpair name="a" value="4"/><nvpair name="b" value="2"/><nvpair name="c" value="5"/>
        </cluster_property_set>
        <cluster_property_set id="other"><nvpair name="a" value="3"/></cluster_property_set>
      </crm_config>]]
    )
  end)

  it("moves children into their parents, wherever they are defined", function()
    gives(
      "ms m g meta notify=true\nprimitive a lsb:x\nprimitive b lsb:x\ngroup g b a",
      [[<resources><master id="m">
        <group id="g"><primitive id="b" class="lsb" type="x"/><primitive id="a" class="lsb" type="x"/></group>
        <meta_attributes><nvpair name="notify" value="true"/></meta_attributes>
      </master></resources>]]
    )
  end)

  it("builds a bundle from its parts", function()
    gives(
      "primitive p lsb:x\nbundle b docker image=i replicas=2 network control-port=9 port-mapping id=m port=80 \\\n"
        .. "storage storage-mapping source-dir=/a target-dir=/b primitive p",
      [[<resources><bundle id="b">
        <docker image="i" replicas="2"/><network control-port="9"><port-mapping id="m" port="80"/></network>
        <storage><storage-mapping source-dir="/a" target-dir="/b"/></storage><primitive id="p" class="lsb" type="x"/>
      </bundle></resources>]]
    )
  end)

  it("reads locations of a resource, a pattern and a set", function()
    gives(
      "location a r role=Master -inf: n\nlocation b /^d\\.b/ resource-discovery=never 5: n\nlocation c { r s } 1: n",
      [[<constraints>
        <rsc_location id="a" rsc="r" role="Master" score="-INFINITY" node="n"/>
        <rsc_location id="b" rsc-pattern="^d\.b" resource-discovery="never" score="5" node="n"/>
        <rsc_location id="c" score="1" node="n">
          <resource_set><resource_ref id="r"/><resource_ref id="s"/></resource_set>
        </rsc_location>
      </constraints>]]
    )
  end)

  it("reads each form of rule", function()
    gives(
      [[location l r \
        rule $role=Master -inf: not_defined ping or ping number:lte 0 \
        rule ping: \
          #uname ne param{host} and date gt "2020-01-01 10:00" and date in start=2021-01-01 months=2]],
      [[<constraints><rsc_location rsc="r">
        <rule role="Master" score="-INFINITY" boolean-op="or">
          <expression operation="not_defined" attribute="ping"/>
          <expression attribute="ping" type="number" operation="lte" value="0"/>
        </rule>
        <rule score-attribute="ping" boolean-op="and">
          <expression attribute="#uname" operation="ne" value="host" value-source="param"/>
          <date_expression operation="gt" start="2020-01-01 10:00"/>
          <date_expression operation="in_range" start="2021-01-01"><duration months="2"/></date_expression>
        </rule>
      </rsc_location></constraints>]]
    )
  end)

  it("takes two resources for a plain constraint", function()
    gives(
      "colocation c 5: a b:Master node-attribute=rack\norder o Optional: b:promote a symmetrical=false\n"
        .. "order p 0: a b\nrsc_ticket t site: a:Master loss-policy=demote",
      [[<constraints>
        <rsc_colocation score="5" rsc="a" with-rsc="b" with-rsc-role="Master" node-attribute="rack"/>
        <rsc_order kind="Optional" first="b" first-action="promote" then="a" symmetrical="false"/>
        <rsc_order score="0" first="a" then="b"/>
        <rsc_ticket ticket="site" rsc="a" rsc-role="Master" loss-policy="demote"/>
      </constraints>]]
    )
  end)

  it("reads every spelling of a boolean that Pacemaker does", function()
    gives(
      "order o a b symmetrical=n\norder p b c symmetrical=Yes",
      [[<constraints>
        <rsc_order first="a" then="b" symmetrical="false"/>
        <rsc_order first="b" then="c" symmetrical="true"/>
      </constraints>]]
    )
  end)

  it("starts a new set at a bracket, and where the action changes", function()
    gives(
      "order o a b c:promote ( d ) [e f sequential=true] symmetrical=false\ncolocation c inf: _rsc_set_ a b",
      [[<constraints>
        <rsc_order symmetrical="false">
          <resource_set><resource_ref id="a"/><resource_ref id="b"/></resource_set>
          <resource_set action="promote"><resource_ref id="c"/></resource_set>
          <resource_set sequential="false"><resource_ref id="d"/></resource_set>
          <resource_set sequential="true" require-all="false">
            <resource_ref id="e"/><resource_ref id="f"/>
          </resource_set>
        </rsc_order>
        <rsc_colocation score="INFINITY">
          <resource_set><resource_ref id="a"/><resource_ref id="b"/></resource_set>
        </rsc_colocation>
      </constraints>]]
    )
  end)

  it("resolves a reference by id, by owner and by name", function()
    gives(
      "primitive a lsb:x params $one:k=1 ip=2 meta m=3\nprimitive b lsb:x params @one:j @ip meta $id-ref=a",
      [[<resources>
        <primitive class="lsb" type="x">
          <instance_attributes>
            <nvpair id="one" name="k" value="1"/><nvpair id="a-instance_attributes-ip" name="ip" value="2"/>
          </instance_attributes>
          <meta_attributes id="a-meta_attributes"><nvpair name="m" value="3"/></meta_attributes>
        </primitive>
        <primitive class="lsb" type="x">
          <instance_attributes>
            <nvpair id-ref="one" name="j"/><nvpair id-ref="a-instance_attributes-ip"/>
          </instance_attributes>
          <meta_attributes id-ref="a-meta_attributes"/>
        </primitive>
      </resources>]]
    )
  end)

  it("keeps one copy of a resource whose parent is printed as XML", function()
    gives(
      'primitive a lsb:x\nxml <group id="g"> \\\n  <primitive id="a" class="lsb" type="x"/> \\\n</group>\nclone c g',
      '<resources><clone id="c"><group id="g"><primitive id="a" class="lsb" type="x"/></group></clone></resources>'
    )
  end)

  it("tells whose defaults an XML set is by what it holds", function()
    local timeout = '<meta_attributes id="o"><nvpair name="timeout" value="9"/></meta_attributes>'
    local priority = '<meta_attributes id="r"><nvpair name="priority" value="9"/></meta_attributes>'
    local text = ("xml %s\nxml %s"):format(timeout, priority)
    gives(text, "<op_defaults>" .. timeout .. "</op_defaults>")
    gives(text, "<rsc_defaults>" .. priority .. "</rsc_defaults>")
  end)

  it("reads tags, fencing levels, alerts and access control", function()
    gives("tag t: a b", '<tags><tag id="t"><obj_ref id="a"/><obj_ref id="b"/></tag></tags>')
    gives(
      "fencing_topology n: a,b c attr:rack=1 d pattern:m.* e",
      [[<fencing-topology>
        <fencing-level target="n" index="1" devices="a,b"/><fencing-level target="n" index="2" devices="c"/>
        <fencing-level target-attribute="rack" target-value="1" index="1" devices="d"/>
        <fencing-level target-pattern="m.*" index="1" devices="e"/>
      </fencing-topology>]]
    )
    gives(
      'alert a "/bin/x" select nodes attributes { k } to { ops meta timeout=5 } to log',
      [[<alerts><alert id="a" path="/bin/x">
        <select><select_nodes/><select_attributes><attribute name="k"/></select_attributes></select>
        <recipient value="ops"><meta_attributes><nvpair name="timeout" value="5"/></meta_attributes></recipient>
        <recipient value="log"/>
      </alert></alerts>]]
    )
    gives(
      "role r read meta:db deny type:nvpair attr:value\nacl_target ann r",
      [[<acls>
        <acl_role id="r">
          <acl_permission kind="read" xpath="//primitive[@id='db']/meta_attributes"/>
          <acl_permission kind="deny" object-type="nvpair" attribute="value"/>
        </acl_role>
        <acl_target id="ann"><role id="r"/></acl_target>
      </acls>]]
    )
  end)

  it("gives each element the line that it stands on", function()
    local lines = {}
    local root = check.parse('# note\nprimitive a lsb:x \\\n\n meta k=v\nxml <group id="g"> \\\n<utilization/></group>')
    tree.walk(tree.find(root, "configuration", "resources"), function(element)
      lines[element.tag] = element.line
    end)
    assert.same({ resources = 1, primitive = 2, meta_attributes = 4, nvpair = 4, group = 5, utilization = 6 }, lines)
  end)

  it("never generates an id that the text uses, even later", function()
    local root = check.parse("primitive a lsb:x meta k=1 meta k=2\nprimitive a-meta_attributes lsb:x")
    local sets = tree.find(root, "configuration", "resources", "primitive")
    assert.same({ "a-meta_attributes-1", "a-meta_attributes-2" }, { sets[1].id, sets[2].id })
  end)

  it("has an old schema if the cluster ran Pacemaker 1", function()
    assert.equal("pacemaker-2.10", check.parse("property dc-version=1.1.11-x")["validate-with"])
    assert.equal("pacemaker-3.9", check.parse("property dc-version=2.1.5-x")["validate-with"])
  end)

  it("is refused where it is not understood, without showing a value", function()
    for _, case in ipairs({
      { "primitve b Dummy", 'did you mean "primitive"' },
      { "hunter2 more=words", "not understood as a statement" },
      { "primitive b Dummy hunter2", "not understood as a part of this primitive" },
      { "mtea k=hunter2", 'did you mean "meta"', after = "primitive b Dummy params k=v \\\n" },
      { "location l a 1: n", "not understood", after = "primitive b Dummy meta k=v \\\n" },
      { 'primitive b Dummy params k="hunter2', "quotation is not closed" },
      { "primitive b Dummy \\", "ends in the middle" },
      { "primitive b params k=hunter2", "expected a resource agent" },
      { "primitive b ocf:Dummy", "ocf:PROVIDER:TYPE" },
      { "primitive b Dummy op_meta k=hunter2", "has to follow an op" },
      { "primitive b Dummy meta $id-ref=gone", "does not show the id" },
      { "primitive a Dummy", "already defined on line 1" },
      { "group g a aa", 'unknown resource "aa"' },
      { "group g a a", 'already in "g"' },
      { "clone c c", "cannot hold" },
      { "location l a lots: n", "score of this rsc_location" },
      { "location l a 1: n m", "not understood" },
      { "location l a rule x is hunter2", "expected lt, gt" },
      { "location l a rule defined x and defined y or defined z", 'both "and" and "or"' },
      { "colocation c inf: a b:Mastr", "with-rsc-role" },
      { "colocation c inf: a", "two resources" },
      { "colocation c inf: a ( b c", "closing bracket" },
      { "order o a ( b ]", "closes none" },
      { "order o a b c tag=hunter2", "option is not understood" },
      { 'xml <nvpair value="&hunter2;"/>', "not well formed" },
      { "xml <status/>", "no place" },
      { "crm configure delete a", "not understood" },
    }) do
      refuses("primitive a Dummy\n" .. (case.after or "") .. case[1], case.after and 3 or 2, case[2])
    end
  end)
end)
