--- The part `doubles`: what the status shows running, or promoted, on more nodes than it may.
local condition = require("roost.pacemaker.condition")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")

--- Whether a primitive that counts as active on two nodes does no harm by that. A fence device has no process, a
--- remote node takes one connection, and a resource that is no longer configured may have been a clone.
---@param primitive roost.pacemaker.Resource
---@return boolean?
local function may_be_anywhere(primitive)
  return primitive.is_fence_device or primitive.definition.is_connection or (primitive.orphan and not primitive.parent)
end

--- A start that is under way makes a copy. A live migration does not, though a probe may find it at both ends.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.Double
local function active_copies(plan, primitive)
  local under_way, entry = condition.under_way(plan, primitive)
  local starting_on = under_way and under_way.action == "start" and under_way.node
  local target = entry and entry.element.migrate_target
  local copies = list.map(primitive.active, function(node)
    if node == starting_on or (node.name ~= target and condition.shown(plan, primitive, node)) then
      return { resource = primitive, node = node }
    end
  end)
  return { name = primitive.unique and primitive.id or primitive.name, promoted = false, most = 1, copies = copies }
end

--- Where an instance is promoted, or is being promoted.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@return roost.pacemaker.Node?
local function promoted_on(plan, primitive)
  if primitive.placement.current_role ~= roles.PROMOTED or not primitive.top.definition.promotable then
    return nil
  end
  local under_way = condition.under_way(plan, primitive)
  return list.first(primitive.active, function(node)
    local is_promoting = under_way and under_way.action == "promote" and under_way.node == node
    return is_promoting or condition.shown(plan, primitive, node) == "promoted"
  end)
end

---@param plan roost.pacemaker.Plan
---@return roost.Double[]
return function(plan)
  local suspects, promotions = {}, {}
  for _, primitive in ipairs(plan:primitives()) do
    if primitive.active[2] and not may_be_anywhere(primitive) then
      table.insert(suspects, active_copies(plan, primitive))
    end
    local node, name = promoted_on(plan, primitive), primitive.name
    if node then
      if not promotions[name] then
        local most = math.max(primitive.top.definition.promoted_max, 1)
        promotions[name] = { name = name, promoted = true, most = most, copies = {} }
        table.insert(suspects, promotions[name])
      end
      table.insert(promotions[name].copies, { resource = primitive, node = node })
    end
  end
  return list.filter(suspects, function(double)
    return #double.copies > double.most
  end)
end
