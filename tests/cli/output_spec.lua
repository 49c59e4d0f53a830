local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local json = require("dkjson")

local CLUSTER = {
  now = 86400,
  nodes = { { name = "n1", capacity = { cpu = 4 } }, { name = "n2", rack = "b" } },
  resources = { { id = "db", running = "n1", needs = { cpu = 3 } } },
}
local CIB = clusters.cib(CLUSTER)
local PATH = files.write("cib.xml", CIB)
local PREFER_N2 = [[return { name = "n2", score = function(plan, _, scores) scores:add(plan:node("n2"), 5) end }]]
local POLICY = files.write("n2.lua", PREFER_N2)

--- What each verb needs besides the options under test, if that is not just the cluster.
local WORDS = {
  check = { files.write("expect.json", '[{ "runs": "db", "after": { "nodes": 2 } }]'), PATH },
  explain = { "db", PATH },
  diff = { "--standby", "n1", PATH },
  review = { PATH, PATH },
  export = { "--policy", POLICY, PATH },
  simulate = { "-sU", PATH },
  releases = {},
}

local function call(verb, ...)
  local words = { verb, ... }
  for _, word in ipairs(WORDS[verb] or { PATH }) do
    table.insert(words, word)
  end
  return command.run(words)
end

local function formats_of(verb)
  return command.output({ verb, "--help" }):match("%-%-format (%S+)"):gmatch("%l+")
end

for _, verb in ipairs(command.verbs()) do
  if verb ~= "run" then
    describe("roost " .. verb, function()
      it("writes the same bytes to a file as to standard output, in each format", function()
        for format in formats_of(verb) do
          local path = files.folder() .. "/out"
          local printed, saved = call(verb, "--format", format), call(verb, "--format", format, "-o", path)
          assert(printed.status <= 1 and printed.out ~= "", printed.err)
          assert.same({ status = printed.status, out = "", err = printed.err }, saved)
          assert.equal(printed.out, files.read(path))
        end
      end)

      it("gives one JSON object with --format json", function()
        local out = call(verb, "--format", "json").out
        local document, after = json.decode(out)
        assert.is_string((next(document)))
        assert.equal("\n", out:sub(after))
      end)
    end)
  end
end

describe("--format", function()
  it("is also called --to in convert, and --as in export", function()
    assert.equal(call("convert", "--to", "xml").out, call("convert", "--to", "lua", "--format", "xml").out)
    assert.matches("^crm configure location ", call("export", "--format", "pcs", "--as", "crm").out)
  end)

  it("lists the verb's formats when it is given another", function()
    assert.equal('roost: --to takes lua, xml or json, not "text"\n', call("convert", "--to", "text").err)
  end)
end)

describe("JSON", function()
  it("of export has the constraints and the commands", function()
    local export = command.json({ "export", "--policy", POLICY, PATH })
    assert.same({ { id = "roost-export-db-on-n2", resource = "db", node = "n2", score = 1 } }, export.added)
    assert.same({ "crm configure location roost-export-db-on-n2 db 1: n2" }, export.commands.crm)
  end)

  it("of simulate has what the flags ask for", function()
    local quiet = command.json({ "simulate", "-UQ", PATH })
    assert.same({
      capacities = {
        { node = "n1", original = { cpu = 4 }, remaining = { cpu = 1 } },
        { node = "n2", original = {}, remaining = {} },
      },
      assignments = { { resource = "db", node = "n1", amounts = { cpu = 3 } } },
    }, quiet.utilization)
    assert.matches('"original":{},', command.output({ "simulate", "-UQ", "--format", "json", PATH }), 1, true)
    assert.is_nil(quiet.allocations or quiet.place)

    local full = command.json({ "simulate", "-s", PATH })
    assert.same(command.json({ "scores", PATH }).allocations, full.allocations)
    assert.same(command.json({ "place", PATH }), full.place)
  end)

  it("of convert is the CIB's tree", function()
    local cib = command.json({ "convert", PATH }).cib
    assert.same({ "cib", "86400" }, { cib.tag, cib.attributes["execution-date"] })
    assert.equal("configuration", cib.children[1].tag)
  end)
end)

describe("a name with a line break in it", function()
  local path = files.write("broken.xml", (CIB:gsub('uname="n1"', 'uname="n1&#10;forged"')))

  it("starts no line in the text of diff", function()
    local text = command.run({ "diff", PATH, path }).out
    assert.matches("n1 forged", text)
    assert.not_matches("\nforged", text)
  end)

  it("starts no line in the text of sweep", function()
    local text = command.run({ "sweep", "--standby", "n2", path }).out
    assert.matches("n1 forged", text)
    assert.not_matches("\nforged", text)
  end)
end)

