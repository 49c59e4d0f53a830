local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")

local SITE = [[return {
  nodes = { { name = "n1", state = "lost" }, "n2", "n3" },
  defaults = { stickiness = 100 },
  resources = {
    { id = "fencer", agent = "stonith:fence_dummy", running = "n2" },
    { id = "ip", running = "n1" },
    { id = "disk", target_role = "Stopped" },
    { id = "web", running = "n2", params = { password = "hunter2" } },
  },
  constraints = { { order = "disk", before = "web", id = "disk-first" }, { location = "ip", node = "n3" } },
}]]

local function run(description, ...)
  local result = command.run({ "place", files.write("site.lua", description), ... })
  assert.same({ 0, "" }, { result.status, result.err })
  return result.out
end

describe("roost place", function()
  it("shows the changes, then what is held back and why, then the nodes", function()
    local changes, held, nodes = run(SITE):match("^(.-\n)\n(.-\n)\n(.*)$")
    assert.equal(
      [[
Changes
  fence  n1   reboot: it is no longer part of the cluster
  stop   web  on n2
  move   ip   n1 -> n3
]],
      changes
    )
    assert.matches("^Held back\n  stopped  disk  .*target%-role.*\n  stopped  web   .*disk%-first", held)
    assert.equal("Nodes\n  n1 (fenced)\n  n2           fencer\n  n3           ip\n", nodes)
  end)

  it("says so when nothing changes", function()
    local quiet = 'return { nodes = { "n1" }, resources = { { id = "a", running = "n1" } } }'
    assert.equal("Nothing changes.\n\nNodes\n  n1  a\n", run(quiet))
  end)

  it("gives JSON with an entry for each primitive, and no parameter", function()
    local out = run(SITE, "--format", "json")
    assert.truthy(out:find('"change":"move","id":"ip","nodes":["n3"],"role":"Started"', 1, true))
    assert.truthy(out:find('"constraint":"disk-first"', 1, true))
    assert.matches('"id":"web","nodes":%[%],"reason":"[^"]+","role":"Stopped"', out)
    assert.truthy(out:find('"fenced":[{"action":"reboot","node":"n1"}]', 1, true))
    assert.falsy(out:find("hunter2"))
  end)

  it("keeps what ran on a fenced guest only with --as-simulated", function()
    local guest = [[return {
      nodes = { { name = "n1", state = "lost" }, "n2" },
      resources = {
        { id = "fencer", agent = "stonith:fence_dummy", running = "n2" },
        { id = "vm", guest = "g", running = "n1" },
        { id = "a", running = "g" },
      },
      constraints = { { location = "a", node = "n2" } },
    }]]
    assert.truthy(run(guest, "--format", "json"):find('"id":"a","nodes":["n2"]', 1, true))
    assert.matches("a n2 Started\na g Started\n", run(guest, "--as-simulated"))
  end)

  it("leaves out an unmanaged instance of a group on an offline node only with --as-simulated", function()
    local frozen = [[return {
      nodes = { { name = "n1", state = "lost" }, "n2" },
      options = { maintenance_mode = true, stonith_enabled = true },
      resources = { { group = "g", "a", instances = 2, running = { "n1", "n2" } } },
    }]]
    assert.matches("n1 %(unclean%)  a:0 %(state unknown; unmanaged%)", run(frozen))
    assert.equal("a:1 n2 Started\n", run(frozen, "--as-simulated"))
  end)
end)

describe("the text of an outcome", function()
  it("is coloured only on a terminal, and not with NO_COLOR", function()
    local line = '"$ROOST" place ' .. files.quote(clusters.file({ nodes = { "n1" }, resources = { "a" } }))
    assert.matches("\27[32mstart\27[0m  a", command.on_terminal(line).out, 1, true)
    assert.matches("start  a", command.on_terminal("NO_COLOR=1 " .. line).out)
    assert.matches("start  a", command.shell(line).out)
    assert.not_matches("\27", command.shell(line).out)
  end)

  it("wraps a node's list between its resources", function()
    local resources = {}
    for i = 1, 4 do
      resources[i] = { id = "resource-" .. i, running = "n1", managed = i ~= 3 }
    end
    local path = clusters.file({ nodes = { "n1" }, resources = resources })
    assert.equal(
      "Nothing changes.\n\nNodes\n  n1  resource-1, resource-2,\n      resource-3 (unmanaged), resource-4\n",
      command.on_terminal('NO_COLOR=1 "$ROOST" place ' .. files.quote(path), 42).out
    )
  end)

  it("gives instances with the same trouble one row", function()
    local path =
      clusters.file({ nodes = { "n1", "n2" }, resources = { { id = "c", instances = 2, target_role = "Stopped" } } })
    assert.matches("Held back\n  stopped  c %(2 instances%)  [^\n]*\n\n", command.output({ "place", path }))
  end)
end)
