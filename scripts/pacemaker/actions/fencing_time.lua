--- How long a fencing can take: every device that may be tried runs into its timeout, and then the watchdog is awaited.
local fencers = require("roost.pacemaker.fencers")
local roles = require("roost.pacemaker.roles")
local values = require("roost.cib.values")

local DEFAULT_TIMEOUT = 60000

---@class roost.FencingTime  in milliseconds
---@field timeout_ms integer  of the devices
---@field delay_ms integer
---@field watchdog_ms integer

---@param node roost.pacemaker.Node
---@return integer
local function priority_of(node)
  local sum = 0
  for _, resource in ipairs(node.status.active) do
    local priority = values.integer(resource.meta.priority) or 0
    if priority ~= 0 and resource.status.role == roles.PROMOTED then
      priority = priority + 1
    end
    sum = sum + priority
  end
  return sum
end

--- Without a majority, the fencing of the lost node that runs the most important resources is held back.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return integer
local function priority_delay(plan, node)
  local delay = values.duration(plan.config.options.written["priority-fencing-delay"])
  if delay == 0 or node.definition.remote or node.status.online then
    return 0
  end
  local own, lead, outranks = priority_of(node), 0, false
  for _, member in ipairs(plan.nodes) do
    if not member.definition.remote then
      local priority = priority_of(member)
      if priority > own then
        return 0
      end
      outranks = outranks or priority < own
      lead = lead + (member.status.online and 1 or -1) -- of the online nodes over the others
    end
  end
  if outranks and lead <= 0 then
    return delay
  end
  return 0
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return roost.FencingTime
---@return roost.FenceDelay  with the agents' own `delay`, which is spent within their timeouts
return function(graph, action)
  local plan, node = graph.plan, action.node --[[@as roost.pacemaker.Node]]
  local usual = values.timespan(plan.config.options.written["stonith-timeout"]) or DEFAULT_TIMEOUT
  local time = { timeout_ms = 0, delay_ms = 0, watchdog_ms = 0 }
  local held = { least_ms = math.huge, most_ms = 0 }

  local function try(device, operation)
    local given = device.parameters
    time.timeout_ms = time.timeout_ms + (values.timespan(given["pcmk_" .. operation .. "_timeout"]) or usual)
    if operation ~= "on" then
      local most, least = fencers.delay(device, node)
      local own = values.duration(given.delay)
      time.delay_ms = time.delay_ms + most
      held.least_ms = math.min(held.least_ms, least + own)
      held.most_ms = held.most_ms + most + own
    end
  end

  local levels, named = fencers.levels(plan, node), {}
  for _, device in ipairs(fencers.covering(plan, node)) do
    named[device.name] = device
    if not levels[1] then
      try(device, action.operation)
    end
  end
  for _, names in ipairs(levels) do
    for _, name in ipairs(names) do
      if named[name] and names[2] and action.operation == "reboot" then
        try(named[name], "off") -- all the supplies of a node must be off at once
        try(named[name], "on")
      elseif named[name] then
        try(named[name], action.operation)
      end
    end
  end
  if action.operation ~= "on" then
    local for_priority = priority_delay(plan, node)
    time.delay_ms = time.delay_ms + for_priority
    time.watchdog_ms = fencers.watchdog_wait(plan, node)
    if time.timeout_ms == 0 then -- no device is tried
      held = { least_ms = time.watchdog_ms, most_ms = time.watchdog_ms }
    end
    held = { least_ms = held.least_ms + for_priority, most_ms = held.most_ms + for_priority }
  end
  if time.timeout_ms == 0 and time.watchdog_ms == 0 then
    time.timeout_ms = usual
  end
  return time, held
end
