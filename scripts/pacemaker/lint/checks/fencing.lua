--- Fencing that cannot happen, or that takes both nodes.
local agents = require("roost.pacemaker.agents")
local edits = require("roost.pacemaker.lint.edits")
local fencers = require("roost.pacemaker.fencers")
local list = require("roost.list")
local values = require("roost.cib.values")

---@param survey roost.Survey
---@return boolean
local function are_all_disabled(survey)
  local devices = fencers.devices(survey.plan)
  if not devices[1] or (survey.members[1] and fencers.watchdog_wait(survey.plan, survey.members[1]) > 0) then
    return false
  end
  return not list.any(devices, function(device)
    return device.is_enabled
  end)
end

--- Why each node could not be fenced with all the others up.
---@param survey roost.Survey
---@return table<roost.pacemaker.Node, roost.Unfenceable>
local function obstacles(survey)
  local plan, by_node = survey.plan, {}
  if survey.options.fencing and plan.status.has_fence_device and not are_all_disabled(survey) then
    for _, node in ipairs(plan.nodes) do
      local has_peer = survey.members[node.definition.remote and 1 or 2]
      if has_peer and fencers.needs_device(node) then
        by_node[node] = fencers.obstacle(plan, node, true)
      end
    end
  end
  return by_node
end

--- Removes the plain bans that keep the other nodes from a device.
---@param survey roost.Survey
---@param device roost.FenceDevice
---@param victim roost.pacemaker.Node
---@return roost.Edit[]?
local function lifting_bans(survey, device, victim)
  if not survey.options.symmetric then
    return nil
  end
  local removals = {}
  for _, location in ipairs(device.resource.top.placement.locations) do
    local element, node = location.element or list.NONE, location.nodes[1]
    local is_plain = element.rsc and element.node and element.id
    if is_plain and node ~= victim and (location.scores:get(node) or 0) < 0 then
      table.insert(removals, { kind = "remove", id = element.id })
    end
  end
  return removals[1] and removals
end

--- An obstacle without one is no finding here: another check has it, or it is only assumed.
local MENDS = {
  ["no-device"] = "add it to the pcmk_host_list or pcmk_host_map of a device, under exactly this name",
  ["no-user"] = "allow the device on the other nodes; ban it only from the node that it fences",
  ["no-level"] = "give it a level whose devices all cover it, and are allowed on another node",
  disabled = "enable the device",
  powerless = "add a device that switches the node off, in a later fencing level",
  ["two-node"] = "add a quorum device, or a shared disk for SBD",
}

---@param devices roost.FenceDevice[]
---@return roost.pacemaker.Resource[]
local function resources_of(devices)
  return list.map(devices, function(device)
    return device.resource
  end)
end

---@param survey roost.Survey
---@param obstacle roost.Unfenceable
---@param node roost.pacemaker.Node
---@return roost.Edit[]?
local function clearing(survey, obstacle, node)
  if obstacle.kind == "no-user" then
    return lifting_bans(survey, obstacle.devices[1], node)
  elseif obstacle.kind == "disabled" then
    return edits.unset(survey, resources_of(obstacle.devices), "target-role")
  end
end

--- Whether priority-fencing-delay can tell the nodes apart.
---@param survey roost.Survey
---@return boolean
local function has_priority_delay(survey)
  return values.duration(survey.options.written["priority-fencing-delay"]) > 0
    and list.any(survey.primitives, function(primitive)
      return (values.integer(primitive.meta.priority) or 0) ~= 0
    end)
end

--- The devices that cover a node, and their delay in milliseconds. Nothing if part of that is random, or if they do
--- not switch it off: then two nodes cannot take each other down.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return { devices: roost.FenceDevice[], delay: integer }?
local function fixed_delay(plan, node)
  if fencers.means(plan, node, true) ~= "power" then
    return nil
  end
  local way = { devices = fencers.covering(plan, node), delay = 0 }
  for _, device in ipairs(way.devices) do
    local most, least = fencers.delay(device, node)
    if most > least then
      return nil
    end
    way.delay = math.max(way.delay, most + values.duration(device.parameters.delay))
  end
  return way
