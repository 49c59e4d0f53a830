--- Why a primitive was given its node, or none, as far as the journal tells.
local causes = require("roost.explain.causes")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local phrases = require("roost.explain.phrases")
local ties = require("roost.explain.ties")
local weigh = require("roost.explain.weigh")
local words = require("roost.explain.words")

local assignment = {}

--- What speaks against some nodes: each cause once, and last the nodes that are not usable.
---@param scene roost.Scene
---@param cells roost.Cell[]
---@return roost.Clause[]
local function against(scene, cells)
  local plan, usable, unusable = scene.plan, {}, {}
  for _, cell in ipairs(cells) do
    if plan.usable:has(cell.node) then
      table.insert(usable, cell)
    else
      table.insert(unusable, cell.node)
    end
  end
  local mentions = weigh.mentions(plan, usable)
  if unusable[1] then
    local owner = cells[1].resource
    local term = { cause = journal.UNUSABLE, owner = owner, node = unusable[1] }
    table.insert(mentions, { term = term, nodes = unusable, owners = { owner } })
  end
  return list.map(mentions, function(mention)
    return phrases.clause(scene, mention)
  end)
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
  local clauses, free = against(scene, cells), {}
  for _, cell in ipairs(cells) do
    if weigh.is_open(plan, cell) and cell.score >= 0 then
      table.insert(free, cell.node)
    end
  end
  if free[1] then
    clauses[#clauses + 1] = { text = "the profile gave it no node, though no score keeps it off " .. words.names(free) }
  end
  return clauses
end

---@param scene roost.Scene
---@param primitive roost.Resource
---@param asked? roost.Node
---@return roost.Clause[]
function assignment.clauses(scene, primitive, asked)
  local clauses = stated(scene.plan, primitive)
  if primitive.node then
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
