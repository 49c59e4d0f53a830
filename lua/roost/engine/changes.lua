--- What a host must do to carry out a plan, in an order in which there is always room.
local list = require("roost.list")
local written = require("roost.engine.written")

local changes = {}

---@class roost.Changes
---@field changes { id: string, change: "start"|"stop"|"move", from?: string, to?: string, reason: string }[]
---@field waiting { id: string, reason: string }[]

---@class roost.engine.Move
---@field primitive roost.Resource|{ put_out: string? }
---@field from roost.Node
---@field to roost.Node

---@param primitive roost.Resource
---@return string
local function reason_of(primitive)
  if type(primitive.reason) == "string" then
    return primitive.reason --[[@as string]]
  end
  return primitive.node and "the profile has chosen that node" or "the profile has given it no node"
end

---@param primitive roost.Resource
---@param from roost.Node?
---@param to roost.Node?
---@param reason string?
---@return table
local function entry_of(primitive, from, to, reason)
  local change = "move"
  if not from then
    change = "start"
  elseif not to then
    change = "stop"
  end
  reason = reason or reason_of(primitive)
  return { id = primitive.id, change = change, from = from and from.name, to = to and to.name, reason = reason }
end

---@param primitive roost.Resource
---@return boolean
local function should_run(primitive)
  local role = primitive.meta and primitive.meta["target-role"]
  return not (primitive.surplus or primitive.unmanaged or role and role:lower() == "stopped")
end

---@param room roost.Amounts?
---@param needs roost.Amounts
---@param sign integer
local function add(room, needs, sign)
  if room then
    for name, amount in pairs(needs) do
      room[name] = (room[name] or 0) + sign * amount
    end
  end
end

--- The room on each node that a move leaves, once the stops are done. On any other node there is enough.
---@param plan roost.Plan
---@param moves roost.engine.Move[]
---@param starts roost.Resource[]
---@return table<roost.Node, roost.Amounts>
local function rooms_before(plan, moves, starts)
  local rooms = {}
  for _, move in ipairs(moves) do
    rooms[move.from] = rooms[move.from] or plan.capacity:left(move.from)
    add(rooms[move.from], move.primitive.needs, -1)
  end
  for _, move in ipairs(moves) do
    add(rooms[move.to], move.primitive.needs, 1)
  end
  for _, primitive in ipairs(starts) do
    add(rooms[primitive.node], primitive.needs, 1)
  end
  return rooms
end

---@param room roost.Amounts?
---@param needs roost.Amounts
---@return boolean
local function fits(room, needs)
  for name, amount in pairs(needs) do
    if room and room[name] < amount then
      return false
    end
  end
  return true
end

--- Of two moves, whether the first is the one to stop: what was put out, or else the lower priority.
---@param a roost.engine.Move
---@param b roost.engine.Move
---@return boolean
local function yields_to(a, b)
  if (a.primitive.put_out == nil) ~= (b.primitive.put_out == nil) then
    return a.primitive.put_out ~= nil
  end
  return (a.primitive.priority or 0) < (b.primitive.priority or 0)
end

--- Where every move waits for the room of another, some of them form a circle. This is the one that must break it.
---@param moves roost.engine.Move[]
---@return roost.engine.Move
local function one_to_stop(moves)
  local leaving = {}
  for _, move in ipairs(moves) do
    if not leaving[move.from] or yields_to(move, leaving[move.from]) then
      leaving[move.from] = move
    end
  end
  local move, seen = moves[1], {}
  while not seen[move] do
    seen[move] = true
    move = leaving[move.to]
  end
  local chosen, other = move, leaving[move.to]
  while other ~= move do
    if yields_to(other, chosen) then
      chosen = other
    end
    other = leaving[other.to]
  end
  return chosen
end

--- Adds the moves to a list. One that has to be stopped on the way joins the starts.
---@param plan roost.Plan
---@param moves roost.engine.Move[]
---@param starts roost.Resource[]
---@param ordered table[]
local function order_moves(plan, moves, starts, ordered)
  local rooms, departures = rooms_before(plan, moves, starts), {}
  for _, move in ipairs(moves) do
    departures[move.from] = (departures[move.from] or 0) + 1
  end
  local function leave(move, to)
    table.insert(ordered, entry_of(move.primitive, move.from, to))
    add(rooms[move.from], move.primitive.needs, 1)
    add(rooms[to], move.primitive.needs, -1)
    departures[move.from] = departures[move.from] - 1
  end
  local stopped
  while moves[1] do
    local blocked = {}
    for _, move in ipairs(moves) do
      if move == stopped then
        leave(move, nil)
        table.insert(starts, move.primitive)
      elseif (departures[move.to] or 0) == 0 or fits(rooms[move.to], move.primitive.needs) then
        leave(move, move.to)
      else
        table.insert(blocked, move)
      end
    end
    if #blocked == #moves then
      stopped = one_to_stop(blocked)
    end
    moves = blocked
  end
end

--- Whether a primitive is left running on a node where it ran.
---@param primitive roost.Resource
---@return boolean
local function stays_put(primitive)
  return list.find(primitive.active or list.NONE, primitive.node) ~= nil
end

--- Of an unmanaged primitive no copy is stopped, though the plan has only one node for it.
---@param primitive roost.Resource
---@return boolean
local function keeps_every_copy(primitive)
  if not primitive.unmanaged then
    return false
  end
  return stays_put(primitive)
end

--- Where the primitives of a resource run afterwards, by their ids as written.
---@param primitives roost.Resource[]
---@return table<string, string[]>
local function nodes_after(primitives)
  local names = {}
  for _, primitive in ipairs(primitives) do
    if primitive.node then
      names[primitive.name] = names[primitive.name] or {}
      local nodes = keeps_every_copy(primitive) and primitive.active or { primitive.node }
      for _, node in ipairs(nodes) do
        table.insert(names[primitive.name], node.name)
      end
    end
  end
  return names
end

--- The stops come first, then the moves, and then the starts.
---@param plan roost.Plan
---@param tops roost.Resource[]  all that may change or wait
---@return roost.Changes
---@return table<string, table<string, string[]>> afterwards  for each entry of the state that changes
function changes.of(plan, tops)
  local ordered, moves, starts, waiting, afterwards = {}, {}, {}, {}, {}

  local function look_at(primitive)
    local node, active = primitive.node, primitive.active or {}
    if not node and should_run(primitive) then
      table.insert(waiting, { id = primitive.id, reason = reason_of(primitive) })
    end
    if keeps_every_copy(primitive) then
      return
    end
    for i, other in ipairs(active) do
      if node and i == 1 and not stays_put(primitive) then
        table.insert(moves, { primitive = primitive, from = other, to = node })
      elseif other ~= node then
        table.insert(ordered, entry_of(primitive, other, nil, node and "it is to run only on " .. node.name))
      end
    end
    if node and not active[1] then
      table.insert(starts, primitive)
    end
  end

  for _, top in ipairs(tops) do
    local count, primitives = #ordered + #moves + #starts, plan:primitives(top)
    for _, primitive in ipairs(primitives) do
      look_at(primitive)
    end
    if #ordered + #moves + #starts > count then
      afterwards[top.described and written.name_of(top.described) or top.id] = nodes_after(primitives)
    end
  end
  if moves[1] then
    order_moves(plan, moves, starts, ordered)
  end
  for _, primitive in ipairs(starts) do
    table.insert(ordered, entry_of(primitive, nil, primitive.node))
  end
  return { changes = ordered, waiting = waiting }, afterwards
end

return changes
