--- A scheduler for jobs, shards or machines, with none of Pacemaker's rules: filter, score, choose.
local constraints = require("roost.simple.constraints")
local core = require("roost.core")
local ignored = require("roost.simple.ignored")
local roost = require("roost")

local INFINITY = core.INFINITY

--- How many instances of a clone one node may have.
---@param clone roost.Resource
---@return integer
local function per_node(clone)
  return math.tointeger(tonumber(clone.meta["clone-node-max"] or "")) or 1
end

--- What ran on an unseen node may still run there, so it would be wrong to start it elsewhere.
---@param plan roost.Plan
local function refuse_unseen(plan)
  local described = plan.cluster.description.nodes
  for _, primitive in ipairs(plan:primitives()) do
    for _, node in ipairs(primitive.active) do
      if described[node.index].state == "unseen" then
        local message = "%s: the simple profile cannot plan with %s running on an unseen node"
        roost.raise("input", message:format(described[node.index].path, primitive.id), plan.cluster.name)
      end
    end
  end
end

---@param plan roost.Plan
local function stickiness(plan)
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.active[1] then
      local score = core.parse_score(primitive.meta["resource-stickiness"] or "") or 0
      primitive.row:add(primitive.active[1], score, plan:cause("stickiness", primitive))
    end
  end
end

--- The highest priority goes first. Equals keep the order of the description.
---@param plan roost.Plan
local function order(plan)
  local position = {}
  for i, resource in ipairs(plan.resources) do
    position[resource] = i
  end
  table.sort(plan.resources, function(a, b)
    if a.priority ~= b.priority then
      return a.priority > b.priority
    end
    return position[a] < position[b]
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

--- Closes the nodes that have their share of a clone.
---@param plan roost.Plan
---@param row roost.Row
---@param clone roost.Resource
local function limit(plan, row, clone)
  local counts, most = {}, per_node(clone)
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    if node then
      counts[node] = (counts[node] or 0) + 1
      if counts[node] >= most then
        row:add(node, -INFINITY, plan:cause("node-limit", clone))
      end
    end
  end
end

--- Closes the nodes that are down, too full, or have their share of a clone.
---@param plan roost.Plan
---@param lot roost.Resource[]
---@param clone? roost.Resource
local function filter(plan, lot, clone)
  local first, needs = lot[1], needs_of(lot)
  first.row:restrict(plan.usable, plan:cause("unusable", first))
  first.row:restrict(plan.capacity:fitting(needs), plan:cause("capacity", first, needs))
  if clone then
    limit(plan, first.row, clone)
  end
end

--- The best open node. In a tie: a policy's wish, the node where it runs, the one with fewest resources, the name.
---@param plan roost.Plan
---@param chooser roost.Chooser
---@param primitive roost.Resource
---@return roost.Node?
---@return table<string, roost.Set>? ties  the nodes with the same score, by the rule that each has lost by
local function choose(plan, chooser, primitive)
  local row, current = primitive.row, primitive.active[1]
  local best = chooser:best(row)
  if not best or row:get(best) < 0 or not plan.usable:has(best) then
    return nil
  end
  local tied = row:nodes(row:get(best)) & plan.usable
  local wish = plan.hooks and plan.hooks.prefer(primitive, tied)
  if wish then
    return wish, { policy = tied }
  elseif current and tied:has(current) then
    return current, { current = tied }
  elseif plan.journal then
    return best, chooser:ties(row, best)
  end
  return best
end

--- Places a primitive or a group. The first member chooses, with the scores of them all.
---@param plan roost.Plan
---@param chooser roost.Chooser
---@param resource roost.Resource
local function place(plan, chooser, resource)
  local lot = plan:primitives(resource)
  for i = 2, #lot do
    lot[1].row:add_row(lot[i].row, plan:cause("member", lot[i], lot[i].row:mark()))
  end
  for i, primitive in ipairs(lot) do
    if i == 1 then
      filter(plan, lot, resource.parent)
    else
      primitive.row:restrict(plan.space:set({ lot[i - 1].node }), plan:cause("follows", lot[i - 1]))
      primitive.row:set_on(primitive.row:nodes(1 - INFINITY), 0, plan:cause("follows", lot[i - 1]))
    end
    if plan.hooks then
      plan.hooks.advise(primitive)
    end
    local node, ties = choose(plan, chooser, primitive)
    primitive.node = node
    primitive.placed = true
    if plan.journal then
      plan.choices:add(primitive, nil, ties)
    end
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
  local chooser = plan.space:chooser(plan.usable, plan.capacity, { load = true })
  for _, top in ipairs(plan.resources) do
    if top.kind == "clone" then
      for _, instance in ipairs(top.children) do
        place(plan, chooser, instance)
      end
      top.placed = true
    else
      place(plan, chooser, top)
    end
  end
end

--- The cluster once everything runs where it was put.
---@param result roost.Result
---@return roost.Cluster
local function next_status(result)
  local description = require("roost.simple.running").at(result.plan, function(primitive)
    return primitive.node
  end)
  return result.plan.cluster:redescribed(description)
end

local together = {}

---@param primitive roost.Resource
---@return boolean
function together.is_one_per_node(primitive)
  local clone = primitive.parent
  while clone and clone.kind ~= "clone" do
    clone = clone.parent
  end
  return clone ~= nil and per_node(clone) == 1
end

return roost.profile({
  name = "simple",
  steps = {
    { "read", roost.model },
    { "ignored", ignored },
    { "unseen", refuse_unseen },
    { "stickiness", stickiness },
    { "constraints", constraints.apply },
    { "order", order },
    { "place", place_all },
  },
  parts = {
    causes = function()
      return (require("roost.simple.causes"))
    end,
    events = function()
      return (require("roost.simple.events"))
    end,
    next_status = function()
      return next_status
    end,
    together = function()
      return together
    end,
  },
})
