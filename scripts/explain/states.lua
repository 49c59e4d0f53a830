--- What becomes of a primitive or a group, and why.
local list = require("roost.list")
local nodes = require("roost.explain.nodes")
local phrases = require("roost.explain.phrases")
local placement = require("roost.explain.placement")
local promotion = require("roost.explain.promotion")
local roles = require("roost.pacemaker.roles")
local steps = require("roost.explain.steps")
local words = require("roost.explain.words")

local states = {}

---@param copies { node: roost.Node }[]
---@return roost.Node[]
local function nodes_of(copies)
  return words.distinct(copies, function(copy)
    return copy.node
  end)
end

local VERBS = {
  start = "starts on",
  restart = "is restarted on",
  recover = "is restarted on",
  promote = "is promoted on",
  demote = "is demoted on",
}

--- "moves from n1 to n2", and the like.
---@param fate roost.Fate
---@param asked? roost.Node
---@return string
function states.headline(fate, asked)
  local before, after, change = nodes_of(fate.before), nodes_of(fate.after), fate.change
  if not after[1] then
    return before[1] and ("stops on %s and runs nowhere"):format(words.names(before)) or "is stopped"
  elseif not fate.node then
    return ("is stuck on %s, in an unknown state"):format(words.names(after))
  end
  local verb = (change == "move" or change == "migrate") and ("%ss from %s to"):format(change, words.names(before))
    or VERBS[change]
    or "stays on"
  local role = fate.role ~= "Started" and change ~= "promote" and change ~= "demote" and fate.role:lower()
  local rather = asked and not (list.find(after, asked) or list.find(before, asked)) and "not on " .. asked.name
  return words.join(", ", verb .. " " .. words.names(after), role, rather)
end

--- Whether a primitive fails to end up running as placement chose.
---@param fate roost.Fate
---@return boolean
function states.is_troubled(fate)
  return not fate.node or fate.cause ~= nil or not fate.resource.managed
end

--- The nodes on which an instance's clone has no other instance.
---@param plan roost.Plan
---@param resource roost.Resource
---@return roost.Node[]
function states.vacant(plan, resource)
  local owner = resource.replica and resource.parent or resource.top
  return list.filter(placement.candidates(plan, resource), function(node)
    return not (owner.full and owner.full:has(node))
  end)
end

--- Why placement gave a primitive its node, or none.
---@param scene roost.Scene
---@param resource roost.Resource
---@param asked? roost.Node
---@return roost.Clause[]
function states.assignment(scene, resource, asked)
  if not resource.managed then
    local is_disabled = resource.target_role == roles.STOPPED and not resource.node
    local disabled = is_disabled and phrases.plain(scene, { kind = "stopped", resource = resource }, resource) or nil
    return { steps.unmanaged(scene, resource), disabled }
  end
  local vacant = resource.siblings[1] and states.vacant(scene.plan, resource)
  if not resource.node or resource.next_role == roles.STOPPED then
    return placement.stopped(scene, resource, asked, vacant and vacant[1] and vacant or nil)
  elseif vacant and not vacant[1] and not asked then
    return { { text = "it is one of the instances that every node has" } }
  end
  return placement.placed(scene, resource, asked, vacant)
end

---@param scene roost.Scene
---@param resource roost.Resource
---@param asked? roost.Node
---@return roost.Clause[]
local function reasons(scene, resource, asked)
  local fate, is_elsewhere = scene.result.fates[resource], asked and asked ~= resource.node
  local unknown = nodes_of(list.filter(fate.after, function(copy)
    return copy.unknown
  end))
  if not resource.managed then
    local lost = unknown[1] and unknown or not fate.after[1] and nodes_of(fate.before) or list.NONE
    return list.join(nodes.clauses(scene.result, lost), states.assignment(scene, resource))
  elseif fate.cause and not steps.handover(steps.entry(fate.cause)) then
    local barred = is_elsewhere and placement.barred(scene, resource, asked --[[@as roost.Node]])
    return list.join(steps.clauses(scene, fate.cause), barred or list.NONE)
  end
  local instance = resource.parent and resource.parent.kind == "group" and resource.parent or resource
  local competes = resource.top.promotable and resource.node and not is_elsewhere
  local clauses = competes and promotion.of_instance(scene, instance) or list.NONE
  if not competes or fate.change == "move" or fate.change == "recover" then
    clauses = list.join(clauses, states.assignment(scene, resource, asked))
  end
  return list.join(fate.trigger and not is_elsewhere and steps.clauses(scene, fate.trigger) or list.NONE, clauses)
end

---@param scene roost.Scene
---@param resource roost.Resource
---@param asked? roost.Node
---@return roost.Finding
function states.primitive(scene, resource, asked)
  local claim = resource.id .. " " .. states.headline(scene.result.fates[resource], asked)
  return { claim = claim, clauses = reasons(scene, resource, asked) }
end

--- The first member speaks for a group. Of the others, the first that does not go along is of interest.
---@param scene roost.Scene
---@param group roost.Resource
---@param asked? roost.Node
---@return roost.Finding
function states.group(scene, group, asked)
  local fates, first = scene.result.fates, group.children[1]
  if not first then
    return { claim = group.id .. " runs nowhere", clauses = { { text = "it has no members" } } }
  end
  local apart = list.filter(group.children, function(member)
    local fate, lead = fates[member], fates[first]
    local is_odd = states.is_troubled(fate) and not states.is_troubled(lead) or fate.change == "recover"
    return member ~= first and (fate.node ~= lead.node or is_odd or not group.collocated)
  end)
  local only_part = apart[1] and group.collocated and fates[first].node and (not asked or asked == fates[first].node)
  local finding = {
    claim = group.id .. " " .. states.headline(fates[first], asked) .. (apart[1] and ", in part" or ""),
    clauses = not only_part and reasons(scene, first, asked) or {},
  }
  for i = 1, group.collocated and math.min(#apart, 1) or #apart do
    local text = ("its member %s %s"):format(apart[i].name, states.headline(fates[apart[i]]))
    table.insert(finding.clauses, { text = text, next = { { "state", apart[i], not only_part and asked or nil } } })
  end
  return finding
end

return states
