-- Random small fleets under random sets of the bundled policies, each planned again and again from its last result.
local roost = require("roost")

local SEEDS = tonumber(os.getenv("ROOST_SEEDS")) or 40
local MOST_ROUNDS = 12
local SPREADS =
  { "spread", "spread:penalty=INFINITY", "spread:skew=1", "spread:tag=pair", "spread:tag=pair,penalty=INFINITY" }

local function pick(choices)
  return choices[math.random(#choices)]
end

local function random_fleet()
  local fleet = {
    options = { placement_strategy = "utilization" },
    defaults = { stickiness = pick({ 1, 100 }) },
    nodes = {},
    resources = {},
    constraints = {},
    tags = { pair = { "vm1", "vm2" } },
  }
  local room = {}
  for i = 1, math.random(3, 6) do
    room[i] = pick({ 6, 8, 12 })
    fleet.nodes[i] = { name = "n" .. i, rack = pick({ "a", "b", "c" }), capacity = { mem = room[i] } }
  end
  fleet.nodes[#room].spare = true

  local function add(resource, copies)
    local first = math.random(#room)
    resource.running = {}
    for i = first, math.min(first + copies - 1, #room) do
      if room[i] >= resource.needs.mem and math.random(5) > 1 then
        room[i] = room[i] - resource.needs.mem
        table.insert(resource.running, "n" .. i)
      end
    end
    table.insert(fleet.resources, resource)
  end
  local copies = math.random(2, 4)
  add({ id = "web", instances = copies, needs = { mem = math.random(2) } }, copies)
  for i = 1, math.random(2, 9) do
    add({ id = "vm" .. i, needs = { mem = math.random(5) } }, 1)
    local node = pick(fleet.nodes).name
    local kind = math.random(8)
    if kind == 1 then
      table.insert(fleet.constraints, { ban = "vm" .. i, node = node })
    elseif kind == 2 then
      table.insert(fleet.constraints, { location = "vm" .. i, node = node, score = pick({ 50, 500 }) })
    elseif kind == 3 and i > 1 then
      table.insert(fleet.constraints, { colocate = "vm" .. i, with = "vm" .. i - 1, score = "-INFINITY" })
    end
  end
  return fleet
end

--- Adds what the check of a reserve does not know: a priority, and one more kind of colocation.
local function complicate(fleet)
  pick(fleet.resources).priority = pick({ 0, 5 })
  table.insert(fleet.resources, { id = "helper", needs = { mem = math.random(2) }, running = {} })
  table.insert(fleet.constraints, { colocate = "helper", with = "vm2", score = pick({ "INFINITY", 300, -300 }) })
end

local function random_specs()
  local specs = {}
  for _, spec in ipairs({
    "pack:steps=3000",
    "reserve",
    "spare",
    pick(SPREADS),
    pick({ "steady", "steady:tolerance=0" }),
  }) do
    if math.random(3) > 1 then
      table.insert(specs, math.random(#specs + 1), spec)
    end
  end
  return specs
end

--- Plans, makes the result the fleet's state, and gives that state as text.
local function advance(fleet, profile, specs)
  local policies = {}
  for i, spec in ipairs(specs) do
    policies[i] = roost.policy(spec)
  end
  local plan, phrases = roost.cluster(fleet):plan({ profile = profile, policies = policies }), {}
  for i, resource in ipairs(fleet.resources) do
    resource.running = plan:nodes_of(resource.id)
    phrases[i] = resource.id .. "=" .. table.concat(resource.running, "+")
  end
  return table.concat(phrases, " ")
end

local function by(key, entries)
  local index = {}
  for _, entry in ipairs(entries) do
    index[entry[key]] = entry
  end
  return index
end

local function room_of(fleet)
  local room = {}
  for _, node in ipairs(fleet.nodes) do
    room[node.name] = node.capacity.mem
  end
  for _, resource in ipairs(fleet.resources) do
    for _, name in ipairs(resource.running) do
      room[name] = room[name] - resource.needs.mem
    end
  end
  return room
end

--- Whether the constraints let a resource, or one more instance of it, onto a node.
local function is_open(fleet, resource, name)
  local resources = by("id", fleet.resources)
  for _, constraint in ipairs(fleet.constraints) do
    local other = constraint.colocate == resource.id and constraint.with
      or constraint.with == resource.id and constraint.colocate
    if constraint.ban == resource.id and constraint.node == name then
      return false
    elseif other and constraint.score == "-INFINITY" and resources[other].running[1] == name then
      return false
    end
  end
  return not (resource.instances and table.concat(resource.running, " "):find(name))
end

--- The most and the fewest copies of some resources that a rack has.
local function extremes(fleet, ids)
  local nodes, resources, copies = by("name", fleet.nodes), by("id", fleet.resources), {}
  for _, node in ipairs(fleet.nodes) do
    if not node.standby then
      copies[node.rack] = 0
    end
  end
  for _, id in ipairs(ids) do
    for _, name in ipairs(resources[id].running) do
      copies[nodes[name].rack] = copies[nodes[name].rack] + 1
    end
  end
  local most, fewest = 0, math.huge
  for _, count in pairs(copies) do
    most, fewest = math.max(most, count), math.min(fewest, count)
  end
  return most, fewest
end

--- Whether all that runs on one node could be put on the others, by trying every way. As for `reserve`, what no other
--- node could ever take does not count.
local function survives(fleet, lost, room, position)
  local resource = fleet.resources[position]
  if not resource then
    return true
  elseif not table.concat(resource.running, " "):find(lost) then
    return survives(fleet, lost, room, position + 1)
  end
  local has_choice, running = false, resource.running
  for _, node in ipairs(fleet.nodes) do
    if node.name ~= lost and is_open(fleet, resource, node.name) then
      has_choice = true
      room[node.name] = room[node.name] - resource.needs.mem
      resource.running = { node.name }
      local is_saved = room[node.name] >= 0 and survives(fleet, lost, room, position + 1)
      resource.running = running
      room[node.name] = room[node.name] + resource.needs.mem
      if is_saved then
        return true
      end
    end
  end
  return not has_choice and survives(fleet, lost, room, position + 1)
end

local function has_reserve(fleet)
  for _, node in ipairs(fleet.nodes) do
    if not survives(fleet, node.name, room_of(fleet), 1) then
      return false
    end
  end
  return true
end

local function without(specs, pattern)
  local rest = {}
  for _, spec in ipairs(specs) do
    if not spec:find(pattern) then
      table.insert(rest, spec)
    end
  end
  return rest
end

local function come_to_rest(fleet, profile, specs)
  local states = { advance(fleet, profile, specs) }
  repeat
    table.insert(states, advance(fleet, profile, specs))
    assert(#states < MOST_ROUNDS, "it does not come to rest")
  until states[#states] == states[#states - 1]
  return states[#states]
end

local function check_rules(fleet, specs)
  for name, left in pairs(room_of(fleet)) do
    assert(left >= 0, name .. " is overfull")
  end
  for _, resource in ipairs(fleet.resources) do
    local name = resource.running[1]
    assert(resource.instances or not name or is_open(fleet, resource, name), resource.id .. " breaks a constraint")
  end
  for _, spec in ipairs(specs) do
    local most, fewest = extremes(fleet, spec:find("tag=") and fleet.tags.pair or { "web" })
    assert(most <= 1 or not spec:find("INFINITY"), "two peers share a rack")
    assert(most - fewest <= 1 or not spec:find("skew"), "the racks are skewed")
  end
end

local function check(profile, fleet, specs)
  local state = come_to_rest(fleet, profile, specs)
  check_rules(fleet, specs)

  -- If steady or pack had overruled a score, the others would now take that back.
  local others = without(without(specs, "^steady"), "^pack")
  if profile.name == "simple" then
    assert.equal(state, advance(fleet, profile, others))
  end
end

for name, profile in pairs({ simple = require("roost.simple"), pacemaker = roost.release("3.0.0") }) do
  describe("under " .. name .. ", any set of the bundled policies", function()
    local function for_each_fleet(run)
      local failures = {}
      for seed = 1, SEEDS do
        math.randomseed(seed)
        local fleet, specs = random_fleet(), random_specs()
        local ok, problem = pcall(run, fleet, specs)
        if not ok then
          table.insert(failures, ("seed %d, %s: %s"):format(seed, table.concat(specs, " "), problem))
        end
      end
      assert.equal("", table.concat(failures, "\n"))
    end

    it("comes to rest, and breaks no rule of any of them", function()
      for_each_fleet(function(fleet, specs)
        complicate(fleet)
        check(profile, fleet, specs)
        pick(fleet.nodes).standby = true
        check(profile, fleet, specs)
      end)
    end)

    it("keeps a reserve that the fleet has", function()
      for_each_fleet(function(fleet, specs)
        specs = without(without(specs, "^reserve"), "^spare")
        come_to_rest(fleet, profile, specs)
        table.insert(specs, math.random(#specs + 1), "reserve")
        table.insert(fleet.resources, { id = "new", needs = { mem = math.random(5) }, running = {} })
        if has_reserve(fleet) then
          come_to_rest(fleet, profile, specs)
          assert(has_reserve(fleet), "the reserve is gone")
        end
      end)
    end)

    it("recovers from the loss of any node for which there is a reserve", function()
      for_each_fleet(function(fleet, specs)
        specs = without(without(without(specs, "^reserve"), "^spare"), "^spread:")
        table.insert(specs, math.random(#specs + 1), "reserve")
        come_to_rest(fleet, profile, specs)
        local lost, rescuable = pick(fleet.nodes), {}
        for _, resource in ipairs(fleet.resources) do
          for _, node in ipairs(fleet.nodes) do
            if
              node ~= lost
              and resource.running[1]
              and not resource.instances
              and is_open(fleet, resource, node.name)
            then
              rescuable[resource] = true
            end
          end
        end
        if has_reserve(fleet) then
          lost.standby = true
          advance(fleet, profile, specs)
          for resource in pairs(rescuable) do
            assert(resource.running[1], resource.id .. " is not recovered")
          end
        end
      end)
    end)
  end)
end
