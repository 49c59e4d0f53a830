--- Holds a cluster at rest to some expectations, in every scenario that they name.
local claims = require("roost.analysis.check.claims")
local engine = require("roost.analysis.check.engine")
local expectations = require("roost.analysis.check.expectations")
local list = require("roost.list")
local scenarios = require("roost.analysis.check.scenarios")
local subjects = require("roost.analysis.check.subjects")

local verdicts = {}

--- An expectation of one cluster, with the scenarios that it names. The first is the cluster as it is.
---@class roost.Case: roost.Trial
---@field claiming roost.Claiming
---@field empty? string  a key of its `after` that names no scenario here

---@class roost.Verdict
---@field case roost.Case
---@field verdict "holds"|"broken"|"untested"
---@field failing integer  the scenarios in which it does not hold
---@field smallest? roost.NamedScenario  of those

--- Each key of `after` on its own, so that one which names nothing cannot hide behind another.
---@param after roost.After
---@return table<string, roost.After>
local function parts_of(after)
  local parts = {}
  for key, value in pairs(after) do
    parts[key] = { [key] = value }
  end
  if after.by then
    parts.nodes = { nodes = after.nodes, by = after.by }
    parts.by = nil
  end
  return parts
end

---@param expectation roost.Expectation
---@param start roost.Start
---@return roost.Case
local function case_of(expectation, start)
  local claiming = subjects.claiming(expectation, start)
  local case = { claiming = claiming, scenarios = { scenarios.NONE } }
  case.end_suffices = not (expectation.holds or expectation.within_ms)
  local parts = parts_of(expectation.after)
  for _, key in ipairs(list.sorted_keys(parts)) do
    local named = expectations.blaming(expectation, expectation.path .. ".after", start.result.plan.cluster, function()
      return scenarios.of(start, parts[key])
    end)
    if not named[1] then
      case.empty = key
    end
    list.append(case.scenarios, named)
  end
  function case.judge(endings)
    local breach = claims.breach(claiming, endings)
    return breach and breach.verdict or "holds"
  end
  return case
end

---@param expected roost.Expectation[]
---@param start roost.Start
---@return roost.Case[]
function verdicts.cases(expected, start)
  return list.map(expected, function(expectation)
    return case_of(expectation, start)
  end)
end

--- A scenario that is certain to break it counts for more than a smaller one that could not be tested.
---@param case roost.Case
---@param judged string[]  for each scenario
---@return roost.Verdict
local function verdict_of(case, judged)
  local smallest, failing = {}, 0
  for i, scenario in ipairs(case.scenarios) do
    local word = judged[i]
    if word ~= "holds" then
      failing = failing + 1
      if not smallest[word] or scenario.size < smallest[word].size then
        smallest[word] = scenario
      end
    end
  end
  local verdict = "holds"
  if smallest.broken then
    verdict = "broken"
  elseif smallest.untested or case.empty then
    verdict = "untested"
  end
  return { case = case, verdict = verdict, failing = failing, smallest = smallest[verdict] }
end

---@param start roost.Start
---@param cases roost.Case[]
---@param map? roost.Map
---@return roost.Verdict[]
function verdicts.of(start, cases, map)
  local found = {}
  for i, judged in ipairs(engine.run(start, cases, map)) do
    found[i] = verdict_of(cases[i], judged)
  end
  return found
end

--- Follows one scenario of a case, in this process.
---@param case roost.Case
---@param scenario roost.NamedScenario
---@return roost.Breach?
function verdicts.breach(case, scenario)
  return claims.breach(case.claiming, engine.endings(case.claiming.start, scenario))
end

return verdicts
