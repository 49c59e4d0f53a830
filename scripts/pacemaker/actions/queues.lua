--- How long actions can wait for their turn under `batch-limit`, `node-action-limit` and `migration-limit`.
--- While one waits under a limit of N, N others are running. So the wait is at most the time of the others, over N.
local list = require("roost.list")
local values = require("roost.cib.values")

local MIGRATES = { migrate_to = true, migrate_from = true }

--- The actions that share one limit: all, or those of one node.
---@class roost.Queue
---@field limit string  the cluster option
---@field value integer
---@field members table<roost.pacemaker.Action, true>
---@field count integer
---@field total_ms integer
---@field affects? table<roost.pacemaker.Action, boolean>  the members, and all that comes after one

---@class roost.QueueWait
---@field limit string
---@field value integer
---@field others_ms integer  the timeouts of the actions that may go first
---@field wait_ms integer

---@class roost.Queues
---@field private crowded roost.Queue[]  those that may have more actions ready than their limit lets run
---@field private takes table<roost.pacemaker.Action, integer>
---@field private total_ms integer
local Queues = {}
Queues.__index = Queues

--- The cluster nodes that an action counts for. A migration counts at both ends, and what runs on a remote node
--- counts where the connection is.
---@param action roost.pacemaker.Action
---@return roost.pacemaker.Node[]
local function hosts_of(action)
  if not action.resource then
    return list.NONE
  end
  local ends, hosts = { action.node }, {}
  if MIGRATES[action.task] then
    ends = list.join(action.resource.active, { action.state.node })
  end
  for _, node in ipairs(ends) do
    if node.connection then
      list.append(hosts, list.join(node.connection.active, { node.connection.node }))
    else
      table.insert(hosts, node)
    end
  end
  return hosts
end

--- For each limit, the places at which an action counts.
---@type { [1]: string, [2]: fun(action: roost.pacemaker.Action): any[] }[]
local LIMITS = {
  {
    "batch-limit",
    function()
      return { "cluster" }
    end,
  },
  { "node-action-limit", hosts_of },
  {
    "migration-limit",
    function(action)
      return MIGRATES[action.task] and hosts_of(action) or list.NONE
    end,
  },
}

---@param graph roost.ActionGraph
---@param takes table<roost.pacemaker.Action, integer>
---@param limit string
---@param places_of fun(action: roost.pacemaker.Action): any[]
---@return roost.Queue[]
local function queues_under(graph, takes, limit, places_of)
  local queues, at, value = {}, {}, values.integer(graph.plan.config.options.written[limit]) or 0
  if value <= 0 then
    return queues
  end
  local real = list.filter(graph.run, function(action)
    return not action.pseudo
  end)
  for _, action in ipairs(real) do
    for _, place in ipairs(places_of(action)) do
      if not at[place] then
        at[place] = { limit = limit, value = value, members = {}, count = 0, total_ms = 0 }
        table.insert(queues, at[place])
      end
      local queue = at[place]
      if not queue.members[action] then
        queue.members[action] = true
        queue.count = queue.count + 1
        queue.total_ms = queue.total_ms + takes[action]
      end
    end
  end
  return queues
end

--- No more members than this can be ready at once. Each takes a slot that an action before it has left, or a new one.
---@param run roost.pacemaker.Action[]
---@param waits table<roost.pacemaker.Action, roost.pacemaker.Action[]>
---@param members table<roost.pacemaker.Action, true>
---@return integer
local function slots_needed(run, waits, members)
  local slots, free = 0, {}
  for _, action in ipairs(run) do
    local taken = 0
    for _, earlier in ipairs(waits[action]) do
      if not members[action] then -- it only passes them on
        taken = taken + free[earlier]
        free[earlier] = 0
      elseif taken == 0 and free[earlier] > 0 then
        taken = 1
        free[earlier] = free[earlier] - 1
      end
    end
    if members[action] and taken == 0 then
      taken = 1
      slots = slots + 1
    end
    free[action] = taken
  end
  return slots
end

---@param run roost.pacemaker.Action[]
---@param waits table<roost.pacemaker.Action, roost.pacemaker.Action[]>
---@param members table<roost.pacemaker.Action, true>
---@return table<roost.pacemaker.Action, boolean>
local function affected(run, waits, members)
  local affects = {}
  local function is_affected(action)
    return affects[action]
  end
  for _, action in ipairs(run) do
    affects[action] = members[action] or list.any(waits[action], is_affected)
  end
  return affects
end

---@param graph roost.ActionGraph
---@param schedule roost.Schedule
---@return roost.Queues
function Queues.new(graph, schedule)
  local crowded, total_ms = {}, 0
  for _, limit in ipairs(LIMITS) do
    for _, queue in ipairs(queues_under(graph, schedule.takes, limit[1], limit[2])) do
      if queue.count > queue.value and slots_needed(graph.run, schedule.waits, queue.members) > queue.value then
        queue.affects = affected(graph.run, schedule.waits, queue.members)
        table.insert(crowded, queue)
      end
    end
  end
  for _, action in ipairs(graph.run) do
    total_ms = total_ms + schedule.takes[action]
  end
  return setmetatable({ crowded = crowded, takes = schedule.takes, total_ms = total_ms }, Queues)
end

--- Fills in the time of each wait, and gives their sum.
---@param waits roost.QueueWait[]
---@return integer
local function add_up(waits)
  local sum = 0
  for _, wait in ipairs(waits) do
    wait.wait_ms = math.ceil(wait.others_ms / wait.value)
    sum = sum + wait.wait_ms
  end
  return sum
end

--- The most that the limits add to the longest path to an action. It is the lesser of two bounds: each limit with its
--- own actions, or the lowest limit with all that are off the path.
---@param to? roost.pacemaker.Action  by default, the end of the transition
---@param path_ms integer
---@return integer
---@return roost.QueueWait[]
function Queues:before(to, path_ms)
  local each, by_limit, lowest, off_path_ms = {}, {}, nil, self.total_ms - path_ms
  for _, queue in ipairs(self.crowded) do
    if not to or queue.affects[to] then
      if not by_limit[queue.limit] then
        by_limit[queue.limit] = { limit = queue.limit, value = queue.value, others_ms = 0 }
        table.insert(each, by_limit[queue.limit])
      end
      local wait = by_limit[queue.limit]
      if queue.limit == "batch-limit" then
        wait.others_ms = off_path_ms
      else -- a node's actions on the path count too, since they can hold up another path
        wait.others_ms = wait.others_ms + queue.total_ms - (queue.members[to] and self.takes[to] or 0)
      end
      if not lowest or queue.value < lowest.value then
        lowest = { limit = queue.limit, value = queue.value, others_ms = off_path_ms }
      end
    end
  end
  local each_ms, lowest_ms = add_up(each), add_up({ lowest })
  if lowest_ms < each_ms then
    return lowest_ms, { lowest }
  end
  return each_ms, each
end

return Queues
