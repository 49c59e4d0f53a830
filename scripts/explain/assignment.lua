--- Why a primitive was given its node, or none, as far as the journal tells.
local causes = require("roost.explain.causes")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local parts = require("roost.explain.parts")
local phrases = require("roost.explain.phrases")
local ties = require("roost.explain.ties")
local weigh = require("roost.explain.weigh")
local words = require("roost.words")

local assignment = {}

--- The nodes for which the profile has the same words share a clause.
---@param scene roost.Scene
---@param cells roost.Cell[]  on nodes that are not usable
---@return roost.Clause[]
local function unusable(scene, cells)
  local mentions, alike = {}, {}
  for _, cell in ipairs(cells) do
    local term = { cause = journal.UNUSABLE, owner = cell.resource, node = cell.node }
    local mention = { term = term, nodes = { cell.node }, owners = { cell.resource } }
    local clause = parts.causes(scene.plan).clause(scene, mention, "it", "")
    local key = clause and clause.text or ""
    if alike[key] then
      table.insert(alike[key].nodes, cell.node)
    else
      alike[key] = mention
      table.insert(mentions, mention)
    end
  end
  return phrases.clauses(scene, mentions)
end

--- What speaks against some nodes: each cause once, and last the nodes that are not usable.
---@param scene roost.Scene
---@param cells roost.Cell[]
---@return roost.Clause[]
local function against(scene, cells)
  local up, down = {}, {}
  for _, cell in ipairs(cells) do
    local side = scene.plan.usable:has(cell.node) and up or down
    table.insert(side, cell)
  end
  return list.join(phrases.clauses(scene, weigh.mentions(scene.plan, up)), unusable(scene, down))
end

--- The cause that the profile gave for its choice, as a list of one clause or none.
---@param plan roost.Plan
---@param primitive roost.Resource
---@return roost.Clause[]
local function stated(plan, primitive)
  local cause = primitive.choice and primitive.choice.cause
  if not cause then
    return {}
  end
  return { { text = causes.citation(plan, causes.as_table(cause)) } }
end

--- Why the chosen node was taken over one that is open too.
---@param scene roost.Scene
---@param winner roost.Cell
---@param loser roost.Cell
---@return roost.Clause[]
local function beaten(scene, winner, loser)
  local primitive = winner.resource
  if loser.score > winner.score then
    return { { text = "the profile did not go by the scores, in which " .. weigh.margin(loser, winner).text } }
  end
  local clauses = list.join({ weigh.margin(winner, loser) }, list.join(weigh.contest(scene, winner, loser)))
  local rule = winner.score == loser.score and ties.rule(primitive, loser.node)
  if rule then
    clauses[#clauses + 1] = { text = ties.text(scene.plan, primitive, loser.node, rule) }
  end
  return clauses
end

---@param scene roost.Scene
---@param winner roost.Cell
---@param others roost.Cell[]
---@return roost.Clause[]
local function best(scene, winner, others)
  local plan, active = scene.plan, winner.resource.active or list.NONE
  local open, closed = weigh.rivals(plan, winner, others, active[1])
  local higher = list.first(others, function(cell)
    return weigh.is_open(plan, cell) and cell.score > winner.score
  end)
  if higher then
    return beaten(scene, winner, higher)
  end
  local clauses = against(scene, closed)
  for i, rival in ipairs(open) do
    if i == 1 then
      list.append(clauses, beaten(scene, winner, rival))
    else
      list.append(clauses, (weigh.contest(scene, winner, rival)))
    end
  end
  return clauses
end

---@param scene roost.Scene
---@param primitive roost.Resource
---@param asked? roost.Node
---@return roost.Clause[]
local function placed(scene, primitive, asked)
  local plan, here = scene.plan, primitive.node --[[@as roost.Node]]
  local winner = journal.cell(plan, primitive, here)
  if not winner.score then
    return {} -- the profile does not go by rows
  elseif asked and asked ~= here then
    local loser = journal.cell(plan, primitive, asked)
    if weigh.is_open(plan, loser) then
      return beaten(scene, winner, loser)
    end
    return against(scene, { loser })
  end
  local others = list.filter(plan.nodes, function(node)
    return node ~= here
  end)
  if not others[1] then
    return { { text = "there is no other node" } }
  end
  return best(scene, winner, journal.cells(plan, primitive, others))
end

---@param scene roost.Scene
---@param primitive roost.Resource
---@param asked? roost.Node
---@return roost.Clause[]
local function waiting(scene, primitive, asked)
  local plan = scene.plan
  local cells = journal.cells(plan, primitive, asked and { asked } or plan.nodes)
  if not cells[1] then
    return { { text = "there is no node" } }
  end
  local clauses, free, is_disliked = against(scene, cells), {}, false
  for _, cell in ipairs(cells) do
    if weigh.is_open(plan, cell) and cell.score >= 0 then
      table.insert(free, cell.node)
    elseif weigh.is_open(plan, cell) then
      is_disliked = true
    end
  end
  if stated(plan, primitive)[1] then
    return clauses
  elseif free[1] then
    clauses[#clauses + 1] = { text = "the profile gave it no node, though no score keeps it off " .. words.names(free) }
  elseif is_disliked then
    clauses[#clauses + 1] = { text = "the profile took no node with a score below 0" }
  end
  return clauses
end

---@param scene roost.Scene
---@param primitive roost.Resource
---@param asked? roost.Node
---@return roost.Clause[]
function assignment.clauses(scene, primitive, asked)
  local clauses = stated(scene.plan, primitive)
  if clauses[1] and primitive.node and (primitive.unmanaged or not scene.plan.usable:has(primitive.node)) then
    return clauses -- it is held there, whatever the scores
  elseif primitive.node then
    list.append(clauses, placed(scene, primitive, asked))
  else
    list.append(clauses, waiting(scene, primitive, asked))
  end
  if not clauses[1] then
    clauses[1] = { text = "the profile has recorded no reason" }
  end
  return clauses
end

return assignment
