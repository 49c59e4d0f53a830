local check = require("tests.text.check")("pcs")

describe("what pcs has wrapped at 40 columns", function()
  it("is joined at blanks, at hyphens, and within long words", function()
    check.gives(
      [[
Resources:
  Resource: the-big-web-server-of-the-
      shop (class=ocf provider=heartbeat
      type=Dummy)
    Attributes: p
      map=node1.example.com:1;node2.exam
          ple.com:2
      motd="good day to all who come to
          this shop"
]],
      [[<resources><primitive id="the-big-web-server-of-the-shop" class="ocf" provider="heartbeat" type="Dummy">
        <instance_attributes id="p"><nvpair name="map" value="node1.example.com:1;node2.example.com:2"/>
        <nvpair name="motd" value="good day to all who come to this shop"/></instance_attributes>
      </primitive></resources>]]
    )
  end)

  it("keeps an id that has fallen on the next lines", function()
    check.gives(
      [[
Location Constraints:
  resource 'web' avoids node 'n1' with
      score INFINITY (id:
      location-number-1-of-web-server-n1
      --INFINITY)
]],
      [[<constraints><rsc_location id="location-number-1-of-web-server-n1--INFINITY" rsc="web" node="n1"
        score="-INFINITY"/></constraints>]]
    )
  end)

  it("gives its place back to a value that fits only without its indentation", function()
    local long = ("x"):rep(37)
    check.gives(
      ("Cluster Properties: o\na=%s\n  b=1\nc=%s"):format(long, long),
      ([[<crm_config><cluster_property_set><nvpair name="a" value="%s"/><nvpair name="b" value="1"/>
      <nvpair name="c" value="%s"/></cluster_property_set></crm_config>]]):format(long, long)
    )
  end)

  it("has a note where a blank in a value may be lost", function()
    local text = 'Cluster Properties: o\n  motd="we look after you all, with pre-\n      and after-sales"'
    assert.matches("wrapped a value on line 2", check.notes(text))
  end)
end)

describe("the newer sections of pcs", function()
  it("give a secret parameter the placeholder that the CIB has", function()
    check.gives(
      "Resources:\n  Resource: a (class=lsb type=a)\n    Attributes: p\n      Secret Attributes:\n        key",
      [[<resources><primitive class="lsb" type="a"><instance_attributes><nvpair name="key" value="lrm://"/>
      </instance_attributes></primitive></resources>]]
    )
  end)

  it("give an alert what it receives, and pass over users and groups", function()
    check.gives(
      "UID/GID: uid=a gid=b\nAlerts:\n  Alert: a\n    Path: /a\n    Receives:\n      nodes\n      attributes: 'x', 'y'",
      [[<alerts><alert path="/a"><select><select_nodes/>
      <select_attributes><attribute name="x"/><attribute name="y"/></select_attributes></select></alert></alerts>]]
    )
  end)
end)
