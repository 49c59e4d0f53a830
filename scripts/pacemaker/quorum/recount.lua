--- Counts the votes again after events or a transition, and writes the result into the draft of the CIB.
local count = require("roost.pacemaker.quorum.count")
local list = require("roost.list")
local membership = require("roost.pacemaker.events.membership")
local memory = require("roost.pacemaker.quorum.memory")
local rules_of = require("roost.pacemaker.quorum.rules").of
local tree = require("roost.tree")
local voters = require("roost.pacemaker.quorum.voters")

local recount = {}

--- What has happened to the nodes, beyond what the draft's status shows.
---@class roost.MembershipChange
---@field rivals roost.Names  all that are now cut off
---@field crashed roost.Names  all that are now down because an event has crashed them
---@field newcomers roost.Names  all that events have added
---@field left_cleanly roost.Names
---@field is_stated? boolean  an event says whether there is quorum
---@field has_waited? boolean  the window of `last_man_standing` has passed since

---@param cluster roost.Cluster
---@return roost.MembershipChange
local function no_change(cluster)
  local remembered = memory.of(cluster)
  return {
    rivals = tree.with(remembered.rivals),
    crashed = tree.with(remembered.crashed),
    newcomers = tree.with(remembered.newcomers),
    left_cleanly = {},
  }
end

--- The voters that are among some nodes and not among others.
---@param rules roost.QuorumRules
---@param names roost.Names
---@param others roost.Names
---@return roost.Voter[]
local function only_in(rules, names, others)
  return list.filter(rules.voters, function(voter)
    return voter.votes > 0 and names[voter.name] and not others[voter.name]
  end)
end

--- The expected votes once some nodes have left.
---@param rules roost.QuorumRules
---@param expected integer
---@param gone roost.Voter[]
---@param change roost.MembershipChange
---@return integer
local function downscaled(rules, expected, gone, change)
  for _, voter in ipairs(gone) do
    if rules.allow_downscale and change.left_cleanly[voter.name] and expected > rules.expected then
      expected = math.max(rules.expected, expected - voter.votes)
    end
  end
  return expected
end

--- The input knows better than any assumption whether there is quorum now. So it takes a node's departure to lose
--- quorum, and an arrival, or the end of a rival, to gain it.
---@param draft roost.Draft
---@param change roost.MembershipChange
local function apply(draft, change)
  local cluster = draft.cluster
  local rules = rules_of(draft.root, cluster.corosync, draft.options, change.newcomers)
  local before, members = memory.ballot(cluster, rules), voters.members(draft.root)
  local gone = only_in(rules, before.members, members)
  local has_grown = only_in(rules, members, before.members)[1] or only_in(rules, before.rivals, change.rivals)[1]
  local expected = downscaled(rules, before.expected, gone, change)
  local counted = count.of(rules, tree.with(before, { members = members, rivals = change.rivals, expected = expected }))

  local has_quorum, loss = before.had_quorum, memory.of(cluster).loss
  if change.is_stated then
    loss = nil
  elseif (before.had_quorum and gone[1]) or (not before.had_quorum and has_grown) then
    has_quorum = counted.has_quorum
    loss = not has_quorum and counted or nil
    draft.root["have-quorum"] = tostring(has_quorum)
  elseif loss and gone[1] then
    loss = counted
  end

  expected = counted.expected
  if rules.last_man_standing and has_quorum and change.has_waited then
    expected = counted.present
  end
  local has_moved = rules.last_man_standing or expected ~= rules.expected
  draft.quorum_memory = {
    expected = has_moved and expected or nil,
    last_quorate = before.last_quorate,
    rivals = change.rivals,
    crashed = change.crashed,
    newcomers = change.newcomers,
    loss = loss,
  }
end

---@param draft roost.Draft  with the events applied
---@param happening roost.CheckedEvent[]
function recount.after_events(draft, happening)
  local change = no_change(draft.cluster)
  for _, event in ipairs(happening) do
    local kind = event.kind --[[@as roost.pacemaker.EventKind]]
    if kind.name == "quorum" then
      change.is_stated = true
    elseif kind.changes_votes then
      local name = draft:node(event.subject).name
      change.rivals[name] = kind.name == "cut_off" or nil
      change.crashed[name] = kind.name == "node_fail" or kind.name == "lose" or nil
      change.left_cleanly[name] = kind.name == "node_down" or nil
    end
  end
  for _, warning in ipairs(draft.warnings) do
    if warning.about.kind == "new-node" then
      change.newcomers[warning.about.id] = true
    end
  end
  apply(draft, change)
end

--- The nodes that a transition takes down leave together, and then the cluster has time to get used to it.
---@param draft roost.Draft  with the transition recorded
---@param result roost.pacemaker.Result
function recount.after_transition(draft, result)
  local change = no_change(draft.cluster)
  change.has_waited = true
  for _, fencing in ipairs(result.fenced) do
    change.rivals[fencing.node.name] = nil
  end
  for _, action in ipairs(result.graph.run) do
    if action.task == "do_shutdown" then
      membership.shut_down(draft, action.node)
      change.left_cleanly[action.node.name] = true
    end
  end
  apply(draft, change)
end

return recount
