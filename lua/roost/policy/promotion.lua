--- The policies' say in which instances of a clone are promoted.
local Hearing = require("roost.policy.hearing")
local INFINITY = require("roost.core").INFINITY
local company = require("roost.policy.company")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")

--- Policies speak of the hosts of a bundle, while its instances are promoted on its own nodes.
---@param plan roost.Plan
---@param hearing roost.Hearing  about hosts
---@param hosts table<roost.Node, roost.Node>  of each node
---@param nodes roost.Set
local function from_hosts(plan, hearing, hosts, nodes)
  hearing.open = nodes:copy()
  for _, advice in ipairs(hearing.advice) do
    local scores, refused = plan.space:row(), plan.space:set()
    for _, node in ipairs(nodes:nodes()) do
      local changes = plan.journal and plan.space:causes(advice.scores:mark(), hosts[node]) or list.NONE
      scores:put(node, 0)
      scores:add(node, advice.scores:get(hosts[node]) or 0, changes[1] and changes[#changes].cause)
      if advice.refused:has(hosts[node]) then
        refused:add(node)
      end
    end
    advice.scores, advice.refused, hearing.open = scores, refused, hearing.open - refused
  end
end

--- Gives one point to the best node that a policy prefers.
---@param hearing roost.Hearing
---@param row roost.Row
---@param hosts table<roost.Node, roost.Node>
local function break_tie(hearing, row, hosts)
  local plan, subjects = hearing.panel.plan, hearing.subjects
  local best, tied, on_host = plan.chooser:best(row, nil, hearing.open), plan.space:set(), {}
  for _, node in ipairs(best and (row:nodes(row:get(best)) & hearing.open):nodes() or list.NONE) do
    tied:add(hosts[node])
    on_host[hosts[node]] = node
  end
  local wish, policy = hearing.panel:prefer(subjects, tied, "Promoted")
  if wish and row:get(best) + 1 < INFINITY then
    row:add(on_host[wish], 1, { kind = "policy", policy = policy, resource = subjects[1], cause = "it breaks a tie" })
  end
end

---@param panel roost.Panel
---@param clone roost.Resource
return function(panel, clone)
  local plan, row, subject = panel.plan, clone.row, clone.parent or clone
  local nodes, hosts, hearing = plan.space:set(), {}, Hearing.new(panel, plan.space:set())
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    local host = node and (not node.replica and node or node.replica.container.node)
    if node and host and instance.promotion_score >= 0 and (row:get(node) or -1) >= 0 then
      nodes:add(node)
      hearing.open:add(host)
      hosts[node] = host
    end
  end
  hearing:hear({ subject }, "Promoted")
  hearing:hear_followers(company.followers(subject, roles.PROMOTED))
  if clone.parent then
    from_hosts(plan, hearing, hosts, nodes)
  end
  hearing:apply(row, true)
  break_tie(hearing, row, hosts)
end
