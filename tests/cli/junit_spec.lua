local command = require("tests.support.command")
local files = require("tests.support.files")

describe("the JUnit report of a run that fails", function()
  local SITE = 'return { nodes = { "n1", "n2" }, resources = { "db" } }'
  local expectations, site, report

  local function check(...)
    return command.run({ "check", "--format", "junit", "-o", report, ... })
  end

  before_each(function()
    expectations, site = files.write("expect.lua", 'return { { runs = "db" } }'), files.write("site.lua", SITE)
    report = files.folder() .. "/report.xml"
    assert.equal(0, check(expectations, site).status)
    assert.matches('failures="0" errors="0"', files.read(report))
  end)

  it("replaces the last one, and has the message as an error", function()
    assert.equal(3, check(expectations, "no<such>.xml").status)
    assert.matches('<testsuites name="roost" tests="1" failures="0" errors="1">', files.read(report), 1, true)
    assert.matches('<error message="no&lt;such&gt;.xml: ', files.read(report), 1, true)
  end)

  it("is written for a wrong call too", function()
    assert.equal(2, check("--relase", "2.1.5", expectations, site).status)
    assert.matches("<error message=.*%-%-relase", files.read(report))
  end)

  it("is written if a profile cannot be read", function()
    assert.equal(4, check("--profile", files.write("rules.lua", "error('no')"), expectations, site).status)
    assert.matches("<error message=", files.read(report))
  end)

  it("is written by a sweep, and to standard output", function()
    local run = command.run({ "sweep", "--format=junit", "absent.xml" })
    assert.equal(3, run.status)
    assert.matches('name="roost sweep">%s*<error', run.out)
  end)

  it("replaces no other file, which could be an input that has not been read yet", function()
    report = site
    assert.equal(3, check("absent.lua", site).status)
    assert.equal(SITE, files.read(site))
  end)

  it("is not written in place of another format", function()
    assert.equal("", command.run({ "check", "--format", "json", expectations, "absent.xml" }).out)
  end)
end)
