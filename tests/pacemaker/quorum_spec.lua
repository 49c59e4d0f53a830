local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local corosync = require("roost.text.corosync")
local files = require("tests.support.files")
local roost = require("roost")

local function described(size)
  local nodes = {}
  for i = 1, size do
    nodes[i] = "n" .. i
  end
  local fencer = { id = "fencer", agent = "stonith:fence_dummy", running = "n1" }
  return { nodes = nodes, resources = { { id = "db", running = "n1" }, fencer } }
end

-- A corosync.conf for n1 to nSIZE. Semicolons stand for the ends of lines.
local function conf(size, quorum, entry_of)
  local text = "quorum {;provider: corosync_votequorum;" .. (quorum or "") .. ";};nodelist {;"
  for i = 1, size do
    text = text .. "node {;" .. (entry_of and entry_of(i) or ("name: n%d;nodeid: %d"):format(i, i)) .. ";};"
  end
  return ((text .. "}"):gsub(";", "\n"))
end

local function device(algorithm, more)
  local votes = algorithm == "ffsplit" and "votes: 1" or ""
  return ("device {;model: net;%s;net {;algorithm: %s;%s;};}"):format(votes, algorithm, more or "")
end

local SIGNS = { ["-"] = "node_fail", ["+"] = "node_up", ["/"] = "cut_off", ["_"] = "node_down" }

-- "-1 -2 then +1" crashes n1 and n2, and later brings n1 back.
local function events_of(story)
  local events = {}
  for word in story:gmatch("%S+") do
    table.insert(events, word == "then" and word or { [SIGNS[word:sub(1, 1)]] = "n" .. word:sub(2) })
  end
  return events
end

local function has_quorum(size, quorum, story, entry_of)
  local options = { corosync = corosync.parse(conf(size, quorum, entry_of)), events = events_of(story) }
  return roost.cluster(described(size)):plan(options):outcome().quorum
end

local function refusal(size, text, votes)
  local ok, problem = pcall(function()
    roost.cluster(described(size)):plan({ corosync = corosync.parse(text), votes = votes })
  end)
  assert.is_false(ok)
  return tostring(problem)
end

