--- A seeded description of clones that run everywhere, under services that move, fail, stop or are held up.
local new_dice = require("tests.support.dice")

local NODES = { "n1", "n2", "n3", "n4" }

local function layer(dice, id)
  local member = { id = id .. "x", running = NODES, monitor = dice:maybe(50, { "10s" }) }
  if dice:percent(15) then
    member = { group = id .. "g", member, { id = id .. "y", running = NODES } }
  end
  return { clone = id, member, interleave = dice:percent(75), notify = dice:percent(5), ordered = dice:percent(5) }
end

local function primitive(dice, id, node)
  return {
    id = id,
    running = node,
    probed = dice:percent(92),
    monitor = dice:maybe(50, { "10s" }),
    managed = dice:maybe(5, { false }),
    allow_migrate = dice:maybe(30, { true }),
    target_role = dice:maybe(8, { "Stopped" }),
    failed = node
      and dice:maybe(15, { node, node, { node = node, action = "start" }, { node = node, action = "stop" } }),
  }
end

local function relate(dice, constraints, first, after)
  if dice:percent(90) then
    local kind = dice:maybe(10, { "Optional", "Serialize" })
    table.insert(constraints, { order = first, before = after, kind = kind, symmetrical = dice:maybe(10, { false }) })
  end
  if dice:percent(70) then
    table.insert(constraints, { colocate = after, with = first, score = dice:maybe(8, { 50, "-INFINITY" }) })
  end
end

return function(seed)
  local dice, resources, constraints = new_dice(seed), {}, {}
  local layers = dice:between(1, 4)
  for i = 1, layers + dice:between(1, 4) do
    local id, node = "s" .. i, dice:maybe(90, { "n1", "n2", "n3", "n4", "n4", "n4" })
    if i <= layers then
      resources[i] = layer(dice, id)
    elseif dice:percent(30) then
      resources[i] = { group = id, primitive(dice, id .. "a", node), primitive(dice, id .. "b", node) }
    else
      resources[i] = primitive(dice, id, node)
    end
    for earlier = 1, i - 1 do
      if dice:percent((earlier == i - 1 or earlier == layers) and 65 or 20) then
        relate(dice, constraints, "s" .. earlier, id)
      end
    end
    if dice:percent(12) then
      table.insert(constraints, { ban = id, node = dice:pick(NODES) })
    end
  end
  if dice:percent(70) then
    table.insert(resources, { id = "fencer", agent = "stonith:fence_xvm", running = "n1", probed = true })
  end
  return {
    nodes = dice:shuffled({
      "n1",
      "n2",
      "n3",
      { name = "n4", state = dice:maybe(40, { "lost" }), standby = dice:percent(40) },
    }),
    options = { placement_strategy = dice:maybe(15, { "balanced" }) },
    defaults = { stickiness = 100 },
    resources = dice:shuffled(resources),
    constraints = dice:shuffled(constraints),
  }
end
