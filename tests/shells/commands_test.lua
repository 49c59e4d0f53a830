-- Runs each kind of command through sh and the real pcs and crm, on a file. `make test-shells` runs this.
local command = require("tests.support.command")
local files = require("tests.support.files")
local on_file = require("tests.shells.on_file")
local private = require("tests.support.private")
local roost = require("roost")

local ORIGINAL = "tests/shells/cluster.xml"
local PLAN = roost.read(ORIGINAL):plan({})
local ODD_NODE, ODD_TEXT = "a&b $(odd)", [[-a 'b' "c" $HOME `d` \ <&> #e=f]]

--- Pastes a command, with a copy of the CIB for a cluster. `mocks` has the text of programs that replace real ones.
local function paste(text, mocks, original)
  original = original or ORIGINAL
  local cib = files.write("cib.xml", files.read(original))
  local result, temporary = on_file(text, cib, mocks)
  local facts = command.shell(("python3 -B tests/shells/facts.py %s %s"):format(original, cib))
  assert(facts.status == 0, facts.err)
  result.changes = {}
  for fact in facts.out:gmatch("[^\n]+") do
    table.insert(result.changes, fact)
  end
  result.left_behind = command.shell(("grep -rl secret %s"):format(temporary)).out
  return result
end

local function meta(resource, name, value)
  return { kind = "meta", resource = resource, name = name, value = value }
end

local function location(resource, node, score, role)
  return { kind = "location", id = "new", resource = resource, node = node, score = score, role = role }
end

local function colocation(resource, with, score, with_role)
  return { kind = "colocation", id = "new", resource = resource, with = with, score = score, with_role = with_role }
end

local UNBAN = { kind = "remove", id = "cli-ban-web-on-n1" }
local UNBANNED = "- rsc_location cli-ban-web-on-n1 node=n1 role=Started rsc=web score=-INFINITY"

--- What each does, its edits, and all that is to change.
local CASES = {
  { "removes one ban of two", { UNBAN }, UNBANNED },
  {
    "removes a constraint whose id is a keyword",
    { { kind = "remove", id = "rule" } },
    "- rsc_order rule first=web then=site",
  },
  {
    "removes an operation",
    { { kind = "remove", id = "web-monitor" } },
    "- op web interval=30s name=monitor timeout=20s",
  },
  {
    "sets an option",
    { { kind = "option", name = "no-quorum-policy", value = "freeze" } },
    "+ cluster cluster_property_set no-quorum-policy='freeze'",
  },
  {
    "removes an option",
    { { kind = "option", name = "stop-all-resources" } },
    "- cluster cluster_property_set stop-all-resources='true'",
  },
  {
    "changes an option in a later set",
    { { kind = "option", name = "maintenance-mode", value = "false" } },
    "- cluster cluster_property_set maintenance-mode='true'",
    "+ cluster cluster_property_set maintenance-mode='false'",
  },
  {
    "sets a default",
    { { kind = "default", name = "resource-stickiness", value = "1" } },
    "+ defaults meta_attributes resource-stickiness='1'",
  },
  {
    "changes a meta-attribute",
    { meta("web", "target-role", "Started") },
    "- web meta_attributes target-role='Stopped'",
    "+ web meta_attributes target-role='Started'",
  },
  { "removes a meta-attribute", { meta("web", "target-role") }, "- web meta_attributes target-role='Stopped'" },
  {
    "sets a member's meta-attribute, and not its group's",
    { meta("ip", "priority", 2) },
    "+ ip meta_attributes priority='2'",
  },
  { "sets a clone's meta-attribute", { meta("db-clone", "clone-max", 2) }, "+ db-clone meta_attributes clone-max='2'" },
  { "sets a cloned primitive's meta-attribute", { meta("db", "priority", 2) }, "+ db meta_attributes priority='2'" },
  {
    "sets a bundle's meta-attribute",
    { meta("box", "is-managed", "true") },
    "+ box meta_attributes is-managed='true'",
  },
  {
    "sets a fence device's meta-attribute",
    { meta("fence", "priority", -1) },
    "+ fence meta_attributes priority='-1'",
  },
  {
    "removes a meta-attribute from a later set",
    { meta("nightly", "is-managed") },
    "- nightly meta_attributes is-managed='false'",
  },
  {
    "puts no new meta-attribute under a rule",
    { meta("nightly", "priority", 2) },
    "+ nightly meta_attributes priority='2'",
  },
  {
    "keeps text as it is",
    { meta("web", "note", ODD_TEXT) },
    [[+ web meta_attributes note='-a \'b\' "c" $HOME `d` \\ <&> #e=f']],
  },
  {
    "changes a parameter",
    { { kind = "parameter", resource = "web", name = "fake", value = "new" } },
    "- web instance_attributes fake='old'",
    "+ web instance_attributes fake='new'",
  },
  {
    "removes a parameter",
    { { kind = "parameter", resource = "web", name = "fake" } },
    "- web instance_attributes fake='old'",
  },
  {
    "sets a node attribute",
    { { kind = "attribute", node = "n2", name = "rack", value = "a" } },
    "+ n2 instance_attributes rack='a'",
  },
  {
    "sets an attribute of a node with an odd name",
    { { kind = "attribute", node = ODD_NODE, name = "rack", value = "a" } },
    "+ a&b $(odd) instance_attributes rack='a'",
  },
  {
    "ends a standby",
    { { kind = "attribute", node = "n1", name = "standby" } },
    "- n1 instance_attributes standby='on'",
  },
  {
    "ends a maintenance",
    { { kind = "attribute", node = "n1", name = "maintenance" } },
    "- n1 instance_attributes maintenance='on'",
  },
  {
    "clears a health attribute",
    { { kind = "attribute", node = "n1", name = "#health-disk" } },
    "- n1 instance_attributes #health-disk='red'",
  },
  {
    "ends a standby that lasts until the next boot",
    { { kind = "attribute", node = "n2", name = "standby", transient = true } },
    "- transient n2 instance_attributes standby='on'",
  },
  { "sets a capacity", { { kind = "capacity", node = "n2", name = "cpu", value = 4 } }, "+ n2 utilization cpu='4'" },
  {
    "adds a location, and keeps the others for that node",
    { location("db-clone", "n2", 7) },
    "+ rsc_location new node=n2 rsc=db-clone score=7",
  },
  {
    "adds a location for a role",
    { location("db-clone", "n1", -1000000, "Promoted") },
    "+ rsc_location new node=n1 role=Promoted rsc=db-clone score=-INFINITY",
  },
  {
    "adds a location beside a rule for that node",
    { location("site", "n2", 7) },
    "+ rsc_location new node=n2 rsc=site score=7",
  },
  {
    "adds a location with odd names",
    { location("with", ODD_NODE, 7) },
    "+ rsc_location new node=a&b $(odd) rsc=with score=7",
  },
  {
    "adds a colocation with a role",
    { colocation("web", "db-clone", 1000000, "Promoted") },
    "+ rsc_colocation new rsc=web score=INFINITY with-rsc=db-clone with-rsc-role=Promoted",
  },
  {
    "adds a negative colocation",
    { colocation("web", "nightly", -1000000) },
    "+ rsc_colocation new rsc=web score=-INFINITY with-rsc=nightly",
  },
  {
    "adds a second colocation of two resources",
    { colocation("site", "web", 5) },
    "+ rsc_colocation new rsc=site score=5 with-rsc=web",
  },
  {
    "adds an ordering with actions",
    {
      {
        kind = "order",
        id = "new",
        first = "db-clone",
        first_action = "promote",
        next = "web",
        next_action = "start",
        strength = "Optional",
        symmetrical = false,
      },
    },
    "+ rsc_order new first=db-clone first-action=promote kind=Optional symmetrical=false then=web then-action=start",
  },
  {
    "changes a constraint",
    { { kind = "amend", id = "site-with-web", attributes = { score = "INFINITY" } } },
    "- rsc_colocation site-with-web rsc=site score=10 with-rsc=web",
    "+ rsc_colocation site-with-web rsc=site score=INFINITY with-rsc=web",
  },
  {
    "adds a monitor for a role",
    { { kind = "monitor", resource = "db", interval = "11s", role = "Promoted" } },
    "+ op db interval=11s name=monitor role=Promoted",
  },
  {
    "adds a second monitor",
    { { kind = "monitor", resource = "web", interval = "11s" } },
    "+ op web interval=11s name=monitor",
  },
  {
    "adds a fence device's monitor",
    { { kind = "monitor", resource = "fence", interval = "60s" } },
    "+ op fence interval=60s name=monitor",
  },
  {
    "activates a ticket",
    { { kind = "activate", ticket = "site-a" } },
    "- ticket_state site-a granted=true standby=true",
    "+ ticket_state site-a granted=true standby=false",
  },
  {
    "makes several edits",
    { UNBAN, meta("fence", "priority", 1), location("web", "n1", 7) },
    UNBANNED,
    "+ fence meta_attributes priority='1'",
    "+ rsc_location new node=n1 rsc=web score=7",
  },
}

for position, tool in ipairs({ "pcs", "crm" }) do
  local function line(edits)
    return private.commands(PLAN, edits)[position].line
  end

  describe("a command for " .. tool, function()
    for _, case in ipairs(CASES) do
      it(case[1], function()
        local text = line(case[2])
        local result = paste(text)
        assert(result.status == 0, text .. "\n" .. result.err)
        assert.same({ table.unpack(case, 3) }, result.changes, text)
        assert.equal("", result.left_behind)
      end)
    end

    it("works on a CIB that crm configure cannot read", function()
      for _, swap in ipairs({ { "<docker", "<podman" }, { '"n4"', [["it's"]] } }) do
        local path = files.write("other.xml", (files.read(ORIGINAL):gsub(swap[1], swap[2])))
        local text = private.commands(roost.read(path):plan({}), { UNBAN })[position].line
        assert.same({ UNBANNED }, paste(text, nil, path).changes)
      end
    end)

    it("upgrades the schema", function()
      local changes = paste(line({ { kind = "upgrade" } })).changes
      assert.matches("^%- schema pacemaker%-3%.7\n%+ schema pacemaker%-[%d.]+$", table.concat(changes, "\n"))
    end)

    it("pushes nothing, and leaves no copy, if a step fails", function()
      local clash = { kind = "location", id = "site", resource = "with", node = "n1", score = 1 }
      local result = paste(line({ UNBAN, clash, meta("web", "priority", 1) }))
      assert.not_equal(0, result.status)
      assert.same({ {}, "" }, { result.changes, result.left_behind })
    end)

    it("keeps its copy private, and removes it when it is interrupted", function()
      local interrupt = 'stat -c %a "$(dirname "$CIB_file")"; kill -TERM $PPID'
      local result = paste(line({ meta("fence", "priority", 1), UNBAN }), { crm_resource = interrupt, crm = interrupt })
      assert.same({ "700\n", {}, "" }, { result.out, result.changes, result.left_behind })
    end)

    it("hands what needs a running cluster to the right program", function()
      local mocks = {}
      for _, name in ipairs({ "pcs", "crm", "crm_resource", "ssh", "booth" }) do
        mocks[name] = ('printf "%%s|" %s "$@"; echo'):format(name)
      end
      local edits = {
        { kind = "cleanup", resource = "fence", node = "n1" },
        { kind = "cleanup", resource = "web", node = ODD_NODE },
        { kind = "start", node = "n2" },
        { kind = "grant", ticket = "site-a" },
      }
      local native = {
        pcs = { "pcs|stonith|cleanup|fence|node=n1|", "pcs|cluster|start|n2|" },
        crm = { "crm|resource|cleanup|fence|n1|", "ssh|n2|crm|cluster|start|" },
      }
      local calls = "%s\ncrm_resource|--cleanup|--resource=web|--node=a&b $(odd)|\n%s\nbooth|grant|--|site-a|\n"
      assert.equal(calls:format(table.unpack(native[tool])), paste(line(edits), mocks).out)
    end)

    it("of an export does what its CIB says", function()
      local policy = files.write("p.lua", [[return { score = function(_, _, scores) scores:add("n4", 9) end }]])
      local input = files.write(
        "in.xml",
        (files.read(ORIGINAL):gsub('value="true"/>\n *</cluster_p', 'value="false"/></cluster_p'))
      )
      local exported = files.write("out.xml", command.output({ "export", "--policy", policy, input }))
      local wanted = command.shell(("python3 -B tests/shells/facts.py %s %s"):format(input, exported)).out
      local result = paste(command.output({ "export", "--policy", policy, "--as", tool, input }), nil, input)
      assert.matches("roost%-export", wanted)
      assert.equal(wanted, table.concat(result.changes, "\n") .. "\n")
    end)
  end)
end

describe("a CIB that is converted from shell text", function()
  it("can be changed by pcs", function()
    local text = "node 1: n1 attributes standby=on\nnode 2: n2\nprimitive db Dummy\nproperty stonith-enabled=false\n"
    local cib = files.write("converted.xml", command.output({ "convert", "--to", "xml", "-", input = text }))
    assert.same({ "n2" }, roost.read(cib):plan({}):nodes_of("db"))
    local result = on_file("pcs node standby n2 && pcs node unstandby n1", cib)
    assert.equal(0, result.status, result.err)
    assert.same({ "n1" }, roost.read(cib):plan({}):nodes_of("db"))
  end)
end)
