--- One count of the votes: whether a partition has quorum, as corosync and its quorum device decide that.
local list = require("roost.list")

local count = {}

---@alias roost.Names table<string, true>

--- A partition, and what corosync remembers.
---@class roost.Ballot
---@field members roost.Names
---@field rivals roost.Names  the nodes that are alive in another partition
---@field previous roost.Names  the members before this change
---@field last_quorate roost.Names  the members when there last was quorum
---@field had_quorum boolean
---@field expected integer

---@class roost.Count
---@field has_quorum boolean
---@field present integer  the votes of the members, and of the device if it backs them
---@field expected integer
---@field needed integer
---@field obstacle? "device"|"tie"|"wait_for_all"  why there is no quorum, if the numbers alone do not tell

---@param rules roost.QuorumRules
---@param names roost.Names
---@return roost.Voter[]
local function among(rules, names)
  return list.filter(rules.voters, function(voter)
    return names[voter.name] and voter.votes > 0
  end)
end

--- The votes of some nodes.
---@param rules roost.QuorumRules
---@param names roost.Names
---@return integer
function count.votes(rules, names)
  local sum = 0
  for _, voter in ipairs(among(rules, names)) do
    sum = sum + voter.votes
  end
  return sum
end

--- The node that breaks a tie. Of a list of ids, it is the first that is among the candidates.
---@param tie_breaker roost.TieBreaker
---@param candidates roost.Voter[]
---@return roost.Voter?
function count.decider(tie_breaker, candidates)
  if type(tie_breaker) == "table" then
    for _, id in ipairs(tie_breaker) do
      for _, voter in ipairs(candidates) do
        if voter.id == id then
          return voter
        end
      end
    end
    return nil
  end
  local best = candidates[1]
  for _, voter in ipairs(candidates) do
    if (tie_breaker == "lowest" and voter.id < best.id) or (tie_breaker == "highest" and voter.id > best.id) then
      best = voter
    end
  end
  return best
end

--- Every node that is alive reaches the device, with the same heuristics. So a partition's score is its size.
---@param rules roost.QuorumRules
---@param ballot roost.Ballot
---@return boolean
local function is_backed(rules, ballot)
  local device = assert(rules.device)
  local members, rivals = among(rules, ballot.members), among(rules, ballot.rivals)
  local configured = list.filter(rules.voters, function(voter)
    return voter.is_listed
  end)
  if not members[1] or (device.algorithm == "ffsplit" and 2 * #members < #configured) then
    return false
  elseif #members ~= #rivals then
    return #members > #rivals
  end
  local decider = count.decider(device.tie_breaker, list.join(members, rivals))
  return decider ~= nil and ballot.members[decider.name] == true
end

--- Whether `auto_tie_breaker` gives quorum to a partition that has half of the votes.
---@param rules roost.QuorumRules
---@param ballot roost.Ballot
---@param needed integer
---@return boolean
local function wins_tie(rules, ballot, needed)
  local gone = count.votes(rules, ballot.previous) - count.votes(rules, ballot.members)
  local candidates = among(rules, ballot.last_quorate)
  if type(rules.tie_breaker) == "table" then
    candidates = list.join(among(rules, ballot.previous), among(rules, ballot.members))
  end
  local decider = count.decider(rules.tie_breaker, candidates)
  return gone < needed and decider ~= nil and ballot.members[decider.name] == true
end

--- The votes that make quorum.
---@param rules roost.QuorumRules
---@param expected integer
---@param members roost.Names
---@return integer
function count.needed(rules, expected, members)
  if rules.two_node and #among(rules, members) <= 2 then
    return 1
  end
  return expected // 2 + 1
end

---@param rules roost.QuorumRules
---@param ballot roost.Ballot
---@return roost.Count
function count.of(rules, ballot)
  local present, obstacle = count.votes(rules, ballot.members), nil
  if rules.device and is_backed(rules, ballot) then
    present = present + rules.device.votes
  elseif rules.device and present > 0 then
    obstacle = "device"
  end
  local expected = math.max(ballot.expected, present)
  local needed = count.needed(rules, expected, ballot.members)
  local has_quorum = present >= needed
  if not has_quorum and rules.tie_breaker and present == expected // 2 then
    has_quorum = wins_tie(rules, ballot, needed)
    obstacle = "tie"
  end
  if has_quorum and rules.wait_for_all and not ballot.had_quorum and present < expected then
    has_quorum = false
    obstacle = "wait_for_all"
  end
  return { has_quorum = has_quorum, present = present, expected = expected, needed = needed, obstacle = obstacle }
end

return count
