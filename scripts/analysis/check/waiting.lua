--- Follows a side on while time passes, so that what a failure has banned can return when the failure expires.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local tree = require("roost.tree")

--- So many expiries of other failures may come first.
local MOST_RECHECKS = 8

---@param event roost.Event
---@return boolean
local function fails_a_resource(event)
  return type(event) == "table" and (event.fail or event.op_inject) ~= nil
end

--- A dead remote node is kept down by fail counts, and would seem to return when those expire. But a guest does
--- return with its machine, and a node does leave the standby that a failure has put it in.
---@param run roost.Run
---@param later roost.Run
---@return boolean
local function revives_a_remote_node(run, later)
  return list.any(later.result.plan.nodes, function(node)
    local fate = later.result.nodes[node]
    return fate.kind == "remote" and not fate.absent and run.result.nodes[run.result.plan:node(node.name)].absent
  end)
end

--- The side at rest again after its next recheck. Nothing if there is none, or its end cannot be trusted.
---@param start roost.Start
---@param side roost.ClusterSide
---@return roost.ClusterSide?
local function after_recheck(start, side)
  local plan = side.run.result.plan
  local rechecker = plan.profile:find("recheck") ---@type roost.Rechecker?
  local recheck = rechecker and rechecker(plan)
  if not recheck then
    return nil
  end
  local run = follow.rest(recheck.cluster:plan(tree.with(start.options, { now = recheck.now })))
  if not run.settled or follow.stalls(run)[1] or revives_a_remote_node(side.run, run) then
    return nil
  end
  return {
    run = tree.with(run, { dead = side.run.dead, unnoticed = side.run.unnoticed }),
    events = side.events,
    transitions = list.join(side.transitions, run.results),
    waited_ms = (side.waited_ms or 0) + recheck.wait_ms,
  }
end

--- The first later state of a side that passes a test. Time passes only if a resource has failed.
---@param start roost.Start
---@param side roost.ClusterSide
---@param is_enough fun(later: roost.ClusterSide): boolean
---@return roost.ClusterSide?
return function(start, side, is_enough)
  if not list.any(side.events, fails_a_resource) then
    return nil
  end
  for _ = 1, MOST_RECHECKS do
    if side.later == nil then
      side.later = after_recheck(start, side) or false
    end
    local later = side.later
    if not later or is_enough(later) then
      return later or nil
    end
    side = later
  end
end
