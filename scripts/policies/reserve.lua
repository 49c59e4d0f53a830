--- Keeps room for the loss of any one node. For each node it works out a rescue: where its units would go. No choice
--- should make a rescue leave more units without room than it did when the plan began. What does not run yet is refused
--- a node that would. What runs, or has lost its node, is only steered away from it.
local roost = require("roost")

local MOST_RETRIES = 200 -- of one rescue
local MOST_EFFORT = 1000000 -- nodes to try, in rescues that are worked out for moves that nothing forces
local PENALTY = 100000 -- for a node that eats into the reserve
local RECOVERY_PENALTY = 300000 -- for one that takes the room of a recovery that is due now
local NEEDED_NOW = "what has lost its node needs this room"

--- A node. Amounts are lists with one number for each kind of capacity.
---@class roost.reserve.Bin
---@field node? roost.Node  none for the bin of those that have lost theirs
---@field capacity number[]
---@field room number[]
---@field items roost.reserve.Item[]
---@field tolerated integer  how many units its rescue left without room when the plan began

--- A unit.
---@class roost.reserve.Item
---@field unit roost.Unit
---@field size number[]
---@field share number  its size as one number
---@field apart roost.reserve.Item[]
---@field home? roost.reserve.Bin  where it runs, if it can stay there
---@field bin? roost.reserve.Bin  where it is counted; none until a new unit is placed

---@class roost.reserve.Rescue
---@field missed integer  how many units find no room
---@field taken table<roost.reserve.Bin, number[]>  what the others take

---@class roost.reserve.Fleet
---@field bins roost.reserve.Bin[]  one for each node
---@field bin_of table<roost.Node, roost.reserve.Bin>
---@field homeless roost.reserve.Bin
---@field item_of table<roost.Resource, roost.reserve.Item>
---@field count integer  more places than all the units could fill
---@field largest number[]  of each kind, the most that a unit needs
---@field most_closed integer  the most nodes that constraints close to a unit
---@field nothing number[]  a size of 0
---@field rescues table<roost.reserve.Bin, roost.reserve.Rescue>  as far as they are known for the present layout
---@field effort integer  how many nodes have been tried
---@field unplaced table<roost.reserve.Item, true>  those that run, and are still to have their turn
---@field is_roomy? boolean  if that is known for the present layout

--- Counts an item in a bin, or in none.
---@param item roost.reserve.Item
---@param bin roost.reserve.Bin?
local function put(item, bin)
  local old = item.bin
  if old then
    for d, amount in ipairs(item.size) do
      old.room[d] = old.room[d] + amount
    end
    for i, other in ipairs(old.items) do
      if other == item then
        table.remove(old.items, i)
      end
    end
  end
  item.bin = bin
  if bin then
    table.insert(bin.items, item)
    for d, amount in ipairs(item.size) do
      bin.room[d] = bin.room[d] - amount
    end
  end
end

---@param size number[]
---@param room number[]
---@param taken number[]
---@return boolean
local function fits(size, room, taken)
  for d = 1, #size do
    if size[d] > 0 and size[d] > room[d] - taken[d] then
      return false
    end
  end
  return true
end

--- Whether the constraints let an item into a bin, whatever the room.
---@param item roost.reserve.Item
---@param bin roost.reserve.Bin
---@param rescued table<roost.reserve.Item, roost.reserve.Bin>
---@return boolean
local function may_enter(item, bin, rescued)
  for _, other in ipairs(item.apart) do
    if other ~= item and (rescued[other] or other.bin) == bin then
      return false
    end
  end
  return item.unit.open:has(bin.node)
end

---@param a roost.reserve.Item
---@param b roost.reserve.Item
---@return boolean
local function is_larger(a, b)
  if a.share ~= b.share then
    return a.share > b.share
  end
  return a.unit.resources[1].id < b.unit.resources[1].id
end

