local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local support = require("tests.policy.support")
local tree = require("roost.tree")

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
    assert.equal(CIB:format(OWN:format(PIN:format(501))), export(CIB:format(OWN:format("")), "--policy", SECOND).out)
  end)

  it("opens an empty section", function()
    local opened = "<constraints>" .. PIN:format(1) .. "\n    </constraints>"
    assert.equal(CIB:format(opened), export(CIB:format("<constraints />"), "--policy", SECOND).out)
  end)

  it("replaces an earlier export, and without a policy removes it", function()
    local original = CIB:format(OWN:format(""))
    local first = export(original, "--policy", SECOND).out
    assert.equal(first, export(first, "--policy", SECOND).out)
    assert.equal(original, export(first).out)
    assert.equal(original, export((first:gsub('501"/>', '501">\n</rsc_location>'))).out)
  end)

  it("leaves failover working", function()
    local cluster = roost.parse(export(CIB:format(OWN:format("")), "--policy", SECOND).out)
    assert.same({ "né's" }, cluster:plan({}):nodes_of("a"))
    assert.same({ "n1" }, cluster:plan({ events = { { standby = "né's" } } }):nodes_of("a"))
  end)

  it("prints one command that replaces an earlier export", function()
    local exported = CIB:format(OWN:format(PIN:format(1))):gsub("né's", "n2"):gsub("n&#233;'s", "n2")
    local pcs = export(exported, "--policy", SECOND, "--as", "pcs").out
    local steps =
      "constraint remove roost%-export%-a%-on%-n___s &&\n.* score=501 '#uname' eq n2 &&\n *pcs cluster cib%-push"
    assert.matches(steps, pcs)
    local crm = export(exported, "--policy", SECOND, "--as", "crm").out
    assert.matches("delete roost%-export%-a%-on%-n___s &&\n.* a 501: n2 .*cibadmin %-%-patch", crm)
  end)

  it("writes nothing, and exits with 1, if Pacemaker would not follow", function()
    local out = files.folder() .. "/out.xml"
    local result = export(CIB:format("<constraints/>"), "--policy", policy("scores:ban(plan.usable)"), "-o", out)
    assert.matches("Pacemaker would not follow for a: on n1 instead of stopped", result.err, 1, true)
    assert.same({ 1, "" }, { result.status, result.out })
    assert.is_nil(io.open(out))
  end)

  it("gives commands, but no CIB, for a text with masked passwords", function()
    local text = 'node 1: n1\nnode 2: n2\nprimitive a Dummy params passwd="******"\nproperty stonith-enabled=false\n'
    local refused = export(text, "--policy", SECOND)
    assert.same({ 3, "" }, { refused.status, refused.out })
    assert.matches("--as crm", refused.err, 1, true)
    assert.equal(
      "crm configure location roost-export-a-on-n2 a 1: n2\n",
      export(text, "--policy", SECOND, "--as", "crm").out
    )
  end)
end)

--- The export of a policy that sends some resources to a node: its scores by id, and why it is refused.
local function sending(description, names, node)
  local body = "if (' %s '):find(' ' .. resource.name .. ' ') and role ~= 'Promoted' then scores:add('%s', 90000) end"
  local answer = command.json({ "export", "--policy", policy(body:format(names, node)), clusters.file(description) })
  local scores = {}
  for _, preference in ipairs(answer.added) do
    scores[preference.id:gsub("^roost%-export%-", "")] = preference.score
  end
  return scores, table.concat(answer.refusals, "\n")
end

