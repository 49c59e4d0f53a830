--- The scores for promotion, as cells like those of the journal.
local core = require("roost.core")
local journal = require("roost.explain.journal")
local list = require("roost.list")

local claims = {}

--- What an instance asks for itself when the clone decides on promotion.
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Cell
function claims.own(instance, node)
  local changes, score = {}, 0
  for i, change in ipairs(instance.placement.priority_changes or list.NONE) do
    score = core.add(score, change.amount)
    changes[i] = { cause = change.cause, amount = change.amount, replaces = false, score = score }
  end
  return { resource = instance, node = node, changes = changes, score = score }
end

--- An instance's promotion score. The clone's row counts only for those whose own claim is not negative.
---@param plan roost.pacemaker.Plan
---@param instance roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Cell
function claims.summed(plan, instance, node)
  local own, clone = claims.own(instance, node), instance.top
  local summed = journal.cell(plan, clone, node, clone.placement.mark)
  if own.score >= 0 and summed.score then
    return summed --[[@as roost.pacemaker.Cell]]
  end
  return own
end

return claims
