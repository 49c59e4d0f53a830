-- The analyses, under a profile that has none of Pacemaker's parts.
local private = require("tests.support.private")
local roost = require("roost")
local simple = require("roost.simple")
local sweep = require("roost.analysis.sweep")

local answers = private.answers()

--- Each of n1 and n2 has room for one of the two machines.
local CLUSTER = roost.cluster({
  nodes = { { name = "n1", capacity = { cpu = 2 } }, { name = "n2", capacity = { cpu = 2 } } },
  resources = {
    { id = "db", running = "n1", needs = { cpu = 2 }, priority = 1 },
    { id = "web", running = "n2", needs = { cpu = 1 } },
  },
})

local function plan(...)
  return CLUSTER:plan({ profile = simple, journal = true, events = { ... } })
end

local function refusal(run, ...)
  local ok, problem = pcall(run, ...)
  assert.is_false(ok)
  assert.equal("usage", problem.kind)
  return problem.message
end

describe("place, under simple,", function()
  it("shows the changes, what is held back and why, and the nodes", function()
    local text = answers.place_text(plan({ standby = "n1" }):outcome())
    assert.matches("^Changes\n  stop  web  on n2\n  move  db   n1 %-> n2\n\nHeld back\n  stopped  web  [^\n]*cpu", text)
    assert.matches("\nNodes\n  n1 %(standby%)\n  n2 +db\n$", text)
  end)

  it("gives the same document as under Pacemaker", function()
    local document = answers.place.document(plan():outcome())
    assert.equal("simple", document.release)
    assert.same(answers.place.document(CLUSTER:plan():outcome()).resources, document.resources)
  end)

  it("says that it cannot answer as crm_simulate would", function()
    assert.equal('the profile simple has no part "simulated"', refusal(answers.place.as_simulated, plan()))
  end)
end)

describe("scores, under simple,", function()
  it("are the rows as they were left", function()
    local text = answers.scores_text(function(observer)
      return CLUSTER:plan({ profile = simple, observer = observer })
    end)
    assert.equal(
      "db allocation score on n1: 0\ndb allocation score on n2: -INFINITY\n"
        .. "web allocation score on n1: -INFINITY\nweb allocation score on n2: 0\n",
      text
    )
  end)
end)

describe("a diff, under simple,", function()
  it("has what moves with its scores, and what stops with its reason", function()
    local function run(...)
      return answers.follow.start(CLUSTER, { profile = simple, events = { ... } })
    end
    local db, web = table.unpack(answers.diff.runs(run(), run({ standby = "n1" })))
    assert.same({ "db", { { node = "n2", role = "Started" } } }, { db.resource, db.to })
    assert.same({ node = "n1", kind = "allocation", from = 0, to = -roost.INFINITY }, db.scores[1])
    assert.same({ "web", {}, "to" }, { web.resource, web.to, web.reason_side })
    assert.matches("cpu", web.reason)
  end)
end)

describe("the report's document, under simple,", function()
  it("has the nodes and the scores", function()
    local document = answers.report.of(plan():outcome())
    assert.same(
      { { name = "n1", state = "online", usable = true }, { name = "n2", state = "online", usable = true } },
      document.nodes
    )
    assert.equal("web", document.rows[2].name)
    assert.equal(-roost.INFINITY, document.cells[document.rows[2].cells[1] + 1][1])
  end)

  it("claims nothing of quorum, and says that it shows no constraints", function()
    local document = answers.report.of(plan():outcome())
    assert.is_nil(document.quorum)
    assert.same({ 'the profile simple has no part "report", so no constraint is shown' }, document.notes)
  end)
end)

describe("a sweep, under simple,", function()
  it("finds what has no room after the loss of a node", function()
    local lost = {}
    for _, failure in ipairs(sweep.run(CLUSTER, { profile = simple }).failures) do
      lost[failure.name] = sweep.signature(failure)
    end
    assert.same({ n1 = "web stopped 0", n2 = "web stopped 0", ["db on n1"] = "", ["web on n2"] = "" }, lost)
  end)

  it("does not count an instance that goes with its own node", function()
    local cluster = roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "agent", instances = 2 } } })
    local swept = sweep.run(cluster, { profile = simple, only = "nodes" })
    assert.same({ 2, {} }, { #swept.failures, swept.findings })
  end)

  it("says nothing of quorum", function()
    local swept = sweep.run(CLUSTER, { profile = simple })
    assert.is_nil(swept.failures[1].quorum)
    assert.is_nil(answers.sweep_text(swept):lower():find("quorum"))
  end)

  it("refuses votes, which it cannot count", function()
    local message = refusal(sweep.run, CLUSTER, { profile = simple, votes = { n1 = 2 } })
    assert.equal('the profile simple has no part "votes"', message)
  end)
end)

describe("a sweep, under a profile with no events of its own,", function()
  it("edits the description", function()
    local function place(made)
      made:place("db")
      made:place("web")
    end
    local bare = roost.profile({ name = "bare", steps = { { "read", roost.model }, { "place", place } } })
    local swept = sweep.run(CLUSTER, { profile = bare, only = "nodes" })
    assert.equal("web stopped 0", sweep.signature(swept.failures[1]))
  end)
end)
