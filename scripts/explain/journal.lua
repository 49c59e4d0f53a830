--- Reads a score out of the journal: as the changes that made it, or as terms, which are the causes at their roots.
local INFINITY = require("roost.core").INFINITY
local causes = require("roost.explain.causes")
local list = require("roost.list")
local parts = require("roost.explain.parts")

local journal = {}

--- One score, and its past.
---@class roost.Cell
---@field resource roost.Resource
---@field node roost.Node
---@field changes roost.Change[]
---@field score? roost.Score  nothing if the node is not in the row

--- The score that a change was taken from.
---@class roost.Source
---@field resource roost.Resource
---@field node roost.Node
---@field mark? integer  of its row
---@field cell? roost.Cell  in place of the mark, for a score that is in no row
---@field through? any[]  the links that tie the two resources together, from the source on
---@field closes? boolean  the change is a ban, for which any negative term of the source is to blame

--- One cause's share of a score.
---@class roost.Term
---@field key string  the same wherever it is the same cause
---@field cause table
---@field amount roost.Score
---@field own roost.Score  what it was in its owner's row
---@field owner roost.Resource
---@field node roost.Node
---@field through? any[]  the links of all the sources by which it came, from its owner on
---@field is_hollow? boolean  a ban that only repeats others, and is told only if there are none

local DEEPEST = 4
local ABSENT = { kind = "absent" }

--- The cause of a node's being outside `plan.usable`.
journal.UNUSABLE = { kind = "unusable" }

--- By default, the row as it was when the resource's node was chosen.
---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param mark? integer
---@return roost.Cell
function journal.cell(plan, resource, node, mark)
  local choice = resource.placed and resource.choice
  mark = mark or choice and choice.mark or resource.row:mark()
  local is_routine, changes, score = parts.causes(plan).is_routine, {}, nil
  for _, change in ipairs(plan.space:causes(mark, node)) do
    local is_blank = not change.cause and not score and change.score == 0 -- it only puts the node into the row
    change.cause = causes.as_table(change.cause)
    if not (is_blank or is_routine(change, score)) then
      changes[#changes + 1] = change
    end
    score = change.score
  end
  return { resource = resource, node = node, changes = changes, score = score }
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param nodes roost.Node[]
---@return roost.Cell[]
function journal.cells(plan, resource, nodes)
  return list.map(nodes, function(node)
    return journal.cell(plan, resource, node)
  end)
end

--- Whether an INFINITY kept a change from giving the plain sum.
---@param change roost.Change
---@param before roost.Score
---@return boolean
function journal.is_saturated(change, before)
  return (not change.replaces or change.amount == -INFINITY) and change.score ~= before + change.amount
end

--- Where a change was taken from, if it was.
---@param plan roost.Plan
---@param change roost.Change
---@param node roost.Node
---@return roost.Source?
function journal.source(plan, change, node)
  local source = parts.causes(plan).source(change, node)
  if not source and change.source and type(change.cause.resource) == "table" then
    return { resource = change.cause.resource, node = change.from or node, mark = change.source }
  end
  return source
end

---@param plan roost.Plan
---@param source roost.Source
---@return roost.Cell
function journal.source_cell(plan, source)
  return source.cell or journal.cell(plan, source.resource, source.node, source.mark)
end

---@param plan roost.Plan
---@param cell roost.Cell
---@param cause table
---@param amount roost.Score
---@return roost.Term
local function new_term(plan, cell, cause, amount)
  local term = { cause = cause, amount = amount, own = amount, owner = cell.resource, node = cell.node }
  parts.causes(plan).refine(term)
  term.key = term.key or causes.citation(plan, term.cause)
  return term
end

--- Those of a cell's terms that make its score: an infinite one leaves the rest no part.
---@param terms roost.Term[]
---@param score roost.Score
---@return roost.Term[]
function journal.effective(terms, score)
  if math.abs(score) ~= INFINITY then
    return terms
  end
  local infinite = list.filter(terms, function(term)
    return term.amount == score
  end)
  return infinite[1] and infinite or terms
end

--- Shares out the amount that a change brought in among the terms of its source.
---@param plan roost.Plan
---@param change roost.Change
---@param amount roost.Score
---@param source roost.Source
---@param depth integer
---@return roost.Term[]
local function inherited(plan, change, amount, source, depth)
  local cell = journal.source_cell(plan, source)
  if change.from and not plan.usable:has(cell.node) then
    return { new_term(plan, cell, journal.UNUSABLE, amount) }
  end
  local score = cell.score or -INFINITY
  local terms = journal.effective(journal.terms(plan, cell, depth + 1), score)
  for i, term in ipairs(terms) do
    if source.closes then
      term.amount = term.amount < 0 and amount or 0
    elseif math.abs(term.amount) == INFINITY then
      local takes_all = i == 1 or math.abs(amount) == INFINITY
      term.amount = takes_all and amount or 0
    elseif score ~= 0 then
      term.amount = math.floor(term.amount * amount / score + 0.5)
    end
    if source.through then
      term.through = list.join(term.through or list.NONE, source.through)
    end
  end
  return terms
end

--- A cell's terms, in the order in which they came.
---@param plan roost.Plan
---@param cell roost.Cell
---@param depth? integer
---@return roost.Term[]
function journal.terms(plan, cell, depth)
  if not cell.score then
    return { new_term(plan, cell, ABSENT, -INFINITY) }
  end
  depth = depth or 0
  local terms, before = {}, 0
  for _, change in ipairs(cell.changes) do
    local amount = change.amount
    if change.replaces and change.from then -- a blend that was held at a limit: only the difference is its doing
      amount = change.score - before
    elseif change.replaces and amount > -INFINITY then
      terms = {}
    end
    local source = depth < DEEPEST and journal.source(plan, change, cell.node)
    local roots = source and inherited(plan, change, amount, source, depth) or list.NONE
    if roots[1] then
      list.append(terms, roots)
    else
      terms[#terms + 1] = new_term(plan, cell, change.cause, amount)
    end
    before = change.score
  end
  return terms
end

return journal
