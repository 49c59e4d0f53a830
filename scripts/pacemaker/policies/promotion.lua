--- The policies' say in which instances of a clone are promoted.
local INFINITY = require("roost.core").INFINITY
local roles = require("roost.pacemaker.roles")
local together = require("roost.pacemaker.policies.together")

--- What a policy last gave as the cause of its score on a node.
---@param plan roost.pacemaker.Plan
---@param advice roost.Advice
---@param node roost.pacemaker.Node
---@return roost.Cause
local function last_cause(plan, advice, node)
  if plan.journal then
    local changes = plan.space:causes(advice.scores:mark(), node)
    return changes[1] and changes[#changes].cause
  end
end

--- Policies speak of the hosts of a bundle, while its instances are promoted on its own nodes.
---@param plan roost.pacemaker.Plan
---@param round roost.Round  about hosts
---@param hosts table<roost.pacemaker.Node, roost.pacemaker.Node>  of each node
---@param nodes roost.Set
local function move_advice_to_nodes(plan, round, hosts, nodes)
  round.open = nodes:copy()
  for _, advice in ipairs(round.advice) do
    local scores, refused = plan.space:row(), plan.space:set()
    for _, node in ipairs(nodes:nodes()) do
      scores:put(node, 0)
      scores:add(node, advice.scores:get(hosts[node]) or 0, last_cause(plan, advice, hosts[node]))
      if advice.refused:has(hosts[node]) then
        refused:add(node)
      end
    end
    advice.scores = scores
    advice.refused = refused
    round.open = round.open - refused
  end
end

--- Gives one point to the best node that a policy prefers.
---@param plan roost.pacemaker.Plan
---@param round roost.Round
---@param row roost.Row
---@param hosts table<roost.pacemaker.Node, roost.pacemaker.Node>
local function break_tie(plan, round, row, hosts)
  local best = plan.placement.chooser:best(row, nil, round.open)
  if not best then
    return
  end
  local tied, on_host = plan.space:set(), {}
  for _, node in ipairs((row:nodes(row:get(best)) & round.open):nodes()) do
    tied:add(hosts[node])
    on_host[hosts[node]] = node
  end
  local wish, policy = round.policies:prefer(round.subjects, tied, "Promoted")
  if wish and row:get(best) + 1 < INFINITY then
    local cause = { kind = "policy", policy = policy, resource = round.subjects[1], cause = "it breaks a tie" }
    row:add(on_host[wish], 1, cause)
  end
end

---@param node roost.pacemaker.Node
---@return roost.pacemaker.Node?
local function host_of(node)
  if node.replica then
    return node.replica.container.node
  end
  return node
end

--- Call it when the clone's row holds the claims of its instances.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
return function(plan, clone)
  local row, subject = clone.row, clone.parent or clone
  local round = plan.hooks.round(plan.space:set())
  local nodes, hosts = plan.space:set(), {}
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    if node and host_of(node) and instance.placement.promotion_score >= 0 and (row:get(node) or -1) >= 0 then
      hosts[node] = host_of(node)
      nodes:add(node)
      round.open:add(hosts[node])
    end
  end
  round:ask({ subject }, "Promoted")
  round:ask_about_followers(together.followers(subject, roles.PROMOTED))
  if clone.parent then
    move_advice_to_nodes(plan, round, hosts, nodes)
  end
  round:apply(row, true)
  break_tie(plan, round, row, hosts)
end
