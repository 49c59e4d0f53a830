--- Seeded fleets and updates, over so few names that they often collide, and are often wrong.
local roost = require("roost")

local fleets = {}

local random = math.random

local function one_of(...)
  return (select(random(select("#", ...)), ...))
end

local function maybe(chance, value)
  if random() < chance then
    return value
  end
end

local function node_name()
  return "n" .. random(5)
end

local function subject()
  return one_of("r", "r", "r", "r", "r", "r", "m") .. random(10)
end

local function subjects()
  return one_of(subject(), subject(), subject(), "t" .. random(2), { subject(), subject() })
end

local function needs()
  return { cpu = random(0, 4), memory = maybe(0.5, random(4)), disk = maybe(0.01, 1) }
end

local function node(name)
  return { name = name, capacity = { cpu = random(3, 9), memory = random(4, 9) }, rack = one_of("a", "b") }
end

local function resource(number)
  local made = { priority = maybe(0.4, random(3)), stickiness = maybe(0.2, one_of(5, "INFINITY")) }
  made.running = maybe(0.5, "n" .. random(3))
  if number % 4 == 0 then
    made.group = "r" .. number
    made.members = { { id = "m" .. number, needs = needs() }, { id = "m" .. number - 1, needs = needs() } }
  else
    made.id = "r" .. number
    made.needs = needs()
  end
  if number == 5 or number == 8 then
    made.instances = random(0, 3)
    made.per_node = maybe(0.3, 2)
  end
  return made
end

local function constraint()
  local rule = one_of("rack eq a", "standby eq true", "defined gpu")
  local made = one_of(
    { ban = subjects(), node = node_name() },
    { ban = subjects(), rule = rule },
    { location = subjects(), node = node_name(), score = one_of(3, 10, -3, "INFINITY") },
    { location = subjects(), rule = rule, score = 7 },
    { colocate = subjects(), with = subjects(), score = "-INFINITY", attribute = maybe(0.3, "rack") },
    { colocate = subject(), with = subject(), attribute = maybe(0.3, "rack") },
    { colocate = subjects(), with = subject(), score = one_of(4, -4) }
  )
  made.id = "c" .. random(12)
  return made
end

local function node_patch()
  local patch = one_of(
    { state = one_of("online", "online", "online", "lost", "unseen") },
    { standby = random(3) == 1 },
    { maintenance = one_of(true, false, roost.null) },
    { capacity = { cpu = random(2, 12) } },
    { rack = one_of("a", "b") },
    { attributes = { gpu = one_of("yes", roost.null) } }
  )
  patch.name = node_name()
  return patch
end

local function resource_patch()
  local patch = one_of(
    { running = roost.null },
    { running = node_name() },
    { running = { node_name(), node_name() } },
    { priority = random(0, 4) },
    { managed = random(3) > 1 },
    { target_role = one_of("Started", "Started", "Stopped") },
    { needs = needs() }
  )
  patch.id = subject()
  return patch
end

function fleets.description()
  local description = { nodes = {}, resources = {}, tags = { t1 = { "r1", "r2" }, t2 = { "r3", "r4" } } }
  description.options = maybe(0.3, { placement_strategy = "balanced" })
  for i = 1, 4 do
    description.nodes[i] = node("n" .. i)
  end
  for i = 1, 8 do
    description.resources[i] = resource(i)
  end
  return description
end

function fleets.update()
  local added = constraint()
  return one_of(
    { nodes = { node_patch() } },
    { nodes = { node_patch(), node_patch() } },
    { nodes = { node(node_name()) } },
    { resources = { resource(random(12)) } },
    { resources = { resource_patch() } },
    { resources = { resource_patch() }, nodes = { node_patch() } },
    { constraints = { added } },
    { constraints = { added } },
    { constraints = { added }, remove = { constraints = { added.id } } },
    { remove = { constraints = { added.id } } },
    { remove = one_of({ resources = { subject() } }, { resources = { subject() } }, { nodes = { node_name() } }) },
    { tags = { ["t" .. random(2)] = one_of({ subject(), subject() }, { subject(), "t1" }, roost.null) } },
    one_of({ defaults = { stickiness = random(0, 8) } }, { resources = { resource(9), { id = "r1", needs = 1 } } })
  )
end

return fleets
