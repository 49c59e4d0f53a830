local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")

local text = clusters.cib({
  release = "2.1.5",
  now = 86400,
  nodes = { { name = "n1", capacity = { cpu = 4, alpha = 1, zeta = 2 } }, "n2" },
  resources = { { id = "db", running = "n1", stickiness = 7, needs = { cpu = 3 } } },
})
local path = files.write("site.xml", text)

local function scores(label, n1)
  return ("%s: db allocation score on n1: %s\n%s: db allocation score on n2: 0\n"):format(label, n1, label)
end

describe("roost simulate", function()
  it("takes short, long and combined flags, and standard input", function()
    local expected = scores("pcmk__primitive_assign", 7)
    assert.equal(expected, command.run({ "simulate", "-sQx", path }).out)
    assert.equal(expected, command.run({ "simulate", "--show-scores", "--quiet", "--xml-file=" .. path }).out)
    assert.equal(expected, command.run({ "simulate", "-p", "-sQ", input = text }).out)
  end)

  it("prints the headings of 2.0.5", function()
    assert.equal(
      "Using the original execution date of: 1970-01-02 00:00:00Z\nAllocation scores:\n"
        .. scores("pcmk__native_allocate", 7),
      command.run({ "simulate", "--release", "2.0.5", "-sQx", path }).out
    )
  end)

  it("prints utilization, with the names in Pacemaker's order", function()
    assert.equal(
      "Original: n1 capacity: cpu=4 zeta=2 alpha=1\nOriginal: n2 capacity:\n"
        .. "pcmk__finalize_assignment: db utilization on n1: cpu=3\n"
        .. "Remaining: n1 capacity: cpu=1 zeta=2 alpha=1\nRemaining: n2 capacity:\n",
      command.run({ "simulate", "-UQx", path }).out
    )
  end)

  it("saves the CIB as the events leave it", function()
    local saved = files.folder() .. "/after.xml"
    command.run({ "simulate", "-Qx", path, "-d", "n1", "-O", saved })
    assert.same({ "n2" }, roost.read(saved):plan():nodes_of("db"))
  end)

  it("saves the CIB as the transition leaves it, with -S", function()
    local function active_after(flags)
      local saved = files.folder() .. "/after.xml"
      command.run({ "simulate", flags, path, "--ban", "db@n1", "-O", saved })
      return roost.read(saved):plan():resource("db").active[1].name
    end
    assert.same({ "n1", "n2" }, { active_after("-RQx"), active_after("-SQx") })
  end)

  it("saves the graph for Graphviz, with -D", function()
    local saved = files.folder() .. "/graph.dot"
    assert.equal("", command.run({ "simulate", "-Qx", path, "--ban", "db@n1", "-D", saved }).out)
    assert.matches('"db_stop_0 n1" [ style=bold', files.read(saved), 1, true)
  end)

  it("does not save two things in one file", function()
    local saved = files.folder() .. "/both"
    local run = command.run({ "simulate", "-Qx", path, "-O", saved, "-D", saved })
    assert.equal(2, run.status)
    assert.matches("name the same file", run.err)
  end)

  it("prints the Transition Summary unless it is quiet", function()
    assert.matches(
      "^Transition Summary:\n  %* Move +db",
      command.run({ "simulate", "-Sx", path, "--ban", "db@n1" }).out
    )
  end)

  it("refuses the other forms of the graph, and says what to use", function()
    for _, flag in ipairs({ "-Ggraph.xml", "-saQ" }) do
      local run = command.run({ "simulate", "-x", path, flag })
      assert.same({ 2, "" }, { run.status, run.out })
      assert.matches("roost actions", run.err)
    end
  end)
end)

describe("events on the command line", function()
  local function score_after(...)
    return command.run({ "scores", path, ... }).out:match("n1: (%S+)")
  end

  it("take effect in steps", function()
    assert.equal("-INFINITY", score_after("--ban", "db@n1"))
    assert.equal("0", score_after("--ban", "db@n1", "--then", "--clear", "db"))
    assert.equal(
      "-INFINITY",
      score_after("--option", "node-health-strategy=migrate-on-red", "--attribute", "n1:#health=red")
    )
  end)

  it("say which form a value must have", function()
    local run = command.run({ "scores", path, "--attribute", "rack=a" })
    assert.same({ 2, 'roost: --attribute takes NODE:NAME=VALUE, not "rack=a"\n' }, { run.status, run.err })
  end)
end)
