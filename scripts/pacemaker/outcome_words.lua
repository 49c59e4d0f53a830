--- The part `outcome_words`: the causes of actions, as `place` shows them.
local words = {}

local LONGEST_CHAIN = 20 -- or a long line of orderings would make the output quadratic

--- A cause and all that it follows from. Of a very long chain, the beginning and the root.
---@param first roost.pacemaker.Cause
---@return table[]
function words.chain(first)
  local chain = {}
  local cause = first ---@type roost.pacemaker.Cause?
  while cause do
    table.insert(chain, {
      kind = cause.kind,
      resource = cause.resource and cause.resource.id,
      action = cause.action,
      blocked = cause.blocked,
      node = cause.node and cause.node.name,
      constraint = cause.element and cause.element.id,
      other = cause.other and cause.other.id,
      parameters = cause.kind == "parameters-changed" and cause.detail or nil,
    })
    if cause.from and #chain == LONGEST_CHAIN - 1 then
      cause = cause.root or cause.from
    else
      cause = cause.from
    end
  end
  return chain
end

---@param trigger roost.pacemaker.Cause
---@return string?
function words.restart(trigger)
  local cause = trigger
  while not cause.other and cause.from do
    cause = cause.from --[[@as roost.pacemaker.Cause]]
  end
  if cause.uninterleaved then
    local lack = require("roost.pacemaker.explain.cite").no_interleave(cause.uninterleaved)
    return ("after %s (%s), as %s"):format(cause.other.id, cause.element.id, lack)
  elseif cause.other and cause.kind == "order" then
    return ("after %s (%s)"):format(cause.other.id, cause.element.id)
  elseif cause.other then
    return "after " .. cause.other.id
  elseif cause.kind == "unfencing" then
    return "after unfencing"
  end
  local change = require("roost.pacemaker.explain.actions").change(cause)
  return change and "as " .. change
end

---@param stall roost.pacemaker.Stall
---@return string
function words.stall(stall)
  return require("roost.pacemaker.explain.stall")(stall)
end

---@param cause roost.pacemaker.Cause
---@return string?
function words.fencing(cause)
  local detail, other = cause.detail, cause.other
  if type(detail) == "string" then
    return require("roost.pacemaker.status.fencing_reasons")[detail].text
  elseif detail and detail.kind == "ticket" then
    return ("ticket %s is lost"):format(detail.element.ticket)
  elseif detail and detail.kind == "operation" then
    return ("%s failed"):format(detail.key)
  elseif other and other.definition.is_connection then
    return "its connection is lost"
  elseif other then
    return "by stopping " .. other.id
  end
end

return words
