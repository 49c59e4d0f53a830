--- Changes to the row of a resource that reach all that is in it. A missing node enters at its base score first.
local INFINITY = require("roost.core").INFINITY

local rows = {}

local BASE = { kind = "base" }

--- The row that a resource starts with: in a symmetric cluster, all nodes but those of bundles.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
function rows.start(plan, resource)
  if plan.config.options.symmetric then
    resource.row:extend(plan.status.ordinary, plan.status.base, BASE)
  elseif resource.definition.is_connection and resource.meta.container then
    resource.row:extend(plan.status.existing, plan.status.base, BASE)
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param score roost.Score
---@param cause roost.Cause
function rows.add(plan, resource, node, score, cause)
  if not resource.row:get(node) then
    resource.row:put(node, node.status.base, BASE)
  end
  resource.row:add(node, score, cause)
  for _, child in ipairs(resource.children) do
    rows.add(plan, child, node, score, cause)
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@param cause roost.Cause
function rows.ban(plan, resource, node, cause)
  rows.add(plan, resource, node, -INFINITY, cause)
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param cause roost.Cause
---@param where? roost.Set  the default is every node, those of bundles too
function rows.ban_everywhere(plan, resource, cause, where)
  resource.row:extend(where or plan.status.existing, plan.status.base, BASE)
  resource.row:ban(where or plan.status.existing, cause)
  for _, child in ipairs(resource.children) do
    rows.ban_everywhere(plan, child, cause, where)
  end
end

--- Replaces the row of this resource alone by all nodes at -INFINITY.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param cause roost.Cause
function rows.wipe(plan, resource, cause)
  resource.row = plan.space:row()
  resource.row:extend(plan.status.existing, plan.status.base, BASE)
  resource.row:ban(plan.status.existing, cause)
end

return rows
