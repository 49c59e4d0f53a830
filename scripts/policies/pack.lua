--- Runs everything that fits. Each unit that would be stopped for lack of room is forced onto a node, and units are
--- moved and swapped until no node is overfull. An overflow weighs more the longer it lasts, which breaks deadlocks.
local roost = require("roost")

local DEFAULT_STEPS = 3000000
local STEPS_PER_CHOICE = 10000 -- for each unit on each node, so that a tiny cluster is not searched for a second
local MOST_REFUSALS = 20 -- of the arrangements that are found for one unit
local MOVE_COST = 0.05 -- of a node's capacity: running units are left alone where others will do

--- A node. Amounts are lists with one number for each kind of capacity, because lists are quicker to search with.
---@class roost.pack.Bin
---@field node roost.Node
---@field capacity integer[]
---@field room integer[]  below 0 where it is overfull
---@field weight number[]  how much an overflow counts
---@field items roost.pack.Item[]

--- A unit.
---@class roost.pack.Item
---@field unit roost.Unit
---@field size integer[]  what it takes in its bin
---@field whole integer[]  what it takes if all its primitives run
---@field bins roost.pack.Bin[]  where it may go
---@field allowed table<roost.pack.Bin, true>  the same, as a set
---@field apart roost.pack.Item[]
---@field bin? roost.pack.Bin  where the search has put it
---@field home? roost.pack.Bin  where it runs now

---@class roost.pack.Search
---@field draft roost.PolicyDraft
---@field bins roost.pack.Bin[]  those that some item can use
---@field items roost.pack.Item[]
---@field scales number[]  the weights that each bin starts with
---@field nothing integer[]  a size of 0

