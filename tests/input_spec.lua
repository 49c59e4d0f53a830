local command = require("tests.support.command")
local files = require("tests.support.files")
local is_error = require("tests.support.is_error")
local roost = require("roost")
local tree = require("roost.tree")

local CONFIGURATION = [[
<configuration>
  <crm_config/>
  <nodes><node id="1" uname="né"/><node id="far" uname="far" type="remote"/></nodes>
  <resources/>
  <constraints/>
</configuration>]]
local CIB = '<cib validate-with="pacemaker-3.0">' .. CONFIGURATION .. "</cib>\n"
local DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

local function first_node(result)
  return tree.find(result.root, "configuration", "nodes", "node")
end

local function states(result)
  return tree.children(tree.child(result.root, "status"), "node_state")
end

local function refusal(read, ...)
  local ok, problem = pcall(read, ...)
  assert.is_false(ok)
  assert.is_true(is_error(problem))
  assert.equal("input", problem.kind)
  return tostring(problem)
end

local function utf16(text, order)
  return (
    ("\u{feff}" .. text):gsub(utf8.charpattern, function(character)
      return string.pack(order .. "I2", utf8.codepoint(character))
    end)
  )
end

describe("a CIB as people save it", function()
  for _, case in ipairs({
    { "with a byte order mark", "\u{feff}" .. CIB, 3 },
    { "with CRLF", (CIB:gsub("\n", "\r\n")), 3 },
    { "in UTF-16", utf16(CIB, ">"), 3 },
    { "in UTF-16 that still declares UTF-8", utf16(DECLARATION .. CIB, "<"), 4 },
    { "with a blank line before the declaration", "\n" .. DECLARATION .. CIB, 5 },
    { "with comments before the declaration", "<!-- a\nb --><!-- c -->\n" .. DECLARATION .. CIB, 6 },
    { "between shell prompts", "[root@n1 ~]# cibadmin -Q\n" .. CIB .. "[root@n1 ~]# ", 4 },
    { "in a fenced block of a ticket", "Here it is:\n```xml\n" .. CIB .. "```\n", 5 },
    { "as a bare configuration", CONFIGURATION, 3 },
    { "inside a tool's result", "<pacemaker-result>" .. CIB .. "<status/></pacemaker-result>", 3 },
  }) do
    it("is read " .. case[1] .. ", with its own line numbers", function()
      local result = roost.read(files.write("cib", case[2]))
      assert.equal("cib", result.root.tag)
      assert.same({ tag = "node", id = "1", uname = "né", line = case[3] }, first_node(result))
    end)
  end

  it("gets the sections that it lacks", function()
    local root = roost.parse('<cib epoch="1"><configuration><resources/></configuration></cib>').root
    for _, tag in ipairs({ "crm_config", "nodes", "resources", "constraints" }) do
      assert.equal(1, #tree.children(root[1], tag))
    end
    assert.equal("status", root[2].tag)
  end)

  it("keeps its text on request", function()
    assert.is_nil(roost.parse(CIB).text)
    assert.equal(CIB, roost.parse("$ cibadmin -Q\n" .. CIB, "cib", { keep_text = true }).text)
  end)
end)

describe("an input without status", function()
  it("has its cluster nodes online, with quorum, and says so", function()
    local result = roost.parse(CIB)
    assert.equal(1, #states(result))
    assert.same(
      { id = "1", uname = "né", in_ccm = "true", crmd = "online", join = "member", expected = "member" },
      tree.attributes(states(result)[1])
    )
    assert.equal("1", result.root["have-quorum"])
    assert.matches("no status", result.notes[1])
  end)

  it("is left alone on request, if Pacemaker reads it", function()
    for _, text in ipairs({ CIB, DECLARATION .. CIB, "\n<!-- a -->" .. CIB }) do
      local result = roost.parse(text, "cib", { assume_online = false })
      assert.same({}, states(result))
      assert.same({}, result.notes)
    end
  end)

  it("is taken as online even so, if Pacemaker refuses it", function()
    for _, text in ipairs({ CONFIGURATION, "# cibadmin -Q\n" .. CIB, (CIB:gsub("<constraints/>", "")), "node n1\n" }) do
      assert.equal(1, #states(roost.parse(text, "cib", { assume_online = false })))
    end
  end)

  it("is not one in which a node is known to be down", function()
    local result = roost.parse("<cib>" .. CONFIGURATION .. '<status><node_state id="1"/></status></cib>')
    assert.same({ { id = "1" }, {} }, { tree.attributes(states(result)[1]), result.notes })
  end)
end)

describe("the format", function()
  for _, case in ipairs({
    { "crm", "n1:~ # crm configure show\r\nnode 1: n1 \\\r\n  attributes a=b\r\n" },
    { "crm", 'node n1\nxml \\\n<primitive id="a" class="lsb" type="a"/>\n' },
    { "pcs", "[root@n1 ~]# pcs config\nCluster Name: c\nPacemaker Nodes:\n n1\n" },
    { "lua", '-- node n2 is gone\nreturn { nodes = { "n1" } }' },
  }) do
    it(("%s is told from %q, in UTF-8 and UTF-16"):format(case[1], case[2]:match("%C*")), function()
      for _, text in ipairs({ case[2], utf16(case[2], "<") }) do
        assert.equal("n1", roost.parse(text):plan().nodes[1].name)
      end
    end)
  end
end)

describe("input that cannot be read", function()
  it("is named when it is missing, or a folder without a CIB", function()
    local folder = files.folder()
    assert.equal(folder .. "/absent: No such file or directory", refusal(roost.read, folder .. "/absent"))
    assert.matches(folder .. ": holds no CIB", refusal(roost.read, folder), 1, true)
  end)

  for _, case in ipairs({
    { "empty", " \n", "^f: the input is empty" },
    { "binary", "\127ELF\0\0", "^f: binary data" },
    { "a zip file", "PK\3\4\0\0", "^f: this is packed with zip" },
    { "prose", "\nDear all,\nplease help\n", "^f:2: not a CIB, a description" },
    { "broken XML", '$ cat f\n<cib>\n<a x="1"y="2"/></cib>', "^f:3: broken XML: a space is missing" },
    { "other XML", "\n<crm_mon/>", "^f:2: not a CIB: the root element is <crm_mon>" },
    { "a CIB without configuration", "<cib><status/></cib>", "^f:1: the <cib> has no <configuration>" },
    { "two CIBs", CIB .. "$ cibadmin -Q\n" .. CIB, "^f:7: broken XML: more XML follows" },
    { "half a UTF-16 character", utf16(CIB, "<") .. "x", "^f: not valid UTF%-16" },
    { "too long a text", "node n1\n" .. (" "):rep(16 << 20), "^f: larger than the limit of 16 MiB" },
  }) do
    it("gets its cause when it is " .. case[1], function()
      assert.matches(case[3], refusal(roost.parse, case[2], "f"))
    end)
  end
end)

describe("a running program", function()
  local function run(call, words)
    local script = ('print(require("roost").%s.root[1][2][1].uname)'):format(call)
    return command.run(table.move({ "run", files.write("show.lua", script) }, 1, 2, 1, words))
  end

  local function with_cibadmin(script)
    local folder = files.folder()
    assert(os.execute("chmod +x " .. files.quote(files.write("cibadmin", "#!/bin/sh\n" .. script, folder))))
    return { env = { "PATH=" .. folder } }
  end

  it("reads standard input", function()
    assert.equal("né\n", run('read("-")', { input = CIB }).out)
  end)

  it("asks cibadmin for the live CIB", function()
    assert.equal("né\n", run("live()", with_cibadmin('[ "$*" = -Q ] && echo ' .. files.quote(CIB))).out)
  end)

  it("passes on why cibadmin failed", function()
    local result = run("live()", with_cibadmin("echo 'Could not connect' >&2; exit 102"))
    assert.matches("cibadmin -Q: cannot query the cluster: Could not connect\n", result.err, 1, true)
  end)
end)
