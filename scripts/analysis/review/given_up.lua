--- What a shutdown lock holds is meant to come back. To disable or remove it is a loss, even where it cannot be
--- foreseen how it would start again.
local list = require("roost.list")

---@param before roost.Result  at rest
---@param after roost.Result
---@return { id: string, reason: string }[]
return function(before, after)
  local part = before.plan.profile:find("review") ---@type roost.Reviewer?
  return list.map(part and part.locks and part.locks(before) or list.NONE, function(lock)
    if lock.fate.disabled or lock.fate.surplus then
      return nil
    end
    local id = lock.fate.resource.id
    local successor = list.first(after.resources, function(fate)
      return fate.resource.name == id and not fate.surplus
    end)
    if not successor or successor.disabled then
      local reason = "it is %s, though it was only held for %s by a shutdown lock"
      return { id = id, reason = reason:format(successor and "disabled" or "no longer configured", lock.node.name) }
    end
  end)
end
