--- How long a fencing can take: every device that may be tried runs into its timeout, and then the watchdog is awaited.
local operations = require("roost.pacemaker.operations")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local DEFAULT_TIMEOUT = 60000
local USUAL_WATCHDOG_WAIT = 10000 -- twice SBD's default, for a negative option: the real figure is not in the CIB

---@class roost.FencingTime  in milliseconds
---@field timeout_ms integer  of the devices
---@field delay_ms integer
---@field watchdog_ms integer
---@field has_no_device? boolean  nothing that is configured covers the node

--- What a text such as "n1:5s;n2:0" gives for a node.
---@param map string?
---@param node roost.pacemaker.Node
---@return string?
local function mapped(map, node)
  for name, value in (map or ""):gmatch("([^;%s:=]+)[:=]([^;%s]*)") do
    if name:lower() == node.name:lower() then
      return value
    end
  end
end

--- A device that lists no hosts finds them out for itself, and so may cover any.
---@param given table<string, string>  a device's parameters
---@param node roost.pacemaker.Node
---@return boolean
local function may_cover(given, node)
  if not (given.pcmk_host_list or given.pcmk_host_map) or (given.pcmk_host_check or "static-list") ~= "static-list" then
    return true
  end
  for name in (given.pcmk_host_list or ""):gmatch("[^%s,;]+") do
    if name:lower() == node.name:lower() then
      return true
    end
  end
  return mapped(given.pcmk_host_map, node) ~= nil
end

--- The parameters of each device that is not disabled, by its name.
---@param graph roost.ActionGraph
---@return table<string, table<string, string>>
local function devices_of(graph)
  local devices = {}
  for _, state in ipairs(parts.primitives(graph.tops)) do
    local resource = state.resource
    if
      resource.is_fence_device
      and not resource.orphan
      and (resource.meta["target-role"] or ""):lower() ~= "stopped"
    then
      if resource.definition.element.type ~= "fence_watchdog" then
        devices[resource.name] = operations.parameters(graph.plan.config, resource.definition)
      end
    end
  end
  return devices
end

--- The names of the devices of each level that may be tried. Levels for a pattern are taken to match.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return { [integer]: string, is_certain: boolean }[]
local function levels_for(graph, node)
  local topology = tree.child(tree.child(graph.plan.cluster.root, "configuration"), "fencing-topology")
  local levels = {}
  for _, level in ipairs(tree.children(topology, "fencing-level")) do
    local attribute = level["target-attribute"]
    local has_attribute = attribute and node.attributes[attribute] == level["target-value"]
    if has_attribute or level["target-pattern"] or (level.target or ""):lower() == node.name:lower() then
      local names = { is_certain = not level["target-pattern"] }
      for name in (level.devices or ""):gmatch("[^,%s]+") do
        table.insert(names, name)
      end
      table.insert(levels, names)
    end
  end
  return levels
end

---@param given table<string, string>
---@param node roost.pacemaker.Node
---@return integer
local function delay_of(given, node)
  local base = given.pcmk_delay_base ---@type string?
  if base and base:find(":") then
    base = mapped(base, node)
  end
  return math.max(values.duration(given.pcmk_delay_max), values.duration(base))
end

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
      lead = lead + (member.status.online and 1 or -1)
    end
  end
  return outranks and lead <= 0 and delay or 0
end

---@param options table
---@return integer
local function watchdog_wait(options)
  local written = options.watchdog and options.written["stonith-watchdog-timeout"] or "0"
  return written:find("^%s*%-") and USUAL_WATCHDOG_WAIT or values.duration(written)
end

---@type table<roost.ActionGraph, table>
local known_devices = setmetatable({}, { __mode = "k" })

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return roost.FencingTime
return function(graph, action)
  known_devices[graph] = known_devices[graph] or devices_of(graph)
  local devices, options = known_devices[graph], graph.plan.config.options
  local node = action.node --[[@as roost.pacemaker.Node]]
  local usual = values.timespan(options.written["stonith-timeout"]) or DEFAULT_TIMEOUT
  local time, levels = { timeout_ms = 0, delay_ms = 0, watchdog_ms = 0 }, levels_for(graph, node)

  local function try(given, operation)
    time.timeout_ms = time.timeout_ms + (values.timespan(given["pcmk_" .. operation .. "_timeout"]) or usual)
    if operation ~= "on" then
      time.delay_ms = time.delay_ms + delay_of(given, node)
    end
  end

  local is_named, has_own_levels = {}, false
  for _, names in ipairs(levels) do
    has_own_levels = has_own_levels or names.is_certain
    for _, name in ipairs(names) do
      is_named[name] = true
      if devices[name] and names[2] and action.operation == "reboot" then
        try(devices[name], "off") -- all the supplies of a node must be off at once
        try(devices[name], "on")
      elseif devices[name] then
        try(devices[name], action.operation)
      end
    end
  end
  for name, given in pairs(devices) do
    if not (has_own_levels or is_named[name]) and may_cover(given, node) then
      try(given, action.operation)
    end
  end
  if action.operation ~= "on" then
    time.delay_ms = time.delay_ms + priority_delay(graph.plan, node)
    time.watchdog_ms = watchdog_wait(options)
  end
  time.has_no_device = time.timeout_ms == 0 and time.watchdog_ms == 0
  if time.has_no_device then
    time.timeout_ms = usual
  end
  return time
end
