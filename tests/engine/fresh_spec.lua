-- A warm engine against a fresh one. ROOST_SEEDS=5000 tries more fleets.
local fleets = require("tests.engine.fleets")
local is_error = require("tests.support.is_error")
local roost = require("roost")

local SEEDS, STEPS = tonumber(os.getenv("ROOST_SEEDS")) or 10, 30

local function fresh_engine(state, options)
  local engine = roost.engine(options)
  engine:load(state)
  engine:plan()
  return engine
end

--- Carries out some changes on what a plan began with. It must end where that plan does, with room all the way.
local function replay(plan, answer)
  local copies, used = {}, {}
  local function note(primitive, name, sign)
    copies[primitive.id .. "@" .. name] = sign > 0 or nil
    used[name] = (used[name] or 0) + sign * (primitive.needs.cpu or 0)
  end
  for _, primitive in ipairs(plan:primitives()) do
    for _, node in ipairs(primitive.active) do
      note(primitive, node.name, 1)
    end
  end
  for _, change in ipairs(answer.changes) do
    local primitive = plan:resource(change.id)
    if change.from then
      assert(copies[change.id .. "@" .. change.from], change.id .. " is not where it is to leave")
      note(primitive, change.from, -1)
    end
    if change.to then
      note(primitive, change.to, 1)
      assert(used[change.to] <= (plan:node(change.to).capacity.cpu or 0), change.to .. " has no room yet")
    end
  end
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.node then
      assert(copies[primitive.id .. "@" .. primitive.node.name], primitive.id .. " has not come to its node")
      copies[primitive.id .. "@" .. primitive.node.name] = nil
    end
    for _, node in ipairs(primitive.unmanaged and primitive.active or {}) do
      copies[primitive.id .. "@" .. node.name] = nil
    end
  end
  assert.same({}, copies)
end

local function try(seed, options)
  math.randomseed(seed)
  local engine, taken = fresh_engine(fleets.description(), options), 0
  local committed = engine:state()
  for _ = 1, STEPS do
    local before = engine:state()
    local is_taken, problem = pcall(engine.update, engine, fleets.update())
    if is_taken then
      taken = taken + 1
    else
      assert(is_error(problem), problem)
      assert.same(before, engine:state())
    end
    if math.random(4) > 1 then
      engine:plan()
      local fresh = fresh_engine(engine:state(), options)
      assert.same(fresh:changes(), engine:changes(), "seed " .. seed)
      replay(fresh:full_plan(), engine:changes())
      local ending = math.random(5)
      if ending == 1 then
        engine:discard()
        assert.same(committed, engine:state())
      elseif ending > 2 then
        engine:commit()
        committed = engine:state()
      end
    end
  end
  return taken
end

describe("a warm engine", function()
  it("decides as a fresh one does, after any updates, commits and discards", function()
    local taken = 0
    for seed = 1, SEEDS do
      taken = taken + try(seed, { profile = "simple" })
    end
    assert(taken > SEEDS * STEPS / 3 and taken < SEEDS * STEPS, "some updates must be right, and some wrong")
  end)

  it("does so with policies too", function()
    for seed = 1, SEEDS // 10 do
      try(seed, { profile = "simple", policies = { roost.policy("spread:attribute=rack") } })
    end
  end)
end)
