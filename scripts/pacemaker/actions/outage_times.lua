--- How long each outage lasts: at most, if every action takes its whole timeout, and likely, by the history.
local Precedence = require("roost.pacemaker.actions.precedence")
local Queues = require("roost.pacemaker.actions.queues")
local Schedule = require("roost.pacemaker.actions.schedule")
local durations = require("roost.pacemaker.actions.durations")
local find_outages = require("roost.pacemaker.actions.outages")
local timeout_of = require("roost.pacemaker.actions.timeout")

local outage_times = {}

--- No agent runs for these, so they are likely to take no time.
local BOOKKEEPING = { cancel = true, clear_failcount = true, lrm_delete = true }

--- Adds the likely times. They need two more schedules, which only a history with real durations pays for.
---@param graph roost.ActionGraph
---@param slowest roost.Schedule
---@param outages roost.Outage[]
local function add_likely_times(graph, slowest, outages)
  local took = durations(graph)
  if not next(took) then
    return
  end
  local timed = Schedule.new(graph.run, slowest.precedence, function(action)
    return math.min(took[action] or 0, slowest.takes[action])
  end)
  local untimed = Schedule.new(graph.run, slowest.precedence, function(action)
    if took[action] or BOOKKEEPING[action.task] then
      return 0
    end
    return slowest.takes[action]
  end)
  for _, outage in ipairs(outages) do
    local likely = 0
    if outage.to then
      likely = timed.ends[outage.to] - (timed.begins[outage.from] or 0)
    end
    if likely > 0 then
      outage.likely_ms = likely
      local untimed_ms = untimed:longest(outage.from, outage.to) + (outage.queue_ms or 0)
      outage.untimed_ms = math.min(untimed_ms, outage.bound_ms - likely)
    end
  end
end

---@param outage roost.Outage  that ends
---@param slowest roost.Schedule
---@param queues roost.Queues
local function add_bound(outage, slowest, queues)
  local path_ms
  path_ms, outage.path, outage.is_path_cut = slowest:longest(outage.from, outage.to)
  outage.bound_ms = path_ms
  local queue_ms, waits = queues:before(outage.to, path_ms)
  if path_ms > 0 and queue_ms > 0 then
    outage.queue_ms = queue_ms
    outage.queues = waits
    outage.bound_ms = path_ms + queue_ms
  end
end

---@param graph roost.ActionGraph
---@return roost.Outage[]  in the order of placing
---@return roost.Schedule slowest  in which every action takes its whole timeout
---@return roost.Queues
function outage_times.of(graph)
  local slowest = Schedule.new(graph.run, Precedence.new(graph.run), function(action)
    return timeout_of(graph, action)
  end)
  local outages, queues = {}, Queues.new(graph, slowest)
  for _, outage in ipairs(find_outages(graph, slowest)) do
    if outage.to then
      add_bound(outage, slowest, queues)
    end
    if outage.bound_ms ~= 0 then -- else one instance is up before the last goes
      table.insert(outages, outage)
    end
  end
  add_likely_times(graph, slowest, outages)
  return outages, slowest, queues
end

--- The outages for a sum over several transitions: one that does not end in this transition has `remaining_ms`.
---@param graph roost.ActionGraph
---@return roost.Outage[]
function outage_times.with_remaining(graph)
  local outages, slowest, queues = outage_times.of(graph)
  for _, outage in ipairs(outages) do
    if not outage.to then
      local path_ms = slowest:remaining(outage.from)
      outage.remaining_ms = path_ms + queues:before(nil, path_ms)
    end
  end
  return outages
end

return outage_times
