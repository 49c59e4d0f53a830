local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")

local TEXTS = {
  xml = '<configuration>\n  <nodes><node id="1"\n    uname="n1"/></nodes>\n</configuration>\n',
  lua = 'return {\n  nodes = { "n1" },\n}\n',
  json = '{\n  "nodes": ["n1"]\n}\n',
}

local CAPTURES = {
  ["a quoted mail"] = { "[^\n]*\n", "> %0" },
  ["a ticket"] = { ".+", "Ours (new):\n{code}\n%0{code}\nIs 1 < 2?" },
  ["a session"] = { ".+", "ann@a:~> sudo cat f\n[sudo] password for ann: \n%0ann@a:~> " },
  ["the host before each line"] = { "[^\n]*\n", "a: %0" },
  ["colours"] = { "%w+", "\27[32m%0\27[m" },
  ["non-breaking spaces"] = { "\n  ", "\n\u{A0} " },
}

local function refusal(text)
  return tostring(select(2, pcall(roost.parse, text, "f")))
end

describe("a capture", function()
  for format, text in pairs(TEXTS) do
    for name, change in pairs(CAPTURES) do
      it(("of %s is read with %s"):format(format, name), function()
        local cluster = roost.parse((text:gsub(change[1], change[2])))
        assert.same({ format, "n1" }, { cluster.format, cluster:plan().nodes[1].name })
      end)
    end
  end

  it("keeps the lines of the user's file", function()
    assert.matches("^f:4: broken XML", refusal("Ann wrote:\n> > <cib>\n> >\n> > <a b/></cib>"))
  end)

  it("keeps a non-breaking space in a value", function()
    local cluster = roost.parse('{\n\u{A0} "nodes": ["n\u{A0}1"] }')
    assert.equal("n\u{A0}1", cluster:plan().nodes[1].name)
  end)

  it("keeps what a long string of Lua holds", function()
    local cluster = roost.parse("--[[\n```\n```\n]]\nreturn {\u{A0}\nnodes = { [[n\u{A0}1]] } }")
    assert.equal("n\u{A0}1", cluster:plan().nodes[1].name)
  end)

  it("of expectations is read", function()
    local expectations = files.write("expected", '```json\n[{ "runs":\u{A0}"db" }]\n```')
    local cluster = files.write("cluster", 'return { nodes = { "n1" }, resources = { { id = "db" } } }')
    assert.equal(0, command.run({ "check", expectations, cluster }).status)
  end)

  it("is refused with the limit if its format shows too late", function()
    assert.matches("limit of 64 KiB", refusal(("a line of a log\n"):rep(5000) .. TEXTS.xml))
  end)
end)

describe("a pasted CIB", function()
  local function notes(text)
    return table.concat(roost.parse(text).notes, "\n")
  end

  it("may be followed by a signature with an address and a link", function()
    local mail = "Hello,\n\n" .. TEXTS.xml .. "\n-- \nAnn <ann.b@example.com> <https://example.com>\n"
    assert.equal("n1", roost.parse(mail):plan().nodes[1].name)
  end)

  for name, colour in pairs({ plain = "", coloured = "\27[m" }) do
    it("has a note if a later command may have changed the cluster: " .. name, function()
      local session = "a:~ # cibadmin -Q\n" .. TEXTS.xml .. colour .. "a:~ # crm status\n"
      assert.not_matches("changed", notes(session))
      assert.matches("line 7 may have changed", notes(session .. "a:~ # crm resource stop db\n"))
    end)

    it("has a note if it has gone through a filter: " .. name, function()
      assert.matches("line 1 has gone through grep", notes("# cibadmin -Q | grep -v x\n" .. TEXTS.xml .. colour))
      assert.not_matches("grep", notes("# ps | grep x\n# cibadmin -Q\n" .. TEXTS.xml .. colour))
    end)
  end
end)

describe("a CIB that ACLs have filtered", function()
  local PRINTED = '<cib>\n<configuration>\n<nodes>\n<node id="1" uname="n1"/>\n</nodes>\n</configuration>\n</cib>\n'
  local ACLS =
    '<crm_config><cluster_property_set><nvpair name="enable-acl" value="on"/></cluster_property_set></crm_config>'

  it("is known by a root without attributes", function()
    assert.matches("^f:1: .*no attributes.*ACLs", refusal(PRINTED))
  end)

  it("is not one that cibadmin cannot have printed, by its layout or by a missing id", function()
    assert.equal("cib", roost.parse((PRINTED:gsub("\n", "", 1))).root.tag)
    assert.equal("cib", roost.parse((PRINTED:gsub(' id="1"', ""))).root.tag)
  end)

  it("is known in any layout, where ACLs are on", function()
    assert.matches("no attributes.*ACLs", refusal("<cib><configuration>" .. ACLS .. "</configuration></cib>"))
  end)

  it("is known by a missing section, where ACLs are on", function()
    local text = '<cib validate-with="pacemaker-3.5"><configuration>%s<nodes/><resources/>%s</configuration></cib>'
    assert.matches("no <constraints>.*ACLs", refusal(text:format(ACLS, "")))
    assert.equal("cib", roost.parse(text:format(ACLS, "<constraints/>")).root.tag)
  end)
end)
