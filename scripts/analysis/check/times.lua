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

--- What a verdict rests on at a later time, in sentences.
---@class roost.LaterGrounds
---@field time roost.OtherTime
---@field sentences string[]

--- What a verdict rests on only at a later time, each with the first such time.
---@param present roost.Start
---@param told string[]  what it rests on now
---@param later roost.LaterGrounds[]  in order
---@return string[]
function times.later_assumptions(present, told, later)
  local plan, found = present.result.plan, {}
  local blind_spots = plan.profile:find("blind_spots") ---@type roost.BlindSpots?
  -- Later times go on from the cluster at rest, of which the same assumption may be worded otherwise.
  told = list.join(told, later[1] and blind_spots and blind_spots.assumptions(plan) or list.NONE)
  for _, grounds in ipairs(later) do
    for _, sentence in ipairs(grounds.sentences) do
      if not list.find(told, sentence) then
        table.insert(told, sentence)
        table.insert(found, ("At %s, by the rules on dates: %s"):format(grounds.time.text, sentence))
      end
    end
  end
  return found
end

return times
