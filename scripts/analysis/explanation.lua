--- All that `explain` says about one resource, as data.

---@param plan roost.Plan  with the journal
---@param id string
---@param node_name string?
---@param is_brief boolean?  only the answer
---@return roost.Explanation
return function(plan, id, node_name, is_brief)
  local resource = plan:resource(id)
  local node = node_name and plan:node(node_name)
  local result = plan:outcome()
  ---@type roost.Explanation
  local explanation = {
    resource = resource.id,
    node = node_name,
    answer = require("roost.explain").answer(result, resource, node),
    quorum_loss = require("roost.analysis.quorum_loss")(plan),
    unverified = result.unverified or {},
  }
  if not is_brief then
    local suggest = require("roost.explain.suggest")
    explanation.tables = require("roost.explain.story").findings(plan).tables(plan, resource, node)
    explanation.goal = suggest.goal(result, resource, node)
    if explanation.goal then
      explanation.suggestions, explanation.withheld = suggest.proposals(result, explanation.goal)
    end
  end
  return explanation
end
