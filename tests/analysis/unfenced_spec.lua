-- With fencing off, the cluster takes every node that it cannot see for dead.
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")

local FIVE = { "n1", "n2", "n3", "n4", "n5" }

local function site(nodes, options)
  return clusters.file({
    nodes = nodes,
    options = options or { stonith_enabled = false },
    defaults = { stickiness = 100 },
    resources = {
      { id = "fence", agent = "stonith:fence_xvm", running = "n1" },
      { id = "ip", running = "n1" },
      { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = { n1 = 9, n2 = 8 } },
    },
  })
end

local function verdict(expectation, ...)
  local path = files.write("expect.lua", "return { " .. expectation .. " }")
  return command.json({ "check", "--no-repairs", path, ... }).results[1].verdict
end

describe("with fencing off,", function()
  it("a sweep passes, but says what it assumes", function()
    local output = command.output({ "sweep", site({ "n1", "n2" }) })
    assert.matches("Fencing is off, so a node that fails is taken to be truly dead", output)
    assert.not_matches("Fencing is off", command.output({ "sweep", site({ "n1", "n2" }, {}) }))
  end)

  it("a node that is cut off may still run what it ran", function()
    local path = site(FIVE)
    local side = command.json({ "place", "--cut-off", "n1", path }).cut_off
    table.sort(side.may_run, function(a, b)
      return a.id < b.id
    end)
    assert.same({
      { id = "db", node = "n1", promoted = true, exclusive = true },
      { id = "ip", node = "n1", promoted = false, exclusive = true },
    }, side.may_run)
    assert.same({ { "n1" }, false, true }, { side.nodes, side.carries_on, side.is_harmful })
    local text = command.output({ "place", "--cut-off", "n1", "--then", path })
    assert.matches("the promoted db and ip may still run there", text)
    assert.matches("n1 %(cut off%)", text)
  end)

  it("a node that has crashed or come back is not said to be alive, nor is one that is fenced", function()
    assert.is_nil(command.json({ "place", "--node-fail", "n1", site(FIVE) }).cut_off)
    assert.is_nil(command.json({ "place", "--cut-off", "n1", "--then", "--node-up", "n1", site(FIVE) }).cut_off)
    assert.is_nil(command.json({ "place", "--cut-off", "n1", site(FIVE, {}) }).cut_off)
  end)

  it("a primary that is cut off passes no sweep, review or check", function()
    local path = site(FIVE)
    local sweep = command.json({ "sweep", "--only", "resources", "--cut-off", "n1", path })
    assert.same({ false, {} }, { sweep.passed, sweep.findings })
    assert.equal("split", command.json({ "review", "--cut-off", "n1", path, path }).troubles[1].kind)
    assert.equal("broken", verdict("{ survives = true }", "--cut-off", "n1", path))
    assert.equal("broken", verdict('{ survives = true, after = { events = { { cut_off = "n1" } } } }', path))
  end)

  it("a replica that is cut off does harm only if it keeps quorum", function()
    local output = command.output({ "sweep", "--only", "resources", "--cut-off", "n2", site(FIVE) })
    assert.matches("n2 is cut off but alive", output)
    assert.is_true(command.json({ "place", "--cut-off", "n2", site({ "n1", "n2" }) }).cut_off.is_harmful)
    local ignoring = site(FIVE, { stonith_enabled = false, no_quorum_policy = "ignore" })
    assert.is_true(command.json({ "place", "--cut-off", "n2", ignoring }).cut_off.is_harmful)
  end)

  it("a split of a pair gives two primaries", function()
    assert.equal("broken", verdict('{ single = "db", after = { splits = true } }', site({ "n1", "n2" })))
  end)

  it("a reason names the last of the lost nodes on which a service ran", function()
    local sweep = command.json({ "sweep", "--node-fail", "n1", site({ "n1", "n2" }) })
    assert.matches("^it ran on n2, which is lost", sweep.failures[1].losses[1].reason)
  end)
end)
