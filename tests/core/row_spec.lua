local core = require("roost.core")
local new_dice = require("tests.support.dice")

local INFINITY = core.INFINITY

local function row_of(space, scores)
  local row = space:row()
  for node, score in pairs(scores) do
    row:put(node, score)
  end
  return row
end

local function scores_of(row)
  local scores = {}
  for _, node in ipairs(row:nodes():nodes()) do
    scores[node] = row:get(node)
  end
  return scores
end

-- Sizes on both sides of the vector widths, each with random rows as plain tables.
local function for_spaces(check)
  for seed = 1, 150 do
    local dice, nodes = new_dice(seed), {}
    for i = 1, dice:between(1, 37) do
      nodes[i] = "n" .. i
    end
    local function by_node(make)
      local made = {}
      for _, node in ipairs(nodes) do
        made[node] = make()
      end
      return made
    end
    local world = { dice = dice, nodes = nodes, space = core.space(nodes, { journal = true }), by_node = by_node }
    function world.scores()
      return by_node(function()
        return dice:percent(85) and (dice:maybe(40, { INFINITY, -INFINITY, 0 }) or dice:between(-3000, 3000)) or nil
      end)
    end
    function world.set()
      local set = world.space:set()
      for _, node in ipairs(nodes) do
        set[dice:percent(70) and "add" or "remove"](set, node)
      end
      return set
    end
    check(world)
  end
end

describe("a row", function()
  local space = core.space({ "a", "b", "c" })

  it("tells an absent node from a banned one", function()
    local row = row_of(space, { a = -INFINITY, c = 5 })
    row:add("b", 7)
    row:add_on(space:set({ "a", "b", "c" }), 1)
    assert.equal("<a=-INFINITY><c=6>", row:format("<", "=", ">"))
  end)

  it("inserts the nodes of an added row with their bare scores", function()
    local row = row_of(space, { a = 1 })
    row:add_row(row_of(space, { a = 2, b = 3 }))
    assert.same({ a = 3, b = 3 }, scores_of(row))
  end)

  it("is extended only where it is absent", function()
    local row = row_of(space, { a = 1 })
    row:extend(space:set({ "a", "b" }), row_of(space, { a = 9, b = 9, c = 9 }))
    assert.same({ a = 1, b = 9 }, scores_of(row))
  end)

  it("is independent of its copy", function()
    local row = row_of(space, { a = 1 })
    row:copy():put("a", 2)
    assert.equal(1, row:get("a"))
  end)

  it("compares with another along a ranking, where absent is -INFINITY", function()
    local first, second = row_of(space, { a = 1, b = -INFINITY }), row_of(space, { a = 3, c = 0 })
    assert.same({ -2, 0 }, { first:compare(second, { "b", "a", "c" }), first:compare(second, { "b" }) })
  end)

  it("writes to a file what it formats", function()
    local file, row = io.tmpfile(), row_of(space, { a = INFINITY, b = -40 })
    assert.is_true(row:write(file, "x on ", ": ", "\n"))
    file:seek("set")
    assert.equal("x on a: INFINITY\nx on b: -40\n", file:read("a"))
    file:close()
  end)

  it("adds, bans and restricts as a loop over its nodes would", function()
    for_spaces(function(world)
      local scores, gaining, banned, kept =
        world.scores(), world.set(), world.set() - world.set(), world.set() | world.set()
      local row, amount = row_of(world.space, scores), world.dice:pick({ INFINITY, -INFINITY, 999000, -7 })
      row:add_on(gaining, amount)
      row:ban(banned)
      row:restrict(kept)
      for node, score in pairs(scores) do
        local is_open = kept:has(node) and not banned:has(node)
        scores[node] = not is_open and -INFINITY or gaining:has(node) and core.add(score, amount) or score
      end
      assert.same(scores, scores_of(row))
      assert.equal((row:nodes(0) & gaining):count() > 0, row:viable(gaining))
    end)
  end)
end)

