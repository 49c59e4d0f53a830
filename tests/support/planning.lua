-- Plans a description, and keeps what a dump would print.
local roost = require("roost")

-- Gives the last scores printed for each id, by node, and the plan. Promotion scores are under `promotion`.
return function(description, release)
  description.nodes = description.nodes or { "n1", "n2" }
  local printed = { promotion = {} }
  local observer = {
    scores = function(plan, _, resource)
      printed[resource.id] = plan:scores_of(resource)
    end,
    promotion = function(_, instance, node)
      printed.promotion[node and node.name or instance.id] = instance.promotion_score
    end,
  }
  return printed, roost.cluster(description):plan({ release = release, observer = observer })
end
