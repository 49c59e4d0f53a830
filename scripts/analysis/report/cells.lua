--- The scores of the heat map, with their causes. Most cells are like many others, so each is kept once.
local explain = require("roost.explain")
local list = require("roost.list")

--- For each primitive, its row at the moment when `roost scores` prints it.
---@alias roost.PrintedRows table<roost.Resource, { mark: integer, scores: table<string, roost.Score> }>

---@class roost.ReportCells
---@field cells table[]  each a score (false if the node is not in the row), then the positions of its changes
---@field changes table[]
---@field private plan roost.Plan
---@field private printed roost.PrintedRows
---@field private row_at table<roost.Resource, integer>
---@field private node_at table<roost.Node, integer>
---@field private known table<string, integer>
local Cells = {}
Cells.__index = Cells

--- A primary gets a change from each of its dependents, and there may be thousands.
local MOST_CHANGES = 30

--- An observer for the plan, and the table that it fills. A row may still change after it has been printed.
---@return roost.Observer
---@return roost.PrintedRows
function Cells.observer()
  local printed = setmetatable({}, { __mode = "k" })
  local function scores(plan, stage, resource)
    if plan.journal and stage == "primitive" then
      printed[resource] = { mark = resource.row:mark(), scores = plan:scores_of(resource) }
    end
  end
  return { scores = scores }, printed
end

---@param plan roost.Plan
---@param printed roost.PrintedRows
---@param row_at table<roost.Resource, integer>
---@param node_at table<roost.Node, integer>
---@return roost.ReportCells
function Cells.new(plan, printed, row_at, node_at)
  local fields =
    { plan = plan, printed = printed, row_at = row_at, node_at = node_at, cells = {}, changes = {}, known = {} }
  return setmetatable(fields, Cells)
end

--- The position of a value in a list, to which it is added if its key is new.
---@private
---@param values table[]
---@param key string
---@param value table
---@return integer
function Cells:keep(values, key, value)
  if not self.known[key] then
    self.known[key] = #values
    table.insert(values, value)
  end
  return self.known[key]
end

---@private
---@param cause roost.Entered|table
---@param node roost.Node
---@return integer
function Cells:change(cause, node)
  local change = { text = cause.text, amount = cause.amount, replaces = cause.replaces or nil, total = cause.score }
  change.later = cause.later
  local from = cause.from
  if from then
    change.row = self.row_at[from.resource]
    if from.node ~= node then
      change.node = self.node_at[from.node]
    end
  end
  local key = ("%s %s %s %s %s %s:"):format(
    change.amount,
    change.replaces,
    change.total,
    change.later,
    change.row,
    change.node
  )
  return self:keep(self.changes, key .. change.text, change)
end

--- Leaves out the changes that changed nothing, and if that is not enough the middle of the list.
---@param causes roost.Entered[]
---@return table[]
local function abridged(causes)
  local kept = {}
  for i, cause in ipairs(causes) do
    if i == 1 or cause.score ~= causes[i - 1].score then
      table.insert(kept, cause)
    end
  end
  if #kept <= MOST_CHANGES then
    kept[#kept + 1] = { text = ("%d more that changed nothing"):format(#causes - #kept), score = kept[#kept].score }
    return kept
  end
  local half = MOST_CHANGES // 2
  local short = table.move(kept, 1, half, 1, {})
  short[half + 1] = { text = ("%d more"):format(#causes - 2 * half), score = kept[#kept - half].score }
  return table.move(kept, #kept - half + 1, #kept, half + 2, short)
end

--- What changed a score after it was printed, but before a node was chosen, such as a lack of capacity.
---@param plan roost.Plan
---@param resource roost.Resource
---@param node roost.Node
---@param mark integer  of the printed row
---@param count integer  of the causes until then
---@return table[]
local function later_causes(plan, resource, node, mark, count)
  local choice = resource.placed and resource.choice
  if not choice or choice.mark == mark then
    return list.NONE
  end
  local causes = explain.causes(plan, resource, node, choice.mark)
  local later = table.move(causes, count + 1, #causes, 1, {})
  for _, cause in ipairs(later) do
    cause.later = true
  end
  return later
end

---@private
---@param resource roost.Resource
---@param node roost.Node
---@return integer
function Cells:cell(resource, node)
  local printed = self.printed[resource]
  local causes = explain.causes(self.plan, resource, node, printed and printed.mark)
  local score, later = resource.row:get(node), list.NONE
  if printed then
    score = printed.scores[node.name]
    later = later_causes(self.plan, resource, node, printed.mark, #causes)
  end
  if #causes > MOST_CHANGES then
    causes = abridged(causes)
  end
  local cell = {}
  for i, cause in ipairs(list.join(causes, later)) do
    cell[i] = self:change(cause, node)
  end
  local key = ("%s %s"):format(score, table.concat(cell, ","))
  table.insert(cell, 1, score or false)
  return self:keep(self.cells, key, cell)
end

--- One cell for each node. Among several instances, a node shows the one that was given it. Any other node shows the
--- last instance that was given none, or else the last of all. One that the configuration does not ask for
--- has no scores of its own.
---@param fates roost.Fate[]
---@return integer[] cells
---@return integer[]? shown  for each cell, the position of its instance
function Cells:row(fates)
  local given = {}
  local last, spare = #fates, nil
  for i, fate in ipairs(fates) do
    if fate.resource.node then
      given[fate.resource.node] = i
    elseif not fate.surplus then
      spare = i
    end
    if not fate.surplus then
      last = i
    end
  end
  local cells, shown = {}, {}
  for i, node in ipairs(self.plan.nodes) do
    local position = given[node] or spare or last
    cells[i] = self:cell(fates[position].resource, node)
    shown[i] = position - 1
  end
  return cells, fates[2] and shown
end

return Cells
