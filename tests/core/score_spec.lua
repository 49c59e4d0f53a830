local core = require("roost.core")
local new_dice = require("tests.support.dice")

local INFINITY = core.INFINITY

local function for_scores(check)
  local dice = new_dice(1)
  local function score()
    return dice:maybe(30, { INFINITY, -INFINITY, 0, 1, -1, 999999, -999999 }) or dice:between(-INFINITY, INFINITY)
  end
  for _ = 1, 2000 do
    check(score(), score(), score())
  end
end

describe("a sum of scores", function()
  it("is commutative, has 0 as its identity, and stays in range", function()
    for_scores(function(a, b)
      assert(core.add(a, b) == core.add(b, a) and core.add(a, 0) == a and math.abs(core.add(a, b)) <= INFINITY)
    end)
  end)

  it("is absorbed by -INFINITY first and by INFINITY second", function()
    for_scores(function(a)
      assert(core.add(a, -INFINITY) == -INFINITY and core.add(a, INFINITY) == (a == -INFINITY and a or INFINITY))
    end)
  end)

  it("never falls when a term rises", function()
    for_scores(function(a, b, c)
      assert(core.add(a, math.min(b, c)) <= core.add(a, math.max(b, c)))
    end)
  end)

  it("is not associative once it saturates", function()
    assert.equal(INFINITY, core.add(core.add(999999, 1), -100))
    assert.equal(999900, core.add(999999, core.add(1, -100)))
  end)

  it("cuts larger integers to the range", function()
    assert.equal(-INFINITY, core.add(math.maxinteger, math.mininteger))
  end)
end)

describe("scaling", function()
  it("by 1 keeps a score and by -1 negates it", function()
    for_scores(function(a)
      assert(core.scale(a, 1) == a and core.scale(a, -1) == -a)
    end)
  end)

  it("rounds halves away from zero", function()
    assert.same({ 4, -4 }, { core.scale(7, 0.5), core.scale(-7, 0.5) })
  end)

  it("turns what would vanish into the factor's sign, whatever the score's", function()
    assert.same(
      { 1, 1, -1, 0 },
      { core.scale(3, 0.001), core.scale(-3, 0.001), core.scale(3, -0.001), core.scale(0, 0.001) }
    )
  end)

  it("works in single precision", function()
    for_scores(function(a, b)
      local factor = core.factor(a)
      local product = string.unpack("f", string.pack("f", factor * b))
      assert(factor == string.unpack("f", string.pack("f", a / INFINITY)))
      assert(math.abs(product) < 0.5 or math.abs(core.scale(b, factor)) == math.floor(math.abs(product) + 0.5))
    end)
  end)
end)

describe("the text of a score", function()
  it("reads back as the same score", function()
    for_scores(function(a)
      assert(core.parse_score(core.format_score(a)) == a)
    end)
  end)

  it("may have a sign, a tail, or too many digits", function()
    assert.same(
      { INFINITY, 10, -INFINITY },
      { core.parse_score("+INFINITY"), core.parse_score(" 10.9x"), core.parse_score("-" .. ("9"):rep(30)) }
    )
  end)

  it("is nothing without digits", function()
    assert.same({}, { core.parse_score(""), core.parse_score("infinity"), core.parse_score("-") })
  end)
end)

describe("a boolean as text", function()
  it("has five spellings of each value, in any case", function()
    for yes, no in pairs({ True = "FALSE", on = "Off", YES = "no", y = "N", ["1"] = "0" }) do
      assert.same({ true, false }, { core.parse_boolean(yes), core.parse_boolean(no) })
    end
  end)

  it("is nothing in any other spelling", function()
    assert.same({}, { core.parse_boolean(""), core.parse_boolean("2"), core.parse_boolean("true ") })
  end)
end)
