--- The final state as `crm_simulate -S` reports it. That tool saves a status and reads it afresh, and its saving is
--- imperfect: none of this is what a cluster would do.
local fates = require("roost.pacemaker.result.fates")
local histories = require("roost.pacemaker.status.histories")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local read_result = require("roost.pacemaker.result")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")

local simulated = {}

local RANK = { Started = 1, Unpromoted = 2, Promoted = 3 }
local UNDER_WAY = {
  start = "Starting",
  stop = "Stopping",
  promote = "Promoting",
  demote = "Demoting",
  migrate_to = "Migrating",
  migrate_from = "Migrating",
}

---@class roost.Reported
---@field resource roost.pacemaker.Resource
---@field nodes roost.pacemaker.Node[]
---@field role string

---@param entry roost.Reported
---@param node roost.pacemaker.Node
---@param role string
local function add(entry, node, role)
  if not list.find(entry.nodes, node) then
    table.insert(entry.nodes, node)
  end
  entry.role = (RANK[role] or 0) > (RANK[entry.role] or 0) and role or entry.role
end

--- A monitor of the promoted role is recorded with the result that it expects, though no promotion was done.
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@return boolean
local function seems_promoted(state, node)
  return state.next_role == roles.PROMOTED
    and list.any(state.actions, function(action)
      return action.happens and action.task == "monitor" and action.interval > 0 and action.node == node
    end)
end

--- A pending operation stays in the status unless the record of a later one takes its place.
---@param plan roost.pacemaker.Plan
---@param state roost.ResourceState
---@param entry roost.Reported
local function keep_pending(plan, state, entry)
  local primitive = state.resource
  local node, name = primitive.status.pending_node, primitive.status.history_name or primitive.id
  ---@cast node -nil
  local acts = fates.done(state, "stop", node)
    or fates.done(state, "start", node)
    or fates.done(state, "promote", node)
    or fates.done(state, "demote", node)
  for _, record in ipairs(histories.entries(plan.config, node.status.state, name)) do
    if record.status == -1 and UNDER_WAY[record.action] and not (acts and record.id == name .. "_last_0") then
      if record.action == "start" then
        add(entry, node, "Started")
      end
      entry.role = UNDER_WAY[record.action]
    end
  end
end

---@param result roost.pacemaker.Result
---@param fate roost.pacemaker.Fate
---@return roost.Reported
local function saved(result, fate)
  local entry, state = { resource = fate.resource, nodes = {}, role = "Stopped" }, result.graph.states[fate.resource]
  for _, copy in ipairs(fate.after) do
    add(entry, copy.node, seems_promoted(state, copy.node) and "Promoted" or copy.role)
  end
  for _, copy in ipairs(fate.before) do -- the stops in a fenced guest are not run, so they are not recorded
    if result.fence_of[copy.node] and nodes.container_of(copy.node) and not fates.done(state, "start", copy.node) then
      add(entry, copy.node, copy.role)
    end
  end
  if fate.resource.status.pending_node and not result.fence_of[fate.resource.status.pending_node] then
    keep_pending(result.plan, state, entry)
  end
  return entry
end

--- Whether a node is online when the status is read again.
---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return boolean
local function ends_online(result, node)
  local connection, container = result.fates[node.connection], result.fates[nodes.container_of(node)]
  if not connection then
    return node.placement.online
  end
  return connection.after[1] ~= nil and not (container and not container.after[1])
end

--- A collective is left out if all that it has is unmanaged and offline.
---@param result roost.pacemaker.Result
---@param entries table<roost.pacemaker.Resource, roost.Reported>
---@param collective roost.pacemaker.Resource
local function hide_if_out_of_sight(result, entries, collective)
  local primitives = result.plan:primitives(collective)
  for _, primitive in ipairs(primitives) do
    for _, node in ipairs(entries[primitive].nodes) do
      if primitive.placement.managed or ends_online(result, node) then
        return
      end
    end
  end
  for _, primitive in ipairs(primitives) do
    entries[primitive].nodes, entries[primitive].role = {}, "Stopped"
  end
end

---@param plan roost.pacemaker.Plan
---@return roost.Reported[]
function simulated.of(plan)
  local result = read_result(plan, { as_simulated = true })
  local report, entries, holders = {}, {}, {}
  for i, fate in ipairs(result.resources) do
    local primitive, entry = fate.resource, saved(result, fate)
    entry.nodes = list.filter(entry.nodes, function(node)
      local key = not primitive.unique and primitive.name .. "\0" .. node.name
      if holders[key] then -- the instances of an anonymous clone have one history on a node
        add(holders[key], node, entry.role)
        return false
      elseif key then
        holders[key] = entry
      end
      return plan.config.options.fencing or not node.definition.remote or ends_online(result, node)
    end)
    report[i], entries[primitive] = entry, entry
    entry.role = entry.nodes[1] and entry.role or "Stopped"
  end
  for _, top in ipairs(plan.resources) do
    resources.walk(top, function(resource)
      if (resource.kind == "group" or resource.kind == "clone") and not resource.definition.bundled then
        hide_if_out_of_sight(result, entries, resource)
      end
    end)
  end
  return report
end

return simulated
