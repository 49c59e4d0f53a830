--- The fewest nodes whose return gives a cluster its quorum back.
local count = require("roost.pacemaker.quorum.count")
local list = require("roost.list")
local memory = require("roost.pacemaker.quorum.memory")
local nodes = require("roost.pacemaker.nodes")
local tree = require("roost.tree")

--- The voters that can be started, those with the most votes first. One that is only cut off runs already.
---@param plan roost.pacemaker.Plan
---@param rules roost.QuorumRules
---@param ballot roost.Ballot
---@return string[]
local function startable(plan, rules, ballot)
  local down = list.filter(rules.voters, function(voter)
    local is_alive = ballot.members[voter.name] or ballot.rivals[voter.name]
    return voter.votes > 0 and not is_alive and nodes.find(plan, voter.name) ~= nil
  end)
  list.sort(down, function(a, b)
    return b.votes - a.votes
  end)
  return list.map(down, function(voter)
    return voter.name
  end)
end

--- As many of some nodes as it takes, from the first on. Nothing if all are too few.
---@param rules roost.QuorumRules
---@param ballot roost.Ballot
---@param names string[]
---@return string[]?
local function enough_of(rules, ballot, names)
  local members = tree.with(ballot.members)
  for position, name in ipairs(names) do
    members[name] = true
    if count.of(rules, tree.with(ballot, { members = members })).has_quorum then
      return table.move(names, 1, position, 1, {})
    end
  end
end

--- Each node leads one attempt, since a tie-breaker can be worth more than its votes.
---@param plan roost.pacemaker.Plan
---@param wanted? string  a node that is to be among them, if it is down
---@return string[][] sets  of the same size
return function(plan, wanted)
  local rules = memory.rules(plan.cluster, plan.options)
  local ballot = memory.ballot(plan.cluster, rules)
  local down = startable(plan, rules, ballot)
  local given = list.find(down, wanted) and { wanted } or list.NONE
  local sets, is_found = {}, {}
  for _, leader in ipairs(down) do
    local set = enough_of(rules, ballot, list.distinct(list.join(list.join(given, { leader }), down)))
    if set then
      table.sort(set)
      local key = table.concat(set, "\0")
      if not sets[1] or #set < #sets[1] then
        sets = { set }
      elseif #set == #sets[1] and not is_found[key] then
        table.insert(sets, set)
      end
      is_found[key] = true
    end
  end
  return sets
end
