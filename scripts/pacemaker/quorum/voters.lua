--- The nodes that vote: the CIB's cluster nodes, matched with those that corosync lists.
local fault = require("roost.fault")
local list = require("roost.list")
local tree = require("roost.tree")
local values = require("roost.cib.values")
local words = require("roost.words")

local voters = {}

---@class roost.Voter
---@field name string
---@field id integer  corosync's
---@field votes integer
---@field is_listed boolean  its votes are among the expected ones

--- The cluster nodes of a CIB, each with one vote. Remote and guest nodes have none.
---@param root roost.Element
---@return roost.Voter[]
local function of_cib(root)
  local is_remote, found, seen = {}, {}, {}
  for _, state in ipairs(tree.child(root, "status") or list.NONE) do
    if state.uname and values.is_true(state.remote_node) then
      is_remote[state.uname] = true
    end
  end
  for position, node in ipairs(tree.find(root, "configuration", "nodes") or list.NONE) do
    local name = node.uname or node.id
    if name and node.type ~= "remote" and not is_remote[name] and not seen[name] then
      seen[name] = true
      local id = (node.id or ""):find("^%d+$") and math.tointeger(tonumber(node.id))
      table.insert(found, { name = name, id = id or position, votes = 1, is_listed = true })
    end
  end
  return found
end

--- Whether corosync sees a node. It also sees one whose Pacemaker has not joined yet.
---@param state? roost.Element  a `node_state`
---@return boolean
function voters.is_member(state)
  return state ~= nil and (values.is_true(state.in_ccm) or (values.integer(state.in_ccm) or 0) > 0)
end

--- The names of the members.
---@param root roost.Element
---@return table<string, true>
function voters.members(root)
  local name_of, members = {}, {}
  for _, node in ipairs(tree.find(root, "configuration", "nodes") or list.NONE) do
    name_of[node.id or node] = node.uname or node.id
  end
  for _, state in ipairs(tree.child(root, "status") or list.NONE) do
    local name = name_of[state.id] or state.uname
    if name and voters.is_member(state) then
      members[name] = true
    end
  end
  return members
end

--- The node of the CIB that an entry stands for. Pacemaker takes the entry's name, or else goes by its address.
---@param entry roost.CorosyncNode
---@param by_name table<string, roost.Voter>  in lower case
---@param by_id table<integer, roost.Voter>
---@return roost.Voter?
local function named_by(entry, by_name, by_id)
  if entry.name then
    return by_name[entry.name:lower()]
  end
  local address = (entry.address or ""):lower()
  return by_name[address] or by_name[address:match("^[^.]*")] or by_id[entry.id]
end

--- Gives each node the id and the votes of its entry. Then those without an entry are no longer listed.
---@param all roost.Voter[]
---@param corosync roost.Corosync
---@param stated table<string, integer>
---@return roost.CorosyncNode[] strangers  the entries that stand for no node
local function match(all, corosync, stated)
  local by_name, by_id, line_of, strangers = {}, {}, {}, {}
  for _, voter in ipairs(all) do
    by_name[voter.name:lower()] = voter
    by_id[voter.id] = voter
    voter.is_listed = false
  end
  for position, entry in ipairs(corosync.nodes) do
    local voter = named_by(entry, by_name, by_id)
    local name = entry.name or entry.address
    if not voter and name and stated[name] then
      voter = { name = name, id = position, votes = 1, is_listed = true } -- it has yet to join for the first time
      table.insert(all, voter)
    end
    if not voter then
      table.insert(strangers, entry)
    elseif line_of[voter] then
      local message = ("%s is already listed on line %d"):format(voter.name, line_of[voter])
      fault.raise("input", message, corosync.file, entry.line)
    else
      line_of[voter] = entry.line
      voter.is_listed = true
      voter.votes = entry.votes or 1
      voter.id = entry.id or (corosync.is_summary and position) or voter.id
    end
  end
  return strangers
end

--- Two lists of nodes that differ are probably of two clusters. Votes that were stated settle the matter for a node.
---@param corosync roost.Corosync
---@param stranger? roost.CorosyncNode
---@param unlisted roost.Voter[]
local function refuse_mismatch(corosync, stranger, unlisted)
  local names = words.names(unlisted)
  if stranger and unlisted[1] then
    local message = "corosync lists a node here that Pacemaker does not know, and does not list " .. names
    fault.raise("input", message, corosync.file, stranger.line)
  elseif stranger then
    local message = "corosync lists a node here that Pacemaker does not know: if it has yet to join, give it --votes"
    fault.raise("input", message, corosync.file, stranger.line)
  elseif unlisted[1] then
    local message = "corosync does not list %s: if a node has left for good, say so with --votes %s=0"
    fault.raise("input", message:format(names, unlisted[1].name), corosync.file, corosync.nodes[1].line)
  end
end

--- The voters, with the votes that corosync's own settings give them.
---@param root roost.Element
---@param corosync? roost.Corosync
---@param stated table<string, integer>  the votes that the caller has given
---@param newcomers table<string, true>  the nodes that events have added
---@return roost.Voter[]
function voters.of(root, corosync, stated, newcomers)
  local all = of_cib(root)
  if corosync and corosync.nodes[1] then
    local strangers = match(all, corosync, stated)
    local unlisted = list.filter(all, function(voter)
      return not (voter.is_listed or stated[voter.name] or newcomers[voter.name])
    end)
    refuse_mismatch(corosync, strangers[1], unlisted)
  elseif corosync and corosync.votes then
    for _, voter in ipairs(all) do
      voter.votes = corosync.votes
    end
  end
  return all
end

return voters
