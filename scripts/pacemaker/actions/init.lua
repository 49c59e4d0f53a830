--- The part `actions`: all that the cluster will do to carry out a plan. Start with stages.lua.
local Action = require("roost.pacemaker.actions.action")
local Graph = require("roost.pacemaker.actions.graph")
local stages = require("roost.pacemaker.actions.stages")

local actions = {}

--- Builds the graph. The plan is only read.
---@param plan roost.pacemaker.Plan
---@param options? roost.GraphOptions
---@return roost.ActionGraph
function actions.graph(plan, options)
  local graph = Graph.new(plan, options or {})
  for _, stage in ipairs(stages) do
    stage[2](graph)
  end
  return graph
end

---@param graph roost.ActionGraph
---@return string
function actions.summary(graph)
  return require("roost.pacemaker.actions.summary_text")(graph)
end

---@param graph roost.ActionGraph
---@return string
function actions.dot(graph)
  return require("roost.pacemaker.actions.dot").text(graph)
end

---@param graph roost.ActionGraph
---@return roost.ActionsDocument
function actions.document(graph)
  local document = require("roost.pacemaker.actions.document")(graph)
  document.unverified = actions.unverified(graph)
  return document
end

--- The ids of the resources whose masked values hide whether their parameters have changed.
---@param graph roost.ActionGraph
---@return string[]
function actions.unverified(graph)
  local ids = {}
  for resource in pairs(graph.unverified) do
    table.insert(ids, resource.id)
  end
  table.sort(ids)
  return ids
end

--- A sentence for each operation that has begun, and that the graph takes to succeed.
---@param graph roost.ActionGraph
---@return string[]
function actions.under_way(graph)
  local sentences = {}
  for i, concluded in ipairs(graph.plan.status.concluded) do
    local action = require("roost.pacemaker.status.under_way").CHANGES[concluded.entry.action]
    local text = require("roost.explain.still").text({ action = action, node = concluded.node })
    sentences[i] = ("%s %s, which is taken to succeed"):format(concluded.resource.id, text)
  end
  return sentences
end

---@param graph roost.ActionGraph
---@return roost.Outage[]
function actions.outages(graph)
  return require("roost.pacemaker.actions.outage_times").with_remaining(graph)
end

---@param graph roost.ActionGraph
---@return table<string, roost.FenceDelay>
function actions.fence_delays(graph)
  local delays = {}
  for _, action in ipairs(graph.run) do
    if Action.is_real_fencing(action) then
      local node = action.node --[[@as roost.pacemaker.Node]]
      local _, delay = require("roost.pacemaker.actions.fencing_time")(graph, action)
      delay.means = require("roost.pacemaker.fencers").means(graph.plan, node)
      delays[node.name] = delay
    end
  end
  return delays
end

---@param graph roost.ActionGraph
---@param action roost.pacemaker.Action
---@return integer
function actions.timeout(graph, action)
  return require("roost.pacemaker.actions.timeout")(graph, action)
end

return actions
