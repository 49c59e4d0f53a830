--- Why placement gave a primitive its node, or none.
local capacity = require("roost.pacemaker.explain.capacity")
local causes = require("roost.explain.causes")
local cite = require("roost.pacemaker.explain.cite")
local failures = require("roost.pacemaker.explain.failures")
local journal = require("roost.explain.journal")
local labels = require("roost.pacemaker.explain.labels")
local list = require("roost.list")
local misses = require("roost.pacemaker.explain.misses")
local nodes = require("roost.pacemaker.explain.nodes")
local phrases = require("roost.pacemaker.explain.phrases")
local resources = require("roost.pacemaker.resources")
local weigh = require("roost.explain.weigh")
local weighing = require("roost.pacemaker.explain.weighing")

local placement = {}

--- The nodes that a primitive could be expected on. A bundle's node is for its own instance alone.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Node[]
function placement.candidates(plan, resource)
  local is_inside = resource.definition.bundled and resource.top.kind == "clone"
  local is_local = resource.is_fence_device or resource.definition.is_connection or resource.fillers
  return list.filter(plan.nodes, function(node)
    if node.replica or is_inside then
      return node.replica and node.replica.instance == resource
    end
    return not (is_local and node.connection) or node == resource.node
  end)
end

local EVERYWHERE =
  { stopped = true, ticket = true, orphan = true, surplus = true, ["fatal-error"] = true, ["on-fail-stop"] = true }

---@param mention roost.Mention
---@return boolean
local function is_own(mention)
  return not (mention.term.through or labels.colocation(mention.term.cause))
end

---@param mention roost.Mention
---@return boolean
local function holds_everywhere(mention)
  return EVERYWHERE[mention.term.cause.kind] and is_own(mention) and not mention.term.is_hollow
end

--- What closes some nodes. A cause that closes them all is the whole story, unless a single node was asked about.
---@param scene roost.pacemaker.Scene
---@param cells roost.Cell[]
---@param asked? boolean
---@return roost.Clause[]
local function closed(scene, cells, asked)
  local plan, unusable, usable = scene.plan, {}, {}
  for _, cell in ipairs(cells) do
    if plan.usable:has(cell.node) and (weigh.bars(plan, cell)[1] or cell.score >= 0) then
      table.insert(usable, cell)
    else
      table.insert(unusable, cell.node)
    end
  end
  local all = weigh.mentions(plan, cells)
  local is_absolute = list.any(all, holds_everywhere)
  local sweeping = list.filter(all, function(mention)
    local cause = mention.term.cause
    -- A rule may hold on a node that is down only because the node has lost its attributes.
    local covers = cells[2] and #mention.nodes == #cells and not (unusable[1] and cause.rule)
    local is_implied = labels.colocation(cause) and not labels.id(cause)
    return holds_everywhere(mention) or (covers and not (is_absolute and is_implied))
  end)
  if asked and (is_absolute or unusable[1]) then -- that a primary or a dependent is not there either is no news
    return list.join(weighing.bars(scene, list.filter(all, is_own)), nodes.clauses(scene.result, unusable))
  elseif sweeping[1] then
    return weighing.bars(scene, sweeping)
  end
  return list.join(weighing.bars(scene, weigh.mentions(plan, usable)), nodes.clauses(scene.result, unusable))
end

--- What keeps a primitive off one node, if anything does.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Clause[]
function placement.barred(scene, resource, node)
  if node.replica and node.replica.instance ~= resource then
    return { { text = ("%s belongs to a bundle, and runs only its own instance"):format(node.name) } }
  end
  local cell = journal.cell(scene.plan, resource, node)
  local clauses = closed(scene, { cell }, true)
  if not cell.score then
    list.append(clauses, misses.clauses(scene, resource, nil, node, 0))
  end
  return clauses
end

--- The cause that a user's step gave to `plan:assign`.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.Clause[]
local function stated(plan, resource)
  if not resource.reason then
    return { { text = "a step of the profile decided so, and gave no cause" } }
  end
  return { { text = causes.citation(plan, causes.as_table(resource.reason)) } }
end

