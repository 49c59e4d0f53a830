-- A wrong call of a public function is an error with a kind, and never a raw one from inside Roost.
local dice_for = require("tests.support.dice")
local explain = require("roost.explain")
local files = require("tests.support.files")
local is_error = require("tests.support.is_error")
local lint = require("roost.lint")
local roost = require("roost")
local sweep = require("roost.analysis.sweep")

local TEXT = 'return { nodes = { "n1", "n2" }, resources = { { id = "vm", running = "n1" }, { group = "g", "ip" } } }'
local PATH = files.write("fleet.lua", TEXT)
local CLUSTER = roost.parse(TEXT)

local function nothing() end

--- Each public function, with arguments that are right. They are made afresh, since a call may change the plan.
local function right_calls(profile)
  local plan = CLUSTER:plan({ profile = profile, journal = true })
  local result, vm, node = plan:outcome(), plan:resource("vm"), plan:node("n1")
  local policy, steps = { score = nothing }, { { "read", roost.model } }
  local options = { profile = profile, now = 0, journal = true, policies = { policy }, events = { { standby = "n1" } } }
  local kinds, formats = { odd = { keys = { odd = "string" }, score = nothing } }, { csv = { place = nothing } }
  return {
    { "roost.read", roost.read, PATH, { trust = true } },
    { "roost.parse", roost.parse, TEXT, "fleet", { trust = true } },
    { "roost.cluster", roost.cluster, { nodes = { "n1" }, resources = { "vm" } } },
    { "roost.policy", roost.policy, "spread", { trust = true, settings = { by = "rack" } } },
    { "roost.release", roost.release, "2.1.5" },
    { "roost.profile", roost.profile, "simple", { trust = true } },
    { "roost.profile", roost.profile, { name = "mine", steps = steps, resource_steps = { group = nothing } } },
    { "roost.raise", roost.raise, "input", "bad", "file" },
    { "roost.units", roost.units, plan },
    { "roost.draft", roost.draft, plan },
    { "roost.stranded", roost.stranded, plan, { vm }, { [vm] = node } },
    { "profile:with", profile.with, profile, { name = "mine", constraints = kinds, formats = formats } },
    { "profile:replace", profile.replace, profile, "group", nothing },
    { "cluster:plan", CLUSTER.plan, CLUSTER, options },
    { "explain.answer", explain.answer, result, "vm", node },
    { "explain.reason", explain.reason, result, "vm" },
    { "explain.causes", explain.causes, plan, vm, node, vm.row:mark() },
    { "lint.checks", lint.checks, profile },
    { "lint.findings", lint.findings, plan, { "idle-set" } },
    { "sweep.run", sweep.run, CLUSTER, { profile = profile, only = "nodes", depth = 1, votes = { n1 = 1 } } },
    { "plan:assign", plan.assign, plan, "vm", "n2", "a cause", is_method = true },
    { "plan:find", plan.find, plan, "vm", is_method = true },
    { "plan:format", plan.format, plan, "place", "json", is_method = true },
    { "plan:node", plan.node, plan, "n1", is_method = true },
    { "plan:node_of", plan.node_of, plan, "vm", is_method = true },
    { "plan:nodes_of", plan.nodes_of, plan, "vm", is_method = true },
    { "plan:partition", plan.partition, plan, "rack", is_method = true },
    { "plan:place", plan.place, plan, "ip", is_method = true },
    { "plan:primitives", plan.primitives, plan, "g", is_method = true },
    { "plan:resource", plan.resource, plan, "vm", is_method = true },
    { "plan:scores_of", plan.scores_of, plan, "vm", is_method = true },
    { "plan:warn", plan.warn, plan, "mind", { kind = "mine", id = "vm" }, is_method = true },
  }, {
    true,
    false,
    7,
    -1,
    0.5,
    "",
    "odd",
    nothing,
    {},
    { "odd" },
    { 7 },
    { odd = 1 },
    { {} },
    CLUSTER,
    plan,
    vm,
    node,
  }
end

--- A wrong value in place of a right one, or somewhere within it.
local function spoiled(dice, right, wrong_values, trail)
  local keys = {}
  if type(right) == "table" and not (getmetatable(right) or right.row or right.attributes or right.fates) then
    for key in pairs(right) do
      table.insert(keys, key)
    end
    table.sort(keys, function(a, b)
      return tostring(a) < tostring(b)
    end)
  end
  if not keys[1] or dice:percent(30) then
    local position = dice:between(1, #wrong_values + 1) -- past the end is nil
    table.insert(trail, "wrong value " .. position)
    return wrong_values[position]
  end
  local copy, key = require("roost.tree").with(right), dice:pick(keys)
  table.insert(trail, tostring(key))
  copy[key] = spoiled(dice, right[key], wrong_values, trail)
  return copy
end

describe("a public function that is given wrong arguments", function()
  for _, name in ipairs({ "pacemaker", "simple" }) do
    it("raises no raw error, under " .. name, function()
      local profile, dice, raw, refused = roost.profile(name), dice_for(12), {}, 0
      for _ = 1, 60 do
        local calls, wrong_values = right_calls(profile)
        for _, call in ipairs(calls) do
          local arguments = table.pack(table.unpack(call, 3))
          local position = dice:between(call.is_method and 2 or 1, arguments.n)
          local trail = { call[1], "argument " .. position }
          arguments[position] = spoiled(dice, arguments[position], wrong_values, trail)
          local ok, problem = pcall(call[2], table.unpack(arguments, 1, arguments.n))
          if is_error(problem) then
            refused = refused + 1
          elseif not ok then
            table.insert(raw, ("%s: %s"):format(table.concat(trail, ", "), problem))
          end
        end
      end
      assert.equal("", table.concat(raw, "\n"))
      assert.is_true(refused > 1000)
    end)
  end
end)

describe("cluster:plan says what was meant by", function()
  for mistake, case in pairs({
    ["a misspelt option"] = { { event = {} }, 'did you mean "events"' },
    ["one event"] = { { events = { standby = "n1" } }, "must be a list" },
    ["one policy"] = { { policies = roost.policy("pack") }, "must be a list" },
    ["a profile's name"] = { { profile = "simple" }, "roost.profile" },
    ["an event of another profile"] = {
      { profile = roost.profile("simple"), events = { { quorum = false } } },
      'simple has no event "quorum"',
    },
  }) do
    it(mistake, function()
      local _, problem = pcall(CLUSTER.plan, CLUSTER, case[1])
      assert.equal("usage", problem.kind)
      assert.matches(case[2], problem.message, 1, true)
    end)
  end
end)

describe("space:set", function()
  it("refuses one node, and names as keys", function()
    local plan = CLUSTER:plan()
    for _, nodes in ipairs({ plan:node("n1"), { n1 = true } }) do
      assert.matches("a list of nodes is wanted", select(2, pcall(plan.space.set, plan.space, nodes)))
    end
  end)
end)
