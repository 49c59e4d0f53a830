--- Why placement gave a primitive its node, or none.
local INFINITY = require("roost.core").INFINITY
local capacity = require("roost.pacemaker.explain.capacity")
local cite = require("roost.pacemaker.explain.cite")
local failures = require("roost.pacemaker.explain.failures")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local misses = require("roost.pacemaker.explain.misses")
local nodes = require("roost.pacemaker.explain.nodes")
local phrases = require("roost.pacemaker.explain.phrases")
local resources = require("roost.pacemaker.resources")
local weigh = require("roost.explain.weigh")
local words = require("roost.explain.words")

local placement = {}

local MOST_RIVALS = 4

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

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param among roost.pacemaker.Node[]
---@return roost.Cell[]
local function cells_of(plan, resource, among)
  return words.distinct(among, function(node)
    return journal.cell(plan, resource, node)
  end)
end

local EVERYWHERE =
  { stopped = true, ticket = true, orphan = true, surplus = true, ["fatal-error"] = true, ["on-fail-stop"] = true }

---@param mention roost.Mention
---@return boolean
local function is_own(mention)
  return not (mention.term.colocation or journal.colocation(mention.term.cause))
end

---@param mention roost.Mention
---@return boolean
local function holds_everywhere(mention)
  return EVERYWHERE[mention.term.cause.kind] and is_own(mention) and not weigh.is_hollow(mention.term)
end

--- What closes some nodes. A cause that closes them all is the whole story, unless a single node was asked about.
---@param scene roost.Scene
---@param cells roost.Cell[]
---@param asked? boolean
---@return roost.Clause[]
local function closed(scene, cells, asked)
  local plan, unusable, usable = scene.plan, {}, {}
  for _, cell in ipairs(cells) do
    local is_usable = plan.usable:has(cell.node) and (weigh.bars(plan, cell)[1] or cell.score >= 0)
    table.insert(is_usable and usable or unusable, is_usable and cell or cell.node)
  end
  local all = weigh.mentions(plan, cells)
  local is_absolute = list.filter(all, holds_everywhere)[1]
  local sweeping = list.filter(all, function(mention)
    local cause = mention.term.cause
    -- A rule may hold on a node that is down only because the node has lost its attributes.
    local covers = cells[2] and #mention.nodes == #cells and not (unusable[1] and cause.rule)
    local is_implied = journal.colocation(cause) and not journal.id(cause)
    return holds_everywhere(mention) or covers and not (is_absolute and is_implied)
  end)
  if asked and (is_absolute or unusable[1]) then -- that a primary or a dependent is not there either is no news
    return list.join(weigh.clauses(scene, list.filter(all, is_own)), nodes.clauses(scene.result, unusable))
  elseif sweeping[1] then
    return weigh.clauses(scene, sweeping)
  end
  return list.join(weigh.clauses(scene, weigh.mentions(plan, usable)), nodes.clauses(scene.result, unusable))
end

--- What keeps a primitive off one node, if anything does.
---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param node roost.pacemaker.Node
---@return roost.Clause[]
function placement.barred(scene, resource, node)
  local cell = journal.cell(scene.plan, resource, node)
  if node.replica and node.replica.instance ~= resource then
    return { { text = ("%s belongs to a bundle, and runs only its own instance"):format(node.name) } }
  end
  local missed = not cell.score and misses.clauses(scene, resource, nil, node, 0)
  return list.join(closed(scene, { cell }, true), missed or list.NONE)
end

--- Why a primitive has no node.
---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@param among? roost.pacemaker.Node[]
---@return roost.Clause[]
function placement.stopped(scene, resource, asked, among)
  local plan = scene.plan
  if resource.placement.decision == "stop-all-resources" then
    local text = ("everything is to be stopped (%s)"):format(cite.option(plan, "stop-all-resources"))
    return { { text = text, remedies = { { "option", "stop-all-resources" } } } }
  elseif resource.node or resource.placement.decision == "no-partner" then
    return { phrases.plain(scene, { kind = "stopped", resource = resource }, resource) }
  end
  local clauses = asked and placement.barred(scene, resource, asked) or list.NONE
  among = among or placement.candidates(plan, resource)
  local home = clauses[1] and resources.current_node(resource)
  if home and home ~= asked and not plan.usable:has(home) then
    clauses = list.join(clauses, nodes.clauses(scene.result, { home }))
  end
  clauses = clauses[1] and clauses or closed(scene, cells_of(plan, resource, among))
  if not asked and among[1] and resource.row:nodes(0):count() == 0 and not plan.config.options.symmetric then
    clauses = list.join(clauses, misses.clauses(scene, resource, nil, among[1], 0))
  end
  return clauses[1] and clauses or { { text = among[1] and "no node was open at its turn" or "there is no node" } }
