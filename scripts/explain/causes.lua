--- A cause may be a phrase, a table with a `kind` or an `id`, or a policy's. These are the names that any of them has.
local INFINITY = require("roost.core").INFINITY
local parts = require("roost.explain.parts")
local words = require("roost.words")

local causes = {}

local UNKNOWN = { kind = "unknown" }

--- Any cause as a table with a `kind`. A phrase has the kind "phrase", and is its `text`.
---@param cause roost.Cause
---@return table
function causes.as_table(cause)
  if not cause then
    return UNKNOWN
  elseif type(cause) ~= "table" then
    return { kind = "phrase", text = tostring(cause) }
  elseif type(cause.kind) ~= "string" then
    return { kind = "phrase", text = tostring(cause.id or cause.name or "unknown"), id = cause.id }
  end
  return cause
end

--- The id of the constraint, or of whatever else is behind a cause.
---@param plan roost.Plan
---@param cause table
---@return string?
function causes.id(plan, cause)
  local id = parts.causes(plan).id(cause) or cause.id
  return id and tostring(id)
end

--- A few words for a cause, which are the same on every node.
---@param plan roost.Plan
---@param cause table
---@return string
function causes.label(plan, cause)
  local label = parts.causes(plan).label(cause)
  if label then
    return label
  elseif cause.kind == "phrase" then
    return cause.text
  elseif cause.kind == "policy" then
    return ("policy %s"):format(cause.policy)
  end
  return words.join(" ", cause.kind, causes.id(plan, cause))
end

--- The labels of a cell's changes. Where another's score comes in more than once by one cause, they say so.
---@param plan roost.Plan
---@param changes roost.Change[]
---@return string[]
function causes.labels(plan, changes)
  local labels, seen = {}, {}
  for i, change in ipairs(changes) do
    labels[i] = causes.label(plan, change.cause)
    if change.source and math.abs(change.score) < INFINITY then
      local key = ("%p %s"):format(change.cause.resource, labels[i])
      if seen[key] then
        labels[i] = labels[i] .. ", counted again"
      end
      seen[key] = true
    end
  end
  return labels
end

--- The label, and for a policy or a kind of constraint also the reason that it gave.
---@param plan roost.Plan
---@param cause table
---@return string
function causes.citation(plan, cause)
  local reason = cause.cause
  if type(reason) == "table" then
    reason = reason.id or reason.name
  end
  return words.join(": ", causes.label(plan, cause), type(reason) == "string" and reason)
end

return causes
