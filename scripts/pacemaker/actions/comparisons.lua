--- Whether an operation's parameters have changed since it ran, and which. Their values never leave this file.
local digests = require("roost.pacemaker.status.digests")
local list = require("roost.list")
local operations = require("roost.pacemaker.operations")
local parts = require("roost.pacemaker.actions.parts")
local tree = require("roost.tree")
local values = require("roost.cib.values")

local comparisons = {}

--- The digests of one operation on one node. They are worked out for the first entry that is compared, and kept.
---@class roost.HistoryComparison
---@field entry roost.Entry
---@field parameters table<string, string>
---@field full string
---@field restart? string
---@field must_restart boolean  a change of this operation cannot be reloaded

local TIMELESS_FEATURE_SET = "3.16.0" -- from this one on, the public digest leaves out only the timeout
local FENCER_NAMES = " provides stonith-timeout pcmk_action_limit pcmk_delay_base pcmk_delay_max pcmk_host_argument"
  .. " pcmk_host_check pcmk_host_list pcmk_host_map "
local FENCER_SUFFIXES = { action = true, timeout = true, retries = true }

--- Whether this is a bundle's connection whose address is the node that its container is given.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@return boolean
function comparisons.is_late(graph, resource)
  local definition = resource.definition
  return definition.is_connection
    and resource.container ~= nil
    and (operations.parameters(graph.plan.config, definition).addr or ""):lower() == "#uname"
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return roost.HistoryComparison
local function work_out(graph, state, node, entry)
  local plan, resource = graph.plan, state.resource
  local parameters, operation = digests.parameters(plan, resource, node, entry)
  if comparisons.is_late(graph, resource) then
    local container = graph.states[resource.container]
    local host = container.node or graph:current_node(container)
    parameters.addr = host and host.name or parameters.addr
  end
  local comparison = {
    entry = entry,
    parameters = parameters,
    full = digests.of(plan, parameters),
    must_restart = tree.child(tree.child(operation, "instance_attributes"), "nvpair") ~= nil,
  }
  if entry.element["op-restart-digest"] or plan.status.expired[entry] then
    comparison.restart = digests.of(plan, parameters, entry.element["op-force-restart"])
  end
  return comparison
end

---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return "same"|"unknown"|"changed"|"restart"
---@return roost.HistoryComparison
function comparisons.compare(graph, state, node, entry)
  local key = state.resource.id .. " " .. node.name .. " " .. entry.action .. " " .. entry.interval
  local comparison = graph.comparisons[key] or work_out(graph, state, node, entry)
  graph.comparisons[key] = comparison
  local recorded, restart = entry.element["op-digest"], entry.element["op-restart-digest"]
  if graph.plan.status.expired[entry] then
    restart = "" -- it matches nothing, so the operation begins again
  end
  local result
  if restart and comparison.restart and restart ~= comparison.restart then
    result = "restart"
  elseif not recorded then
    result = graph.plan.cluster.is_described and "same" or "unknown" -- a description says what runs, not how
  elseif recorded == comparison.full then
    result = "same"
  elseif entry.interval == 0 and comparison.must_restart and graph.switches.own_parameters_restart then
    result = "restart"
  else
    result = "changed"
  end
  comparison.must_restart = result == "restart"
  return result, comparison
end

--- Whether an entry is sure to compare as "same". This keeps nothing for later comparisons.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@return boolean
function comparisons.is_same(graph, resource, node, entry)
  local plan = graph.plan
  if not (entry.element["op-digest"] or plan.cluster.is_described) then
    return false
  end
  return not (plan.status.expired[entry] or digests.differ(plan, resource, node, entry))
end

---@param parameters table<string, string>
---@param is_left_out fun(name: string): any
---@return table<string, string>
local function without(parameters, is_left_out)
  local rest = {}
  for name, value in pairs(parameters) do
    if not is_left_out(name) then
      rest[name] = value
    end
  end
  return rest
end

---@param names string  each between spaces
---@param name string
---@return boolean
local function is_listed(names, name)
  return names:find(" " .. name .. " ", 1, true) ~= nil
end

