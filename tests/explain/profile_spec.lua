-- Explanations under profiles that know nothing of Pacemaker.
local INFINITY = require("roost.core").INFINITY
local explain = require("roost.explain")
local private = require("tests.support.private")
local roost = require("roost")
local simple = require("roost.simple")

local function planned(profile, description, policies)
  description.nodes = description.nodes or { "n1", "n2" }
  return roost.cluster(description):plan({ profile = profile, journal = true, policies = policies })
end

--- The answer as one line.
local function answer(plan, id, node)
  local lines = explain.answer(plan:outcome(), id, node and plan:node(node))
  return (table.concat(lines, " "):gsub(" +", " "))
end

--- The changes to one score, each as its kind, id, text, amount and total.
local function causes(plan, id, node)
  local found = {}
  for i, cause in ipairs(explain.causes(plan, plan:resource(id), plan:node(node))) do
    found[i] = { cause.kind, cause.id or false, cause.text, cause.amount, cause.score }
  end
  return found
end

local function small_nodes()
  return { { name = "n1", capacity = { cpu = 4 } }, { name = "n2", capacity = { cpu = 4 } } }
end

describe("an explanation under simple", function()
  local function site()
    return planned(simple, {
      defaults = { stickiness = 50 },
      resources = { { group = "site", "ip", "web", running = "n1" } },
      constraints = { { id = "likes-n2", location = "site", node = "n2", score = 30 } },
    })
  end

  it("weighs the causes on two nodes", function()
    assert.equal(
      "site stays on n1, not on n2: n1 leads n2 by 70 (100 against 30); it sticks to n1 (+100: stickiness); "
        .. "against that, it prefers n2 (+30: location likes-n2).",
      answer(site(), "site", "n2")
    )
  end)

  it("has a score table for a group's first member", function()
    assert.equal(
      [[

Scores of ip            n1   n2
  location likes-n2      .  +30
  stickiness           +50    .
  from web             +50    .
    stickiness       (+50)    .
  score                100   30

( ) the making of the score that the line above was taken from; not added again
]],
      private.score_tables_text(site(), "site")
    )
  end)

  it("lists the changes to a score, and the row that one was taken from", function()
    local plan = site()
    assert.same({ { "location", "likes-n2", "location likes-n2", 30, 30 } }, causes(plan, "ip", "n2"))
    local from = explain.causes(plan, plan:resource("ip"), plan:node("n1"))[2].from
    assert.equal("web", from.resource.id)
    assert.equal(50, explain.causes(plan, from.resource, from.node, from.mark)[1].score)
  end)

  it("says how full the nodes were when a resource that waits had its turn", function()
    local plan = planned(simple, {
      nodes = small_nodes(),
      resources = {
        { id = "a", needs = { cpu = 3 } },
        { id = "b", needs = { cpu = 2 } },
        { id = "c", needs = { cpu = 3 } },
        { id = "later", needs = { cpu = 1 } },
      },
    })
    assert.equal(
      "it does not fit on n1 and n2: it needs cpu=3, and n1 has cpu=0 left after a and later "
        .. "and n2 has cpu=2 left after b",
      explain.reason(plan:outcome(), "c")
    )
  end)

  it("names the state of each node that is out of use", function()
    local nodes = { { name = "n1", state = "lost" }, { name = "n2", standby = true }, { name = "n3", state = "lost" } }
    local plan = planned(simple, { nodes = nodes, resources = { "a" } })
    assert.equal("a is stopped: n1 and n3 are lost; n2 is in standby.", answer(plan, "a"))
  end)

  it("names the rule that broke each tie", function()
    local plan = planned(simple, { resources = { "a", "b", { id = "c", running = "n2" } } })
    assert.matches("n1, which had been given fewer resources by then (0 against 1)", answer(plan, "a"), 1, true)
    assert.equal("b starts on n1: n1 and n2 tie at 0; the tie goes to n1, whose name comes first.", answer(plan, "b"))
    assert.matches("the tie goes to the node where it runs already", answer(plan, "c"), 1, true)
  end)

  it("follows a member to the one before it", function()
    local plan = planned(simple, {
      nodes = { "n1" },
      resources = { { group = "site", "ip", "web" } },
      constraints = { { id = "no-ip", ban = "ip", node = "n1" } },
    })
    assert.equal(
      "web is stopped: it follows ip, which is stopped. ip is stopped: it is banned from n1 (location no-ip).",
      answer(plan, "web")
    )
  end)

  it("follows a clone to the instance that waits", function()
    assert.equal(
      "web-clone runs on n1 and n2, 2 of 3 instances: its instance web:2 is stopped. "
        .. "web:2 is stopped: web-clone has all the instances that it may have on n1 and n2.",
      answer(planned(simple, { resources = { { id = "web", instances = 3 } } }), "web")
    )
  end)

  it("names a policy, with the reason that it gave", function()
    local cool = { name = "cool" }
    function cool.filter(plan, _, scores)
      scores:ban(plan.space:set({ "n1" }), "it is too hot")
    end
    local plan = planned(simple, { resources = { "a" } }, { cool })
    assert.equal("it is banned from n1 (policy cool: it is too hot)", explain.reason(plan:outcome(), "a"))
  end)

  it("names a policy that broke a tie", function()
    local last = { name = "last" }
    function last.prefer()
      return "n2"
    end
    assert.matches("policy last gave the tie to n2", answer(planned(simple, { resources = { "a" } }, { last }), "a"))
  end)

  it("suggests nothing", function()
    local plan = site()
    assert.is_nil(private.goal(plan:outcome(), plan:resource("site"), plan:node("n2")))
  end)
end)

