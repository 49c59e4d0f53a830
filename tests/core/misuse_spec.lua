local core = require("roost.core")
local new_dice = require("tests.support.dice")

local function objects()
  local space = core.space({ "a", { name = "b" } }, { journal = true, hashes = { 1, 2 } })
  local set, capacity = space:set({ "a" }), space:capacity({ "cpu" })
  return space, space:row(), set, space:partition({ 1, 2 }), capacity, space:chooser(set, capacity, { room = true })
end

describe("misuse of the core", function()
  it("names what is wrong", function()
    local space, row = objects()
    local _, _, foreign = objects()
    assert.error_matches(function()
      row:get("c")
    end, "not a node of this space")
    assert.error_matches(function()
      row:ban(foreign)
    end, "belongs to another space")
    assert.error_matches(function()
      row.get(io.stdout, "a")
    end, "roost.Row expected")
    assert.error_matches(function()
      space:partition({ 1, 3 })
    end, "a class is an integer from 0")
    assert.error_matches(function()
      space:causes(99, "a")
    end, "not a mark")
    assert.error_matches(function()
      core.scale(1, 0 / 0)
    end, "a factor lies between")
  end)

  it("cannot outlive a space", function()
    local _, row = objects()
    collectgarbage()
    collectgarbage()
    row:put("b", 1)
    assert.equal("b1", row:format("", "", ""))
  end)

  it("raises or returns, whatever the arguments", function()
    local own, dice, refused = { objects() }, new_dice(7), 0
    local pool = {
      "a",
      "b",
      "",
      0,
      1,
      -1,
      0.5,
      math.mininteger,
      {},
      { 1, 2 },
      { "a" },
      { cpu = 1 },
      true,
      print,
      io.stdin,
      objects(),
    }
    table.move(own, 1, #own, #pool + 1, pool)
    for _, object in ipairs(own) do
      local methods = {}
      for name in pairs(debug.getmetatable(object).__index) do
        methods[#methods + 1] = name
      end
      table.sort(methods)
      for _ = 1, 3000 do
        local arguments = { dice:percent(90) and object or dice:pick(pool) }
        for i = 2, dice:between(1, 7) do
          arguments[i] = dice:pick(pool)
        end
        local returned, message = pcall(object[dice:pick(methods)], table.unpack(arguments))
        assert(returned or type(message) == "string")
        refused = refused + (returned and 0 or 1)
      end
    end
    assert.is_true(refused > 1000 and refused < 17000)
  end)
end)
