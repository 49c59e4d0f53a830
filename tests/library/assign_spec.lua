-- What a profile of one's own has from the library: `assign`, `place`, and kinds of constraint.
local roost = require("roost")
local support = require("tests.policy.support")

local function planned(step, options, constraints, kinds)
  local cluster = roost.cluster({
    nodes = { { name = "n1", capacity = { cpu = 1 } }, { name = "n2", capacity = { cpu = 1 } } },
    resources = { { id = "a", needs = { cpu = 1 } }, { id = "b", needs = { cpu = 1 } }, { group = "g", "c" } },
    constraints = constraints,
  })
  options = options or {}
  options.profile = roost.profile({ steps = { { "read", roost.model }, { "place", step } }, constraints = kinds })
  return cluster:plan(options)
end

local function refusal(...)
  local ok, problem = pcall(planned, ...)
  assert.is_false(ok)
  assert.is_string(problem.kind)
  return problem.message
end

local function a_on_n1(plan)
  plan:assign("a", "n1", "it is first")
end

local function place_both(plan)
  plan:place("a")
  plan:place("b")
end

describe("plan:assign", function()
  it("takes the room, and refuses a node that is full", function()
    assert.same({ cpu = 0 }, planned(a_on_n1).capacity:left("n1"))
    local message = refusal(function(plan)
      a_on_n1(plan)
      plan:assign("b", "n1")
    end)
    assert.matches("b cannot be assigned to n1: the node has no room", message)
  end)

  it("refuses a node that a policy refuses", function()
    assert.matches("policy .* refuses the node", refusal(a_on_n1, { policies = { support.refusing("a", "n1") } }))
  end)

  it("does not ignore a policy's scores in silence", function()
    assert.matches("never asks it", refusal(a_on_n1, { policies = { support.adding("a", "n2", 5) } }))
  end)
end)

describe("plan:place", function()
  it("heeds room, policies and events", function()
    assert.same({ a = "n1", b = "n2" }, support.layout(planned(place_both)))
    assert.equal("n2", support.layout(planned(place_both, { policies = { support.adding("a", "n2", 5) } })).a)
    assert.same({ a = "n2" }, support.layout(planned(place_both, { events = { { standby = "n1" }, "then" } })))
  end)
end)

describe("a kind of constraint", function()
  local asked
  local only = { keys = { only = "resources", on = "nodes" } }
  function only.filter(plan, resource, scores, _, constraint)
    asked[resource.id] = true
    scores:restrict(plan.space:set(constraint.on))
  end

  before_each(function()
    asked = {}
  end)

  it("is asked only about its own resources", function()
    local plan = planned(place_both, nil, { { only = "a", on = "n2" } }, { only = only })
    assert.same({ { a = "n2", b = "n1" }, { a = true } }, { support.layout(plan), asked })
  end)

  it("has its keys checked", function()
    local function message(constraint)
      return refusal(place_both, nil, { constraint }, { only = only })
    end
    assert.matches('unknown key "onn" %(did you mean "on"', message({ only = "a", onn = "n2" }))
    assert.matches('the key "on" is missing', message({ only = "a" }))
    assert.matches('constraints%[1%].only: unknown resource "z"', message({ only = "z", on = "n2" }))
    assert.matches("has no kind of constraint", message({ ban = "a", node = "n2" }))
  end)

  it("can be removed again", function()
    local plan = planned(function(plan)
      plan:remove_constraint(plan:constraints_of("a")[1])
      place_both(plan)
    end, nil, { { only = "a", on = "n2" } }, { only = only })
    assert.equal("n1", plan:node_of("a").name)
  end)
end)

describe("a plan's methods", function()
  it("give an error with a kind for an argument of the wrong type", function()
    local plan = planned(function() end)
    local methods = "add_constraint assign constraints_of find node node_of nodes_of open_nodes partition place "
      .. "primitives remove_constraint resource scores_of seat unassign use_nodes"
    for method in methods:gmatch("%S+") do
      for _, wrong in ipairs({ true, false, print, { "a" }, plan.usable }) do
        local ok, problem = pcall(plan[method], plan, wrong)
        assert.is_true(not ok and problem.kind ~= nil, method .. " of a " .. type(wrong))
      end
    end
  end)
end)
