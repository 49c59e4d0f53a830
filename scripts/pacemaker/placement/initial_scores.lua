--- The scores that resources have before any is placed.
local effects = require("roost.pacemaker.status.effects")
local list = require("roost.list")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local rows = require("roost.pacemaker.rows")

local initial_scores = {}

--- With `shutdown-lock`, what ran on a node that shuts down cleanly waits for it to return.
---@param plan roost.pacemaker.Plan
function initial_scores.shutdown_locks(plan)
  if not plan.config.options.shutdown_lock then
    return
  end
  for _, resource in ipairs(plan:primitives()) do
    local is_exempt = resource.is_fence_device
      or resource.definition.bundled
      or resource.top.kind == "clone"
      or (resource.definition.is_connection and (plan.switches.guests_take_no_lock or not resource.container))
    local only = #resource.active == 1 and resource.active[1]
    if is_exempt then
      resource.placement.lock_node = nil
    elseif resource.placement.lock_node and resource.active[1] then
      resource.placement.lock_node = nil
      resource.placement.drops_lock = true
    elseif only and only.placement.shutting_down and not only.placement.unclean then
      resource.placement.lock_node = only
    end
    local lock_node = resource.placement.lock_node
    if lock_node then
      local elsewhere = plan.status.existing - plan.space:set({ lock_node })
      rows.ban_everywhere(plan, resource, plan:cause("shutdown-lock", resource, lock_node), elsewhere)
    end
  end
end

--- The same nodes with the score 0, in the reverse order.
---@param plan roost.pacemaker.Plan
---@param location roost.Location
---@return roost.Row
local function zeroed(plan, location)
  local zeros = plan.space:row()
  for i = #location.nodes, 1, -1 do
    zeros:put(location.nodes[i], 0)
  end
  return zeros
end

local DISCOVERY_SETS = { exclusive = "exclusive_on", never = "never_on" }

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param location roost.Location
---@param scores roost.Row
local function apply(plan, resource, location, scores)
  if not location.role or location.role == resource.placement.next_role then
    resource.row:add_row(scores, location)
    local field = location.nodes[1] and DISCOVERY_SETS[location.discovery]
    if field then
      resource.placement[field] = scores:nodes() | (resource.placement[field] or plan.space:set())
      resource.placement.exclusive = resource.placement.exclusive or location.discovery == "exclusive"
    end
  end
  if resource.kind == "bundle" then
    for _, replica in ipairs(resource.replicas) do
      apply(plan, replica.container, location, scores)
      if replica.address then
        apply(plan, replica.address, location, scores)
      end
    end
    if resource.inner and location.role == roles.PROMOTED then
      resource.inner.placement.locations = list.join({ location }, resource.inner.placement.locations)
    end
    return
  end
  for i, child in ipairs(resource.children) do
    -- A group's first member decides for all, so the others are only let onto the nodes.
    if i == 2 and resource.definition.collocated then
      scores = zeroed(plan, location)
    end
    apply(plan, child, location, scores)
  end
end

--- The last constraint comes first, and node health last. The order shows when a sum reaches INFINITY.
---@param plan roost.pacemaker.Plan
function initial_scores.locations(plan)
  for i = #plan.constraints.locations, 1, -1 do
    local location = plan.constraints.locations[i]
    local resource = location.resource
    if resource.placement.locations == list.NONE then
      resource.placement.locations = {}
    end
    table.insert(resource.placement.locations, location)
    apply(plan, resource, location, location.scores)
  end
end

---@param plan roost.pacemaker.Plan
function initial_scores.stickiness(plan)
  local symmetric, only_positive = plan.config.options.symmetric, plan.switches.ignores_negative_stickiness
  for _, node in ipairs(plan.nodes) do
    for _, resource in ipairs(node.status.active) do
      local stickiness = resource.definition.stickiness
      local counts = stickiness > 0 or (stickiness < 0 and not only_positive)
      if counts and resource.placement.managed and not resource.active[2] and (symmetric or resource.row:get(node)) then
        rows.add(plan, resource, node, stickiness, plan:cause("stickiness", resource))
      end
    end
  end
end

--- Bans each primitive that has reached its `migration-threshold` on a node, unless the count is being cleared.
---@param plan roost.pacemaker.Plan
---@param primitives roost.pacemaker.Resource[]
---@param node roost.pacemaker.Node
local function apply_thresholds(plan, primitives, node)
  local failcounts = require("roost.pacemaker.status.failcounts")
  for _, resource in ipairs(primitives) do
    if not (resource.status.clearing and resource.status.clearing[node]) then
      local count, has_expired = failcounts.over_threshold(plan, resource, node, plan.placement.lasting_failures)
      if count then
        rows.ban(plan, effects.family(resource), node, plan:cause("fail-count", resource, count))
      elseif has_expired and plan.journal then
        resource.placement.expired_on = resource.placement.expired_on or {}
        resource.placement.expired_on[node] = true
      end
    end
  end
end

---@param plan roost.pacemaker.Plan
function initial_scores.fail_counts(plan)
  local primitives
  for _, node in ipairs(plan.nodes) do
    if node.status.failures then
      primitives = primitives or plan:primitives()
      apply_thresholds(plan, primitives, node)
    end
  end
end

--- `resource-discovery=exclusive` closes every node that no such constraint names.
---@param plan roost.pacemaker.Plan
function initial_scores.exclusive_discovery(plan)
  for _, top in ipairs(plan.resources) do
    if top.placement.exclusive then
      resources.walk(top, function(resource)
        if not resource.definition.bundled or (resource.placement.exclusive and resource.parent == top) then
          local open = resource.placement.exclusive_on or plan.space:set()
          resource.row:restrict(open, plan:cause("exclusive-discovery", top))
        end
      end)
    end
  end
end

return initial_scores
