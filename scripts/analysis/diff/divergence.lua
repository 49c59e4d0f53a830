--- Two sides can end up alike only by a tie of assumed promotion scores, only in maintenance, or only for now. This
--- follows both again under other scores, after maintenance or a holdup, and at later times, until they differ.
local diff = require("roost.analysis.diff")
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local occasions = require("roost.analysis.review.occasions")
local premises = require("roost.analysis.check.premises")
local times = require("roost.analysis.check.times")
local tree = require("roost.tree")
local unseen = require("roost.analysis.diff.unseen")
local words = require("roost.words")

--- With more alternatives than this, one for each clone is tried at once, or the time would grow with the square.
local MOST_TRIED_SINGLY = 24

--- What tells two sides apart under some condition.
---@class roost.Divergence
---@field resources roost.Difference[]
---@field weakenings { side: "from"|"to", reason: string }[]  the safeguards that only one side lacks
---@field stalls { side: "from"|"to", reason: string }[]  those that only one side has
---@field fenced { side: "from"|"to", node: string }[]  likewise
---@field restless ("from"|"to")[]  the sides that do not come to rest, and so cannot be shown to be alike
---@field condition? string  they differ only if this is so: a clause that can follow "if"

---@param from roost.Start
---@param to roost.Start
---@param condition? string
---@return roost.Divergence?
local function divergence(from, to, condition)
  local runs = { from = from, to = to }
  local found = {
    resources = diff.runs(from, to),
    weakenings = unseen.weakenings(from.first.plan, to.first.plan),
    stalls = diff.stalls(from, to),
    fenced = diff.fencings(from, to),
    restless = list.filter({ "from", "to" }, function(side)
      return not runs[side].settled
    end),
    condition = condition,
  }
  if found.resources[1] or found.weakenings[1] or found.stalls[1] or found.fenced[1] or found.restless[1] then
    return found
  end
end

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
---@return roost.Divergence?
local function divergence_in(from, to, round)
  local earlier, later = from.options, to.options
  for _, each in ipairs(round) do
    earlier = premises.options_for(earlier, each.from)
    later = premises.options_for(later, each.to)
  end
  local conditions = list.map(round, function(each)
    return each.from.condition
  end)
  local condition = words.list(conditions, #conditions)
  return divergence(follow.start(from.cluster, earlier), follow.start(to.cluster, later), condition)
end

--- One alternative of a round that tells the sides apart by itself, or else the whole round.
---@param from roost.Compared
---@param to roost.Compared
---@param round roost.SharedAlternative[]
---@return roost.SharedAlternative[]
local function narrowed(from, to, round)
  local enough = list.first(round, function(each)
    return divergence_in(from, to, { each })
  end)
  return enough and { enough } or round
end

--- A side that goes on from a cluster which has had its events.
---@param side roost.Compared
---@param cluster? roost.Cluster  without one, the side stays as it is
---@return roost.Compared
local function continued(side, cluster)
  if not cluster then
    return side
  end
  local options = tree.with(side.options, { events = false })
  return tree.with(side, { cluster = cluster, options = options, run = follow.start(cluster, options) })
end

---@param from roost.Compared
---@param to roost.Compared
---@return roost.Divergence?
local function under_other_premises(from, to)
  for _, round in ipairs(rounds_of(shared_alternatives(from.run, to.run))) do
    if divergence_in(from, to, round) then
      return divergence_in(from, to, narrowed(from, to, round))
    end
  end
  for _, time in ipairs(occasions.times(from.run, to.run)) do
    local found = divergence(times.start(from.run, time), times.start(to.run, time), "the time is " .. time.text)
    if found then
      return found
    end
  end
end

---@param from roost.Compared
---@param to roost.Compared
---@return roost.Divergence?
local function as_they_are(from, to)
  return divergence(from.run, to.run) or under_other_premises(from, to)
end

--- What a search finds on the first of some occasions that has anything.
---@param all roost.Occasion[]
---@param from roost.Compared
---@param to roost.Compared
---@param search fun(from: roost.Compared, to: roost.Compared): roost.Divergence?
---@return roost.Divergence?
local function on_any(all, from, to, search)
  for _, occasion in ipairs(all) do
    local found = search(continued(from, occasion.from), continued(to, occasion.to))
    if found then
      found.condition = words.join(" and ", occasion.clause, found.condition)
      return found
    end
  end
end

---@param from roost.Compared
---@param to roost.Compared
---@return roost.Divergence?
local function held_up_or_not(from, to)
  return as_they_are(from, to) or on_any(occasions.passings(from.run, to.run), from, to, as_they_are)
end

--- The first case in which the sides differ: as they are given, or else under some condition.
---@param from roost.Compared
---@param to roost.Compared
---@return roost.Divergence
return function(from, to)
  return held_up_or_not(from, to)
    or on_any(occasions.endings(from.run.first.plan, to.run.first.plan), from, to, held_up_or_not)
    or {
      resources = {},
      weakenings = unseen.given_up(from.run.result, to.run.result),
      stalls = {},
      fenced = {},
      restless = {},
    }
end
