--- What the report's page shows of a plan, as plain data. Positions count from 0, as they do in the page's scripts.
local Cells = require("roost.analysis.report.cells")
local core = require("roost.core")
local explain = require("roost.explain")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local services = require("roost.analysis.services")

local report = {}

---@generic T
---@param items T[]
---@return table<T, integer>
local function positions_of(items)
  local positions = {}
  for i, item in ipairs(items) do
    positions[item] = i - 1
  end
  return positions
end

--- A row is a primitive, or all the instances of one in an anonymous clone, which are alike.
---@param result roost.Result
---@return roost.Fate[][] rows
---@return table<roost.Resource, integer> positions  a collective has that of its first primitive
local function rows_of(result)
  local rows, positions, by_key = {}, {}, {}
  for _, fate in ipairs(result.resources) do
    local key = fate.anonymous and fate.resource.name or fate
    if not by_key[key] then
      by_key[key] = #rows
      table.insert(rows, {})
    end
    table.insert(rows[by_key[key] + 1], fate)
    local resource = fate.resource ---@type roost.Resource?
    while resource and not positions[resource] do
      positions[resource] = by_key[key]
      resource = resource.parent
    end
  end
  return rows, positions
end

---@param fate roost.Fate
---@param node_at table<roost.Node, integer>
---@return table
local function copy_of(fate, node_at)
  local copy = { id = fate.resource.id, node = node_at[fate.node], role = fate.role, change = fate.change }
  local before = fate.before[1]
  if before and before.node ~= fate.node then
    copy.from = node_at[before.node]
  end
  return copy
end

---@param plan roost.Plan
---@param resource roost.Resource
---@return roost.ResourceDetails
local function details_of(plan, resource)
  local reporter = plan.profile:find("report") ---@type roost.Reporter?
  return reporter and reporter.details(resource) or {}
end

---@param result roost.Result
---@param fates roost.Fate[]
---@param node_at table<roost.Node, integer>
---@return table
local function row_of(result, fates, node_at)
  local first = fates[1]
  local details = details_of(result.plan, first.resource)
  return {
    name = services.label(first),
    agent = details.agent,
    line = details.line,
    disabled = details.disabled,
    copies = list.map(fates, function(fate)
      return copy_of(fate, node_at)
    end),
    answer = explain.answer(result, first.anonymous and services.clone_of(first.resource) or first.resource),
  }
end

--- The constraints as links between top-level resources, each from the one that is needed to the one that needs it.
---@param constraints roost.ShownConstraint[]
---@param top_at table<roost.Resource, integer>
---@return table[]
local function links_of(constraints, top_at)
  return list.map(constraints, function(constraint)
    return {
      id = constraint.id,
      kind = constraint.kind,
      weak = not constraint.mandatory or nil,
      text = constraint.text,
      from = top_at[outermost(constraint.needed)],
      to = top_at[outermost(constraint.dependent)],
    }
  end)
end

---@param result roost.Result  of a plan with the journal on
---@return table
function report.of(result)
  local plan = result.plan
  local node_at, top_at = positions_of(plan.nodes), positions_of(plan.resources)
  local fates_by_row, row_at = rows_of(result)
  local scores = Cells.new(plan, row_at, node_at)

  local function node_entry(node)
    return { name = node.name, state = result.nodes[node].state, kind = result.nodes[node].kind }
  end

  local function top_entry(top)
    return { name = top.id, kind = details_of(plan, top).promotable and "promotable clone" or top.kind }
  end

  local function row_entry(fates)
    local row = row_of(result, fates, node_at)
    row.top = top_at[outermost(fates[1].resource)]
    row.cells, row.shown = scores:row(fates)
    return row
  end

  local document = {
    file = plan.cluster.name:match("[^/]*$"),
    release = plan.profile.name,
    profile = plan.profile.title or ("the profile " .. plan.profile.name),
    version = core.version,
    quorum = result.quorum,
    notes = list.join(plan.cluster.notes, require("roost.result").caveats(result.unverified)),
    unverified = result.unverified and result.unverified[1] and result.unverified,
    nodes = list.map(plan.nodes, node_entry),
    tops = list.map(plan.resources, top_entry),
    rows = list.map(fates_by_row, row_entry),
    cells = scores.cells,
    changes = scores.changes,
    links = {},
  }
  local reporter = plan.profile:find("report") ---@type roost.Reporter?
  if reporter then
    document.cluster = reporter.cluster_name(plan)
    document.links = links_of(reporter.constraints(plan), top_at)
  else
    local note = ('the profile %s has no part "report", so no constraint is shown'):format(plan.profile.name)
    document.notes = list.join(document.notes, { note })
  end
  return document
end

return report