--- Moves an item to a bin, or to none. With a size, it has that size from now on.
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
  item.bin = bin
  item.size = size or item.size
  if bin then
    bin.items[#bin.items + 1] = item
    for d, amount in ipairs(item.size) do
      bin.room[d] = bin.room[d] - amount
    end
  end
end

--- Whether the constraints let an item into a bin, whatever the room.
---@param item roost.pack.Item
---@param bin roost.pack.Bin
---@param leaving? roost.pack.Item  one that leaves the bin at the same time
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
local function added_overflow(bin, entering, leaving)
  local room, weight = bin.room, bin.weight
  local sum = 0
  for d = 1, #room do
    local before = room[d]
    local after = before - entering[d] + leaving[d]
    local overflow_before = before < 0 and -before or 0
    local overflow_after = after < 0 and -after or 0
    sum = sum + weight[d] * (overflow_after - overflow_before)
  end
  return sum
end

--- It costs to take an item from where it runs, and pays to bring it back.
---@param item roost.pack.Item
---@param target roost.pack.Bin
---@return number
local function cost_of_move(item, target)
  if item.bin == item.home then
    return MOVE_COST
  elseif target == item.home then
    return -MOVE_COST
  end
  return 0
end

--- Makes the move or swap that best relieves an overfull bin, if any does.
---@param bin roost.pack.Bin
---@param nothing integer[]
---@return integer steps  how many moves and swaps it has looked at
---@return boolean relieved
local function relieve(bin, nothing)
  local steps = 1
  local least = -1e-9 -- a smaller gain may be a rounding error
  local best, target, partner
  for _, item in ipairs(bin.items) do
    for _, other in ipairs(item.bins) do
      if other ~= bin then
        for i = 0, #other.items do
          local swapped = other.items[i] -- none at 0, which is a plain move
          local size = swapped and swapped.size or nothing
          local cost = added_overflow(bin, size, item.size)
          if cost < 0 then
            cost = cost + added_overflow(other, item.size, size) + cost_of_move(item, other)
            if swapped then
              cost = cost + cost_of_move(swapped, bin)
            end
            if cost < least and may_enter(item, other, swapped) and (not swapped or may_enter(swapped, bin, item)) then
              least = cost
              best, target, partner = item, other, swapped
            end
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

--- Relieves bins until none is overfull. Gives the steps that are left, or nothing if they ran out first.
---@param search roost.pack.Search
---@param steps integer
---@return integer?
local function repair(search, steps)
  repeat
    local before = steps
    for _, bin in ipairs(search.bins) do
      for d, room in ipairs(bin.room) do
        if room < 0 then
          if steps <= 0 then
            return nil
          end
          local taken, relieved = relieve(bin, search.nothing)
          steps = steps - taken
          if not relieved then
            bin.weight[d] = bin.weight[d] + search.scales[d]
          end
        end
      end
    end
  until steps == before
  return steps
end

--- The names of the kinds of capacity, sorted.
---@param plan roost.Plan
---@return string[]
local function capacity_names(plan)
  local names = {}
  if plan.nodes[1] then
    for name in pairs(plan.capacity:left(plan.nodes[1])) do
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names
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

--- The nodes and the units, as the draft has them.
---@param plan roost.Plan
---@param draft roost.PolicyDraft
---@return roost.pack.Search
local function new_search(plan, draft)
  local names = capacity_names(plan)
  local bins, bin_of = {}, {}
  local items, item_of = {}, {}
  for i, unit in ipairs(draft.units) do
    local item = { unit = unit, whole = as_list(unit.needs, names), bins = {}, allowed = {}, apart = {} }
    for j, node in ipairs(draft:choices(unit):nodes()) do
      local bin = bin_of[node]
      if not bin then
        bin =
          { node = node, room = as_list(node.capacity, names), capacity = as_list(node.capacity, names), items = {} }
        bin_of[node] = bin
        bins[#bins + 1] = bin
      end
      item.bins[j] = bin
      item.allowed[bin] = true
    end
    items[i] = item
    item_of[unit] = item
    put(item, bin_of[unit.node], as_list(unit.given, names))
  end

  for _, item in ipairs(items) do
    item.home = bin_of[item.unit.current]
    for i, unit in ipairs(item.unit.apart) do
      item.apart[i] = item_of[unit]
    end
  end

  local scales = {}
  for _, bin in ipairs(bins) do
    for d, room in ipairs(bin.room) do
      bin.room[d] = math.max(room, 0) -- what is not managed may overfill a node
      scales[d] = math.min(scales[d] or 1, 1 / math.max(bin.capacity[d], 1))
    end
  end
  return { draft = draft, bins = bins, items = items, scales = scales, nothing = as_list({}, names) }
end

--- Whether no search is needed: the item is too big for each of its nodes, or for the room on all nodes together.
---@param search roost.pack.Search
---@param item roost.pack.Item
---@return boolean
local function is_hopeless(search, item)
  for d, amount in ipairs(item.whole) do
    local room = item.size[d]
    local largest = 0
    for _, bin in ipairs(search.bins) do
      room = room + bin.room[d]
      if item.allowed[bin] then
        largest = math.max(largest, bin.capacity[d])
      end
    end
    if amount > math.min(room, largest) then
      return true
    end
  end
  return not item.bins[1]
end

--- The bin that the whole of an item would overfill least.
---@param search roost.pack.Search
---@param item roost.pack.Item
---@return roost.pack.Bin?
local function best_bin(search, item)
  local least, best = math.huge, nil
  for _, bin in ipairs(item.bins) do
    local cost = added_overflow(bin, item.whole, search.nothing)
    if bin == item.home then
      cost = cost - MOVE_COST
    end
    if cost < least and may_enter(item, bin) then
      least, best = cost, bin
    end
  end
  return best
end

--- Undoes the moves that turned out to be needless.
---@param search roost.pack.Search
local function return_home(search)
  for _, item in ipairs(search.items) do
    local home = item.home
    if home and item.bin and item.bin ~= home then
      if may_enter(item, home) and added_overflow(home, item.size, search.nothing) == 0 then
        put(item, home)
      end
    end
  end
end

--- Makes the search's moves in the draft, unless another policy objects to one. That move is not tried again.
---@param search roost.pack.Search
---@param admitted roost.pack.Item
---@return boolean made
local function propose(search, admitted)
  local moves, item_of = {}, {}
  for _, item in ipairs(search.items) do
    item_of[item.unit] = item
    if item ~= admitted and item.bin and item.bin.node ~= item.unit.node then
      moves[#moves + 1] = { unit = item.unit, node = item.bin.node }
    end
  end
  moves[#moves + 1] = { unit = admitted.unit, node = admitted.bin.node, whole = true }
  local refused = search.draft:move(moves)
  if refused then
    local item = item_of[refused.unit]
    item.allowed[item.bin] = nil
  end
  return not refused
end

--- Finds room for the whole of an item and gives the steps that are left, or else leaves all as it was.
---@param search roost.pack.Search
---@param item roost.pack.Item
---@param steps integer?
---@return integer?
local function admit(search, item, steps)
  local old_size = item.size
  local old_bins = {}
  for _, other in ipairs(search.items) do
    old_bins[other] = other.bin
  end

  for _ = 1, MOST_REFUSALS do
    for _, bin in ipairs(search.bins) do
      bin.weight = { table.unpack(search.scales) }
    end
    put(item, nil)
    local bin = best_bin(search, item)
    put(item, bin, item.whole)
    steps = bin and repair(search, steps --[[@as integer]])
    if steps then
      return_home(search)
      if propose(search, item) then
        return steps
      end
    end
    for _, other in ipairs(search.items) do
      put(other, old_bins[other], other == item and old_size or other.size)
    end
    if not steps then
      return nil
    end
  end
end

--- Tries to find room for each item of which some primitive would be stopped.
---@param search roost.pack.Search
---@param steps integer
---@return string[] missed  a resource of each item for which the search failed
local function admit_all(search, steps)
  local waiting = {}
  for _, item in ipairs(search.items) do
    if item.unit.stopped[1] then
      waiting[#waiting + 1] = item
    end
  end

  local missed = {}
  for i, item in ipairs(waiting) do
    if not is_hopeless(search, item) then
      local share = steps // math.min(#waiting - i + 1, 3) -- one that cannot fit must not use up all
      local unused = admit(search, item, share)
      steps = math.max(steps - share + (unused or 0), 0)
      if not unused then
        missed[#missed + 1] = item.unit.stopped[1].id
      end
    end
  end
  return missed
end

---@param draft roost.PolicyDraft
---@return boolean
local function stops_any(draft)
  for _, unit in ipairs(draft.units) do
    if unit.stopped[1] then
      return true
    end
  end
  return false
end

---@param steps? integer  the most moves and swaps to look at
---@return roost.Policy
return function(steps)
  if steps ~= nil and (math.type(steps) ~= "integer" or steps < 0) then
    error("steps must be a whole number, 0 or more", 0)
  end
  local policy = { name = "pack", narrow = true }
  local draft ---@type roost.PolicyDraft?

  function policy.prepare(plan)
    draft = roost.draft(plan)
    if not draft then
      return nil
    end
    local most = steps or math.min(DEFAULT_STEPS, STEPS_PER_CHOICE * #draft.units * #plan.nodes)
    local missed = stops_any(draft) and admit_all(new_search(plan, draft), most) or {}
    if missed[1] then
      local others = missed[2] and (" and %d more"):format(#missed - 1) or ""
      plan:warn(
        ("pack gave up its search (steps=%d): there may yet be room for %s%s"):format(most, missed[1], others),
        { kind = "search-abandoned", id = missed[1] }
      )
    end
    if not draft:runs_more() then
      draft = nil
      return nil
    end

    local order, stranded = draft:adopt()
    if stranded then
      plan:warn(
        ("pack changes nothing, since the arrangement that it found would stop %s"):format(stranded),
        { kind = "would-stop", id = stranded }
      )
    end
    return order
  end

  -- All that move give up their room at once, so that one can take another's.
  function policy.filter(_, resource, scores)
    local node, home = draft and draft.targets[resource], resource.active[1]
    if node and home and home ~= node then
      scores:add(home, -roost.INFINITY, "this leaves room for the others")
    end
  end

  function policy.score(_, resource, scores)
    local node = draft and draft.targets[resource]
    if node then
      scores:add(node, roost.INFINITY, "this leaves room for the others")
    end
  end

  return policy
end
