--- What the page shows of a plan, as plain data. Positions in its lists count from 0, as the page's scripts do.
local Cells = require("roost.format.report.cells")
local core = require("roost.core")
local explain = require("roost.explain")
local list = require("roost.list")
local ordering = require("roost.pacemaker.constraints.ordering")
local outermost = require("roost.resource").outermost
local roles = require("roost.pacemaker.roles")

local document = {}

---@param result roost.pacemaker.Result
---@param node roost.pacemaker.Node
---@return string
local function state_of(result, node)
  for _, fencing in ipairs(result.fenced) do
    if fencing.node == node then
      return "fenced"
    end
  end
  return node.placement.unclean and "unclean"
    or node.status.pending and "pending"
    or not node.placement.online and "offline"
    or node.placement.shutting_down and "shutting down"
    or node.status.maintenance and "maintenance"
    or node.status.standby and "standby"
    or "online"
end

---@param result roost.pacemaker.Result
---@return table[] nodes
---@return table<roost.pacemaker.Node, integer> positions
local function nodes_of(result)
  local nodes, positions = {}, {}
  for i, node in ipairs(result.plan.nodes) do
    local kind = node.replica and "bundle"
      or node.attributes["#kind"] == "container" and "guest"
      or node.definition.remote and "remote"
    nodes[i], positions[node] = { name = node.name, state = state_of(result, node), kind = kind or nil }, i - 1
  end
  return nodes, positions
end

--- A row is a primitive, or all the copies of one in an anonymous clone, which are alike.
---@param result roost.pacemaker.Result
---@return roost.pacemaker.Fate[][] rows
---@return table<roost.pacemaker.Resource, integer> positions  a collective has that of its first primitive
local function rows_of(result)
  local rows, positions, by_kind = {}, {}, {}
  for _, fate in ipairs(result.resources) do
    local resource = fate.resource ---@type roost.pacemaker.Resource?
    local kind = not fate.resource.unique and fate.resource.definition or fate
    if not by_kind[kind] then
      rows[#rows + 1], by_kind[kind] = {}, #rows
    end
    table.insert(rows[by_kind[kind] + 1], fate)
    while resource and not positions[resource] do
      positions[resource], resource = by_kind[kind], resource.parent
    end
  end
  return rows, positions
end

---@param fate roost.pacemaker.Fate
---@param node_at table<roost.pacemaker.Node, integer>
---@return table
local function copy_of(fate, node_at)
  local before = fate.before[1]
  return {
    id = fate.resource.id,
    node = node_at[fate.node],
    role = fate.role,
    change = fate.change,
    from = before and before.node ~= fate.node and node_at[before.node] or nil,
  }
end

---@param result roost.pacemaker.Result
---@param fates roost.pacemaker.Fate[]
---@param node_at table<roost.pacemaker.Node, integer>
---@return table
local function row_of(result, fates, node_at)
  local resource, copies = fates[1].resource, {}
  for i, fate in ipairs(fates) do
    copies[i] = copy_of(fate, node_at)
  end
  local element = resource.definition.element
  return {
    name = resource.unique and resource.id or resource.name,
    agent = table.concat(
      list.filter({ element.class or "", element.provider or "", element.type or "" }, string.byte),
      ":"
    ),
    line = not resource.orphan and element.line or nil,
    disabled = resource.definition.target_role == roles.STOPPED or nil,
    copies = copies,
    answer = explain.answer(result, resource.unique and resource or resource.top),
  }
end

---@param role integer?
---@return string
local function as_role(role)
  return role and (" (%s)"):format(roles.names[role]) or ""
end

---@param colocation roost.Colocation
---@return table
local function colocation_link(colocation)
  local verb = math.abs(colocation.score) == core.INFINITY and "must" or "would rather"
  return {
    kind = colocation.score < 0 and "apart" or "with",
    weak = verb ~= "must" or nil,
    text = ("%s%s %s run %s %s%s, score %s"):format(
      colocation.dependent.id,
      as_role(colocation.dependent_role),
      verb,
      colocation.score < 0 and "away from" or "with",
      colocation.primary.id,
      as_role(colocation.primary_role),
      core.format_score(colocation.score)
    ),
  }
end

---@param edge roost.Edge
---@param first roost.pacemaker.Resource
---@return table
local function order_link(edge, first)
  local is_mandatory = edge.gates or edge.forces or edge.one_way
  local text = ("%s %s, then %s %s"):format(edge.first_action, first.id, edge.after_action, edge.after.id)
  local proviso = edge.inputs and (", once %d of %d have"):format(edge.minimum, #edge.inputs) or ""
  return { kind = "after", weak = not is_mandatory or nil, text = text .. (is_mandatory and proviso or ", optional") }
end

--- The constraints between top-level resources, each from the one that is needed to the one that needs it.
---@param plan roost.pacemaker.Plan
---@param unit_at table<roost.pacemaker.Resource, integer>
---@return table[]
local function links_of(plan, unit_at)
  local links = {}
  local function add(link, element, needed, dependent)
    link.id, link.from, link.to = element.id, unit_at[outermost(needed)], unit_at[outermost(dependent)]
    links[#links + 1] = link
  end
  for _, colocation in ipairs(plan.constraints.colocations) do
    add(colocation_link(colocation), colocation.element, colocation.primary, colocation.dependent)
  end
  for _, edge in ipairs(ordering.edges(plan)) do
    for _, first in ipairs(edge.inverse and list.NONE or edge.inputs or { edge.first }) do
      add(order_link(edge, first), edge.element, first, edge.after)
    end
  end
  return links
end

---@param result roost.pacemaker.Result  of a plan with the journal on
---@return table
function document.of(result)
  local plan, units, unit_at, rows = result.plan, {}, {}, {}
  local nodes, node_at = nodes_of(result)
  local groups, row_at = rows_of(result)
  local scores = Cells.new(plan, row_at, node_at)
  for i, top in ipairs(plan.resources) do
    units[i], unit_at[top] =
      { name = top.id, kind = top.definition.promotable and "promotable clone" or top.kind }, i - 1
  end
  for i, fates in ipairs(groups) do
    rows[i] = row_of(result, fates, node_at)
    rows[i].unit = unit_at[outermost(fates[1].resource)]
    rows[i].cells, rows[i].shown = scores:row(fates)
  end
  return {
    file = plan.cluster.name:match("[^/]*$"),
    cluster = plan.config.options.written["cluster-name"],
    release = plan.profile.name,
    version = core.version,
    quorum = plan.status.has_quorum,
    notes = plan.cluster.notes,
    nodes = nodes,
    units = units,
    rows = rows,
    cells = scores.cells,
    changes = scores.changes,
    links = links_of(plan, unit_at),
  }
end

return document
