--- Placing a group. Its own row decides nothing: each member is colocated with the one before, so the first member
--- gets the scores of all the others and chooses for them.
local colocation_lists = require("roost.pacemaker.placement.colocation_lists")
local dispatch = require("roost.pacemaker.placement.dispatch")

---@type roost.Placer
return function(plan, group, preferred, trial)
  local first, found = group.children[1], nil
  if group.placed or group.placement.in_progress then
    return nil
  elseif first then
    group.placement.in_progress = true
    group.placement.current_role = first.placement.current_role
    colocation_lists.before_group(plan, group)
    dispatch.show(plan, "group", group)
    for _, member in ipairs(group.children) do
      local node = dispatch.place(plan, member, preferred, trial)
      found = found or node
    end
    group.placement.next_role = first.placement.next_role
  end
  group.placed = true
  group.placement.in_progress = false
  if group.definition.collocated then
    return found
  end
end
