local command = require("tests.support.command")
local files = require("tests.support.files")

local EXAMPLE = "examples/whitebox-start.lua"

local function refusal(words)
  local result = command.run(words)
  assert.same({ 2, "" }, { result.status, result.out })
  return result.err:match("^roost: ([^\n]*)\n$")
end

describe("the command line", function()
  it("suggests the nearest verb and the nearest option", function()
    assert.equal('unknown command "scroes" (did you mean "scores"?)', refusal({ "scroes" }))
    assert.equal(
      'unknown option "--relaese" (did you mean "--release"?)',
      refusal({ "scores", "--relaese=2", EXAMPLE })
    )
  end)

  it("says what is wrong with an option's value", function()
    assert.equal("--release needs a value: VERSION", refusal({ "scores", EXAMPLE, "--release" }))
    assert.equal("--sort takes no value", refusal({ "scores", "--sort=yes", EXAMPLE }))
    assert.equal('--format takes text or json, not "xml"', refusal({ "scores", "--format", "xml", EXAMPLE }))
    assert.equal('--jobs takes a whole number from 1 up, not "1.5"', refusal({ "sweep", "--jobs", "1.5", EXAMPLE }))
  end)

  it("names the options that an abbreviation could be", function()
    assert.matches("^%-%-node%- could be .*%-%-node%-fail", refusal({ "scores", "--node-", "a", EXAMPLE }))
  end)

  it("counts the operands", function()
    assert.equal("FILE is missing (usage: roost scores [options] FILE)", refusal({ "scores" }))
    assert.matches('^"b" is one argument too many', refusal({ "scores", "a", "b" }))
    assert.matches('^"a" is one argument too many', refusal({ "scores", "--live", "a" }))
  end)

  it("takes options on either side of the file, and none after --", function()
    local before = command.run({ "scores", "--sort", EXAMPLE })
    assert.equal(files.read("tests/reference/whitebox-start.scores"), before.out)
    assert.same(before, command.run({ "scores", EXAMPLE, "--sort" }))
    assert.matches("^roost: %-%-sort: ", command.run({ "scores", "--", "--sort" }).err)
  end)

  it("has help for every verb that it lists", function()
    for _, verb in ipairs(command.verbs()) do
      assert.matches("\nUsage: roost " .. verb .. " ", command.output({ verb, "--help" }))
    end
  end)

  it("gives no two options of a verb one spelling", function()
    for _, verb in ipairs(command.verbs()) do
      local seen = {}
      for spellings in command.output({ verb, "--help" }):gmatch("\n  +(%-%w?,? ?%-[%w-]+)") do
        for spelling in spellings:gmatch("[%w-]+") do
          assert.is_nil(seen[spelling], verb .. " " .. spelling)
          seen[spelling] = true
        end
      end
      assert.is_true(seen["-h"] and seen["--help"], verb)
    end
  end)

  it("shows the overview as an error when there is no verb", function()
    assert.same({ status = 2, out = "", err = command.run({ "--help" }).out }, command.run({}))
  end)

  it("tells its version", function()
    assert.matches("^roost %d+%.%d+%.%d+\n$", command.run({ "--version" }).out)
  end)
end)

describe("the command's output", function()
  it("ends quietly at a closed pipe, even if the parent ignores the signal", function()
    local result = command.shell("trap '' PIPE; \"$ROOST\" run - | head -n 1", "for i = 1, 1e6 do print(i) end")
    assert.same({ status = 0, out = "1\n", err = "" }, result)
  end)

  it("is an error when there is no room for it", function()
    local path = files.quote(files.folder() .. "/out")
    local result = command.shell(('ulimit -f 1; "$ROOST" scores %s >%s'):format(EXAMPLE, path))
    assert.equal(3, result.status)
    assert.matches("^roost: standard output: [^\n]+\n$", result.err)
  end)

  it("never replaces the input", function()
    local text = files.read(EXAMPLE)
    local path = files.write("cluster.lua", text)
    assert.equal(path .. ": the output would replace the input", refusal({ "report", "-o", path, path }))
    assert.equal(text, files.read(path))
  end)
end)

describe("roost run", function()
  it("hands the script its arguments, options too, and takes its exit status", function()
    local script = files.write("s.lua", "print(arg[1], select(2, ...), require('roost').INFINITY) return 1")
    assert.same({ status = 1, out = "a\t--help\t1000000\n", err = "" }, command.run({ "run", script, "a", "--help" }))
  end)

  it("reports an error in one line, with status 4", function()
    local script = files.write("s.lua", "\nerror('two\\nlines')")
    assert.same(
      { status = 4, out = "", err = "roost: " .. script .. ":2: two lines\n" },
      command.run({ "run", script })
    )
    assert.equal(4, command.run({ "run", "-", input = "= 1" }).status)
  end)

  it("reports a missing script with status 3", function()
    local result = command.run({ "run", "none.lua" })
    assert.same({ 3, "roost: none.lua: No such file or directory\n" }, { result.status, result.err })
  end)
end)
