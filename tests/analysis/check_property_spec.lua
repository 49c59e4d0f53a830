-- Holds counterexamples and repairs to a search through all the possibilities, made with plain plans.
local check = require("roost.analysis.check")
local new_dice = require("tests.support.dice")
local roost = require("roost")

local NODES, IDS = { "n1", "n2", "n3", "n4", "n5" }, { "a", "b", "c" }
local MOST_LOST = 2

local function generated(dice)
  local constraints = {}
  for _, id in ipairs(IDS) do
    local homes = dice:shuffled(NODES)
    for i = 1, dice:between(0, id == "c" and 1 or 4) do
      table.insert(constraints, { id = ("ban-%s-%s"):format(id, homes[i]), ban = id, node = homes[i] })
    end
  end
  local score = dice:pick({ "INFINITY", "-INFINITY", 50 })
  table.insert(constraints, { id = "tie", colocate = "a", with = dice:pick({ "b", "c" }), score = score })
  return { nodes = NODES, resources = IDS, defaults = { stickiness = 100 }, constraints = constraints }
end

local function subsets(items, size, first)
  if size == 0 then
    return { {} }
  end
  local found = {}
  for i = first or 1, #items do
    for _, rest in ipairs(subsets(items, size - 1, i + 1)) do
      table.insert(found, { items[i], table.unpack(rest) })
    end
  end
  return found
end

-- What runs at rest, without some constraints and then without some nodes.
local function running(cluster, removed, lost)
  local events, found = {}, {}
  for _, constraint in ipairs(removed) do
    table.insert(events, { without = constraint.id })
  end
  table.insert(events, "then")
  table.insert(events, "then")
  for _, node in ipairs(lost) do
    table.insert(events, { node_fail = node })
  end
  table.insert(events, "then")
  for _, fate in ipairs(cluster:plan({ events = events }):outcome().resources) do
    found[fate.resource.id] = fate.node ~= nil
  end
  return found
end

-- For each resource that can be stopped, the fewest nodes that it takes.
local function fewest_nodes(cluster, removed, enough)
  local fewest = {}
  for size = 0, MOST_LOST do
    for _, lost in ipairs(subsets(NODES, size)) do
      for id, runs in pairs(running(cluster, removed, lost)) do
        fewest[id] = fewest[id] or (not runs and size) or nil
      end
      if fewest[enough] then
        return fewest
      end
    end
  end
  return fewest
end

local function is_repair(cluster, removed, id, before)
  local after = fewest_nodes(cluster, removed, id)
  for _, other in ipairs(IDS) do
    if after[other] and (other == id or not before[other] or (after[other] == 0 and before[other] > 0)) then
      return false
    end
  end
  return true
end

describe("on generated clusters", function()
  it("a counterexample has the fewest nodes, and a repair the fewest changes", function()
    local sizes = {}
    for seed = 1, 10 do
      local description = generated(new_dice(seed))
      local cluster, expectations = roost.cluster(description), {}
      for i, id in ipairs(IDS) do
        expectations[i] = { runs = id, after = { nodes = MOST_LOST } }
      end
      local fewest = fewest_nodes(cluster, {})
      for i, result in ipairs(check.run(cluster, expectations).results) do
        local id, where = IDS[i], ("seed %d, %s"):format(seed, IDS[i])
        assert.equal(fewest[id], result.counterexample and #result.counterexample.nodes, where)
        if fewest[id] then
          assert.is_false(running(cluster, {}, result.counterexample.nodes)[id], where)
          local removed = {}
          for j, change in ipairs(assert(result.repairs[1], where).changes) do
            removed[j] = { id = change.event.without }
          end
          assert(is_repair(cluster, removed, id, fewest), where)
          for size = 1, #removed - 1 do
            for _, fewer in ipairs(subsets(description.constraints, size)) do
              assert.is_false(is_repair(cluster, fewer, id, fewest), where)
            end
          end
          sizes[#removed] = true
        end
      end
    end
    assert(sizes[1] and sizes[2], "the seeds must need repairs of both sizes")
  end)
end)