--- What must find another node if a bin is lost, largest first: its items, and those that are homeless already. One
--- that no other node would take even if that were empty is left out, since no reserve could help it.
---@param fleet roost.reserve.Fleet
---@param lost roost.reserve.Bin
---@return roost.reserve.Item[]
local function refugees_of(fleet, lost)
  local items = table.move(lost.items, 1, #lost.items, 1, {})
  if lost ~= fleet.homeless then
    table.move(fleet.homeless.items, 1, #fleet.homeless.items, #items + 1, items)
  end
  local refugees = {}
  for _, item in ipairs(items) do
    for _, bin in ipairs(fleet.bins) do
      if bin ~= lost and fits(item.size, bin.capacity, fleet.nothing) and may_enter(item, bin, {}) then
        table.insert(refugees, item)
        break
      end
    end
  end
  table.sort(refugees, is_larger)
  return refugees
end

---@param amounts number[]
---@param more number[]
---@return number[]
local function sum(amounts, more)
  local total = {}
  for d, amount in ipairs(amounts) do
    total[d] = amount + more[d]
  end
  return total
end

--- Gives each refugee the first bin that takes it. If that misses more than may be, it goes back to try other ways.
---@param fleet roost.reserve.Fleet
---@param lost roost.reserve.Bin
---@return roost.reserve.Rescue
local function rescue_from(fleet, lost)
  local items = refugees_of(fleet, lost)
  local best = { missed = math.huge, taken = {} }
  local taken, rescued = {}, {}
  local steps = #items + MOST_RETRIES

  local function is_worth_going_on(missed)
    return missed < best.missed and best.missed > lost.tolerated and steps >= 0
  end

  local function search(position, missed)
    local item = items[position]
    if not item then
      best = { missed = missed, taken = {} }
      for bin, amounts in pairs(taken) do
        best.taken[bin] = amounts
      end
      return
    end
    steps = steps - 1
    fleet.effort = fleet.effort + #fleet.bins
    for _, bin in ipairs(fleet.bins) do
      local before = taken[bin] or fleet.nothing
      if bin ~= lost and fits(item.size, bin.room, before) and may_enter(item, bin, rescued) then
        rescued[item] = bin
        taken[bin] = sum(before, item.size)
        search(position + 1, missed)
        rescued[item] = nil
        taken[bin] = before
        if not is_worth_going_on(missed) then
          return
        end
      end
    end
    if is_worth_going_on(missed + 1) then
      search(position + 1, missed + 1)
    end
  end

  search(1, 0)
  return best
end

--- Whether there are so many places for even the largest unit that no one choice can matter.
---@param plan roost.Plan
---@param fleet roost.reserve.Fleet
---@return boolean
local function is_roomy(plan, fleet)
  local all_places, most_places, most_items = 0, 0, 0
  for _, bin in ipairs(fleet.bins) do
    local places = plan.usable:has(bin.node) and fleet.count or 0
    for d, amount in ipairs(fleet.largest) do
      if amount > 0 then
        places = math.min(places, math.max(bin.room[d] // amount, 0))
      end
    end
    all_places = all_places + places
    most_places = math.max(most_places, places)
    most_items = math.max(most_items, #bin.items)
  end
  return all_places - (fleet.most_closed + 1) * most_places >= most_items + #fleet.homeless.items + 2
end

--- Whether the loss of a bin would miss more than it may, with an item moved to a target.
---@param fleet roost.reserve.Fleet
---@param lost roost.reserve.Bin
---@param item roost.reserve.Item
---@param target roost.reserve.Bin
---@return boolean
local function spoils(fleet, lost, item, target)
  local known = fleet.rescues[lost] or rescue_from(fleet, lost)
  fleet.rescues[lost] = known
  if item.bin == target then
    return known.missed > lost.tolerated
  end
  local is_aside = lost ~= target and item.bin ~= fleet.homeless
  if
    is_aside
    and known.missed <= lost.tolerated
    and fits(item.size, target.room, known.taken[target] or fleet.nothing)
  then
    return false -- the same rescue still works
  elseif item.home and fleet.effort > MOST_EFFORT then
    return true -- it can stay where it is, and that is safe
  end
  local old = item.bin
  put(item, target)
  local missed = rescue_from(fleet, lost).missed
  put(item, old)
  return missed > lost.tolerated
end

--- The first node whose loss would miss more than it may, with an item moved to a target.
---@param fleet roost.reserve.Fleet
---@param item roost.reserve.Item
---@param target roost.reserve.Bin
---@return roost.Node?
local function first_spoilt(fleet, item, target)
  for _, lost in ipairs(fleet.bins) do
    if spoils(fleet, lost, item, target) then
      return lost.node
    end
  end
end

--- The kinds of capacity that some node offers, sorted, and how much of each there is in all.
---@param plan roost.Plan
---@return string[], table<string, number>
local function capacities_of(plan)
  local names, totals = {}, {}
  for _, node in ipairs(plan.nodes) do
    for name, amount in pairs(node.capacity) do
      if not totals[name] then
        table.insert(names, name)
      end
      totals[name] = (totals[name] or 0.0) + amount
    end
  end
  table.sort(names)
  return names, totals
end

---@param amounts roost.Amounts
---@param names string[]
---@return integer[]
local function as_list(amounts, names)
  local size = {}
  for d, name in ipairs(names) do
    size[d] = amounts[name] or 0
  end
  return size
end

---@param unit roost.Unit
---@return boolean
local function has_run(unit)
  return unit.current ~= nil or unit.is_lost == true
end

--- Counts a unit where it runs. If it cannot stay there, it is homeless.
---@param fleet roost.reserve.Fleet
---@param item roost.reserve.Item
local function move_in(fleet, item)
  local unit = item.unit
  if unit.current and (unit.open:has(unit.current) or unit.node == unit.current) then
    item.home = fleet.bin_of[unit.current]
    put(item, item.home)
    fleet.unplaced[item] = true
  elseif has_run(unit) then
    put(item, fleet.homeless)
  end
end

--- An instance that is in no unit, since its clone has too few nodes, may yet start in place of one that is refused.
--- It gets an item like that of another instance.
---@param plan roost.Plan
---@param fleet roost.reserve.Fleet
local function add_idle_instances(plan, fleet)
  local models = {}
  for _, primitive in ipairs(plan:primitives()) do
    models[primitive.name] = models[primitive.name] or fleet.item_of[primitive]
  end
  for _, primitive in ipairs(plan:primitives()) do
    local model = models[primitive.name]
    if model and not (fleet.item_of[primitive] or primitive.active[1]) then
      local instance = primitive.parent.kind == "group" and primitive.parent or primitive
      local unit = { resources = plan:primitives(instance), open = model.unit.open }
      local item = { unit = unit, size = model.size, share = model.share }
      item.apart = table.move(model.apart, 1, #model.apart, 1, {})
      for _, other in ipairs(item.apart) do
        table.insert(other.apart, item)
      end
      for _, member in ipairs(unit.resources) do
        fleet.item_of[member] = fleet.item_of[member] or item
      end
    end
  end
end

--- The nodes and the units, as they are before anything is placed.
---@param plan roost.Plan
---@return roost.reserve.Fleet
local function new_fleet(plan)
  local names, totals = capacities_of(plan)
  local units = roost.units(plan)
  local fleet = {
    bins = {},
    bin_of = {},
    homeless = { room = as_list({}, names), items = {}, tolerated = 0 },
    item_of = {},
    count = #units + 2,
    largest = as_list({}, names),
    most_closed = 0,
    nothing = as_list({}, names),
    rescues = {},
    effort = 0,
    unplaced = {},
  }
  for i, node in ipairs(plan.nodes) do
    local capacity = as_list(node.capacity, names)
    fleet.bins[i] =
      { node = node, capacity = capacity, room = as_list(node.capacity, names), items = {}, tolerated = 0 }
    fleet.bin_of[node] = fleet.bins[i]
  end

  for _, unit in ipairs(units) do
    local item = { unit = unit, size = as_list(unit.needs, names), share = 0, apart = {} }
    for d, amount in ipairs(item.size) do
      item.share = item.share + amount / math.max(totals[names[d]], 1)
      fleet.largest[d] = math.max(fleet.largest[d], amount)
    end
    if item.share > 0 and unit.open:count() > 1 then
      fleet.most_closed = math.max(fleet.most_closed, (plan.usable - unit.open):count() + #unit.apart)
    end
    for _, primitive in ipairs(unit.resources) do
      fleet.item_of[primitive] = item
    end
    move_in(fleet, item)
  end
  for _, unit in ipairs(units) do
    for i, other in ipairs(unit.apart) do
      fleet.item_of[unit.resources[1]].apart[i] = fleet.item_of[other.resources[1]]
    end
  end
  add_idle_instances(plan, fleet)

  fleet.homeless.tolerated = rescue_from(fleet, fleet.homeless).missed
  for _, bin in ipairs(fleet.bins) do
    bin.tolerated = rescue_from(fleet, bin).missed
  end
  fleet.effort = 0
  return fleet
end

---@param lost roost.Node
---@return string
local function no_room_after(lost)
  return ("no room was found for the loss of %s after that"):format(lost.name)
end

---@return roost.Policy
return function()
  local policy = { name = "reserve" }
  local fleet ---@type roost.reserve.Fleet

  --- Whether it can matter where an item goes.
  ---@param plan roost.Plan
  ---@param item roost.reserve.Item?
  ---@return boolean
  local function matters(plan, item)
    if fleet.is_roomy == nil then
      fleet.is_roomy = is_roomy(plan, fleet)
    end
    return item ~= nil and not fleet.is_roomy
  end

  function policy.prepare(plan)
    fleet = new_fleet(plan)
    for _, bin in ipairs(fleet.bins) do
      if bin.tolerated > 0 and not fleet.homeless.items[1] then
        plan:warn(
          ("reserve: as things run now, there is no room for the loss of %s"):format(bin.node.name),
          { kind = "no-reserve", id = bin.node.name }
        )
      end
    end
  end

  function policy.filter(plan, resource, scores, role)
    local item = fleet.item_of[resource]
    if role == "Started" and matters(plan, item) and not has_run(item.unit) then
      for _, node in ipairs(scores:nodes():nodes()) do
        local target = fleet.bin_of[node]
        local lost = first_spoilt(fleet, item, target)
        if lost then
          scores:add(node, -roost.INFINITY, no_room_after(lost))
        elseif spoils(fleet, fleet.homeless, item, target) then
          scores:add(node, -roost.INFINITY, NEEDED_NOW)
        end
      end
    end
  end

  function policy.score(plan, resource, scores, role)
    local item = fleet.item_of[resource]
    if role == "Started" and matters(plan, item) and has_run(item.unit) then
      for _, node in ipairs(scores:nodes():nodes()) do
        local target = fleet.bin_of[node]
        local lost = target ~= item.home and first_spoilt(fleet, item, target)
        if lost then
          scores:add(node, -PENALTY, no_room_after(lost))
        end
        if item.bin == fleet.homeless and not fits(item.size, target.room, fleet.nothing) then
          scores:add(node, -RECOVERY_PENALTY, "what runs there needs the room")
        elseif target ~= item.home and spoils(fleet, fleet.homeless, item, target) then
          scores:add(node, -RECOVERY_PENALTY, NEEDED_NOW)
        end
      end
    end
  end

  function policy.placed(_, resource, node)
    local item = fleet.item_of[resource]
    if fleet.unplaced[item] then
      fleet.unplaced[item] = nil
      if not next(fleet.unplaced) then
        fleet.effort = 0 -- what follows are the moves of a policy that rearranges
      end
    end
    if item and item.bin ~= fleet.bin_of[node] then
      put(item, fleet.bin_of[node])
      fleet.rescues = {}
      fleet.is_roomy = nil
    end
  end

  return policy
end
