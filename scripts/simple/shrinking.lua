--- Which instances stay when more run than a clone shall have: those that a follower runs with, and then the best.
local colocated = require("roost.simple.colocated")
local colocation = require("roost.simple.colocation")
local core = require("roost.core")
local lots = require("roost.simple.lots")

local shrinking = {}

--- For each way to divide the nodes, the highest priority of a follower that runs in each domain.
---@alias roost.simple.Claims table<roost.Partition, table<integer, integer>>

---@param plan roost.Plan
---@param clone roost.simple.Resource
---@return roost.simple.Claims
local function claims_on(plan, clone)
  local claims = {}
  for _, tie in ipairs(colocated.followers(plan, clone)) do
    local domains = colocation.domains(plan, tie.colocation.attribute or "#uname")
    local priority, claimed = colocated.priority(plan, tie.top), claims[domains] or {}
    claims[domains] = claimed
    for _, follower in ipairs(plan:primitives(tie.top)) do
      ---@cast follower roost.simple.Resource
      local node = follower.active[1]
      local is_stopping = follower.fixed and not follower.node
      if node and not is_stopping and tie.colocation.has.colocate[follower] then
        local domain = domains:class_of(node)
        claimed[domain] = math.max(claimed[domain] or priority, priority)
      end
    end
  end
  return claims
end

--- Of some instances, those with the highest claim that no seated instance meets.
---@param plan roost.Plan
---@param clone roost.Resource
---@param instances roost.Resource[]
---@param claims roost.simple.Claims  loses those that are met
---@return roost.Resource[]
local function most_needed(plan, clone, instances, claims)
  for domains, claimed in pairs(claims) do
    for _, instance in ipairs(clone.children) do
      local node = plan:node_of(instance)
      if node then
        claimed[domains:class_of(node)] = nil
      end
    end
  end
  local needed, highest = {}, -math.huge
  for _, instance in ipairs(instances) do
    local claim = -math.huge
    for domains, claimed in pairs(claims) do
      claim = math.max(claim, claimed[domains:class_of(instance.active[1])] or claim)
    end
    if claim > highest then
      needed, highest = { instance }, claim
    elseif claim == highest then
      table.insert(needed, instance)
    end
  end
  return needed
end

--- What the scores and the policies make of an instance on the node where it runs.
---@param plan roost.Plan
---@param instance roost.Resource
---@return roost.Score
local function worth_of(plan, instance)
  local lot, node = lots.of(plan, instance), instance.active[1]
  local row = lot[1].row:copy()
  if row:get(node) == core.INFINITY then
    row:put(node, core.INFINITY // 2) -- or no policy could tell one from another
  end
  row:restrict(plan.space:set({ node }) & plan.usable)
  if plan.hooks then
    plan.hooks.rank(lot, row)
  end
  return row:get(node) --[[@as roost.Score]]
end

--- Of some instances that run, the one most worth keeping. Each that is kept tends to lower the worth of the others,
--- so only the one that leads is weighed again.
---@param plan roost.Plan
---@param instances roost.Resource[]
---@param worths table<roost.Resource, roost.Score>  as they were last weighed
---@return roost.Resource
local function best_to_keep(plan, instances, worths)
  local is_fresh = {}
  while true do
    local best = 1
    for position, instance in ipairs(instances) do
      if (worths[instance] or math.huge) > (worths[instances[best]] or math.huge) then
        best = position
      end
    end
    if is_fresh[best] then
      return instances[best]
    end
    worths[instances[best]] = worth_of(plan, instances[best])
    is_fresh[best] = true
  end
end

--- Gives a function that tells which of the running instances to keep next, by its position among them.
---@param plan roost.Plan
---@param clone roost.simple.Resource
---@return fun(running: roost.Resource[]): integer?
function shrinking.chooser(plan, clone)
  local claims, worths = claims_on(plan, clone), {}
  return function(running)
    local best = best_to_keep(plan, most_needed(plan, clone, running, claims), worths)
    for position, instance in ipairs(running) do
      if instance == best then
        return position
      end
    end
  end
end

return shrinking
