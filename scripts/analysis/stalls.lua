--- Why some actions of a transition wait for ever, in words. Each reason is given once.
local list = require("roost.list")

---@param result roost.Result
---@return string[]
return function(result)
  return list.distinct(result.stalls or list.NONE, function(stall)
    return result.plan.profile:part("outcome_words").stall(stall)
  end)
end
