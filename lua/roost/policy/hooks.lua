--- Where a profile lets the policies have their say.
local company = require("roost.policy.company")
local list = require("roost.list")
local merge = require("roost.policy.merge")

---@class roost.Hooks
---@field panel roost.Panel
---@field prepare fun()  once the rows hold the constraints, and before anything is placed
---@field advise fun(primitive: roost.Resource)  just before its node is chosen from its row
---@field prefer fun(primitive: roost.Resource, tied: roost.Set): roost.Node?
---@field placed fun(primitive: roost.Resource, node: roost.Node)  which the profile may yet take back
---@field advise_promotion fun(clone: roost.Resource)  when its row holds the claims of its instances
---@field finish fun()

---@class (partial) roost.Resource
---@field advised? boolean  some policy has had an opinion on it
---@field preferred_by? string  the policy that broke its tie

--- What the policies say of one choice.
---@class roost.Hearing
---@field open roost.Set
---@field advice roost.Advice[]
---@field subjects roost.Resource[]
---@field seen table<roost.Resource, true>

---@param open roost.Set
---@return roost.Hearing
local function new_hearing(open)
  return { open = open, advice = {}, subjects = {}, seen = {} }
end

--- Asks about some subjects. A follower that would be left no node at all has no say: it stops, and its primary runs.
---@param panel roost.Panel
---@param hearing roost.Hearing
---@param subjects roost.Resource[]
---@param role "Started"|"Promoted"
---@param follower? roost.Resource
---@return boolean counts
local function hear(panel, hearing, subjects, role, follower)
  local heard, offered = {}, follower and hearing.open & follower.row:nodes(0) or hearing.open
  local left = panel:ask("score", subjects, panel:ask("filter", subjects, offered, role, heard), role, heard)
  if follower and left:count() == 0 then
    return false
  end
  hearing.open = hearing.open - (offered - left)
  table.move(heard, 1, #heard, #hearing.advice + 1, hearing.advice)
  table.move(subjects, 1, #subjects, #hearing.subjects + 1, hearing.subjects)
  return true
end

--- Those that must run with a resource have no choice when their turn comes, so they are heard now.
---@param panel roost.Panel
---@param hearing roost.Hearing
---@param followers roost.Resource[]
local function hear_followers(panel, hearing, followers)
  for _, follower in ipairs(followers) do
    if not (hearing.seen[follower] or follower.placed) and hearing.open:count() > 1 then
      hearing.seen[follower] = true
      if hear(panel, hearing, company.subjects(follower), "Started", follower) then
        hear_followers(panel, hearing, company.followers(follower))
      end
    end
  end
end

--- What depends on a clone needs only one instance where it may run, so its refusals count for the first alone.
---@param panel roost.Panel
---@param hearing roost.Hearing
---@param clone roost.Resource
local function hear_dependents_of_clone(panel, hearing, clone)
  local followers = clone.kind ~= "group" and clone.kind ~= "primitive" and company.followers(clone) or list.NONE
  if followers[1] and clone.total < hearing.open:count() and not panel.plan:nodes_of(clone)[1] then
    local theirs = new_hearing(hearing.open)
    hear_followers(panel, theirs, followers)
    for _, advice in ipairs(theirs.advice) do
      advice.scores:set_on(theirs.open, 0)
    end
    hearing.open, hearing.advice = theirs.open, list.join(hearing.advice, theirs.advice)
  end
end

---@param plan roost.Plan
---@param row roost.Row
---@param hearing roost.Hearing
---@param needs_spares boolean  the best node may yet turn out not to be enough
local function apply(plan, row, hearing, needs_spares)
  local open, lowering = hearing.open, nil
  for _, advice in ipairs(hearing.advice) do
    merge.refusals(plan, row, advice)
    merge.scores(plan, row, open, advice)
    advice.resource.advised = true
    lowering = lowering or (open - row:nodes(0)):count() > 0 and advice or nil
  end
  if lowering and (needs_spares or not row:viable(open)) then
    merge.lift(row, open, lowering)
  end
end

---@param resource roost.Resource
---@return any
local function has_needs(resource)
  return next(resource.needs)
end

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

--- The policies' say in which instances of a clone are promoted. A tie is broken by one point.
---@param panel roost.Panel
---@param clone roost.Resource
local function advise_promotion(panel, clone)
  local plan, row = panel.plan, clone.row
  local nodes, hosts, hearing = plan.space:set(), {}, new_hearing(plan.space:set())
  for _, instance in ipairs(clone.children) do
    local node = plan:node_of(instance)
    local host = node and (not node.replica and node or node.replica.container.node)
    if host and instance.promotion_score >= 0 and (row:get(node) or -1) >= 0 then
      nodes:add(node)
      hearing.open:add(host)
      hosts[node] = host
    end
  end
  local subject = clone.parent or clone
  hear(panel, hearing, { subject }, "Promoted")
  hear_followers(panel, hearing, company.followers(subject, require("roost.pacemaker.roles").PROMOTED))
  if clone.parent then
    from_hosts(plan, hearing, hosts, nodes)
  end
  apply(plan, row, hearing, true)

  local best = plan.chooser:best(row, nil, hearing.open)
  local tied, on_host = plan.space:set(), {}
  for _, node in ipairs(best and (row:nodes(row:get(best)) & hearing.open):nodes() or list.NONE) do
    tied:add(hosts[node])
    on_host[hosts[node]] = node
  end
  local wish, policy = panel:prefer(tied:count() > 1 and hearing.subjects or list.NONE, tied, "Promoted")
  if wish then
    row:add(on_host[wish], 1, { kind = "policy", policy = policy, resource = subject, cause = "breaks a tie" })
  end
end

---@param plan roost.Plan
---@param panel roost.Panel
---@return roost.Hooks
return function(plan, panel)
  local subjects, waiting, told = list.NONE, {}, {}

  --- An instance is tried out on nodes, so a placement is only passed on once it has outlasted its turn.
  local function report()
    local unsettled = {}
    for _, primitive in ipairs(waiting) do
      local parent = primitive.parent
      if parent and parent.kind == "group" and parent.parent and parent.in_progress then
        unsettled[#unsettled + 1] = primitive
      elseif primitive.node and told[primitive] ~= primitive.node then
        told[primitive] = primitive.node
        panel:placed(primitive, primitive.node)
      end
    end
    waiting = unsettled
  end

  local hooks = { panel = panel, finish = report }

  function hooks.prepare()
    panel:prepare()
  end

  function hooks.advise(primitive)
    report()
    local hearing, own = new_hearing(primitive.row:nodes(0) & plan.usable), company.subjects(primitive)
    if own[1] then
      hearing.seen[primitive] = true
      hear(panel, hearing, own, "Started")
      hear_followers(panel, hearing, company.followers(primitive))
      hear_dependents_of_clone(panel, hearing, own[1])
      apply(plan, primitive.row, hearing, list.filter(hearing.subjects, has_needs)[1] ~= nil)
    end
    subjects = hearing.subjects
  end

  function hooks.prefer(primitive, tied)
    local wish, policy = panel:prefer(tied:count() > 1 and subjects or list.NONE, tied, "Started")
    primitive.preferred_by = policy
    return wish
  end

  function hooks.placed(primitive)
    waiting[#waiting + 1] = primitive
  end

  function hooks.advise_promotion(clone)
    report()
    advise_promotion(panel, clone)
  end

  return hooks
end
