--- How a split of the network can end. Each side plans for itself, and they race to fence each other.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local tree = require("roost.tree")

---@param names string[]
---@param unwanted string[]
---@return string[]
local function without(names, unwanted)
  return list.filter(names, function(name)
    return not list.find(unwanted, name)
  end)
end

--- What some nodes do while others are alive out of their reach. Nothing if no node is left.
---@param start roost.Start
---@param nodes string[]
---@param others string[]
---@param dead string[]
---@return roost.ClusterSide?
local function side_of(start, nodes, others, dead)
  if not nodes[1] then
    return nil
  end
  local events, beyond = {}, {}
  for _, name in ipairs(others) do
    table.insert(events, { cut_off = name })
    beyond[name] = true
  end
  for _, name in ipairs(dead) do
    table.insert(events, { lose = name })
  end
  local run = follow.failure(start, { events = events, dead = dead })
  local side = { run = run, events = events, transitions = run.results, nodes = nodes, beyond = beyond }
  side.is_halted = follow.is_halted(run.results[1])
  return side
end

--- By the name of each node that a side fences at once.
---@param side roost.ClusterSide
---@return table<string, roost.FenceDelay>
local function delays_of(side)
  if not side.delays then
    local plan = side.run.results[1].plan
    local actions = plan.profile:find("actions") ---@type roost.Actions?
    side.delays = actions and actions.fence_delays(actions.graph(plan)) or {}
  end
  return side.delays
end

--- The nodes that a side leaves to their watchdogs and then takes for dead, though they have no reason to reset.
---@param side roost.ClusterSide
---@param other roost.ClusterSide
---@return string[]
local function ghosts_of(side, other)
  return list.filter(other.nodes, function(name)
    local delay = delays_of(side)[name]
    return delay and delay.means == "watchdog" and not other.is_halted
  end)
end

--- The nodes of the other side that one side fences.
---@param side roost.ClusterSide
---@param other roost.ClusterSide
---@return string[]
local function victims_of(side, other)
  local victims = {}
  for _, result in ipairs(side.run.results) do
    for _, fencing in ipairs(result.fenced) do
      if list.find(other.nodes, fencing.node.name) then
        table.insert(victims, fencing.node.name)
      end
    end
  end
  return without(list.distinct(victims), ghosts_of(side, other))
end

--- The soonest that a side can fence one of its victims, and the latest that it may be done with all.
---@param side roost.ClusterSide
---@param victims string[]
---@return number, number
local function time_to_fence(side, victims)
  local delays = delays_of(side)
  local soonest, latest = math.huge, 0
  for _, name in ipairs(victims) do
    local delay = delays[name] or { least_ms = 0, most_ms = math.huge }
    soonest = math.min(soonest, delay.least_ms)
    latest = math.max(latest, delay.most_ms)
  end
  return soonest, latest
end

--- Whether a side can be the first to fence. It cannot if its delays let the other fence all its nodes before that.
---@param side roost.ClusterSide
---@param other roost.ClusterSide
---@return boolean
local function can_win(side, other)
  local victims, losses = victims_of(side, other), victims_of(other, side)
  if not victims[1] then
    return false
  elseif #losses < #side.nodes then
    return true
  end
  local soonest = time_to_fence(side, victims)
  local _, deadline = time_to_fence(other, losses)
  return soonest <= deadline
end

--- When a side switches off all of the other, if that is one fixed moment.
---@param side roost.ClusterSide
---@param other roost.ClusterSide
---@return number?
local function moment_to_strike(side, other)
  for _, name in ipairs(other.nodes) do
    local delay = delays_of(side)[name]
    if not delay or delay.means ~= "power" then
      return nil
    end
  end
  local soonest, latest = time_to_fence(side, other.nodes)
  return soonest == latest and soonest or nil
end

---@param side roost.ClusterSide
---@param other roost.ClusterSide
---@return roost.ClusterSide
local function with_ghosts(side, other)
  return tree.with(side, { ghosts = ghosts_of(side, other) }) --[[@as roost.ClusterSide]]
end

--- Those of a loser that could not be fenced plan again, and may strike back.
---@param start roost.Start
---@param sides roost.ClusterSide[]  that are alive
---@param dead string[]
---@return roost.Ending[]
local function race(start, sides, dead)
  local endings = {}
  for position, winner in ipairs(sides) do
    local loser = sides[3 - position]
    if loser and can_win(winner, loser) then
      local victims = victims_of(winner, loser)
      local all_dead = list.join(dead, victims)
      local rest = side_of(start, without(loser.nodes, victims), winner.nodes, all_dead)
      list.append(endings, race(start, { winner, rest }, all_dead))
    end
  end
  if endings[1] then
    return endings
  elseif sides[2] then
    return { { with_ghosts(sides[1], sides[2]), with_ghosts(sides[2], sides[1]) } }
  end
  return { sides }
end

---@param start roost.Start
---@param split roost.NamedScenario
---@return roost.Ending[]
return function(start, split)
  local nodes, others = split.nodes, split.others --[[@as string[] ]]
  local one, other = assert(side_of(start, others, nodes, {})), assert(side_of(start, nodes, others, {}))
  local endings, moment = race(start, { one, other }, {}), moment_to_strike(one, other)
  if moment and moment == moment_to_strike(other, one) then
    table.insert(endings, { killed = { one, other } })
  end
  return endings
end
