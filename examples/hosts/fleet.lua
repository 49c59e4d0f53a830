-- A day in the life of a manager of virtual machines: lua5.4 fleet.lua fleet.json
local roost = require("roost")

local engine = roost.engine({ profile = "simple" })

local function carry_out(update)
  engine:update(update)
  engine:plan()
  for _, change in ipairs(engine:changes().changes) do
    print(("%s %s on %s"):format(change.change, change.id, change.to or change.from))
  end
  engine:commit()
end

engine:load(roost.read(arg[1]))
engine:update({ resources = { { id = "huge", needs = { cpu = 9 } } } })
engine:plan()
for _, waiting in ipairs(engine:changes().waiting) do
  print(waiting.id .. " would not fit: " .. waiting.reason)
end
engine:discard()

carry_out({ resources = { { id = "web", needs = { cpu = 2 } } } })
-- That start has failed.
carry_out({ resources = { { id = "web", running = roost.null } }, constraints = { { ban = "web", node = "n2" } } })

local state = engine:state()
engine = roost.engine({ profile = "simple" })
engine:load(state)
carry_out({ nodes = { { name = "n1", state = "lost" } } })
