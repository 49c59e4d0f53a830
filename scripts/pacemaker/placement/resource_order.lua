--- The order in which the top-level resources are placed.
local INFINITY = require("roost.core").INFINITY
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local dispatch = require("roost.pacemaker.placement.dispatch")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")

local resource_order = {}

--- A resource's scores with those of its primaries added. A group starts from its last member's.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.Row
local function combined_scores(plan, resource)
  local last = resource.kind == "group" and resource.children[#resource.children]
  resource.placement.on_path = true
  local row = last and combined_scores(plan, last) or resource.row:copy()
  -- With `effective_lists`, the last member's colocations have included the group's already.
  if row:viable(plan.usable) and not (last and plan.switches.effective_lists) then
    for _, colocation in ipairs(colocation_lists.of(plan, resource, "primaries")) do
      plan.placement.add_scores(row, resource, colocation.primary, colocation, true, false, true)
    end
  end
  resource.placement.on_path = false
  return row
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node?
local function home_of(plan, resource)
  local active = resource.active
  if resource.kind == "bundle" and plan.switches.bundle_runs_with_containers then
    active = {}
    for _, replica in ipairs(resource.replicas) do
      table.move(replica.container.active, 1, #replica.container.active, #active + 1, active)
    end
  end
  return resources.current_node(resource, active)
end

--- What decides the turn of a top-level resource when capacity counts.
---@class roost.TurnClaim
---@field resource roost.pacemaker.Resource
---@field position integer  in the order of reading
---@field priority integer
---@field at_home roost.Score
---@field row roost.Row

---@param plan roost.pacemaker.Plan  in which nothing has been placed
---@param resource roost.pacemaker.Resource
---@param position integer
---@return roost.TurnClaim
function resource_order.claim(plan, resource, position)
  local row, node = combined_scores(plan, resource), home_of(plan, resource)
  local at_home = node and row:get(node) or -INFINITY
  return { resource = resource, position = position, priority = resource.priority, at_home = at_home, row = row }
end

--- Sorts by priority, then by the score on the current node, then by those on the others.
---@param claims roost.TurnClaim[]
---@param nodes roost.pacemaker.Node[]  in the order in which their scores are compared
---@return roost.TurnClaim[] claims
function resource_order.sort_claims(claims, nodes)
  return list.sort(claims, function(a, b)
    if a.priority ~= b.priority then
      return b.priority - a.priority
    elseif a.at_home ~= b.at_home then
      return b.at_home - a.at_home
    end
    local lead = b.row:compare(a.row, nodes)
    return lead ~= 0 and lead or a.position - b.position
  end, true)
end

---@param plan roost.pacemaker.Plan
local function sort_by_scores(plan)
  local nodes, claims = plan.placement.chooser:rank(plan.status.base, nil, true), {}
  for position, resource in ipairs(plan.resources) do
    claims[position] = resource_order.claim(plan, resource, position)
  end
  for position, claim in ipairs(resource_order.sort_claims(claims, nodes)) do
    plan.resources[position] = claim.resource
  end
  if plan.observer.sorted then
    plan.observer.sorted(plan, claims, nodes)
  end
end

--- With the default strategy the order stays that of reading: by priority, then as in the document.
---@param plan roost.pacemaker.Plan
function resource_order.sort(plan)
  plan.placement.unsorted = table.move(plan.resources, 1, #plan.resources, 1, {})
  if plan.config.options.strategy ~= "default" then
    sort_by_scores(plan)
  end
  if plan.cluster.own_constraints then
    require("roost.pacemaker.constraints.own").running_first(plan)
  end
  if plan.hooks then
    plan.hooks.prepare()
  end
end

--- Connections go first, because placing one decides whether its node can be used.
---@param plan roost.pacemaker.Plan
function resource_order.place_all(plan)
  if plan.observer.begin then
    plan.observer.begin(plan)
  end
  for _, resource in ipairs(plan.resources) do
    if resource.definition.is_connection then
      dispatch.place(plan, resource, resource.status.partial_target)
    end
  end
  for _, resource in ipairs(plan.resources) do
    if not resource.definition.is_connection then
      plan.placement.reached = resource
      if plan.observer.reached then
        plan.observer.reached(plan, resource)
      end
      dispatch.place(plan, resource)
    end
  end
end

return resource_order
