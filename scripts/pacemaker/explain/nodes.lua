--- Why a node takes no resources.
local cite = require("roost.pacemaker.explain.cite")
local fencers = require("roost.pacemaker.fencers")
local fencing_reasons = require("roost.pacemaker.status.fencing_reasons")
local is_cut_off = require("roost.pacemaker.nodes").is_cut_off
local last_seen = require("roost.pacemaker.status.last_seen")
local list = require("roost.list")
local words = require("roost.words")

local nodes = {}

---@class roost.pacemaker.Clause: roost.Clause
---@field is_fencing? boolean  it says that some nodes are fenced

--- Why nothing can be fenced.
---@param plan roost.pacemaker.Plan
---@return string?
function nodes.no_fencing(plan)
  if not plan.config.options.fencing then
    return cite.option(plan, "stonith-enabled")
  elseif not plan.status.has_fence_device then
    return cite.option(plan, "stonith-enabled", "true") .. ", but there is no fence device"
  elseif not plan.status.has_quorum and plan.status.quorum_policy ~= "ignore" then
    return "have-quorum is false, " .. cite.option(plan, "no-quorum-policy", "stop")
  end
end

--- Why the devices cannot fence one node, if they cannot.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return string?
local function obstacle_text(plan, node)
  local is_guest = node.connection and node.connection.container
  local obstacle = not is_guest and fencers.obstacle(plan, node)
  if obstacle then
    return fencers.text(obstacle, node)
  end
end

--- What called for a node's fencing.
---@param plan roost.pacemaker.Plan
---@param node roost.pacemaker.Node
---@return string
local function offence(plan, node)
  local container = node.connection and node.connection.container
  local reason = node.placement.unclean_by
  if not reason and container then
    return ("its container %s is lost"):format(container.id)
  elseif not reason then
    return "its connection is lost"
  elseif reason.kind == "ticket" then
    return ("ticket %s is lost: %s, loss-policy=fence"):format(reason.element.ticket, reason.element.id)
  elseif reason.kind == "operation" then
    return cite.response(plan, reason)
  end
  local setting
  if reason == "never-seen" then
    setting = cite.option(plan, "startup-fencing", "true")
  elseif reason == "requested" then
    setting = cite.attribute(node, "terminate")
  end
  local wording = fencing_reasons[reason]
  return words.join(", ", wording.brief or wording.text, setting)
end

---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return boolean
local function is_fenced(result, node)
  return list.any(result.fenced, function(fencing)
    return fencing.node == node
  end)
end

--- The container or the connection of a remote node, if it has no node itself.
---@param node roost.pacemaker.Node
---@return roost.pacemaker.Resource?
local function stopped_provider(node)
  local connection = node.connection
  if connection and connection.container and not connection.container.node then
    return connection.container
  elseif connection and not connection.node then
    return connection
  end
end

--- Only a node of the cluster itself can be started.
---@param node roost.pacemaker.Node
---@return roost.Wish[]?
local function starting(node)
  if not node.definition.remote then
    return { { "start", node } }
  end
end

--- What follows "NODE is".
---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return roost.Clause
local function state_of(result, node)
  local plan, connection = result.plan, node.connection
  local provider = stopped_provider(node)
  if provider and not node.placement.unclean_by then
    local text = "down, as its connection is stopped"
    if provider ~= connection then
      local guest = provider.meta["remote-node"] and cite.setting(plan, provider, "remote-node")
      text = words.cited(("down, as its container %s is stopped"):format(provider.id), guest)
    end
    return { text = text, next = { { "state", provider } } }
  elseif is_fenced(result, node) then
    local clause = { text = ("fenced (%s)"):format(offence(plan, node)), next = provider and { { "state", provider } } }
    clause.is_fencing = true
    if type(node.placement.unclean_by) == "string" then -- it is lost, and not fenced for a failure or a ticket
      clause.wishes = starting(node)
    end
    return clause
  elseif node.placement.unclean then
    local text = ("unclean (%s) and cannot be fenced"):format(offence(plan, node))
    return { text = words.cited(text, nodes.no_fencing(plan) or obstacle_text(plan, node)) }
  elseif node.status.pending then
    return { text = "still joining the cluster" }
  elseif is_cut_off(plan, node) then
    return { text = "cut off" }
  elseif not node.placement.online then
    return { text = "offline", wishes = starting(node) }
  elseif node.status.standby_by then
    return { text = ("in standby after a failure (%s)"):format(cite.response(plan, node.status.standby_by)) }
  elseif node.status.standby then
    return { text = ("in standby (%s)"):format(cite.attribute(node, "standby")), wishes = { { "unstandby", node } } }
  elseif node.status.maintenance and connection and not connection.placement.managed then
    return { text = "in maintenance while its connection is unmanaged", next = { { "state", connection } } }
  elseif node.status.maintenance then
    local text = ("in maintenance (%s)"):format(cite.attribute(node, "maintenance"))
    return { text = text, wishes = { { "ready", node } } }
  end
  return { text = node.placement.shutting_down and "shutting down" or "not up yet when it is placed" }
end

--- "ran on n1, which is lost and not fenced (...)", of a primitive that the scheduler takes to have been stopped.
--- Of an anonymous clone there is no telling which instance that was.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param promoted? boolean  it is the promoted instance that is missed
---@return string?
---@return roost.pacemaker.Node?
function nodes.loss(plan, primitive, promoted)
  if not promoted and (primitive.active[1] or not primitive.unique) then
    return nil
  end
  local node = last_seen.node(plan, primitive.unique and primitive.id or primitive.name, promoted)
  if node then
    local text = "%s on %s, which is lost and not fenced (%s)"
    return text:format(promoted and "was promoted" or "ran", node.name, nodes.no_fencing(plan)), node
  end
end

--- One clause for each state that some nodes are in.
---@param result roost.pacemaker.Result
---@param unusable roost.pacemaker.Node[]
---@return roost.Clause[]
function nodes.clauses(result, unusable)
  local clauses, alike = {}, {}
  for _, node in ipairs(unusable) do
    local state = state_of(result, node)
    if not alike[state.text] then
      alike[state.text] = {}
      clauses[#clauses + 1] = state
    end
    table.insert(alike[state.text], node)
  end
  for _, clause in ipairs(clauses) do
    local named = alike[clause.text]
    clause.text = ("%s %s %s"):format(words.names(named), named[2] and "are" or "is", clause.text)
  end
  return clauses
end

return nodes
