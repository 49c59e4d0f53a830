--- Evens out the load with few moves. Everything stays where it runs; then, again and again, the busiest node that can
--- be helped gives up the unit that helps most.
local roost = require("roost")

--- Where the units are, and what that leaves of each node.
---@class roost.steady.Layout
---@field at table<roost.Unit, roost.Node>
---@field used table<roost.Node, roost.Amounts>
---@field count table<roost.Node, integer>
---@field measures string[]  the capacities that make up the load; with none, it is the number of primitives
local Layout = {}
Layout.__index = Layout

---@param plan roost.Plan
---@param measures string[]
---@return roost.steady.Layout
local function new_layout(plan, measures)
  local layout = setmetatable({ at = {}, used = {}, count = {}, measures = measures }, Layout)
  for _, node in ipairs(plan.nodes) do
    layout.used[node], layout.count[node] = {}, 0
  end
  return layout
end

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
  local load = not self.measures[1] and self.count[node] + (unit and sign * (#unit.resources - #unit.stopped) or 0) or 0
  for _, name in ipairs(self.measures) do
    local used = (self.used[node][name] or 0) + (unit and sign * (unit.given[name] or 0) or 0)
    load = math.max(load, used / math.max(node.capacity[name] or 0, 1))
  end
  return load
end

---@param unit roost.Unit
---@param node roost.Node
---@return boolean
function Layout:admits(unit, node)
  for _, other in ipairs(unit.apart) do
    if other ~= unit and self.at[other] == node then
      return false
    end
  end
  for name, amount in pairs(next(node.capacity) and unit.given or {}) do
    if (self.used[node][name] or 0) + amount > (node.capacity[name] or 0) then
      return false
    end
  end
  return unit.nodes:has(node) and (next(node.capacity) ~= nil or not (self.measures[1] and next(unit.given)))
end

--- Of the other nodes that admit a unit, the one that it would leave lightest, and that load.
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

--- The move that lowers the busier of its two nodes by most, from the busiest node that has one.
---@param nodes roost.Node[]
---@param units roost.Unit[]
---@param tolerance number
---@param may_disturb boolean  whether a unit may leave the node where it runs
---@return roost.Unit?, roost.Node?
function Layout:best_move(nodes, units, tolerance, may_disturb)
  table.sort(nodes, function(a, b)
    return self:load(a) > self:load(b) or (self:load(a) == self:load(b) and a.name < b.name)
  end)
  for _, source in ipairs(nodes) do
    local load, best, target = self:load(source), nil, nil
    local least = load - 1e-9
    for _, unit in ipairs(units) do
      if self.at[unit] == source and (may_disturb or unit.current ~= source) then
        local node, result = self:lightest(unit)
        result = math.max(result, self:load(source, unit, -1))
        if node and result < least and self:load(node) < load * (1 - tolerance) then
          least, best, target = result, unit, node
        end
      end
    end
    if best then
      return best, target
    end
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
      names[#names + 1], offered[name] = offered[name] and name or nil, nil
    end
  end
  return names
end

---@param moves? integer  the most running units to move for the sake of balance
---@param tolerance? number  a node that is less than this many percent lighter is not worth a move
---@return roost.Policy
return function(moves, tolerance)
  tolerance = tolerance or 10
  if moves and (math.type(moves) ~= "integer" or moves < 0) or moves == false then
    error("moves must be a whole number, 0 or more", 0)
  elseif not math.type(tolerance) or tolerance < 0 or tolerance > 100 then
    error("tolerance must be a number from 0 to 100", 0)
  end
  local policy, targets = { name = "steady" }, {}

  function policy.prepare(plan)
    local units, first = {}, {}
    for _, unit in ipairs(roost.units(plan)) do
      units[#units + 1] = unit.node and unit or nil
    end
    local layout = new_layout(plan, measures_of(plan, units))
    if not layout:settle(units) then -- room is tight, so start from a placement that is known to fit
      layout = new_layout(plan, layout.measures)
      for _, unit in ipairs(units) do
        layout:put(unit, unit.node)
      end
      for _, unit in ipairs(units) do
        if unit.current and unit.current ~= unit.node and layout:admits(unit, unit.current) then
          layout:put(unit, unit.current)
        end
      end
    end

    local nodes, left = table.move(plan.nodes, 1, #plan.nodes, 1, {}), moves or math.huge
    while true do
      local unit, node = layout:best_move(nodes, units, tolerance / 100, left > 0)
      if not (unit and node) then
        break
      end
      left = left - (layout.at[unit] == unit.current and 1 or 0) + (node == unit.current and 1 or 0)
      layout:put(unit, node)
    end

    targets = {}
    for _, unit in ipairs(units) do
      for _, resource in ipairs(unit.resources) do
        targets[resource], first[#first + 1] = layout.at[unit], resource
      end
    end
    local stranded = roost.stranded(plan, first, targets)
    if stranded then
      targets = {}
      return plan:warn(("steady changes nothing, since an even load would stop %s"):format(stranded.id))
    end
    return first
  end

  function policy.score(_, resource, scores)
    local node = targets[resource]
    if node then
      scores:add(node, roost.INFINITY, node == resource.active[1] and "it need not move" or "this evens out the load")
    end
  end

  return policy
end
