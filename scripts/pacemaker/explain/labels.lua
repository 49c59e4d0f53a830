--- The short names of Pacemaker's causes, and the ids behind them.
local INFINITY = require("roost.core").INFINITY
local cite = require("roost.pacemaker.explain.cite")

local labels = {}

local LABELS = {
  ["base"] = "the node's own score",
  ["unusable"] = "the node cannot run resources",
  ["health"] = "node health",
  ["stickiness"] = "resource-stickiness",
  ["fail-count"] = "migration-threshold of %s",
  ["unmanaged"] = "unmanaged, and active there",
  ["stopped"] = "%s is to be stopped",
  ["unpromoted"] = "%s is to stay unpromoted",
  ["parent"] = "closed to %s",
  ["node-limit"] = "no more instances of %s",
  ["surplus"] = "%s has all its instances",
  ["orphan"] = "no longer configured",
  ["capacity"] = "utilization",
  ["remote-node"] = "not on a remote node",
  ["exclusive-discovery"] = "resource-discovery=exclusive",
  ["promotion-score"] = "promotion score of %s",
  ["claim"] = "the instance's own claim",
}

--- The colocation that a cause is, or comes from.
---@param cause table
---@return roost.Colocation?
function labels.colocation(cause)
  if cause.kind == "colocation" then
    return cause
  elseif cause.kind == "primary" or cause.kind == "dependent" then
    return cause.detail
  end
end

--- The constraint, the failed operation or the node behind a cause.
---@param cause table
---@return string?
function labels.id(cause)
  local element, detail = cause.element, cause.detail
  if not element and type(detail) == "table" then
    local is_node = type(detail.definition) == "table"
    element = is_node and detail.definition.element or detail.element
  end
  if type(element) == "table" then
    return element.id
  end
end

--- Nothing for a cause that goes by its kind and its id.
---@param cause table
---@return string?
function labels.label(cause)
  local colocation, resource = labels.colocation(cause), cause.resource
  if colocation and cause.kind == "dependent" then
    local label = ("from %s (%s)"):format(resource.name, cite.colocation(colocation))
    if math.abs(colocation.score) < INFINITY then
      return ("%s, weighted %d/%d"):format(label, colocation.score, INFINITY)
    end
    return label
  elseif colocation then
    local relation = colocation.score < 0 and "away from" or "with"
    return ("%s %s (%s)"):format(relation, colocation.primary.name, cite.colocation(colocation))
  elseif cause.kind == "stopped" and not cause.detail and resource.meta["target-role"] then
    return "target-role"
  elseif LABELS[cause.kind] then
    return LABELS[cause.kind]:format(resource and resource.name)
  end
end

return labels
