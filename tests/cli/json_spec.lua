local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")

local function json_of(verb, description)
  return command.output({ verb, "--format", "json", clusters.file(description) })
end

--- How the name of a file is written, which can be nearly any bytes.
local function written(name)
  local path = files.write(name, "return {}")
  return command.output({ "lint", "--format", "json", path }):match('"file":"[^"]*/(.-)","')
end

describe("JSON", function()
  it("sorts keys and keeps the order of arrays", function()
    local out = json_of("scores", { nodes = { "n2", "n1" }, resources = { "b", "a" } })
    assert.matches('^{"allocations":%b[],"promotions":%b[],"release":"[%d.]+"}\n$', out)
    assert.matches('"resource":"b","scores":{"n1":0,"n2":0}.*"resource":"a"', out)
  end)

  it("tells an empty object from an empty array", function()
    local out = json_of("scores", { options = { symmetric_cluster = false }, nodes = { "n1" }, resources = { "a" } })
    assert.matches('"scores":{}.*"promotions":%[%]', out)
  end)

  it("has null for the node of an instance without one", function()
    local out = json_of("scores", { nodes = { "n1" }, resources = { { id = "db", promotable = true, instances = 2 } } })
    assert.matches('{"node":null,"resource":"db:1"', out, 1, true)
  end)

  it("escapes quotes, control characters and the start of a tag", function()
    assert.equal([[\"\\\n\u0001\u003cscript>]], written('"\\\n\1<script>'))
  end)

  it("keeps UTF-8 and replaces every other byte", function()
    assert.equal("é\u{FFFD}x\u{FFFD}\u{FFFD}\u{FFFD}", written("é\xffx\xed\xa0\x80"))
  end)
end)
