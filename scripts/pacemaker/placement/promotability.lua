--- The promotion score that an agent has set on a node: the attribute `master-RESOURCE`.
local list = require("roost.list")
local nodes = require("roost.pacemaker.nodes")

local promotability = {}

--- Whether some instance of an anonymous clone has been probed on a node, and none runs there.
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function is_vacant(primitive, node)
  local clone, definition = primitive.top, primitive.definition
  clone.placement.vacancies = clone.placement.vacancies or {}
  clone.placement.vacancies[definition] = clone.placement.vacancies[definition] or {}
  local vacancies = clone.placement.vacancies[definition]
  if vacancies[node] == nil then
    local member = primitive.parent ~= clone and list.find(primitive.parent.children, primitive)
    local is_known, is_taken = false, false
    for _, instance in ipairs(clone.children) do
      local copy = member and instance.children[member] or instance
      is_known = is_known or node.status.known[copy] == true
      is_taken = is_taken or list.find(copy.active, node) ~= nil
    end
    vacancies[node] = is_known and not is_taken
  end
  return vacancies[node]
end

--- An instance sees the attribute only on nodes that could be its own.
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return boolean
local function can_see(primitive, node)
  if (primitive.row:get(node) or -1) < 0 then
    return false
  elseif node.status.known[primitive] or list.find(primitive.active, node) then
    return true
  elseif not (primitive.active[1] or primitive.status.probed) then
    return true -- nothing is known of it anywhere
  end
  return not primitive.unique and is_vacant(primitive, node)
end

--- The attribute's name, and the node to read it from, which for a guest may be its host.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return string name
---@return roost.pacemaker.Node? holder
function promotability.attribute(plan, primitive, node)
  local container = primitive.definition.targets_host and nodes.container_of(node)
  local holder = node ---@type roost.pacemaker.Node?
  if container and primitive.placed and plan.switches.promotion_by_new_host then
    holder = container.node
  elseif container then
    holder = container.active[1]
  end
  local name = "master-" .. (primitive.status.history_name or primitive.id)
  if not (primitive.unique or (holder and holder.attributes[name])) then
    name = "master-" .. primitive.name
  end
  return name, holder
end

--- The score of a primitive on a node, or the plain sum of a group's members, or else the default.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param default integer?
---@return integer?
function promotability.score(plan, instance, node, default)
  if instance.kind == "primitive" then
    if not can_see(instance, node) then
      return default
    end
    local name, holder = promotability.attribute(plan, instance, node)
    local text = holder and holder.attributes[name]
    return text and plan.config:score(text) or default
  end
  local missing = default -- what a member without a score counts as
  if plan.switches.plain_promotion_sum then
    missing = nil
  end
  local sum = missing
  for _, member in ipairs(instance.children) do
    local score = promotability.score(plan, member, node, missing)
    if sum == missing then
      sum = score
    elseif score then
      sum = sum + score
    end
  end
  return sum or default
end

return promotability
