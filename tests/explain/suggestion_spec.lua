local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")

local function database(promotion, more)
  local db = { id = "db", promotable = true, instances = 2, promoted = "n1", running = "n2", promotion = promotion }
  return {
    defaults = { stickiness = 100 },
    nodes = { "n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8", "n9" },
    resources = { db, { id = "app", running = "n1" } },
    constraints = { { id = "together", colocate = "app", with = "db", with_role = "Promoted" }, more },
  }
end

local function explain(description, resource, ...)
  return (command.json({ "explain", resource, clusters.file(description), ... }))
end

describe("a suggestion", function()
  it("says that it takes a promotion along", function()
    local description = database({ n1 = 10, n2 = 5 })
    assert.same(
      { { change = "demote", resource = "db", node = "n1" }, { change = "promote", resource = "db", node = "n2" } },
      explain(description, "app", "--node", "n2").alternatives[1].side_effects
    )
    local text = command.output({ "explain", "app", clusters.file(description), "--node", "n2" })
    assert.matches("This also demotes db on n1; promotes db on n2; outranks the agent's choice", text, 1, true)
  end)

  it("says what follows, and what loses its place, but not what was asked for", function()
    local description = {
      nodes = { "n1", "n2" },
      defaults = { stickiness = 100 },
      resources = { { id = "a", running = "n1" }, { id = "b", running = "n1" }, { id = "c", running = "n2" } },
      constraints = {
        { colocate = "b", with = "a" },
        { colocate = "c", with = "a", score = "-INFINITY" },
      },
    }
    assert.same({
      { change = "move", resource = "b", from = "n1", node = "n2" },
      { change = "move", resource = "c", from = "n2", node = "n1" },
    }, explain(description, "a", "--node", "n2").alternatives[1].side_effects)
  end)

  it("is found for the last of many like nodes", function()
    local hosts = { ban = "db", rule = { "#uname ne n1", "#uname ne n2" } }
    local changes = explain(database({ n1 = 1000, n2 = 100 }, hosts), "app", "--node", "n9").suggestions[1]
    assert.equal("remove constraint together", changes[1].change)
  end)

  --- The preference that is suggested with no other change.
  local function preference_for(description, resource, node)
    for _, changes in ipairs(explain(description, resource, "--node", node).suggestions) do
      if changes[1].change:find("preference") then
        return changes[1].change
      end
    end
  end

  describe("of a preference wins outright", function()
    -- At equal scores n2 would win, since it has fewer resources than n1.
    local function leaning(score, more)
      return {
        nodes = { "n1", "n2" },
        resources = { { id = "busy" }, { id = "a" }, { id = "b" } },
        constraints = {
          { location = "busy", node = "n1", score = "INFINITY" },
          { id = "lean", location = "a", node = "n1", score = score },
          more,
        },
      }
    end

    it("where a tie would fall its way", function()
      assert.equal("give a a preference of at least 51 for n2", preference_for(leaning(50), "a", "n2"))
    end)

    it("where the choice is that of its primary", function()
      local description = leaning(50, { colocate = "b", with = "a" })
      assert.equal("give b a preference of at least 51 for n2", preference_for(description, "b", "n2"))
    end)

    it("where it ranks the replicas for promotion", function()
      local db = { id = "db", promotable = true, running = { "n1", "n2" }, promotion = { n1 = 5, n2 = 10 } }
      local description = { nodes = { "n1", "n2" }, resources = { db } }
      assert.equal("give db-clone a preference of at least 6 for n1", preference_for(description, "db", "n1"))
    end)

    it("or is not made alone, where it could only tie at INFINITY", function()
      assert.is_nil(preference_for(leaning("INFINITY"), "a", "n2"))
    end)
  end)

  it("says for whom else a pattern is lifted", function()
    local description = {
      nodes = { "n1", "n2" },
      resources = { { id = "web1", running = "n1" }, { id = "web2", running = "n1" } },
      constraints = { { id = "away", location = "^web", pattern = true, node = "n2", score = "-INFINITY" } },
    }
    local also = explain(description, "web1", "--node", "n2").alternatives[1].also
    assert.matches("lifts away for all of web1 and web2", also)
  end)

  it("moves a guest node by its container", function()
    local description = { nodes = { "n1", "n2" }, resources = { { id = "vm", guest = "g", running = "n1" } } }
    assert.matches("^crm configure location %S+ vm ", explain(description, "g", "--node", "n2").suggestions[1][1].crm)
  end)

  it("says that it parts a service from a promotion", function()
    local hosts = { ban = "db", rule = { "#uname ne n1", "#uname ne n2" } }
    local also = explain(database({ n1 = 10, n2 = 5 }, hosts), "app", "--node", "n3").alternatives[1].also
    assert.equal("parts app from the promoted db-clone", also)
  end)

  it("says for whom else a constraint is lifted", function()
    local description = {
      nodes = { "n1", "n2" },
      resources = { { id = "a", running = "n1" }, { id = "b", running = "n1" } },
      tags = { both = { "a", "b" } },
      constraints = { { id = "away", ban = "both", node = "n2" } },
    }
    assert.matches("lifts away for all of a and b", explain(description, "b", "--node", "n2").alternatives[1].also)
  end)

  it("prints a command once if it is the same for both shells", function()
    local nodes = { "n1", { name = "n2", transient = { standby = "on" } } }
    local path =
      clusters.file({ nodes = nodes, resources = { { id = "a" } }, constraints = { { ban = "a", node = "n1" } } })
    assert.equal(1, select(2, command.output({ "explain", "a", path }):gsub("crm_attribute", "")))
  end)
end)

describe("a repair", function()
  it("says what it moves at once", function()
    local path = clusters.file({
      nodes = { "n1", "n2" },
      resources = { { id = "a", running = "n1" }, { id = "b", running = "n2" } },
    })
    local expectations = files.write("expect.lua", 'return { { together = { "a", "b" } } }')
    local repair = command.json({ "check", expectations, path }).results[1].repairs[1]
    assert.same({ { change = "move", resource = "b", from = "n2", node = "n1" } }, repair.side_effects)
    assert.matches("At once, this moves b from n2 to n1.", command.run({ "check", expectations, path }).out, 1, true)
  end)
end)
