--- What the policies say of one choice of a node: of the resource, and of all whose fate that choice settles.
local company = require("roost.policy.company")
local list = require("roost.list")
local merge = require("roost.policy.merge")

---@class roost.Hearing
---@field panel roost.Panel
---@field open roost.Set  the nodes that nothing has refused
---@field advice roost.Advice[]
---@field subjects roost.Resource[]
---@field seen table<roost.Resource, true>
local Hearing = {}
Hearing.__index = Hearing

---@param panel roost.Panel
---@param open roost.Set
---@return roost.Hearing
function Hearing.new(panel, open)
  return setmetatable({ panel = panel, open = open, advice = {}, subjects = {}, seen = {} }, Hearing)
end

--- Asks about some subjects. A follower that would be left no node at all has no say: it stops, and its primary runs.
---@param subjects roost.Resource[]
---@param role "Started"|"Promoted"
---@param follower? roost.Resource
---@return boolean counts
function Hearing:hear(subjects, role, follower)
  local panel, heard, offered = self.panel, {}, follower and self.open & follower.row:nodes(0) or self.open
  local left = panel:ask("score", subjects, panel:ask("filter", subjects, offered, role, heard), role, heard)
  if follower and left:count() == 0 then
    return false
  end
  self.open = self.open - (offered - left)
  table.move(heard, 1, #heard, #self.advice + 1, self.advice)
  table.move(subjects, 1, #subjects, #self.subjects + 1, self.subjects)
  return true
end

--- Those that must run with a resource have no choice when their turn comes, so they are heard now.
---@param followers roost.Resource[]
function Hearing:hear_followers(followers)
  for _, follower in ipairs(followers) do
    if not (self.seen[follower] or follower.placed) and self.open:count() > 1 then
      self.seen[follower] = true
      if self:hear(company.subjects(follower), "Started", follower) then
        self:hear_followers(company.followers(follower))
      end
    end
  end
end

--- What depends on a clone needs only one instance where it may run, so its refusals count for the first alone.
---@param clone roost.Resource
function Hearing:hear_dependents_of(clone)
  local followers = clone.total < self.open:count() and company.followers(clone) or list.NONE
  if followers[1] and not self.panel.plan:nodes_of(clone)[1] then
    local theirs = Hearing.new(self.panel, self.open)
    theirs:hear_followers(followers)
    for _, advice in ipairs(theirs.advice) do
      advice.scores:set_on(theirs.open, 0)
    end
    self.open, self.advice = theirs.open, list.join(self.advice, theirs.advice)
  end
end

--- Puts all that was heard into a row.
---@param row roost.Row
---@param keeps_all boolean  the best node may not be enough, so no other is left below 0
function Hearing:apply(row, keeps_all)
  local plan, open, lowering = self.panel.plan, self.open, nil
  for _, advice in ipairs(self.advice) do
    merge.refusals(plan, row, advice)
    merge.scores(plan, row, open, advice)
    advice.resource.advised = true
    lowering = lowering or (open - row:nodes(0)):count() > 0 and advice or nil
  end
  if lowering and (keeps_all or not row:viable(open)) then
    merge.lift(row, open, lowering)
  end
end

return Hearing
