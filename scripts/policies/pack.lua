--- Runs everything that fits. Each unit that would be stopped for lack of room is forced onto a node, and units are
--- moved and swapped until no node is overfull. An overflow weighs more the longer it lasts, which breaks deadlocks.
local roost = require("roost")

local MOVE_COST = 0.05 -- of a node's capacity: running units are left alone where others will do

--- Amounts are lists by dimension, in which the search is quicker.
---@class roost.pack.Bin
---@field node roost.Node
---@field capacity integer[]
---@field room integer[]
---@field weight number[]
---@field items roost.pack.Item[]

---@class roost.pack.Item
---@field unit roost.Unit
---@field size integer[]
---@field whole integer[]  its size with all its parts
---@field bins roost.pack.Bin[]
---@field allowed table<roost.pack.Bin, true>
---@field apart roost.pack.Item[]
---@field bin? roost.pack.Bin
---@field home? roost.pack.Bin

---@param item roost.pack.Item
---@param bin roost.pack.Bin?
---@param size? integer[]
local function put(item, bin, size)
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
  item.bin, item.size = bin, size or item.size
  if bin then
    bin.items[#bin.items + 1] = item
    for d, amount in ipairs(item.size) do
      bin.room[d] = bin.room[d] - amount
    end
  end
end

---@param item roost.pack.Item
---@param bin roost.pack.Bin
---@param leaving? roost.pack.Item
---@return boolean
local function may_enter(item, bin, leaving)
  for i = 1, #item.apart do
    local other = item.apart[i]
    if other.bin == bin and other ~= leaving and other ~= item then
      return false
    end
  end
  return item.allowed[bin] or false
end

--- How much a bin's weighted overflow grows if it exchanges one size for another.
---@param bin roost.pack.Bin
---@param entering integer[]
---@param leaving integer[]
---@return number
local function harm(bin, entering, leaving)
  local sum, room, weight = 0, bin.room, bin.weight
  for d = 1, #room do
    local before = room[d]
    local after = before - entering[d] + leaving[d]
    sum = sum + weight[d] * ((after < 0 and -after or 0) - (before < 0 and -before or 0))
  end
  return sum
end

---@param item roost.pack.Item
---@param bin roost.pack.Bin
---@return number
local function upset(item, bin)
  return item.bin == item.home and MOVE_COST or bin == item.home and -MOVE_COST or 0
end

--- Makes the move or swap that best relieves an overfull bin, if any does. Returns how many it has looked at.
---@param bin roost.pack.Bin
---@param nothing integer[]
---@return integer steps
---@return boolean relieved
local function relieve(bin, nothing)
  local steps, least, best, target, partner = 1, -1e-9, nil, nil, nil
  for _, item in ipairs(bin.items) do
    for _, other in ipairs(item.bins) do
      for i = 0, other ~= bin and #other.items or -1 do
        local swapped = other.items[i] -- none at 0, which is a plain move
        local size = swapped and swapped.size or nothing
        local change = harm(bin, size, item.size)
        if change < 0 then
          change = change + harm(other, item.size, size) + upset(item, other) + (swapped and upset(swapped, bin) or 0)
          if change < least and may_enter(item, other, swapped) and (not swapped or may_enter(swapped, bin, item)) then
            least, best, target, partner = change, item, other, swapped
          end
        end
      end
      steps = steps + #other.items + 1
    end
  end
  if best then
    put(best, target)
    if partner then
      put(partner, bin)
    end
  end
  return steps, best ~= nil
end

---@class roost.pack.Search
---@field bins roost.pack.Bin[]  those that some item can use
---@field items roost.pack.Item[]
---@field scales number[]  the first weight of each dimension
---@field nothing integer[]

--- Gives the steps that were left when no bin was overfull any more, or nothing if they ran out.
---@param search roost.pack.Search
---@param steps integer
---@return integer?
local function repair(search, steps)
  repeat
    local before = steps
    for _, bin in ipairs(search.bins) do
      for d, room in ipairs(bin.room) do
        if room < 0 and steps <= 0 then
          return nil
        elseif room < 0 then
          local taken, relieved = relieve(bin, search.nothing)
          steps, bin.weight[d] = steps - taken, bin.weight[d] + (relieved and 0 or search.scales[d])
        end
      end
    end
  until steps == before
  return steps
end

--- The nodes and the units, as they would be without this policy.
---@param plan roost.Plan
---@return roost.pack.Search
local function new_search(plan)
  local names, bins, items, of, scales = {}, {}, {}, {}, {}
  for name in pairs(plan.nodes[1] and plan.capacity:left(plan.nodes[1]) or {}) do
    names[#names + 1] = name
  end
  table.sort(names)
  local function listed(amounts)
    local size = {}
    for d, name in ipairs(names) do
      size[d] = amounts[name] or 0
    end
    return size
  end
  for i, unit in ipairs(roost.units(plan)) do
    local item = { unit = unit, whole = listed(unit.needs), bins = {}, allowed = {} }
    for j, node in ipairs(unit.nodes:nodes()) do
      if not of[node] then
        of[node] = { node = node, room = listed(node.capacity), capacity = listed(node.capacity), items = {} }
        bins[#bins + 1] = of[node]
      end
      item.bins[j], item.allowed[of[node]] = of[node], true
    end
    items[i], of[unit], item.apart = item, item, {}
    put(item, of[unit.node], listed(unit.given))
  end
  for _, item in ipairs(items) do
    item.home = of[item.unit.current]
    for i, unit in ipairs(item.unit.apart) do
      item.apart[i] = of[unit]
    end
  end
  for _, bin in ipairs(bins) do
    for d, room in ipairs(bin.room) do
      bin.room[d] = math.max(room, 0) -- what is not managed may overfill a node
      scales[d] = math.min(scales[d] or 1, 1 / math.max(bin.capacity[d], 1))
    end
  end
  return { bins = bins, items = items, scales = scales, nothing = listed({}) }
end

--- Whether no search is needed: the item is too big for each of its nodes, or for the room on all nodes together.
---@param search roost.pack.Search
---@param item roost.pack.Item
---@return boolean
local function is_hopeless(search, item)
  for d, amount in ipairs(item.whole) do
    local room, largest = item.size[d], 0
    for _, bin in ipairs(search.bins) do
      room, largest = room + bin.room[d], math.max(largest, item.allowed[bin] and bin.capacity[d] or 0)
    end
    if amount > math.min(room, largest) then
      return true
    end
  end
  return not item.bins[1]
end

--- Adds an item whole, or leaves all as it was. Gives the steps that are left, or nothing if it failed.
---@param search roost.pack.Search
---@param item roost.pack.Item
---@param steps integer
---@return integer?
local function admit(search, item, steps)
  local before, size, least, best = {}, item.size, math.huge, nil
  for _, other in ipairs(search.items) do
    before[other] = other.bin
  end
  for _, bin in ipairs(search.bins) do
    bin.weight = { table.unpack(search.scales) }
  end
  put(item, nil)
  for _, bin in ipairs(item.bins) do
    local cost = harm(bin, item.whole, search.nothing) - (bin == item.home and MOVE_COST or 0)
    if cost < least and may_enter(item, bin) then
      least, best = cost, bin
    end
  end
  put(item, best, item.whole)
  local left = best and repair(search, steps)
  for _, other in ipairs(left and {} or search.items) do
    put(other, before[other], other == item and size or nil)
  end
  return left
end

--- Tries each item that is not running whole.
---@param search roost.pack.Search
---@param steps integer
---@return boolean gained
---@return string[] missed
local function admit_all(search, steps)
  local waiting, gained, missed = {}, false, {}
  for _, item in ipairs(search.items) do
    waiting[#waiting + 1] = item.unit.stopped[1] and item or nil
  end
  for i, item in ipairs(waiting) do
    if not is_hopeless(search, item) then
      local share = steps // math.min(#waiting - i + 1, 3) -- one that cannot fit must not use up all
      local unused = admit(search, item, share)
      steps, gained = math.max(steps - share + (unused or 0), 0), gained or unused ~= nil
      missed[#missed + 1] = not unused and item.unit.stopped[1].id or nil
    end
  end
  return gained, missed
end

---@param steps? integer  the most moves and swaps to look at
---@return roost.Policy
return function(steps)
  steps = steps == nil and 3000000 or steps
  if math.type(steps) ~= "integer" or steps < 0 then
    error("steps must be a whole number, 0 or more", 0)
  end
  local policy, targets = { name = "pack" }, {}

  function policy.prepare(plan)
    local search, first, partial = new_search(plan), {}, {}
    local gained, missed = admit_all(search, steps --[[@as integer]])
    if missed[1] then
      local others = missed[2] and (" and %d more"):format(#missed - 1) or ""
      plan:warn(("pack gave up its search (steps=%d): there may yet be room for %s%s"):format(steps, missed[1], others))
    end
    targets = {}
    for _, item in ipairs(gained and search.items or {}) do
      local home = item.bin and item.bin ~= item.home and item.allowed[item.home] and item.home
      if home and may_enter(item, home) and harm(home, item.size, search.nothing) == 0 then
        put(item, home)
      end
      for _, resource in ipairs(item.bin and item.unit.resources or {}) do
        targets[resource] = item.bin.node
        table.insert((item.size == item.whole or not item.unit.stopped[1]) and first or partial, resource)
      end
    end
    table.move(partial, 1, #partial, #first + 1, first) -- what is left out must not take the others' room
    local stranded = roost.stranded(plan, first, targets)
    if stranded then
      targets = {}
      return plan:warn(("pack changes nothing, since the arrangement that it found would stop %s"):format(stranded.id))
    end
    return first
  end

  function policy.score(_, resource, scores)
    if targets[resource] then
      scores:add(targets[resource], roost.INFINITY, "this leaves room for the others")
    end
  end

  return policy
end
