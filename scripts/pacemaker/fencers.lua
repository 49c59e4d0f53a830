--- Who can fence whom. The scheduler asks for a fencing if there is any device at all. Whether that can succeed is up
--- to the devices' lists of hosts, the nodes that may use them, the fencing levels and the watchdog.
local core = require("roost.core")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local operations = require("roost.pacemaker.operations")
local roles = require("roost.pacemaker.roles")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local words = require("roost.words")

local fencers = {}

local USUAL_WATCHDOG_WAIT = 10000 -- twice SBD's default, for a negative option: the real figure is not in the CIB

---@class roost.FenceDevice
---@field name string
---@field resource roost.pacemaker.Resource  of a clone, the first instance
---@field is_enabled boolean
---@field is_watchdog boolean  it only says which nodes have a watchdog
---@field parameters table<string, string>  they may hold passwords: never print one

--- Why a node cannot be fenced.
---@class roost.Unfenceable
---@field kind "no-device"|"no-user"|"no-level"|"no-watchdog-timeout"
---@field devices? roost.FenceDevice[]  for "no-user", those that cover the node

--- The nodes of the cluster that may use a device. It need not run there: only location constraints count.
---@param plan roost.pacemaker.Plan
---@param device roost.pacemaker.Resource
---@return roost.pacemaker.Node[]
function fencers.users(plan, device)
  local scores = {}
  local holder = device ---@type roost.pacemaker.Resource?
  while holder do
    for _, location in ipairs(holder.placement.locations) do
      if location.kind == "location" and not location.role then
        for _, node in ipairs(location.nodes) do
          scores[node] = core.add(scores[node] or 0, location.scores:get(node) or 0)
        end
      end
    end
    holder = holder.parent
  end
  return list.filter(plan.nodes, function(node)
    if node.definition.remote or node.definition.ping then
      return false
    elseif scores[node] then
      return scores[node] >= 0
    end
    return plan.config.options.symmetric
  end)
end

---@type table<roost.pacemaker.Plan, roost.FenceDevice[]>
local known_devices = setmetatable({}, { __mode = "k" })

--- Each configured device once.
---@param plan roost.pacemaker.Plan
---@return roost.FenceDevice[]
function fencers.devices(plan)
  if known_devices[plan] then
    return known_devices[plan]
  end
  local devices, seen = {}, {}
  for _, primitive in ipairs(plan:primitives()) do
    local definition = primitive.definition
    if primitive.is_fence_device and not (primitive.orphan or seen[definition]) then
      seen[definition] = true
      table.insert(devices, {
        name = primitive.name,
        resource = primitive,
        is_enabled = definition.target_role ~= roles.STOPPED,
        is_watchdog = definition.element.type == "fence_watchdog",
        parameters = operations.parameters(plan.config, definition),
      })
    end
  end
  known_devices[plan] = devices
  return devices
end

--- What a text such as "n1:5s;n2:0" gives for a node.
---@param map string?
---@param node roost.pacemaker.Node
---@return string?
function fencers.mapped(map, node)
  for name, value in (map or ""):gmatch("([^;%s:=]+)[:=]([^;%s]*)") do
    if name:lower() == node.name:lower() then
      return value
    end
  end
end

--- A device that lists no hosts finds them out for itself, and so may cover any.
---@param device roost.FenceDevice
---@param node roost.pacemaker.Node
---@return boolean
function fencers.covers(device, node)
  local given = device.parameters
  if given.pcmk_host_check then
    if given.pcmk_host_check:lower() ~= "static-list" then
      return true
    end
  elseif not (given.pcmk_host_list or given.pcmk_host_map) then
    return true
  end
  for name in (given.pcmk_host_list or ""):gmatch("[^%s,;]+") do
    if name:lower() == node.name:lower() then
      return true
    end
  end
  return fencers.mapped(given.pcmk_host_map, node) ~= nil
end

