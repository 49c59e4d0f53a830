local is_error = require("tests.support.is_error")
local sandbox = require("tests.support.private").sandbox()

local TIGHT = { seconds = 0.05, bytes = 4 << 20 }

local function failure(text, options)
  local ok, problem = pcall(sandbox.run, text, "user.lua", options)
  assert.is_false(ok)
  assert.is_true(is_error(problem))
  assert.equal("script", problem.kind)
  assert.equal(2, sandbox.run("return #('a'):rep(2)", "next.lua")) -- the state is usable afterwards
  assert.equal(string, getmetatable("").__index)
  return tostring(problem)
end

describe("the sandbox's time limit", function()
  local SPARSE = "local t = {} for i = 61, 0, -1 do t[1 << i] = 1 end "
  local ENDLESS = "local t = setmetatable({}, { __len = function() return 1 << 62 end }) "
  for _, case in ipairs({
    { "an endless loop", "while true do end" },
    { "endless tail calls", "local function f() return f() end f()" },
    { "a loop that catches the error", "while true do pcall(function() while true do end end) end" },
    { "a script that catches the error and returns", "return pcall(function() while true do end end)" },
    { "a loop in an error handler", "local function f() while true do end end xpcall(f, f)" },
    { "a loop in __close", "local x <close> = setmetatable({}, { __close = function() while 1 do end end }) error()" },
    { "table.move over a vast range", "table.move({}, 1, 1 << 62, 2)" },
    { "table.insert into a table that claims to be vast", ENDLESS .. "table.insert(t, 1, 1)" },
    { "table.remove from a sparse table", SPARSE .. "while true do table.remove(t, 1) end" },
    {
      "table.concat fed by a C function",
      "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 62)",
    },
  }) do
    it("stops " .. case[1], function()
      assert.matches("ran past the sandbox's limit of 0.05 s", failure(case[2], { seconds = 0.05 }), 1, true)
    end)
  end

  it("names the line that was running", function()
    assert.matches("^user.lua:2: ", failure("local x = 1\nwhile true do end", TIGHT))
  end)

  it("holds for a function that is called later", function()
    local spin = sandbox.run("return function() while true do end end", "user.lua", TIGHT)
    assert.error_matches(spin, "limit of 0.05 s")
  end)

  it("is not renewed by a call back from the engine", function()
    local globals = { apply = pcall }
    assert.matches(
      "limit of",
      failure("while true do apply(function() end) end", { seconds = 0.05, globals = globals })
    )
  end)

  it("ends a loop round a step of the engine, although a step's time is free at first", function()
    local function step()
      local finish = os.clock() + 0.005
      repeat
      until os.clock() > finish
    end
    local options = { seconds = 0.05, globals = { step = step } }
    function options.is_step(work)
      return work == step
    end
    assert.equal(1, sandbox.run("for _ = 1, 12 do step() end return 1", "user.lua", options))
    assert.matches("limit of 0.05 s", failure("for _ = 1, 400 do step() end", options), 1, true)
  end)

  it("is not needed for a vast repetition of nothing", function()
    assert.equal("", sandbox.run("return (''):rep(1 << 62)", "user.lua"))
  end)

  it("cannot be outlived by a finalizer", function()
    assert.matches("__gc is not available", failure("setmetatable({}, { __gc = function() while true do end end })"))
  end)
end)

describe("the sandbox's memory limit", function()
  local SMALL = { bytes = 4 << 20 }

  it("stops a growing table, a doubling string and a vast repetition", function()
    for _, hog in ipairs({
      "local t = {} for i = 1, math.huge do t[i] = {} end",
      "local s = 'x' while true do s = s .. s end",
      "return ('x'):rep(1 << 30)",
    }) do
      assert.equal("user.lua: ran past the sandbox's limit of 4 MiB", failure(hog, SMALL))
    end
  end)

  it("counts what a script keeps from one call to the next", function()
    local keep = sandbox.run("local t = {} return function() t[#t + 1] = ('x'):rep(1 << 19) end", "user.lua", SMALL)
    collectgarbage()
    keep()
    assert.error_matches(function()
      for _ = 1, 100 do
        keep()
      end
    end, "limit of 4 MiB")
  end)

  it("does not count garbage", function()
    local churn = sandbox.run("local s = ('x'):rep(1 << 18) return function() return #(s .. s) end", "user.lua", SMALL)
    for _ = 1, 100 do
      assert.equal(1 << 19, churn())
    end
  end)

  it("turns endless recursion into an error", function()
    assert.matches("stack overflow", failure("local function f() return 1 + f() end f()"))
  end)
end)

describe("a pattern in the sandbox", function()
  for _, case in ipairs({
    { "backtracks through many repeats", "('a'):rep(100):find(('a*'):rep(20) .. 'b')" },
    { "backtracks through many options", "string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40) .. 'b')" },
    { "hides its repeats in sets and captures", "('a'):rep(1000):gsub(('([]a]-)'):rep(9) .. 'b', '')" },
    { "rescans a long text from each position", "for _ in ('('):rep(1e6):gmatch('%b()') do end" },
    { "only seems anchored", "for _ in ('^'):rep(1e6):gmatch('^*b') do end" },
    { "is plain but long", "('a'):rep(1e7):find(('a'):rep(1e6) .. 'b', 1, true)" },
  }) do
    it("is refused if it " .. case[1], function()
      assert.matches("user.lua:1: this pattern could run past", failure(case[2]), 1, true)
    end)
  end

  it("works on ordinary text, however many its repeats or long the text", function()
    local script = [[
      local fields = { (("f"):rep(30) .. ","):rep(8):match(("([^,]*),"):rep(8)) }
      local _, lines = ("a line of text\n"):rep(10000):gsub("[^\n]*\n", "")
      return { #fields, lines, ("  rack 7  "):match("^%s*(.-)%s*$") }
    ]]
    assert.same({ 8, 10000, "rack 7" }, sandbox.run(script, "user.lua"))
  end)
end)
