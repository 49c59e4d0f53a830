--- Which score tables a resource has, and which nodes they show.
local claims = require("roost.pacemaker.explain.claims")
local instances = require("roost.pacemaker.placement.instances")
local journal = require("roost.explain.journal")
local list = require("roost.list")
local placement = require("roost.pacemaker.explain.placement")
local score_table = require("roost.explain.score_table")

local tables = {}

--- Takes a ban for lack of capacity out of a cell, and gives it as a cell of its own.
---@param cell roost.Cell
---@return roost.Cell?
local function take_capacity(cell)
  local changes = cell.changes
  if changes[1] and changes[#changes].cause.kind == "capacity" then
    local ban = table.remove(changes)
    cell.score = changes[1] and changes[#changes].score or 0
    return { resource = cell.resource, node = cell.node, changes = { ban } }
  end
end

--- The scores with which a primitive's node was chosen.
---@param plan roost.pacemaker.Plan
---@param primitive roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.ScoreTable
function tables.allocation(plan, primitive, asked)
  local candidates = placement.candidates(plan, primitive)
  local shown = list.filter(plan.nodes, function(node)
    return node == primitive.node or node == asked or list.find(candidates, node)
  end)
  local cells = journal.cells(plan, primitive, shown)
  local later = list.map(cells, take_capacity) -- Pacemaker prints the scores before it looks at capacity
  local made = score_table.new(plan, primitive, "allocation", cells)
  for _, cell in ipairs(later) do
    score_table.add_later(plan, made, cell)
  end
  return made
end

--- The promotion scores of a clone. Of several instances on one node, it has the first.
---@param plan roost.pacemaker.Plan
---@param clone roost.pacemaker.Resource
---@return roost.ScoreTable
function tables.promotion(plan, clone)
  local first = instances.hosts(plan, clone, nil, true).first
  local cells = list.map(plan.nodes, function(node)
    return first[node] and claims.summed(plan, first[node], node)
  end)
  return score_table.new(plan, clone, "promotion", cells)
end

---@param member roost.pacemaker.Resource
---@return boolean
local function only_follows(member)
  local group = member.parent
  if not (group and group.definition.collocated) then
    return false
  end
  local previous = group.children[list.find(group.children, member) - 1]
  return previous ~= nil and previous.node == member.node
end

--- The primitives whose scores decide for a resource.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@return roost.pacemaker.Resource[]
local function deciders(plan, resource)
  local primitives = resource.kind == "bundle" and instances.of(resource) or plan:primitives(resource)
  return list.filter(primitives, function(primitive)
    return primitive == resource or not (primitive.orphan or only_follows(primitive))
  end)
end

--- The tables for a resource of any kind. With a node in question, a clone has those of its instances that are there
--- or nowhere.
---@param plan roost.pacemaker.Plan
---@param resource roost.pacemaker.Resource
---@param asked? roost.pacemaker.Node
---@return roost.ScoreTable[]
function tables.all(plan, resource, asked)
  if resource.kind == "clone" then
    resource = resource.parent or resource
  end
  local all = deciders(plan, resource)
  local relevant = list.filter(all, function(primitive)
    return not (asked and primitive.siblings[1]) or primitive.node == asked or not primitive.node
  end)
  local made = list.map(relevant[1] and relevant or all, function(primitive)
    return tables.allocation(plan, primitive, asked)
  end)
  local clone = resource.inner or resource.top
  if clone.definition.promotable and plan:nodes_of(clone)[1] then
    table.insert(made, 1, tables.promotion(plan, clone))
  end
  return made
end

return tables
