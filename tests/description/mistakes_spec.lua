local is_error = require("tests.support.is_error")
local roost = require("roost")

--- Some mistakes show only when a profile reads the description.
local function plan(description)
  return roost.cluster(description):plan()
end

local function complaint(cluster)
  local built, problem = pcall(plan, cluster)
  assert.is_false(built)
  assert.is_true(is_error(problem), tostring(problem))
  assert.equal("input", problem.kind)
  return tostring(problem)
end

local function with_resource(resource)
  return { nodes = { "n1" }, resources = { resource } }
end

local function with_constraint(constraint)
  return { nodes = { "n1" }, resources = { "web", "db" }, constraints = { constraint } }
end

local loop = {}
loop.nodes = { loop }

describe("a description is refused", function()
  for _, case in ipairs({
    { "for a misspelt section", { resource = {} }, 'unknown key "resource" (did you mean "resources"?)' },
    { "for a misspelt option", { options = { symetric_cluster = false } }, '(did you mean "symmetric_cluster"?)' },
    {
      "for a misspelt key of a member",
      with_resource({ group = "g", "a", { id = "b", stickines = 1 } }),
      'resources[1][2]: unknown key "stickines" (did you mean "stickiness"?)',
    },
    { "for a misspelt key that would clone", with_resource({ id = "a", instance = 2 }), '(did you mean "instances"?)' },
    {
      "for a misspelt meta-attribute",
      with_resource({ id = "a", meta = { is_managed = false } }),
      '(did you mean "is-managed"?',
    },
    {
      "for a near miss on a node",
      { nodes = { { name = "n1", stanby = true } } },
      'nodes[1]: unknown key "stanby" (did you mean "standby"?',
    },
    { "for a node's state under another key", { nodes = { { name = "n1", online = false } } }, "(did you mean state?" },
    {
      "for a misspelt kind of constraint",
      with_constraint({ collocate = "web", with = "db" }),
      '(did you mean "colocate"?',
    },
    {
      "for a misspelt word",
      { nodes = { { name = "n1", state = "ofline" } } },
      'nodes[1].state: unknown value "ofline" (did you mean "offline"?)',
    },
    {
      "for an unknown node",
      with_resource({ id = "a", running = "n11" }),
      'resources[1].running: unknown node "n11" (did you mean "n1"?)',
    },
    {
      "for an unknown resource in a set",
      with_constraint({ order = { "db", "wbe" } }),
      'constraints[1].order[2]: unknown resource "wbe" (did you mean "web"?)',
    },
    { "for an unknown template", with_resource({ id = "a", uses = "t" }), 'resources[1].uses: unknown template "t"' },
    {
      "for an orphan without an agent",
      { nodes = { { name = "n1", history = { { resource = "x", "start" } } } } },
      "an orphan needs an agent",
    },
    {
      "for a score that is none",
      with_resource({ id = "a", stickiness = 1.5 }),
      'resources[1].stickiness: expected an integer, "INFINITY" or "-INFINITY", got "1.5"',
    },
    {
      "for a duration in days",
      with_resource({ id = "a", failure_timeout = "1d" }),
      "expected seconds, or a duration",
    },
    { "for a day that does not exist", { now = "2030-02-30" }, "now: expected seconds since 1970, or a date" },
    {
      "for a setting given twice",
      with_resource({ id = "a", priority = 1, meta = { priority = 2 } }),
      '"priority" is given twice',
    },
    {
      "for an id used twice",
      with_resource({ group = "a", "a" }),
      'resources[1][1]: the id "a" is already that of resources[1]',
    },
    { "for a node listed twice", { nodes = { "n1", "n1" } }, 'nodes[2]: there is already a node "n1"' },
    { "for missing braces", { resources = { id = "a" } }, "is a pair of braces missing?" },
    { "for a gap in a list", { nodes = { "n1", nil, "n3" } }, "nodes[2]: nil in a list" },
    {
      "for a group in a group",
      with_resource({ group = "g", { group = "h", "a" } }),
      "a group cannot be inside a group",
    },
    { "for an empty clone", with_resource({ clone = "c" }), "a clone needs a primitive or a group" },
    {
      "for a state that contradicts itself",
      with_resource({ id = "a", running = "n1", stopped = "n1" }),
      'it is already running on "n1"',
    },
    { "for a colocation with nothing", with_constraint({ colocate = "web" }), 'the key "with" is missing' },
    { "for a location without a place", with_constraint({ location = "web" }), "expected either node or rule" },
    {
      "for a rule that is not one",
      with_constraint({ location = "web", rule = "rack=a" }),
      'expected "NAME eq VALUE"',
    },
    { "for text that XML cannot hold", { nodes = { "n\0" } }, "without control characters" },
    { "for a raw name that XML cannot hold", with_resource({ tag = "a b" }), 'expected an XML name, got "a b"' },
    { "for containing itself", loop, "the description contains itself" },
    { "for returning nothing", nil, "is `return` missing?" },
  }) do
    it(case[1], function()
      local message = complaint(case[2])
      assert.matches("^description: ", message)
      assert.matches(case[3], message, 1, true)
    end)
  end

  it("under the name of its file", function()
    assert.error_matches(function()
      roost.parse("return { resource = {} }", "c.lua"):plan()
    end, '^c%.lua: unknown key "resource"')
  end)

  it("without showing a parameter's value", function()
    assert.not_matches("secret", complaint(with_resource({ id = "a", params = { password = "secret\1" } })))
    assert.not_matches("secret", complaint(with_resource({ id = "a", params = "password=secret" })))
  end)

  it("with a fault, whichever of its values is replaced by nonsense", function()
    local cluster = dofile("tests/description/everything.lua")
    local function spoil(parent)
      for key, value in pairs(parent) do
        for _, nonsense in ipairs({ false, -1.5, "", {}, { {} }, { [true] = 1 }, print }) do
          parent[key] = nonsense
          local built, problem = pcall(plan, cluster)
          assert(built or is_error(problem), ("%s = %s: %s"):format(key, nonsense, problem))
        end
        parent[key] = value
        if type(value) == "table" then
          spoil(value)
        end
      end
    end
    plan(cluster)
    spoil(cluster)
  end)
end)
