local command = require("tests.support.command")
local files = require("tests.support.files")

local function output(description, ...)
  return command.run({ "actions", files.write("site.lua", description), ... }).out
end

-- vip was started without parameters.
local CHANGED = [[return {
  nodes = { { name = "n1", history = {
    { resource = "vip", { "start", xml = { ["op-digest"] = "f2317cad3d54cec5d7d7aa7d0bf35cf8" } } },
  } } },
  resources = { { id = "vip", params = { ip = %q } }, { id = "web", running = "n1" } },
  constraints = { { order = "vip", before = "web" } },
}]]

local MASKED = CHANGED:gsub("f2317", "00000"):format("****")

describe("a masked value that may hide a change", function()
  local function run(...)
    local arguments = { ... }
    table.insert(arguments, files.write("masked.lua", MASKED))
    return command.run(arguments)
  end

  for _, call in ipairs({ { "place" }, { "explain", "web" }, { "report", "--no-sweep" }, { "actions" } }) do
    it("is a warning of " .. call[1] .. ", and is in its JSON", function()
      table.insert(call, "--format=json")
      local answer = run(table.unpack(call))
      assert.matches("warning: masked values hide whether the parameters of vip have changed", answer.err, 1, true)
      assert.matches('"unverified":["vip"]', answer.out, 1, true)
    end)
  end

  it("keeps place from saying that nothing changes", function()
    assert.matches("^Nothing is known to change, but masked values may hide a restart", run("place").out)
  end)
end)

describe("the text of roost actions", function()
  it("traces a restart to the changed parameter, and never gives its value", function()
    local text = output(CHANGED:format("192.0.2.7"))
    assert.matches("Why web restarts on n1: the parameter ip of vip changed, and web follows it\n", text, 1, true)
    assert.not_matches("192.0.2.7", text .. output(CHANGED:format("192.0.2.7"), "--format", "json"), 1, true)
  end)

  it("names a resource's only parameter, though another may have been removed", function()
    local text = output(CHANGED:gsub("f2317", "00000"):format("192.0.2.7"))
    assert.matches("the parameter ip of vip changed (or another was removed)\n", text, 1, true)
  end)

  it("shows no restart for a masked value", function()
    assert.equal(
      "No action is known, but masked values may hide a restart.\n\n"
        .. "Unknown: masked values hide whether the parameters of vip have changed\n",
      output(MASKED)
    )
  end)

  it("names the constraints that stall an action", function()
    local text = output([[return { nodes = { "n1" }, resources = { "a", "b" }, constraints = {
      { id = "ab", order = "a", before = "b" }, { id = "ba", order = "b", before = "a" },
    } }]])
    assert.matches("Stalled: start a on n1 and start b on n1, as .* wait for each other %(order ba, order ab%)", text)
  end)

  it("says that a service without a node is down for good", function()
    local text =
      output('return { nodes = { "n1" }, resources = { { id = "web", running = "n1" } } }', "--standby", "n1")
    assert.equal("1. stop web on n1\n\nDown:\n  web: for good\n", text)
  end)

  it("lets no name begin a line, or end a string of DOT", function()
    local cib = files.write(
      "odd.xml",
      [[<cib have-quorum="1"><configuration><crm_config><cluster_property_set id="o">
        <nvpair id="f" name="stonith-enabled" value="false"/></cluster_property_set></crm_config>
        <nodes><node id="1" uname="a&#10;b&quot;"/></nodes>
        <resources><primitive id="web" class="ocf" provider="pacemaker" type="Dummy"/></resources><constraints/>
      </configuration><status>
        <node_state id="1" uname="a&#10;b&quot;" in_ccm="true" crmd="online" join="member" expected="member"/>
      </status></cib>]]
    )
    assert.matches('1. start web on a b"\n', command.run({ "actions", cib }).out, 1, true)
    assert.matches('"web_start_0 a b\\""', command.run({ "actions", cib, "--format", "dot" }).out, 1, true)
  end)
end)
