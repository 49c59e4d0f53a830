--- What keeps a cluster from acting for now, but will pass: a node that is still joining, lost quorum, a node that
--- waits to be fenced, a blocked resource, and a shutdown lock.
local is_member = require("roost.pacemaker.quorum.voters").is_member
local list = require("roost.list")
local locks = require("roost.pacemaker.review.locks")
local nodes = require("roost.pacemaker.nodes")
local recorder = require("roost.pacemaker.events.recorder")
local votes = require("roost.pacemaker.quorum")
local words = require("roost.words")

--- The names of the nodes that some sides have in a certain state. One that a side lacks is left out, since both
--- must go on with the same nodes.
---@param sides roost.pacemaker.Result[]
---@param nodes_of fun(result: roost.pacemaker.Result): roost.pacemaker.Node[]
---@return string[]
local function shared_names(sides, nodes_of)
  return list.distinct(list.join(nodes_of(sides[1]), nodes_of(sides[2])), function(node)
    return nodes.find(sides[1].plan, node.name) and nodes.find(sides[2].plan, node.name) and node.name
  end)
end

--- Such as "n1 and n2 are back".
---@param names string[]
---@param singular string
---@param plural string
---@return string
local function clause_of(names, singular, plural)
  return ("%s %s"):format(words.list(names), names[2] and plural or singular)
end

--- One event for each of some nodes, on both sides.
---@param names string[]
---@param event string
---@param singular string
---@param plural string
---@return roost.Holdup?
local function of_nodes(names, event, singular, plural)
  if not names[1] then
    return nil
  end
  local events = list.map(names, function(name)
    return { [event] = name }
  end)
  return { clause = clause_of(names, singular, plural), from = events, to = events }
end

--- Without fencing, such a node is not pending but offline.
---@param result roost.pacemaker.Result
---@return roost.pacemaker.Node[]
local function joining_nodes(result)
  return list.filter(result.plan.nodes, function(node)
    local status = node.status
    if node.definition.remote or node.definition.ping or status.unclean or status.shutting_down then
      return false
    end
    return status.pending or (not status.online and is_member(status.state))
  end)
end

---@param result roost.pacemaker.Result
---@return roost.pacemaker.Node[]
local function unclean_nodes(result)
  return list.filter(result.plan.nodes, function(node)
    return result.nodes[node].state == "unclean" and not nodes.container_of(node)
  end)
end

---@param result roost.pacemaker.Result
---@return roost.pacemaker.Node[]
local function awaited_nodes(result)
  return list.map(locks.of(result), function(lock)
    return lock.node
  end)
end

--- The nodes of locks that have yet to leave, before they can return.
---@param result roost.pacemaker.Result
---@return roost.pacemaker.Node[]
local function leaving_nodes(result)
  return list.filter(awaited_nodes(result), function(node)
    return node.status.online and node.status.shutting_down and not node.definition.remote
  end)
end

--- The fewest nodes whose return would bring quorum back.
---@param result roost.pacemaker.Result
---@return roost.pacemaker.Node[]
local function missing_voters(result)
  local plan = result.plan
  local fewest = not plan.status.has_quorum and require("roost.pacemaker.quorum.regain")(plan)[1]
  return list.map(fewest or list.NONE, function(name)
    return nodes.find(plan, name)
  end)
end

--- What is done by hand to a blocked primitive: its failure is cleaned up, or all copies but one are stopped.
---@param primitive roost.pacemaker.Resource
---@return roost.Event[]
local function cures_of(primitive)
  local name, events = recorder.name(primitive), {}
  for position, node in ipairs(primitive.active) do
    if primitive.status.failure then
      table.insert(events, { cleanup = name, node = node.name })
    elseif position > 1 then
      table.insert(events, { op_inject = ("%s_stop_0@%s=0"):format(name, node.name) })
    end
  end
  return events
end

---@param result roost.pacemaker.Result
---@param names string[]  is added to
---@return roost.Event[]
local function unblockings(result, names)
  local events = {}
  for _, primitive in ipairs(result.plan:primitives()) do
    local cures = primitive.status.blocked and cures_of(primitive) or list.NONE
    if cures[1] then
      table.insert(names, primitive.name)
      list.append(events, cures)
    end
  end
  return events
end

--- Finds one kind of holdup, if either side has it.
---@alias roost.HoldupFinder fun(sides: roost.pacemaker.Result[]): roost.Holdup?

---@type roost.HoldupFinder
local function joining(sides)
  return of_nodes(shared_names(sides, joining_nodes), "node_up", "has joined", "have joined")
end

---@type roost.HoldupFinder
local function lost_quorum(sides)
  if not (votes.is_halted(sides[1].plan) or votes.is_halted(sides[2].plan)) then
    return nil
  end
  local events = list.map(shared_names(sides, missing_voters), function(name)
    return { node_up = name }
  end)
  table.insert(events, { quorum = "true" }) -- the votes may be those of a device, or of nodes that are cut off
  return { clause = "quorum is back", from = events, to = events }
end

---@type roost.HoldupFinder
local function fencing(sides)
  return of_nodes(shared_names(sides, unclean_nodes), "node_down", "has been fenced", "have been fenced")
end

---@type roost.HoldupFinder
local function block(sides)
  local names = {}
  local from, to = unblockings(sides[1], names), unblockings(sides[2], names)
  if names[1] then
    local clause = clause_of(list.distinct(names), "has been cleaned up", "have been cleaned up")
    return { clause = clause, from = from, to = to }
  end
end

---@type roost.HoldupFinder
local function shutdown(sides)
  return of_nodes(shared_names(sides, leaving_nodes), "node_down", "has shut down", "have shut down")
end

---@type roost.HoldupFinder
local function absence(sides)
  local names, from, to = {}, {}, {}
  for _, name in ipairs(shared_names(sides, awaited_nodes)) do
    local original, edited = sides[1].plan:node(name), sides[2].plan:node(name)
    if not original.status.online then -- else it is the edit that takes the node down
      table.insert(names, name)
      list.append(from, locks.return_of(original, original))
      list.append(to, locks.return_of(edited, original))
    end
  end
  if names[1] then
    return { clause = clause_of(names, "is back", "are back"), from = from, to = to }
  end
end

--- A lock lasts until its resource starts. That may not happen even when its node is back: it may follow a
--- promoted instance that is elsewhere by now.
---@type roost.HoldupFinder
local function lasting_lock(sides)
  if locks.of(sides[1])[1] or locks.of(sides[2])[1] then
    local events = { { option = "shutdown-lock", value = "false" } }
    return { clause = "the shutdown locks are lifted", from = events, to = events }
  end
end

--- In the order in which they are taken to pass.
local KINDS = { joining, lost_quorum, fencing, block, shutdown, absence, lasting_lock }

---@param from roost.pacemaker.Result
---@param to roost.pacemaker.Result
---@return roost.Holdup[]
return function(from, to)
  return list.map(KINDS, function(find)
    return find({ from, to })
  end)
end
