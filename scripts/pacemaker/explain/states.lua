--- What becomes of a primitive or a group, and why.
local actions = require("roost.pacemaker.explain.actions")
local failures = require("roost.pacemaker.explain.failures")
local headline = require("roost.explain.headline")
local instances = require("roost.pacemaker.placement.instances")
local list = require("roost.list")
local nodes = require("roost.pacemaker.explain.nodes")
local phrases = require("roost.pacemaker.explain.phrases")
local placement = require("roost.pacemaker.explain.placement")
local promotion = require("roost.pacemaker.explain.promotion")
local resources = require("roost.pacemaker.resources")
local roles = require("roost.pacemaker.roles")
local roots = require("roost.pacemaker.explain.roots")
local words = require("roost.words")

local states = {}

---@param copies { node: roost.pacemaker.Node }[]
---@return roost.pacemaker.Node[]
local function nodes_of(copies)
  return list.distinct(copies, function(copy)
    return copy.node
  end)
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
--- This is how the plan ends, and no decision of it: it only chooses the nodes that are worth a word.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node[]
function states.vacant(plan, resource)
  local collective = resource.replica and resource.parent or resource.top
  local instance = not resource.number and resource.parent or resource
  local counts, own = tally(plan, resource.siblings), plan:node_of(instance)
  return list.filter(placement.candidates(plan, resource), function(node)
    local others = counts[node] or 0
    if node == own then
      others = others - 1
    end
    return others < collective.definition.node_limit and node ~= resource.node
  end)
end

---@param resource roost.pacemaker.Resource
---@return boolean
local function is_inside_bundle(resource)
  return resource.definition.bundled and resource.top.kind == "clone"
end

--- Why an instance has no node. Only the vacant nodes are of interest, unless all that they tell is about another
--- resource, or that they are fenced.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
local function stopped_instance(scene, resource, asked)
  local vacant = states.vacant(scene.plan, resource)
  if vacant[1] then
    local clauses = placement.stopped(scene, resource, asked, vacant)
    local only = not clauses[2] and clauses[1] --[[@as roost.pacemaker.Clause]]
    local tells_too_little = only and (only.next or only.is_fencing)
    if not (tells_too_little and scene.speaker == resource) then
      return clauses
    end
  end
  return placement.stopped(scene, resource, asked)
end

--- Why an instance has its node, of those that the others leave free.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
local function placed_instance(scene, resource, asked)
  local vacant = states.vacant(scene.plan, resource)
  local owner, home = resource.top.parent or resource.top, resources.current_node(resource)
  local has_spare = #instances.hosts(scene.plan, owner, nil, true).instances < owner.definition.total
  if (has_spare or not vacant[1]) and (asked or home or resource.node) == resource.node then
    local subject = owner == scene.speaker and "it" or owner.name
    local clauses = {}
    if resource.placement.failed then
      clauses[1] = failures.forgiven(scene, resource)
    end
    local text = words.join(" ", subject, "has an instance on every node", vacant[1] and "that is open to it")
    table.insert(clauses, { text = text })
    return clauses
  end
  if home and not list.find(vacant, home) then
    table.insert(vacant, home)
  end
  return placement.placed(scene, resource, asked, vacant)
end

--- Why placement gave a primitive its node, or none.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
function states.assignment(scene, resource, asked)
  if not resource.placement.managed then
    local clauses = { actions.unmanaged(scene, resource) }
    if resource.definition.target_role == roles.STOPPED and not resource.node then
      clauses[2] = phrases.plain(scene, { kind = "stopped", resource = resource }, resource)
    end
    return clauses
  end
  local is_stopped = not resource.node or resource.placement.next_role == roles.STOPPED
  local is_instance = resource.siblings[1] and not is_inside_bundle(resource)
  if is_instance and is_stopped then
    return stopped_instance(scene, resource, asked)
  elseif is_instance then
    return placed_instance(scene, resource, asked)
  elseif is_stopped then
    return placement.stopped(scene, resource, asked)
  end
  return placement.placed(scene, resource, asked)
end

--- Why an unmanaged primitive is left as it is, and what has become of a node that it is lost with.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@return roost.Clause[]
local function left_alone(scene, resource)
  local fate = scene.result.fates[resource]
  local lost = nodes_of(list.filter(fate.after, function(copy)
    return copy.unknown
  end))
  if lost[1] and resource.placement.unmanaged_by == "stonith-enabled" then -- the node's clause names the missing device
    return list.join(
      nodes.clauses(scene.result, lost),
      { { text = "without one, the cluster starts and stops nothing" } }
    )
  elseif not fate.after[1] then
    lost = nodes_of(fate.before)
  end
  return list.join(nodes.clauses(scene.result, lost), states.assignment(scene, resource))