describe("an export", function()
  it("has no constraint for what is in place, or follows by itself", function()
    local description = {
      nodes = { "n1", "n2" },
      defaults = { stickiness = 30 },
      resources = { { id = "a", running = "n1" }, { id = "b", running = "n1" }, { id = "c", running = "n2" } },
      constraints = { { colocate = "b", with = "a" } },
    }
    assert.same({ ["a-on-n2"] = 61 }, (sending(description, "a c", "n2")))
  end)

  local function connected(second, stickiness)
    return {
      nodes = { { name = "n1", transient = { pingd = 1000 } }, { name = "n2", transient = { pingd = second } } },
      defaults = { stickiness = stickiness },
      resources = { { id = "a", running = "n1" }, { id = "b", running = "n1" } },
      constraints = { { id = "reach", location = "a", rule = "defined pingd", score_attribute = "pingd" } },
    }
  end

  it("may outweigh stickiness, but not connectivity", function()
    assert.same({ { ["a-on-n2"] = 401 }, "" }, { sending(connected(1000, 400), "a", "n2") })
    local scores, why = sending(connected(1000, 600), "a", "n2")
    assert.same({}, scores)
    assert.matches("a would stay running on n2 when pingd (read by reach) turns to 0 there", why, 1, true)
  end)

  it("sends nothing that needs connectivity to a node that has none", function()
    assert.matches(
      "a would be running on n2, which lacks connectivity",
      select(2, sending(connected(0, 5000), "a", "n2"))
    )
    assert.same({ { ["b-on-n2"] = 5001 }, "" }, { sending(connected(0, 5000), "b", "n2") })
  end)

  it("does not keep a service from the last node with connectivity", function()
    local description = connected(1000, 100)
    description.nodes[3] = { name = "n3", transient = { pingd = 1000 } }
    description.constraints[2] = { location = "a", node = "n1", score = 850 }
    assert.matches("a would not move to n3 when pingd", select(2, sending(description, "a", "n2")))
  end)

  it("says what it does at once", function()
    local path = clusters.file({ nodes = { "n1", "n2" }, resources = { { id = "a", running = "n1" } } })
    assert.matches("at once, this moves a from n1 to n2", command.run({ "export", "--policy", SECOND, path }).err)
  end)

  it("does not outweigh a node's health", function()
    local well = { ["#health-disk"] = "green" }
    local description = {
      options = { ["node-health-strategy"] = "progressive", ["node-health-red"] = -100 },
      nodes = { { name = "n1", transient = well }, { name = "n2", transient = well } },
      resources = { { id = "a", running = "n1", stickiness = 60 } },
    }
    assert.matches(
      "a would stay running on n2 when #health%-disk turns to red",
      select(2, sending(description, "a", "n2"))
    )
  end)

  local function replicated(promotion, constraint)
    local db = { id = "db", promotable = true, instances = 2, promoted = "n1", running = "n2", promotion = promotion }
    return {
      nodes = { "n1", "n2", "n3" },
      resources = { db, { id = "ip", running = "n1" } },
      constraints = { constraint },
    }
  end

  it("moves a replica, and leaves its promotion to the agent", function()
    local scores, why = sending(replicated({ n1 = 900, n2 = 5 }), "db", "n3")
    assert.equal("", why)
    assert.same(
      { ["db-clone-on-n1"] = scores["db-clone-on-n3"], ["db-clone-on-n3"] = scores["db-clone-on-n1"] },
      scores
    )
    assert.is_true(scores["db-clone-on-n3"] > 0)
  end)

  it("is refused if the policy has moved a promotion", function()
    local second = policy("if role == 'Promoted' then scores:add('n2', 5000) end")
    local result =
      command.run({ "export", "--policy", second, clusters.file(replicated({ n1 = 900, n2 = 5, n3 = 5 })) })
    assert.equal(1, result.status)
    assert.matches("The promotion is left to its agent", result.err)
  end)

  it("does not outweigh the agent by way of a dependent", function()
    local description = replicated({ n1 = 10, n2 = 5 }, { colocate = "ip", with = "db", with_role = "Promoted" })
    local onto_second = policy("if role == 'Promoted' or resource.id == 'ip' then scores:add('n2', 5000) end")
    local result = command.run({ "export", "--policy", onto_second, clusters.file(description) })
    assert.matches("db would stay promoted on n2 when master%-db turns to 5 there", result.err)
  end)

  it("does not rank the replicas by way of a dependent, even where stickiness outweighs the agent already", function()
    local description = replicated({ n1 = 10, n2 = 5 }, { colocate = "ip", with = "db", with_role = "Promoted" })
    description.defaults = { stickiness = 100 }
    assert.same(
      { {}, "a preference of ip for n2 would count towards the promotion of db, which is left to its agent" },
      { sending(description, "ip", "n2") }
    )
  end)

  it("promotes no replica that has no score", function()
    local description = replicated({ n1 = 10 }, { colocate = "db", role = "Promoted", with = "ip", score = 100 })
    assert.matches(
      "db would be promoted on n2, where its agent has given it no",
      select(2, sending(description, "ip", "n2"))
    )
  end)

  it("carries a promotion that only locations decide", function()
    local description = replicated(nil, { location = "db", role = "Promoted", rule = "defined #uname", score = 10 })
    local second = policy("if role == 'Promoted' then scores:add('n2', 5000) end")
    local plan = roost.parse(command.output({ "export", "--policy", second, clusters.file(description) })):plan({})
    assert.same({ "n2" }, support.promoted(plan))
  end)

  it("loses no failover", function()
    local description = {
      nodes = { "n1", "n2", "n3" },
      resources = {
        { id = "fence", agent = "stonith:fence_xvm", params = { pcmk_host_list = "n1 n3" }, running = "n3" },
        { id = "a", running = "n1" },
      },
    }
    assert.matches("a would no longer be running after the loss of n2", select(2, sending(description, "a", "n2")))
  end)
end)

describe("a quoted command line", function()
  it("gives the shell the same words, and the terminal no control character", function()
    for _, name in ipairs({ "a b", "it's", "$HOME", "#uname", "*", "~", "a\nb!\\n", "a\u{9b}b", "x=1", "\\", '"' }) do
      local path =
        clusters.file({ nodes = { "n1", name }, resources = { { id = "a", running = "n1", stickiness = 1 } } })
      local line = command.output({ "export", "--as", "pcs", "--policy", policy("scores:add('n1', -5)"), path })
      assert.not_matches("[%c\194].", line)
      local location = command.shell('cibadmin() { printf %s "$5"; }\n' .. line).out
      assert.equal(
        name,
        tree.find(
          roost.parse(CIB:format("<constraints>" .. location .. "</constraints>")).root,
          "configuration",
          "constraints"
        )[1].node
      )
    end
  end)
end)
