local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")

describe("roost timeline", function()
  local folder = files.folder()

  local function input(name, minute, db, constraints, state)
    db.id, db.params = "db", db.params or { password = "first-secret" }
    local cib = clusters.cib({
      now = 60 * minute,
      options = { have_watchdog = true, stonith_watchdog_timeout = "10s" },
      nodes = { "n1", "n2", { name = "n3", state = state } },
      defaults = { stickiness = 10 },
      resources = { db, { id = "ip", running = "n3" } },
      constraints = constraints,
    })
    files.write(name, cib, folder)
  end

  local ban = { { ban = "db", node = "n1" } }
  input("pe-input-8", 1, { running = "n1" })
  input("pe-input-9", 2, { running = "n1" }, ban)
  input("pe-input-10", 2, { running = "n1" }, ban)
  input("pe-input-11", 4, { running = "n2", failed = "n2" }, ban)
  input("pe-input-12", 6, { running = "n2", params = { password = "second-secret" } }, ban, "lost")
  input("pe-warn-0", 5, { running = "n2" }, ban, "lost")
  files.write("pe-input-13", "<cib><configuration>", folder)
  files.write("pe-input.last", "14", folder)

  it("has a line for each input that changes something, in order of time", function()
    assert.equal(
      "1970-01-01 00:02:00Z  pe-input-9  constraint ban-db-n1 was added => move db from n1 to n2\n"
        .. "1970-01-01 00:04:00Z  pe-input-11  monitor of db failed on n2 (not running) => recover db on n2\n"
        .. "1970-01-01 00:05:00Z  pe-warn-0  node n3 was lost; the fail count of db on n2 was cleared"
        .. " => fence n3; move ip from n3 to n1\n"
        .. "1970-01-01 00:06:00Z  pe-input-12  resource db was changed => fence n3; move ip from n3 to n1\n"
        .. "(gap)  pe-input-13  cannot be read, so something is missing here\n",
      command.run({ "timeline", folder }).out
    )
  end)

  it("puts a gap after the input before it in its series, or else last", function()
    local other = files.folder()
    for name, copied in pairs({ ["pe-input-1"] = "pe-input-8", ["pe-input-3"] = "pe-input-9" }) do
      files.write(name, files.read(folder .. "/" .. copied), other)
    end
    files.write("pe-input-2", "", other)
    files.write("pe-error-0", "<cib", other)
    local out = command.run({ "timeline", other }).out
    assert.matches("^%(gap%)  pe%-input%-2 .* here\n.*  pe%-input%-3 .*\n%(gap%)  pe%-error%-0 .* not known\n$", out)
  end)

  it("reports a broken file and goes on, but does not pass", function()
    local run = command.run({ "timeline", folder })
    assert.equal(1, run.status)
    assert.matches("^roost: passed over: [^\n]*pe%-input%-13[^\n]*\n$", run.err)
  end)

  it("narrows to a resource", function()
    local run = command.run({ "timeline", "--resource", "ip", folder })
    assert.matches("^[^\n]*pe%-warn%-0  node n3 was lost[^\n]* => move ip from n3 to n1\n%(gap%)[^\n]*\n$", run.out)
    assert.matches('did you mean "ip"', command.run({ "timeline", "--resource", "ipp", folder }).err)
  end)

  it("never prints a parameter", function()
    local run = command.run({ "timeline", "--format", "json", folder })
    assert.matches("resource db was changed", run.out)
    assert.not_matches("secret", run.out)
  end)

  it("fails if nothing can be read", function()
    assert.equal(3, command.run({ "timeline", files.folder() }).status)
  end)
end)
