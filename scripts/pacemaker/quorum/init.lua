--- The part `votes`. A CIB only says whether there is quorum now, so after a failure it has to be counted.
local count = require("roost.pacemaker.quorum.count")
local memory = require("roost.pacemaker.quorum.memory")
local phrases = require("roost.pacemaker.quorum.phrases")
local tree = require("roost.tree")

local votes = {}

---@param plan roost.Plan
function votes.check(plan)
  memory.rules(plan.cluster, plan.options)
end

---@param plan roost.Plan
---@return string
function votes.assumption(plan)
  local rules = memory.rules(plan.cluster, plan.options)
  return phrases.assumption(rules, memory.ballot(plan.cluster, rules))
end

---@param plan roost.Plan
---@return roost.QuorumLoss?
function votes.loss(plan)
  local loss = memory.of(plan.cluster).loss
  if not loss then
    return nil
  end
  local rules = memory.rules(plan.cluster, plan.options)
  return {
    present = loss.present,
    expected = loss.expected,
    needed = loss.needed,
    text = ("No quorum after the events: %s. %s"):format(phrases.shortfall(loss), phrases.rules(rules, loss.expected)),
  }
end

---@param plan roost.pacemaker.Plan
---@return boolean
function votes.is_halted(plan)
  return not plan.status.has_quorum and plan.status.quorum_policy ~= "ignore"
end

--- Those of some nodes that are members now.
---@param plan roost.Plan
---@param names string[]
---@param ballot roost.Ballot
---@return roost.Names
local function alive(plan, names, ballot)
  local found = {}
  for _, name in ipairs(names) do
    local node = plan:node(name)
    found[node.name] = ballot.members[node.name]
  end
  return found
end

---@param plan roost.Plan
---@param side string[]
---@param other_side string[]
---@return boolean
---@return boolean
function votes.partitions(plan, side, other_side)
  local rules = memory.rules(plan.cluster, plan.options)
  local before = memory.ballot(plan.cluster, rules)
  local function keeps_quorum(members, rivals)
    if count.votes(rules, members) == count.votes(rules, before.members) then
      return before.had_quorum -- it loses no vote
    end
    return before.had_quorum and count.of(rules, tree.with(before, { members = members, rivals = rivals })).has_quorum
  end
  local one, other = alive(plan, side, before), alive(plan, other_side, before)
  return keeps_quorum(one, other), keeps_quorum(other, one)
end

return votes
