--- The failures that two sides survive differently: now, at a later time, or once maintenance ends.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local occasions = require("roost.analysis.review.occasions")
local sweep = require("roost.analysis.sweep")
local times = require("roost.analysis.check.times")
local words = require("roost.words")

---@class roost.FailureDifference
---@field from? roost.Failure  nothing if that side has no such node, or does not run the resource
---@field to? roost.Failure
---@field when? string  unless it is now

---@param failure? roost.Failure
---@return string
local function losses_of(failure)
  return failure and sweep.signature(failure) or ""
end

--- A resource's failure is the same one on whichever node it runs.
---@param from roost.Sweep
---@param to roost.Sweep
---@param when? string
---@return roost.FailureDifference[]?  nothing if there are none
local function differences(from, to, when)
  local matches, by_key = {}, {}
  local function add(side, failures)
    for _, failure in ipairs(failures) do
      local key = failure.kind .. " " .. (failure.resource or failure.name)
      if not by_key[key] then
        by_key[key] = { when = when }
        table.insert(matches, by_key[key])
      end
      by_key[key][side] = failure
    end
  end
  add("from", from.failures)
  add("to", to.failures)
  local found = list.filter(matches, function(match)
    return losses_of(match.from) ~= losses_of(match.to)
  end)
  return found[1] and found
end

---@param from roost.Start
---@param to roost.Start
---@param options roost.SweepOptions
---@param once? string
---@return roost.FailureDifference[]?
local function at_later_times(from, to, options, once)
  for _, time in ipairs(times.after_both(from, to)) do
    local earlier, later = sweep.once(times.start(from, time), options), sweep.once(times.start(to, time), options)
    local found = differences(earlier, later, words.join(", ", "at " .. time.text, once))
    if found then
      return found
    end
  end
end

--- In maintenance nothing is recovered, so that all failures lose the same.
---@param from roost.Start
---@param to roost.Start
---@param options roost.SweepOptions
---@return roost.FailureDifference[]?
local function once_managed(from, to, options)
  for _, ending in ipairs(occasions.endings(from.first.plan, to.first.plan)) do
    local earlier = ending.from and follow.start(ending.from, from.options) or from
    local later = ending.to and follow.start(ending.to, to.options) or to
    local once = "once " .. ending.clause
    local found = differences(sweep.once(earlier, options), sweep.once(later, options), once)
      or at_later_times(earlier, later, options, once)
    if found then
      return found
    end
  end
end

--- Those of the first occasion that has any.
---@param from roost.Start
---@param to roost.Start
---@param to_sweep roost.Sweep  of that
---@param options roost.SweepOptions
---@return roost.FailureDifference[]
return function(from, to, to_sweep, options)
  return differences(sweep.once(from, options), to_sweep)
    or at_later_times(from, to, options)
    or once_managed(from, to, options)
    or {}
end
