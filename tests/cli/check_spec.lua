local command = require("tests.support.command")
local files = require("tests.support.files")
local roost_core = require("roost.core")

local ODD = [[n'1 $(touch x) <&>]]
local FOLDER = files.folder()
local SITE = files.write(
  "it's a site.lua",
  ([[return {
    nodes = { %q, "n2", "n3" },
    resources = { { id = "db", running = %q, params = { password = "hunter2" } }, "idle" },
    constraints = { { ban = "db", node = "n2" } },
  }]]):format(ODD, ODD),
  FOLDER
)
local ONE = files.write("one.lua", 'return { { runs = "db", after = { nodes = 1 } } }')

local function run_shown(line)
  local script = 'ROOST=$(realpath "$ROOST"); roost() { "$ROOST" "$@"; }; cd %s && %s'
  local shown = command.shell(script:format(files.quote(FOLDER), line))
  assert.equal(0, shown.status, shown.err)
  return shown.out
end

local function first_result(expectations, ...)
  return command.json({ "check", files.write("expect.lua", expectations), SITE, ... }).results[1]
end

describe("roost check", function()
  it("exits with 0 if all hold, and with 1 if one does not", function()
    assert.equal(0, command.run({ "check", ONE, SITE }).status)
    assert.equal(1, command.run({ "check", "--standby", "n3", ONE, SITE }).status)
  end)

  it("has a result for each file and expectation, in order", function()
    local both = files.write("both.json", '[{ "runs": "db" }, { "runs": "db", "after": { "nodes": 1 } }]')
    local alone = files.write("alone.lua", 'return { nodes = { "n1" }, resources = { "db" } }')
    local answer, seen = command.json({ "check", both, alone, SITE }), {}
    for i, result in ipairs(answer.results) do
      seen[i] = { result.file, result.holds, result.scenarios }
    end
    assert.same({ { alone, true, 1 }, { alone, false, 2 }, { SITE, true, 1 }, { SITE, true, 4 } }, seen)
    assert.is_false(answer.holds)
  end)

  it("gives a command that shows the counterexample, with this run's options and events", function()
    local result = command.json({ "check", "--release", "2.1.5", "--standby", "n3", ONE, SITE }).results[1]
    assert.same({ ODD }, result.counterexample.nodes)
    local shown = require("dkjson").decode(run_shown(result.counterexample.commands[1] .. " --format json"))
    assert.same({ "2.1.5", "db", {} }, { shown.release, shown.resources[1].id, shown.resources[1].nodes })
    assert.is_nil(io.open(FOLDER .. "/x"))
  end)

  it("gives a command for each side of a split, and the actions for what is late", function()
    local ignoring = "--option=no-quorum-policy=ignore"
    local split = first_result('return { { single = "db", after = { splits = true } } }', ignoring).counterexample
    assert.matches("\n +n3 +db", run_shown(split.commands[1]))
    assert.matches("<&> +[^\n]*db", run_shown(split.commands[2]))
    local late = first_result('return { { runs = "db", after = { standby = 1 }, within = 39 } }').counterexample
    assert.matches("at most 40s", run_shown(late.commands[1]))
  end)

  it("gives the same bytes for any number of processes", function()
    local two = files.write("two.lua", 'return { { runs = "db", after = { nodes = 2, standby = 2 } } }')
    assert.same(command.run({ "check", "-j1", two, SITE }), command.run({ "check", "-j3", two, SITE }))
  end)

  it("shows the progress of a long run, but only on a terminal", function()
    local slow = files.write(
      "slow.lua",
      [[local began = os.time()
      local function holds()
        while os.time() < began + 3 do os.execute("sleep 0.1") end
        return true
      end
      return { { holds = holds, after = { nodes = 1 } } }]]
    )
    local line = ("$ROOST check --trust -j1 %s %s"):format(files.quote(slow), files.quote(SITE))
    local both = command.on_terminal(("%s 2>%s & %s; wait"):format(line, files.quote(slow .. ".err"), line))
    assert.matches("1 of 4 scenarios\27%[K\r", both.out)
    assert.equal("", files.read(slow .. ".err"))
  end)

  it("looks for no repair if it is told not to", function()
    assert.matches("Repair", command.run({ "check", "--standby", "n3", ONE, SITE }).out)
    assert.not_matches("epair", command.run({ "check", "--no-repairs", "--standby", "n3", ONE, SITE }).out)
  end)

  it("writes JUnit's XML, in which names stay text", function()
    local xml = command.run({ "check", "--format", "junit", "--standby", "n3", ONE, SITE }).out
    local suites = assert(roost_core.parse_xml(xml))
    assert.same({ "1", "1", SITE }, { suites.tests, suites.failures, suites[1].name })
    assert.matches(ODD, suites[1][1][1].message, 1, true)
  end)

  it("lends that format to a sweep, which fails a test whenever it fails", function()
    local function counts(...)
      local suites = assert(roost_core.parse_xml(command.run({ "sweep", "--format", "junit", SITE, ... }).out))
      return suites.failures .. " of " .. suites.tests
    end
    assert.equal("0 of 6", counts())
    assert.equal("1 of 6", counts("--standby", "n3"))
    assert.equal("1 of 4", counts("--ban", "db@n3", "--ban", "db@" .. ODD, "--only", "nodes"))
  end)

  it("reads the running cluster with --live", function()
    local folder = files.folder()
    local cib = files.write("cib.xml", command.output({ "convert", "--to", "xml", "examples/shop.lua" }), folder)
    local mock = files.write("cibadmin", "#!/bin/sh\ncat " .. files.quote(cib) .. "\n", folder)
    command.shell("chmod +x " .. files.quote(mock))
    local result = command.run({ "check", "--live", ONE, env = { "PATH=" .. folder .. ":" .. os.getenv("PATH") } })
    assert.matches("\n    roost place --live --then --lose n1\n", result.out, 1, true)
  end)

  it("never replaces its expectations with its answer", function()
    assert.equal(2, command.run({ "check", "-o", ONE, ONE, SITE }).status)
  end)

  it("reads JSON with a byte order mark, and from standard input", function()
    assert.equal(0, command.run({ "check", "-", SITE, input = '\u{FEFF}[{ "runs": "db" }]' }).status)
  end)

  for name, case in pairs({
    ["broken.json"] = { '[\n{ "runs": }]', 3, "broken.json:2: not valid JSON" },
    ["null.json"] = { '[{ "runs": "db", "after": null }]', 3, "null.json: expectations[1].after: expected a table" },
    ["empty.lua"] = { "", 3, "empty.lua: expected a list of expectations, got nothing" },
    ["gap.lua"] = { 'return { { runs = "db" }, nil, { runs = "db" } }', 3, "expectations[2]: nil in a list" },
    ["name.lua"] = { 'return { { runs = "dB" } }', 3, 'name.lua: expectations[1].runs: unknown resource "dB"' },
    ["io.lua"] = { "\nreturn io.open('x')", 4, "io.lua:2:" },
    ["fails.lua"] = { "return { { holds = function(result)\nreturn result.x.y end } }", 4, "fails.lua:2:" },
  }) do
    it("names the place of the mistake in " .. name, function()
      local result = command.run({ "check", files.write(name, case[1]), SITE })
      assert.same({ case[2], "" }, { result.status, result.out })
      assert.matches(case[3], result.err, 1, true)
    end)
  end

  it("lets a sandboxed function reach no agent's parameters", function()
    local result = first_result([[
      local function finds(value, seen)
        if type(value) ~= "table" or seen[value] then
          return value == "hunter2"
        end
        seen[value] = true
        for key, item in pairs(value) do
          local is_opaque = key == "row" or key == "space" or key == "usable" or key == "capacity"
          if finds(key, seen) or (not is_opaque and finds(item, seen)) then
            return true
          end
        end
        return false
      end
      return { { holds = function(result) return not finds(result, {}) end, after = { nodes = 2 } } }
    ]])
    assert.is_true(result.holds)
  end)
end)

describe("roost check with a mistyped attribute", function()
  it("is refused, as nothing would be tested", function()
    local cluster = files.write("site.lua", 'return { nodes = { "n1" }, resources = { "db" } }')
    local expected = files.write("expect.lua", 'return { { runs = "db" } }')
    assert.equal(0, command.run({ "check", expected, cluster }).status)
    assert.equal(2, command.run({ "check", "--attribute", "n1:pngd=0", expected, cluster }).status)
  end)
end)
