local clusters = require("tests.support.clusters")
local command = require("tests.support.command")
local files = require("tests.support.files")
local tree = require("roost.tree")

--- A cluster without quorum, in which only the first nodes are up.
local function remnant(up, all, more)
  local nodes = {}
  for i = 1, all do
    nodes[i] = { name = "n" .. i, state = i <= up and "online" or "offline" }
  end
  return tree.with({ quorum = false, nodes = nodes, resources = { { id = "web" } } }, more or {})
end

--- Each alternative as one text.
local function suggested(description, ...)
  local answer = command.json({ "explain", "web", clusters.file(description), ... })
  local alternatives = {}
  for i, changes in ipairs(answer.suggestions) do
    local texts = {}
    for j, change in ipairs(changes) do
      texts[j] = change.change:gsub("^bring (%S+) back$", "%1")
    end
    alternatives[i] = table.concat(texts, ", ")
  end
  return alternatives
end

describe("a suggestion for a cluster without quorum", function()
  it("brings back either node that restores it, whatever the policy", function()
    for _, policy in ipairs({ "stop", "freeze", "demote", "suicide" }) do
      assert.same({ "n2", "n3" }, suggested(remnant(1, 3, { options = { no_quorum_policy = policy } })))
    end
  end)

  it("brings back as many nodes as it takes, and no more", function()
    assert.same({ "n2, n3", "n2, n4", "n2, n5" }, suggested(remnant(1, 5)))
    assert.equal("n2, n3, n4, n5, n6, n7, n8, n9", suggested(remnant(1, 16))[1])
  end)

  it("goes by the votes", function()
    assert.same({ "n5" }, suggested(remnant(1, 5), "--votes", "n5=3"))
  end)

  it("goes by the tie-breaker, and by wait_for_all", function()
    local function with(options)
      local text = "quorum {\n provider: corosync_votequorum\n expected_votes: 4\n %s\n}\n"
      return suggested(remnant(1, 4), "--corosync", files.write("corosync.conf", text:format(options)))
    end
    assert.same({ "n4" }, with("auto_tie_breaker: 1\n auto_tie_breaker_node: highest"))
    assert.same({ "n2, n3, n4" }, with("wait_for_all: 1"))
  end)

  it("calls the nodes as the CIB does, whatever their case in corosync.conf", function()
    local nodes = ("N1 N2 N3"):gsub("%S+", "node {\nname: %0\n}\n")
    local corosync =
      files.write("corosync.conf", "quorum {\nprovider: corosync_votequorum\n}\nnodelist {\n" .. nodes .. "}\n")
    assert.same({ "n2", "n3" }, suggested(remnant(1, 3), "--corosync", corosync))
  end)

  it("counts the node that is asked about", function()
    assert.matches("^n2, n5", suggested(remnant(1, 5), "--node", "n5")[1])
  end)

  it("lifts the other obstacles too", function()
    local description = remnant(1, 3, { resources = { { id = "web", meta = { ["target-role"] = "Stopped" } } } })
    assert.equal("n2, set target-role=Started on web", suggested(description)[1])
  end)

  it("follows the events that have cost it", function()
    local description = remnant(3, 3, { quorum = true })
    assert.same({ "n1", "n2" }, suggested(description, "--node-fail", "n1", "--node-fail", "n2"))
  end)

  it("is not made if no node is down", function()
    assert.same({}, suggested(remnant(3, 3)))
  end)
end)
