local check = require("tests.outcome.check")
local explain = require("roost.explain")
local roost = require("roost")

local outcome, state, why = check.outcome, check.state, check.why
local OFF = { id = "off", target_role = "Stopped" }
local A, B = { id = "a", running = "n1" }, { id = "b", running = "n1" }

describe("an ordering", function()
  it("stops what comes after a resource that cannot run, and names the chain", function()
    local result =
      outcome({ resources = { OFF, A, B }, constraints = { { order = { "off", "a", "b" }, id = "line" } } })
    assert.equal("stop Stopped", state(result, "b"))
    assert.same({ "b order", "a order", "off not-assigned" }, why(result, "b"))
    assert.equal("line", check.fate(result, "b").cause[1].constraint)
  end)

  it("restarts what comes after a resource that moves", function()
    local result =
      outcome({ resources = { A, B }, constraints = { { order = "a", before = "b" }, { ban = "a", node = "n1" } } })
    assert.equal("restart n1 Started", state(result, "b"))
    assert.same({ "b order", "a moving" }, check.chain(check.fate(result, "b").trigger))
  end)

  it("does nothing if it is optional, and then hides a later one that is not", function()
    local optional, mandatory =
      { order = "off", before = "a", kind = "Optional", id = "o" }, { order = "off", before = "a" }
    assert.equal("- n1 Started", state(outcome({ resources = { OFF, A }, constraints = { optional, mandatory } }), "a"))
    assert.equal("stop Stopped", state(outcome({ resources = { OFF, A }, constraints = { mandatory, optional } }), "a"))
  end)

  it("that is one-way leaves a resource running, but does not let it move", function()
    local one_way = { order = "off", before = "a", symmetrical = false }
    assert.equal("- n1 Started", state(outcome({ resources = { OFF, A }, constraints = { one_way } }), "a"))
    local moved = outcome({ resources = { OFF, A }, constraints = { one_way, { ban = "a", node = "n1" } } })
    assert.equal("stop Stopped", state(moved, "a"))
  end)

  it("keeps a resource from stopping while a frozen one comes after it", function()
    local result = outcome({
      resources = {
        { id = "a", running = "n1", target_role = "Stopped" },
        { id = "b", running = "n1", failed = { node = "n1", action = "stop" } },
      },
      constraints = { { order = "a", before = "b" } },
    })
    assert.equal("- n1 Started", state(result, "a"))
    assert.same({ "a order", "b frozen" }, why(result, "a"))
  end)

  it("leaves a promoted instance that it restarts unpromoted", function()
    local result = outcome({
      resources = { "new", { id = "db", promotable = true, instances = 1, promoted = "n1", promotion = { n1 = 5 } } },
      constraints = { { order = "new", before = "db" } },
    })
    assert.equal("restart n1 Unpromoted", state(result, "db:0"))
    assert.same({ "db:0 restart-drops-promotion", "db:0 order", "new inactive" }, why(result, "db:0"))
  end)

  it("waits for a promotion that never comes", function()
    local result = outcome({
      resources = { { id = "db", promotable = true, running = { "n1", "n2" } }, A },
      constraints = { { order = "db", action = "promote", before = "a" } },
    })
    assert.same({ "a order", "db:0 not-promoted" }, why(result, "a"))
  end)

  it("restarts a primitive only for an instance on its own node", function()
    local function after_start_beside(running)
      local resources = { { id = "c", instances = 2, running = running }, A }
      return state(outcome({ resources = resources, constraints = { { order = "c", before = "a" } } }), "a")
    end
    assert.equal("- n1 Started", after_start_beside("n1"))
    assert.equal("restart n1 Started", after_start_beside("n2"))
  end)

  it("counts instances against clone-min", function()
    local function with_minimum(minimum)
      return outcome({
        resources = { { id = "c", instances = 2, minimum = minimum, running = "n1" }, A },
        constraints = { { order = "c", before = "a" }, { ban = "c", node = "n2" } },
      })
    end
    assert.equal("- n1 Started", state(with_minimum(1), "a"))
    assert.equal("stop Stopped", state(with_minimum(2), "a"))
    assert.matches("wait for 2 instances .* 1 can run", check.fate(with_minimum(2), "a").reason)
  end)

  it("counts none against clone-min if no instance has the action", function()
    local result = outcome({
      resources = { { id = "c", minimum = 2, target_role = "Stopped", probed = true }, { id = "a", probed = true } },
      constraints = { { order = "c", action = "stop", before = "a", then_action = "start" } },
    })
    assert.matches("wait for 2 instances .* 0 can run", check.fate(result, "a").reason)
  end)

  it("needs only one of a set with require-all=false", function()
    local function after_set(all)
      local sets = { { "off", "a", sequential = false, require_all = all }, { "b" } }
      return state(outcome({ resources = { OFF, A, B }, constraints = { { order = sets } } }), "b")
    end
    assert.equal("- n1 Started", after_set(false))
    assert.equal("stop Stopped", after_set(true))
  end)

  it("reaches every member of a tag", function()
    local result = outcome({
      resources = { OFF, A, B },
      tags = { both = { "a", "b" } },
      constraints = { { order = "off", before = "both" } },
    })
    assert.same({ "stop Stopped", "stop Stopped" }, { state(result, "a"), state(result, "b") })
  end)

  it("with an unknown name is ignored with one warning, beside that of the refusal", function()
    local result, warnings =
      outcome({ resources = { A }, constraints = { { tag = "rsc_order", first = "gone", ["then"] = "a" } } })
    assert.equal("- n1 Started", state(result, "a"))
    assert.matches("^[^\n]*is ignored[^\n]*gone[^\n]*\nroost: warning: Pacemaker refuses[^\n]*\n$", warnings)
  end)

  it("is refused if its sets make too many edges", function()
    local names = {}
    for i = 1, 1100 do
      names[i] = "r" .. i
    end
    local plan = roost
      .cluster({ nodes = { "n1" }, resources = names, constraints = { { order = names, kind = "Serialize" } } })
      :plan()
    local _, problem = pcall(plan.outcome, plan)
    assert.matches("past the limit of %d+ pairs of ordered resources", tostring(problem))
  end)

  it("passes a block down a chain of thousands, whatever their order", function()
    local resources, constraints = { { id = "r0", target_role = "Stopped" } }, {}
    for i = 1, 3000 do
      resources[i + 1], constraints[3001 - i] = "r" .. i, { order = "r" .. i - 1, before = "r" .. i }
    end
    local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = resources, constraints = constraints })
    local plan = cluster:plan({ journal = true })
    assert.equal("Stopped", plan:outcome().fates[plan:resource("r3000")].role)
    assert.matches("target-role=Stopped on r0", explain.reason(plan:outcome(), "r3000"), 1, true)
  end)