--- Why a primitive has no node.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@param among? roost.pacemaker.Node[]
---@return roost.Clause[]
function placement.stopped(scene, resource, asked, among)
  local plan, decision = scene.plan, resource.choice and resource.choice.cause
  if decision == "stop-all-resources" then
    local text = ("everything is to be stopped (%s)"):format(cite.option(plan, "stop-all-resources"))
    return { { text = text, wishes = { { "option", "stop-all-resources" } } } }
  elseif decision == "assigned" and not resource.node then
    return stated(plan, resource)
  elseif resource.node or decision == "no-partner" then
    return { phrases.plain(scene, { kind = "stopped", resource = resource }, resource) }
  end
  among = among or placement.candidates(plan, resource)
  local clauses, home = asked and placement.barred(scene, resource, asked) or {}, resources.current_node(resource)
  if not clauses[1] then
    clauses = closed(scene, journal.cells(plan, resource, among))
  elseif home and home ~= asked and not plan.usable:has(home) then
    list.append(clauses, nodes.clauses(scene.result, { home }))
  end
  if not asked and among[1] and resource.row:nodes(0):count() == 0 and not plan.config.options.symmetric then
    list.append(clauses, misses.clauses(scene, resource, nil, among[1], 0))
  end
  if not clauses[1] then
    clauses[1] = { text = among[1] and "no node was open at its turn" or "there is no node" }
  end
  return clauses
end

--- Why the chosen node beat one that is open too.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param winner roost.Cell
---@param loser roost.Cell
---@return roost.Clause[]
local function beaten(scene, resource, winner, loser)
  local plan, there = scene.plan, loser.node --[[@as roost.pacemaker.Node]]
  local clauses = list.join({ weigh.margin(winner, loser) }, list.join(weighing.contest(scene, winner, loser)))
  if winner.score == loser.score then
    clauses[#clauses + 1] = { text = capacity.tie(plan, resource, there) }
  end
  if there == resources.current_node(resource) and resource.definition.stickiness == 0 then
    local ids = cite.setting(plan, resource, "resource-stickiness", 0)
    clauses[#clauses + 1] = { text = ("nothing holds it on %s (%s)"):format(there.name, ids) }
  end
  return clauses
end

--- Why a primitive has its node, of all the others.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param winner roost.Cell
---@param others roost.pacemaker.Node[]
---@return roost.Clause[]
local function best(scene, resource, winner, others)
  local cells = journal.cells(scene.plan, resource, others)
  local open, shut = weigh.rivals(scene.plan, winner, cells, resources.current_node(resource))
  local clauses = closed(scene, shut)
  for i, rival in ipairs(open) do
    if i == 1 then
      list.append(clauses, beaten(scene, resource, winner, rival))
    else
      list.append(clauses, (weighing.contest(scene, winner, rival)))
    end
  end
  return clauses
end

--- The primitive that chose a primitive's node: a group's first member chooses for all.
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource
local function leader_of(resource)
  local first = resource.parent and resource.parent.definition.collocated and resource.parent.children[1]
  if first and first.node == resource.node and first.placement.managed and not resource.placement.is_free then
    return first
  end
  return resource
end

--- Why a primitive has its node, rather than the one asked about or some others.
---@param scene roost.pacemaker.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@param among? roost.pacemaker.Node[]
---@return roost.Clause[]
function placement.placed(scene, resource, asked, among)
  local plan, here = scene.plan, resource.node --[[@as roost.pacemaker.Node]]
  local leader = leader_of(resource)
  if leader.choice and leader.choice.cause == "assigned" then
    return stated(plan, leader)
  end
  local winner, clauses = journal.cell(plan, leader, here), { failures.forgiven(scene, resource) }
  if not asked or asked == here then
    local others = list.filter(among or placement.candidates(plan, resource), function(node)
      return node ~= here
    end)
    list.append(clauses, best(scene, leader, winner, others))
    if not clauses[1] then
      clauses[1] = { text = here.replica and "no other node is its own" or "no other node is open to it" }
    end
    return clauses
  end
  local loser = journal.cell(plan, leader, asked)
  if not weigh.is_open(plan, loser) then
    return placement.barred(scene, leader, asked)
  elseif loser.score > winner.score then
    return nodes.clauses(scene.result, { asked })
  end
  list.append(clauses, beaten(scene, leader, winner, loser))
  list.append(clauses, misses.clauses(scene, leader, here, asked, math.max(winner.score - loser.score, 1)))
  return clauses
end

return placement
