--- The failures that one cluster would react to, and another would not.
local list = require("roost.list")
local words = require("roost.words")

--- By name, why the cluster would not react to the failure of each primitive that runs, or false if it would.
---@param result roost.Result
---@return table<string, string|false>
local function flaws_of(result)
  local plan, flaws = result.plan, {}
  local monitors = plan.profile:find("monitors") ---@type roost.Monitors?
  for _, fate in ipairs(result.resources) do
    local primitive = fate.resource
    if monitors and fate.before[1] and not fate.surplus then
      flaws[primitive.name] = flaws[primitive.name] or monitors.unnoticed(plan, primitive) or false
    end
  end
  return flaws
end

---@param earlier roost.Result  at rest
---@param result roost.Result  likewise
---@return string[]  one for each reason: phrases that follow "the edit"
return function(earlier, result)
  local was, is = flaws_of(earlier), flaws_of(result)
  local names = list.filter(list.sorted_keys(is), function(name)
    return is[name] and was[name] == false
  end)
  local reasons = list.distinct(names, function(name)
    return is[name]
  end)
  return list.map(reasons, function(reason)
    local alike = list.filter(names, function(name)
      return is[name] == reason
    end)
    return ("leaves %s without recovery: %s"):format(words.list(alike), reason)
  end)
end
