--- A seeded description of services that stand on each other, most of them interleaved clones, and some of which run.
local new_dice = require("tests.support.dice")

local NODES = { "n1", "n2", "n3", "n4" }

local function some_nodes(dice, chance)
  local nodes = {}
  for _, node in ipairs(NODES) do
    if dice:percent(chance) then
      table.insert(nodes, node)
    end
  end
  return nodes
end

local function primitive(dice, id, running)
  local described = { id = id, running = running, probed = dice:percent(85), monitor = dice:maybe(50, { "10s" }) }
  described.managed = dice:maybe(2, { false })
  if running[1] and dice:percent(4) then
    described.failed = { node = dice:pick(running), action = dice:pick({ "start", "stop" }) }
  end
  return described
end

local function member(dice, id, running)
  if dice:percent(20) then
    return { group = id, primitive(dice, id .. "a", running), primitive(dice, id .. "b", running) }
  end
  return primitive(dice, id, running)
end

local function service(dice, id)
  if dice:percent(35) then
    return member(dice, id, { dice:maybe(90, NODES) })
  end
  return {
    clone = id,
    member(dice, id .. "x", some_nodes(dice, 96)),
    interleave = dice:percent(75),
    instances = dice:maybe(10, { 3, 5 }),
    notify = dice:percent(8),
    ordered = dice:percent(8),
  }
end

local function relate(dice, constraints, first, after)
  local kind = dice:maybe(10, { "Optional", "Serialize" })
  table.insert(constraints, { order = first, before = after, kind = kind, symmetrical = dice:maybe(8, { false }) })
  if dice:percent(50) then
    table.insert(constraints, { colocate = after, with = first, score = dice:maybe(15, { 50, "-INFINITY" }) })
  end
end

return function(seed)
  local dice, resources, constraints = new_dice(seed), {}, {}
  for i = 1, dice:between(2, 7) do
    local id = "s" .. i
    table.insert(resources, service(dice, id))
    for earlier = 1, i - 1 do
      if dice:percent(earlier == i - 1 and 70 or 20) then
        relate(dice, constraints, "s" .. earlier, id)
      end
    end
    if dice:percent(15) then
      table.insert(constraints, { ban = id, node = dice:pick(NODES) })
    end
  end
  if dice:percent(50) then
    table.insert(resources, { id = "fencer", agent = "stonith:fence_xvm", running = "n1", probed = true })
  end
  local states = { "online", "lost", "offline", "pending" }
  local spare = dice:maybe(15, { { name = "spare", state = dice:pick(states) } })
  local troubled = { name = "n4", state = dice:maybe(25, { "lost" }), standby = dice:percent(40) }
  return {
    nodes = { "n1", "n2", "n3", troubled, spare },
    defaults = { stickiness = 100 },
    resources = dice:shuffled(resources),
    constraints = dice:shuffled(constraints),
  }
end
