--- Which actions the cluster is given to do, and what each of them waits for.
local flag = require("roost.pacemaker.actions.flags")
local nodes = require("roost.pacemaker.nodes")
local values = require("roost.cib.values")
local views = require("roost.pacemaker.actions.views")

local transition = {}

--- All the living edges between two actions, as one. Its origin is that of the oldest.
---@alias roost.Wait roost.ActionEdge

local ONLY_ORDERS = flag.PLAIN | flag.SHOWS_FIRST | flag.SHOWS_AFTER

--- Whether an action really waits for the first of an edge. One that is "dead" is not even drawn.
---@param edge roost.ActionEdge
---@return "kept"|"dropped"|"dead"
function transition.fate_of(edge)
  local first, after, flags = edge.first, edge.after, edge.flags
  if not first.runnable and (flags & ~ONLY_ORDERS == 0 or flags & (flag.COUNTS | flag.RELAY) ~= 0) then
    return "dropped"
  elseif first.migratable and flags & flag.UNLESS_MIGRATING ~= 0 then
    return "dropped"
  elseif first.migratable and first.task == "stop" and flags == flag.PLAIN then
    return "dropped"
  elseif flags == flag.APART then
    local is_elsewhere = first.node and after.node and first.node ~= after.node
    return first.required and not is_elsewhere and "kept" or "dead"
  elseif flags & flag.LOAD ~= 0 then
    local has_lost_node = after.task == "migrate_to" and not after.state.node
    return first.required and not has_lost_node and "kept" or "dead"
  end
  local is_stuck = first.task == "stop" and first.resource.placement.failed and not first.state.managed
  if is_stuck and after.resource and after.resource.kind == "clone" then
    return "dropped"
  end
  return (first.required or first.shown) and "kept" or "dropped"
end

---@param action roost.pacemaker.Action
---@return roost.Wait[]
function transition.merged_inputs(action)
  local merged, positions = {}, {}
  for _, edge in ipairs(action.inputs) do
    local position = positions[edge.first]
    if position and not edge.dead then
      local oldest = merged[position]
      merged[position] =
        { first = edge.first, after = action, flags = oldest.flags | edge.flags, origin = oldest.origin }
    elseif not edge.dead then
      merged[#merged + 1] = edge
      positions[edge.first] = #merged
    end
  end
  return merged
end

--- Whether the first action of an edge waits, through others, for the one that comes after it.
---@param closing roost.ActionEdge
---@return boolean
local function closes_loop(closing)
  local pending, seen = { closing.after }, {}
  while pending[1] do
    for _, edge in ipairs(table.remove(pending).outputs) do
      if not (edge.dead or seen[edge.after]) and transition.fate_of(edge) == "kept" then
        if edge.after == closing.first then
          return true
        end
        seen[edge.after] = true
        pending[#pending + 1] = edge.after
      end
    end
  end
  return false
end

--- A container does not wait for what is in its guest, nor a migration for the room that it makes itself.
---@param graph roost.ActionGraph
function transition.break_loops(graph)
  if not (graph.has_migrations or graph.plan.status.has_guests) then
    return
  end
  for i = #graph.actions, 1, -1 do
    local action = graph.actions[i]
    if action.task == "migrate_to" or (action.resource and action.resource.fillers) then
      for _, edge in ipairs(action.inputs) do
        local first = edge.first
        if first.resource then
          local is_from_inside = first.node and nodes.container_of(first.node) == action.resource
          if is_from_inside and edge.flags & flag.GUEST == 0 then
            edge.dead = true
          end
        elseif action.task == "migrate_to" and edge.flags == flag.LOAD then
          edge.dead = edge.dead or closes_loop(edge)
        end
      end
    end
  end
end

--- Only now is it certain what the instances of each clone do, and so of what they are notified.
---@param graph roost.ActionGraph
function transition.finish_clones(graph)
  for _, top in ipairs(graph.busy) do
    local clone = top.kind == "clone" and top or graph.states[top.resource.inner]
    if clone then
      for i = #clone.actions, 1, -1 do
        views.of(graph, clone.actions[i]) -- which brings the action up to date with those of the instances
      end
      if clone.rounds then
        require("roost.pacemaker.actions.notifications").add_notices(graph, clone)
      end
    end
  end
end

--- The cluster records which remote nodes are in maintenance.
---@param graph roost.ActionGraph
function transition.record_maintenance(graph)
  for _, node in ipairs(graph.plan.nodes) do
    local status = node.status
    if node.definition.remote then
      local is_recorded = status.history_read and (values.integer(status.state.node_in_maintenance) or 0) > 0
      if (is_recorded or false) ~= (status.maintenance or false) then
        graph:add_pseudo(nil, "maintenance_nodes").shown = true
        return
      end
    end
  end
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return boolean
local function is_included(graph, action)
  local task, node = action.task, action.node
  if not action.runnable or not (action.required or action.shown) then
    return false
  elseif action.state and not action.state.managed and action.interval == 0 and task ~= "monitor" then
    return false
  elseif action.pseudo or task == "stonith" or task == "do_shutdown" then
    return true
  elseif not node then
    return false
  end
  local host = graph.nodes[node]
  if task == "lrm_delete" or (nodes.container_of(node) and not host.needs_reset) then
    return true
  end
  return host.online and not (host.unclean and graph.switches.unclean_nodes_run_nothing) or false
end

---@param graph roost.ActionGraph
function transition.select(graph)
  for _, action in ipairs(graph.actions) do
    if is_included(graph, action) then
      action.in_transition = true
      action.waits = {}
      for _, wait in ipairs(transition.merged_inputs(action)) do
        if transition.fate_of(wait) == "kept" then
          table.insert(action.waits, wait)
        end
      end
    end
  end
end

return transition
