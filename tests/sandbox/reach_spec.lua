local sandbox = require("tests.support.private").sandbox()

local function run(text, options)
  return sandbox.run(text, "user.lua", options)
end

local function failure(work, ...)
  local ok, problem = pcall(work, ...)
  assert.is_false(ok)
  assert.equal("script", problem.kind)
  return tostring(problem)
end

describe("a sandboxed script", function()
  it("has no files, processes, debug library or loader", function()
    for _, name in ipairs({ "io", "os", "debug", "load", "dofile", "package", "coroutine", "rawset", "print" }) do
      assert.equal(
        ("user.lua:1: %s is not available in the sandbox (--trust lifts it)"):format(name),
        failure(run, "return " .. name)
      )
    end
    assert.matches("the module io is not available", failure(run, "return require('io')"))
  end)

  it("can neither be nor make bytecode", function()
    assert.matches("binary chunk", failure(run, string.dump(function() end)))
    assert.is_nil(run("return string.dump or ('').dump"))
  end)

  it("changes only its own copy of the library", function()
    assert.equal("A", run("string.upper, table.concat, leak = nil, nil, 1 return getmetatable('') or ('a'):upper()"))
    assert.equal("A", run("return leak or string.upper(table.concat({ 'a' }))"))
  end)

  it("gets the constants of roost, and none of its functions", function()
    assert.same({ 1000000 }, run("local roost = require('roost') return { roost.INFINITY, roost.read }"))
  end)

  it("has table functions that behave like Lua's", function()
    local script = [[
      local t = { 3, 1 }
      table.insert(t, 2) table.insert(t, 1, 9) table.sort(t)
      local removed = { table.remove(t, 1), table.remove(t), table.remove({}) }
      return { table.move(t, 1, 2, 2), removed, table.move({ 1, 2, 3 }, 2, 3, 1), (pcall(table.insert, t, 9, 1)) }
    ]]
    assert.same({ { 2, 2, 3 }, { 1, 9 }, { 2, 3, 3 }, false }, run(script))
    assert.same(run(script, { trust = true }), run(script))
  end)

  it("may start with a byte order mark and a #! line", function()
    assert.equal("user.lua:2: here", failure(run, "\u{FEFF}#!/usr/bin/lua\r\nerror('here')"))
  end)

  it("has all of Lua when it is trusted", function()
    assert.equal(io, run("return io", { trust = true }))
  end)
end)

describe("a script's error", function()
  for _, trust in ipairs({ false, true }) do
    it("names the file and line " .. (trust and "with" or "without") .. " trust", function()
      local path = ("/long"):rep(30) .. ".lua"
      local hook = sandbox.run("return function(x)\n\n  error(x)\nend", path, { trust = trust })
      assert.equal(path .. ":3: no", failure(sandbox.call, hook, "no"))
      assert.equal(path .. ":3: raised a boolean value", failure(sandbox.call, hook, true))
      assert.equal("user.lua:2: unexpected symbol near '='", failure(run, "\n= 1", { trust = trust }))
    end)
  end

  it("names the script's line when the library refuses an argument", function()
    assert.equal("user.lua:2: malformed pattern (missing ']')", failure(run, "\nlocal _ = ('x'):find('[')"))
  end)

  it("is described without running the script's __tostring", function()
    local script = "error(setmetatable({}, { __tostring = function() while true do end end }))"
    assert.equal("user.lua:1: raised a table value", failure(run, script))
  end)
end)

describe("an object shown to a script", function()
  local Counter = {}
  Counter.__index = Counter
  function Counter:read(key)
    return self.values[key]
  end
  function Counter:clear()
    self.values = {}
  end

  local node, engine
  before_each(function()
    node = { name = "n1" }
    engine = setmetatable({ nodes = { node }, values = { [node] = 7 }, file = io.stdout }, Counter)
  end)

  local function show(body, may_call)
    return run("return function(engine, other) " .. body .. " end", { may_call = may_call })(engine, Counter)
  end

  local function only_read(_, name)
    return name == "read"
  end

  it("can be read, measured, iterated and compared", function()
    local body = "local key, value = next(engine.values) for _, node in ipairs(engine.nodes) do "
      .. "for field in pairs(node) do return { #engine.nodes, field, node.name, key == node, value } end end"
    assert.same({ 1, "name", "n1", true, 7 }, show(body))
  end)

  it("has the operators of a node set", function()
    local space = require("roost.core").space({ "a", "b", "c" })
    local combine = run("return function(x, y) return x | y, x & y, x - y end")
    local union, both, first = combine(space:set({ "a", "b" }), space:set({ "b", "c" }))
    assert.same({ { "a", "b", "c" }, { "b" }, { "a" } }, { union:nodes(), both:nodes(), first:nodes() })
  end)

  it("comes back as itself", function()
    assert.equal(node, show("return { engine.nodes[1] }")[1])
  end)

  it("cannot be changed, at any depth or by any function", function()
    for _, body in ipairs({
      "engine.nodes[1].name = 'x'",
      "table.remove(engine.nodes)",
      "table.insert(engine.nodes, 1)",
      "setmetatable(engine, {})",
      "getmetatable(engine).read = nil",
      "engine.__index.read = nil",
      "next(engine.values).name = 'x'",
      "engine:clear()",
      "engine.file:close()",
    }) do
      assert.matches("^user.lua:1: ", failure(show, body, only_read))
    end
    assert.same({ { name = "n1" } }, engine.nodes)
    assert.equal(7, engine:read(node))
  end)

  it("has the methods that are allowed", function()
    assert.equal(7, show("return engine:read(engine.nodes[1])", only_read))
    assert.matches("read cannot be called", failure(show, "engine:read(1)"))
  end)

  it("does not lend its methods to another object", function()
    assert.matches("call it with a colon", failure(show, "engine.read(other, 1)", only_read))
  end)

  it("is a view also when it is handed to a callback", function()
    local function each_node(visit)
      visit(node)
    end
    local script = "each_node(function(node) node.name = 'x' end)"
    assert.matches("read%-only", failure(run, script, { globals = { each_node = each_node } }))
  end)
end)

describe("a function taken from a script", function()
  it("tells the names of its parameters", function()
    assert.same({ "rack", "penalty" }, sandbox.parameters(run("return function(rack, penalty) end")))
  end)
end)

describe("a table taken from a script", function()
  it("is plain data, with its cycles", function()
    local taken = run("local t = setmetatable({}, { __index = error }) t.self = t return t")
    assert.is_nil(getmetatable(taken))
    assert.equal(taken, taken.self)
  end)
end)
