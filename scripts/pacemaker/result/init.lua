--- The part `outcome`: what runs where once the cluster has acted on a plan. It is read off the run of the graph.
local actions = require("roost.pacemaker.actions")
local fates = require("roost.pacemaker.result.fates")
local fill_public_fields = require("roost.pacemaker.result.public")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")

---@class roost.pacemaker.Result: roost.Result
---@field plan roost.pacemaker.Plan
---@field graph roost.ActionGraph
---@field resources roost.pacemaker.Fate[]
---@field fates table<roost.pacemaker.Resource, roost.pacemaker.Fate>
---@field fenced roost.Fence[]
---@field fence_of table<roost.pacemaker.Node, roost.Fence>
---@field unfenced roost.pacemaker.Node[]
---@field stalls roost.pacemaker.Stall[]

---@class roost.Fence: roost.Fencing
---@field node roost.pacemaker.Node
---@field cause roost.pacemaker.Cause

---@param graph roost.ActionGraph
---@param fencing roost.pacemaker.Action
---@return roost.Fence
local function fence_of(graph, fencing)
  local node = fencing.node --[[@as roost.pacemaker.Node]]
  local lost = nodes.container_of(node)
  if not lost and node.connection and require("roost.pacemaker.actions.remote").prospect_of(graph, node) == "lost" then
    lost = node.connection
  end
  local cause = { kind = "fenced", blocked = false, node = node, other = lost, detail = node.placement.unclean_by }
  return { node = node, action = fencing.operation, cause = cause }
end

---@param result roost.pacemaker.Result
local function read_fencings(result)
  for _, node in ipairs(result.plan.nodes) do
    local fencings = result.graph.nodes[node].fencings
    for _, operation in ipairs(list.sorted_keys(fencings)) do
      local fencing = fencings[operation]
      if fencing.happens and operation == "on" then
        table.insert(result.unfenced, node)
      elseif fencing.happens and not result.fence_of[node] then
        result.fence_of[node] = fence_of(result.graph, fencing)
        table.insert(result.fenced, result.fence_of[node])
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param options? roost.GraphOptions
---@return roost.pacemaker.Result
return function(plan, options)
  local graph = actions.graph(plan, options)
  local result = { plan = plan, graph = graph, fenced = {}, fence_of = {}, unfenced = {}, stalls = {} } ---@type any
  result.unverified = actions.unverified(graph)
  read_fencings(result)
  if graph.stalled[1] then
    result.stalls = require("roost.pacemaker.result.stalls").all(graph)
  end
  fates.read_off(result)
  fill_public_fields(result)
  return result
end
