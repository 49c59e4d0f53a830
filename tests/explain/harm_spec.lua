local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local support = require("tests.policy.support")

--- The changes of each suggestion, and why others are withheld.
local function suggested(description, resource, node)
  local answer = command.json({ "explain", resource, "--node", node, clusters.file(description) })
  local alternatives = {}
  for i, changes in ipairs(answer.suggestions) do
    alternatives[i] = {}
    for j, change in ipairs(changes) do
      alternatives[i][j] = change.change
    end
  end
  return alternatives, table.concat(answer.withheld, "\n")
end

local function assert_withheld(reason, description, resource, node)
  local alternatives, why = suggested(description, resource, node)
  assert.same({}, alternatives)
  assert.matches(reason, why, 1, true)
end

local function replicated(promotion, agent, constraints)
  return {
    nodes = { "n1", "n2", "n3" },
    resources = {
      { id = "db", promotable = true, instances = 2, promoted = "n1", running = "n2", promotion = promotion },
      { id = "user", agent = agent, running = "n1" },
    },
    constraints = constraints,
  }
end

local function tie(score)
  return { id = "tie", colocate = "user", with = "db", with_role = "Promoted", score = score }
end

local function connected(levels, constraints)
  local nodes = {}
  for i, level in ipairs(levels) do
    nodes[i] = { name = "n" .. i, transient = { pingd = level } }
  end
  return {
    nodes = nodes,
    defaults = { stickiness = 100 },
    resources = { { id = "web", running = "n1" } },
    constraints = constraints,
  }
end

local REACH = { id = "reach", location = "web", rule = "defined pingd", score_attribute = "pingd" }
local OUTDATED = { id = "drbd-fence-by-handler-r0-db", ban = "db", role = "Promoted", rule = "#uname ne n1" }
local FILESYSTEM, ADDRESS = "ocf:heartbeat:Filesystem", "ocf:heartbeat:IPaddr2"

describe("a suggestion to promote", function()
  it("is made only for a replica that its agent has given a score", function()
    assert.same(
      { { "give db-clone a preference of at least 6 for n2" } },
      (suggested(replicated({ n1 = 10, n2 = 5 }), "db", "n2"))
    )
    assert.same({}, (suggested(replicated({ n1 = 10 }), "db", "n2")))
  end)

  it("does not promote the replica once its agent withdraws the score", function()
    local path = clusters.file(replicated({ n1 = 10, n2 = 5 }))
    local pasted = command.json({ "explain", "db", "--node", "n2", path }).suggestions[1][1].crm
    assert.equal("crm configure location prefer-db-clone-on-n2 db-clone 6: n2", pasted)
    local function promoted_with_suggestion(promotion)
      local preference = { location = "db-clone", node = "n2", score = 6 }
      return support.promoted(roost.cluster(replicated(promotion, nil, { preference })):plan({}))
    end
    assert.same({ "n2" }, promoted_with_suggestion({ n1 = 10, n2 = 5 }))
    assert.same({ "n1" }, promoted_with_suggestion({ n1 = 1 }))
  end)

  it("never lifts the fence that DRBD has put on outdated data", function()
    local mine = { id = "mine", ban = "db", role = "Promoted", rule = "#uname ne n1" }
    assert.equal("remove constraint mine", suggested(replicated({ n1 = 10, n2 = 10 }, nil, { mine }), "db", "n2")[1][1])
    assert_withheld("outdated data", replicated({ n1 = 10, n2 = 10 }, nil, { OUTDATED }), "db", "n2")
  end)
end)

