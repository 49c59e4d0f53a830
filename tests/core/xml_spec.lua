local core = require("roost.core")

local function failure(text)
  local root, message, line = core.parse_xml(text)
  assert.is_nil(root)
  return message, line
end

local function numbered(template, count)
  local parts = {}
  for i = 1, count do
    parts[i] = template:format(i)
  end
  return table.concat(parts)
end

describe("parse_xml", function()
  it("gives elements with their lines, attributes and children, and drops the rest", function()
    assert.same(
      { tag = "a", line = 1, x = "1", { tag = "b", line = 2, x = "" }, { tag = "b", line = 3, x = "1" } },
      core.parse_xml('<a x="1">text<!-- note -->\n<b x=""/>\n<b x="1"/></a>')
    )
  end)

  it("unescapes values", function()
    assert.equal('<&"é', core.parse_xml('<a x="&lt;&amp;&quot;&#233;"/>').x)
  end)

  it("keeps an attribute apart from the field of the same name", function()
    assert.same({ tag = "a", line = 1, ["@tag"] = "t", ["@line"] = "l" }, core.parse_xml('<a tag="t" line="l"/>'))
  end)

  it("keeps an attribute called compact apart from the compact children, and inside them", function()
    local root = core.parse_xml('<l compact="1"><r compact="2"/></l>', "l")
    collectgarbage()
    assert.equal("1", root["@compact"])
    assert.same({ tag = "r", line = 1, ["@compact"] = "2" }, root.compact:child(1))
  end)

  it("keeps prefixes as part of names", function()
    assert.same({ tag = "p:a", line = 1, ["p:x"] = "1" }, core.parse_xml('<p:a xmlns:p="urn:p" p:x="1"/>'))
  end)

  it("follows a declared encoding", function()
    assert.equal("é", core.parse_xml('<?xml version="1.0" encoding="ISO-8859-1"?><a x="\xe9"/>').x)
  end)

  it("reads a document of many blocks", function()
    local root = core.parse_xml("<a>" .. numbered('\n<b id="%d"/>', 20000) .. "</a>")
    assert.same({ tag = "b", line = 20001, id = "20000" }, root[#root])
  end)

  it("allows text after the root, but no more XML", function()
    assert.equal("a", core.parse_xml("<a/>\n[root@n1 ~]# ").tag)
    assert.matches("more XML follows", (failure("<a/><a/>")))
    assert.matches("more XML follows", (failure("<a/>\n$" .. (" "):rep(100000) .. "<a/>")))
  end)

  it("names the element that is left open", function()
    assert.same({ "broken XML: this closing tag does not match <b> of line 2", 3 }, { failure("<a>\n<b>\n</a>\n") })
    assert.same({ "broken XML: the input ends inside <b> of line 2", 3 }, { failure("<a>\n<b>\n<c x=") })
  end)

  it("quotes no part of a value in a message", function()
    for _, value in ipairs({ "a&secret;", "a&secret", 'a" secret b', 'a"secret', "a<secret", "\xffsecret" }) do
      local message = failure('<a x="' .. value .. '"/>')
      assert.matches("^broken XML: ", message)
      assert.not_matches("secret", message)
    end
    assert.not_matches("secret", (failure('<a><!-- x="secret" -- --></a>')))
  end)

  it("accepts a DOCTYPE only without declarations", function()
    assert.equal("a", core.parse_xml('<!DOCTYPE a SYSTEM "absent.dtd"><a/>').tag)
    assert.matches("declares entities", (failure('<!DOCTYPE a [<!ENTITY e "x">]><a x="&e;"/>')))
  end)

  it("limits nesting", function()
    assert.equal("a", core.parse_xml(("<a>"):rep(100) .. ("</a>"):rep(100)).tag)
    assert.matches("limit of 100$", (failure(("<a>"):rep(101) .. ("</a>"):rep(101))))
  end)

  it("limits the number of different names", function()
    assert.equal("", core.parse_xml("<a" .. numbered(' x%d=""', 999) .. "/>").x999)
    assert.matches("limit of 1000 ", (failure("<a" .. numbered(' x%d=""', 1000) .. "/>")))
    assert.matches("limit of 1000 ", (failure("<a" .. numbered(' x%d=""', 200000) .. "/>")))
  end)

  it("limits the number of elements", function()
    assert.matches("limit of 4000000 elements", (failure("<a>" .. ("<b/>"):rep(4000000) .. "</a>")))
  end)

  it("has a lower limit on what is not compact", function()
    local text = "<a>" .. ('<b x="" y=""/>'):rep(1000000) .. "</a>"
    assert.matches("limit of 3000000 elements and attributes", (failure(text)))
    assert.is_truthy(core.parse_xml(text, "a"))
  end)

  it("limits the warnings that it passes over", function()
    assert.equal(10000, #core.parse_xml("<a>" .. ("<p:b/>"):rep(10000) .. "</a>"))
    assert.matches("limit of 10000 misused", (failure("<a>" .. ("<p:b/>"):rep(10001) .. "</a>")))
  end)

  it("reports the failure of its stream", function()
    local stream = core.string_stream("<a>" .. (" "):rep(100000) .. "</a>", 70000)
    assert.same({ "larger than the limit of 70000 bytes" }, { (failure(stream)) })
  end)
end)

describe("a compact element", function()
  local function compact_of(children)
    local element = core.parse_xml("<a><list>" .. children .. "</list></a>", "list")[1]
    assert.equal(0, #element)
    collectgarbage()
    return element.compact
  end

  it("gives a child in full", function()
    local compact = compact_of('<r/><r id="2"><list><op/></list></r>')
    assert.same(
      { tag = "r", line = 1, id = "2", { tag = "list", line = 1, { tag = "op", line = 1 } } },
      compact:child(2)
    )
    assert.error_matches(function()
      compact:child(3)
    end, "no such child")
  end)

  it("keeps some of its children compact", function()
    local compact = compact_of('<r id="1"/><r id="2"><op/></r><r id="3"/>')
    local part = compact:only({ 2, 3 })
    assert.same({ "2", "3" }, part:values("id"))
    assert.same(compact:child(2), part:child(1))
    assert.same({}, compact:only({}):values("id"))
    assert.error_matches(function()
      part:only({ 3 })
    end, "no such child")
  end)

  it("lists one attribute of its children", function()
    assert.same({ "1", "", "3" }, compact_of('<r id="1"><op id="x"/></r><r/><r id="3"/>'):values("id"))
    assert.same({ "" }, compact_of("<r/>"):values("unused"))
    assert.same({}, compact_of(""):values("id"))
  end)

  it("finds for each child the first that is alike", function()
    local compact = compact_of([[
      <r id="1" type="A"><op rc="0" call="1"/></r>
      <r id="2" type="B"><op rc="0" call="2"/></r>
      <r type="A" id="3"><op call="3" rc="0"><deeper/></op></r>
      <r id="4" type="A"><op rc="7" call="4"/></r>
      <r id="5" type="A"><op rc="0" call="5"/><op rc="0"/></r>
      <r id="6" type="A"><other rc="0" call="6"/></r>
      <s id="7" type="A"><op rc="0" call="7"/></s>
      <r id="8" type="B"><op rc="0" type="C"/></r>]])
    assert.same({ 1, 2, 1, 4, 5, 6, 7, 2 }, compact:shapes({ "type", "unused" }, { "rc" }))
  end)

  it("tells an absent attribute from an empty one", function()
    assert.same({ 1, 2, 1 }, compact_of('<r/><r x=""/><r y=""/>'):shapes({ "x" }, {}))
  end)
end)
