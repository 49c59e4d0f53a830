--- Placing a clone. Its own row matters to the instances only where it is negative, and to promotion.
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local dispatch = require("roost.pacemaker.placement.dispatch")
local distribute = require("roost.pacemaker.placement.distribute")
local influence = require("roost.pacemaker.placement.influence")
local instance_order = require("roost.pacemaker.placement.instance_order")

---@type roost.Placer
return function(plan, clone, preferred, trial)
  if clone.placed or clone.placement.in_progress then
    return nil
  end
  local promotion = clone.definition.promotable and require("roost.pacemaker.placement.promotion")
  clone.placement.in_progress = true
  if promotion then
    promotion.prefer_nodes(plan, clone)
  end
  for _, colocation in ipairs(colocation_lists.of(plan, clone, "primaries")) do
    dispatch.place(plan, colocation.primary, preferred, trial)
  end
  for _, colocation in ipairs(colocation_lists.of(plan, clone, "dependents")) do
    influence.add_dependent(plan, clone, colocation)
  end
  dispatch.show(plan, "clone", clone)
  distribute(plan, clone, instance_order.sort(plan, clone.children))
  if promotion then
    promotion.choose(plan, clone)
  end
  clone.placed = true
  clone.placement.in_progress = false
end
