--- The outcome of a plan, as `place` shows it.
local place = {}

---@alias roost.Reason fun(fate: roost.pacemaker.Fate): string

--- Whether a fate calls for a reason, given the promotable clones that have a promoted instance.
---@param fate roost.pacemaker.Fate
---@param promoted table<roost.pacemaker.Resource, true>
---@return boolean?
local function is_troubled(fate, promoted)
  local resource = fate.resource
  if fate.cause or resource.placement.blocked then
    return true
  elseif fate.role == "Unpromoted" then
    return not promoted[resource.top]
  end
  return not fate.node and not (resource.orphan and not fate.before[1])
end

--- What ends up stopped or stuck, or unpromoted in a clone where nothing is promoted.
---@param result roost.pacemaker.Result
---@return roost.pacemaker.Fate[]
function place.troubled(result)
  local promoted = {}
  for _, fate in ipairs(result.resources) do
    if fate.role == "Promoted" then
      promoted[fate.resource.top] = true
    end
  end
  return require("roost.list").filter(result.resources, function(fate)
    return is_troubled(fate, promoted)
  end)
end

---@param copies roost.pacemaker.Copy[]
---@return table[]
local function copies_of(copies)
  local plain = {}
  for i, copy in ipairs(copies) do
    plain[i] = { node = copy.node.name, role = copy.role, unknown = copy.unknown }
  end
  return plain
end

local LONGEST_CHAIN = 20 -- or a long line of orderings would make the output quadratic

--- A cause and all that it follows from. Of a very long chain, the beginning and the root.
---@param cause roost.StepCause?
---@return table[]?
local function chain_of(cause)
  local chain = cause and {}
  while cause do
    ---@cast chain -nil
    chain[#chain + 1] = {
      kind = cause.kind,
      resource = cause.resource and cause.resource.id,
      action = cause.action,
      blocked = cause.blocked,
      node = cause.node and cause.node.name,
      constraint = cause.element and cause.element.id,
      other = cause.other and cause.other.id,
    }
    cause = cause.from and (#chain == LONGEST_CHAIN - 1 and cause.root or cause.from)
  end
  return chain
end

---@param fate roost.pacemaker.Fate
---@return table
local function entry_of(fate)
  local entry = {
    id = fate.resource.id,
    nodes = {},
    role = fate.role,
    change = fate.change,
    assigned = fate.resource.node and fate.resource.node.name,
    before = copies_of(fate.before),
    after = copies_of(fate.after),
    cause = chain_of(fate.cause),
    trigger = chain_of(fate.trigger),
  }
  for i, copy in ipairs(fate.after) do
    entry.nodes[i] = copy.node.name
  end
  return entry
end

--- Plain data, ready to be JSON.
---@param result roost.pacemaker.Result
---@param reason? roost.Reason
---@return table
function place.document(result, reason)
  local document, reasons = { release = result.plan.profile.name, resources = {}, fenced = {}, unfenced = {} }, {}
  for _, fate in ipairs(place.troubled(result)) do
    reasons[fate] = reason and reason(fate)
  end
  for i, fate in ipairs(result.resources) do
    document.resources[i] = entry_of(fate)
    document.resources[i].reason = reasons[fate]
  end
  for i, fence in ipairs(result.fenced) do
    document.fenced[i] = { node = fence.node.name, action = fence.action }
  end
  for i, node in ipairs(result.unfenced) do
    document.unfenced[i] = node.name
  end
  return document
end

---@class roost.PlaceStyle
---@field reason? roost.Reason
---@field colour? boolean
---@field width? integer  of the terminal

---@param result roost.pacemaker.Result
---@param style? roost.PlaceStyle
---@return string
function place.text(result, style)
  return require("roost.format.place_text")(result, place.troubled(result), style or {})
end

return place
