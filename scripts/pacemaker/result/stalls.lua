--- What the actions that wait for ever are waiting for, at bottom.
local list = require("roost.list")

local stalls = {}

--- A loop of waits, one wait for an action that the cluster is never told to do, or a fencing that cannot succeed.
---@class roost.pacemaker.Stall: roost.Stall
---@field kind "loop"|"stalled"|"unfenceable"
---@field awaited roost.pacemaker.Action
---@field waits roost.Wait[]

---@type table<roost.pacemaker.Action, roost.pacemaker.Stall>
local stall_of = setmetatable({}, { __mode = "k" })

--- The stall that an action is caught in, or waits behind.
---@param action roost.pacemaker.Action
---@return roost.pacemaker.Stall
function stalls.of(action)
  local path, position, at = {}, {}, action
  while at.stalled_by and not (stall_of[at] or position[at]) do
    table.insert(path, at.stalled_by)
    position[at] = #path
    at = at.stalled_by.first
  end
  local stall = stall_of[at]
  if position[at] then
    local waits = table.move(path, position[at], #path, 1, {})
    stall = { kind = "loop", awaited = waits[1].first, waits = waits }
  elseif not stall and at.obstacle then
    stall = { kind = "unfenceable", awaited = at, waits = {} }
    stall_of[at] = stall
  elseif not stall then
    stall = { kind = "stalled", awaited = at, waits = { path[#path] } }
  end
  for _, wait in ipairs(path) do
    stall_of[wait.after] = stall
  end
  return stall
end

--- One for each loop, and for each action that is awaited in vain.
---@param graph roost.ActionGraph
---@return roost.pacemaker.Stall[]
function stalls.all(graph)
  local found, seen = {}, {}
  for _, action in ipairs(graph.stalled) do
    local stall = stalls.of(action)
    if not seen[stall.awaited] then
      seen[stall.awaited] = true
      table.insert(found, stall)
    end
  end
  return found
end

--- The constraints that make the waits of a stall.
---@param stall roost.pacemaker.Stall
---@return roost.Element[]
function stalls.constraints(stall)
  return list.distinct(stall.waits, function(wait)
    return wait.origin.element
  end)
end

return stalls
