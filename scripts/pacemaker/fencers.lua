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

--- It only waits for the message of a node that is saving a crash dump, so it fails for one that is dead or cut off.
local LISTENER = "fence_kdump"

--- It only decides whether the other devices of its level may go on.
local GATE = "fence_heuristics_ping"

--- They take away a reservation on shared storage, which lets only one of two rivals through.
local RESERVES = { fence_scsi = true, fence_mpath = true }

local SBD = { fence_sbd = true, ["external/sbd"] = true }

---@class roost.FenceDevice
---@field name string
---@field resource roost.pacemaker.Resource  of a clone, the first instance
---@field agent string
---@field is_enabled boolean
---@field is_watchdog boolean  it only says which nodes have a watchdog
---@field parameters table<string, string>  they may hold passwords: never print one

--- Why a node cannot be fenced.
---@class roost.Unfenceable
---@field kind string  a key of `OBSTACLES`
---@field devices? roost.FenceDevice[]  those that cover the node, if the fault is theirs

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
        agent = definition.element.type,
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

--- How long Pacemaker holds back a device's fencing of a node, in milliseconds.
---@param device roost.FenceDevice
---@param node roost.pacemaker.Node
---@return integer most
---@return integer least  the rest is random
function fencers.delay(device, node)
  local base = device.parameters.pcmk_delay_base ---@type string?
  if base and base:find(":") then
    base = fencers.mapped(base, node)
  end
  return math.max(values.duration(device.parameters.pcmk_delay_max), values.duration(base)), values.duration(base)
end

--- The hosts that a plugin of Linux-HA answers with when Pacemaker asks it. Each may have more after a ":" or "=".
---@param device roost.FenceDevice
---@return string?
local function plugin_hosts(device)
  local given = device.parameters
  if (device.agent or ""):find("^fence_") or given.hostlist == "AUTO" then -- then it asks the hardware
    return nil
  end
  return given.hostlist or given.HOSTLIST or given.hostname or given.nodename
end

--- How Pacemaker finds out whether a device covers a node.
---@param device roost.FenceDevice
---@return string
local function host_check(device)
  local given = device.parameters
  if given.pcmk_host_check then
    return given.pcmk_host_check:lower()
  end
  return (given.pcmk_host_list or given.pcmk_host_map) and "static-list" or "dynamic-list"
end

--- The names of the hosts that a device covers, in lower case. Nothing if the configuration does not say.
---@param device roost.FenceDevice
---@return table<string, true>?
local function hosts_of(device)
  local check, hosts = host_check(device), {}
  local listed
  if check == "static-list" then
    listed = device.parameters.pcmk_host_list or ""
  elseif check == "dynamic-list" then
    listed = plugin_hosts(device)
    listed = listed and listed:gsub("[:=][^%s,;]*", "")
  end
  if not listed then
    return nil
  end
  for name in listed:gmatch("[^%s,;]+") do
    hosts[name:lower()] = true
  end
  return hosts
end

--- A device that lists no hosts finds them out for itself, and so may cover any.
---@param device roost.FenceDevice
---@param node roost.pacemaker.Node
---@return boolean
function fencers.covers(device, node)
  local hosts = hosts_of(device)
  return not hosts or hosts[node.name:lower()] or fencers.mapped(device.parameters.pcmk_host_map, node) ~= nil
end

--- Whether it is only assumed that a device covers a node. One that works through a disk reaches all that use it.
---@param device roost.FenceDevice
---@return boolean
function fencers.is_unlisted(device)
  return not (hosts_of(device) or RESERVES[device.agent] or SBD[device.agent])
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

--- The names of a fencing level's devices.
---@param level roost.Element
---@return string[]
function fencers.names_in(level)
  local names = {}
  for name in (level.devices or ""):gmatch("[^,%s]+") do
    table.insert(names, name)
  end
  return names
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
  return list.map(levels, fencers.names_in)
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

--- Whether the cluster is to rely on a watchdog, though it has said that it has none. Pacemaker then shuts down.
---@param plan roost.pacemaker.Plan
---@return boolean
function fencers.misses_watchdog(plan)
  local written = plan.config.options.written
  local timeout = (written["stonith-watchdog-timeout"] or ""):gsub("^%s*%-", "")
  return values.boolean(written["have-watchdog"]) == false and values.duration(timeout) > 0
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

--- A level works if all its devices do, and one of them fences.
---@param names string[]
---@param working table<string, roost.FenceDevice>
---@param has_watchdog boolean
---@return boolean
local function level_works(names, working, has_watchdog)
  local fences = false
  for _, name in ipairs(names) do
    local device = working[name]
    if not (device or (has_watchdog and name == "watchdog")) then
      return false
    end
    fences = fences or not device or device.agent ~= GATE
  end
  return fences
end

---@param device roost.FenceDevice
---@return boolean
function fencers.can_fence_alone(device)
  return device.agent ~= LISTENER and device.agent ~= GATE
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

