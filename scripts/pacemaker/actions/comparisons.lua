--- Whether an operation's parameters have changed since it ran, and which. Their values never leave this file.
local digests = require("roost.pacemaker.status.digests")
local list = require("roost.list")
local masking = require("roost.pacemaker.status.masking")
local operations = require("roost.pacemaker.operations")
local parts = require("roost.pacemaker.actions.parts")
local tree = require("roost.tree")

local comparisons = {}

--- The digests of one operation on one node. They are worked out for the first entry that is compared, and kept.
---@class roost.HistoryComparison
---@field entry roost.Entry
---@field parameters table<string, string>
---@field full string
---@field restart? string
---@field must_restart boolean  a change of this operation cannot be reloaded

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

--- Whether a difference may be only that a support tool has masked passwords. crm_simulate believes that of any file
--- whose public parameters match. Otherwise it takes a masked value, and no digest that shows a change.
---@param graph roost.ActionGraph
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param entry roost.Entry
---@param comparison roost.HistoryComparison
---@return boolean
function comparisons.is_masked(graph, resource, node, entry, comparison)
  local plan, parameters = graph.plan, comparison.parameters
  if graph.as_simulated then
    local first = comparison.entry.element
    local private = first["op-secure-params"] or ""
    local public = masking.public_digest(plan, resource, node, parameters, private, first.crm_feature_set)
    return entry.element["op-secure-digest"] == public
  elseif plan.status.expired[entry] or not entry.element["op-digest"] then
    return false -- it is done again whatever the values are
  end
  local blame = masking.blame(plan, resource, node, entry, parameters)
  if blame == "unknown" and entry.interval == 0 then
    graph.unverified[resource] = true
  end
  return blame ~= "change"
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
    local before = digests.without(parameters, function(name)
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
    local public = prefix .. masking.public_digest(graph.plan, device, node, parameters, private)
    local all, secure = attributes["#digests-all"], attributes["#digests-secure"] or ""
    if all:find(prefix .. digests.of(graph.plan, parameters), 1, true) or secure:find(public, 1, true) then
      return false
    end
    local masked = masking.names(parameters)
    if graph.as_simulated or not (masked[1] and all:find(prefix, 1, true)) then
      return true
    elseif secure:find(prefix, 1, true) and masking.are_private(masked, private) then
      return true
    end
    graph.unverified[device] = true
    return false
  end)
end

return comparisons
