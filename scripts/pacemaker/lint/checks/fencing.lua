--- Fencing that cannot happen.
local list = require("roost.list")

---@param survey roost.Survey
---@return roost.pacemaker.Resource[]
local function devices(survey)
  return list.filter(survey.primitives, function(primitive)
    return primitive.is_fence_device
  end)
end

--- The nodes that the devices list, in lower case. Nothing if any device finds out for itself.
---@param survey roost.Survey
---@return table<string, true>?
local function listed_targets(survey)
  local targets = {}
  for _, device in ipairs(survey:once(devices)) do
    local given = survey:parameters(device)
    local hosts, map = given.pcmk_host_list, given.pcmk_host_map
    if not (hosts or map) or (given.pcmk_host_check or "static-list") ~= "static-list" then
      return nil
    end
    local mapped = (map or ""):gsub("[:=][^;%s]*", "") -- without the ports
    local listed = (hosts or "") .. " " .. mapped
    for name in listed:gmatch("[^%s,;]+") do
      targets[name:lower()] = true
    end
  end
  return targets
end

local STORAGE = { Filesystem = true, LVM = true, ["LVM-activate"] = true, drbd = true, controld = true }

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
    name = "fence-devices-disabled",
    level = "error",
    problem = "every fence device has target-role Stopped: {devices}",
    consequence = "a disabled device is not used, so nothing is recovered from a node that is lost",
    mend = "enable them",
    find = function(survey, found)
      local all = survey:once(devices)
      local disabled = list.filter(all, survey.is_disabled)
      if survey.options.fencing and not survey.options.watchdog and all[1] and #disabled == #all then
        found(all[1].definition.element, { devices = all })
      end
    end,
  },
  {
    name = "unfenceable-node",
    level = "warning",
    problem = "no fence device has {node} in its pcmk_host_list or pcmk_host_map",
    consequence = "if it is lost it cannot be fenced, and what ran there is not recovered",
    mend = "add it to a device, under exactly this name",
    find = function(survey, found)
      if not survey.options.fencing or survey.options.watchdog or #survey.members < 2 then
        return
      end
      local targets = listed_targets(survey)
      if not targets or #survey:once(devices) == 0 then
        return
      end
      for _, node in ipairs(survey.members) do
        if not targets[node.name:lower()] then
          found(node.definition.element or survey.configuration, { id = node.name, node = node })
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
      for _, device in ipairs(survey:once(devices)) do
        known[device.name] = true
      end
      for _, level in ipairs(survey:all("fencing-level")) do
        for device in (level.devices or ""):gmatch("[^,%s]+") do
          if not known[device] then
            found(level, { device = device })
          end
        end
      end
    end,
  },
  {
    name = "fencing-off",
    level = "note",
    problem = "fencing is off in a cluster that holds data: {resources}",
    consequence = "a node that only seems lost goes on writing while another takes over",
    mend = "add a fence device, and set stonith-enabled=true",
    find = function(survey, found)
      local at_risk = list.filter(survey.primitives, function(primitive)
        return STORAGE[primitive.definition.element.type]
      end)
      if not survey.options.fencing and #survey.members >= 2 and at_risk[1] then
        found(survey:option("stonith-enabled"), { resources = at_risk })
      end
    end,
  },
}
