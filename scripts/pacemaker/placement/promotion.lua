--- Promotion: which instances of a promotable clone are promoted, once all have their nodes.
local INFINITY = require("roost.core").INFINITY
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local follow = require("roost.pacemaker.placement.follow_primary")
local influence = require("roost.pacemaker.placement.influence")
local instance_order = require("roost.pacemaker.placement.instance_order")
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")
local promotability = require("roost.pacemaker.placement.promotability")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local UNKNOWN, STOPPED, STARTED, UNPROMOTED, PROMOTED =
  roles.UNKNOWN, roles.STOPPED, roles.STARTED, roles.UNPROMOTED, roles.PROMOTED

local promotion = {}

--- Before they are placed, instances prefer the nodes where they could be promoted.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
function promotion.prefer_nodes(plan, clone)
  for _, instance in ipairs(clone.children) do
    local nodes_to_try = instance.row:nodes()
    if instance.kind == "primitive" and instance.promotion_priority >= 0 then
      nodes_to_try = instance.row:nodes(0) -- a banned node gives it nothing
    end
    for _, node in ipairs((nodes_to_try & plan.usable):nodes()) do
      local score = promotability.score(plan, instance, node, 0) --[[@as integer]]
      if score > 0 then
        instance.row:add(node, score, plan:cause("promotion-score", instance))
      end
      if score > instance.promotion_priority then
        instance.promotion_priority = score
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param colocation roost.Colocation
local function follow_for_promotion(plan, instance, colocation)
  if instance.kind == "primitive" then
    follow.primary(plan, instance, colocation.primary, colocation)
    return
  end
  local takes_changes = plan.switches.groups_take_priority_changes
  local members, apply = instance.children, follow.primary
  if instance.definition.collocated then
    members = { members[1] }
  elseif colocation.score >= INFINITY then
    return
  elseif takes_changes and colocation.primary.placed then
    apply = follow.as_primitive
  end
  for _, member in ipairs(members) do
    local change = apply(plan, member, colocation.primary, colocation)
    if takes_changes and change ~= 0 then
      instances.add_priority(instance, change, colocation)
    end
  end
end

--- What an instance's first priority comes from, by its next role. For the other roles it is the promotion score.
local ORIGINS = { [STOPPED] = "stopped", [UNPROMOTED] = "unpromoted" }

--- An instance's own claim to promotion: its promotion score, its locations for that role, and its colocations.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Score
local function claim_of(plan, instance, node)
  local next_role = roles.highest(instance, "next_role")
  if next_role == UNKNOWN or next_role == STARTED then
    instance.promotion_priority = promotability.score(plan, instance, node, -1) --[[@as integer]]
  elseif next_role ~= PROMOTED then
    instance.promotion_priority = -INFINITY
  end
  local origin = plan:cause(ORIGINS[next_role] or "promotion-score", instance)
  instance.placement.priority_changes = origin and { { amount = instance.promotion_priority, cause = origin } }
  for _, location in ipairs(list.join(instance.placement.locations, instance.parent.placement.locations)) do
    local score = location.role == PROMOTED and location.scores:get(node)
    if score then
      instances.add_priority(instance, score, location)
    end
  end
  for _, colocation in ipairs(colocation_lists.of(plan, instance, "primaries")) do
    follow_for_promotion(plan, instance, colocation)
  end
  return next_role == PROMOTED and INFINITY or instance.promotion_priority
end

---@param resource roost.pacemaker.Resource
local function start_unpromoted(resource)
  if resource.placement.current_role == STARTED then
    resource.placement.current_role = UNPROMOTED
  end
end

--- Sums the claims in the clone's own row, and adds the colocations, tickets and policies about the promoted role.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
local function sum_claims(plan, clone)
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    if node and instance.placement.promotion_score >= 0 then
      clone.row:add(node, instance.placement.promotion_score, plan:cause("claim", instance))
    end
  end
  for _, colocation in ipairs(colocation_lists.of(plan, clone, "primaries")) do
    if colocation.dependent_role == PROMOTED and not plan.switches.promotion_ignores_primaries then
      influence.add(plan, clone, colocation.primary, colocation, colocation.score < INFINITY)
    end
  end
  for _, colocation in ipairs(colocation_lists.of(plan, clone, "dependents")) do
    if colocation.primary_role == PROMOTED then
      influence.add_dependent(plan, clone, colocation)
    end
  end
  for _, dependency in ipairs(clone.constraints.tickets or list.NONE) do
    if dependency.role == PROMOTED and not dependency.held then
      rows.ban_everywhere(plan, clone, dependency)
    end
  end
  if plan.hooks then
    require("roost.pacemaker.policies.promotion")(plan, clone)
  end
