local core = require("roost.core")

local function setting(keys, hashes)
  local nodes = { "n2", "n10", "Z" }
  local space = core.space(nodes, { hashes = hashes })
  local row, usable, capacity = space:row(), space:set(nodes), space:capacity({ "cpu", "ram" })
  for _, node in ipairs(nodes) do
    row:put(node, 0)
  end
  return space:chooser(usable, capacity, keys), row, capacity, usable, space
end

describe("a chooser", function()
  it("ranks by score, and then by the bytes of the name", function()
    local chooser, row = setting({})
    assert.same({ "Z", "n10", "n2" }, chooser:rank(row))
    row:put("n2", 1)
    assert.equal("n2", chooser:best(row))
  end)

  it("ranks a node that is not usable last, from the moment that it is so", function()
    local chooser, row, _, usable = setting({})
    usable:remove("Z")
    assert.same({ "n10", "n2", "Z" }, chooser:rank(row))
  end)

  it("puts room before load, and load before the favourite", function()
    local chooser, row, capacity = setting({ room = true, load = true, favourite = true })
    assert.equal("n2", chooser:best(row, "n2"))
    capacity:take("n2", {})
    assert.equal("Z", chooser:best(row, "n2"))
    capacity:grow("n2", { cpu = 1 })
    assert.equal("n2", chooser:best(row, "Z"))
  end)

  it("says by which rule each node with the same score has lost", function()
    local chooser, row, capacity = setting({ room = true, load = true, favourite = true })
    local function ties(favourite)
      local names = {}
      for rule, losers in pairs(chooser:ties(row, chooser:best(row, favourite), favourite)) do
        names[rule] = losers:nodes()
      end
      return names
    end
    assert.same({ name = { "n2", "n10" } }, ties())
    capacity:take("n2", {})
    assert.same({ load = { "n2" }, favourite = { "Z" } }, ties("n10"))
    capacity:grow("n2", { cpu = 1 })
    row:put("Z", -1)
    assert.same({ room = { "n10" } }, ties())
  end)

  it("says so where the best node would lose a duel by room", function()
    local nodes = { "a", "b", "c" }
    local space = core.space(nodes)
    local row, capacity = space:row(), space:capacity({ "x", "y", "z" })
    for i, node in ipairs(nodes) do
      row:put(node, 0)
      capacity:grow(node, { x = i % 3, y = (i + 1) % 3, z = (i + 2) % 3 })
    end
    local chooser = space:chooser(space:set(nodes), capacity, { room = true })
    local ties = chooser:ties(row, chooser:best(row))
    assert.same({ 1, 1 }, { ties.room:count(), ties.circle:count() })
  end)

  it("finds the best among some nodes, or none", function()
    local chooser, row, _, _, space = setting({ room = true })
    assert.equal("n10", chooser:best(row, nil, space:set({ "n2", "n10" })))
    assert.is_nil(chooser:best(row, nil, space:set()))
    assert.is_nil(chooser:best(space:row()))
  end)

  it("takes the first in slot order of the nodes with equal room", function()
    -- In a table of 8 slots, hash * 11 % 7 puts these in the slots 5, 6 and 1.
    local chooser, row = setting({}, { 3, 5, 2 })
    assert.equal("Z", chooser:roomiest(row))
    row:put("Z", -1)
    assert.equal("n2", chooser:roomiest(row))
  end)
end)

describe("capacity", function()
  it("fits needs only where every one of them is left", function()
    local _, _, capacity = setting({})
    capacity:grow("n2", { cpu = 4, ram = 1 })
    capacity:grow("Z", { cpu = 4, ram = 8 })
    assert.same({ "Z" }, capacity:fitting({ cpu = 4, ram = 2 }):nodes())
  end)

  it("can be overdrawn, and given back", function()
    local _, _, capacity = setting({})
    capacity:take("Z", { cpu = 3 })
    assert.same({ { cpu = -3, ram = 0 }, 1 }, { capacity:left("Z"), capacity:load("Z") })
    capacity:give("Z", { cpu = 3 })
    assert.same({ { cpu = 0, ram = 0 }, 0 }, { capacity:left("Z"), capacity:load("Z") })
  end)
end)
