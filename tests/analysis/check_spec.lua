local check = require("roost.analysis.check")
local roost = require("roost")
local sweep = require("roost.analysis.sweep")
local tree = require("roost.tree")

local FENCE = { id = "fence", agent = "stonith:fence_ipmilan", running = "n2", probed = true }
local DB = { id = "db", running = "n1", probed = true }
local PROMOTABLE = { id = "db", promotable = true, promoted = "n1", running = { "n2", "n3" } }

local function site(resources, more)
  local description = { nodes = { "n1", "n2", "n3" }, defaults = { stickiness = 100 }, resources = resources }
  return roost.cluster(tree.with(description, more))
end

local function results(cluster, expectations, options)
  return check.run(cluster, expectations, options).results
end

-- "holds", or the verdict and the counterexample's name.
local function verdict(cluster, expectation, options)
  local result = results(cluster, { expectation }, options)[1]
  assert.equal(result.verdict == "holds", result.holds)
  return result.counterexample and result.verdict .. ": " .. result.counterexample.name or result.verdict, result
end

local function is(expected, cluster, expectation, options)
  local found, result = verdict(cluster, expectation, options)
  assert.equal(expected, found, result.reason)
  return result
end

local function refused(pattern, cluster, expectations, options)
  local succeeded, problem = pcall(check.run, cluster, expectations, options)
  assert.is_false(succeeded)
  assert.matches(pattern, problem.message, 1, true)
end

local function repairs_of(result)
  local found = {}
  for i, repair in ipairs(result.repairs) do
    local texts = {}
    for j, change in ipairs(repair.changes) do
      texts[j] = change.text
    end
    found[i] = table.concat(texts, " + ")
  end
  return found
end

local function bans(id, ...)
  local constraints = {}
  for i, node in ipairs({ ... }) do
    constraints[i] = { ban = id, node = node }
  end
  return { constraints = constraints }
end

describe("runs", function()
  local ONE = { runs = "db", after = { nodes = 1 } }

  it("holds if there is a node left, and not if there is none", function()
    is("holds", site({ DB }, bans("db", "n2")), ONE)
    assert.matches("ban%-db%-n2", is("broken: n1", site({ DB }, bans("db", "n2", "n3")), ONE).reason)
  end)

  it("must hold before any failure", function()
    is("broken: no failure", site({ DB }, bans("db", "n1", "n2", "n3")), ONE)
    is("broken: no failure", site({ DB }), { runs = "db" }, { events = { { disable = "db" } } })
  end)

  it("asks for every member of a group and of a tag", function()
    local group = { group = "g", "ip", { id = "web", target_role = "Stopped" }, running = "n1" }
    local cluster = site({ group }, { tags = { all = { "ip", "web" } } })
    is("holds", cluster, { runs = "ip" })
    is("broken: no failure", cluster, { runs = "g" })
    is("broken: no failure", cluster, { runs = "all" })
  end)

  it("asks for one instance of an anonymous clone, and for all of a unique one", function()
    local clone = { id = "web", instances = 3, running = { "n1", "n2", "n3" } }
    is("holds", site({ clone }), { runs = "web", after = { standby = 2 } })
    is("broken: n1", site({ tree.with(clone, { unique = true }) }), { runs = "web", after = { standby = 1 } })
  end)

  it("is broken by a failure that no monitor would notice", function()
    local after = { runs = "db", after = { resources = 1 } }
    is("holds", site({ DB }), after)
    is(
      "broken: db on n1",
      site({ tree.with(DB, { operations = { { "monitor", interval = 10, enabled = false } } }) }),
      after
    )
  end)
end)

describe("promoted", function()
  local ONE = { promoted = "db", after = { nodes = 1 } }

  it("needs an instance that can take over", function()
    is("holds", site({ tree.with(PROMOTABLE, { promotion = { n1 = 10, n2 = 5 } }) }), ONE)
    local alone = site({ tree.with(PROMOTABLE, { promotion = { n1 = 10 } }) })
    assert.matches("no promotion score", is("broken: n1", alone, ONE).reason)
    is("holds", alone, { runs = "db", after = { nodes = 1 } })
  end)

  it("is broken by what cannot be promoted at all", function()
    assert.equal("db is not promotable", is("broken: no failure", site({ DB }), ONE).reason)
  end)
end)

