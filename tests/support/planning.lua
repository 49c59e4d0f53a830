-- Plans a description, and keeps what a dump would print.
local private = require("tests.support.private")
local roost = require("roost")

-- Gives the last scores printed for each id, by node, and the plan. Promotion scores are under `promotion`.
return function(description, release)
  description.nodes = description.nodes or { "n1", "n2" }
  local plan, dump = private.plan_with_dump(roost.cluster(description), { release = release })
  local printed = { promotion = {} }
  for _, row in ipairs(dump.rows) do
    printed[row.resource.id] = row.scores
  end
  for _, promotion in ipairs(dump.promotions) do
    printed.promotion[promotion.node and promotion.node.name or promotion.instance.id] = promotion.score
  end
  return printed, plan
end
