--- The rules of quorum, and a count that falls short, in words.
local count = require("roost.pacemaker.quorum.count")
local list = require("roost.list")
local words = require("roost.words")

local phrases = {}

local OBSTACLES = {
  device = "the quorum device does not back them",
  tie = "auto_tie_breaker does not decide for them",
}

--- How the votes are shared out.
---@param rules roost.QuorumRules
---@return string
local function shares_text(rules)
  local shares = list.map(rules.voters, function(voter)
    return voter.votes ~= 1 and ("%d for %s"):format(voter.votes, voter.name)
  end)
  if #shares < #rules.voters then
    local others = shares[1] and "each other node" or "each node"
    table.insert(shares, "one for " .. others)
  end
  local device = rules.device
  if device then
    local algorithm = device.algorithm and (" (%s)"):format(device.algorithm) or ""
    table.insert(shares, ("%d for a quorum device%s that stays in reach"):format(device.votes, algorithm))
  end
  return table.concat(shares, ", ")
end

--- The options that are in force.
---@param rules roost.QuorumRules
---@return string[]
local function options_of(rules)
  local found = list.filter({ "two_node", "wait_for_all", "last_man_standing", "allow_downscale" }, function(option)
    return rules[option]
  end)
  if rules.tie_breaker then
    local decider = count.decider(rules.tie_breaker, rules.voters)
    if decider then
      table.insert(found, "auto_tie_breaker for " .. decider.name)
    end
  end
  return found
end

--- How many votes make quorum, with the exceptions to a majority.
---@param rules roost.QuorumRules
---@param expected integer
---@return string
local function threshold_text(rules, expected)
  local majority = ("%d of %s"):format(expected // 2 + 1, words.count(expected, "vote"))
  local decider = rules.tie_breaker and count.decider(rules.tie_breaker, rules.voters)
  if rules.two_node and rules.voters[3] then
    return majority .. ", or 1 once at most two nodes are left"
  elseif rules.two_node then
    return "1 of " .. words.count(expected, "vote")
  elseif decider then
    return ("%s, or %d with %s"):format(majority, expected // 2, decider.name)
  end
  return majority
end

--- What it takes to have quorum, in sentences.
---@param rules roost.QuorumRules
---@param expected integer
---@return string
function phrases.rules(rules, expected)
  if not rules.voters[1] then
    return "There is no cluster node, so nothing has a vote."
  elseif rules.two_node and not rules.source then
    return "Either of the two nodes keeps quorum alone, as with corosync's two_node."
  end
  local text = ("Quorum takes %s: %s."):format(threshold_text(rules, expected), shares_text(rules))
  local options = options_of(rules)
  if options[1] then
    return ("%s It is counted as in %s, with %s."):format(text, rules.source, words.list(options))
  elseif rules.source then
    return ("%s It is counted as in %s."):format(text, rules.source)
  end
  return text
end

--- The rules, and whose votes are missing from the start.
---@param rules roost.QuorumRules
---@param ballot roost.Ballot
---@return string
function phrases.assumption(rules, ballot)
  local down = list.map(rules.voters, function(voter)
    return voter.votes > 0 and not ballot.members[voter.name] and voter.name
  end)
  local text = phrases.rules(rules, ballot.expected)
  if not down[1] then
    return text
  end
  text = ("%s Down already: %s."):format(text, table.concat(down, ", "))
  if rules.source then
    return text
  end
  return ("%s If corosync no longer lists a node, say so, as with --votes %s=0."):format(text, down[1])
end

--- Why a count gives no quorum, as a clause.
---@param counted roost.Count
---@return string
function phrases.shortfall(counted)
  local verb = counted.present == 1 and "is" or "are"
  local text = ("%d of %s %s present"):format(counted.present, words.count(counted.expected, "vote"), verb)
  if counted.obstacle == "wait_for_all" then
    return text .. ", and wait_for_all waits for the rest"
  elseif counted.obstacle then
    return ("%s, and %s"):format(text, OBSTACLES[counted.obstacle])
  end
  return text
end

return phrases