end

--- Whether a question about what runs in a bundle is one about its container.
---@param fate roost.pacemaker.Fate
---@param asked? roost.pacemaker.Node
---@return boolean
local function follows_container(fate, asked)
  if asked then
    return not asked.replica
  end
  return fate.change == "start" and not fate.resource.top.definition.promotable
end

---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Clause[]
local function reasons(scene, resource, asked)
  local fate, is_elsewhere = scene.result.fates[resource], asked and asked ~= resource.node
  if not resource.placement.managed then
    return left_alone(scene, resource)
  elseif fate.cause and not actions.handover(fate.cause) then
    local clauses = actions.clauses(scene, fate.cause)
    if asked and is_elsewhere then
      list.append(clauses, placement.barred(scene, resource, asked))
    end
    return clauses
  elseif fate.trigger and actions.change(actions.entry(fate.trigger)) then -- that says nothing of where it runs
    return list.join(actions.clauses(scene, fate.trigger), states.assignment(scene, resource, asked))
  elseif fate.trigger and not is_elsewhere then
    return actions.clauses(scene, fate.trigger)
  elseif is_inside_bundle(resource) and follows_container(fate, asked) then
    local container = placement.candidates(scene.plan, resource)[1].replica.container
    return { { text = "it runs inside " .. container.id, next = { { "state", container, asked } } } }
  end
  local instance = resource.parent and resource.parent.kind == "group" and resource.parent or resource
  local competes = resource.top.definition.promotable
    and resource.node
    and scene.plan:node_of(instance)
    and not is_elsewhere
  local clauses = competes and promotion.of_instance(scene, instance) or list.NONE
  if competes and fate.change == "promote" then
    clauses = list.join(promotion.departures(scene, resource.top.parent or resource.top), clauses)
  elseif not competes or fate.change == "move" or fate.change == "recover" then
    clauses = list.join(clauses, states.assignment(scene, resource, asked))
  end
  local failure = fate.change == "recover" and not is_elsewhere and roots.shared_failure(resource)
  if failure then
    return list.join({ { text = failure } }, clauses)
  end
  return clauses
end

--- Puts first that a primitive went down with a node, where the scheduler sees only one that is stopped.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param clauses roost.Clause[]
---@return roost.Clause[]
local function with_loss(scene, resource, clauses)
  local loss, node = nodes.loss(scene.plan, resource)
  if not node then
    return clauses
  end
  local absence = nodes.clauses(scene.result, { node })[1]
  local lost = { text = "it " .. loss, wishes = absence.wishes }
  local others = list.filter(clauses, function(clause)
    return clause.text ~= absence.text
  end)
  return list.join({ lost }, others)
end

---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Finding
function states.primitive(scene, resource, asked)
  local claim = resource.id .. " " .. headline(scene.result.fates[resource], asked)
  return { claim = claim, clauses = with_loss(scene, resource, reasons(scene, resource, asked)) }
end

--- The first member speaks for a group. Of the others, the first that does not go along is of interest.
---@param scene roost.pacemaker.Scene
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
    local is_odd = (states.is_troubled(fate) and not states.is_troubled(lead)) or fate.change == "recover"
    return member ~= first and (fate.node ~= lead.node or is_odd or not group.definition.collocated)
  end)
  local stopped = list.filter(apart, function(member)
    return not fates[member].after[1]
  end)
  local lead, is_collocated = fates[first], group.definition.collocated
  local claim, clauses = group.id .. " " .. headline(lead, asked), {}
  if stopped[1] and lead.node then
    claim = claim .. ", but only in part"
  end
  local is_about_the_rest = apart[1] and is_collocated and lead.node and (not asked or asked == lead.node)
  if not is_about_the_rest then
    clauses = with_loss(scene, first, reasons(scene, first, asked))
  end
  for _, member in ipairs(apart) do
    local text = ("its member %s %s"):format(member.name, headline(fates[member]))
    if member == stopped[1] then
      text = ("%s %s not run"):format(words.names(stopped), stopped[2] and "do" or "does")
    end
    if is_collocated then
      table.insert(clauses, { text = text, next = { { "state", member } } })
      break
    end
    table.insert(clauses, { text = text, next = { { "state", member, asked } } })
  end
  return { claim = claim, clauses = clauses }
end

return states
