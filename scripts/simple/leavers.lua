--- Of equals that must leave their nodes, the hardest to fit goes first, so that an easy one does not take its room.
local INFINITY = require("roost").INFINITY
local lots = require("roost.simple.lots")

local leavers = {}

--- What one choice of a node must find room for.
---@param top roost.Resource
---@return roost.Amounts
local function needs_of(top)
  return top.kind == "clone" and top.children[1].needs or top.needs
end

--- How many nodes have the room for what a resource must move, and do not ban it. Endless if nothing must move.
---@param plan roost.Plan
---@param top roost.Resource
---@return number
local function count_choices(plan, top)
  local open
  for _, primitive in ipairs((lots.of(plan, top))) do
    if primitive.active[1] and not primitive.node then
      open = open or plan.usable & plan.capacity:fitting(needs_of(top))
      if primitive.first_row == nil then -- a turn leaves more than bans in a row
        open = open & primitive.row:nodes(1 - INFINITY)
      end
    end
  end
  return open and open:count() or math.huge
end

--- The fewest choices go first, and then the largest share of what they all need of some capacity.
---@param plan roost.Plan
---@param equals roost.Resource[]
local function sort_equals(plan, equals)
  local totals, choices, shares = {}, {}, {}
  for _, top in ipairs(equals) do
    for name, amount in pairs(needs_of(top)) do
      totals[name] = (totals[name] or 0.0) + amount
    end
  end
  for _, top in ipairs(equals) do
    choices[top] = count_choices(plan, top)
    shares[top] = 0
    for name, amount in pairs(needs_of(top)) do
      shares[top] = math.max(shares[top], amount / math.max(totals[name], 1))
    end
  end
  table.sort(equals, function(a, b)
    if choices[a] ~= choices[b] then
      return choices[a] < choices[b]
    elseif shares[a] ~= shares[b] then
      return shares[a] > shares[b]
    end
    return a.position < b.position
  end)
end

---@param plan roost.Plan
---@param queue roost.Resource[]  what waits, by priority, and of equals first what runs
function leavers.sort(plan, queue)
  local first = 1
  while queue[first] do
    local last = first
    while queue[last + 1] and queue[last + 1].active[1] and queue[last + 1].priority == queue[first].priority do
      last = last + 1
    end
    if last > first then
      local equals = table.move(queue, first, last, 1, {})
      sort_equals(plan, equals)
      table.move(equals, 1, #equals, first, queue)
    end
    first = last + 1
  end
end

return leavers
