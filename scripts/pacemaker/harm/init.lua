--- What makes a change unsafe to offer, be it an export, a suggestion or a repair.
--- The same failures are planned with the change and without it, each until the cluster rests.
local HAZARDS = require("roost.pacemaker.harm.hazards")
local INFINITY = require("roost.core").INFINITY
local Variant = require("roost.pacemaker.harm.variant")
local list = require("roost.list")
local tree = require("roost.tree")

local harm = {}

--- Named as the counts of a `roost.Service` are.
---@type roost.State[]
local STATES = { "running", "promoted" }

--- For each of some services that would be harmed, the first way in which it would.
---@param with roost.Variant
---@param without roost.Variant
---@param services string[]
---@param more_hazards? roost.Hazard[]
---@return string[]
function harm.between(with, without, services, more_hazards)
  with:let_replicas_catch_up(without)
  local hazards = list.join(HAZARDS, more_hazards or list.NONE)
  return list.map(services, function(service)
    for _, hazard in ipairs(hazards) do
      for _, state in ipairs(STATES) do
        local found = hazard(with, without, state, service)
        if found then
          return found
        end
      end
    end
  end)
end

--- The services that a change puts elsewhere, or gives another score for a node that was open to them.
--- To plan failures for all the others would take long on a large cluster.
---@param with roost.Variant
---@param without roost.Variant
---@return string[]
local function touched_services(with, without)
  local nodes = without:nodes_up()
  return list.filter(with.start.names, function(service)
    local has_moved = list.any(STATES, function(state)
      return table.concat(with:nodes(state, service), "\0") ~= table.concat(without:nodes(state, service), "\0")
    end)
    if has_moved or not without.start.services[service] then
      return has_moved
    end
    return list.any(nodes, function(node)
      local old_score = without:score(service, node)
      return old_score > -INFINITY and old_score ~= with:score(service, node)
    end)
  end)
end

---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.Judge
function harm.judge(cluster, options)
  local without
  return function(events)
    without = without or Variant.new(cluster, options)
    local with = Variant.new(cluster, tree.with(options, { events = events }))
    return harm.between(with, without, touched_services(with, without))[1]
  end
end

return harm
