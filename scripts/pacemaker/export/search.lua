--- The fewest pins that Pacemaker follows, each with the least score. Scores rise until it follows, and then come down.
local list = require("roost.list")
local tree = require("roost.tree")

--- Below INFINITY, so that it stays a preference.
local HIGHEST = 900000
local MOST_ROUNDS = 30

--- The plans that may be spent on a pass that takes the pins one by one, times the size of the cluster.
local EFFORT = 15000

---@param misses roost.Miss[]
---@return table<string, roost.Miss>
local function by_id(misses)
  local found = {}
  for _, miss in ipairs(misses) do
    found[miss.id] = miss
  end
  return found
end

--- The pins that can still rise, of the resources that go elsewhere. Those on which a policy had an opinion come
--- first, since the others mostly follow them.
---@param pins roost.Pins
---@param scores roost.PinScores
---@param misses roost.Miss[]
---@return roost.Pin[]
local function to_raise(pins, scores, misses)
  local missed = by_id(misses)
  local helpful = list.filter(pins.all, function(pin)
    local miss = missed[pin.id]
    return miss and scores[pin] ~= HIGHEST and (pin.preferences[1].role or not miss.is_promotion)
  end)
  local advised = list.filter(helpful, function(pin)
    return pin.is_advised
  end)
  return advised[1] and advised or helpful
end

--- Whatever goes elsewhere gets ten times the score in the next round. The best round has the fewest misses.
---@param pins roost.Pins
---@param scores roost.PinScores
---@return roost.PinScores
---@return roost.Miss[]
local function raised(pins, scores)
  local best, fewest = scores, nil
  for _ = 1, MOST_ROUNDS do
    local misses = pins:misses(scores)
    if not fewest or #misses < #fewest then
      best, fewest = scores, misses
    end
    local higher = {}
    for _, pin in ipairs(to_raise(pins, scores, misses)) do
      higher[pin] = math.min(10 * (scores[pin] or 10), HIGHEST)
    end
    if not next(higher) then
      break
    end
    scores = tree.with(scores, higher)
  end
  return best, assert(fewest)
end

---@param scores roost.PinScores
---@param changes table<roost.Pin, integer>
---@return roost.PinScores  in which a score of 0 is none
local function with(scores, changes)
  local changed = tree.with(scores)
  for pin, score in pairs(changes) do
    changed[pin] = score > 0 and score or nil
  end
  return changed
end

--- The next score to try, between one that is too low and one that works: none at all, then 1, then by halves.
---@param too_low integer?
---@param enough integer
---@return integer?
local function between(too_low, enough)
  if not too_low then
    return 0
  elseif enough - too_low > 1 then
    return too_low == 0 and 1 or (too_low + enough) // 2
  end
end

--- Lowers some pins at the same time, each as far as it goes. A miss is blamed on the resource's own pins or, if
--- none of those was lowered, on all. So it is quick, and exact for a single pin.
---@param pins roost.Pins
---@param scores roost.PinScores  that are followed
---@param chosen roost.Pin[]
---@param too_low table<roost.Pin, integer>
---@return roost.PinScores  that are followed
local function lowered(pins, scores, chosen, too_low)
  while true do
    local tried, is_trying = {}, {}
    for _, pin in ipairs(chosen) do
      if scores[pin] and not is_trying[pin.id] then -- one at a time of each resource, to know which is to blame
        tried[pin] = between(too_low[pin], scores[pin])
        is_trying[pin.id] = tried[pin]
      end
    end
    if not next(tried) then
      return scores
    end
    while next(tried) do
      local misses = pins:misses(with(scores, tried))
      if not misses[1] then
        scores = with(scores, tried)
        break
      end
      local missed = by_id(misses)
      local has_culprit = list.any(misses, function(miss)
        return is_trying[miss.id]
      end)
      for pin, score in pairs(tried) do
        if missed[pin.id] or not has_culprit then
          too_low[pin] = score
          tried[pin] = nil
          is_trying[pin.id] = nil
        end
      end
    end
  end
end

--- How many plans will have been tried when one more pass must end.
---@param pins roost.Pins
---@return integer
local function limit_of(pins)
  return pins.tries + EFFORT // (#pins.plan:primitives() + #pins.plan.nodes)
end

--- Takes out pins while the others are still high, so that resources which move together keep only one.
---@param pins roost.Pins
---@param scores roost.PinScores
---@return roost.PinScores
local function thinned(pins, scores)
  local most_tries, higher = limit_of(pins), {}
  for pin, score in pairs(scores) do
    higher[pin] = math.min(10 * score, HIGHEST)
  end
  if next(higher) and not pins:misses(higher)[1] then
    scores = higher
  end
  for _, pin in ipairs(list.reversed(pins.all)) do
    if scores[pin] and pins.tries < most_tries and not pins:misses(with(scores, { [pin] = 0 }))[1] then
      scores = with(scores, { [pin] = 0 })
    end
  end
  return scores
end

--- Tries each pin by itself, without it and one lower, until none gives way or the effort is spent.
---@param pins roost.Pins
---@param scores roost.PinScores
---@return roost.PinScores
local function tightened(pins, scores)
  local most_tries = limit_of(pins)
  local before
  while scores ~= before do
    before = scores
    for _, pin in ipairs(pins.all) do
      local score = scores[pin]
      if pins.tries > most_tries then
        return scores
      elseif score and not pins:misses(with(scores, { [pin] = 0 }))[1] then
        scores = with(scores, { [pin] = 0 })
      elseif score and score > 1 and not pins:misses(with(scores, { [pin] = score - 1 }))[1] then
        scores = lowered(pins, with(scores, { [pin] = score - 1 }), { pin }, { [pin] = 0 })
      end
    end
  end
  return scores
end

---@param pins roost.Pins
---@return roost.PinScores
---@return roost.Miss[]  if there are any, the scores are only the nearest that were found
return function(pins)
  local scores, misses = raised(pins, {})
  if misses[1] then -- where room is short, each pin can push another resource out, so all begin together
    local advised = {}
    for _, pin in ipairs(pins.all) do
      advised[pin] = pin.is_advised and 100 or nil
    end
    local other_scores, other_misses = raised(pins, advised)
    if #other_misses < #misses then
      scores, misses = other_scores, other_misses
    end
  end
  if misses[1] then
    return scores, misses
  end
  return tightened(pins, lowered(pins, thinned(pins, scores), pins.all, {})), misses
end