--- Whether some device or level can fence a node. If it has levels, no other device is tried.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param has_watchdog boolean
---@param all_up? boolean
---@param left_out? roost.FenceDevice[]
---@return boolean
local function has_means(plan, node, has_watchdog, all_up, left_out)
  local function can_use(user)
    if all_up then
      return user ~= node
    end
    return can_act(plan, user, node)
  end
  local working, is_any = {}, has_watchdog
  for _, device in ipairs(fencers.covering(plan, node)) do
    local counts = device.agent ~= LISTENER and not (left_out and list.find(left_out, device))
    if counts and list.any(fencers.users(plan, device.resource), can_use) then
      working[device.name] = device
      is_any = is_any or fencers.can_fence_alone(device)
    end
  end
  local levels = fencers.levels(plan, node)
  if not levels[1] then
    return is_any
  end
  return list.any(levels, function(names)
    return level_works(names, working, has_watchdog)
  end)
end

--- How a node that can be fenced is fenced.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param all_up? boolean  take all other nodes as up
---@return roost.FenceMeans
function fencers.means(plan, node, all_up)
  if not has_means(plan, node, false, all_up) then
    return "watchdog"
  end
  local cuts_power = list.any(fencers.covering(plan, node), function(device)
    return fencers.can_fence_alone(device) and not RESERVES[device.agent]
  end)
  return cuts_power and "power" or "reservation"
end

--- A watchdog resets a node that has lost quorum, and with `two_node` none ever does. That holds too where `two_node`
--- is only assumed: a verdict cannot take the quorum of one kind of cluster, and the fencing of another.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.Unfenceable?
local function watchdog_obstacle(plan, node)
  if node.definition.remote then
    return nil
  end
  local rules = require("roost.pacemaker.quorum.memory").rules(plan.cluster, plan.options)
  if rules.two_node then
    return { kind = rules.source and "two-node" or "assumed-two-node" }
  end
end

--- A guest is fenced through its container. A node whose connection is no longer configured is on its way out, and
--- its history need not tell that it was a guest.
---@param node roost.pacemaker.Node
---@return boolean
function fencers.needs_device(node)
  local is_removed = node.connection and node.connection.orphan
  return not (nodes.container_of(node) or node.definition.ping or is_removed)
end

--- Why a node cannot be fenced now. Nothing if it can.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node  no guest
---@param all_up? boolean  take all other nodes as up
---@return roost.Unfenceable?
function fencers.obstacle(plan, node, all_up)
  if has_means(plan, node, false, all_up) then
    return nil
  elseif fencers.watchdog_wait(plan, node) > 0 and has_means(plan, node, true, all_up) then
    return watchdog_obstacle(plan, node)
  end

  local covering = fencers.covering(plan, node)
  local able = list.filter(covering, fencers.can_fence_alone)
  local disabled = list.filter(fencers.devices(plan), function(device)
    return not (device.is_enabled or device.is_watchdog) and fencers.covers(device, node)
  end)
  if fencers.levels(plan, node)[1] then
    return { kind = "no-level" }
  elseif able[1] then
    return { kind = "no-user", devices = able }
  elseif disabled[1] then
    return { kind = "disabled", devices = disabled }
  elseif covering[1] then
    return { kind = "powerless", devices = covering }
  elseif plan.config.options.watchdog and not fencers.devices(plan)[1] then
    return { kind = "no-watchdog-timeout" }
  end
  return { kind = "no-device" }
end

--- The devices of a node that are in doubt, if it can be fenced with them, but not without them.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@param is_in_doubt fun(device: roost.FenceDevice): boolean
---@param all_up? boolean  take all other nodes as up
---@return roost.FenceDevice[]
function fencers.relied_on(plan, node, is_in_doubt, all_up)
  if not plan.config.options.fencing or nodes.container_of(node) then
    return list.NONE
  end
  local in_doubt = list.filter(fencers.covering(plan, node), function(device)
    return device.agent ~= LISTENER and is_in_doubt(device)
  end)
  if not in_doubt[1] then
    return list.NONE
  end
  local has_watchdog = fencers.watchdog_wait(plan, node) > 0 and not watchdog_obstacle(plan, node)
  if has_means(plan, node, has_watchdog, all_up) and not has_means(plan, node, has_watchdog, all_up, in_doubt) then
    return in_doubt
  end
  return list.NONE
end

local OBSTACLES = {
  ["no-device"] = "no fence device covers NODE",
  ["no-user"] = "no other node that is up may use DEVICES to fence NODE",
  ["no-level"] = "each fencing level of NODE has a device that does not cover it, that no other node can use, "
    .. "or that cannot fence a dead node",
  ["no-watchdog-timeout"] = "no fence device covers NODE, and a watchdog counts only with a stonith-watchdog-timeout",
  disabled = "what could fence NODE is disabled (DEVICES)",
  powerless = "NODE has only DEVICES, whose agent cannot fence a node that is dead or cut off",
  ["two-node"] = "NODE has only a watchdog, which cannot fence with two_node: neither node ever loses quorum",
  ["assumed-two-node"] = "NODE has only a watchdog, which cannot fence with two_node, as is assumed of two nodes "
    .. "(if there is a quorum device, give --corosync or --quorum-device)",
}

---@param obstacle roost.Unfenceable
---@param node roost.pacemaker.Node
---@return string
function fencers.text(obstacle, node)
  local blanks = { NODE = node.name, DEVICES = obstacle.devices and words.names(obstacle.devices) }
  return (OBSTACLES[obstacle.kind]:gsub("%u+", blanks))
end

return fencers
