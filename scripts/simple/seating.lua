--- Seats what runs on the node where it runs, unless something mandatory speaks against that.
local core = require("roost.core")
local lots = require("roost.simple.lots")

local seating = {}

--- The states of a node on which things go on running, out of the scheduler's hands.
local HOLDS = {
  maintenance = "is in maintenance",
  unseen = "is unseen, so it may still run there, and is not started elsewhere",
  pending = "is pending",
}

--- The states of a node that must be left.
local EMPTIES = { standby = "is in standby", lost = "is lost", offline = "is offline" }

local SURPLUS = "its clone has all the instances that it shall have"

---@param primitive roost.Resource
---@return boolean
local function is_unmanaged(primitive)
  local meta = primitive.meta
  if meta["is-managed"] and not core.parse_boolean(meta["is-managed"]) then
    return true
  end
  return meta.maintenance ~= nil and core.parse_boolean(meta.maintenance) == true
end

--- Why the scheduler has no say about a primitive, if it has none, and the node that it then stays on.
---@param primitive roost.Resource
---@return string?, roost.Node?
local function fixed_by(primitive)
  local alive
  primitive.unmanaged = is_unmanaged(primitive) or nil
  for i = 1, #primitive.active do
    local node = primitive.active[i]
    if HOLDS[node.state] then
      return ("%s %s"):format(node.name, HOLDS[node.state]), node
    elseif node.state == "online" or node.state == "standby" then
      alive = alive or node
    end
  end
  local role = primitive.meta["target-role"]
  if primitive.unmanaged and primitive.active[1] and not alive then
    return ("%s is down, and it is not managed"):format(primitive.active[1].name)
  elseif primitive.unmanaged then
    return "it is not managed", alive
  elseif role and role:lower() == "stopped" then
    return "its target role is Stopped"
  end
end

--- Nothing stops the further copies of what is not managed, so each keeps its room.
---@param plan roost.Plan
---@param primitive roost.Resource
local function hold_other_copies(plan, primitive)
  primitive.also_on = {}
  for _, node in ipairs(primitive.active) do
    if node ~= primitive.node and node.state ~= "lost" and node.state ~= "offline" then
      plan.capacity:take(node, primitive.needs)
      table.insert(primitive.also_on, node)
    end
  end
end

---@param plan roost.Plan
---@param primitive roost.simple.Resource
---@param why string
---@param node roost.Node?
local function fix(plan, primitive, why, node)
  primitive.fixed = why
  plan:seat(primitive, node, why)
  if node and primitive.unmanaged and primitive.active[2] then
    hold_other_copies(plan, primitive)
  end
  if node and plan.hooks then
    plan.hooks.placed(primitive, node)
  end
end

---@param resource roost.Resource?
---@param node roost.Node
---@return boolean  its row, or that of something that it is in, closes the node
local function is_banned(resource, node)
  while resource do
    local row = rawget(resource, "row")
    if row and row:get(node) == -core.INFINITY then
      return true
    end
    resource = resource.parent
  end
  return false
end

--- What keeps a primitive off a node, with all others as they are.
---@param plan roost.Plan
---@param primitive roost.Resource
---@param node roost.Node
---@return string?
function seating.objection(plan, primitive, node)
  if not plan.usable:has(node) then
    return ("%s %s"):format(node.name, EMPTIES[node.state] or "cannot take resources")
  end
  local hooks = plan.hooks
  if hooks and (hooks.speak_of(primitive) or plan:constraints_of(primitive)[1]) then
    if primitive.row:get(node) == -core.INFINITY then
      return "it is banned from " .. node.name
    end
    local _, refusal = hooks.filter({ primitive }, plan.space:set({ node }))
    if refusal then
      return ("%s %s keeps it off %s"):format(refusal.kind or "policy", refusal.policy, node.name)
    end
  end
  if is_banned(primitive, node) then
    return "it is banned from " .. node.name
  elseif not plan.capacity:fits(node, primitive.needs) then
    return node.name .. " has no room for it"
  end
end

--- Seats each primitive of a primitive or a group that runs and has no seat yet.
---@param plan roost.Plan
---@param part roost.simple.Resource
local function keep(plan, part)
  if part.kind == "group" then
    for _, member in ipairs(part.children) do
      keep(plan, member)
    end
    return
  end
  for i = 1, #part.active do
    local node = part.active[i]
    if not part.placed then
      part.unseated = seating.objection(plan, part, node)
      if not part.unseated then
        plan:seat(part, node)
      end
    end
  end
end

---@param plan roost.Plan
---@param instance roost.Resource
---@return boolean
local function is_held(plan, instance)
  return select(2, lots.of(plan, instance)) ~= nil
end

--- Seats the instances of a clone. If more run than it shall have, the best are kept, and the others are surplus.
---@param plan roost.Plan
---@param clone roost.simple.Resource
function seating.clone(plan, clone)
  local counts, seated, running, idle = {}, 0, {}, {}
  local function count(instance)
    local node = plan:node_of(instance)
    if node then
      counts[node] = (counts[node] or 0) + 1
      seated = seated + 1
    else
      table.insert(idle, instance)
    end
  end
  for _, instance in ipairs(clone.children) do
    local lot = lots.of(plan, instance)
    if lot[1] and instance.active[1] and not lot[1].placed and not is_held(plan, instance) then
      table.insert(running, instance)
    elseif lot[1] or is_held(plan, instance) then
      keep(plan, instance)
      count(instance)
    end
  end

  local next_to_keep
  while running[1] do
    local is_shrinking = seated + #running > clone.wanted and seated < clone.wanted
    if is_shrinking and not next_to_keep then
      next_to_keep = require("roost.simple.shrinking").chooser(plan, clone)
    end
    local instance = table.remove(running, is_shrinking and next_to_keep(running) or 1)
    local node = instance.active[1]
    if (counts[node] or 0) >= lots.per_node(clone) then
      for _, primitive in ipairs(plan:primitives(instance)) do
        ---@cast primitive roost.simple.Resource
        primitive.unseated = node.name .. " has its share of the clone"
      end
    elseif seated < clone.wanted then
      keep(plan, instance)
    end
    count(instance)
    if is_shrinking and plan.hooks and plan:node_of(instance) then
      for _, primitive in ipairs((lots.of(plan, instance))) do
        plan.hooks.placed(primitive, node) -- so that the next one is weighed against it
      end
    end
  end

  for _, primitive in ipairs(plan:primitives(clone)) do
    ---@cast primitive roost.simple.Resource
    primitive.surplus = primitive.fixed == SURPLUS or nil
  end
  for i = math.max(clone.wanted - seated, 0) + 1, #idle do
    for _, primitive in ipairs((lots.of(plan, idle[i]))) do
      primitive.surplus = true
      fix(plan, primitive, SURPLUS)
    end
  end
end

--- What is held has its room first. The others keep their seats in the order given.
---@param plan roost.Plan
---@param tops roost.simple.Resource[]
function seating.seat(plan, tops)
  local function hold(resource)
    if resource.kind == "primitive" then
      local why, node = fixed_by(resource)
      if why then
        fix(plan, resource, why, node)
      end
    end
    for i = 1, #resource.children do
      hold(resource.children[i])
    end
  end
  for _, top in ipairs(tops) do
    hold(top)
  end
  for _, top in ipairs(tops) do
    if top.kind == "clone" then
      seating.clone(plan, top)
    else
      keep(plan, top)
    end
  end
end

return seating
