--- Tells a password that a support tool has masked from a parameter that has changed. The cluster has the true value,
--- so a mask alone restarts nothing and clears no failure.
local digests = require("roost.pacemaker.status.digests")
local list = require("roost.list")
local values = require("roost.cib.values")

local masking = {}

local TIMELESS_FEATURE_SET = "3.16.0" -- from this one on, the public digest leaves out only the timeout
local FENCER_NAMES = " provides stonith-timeout pcmk_action_limit pcmk_delay_base pcmk_delay_max pcmk_host_argument"
  .. " pcmk_host_check pcmk_host_list pcmk_host_map "
local FENCER_SUFFIXES = { action = true, timeout = true, retries = true }

---@param names string  each between spaces
---@param name string
---@return boolean
local function is_listed(names, name)
  return names:find(" " .. name .. " ", 1, true) ~= nil
end

---@param plan roost.pacemaker.Plan
---@param parameters table<string, string>
---@param private string  names, each between spaces
---@return string
local function digest_without(plan, parameters, private)
  return digests.of(
    plan,
    digests.without(parameters, function(name)
      return is_listed(private, name)
    end)
  )
end

--- What some releases make the public digest of: a resource's own parameters, less those that only the fencer reads.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return table<string, string>
local function agent_parameters(plan, resource, node)
  return digests.without(digests.own_parameters(plan, resource, node), function(name)
    return resource.is_fence_device
      and (is_listed(FENCER_NAMES, name) or FENCER_SUFFIXES[name:match("^pcmk_[^_]+_(%l+)$")])
  end)
end

---@param plan roost.pacemaker.Plan
---@param feature_set? string  by default, the CIB's
---@return boolean
local function is_timeless(plan, feature_set)
  feature_set = feature_set or plan.cluster.root.crm_feature_set or TIMELESS_FEATURE_SET
  return values.compare_versions(feature_set, TIMELESS_FEATURE_SET) >= 0
end

--- The digest of the parameters that are not private.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param parameters table<string, string>
---@param private string  names, each between spaces
---@param feature_set? string
---@return string
function masking.public_digest(plan, resource, node, parameters, private, feature_set)
  if plan.switches.own_parameters_restart and is_timeless(plan, feature_set) then
    private = private .. " CRM_meta_timeout "
  elseif plan.switches.plainer_digests then
    parameters = agent_parameters(plan, resource, node)
  end
  return digest_without(plan, parameters, private)
end

--- The names of the parameters whose values are masked.
---@param parameters table<string, string>
---@return string[]
function masking.names(parameters)
  return list.filter(list.sorted_keys(parameters), function(name)
    return values.is_masked(parameters[name])
  end)
end

--- Whether a digest that leaves out the private parameters is free of every mask.
---@param masked string[]
---@param private string  names, each between spaces
---@return boolean
function masking.are_private(masked, private)
  return not list.any(masked, function(name)
    return not is_listed(private, name)
  end)
end

--- Whether a parameter has changed that cannot be reloaded, where none of those is masked.
---@param plan roost.pacemaker.Plan
---@param recorded roost.Element
---@param parameters table<string, string>
---@param masked string[]
---@return boolean
local function shows_restart(plan, recorded, parameters, masked)
  local digest, names = recorded["op-restart-digest"], recorded["op-force-restart"]
  if not (digest and names) then
    return false
  end
  local is_covered = list.any(masked, function(name)
    return is_listed(names, name)
  end)
  return not is_covered and digest ~= digests.of(plan, parameters, names)
end

--- Why an operation's digests differ from those of the present parameters: "change" if a mask cannot be all of it,
--- "mask" if the public digest shows that it is, and "unknown" if no digest can tell.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param parameters table<string, string>
---@return "change"|"mask"|"unknown"
function masking.blame(plan, resource, node, entry, parameters)
  local recorded, masked = entry.element, masking.names(parameters)
  if not masked[1] or shows_restart(plan, recorded, parameters, masked) then
    return "change"
  end
  local shown = digests.without(parameters, function(name)
    return list.find(masked, name)
  end)
  if recorded["op-digest"] == digests.of(plan, shown) then
    return "change" -- a parameter that the operation ran without is new, whatever its value
  end
  local public, private = recorded["op-secure-digest"], recorded["op-secure-params"] or ""
  if public == masking.public_digest(plan, resource, node, parameters, private, recorded.crm_feature_set) then
    return "mask"
  end
  -- Releases disagree on whether a recurring operation's public digest has its timeout.
  if not (public and entry.interval == 0 and masking.are_private(masked, private)) then
    return "unknown"
  end
  -- The entry may have been written by a release that makes the public digest of other parameters.
  local is_older = not is_timeless(plan, recorded.crm_feature_set)
  local fits_another = public == digest_without(plan, parameters, private)
    or (is_older and public == digest_without(plan, agent_parameters(plan, resource, node), private))
  return fits_another and "unknown" or "change"
end

--- Whether the parameters have changed since a failure, which clears it. crm_simulate takes a mask for such a change.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return boolean
function masking.is_failure_outdated(plan, resource, node, entry)
  if not digests.differ(plan, resource, node, entry) then
    return false
  elseif plan.cluster.is_literal then
    return true
  end
  return masking.blame(plan, resource, node, entry, (digests.parameters(plan, resource, node, entry))) == "change"
end

return masking
