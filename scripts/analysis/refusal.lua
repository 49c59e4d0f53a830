--- Why the scheduler that a plan imitates would not read its input at all. No verdict on such a plan is a pass.
---@param plan roost.Plan
---@return string?  the problem, and how to mend it
return function(plan)
  local refuser = plan.profile:find("refusal") ---@type roost.Refuser?
  local refusal = refuser and refuser(plan)
  return refusal and ("%s (%s)"):format(refusal.problem, refusal.mend)
end