end

--- Why the chosen node beat one that is open too.
---@param scene roost.Scene
---@param winner roost.Cell
---@param loser roost.Cell
---@return roost.Clause[]
local function beaten(scene, winner, loser)
  local plan, resource = scene.plan, winner.resource
  local deciding, outweighed = weigh.contest(scene, winner, loser)
  local clauses = list.join({ weigh.margin(winner, loser) }, list.join(deciding, outweighed))
  if winner.score == loser.score then
    clauses[#clauses + 1] = { text = capacity.tie(plan, resource, loser.node) }
  end
  if loser.node == resources.current_node(resource) and resource.definition.stickiness == 0 then
    local ids = cite.setting(plan, resource, "resource-stickiness", 0)
    clauses[#clauses + 1] = { text = ("nothing holds it on %s (%s)"):format(loser.node.name, ids) }
  end
  return clauses
end

---@param plan roost.pacemaker.Plan
---@param cell roost.Cell
---@return boolean
local function is_open(plan, cell)
  return (cell.score or -INFINITY) > -INFINITY and plan.usable:has(cell.node)
end

--- Why a primitive has its node, of all the others. A ban counts only where the node would otherwise have had a chance.
---@param scene roost.Scene
---@param winner roost.Cell
---@param among roost.pacemaker.Node[]
---@return roost.Clause[]
local function best(scene, winner, among)
  local plan, resource = scene.plan, winner.resource
  local home, cells = resources.current_node(resource), cells_of(plan, resource, among)
  local open = list.filter(cells, function(cell)
    return is_open(plan, cell) and cell.score <= winner.score
  end)
  list.sort(open, function(a, b)
    return a.node == home and -1 or b.node == home and 1 or b.score - a.score
  end)
  local shut = list.filter(cells, function(cell)
    return not is_open(plan, cell) and (not open[1] or cell.node == home or weigh.unbarred(plan, cell) >= winner.score)
  end)
  local clauses = closed(scene, shut)
  for i = 1, math.min(#open, MOST_RIVALS) do
    local is_told = i > 1 and (not open[i].changes[1] or open[i].score == winner.score)
    clauses = list.join(
      clauses,
      i == 1 and beaten(scene, winner, open[i]) or not is_told and weigh.contest(scene, winner, open[i]) or list.NONE
    )
  end
  return clauses
end

--- Why a primitive has its node, rather than the one asked about or some others. A group's first member chose for all.
---@param scene roost.Scene
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@param among? roost.pacemaker.Node[]
---@return roost.Clause[]
function placement.placed(scene, resource, asked, among)
  local plan, here = scene.plan, resource.node --[[@as roost.pacemaker.Node]]
  local group = resource.parent and resource.parent.definition.collocated and resource.parent
  local leader = group and group.children[1].node == here and group.children[1].placement.managed and group.children[1]
    or resource
  local winner, forgiven = journal.cell(plan, leader, here), { failures.forgiven(scene, resource) }
  if not asked or asked == here then
    local others = list.filter(among or placement.candidates(plan, resource), function(node)
      return node ~= here
    end)
    local clauses = list.join(forgiven, best(scene, winner, others))
    return clauses[1] and clauses
      or { { text = ("no other node %s"):format(here.replica and "is its own" or "is open to it") } }
  end
  local loser = journal.cell(plan, leader, asked)
  if not is_open(plan, loser) then
    return placement.barred(scene, leader, asked)
  elseif loser.score > winner.score then
    return nodes.clauses(scene.result, { asked })
  end
  local missed = misses.clauses(scene, leader, here, asked, math.max(winner.score - loser.score, 1))
  return list.join(forgiven, list.join(beaten(scene, winner, loser), missed))
end

return placement