describe("quorum", function()
  local TIE, LAST = "auto_tie_breaker: 1", "last_man_standing: 1"
  -- stylua: ignore
  local RULES = {
    ["takes more than half of the votes"] = {
      { 2, "", "-2", false }, { 3, "", "-3", true }, { 4, "", "-3 -4", false },
    },
    ["comes back with the votes"] = { { 3, "", "-2 -3 then +3", true }, { 5, "", "-2 -3 -4 -5 then +5", false } },
    ["goes by expected_votes, which rise to the votes present"] = {
      { 3, "expected_votes: 5", "-3", false }, { 5, "expected_votes: 2", "-3 -4 -5", false },
    },
    ["stays with either node under two_node"] = { { 2, "two_node: 1", "-1", true }, { 2, "two_node: 1", "-2", true } },
    ["waits for all once it is lost, under wait_for_all"] = {
      { 3, "wait_for_all: 1", "-3", true },
      { 3, "wait_for_all: 1", "-2 -3 then +3", false },
      { 3, "wait_for_all: 1", "-2 -3 then +3 then +2", true },
      { 2, "two_node: 1", "-1 -2 then +1", false },
      { 2, "two_node: 1;wait_for_all: 0", "-1 -2 then +1", true },
    },
    ["stays with the half that has the deciding node"] = {
      { 2, TIE, "-2", true }, { 2, TIE, "-1", false }, { 4, TIE, "-3 -4", true }, { 4, TIE, "-1 -4", false },
      { 2, TIE .. ";two_node: 1", "-1", false },
      { 4, TIE .. ";auto_tie_breaker_node: highest", "-1 -2", true },
      { 4, TIE .. ";auto_tie_breaker_node: 3 1", "-1 -2", true },
      { 4, TIE .. ";auto_tie_breaker_node: 3 1", "-3 -4", false },
    },
    ["takes the deciding node from those that were members last"] = {
      { 4, TIE, "-1 then -4", true }, { 4, TIE, "-1 then -2", false },
      { 4, TIE .. ";auto_tie_breaker_node: 3 1", "-3 then -4", true },
    },
    ["breaks no tie among an odd number of votes, unless it waits for all"] = {
      { 3, TIE, "-3 then -2", false },
      { 3, TIE .. ";wait_for_all: 1", "-3 then -2", true },
      { 3, TIE .. ";wait_for_all: 1", "-3 -2", false },
    },
    ["outlasts more losses one by one than at once, under last_man_standing"] = {
      { 5, LAST, "-3 -4 -5", false }, { 5, LAST, "-4 -5 then -3", true }, { 5, "", "-4 -5 then -3", false },
      { 4, LAST, "-4 then -3 then -2", false }, { 4, LAST .. ";" .. TIE, "-4 then -3 then -2", true },
    },
    ["expects less after a clean departure, under allow_downscale"] = {
      { 5, "allow_downscale: 1;expected_votes: 3", "_4 _5 then -3", true },
      { 5, "allow_downscale: 1;expected_votes: 3", "-4 -5 then -3", false },
      { 5, "allow_downscale: 1;expected_votes: 4", "_4 _5 then -3", false },
    },
    ["has the device's vote with half of the nodes, under ffsplit"] = {
      { 4, device("ffsplit"), "-1 -2", true }, { 4, device("ffsplit"), "-1 -2 -3", false },
    },
    ["has the device's votes with a single node, under lms"] = { { 4, device("lms"), "-1 -2 -3", true } },
    ["goes to one side of a split, even with a device"] = {
      { 4, device("ffsplit"), "/1 /2", false }, { 4, device("ffsplit"), "/3 /4", true },
      { 4, device("ffsplit", "tie_breaker: highest"), "/1 /2", true },
      { 4, device("lms", "tie_breaker: 3"), "/1 /2", true },
      { 4, device("lms"), "/2 /3 /4", false },
    },
    ["comes to the side that lost a split when the other dies"] = { { 2, device("ffsplit"), "/1 then -1", true } },
  }
  for rule, cases in pairs(RULES) do
    it(rule, function()
      for _, case in ipairs(cases) do
        local size, quorum, story, expected = table.unpack(case)
        assert.equal(expected, has_quorum(size, quorum, story), ("%d nodes, %s: %s"):format(size, quorum, story))
      end
    end)
  end

  it("goes by each node's quorum_votes", function()
    local function entry(i)
      return ("name: n%d;quorum_votes: %d"):format(i, i == 1 and 3 or 1)
    end
    assert.same({ true, false }, { has_quorum(3, "", "-2 -3", entry), has_quorum(3, "", "-1", entry) })
  end)

  it("is lost with a node that shuts down", function()
    local events = { { node_down = "n3" }, { attribute = "shutdown", node = "n2", value = 1 } }
    assert.is_true(roost.cluster(described(3)):plan({ events = events }):outcome().quorum)
    table.insert(events, "then")
    assert.is_false(roost.cluster(described(3)):plan({ events = events }):outcome().quorum)
  end)

  it("counts a node that is new to corosync", function()
    assert.is_false(has_quorum(3, "", "+4 then -3 -4"))
  end)

  it("is asked of both sides of a split", function()
    local function sides(quorum)
      local plan = roost.cluster(described(2)):plan({ corosync = corosync.parse(conf(2, quorum)) })
      return { plan.profile:part("votes").partitions(plan, { "n1" }, { "n2" }) }
    end
    assert.same({ false, false }, sides(""))
    assert.same({ true, true }, sides("two_node: 1"))
    assert.same({ true, false }, sides(device("ffsplit")))
  end)
end)

