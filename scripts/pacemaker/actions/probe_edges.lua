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
---@param probe roost.pacemaker.Action
---@param action roost.pacemaker.Action
---@param pending roost.pacemaker.Action[]
local function add_followers(graph, probe, action, pending)
  local state = action.state
  local collective = state and state.kind ~= "primitive" and state.resource ~= probe.resource.parent and state
  local interleaves = collective and collective.kind ~= "group" and values.is_true(collective.resource.meta.interleave)
  local partner = collective and interleaves and partners.of(graph, probe.state, collective, false)
  for _, edge in ipairs(action.outputs) do
    local part = edge.after.resource
    local is_inward = collective and part and part.parent == collective.resource and part.kind ~= "clone"
    if edge.flags & flag.FORCES ~= 0 or (is_inward and (not interleaves or edge.after.state == partner)) then
      pending[#pending + 1] = edge.after
    end
  end
end

--- Orders a probe before the stops of all that an action would restart.
---@param graph roost.ActionGraph
---@param probe roost.pacemaker.Action
---@param first roost.pacemaker.Action
---@param seen table<roost.pacemaker.Action, true>
local function order_before_restarts(graph, probe, first, seen)
  local pending = { first }
  while pending[1] do
    local action = table.remove(pending)
    if not seen[action] then
      seen[action] = true
      local state = action.state
      if UNDONE_BY[action.task] and state.kind == "primitive" and state ~= probe.state then
        for _, undoing in ipairs(Action.all(state, UNDONE_BY[action.task])) do
          if not undoing.pseudo then
            graph:link(probe, undoing, flag.PLAIN, PROBE)
          end
        end
      end
      add_followers(graph, probe, action, pending)
    end
  end
end

---@param graph roost.ActionGraph
---@param probe roost.pacemaker.Action
local function order_probe(graph, probe)
  local seen, top = {}, probe.resource.top
  for i = #probe.outputs, 1, -1 do
    local edge = probe.outputs[i]
    local starts_clone = edge.after.task == "start" and edge.after.resource == top and top.kind == "clone"
    local is_held = not probe.runnable and edge.flags & flag.GATES == 0
    if starts_clone and is_held and graph.switches.probes_hold_inactive_instances then
      hold_inactive_instances(graph, probe, edge.after)
    end
    order_before_restarts(graph, probe, edge.after, seen)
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
  for _, state in ipairs(parts.primitives(graph.busy)) do
    for _, probe in ipairs(state.named.monitor or list.NONE) do
      order_probe(graph, probe)
    end
  end
  for _, ordering in ipairs(graph.orderings) do
    order_like_stop(graph, ordering)
  end
end
