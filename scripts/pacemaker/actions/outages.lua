--- Which services are down: from the beginning of its stop, or from its loss, to the end of its start.
--- A service is a primitive, or all its instances in an anonymous clone. To be promoted is a service of its own.
local Action = require("roost.pacemaker.actions.action")
local last_seen = require("roost.pacemaker.status.last_seen")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local parts = require("roost.pacemaker.actions.parts")
local roles = require("roost.pacemaker.roles")
local stalls = require("roost.pacemaker.result.stalls")

---@class roost.Outage
---@field service string
---@field resources roost.pacemaker.Resource[]  its instances
---@field promoted boolean  what is missing is a promoted instance
---@field since "stop"|"loss"|"failure"|"before"  "before": it is not up now, and the status does not say since when
---@field from? roost.pacemaker.Action  the stop or demote
---@field to? roost.pacemaker.Action  the start or promote. Without one, it is down for good
---@field unfenceable? roost.pacemaker.Node  it waits for the fencing of this node, which cannot succeed
--- From outage_times.lua:
---@field bound_ms? integer
---@field remaining_ms? integer  in place of a bound, if it is not back: the most that the transition lasts after `from`
---@field path? roost.pacemaker.Action[]  that decides the bound
---@field is_path_cut? boolean
---@field queue_ms? integer  the part of the bound that is not on the path, but waiting under a limit
---@field queues? roost.QueueWait[]  which add up to that
---@field likely_ms? integer  for the actions that the history has timed
---@field untimed_ms? integer  the most that the others can add to that

---@class roost.pacemaker.Service
---@field name string
---@field states roost.ResourceState[]
---@field is_promotable? boolean

---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource?
local function clone_of(resource)
  local outer = resource.parent
  while outer and outer.kind ~= "clone" do
    outer = outer.parent
  end
  return outer or nil
end

--- The instances of a clone come by number: their present order depends on which stages have looked at the clone.
---@param states roost.ResourceState[]
---@param found roost.ResourceState[]
---@return roost.ResourceState[]
local function primitives_in(states, found)
  for _, state in ipairs(states) do
    if state.kind == "primitive" then
      table.insert(found, state)
    elseif state.kind == "clone" then
      primitives_in(parts.by_number(state), found)
    else
      primitives_in(state.parts, found)
    end
  end
  return found
end

---@param graph roost.ActionGraph
---@return roost.pacemaker.Service[]
local function services_of(graph)
  local services, by_name = {}, {}
  for _, state in ipairs(primitives_in(graph.tops, {})) do
    local clone = clone_of(state.resource)
    local name = clone and not clone.unique and state.resource.name or state.resource.id
    if not by_name[name] then
      by_name[name] = { name = name, states = {}, is_promotable = clone and clone.definition.promotable }
      table.insert(services, by_name[name])
    end
    table.insert(by_name[name].states, state)
  end
  return services
end

---@param state roost.ResourceState
---@param task string
---@param node? roost.pacemaker.Node
---@return roost.pacemaker.Action?
local function happening(state, task, node)
  return list.first(Action.all(state, task), function(action)
    return action.happens and action.node == node
  end)
end

--- A guest is lost with its container, and with the node of that.
---@param graph roost.ActionGraph
---@param node roost.pacemaker.Node
---@return boolean
local function is_lost(graph, node)
  local state = graph.nodes[node]
  return state.unclean or state.needs_reset or not node.status.online
end

--- What takes an instance out of service on a node: nothing, something that has happened, or an action.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param node roost.pacemaker.Node
---@param promoted boolean
---@return "stop"|"loss"|"failure"|"before"|nil
---@return roost.pacemaker.Action?
local function downfall(graph, state, node, promoted)
  local placement, stop = state.resource.placement, happening(state, "stop", node)
  if is_lost(graph, node) then
    return "loss"
  elseif placement.failed and (promoted or stop or placement.must_stop or placement.blocked) then
    return "failure"
  elseif state.resource.status.start_pending then
    return "before"
  elseif happening(state, "migrate_from", state.node) then
    return nil
  end
  local action = stop or happening(state, "migrate_to", node) -- half a migration serves no one
  if promoted then
    action = happening(state, "demote", node) or action
  end
  local container = nodes.container_of(node)
  if container and not (action or placement.managed) then -- nobody stops it, but it goes down with its guest
    action = happening(graph.states[container], "stop", container.active[1])
    if happening(graph.states[container], "migrate_from", container.node) then
      return nil
    end
  end
  if action then
    return "stop", action
  end
end

---@param state roost.ResourceState
---@param promoted boolean
---@return boolean
local function is_wanted(state, promoted)
  local resource = state.resource
  local target = (resource.meta["target-role"] or ""):lower()
  local is_held = promoted and (target == "slave" or target == "unpromoted")
  return not (resource.orphan or target == "stopped" or is_held)
end

--- The node that cannot be fenced, if a service's return waits for that.
---@param service roost.pacemaker.Service
---@param task string
---@return roost.pacemaker.Node?
local function awaited_in_vain(service, task)
  for _, state in ipairs(service.states) do
    for _, action in ipairs(Action.all(state, task)) do
      if action.stalled_by and stalls.of(action).kind == "unfenceable" then
        return stalls.of(action).awaited.node
      end
    end
  end
end

--- A service is down from when its last instance goes until its first is back.
---@param graph roost.ActionGraph
---@param schedule roost.Schedule
---@param service roost.pacemaker.Service
---@param promoted boolean
---@return roost.Outage?
local function outage_of(graph, schedule, service, promoted)
  local outage = { service = service.name, resources = {}, promoted = promoted, since = "before" }
  local wanted, task = false, promoted and "promote" or "start"
  for _, state in ipairs(service.states) do
    table.insert(outage.resources, state.resource)
    wanted = wanted or is_wanted(state, promoted)
    if not promoted or state.role == roles.PROMOTED then
      for _, node in ipairs(state.resource.active) do
        local since, from = downfall(graph, state, node, promoted)
        if not since then
          return nil
        elseif not outage.from or (from and schedule.begins[from] > schedule.begins[outage.from]) then
          outage.since = since
          outage.from = from
        end
      end
    end
    local to = happening(state, task, state.node)
    if to and (not outage.to or schedule.ends[to] < schedule.ends[outage.to]) then
      outage.to = to
    end
  end
  if not outage.to then
    outage.unfenceable = awaited_in_vain(service, task)
  end
  if wanted and outage.since == "before" and last_seen.node(graph.plan, service.name, promoted) then
    outage.since = "loss"
  end
  if wanted or outage.to or outage.since ~= "before" then
    return outage
  end
end

---@param graph roost.ActionGraph
---@param schedule roost.Schedule  tells which instance is the last to go, and which the first to come back
---@return roost.Outage[]  in the order of placing, and without times
return function(graph, schedule)
  local outages = {}
  local function add(outage)
    if outage then
      table.insert(outages, outage)
    end
  end
  for _, service in ipairs(services_of(graph)) do
    add(outage_of(graph, schedule, service, false))
    if service.is_promotable then
      add(outage_of(graph, schedule, service, true))
    end
  end
  return outages
end
