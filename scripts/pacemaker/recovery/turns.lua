--- What it takes to stand by where capacities count. A bystander must find room wherever it looks, and it takes its
--- turn by its claim (see placement/resource_order.lua), which the loss of a node changes.
local list = require("roost.list")
local resource_order = require("roost.pacemaker.placement.resource_order")
local tree = require("roost.tree")
local unplaced = require("roost.pacemaker.recovery.unplaced")

local turns = {}

--- Whether every usable node has room for some needs.
---@param plan roost.pacemaker.Plan
---@param needs roost.Amounts
---@return boolean
local function has_room(plan, needs)
  return (plan.usable - plan.capacity:fitting(needs)):count() == 0
end

--- Whether a primitive has a need that takes no room. Without any such, a node only gets fuller as a plan goes on.
---@param primitive roost.pacemaker.Resource
---@return boolean
local function has_weightless_need(primitive)
  for _, amount in pairs(primitive.needs) do
    if amount <= 0 then
      return true
    end
  end
  return false
end

--- A rule, and the health of a node, may give another score once the node has lost its attributes.
---@param location roost.Location
---@return boolean
local function reads_attributes(location)
  return location.rule ~= nil or location.kind == "health"
end

--- Whether a resource has the same claim to its turn after a loss as before, but for the nodes that can be used.
---@param resource roost.pacemaker.Resource
---@return boolean
local function keeps_claim(resource)
  if resource.kind == "clone" or list.any(resource.placement.locations, reads_attributes) then
    return false
  end
  return list.all(resource.children, keeps_claim)
end

---@param plan roost.pacemaker.Plan
---@param tops roost.pacemaker.Resource[]
---@return roost.Amounts
local function needs_of(plan, tops)
  local sum = {}
  for _, top in ipairs(tops) do
    for _, primitive in ipairs(plan:primitives(top)) do
      for name, amount in pairs(primitive.needs) do
        sum[name] = (sum[name] or 0) + amount
      end
    end
  end
  return sum
end

--- Narrows the tolerance of each family, and gives the room that is enough for any that can still stand by.
---@param plan roost.pacemaker.Plan  at rest
---@param families roost.Family[]
---@return roost.Amounts
function turns.narrow(plan, families)
  local nodes_only_fill, enough = not list.any(plan:primitives(), has_weightless_need), {}
  local with_failures = plan.space:set(list.filter(plan.nodes, function(node)
    return node.status.failures -- a fencing clears them, and with them the bans that are part of a claim
  end))
  for _, family in ipairs(families) do
    local needs = needs_of(plan, family.tops)
    local keeps_claims = family.is_base or list.all(family.tops, keeps_claim)
    if family.bears > 0 and nodes_only_fill and keeps_claims and has_room(plan, needs) then
      family.vital = family.vital | with_failures
      for name, amount in pairs(needs) do
        enough[name] = math.max(enough[name] or 0, amount)
      end
    else
      family.bears = 0
    end
  end
  return enough
end

--- The claims of the bystanders, in their order at rest.
---@param loss roost.NodeLoss
---@param whole roost.pacemaker.Plan  unplaced
---@param positions table<string, integer>  of the top-level resources in that plan, by id
---@return roost.TurnClaim[]
local function claims_of_bystanders(loss, whole, positions)
  local lost = whole.space:set()
  for _, node in ipairs(loss.lost:nodes()) do
    lost:add(whole.space_nodes[node.index])
  end
  local were_usable = (lost & whole.usable):nodes()
  for _, node in ipairs(were_usable) do
    whole.usable:remove(node)
  end
  local claims = list.map(loss.survey.rest.plan.resources, function(top)
    local position = positions[top.id]
    return not loss.is_kept[top] and resource_order.claim(whole, whole.resources[position], position) or nil
  end)
  for _, node in ipairs(were_usable) do
    whole.usable:add(node)
  end
  return claims
end

--- A claim of the excerpt on the nodes of the whole, so that it can be compared with a bystander's.
---@param whole roost.pacemaker.Plan
---@param claim roost.TurnClaim
---@param position integer
---@return roost.TurnClaim
local function in_whole(whole, claim, position)
  local row = whole.space:row()
  for _, node in ipairs(claim.row:nodes():nodes()) do
    row:put(whole.space_nodes[node.index], claim.row:get(node) --[[@as roost.Score]])
  end
  return tree.with(claim, { row = row, position = position })
end

--- Makes an observer's `sorted`, which works out the order of the whole from the claims in an excerpt.
---@param loss roost.NodeLoss
---@return fun(plan: roost.Plan, claims: roost.TurnClaim[], nodes: roost.Node[])
function turns.sorter(loss)
  local whole, by_id, positions = unplaced(loss.survey), loss.survey.rest.plan.by_id, {}
  for position, top in ipairs(whole.resources) do
    positions[top.id] = position
  end
  local standing_by = claims_of_bystanders(loss, whole, positions)
  return function(_, claims, nodes)
    local kept = list.map(claims, function(claim)
      return in_whole(whole, claim, positions[claim.resource.id])
    end)
    local compared = list.map(nodes, function(node)
      return whole.space_nodes[node.index]
    end)
    loss.order = list.map(resource_order.sort_claims(list.join(standing_by, kept), compared), function(claim)
      return by_id[claim.resource.id]
    end)
  end
end

--- Whether the whole would place each family of bystanders as it did at rest: in the same order, and with room
--- everywhere.
---@param loss roost.NodeLoss
---@param plan roost.pacemaker.Plan  of the excerpt, with all their load
---@return boolean
function turns.go_as_at_rest(loss, plan)
  local seen = {} ---@type table<roost.Family, integer>
  for _, top in ipairs(loss.order) do
    local family = loss.survey.family_with[top.id]
    if family.tops[2] and not loss.is_kept[top] then
      seen[family] = (seen[family] or 0) + 1
      if family.tops[seen[family]] ~= top then
        return false
      end
    end
  end
  return has_room(plan, loss.survey.room)
end

return turns