describe("an output file", function()
  local function assert_refused(result, path, text)
    assert.same({ 2, "" }, { result.status, result.out })
    assert.matches("the output would replace the input\n$", result.err)
    assert.equal(text, files.read(path))
  end

  it("never replaces the second file of a diff", function()
    local other = files.write("other.xml", CIB)
    assert_refused(command.run({ "diff", PATH, other, "-o", other }), other, CIB)
  end)

  it("never replaces a file in a timeline's directory", function()
    local folder = files.folder()
    local input = files.write("pe-input-1", CIB, folder)
    assert_refused(command.run({ "timeline", folder, "-o", input }), input, CIB)
  end)

  it("never replaces a policy", function()
    local policy = files.write("p.lua", PREFER_N2)
    assert_refused(command.run({ "place", "--policy", policy, PATH, "-o", policy }), policy, PREFER_N2)
  end)

  it("never replaces a policy whose name lacks .lua", function()
    local policy = files.write("mine", PREFER_N2)
    assert_refused(command.run({ "place", "--policy", policy, PATH, "-o", policy }), policy, PREFER_N2)
  end)

  it("never replaces anything else that a verb has read, by any link to it", function()
    local scripts = files.folder()
    command.shell("mkdir " .. files.quote(scripts .. "/format"))
    local altered = files.write("format/place.lua", files.read("scripts/format/place.lua"), scripts)
    local profile = files.write("own.lua", "return function(base) return base end")
    local corosync = files.write("corosync.conf", "quorum {\n  provider: corosync_votequorum\n}\n")
    local changed = files.write("changed.xml", CIB)
    local calls = {
      { altered, "place", "--scripts", scripts, PATH },
      { profile, "place", "--profile", profile, PATH },
      { corosync, "place", "--corosync", corosync, PATH },
      { POLICY, "scores", "--policy", POLICY, PATH },
      { POLICY, "simulate", "--policy", POLICY, PATH },
      { WORDS.check[1], "check", WORDS.check[1], PATH },
      { changed, "review", PATH, changed },
    }
    for _, words in ipairs(calls) do
      local read = table.remove(words, 1)
      local text = files.read(read)
      for _, linker in ipairs({ "ln", "ln -s" }) do
        local link = files.folder() .. "/link"
        command.shell(("%s %s %s"):format(linker, files.quote(read), files.quote(link)))
        assert_refused(command.run({ words[1], "-o", link, table.unpack(words, 2) }), link, text)
      end
    end
  end)

  it("never replaces the file behind standard input", function()
    local input = files.write("in.xml", CIB)
    local quoted = files.quote(input)
    assert_refused(command.shell(('"$ROOST" scores - -o %s < %s'):format(quoted, quoted)), input, CIB)
  end)

  it("is checked before anything is printed, if it is that of simulate -O", function()
    local input = files.write("in.xml", CIB)
    assert_refused(command.run({ "simulate", "-sx", input, "-O", input }), input, CIB)
  end)

  it("is not written if the other one has no folder, or is the same file", function()
    local folder = files.folder()
    assert.equal(3, command.run({ "simulate", "-x", PATH, "-o", folder .. "/a", "-O", folder .. "/no/b" }).status)
    assert.equal(2, command.run({ "simulate", "-x", PATH, "-o", folder .. "/a", "-O", folder .. "/./a" }).status)
    assert.equal("", command.shell("ls " .. files.quote(folder)).out)
  end)

  it("stays as it was when a plan fails after its first scores", function()
    local failing = files.write("p.lua", [[return { name = "p", placed = function() error("late") end }]])
    local path = files.write("out", "old")
    assert.matches("allocation score", command.run({ "scores", "--policy", failing, PATH }).out)
    assert.equal(4, command.run({ "scores", "--policy", failing, PATH, "-o", path }).status)
    assert.equal("old", files.read(path))
  end)

  it("is not coloured, even from a terminal", function()
    local path = files.folder() .. "/out"
    local line = '"$ROOST" place --standby n1 ' .. files.quote(PATH)
    assert.matches("\27", command.on_terminal(line).out)
    command.on_terminal(line .. " -o " .. files.quote(path))
    assert.equal(command.shell(line).out, files.read(path))
  end)
end)

describe("a masked password", function()
  local function crm_with(mask)
    return files.write("show.crm", ('node 1: n1\nprimitive fence stonith:fence_x params passwd="%s"\n'):format(mask))
  end

  it("is named by convert, and marked so that no schema takes the CIB", function()
    for _, mask in ipairs({ "****", "******", "********", "*REMOVED BY SUPPORTCONFIG*" }) do
      local path = crm_with(mask)
      local result = command.run({ "convert", "--to", "xml", path })
      assert.matches("warning: a mask stands for passwd of fence", result.err)
      assert.matches('<nvpair [^>]* masked="[^>]* name="passwd"', result.out)
      assert.equal(command.output({ "scores", path }), command.output({ "scores", "-", input = result.out }))
    end
    assert.not_matches("masked", command.output({ "convert", "--to", "xml", crm_with("real") }))
  end)

  it("is named by simulate, whose saved CIB is for Pacemaker's own simulation too", function()
    local result = command.run({ "simulate", "-Qx", crm_with("****"), "-O", "-" })
    assert.matches("passwd of fence.*only for simulating", result.err)
    assert.not_matches("masked", result.out)
  end)
end)
