--- One round of hooks: what the policies say about one choice of a node, for all that is placed by that choice.
local list = require("roost.list")
local merge = require("roost.policy.merge")

---@class roost.Round
---@field policies roost.Policies
---@field open roost.Set  the nodes that nothing has refused
---@field advice roost.Advice[]
---@field subjects roost.Resource[]  all that the policies were asked about
---@field seen table<roost.Resource, true>
local Round = {}
Round.__index = Round

---@param policies roost.Policies
---@param open roost.Set
---@return roost.Round
function Round.new(policies, open)
  return setmetatable({ policies = policies, open = open, advice = {}, subjects = {}, seen = {} }, Round)
end

--- Asks about some subjects. A follower that would be left no node at all has no say: it stops, and its primary runs.
---@param subjects roost.Resource[]
---@param role "Started"|"Promoted"
---@param follower? roost.Resource
---@return boolean counts
function Round:ask(subjects, role, follower)
  local advice, offered = {}, self.open
  if follower then
    offered = offered & follower.row:nodes(0)
  end
  local left = self.policies:ask("filter", subjects, offered, role, advice)
  left = self.policies:ask("score", subjects, left, role, advice)
  if follower and left:count() == 0 then
    return false
  end
  self.open = self.open - (offered - left)
  list.append(self.advice, advice)
  list.append(self.subjects, subjects)
  return true
end

--- What must run with a resource has no choice left when its turn comes, so the policies are asked about it now.
---@param followers roost.Resource[]
function Round:ask_about_followers(followers)
  local together = self.policies.together
  for _, follower in ipairs(followers) do
    if not (self.seen[follower] or follower.placed) and self.open:count() > 1 then
      self.seen[follower] = true
      if self:ask(together.subjects(follower), "Started", follower) then
        self:ask_about_followers(together.followers(follower))
      end
    end
  end
end

--- What must run with a clone needs just one instance on a node that it may use. So the first instance keeps off the
--- nodes that are refused to those followers. Their finite scores do not count.
---@param clone roost.Resource
---@param instances integer
function Round:ask_about_followers_of_clone(clone, instances)
  if instances >= self.open:count() then
    return -- every open node gets an instance
  end
  local followers = self.policies.together.followers(clone)
  if followers[1] and not self.policies.plan:nodes_of(clone)[1] then
    local theirs = Round.new(self.policies, self.open)
    theirs:ask_about_followers(followers)
    for _, advice in ipairs(theirs.advice) do
      advice.scores:set_on(theirs.open, 0)
    end
    self.open = theirs.open
    list.append(self.advice, theirs.advice)
  end
end

--- Puts all the advice into a row in which only -INFINITY closes a node.
---@param row roost.Row
function Round:add_to(row)
  for _, advice in ipairs(self.advice) do
    merge.refusals(self.policies.plan, row, advice)
    merge.scores(self.policies.plan, row, self.open, advice)
    self.policies.advised[advice.resource] = true
  end
end

--- Puts all the advice into a row in which any negative score closes a node.
---@param row roost.Row
---@param keeps_all boolean  the best node may turn out to be too full, so no other may be left below 0
function Round:apply(row, keeps_all)
  local plan, open = self.policies.plan, self.open
  local first_below_zero
  for _, advice in ipairs(self.advice) do
    merge.refusals(plan, row, advice)
    merge.scores(plan, row, open, advice)
    self.policies.advised[advice.resource] = true
    if not first_below_zero and (open - row:nodes(0)):count() > 0 then
      first_below_zero = advice
    end
  end
  if first_below_zero and (keeps_all or not row:viable(open)) then
    merge.lift(row, open, first_below_zero)
  end
end

return Round
