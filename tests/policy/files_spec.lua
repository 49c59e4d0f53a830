local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local layout = require("tests.policy.support").layout

local CLUSTER = 'return { nodes = { "n1", "n2" }, resources = { "a", "b" } }'

local function plan(text, settings)
  local policy = roost.policy(files.write("mine.lua", text) .. (settings or ""))
  return roost.parse(CLUSTER):plan({ policies = { policy } })
end

local function run(policy)
  return command.run({ "scores", "--policy", policy, files.write("cluster.lua", CLUSTER) })
end

describe("a policy file", function()
  it("gets its options by the names of its parameters, as numbers where they are", function()
    local text = "return function(node, bonus) return { score = function(_, _, s) s:add(node, bonus + 1) end } end"
    assert.same({ n1 = 0, n2 = 8 }, plan(text, ":bonus=7,node=n2"):scores_of("a"))
  end)

  it("gets them all in a lone parameter called options", function()
    local text = "return function(options) return { prefer = function() return options.any end } end"
    assert.equal("n2", layout(plan(text, ":any=n2")).a)
  end)

  it("remembers nothing from one plan to the next", function()
    local text = "local n = 0 return { score = function(_, _, s) n = n + 1 s:add('n1', n) end }"
    local cluster, options = roost.parse(CLUSTER), { policies = { roost.policy(files.write("count.lua", text)) } }
    assert.same({ 2, 2 }, { cluster:plan(options):scores_of("b").n1, cluster:plan(options):scores_of("b").n1 })
  end)

  it("cannot change anything of the plan's", function()
    for _, line in ipairs({
      "resource.row:put('n1', 5)",
      "plan.usable:remove('n1')",
      "plan.capacity:take('n1', {})",
      "scores.put(resource.row, 'n1', 5)",
      "resource.placed = true",
    }) do
      local ok, problem = pcall(plan, ("return { score = function(plan, resource, scores) %s end }"):format(line))
      assert.is_false(ok, line)
      local message = problem.message
      assert.is_truthy(
        message:find("in the sandbox$") or message:find("read%-only$") or message:find("colon$"),
        message
      )
    end
  end)

  it("cannot call what is meant for profiles", function()
    for _, line in ipairs({ "plan:use_nodes({})", "plan.hooks.advise(resource)", "plan.cluster:plan()" }) do
      local ok, problem = pcall(plan, ("return { score = function(plan, resource) %s end }"):format(line))
      assert.same({ false, "script" }, { ok, problem.kind }, line)
    end
  end)

  it("changes a placement, in the example", function()
    local cluster = roost.read("examples/policies/two-sites.lua")
    local policy = roost.policy("examples/policies/favour-site.lua:site=west")
    assert.same({ web = "e1", mail = "e2" }, layout(cluster:plan({})))
    assert.same({ web = "w2", mail = "w2" }, layout(cluster:plan({ policies = { policy } })))
  end)
end)

describe("--policy", function()
  it("names the file, line, hook and resource of an error, with or without --trust", function()
    local path =
      files.write("bad.lua", "return {\n  score = function(_, resource)\n    return resource.x.y\n  end,\n}\n")
    for _, trust in ipairs({ "--trust", "--sort" }) do
      local result = command.run({ "scores", trust, "--policy", path, files.write("cluster.lua", CLUSTER) })
      assert.equal(4, result.status)
      assert.matches('bad.lua:3: policy bad, hook "score", placing a: attempt to index', result.err, 1, true)
    end
  end)

  it("says what is wrong with a policy", function()
    for text, message in pairs({
      ["return { scores = function() end }"] = 'unknown hook "scores" (did you mean "score"?)',
      ["local policy = {}"] = "a policy is a table of hooks, not nothing",
      ["return { score = 5 }"] = 'the hook "score" is not a function',
      ["return {}"] = "a policy needs one of the hooks",
      ["return { prefer = function() return 'n9' end }"] = 'hook "prefer", placing a: it gave "n9", which is no node',
      ["return { prepare = function() return { 'c' } end }"] = 'hook "prepare": unknown resource "c"',
      ["return { prepare = function() return { { id = 'a' } } end }"] = "something that is no resource",
      ["return { prepare = function() return true end }"] = "not a list of resources",
    }) do
      local result = run(files.write("bad.lua", text))
      assert.equal(4, result.status, text)
      assert.matches(message, result.err, 1, true)
    end
  end)

  it("refuses a wrong name or option", function()
    for spec, message in pairs({
      ["pak"] = 'unknown policy "pak" (did you mean "pack"?)',
      ["steady:move=1"] = 'policy steady: unknown option "move" (did you mean "moves"?)',
      ["steady:moves=many"] = "policy steady: moves must be a whole number",
      ["steady:moves=1,moves=2"] = '"moves" is given twice',
      ["spread:rack"] = '"rack" is not key=value',
    }) do
      local result = run(spec)
      assert.equal(2, result.status, spec)
      assert.matches(message, result.err, 1, true)
    end
    assert.equal(3, run(files.folder() .. "/absent.lua").status)
  end)
end)
