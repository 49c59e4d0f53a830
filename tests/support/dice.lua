-- Seeded random choices that disturb no other user of math.random.
local Dice = {}
Dice.__index = Dice

-- An integer from `low` to `high`, by SplitMix64.
function Dice:between(low, high)
  self.state = self.state + 0x9E3779B97F4A7C15
  local bits = (self.state ~ (self.state >> 30)) * 0xBF58476D1CE4E5B9
  bits = (bits ~ (bits >> 27)) * 0x94D049BB133111EB
  return low + ((bits ~ (bits >> 31)) >> 1) % (high - low + 1)
end

function Dice:percent(chance)
  return self:between(1, 100) <= chance
end

function Dice:pick(items)
  return items[1] ~= nil and items[self:between(1, #items)] or nil
end

-- One of the items, or more often nothing.
function Dice:maybe(chance, items)
  return self:percent(chance) and self:pick(items) or nil
end

function Dice:shuffled(items)
  local shuffled = {}
  for i, item in ipairs(items) do
    table.insert(shuffled, self:between(1, i), item)
  end
  return shuffled
end

return function(seed)
  return setmetatable({ state = seed * 0x2545F4914F6CDD1D }, Dice)
end