describe("an explanation under a profile of one's own", function()
  --- Plans the one resource "a" with a function that scores its row, and gives the name of its node.
  local function own(decide, parts)
    local function place(plan)
      local a = plan:resource("a")
      local name, cause, ties = decide(a.row, plan)
      a.node = name and plan:node(name)
      if cause or ties then
        plan.choices:add(a, cause, ties)
      end
    end
    local profile = roost.profile({ steps = { { "read", roost.model }, { "place", place } }, parts = parts })
    return planned(profile, { resources = { "a" } })
  end

  local function scored(row)
    row:add("n1", 5, "it is near")
    row:add("n1", 20, { kind = "rack", id = "r7" })
    row:add("n2", 7, { id = "cheap" })
    row:add("n2", -1, { kind = "noise" })
    return "n1"
  end

  it("takes a phrase, a kind or an id as a cause", function()
    local plan = own(scored)
    assert.same(
      { { "phrase", false, "it is near", 5, 5 }, { "rack", "r7", "rack r7", 20, 25 } },
      causes(plan, "a", "n1")
    )
    assert.same({ { "phrase", "cheap", "cheap", 7, 7 }, { "noise", false, "noise", -1, 6 } }, causes(plan, "a", "n2"))
    assert.equal(
      "a starts on n1, not on n2: n1 leads n2 by 19 (25 against 6); it prefers n1 (+20: rack r7); "
        .. "against that, it prefers n2 (+7: cheap).",
      answer(plan, "a", "n2")
    )
  end)

  it("has a score table", function()
    assert.equal(
      [[

Scores of a    n1  n2
  cheap         .  +7
  noise         .  -1
  it is near   +5   .
  rack r7     +20   .
  score        25   6
]],
      private.score_tables_text(own(scored), "a")
    )
  end)

  it("tells each ban of a resource that waits", function()
    local plan = own(function(row)
      row:add("n1", -INFINITY, "it is too hot")
      row:add("n2", -3, "it is far")
    end)
    assert.equal(
      "it is banned from n1 (it is too hot); it avoids n2 (-3: it is far); "
        .. "the profile took no node with a score below 0",
      explain.reason(plan:outcome(), "a")
    )
  end)

  it("gives the cause that the profile has recorded for its choice, and for a tie", function()
    local plan = own(function(_, plan)
      return "n2", "it is the last", { ["it is newer"] = plan.usable }
    end)
    assert.equal(
      "a starts on n2: it is the last; n2 and n1 tie at 0; the tie goes to n2: it is newer.",
      answer(plan, "a")
    )
  end)

  it("makes up no rule for a tie that is not recorded", function()
    local plan = own(function()
      return "n2"
    end)
    assert.equal("a starts on n2: n2 and n1 tie at 0.", answer(plan, "a"))
  end)

  it("says so where the scores did not decide", function()
    local contrary = own(function(row)
      scored(row)
      return "n2"
    end)
    assert.matches("did not go by the scores, in which n1 leads n2 by 19", answer(contrary, "a"))
    local idle = own(function() end)
    assert.equal(
      "a is stopped: the profile gave it no node, though no score keeps it off n1 and n2.",
      answer(idle, "a")
    )
  end)

  it("uses the words of the part causes where it has some", function()
    local words = {}
    function words.clause(_, mention, subject, where)
      if mention.term.cause.kind == "rack" then
        return { text = ("%s belongs in the rack of %s"):format(subject, where) }
      end
    end
    local plan = own(scored, {
      causes = function()
        return words
      end,
    })
    assert.matches("it belongs in the rack of n1; against that, it prefers n2 (+7: cheap)", answer(plan, "a"), 1, true)
  end)
end)

describe("an explanation", function()
  it("takes a phrase as a cause in a step that replaces one of Pacemaker's", function()
    local profile = roost.release("2.1.5"):replace("availability", function(plan, original)
      original(plan)
      plan:resource("a").row:add("n1", -INFINITY, "it is too hot")
    end)
    assert.equal(
      "a starts on n2: it is banned from n1 (it is too hot).",
      answer(planned(profile, { resources = { "a" } }), "a")
    )
  end)

  it("is refused for a plan without the journal", function()
    local plan = roost.cluster({ nodes = { "n1" }, resources = { "a" } }):plan({ profile = simple })
    local is_done, problem = pcall(explain.answer, plan:outcome(), "a")
    assert.same({ false, "usage" }, { is_done, problem.kind })
  end)
end)
