-- Secrets and control characters are planted wherever an input has room for them, and no verb may print them.
local command = require("tests.support.command")
local files = require("tests.support.files")
local json = require("dkjson")
local new_dice = require("tests.support.dice")

local SECRET = "Xyzzy"
local CONTROLS = { "\u{9B}", "\u{85}", "\u{202E}", "\u{2066}", "\127" }
local UNPRINTABLE = { "[\0-\8\11-\31\127]", "\xC2[\x80-\x9F]", "\xE2\x80[\xAA-\xAE]", "\xE2\x81[\xA6-\xA9]" }

-- In these, $ stands for a secret and ~ for a control character.
local INPUTS = {}

INPUTS.xml = [[
<cib validate-with="pacemaker-3.9" crm_feature_set="3.17.4" have-quorum="1" dc-uuid="1" execution-date="86400">
<configuration><crm_config><cluster_property_set id="o">
  <nvpair id="o1" name="api_token" value="$"/><nvpair id="o2" name="cluster-name" value="c~"/>
  <nvpair id="o3" name="no-quorum-policy" value="st~op"/></cluster_property_set></crm_config>
<nodes><node id="1" uname="n1"><instance_attributes id="a">
  <nvpair id="a1" name="ipmi_password" value="$"/><nvpair id="a2" name="site" value="s~"/>
  <nvpair id="a3" name="url" value="https://u:$@h/"/></instance_attributes>
  <utilization id="u"><nvpair id="u1" name="c~pu" value="4"/></utilization></node>
  <node id="2" uname="n~2"/></nodes>
<resources>
  <primitive id="fence" class="stonith" type="fence_x~"><instance_attributes id="f">
    <nvpair id="f1" name="login" value="$"/></instance_attributes>
    <meta_attributes id="m"><nvpair id="m1" name="passwd" value="$"/><nvpair id="m2" name="ipaddr" value="$"/>
    <nvpair id="m3" name="target-role" value="St~"/></meta_attributes></primitive>
  <primitive id="db" class="ocf" provider="x" type="Db"><operations>
    <op id="op" name="monitor" interval="10s"><instance_attributes id="i"><nvpair id="i1" name="dsn" value="$"/>
    </instance_attributes><meta_attributes id="j"><nvpair id="j1" name="password" value="$"/></meta_attributes></op>
  </operations><instance_attributes id="p"><nvpair id="p1" name="home" value="$"/></instance_attributes></primitive>
  <clone id="c~"><meta_attributes id="k"><nvpair id="k1" name="promotable" value="true"/></meta_attributes>
    <primitive id="w~" class="ocf" provider="x" type="Web"/></clone>
  <bundle id="b"><podman image="i~" options="--env PASSWORD=$" run-command="run $"/></bundle>
</resources>
<constraints><rsc_location id="l~" rsc="db" node="n~2" score="5"/>
  <rsc_location id="r" rsc="db"><rule id="r1" score="-INFINITY" boolean-op="or">
    <expression id="r2" attribute="ipmi_password" operation="ne" value="$"/>
    <expression id="r3" attribute="site" operation="eq" value="t~"/></rule></rsc_location>
  <rsc_location id="s" rsc="db"><rule id="s1" score="7" boolean-op="or">
    <expression id="s2" attribute="site" operation="ne" value="home" value-source="param"/>
    <expression id="s3" attribute="url" operation="gt" value="1" type="integer"/></rule></rsc_location>
  <rsc_location id="w" rsc="w~"><rule id="w1" score="-INFINITY">
    <expression id="w2" attribute="ipmi_password" operation="eq" value="$"/></rule></rsc_location>
  <rsc_location id="t" rsc="fence"><rule id="t1" score-attribute="ipmi_password">
    <expression id="t2" attribute="ipmi_password" operation="defined"/></rule></rsc_location>
  <rsc_colocation id="v" rsc="b" with-rsc="fence" score="INFINITY" node-attribute="ipmi_password"/>
  <rsc_colocation id="x~" rsc="db" with-rsc="c~" score="9"/><rsc_order id="y~" first="gone~" then="db"/></constraints>
<rsc_defaults><meta_attributes id="d"><nvpair id="d1" name="secret" value="$"/></meta_attributes></rsc_defaults>
<op_defaults><meta_attributes id="e"><nvpair id="e1" name="passwd" value="$"/></meta_attributes></op_defaults>
<alerts><alert id="al" path="/a"><instance_attributes id="g"><nvpair id="g1" name="hook" value="$"/>
  </instance_attributes><recipient id="h" value="https://h/$"/></alert></alerts>
</configuration><status>
<node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
  <transient_attributes id="1"><instance_attributes id="z"><nvpair id="z1" name="authKey" value="$"/>
  <nvpair id="z2" name="master-w~" value="5"/></instance_attributes></transient_attributes>
  <lrm id="1"><lrm_resources><lrm_resource id="db" class="ocf" provider="x" type="Db">
  <lrm_rsc_op id="db_last_0" operation="start" call-id="1" rc-code="0" op-status="0" interval="0" op-digest="0"/>
  <lrm_rsc_op id="db_last_failure_0" operation="monitor" call-id="2" rc-code="1" op-status="0" interval="10000"
    exit-reason="it fell~"/></lrm_resource></lrm_resources></lrm></node_state>
<node_state id="2" uname="n~2" in_ccm="true" crmd="online" join="member" expected="member"/>
</status></cib>
]]

