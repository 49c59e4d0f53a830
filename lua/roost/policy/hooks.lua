--- Where a profile lets the policies have their say.
local Hearing = require("roost.policy.hearing")
local company = require("roost.policy.company")
local list = require("roost.list")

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

---@param resource roost.Resource
---@return any
local function has_needs(resource)
  return next(resource.needs)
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
    local hearing, own = Hearing.new(panel, primitive.row:nodes(0) & plan.usable), company.subjects(primitive)
    if own[1] then
      hearing.seen[primitive] = true
      hearing:hear(own, "Started")
      hearing:hear_followers(company.followers(primitive))
      if own[1].kind == "clone" or own[1].kind == "bundle" then
        hearing:hear_dependents_of(own[1])
      end
      hearing:apply(primitive.row, list.filter(hearing.subjects, has_needs)[1] ~= nil)
    end
    subjects = hearing.subjects
  end

  function hooks.prefer(primitive, tied)
    local wish, policy = panel:prefer(subjects, tied, "Started")
    primitive.preferred_by = policy
    return wish
  end

  function hooks.placed(primitive)
    waiting[#waiting + 1] = primitive
  end

  function hooks.advise_promotion(clone)
    report()
    require("roost.policy.promotion")(panel, clone)
  end

  return hooks
end
