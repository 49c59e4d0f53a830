-- The command of a finding says what else it does, and never stops a service.
local command = require("tests.support.command")
local lint = require("roost.lint")
local roost = require("roost")

local function all_of(check, description)
  description.nodes = description.nodes or { "n1", "n2" }
  local found = {}
  for _, finding in ipairs(lint.findings(roost.cluster(description):plan({ release = "2.1.5" }))) do
    if finding.check == check then
      table.insert(found, finding)
    end
  end
  return found
end

local function finding_of(check, description)
  return assert(all_of(check, description)[1], check)
end

--- The resource a runs on n1, and the cluster has an option that no description would take.
local function with_option(name, value)
  local set = { tag = "cluster_property_set", id = "set", { tag = "nvpair", id = "stray", name = name, value = value } }
  return { resources = { { id = "a", running = "n1" } }, xml = { { tag = "crm_config", set } } }
end

local DELETION = [[cibadmin --delete-all --force --xpath '/cib/configuration//nvpair[@id="stray"]']]

describe("the command of a finding", function()
  it("says what it moves", function()
    local input = [[return {
      nodes = { "n1", "n2" },
      resources = { { id = "a", running = "n2" } },
      constraints = { { id = "cli-ban-a-on-n1", ban = "a", node = "n1" }, { location = "a", node = "n1", score = 5 } },
    }]]
    local out = command.run({ "lint", "-", input = input }).out
    assert.matches("\n    also: the command moves a from n2 to n1\n    pcs: ", out, 1, true)
    assert.same(
      { { change = "move", resource = "a", from = "n2", node = "n1" } },
      command.json({ "lint", "-", input = input }).findings[1].side_effects
    )
  end)

  it("says what it demotes", function()
    local finding = finding_of("leftover-move", {
      resources = { { id = "db", promotable = true, promoted = "n2", running = "n1", promotion = { n1 = 9, n2 = 1 } } },
      constraints = { { id = "cli-prefer-db", location = "db", node = "n2", role = "Promoted", score = "INFINITY" } },
    })
    assert.equal("demotes db on n2; promotes db on n1", finding.also)
  end)

  it("says what a cleanup, an enabling or the end of a standby starts", function()
    local failed = { name = "n1", transient = { ["fail-count-a#monitor_10000"] = 1 } }
    local fragile = { id = "a", migration_threshold = 1 }
    assert.equal(
      "starts a on n1",
      finding_of("banned-by-failures", { nodes = { failed }, resources = { fragile } }).also
    )
    local aside = { nodes = { { name = "n1", standby = true } }, resources = { "a" } }
    assert.equal("starts a on n1", finding_of("node-set-aside", aside).also)
    local disabled = { { id = "a", target_role = "Stopped" }, "b" }
    local chain = { nodes = { "n1" }, resources = disabled, constraints = { { order = "a", before = "b" } } }
    assert.equal("starts a and b on n1", finding_of("needs-disabled", chain).also)
  end)

  it("is not given if it would stop what runs", function()
    local finding = finding_of("utilization-unused", {
      nodes = { { name = "n1", capacity = { cpu = 3 } } },
      resources = {
        { id = "a", running = "n1", needs = { cpu = 2 } },
        { id = "b", running = "n1", needs = { cpu = 2 } },
      },
    })
    assert.same({}, finding.commands)
    assert.matches("There is no command, because as things are that stops b on n1", finding.mend, 1, true)
  end)

  it("renames a misspelt setting, and shows the value that then holds", function()
    local finding = finding_of("misspelt-setting", with_option("symetric-cluster", "true"))
    assert.same({ "rename it, which sets symmetric-cluster=true", {} }, { finding.mend, finding.side_effects })
  end)

  it("deletes a misspelt setting whose right name would stop what runs", function()
    local finding = finding_of("misspelt-setting", with_option("symetric-cluster", "false"))
    assert.equal("delete it; do not just set symmetric-cluster=false, because that stops a on n1", finding.mend)
    assert.equal(DELETION, finding.commands[1].line)
  end)

  it("deletes a dead setting that would freeze the cluster or take away its fencing", function()
    assert.equal(DELETION, finding_of("misspelt-setting", with_option("maintenence-mode", "true")).commands[1].line)
    assert.equal(DELETION, finding_of("misspelt-setting", with_option("stonith-enable", "false")).commands[1].line)
    local finding = finding_of("misplaced-setting", with_option("is-managed", "false"))
    assert.equal(DELETION, finding.commands[1].line)
  end)

  it("does not make two nodes trust a watchdog", function()
    local description = { options = { stonith_enabled = true, have_watchdog = true }, resources = { "a" } }
    assert.same({}, finding_of("watchdog-without-timeout", description).commands)
    description.nodes = { "n1", "n2", "n3" }
    assert.equal(2, #finding_of("watchdog-without-timeout", description).commands)
  end)

  it("gives a new monitor the timeout of the one that is there", function()
    local db = { id = "db", promotable = true, operations = { { "monitor", interval = "10s", timeout = "2min" } } }
    local commands = finding_of("no-monitor", { resources = { db } }).commands
    assert.matches("interval=30s timeout=120s", commands[1].line, 1, true)
    assert.matches(" 30s:120s$", commands[2].line)
  end)

  it("says so if it was not tried, in a large cluster with many such findings", function()
    local resources, constraints = {}, {}
    for i = 1, 400 do
      resources[i] = "r" .. i
    end
    for i = 1, 6 do
      constraints[i] = { id = "cli-ban-" .. i, ban = "r" .. i, node = "n2" }
    end
    local findings = all_of("leftover-ban", { resources = resources, constraints = constraints })
    assert.is_table(findings[5].side_effects)
    assert.is_nil(findings[6].side_effects)
    assert.matches("it was not tried", findings[6].also)
  end)
end)
