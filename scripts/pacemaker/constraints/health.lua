--- Node health: the sum of a node's `#health` attributes counts for every resource, like a location.
local core = require("roost.core")

local health = {}

---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return roost.Score
local function health_of(plan, node)
  local options, indicators = plan.config.options, {}
  for name in pairs(node.attributes) do
    indicators[#indicators + 1] = name:sub(1, 7) == "#health" and name or nil
  end
  table.sort(indicators)
  local total = options.health_strategy == "progressive" and options.health_base or 0
  for _, name in ipairs(indicators) do
    total = core.add(total, plan.config:score(node.attributes[name]))
  end
  return total
end

---@param plan roost.pacemaker.Plan
function health.read(plan)
  local strategy = plan.config.options.health_strategy
  if strategy == "none" or (strategy == "custom" and not plan.switches.custom_health) then
    return
  end
  local all, healthy = { nodes = {}, scores = plan.space:row() }, { nodes = {}, scores = plan.space:row() }
  for i = #plan.nodes, 1, -1 do
    local node = plan.nodes[i]
    local score = health_of(plan, node)
    for _, view in ipairs({ score ~= 0 and all or nil, score > 0 and healthy or nil }) do
      table.insert(view.nodes, node)
      view.scores:put(node, score)
    end
  end
  local is_true = require("roost.pacemaker.values").is_true
  for i, resource in ipairs(plan.resources) do
    local view = plan.switches.unhealthy_nodes_allowed and is_true(resource.meta["allow-unhealthy-nodes"]) and healthy
      or all
    plan.constraints.locations[i] = { kind = "health", resource = resource, nodes = view.nodes, scores = view.scores }
  end
end

return health
