--- Evens out the load with few moves. Everything stays where it runs; then, again and again, one of the busiest nodes
--- gives up the unit that helps most.
---
--- The unevenness is the standard deviation of how full the nodes are, added up over the capacities. A node counts by
--- its size. Every move lowers it, so no later plan takes a move back.
local roost = require("roost")

local sqrt = math.sqrt

local LEAST_GAIN = 1e-7 -- a smaller one may be a rounding error
local SHELVES_PER_DOUBLING = 8
local SOURCES = 8 -- how many of the busiest nodes compete for each move
local TARGETS = 20 -- and how many of the lightest, once some move has been found

--- A node. Amounts are lists, with one number for each measure of load.
---@class roost.steady.Bin
---@field node roost.Node
---@field used number[]
---@field capacity number[]
---@field divisors number[]  the capacity, but at least 1
---@field load number  its fullest capacity, as a fraction
---@field shelves roost.steady.Item[][]  what it may give up, in lists of about one size
---@field shelf_for table<integer, roost.steady.Item[]>

--- A unit.
---@class roost.steady.Item
---@field unit roost.Unit
---@field size number[]
---@field nodes? roost.Set  where it may still go, once that has been asked

---@class roost.steady.Layout
---@field plan roost.Plan
---@field draft roost.PolicyDraft
---@field bins roost.steady.Bin[]  the lightest first
---@field totals number[]  the capacity of all nodes
---@field variances number[]  of how full they are
---@field deviations number[]  the roots of those
---@field is_counting boolean  there are no capacities, so the load is the number of primitives
---@field tolerance number

---@class roost.steady.Move
---@field gain number
---@field source roost.steady.Bin
---@field shelf roost.steady.Item[]
---@field position integer  of the item on that shelf
---@field target roost.steady.Bin

