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
    return "the node is down or in standby"
  end
end

--- Every member's scores are added to the first one's, though most are 0.
---@param change roost.Change
---@return boolean
function causes.is_routine(change)
  return change.cause.kind == "member" and change.amount == 0
end

---@param change roost.Change
---@param node roost.Node
---@return roost.Source?
function causes.source(change, node)
  if change.cause.kind == "member" then
    return { resource = change.cause.resource, node = node, mark = change.cause.detail }
  end
end

--- Why a node is not usable.
---@param plan roost.Plan
---@param node roost.Node
---@return string
local function state_of(plan, node)
  local described = plan.cluster.description.nodes[node.index]
  if described.rest.state then
    return "down"
  elseif described.state and described.state ~= "online" and described.state ~= "pending" then
    return described.state
  end
  return "in standby"
end

---@param scene roost.Scene
---@param mention roost.Mention
---@param subject string
---@param where string
---@return roost.Clause?
function causes.clause(scene, mention, subject, where)
  local cause, node = mention.term.cause, mention.nodes[1]
  if cause.kind == "unusable" then
    return { text = ("%s %s %s"):format(where, mention.nodes[2] and "are" or "is", state_of(scene.plan, node)) }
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
