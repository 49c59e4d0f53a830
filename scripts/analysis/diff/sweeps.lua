--- The failures that two sides survive differently: now, at a later time, once a holdup passes or maintenance ends.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local occasions = require("roost.analysis.review.occasions")
local services = require("roost.analysis.services")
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

--- One side, and what each failure does to it.
---@alias roost.Swept { start: roost.Start, failures: roost.Failure[] }

---@param start roost.Start
---@param options roost.SweepOptions
---@return roost.Swept
local function swept(start, options)
  return { start = start, failures = sweep.once(start, options).failures }
end

--- What fails, whatever its node. The number of an anonymous instance would mean nothing.
---@param side roost.Swept
---@param failure roost.Failure
---@return string
local function subject_of(side, failure)
  local result = side.start.result
  local fate = failure.resource and result.fates[result.plan.by_id[failure.resource]]
  return failure.kind .. " " .. (fate and services.label(fate) or failure.resource or failure.name)
end

---@param side roost.Swept
---@param failure roost.Failure
---@return string
local function subject_and_nodes_of(side, failure)
  return subject_of(side, failure) .. "\0" .. table.concat(failure.nodes, "\0")
end

--- A resource's failure is the same one on whichever node it runs, but instances on the same node are paired first.
---@param from roost.Swept
---@param to roost.Swept
---@return table<roost.Failure, roost.Failure>  both ways round
local function counterparts(from, to)
  local found = {}
  for _, key_of in ipairs({ subject_and_nodes_of, subject_of }) do
    local waiting = {}
    for _, failure in ipairs(from.failures) do
      if not found[failure] then
        local key = key_of(from, failure)
        waiting[key] = list.join(waiting[key] or list.NONE, { failure })
      end
    end
    for _, failure in ipairs(to.failures) do
      local other = not found[failure] and table.remove(waiting[key_of(to, failure)] or {}, 1)
      if other then
        found[failure] = other
        found[other] = failure
      end
    end
  end
  return found
end

---@param from roost.Swept
---@param to roost.Swept
---@param when? string
---@return roost.FailureDifference[]?  nothing if there are none
local function differences(from, to, when)
  local counterpart = counterparts(from, to)
  local matches = list.map(from.failures, function(failure)
    return { from = failure, to = counterpart[failure], when = when }
  end)
  for _, failure in ipairs(to.failures) do
    if not counterpart[failure] then
      table.insert(matches, { to = failure, when = when })
    end
  end
  local found = list.filter(matches, function(match)
    return losses_of(match.from) ~= losses_of(match.to)
  end)
  return found[1] and found
end

--- A search for differences that come only later. It is given both sides, and a clause for what has happened so far.
---@alias roost.LaterSearch
---| fun(from: roost.Start, to: roost.Start, options: roost.SweepOptions, so_far?: string): roost.FailureDifference[]?

---@type roost.LaterSearch
local function at_later_times(from, to, options, clause)
  for _, time in ipairs(times.after_both(from, to)) do
    local earlier, later = swept(times.start(from, time), options), swept(times.start(to, time), options)
    local found = differences(earlier, later, words.join(", ", "at " .. time.text, clause and "once " .. clause))
    if found then
      return found
    end
  end
end

--- A search of some occasions, and of what follows each.
---@param occasions_of fun(from: roost.Start, to: roost.Start): roost.Occasion[]
---@param search_on roost.LaterSearch
---@return roost.LaterSearch
local function on_each(occasions_of, search_on)
  return function(from, to, options, so_far)
    for _, occasion in ipairs(occasions_of(from, to)) do
      local earlier = occasion.from and follow.start(occasion.from, from.options) or from
      local later = occasion.to and follow.start(occasion.to, to.options) or to
      local clause = words.join(" and ", so_far, occasion.clause)
      local found = differences(swept(earlier, options), swept(later, options), "once " .. clause)
        or search_on(earlier, later, options, clause)
      if found then
        return found
      end
    end
  end
end

local once_free = on_each(occasions.passings, at_later_times)

---@type roost.LaterSearch
local function later_or_once_free(from, to, options, clause)
  return at_later_times(from, to, options, clause) or once_free(from, to, options, clause)
end

--- In maintenance nothing is recovered, so that all failures lose the same.
local once_managed = on_each(function(from, to)
  return occasions.endings(from.first.plan, to.first.plan)
end, later_or_once_free)

--- Those of the first occasion that has any.
---@param from roost.Start
---@param to roost.Start
---@param to_sweep roost.Sweep  of that
---@param options roost.SweepOptions
---@return roost.FailureDifference[]
return function(from, to, to_sweep, options)
  return differences(swept(from, options), { start = to, failures = to_sweep.failures })
    or later_or_once_free(from, to, options)
    or once_managed(from, to, options)
    or {}
end
