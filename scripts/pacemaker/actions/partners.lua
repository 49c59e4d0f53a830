--- Which instance of one clone or bundle an instance of another is interleaved with.
local choice = require("roost.pacemaker.placement.choice")
local list = require("roost.list")
local parts = require("roost.pacemaker.actions.parts")
local resources = require("roost.pacemaker.resources")

local partners = {}

---@class roost.Partners
---@field at table<roost.pacemaker.Node, roost.ResourceState>  the first instance on each node that is not blocked
---@field partnerless_count integer  the graph's count when this was worked out

---@param state roost.ResourceState
---@param by_active boolean
---@return roost.pacemaker.Node?
local function place_of(state, by_active)
  if by_active then
    return parts.active_node(state)
  end
  return parts.chosen_node(state)
end

---@param graph roost.ActionGraph
---@param collective roost.ResourceState
---@param by_active boolean
---@return table<roost.pacemaker.Node, roost.ResourceState>
local function by_node(graph, collective, by_active)
  collective.partners = collective.partners or {}
  local known = collective.partners[by_active]
  if not known or known.partnerless_count ~= graph.partnerless_count then
    known = { at = {}, partnerless_count = graph.partnerless_count }
    for _, instance in ipairs(collective.instances) do
      local node = place_of(instance, by_active)
      if node and not known.at[node] and not resources.any(instance.resource, "blocked") then
        known.at[node] = instance
      end
    end
    collective.partners[by_active] = known
  end
  return known.at
end

--- The instance on a resource's node or, if that has none, on the best of its nodes that has one.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
---@param collective roost.ResourceState
---@param by_active boolean  go by where they run, and not by where they are to run
---@return roost.ResourceState?
function partners.of(graph, state, collective, by_active)
  local at, node = by_node(graph, collective, by_active), place_of(state, by_active)
  if node then
    return at[node]
  end
  for _, candidate in ipairs((graph.chooser or graph.plan.placement.chooser):rank(state.resource.row)) do
    if at[candidate] then
      return at[candidate]
    end
  end
end

--- What the nodes have left after placement, as a copy that the graph may change.
---@param plan roost.pacemaker.Plan
---@return roost.Capacity
local function copy_capacity(plan)
  local copy = plan.space:capacity(list.sorted_keys(plan.config.dimensions))
  for _, node in ipairs(plan.nodes) do
    copy:grow(node, plan.capacity:left(node))
    for _ = 1, plan.capacity:load(node) do
      copy:take(node, list.NONE)
    end
  end
  return copy
end

--- A primitive is about to lose its node for lack of a partner. The node's lighter load counts in later rankings.
---@param graph roost.ActionGraph
---@param state roost.ResourceState
function partners.release_node(graph, state)
  if not graph.capacity then
    graph.capacity = copy_capacity(graph.plan)
    graph.chooser = choice.chooser(graph.plan, graph.capacity)
  end
  graph.capacity:give(state.node, state.resource.needs)
  graph.partnerless_count = graph.partnerless_count + 1
end

return partners
