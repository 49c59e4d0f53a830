--- What a cluster does after an edit, told apart from what it was about to do anyway.
local explain = require("roost.explain")
local list = require("roost.list")
local services = require("roost.analysis.services")
local tree = require("roost.tree")

local changes = {}

---@class roost.ReviewedChange
---@field id string  of a primitive or an instance, or the name of a node that is fenced
---@field change string  a fate's change, or "fence"
---@field transition integer
---@field from string[]
---@field to string[]
---@field role? string  afterwards
---@field service? string
---@field reason? string
---@field parameters? string[]  the names of those whose edit is the root cause
---@field when? string  unless it is now

--- A change, and where it was found.
---@class roost.FoundChange
---@field shown roost.ReviewedChange
---@field key string  equal for two that no user could tell apart
---@field subject string  the same for all instances of an anonymous clone
---@field result roost.Result
---@field fate? roost.Fate

---@param copies roost.Copy[]
---@return string[]
local function names_of(copies)
  return list.map(copies, function(copy)
    return copy.node.name
  end)
end

---@param result roost.Result
---@param fate roost.Fate
---@param transition integer
---@return roost.FoundChange
local function of_fate(result, fate, transition)
  local from, to, subject = names_of(fate.before), names_of(fate.after), services.label(fate)
  local shown = {
    id = fate.resource.id,
    change = fate.change,
    transition = transition,
    from = from,
    to = to,
    role = fate.role,
    service = fate.service,
  }
  local key = table.concat({ subject, fate.change, fate.role, table.concat(from, " "), table.concat(to, " ") }, "\0")
  return { shown = shown, key = key, subject = subject, result = result, fate = fate }
end

---@param result roost.Result
---@param fencing roost.Fencing
---@param transition integer
---@return roost.FoundChange
local function of_fencing(result, fencing, transition)
  local name = fencing.node.name
  local reason = fencing.cause and result.plan.profile:part("outcome_words").fencing(fencing.cause)
  local shown = { id = name, change = "fence", transition = transition, from = {}, to = {}, reason = reason }
  return { shown = shown, key = "fence " .. name, subject = "node " .. name, result = result }
end

---@param results roost.Result[]
---@return roost.FoundChange[]
local function all_of(results)
  local found = {}
  for transition, result in ipairs(results) do
    for _, fencing in ipairs(result.fenced) do
      if transition == 1 or not fencing.repeated then
        table.insert(found, of_fencing(result, fencing, transition))
      end
    end
    for _, fate in ipairs(result.resources) do
      if fate.change then
        table.insert(found, of_fate(result, fate, transition))
      end
    end
  end
  return found
end

--- The stops of what the edit removes, under a profile that forgets it at once.
---@param before roost.Result
---@param after roost.Result
---@return roost.FoundChange[]
local function forgotten(before, after)
  local is_known = {}
  for _, fate in ipairs(after.resources) do
    is_known[fate.resource.name] = true
  end
  return list.map(before.resources, function(fate)
    if fate.before[1] and not is_known[fate.resource.name] then
      local stop = of_fate(before, tree.with(fate, { change = "stop", after = {}, role = "Stopped" }), 1)
      stop.shown.reason = "it is no longer configured"
      return stop
    end
  end)
end

---@param found roost.FoundChange
---@param was_configured table<string, true>
---@return string?
local function reason_for(found, was_configured)
  local shown, fate = found.shown, found.fate
  if shown.reason or not fate then
    return shown.reason
  elseif shown.change == "start" and not was_configured[fate.resource.name] then
    return "it is new"
  end
  return explain.reason(found.result, fate.resource)
end

--- `caused` is due to the edit. `anyway` happens with it and without it, and `averted` only without it.
---@param part roost.Reviewer
---@param before roost.Result[]  the transitions without the edit
---@param after roost.Result[]
---@return roost.ReviewedChange[] caused
---@return roost.ReviewedChange[] anyway
---@return roost.ReviewedChange[] averted
function changes.compare(part, before, after)
  local pending, counts, was_configured = all_of(before), {}, {}
  for _, found in ipairs(pending) do
    counts[found.key] = (counts[found.key] or 0) + 1
  end
  for _, fate in ipairs(before[1].resources) do
    was_configured[fate.resource.name] = true
  end

  local caused, anyway, is_touched = {}, {}, {}
  for _, found in ipairs(list.join(forgotten(before[1], after[1]), all_of(after))) do
    local shown, trigger = found.shown, found.fate and found.fate.trigger
    if trigger and part.restart then
      local reason, parameters = part.restart(before[1].plan, found.result, trigger)
      shown.reason = reason
      shown.parameters = parameters[1] and parameters
    end
    -- A restart that was due already is still the edit's, if the edit alone would bring it.
    if (counts[found.key] or 0) > 0 and not shown.parameters then
      counts[found.key] = counts[found.key] - 1
      table.insert(anyway, shown)
    else
      shown.reason = reason_for(found, was_configured)
      is_touched[found.subject] = true
      table.insert(caused, shown)
    end
  end

  local averted = list.map(pending, function(found)
    if counts[found.key] > 0 and not is_touched[found.subject] then
      counts[found.key] = counts[found.key] - 1
      return found.shown
    end
  end)
  return caused, anyway, averted
end

return changes
