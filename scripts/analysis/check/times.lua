--- The other times at which a verdict must hold too, as rules on dates make another cluster of the same input.
local words = require("roost.words")

local times = {}

--- A caller who names a time asks about that one alone.
---@param start roost.Start
---@return roost.OtherTime[]
function times.after(start)
  local plan = start.first.plan
  local other_times = not plan.options.now and plan.profile:find("other_times") ---@type roost.OtherTimes?
  return other_times and other_times(plan) or {}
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
