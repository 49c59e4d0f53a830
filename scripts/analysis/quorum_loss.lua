--- The count of the votes, if the events of a plan have left the cluster without quorum.

---@param plan roost.Plan
---@return roost.QuorumLoss?
return function(plan)
  local votes = plan.before_events and plan.profile:find("votes") ---@type roost.Votes?
  return votes and votes.loss(plan)
end
