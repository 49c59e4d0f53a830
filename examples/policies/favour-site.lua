--- Draws every resource to the nodes of one site, and keeps it off those that are being drained.
---
---     roost place --policy examples/policies/favour-site.lua:site=west examples/policies/two-sites.lua
---@param site string
---@param bonus? roost.Score
---@return roost.Policy
return function(site, bonus)
  local policy = { name = "favour-site" } ---@type roost.Policy
  local favoured, draining

  function policy.prepare(plan)
    favoured, draining = {}, {}
    for _, node in ipairs(plan.nodes) do
      favoured[#favoured + 1] = node.attributes.site == site and node or nil
      draining[#draining + 1] = node.attributes.draining and node or nil
    end
    favoured, draining = plan.space:set(favoured), plan.space:set(draining)
  end

  function policy.filter(_, _, scores)
    scores:ban(draining, "it is being drained")
  end

  function policy.score(_, resource, scores)
    if resource.kind == "primitive" then
      scores:add_on(favoured, bonus or 100, "it is in the favoured site")
    end
  end

  return policy
end
