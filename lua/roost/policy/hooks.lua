--- What a profile calls, to let the policies have their say.
local INFINITY = require("roost.core").INFINITY
local Policies = require("roost.policy.policies")
local Round = require("roost.policy.round")
local fault = require("roost.fault")
local list = require("roost.list")
local outermost = require("roost.resource").outermost

---@class roost.Hooks
---@field policies roost.Policies
---@field prepare fun()  once the rows hold the constraints, and before anything is placed
---@field advise fun(primitive: roost.Resource)  just before its node is chosen from its row
---@field rank fun(primitives: roost.Resource[], row: roost.Row)  as `advise`, where only -INFINITY closes a node
---@field filter fun(primitives: roost.Resource[], open: roost.Set): roost.Set, roost.Advice?  and the first refusal
---@field has_policies boolean  and not only constraints
---@field speak_of_all boolean  some policy may have an opinion on any resource
---@field speak_of fun(resource: roost.Resource): boolean  some policy may have one on this
---@field prefer fun(primitive: roost.Resource, tied: roost.Set): roost.Node?
---@field placed fun(primitive: roost.Resource, node: roost.Node)  which the profile may yet take back
---@field round fun(open: roost.Set): roost.Round  for a choice of another kind, such as what to promote
---@field finish fun()

---@param resource roost.Resource
---@return any
local function has_needs(resource)
  return next(resource.needs)
end

--- Primitives that go to one node, after all that the first is in.
---@param primitives roost.Resource[]
---@return roost.Resource[]
local function with_ancestors(primitives)
  local subjects = list.join(primitives, list.NONE)
  while subjects[1].parent do
    table.insert(subjects, 1, subjects[1].parent)
  end
  return subjects
end

--- Refuses the policies that could only have counted in a choice, under a profile that has made its own.
---@param policies roost.Policies
local function refuse_unheard(policies)
  for _, adviser in ipairs(policies.advisers) do
    if adviser.hooks.score or adviser.hooks.prefer then
      local message = "policy %s ranks nodes, but the profile %s never asks it to: its steps must call plan:place"
      fault.raise("usage", message:format(adviser.name, policies.plan.profile.name))
    end
  end
end

---@param plan roost.Plan
---@param given roost.Policy[]
---@return roost.Hooks
return function(plan, given)
  local policies = Policies.new(plan, given)
  local together = policies.together
  local subjects = list.NONE -- of the latest round
  local unreported = {} -- the primitives whose placement the policies have not been told of
  local reported = setmetatable({}, { __mode = "k" }) -- for each primitive, the node that they were last told of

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

  local hooks = { policies = policies, has_policies = given[1] ~= nil }
  local is_heeded = false -- the profile knows of these hooks

  hooks.speak_of_all = list.any(policies.advisers, function(adviser)
    return not adviser.hooks.narrow
  end)

  function hooks.speak_of(resource)
    return hooks.speak_of_all or policies.named[outermost(resource)] ~= nil
  end

  function hooks.prepare()
    is_heeded = true
    policies:prepare()
  end

  function hooks.finish()
    report_placements()
    if not is_heeded and next(reported) then
      refuse_unheard(policies)
    end
  end

  --- A profile that only calls `plan:assign` or `plan:place` has prepared nothing.
  local function catch_up()
    if not policies.is_prepared or policies.unprepared[1] then
      policies:prepare()
    end
    report_placements()
  end

  function hooks.filter(primitives, open)
    catch_up()
    local advice = {}
    local left = policies:ask("filter", with_ancestors(primitives), open, "Started", advice)
    return left, list.first(advice, function(one)
      return one.refused:count() > 0
    end)
  end

  function hooks.rank(primitives, row)
    is_heeded = true
    catch_up()
    local round = Round.new(policies, row:nodes(1 - INFINITY))
    round:ask(with_ancestors(primitives), "Started")
    round:add_to(row)
    subjects = round.subjects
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
