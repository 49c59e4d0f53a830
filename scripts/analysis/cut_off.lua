--- The nodes that a result takes for dead though they are alive, and what they may still do.
local list = require("roost.list")

---@param result roost.Result
---@return roost.OtherSide?
return function(result)
  local plan = result.plan
  local nodes = list.filter(plan.nodes, function(node)
    return result.nodes[node].state == "cut off"
  end)
  local other_side = nodes[1] and plan.profile:find("other_side") ---@type roost.OtherSideOf?
  return other_side and other_side(plan, nodes)
end