end

--- Whether both nodes go on when the network between them fails, and whether that is known or only usual.
---@param survey roost.Survey
---@return boolean? go_on
---@return boolean is_known
local function both_go_on(survey)
  if survey.options.quorum_policy == "ignore" then
    return true, true
  end
  local rules = require("roost.pacemaker.quorum.memory").rules(survey.plan.cluster, survey.plan.options)
  return rules.two_node, rules.source ~= nil
end

--- A watchdog resets only a node that gives up for lack of quorum. This says why none would, if that is so.
---@param survey roost.Survey
---@return string? reason
---@return boolean? is_known
local function why_none_gives_up(survey)
  if survey.options.quorum_policy == "ignore" then
    return "no-quorum-policy is ignore", true
  elseif #survey.members == 2 then
    local go_on, is_known = both_go_on(survey)
    if go_on then
      return "neither of two nodes ever loses quorum", is_known
    end
  end
end

--- Whether it does harm on two nodes that know nothing of each other.
---@param primitive roost.pacemaker.Resource
---@return boolean?
local function must_not_run_twice(primitive)
  local agent = primitive.definition.element.type
  return agents.STORAGE[agent] or agents.ADDRESSES[agent] or primitive.top.definition.promotable
end

local UNLESS_DEVICE = ", unless corosync.conf has a quorum device"

