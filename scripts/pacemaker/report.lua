--- The part `report`: what the page shows of a CIB's configuration.
local core = require("roost.core")
local list = require("roost.list")
local ordering = require("roost.pacemaker.constraints.ordering")
local roles = require("roost.pacemaker.roles")

local report = {}

---@param plan roost.pacemaker.Plan
---@return string?
function report.cluster_name(plan)
  return plan.config.options.written["cluster-name"]
end

---@param resource roost.pacemaker.Resource
---@return roost.ResourceDetails
function report.details(resource)
  local definition, element = resource.definition, resource.definition.element
  local agent = list.map({ "class", "provider", "type" }, function(key)
    if element[key] ~= "" then
      return element[key]
    end
  end)
  local details = { agent = table.concat(agent, ":"), promotable = definition.promotable }
  if not resource.orphan then
    details.line = element.line
  end
  if definition.target_role == roles.STOPPED then
    details.disabled = true
  end
  return details
end

---@param resource roost.pacemaker.Resource
---@param role integer?
---@return string
local function with_role(resource, role)
  return role and ("%s (%s)"):format(resource.id, roles.names[role]) or resource.id
end

---@param colocation roost.Colocation
---@return roost.ShownConstraint
local function shown_colocation(colocation)
  local is_mandatory, is_apart = math.abs(colocation.score) == core.INFINITY, colocation.score < 0
  return {
    id = colocation.element.id,
    kind = is_apart and "apart" or "with",
    needed = colocation.primary,
    dependent = colocation.dependent,
    mandatory = is_mandatory,
    text = ("%s %s run %s %s, score %s"):format(
      with_role(colocation.dependent, colocation.dependent_role),
      is_mandatory and "must" or "would rather",
      is_apart and "away from" or "with",
      with_role(colocation.primary, colocation.primary_role),
      core.format_score(colocation.score)
    ),
  }
end

---@param edge roost.Edge
---@param first roost.pacemaker.Resource
---@return roost.ShownConstraint
local function shown_ordering(edge, first)
  local is_mandatory = ordering.is_mandatory(edge)
  local text = ("%s %s, then %s %s"):format(edge.first_action, first.id, edge.after_action, edge.after.id)
  if not is_mandatory then
    text = text .. ", optional"
  elseif edge.inputs then
    text = ("%s, once %d of %d have"):format(text, edge.minimum, #edge.inputs)
  end
  return {
    id = edge.element.id,
    kind = "after",
    needed = first,
    dependent = edge.after,
    mandatory = is_mandatory,
    text = text,
  }
end

---@param plan roost.pacemaker.Plan
---@return roost.ShownConstraint[]
function report.constraints(plan)
  local shown = list.map(plan.constraints.colocations, shown_colocation)
  for _, edge in ipairs(ordering.edges(plan)) do
    if not edge.inverse then
      for _, first in ipairs(edge.inputs or { edge.first }) do
        table.insert(shown, shown_ordering(edge, first))
      end
    end
  end
  return shown
end

return report
