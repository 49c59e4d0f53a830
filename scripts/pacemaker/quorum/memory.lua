--- What corosync remembers and a CIB does not hold. It travels with a scenario through events and transitions.
local count = require("roost.pacemaker.quorum.count")
local list = require("roost.list")
local rules_of = require("roost.pacemaker.quorum.rules").of
local tree = require("roost.tree")
local values = require("roost.cib.values")
local voters = require("roost.pacemaker.quorum.voters")

local memory = {}

--- Like the cluster that holds it, it never changes.
---@class roost.QuorumMemory
---@field expected? integer  the expected votes, where they have moved from the configured ones
---@field last_quorate? roost.Names  the members when there last was quorum
---@field rivals roost.Names  the nodes that are cut off, but alive
---@field crashed roost.Names  the nodes that events have crashed, and that will come back empty
---@field newcomers roost.Names  the nodes that events have added
---@field loss? roost.Count  the last count, if there was no quorum after it

---@class roost.pacemaker.Cluster: roost.Cluster
---@field quorum_memory? roost.QuorumMemory
---@field unscored? table<string, boolean>  see `agents.unscored`

local BLANK = { rivals = {}, crashed = {}, newcomers = {} }

---@param cluster roost.Cluster
---@return roost.QuorumMemory
function memory.of(cluster)
  return (cluster --[[@as roost.pacemaker.Cluster]]).quorum_memory or BLANK
end

--- The rules of a cluster as it stands.
---@param cluster roost.Cluster
---@param options roost.PlanOptions
---@return roost.QuorumRules
function memory.rules(cluster, options)
  return rules_of(cluster.root, cluster.corosync, options, memory.of(cluster).newcomers)
end

--- The members, and those that have left so lately that the cluster still expects them.
---@param root roost.Element
---@return roost.Names
local function recent_members(root)
  local names = voters.members(root)
  for _, state in ipairs(tree.child(root, "status") or list.NONE) do
    if state.uname and state.expected == "member" then
      names[state.uname] = true
    end
  end
  return names
end

--- The ballot of a cluster in which nothing changes.
---@param cluster roost.Cluster
---@param rules roost.QuorumRules
---@return roost.Ballot
function memory.ballot(cluster, rules)
  local remembered, members = memory.of(cluster), voters.members(cluster.root)
  local had_quorum = values.is_true(cluster.root["have-quorum"])
  local expected = remembered.expected or rules.expected
  if rules.last_man_standing and had_quorum and not remembered.expected then
    expected = count.votes(rules, recent_members(cluster.root))
  end
  local last_quorate = remembered.last_quorate
  if had_quorum then
    last_quorate = members
  elseif not last_quorate then
    last_quorate = {}
    for _, voter in ipairs(rules.voters) do
      last_quorate[voter.name] = true
    end
  end
  local ballot = {
    members = members,
    rivals = remembered.rivals,
    previous = members,
    last_quorate = last_quorate,
    had_quorum = had_quorum,
    expected = expected,
  }
  ballot.expected = count.of(rules, ballot).expected
  return ballot
end

return memory
