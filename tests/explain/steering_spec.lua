local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local roost = require("roost")
local support = require("tests.policy.support")

local WARNING = "outranks the agent's choice among the replicas of db-clone that have a score, until you remove"
local TIE = { id = "tie", colocate = "ip", with = "db", with_role = "Promoted" }

local function site(...)
  return {
    defaults = { stickiness = 100 },
    nodes = { "n1", "n2" },
    resources = {
      { id = "db", promotable = true, promoted = "n1", running = "n2", promotion = { n1 = 10, n2 = 5 } },
      { id = "ip", running = "n1" },
      { group = "site", "cache", "web", running = "n1" },
    },
    clones = { { id = "log", running = { "n1", "n2" } } },
    constraints = { ... },
  }
end

--- What else the preference does that is suggested to put a resource on n2, and why changes are withheld.
local function preferring(description, resource)
  local answer = command.json({ "explain", resource, "--node", "n2", clusters.file(description) })
  for i, changes in ipairs(answer.suggestions) do
    if changes[#changes].change:find("preference") then
      return answer.alternatives[i].also or ""
    end
  end
  return nil, table.concat(answer.withheld, "\n")
end

describe("a suggested preference warns that it outranks the agent", function()
  it("if it is for a dependent of the promoted replica, or for one of that dependent's", function()
    local description = site(TIE, { colocate = "site", with = "ip" })
    assert.matches(WARNING, preferring(description, "ip"), 1, true)
    assert.matches(WARNING, preferring(description, "web"), 1, true)
  end)

  it("if the colocation has no role, since the clone's scores still count for promotion", function()
    local plain = { colocate = "ip", with = "db" }
    assert.matches(WARNING, preferring(site(plain), "ip"), 1, true)
    local preferred = site(plain, { location = "ip", node = "n2", score = 1000 })
    assert.same({ "n2" }, support.promoted(roost.cluster(preferred):plan({})))
  end)

  it("if the promotion keeps away from the resource", function()
    local description = site({ colocate = "db", role = "Promoted", with = "ip", score = -50 })
    assert.matches(WARNING, preferring(description, "ip"), 1, true)
  end)

  it("if it only brings a replica to the node", function()
    local description = site()
    description.resources[1] =
      { id = "db", promotable = true, instances = 2, promoted = "n1", running = "n3", promotion = { n1 = 10, n3 = 5 } }
    description.nodes[3] = "n3"
    assert.matches("outranks the agent's choice", preferring(description, "db"))
  end)

  it("but not if the two merely share a clone", function()
    local description = site(TIE, { colocate = "site", with = "log" }, { colocate = "db", with = "log" })
    assert.equal("moves cache from n1 to n2", preferring(description, "web"))
  end)

  it("nor if locations decide the promotion", function()
    local description = site(TIE, { location = "db", role = "Promoted", rule = "defined #uname", score = 10 })
    description.resources[1].promotion = nil
    assert.equal("demotes db on n1; promotes db on n2", preferring(description, "ip"))
  end)
end)

describe("a preference that a promotion would follow without a score", function()
  it("is withheld", function()
    local follows = { id = "follows", colocate = "db", role = "Promoted", with = "ip" }
    local also, why = preferring(site(follows), "ip")
    assert.is_nil(also)
    assert.matches("would promote db-clone there even when its agent gives it no score (follows)", why, 1, true)

    local returned = site(follows, { location = "ip", node = "n2", score = 1000 })
    returned.resources[1].promotion = { n1 = 10 }
    assert.same({ "n2" }, support.promoted(roost.cluster(returned):plan({})))
  end)
end)

describe("a repair that ties a resource to a promotion", function()
  local function also(...)
    local description = site(...)
    description.resources[2].running = "n2"
    local expectations = files.write("expect.lua", 'return { { together = { "ip", { promoted = "db" } } } }')
    return command.json({ "check", expectations, clusters.file(description) }).results[1].repairs[1].also
  end

  it("names the preferences that come to outrank the agent", function()
    local warning = "lets liking outrank the agent's choice among the replicas of db-clone"
    assert.matches(warning, also({ id = "liking", location = "ip", node = "n2", score = 500 }), 1, true)
    assert.not_matches("outrank", also())
  end)
end)
