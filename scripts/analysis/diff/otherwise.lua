--- Two sides can end up alike only by a tie of assumed promotion scores, or only for now. This follows both again under
--- other scores and at later times, until something tells them apart.
local diff = require("roost.analysis.diff")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local premises = require("roost.analysis.check.premises")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local words = require("roost.words")

--- With more alternatives than this, one for each clone is tried at once, or the time would grow with the square.
local MOST_TRIED_SINGLY = 24

--- An alternative that both sides have.
---@alias roost.SharedAlternative { from: roost.Alternative, to: roost.Alternative }

---@param from roost.Start
---@param to roost.Start
---@return roost.SharedAlternative[]
local function shared_alternatives(from, to)
  local by_condition = {}
  for _, alternative in ipairs(premises.alternatives(to)) do
    by_condition[alternative.condition] = alternative
  end
  return list.map(premises.alternatives(from), function(alternative)
    local counterpart = by_condition[alternative.condition]
    return counterpart and { from = alternative, to = counterpart }
  end)
end

--- Sets of alternatives that set different attributes. They are staggered, so that the clones prefer different nodes.
---@param shared roost.SharedAlternative[]
---@return roost.SharedAlternative[][]
local function rounds_of(shared)
  if #shared <= MOST_TRIED_SINGLY then
    return list.map(shared, function(each)
      return { each }
    end)
  end
  local function attribute_of(each)
    return each.from.events[1].attribute or each.from.condition
  end
  local rounds = {}
  for shift, attribute in ipairs(list.distinct(shared, attribute_of)) do
    local rivals = list.filter(shared, function(each)
      return attribute_of(each) == attribute
    end)
    for number = 1, #rivals do
      rounds[number] = rounds[number] or {}
      table.insert(rounds[number], rivals[(number + shift) % #rivals + 1])
    end
  end
  return rounds
end

---@param from roost.Compared
---@param to roost.Compared
---@param round roost.SharedAlternative[]
---@return roost.Difference[]
local function differences_in(from, to, round)
  local earlier, later = from.options, to.options
  for _, each in ipairs(round) do
    earlier = premises.options_for(earlier, each.from)
    later = premises.options_for(later, each.to)
  end
  return diff.runs(follow.start(from.cluster, earlier), follow.start(to.cluster, later))
end

--- One alternative of a round that tells the sides apart by itself, or else the whole round.
---@param from roost.Compared
---@param to roost.Compared
---@param round roost.SharedAlternative[]
---@return roost.SharedAlternative[]
local function narrowed(from, to, round)
  local enough = list.first(round, function(each)
    return differences_in(from, to, { each })[1]
  end)
  return enough and { enough } or round
end

--- The times at which the rules of either side begin to read otherwise, in order.
---@param from roost.Start
---@param to roost.Start
---@return roost.OtherTime[]
local function later_times(from, to)
  local by_second = {}
  for _, time in ipairs(list.join(times.after(from), times.after(to))) do
    by_second[time.now] = time
  end
  return list.map(list.sorted_keys(by_second), function(second)
    return by_second[second]
  end)
end

---@param side roost.Compared
---@param time roost.OtherTime
---@return roost.Start
local function run_at(side, time)
  return follow.start(side.cluster, tree.with(side.options, { now = time.now }))
end

---@param from roost.Compared
---@param to roost.Compared
---@return roost.Difference[]
---@return string? condition  under which they differ: a clause that can follow "if"
return function(from, to)
  for _, round in ipairs(rounds_of(shared_alternatives(from.run, to.run))) do
    if differences_in(from, to, round)[1] then
      local needed = narrowed(from, to, round)
      local conditions = list.map(needed, function(each)
        return each.from.condition
      end)
      return differences_in(from, to, needed), words.list(conditions, #conditions)
    end
  end
  for _, time in ipairs(later_times(from.run, to.run)) do
    local differences = diff.runs(run_at(from, time), run_at(to, time))
    if differences[1] then
      return differences, "the time is " .. time.text
    end
  end
  return {}
end
