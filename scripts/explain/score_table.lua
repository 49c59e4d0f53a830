--- Tables of causes by nodes. Read from the top, each column is the making of that node's score.
local instances = require("roost.pacemaker.placement.instances")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local placement = require("roost.pacemaker.explain.placement")
local words = require("roost.explain.words")

local ledger = {}

local DEEPEST = 3

---@class roost.Ledger
---@field resource string
---@field kind "allocation"|"promotion"
---@field nodes string[]
---@field lines roost.LedgerLine[]
---@field scores table<string, roost.Score>  as the dump has them, by node
---@field later roost.LedgerLine[]  what came after the dump

---@class roost.LedgerLine
---@field cause string
---@field id? string
---@field entries table<string, { amount: roost.Score, replaces: boolean, saturated: boolean }>  by node
---@field parts roost.LedgerLine[]  the making of the scores that these were taken from

--- The line for a cause that comes after a position, which is made there if there is none.
---@param lines roost.LedgerLine[]
---@param after integer
---@param cause roost.Cause
---@return integer
local function position_of(lines, after, cause)
  local label = journal.label(cause)
  for position = after + 1, #lines do
    if lines[position].cause == label then
      return position
    end
  end
  table.insert(lines, after + 1, { cause = label, id = journal.id(cause), entries = {}, parts = {} })
  return after + 1
end

--- Enters a cell as a column.
---@param plan roost.pacemaker.Plan
---@param lines roost.LedgerLine[]
---@param column string
---@param cell roost.Cell
---@param depth integer
local function enter(plan, lines, column, cell, depth)
  local position, before = 0, 0
  for _, change in ipairs(cell.changes) do
    position = position_of(lines, position, change.cause)
    local line, source = lines[position], depth < DEEPEST and journal.source(plan, change, cell.node)
    local is_saturated = journal.is_saturated(change, before)
    local replaces = not is_saturated and change.score ~= before + change.amount
    line.entries[column] = { amount = change.amount, replaces = replaces, saturated = is_saturated }
    if source then
      enter(plan, line.parts, column, source, depth + 1)
    end
    before = change.score
  end
end

---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param kind "allocation"|"promotion"
---@param cells roost.Cell[]
---@return roost.Ledger
local function new(plan, resource, kind, cells)
  local made = { resource = resource.id, kind = kind, nodes = {}, lines = {}, scores = {}, later = {} }
  for _, cell in ipairs(cells) do
    local name, last = cell.node.name, cell.changes[#cell.changes]
    if last and last.cause.kind == "capacity" then -- the dump is printed before capacity is looked at
      enter(
        plan,
        made.later,
        name,
        { resource = resource, node = cell.node, changes = { table.remove(cell.changes) } },
        0
      )
      cell.score = cell.changes[1] and cell.changes[#cell.changes].score or 0
    end
    enter(plan, made.lines, name, cell, 0)
    made.nodes[#made.nodes + 1], made.scores[name] = name, cell.score
  end
  return made
end

--- The scores with which a primitive's node was chosen.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Ledger
function ledger.allocation(plan, primitive, asked)
  local among = placement.candidates(plan, primitive)
  return new(
    plan,
    primitive,
    "allocation",
    words.distinct(plan.nodes, function(node)
      local is_shown = node == primitive.node or node == asked or list.find(among, node)
      return is_shown and journal.cell(plan, primitive, node) or nil
    end)
  )
end

--- The promotion scores of a clone. Of several instances on one node, it has the first.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.Ledger
function ledger.promotion(plan, clone)
  local first = instances.hosts(plan, clone, nil, true).first
  return new(
    plan,
    clone,
    "promotion",
    words.distinct(plan.nodes, function(node)
      return first[node] and journal.promotion(plan, first[node], node)
    end)
  )
end

--- The primitives whose scores decide for a resource: not those members that only follow the one before.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
local function deciders(plan, resource)
  return list.filter(
    resource.kind == "bundle" and instances.of(resource) or plan:primitives(resource),
    function(primitive)
      local group = primitive ~= resource
        and primitive.parent
        and primitive.parent.definition.collocated
        and primitive.parent
      local previous = group and group.children[list.find(group.children, primitive) - 1]
      return (primitive == resource or not primitive.orphan) and (not previous or previous.node ~= primitive.node)
    end
  )
end

--- The tables for a resource of any kind. Of a clone's instances, a node in question leaves those there or nowhere.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.Ledger[]
function ledger.all(plan, resource, asked)
  resource = resource.kind == "clone" and resource.parent or resource
  local all = deciders(plan, resource)
  local relevant = list.filter(all, function(primitive)
    return not (asked and primitive.siblings[1]) or primitive.node == asked or not primitive.node
  end)
  local ledgers = words.distinct(relevant[1] and relevant or all, function(primitive)
    return ledger.allocation(plan, primitive, asked)
  end)
  local clone = resource.inner or resource.top
  return list.join(
    { clone.definition.promotable and plan:nodes_of(clone)[1] and ledger.promotion(plan, clone) or nil },
    ledgers
  )
end

return ledger
