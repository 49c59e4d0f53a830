local check = require("tests.outcome.check")
local roost = require("roost")

local outcome, state, why, FENCER = check.outcome, check.state, check.why, check.FENCER
local LOST = { { name = "n1", state = "lost" }, "n2" }

describe("the outcome", function()
  it("starts, stops, moves and recovers as assigned, and needs no cause for it", function()
    local result = outcome({
      resources = {
        { id = "stays", running = "n1" },
        { id = "starts" },
        { id = "stops", running = "n1", target_role = "Stopped" },
        { id = "moves", running = "n1" },
        { id = "broke", running = "n1", failed = "n1" },
      },
      constraints = { { ban = "moves", node = "n1" }, { location = "starts", node = "n2" } },
    })
    assert.equal("- n1 Started", state(result, "stays"))
    assert.equal("start n2 Started", state(result, "starts"))
    assert.equal("stop Stopped", state(result, "stops"))
    assert.equal("move n2 Started", state(result, "moves"))
    assert.equal("recover n1 Started", state(result, "broke"))
    for _, fate in ipairs(result.resources) do
      assert.is_nil(fate.cause)
    end
  end)

  it("swaps the roles of two instances", function()
    local result = outcome({
      resources = { { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = { n2 = 1000 } } },
    })
    assert.equal("demote n1 Unpromoted", state(result, "db:0"))
    assert.equal("promote n2 Promoted", state(result, "db:1"))
  end)

  it("spares the expected copy with multiple-active=stop_unexpected", function()
    local function fate(response)
      local resources = { { id = "a", running = { "n1", "n2" }, multiple_active = response } }
      return state(outcome({ resources = resources, constraints = { { location = "a", node = "n1" } } }), "a")
    end
    assert.equal("restart n1 Started", fate("stop_start"))
    assert.equal("stop n1 Started", fate("stop_unexpected"))
  end)

  it("is the assignment for a profile without Pacemaker", function()
    local description = { nodes = { "n1" }, resources = { "a", "b" }, constraints = { { ban = "b", node = "n1" } } }
    local fates = roost.cluster(description):plan({ profile = require("roost.simple") }):outcome().resources
    assert.same({ "n1", "Started", "Stopped" }, { fates[1].node.name, fates[1].role, fates[2].role })
  end)
end)

describe("without quorum", function()
  local function inquorate(policy, release)
    return outcome({
      quorum = false,
      options = { no_quorum_policy = policy },
      resources = {
        { id = "old", running = "n1" },
        { id = "new" },
        { id = "free", running = "n1", requires = "nothing" },
        { id = "db", promotable = true, instances = 1, promoted = "n1", promotion = { n1 = 5 } },
      },
    }, release)
  end

  it("what needs it stops, though it keeps its assignment", function()
    local result = inquorate("stop")
    assert.equal("stop Stopped", state(result, "old"))
    assert.equal("n1", check.fate(result, "old").assigned)
    assert.same({ "old no-quorum" }, why(result, "old"))
    assert.equal("- n1 Started", state(result, "free"))
  end)

  it("freeze keeps what runs and starts nothing", function()
    local result = inquorate("freeze")
    assert.equal("- n1 Started", state(result, "old"))
    assert.equal("- Stopped", state(result, "new"))
  end)

  it("demote leaves an instance running unpromoted, and stops the rest", function()
    local result = inquorate("demote")
    assert.equal("demote n1 Unpromoted", state(result, "db:0"))
    assert.same({ "db:0 no-quorum" }, why(result, "db:0"))
    assert.equal("stop Stopped", state(result, "old"))
  end)

  it("ignore changes nothing", function()
    assert.equal("- n1 Promoted", state(inquorate("ignore"), "db:0"))
  end)
end)

describe("a lost node", function()
  it("is fenced, and what it ran moves", function()
    local result = outcome({ nodes = LOST, resources = { FENCER, { id = "a", running = "n1" } } })
    assert.same({ 1, "n1", "reboot" }, { #result.fenced, result.fenced[1].node, result.fenced[1].action })
    assert.equal("move n2 Started", state(result, "a"))
  end)

  it("keeps a copy of unknown state if it cannot be fenced", function()
    local result = outcome({
      nodes = LOST,
      quorum = false,
      options = { no_quorum_policy = "freeze" },
      resources = { FENCER, { id = "a", running = "n1" } },
    })
    local fate = check.fate(result, "a")
    assert.same({}, result.fenced)
    assert.equal("- Unknown", state(result, "a"))
    assert.same({ 1, "n1", true }, { #fate.after, fate.after[1].node, fate.after[1].unknown })
    assert.same({ "a cannot-stop", "a node-offline" }, why(result, "a"))
    assert.matches("cannot be fenced %(have%-quorum is false", fate.reason)
  end)

  it("takes an unmanaged resource with it", function()
    local result = outcome({ nodes = LOST, resources = { FENCER, { id = "a", running = "n1", managed = false } } })
    assert.equal("stop Stopped", state(result, "a"))
    assert.same({ "a fenced" }, why(result, "a"))
  end)

  it("takes its guest with it, and both come back elsewhere", function()
    local result = outcome({
      nodes = LOST,
      resources = { FENCER, { id = "vm", guest = "g", running = "n1" }, { id = "a", running = "g" } },
      constraints = { { location = "a", node = "g" } },
    })
    assert.same({ "g", "n1" }, { result.fenced[1].node, result.fenced[2].node })
    assert.equal("move n2 Started", state(result, "vm"))
    assert.equal("recover g Started", state(result, "a"))
  end)

  it("has a remote node fenced whose connection can run nowhere else", function()
    local result = outcome({
      nodes = LOST,
      resources = { FENCER, { remote = "r", running = "n1" }, { id = "a", running = "r" } },
      constraints = { { ban = "r", node = "n2" } },
    })
    assert.same({ "n1", "r" }, { result.fenced[1].node, result.fenced[2].node })
    assert.equal("move n2 Started", state(result, "a"))
  end)
end)

describe("a pending node", function()
  local PENDING = { { name = "n1", state = "pending" }, "n2" }

  it("keeps what it has not probed from starting anywhere", function()
    local result = outcome({ nodes = PENDING, resources = { FENCER, "a", { id = "b", stopped = "n1" } } })
    assert.same({ "a unprobed" }, why(result, "a"))
    assert.equal("start n2 Started", state(result, "b"))
  end)

  it("stops a running clone only in older releases", function()
    local function instance(release)
      return state(
        outcome(
          { nodes = PENDING, resources = { FENCER, { id = "c", instances = 2, unique = true, running = "n2" } } },
          release
        ),
        "c:0"
      )
    end
    assert.equal("stop Stopped", instance("2.1.5"))
    assert.equal("- n2 Started", instance("3.0.0"))
  end)
end)

describe("unfencing", function()
  it("restarts what requires it", function()
    local result = outcome({
      nodes = { "n1", { name = "n2", transient = { ["#node-unfenced"] = "1" } } },
      resources = { FENCER, { id = "a", running = "n1", requires = "unfencing" } },
    })
    assert.same({ 1, "n1" }, { #result.unfenced, result.unfenced[1] })
    assert.equal("restart n1 Started", state(result, "a"))
  end)
end)
