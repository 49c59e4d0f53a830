--- The words for what a primary does to its dependent's scores.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.explain.cite")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local roles = require("roost.pacemaker.roles")
local subjects = require("roost.explain.subjects")
local units = require("roost.pacemaker.placement.units")
local words = require("roost.explain.words")

local colocations = {}

--- A member follows the one before it. What is of interest is the first, or the first that has no node.
---@param member roost.Resource
---@return roost.Resource
local function leader_of(member)
  local members = member.parent.children
  local leader = not member.node and list.filter(members, function(other)
    return not other.node
  end)[1]
  return leader or members[1]
end

--- The nodes where a primary is what a pair needs.
---@param plan roost.Plan
---@param primary roost.Resource
---@param role integer?
---@return roost.Node[]
local function hosts_of(plan, primary, role)
  if primary.kind == "clone" or primary.kind == "bundle" then
    return units.hosts(plan, primary, (primary.inner or primary).promotable and role or nil).nodes:nodes()
  end
  return { plan:node_of(primary) }
end

---@type roost.Phraser
function colocations.phrase(scene, cause, _, mention)
  local plan, pair = scene.plan, journal.pair(cause) --[[@as roost.Pair]]
  local primary, parent = pair.primary, pair.primary.parent
  local in_group = not pair.element and parent and parent.kind == "group" and parent == pair.dependent.parent
  local named = in_group and leader_of(primary) or primary
  local decider = primary.kind == "group" and cause.resource and not cause.resource.node and cause.resource or named
  local hosts, promoted = hosts_of(plan, decider, pair.primary_role), pair.primary_role == roles.PROMOTED
  local where = hosts[1] and "on " .. words.names(hosts) or "nowhere"
  local state = promoted and "is promoted " .. where
    or pair.primary_role == roles.UNPROMOTED and "is unpromoted " .. where
    or hosts[1] and "is placed " .. where
    or "is stopped"
  local muted = hosts[1] and pair.score == INFINITY and not pair.pulls and cite.no_influence(plan, pair)
  local others = list.filter(mention.seen or mention.nodes, function(node)
    return not list.find(hosts, node)
  end)
  local partner = cause.resource and cause.resource.number and cause.resource ~= primary and cause.resource
  if partner and not others[1] and pair.score > 0 and plan:node_of(partner) then
    local text = "is paired with the instance of %s on %s"
    return { text:format(primary.name, plan:node_of(partner).name), cite.pair(pair) }
  end
  local is_alike = pair.attribute == "#uname" or not hosts[1]
  local topic = pair.primary_role and (primary.inner or primary).promotable and "promotion"
    or (primary.kind == "clone" or primary.kind == "bundle") and "presence"
    or in_group and decider.node and "assignment"
    or "state"

  local verb = pair.dependent_role == roles.PROMOTED and "be promoted" or nil
  return {
    (in_group and "follows " or subjects.bond(pair, verb) .. (promoted and " the promoted " or " ")) .. named.name,
    words.join("; ", cite.pair(pair), not is_alike and cite.values(pair.attribute, list.join(hosts, others))),
    after = (decider ~= named and ", whose member " .. decider.name or ", which")
      .. " "
      .. state
      .. (muted and (" and does not move for it (%s)"):format(muted) or ""),
    next = { { topic, decider, hosts[1] and not others[2] and others[1] or nil } },
    remedies = { pair.element and { "remove", pair.element } or nil },
  }
end

return colocations