---@type roost.pacemaker.Check[]
return {
  {
    name = "no-fence-device",
    level = "error",
    problem = "fencing is on, but there is no fence device",
    consequence = "the cluster starts nothing, and recovers nothing from a node that is lost",
    mend = "add a fence device, or SBD",
    find = function(survey, found)
      if survey.options.fencing and not survey.plan.status.has_fence_device and survey.primitives[1] then
        found(survey:option("stonith-enabled"))
      end
    end,
  },
  {
    name = "watchdog-without-timeout",
    level = "error",
    problem = "there is no fence device, and the watchdog counts only with a stonith-watchdog-timeout",
    consequence = "a node that is lost is never taken to have fenced itself, so what ran there is not recovered",
    mend = "{first}set it to twice SBD_WATCHDOG_TIMEOUT; -1 stands for that, if it is the same on all nodes",
    find = function(survey, found)
      local by_node = survey:once(obstacles)
      local is_idle = list.any(survey.members, function(node)
        return by_node[node] and by_node[node].kind == "no-watchdog-timeout"
      end)
      if not is_idle then
        return
      end
      local facts = { first = "", edits = edits.option("stonith-watchdog-timeout", "-1") }
      if why_none_gives_up(survey) then -- the timeout alone would let both sides of a split run everything
        facts = { first = "see to it that a node which is cut off loses quorum and stops; then " }
      end
      found(survey:option("stonith-watchdog-timeout"), facts)
    end,
  },
  {
    name = "timeout-without-watchdog",
    level = "error",
    problem = "stonith-watchdog-timeout is set, but have-watchdog is false",
    consequence = "Pacemaker shuts down on each node where SBD is not running",
    mend = "remove the option, and set it only once the cluster has been restarted with SBD on all nodes",
    find = function(survey, found)
      if fencers.misses_watchdog(survey.plan) then
        found(survey:option("stonith-watchdog-timeout"), { edits = edits.option("stonith-watchdog-timeout") })
      end
    end,
  },
  {
    name = "watchdog-alone",
    level = "warning",
    problem = "only a watchdog fences {nodes}, and {reason}",
    consequence = "a node that is cut off goes on, while the others take it for fenced and start its services{unless}",
    mend = "add a fence device or a shared disk for SBD; or have three votes, and do not ignore quorum",
    find = function(survey, found)
      if not (survey.options.fencing and survey.options.watchdog and survey.members[2]) then
        return
      end
      local plan, by_node = survey.plan, survey:once(obstacles)
      local reliant = list.filter(survey.members, function(node)
        local is_reported = by_node[node] and by_node[node].kind ~= "assumed-two-node" -- by another check
        local has_watchdog = not is_reported and fencers.watchdog_wait(plan, node) > 0
        return has_watchdog and fencers.means(plan, node, true) == "watchdog"
      end)
      local reason, is_known = why_none_gives_up(survey)
      if reliant[1] and reason then
        found(survey:option("stonith-watchdog-timeout"), {
          nodes = reliant,
          reason = reason,
          unless = is_known and "" or UNLESS_DEVICE,
          level = not is_known and "note" or nil,
        })
      end
    end,
  },
  {
    name = "fence-devices-disabled",
    level = "error",
    problem = "every fence device has target-role Stopped: {devices}",
    consequence = "a disabled device is not used, so nothing is recovered from a node that is lost",
    mend = "enable them",
    find = function(survey, found)
      if survey.options.fencing and are_all_disabled(survey) then
        local devices = resources_of(fencers.devices(survey.plan))
        found(devices[1].definition.element, { devices = devices, edits = edits.unset(survey, devices, "target-role") })
      end
    end,
  },
  {
    name = "unfenceable-node",
    level = "warning",
    problem = "{obstacle}",
    consequence = "if it is lost it cannot be fenced, and what ran there is not recovered",
    mend = "{instead}",
    find = function(survey, found)
      local by_node = survey:once(obstacles)
      for _, node in ipairs(survey.plan.nodes) do
        local obstacle = by_node[node]
        if obstacle and MENDS[obstacle.kind] then
          found(node.definition.element or survey.configuration, {
            id = node.name,
            obstacle = fencers.text(obstacle, node),
            instead = MENDS[obstacle.kind],
            edits = clearing(survey, obstacle, node),
          })
        end
      end
    end,
  },
  {
    name = "unknown-fence-device",
    level = "error",
    problem = 'this fencing level uses "{device}", which is no fence device',
    consequence = "the level always fails",
    mend = "correct the name, or delete the level",
    find = function(survey, found)
      local known = { watchdog = true }
      for _, device in ipairs(fencers.devices(survey.plan)) do
        known[device.name] = true
      end
      for _, level in ipairs(survey:all("fencing-level")) do
        for _, device in ipairs(fencers.names_in(level)) do
          if not known[device] then
            found(level, { device = device })
          end
        end
      end
    end,
  },
  {
    name = "fence-race",
    level = "warning",
    problem = "no delay gives {one} or {other} a head start in fencing the other",
    consequence = "if the network between them fails, they can switch each other off{unless}",
    mend = "delay the fencing of one node with pcmk_delay_base, or of both at random with pcmk_delay_max",
    find = function(survey, found)
      local plan, one, other = survey.plan, survey.members[1], survey.members[2]
      if not survey.options.fencing or #survey.members ~= 2 or has_priority_delay(survey) then
        return
      end
      local first, second = fixed_delay(plan, one), fixed_delay(plan, other)
      if next(survey:once(obstacles)) or not (first and second and first.delay == second.delay) then
        return
      end
      local go_on, is_known = both_go_on(survey)
      if go_on then
        local device = assert(list.first(first.devices, fencers.can_fence_alone))
        local name = list.find(second.devices, device) and "pcmk_delay_max" or "pcmk_delay_base"
        found(device.resource.definition.element, {
          one = one,
          other = other,
          unless = is_known and "" or UNLESS_DEVICE,
          level = not is_known and "note" or nil,
          edits = first.delay == 0 and { { kind = "parameter", resource = device.name, name = name, value = "15s" } },
        })
      end
    end,
  },
  {
    name = "fencing-off",
    level = "note",
    problem = "fencing is off in a cluster with data, an address or a promoted role: {resources}",
    consequence = "a node that only seems lost goes on writing and answering while another takes over",
    mend = "add a fence device, and set stonith-enabled=true",
    find = function(survey, found)
      local at_risk = list.filter(survey.primitives, must_not_run_twice)
      if not survey.options.fencing and #survey.members >= 2 and at_risk[1] then
        found(survey:option("stonith-enabled"), { resources = at_risk })
      end
    end,
  },
}
