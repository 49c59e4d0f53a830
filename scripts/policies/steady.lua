--- Evens out the load with few moves. Everything stays where it runs; then, again and again, the busiest node that can
--- be helped gives up the unit that helps most.
local roost = require("roost")

--- Where the units are, and what that leaves of each node.
---@class roost.steady.Layout
---@field at table<roost.Unit, roost.Node>
---@field used table<roost.Node, roost.Amounts>
---@field count table<roost.Node, integer>  of running primitives
---@field measures string[]  the capacities that make up the load; with none, it is the number of primitives
local Layout = {}
Layout.__index = Layout

---@param plan roost.Plan
---@param measures string[]
---@return roost.steady.Layout
local function new_layout(plan, measures)
  local layout = setmetatable({ at = {}, used = {}, count = {}, measures = measures }, Layout)
  for _, node in ipairs(plan.nodes) do
    layout.used[node] = {}
    layout.count[node] = 0
  end
  return layout
end

--- Counts a unit as coming to a node (1) or leaving it (-1).
---@param unit roost.Unit
---@param node roost.Node
---@param sign integer
function Layout:charge(unit, node, sign)
  self.count[node] = self.count[node] + sign * (#unit.resources - #unit.stopped)
  for name, amount in pairs(unit.given) do
    self.used[node][name] = (self.used[node][name] or 0) + sign * amount
  end
end

---@param unit roost.Unit
---@param node roost.Node
function Layout:put(unit, node)
  if self.at[unit] then
    self:charge(unit, self.at[unit], -1)
  end
  self.at[unit] = node
  self:charge(unit, node, 1)
end

--- The fullest of a node's capacities, as a fraction. With a unit, as it would be if that came (1) or left (-1).
---@param node roost.Node
---@param unit? roost.Unit
---@param sign? integer
---@return number
function Layout:load(node, unit, sign)
  if not self.measures[1] then
    local change = unit and sign * (#unit.resources - #unit.stopped) or 0
    return self.count[node] + change
  end
  local load = 0
  for _, name in ipairs(self.measures) do
    local used = self.used[node][name] or 0
    if unit then
      used = used + sign * (unit.given[name] or 0)
    end
    load = math.max(load, used / math.max(node.capacity[name] or 0, 1))
  end
  return load
end

--- Whether a node has room for a unit. One that states no capacity takes only what adds nothing to the load.
---@param unit roost.Unit
---@param node roost.Node
---@return boolean
function Layout:has_room(unit, node)
  if not next(node.capacity) then
    return not (self.measures[1] and next(unit.given))
  end
  for name, amount in pairs(unit.given) do
    if (self.used[node][name] or 0) + amount > (node.capacity[name] or 0) then
      return false
    end
  end
  return true
end

--- Whether a unit may go to a node, and fits there.
---@param unit roost.Unit
---@param node roost.Node
---@return boolean
function Layout:admits(unit, node)
  for _, other in ipairs(unit.apart) do
    if other ~= unit and self.at[other] == node then
      return false
    end
  end
  return self:has_room(unit, node) and unit.nodes:has(node)
end

--- Of the other nodes that admit a unit, the one whose load would be lowest with it, and that load.
---@param unit roost.Unit
---@return roost.Node?, number
function Layout:lightest(unit)
  local best, least = nil, math.huge
  for _, node in ipairs(unit.nodes:nodes()) do
    local load = self:load(node, unit, 1)
    if load < least and node ~= self.at[unit] and self:admits(unit, node) then
      best, least = node, load
    end
  end
  return best, least
end

--- Keeps all that can stay, and gives the others the lightest nodes. Fails if that would leave one without a node.
---@param units roost.Unit[]
---@return boolean
function Layout:settle(units)
  for _, unit in ipairs(units) do
    if unit.nodes:count() == 1 then
      self:put(unit, unit.node)
    end
  end
  for _, unit in ipairs(units) do
    if not self.at[unit] and unit.current and self:admits(unit, unit.current) then
      self:put(unit, unit.current)
    end
  end
  for _, unit in ipairs(units) do
    local node = self.at[unit] or self:lightest(unit)
    if not node then
      return false
    end
    self:put(unit, node)
  end
  return true
end

--- Takes the busiest node that a move can help, and gives the move that leaves the lowest load on the busier of the
--- two nodes.
---@param nodes roost.Node[]
---@param units roost.Unit[]
---@param tolerance number
---@param may_disturb boolean  whether a unit may leave the node where it runs
---@return roost.Unit?, roost.Node?
function Layout:best_move(nodes, units, tolerance, may_disturb)
  table.sort(nodes, function(a, b)
    local load_a, load_b = self:load(a), self:load(b)
    if load_a ~= load_b then
      return load_a > load_b
    end
    return a.name < b.name
  end)
  for _, source in ipairs(nodes) do
    local load = self:load(source)
    local least = load - 1e-9 -- a smaller gain may be a rounding error
    local best, target
    for _, unit in ipairs(units) do
      if self.at[unit] == source and (may_disturb or unit.current ~= source) then
        local node, load_there = self:lightest(unit)
        local peak = math.max(load_there, self:load(source, unit, -1))
        if node and peak < least and self:load(node) < load * (1 - tolerance) then
          least = peak
          best, target = unit, node
        end
      end
    end
    if best then
      return best, target
    end
  end
end

--- Makes the best move until there is none.
---@param plan roost.Plan
---@param units roost.Unit[]
---@param tolerance number
---@param moves number  how many units may leave the nodes where they run
function Layout:balance(plan, units, tolerance, moves)
  local nodes = table.move(plan.nodes, 1, #plan.nodes, 1, {})
  while true do
    local unit, node = self:best_move(nodes, units, tolerance, moves > 0)
    if not (unit and node) then
      return
    end
    if self.at[unit] == unit.current then
      moves = moves - 1
    elseif node == unit.current then
      moves = moves + 1
    end
    self:put(unit, node)
  end
end

--- The capacities that some node offers and some unit takes.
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
  return names
end

--- The layout to start from: every unit has a node, and as many as possible are where they run.
---@param plan roost.Plan
---@param units roost.Unit[]
---@return roost.steady.Layout
local function first_layout(plan, units)
  local measures = measures_of(plan, units)
  local layout = new_layout(plan, measures)
  if layout:settle(units) then
    return layout
  end

  -- Room is tight, so start from the placement without policies, which is known to fit.
  layout = new_layout(plan, measures)
  for _, unit in ipairs(units) do
    layout:put(unit, unit.node)
  end
  for _, unit in ipairs(units) do
    if unit.current and unit.current ~= unit.node and layout:admits(unit, unit.current) then
      layout:put(unit, unit.current)
    end
  end
  return layout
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
  local policy = { name = "steady" }
  local targets = {}

  function policy.prepare(plan)
    local units = {}
    for _, unit in ipairs(roost.units(plan)) do
      if unit.node then
        units[#units + 1] = unit
      end
    end
    local layout = first_layout(plan, units)
    layout:balance(plan, units, tolerance / 100, moves or math.huge)

    local order = {}
    targets = {}
    for _, unit in ipairs(units) do
      for _, resource in ipairs(unit.resources) do
        targets[resource] = layout.at[unit]
        order[#order + 1] = resource
      end
    end
    local stranded = roost.stranded(plan, order, targets)
    if stranded then
      targets = {}
      plan:warn(
        ("steady changes nothing, since an even load would stop %s"):format(stranded.id),
        { kind = "would-stop", id = stranded.id }
      )
      return nil
    end
    return order
  end

  function policy.score(_, resource, scores)
    local node = targets[resource]
    if node then
      scores:add(node, roost.INFINITY, node == resource.active[1] and "it need not move" or "this evens out the load")
    end
  end

  return policy
end
