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

describe("roost actions", function()
  local WEB = 'return { nodes = { "n1" }, resources = { "web" } }'

  it("lists the steps, and only counts the probes", function()
    assert.matches("^1. start web on n1\nAlso 1 probe.\n", output(WEB))
  end)

  it("prints the summary as crm_simulate does", function()
    assert.equal("Transition Summary:\n  * Start      web     (    n1 )\n", output(WEB, "--format", "summary"))
  end)

  it("writes the graph for Graphviz", function()
    assert.matches('"web_monitor_0 n1" -> "web_start_0 n1" [ style = bold]', output(WEB, "--format", "dot"), 1, true)
  end)
end)

describe("a masked value that may hide a change", function()
  local function run(...)
    local arguments = { ... }
    table.insert(arguments, files.write("masked.lua", MASKED))
    return command.run(arguments)
  end

  local CALLS = { { "place" }, { "explain", "web" }, { "report", "--no-sweep" }, { "actions" }, { "sweep" } }
  for _, call in ipairs(CALLS) do
    it("is a warning of " .. call[1] .. ", and is in its JSON", function()
      table.insert(call, "--format=json")
      local answer = run(table.unpack(call))
      assert.matches("warning: masked values hide whether the parameters of vip have changed", answer.err, 1, true)
      assert.matches('"unverified":["vip"]', answer.out, 1, true)
    end)
  end

  it("is in the JSON of check", function()
    local answer = run("check", "--format=json", files.write("expect.lua", 'return { { runs = "web" } }'))
    assert.matches('"unverified":["vip"]', answer.out, 1, true)
  end)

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
    assert.matches("the parameter ip of vip changed, and web follows it\n", text, 1, true)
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
    assert.equal("1. stop web on n1\n\nDown:\n  web: for good\n    n1 is in standby (standby=on)\n", text)
  end)

  it("does not say that there is nothing to do while a service stays down", function()
    local failed = 'return { nodes = { "n1" }, resources = { { id = "web", running = "n1", probed = true } } }'
    local text = output(failed, "--op-inject", "web_stop_0@n1=1")
    assert.matches("^The cluster can do nothing.\n\nDown:\n  web: for good, since it failed\n", text)
  end)

  it("says which part of a likely time was measured", function()
    local timed = [[return {
      nodes = { "n1", { name = "n2", history = {
        { resource = "ip", { "start", xml = { ["exec-time"] = "3000" } } },
      } } },
      resources = { { id = "ip", probed = true } },
    }]]
    local likely = "likely within 23s (3s for the actions that were timed before, up to 20s for the rest)"
    assert.matches(likely, output(timed, "--standby", "n2"), 1, true)
  end)

  it("says that what is cancelled before a promotion is a monitor", function()
    local pair = [[return {
      nodes = { "n1", "n2" },
      resources = { {
        id = "db", promotable = true, promoted = "n1", running = "n2", promotion = { n1 = 9, n2 = 5 },
        operations = { { "monitor", interval = "10s" }, { "monitor", interval = "9s", role = "Promoted" } },
      } },
    }]]
    local cib = command.output({ "convert", "--to", "xml", files.write("pair.lua", pair) })
    local text = command.output({ "actions", "--node-fail", "n1", files.write("pair.xml", cib) })
    assert.matches("cancel a monitor of db:0 20s + promote db:0 20s", text, 1, true)
  end)

  local ORDERED = [[return {
    nodes = { "n1", "n2" },
    properties = { ["batch-limit"] = "%d" },
    resources = { { id = "db", running = "n1", probed = true }, { id = "web", running = "n2", probed = true } },
    constraints = { { order = "db", before = "web" }, { location = "web", node = "n2", score = 5 } },
  }]]

  it("says why the root of a restart moves", function()
    local why = "Why web restarts on n2: it must start after db, which moves to n2, as n1 is in standby"
    assert.matches(why, output(ORDERED:format(0), "--standby", "n1"), 1, true)
  end)

  it("follows what is down for good to its root", function()
    assert.matches(
      "web: for good\n    it must start after db .*it is disabled",
      output(ORDERED:format(0), "--disable", "db")
    )
  end)

  it("names a limit that adds to a bound", function()
    local text = output(ORDERED:format(1), "--fail", "web", "--standby", "n1", "--standby", "n2", "--node-up", "n3")
    assert.matches("of waiting under batch%-limit=1 %(.- of other actions, 1 at a time%)", text)
  end)

  it("does not call an option idle that the outages depend on", function()
    local path = files.write("site.lua", ORDERED:format(0))
    for _, option in ipairs({ "stonith-timeout=300", "batch-limit=1", "node-action-limit=1", "migration-limit=1" }) do
      assert.equal("", command.run({ "actions", "--option", option, path }).err)
    end
  end)

  it("counts from the loss of a node that is not fenced", function()
    assert.matches("db: at most 20s from the loss of its node", output(ORDERED:format(0), "--node-fail", "n1"), 1, true)
  end)

  local GUEST = [[return {
    nodes = { "n1", "n2" },
    resources = {
      { id = "fence", agent = "stonith:fence_xvm", running = "n2" },
      { id = "vm", guest = "inner", running = "n1" },
      { id = "web", running = "inner" },
    },
    constraints = { { location = "web", node = "inner" } },
  }]]

  it("blames the loss of a host, not what ran in its guest", function()
    local text = output(GUEST, "--node-fail", "n1", "--option", "no-quorum-policy=ignore")
    assert.matches("Why web restarts on inner: n1, which hosted inner, was lost", text, 1, true)
    assert.matches("fence n1 (reboot): up to 1m; this fences inner\n", text, 1, true)
  end)

  it("gives one cause for all that a failed connection takes with it", function()
    local text = output(GUEST, "--fail", "inner")
    assert.equal(3, select(2, text:gsub("restarts on %w+: inner has failed", "")))
    assert.matches("stop vm on n1[^\n]*; this fences inner\n", text)
    local answer = command.run({ "explain", "web", "--brief", "--fail", "inner", files.write("site.lua", GUEST) }).out
    assert.matches("inner has failed", answer, 1, true)
  end)

  it("says that a live migration does not apply a changed parameter", function()
    local migrating = CHANGED:format("192.0.2.7"):gsub('id = "vip",', "%0 allow_migrate = true,")
    local text = output(migrating, "--node-up", "n2", "--standby", "n1")
    assert.matches("Not restarted: vip is migrated live, though the parameter ip of vip changed\n", text, 1, true)
  end)

  it("tells the notifications on a path apart", function()
    local text = output([[return { nodes = { "n1", "n2" }, resources = {
      { id = "db", promotable = true, notify = true, running = "n2", promoted = "n1", promotion = { n1 = 1, n2 = 9 } },
    } }]])
    assert.matches("notify db:%d %(post%-demote%) 20s %+ notify db:%d %(pre%-promote%) 20s", text)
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