describe("corosync.conf", function()
  it("names a node by its address or its id, if it gives no name", function()
    local entries = { "ring0_addr: 192.0.2.1;nodeid: 1", "ring0_addr: N2.example.org;nodeid: 7;quorum_votes: 2" }
    assert.is_true(has_quorum(2, "", "-1", function(i)
      return entries[i]
    end))
  end)

  it("may have comments, other sections and the line ends of Windows", function()
    local text = "# ours\ntotem {\n\tinterface {\n\t}\n}\n" .. conf(2, "two_node: 1")
    local options = { corosync = corosync.parse("\u{FEFF}" .. text:gsub("\n", "\r\n")), events = events_of("-1") }
    assert.is_true(roost.cluster(described(2)):plan(options):outcome().quorum)
  end)

  it("must list the nodes of the CIB, unless their votes are stated", function()
    assert.matches("does not list n3", refusal(3, conf(2)))
    assert.matches("^corosync.conf:14: .*Pacemaker does not know", refusal(2, conf(3)))
    local options = { corosync = corosync.parse(conf(3)), votes = { n4 = 0 }, events = events_of("-3 -4") }
    assert.is_true(roost.cluster(described(4)):plan(options):outcome().quorum)
  end)

  it("is refused if corosync would not start with it", function()
    assert.matches("two_node does not go with", refusal(2, conf(2, "two_node: 1;" .. device("lms"))))
    assert.matches("ffsplit needs one vote", refusal(4, conf(4, "device {;model: net;}")))
    assert.matches("need wait_for_all", refusal(3, conf(3, "auto_tie_breaker: 1;last_man_standing: 1")))
  end)

  it("is never quoted in an error", function()
    assert.equal("corosync.conf:3: two_node is 0 or 1", refusal(2, conf(2, "two_node: secret")))
    assert.is_nil(refusal(2, conf(2, "secret")):find("secret"))
    assert.equal("corosync.conf:1: this section is never closed", refusal(2, "secret {"))
  end)
end)

describe("the text of pcs", function()
  local function keeps_quorum(names, section, story, device_votes)
    local text = ("Corosync Nodes:\n %s\nPacemaker Nodes:\n n1 n2\n%s"):format(names, section)
    return roost.parse(text):plan({ events = events_of(story), device_votes = device_votes }):outcome().quorum
  end
  local TIE = "Quorum:\n  Options:\n    auto_tie_breaker: 1\n"

  it("has two_node for two nodes, unless it breaks ties, by the order of corosync's nodes", function()
    assert.is_true(keeps_quorum("n1 n2", "", "-1"))
    assert.is_false(keeps_quorum("n1 n2", TIE, "-1"))
    assert.is_true(keeps_quorum("n2 n1", TIE, "-1"))
  end)

  it("shows the quorum device", function()
    local section = "Quorum:\n  Device:\n    votes: 1\n    Model: net\n      tie_breaker: highest\n"
    assert.same({ true, false }, { keeps_quorum("n1 n2", section, "/1"), keeps_quorum("n1 n2", section, "/2") })
  end)

  it("loses its Quorum section in a conversion, with a note", function()
    local text = "Pacemaker Nodes:\n n1 n2\n" .. TIE
    assert.matches("cannot hold the Quorum section", command.run({ "convert", "--to", "xml", "-", input = text }).err)
  end)

  it("gives way to the options", function()
    assert.is_true(keeps_quorum("n1 n2", TIE, "-1", 1))
  end)
end)

describe("the command", function()
  local path = clusters.file(described(3))
  local function run(...)
    local words = { ... }
    return command.run(table.move({ "-f", "n1", "-f", "n2", path }, 1, 5, #words + 1, words))
  end

  it("tells of lost quorum, with the count and the assumption", function()
    for _, verb in ipairs({ { "place" }, { "actions" }, { "explain", "db" }, { "diff" } }) do
      assert.matches("1 of 3 votes is present. Quorum takes 2 of 3 votes", run(table.unpack(verb)).out, 1, true)
      assert.matches('"needed":2', run(verb[1], "--format=json", table.unpack(verb, 2)).out)
    end
  end)

  it("takes the votes from --corosync", function()
    local file = files.write("corosync.conf", conf(3, device("lms")))
    assert.matches("n3 +db", run("place", "--corosync", file).out)
    assert.equal(2, run("place", "--as-simulated", "--corosync", file).status)
  end)

  it("counts no votes where it imitates crm_simulate", function()
    assert.matches("db n3 Started", run("place", "--as-simulated").out)
  end)
end)
