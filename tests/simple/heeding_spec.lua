local roost = require("roost")
local simple = require("roost.simple")
local support = require("tests.policy.support")

local function plan(description, profile)
  description.nodes = description.nodes or { "n1", "n2" }
  if profile == "pacemaker" then
    return roost.cluster(description):plan()
  end
  return roost.cluster(description):plan({ profile = profile or simple })
end

local function refusal(...)
  local is_planned, problem = pcall(plan, ...)
  assert.is_false(is_planned)
  return problem.message
end

for name, profile in pairs({ simple = simple, pacemaker = "pacemaker" }) do
  describe("a rule in one text, under " .. name, function()
    local function banned_by(rule)
      local nodes = {}
      for i, rack in ipairs({ "a", "b", "salt and pepper" }) do
        nodes[i] = { name = "n" .. i, attributes = { rack = rack, row = i } }
      end
      local description = { nodes = nodes, resources = { "a" }, constraints = { { ban = "a", rule = rule } } }
      description.options = { stonith_enabled = false }
      return description, profile
    end

    it("may join conditions with or, or with and", function()
      assert.same({ "n3" }, plan(banned_by("rack eq a or rack eq b")):nodes_of("a"))
      assert.same({ "n2" }, plan(banned_by("defined rack AND rack eq a")):nodes_of("a"))
      assert.same({ "n3" }, plan(banned_by({ test = "row gt 0 and row lt 3", type = "integer" })):nodes_of("a"))
    end)

    it("keeps those words in a value", function()
      assert.same({ "n3" }, plan(banned_by("rack ne salt and pepper")):nodes_of("a"))
    end)

    it("is one condition if a node has all the rest as its value", function()
      local description = banned_by("rack ne x or row eq 1 and row eq 2")
      description.nodes[2].attributes.rack = "x or row eq 1 and row eq 2"
      assert.same({ "n2" }, plan(description, profile):nodes_of("a"))
    end)

    it("is refused with both words, or with brackets", function()
      assert.matches("write it as lists", refusal(banned_by("row eq 1 and rack eq a or rack eq b")))
      assert.matches("write it as lists", refusal(banned_by("(rack eq a) or (rack eq b)")))
    end)
  end)
end

describe("the simple profile", function()
  it("fills the first node under the strategy minimal", function()
    local description = { resources = { "a", "b" }, options = { placement_strategy = "minimal" } }
    assert.same({ a = "n1", b = "n1" }, support.layout(plan(description)))
  end)

  it("refuses by name what it does not heed in meta", function()
    for name, value in pairs({ ["multiple-active"] = "block", maintenance = "maybe", ["migration-threshold"] = 1 }) do
      assert.matches('"' .. name .. '"', refusal({ resources = { { id = "a", meta = { [name] = value } } } }), 1, true)
    end
  end)

  it("takes a user's kind with a key called binds", function()
    local kind = { keys = { port = "resources", binds = "string" }, score = function() end }
    local description = { resources = { "a" }, constraints = { { port = "a", binds = "80" } } }
    assert.same({ "n1" }, plan(description, simple:with({ constraints = { port = kind } })):nodes_of("a"))
  end)

  it("counts the room of what is not managed on each node where it runs", function()
    local nodes = { { name = "n1", capacity = { cpu = 1 } }, { name = "n2", capacity = { cpu = 1 } } }
    local twice = { id = "a", managed = false, running = { "n1", "n2" }, needs = { cpu = 1 } }
    assert.same({}, plan({ nodes = nodes, resources = { twice, { id = "b", needs = { cpu = 1 } } } }):nodes_of("b"))
  end)

  it("warns when scores chase each other for ever", function()
    local kind = { keys = { chase = "resources", prey = "resources" } }
    function kind.score(_, primitive, scores, _, values)
      if primitive == values.chase[1] and values.prey[1].node then
        scores:add(values.prey[1].node, 10)
      elseif primitive == values.prey[1] and values.chase[1].node then
        scores:add(values.chase[1].node, -10)
      end
    end
    local description = { resources = { "cat", "mouse" }, constraints = { { chase = "cat", prey = "mouse" } } }
    local warnings = plan(description, simple:with({ constraints = { chase = kind } })).warnings
    assert.matches("has not come to rest in 50 passes", warnings[1].message)
  end)
end)
