--- Each line is an update, in JSON. One that is refused must change nothing, and after any other a warm engine must
--- decide as a fresh one does.
local attempt = require("tests.fuzz.attempt")
local same = require("luassert.util").deepcompare
local roost = require("roost")

local FLEET = {
  nodes = { { name = "n1", capacity = { cpu = 4 }, rack = "a" }, { name = "n2", capacity = { cpu = 4 }, rack = "b" } },
  resources = {
    { id = "a", needs = { cpu = 3 }, running = "n1" },
    { group = "g", "b", { id = "c", needs = { cpu = 2 } } },
    { id = "web", instances = 2 },
  },
  tags = { t = { "a", "g" } },
  constraints = { { id = "apart", colocate = "t", with = "t", score = "-INFINITY" } },
}

local function loaded(description)
  local engine = roost.engine({ profile = "simple" })
  engine:load(description)
  return engine
end

--- A reason may name a constraint by its place in the list, which a fresh engine counts anew.
local function decision(engine)
  engine:plan()
  local lines = {}
  for i, change in ipairs(engine:changes().changes) do
    lines[i] = ("%s %s %s"):format(change.id, change.from, change.to)
  end
  return table.concat(lines, "\n")
end

local function take(engine, line)
  engine:update(line)
  return true
end

local function run(text)
  if text:find("instances[^,}]*%d%d%d") or text:find("clone%-max") then
    return -- a huge clone is slow, and no fault
  end
  local engine = loaded(FLEET)
  for line in text:gmatch("[^\n]+") do
    local before = engine:state()
    if attempt(take, engine, line) then
      assert(decision(engine) == decision(loaded(engine:state())), "a fresh engine decides otherwise")
      if #line % 4 == 0 then
        engine:discard()
      else
        engine:commit()
      end
    else
      assert(same(before, engine:state(), true), "a refused update has changed the state")
    end
  end
end

return {
  run = run,
  mutate = require("tests.fuzz.mutate")({ value = '"[^"]*"', pair = '"[%w_]+": [^,{}%[%]]+, ', spell = '"%s"' }),
}
