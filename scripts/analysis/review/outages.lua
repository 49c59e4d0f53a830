--- How long the services are down that an edit takes away, summed over the transitions.
local tree = require("roost.tree")
local without_number = require("roost.resource").without_number

---@class roost.ReviewedOutage
---@field service string
---@field promoted boolean  what is missing is a promoted instance
---@field returns boolean  before the cluster rests
---@field back? string  else the later occasion that brings it back, if there is one
---@field bound_ms? integer  of one that returns
---@field likely_ms? integer  if the history has timed all its actions

--- The service of a primitive. An orphan that was an instance of a unique clone still has its number.
---@param fate roost.Fate
---@return string
local function service_of(fate)
  return without_number(fate.service or "")
end

--- The services of which all that runs is stopped as an orphan, for instances with other ids to take over. That
--- happens when a clone is made globally unique.
---@param result roost.Result
---@return table<string, boolean>
local function replaced_in(result)
  local is_wanted, is_kept, is_replaced = {}, {}, {}
  for _, fate in ipairs(result.resources) do
    local name = service_of(fate)
    if not fate.surplus then
      is_wanted[name] = true
    end
    if fate.before[1] and (fate.after[1] or not fate.surplus) then
      is_kept[name] = true
    end
  end
  for _, fate in ipairs(result.resources) do
    local name = service_of(fate)
    if fate.service and fate.before[1] then
      is_replaced[name] = is_wanted[name] and not is_kept[name]
    end
  end
  return is_replaced
end

--- The outages of a transition. A service that is replaced has one, where each of its ids would have its own.
---@param part roost.Reviewer
---@param result roost.Result
---@param replaced table<string, boolean>
---@return roost.Outage[]
local function outages_in(part, result, replaced)
  local all, merged = {}, {}
  for _, outage in ipairs(part.outages(result)) do
    local name = service_of(result.fates[outage.resources[1]])
    if not replaced[name] then
      table.insert(all, outage)
    else
      local key = ("%s %s"):format(name, outage.promoted)
      if not merged[key] then
        merged[key] = tree.with(outage, { service = name })
        table.insert(all, merged[key])
      elseif outage.since ~= "before" then
        merged[key].since = outage.since
        merged[key].bound_ms = outage.remaining_ms
      end
      merged[key].to = merged[key].to or outage.to
      merged[key].untimed_ms = nil
    end
  end
  return all
end

--- The sum of a service's outages, as the first of them begins.
---@param outage roost.Outage
---@return roost.ReviewedOutage
local function new_sum(outage)
  local sum = { service = outage.service, promoted = outage.promoted, returns = false, bound_ms = 0 }
  if outage.untimed_ms == 0 then
    sum.likely_ms = outage.likely_ms
  end
  return sum
end

---@param part roost.Reviewer
---@param results roost.Result[]
---@param caused roost.ReviewedChange[]
---@param comebacks roost.Comebacks
---@return roost.ReviewedOutage[]
return function(part, results, caused, comebacks)
  local is_touched, all, by_key = {}, {}, {}
  for _, change in ipairs(caused) do
    is_touched[change.service or ""] = true
  end
  local replaced = replaced_in(results[1])
  local function add(outage)
    local key = ("%s %s"):format(outage.service, outage.promoted)
    local sum = by_key[key]
    local is_taken_down = sum and not sum.returns
    if outage.since == "before" and not is_taken_down then
      return -- it was down already, and not by the edit
    elseif sum then
      sum.likely_ms = nil
    else
      sum = new_sum(outage)
      by_key[key] = sum
      table.insert(all, sum)
    end
    sum.returns = outage.to ~= nil
    sum.bound_ms = sum.bound_ms + (outage.bound_ms or outage.remaining_ms)
  end
  for _, result in ipairs(results) do
    for _, outage in ipairs(outages_in(part, result, replaced)) do
      if is_touched[result.fates[outage.resources[1]].service] then
        add(outage)
      end
    end
  end
  for _, sum in ipairs(all) do
    if not sum.returns then
      sum.bound_ms = nil
      sum.back = comebacks[sum.promoted and "promoted" or "running"][sum.service]
    end
  end
  return all
end
