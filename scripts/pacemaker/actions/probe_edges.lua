--- More edges from the probes, so that nothing is stopped, or taken for stopped, before their results are in.
local Action = require("roost.pacemaker.actions.action")
local edges = require("roost.pacemaker.actions.edges")
local flag = require("roost.pacemaker.actions.flags")
local list = require("roost.list")
local partners = require("roost.pacemaker.actions.partners")
local parts = require("roost.pacemaker.actions.parts")
local values = require("roost.cib.values")

local PROBE = { kind = "probe" }
local UNDONE_BY = { start = "stop", promote = "demote" }

--- An instance that is not active may be running where it cannot be probed.
---@param graph roost.ActionGraph
---@param probe roost.pacemaker.Action
---@param start roost.pacemaker.Action
local function hold_inactive_instances(graph, probe, start)
  for i = #start.outputs, 1, -1 do
    local after = start.outputs[i].after
    local instance = after.resource
    if after.task == "start" and instance and instance.parent == start.resource and not instance.active[1] then
      graph:link(probe, after, flag.PLAIN | flag.GATES, PROBE)
    end
  end
end

--- Adds to `pending` the actions that an action can make required, so that the newest edge is taken first.
---@param graph roost.ActionGraph
---@param probed roost.ResourceState
---@param action roost.pacemaker.Action
---@param pending roost.pacemaker.Action[]
local function add_followers(graph, probed, action, pending)
  local state = action.state
  local collective = state and state.kind ~= "primitive" and state.resource ~= probed.resource.parent and state
  local interleaves = collective and collective.kind ~= "group" and values.is_true(collective.resource.meta.interleave)
  local partner = collective and interleaves and partners.of(graph, probed, collective, false)
  for _, edge in ipairs(action.outputs) do
    local part = edge.after.resource
    local is_inward = collective and part and part.parent == collective.resource and part.kind ~= "clone"
    if edge.flags & flag.FORCES ~= 0 or (is_inward and (not interleaves or edge.after.state == partner)) then
      pending[#pending + 1] = edge.after
    end
  end
end

--- For a primitive's start its stops, and for its promotion its demotes, unless they are sure not to be done.
---@param action roost.pacemaker.Action
---@return roost.pacemaker.Action[]
local function undoings_of(action)
  local state, task = action.state, UNDONE_BY[action.task]
  if not (state and task and state.kind == "primitive" and state.named[task]) then
    return list.NONE
  end
  return list.filter(state.named[task], function(undoing)
    return not undoing.pseudo and (undoing.required or not state.outermost.is_undisturbed)
  end)
end

--- The actions from which `add_followers` may lead to one with undoings. No other is worth following, and in a cluster
--- that is only starting, or only being probed, there is none.
---@param graph roost.ActionGraph
---@return table<roost.pacemaker.Action, roost.pacemaker.Action[]>  with their own undoings
local function find_restarting(graph)
  local found, pending = {}, {}
  for _, action in ipairs(graph.actions) do
    local undoings = undoings_of(action)
    if undoings[1] or graph.is_whole then
      found[action] = undoings
      pending[#pending + 1] = action
    end
  end
  while pending[1] do
    for _, edge in ipairs(table.remove(pending).inputs) do
      local first = edge.first
      if not found[first] and (edge.flags & flag.FORCES ~= 0 or (first.state and first.state.kind ~= "primitive")) then
        found[first] = list.NONE
        pending[#pending + 1] = first
      end
    end
  end
  return found
end

--- The stops and demotes of all else that an action would restart.
---@param graph roost.ActionGraph
---@param probed roost.ResourceState
---@param first roost.pacemaker.Action
---@param restarting table<roost.pacemaker.Action, roost.pacemaker.Action[]>
---@return roost.pacemaker.Action[]
local function undoings_after(graph, probed, first, restarting)
  local undoings, seen, pending = {}, {}, { first }
  while pending[1] do
    local action = table.remove(pending)
    if restarting[action] and not seen[action] then
      seen[action] = true
      if action.state ~= probed then
        list.append(undoings, restarting[action])
      end
      add_followers(graph, probed, action, pending)
    end
  end
  return undoings
end

---@param probe roost.pacemaker.Action
---@return table<roost.pacemaker.Action, true>
local function plainly_after(probe)
  local found = {}
  for _, edge in ipairs(probe.outputs) do
    if edge.flags & flag.PLAIN ~= 0 then
      found[edge.after] = true
    end
  end
  return found
end

--- The probes of a primitive on all nodes come before the same actions, so each of those is followed only once.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param restarting table<roost.pacemaker.Action, roost.pacemaker.Action[]>
local function order_probes(graph, state, restarting)
  local top, undoings = state.resource.top, {}
  for _, probe in ipairs(state.named.monitor) do
    local is_linked = plainly_after(probe) -- in a long chain, `link` would search thousands of edges each time
    for i = #probe.outputs, 1, -1 do
      local edge = probe.outputs[i]
      local after = edge.after
      local starts_clone = after.task == "start" and after.resource == top and top.kind == "clone"
      local is_held = not probe.runnable and edge.flags & flag.GATES == 0
      if starts_clone and is_held and graph.switches.probes_hold_inactive_instances then
        hold_inactive_instances(graph, probe, after)
      end
      undoings[after] = undoings[after] or undoings_after(graph, state, after, restarting)
      for _, undoing in ipairs(undoings[after]) do
        if not is_linked[undoing] then
          is_linked[undoing] = true
          graph.add_edge(probe, undoing, flag.PLAIN, PROBE)
        end
      end
    end
  end
end

---@param probe roost.pacemaker.Action
---@param after roost.pacemaker.Action
---@return boolean
local function may_wait_for(probe, after)
  if after.operation == "on" then
    return after.node ~= probe.node
  end
  return after.task ~= "do_shutdown" or after.node == probe.node
end

--- What comes after a primitive's stop also comes after its probes, which may show that it needs one.
---@param graph roost.ActionGraph
---@param ordering roost.Ordering
local function order_like_stop(graph, ordering)
  local state, task = edges.end_of(ordering.first, ordering.first_task)
  if task ~= "stop" or not (state and state.named.monitor) then
    return
  end
  local other, other_task = edges.end_of(ordering.after, ordering.after_task)
  if other == state or (other and other_task == "stop" and other.resource == state.resource.container) then
    return
  end
  local flags = ordering.flags
  if flags ~= flag.APART and flags ~= flag.LOAD then
    flags = flag.PLAIN | flags & (flag.SAME_NODE | flag.UNLESS_MIGRATING)
  end
  local afters = ordering.after_task and Action.all(ordering.after, other_task) or { ordering.after }
  for _, probe in ipairs(state.named.monitor) do
    for _, after in ipairs(afters) do
      if may_wait_for(probe, after) and (flags ~= flag.LOAD or probe.node == after.node) then
        graph:link(probe, after, flags, PROBE)
      end
    end
  end
end

---@param graph roost.ActionGraph
return function(graph)
  if not graph.has_probes then
    return
  end
  local restarting = find_restarting(graph)
  for _, state in ipairs(parts.busy_primitives(graph)) do
    if state.named.monitor then
      order_probes(graph, state, restarting)
    end
  end
  for _, ordering in ipairs(graph.orderings) do
    order_like_stop(graph, ordering)
  end
end
