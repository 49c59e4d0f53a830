--- A table of causes by nodes. Read from the top, each column is the making of that node's score.
local causes = require("roost.explain.causes")
local journal = require("roost.explain.journal")

local score_table = {}

local DEEPEST = 3

---@class roost.ScoreTable
---@field resource string
---@field kind "allocation"|"promotion"
---@field nodes string[]
---@field lines roost.ScoreLine[]
---@field scores table<string, roost.Score>  by node, as `roost scores` prints them
---@field later roost.ScoreLine[]  what came after those were printed

---@class roost.ScoreLine
---@field cause string
---@field id? string
---@field entries table<string, { amount: roost.Score, replaces: boolean, saturated: boolean }>  by node
---@field parts roost.ScoreLine[]  the making of the scores that these were taken from

--- The position of a cause's line after another position. If there is none, it is made right there.
---@param plan roost.Plan
---@param lines roost.ScoreLine[]
---@param after integer
---@param cause table
---@param label string
---@return integer
local function position_of(plan, lines, after, cause, label)
  for position = after + 1, #lines do
    if lines[position].cause == label then
      return position
    end
  end
  table.insert(lines, after + 1, { cause = label, id = causes.id(plan, cause), entries = {}, parts = {} })
  return after + 1
end

--- Enters a cell as a column.
---@param plan roost.Plan
---@param lines roost.ScoreLine[]
---@param column string
---@param cell roost.Cell
---@param depth integer
local function enter(plan, lines, column, cell, depth)
  local position, before = 0, 0
  local labels = causes.labels(plan, cell.changes)
  for i, change in ipairs(cell.changes) do
    position = position_of(plan, lines, position, change.cause, labels[i])
    local line = lines[position]
    local is_saturated = journal.is_saturated(change, before)
    local replaces = not is_saturated and change.score ~= before + change.amount
    line.entries[column] = { amount = change.amount, replaces = replaces, saturated = is_saturated }
    local source = depth < DEEPEST and journal.source(plan, change, cell.node)
    if source then
      enter(plan, line.parts, column, journal.source_cell(plan, source), depth + 1)
    end
    before = change.score
  end
end

---@param plan roost.Plan
---@param resource roost.Resource
---@param kind "allocation"|"promotion"
---@param cells roost.Cell[]  one for each column
---@return roost.ScoreTable
function score_table.new(plan, resource, kind, cells)
  local made = { resource = resource.id, kind = kind, nodes = {}, lines = {}, scores = {}, later = {} }
  for i, cell in ipairs(cells) do
    made.nodes[i] = cell.node.name
    made.scores[cell.node.name] = cell.score
    enter(plan, made.lines, cell.node.name, cell, 0)
  end
  return made
end

--- Adds changes that came after the score that a column ends in.
---@param plan roost.Plan
---@param made roost.ScoreTable
---@param cell roost.Cell
function score_table.add_later(plan, made, cell)
  enter(plan, made.later, cell.node.name, cell, 0)
end

return score_table
