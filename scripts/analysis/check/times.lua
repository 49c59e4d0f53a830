--- The other times at which a verdict must hold too, as rules on dates make another cluster of the same input.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local tree = require("roost.tree")
local words = require("roost.words")

local times = {}

--- A caller who names a time asks about that one alone.
---@param start roost.Start
---@return roost.OtherTimes?
local function finder_of(start)
  local plan = start.first.plan
  return not plan.options.now and plan.profile:find("other_times") or nil
end

---@param start roost.Start
---@return roost.OtherTime[]
function times.after(start)
  local find = finder_of(start)
  return find and find(start.first.plan) or {}
end

--- The rules of two sides are read together. The first Saturday says nothing of a rule that gains the Sunday.
---@param from roost.Start
---@param to roost.Start
---@return roost.OtherTime[]
function times.after_both(from, to)
  local find = finder_of(from)
  if find and find == finder_of(to) then
    return find(from.first.plan, to.first.plan)
  end
  return list.join(times.after(from), times.after(to))
end

--- A cluster at a later time. By then the events are over, and what was due has been done.
---@param present roost.Start
---@param time roost.OtherTime
---@return roost.Start
function times.start(present, time)
  local options = tree.with(present.options, { now = time.now, present = present, shortcuts = present.takes_shortcuts })
  return follow.start(present.result.plan.cluster, options)
end

---@param later roost.OtherTime[]
---@return string?
function times.assumption(later)
  if later[1] then
    local text = "Rules on dates are tried now and at %s, from %s on; --set-datetime tries one time alone."
    return text:format(words.count(#later, "later time"), later[1].text)
  end
end

return times