describe("blending", function()
  local function expected_blend(scores, source, how)
    local blended, viable = {}, false
    for node, score in pairs(scores) do
      local best = -INFINITY
      for _, peer in ipairs((how.from:peers_of(node, how.to) & how.usable):nodes()) do
        best = math.max(best, source[peer] or best)
      end
      local is_skipped = how.factor < 0 and best < 0 and not (how.limit and -best > how.limit)
      local sum = is_skipped and score or core.add(score, core.scale(best, how.factor))
      local is_spared = how.gentle and sum < 0 and score >= 0
      blended[node] = is_spared and math.min(score, 1) or sum
      viable = viable or (how.usable:has(node) and (sum >= 0 or (is_spared and score == 0)))
    end
    return (viable or not how.tentative) and blended or scores, viable
  end

  local function random_blend(world)
    local dice = world.dice
    local function partition()
      local classes, most = {}, dice:pick({ 1, 3, false })
      for i = 1, #world.nodes do
        classes[i] = most and dice:between(0, math.min(most, #world.nodes)) or i
      end
      return world.space:partition(classes)
    end
    local how = { usable = world.set(), from = partition(), tentative = dice:percent(50), gentle = dice:percent(50) }
    how.to, how.limit = dice:percent(70) and how.from or partition(), dice:maybe(40, { 0, 500 })
    how.factor = core.factor(dice:pick({ INFINITY, -INFINITY, 500000, 100, -2500 }))
    return how
  end

  local function blend(row, source, how, cause)
    local viable =
      row:blend(source, how.factor, how.usable, how.from, how.to, how.tentative, how.gentle, how.limit, cause)
    row:release()
    return viable
  end

  it("gives what a search for each node would", function()
    for_spaces(function(world)
      local scores, source, how = world.scores(), world.scores(), random_blend(world)
      local row, expected, viable = row_of(world.space, scores), expected_blend(scores, source, how)
      assert.equal(viable, blend(row, row_of(world.space, source), how))
      assert.same(expected, scores_of(row))
    end)
  end)

  it("gives each node that is taken apart what a row of that node alone would get", function()
    for_spaces(function(world)
      local scores, source, how, apart = world.scores(), world.scores(), random_blend(world), world.set()
      local row, offers = row_of(world.space, scores), row_of(world.space, source)
      local viable =
        row:blend_apart(offers, how.factor, how.usable, how.from, how.to, how.tentative, how.gentle, how.limit, apart)
      row:release()
      for _, node in ipairs(world.nodes) do
        local expected, is_viable = scores, false
        if apart:has(node) then
          expected, is_viable = expected_blend({ [node] = scores[node] }, source, how)
        end
        assert.equal(expected[node], row:get(node))
        assert.equal(is_viable, viable and viable:has(node))
      end
    end)
  end)

  it("leaves a journal that replays to every score", function()
    for_spaces(function(world)
      local row = row_of(world.space, world.scores())
      for _ = 1, 4 do
        blend(row, row_of(world.space, world.scores()), random_blend(world), "blend")
        row:add_on(world.set(), world.dice:between(-500, 500), "add")
        row:copy():ban(world.set(), "thrown away")
      end
      local replayed = world.by_node(function() end)
      for _, node in ipairs(world.nodes) do
        for _, change in ipairs(world.space:causes(row:mark(), node)) do
          replayed[node] = change.replaces and change.amount or core.add(replayed[node], change.amount)
          assert(change.score == replayed[node] and change.cause ~= "thrown away")
        end
      end
      assert.same(scores_of(row), replayed)
    end)
  end)

  it("records where a score came from, so that it can be followed", function()
    local space = core.space({ "a", "b" }, { journal = true })
    local row, source, rack = row_of(space, { a = 0 }), space:row(), space:partition({ 1, 1 })
    source:put("b", 40, "likes b")
    row:blend(source, 0.5, space:set({ "a", "b" }), rack, rack, false, false, nil, "colocation")
    local change = space:causes(row:mark(), "a")[2]
    assert.same({ "colocation", 20, "b" }, { change.cause, change.amount, change.from })
    assert.equal("likes b", space:causes(change.source, change.from)[1].cause)
  end)
end)
