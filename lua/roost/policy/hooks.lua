--- What a profile calls, to let the policies have their say.
local Policies = require("roost.policy.policies")
local Round = require("roost.policy.round")
local list = require("roost.list")

---@class roost.Hooks
---@field policies roost.Policies
---@field prepare fun()  once the rows hold the constraints, and before anything is placed
---@field advise fun(primitive: roost.Resource)  just before its node is chosen from its row
---@field prefer fun(primitive: roost.Resource, tied: roost.Set): roost.Node?
---@field placed fun(primitive: roost.Resource, node: roost.Node)  which the profile may yet take back
---@field round fun(open: roost.Set): roost.Round  for a choice of another kind, such as what to promote
---@field finish fun()

---@param resource roost.Resource
---@return any
local function has_needs(resource)
  return next(resource.needs)
end

---@param plan roost.Plan
---@param given roost.Policy[]
---@return roost.Hooks
return function(plan, given)
  local policies = Policies.new(plan, given)
  local together = policies.together
  local subjects = list.NONE -- of the latest round
  local unreported = {} -- the primitives whose placement the policies have not been told of
  local reported = {} -- for each primitive, the node that they were last told of

  --- An instance may be tried on several nodes, so the policies hear of a placement only when the next choice begins.
  local function report_placements()
    local on_trial = {}
    for _, primitive in ipairs(unreported) do
      if together.is_on_trial(primitive) then
        table.insert(on_trial, primitive)
      elseif primitive.node and reported[primitive] ~= primitive.node then
        reported[primitive] = primitive.node
        policies:placed(primitive, primitive.node)
      end
    end
    unreported = on_trial
  end

  local hooks = { policies = policies, finish = report_placements }

  function hooks.prepare()
    policies:prepare()
  end

  function hooks.round(open)
    report_placements()
    return Round.new(policies, open)
  end

  function hooks.advise(primitive)
    local round = hooks.round(primitive.row:nodes(0) & plan.usable)
    local own = together.subjects(primitive)
    if own[1] then
      round.seen[primitive] = true
      round:ask(own, "Started")
      round:ask_about_followers(together.followers(primitive))
      local instances = together.instance_count(own[1])
      if instances then
        round:ask_about_followers_of_clone(own[1], instances)
      end
      round:apply(primitive.row, list.any(round.subjects, has_needs))
    end
    subjects = round.subjects
  end

  function hooks.prefer(primitive, tied)
    local node, policy = policies:prefer(subjects, tied, "Started")
    policies.tie_breakers[primitive] = policy
    return node
  end

  function hooks.placed(primitive)
    table.insert(unreported, primitive)
  end

  return hooks
end