INPUTS.lua = [[
return {
  now = 86400,
  nodes = { { name = "n1", attributes = { ipmi_password = "$", site = "s~" } }, "n~2" },
  properties = { api_token = "$" },
  resources = {
    { id = "fence", agent = "stonith:fence_x", params = { login = "$" }, meta = { passwd = "$" } },
    { id = "db", running = "n1", operations = { { "monitor", interval = "10s", params = { dsn = "$" } } } },
    { id = "w~", instances = 2 },
    { bundle = "b", image = "i~", options = "--env PASSWORD=$" },
  },
}
]]

INPUTS.json = [[
{ "now": 86400, "nodes": [{ "name": "n1", "attributes": { "ipmi_password": "$", "site": "s~" } }, "n~2"],
  "resources": [{ "id": "db", "running": "n1", "params": { "login": "$" }, "meta": { "passwd": "$" } }, "w~"] }
]]

INPUTS.crm = [[
node 1: n1 attributes ipmi_password=$ site="s~"
node 2: n2
primitive fence stonith:fence_x params login="$" meta passwd=$ note="~"
primitive db ocf:x:Db params home='$' op monitor interval=10s dsn=$
location l db rule 5: site eq "s~"
alert al "/a" attributes hook=$ to "https://h/$"
property cib-bootstrap-options: api_token=$ cluster-name="c~"
rsc_defaults rsc-options: secret=$
]]

INPUTS.pcs = [[
Cluster Name: c~
Corosync Nodes:
 n1 n2
Pacemaker Nodes:
 n1 n2

Resources:
 Resource: db (class=ocf provider=x type=Db)
  Attributes: home="$ $" login=$
  Meta Attrs: passwd=$ note=~
  Operations: monitor interval=10s dsn=$ (db-monitor)

Stonith Devices:
 Resource: fence (class=stonith type=fence_x)
  Attributes: login=$

Cluster Properties:
 api_token: $
Node Attributes:
 n1: ipmi_password=$ site=s~
]]

local function planted(text, dice)
  return (text:gsub("[$~]", { ["$"] = SECRET .. dice:between(1, 1e6), ["~"] = dice:pick(CONTROLS) }))
end

