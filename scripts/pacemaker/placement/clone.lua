--- Placing a clone. Its own row matters to the instances only where it is negative, and to promotion.
local distribute = require("roost.pacemaker.placement.distribute")
local fold = require("roost.pacemaker.placement.fold")
local instances = require("roost.pacemaker.placement.instances")
local lists = require("roost.pacemaker.placement.lists")
local place = require("roost.pacemaker.placement.place")

---@type roost.Placer
return function(plan, clone, preferred, trial)
  if clone.placed or clone.in_progress then
    return nil
  end
  local promotion = clone.promotable and require("roost.pacemaker.placement.promotion")
  clone.in_progress = true
  if promotion then
    promotion.prefer_nodes(plan, clone)
  end
  for _, pair in ipairs(lists.of(plan, clone, "primaries")) do
    place.resource(plan, pair.primary, preferred, trial)
  end
  for _, pair in ipairs(lists.of(plan, clone, "dependents")) do
    fold.pull(plan, clone, pair)
  end
  place.show(plan, "clone", clone)
  distribute(plan, clone, instances.sort(plan, clone.children))
  if promotion then
    promotion.choose(plan, clone)
  end
  clone.placed, clone.in_progress = true, false
end
