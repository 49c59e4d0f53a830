--- What becomes of a primitive or a group, and why.
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local nodes = require("roost.pacemaker.explain.nodes")
local phrases = require("roost.pacemaker.explain.phrases")
local placement = require("roost.pacemaker.explain.placement")
local promotion = require("roost.pacemaker.explain.promotion")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local actions = require("roost.pacemaker.explain.actions")
local words = require("roost.explain.words")

local states = {}

---@param copies { node: roost.pacemaker.Node }[]
---@return roost.pacemaker.Node[]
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
---@param fate roost.pacemaker.Fate
---@param asked? roost.pacemaker.Node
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
---@param fate roost.pacemaker.Fate
---@return boolean
function states.is_troubled(fate)
  return not fate.node or fate.cause ~= nil or not fate.resource.placement.managed
end

--- For each list of siblings, how many each node was given. Thousands of instances may ask.
local tallies = setmetatable({}, { __mode = "k" })

---@param plan roost.pacemaker.Plan
---@param siblings roost.pacemaker.Resource[]
---@return table<roost.pacemaker.Node|"none", integer>
local function tally(plan, siblings)
  if not tallies[siblings] then
    local counts = {}
    for _, sibling in ipairs(siblings) do
      local node = plan:node_of(sibling) or "none"
      counts[node] = (counts[node] or 0) + 1
    end
    tallies[siblings] = counts
  end
  return tallies[siblings]
end

--- The nodes that the other instances of a clone, or containers of a bundle, leave free, apart from this one's own.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node[]
function states.vacant(plan, resource)
  local counts, limit =
    tally(plan, resource.siblings), (resource.replica and resource.parent or resource.top).definition.node_limit
  local own = plan:node_of(not resource.number and resource.parent or resource)
  return list.filter(placement.candidates(plan, resource), function(node)
    return (counts[node] or 0) - (node == own and 1 or 0) < limit and node ~= resource.node
  end)
end

--- Why placement gave a primitive its node, or none.
---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
function states.assignment(scene, resource, asked)
  if not resource.placement.managed then
    local is_disabled = resource.definition.target_role == roles.STOPPED and not resource.node
    local disabled = is_disabled and phrases.plain(scene, { kind = "stopped", resource = resource }, resource) or nil
    return { actions.unmanaged(scene, resource), disabled }
  end
  local vacant = resource.siblings[1]
      and not (resource.definition.bundled and resource.top.kind == "clone")
      and states.vacant(scene.plan, resource)
    or nil
  if not resource.node or resource.placement.next_role == roles.STOPPED then
    local clauses = placement.stopped(scene, resource, asked, vacant and vacant[1] and vacant or nil)
    local is_led_elsewhere = vacant and clauses[1].next and scene.speaker == resource and not clauses[2]
    return is_led_elsewhere and placement.stopped(scene, resource, asked) or clauses
  end
  local owner, home = resource.top.parent or resource.top, resources.current_node(resource)
  local has_spare = vacant and #instances.hosts(scene.plan, owner, nil, true).instances < owner.definition.total
  if vacant and (has_spare or not vacant[1]) and (asked or home or resource.node) == resource.node then
    local text = (owner == scene.speaker and "it" or owner.name) .. " has an instance on every node"
    return { { text = text .. (vacant[1] and " that is open to it" or "") } }
  end
  vacant = vacant and list.join(vacant, { not list.find(vacant, home) and home or nil })
  return placement.placed(scene, resource, asked, vacant)
end

---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
local function reasons(scene, resource, asked)
  local fate, is_elsewhere = scene.result.fates[resource], asked and asked ~= resource.node
  local unknown = nodes_of(list.filter(fate.after, function(copy)
    return copy.unknown
  end))
  if not resource.placement.managed then
    local lost =
      nodes.clauses(scene.result, unknown[1] and unknown or not fate.after[1] and nodes_of(fate.before) or {})
    local is_said = unknown[1] and resource.placement.unmanaged_by == "stonith-enabled"
    return list.join(
      lost,
      is_said and { { text = "without one, the cluster starts and stops nothing" } }
        or states.assignment(scene, resource)
    )
  elseif fate.cause and not actions.handover(actions.entry(fate.cause)) then
    local barred = is_elsewhere and placement.barred(scene, resource, asked --[[@as roost.pacemaker.Node]])
    return list.join(actions.clauses(scene, fate.cause), barred or list.NONE)
  elseif fate.trigger and not is_elsewhere then
    return actions.clauses(scene, fate.trigger)
  elseif
    asked
    and is_elsewhere
    and resource.definition.bundled
    and resource.top.kind == "clone"
    and not asked.replica
  then
    local container = placement.candidates(scene.plan, resource)[1].replica.container
    return { { text = "it runs inside " .. container.id, next = { { "state", container, asked } } } }
  end
  local instance = resource.parent and resource.parent.kind == "group" and resource.parent or resource
  local competes = resource.top.definition.promotable
    and resource.node
    and scene.plan:node_of(instance)
    and not is_elsewhere
  local clauses = competes and promotion.of_instance(scene, instance) or list.NONE
  if not competes or fate.change == "move" or fate.change == "recover" then
    clauses = list.join(clauses, states.assignment(scene, resource, asked))
  end
  return clauses
end

---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Finding
function states.primitive(scene, resource, asked)
  local claim = resource.id .. " " .. states.headline(scene.result.fates[resource], asked)
  return { claim = claim, clauses = reasons(scene, resource, asked) }
end

--- The first member speaks for a group. Of the others, the first that does not go along is of interest.
---@param scene roost.Scene
---@param group roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Finding
function states.group(scene, group, asked)
  local fates, first = scene.result.fates, group.children[1]
  if not first then
    return { claim = group.id .. " runs nowhere", clauses = { { text = "it has no members" } } }
  end
  local apart = list.filter(group.children, function(member)
    local fate, lead = fates[member], fates[first]
    local is_odd = states.is_troubled(fate) and not states.is_troubled(lead) or fate.change == "recover"
    return member ~= first and (fate.node ~= lead.node or is_odd or not group.definition.collocated)
  end)
  local stopped = list.filter(apart, function(member)
    return not fates[member].after[1]
  end)
  local only_part = apart[1]
    and group.definition.collocated
    and fates[first].node
    and (not asked or asked == fates[first].node)
  local finding = {
    claim = group.id
      .. " "
      .. states.headline(fates[first], asked)
      .. (stopped[1] and fates[first].node and ", but only in part" or ""),
    clauses = not only_part and reasons(scene, first, asked) or {},
  }
  for i = 1, group.definition.collocated and math.min(#apart, 1) or #apart do
    local text = stopped[1] == apart[i]
        and ("%s %s not run"):format(words.names(stopped), stopped[2] and "do" or "does")
      or ("its member %s %s"):format(apart[i].name, states.headline(fates[apart[i]]))
    table.insert(
      finding.clauses,
      { text = text, next = { { "state", apart[i], not group.definition.collocated and asked or nil } } }
    )
  end
  return finding
end

return states
