--- Putting advice into a row. A refusal closes a node; a score only ranks the nodes that are open, and neither opens
--- nor closes one. So no policy can lift a ban, or match a score of INFINITY.
local INFINITY = require("roost.core").INFINITY
local list = require("roost.list")

local merge = {}

local LIFT = "raised, so that no node is closed by a preference"

--- A change in the journal that a policy or a constraint has made.
---@class roost.PolicyCause
---@field kind string  "policy", or a kind of constraint
---@field policy? string
---@field id? string  of the constraint
---@field resource roost.Resource  the one that the policy was asked about
---@field cause any  what the policy gave

---@param advice roost.Advice
---@param cause any
---@return roost.PolicyCause
local function cause_of(advice, cause)
  if advice.kind then
    return { kind = advice.kind, id = advice.policy, resource = advice.resource, cause = cause }
  end
  return { kind = "policy", policy = advice.policy, resource = advice.resource, cause = cause }
end

--- The policy's own changes to one node, without the zero that the row started with.
---@param plan roost.Plan
---@param advice roost.Advice
---@param node roost.Node
---@return roost.Change[]
local function changes_of(plan, advice, node)
  local changes = plan.space:causes(advice.scores:mark(), node)
  table.remove(changes, 1)
  return changes
end

---@param plan roost.Plan
---@param row roost.Row
---@param advice roost.Advice
function merge.refusals(plan, row, advice)
  if not plan.journal then
    return row:ban(advice.refused)
  end
  for _, node in ipairs(advice.refused:nodes()) do
    local ban = list.first(changes_of(plan, advice, node), function(change)
      return change.score == -INFINITY and change.cause
    end)
    row:put(node, -INFINITY, cause_of(advice, ban and ban.cause))
  end
end

--- A copy of the row, with the advice added on the open nodes. A sum stops just short of either infinity, but a
--- constraint may reach INFINITY.
---@param plan roost.Plan
---@param row roost.Row
---@param open roost.Set
---@param advice roost.Advice
---@return roost.Row
local function sum(plan, row, open, advice)
  local total, addend = row:copy(), plan.space:row()
  addend:extend(open, advice.scores)
  total:add_row(addend)
  if not advice.kind then
    total:set_on(total:nodes(INFINITY) - row:nodes(INFINITY), INFINITY - 1)
  end
  total:set_on(open - total:nodes(1 - INFINITY), 1 - INFINITY)
  return total
end

---@param plan roost.Plan
---@param row roost.Row
---@param open roost.Set  which no advice has refused
---@param advice roost.Advice
function merge.scores(plan, row, open, advice)
  local total = sum(plan, row, open, advice)
  if not plan.journal then
    return row:assign(total)
  end
  for _, node in ipairs(open:nodes()) do
    local before, goal, cause = 0, total:get(node), nil
    for _, change in ipairs(changes_of(plan, advice, node)) do
      local now = row:get(node)
      local amount = change.score - before
      if now < INFINITY and not (advice.kind and amount > 0) then
        amount = math.max(1 - INFINITY - now, math.min(amount, INFINITY - 1 - now))
      end
      before = change.score
      cause = cause_of(advice, change.cause)
      row:add(node, amount, cause)
    end
    if row:get(node) ~= goal then -- a sum has been cut off on the way
      row:put(node, assert(goal), cause or cause_of(advice))
    end
  end
end

--- A negative score would close its node, so all the open nodes are raised until none has one.
---@param row roost.Row
---@param open roost.Set
---@param advice roost.Advice  to be named as the cause
function merge.lift(row, open, advice)
  local lift, cause = 0, cause_of(advice, LIFT)
  for _, node in ipairs((open - row:nodes(0)):nodes()) do
    lift = math.max(lift, -row:get(node))
  end
  local capped = (open & row:nodes(INFINITY - lift)) - row:nodes(INFINITY)
  row:add_on(open - capped, lift, cause)
  row:set_on(capped, INFINITY - 1, cause)
end

return merge
