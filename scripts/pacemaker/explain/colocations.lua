--- The words for what a primary does to its dependent's scores.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")
local instances = require("roost.pacemaker.placement.instances")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")
local subjects = require("roost.pacemaker.explain.subjects")
local words = require("roost.explain.words")

local colocations = {}

--- A member follows the one before it. What is of interest is the first, or the first that has no node.
---@param member roost.pacemaker.Resource
---@return roost.pacemaker.Resource
local function leader_of(member)
  local members = member.parent.children
  local leader = not member.node and list.filter(members, function(other)
    return not other.node
  end)[1]
  return leader or members[1]
end

--- The nodes where a primary is what a colocation needs.
---@param plan roost.pacemaker.Plan
---@param primary roost.pacemaker.Resource
---@param role integer?
---@return roost.pacemaker.Node[]
local function hosts_of(plan, primary, role)
  if primary.kind == "clone" or primary.kind == "bundle" then
    return instances
      .hosts(plan, primary, (primary.inner or primary).definition.promotable and role or nil).nodes
      :nodes()
  end
  return { plan:node_of(primary) }
end

---@type roost.Phraser
function colocations.phrase(scene, cause, _, mention)
  local plan, colocation = scene.plan, journal.colocation(cause) --[[@as roost.Colocation]]
  local primary, parent = colocation.primary, colocation.primary.parent
  local in_group = not colocation.element
    and parent
    and parent.kind == "group"
    and parent == colocation.dependent.parent
  local named = in_group and leader_of(primary) or primary
  local decider = primary.kind == "group" and cause.resource and not cause.resource.node and cause.resource or named
  local hosts, promoted = hosts_of(plan, decider, colocation.primary_role), colocation.primary_role == roles.PROMOTED
  local where = hosts[1] and "on " .. words.names(hosts) or "nowhere"
  local state = promoted and "is promoted " .. where
    or colocation.primary_role == roles.UNPROMOTED and "is unpromoted " .. where
    or hosts[1] and "is placed " .. where
    or "is stopped"
  local muted = hosts[1]
    and colocation.score == INFINITY
    and not colocation.has_influence
    and cite.no_influence(plan, colocation)
  local others = list.filter(mention.seen or mention.nodes, function(node)
    return not list.find(hosts, node)
  end)
  local partner = cause.resource and cause.resource.number and cause.resource ~= primary and cause.resource
  if partner and not others[1] and colocation.score > 0 and plan:node_of(partner) then
    local text = "is paired with the instance of %s on %s"
    return { text:format(primary.name, plan:node_of(partner).name), cite.colocation(colocation) }
  end
  local is_alike = colocation.attribute == "#uname" or not hosts[1]
  local topic = colocation.primary_role and (primary.inner or primary).definition.promotable and "promotion"
    or (primary.kind == "clone" or primary.kind == "bundle") and "presence"
    or in_group and decider.node and "assignment"
    or "state"

  local verb = colocation.dependent_role == roles.PROMOTED and "be promoted" or nil
  return {
    (in_group and "follows " or subjects.bond(colocation, verb) .. (promoted and " the promoted " or " "))
      .. named.name,
    words.join(
      "; ",
      cite.colocation(colocation),
      not is_alike and cite.values(colocation.attribute, list.join(hosts, others))
    ),
    after = (decider ~= named and ", whose member " .. decider.name or ", which")
      .. " "
      .. state
      .. (muted and (" and does not move for it (%s)"):format(muted) or ""),
    next = { { topic, decider, hosts[1] and not others[2] and others[1] or nil } },
    remedies = { colocation.element and { "remove", colocation.element } or nil },
  }
end

return colocations
