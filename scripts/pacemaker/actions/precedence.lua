--- Which of the actions that happen come before which. Every search here is limited, so that time grows only as the
--- graph does. One that gives up leaves a wait too many or a bound too high, never the reverse.
local list = require("roost.list")

local SEARCH_LIMIT = 300

--- Each action hangs under the deepest that it waits for. In that tree, a descendant is told by its number alone.
---@class roost.Precedence
---@field waits table<roost.pacemaker.Action, roost.pacemaker.Action[]>  without those that others imply
---@field private depth table<roost.pacemaker.Action, integer>
---@field private first table<roost.pacemaker.Action, integer>  its number in the tree
---@field private size table<roost.pacemaker.Action, integer>  of its subtree, whose numbers follow its own
local Precedence = {}
Precedence.__index = Precedence

---@param wait roost.Wait
---@return roost.pacemaker.Action
local function awaited(wait)
  return wait.first
end

---@param run roost.pacemaker.Action[]
---@return roost.Precedence
function Precedence.new(run)
  local depth, parents, first, size = {}, {}, {}, {}
  for _, action in ipairs(run) do
    depth[action] = 0
    size[action] = 1
    for _, wait in ipairs(action.waits) do
      if depth[wait.first] >= depth[action] then
        depth[action] = depth[wait.first] + 1
        parents[action] = wait.first
      end
    end
  end
  for i = #run, 1, -1 do
    local parent = parents[run[i]]
    if parent then
      size[parent] = size[parent] + size[run[i]]
    end
  end
  local self = setmetatable({ waits = {}, depth = depth, first = first, size = size }, Precedence)
  local free = { [self] = 1 } -- the next number under each action, and at the top
  for _, action in ipairs(run) do
    local parent = parents[action] or self
    first[action] = free[parent]
    free[parent] = free[parent] + size[action]
    free[action] = first[action] + 1
    self.waits[action] = self:latest(list.map(action.waits, awaited))
  end
  return self
end

--- Whether one action is above another in the tree, and so surely comes before it.
---@param earlier roost.pacemaker.Action
---@param later roost.pacemaker.Action
---@return boolean
function Precedence:is_above(earlier, later)
  local distance = self.first[later] - self.first[earlier]
  return distance > 0 and distance < self.size[earlier]
end

--- The actions that come before any of these. If there are too many, it gives only the nearest.
---@param actions roost.pacemaker.Action[]
---@param least_depth? integer  nothing shallower is wanted
---@return table<roost.pacemaker.Action, true>
function Precedence:before(actions, least_depth)
  local found, queue, steps_left = {}, list.join(actions, list.NONE), SEARCH_LIMIT + 4 * #actions
  for _, action in ipairs(queue) do -- it grows meanwhile
    if self.depth[action] > (least_depth or 0) then
      for _, earlier in ipairs(self.waits[action]) do
        if steps_left == 0 then
          return found
        elseif not found[earlier] then
          found[earlier] = true
          queue[#queue + 1] = earlier
        end
        steps_left = steps_left - 1
      end
    end
  end
  return found
end

--- Leaves out of a list each action that comes before another in it.
---@param actions roost.pacemaker.Action[]  they are sorted here
---@return roost.pacemaker.Action[]
function Precedence:latest(actions)
  if not actions[2] then
    return actions
  end
  local first, kept, least_depth = self.first, {}, math.huge
  table.sort(actions, function(a, b)
    return first[a] < first[b]
  end)
  for i, action in ipairs(actions) do
    local following = actions[i + 1]
    if not following or (following ~= action and not self:is_above(action, following)) then
      kept[#kept + 1] = action
      least_depth = math.min(least_depth, self.depth[action])
    end
  end
  if not kept[2] then
    return kept
  end
  local implied = self:before(kept, least_depth)
  return list.filter(kept, function(action)
    return not implied[action]
  end)
end

--- What each action waits for, if only some are shown. The others pass on what they wait for.
---@param run roost.pacemaker.Action[]
---@param shown table<roost.pacemaker.Action, any>
---@return table<roost.pacemaker.Action, roost.pacemaker.Action[]>
function Precedence:among(run, shown)
  local waits = {}
  for _, action in ipairs(run) do
    local direct = self.waits[action]
    if #direct == 1 and not shown[direct[1]] then
      waits[action] = waits[direct[1]]
    else
      local found, seen = {}, {}
      for _, earlier in ipairs(direct) do
        if shown[earlier] then
          found[#found + 1] = earlier
        elseif not seen[waits[earlier]] then
          seen[waits[earlier]] = true
          list.append(found, waits[earlier])
        end
      end
      waits[action] = self:latest(found)
    end
  end
  return waits
end

return Precedence