--- The text with a slip just before or after one of its secrets.
local function damaged(text, dice)
  local spots = {}
  for first, after in text:gmatch("()" .. SECRET .. "%d+()") do
    table.move({ first - 2, first - 1, first, after }, 1, 4, #spots + 1, spots)
  end
  local at = dice:pick(spots)
  local slip = dice:pick({ "", " ", "\n", '"', "'", "\\", "&", "<", "=", "\27", '"..', '" ' })
  return text:sub(1, at - 1) .. slip .. text:sub(at + dice:between(0, 1))
end

local function assert_clean(words, may_hold_parameters)
  local result = command.run(words)
  local call = table.concat(words, " ")
  assert(result.status ~= 70, call .. ": " .. result.err)
  local told = may_hold_parameters and result.err or result.out .. result.err
  local secret = told:find(SECRET, 1, true)
  assert(not secret, secret and ("%s tells a secret: %s"):format(call, told:sub(math.max(1, secret - 90), secret + 9)))
  for _, pattern in ipairs(UNPRINTABLE) do
    local at = told:find(pattern)
    assert(not at, at and ("%s prints a control: %q"):format(call, told:sub(math.max(1, at - 90), at + 9)))
  end
  return result
end

local EXPECTED = files.write("e.json", json.encode({ { runs = "db", after = { nodes = 2 } } }))

--- The operands and options of each verb. `other` is the same cluster with other secrets.
local function calls_on(path, other)
  return {
    actions = { "--standby", "n1", path },
    check = { "-j1", EXPECTED, path },
    diff = { path, other },
    explain = { "db", path },
    export = { "--policy", "spread", path },
    releases = {},
    review = { path, other },
    simulate = { "-sU", path },
    sweep = { "-j1", path },
    timeline = { path, other },
  }
end

local formats = {}
for _, verb in ipairs(command.verbs()) do
  formats[verb] = command.output({ verb, "--help" }):match("%-%-format (%S+)")
end

for seed, kind in ipairs({ "xml", "lua", "json", "crm", "pcs" }) do
  describe("an input in " .. kind, function()
    local dice = new_dice(seed)
    local text = planted(INPUTS[kind], dice)
    local path = files.write("in\27[2J\u{202E}." .. kind, text)
    local other = files.write("other." .. kind, (text:gsub(SECRET, SECRET .. "0")))

    it("is read, with all that was planted", function()
      assert.matches(SECRET, command.output({ "convert", path }))
    end)

    for _, verb in ipairs(command.verbs()) do
      it("leaks nothing through " .. verb, function()
        for format in (formats[verb] or ""):gmatch("%l+") do
          local words = { verb, "--format", format, table.unpack(calls_on(path, other)[verb] or { path }) }
          assert_clean(words, verb == "convert" or (verb == "export" and format == "xml"))
        end
      end)
    end

    it("leaks nothing in the explanation of any resource, on any node", function()
      for _, row in ipairs(command.json({ "scores", path }).allocations) do
        for node in pairs(row.scores) do
          assert_clean({ "explain", row.resource, "--node", node, path })
        end
      end
    end)

    it("leaks nothing when it is damaged", function()
      for _ = 1, 40 do
        local broken = files.write("broken." .. kind, damaged(text, dice))
        assert_clean({ dice:pick({ "place", "lint" }), broken })
      end
    end)
  end)
end

describe("an error in a user's Lua", function()
  it("has no control character, nor a byte that is not UTF-8", function()
    local policy = files.write("p.lua", [[error("a\27[2J\u{9B}b\u{202E}c\x9Bd")]])
    local result = assert_clean({ "place", "--policy", policy, "examples/shop.lua" })
    assert.equal(("roost: %s:1: a [2J b c\u{FFFD}d\n"):format(policy), result.err)
  end)

  it("names the line and the mistake in a description, but not the password", function()
    local mistakes = {
      ['"Xyzzy }\n'] = "unfinished string",
      ["1Xyzzy"] = "malformed number",
      ["Xyzzy-1"] = "attempt to perform arithmetic on a nil value",
      ['("Xyzzy")()'] = "attempt to call a string value",
    }
    for typed, mistake in pairs(mistakes) do
      local path = files.write("d.lua", "return {\n  passwd = " .. typed .. " }")
      assert.equal(("roost: %s:2: %s\n"):format(path, mistake), command.run({ "place", path }).err)
    end
  end)
end)

describe("a name with control characters", function()
  local name = "a\u{9B}\u{202E}b"
  local path = files.write("d.json", json.encode({ nodes = { name }, resources = { "db" } }))

  it("has spaces for them in the scores", function()
    assert.matches("db allocation score on a  b: 0\n", command.output({ "scores", path }))
  end)

  it("is spelt out in a command, so that the CIB gets the same", function()
    local cluster = files.write("d.json", json.encode({ nodes = { "a", name }, resources = { "db" } }))
    local policy = files.write("p.lua", "return { score = function(plan, _, scores) scores:add(plan.nodes[2], 5) end }")
    local line = assert_clean({ "export", "--as", "crm", "--policy", policy, cluster }).out
    local given = command.shell('cibadmin() { echo "$@"; }; crm() { echo "$@"; }; ' .. line).out
    assert.matches('node="a&#155;&#8238;b"', given, 1, true)
  end)

  it("is escaped in data, and so reads back the same", function()
    for _, format in ipairs({ "xml", "lua" }) do
      local text = assert_clean({ "convert", "--to", format, path }).out
      assert.same({ [name] = 0 }, command.json({ "scores", "-", input = text }).allocations[1].scores)
    end
  end)
end)
