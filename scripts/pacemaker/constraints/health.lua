--- Node health: the sum of a node's `#health` attributes counts for every resource, like a location.
local core = require("roost.core")
local values = require("roost.cib.values")

local health = {}

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.Score
local function health_of(plan, node)
  local options = plan.config.options
  local indicators = {}
  for name in pairs(node.attributes) do
    if name:find("^#health") then
      table.insert(indicators, name)
    end
  end
  table.sort(indicators)
  local total = options.health_strategy == "progressive" and options.health_base or 0
  for _, name in ipairs(indicators) do
    total = core.add(total, plan.config:score(node.attributes[name]))
  end
  return total
end

---@param scored { nodes: roost.pacemaker.Node[], scores: roost.Row }
---@param node roost.pacemaker.Node
---@param score roost.Score
local function add(scored, node, score)
  table.insert(scored.nodes, node)
  scored.scores:put(node, score)
end

---@param plan roost.pacemaker.Plan
function health.read(plan)
  local strategy = plan.config.options.health_strategy
  if strategy == "none" or (strategy == "custom" and not plan.switches.custom_health) then
    return
  end
  local all = { nodes = {}, scores = plan.space:row() }
  local healthy = { nodes = {}, scores = plan.space:row() }
  for i = #plan.nodes, 1, -1 do
    local node = plan.nodes[i]
    local score = health_of(plan, node)
    if score ~= 0 then
      add(all, node, score)
    end
    if score > 0 then
      add(healthy, node, score)
    end
  end
  for i, resource in ipairs(plan.resources) do
    local scored = all
    if plan.switches.unhealthy_nodes_allowed and values.is_true(resource.meta["allow-unhealthy-nodes"]) then
      scored = healthy
    end
    plan.constraints.locations[i] =
      { kind = "health", resource = resource, nodes = scored.nodes, scores = scored.scores }
  end
end

return health