describe("a suggestion to move", function()
  it("does not cut an address from the promoted replica", function()
    local description = replicated({ n1 = 10 }, ADDRESS, { tie() })
    assert_withheld("tie must stay: user needs the promoted db-clone", description, "user", "n3")
  end)

  it("does not cut a service from a promotion that it is ordered after", function()
    local after = { order = "db", action = "promote", before = "user" }
    assert_withheld("user needs the promoted db-clone", replicated({ n1 = 10 }, nil, { tie(), after }), "user", "n3")
  end)

  it("does not outbid a finite tie to the promoted replica", function()
    local description = replicated({ n1 = 10 }, ADDRESS, { tie(2000) })
    assert_withheld("user would run away from the promoted db-clone", description, "user", "n2")
  end)

  it("takes a service's data along", function()
    local description = {
      nodes = { "n1", "n2" },
      resources = { { id = "disk", agent = FILESYSTEM, running = "n1" }, { id = "app", running = "n1" } },
      constraints = { { id = "not-there", ban = "disk", node = "n2" }, { colocate = "app", with = "disk" } },
    }
    local alternatives, why = suggested(description, "app", "n2")
    assert.equal(1, #alternatives)
    assert.equal("remove constraint not-there", alternatives[1][1])
    assert.matches("app needs the data of disk", why)
  end)

  it("leaves a rule on connectivity in place, and says so", function()
    local description = connected({ 1000, 0 }, { { id = "reach", ban = "web", rule = "pingd lt 1" } })
    local text = command.output({ "explain", "web", "--node", "n2", clusters.file(description) })
    assert.matches("No safe change was found that would put web on n2:\n  constraint reach must stay", text, 1, true)
  end)

  it("may outbid stickiness, but not connectivity", function()
    assert.equal(1, #suggested(connected({ 1000, 1000 }, { REACH }), "web", "n2"))
    assert_withheld("n2, which lacks connectivity", connected({ 1000, 0 }, { REACH }), "web", "n2")
  end)

  it("does not keep a service from the last node with connectivity", function()
    local description = connected({ 1000, 1000, 1000 }, { REACH, { location = "web", node = "n1", score = 850 } })
    assert_withheld("web would not move to n3 when pingd (read by reach) turns to 0", description, "web", "n2")
  end)

  it("does not hold a service that heeds connectivity only through another", function()
    local description = connected({ 1000, 1000 }, {
      { id = "reach", ban = "gate", rule = "pingd lt 1" },
      { colocate = "web", with = "gate", score = 500 },
      { location = "gate", node = "n2", score = 10 },
    })
    description.resources[2] = { id = "gate", running = "n1", stickiness = 5000 }
    assert_withheld("web would stay running on n2 when pingd", description, "web", "n2")
  end)

  it("is not withheld for a rule on connectivity that has nothing to do with the service", function()
    local description = connected({ 1000, 1000 }, { { ban = "other", rule = "pingd lt 1" } })
    description.defaults = nil
    description.resources = { { id = "other", running = "n1" }, { id = "web", running = "n2" } }
    assert.same({ { "give web a preference of at least 1 for n1" } }, (suggested(description, "web", "n1")))
  end)

  it("does not start a service without connectivity, if a pattern names it", function()
    local reach = { id = "reach", location = "^w", pattern = true, rule = "defined pingd", score_attribute = "pingd" }
    local description = connected({ 1000, 0 }, { reach })
    description.resources[1] = { id = "web", target_role = "Stopped" }
    assert_withheld("n2, which lacks connectivity", description, "web", "n2")
  end)
end)

describe("a repair", function()
  it("does not mount a file system away from the promoted disk", function()
    local path = clusters.file(replicated({ n1 = 10, n2 = 10 }, FILESYSTEM, { tie(), OUTDATED }))
    local expectations = files.write("expect.lua", 'return { { runs = "user", after = { nodes = 1 } } }')
    local result = command.json({ "check", expectations, path }).results[1]
    assert.same({}, result.repairs)
    assert.matches("user needs the promoted db-clone", result.no_repair, 1, true)
  end)

  it("does not replace a guard that has the id of its new constraint", function()
    local description = {
      nodes = { "n1", "n2" },
      resources = { { id = "disk", agent = FILESYSTEM }, { id = "app" }, { id = "web" } },
      constraints = {
        { id = "web-with-app", colocate = "web", with = "disk" },
        { location = "disk", node = "n1", score = 10 },
        { location = "app", node = "n2", score = 10 },
      },
    }
    local expectations = files.write("expect.lua", 'return { { together = { "app", "web" } } }')
    local text = command.run({ "check", expectations, clusters.file(description) }).out
    assert.matches("keep app with web", text)
    assert.not_matches("remove web%-with%-app", text)
  end)

  it("does not take a service to a node without connectivity", function()
    local description = connected({ 1000, 0 }, { REACH, { ban = "other", node = "n1", id = "pinned" } })
    description.resources[2] = { id = "other", running = "n2" }
    local expectations = files.write("expect.lua", 'return { { together = { "web", "other" } } }')
    local repairs = command.json({ "check", expectations, clusters.file(description) }).results[1].repairs
    assert.is_not_nil(repairs[1])
    for _, repair in ipairs(repairs) do
      assert.same({ { change = "move", resource = "other", from = "n2", node = "n1" } }, repair.side_effects)
    end
  end)
end)