end)

describe("interleaving", function()
  local function clones(interleave)
    local both = { "n1", "n2" }
    return outcome({
      resources = {
        { id = "x", instances = 2, running = "n1" },
        { id = "y", instances = 2, running = both, interleave = interleave },
        { id = "z", instances = 2, running = both, interleave = interleave },
      },
      constraints = { { order = "y", before = "z" }, { order = "x", before = "y" }, { ban = "x", node = "n2" } },
    })
  end

  it("stops each instance that is left without a partner", function()
    local result = clones(true)
    assert.same({ "- n1 Started", "stop Stopped" }, { state(result, "z:0"), state(result, "z:1") })
    assert.same({ "y:1 no-partner" }, why(result, "y:1"))
    assert.equal("- n2 Started", state(clones(false), "z:1"))
  end)

  it("restarts a primitive that comes after such an instance, on the same node", function()
    local result = outcome({
      resources = {
        { id = "x", instances = 2, running = "n2" },
        { id = "y", instances = 2, running = { "n1", "n2" }, interleave = true },
        A,
      },
      constraints = { { order = "x", before = "y" }, { order = "y", before = "a" }, { ban = "x", node = "n1" } },
    })
    assert.equal("restart n1 Started", state(result, "a"))
  end)
end)

describe("a group", function()
  it("cannot stop a member in front of an unmanaged one", function()
    local result = outcome({
      resources = {
        { group = "g", { id = "a", target_role = "Stopped" }, { id = "b", managed = false }, running = "n1" },
      },
    })
    assert.equal("- n1 Started", state(result, "a"))
    assert.same({ "a group", "b unmanaged" }, why(result, "a"))
  end)

  it("restarts the members after one that failed", function()
    local result = outcome({ resources = { { group = "g", "a", { id = "b", failed = "n1" }, "c", running = "n1" } } })
    assert.same({ "- n1 Started", "restart n1 Started" }, { state(result, "a"), state(result, "c") })
  end)
end)

describe("a colocation", function()
  it("passes on a block that placement could not see", function()
    local result = outcome({
      resources = { OFF, A, B },
      constraints = { { order = "off", before = "a" }, { colocate = "b", with = "a" } },
    })
    assert.same({ "b colocation", "a order", "off not-assigned" }, why(result, "b"))
  end)

  it("with a group does so only in newer releases", function()
    local function follower(release)
      local constraints = { { order = "off", before = "g" }, { colocate = "b", with = "g" } }
      return state(outcome({ resources = { OFF, { group = "g", A }, B }, constraints = constraints }, release), "b")
    end
    assert.equal("- n1 Started", follower("2.1.5"))
    assert.equal("stop Stopped", follower("3.0.0"))
  end)
end)

describe("a live migration", function()
  local VM = { id = "vm", running = "n1", allow_migrate = true }

  it("does not restart what comes after it", function()
    local result =
      outcome({ resources = { VM, B }, constraints = { { order = "vm", before = "b" }, { ban = "vm", node = "n1" } } })
    assert.same({ "migrate n2 Started", "- n1 Started" }, { state(result, "vm"), state(result, "b") })
  end)

  it("becomes a move if what comes before it has to stop", function()
    local result = outcome({
      resources = { A, VM, B },
      constraints = { { order = { "a", "vm", "b" } }, { ban = "a", node = "n1" }, { ban = "vm", node = "n1" } },
    })
    assert.same({ "move n2 Started", "restart n1 Started" }, { state(result, "vm"), state(result, "b") })
  end)
end)

describe("a guest", function()
  it("loses what runs on it when its container cannot run", function()
    local result = outcome({
      resources = { OFF, { id = "vm", guest = "g", running = "n1" }, { id = "a", running = "g" } },
      constraints = { { order = "off", before = "vm" }, { location = "a", node = "g" } },
    })
    assert.equal("stop Stopped", state(result, "a"))
    assert.same({ "a container", "vm order", "off not-assigned" }, why(result, "a"))
  end)
end)
