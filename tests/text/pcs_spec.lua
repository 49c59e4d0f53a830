local check = require("tests.text.check")("pcs")
local tree = require("roost.tree")

local gives, refuses = check.gives, check.refuses

describe("the text of pcs", function()
  it("gives the same resources in the old layout and the new", function()
    local expected = [[<resources><clone id="c">
      <meta_attributes><nvpair name="promotable" value="true"/></meta_attributes>
      <group id="g"><primitive id="db" class="ocf" provider="x" type="Y">
        <instance_attributes>
          <nvpair name="dir" value=""/><nvpair name="opts" value="-a b=c"/><nvpair name="motd" value="good day"/>
        </instance_attributes>
        <operations>
          <op id="m" name="monitor" interval="5s" role="Master">
            <instance_attributes><nvpair name="depth" value="1"/></instance_attributes>
          </op>
          <op id="s" name="stop" interval="0s" on-fail="block"/>
        </operations>
      </primitive></group>
    </clone></resources>]]
    gives(
      [[
Resources:
 Clone: c
  Meta Attrs: promotable=true
  Group: g
   Resource: db (class=ocf provider=x type=Y)
    Attributes: dir= opts="-a b=c" motd=good day
    Operations: monitor interval=5s role=Master depth=1 (m)
                stop interval=0s on-fail=block (s)]],
      expected
    )
    gives(
      [[
Resources:
  Clone: c
    Meta Attributes:
      promotable=true
    Group: g
      Resource: db (class=ocf provider=x type=Y)
        Attributes: db-params
          dir=
          opts="-a b=c"
          motd="good day"
        Operations:
          monitor: m
            interval=5s
            role=Promoted
            depth=1
          stop: s
            interval=0s on-fail=block]],
      expected
    )
  end)

  it("builds a bundle from its parts", function()
    gives(
      [[
Resources:
  Bundle: b
    Podman: image=i:1 replicas=2 run-command="/bin/x y"
    Network: control-port=9
    Port Mapping:
      port=80 (p)
    Storage Mapping:
      source-dir=/a target-dir=/b (s)
    Resource: r (class=lsb type=x)]],
      [[<resources><bundle id="b">
        <podman image="i:1" replicas="2" run-command="/bin/x y"/>
        <network control-port="9"><port-mapping id="p" port="80"/></network>
        <storage><storage-mapping id="s" source-dir="/a" target-dir="/b"/></storage>
        <primitive id="r" class="lsb" type="x"/>
      </bundle></resources>]]
    )
  end)

  it("puts fence devices first, and keeps one that is in a group there", function()
    gives(
      [[
Resources:
  Group: g
    Resource: inner (class=stonith type=x)
Stonith Devices:
  Resource: inner (class=stonith type=x)
  Resource: alone (class=stonith type=x)]],
      [[<resources>
        <primitive id="alone" class="stonith" type="x"/>
        <group id="g"><primitive id="inner" class="stonith" type="x"/></group>
      </resources>]]
    )
  end)

  it("gives the same locations in all three layouts", function()
    local expected = [[<constraints>
      <rsc_location id="l" rsc="a" node="n" score="-50" role="Master"/>
      <rsc_location rsc-pattern="^d" node="m" score="INFINITY" resource-discovery="never"/>
    </constraints>]]
    local old = [[
Location Constraints:
  Resource: a
    Disabled on:%s n (score:-50) (role: Master) (id:l)
  Resource pattern: ^d
    Enabled on:%s m (score:INFINITY) (resource-discovery=never)]]
    gives(old:format("", ""), expected)
    gives(old:format("\n      Node:", "\n      Node:"), expected)
    gives(
      [[
Location Constraints:
  Promoted resource 'a' avoids node 'n' with score 50 (id: l)
  resource pattern '^d' prefers node 'm' with score INFINITY
    resource-discovery=never]],
      expected
    )
  end)

  it("reads nested rules and each form of expression", function()
    gives(
      [[
Location Constraints:
  Resource: a
    Constraint (expired): l
      Rule (expired): boolean-op=or score-attribute=ping (id:r)
        Expression: not_defined ping
        Expression: v gt version 1.2
        Expression: room eq back office
        Rule: score=0
          Expression: date lt 2001-01-01 10:00
          Expression: date in_range to 2002-01-01
          Expression: date in_range 2000-01-01 to duration
            Duration: years=1
          Expression: (id:e)
            Date Spec: hours=9-16]],
      [[<constraints><rsc_location id="l" rsc="a"><rule id="r" boolean-op="or" score-attribute="ping">
        <expression operation="not_defined" attribute="ping"/>
        <expression attribute="v" operation="gt" type="version" value="1.2"/>
        <expression attribute="room" operation="eq" value="back office"/>
        <rule score="0">
          <date_expression operation="lt" end="2001-01-01 10:00"/>
          <date_expression operation="in_range" end="2002-01-01"/>
          <date_expression operation="in_range" start="2000-01-01"><duration years="1"/></date_expression>
          <date_expression id="e" operation="date_spec"><date_spec hours="9-16"/></date_expression>
        </rule>
      </rule></rsc_location></constraints>]]
    )
  end)

  it("gives the same colocations, orderings and tickets in both layouts", function()
    local expected = [[<constraints>
      <rsc_colocation id="colocation-a-b" rsc="a" with-rsc="b" with-rsc-role="Master" score="5"/>
      <rsc_order id="o" first="b" first-action="promote" then="a" kind="Optional" symmetrical="false"/>
      <rsc_order id="sets" kind="Serialize">
        <resource_set sequential="false"><resource_ref id="a"/><resource_ref id="b"/></resource_set>
        <resource_set id="last" action="stop"><resource_ref id="c"/></resource_set>
      </rsc_order>
      <rsc_ticket rsc="a" rsc-role="Master" ticket="t" loss-policy="demote"/>
    </constraints>]]
    gives(
      [[
Colocation Constraints:
  a with b (score:5) (with-rsc-role:Master)
Ordering Constraints:
  promote b then a (kind:Optional) (non-symmetrical) (id:o)
  Resource Sets:
    set a b sequential=false set c action=stop (id:last) setoptions kind=Serialize (id:sets)
Ticket Constraints:
  Master a loss-policy=demote ticket=t]],
      expected
    )
    gives(
      [[
Colocation Constraints:
  resource 'a' with Promoted resource 'b'
    score=5
Order Constraints:
  promote resource 'b' then resource 'a' (id: o)
    symmetrical=0 kind=Optional
Order Set Constraints:
  Set Constraint: sets
    kind=Serialize
    Resource Set:
      Resources: 'a', 'b'
      sequential=0
    Resource Set: last
      Resources: 'c'
      action=stop
Ticket Constraints:
  Promoted resource 'a' depends on ticket 't'
    loss-policy=demote]],
      expected
    )
  end)

  it("puts a location's sets before its rules", function()
    gives(
      "Location Set Constraints:\n Set Constraint:\n  Rules:\n   Rule: score=1\n    Expression: defined x\n"
        .. "  Resource Set:\n   Resources: 'a'",
      [[<constraints><rsc_location>
        <resource_set><resource_ref id="a"/></resource_set>
        <rule score="1"><expression operation="defined" attribute="x"/></rule>
      </rsc_location></constraints>]]
    )
  end)

  it("reads properties and defaults with a colon, with an equals sign, and with rules", function()
    local properties = [[<crm_config><cluster_property_set id="cib-bootstrap-options">
      <nvpair name="cluster-name" value="a: b"/>
    </cluster_property_set></crm_config>]]
    gives("Cluster Properties:\n cluster-name: a: b", properties)
    gives('Cluster Properties: cib-bootstrap-options\n  cluster-name="a: b"', properties)
    gives(
      "Resources Defaults:\n priority: 1",
      '<rsc_defaults><meta_attributes><nvpair name="priority" value="1"/></meta_attributes></rsc_defaults>'
    )
    gives(
      [[
Resources Defaults:
  No defaults set
Operations Defaults:
  Meta Attrs: slow score=2
    timeout=9 (id: t)
    Rule: score=0
      Expression: resource ::Dummy
      Expression: op monitor interval=5s]],
      [[<op_defaults><meta_attributes id="slow" score="2">
        <nvpair id="t" name="timeout" value="9"/>
        <rule score="0"><rsc_expression type="Dummy"/><op_expression name="monitor" interval="5s"/></rule>
      </meta_attributes></op_defaults>]]
    )
  end)

  it("takes Pacemaker's nodes, and corosync's only if there are none", function()
    gives("Corosync Nodes:\n x\nPacemaker Nodes:\n cat a", '<nodes><node uname="cat"/><node uname="a"/></nodes>')
    gives("Corosync Nodes:\n x\nPacemaker Nodes:\nQuorum:\n  Options:\n    k: 1", '<nodes><node uname="x"/></nodes>')
  end)

  it("takes node attributes from a listing that is appended", function()
    local text = "Pacemaker Nodes:\n a\n# pcs node attribute\nNode Attributes:\n a: rack=1\n far: rack=2"
    gives(
      text,
      [[<nodes>
        <node uname="a"><instance_attributes><nvpair name="rack" value="1"/></instance_attributes></node>
        <node uname="far" type="remote">
          <instance_attributes><nvpair name="rack" value="2"/></instance_attributes>
        </node>
      </nodes>]]
    )
    assert.not_matches("node attribute", check.notes(text))
    assert.matches("node attribute", check.notes("Pacemaker Nodes:\n a"))
  end)

  it("reads fencing levels, alerts and tags", function()
    local levels = '<fencing-topology><fencing-level target-pattern="n.*" index="2" devices="a,b"/></fencing-topology>'
    gives("Fencing Levels:\n  Target (regexp): n.*\n    Level 2 - a,b", levels)
    gives("Fencing Levels:\n  Target (regexp): n.*\n    Level 2: a b", levels)
    gives(
      "Alerts:\n Alert: a (path=/bin/x)\n  Recipients:\n   Recipient: r (value=the ops)",
      '<alerts><alert id="a" path="/bin/x"><recipient id="r" value="the ops"/></alert></alerts>'
    )
    gives("Tags:\n t\n   a\n   b", '<tags><tag id="t"><obj_ref id="a"/><obj_ref id="b"/></tag></tags>')
  end)

  it("gives like constraints ids of their own, and each its line", function()
    local root = check.parse("Ordering Constraints:\n  a then b\n\n  a then b")
    local first, second = table.unpack(tree.find(root, "configuration", "constraints"))
    assert.same({ "order-a-b", 2, "order-a-b-1", 4 }, { first.id, first.line, second.id, second.line })
  end)

  it("says that constraints alone place nothing", function()
    assert.matches("defines no resources", check.notes("Ordering Constraints:\n  a then b"))
  end)

  it("warns of a sequence that pcs may have sorted", function()
    local text = "Order Set Constraints:\n Set Constraint:\n  Resource Set:\n   Resources: %s"
    assert.matches("sorted the resources of the set on line 3", check.notes(text:format("'a', 'b'")))
    assert.not_matches("sorted", check.notes(text:format("'b', 'a'")))
    assert.not_matches("sorted", check.notes(text:format("'a', 'b'\n   sequential=0")))
  end)

  it("is refused at its last line here, without showing a value", function()
    local resource = "Resources:\n Resource: a (class=lsb type=x)\n"
    for _, case in ipairs({
      { "Resorces:", 'did you mean "Resources"' },
      { resource .. "  Attributes: k=v\nhunter2", "not understood as a heading" },
      { resource .. "  Atributes: k=hunter2", 'did you mean "Attributes"' },
      { resource .. "  Attributes: id\n   hunter2", "expected NAME=VALUE" },
      { resource .. "  Attributes: id\n   k=v\n    hunter2", "part of line 4" },
      { resource .. "  Operations: hunter2", "expected an operation" },
      { resource .. " Resource: b (template=t)", "does not print the template" },
      { resource .. " Resource: b", "has no type" },
      { resource .. " Clone: c", "has no primitive or group" },
      { "Cluster Name: c\n hunter2", "part of line 1" },
      { "Ordering Constraints:\n a before b", "not understood as a rsc_order" },
      { "Ordering Constraints:\n reboot a then b", "first-action" },
      { "Colocation Constraints:\n a with b (scor:1)", "option is not understood" },
      { "Colocation Constraints:\n a with b (score:1) maybe", "expected options in brackets" },
      { "Location Constraints:\n Resource: \n  Enabled on: n (score:1)", "does not show the resources" },
      { "Location Constraints:\n resource 'a'", "neither a node and a score nor a rule" },
      { "Location Constraints:\n Resource: a\n  Constraint: l\n   Rule: score=1", "no expression" },
      { "Location Constraints:\n Resource: a\n  Constraint: l\n   Rule: id-ref=r", "does not show the id" },
      { "Tags:\n$ pcs resource delete a", "not understood" },
    }) do
      refuses(case[1], select(2, case[1]:gsub("\n", "")) + 1, case[2])
    end
  end)

  it("is refused when a section comes twice", function()
    refuses(("Colocation Constraints:\n a with b (score:1)\n"):rep(2), 3, "already on line 1")
  end)

  it("is refused when nested too deep", function()
    local lines = { "Quorum:" }
    for depth = 1, 100 do
      lines[#lines + 1] = (" "):rep(depth) .. "Options:"
    end
    refuses(table.concat(lines, "\n"), 65, "more than 64 deep")
  end)
end)