---@param plan roost.pacemaker.Plan
---@param level roost.Element
---@param node roost.pacemaker.Node
---@return boolean
local function is_for_a_set_with(plan, level, node)
  local attribute, pattern = level["target-attribute"], level["target-pattern"]
  if attribute then
    return (node.attributes[attribute] or ""):lower() == (level["target-value"] or ""):lower()
  elseif pattern then
    local regex = require("roost.pacemaker.constraints.pattern").compile(plan, pattern, level, "a target-pattern")
    return regex ~= nil and regex:match(node.name) ~= nil
  end
  return false
end

--- The names of the devices of each fencing level for a node. Levels that name it hide those that only match it.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return string[][]
function fencers.levels(plan, node)
  local all = tree.children(tree.find(plan.cluster.root, "configuration", "fencing-topology"), "fencing-level")
  local levels = list.filter(all, function(level)
    return (level.target or ""):lower() == node.name:lower()
  end)
  if not levels[1] then
    levels = list.filter(all, function(level)
      return is_for_a_set_with(plan, level, node)
    end)
  end
  return list.map(levels, function(level)
    local names = {}
    for name in (level.devices or ""):gmatch("[^,%s]+") do
      table.insert(names, name)
    end
    return names
  end)
end

--- How long the cluster waits until it takes a node to have fenced itself, in milliseconds. At 0 it never does.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return integer
function fencers.watchdog_wait(plan, node)
  local options = plan.config.options
  local written = options.written["stonith-watchdog-timeout"]
  if not (options.watchdog and written) then
    return 0
  end
  for _, device in ipairs(fencers.devices(plan)) do
    if device.is_watchdog and not (device.is_enabled and fencers.covers(device, node)) then
      return 0
    end
  end
  if written:find("^%s*%-") then
    return USUAL_WATCHDOG_WAIT
  end
  return values.duration(written)
end

--- The enabled devices that cover a node, without the watchdog.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.FenceDevice[]
function fencers.covering(plan, node)
  return list.filter(fencers.devices(plan), function(device)
    return device.is_enabled and not device.is_watchdog and fencers.covers(device, node)
  end)
end

---@param names string[]
---@param works table<string, boolean>
---@return boolean
local function all_work(names, works)
  for _, name in ipairs(names) do
    if not works[name] then
      return false
    end
  end
  return names[1] ~= nil
end

--- Only a sound node fences another, except where the loss of quorum has all nodes fence each other and themselves.
---@param plan roost.pacemaker.Plan
---@param user roost.pacemaker.Node
---@param target roost.pacemaker.Node
---@return boolean
local function can_act(plan, user, target)
  if plan.status.quorum_policy == "suicide" and not plan.status.has_quorum then
    return user.status.online
  end
  return user ~= target and nodes.is_sound(user)
end

--- Why a node cannot be fenced now. Nothing if it can.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node  no guest
---@return roost.Unfenceable?
function fencers.obstacle(plan, node)
  local covering, works = fencers.covering(plan, node), {}
  for _, device in ipairs(covering) do
    for _, user in ipairs(fencers.users(plan, device.resource)) do
      if can_act(plan, user, node) then
        works[device.name] = true
      end
    end
  end
  if fencers.watchdog_wait(plan, node) > 0 then
    works.watchdog = true
  end

  local levels = fencers.levels(plan, node)
  if levels[1] then -- then no other device is tried
    for _, names in ipairs(levels) do
      if all_work(names, works) then
        return nil
      end
    end
    return { kind = "no-level" }
  elseif next(works) then
    return nil
  elseif covering[1] then
    return { kind = "no-user", devices = covering }
  elseif plan.config.options.watchdog and not fencers.devices(plan)[1] then
    return { kind = "no-watchdog-timeout" }
  end
  return { kind = "no-device" }
end

local OBSTACLES = {
  ["no-device"] = "no fence device covers %s",
  ["no-level"] = "each fencing level of %s has a device that does not cover it, or that no other node can use",
  ["no-watchdog-timeout"] = "no fence device covers %s, and a watchdog counts only with a stonith-watchdog-timeout",
}

---@param obstacle roost.Unfenceable
---@param node roost.pacemaker.Node
---@return string
function fencers.text(obstacle, node)
  if obstacle.devices then
    return ("no other node that is up may use %s to fence %s"):format(words.names(obstacle.devices), node.name)
  end
  return OBSTACLES[obstacle.kind]:format(node.name)
end

return fencers
