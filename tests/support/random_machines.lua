--- A seeded cluster of machines, most of them on shared storage, under any placement strategy.
local new_dice = require("tests.support.dice")
local roost = require("roost")

local function machine(dice, id)
  local needs = { cpu = dice:maybe(1, { 0, 9 }) or dice:between(1, 3), memory = dice:pick({ 1, 4 }) }
  return {
    id = id,
    needs = dice:maybe(90, { needs }),
    stickiness = dice:maybe(12, { 0, 1, -10, 40, "INFINITY" }),
    priority = dice:maybe(8, { 1, -1 }),
    allow_migrate = dice:maybe(20, { true }),
    target_role = dice:maybe(2, { "Stopped" }),
  }
end

local function depend(dice, constraints, rider, base)
  if dice:percent(90) then
    local score = dice:maybe(6, { 70, 70, -70, "-INFINITY" })
    table.insert(constraints, { colocate = rider, with = base, score = score })
  end
  if dice:percent(85) then
    table.insert(constraints, { order = base, before = rider, symmetrical = dice:maybe(5, { false }) })
  end
end

local function add_storage(dice, site)
  local layers = {}
  for i = 1, dice:pick({ 0, 1, 1, 1, 2 }) do
    layers[i] = "storage" .. i
    table.insert(site.resources, {
      clone = layers[i],
      { id = "mount" .. i, needs = dice:maybe(4, { { cpu = 1 } }), stickiness = dice:maybe(20, { 0, 1 }) },
      interleave = dice:percent(90),
      instances = dice:maybe(6, { 3, 12 }),
    })
    if i > 1 then
      depend(dice, site.constraints, layers[i], layers[i - 1])
    end
    if dice:percent(12) then
      local score = dice:pick({ 30, -30, "-INFINITY" })
      table.insert(site.constraints, { location = layers[i], node = dice:pick(site.nodes).name, score = score })
    end
  end
  return layers
end

local function add_wishes(dice, site, id, earlier)
  while dice:percent(35) do
    local score = dice:pick({ 50, 50, 300, -20, -300, "-INFINITY", "INFINITY" })
    table.insert(site.constraints, { location = id, node = dice:pick(site.nodes).name, score = score })
  end
  if dice:percent(6) then
    table.insert(site.constraints, { location = id, rule = "defined link", score = dice:pick({ 30, -30 }) })
  end
  while earlier[1] and dice:percent(22) do
    local score = dice:pick({ -5000, -5000, -60, 60, 700, "INFINITY", "-INFINITY" })
    local pair = dice:percent(85) and { id, dice:pick(earlier) } or { dice:pick(earlier), id }
    table.insert(site.constraints, { colocate = pair[1], with = pair[2], score = score })
  end
end

-- It also gives a release, and how many nodes to lose together.
return function(seed)
  local dice = new_dice(seed)
  local site = {
    nodes = {},
    resources = { { id = "fencer", agent = "stonith:fence_xvm" } },
    constraints = {},
    options = {
      placement_strategy = dice:pick({ "default", "balanced", "balanced", "balanced", "utilization", "minimal" }),
      stonith_enabled = dice:maybe(10, { false }),
    },
    defaults = { stickiness = dice:pick({ 1, 100, 100, 100 }) },
  }
  local cpu = dice:pick({ 11, 14, 18, 30 })
  for i = 1, dice:between(4, 7) do
    site.nodes[i] = {
      name = "n" .. i,
      capacity = { cpu = cpu + (dice:maybe(25, { 1, 5 }) or 0), memory = 40 + (dice:maybe(25, { -3, 8 }) or 0) },
      standby = dice:maybe(5, { true }),
      transient = dice:maybe(70, { { link = 1 } }),
    }
  end
  local layers, ids = add_storage(dice, site), {}
  for i = 1, dice:between(8, 18) do
    local id = "vm" .. i
    local group = dice:percent(12) and { group = id, machine(dice, id .. "a"), machine(dice, id .. "b") }
    table.insert(site.resources, group or machine(dice, id))
    if layers[1] and dice:percent(80) then
      depend(dice, site.constraints, id, dice:pick(layers))
    end
    add_wishes(dice, site, id, ids)
    ids[i] = id
  end
  site.resources = dice:shuffled(site.resources)
  local release = dice:pick({ "2.0.5", "2.1.2", "2.1.5", "2.1.6", "2.1.7", "3.0.0" })
  return roost.cluster(site), release, #site.nodes == 5 and 2 or 1
end
