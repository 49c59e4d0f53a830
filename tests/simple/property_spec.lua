-- Holds `simple` against its rules, worked out by brute force on small random fleets.
local roost = require("roost")
local simple = require("roost.simple")

local SEEDS = tonumber(os.getenv("ROOST_SEEDS")) or 160

local function pick(items)
  return items[math.random(#items)]
end

--- A unit is a machine, a group of two, or a clone. It has `copies`, each of which takes one node.
local function random_fleet(seed)
  math.randomseed(seed)
  local fleet = { nodes = {}, units = {}, constraints = {}, has_wishes = seed % 3 == 0 }
  for i = 1, math.random(2, 5) do
    local state = pick({ "online", "online", "online", "online", "standby", "lost" })
    fleet.nodes[i] = { name = "n" .. i, cpu = math.random(3, 9), rack = pick({ "a", "b" }), state = state }
  end
  for i = 1, math.random(2, 8) do
    local form = pick({ "machine", "machine", "machine", "group", "clone" })
    local unit = { id = "r" .. i, form = form, cpu = math.random(2, 4), priority = pick({ 0, 0, 0, 1, 2 }), on = {} }
    unit.copies = form == "clone" and math.random(1, 3) or 1
    for _, node in ipairs(fleet.nodes) do
      if math.random() < 0.3 and (form == "clone" or not unit.on[1]) then
        table.insert(unit.on, node)
      end
    end
    fleet.units[i] = unit
  end
  for i = 1, math.random(0, 4) do
    local form = pick({ "ban", "apart", "apart", "with", fleet.has_wishes and pick({ "likes", "near" }) or "ban" })
    local first = math.random(#fleet.units)
    fleet.constraints[i] = {
      form = form,
      unit = fleet.units[first],
      other = fleet.units[(first + math.random(#fleet.units - 1) - 1) % #fleet.units + 1],
      node = pick(fleet.nodes),
      attribute = math.random() < 0.3 and "rack" or nil,
      score = pick({ -20, 10, 30 }),
    }
  end
  return fleet
end

local function describe_fleet(fleet, where)
  local description = { nodes = {}, resources = {}, constraints = {} }
  for i, node in ipairs(fleet.nodes) do
    description.nodes[i] = { name = node.name, rack = node.rack, capacity = { cpu = node.cpu } }
    description.nodes[i].standby = node.state == "standby"
    description.nodes[i].state = node.state == "lost" and "lost" or "online"
  end
  for i, unit in ipairs(fleet.units) do
    local resource = { id = unit.id, needs = { cpu = unit.cpu } }
    if unit.form == "group" then
      local head = { id = unit.id .. "a", needs = { cpu = 1 } }
      resource = { group = unit.id, head, { id = unit.id .. "b", needs = { cpu = unit.cpu - 1 } } }
    elseif unit.form == "clone" then
      resource.instances = unit.copies
    end
    resource.priority = unit.priority
    resource.running = {}
    for k, node in ipairs(where[unit]) do
      resource.running[k] = node.name
    end
    description.resources[i] = resource
  end
  for i, rule in ipairs(fleet.constraints) do
    local id, other, attribute = rule.unit.id, rule.other.id, rule.attribute
    description.constraints[i] = ({
      ban = { ban = id, node = rule.node.name },
      likes = { location = id, node = rule.node.name, score = rule.score },
      apart = { colocate = id, with = other, score = "-INFINITY", attribute = attribute },
      with = { colocate = id, with = other, attribute = attribute },
      near = { colocate = id, with = other, score = rule.score, attribute = attribute },
    })[rule.form]
  end
  return description
end

--- For each unit, the nodes of its copies once the fleet is planned.
local function planned(fleet, where, journal)
  local plan = roost.cluster(describe_fleet(fleet, where)):plan({ profile = simple, journal = journal })
  local after = {}
  for _, unit in ipairs(fleet.units) do
    after[unit] = {}
    local resource = plan:resource(unit.id)
    for _, primitive in ipairs(plan:primitives(resource)) do
      assert(primitive.reason or (primitive.node and primitive.node == primitive.active[1]), "no reason is recorded")
    end
    if unit.form == "group" then
      assert(resource.children[1].node == resource.children[2].node, "a group is split")
    end
    for _, copy in ipairs(unit.form == "clone" and resource.children or { resource }) do
      local node = plan:node_of(copy)
      if node then
        table.insert(after[unit], fleet.nodes[node.index])
      end
    end
    table.sort(after[unit], function(a, b)
      return a.name < b.name
    end)
  end
  return after
end

local function count(nodes, wanted, attribute)
  local found = 0
  for _, node in ipairs(nodes) do
    if node == wanted or (attribute and node.rack == wanted.rack) then
      found = found + 1
    end
  end
  return found
end

local function left_on(fleet, where, node)
  local left = node.cpu
  for _, unit in ipairs(fleet.units) do
    left = left - unit.cpu * count(where[unit], node)
  end
  return left
end

--- Whether a copy may be on a node, room aside.
local function is_allowed(fleet, where, unit, node)
  for _, rule in ipairs(fleet.constraints) do
    local partner = rule.unit == unit and rule.other or rule.other == unit and rule.unit
    local is_near = partner and count(where[partner], node, rule.attribute) > 0
    if rule.form == "ban" and rule.unit == unit and rule.node == node then
      return false
    elseif rule.form == "apart" and is_near then
      return false
    elseif rule.form == "with" and rule.unit == unit and not is_near then
      return false
    end
  end
  return node.state == "online"
end

local function is_placed_together(fleet, unit)
  for _, rule in ipairs(fleet.constraints) do
    if rule.form == "with" and (rule.unit == unit or rule.other == unit) then
      return true
    end
  end
  return false
end

--- Whether something has come to a new node that could have put a unit out.
local function is_outranked(fleet, before, after, unit)
  for _, other in ipairs(fleet.units) do
    for _, node in ipairs(after[other]) do
      if count(before[other], node) == 0 and (other.priority > unit.priority or is_placed_together(fleet, other)) then
        return true
      end
    end
  end
  return false
end

local function has_reason_to_leave(fleet, before, after, unit, node)
  return fleet.has_wishes
    or not is_allowed(fleet, before, unit, node)
    or left_on(fleet, before, node) < 0
    or #before[unit] > unit.copies
    or is_placed_together(fleet, unit)
    or is_outranked(fleet, before, after, unit)
end

local function breach(fleet, before, after)
  for _, node in ipairs(fleet.nodes) do
    local left = left_on(fleet, after, node)
    if left < 0 then
      return node.name .. " is overfull"
    end
    for _, unit in ipairs(fleet.units) do
      local copies, allowed = count(after[unit], node), is_allowed(fleet, after, unit, node)
      if copies > 1 or #after[unit] > unit.copies or (copies == 1 and not allowed) then
        return ("%s may not be on %s"):format(unit.id, node.name)
      elseif copies == 0 and #after[unit] < unit.copies and allowed and unit.cpu <= left then
        return ("%s waits, but fits on %s"):format(unit.id, node.name)
      elseif copies < count(before[unit], node) and not has_reason_to_leave(fleet, before, after, unit, node) then
        return ("%s left %s for no reason"):format(unit.id, node.name)
      end
    end
  end
end

local function text_of(fleet, where)
  local words = {}
  for _, unit in ipairs(fleet.units) do
    table.insert(words, unit.id .. ":")
    for _, node in ipairs(where[unit]) do
      table.insert(words, node.name)
    end
  end
  return table.concat(words, " ")
end

local function each_fleet(check)
  for seed = 1, SEEDS do
    local fleet, before = random_fleet(seed), {}
    for _, unit in ipairs(fleet.units) do
      before[unit] = unit.on
    end
    check(fleet, before, "seed " .. seed)
  end
end

describe("simple, on random fleets,", function()
  it("breaks no mandatory constraint, leaves nothing waiting that fits, and moves nothing for no reason", function()
    each_fleet(function(fleet, before, name)
      assert.is_nil(breach(fleet, before, planned(fleet, before)), name)
    end)
  end)

  it("decides the same whether or not what is settled has a turn", function()
    each_fleet(function(fleet, before, name)
      assert.equal(text_of(fleet, planned(fleet, before)), text_of(fleet, planned(fleet, before, true)), name)
    end)
  end)

  it("comes to rest", function()
    each_fleet(function(fleet, before, name)
      local after = planned(fleet, planned(fleet, planned(fleet, before)))
      assert.equal(text_of(fleet, after), text_of(fleet, planned(fleet, after)), name)
    end)
  end)
end)