describe("apart and together", function()
  local PAIR = { { id = "a", running = "n1" }, { id = "b", running = "n2" } }
  local BESIDE = { { id = "a", running = "n1" }, { id = "b", running = "n1" } }

  local function tied(resources, score)
    return site(resources, { constraints = { { colocate = "b", with = "a", score = score } } })
  end

  it("tell a dislike from a ban", function()
    local apart = { apart = { "a", "b" }, after = { standby = 2 } }
    assert.equal("a and b are both on n3", is("broken: n1 + n2", tied(PAIR, -5000), apart).reason)
    is("holds", tied(PAIR, "-INFINITY"), apart)
  end)

  it("tell company by chance from a colocation", function()
    local together = { together = { "a", "b" }, after = { nodes = 1 } }
    is("broken: n1", site(BESIDE), together)
    is("holds", tied(BESIDE, "INFINITY"), together)
  end)

  it("do not count one that runs without the other as together", function()
    local cluster = site(BESIDE, bans("b", "n2", "n3"))
    assert.matches("b is nowhere", is("broken: n1", cluster, { together = { "a", "b" }, after = { nodes = 1 } }).reason)
  end)

  it("can ask for the promoted instance", function()
    local cluster = site({ tree.with(PROMOTABLE, { promotion = { n1 = 10 } }), { id = "ip", running = "n2" } })
    is("holds", cluster, { together = { "ip", "db" } })
    local result = is("broken: no failure", cluster, { together = { "ip", { promoted = "db" } } })
    assert.same({ "keep ip with the promoted db-clone, by a colocation of INFINITY" }, repairs_of(result))
  end)

  it("are no pass for what does not run to begin with", function()
    local idle = site({ { id = "a", target_role = "Stopped" }, { id = "b", target_role = "Stopped" } })
    is("untested: no failure", idle, { apart = { "a", "b" } })
    is("untested: no failure", idle, { together = { "a", "b" } })
    is("untested: no failure", idle, { single = "a" })
  end)
end)

describe("holds", function()
  local function at_most_two(result)
    local count = 0
    for _, fate in ipairs(result.resources) do
      if fate.node and fate.node.name == "n3" then
        count = count + 1
      end
    end
    return count <= 2, count .. " on n3"
  end

  it("is asked at rest, and says why not", function()
    local cluster = site({ { id = "a", running = "n1" }, { id = "b", running = "n2" }, { id = "c", running = "n3" } })
    is("holds", cluster, { holds = at_most_two, after = { standby = 1 } })
    assert.equal("3 on n3", is("broken: n1 + n2", cluster, { holds = at_most_two, after = { standby = 2 } }).reason)
  end)

  it("is shown the nodes that were fenced on the way", function()
    local function spares_n1(result)
      return not (result.fenced[1] and result.fenced[1].node.name == "n1")
    end
    is("broken: n1", site({ FENCE, DB }), { holds = spares_n1, after = { nodes = 1 } })
  end)

  it("is no pass after a failure that the result does not show", function()
    local cluster = site({ { id = "db", running = "n1", monitor = false } })
    is("untested: db on n1", cluster, { holds = at_most_two, after = { resources = 1 } })
  end)

  it("does not pass by returning nothing, or a count", function()
    is("broken: no failure", site({ DB }), { holds = function() end })
    local function zero()
      return 0
    end
    refused("must return true or false", site({ DB }), { { holds = zero } })
  end)
end)