--- The digest of the parameters that are not private.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param parameters table<string, string>
---@param private string
---@param feature_set? string
---@return string
local function public_digest(graph, resource, node, parameters, private, feature_set)
  local plan, on = graph.plan, graph.switches
  feature_set = feature_set or plan.cluster.root.crm_feature_set or TIMELESS_FEATURE_SET
  local is_timeless = on.own_parameters_restart and values.compare_versions(feature_set, TIMELESS_FEATURE_SET) >= 0
  if is_timeless then
    private = private .. " CRM_meta_timeout "
  elseif on.plainer_digests then
    parameters = without(digests.own_parameters(plan, resource, node), function(name)
      return resource.is_fence_device
        and (is_listed(FENCER_NAMES, name) or FENCER_SUFFIXES[name:match("^pcmk_[^_]+_(%l+)$")])
    end)
  end
  return digests.of(
    plan,
    without(parameters, function(name)
      return is_listed(private, name)
    end)
  )
end

--- Whether a difference may be only that a support tool has masked passwords. crm_simulate believes that of any file
--- whose public parameters match. Otherwise it takes a masked value, and then only a public digest can show a change.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param comparison roost.HistoryComparison
---@return boolean
function comparisons.is_masked(graph, resource, node, entry, comparison)
  local first, parameters = comparison.entry.element, comparison.parameters
  local recorded, private = entry.element["op-secure-digest"], first["op-secure-params"] or ""
  local matches = recorded == public_digest(graph, resource, node, parameters, private, first.crm_feature_set)
  if graph.as_simulated then
    return matches
  end
  local function is_hidden(name)
    return values.is_masked(parameters[name])
  end
  local masked = list.filter(list.sorted_keys(parameters), is_hidden)
  if not masked[1] or entry.element["op-digest"] == digests.of(graph.plan, without(parameters, is_hidden)) then
    return false -- a parameter that the operation ran without is new, whatever its value
  elseif matches then
    return true
  end
  -- Releases disagree on whether a recurring operation's public digest has its timeout.
  local can_tell = recorded and entry.interval == 0
  for _, name in ipairs(masked) do
    can_tell = can_tell and is_listed(private, name)
  end
  if not can_tell and entry.interval == 0 then
    graph.unverified[resource] = true
  end
  return not can_tell
end

--- The names of the parameters that are known to have changed. A digest shows only some kinds of change.
---@param graph roost.ActionGraph
---@param entry roost.Entry
---@param comparison roost.HistoryComparison
---@return { [integer]: string, or_removed?: boolean }
function comparisons.names(graph, entry, comparison)
  local recorded, parameters = entry.element, comparison.parameters
  local names = list.sorted_keys(parameters)
  if recorded["op-digest"] == digests.of(graph.plan, {}) then
    return names
  end
  for _, added in ipairs(names) do
    local before = without(parameters, function(name)
      return name == added
    end)
    if recorded["op-digest"] == digests.of(graph.plan, before) then
      return { added }
    end
  end
  local only = (recorded["op-force-restart"] or ""):match("^%s*(%S+)%s*$")
  if only and comparison.restart and comparison.restart ~= recorded["op-restart-digest"] then
    return { only }
  elseif #names == 1 then
    return { names[1], or_removed = true } -- a digest keeps no trace of a parameter that is gone
  end
  return {}
end

local UNFENCING = { action = "on", interval = 0 }

--- Whether a device that unfences has changed since it unfenced this node.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean
function comparisons.has_stale_unfencing(graph, node)
  local on, attributes = graph.switches, node.attributes
  if not (node.definition.remote or on.cluster_nodes_go_stale) then
    return false
  end
  local private = on.plainer_digests and " passwd password user " or " passwd password "
  return list.any(parts.primitives(graph.tops), function(state)
    local device = state.resource
    local requires = on.cluster_nodes_go_stale and device.definition.requires or device.meta.requires
    if not (device.is_fence_device and (device.meta.provides == "unfencing" or requires == "unfencing")) then
      return false
    end
    local parameters = digests.parameters(graph.plan, device, node, UNFENCING)
    local prefix = ("%s:%s:"):format(device.id, device.definition.element.type)
    local public = prefix .. public_digest(graph, device, node, parameters, private)
    return not attributes["#digests-all"]:find(prefix .. digests.of(graph.plan, parameters), 1, true)
      and not (attributes["#digests-secure"] or ""):find(public, 1, true)
  end)
end

return comparisons
