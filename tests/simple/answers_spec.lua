-- What `simple` and a profile of one's own say: their reasons, and their errors.
local command = require("tests.support.command")
local explain = require("roost.explain")
local files = require("tests.support.files")
local roost = require("roost")
local simple = require("roost.simple")
local sweep = require("roost.analysis.sweep")

local UNSEEN = { nodes = { { name = "n1", state = "unseen" }, "n2" }, resources = { { id = "disk", running = "n1" } } }

local function outcome(description)
  return roost.cluster(description):plan({ profile = simple, journal = true }):outcome()
end

describe("under simple,", function()
  it("a sweep does not miss what is to be stopped", function()
    local resources = { { id = "off", running = "n1", target_role = "Stopped" }, { id = "on", running = "n1" } }
    local cluster = roost.cluster({ nodes = { { name = "n1", maintenance = true } }, resources = resources })
    local losses = sweep.run(cluster, { profile = simple, only = "nodes" }).failures[1].losses
    assert.same({ 1, "on" }, { #losses, losses[1].resource })
  end)

  it("what is not managed keeps all its copies", function()
    local resources = { { id = "a", managed = false, running = { "n1", "n2" } } }
    local fate = outcome({ nodes = { "n1", "n2" }, resources = resources }).resources[1]
    assert.is_nil(fate.change)
    assert.equal(2, #fate.after)
  end)

  it("the reason for what is on an unseen node is that it may still run", function()
    local reason = "n1 is unseen, so it may still run there, and is not started elsewhere"
    assert.equal(reason, explain.reason(outcome(UNSEEN), "disk"))
  end)

  it("a clone that shrinks is not short of instances", function()
    local resources = { { id = "web", instances = 1, running = { "n1", "n2" } } }
    local lines = explain.answer(outcome({ nodes = { "n1", "n2" }, resources = resources }), "web")
    assert.matches("^web%-clone runs on n1: ", lines[1])
  end)

  it("a node is said to have only its own capacities", function()
    local nodes = { { name = "n1", capacity = { cpu = 1 } }, "n2" }
    local result = outcome({ nodes = nodes, resources = { { id = "a", needs = { gpu = 1 } } } })
    assert.matches("n1 has no gpu, only cpu, and n2 has no gpu$", explain.reason(result, "a"))
  end)

  it("a node's labels are pointed to attributes", function()
    local _, problem = pcall(outcome, { nodes = { { name = "n1", labels = { hall = "east" } } } })
    assert.matches('"labels" %(labels go under "attributes"%)', problem.message)
  end)
end)

describe("a profile on the model", function()
  local function profile_of(place)
    local function place_all(plan)
      for _, primitive in ipairs(plan:primitives()) do
        place(plan, primitive)
      end
    end
    return roost.profile({ name = "bare", steps = { { "read", roost.model }, { "place", place_all } } })
  end
  local bare = profile_of(function(plan, primitive)
    plan:place(primitive)
  end)
  local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "a", running = "n1" }, "b" } })

  it("is refused, by name, an event that it does not heed", function()
    for _, case in ipairs({
      { "ban", { ban = "a" } },
      { "move", { move = "a", node = "n2" } },
      { "disable", { disable = "a" } },
      { "maintenance", { maintenance = "n1" } },
      { "maintenance", { maintenance = "b" } },
    }) do
      local _, problem = pcall(cluster.plan, cluster, { profile = bare, events = { case[2] } })
      assert.equal("usage", problem.kind)
      assert.matches(('^the profile bare does not heed the event "%s"'):format(case[1]), problem.message)
    end
  end)

  it("takes an event that it has a rule for", function()
    local heedful = profile_of(function(plan, primitive)
      plan:assign(primitive, not primitive.meta["target-role"] and "n1" or nil)
    end)
    assert.same({}, cluster:plan({ profile = heedful, events = { { disable = "a" } } }):nodes_of("a"))
  end)

  it("starts no second copy of what may run on an unseen node", function()
    local unseen = roost.cluster(UNSEEN)
    assert.same({ "n1" }, unseen:plan({ profile = bare }):nodes_of("disk"))
    local careful = profile_of(function(plan, primitive)
      plan:assign(primitive, plan:open_nodes(primitive):nodes()[1])
    end)
    assert.same({ "n1" }, unseen:plan({ profile = careful }):nodes_of("disk"))
    local rash = profile_of(function(plan, primitive)
      plan:assign(primitive, "n2")
    end)
    local _, problem = pcall(unseen.plan, unseen, { profile = rash })
    assert.matches("disk cannot be assigned to n2: n1 is unseen", problem.message)
  end)
end)

describe("the error names the slip of", function()
  local FLEET = files.write("fleet.lua", 'return { nodes = { "n1" }, resources = { { id = "web", instances = 1 } } }')

  local function failure(option, text, ...)
    local result = command.run({ "place", "--profile=simple", option, files.write("mine.lua", text), FLEET, ... })
    assert.equal(4, result.status)
    return result.err
  end

  it("a format that returns its text", function()
    local text =
      "return function(base) return base:with({ formats = { t = { place = function() return 'x' end } } }) end"
    assert.matches("mine.lua: the format returned a string and wrote nothing", failure("--profile", text, "--format=t"))
  end)

  it("a node where a set is wanted", function()
    local text = "return { filter = function(plan, _, scores) scores:ban(plan.nodes[1]) end }"
    assert.matches("bad argument #1 to 'ban' .* makes a set of nodes", failure("--policy", text))
  end)

  it("a profile file that is given as a policy", function()
    local text = "return function(base) return base:with({ name = 'x' }) end"
    assert.matches("give it as %-%-profile", failure("--policy", text))
  end)

  it("a count of instances that is not whole", function()
    local text = "return function(base) return base:replace('instances', function() return 2.5 end) end"
    assert.matches('mine.lua: the step "instances" .*, not 2.5\n', failure("--profile", text))
  end)
end)
