--- What the report's page shows of a plan, as plain data. Positions count from 0, as they do in the page's scripts.
local Cells = require("roost.analysis.report.cells")
local core = require("roost.core")
local explain = require("roost.explain")
local list = require("roost.list")
local outermost = require("roost.resource").outermost
local place = require("roost.analysis.place")
local services = require("roost.analysis.services")
local still = require("roost.explain.still")
local story = require("roost.explain.story")
local tree = require("roost.tree")

local report = { observer = Cells.observer }

local IS_FRESH_START = { move = true, restart = true, recover = true }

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

--- Whether a copy is known to be there as the transition begins. A node with a connection may go down only in it.
---@param result roost.Result
---@param copy roost.Copy
---@return boolean
local function is_in_reach(result, copy)
  local node = result.nodes[copy.node]
  if copy.unknown or node.state == "fenced" or node.state == "unclean" then
    return false
  end
  return node.up or node.kind ~= nil
end

---@param fate roost.Fate
---@param failures roost.NodeFailures[]
---@return "ignored"|"degraded"|nil
local function ailment_of(fate, failures)
  for _, failure in ipairs(failures) do
    for _, copy in ipairs(fate.before) do
      if failure.state and copy.node == failure.node then
        return failure.state
      end
    end
  end
end

---@param result roost.Result
---@param fate roost.Fate
---@param failures roost.NodeFailures[]  of its row
---@param node_at table<roost.Node, integer>
---@return table
local function instance_of(result, fate, failures, node_at)
  local reporter = result.plan.profile:find("report") ---@type roost.Reporter?
  local has_failed = fate.failed or (reporter and reporter.has_failed(fate.resource))
  local is_active = list.any(fate.before, function(copy)
    return is_in_reach(result, copy)
  end)
  local ailment, under_way = ailment_of(fate, failures), fate.under_way
  local is_starting = under_way and under_way.action == "start"
  local is_left_dead = ailment == "ignored" and not IS_FRESH_START[fate.change]
  local function placed(copy)
    return { node = node_at[copy.node], role = copy.role, unknown = copy.unknown }
  end
  return {
    id = fate.resource.id,
    before = list.map(fate.before, placed),
    after = list.map(fate.after, placed),
    change = fate.change,
    works = services.works(fate) and not is_left_dead,
    works_now = is_active and not (has_failed or is_starting or ailment == "ignored"),
    ailment = ailment,
    under_way = under_way and tree.with(under_way, { node = node_at[under_way.node], text = still.doing(under_way) }),
    has_failed = has_failed or nil,
    unmanaged = fate.unmanaged,
    surplus = fate.surplus,
  }
end

---@param plan roost.Plan
---@param resource roost.Resource
---@return roost.ResourceDetails
local function details_of(plan, resource)
  local reporter = plan.profile:find("report") ---@type roost.Reporter?
  return reporter and reporter.details(resource) or {}
end

---@param plan roost.Plan
---@param fates roost.Fate[]
---@return roost.NodeFailures[]
local function failures_of(plan, fates)
  local reporter = plan.profile:find("report") ---@type roost.Reporter?
  if not (reporter and reporter.failures) then
    return {}
  end
  local instances = list.map(fates, function(fate)
    return fate.resource
  end)
  return reporter.failures(plan, instances)
end

---@param result roost.Result
---@param fates roost.Fate[]
---@param node_at table<roost.Node, integer>
---@return table
local function row_of(result, fates, node_at)
  local first, failures = fates[1], failures_of(result.plan, fates)
  local details = details_of(result.plan, first.resource)
  local subject = first.anonymous and services.clone_of(first.resource) or first.resource
  return {
    name = services.label(first),
    service = first.service,
    agent = details.agent,
    line = details.line,
    disabled = first.disabled,
    instances = list.map(fates, function(fate)
      return instance_of(result, fate, failures, node_at)
    end),
    failures = list.map(failures, function(failure)
      return tree.with(failure, { node = node_at[failure.node] })
    end),
    subject = subject.id,
    answer = explain.answer(result, subject),
  }
end

--- The table of promotion scores that `explain` has for a clone or a bundle.
---@param result roost.Result
---@param top roost.Resource
---@return roost.ScoreTable?
local function promotion_of(result, top)
  local plan = result.plan
  local has_roles = list.any(plan:primitives(top), function(primitive)
    local fate = result.fates[primitive]
    return fate and (fate.role == "Promoted" or fate.role == "Unpromoted")
  end)
  if has_roles then
    return list.first(story.findings(plan).tables(plan, top), function(score_table)
      return score_table.kind == "promotion" and score_table.nodes[1]
    end)
  end
end

--- Each constraint belongs `to` a top-level resource. A colocation or an ordering comes `from` the one that is needed.
---@param constraints roost.ShownConstraint[]
---@param top_at table<roost.Resource, integer>
---@return table[]
local function constraints_of(constraints, top_at)
  return list.map(constraints, function(constraint)
    return {
      id = constraint.id,
      kind = constraint.kind,
      weak = not constraint.mandatory or nil,
      text = constraint.text,
      from = constraint.needed and top_at[outermost(constraint.needed)],
      to = top_at[outermost(constraint.dependent)],
    }
  end)
end

---@param result roost.Result  of a plan with the journal on
---@param printed? roost.PrintedRows  from `report.observer`. By default, the scores are the rows as they were left
---@return table
function report.of(result, printed)
  local plan = result.plan
  local node_at, top_at = positions_of(plan.nodes), positions_of(plan.resources)
  local fates_by_row, row_at = rows_of(result)
  local scores = Cells.new(plan, printed or {}, row_at, node_at)
  local reporter = plan.profile:find("report") ---@type roost.Reporter?

  local function node_entry(node)
    local fate = result.nodes[node]
    return {
      name = node.name,
      state = fate.state,
      kind = fate.kind,
      usable = plan.usable:has(node),
      bad_health = reporter and reporter.bad_health and reporter.bad_health(node),
    }
  end

  local function top_entry(top)
    local kind = details_of(plan, top).promotable and "promotable clone" or top.kind
    return { name = top.id, kind = kind, promotion = promotion_of(result, top) }
  end

  local function row_entry(fates)
    local row = row_of(result, fates, node_at)
    row.top = top_at[outermost(fates[1].resource)]
    row.cells, row.shown = scores:row(fates)
    return row
  end

  local summary = place.summary(result)
  local document = {
    file = plan.cluster.name,
    about = {},
    release = plan.profile.name,
    profile = plan.profile.title or ("the profile " .. plan.profile.name),
    version = core.version,
    quorum = result.quorum,
    quorum_loss = summary.quorum_loss,
    cut_off = summary.cut_off,
    doubles = summary.doubles,
    under_way = summary.under_way,
    fenced = summary.fenced,
    stalls = summary.stalls,
    held_back = summary.held_back,
    notes = {},
    unverified = result.unverified and result.unverified[1] and result.unverified,
    nodes = list.map(plan.nodes, node_entry),
    tops = list.map(plan.resources, top_entry),
    rows = list.map(fates_by_row, row_entry),
    cells = scores.cells,
    changes = scores.changes,
    constraints = {},
  }
  if reporter then
    document.about = reporter.about(plan)
    document.constraints = constraints_of(reporter.constraints(plan), top_at)
  else
    document.notes[1] = ('the profile %s has no part "report", so no constraint is shown'):format(plan.profile.name)
  end
  return document
end

return report