end

---@param a roost.pacemaker.Resource
---@param b roost.pacemaker.Resource
---@return number?
---@return "score"|"role"|nil rule  that told them apart
local function by_promotion_score(a, b)
  if a.placement.promotion_score ~= b.placement.promotion_score then
    return b.placement.promotion_score - a.placement.promotion_score, "score"
  end
  local role_a, role_b = roles.highest(a, "current_role"), roles.highest(b, "current_role")
  if role_a ~= role_b then
    return role_b - role_a, "role"
  end
end

--- Gives each instance its promotion score, and sorts them by it.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
local function rank(plan, clone)
  clone.placement.counts = {}
  for _, instance in ipairs(clone.children) do
    if roles.highest(instance, "current_role") == STARTED then
      resources.walk(instance, start_unpromoted)
    end
    local node = plan:node_of(instance)
    instance.placement.promotion_score = node and claim_of(plan, instance, node) or 0
  end
  clone.placement.ranking = true
  clone.placement.on_path = true
  sum_claims(plan, clone)
  clone.placement.mark = clone.row:mark()
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    if not instance.placement.managed and instance.placement.next_role == PROMOTED then
      instance.placement.promotion_score = INFINITY
    elseif not node and plan.switches.inactive_instances_last then
      instance.placement.promotion_score = -INFINITY
    elseif node and instance.placement.promotion_score >= 0 then
      instance.placement.promotion_score = clone.row:get(node) or instance.placement.promotion_score
    end
  end
  instance_order.sort(plan, clone.children, by_promotion_score)
  clone.placement.on_path = false
end

--- Why an instance, or one of its members, cannot be promoted where it is.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@param resource roost.pacemaker.Resource
---@return string?
local function disqualification(plan, clone, resource)
  for _, member in ipairs(resource.children) do
    local reason = disqualification(plan, clone, member)
    if reason then
      return reason
    end
  end
  local node = plan:node_of(resource)
  if not (node and clone.row:get(node)) then
    return "no-node"
  elseif not resource.placement.managed then
    if roles.highest(resource, "current_role") == PROMOTED then
      return nil
    end
    return "unmanaged"
  end
  local container = nodes.container_of(node)
  if resource.promotion_priority < 0 then
    return "priority"
  elseif not plan.usable:has(node) or (container and not container.node) then
    return "unusable"
  elseif (clone.placement.counts[node] or 0) >= clone.definition.promoted_node_max then
    return "promoted-node-max"
  end
end

--- Why an instance is not promoted when its turn comes. Nothing if it is.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@param instance roost.pacemaker.Resource
---@param promoted integer  how many have been so far
---@return string?
local function refusal_of(plan, clone, instance, promoted)
  if instance.placement.promotion_score < 0 then
    return "score"
  elseif promoted >= clone.definition.promoted_max and clone.placement.managed then
    return "promoted-max"
  end
  local reason = disqualification(plan, clone, instance)
  local is_frozen = not plan.status.has_quorum and plan.status.quorum_policy == "freeze"
  if not reason and is_frozen and instance.placement.current_role < PROMOTED then
    return "no-quorum"
  end
  return reason
end

---@param resource roost.pacemaker.Resource
local function promote(resource)
  if resource.placement.next_role == UNKNOWN then
    resource.placement.next_role = PROMOTED
  end
end

---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
function promotion.choose(plan, clone)
  local function leave_unpromoted(resource)
    local has_node = resource.node or (resource.children[1] and plan:nodes_of(resource)[1])
    resource.placement.next_role = has_node and UNPROMOTED or STOPPED
  end

  rank(plan, clone)
  local promoted = 0
  local last_promoted
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    if plan.observer.promotion then
      plan.observer.promotion(plan, instance, node, instance.placement.promotion_score)
    end
    local refusal = refusal_of(plan, clone, instance, promoted)
    instance.placement.not_promoted = refusal
    if node and not refusal then
      promoted = promoted + 1
      clone.placement.counts[node] = (clone.placement.counts[node] or 0) + 1
      last_promoted = instance
    elseif plan.journal and refusal == "promoted-max" and last_promoted then
      local _, rule = by_promotion_score(last_promoted, instance)
      instance.placement.outranked = { by = last_promoted, rule = rule }
    end
    resources.walk(instance, refusal and leave_unpromoted or promote)
  end
end

return promotion
