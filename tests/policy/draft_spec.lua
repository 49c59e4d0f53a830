-- What a sandboxed policy is told when it misuses a draft.
local files = require("tests.support.files")
local roost = require("roost")

local CLUSTER = roost.cluster({ nodes = { "n1", "n2" }, resources = { { id = "vm", running = "n1" } } })

--- The message with which some code in `prepare` fails, if it does.
local function failure_of(code)
  local text = [[return { prepare = function(plan)
    local draft = require("roost").draft(plan)
    local unit, node = draft.units[1], plan.nodes[2]
    %s
  end }]]
  local policy = roost.policy(files.write("mover.lua", text:format(code)))
  local ok, problem = pcall(CLUSTER.plan, CLUSTER, { policies = { policy } })
  return not ok and problem.message or nil
end

describe("a draft", function()
  it("makes a list of moves", function()
    assert.is_nil(failure_of("draft:move({ { unit = unit, node = node } }) assert(unit.node == node)"))
  end)

  it("refuses one move in place of a list", function()
    assert.matches("put it in braces", failure_of("draft:move({ unit = unit, node = node })"))
  end)

  it("refuses a misspelt field of a move", function()
    assert.matches('"hole"', failure_of("draft:move({ { unit = unit, node = node, hole = true } })"))
  end)

  it("refuses a move to what is no node", function()
    assert.matches("one of the plan's nodes", failure_of("draft:move({ { unit = unit, node = unit } })"))
  end)

  it("writes to nothing but its own units", function()
    assert.matches("one of the draft's units", failure_of("draft:move({ { unit = plan, node = node } })"))
  end)

  it("has choices only for its own units", function()
    assert.matches("one of the draft's units", failure_of("draft:choices(node)"))
  end)
end)