describe("survives", function()
  it("is broken by just the failures in which a sweep finds a loss", function()
    local cluster = site({ DB, { id = "web", running = "n2" } }, bans("web", "n1", "n3"))
    local result = is("broken: n2", cluster, { survives = true, after = { nodes = 1, resources = 1 } })
    local swept = sweep.run(cluster)
    assert.same({ #swept.failures + 1, #swept.findings[1] }, { result.scenarios, result.failing })
  end)

  it("does not miss a clone's instance on a node in standby", function()
    local clone = { id = "web", instances = 3, running = { "n1", "n2", "n3" } }
    is("holds", site({ clone }), { survives = true, after = { standby = 1 } })
  end)

  it("is no pass if there is no service", function()
    is("untested: no failure", site({}), { survives = true, after = { nodes = 1 } })
  end)
end)

describe("a rule on what the input cannot show", function()
  it("leaves every kind of expectation untested", function()
    local cluster = site({ "a", "b" }, { constraints = { { ban = "a", rule = "link lt 1 and defined link" } } })
    local function always()
      return true
    end
    for _, expectation in ipairs({ { runs = "a" }, { apart = { "a", "b" } }, { single = "a" }, { holds = always } }) do
      assert.matches("reads the node attribute link", is("untested: no failure", cluster, expectation).reason)
    end
    is("holds", cluster, { runs = "b" })
  end)
end)

describe("within", function()
  local function timed(limit, after)
    return { runs = "db", after = after, within = limit }
  end

  it("adds the fence to the start", function()
    local cluster = site({ FENCE, tree.with(DB, { operations = { { "start", timeout = 100 } } }) })
    is("holds", cluster, timed(160, { nodes = 1 }))
    assert.equal("db can be down for 2m 40s", is("broken: n1", cluster, timed("159s", { nodes = 1 })).reason)
  end)

  it("adds the stop to the start in a standby", function()
    is("holds", site({ DB }), timed("40s", { standby = 1 }))
    is("broken: n1", site({ DB }), timed("0.6m", { standby = 1 }))
  end)

  it("counts the time until a promotion only for promoted", function()
    local cluster = site({ FENCE, tree.with(PROMOTABLE, { promotion = { n1 = 10, n2 = 5 } }) })
    is("holds", cluster, timed(1, { nodes = 1 }))
    is("holds", cluster, { promoted = "db", after = { nodes = 1 }, within = 80 })
    is("broken: n1", cluster, { promoted = "db", after = { nodes = 1 }, within = 79 })
  end)

  it("sums an outage over all the transitions of a scenario", function()
    local stop_and_start = { events = { { disable = "db" }, "then", { meta = "target-role", resource = "db" } } }
    is("holds", site({ DB }), timed(40, stop_and_start))
    is("broken: disable=db, then, meta=target-role resource=db", site({ DB }), timed(39, stop_and_start))
  end)
end)

describe("after", function()
  local FIVE = {
    nodes = {
      { name = "n1", site = "a" },
      { name = "n2", site = "a" },
      { name = "n3", site = "a" },
      { name = "n4", site = "b" },
      "n5",
    },
  }

  it("covers every set, and the cluster as it is", function()
    local cluster = site({ DB, "web" }, FIVE)
    for count, after in pairs({
      [1 + 5 + 10] = { nodes = 2 },
      [1 + 3] = { by = "site" },
      [1 + 3 + 3] = { by = "site", nodes = 2 },
      [1 + 5] = { standby = 1 },
      [1 + 2 + 1 + 5 + 5] = { resources = 2, nodes = 1, standby = 1 },
      [1 + 15 + 1] = { splits = true, events = { { standby = "n1" } } },
    }) do
      assert.equal(count, results(cluster, { { runs = "db", after = after } }, { repairs = false })[1].scenarios)
    end
  end)

  it("gives the counterexample with the fewest nodes, not the fewest sites", function()
    local cluster = site({ tree.with(DB, { running = "n4" }) }, tree.with(FIVE, bans("db", "n1", "n2", "n3")))
    is("broken: site=b + n5", cluster, { runs = "db", after = { by = "site", nodes = 2 } })
  end)

  it("counts a node that its events bring back", function()
    local cluster = site({ DB, { id = "web", running = "n1" } }, { nodes = { "n1" } })
    local back = { { node_down = "n1" }, "then", { node_up = "n1" } }
    assert.equal(2, results(cluster, { { apart = { "db", "web" }, after = { events = back } } })[1].failing)
  end)

  it("is no pass if it names nothing in this cluster", function()
    local alone = site({ DB }, { nodes = { "n1" } })
    local result = is("untested", alone, { single = "db", after = { splits = true, standby = 1 } })
    assert.matches("after.splits names no scenario", result.reason)
  end)

  it("refuses more scenarios than can be tried, and says how many", function()
    local nodes = {}
    for i = 1, 20 do
      nodes[i] = "n" .. i
    end
    local cluster = site({ DB }, { nodes = nodes })
    refused("524287 scenarios, and more than 100000", cluster, { { single = "db", after = { splits = true } } })
    refused("expectations[1].after: that makes 137979", cluster, { { runs = "db", after = { nodes = 7 } } })
  end)

  it("is no pass if the cluster never comes to rest", function()
    local function flee(plan, resource, scores)
      scores:ban(plan.space:set(resource.active), "restless")
    end
    local options = { policies = { { name = "restless", filter = flee } } }
    local result = is("untested: no failure", site({ DB }), { runs = "db" }, options)
    assert.matches("does not come to rest", result.reason)
    assert.is_false(sweep.run(site({ DB }), options).passed)
  end)
end)

describe("a split", function()
  local SINGLE = { single = "db", after = { splits = true } }
  local TWO = { "n1", "n2" }

  local function under(policy, resources, nodes)
    return site(resources, { options = { no_quorum_policy = policy }, nodes = nodes })
  end

  local function pair(parameters, more)
    local device = tree.with(FENCE, { params = parameters })
    return site({ device, tree.with(DB, { priority = 10 }) }, tree.with(more or {}, { nodes = TWO }))
  end

  -- The nodes that can be the last one standing.
  local function winners(cluster)
    local seen = {}
    local function note(result)
      if result.fenced[1] then
        seen[result.fenced[1].node.name == "n1" and "n2" or "n1"] = true
      end
      return true
    end
    is("holds", cluster, { holds = note, after = { splits = true } })
    return seen
  end

  it("starts a resource on both sides without fencing, unless the smaller side stops", function()
    is("holds", under("stop", { DB }), SINGLE)
    for _, policy in ipairs({ "ignore", "freeze" }) do
      local result = is("broken: n1 | n2 + n3", under(policy, { DB }), SINGLE)
      assert.same({ "set no-quorum-policy=stop" }, repairs_of(result))
    end
  end)

  it("is safe with fencing, whatever the policy", function()
    is("holds", under("ignore", { FENCE, DB }), SINGLE)
    is("holds", under("stop", { FENCE, DB }, TWO), SINGLE)
  end)

  it("leaves both of two nodes with quorum, which only fencing mends", function()
    local result = is("broken: n1 | n2", site({ DB }, { nodes = TWO }), SINGLE)
    assert.same({}, result.repairs)
    local disabled = site({ FENCE, DB }, { nodes = TWO, options = { stonith_enabled = false } })
    assert.same({ "set stonith-enabled=true" }, repairs_of(is("broken: n1 | n2", disabled, SINGLE)))
  end)

  it("counts only the promoted instances of what is promotable", function()
    local db = tree.with(PROMOTABLE, { promotion = { n1 = 10, n2 = 5 } })
    is("holds", under("stop", { db }), SINGLE)
    assert.equal("db is promoted on n2 and n1", is("broken: n1 | n2 + n3", under("ignore", { db }), SINGLE).reason)
  end)

  it("tries each winner of the race to fence", function()
    assert.same({ n1 = true, n2 = true }, winners(pair({})))
    assert.same({ n1 = true, n2 = true }, winners(pair({ pcmk_delay_max = "30s" })))
    is("broken: n1 | n2", pair({}, bans("db", "n2")), { runs = "db", after = { splits = true } })
  end)

  it("heeds a delay that decides the race", function()
    local delayed = { pcmk_delay_base = "n1:10s;n2:0s" }
    assert.same({ n1 = true }, winners(pair(delayed)))
    assert.same({ n1 = true, n2 = true }, winners(pair(tree.with(delayed, { pcmk_delay_max = "15s" }))))
    assert.same({ n1 = true }, winners(pair({}, { options = { priority_fencing_delay = "15s" } })))
    is("holds", pair(delayed, bans("db", "n2")), { runs = "db", after = { splits = true } })
  end)

  it("heeds an agent's own delay", function()
    local function device(node, host, delay)
      return tree.with(FENCE, { id = "f" .. node, running = host, params = { pcmk_host_list = node, delay = delay } })
    end
    assert.same({ n2 = true }, winners(site({ device("n1", "n2"), device("n2", "n1", 15) }, { nodes = TWO })))
  end)

  it("loses a service if no side has quorum", function()
    local four = site({ FENCE, DB }, { nodes = { "n1", "n2", "n3", "n4" } })
    is("broken: n1 + n2 | n3 + n4", four, { runs = "db", after = { splits = true } })
    is("holds", four, SINGLE)
  end)
end)

describe("a repair", function()
  local ONE = { runs = "db", after = { nodes = 1 } }

  it("is one change if one will do, and the mildest comes first", function()
    local worn = tree.with(DB, { fail_count = { n3 = 3 }, migration_threshold = 3 })
    local result = is("broken: n1", site({ worn }, bans("db", "n2")), ONE)
    assert.same({ "clear the failures of db on n3", "remove constraint ban-db-n2" }, repairs_of(result))
  end)

  it("adds the monitors that are missing, each with an interval of its own", function()
    local after = { runs = "db", after = { resources = 1 } }
    local result = is("broken: db on n1", site({ { id = "db", monitor = false } }), after)
    assert.same({ "monitor db every 10s" }, repairs_of(result))
    local half = site({
      tree.with(PROMOTABLE, { promotion = { n1 = 10, n2 = 5 }, operations = { { "monitor", interval = 10 } } }),
    })
    assert.same({ "monitor db every 11s while it is promoted" }, repairs_of(is("broken: db on n1", half, after)))
  end)

  it("is several changes if it must be", function()
    local result = is("broken: n1", site({ DB }, bans("db", "n2", "n3")), { runs = "db", after = { standby = 2 } })
    assert.same({ "remove constraint ban-db-n2 + remove constraint ban-db-n3" }, repairs_of(result))
  end)

  it("breaks nothing that held", function()
    local cluster = site({ DB, { id = "web", running = "n2" } }, bans("db", "n2", "n3"))
    assert.equal(2, #is("broken: n1", cluster, ONE).repairs)
    local apart = { apart = { "db", "web" }, after = { events = { { lose = "n1" } } } }
    assert.same({ "remove constraint ban-db-n3" }, repairs_of(results(cluster, { ONE, apart })[1]))
  end)

  it("does not make resources apart by stopping one", function()
    local alone = site({ DB, { id = "web", running = "n1" } }, { nodes = { "n1" } })
    assert.same({}, is("broken: no failure", alone, { apart = { "db", "web" } }).repairs)
  end)

  it("admits a resource to a node of an opt-in cluster, or makes room there", function()
    local opt_in = { options = { symmetric_cluster = false }, constraints = { { location = "db", node = "n1" } } }
    assert.same({ "let db run on n2", "let db run on n3" }, repairs_of(is("broken: n1", site({ DB }, opt_in), ONE)))
    local full = site({ tree.with(DB, { needs = { cpu = 4 } }) }, {
      options = { placement_strategy = "utilization" },
      nodes = { { name = "n1", capacity = { cpu = 4 } }, { name = "n2", capacity = { cpu = 3 } } },
    })
    assert.same({ "give n2 the capacity cpu=4" }, repairs_of(is("broken: n1", full, ONE)))
  end)

  it("brings a node back if quorum is lost without it", function()
    local short = site({ DB }, { nodes = { "n1", "n2", { name = "n3", state = "offline" } } })
    assert.same({ "bring n3 back" }, repairs_of(is("broken: n1", short, ONE)))
  end)

  it("never turns off quorum or fencing, though that would work", function()
    local two = { runs = "db", after = { nodes = 2 } }
    is("holds", site({ DB }), two, { events = { { option = "no-quorum-policy", value = "ignore" } } })
    assert.matches("none of the changes", is("broken: n1 + n2", site({ DB }), two).no_repair)
    local blind = site({ tree.with(FENCE, { params = { pcmk_host_list = "n2 n3" } }), DB })
    is("holds", blind, ONE, { events = { { option = "stonith-enabled", value = "false" } } })
    assert.same({}, is("broken: n1", blind, ONE).repairs)
  end)

  it("never removes a rule on what an agent reports", function()
    local cluster = site({ DB }, {
      nodes = { { name = "n1", transient = { link = 1 } }, { name = "n2", transient = { link = 0 } } },
      constraints = { { ban = "db", rule = "link lt 1" } },
    })
    assert.same({}, is("broken: n1", cluster, ONE).repairs)
  end)
end)

describe("a slip in the expectations", function()
  for message, written in pairs({
    ["expectations: the list is empty"] = {},
    ["expectations: expected a list, got a table with the key"] = { runs = "db" },
    ['expectations[2]: unknown key "afer" (did you mean "after"?)'] = { { runs = "db" }, { runs = "db", afer = {} } },
    ["expectations[1]: expected exactly one of"] = { { runs = "db", single = "db" } },
    ["expectations[2]: expected exactly one of"] = { { runs = "db" }, { after = { nodes = 1 } } },
    ["expectations[1].runs: the list is empty"] = { { runs = {} } },
    ['expectations[1].runs: unknown resource "bd" (did you mean "db"?)'] = { { runs = "bd" } },
    ['expectations[1].apart[2]: unknown resource "wb"'] = { { apart = { "db", "wb" } } },
    ["expectations[1].apart: expected two or more"] = { { apart = { "db", "db" } } },
    ["expectations[1].holds: expected a function"] = { { holds = true } },
    ["expectations[1].survives: expected true"] = { { survives = false } },
    ["expectations[1].after: it names no failure"] = { { runs = "db", after = {} } },
    ["expectations[1].after.nodes: expected a whole number"] = { { runs = "db", after = { nodes = 0 } } },
    ["expectations[1].after.splits: expected true"] = { { runs = "db", after = { splits = false } } },
    ['expectations[1].after: unknown node attribute "site"'] = { { runs = "db", after = { by = "site" } } },
    ["expectations[1].after.events: the list is empty"] = { { runs = "db", after = { events = {} } } },
    ['expectations[1].after: unknown node "n9"'] = { { runs = "db", after = { events = { { lose = "n9" } } } } },
    ['nothing depends on the ticket "T"'] = { { runs = "db", after = { events = { { ticket_revoke = "T" } } } } },
    ["expectations[1].within: expected seconds"] = { { runs = "db", after = { nodes = 1 }, within = "5 months" } },
    ["expectations[1].within: a time needs a failure"] = { { runs = "db", within = 5 } },
    ["expectations[1].within: only runs"] = { { single = "db", after = { nodes = 1 }, within = 5 } },
  }) do
    it("is the error " .. message, function()
      refused(message, site({ DB }), written)
    end)
  end
end)

describe("a check under the profile simple", function()
  local SIMPLE = { profile = roost.profile("simple") }
  local cluster = site({ { id = "db", running = "n1" } }, bans("db", "n3"))

  it("finds counterexamples, and says that it has no repairs", function()
    is("holds", cluster, { runs = "db", after = { nodes = 1, standby = 1, resources = 1 } }, SIMPLE)
    local result = is("broken: n1 + n2", cluster, { runs = "db", after = { nodes = 2 } }, SIMPLE)
    assert.matches('simple has no part "repairs"', result.no_repair)
  end)

  it("refuses a time and a split", function()
    refused('simple has no part "actions"', cluster, { { runs = "db", after = { nodes = 1 }, within = 9 } }, SIMPLE)
    refused('simple has no part "votes"', cluster, { { single = "db", after = { splits = true } } }, SIMPLE)
  end)
end)