--- The capacities that some node offers and some unit takes, sorted.
---@param plan roost.Plan
---@param units roost.Unit[]
---@return string[]
local function measures_of(plan, units)
  local offered, names = {}, {}
  for _, node in ipairs(plan.nodes) do
    for name in pairs(node.capacity) do
      offered[name] = true
    end
  end
  for _, unit in ipairs(units) do
    for name in pairs(unit.given) do
      if offered[name] then
        names[#names + 1] = name
        offered[name] = nil -- to list it once
      end
    end
  end
  table.sort(names)
  return names
end

---@param amounts roost.Amounts
---@param measures string[]
---@param count integer  stands in if there are no measures
---@return number[]
local function as_list(amounts, measures, count)
  local size = { count }
  for d, name in ipairs(measures) do
    size[d] = (amounts[name] or 0) + 0.0
  end
  return size
end

--- Counts a size as coming to a bin (1) or leaving it (-1).
---@param bin roost.steady.Bin
---@param size number[]
---@param sign integer
local function charge(bin, size, sign)
  bin.load = 0
  for d = 1, #size do
    bin.used[d] = bin.used[d] + sign * size[d]
    bin.load = math.max(bin.load, bin.used[d] / bin.divisors[d])
  end
end

--- Units of about one size share a shelf, so that a move need look at only one of them.
---@param bin roost.steady.Bin
---@param item roost.steady.Item
local function shelve(bin, item)
  local key = 0
  for _, amount in ipairs(item.size) do
    key = key * 1021 + math.floor(math.log(math.abs(amount) + 1, 2) * SHELVES_PER_DOUBLING)
  end
  if not bin.shelf_for[key] then
    bin.shelf_for[key] = {}
    table.insert(bin.shelves, bin.shelf_for[key])
  end
  table.insert(bin.shelf_for[key], item)
end

--- Works out the variances afresh.
---@param layout roost.steady.Layout
local function survey(layout)
  for d, total in ipairs(layout.totals) do
    local used, squares = 0, 0
    for _, bin in ipairs(layout.bins) do
      used = used + bin.used[d]
      squares = squares + bin.used[d] ^ 2 / bin.divisors[d]
    end
    layout.variances[d] = math.max(squares / total - (used / total) ^ 2, 0)
    layout.deviations[d] = sqrt(layout.variances[d])
  end
end

--- How much the unevenness falls if a size goes from one bin to another. Nothing if there is no room for it.
---@param layout roost.steady.Layout
---@param size number[]
---@param source roost.steady.Bin
---@param target roost.steady.Bin
---@return number
local function gain_of(layout, size, source, target)
  local gain = 0
  for d = 1, #size do
    local amount, used, capacity = size[d], target.used[d], target.capacity[d]
    if amount > 0 then
      if used + amount > capacity and not layout.is_counting then
        return 0
      end
      local relief = (2 * source.used[d] - amount) / source.divisors[d]
      local variance = layout.variances[d] - amount * (relief - (2 * used + amount) / capacity) / layout.totals[d]
      gain = gain + layout.deviations[d] - (variance > 0 and sqrt(variance) or 0)
    end
  end
  return gain
end

---@param layout roost.steady.Layout
---@param item roost.steady.Item
---@param node roost.Node
---@return boolean
local function may_enter(layout, item, node)
  item.nodes = item.nodes or layout.draft:choices(item.unit)
  for _, other in ipairs(item.unit.apart) do
    if other.node == node then
      return false
    end
  end
  return item.nodes:has(node)
end

--- The best move of the last item on a shelf that has one, if it is better than `best`.
---@param layout roost.steady.Layout
---@param source roost.steady.Bin
---@param shelf roost.steady.Item[]
---@param best roost.steady.Move?
---@return roost.steady.Move?
local function best_from_shelf(layout, source, shelf, best)
  local light = layout.tolerance > 0 and source.load * (1 - layout.tolerance) or math.huge
  for position = #shelf, 1, -1 do
    local item, is_barred = shelf[position], false
    for rank, target in ipairs(layout.bins) do
      if target.load >= light or best and rank > TARGETS then
        break
      end
      local gain = target ~= source and gain_of(layout, item.size, source, target) or 0
      if gain > (best and best.gain or LEAST_GAIN) then
        if may_enter(layout, item, target.node) then
          best = { gain = gain, source = source, shelf = shelf, position = position, target = target }
        else
          is_barred = true
        end
      end
    end
    if not is_barred or best and best.shelf == shelf then
      break -- the others are of its size, and would do no better
    elseif item.nodes:count() < 2 then
      table.remove(shelf, position)
    end
  end
  return best
end

---@param a roost.steady.Bin
---@param b roost.steady.Bin
---@return boolean
local function is_busier(a, b)
  if a.load ~= b.load then
    return a.load > b.load
  end
  return a.node.name < b.node.name
end

---@param a roost.steady.Bin
---@param b roost.steady.Bin
---@return boolean
local function is_lighter(a, b)
  if a.load ~= b.load then
    return a.load < b.load
  end
  return a.node.name < b.node.name
end

--- The best move from the busiest bins that have one. A bin that has none is left out of `sources` from now on.
---@param layout roost.steady.Layout
---@param sources roost.steady.Bin[]
---@return roost.steady.Move?
local function best_move(layout, sources)
  survey(layout)
  table.sort(layout.bins, is_lighter)
  table.sort(sources, is_busier)
  local best
  local rank = 1
  while rank <= SOURCES and sources[rank] do
    local own
    for _, shelf in ipairs(sources[rank].shelves) do
      own = best_from_shelf(layout, sources[rank], shelf, own)
    end
    if not own then
      table.remove(sources, rank)
    else
      rank = rank + 1
      if not best or own.gain > best.gain then
        best = own
      end
    end
  end
  return best
end

--- Makes a move, unless another policy objects.
---@param layout roost.steady.Layout
---@param move roost.steady.Move
---@return boolean made
local function make(layout, move)
  local item, node = move.shelf[move.position], move.target.node
  local refused = layout.draft:move({ { unit = item.unit, node = node } })
  if refused then
    item.nodes = (item.nodes & layout.draft:choices(item.unit)) - layout.plan.space:set({ node })
  else
    charge(move.source, item.size, -1)
    charge(move.target, item.size, 1)
    item.nodes = nil
    table.remove(move.shelf, move.position)
  end
  return not refused
end

--- Moves some of the items, until no move helps or `most` have been made.
---@param layout roost.steady.Layout
---@param items roost.steady.Item[]
---@param most number
local function balance(layout, items, most)
  if most == 0 or not items[1] then
    return
  end
  local bin_of = {}
  for _, bin in ipairs(layout.bins) do
    bin_of[bin.node] = bin
    bin.shelves = {}
    bin.shelf_for = {}
  end
  for _, item in ipairs(items) do
    shelve(bin_of[item.unit.node], item)
  end

  local made = 0
  repeat
    local made_before = made
    local sources = table.move(layout.bins, 1, #layout.bins, 1, {})
    while made < most and sources[1] do
      local move = best_move(layout, sources)
      if move and make(layout, move) then
        made = made + 1
      end
    end
  until made == made_before
end

--- The items that have been moved, and could as well go elsewhere: nothing waits for the room that they leave.
---@param items roost.steady.Item[]
---@return roost.steady.Item[]
local function free_to_go_on(items)
  local moved, has_received = {}, {}
  for _, item in ipairs(items) do
    if item.unit.node ~= item.unit.current then
      table.insert(moved, item)
      has_received[item.unit.node] = true
    end
  end
  local free = {}
  for _, item in ipairs(moved) do
    if not has_received[item.unit.current] then
      table.insert(free, item)
    end
  end
  return free
end

--- Evens out a draft.
---@param plan roost.Plan
---@param draft roost.PolicyDraft
---@param tolerance number
---@param moves number  how many units may leave the nodes where they run
local function even_out(plan, draft, tolerance, moves)
  local measures = measures_of(plan, draft.units)
  local bins, bin_of, totals = {}, {}, {}
  for i, node in ipairs(plan.nodes) do
    bins[i] = {
      node = node,
      used = as_list({}, measures, 0),
      capacity = as_list(node.capacity, measures, 1),
      divisors = {},
      load = 0,
    }
    bin_of[node] = bins[i]
    for d, amount in ipairs(bins[i].capacity) do
      bins[i].divisors[d] = math.max(amount, 1)
      totals[d] = (totals[d] or 0) + bins[i].divisors[d]
    end
  end

  local arriving, settled = {}, {}
  for _, unit in ipairs(draft.units) do
    local bin = bin_of[unit.node]
    if bin then
      local size = as_list(unit.given, measures, #unit.resources - #unit.stopped)
      charge(bin, size, 1)
      if unit.node == unit.current then
        table.insert(settled, { unit = unit, size = size })
      else
        table.insert(arriving, { unit = unit, size = size })
      end
    end
  end

  local layout = {
    plan = plan,
    draft = draft,
    bins = bins,
    totals = totals,
    variances = {},
    deviations = {},
    is_counting = not measures[1],
    tolerance = 0,
  }
  balance(layout, arriving, math.huge) -- they start or move anyway, so this disturbs nothing
  layout.tolerance = tolerance
  balance(layout, settled, moves)
  layout.tolerance = 0
  balance(layout, free_to_go_on(settled), math.huge)
end

---@param moves? integer  the most running units to move for the sake of balance
---@param tolerance? number  a node that is less than this many percent lighter is not worth a move
---@return roost.Policy
return function(moves, tolerance)
  tolerance = tolerance or 10
  if moves ~= nil and (math.type(moves) ~= "integer" or moves < 0) then
    error("moves must be a whole number, 0 or more", 0)
  elseif not math.type(tolerance) or tolerance < 0 or tolerance > 100 then
    error("tolerance must be a number from 0 to 100", 0)
  end
  local policy = { name = "steady", narrow = true }
  local draft ---@type roost.PolicyDraft?

  function policy.prepare(plan)
    draft = roost.draft(plan)
    if not draft then
      return nil
    end
    even_out(plan, draft, tolerance / 100, moves or math.huge)
    local order, stranded = draft:adopt()
    if stranded then
      plan:warn(
        ("steady changes nothing, since an even load would stop %s"):format(stranded),
        { kind = "would-stop", id = stranded }
      )
    end
    return order
  end

  -- All that move give up their room at once, so that one can take another's.
  function policy.filter(_, resource, scores)
    local node, home = draft and draft.targets[resource], resource.active[1]
    if node and home and home ~= node then
      scores:add(home, -roost.INFINITY, "this evens out the load")
    end
  end

  function policy.score(_, resource, scores)
    local node = draft and draft.targets[resource]
    if node then
      scores:add(node, roost.INFINITY, node == resource.active[1] and "it need not move" or "this evens out the load")
    end
  end

  return policy
end
