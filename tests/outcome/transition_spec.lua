local check = require("tests.outcome.check")
local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")

local function running_pair()
  return {
    nodes = { "n1", "n2" },
    defaults = { stickiness = 100 },
    resources = {
      { id = "ip", running = "n1", params = { address = "192.0.2.1" }, monitor = "10s" },
      { id = "web", running = "n1", monitor = "10s" },
    },
    constraints = { { id = "ip-first", order = "ip", before = "web" } },
  }
end

local function saved(text)
  return files.write("cib.xml", text)
end

local function converted(description)
  return command.output({ "convert", "--to=xml", clusters.file(description) })
end

--- The actions that Pacemaker would take, which are the bold boxes of its graph.
local function pending(path)
  local found, dot = {}, command.output({ "actions", "--as-simulated", "--format=dot", path })
  for name in dot:gmatch('\n"([^"]+)" %[ style=bold') do
    table.insert(found, name)
  end
  return found
end

local function after_transition(path, ...)
  local next_path = files.folder() .. "/next.xml"
  local arguments = { "simulate", "-Q", "-x", path, "-O", next_path, ... }
  table.insert(arguments, "--then")
  table.insert(arguments, "--quorum=true")
  command.output(arguments)
  return next_path
end

describe("changed parameters", function()
  local function readdressed()
    return saved((converted(running_pair()):gsub("192%.0%.2%.1", "192.0.2.77")))
  end

  it("restart a resource, and what is ordered after it", function()
    local result = command.json({ "place", readdressed() })
    assert.equal("restart n1 Started", check.state(result, "ip"))
    assert.same({ "web order", "ip parameters-changed" }, check.chain(check.fate(result, "web").trigger))
  end)

  it("are explained without their values", function()
    local text = command.output({ "explain", "web", readdressed() })
    assert.matches("the parameter address of ip changed", text, 1, true)
    assert.not_matches("192.0.2", text, 1, true)
  end)

  it("are named where the digest shows which they are", function()
    local pair = '<nvpair id="new" name="netmask" value="24"/>'
    local path = saved((converted(running_pair()):gsub('<nvpair[^>]*name="address"[^>]*>', "%0" .. pair)))
    assert.matches("the parameter netmask of ip changed", command.output({ "place", path }), 1, true)
    assert.same({ "netmask" }, check.fate(command.json({ "place", path }), "ip").trigger[1].parameters)
  end)

  it("reload a resource whose agent can take them while it runs", function()
    local NOTHING = "f2317cad3d54cec5d7d7aa7d0bf35cf8" -- the digest of no parameters
    local reloadable = ('op-force-restart=" state " op-restart-digest="%s" op-digest='):format(NOTHING)
    local text = converted(running_pair()):gsub('(id="ip_last_0"[^>]-)op%-digest=', "%1" .. reloadable)
    local path = saved((text:gsub("192%.0%.2%.1", "192.0.2.77")))
    local result = command.json({ "place", path })
    assert.equal("reload n1 Started", check.state(result, "ip"))
    assert.equal("- n1 Started", check.state(result, "web"))
    assert.same({}, pending(after_transition(path)))
  end)

  it("restart nothing if they are only masked", function()
    local path = saved((converted(running_pair()):gsub("192%.0%.2%.1", "****")))
    assert.equal("- n1 Started", check.state(command.json({ "place", path }), "ip"))
  end)

  it("are on record after the restart", function()
    assert.is_true(#pending(readdressed()) > 0)
    assert.same({}, pending(after_transition(readdressed())))
  end)
end)

describe("actions that wait for each other", function()
  local function loop()
    return {
      nodes = { "n1" },
      resources = { { id = "a" }, { id = "b" }, { id = "c" }, { id = "free" } },
      constraints = {
        { id = "ab", order = "a", before = "b" },
        { id = "ba", order = "b", before = "a" },
        { id = "bc", order = "b", before = "c" },
      },
    }
  end

  it("do not happen, nor does what waits for them", function()
    local result = check.outcome(loop())
    assert.equal("- Stopped", check.state(result, "a"))
    assert.same({ "c loop" }, check.why(result, "c"))
    assert.equal("start n1 Started", check.state(result, "free"))
  end)

  it("are one stall, which names its constraints", function()
    local stall = "the start of a on n1 and the start of b on n1 wait for each other (order ba, order ab)"
    assert.same({ stall }, check.outcome(loop()).stalls)
    assert.matches("wait for each other", (command.output({ "explain", "c", clusters.file(loop()) }):gsub("%s+", " ")))
  end)
end)

describe("a status that Roost writes", function()
  it("lacks only the probes of other nodes when it is converted from a description", function()
    assert.same({ "web_monitor_0 n2", "ip_monitor_0 n2" }, pending(saved(converted(running_pair()))))
  end)

  it("is at rest after a recovery", function()
    assert.same({}, pending(after_transition(saved(converted(running_pair())), "--fail=ip")))
  end)

  it("is at rest after a move", function()
    assert.same({}, pending(after_transition(saved(converted(running_pair())), "--standby=n1")))
  end)

  it("has no restart after a cleanup", function()
    local result = command.json({ "place", "--cleanup=ip", saved(converted(running_pair())) })
    assert.equal("- n1 Started", check.state(result, "ip"))
  end)

  it("has no restart after an injected start", function()
    local description = { nodes = { "n1" }, resources = { { id = "a" } } }
    local result = command.json({ "place", "--op-inject=a_start_0@n1=0", saved(converted(description)) })
    assert.equal("- n1 Started", check.state(result, "a"))
  end)
end)
