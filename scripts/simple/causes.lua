--- The simple profile's words for its causes. The others, such as a location or a lack of room, need none.
local causes = {}

---@param cause table
---@return string?
function causes.label(cause)
  if cause.kind == "member" then
    return "from " .. cause.resource.id
  elseif cause.kind == "follows" then
    return "with " .. cause.resource.id
  elseif cause.kind == "node-limit" then
    return "no more instances of " .. cause.resource.id
  elseif cause.kind == "unusable" then
    return "the node takes no resources"
  elseif cause.kind == "follower" then
    return ("colocation %s: for %s"):format(cause.id, cause.resource.id)
  end
end

--- Every member's scores are added to the first one's, though most are 0.
---@param change roost.Change
---@return boolean
function causes.is_routine(change)
  return (change.cause.kind == "member" or change.cause.kind == "follower") and change.amount == 0
end

---@param change roost.Change
---@param node roost.Node
---@return roost.Source?
function causes.source(change, node)
  if change.cause.kind == "member" then
    return { resource = change.cause.resource, node = node, mark = change.cause.detail }
  end
end

local STATES = { standby = "in standby", maintenance = "in maintenance" }

---@param _ roost.Scene
---@param mention roost.Mention
---@param subject string
---@param where string
---@return roost.Clause?
function causes.clause(_, mention, subject, where)
  local cause, node = mention.term.cause, mention.nodes[1]
  if cause.kind == "unusable" then
    return { text = ("%s %s %s"):format(where, mention.nodes[2] and "are" or "is", STATES[node.state] or node.state) }
  elseif cause.kind == "node-limit" then
    return { text = ("%s has all the instances that it may have on %s"):format(cause.resource.id, where) }
  elseif cause.kind == "stickiness" and mention.term.own > 0 then
    return { text = ("%s sticks to %s (%s: stickiness)"):format(subject, where, mention.amount) }
  elseif cause.kind == "follows" then
    local leader = cause.resource
    local state = leader.node and "is placed on " .. leader.node.name or "is stopped"
    local question = { "state", leader }
    if leader.node and not mention.nodes[2] then
      question[3] = node -- the only one that it is closed to
    end
    return { text = ("%s follows %s, which %s"):format(subject, leader.id, state), next = { question } }
  end
end

return causes
