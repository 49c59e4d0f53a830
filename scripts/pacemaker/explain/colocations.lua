--- The words for what a primary does to its dependent's scores.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local instances = require("roost.pacemaker.placement.instances")
local labels = require("roost.pacemaker.explain.labels")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")
local subjects = require("roost.pacemaker.explain.subjects")
local words = require("roost.words")

local colocations = {}

--- Whether a colocation only says that a member follows the one before it.
---@param colocation roost.Colocation
---@return boolean?
local function is_within_group(colocation)
  local parent = colocation.primary.parent
  return not colocation.element and parent and parent.kind == "group" and parent == colocation.dependent.parent
end

--- For each group, its first member without a node. Thousands of members may ask.
local first_stopped = setmetatable({}, { __mode = "k" })

--- Of the members that a member follows, the one of interest is the first, or the first that has no node.
---@param member roost.pacemaker.Resource
---@return roost.pacemaker.Resource
local function leader_of(member)
  local members = member.parent.children
  if member.node then
    return members[1]
  end
  first_stopped[members] = first_stopped[members]
    or list.first(members, function(other)
      return not other.node
    end)
  return first_stopped[members]
end

--- The nodes where a primary is what a colocation needs.
---@param plan roost.pacemaker.Plan
---@param primary roost.pacemaker.Resource
---@param role integer?
---@return roost.pacemaker.Node[]
local function hosts_of(plan, primary, role)
  if primary.kind ~= "clone" and primary.kind ~= "bundle" then
    return { plan:node_of(primary) }
  elseif not (primary.inner or primary).definition.promotable then
    role = nil
  end
  return instances.hosts(plan, primary, role).nodes:nodes()
end

--- A primary that was given a node may still be kept from starting.
---@param scene roost.pacemaker.Scene
---@param primary roost.pacemaker.Resource
---@return boolean
local function will_run(scene, primary)
  if primary.kind == "primitive" then
    return scene.result.fates[primary].node ~= nil
  end
  return list.any(primary.children, function(part)
    return will_run(scene, part)
  end)
end

--- "is promoted on n1", and the like.
---@param scene roost.pacemaker.Scene
---@param colocation roost.Colocation
---@param decider roost.pacemaker.Resource
---@param hosts roost.pacemaker.Node[]
---@return string
local function state_of(scene, colocation, decider, hosts)
  local plan = scene.plan
  local where, state = hosts[1] and "on " .. words.names(hosts) or "nowhere", "is stopped"
  if hosts[1] and not will_run(scene, decider) then
    return ("is meant for %s but cannot start there"):format(words.names(hosts))
  elseif colocation.primary_role == roles.PROMOTED then
    state = "is promoted " .. where
  elseif colocation.primary_role == roles.UNPROMOTED then
    state = "is unpromoted " .. where
  elseif hosts[1] then
    state = "is placed " .. where
  end
  if hosts[1] and colocation.score == INFINITY and not colocation.has_influence then
    local ids = cite.no_influence(plan, colocation)
    if ids then
      return ("%s and does not move for it (%s)"):format(state, ids)
    end
  end
  return state
end

--- What to ask about the primary next.
---@param colocation roost.Colocation
---@param decider roost.pacemaker.Resource
---@return string
local function topic_of(colocation, decider)
  local primary = colocation.primary
  if colocation.primary_role and (primary.inner or primary).definition.promotable then
    return "promotion"
  elseif primary.kind == "clone" or primary.kind == "bundle" then
    return "presence"
  elseif is_within_group(colocation) and decider.node then
    return "assignment"
  end
  return "state"
end

--- "must run with the promoted db", and the like.
---@param colocation roost.Colocation
---@param named roost.pacemaker.Resource
---@return string
local function relation(colocation, named)
  if is_within_group(colocation) then
    return "follows " .. named.name
  end
  local verb = colocation.dependent_role == roles.PROMOTED and "be promoted" or "run"
  local role = colocation.primary_role == roles.PROMOTED and "the promoted"
  return words.join(" ", subjects.bond(colocation, verb), role, named.name)
end

---@type roost.Phraser
function colocations.phrase(scene, cause, _, mention)
  local plan, colocation = scene.plan, labels.colocation(cause) --[[@as roost.Colocation]]
  local primary, part = colocation.primary, cause.resource
  local named = is_within_group(colocation) and leader_of(primary) or primary
  local decider, which = named, ", which "
  if primary.kind == "group" and part and not part.node and part ~= named then
    decider = part
    which = (", whose member %s "):format(part.name)
  end
  local hosts = hosts_of(plan, decider, colocation.primary_role)
  local others = list.filter(mention.seen or mention.nodes, function(node)
    return not list.find(hosts, node)
  end)
  local partner_node = part and part.number and part ~= primary and plan:node_of(part)
  if partner_node and not others[1] and colocation.score > 0 then
    local text = ("is paired with the instance of %s on %s"):format(primary.name, partner_node.name)
    return { text, cite.colocation(colocation) }
  end
  local ids, question = cite.colocation(colocation), { topic_of(colocation, decider), decider }
  if hosts[1] and colocation.attribute ~= "#uname" then
    ids = ids .. "; " .. cite.values(colocation.attribute, list.join(hosts, others))
  end
  if hosts[1] and #others == 1 then
    question[3] = others[1]
  end
  return {
    relation(colocation, named),
    ids,
    after = which .. state_of(scene, colocation, decider, hosts),
    next = { question },
    wishes = colocation.element and { { "remove", colocation.element } },
  }
end

return colocations
