--- A scheduler for jobs, shards or machines, with none of Pacemaker's rules: filter, score, choose.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")
local read = require("roost.simple.read")

---@param plan roost.Plan
local function order(plan)
  list.sort(plan.resources, function(a, b)
    return b.priority - a.priority
  end)
  if plan.hooks then
    plan.hooks.prepare()
  end
end

--- A group takes room for all its members at once.
---@param lot roost.Resource[]
---@return roost.Amounts
local function needs_of(lot)
  local needs = {}
  for _, primitive in ipairs(lot) do
    for name, amount in pairs(primitive.needs) do
      needs[name] = (needs[name] or 0) + amount
    end
  end
  return needs
end

--- Closes the nodes that are down, too full, banned for any member, or have their share of a clone.
---@param plan roost.Plan
---@param lot roost.Resource[]
---@param clone? roost.Resource
local function filter(plan, lot, clone)
  local first, counts = lot[1], {}
  first.row:restrict(plan.usable, plan:cause("unusable", first))
  first.row:restrict(plan.capacity:fitting(needs_of(lot)), plan:cause("capacity", first, needs_of(lot)))
  for _, instance in ipairs(clone and clone.children or list.NONE) do
    local node = plan:node_of(instance)
    counts[node or instance] = (counts[node or instance] or 0) + 1
    if clone and node and counts[node] >= clone.node_limit then
      first.row:add(node, -INFINITY, plan:cause("node-limit", clone))
    end
  end
end

--- The best open node. In a tie: a policy's wish, the node where it runs, the one with fewest resources, the name.
---@param plan roost.Plan
---@param primitive roost.Resource
---@return roost.Node?
local function choose(plan, primitive)
  local row, current = primitive.row, primitive.active[1]
  local best = plan.chooser:best(row)
  if best and row:get(best) >= 0 and plan.usable:has(best) then
    local tied = row:nodes(row:get(best)) & plan.usable
    return plan.hooks and plan.hooks.prefer(primitive, tied) or current and tied:has(current) and current or best
  end
end

--- Places a primitive or a group. The first member chooses, with the scores of them all.
---@param plan roost.Plan
---@param resource roost.Resource
local function place(plan, resource)
  local lot = plan:primitives(resource)
  for i = 2, #lot do
    lot[1].row:add_row(lot[i].row, plan:cause("member", lot[i]))
  end
  for i, primitive in ipairs(lot) do
    if i == 1 then
      filter(plan, lot, resource.parent)
    else
      primitive.row:restrict(plan.space:set({ lot[i - 1].node }), plan:cause("member", lot[i - 1]))
      primitive.row:set_on(primitive.row:nodes(1 - INFINITY), 0, plan:cause("member", lot[1]))
    end
    if plan.hooks then
      plan.hooks.advise(primitive)
    end
    primitive.placed, primitive.node = true, choose(plan, primitive)
    if primitive.node then
      plan.capacity:take(primitive.node, primitive.needs)
    end
    if primitive.node and plan.hooks then
      plan.hooks.placed(primitive, primitive.node)
    end
  end
  resource.placed = true
end

---@param plan roost.Plan
local function place_all(plan)
  plan.chooser = plan.space:chooser(plan.usable, plan.capacity, { load = true })
  for _, top in ipairs(plan.resources) do
    for _, resource in ipairs(top.kind == "clone" and top.children or { top }) do
      place(plan, resource)
    end
    top.placed = true
  end
end

return require("roost.profile").new({
  name = "simple",
  steps = {
    { "nodes", read.nodes },
    { "resources", read.resources },
    { "state", read.state },
    { "constraints", read.constraints },
    { "order", order },
    { "place", place_all },
  },
})
