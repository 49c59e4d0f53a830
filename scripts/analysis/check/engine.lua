--- The one loop over scenarios. Each is followed once, however many expectations name it.
local follow = require("roost.analysis.check.follow")
local list = require("roost.list")
local scenarios = require("roost.analysis.check.scenarios")
local tree = require("roost.tree")

local engine = {}

--- Gives `task(1)` to `task(count)`, each of which is a table of plain data.
---@alias roost.Map fun(count: integer, task: fun(number: integer): table): table[]

--- Nodes that act as one cluster.
---@class roost.ClusterSide
---@field run roost.Run
---@field events roost.Event[]  that have set the run off
---@field transitions roost.Result[]  the run's, after those that a "then" among the events has let pass
---@field nodes? string[]  of one side of a split
---@field beyond? table<string, true>  the cluster nodes that are not on this side
---@field is_halted? boolean  it has no quorum, and does not ignore that
---@field ghosts? string[]  the nodes beyond that it takes for dead, though they live
---@field later? roost.ClusterSide|false  the same after its next recheck, once that has been asked for
---@field waited_ms? integer  of such a one: for how long the cluster has rested since the events
---@field delays? table<string, roost.FenceDelay>  once they have been asked for

--- One way in which a scenario can end: the whole cluster, or the sides of a split that are still alive.
---@class roost.Ending
---@field [integer] roost.ClusterSide
---@field killed? roost.ClusterSide[]  the two, if they have fenced each other at once

--- An expectation, as the engine takes it. What `judge` gives must be plain data.
---@class roost.Trial
---@field scenarios roost.NamedScenario[]
---@field judge fun(endings: roost.Ending[], scenario: roost.NamedScenario): any
---@field end_suffices? boolean  it reads no transition, and of the last result only where things run

---@type roost.Map
local function one_by_one(count, task)
  local answers = {}
  for number = 1, count do
    answers[number] = task(number)
  end
  return answers
end

--- The transitions that pass between some events.
---@param start roost.Start
---@param events roost.Event[]
---@return roost.Result[]
local function transitions_among(start, events)
  local cluster, results = start.result.plan.cluster, {}
  for i, event in ipairs(events) do
    if event == "then" then
      local so_far = table.move(events, 1, i - 1, 1, {})
      table.insert(results, cluster:plan(tree.with(start.options, { events = so_far })):outcome())
    end
  end
  return results
end

--- Only a split has more than one ending.
---@param start roost.Start
---@param scenario roost.NamedScenario
---@param end_suffices? boolean  as of a trial
---@return roost.Ending[]
function engine.endings(start, scenario, end_suffices)
  if scenario.kind == "none" then
    return { { { run = start, events = {}, transitions = start.results } } }
  elseif scenario.kind == "split" then
    return require("roost.analysis.check.splits")(start, scenario)
  end
  local run = follow.failure(start, scenario, end_suffices)
  local transitions = list.join(transitions_among(start, scenario.events), run.results)
  return { { { run = run, events = scenario.events, transitions = transitions } } }
end

--- For each trial, what it makes of each of its scenarios.
---@param start roost.Start
---@param trials roost.Trial[]
---@param map? roost.Map  by default, one scenario after the other in this process
---@return any[][]
function engine.run(start, trials, map)
  local tasks, by_key, judged = {}, {}, {}
  for number, trial in ipairs(trials) do
    judged[number] = {}
    for position, scenario in ipairs(trial.scenarios) do
      local key = scenarios.key(scenario)
      if not by_key[key] then
        by_key[key] = { scenario = scenario, end_suffices = true }
        table.insert(tasks, by_key[key])
      end
      by_key[key].end_suffices = by_key[key].end_suffices and trial.end_suffices
      table.insert(by_key[key], { trial = number, position = position })
    end
  end

  local answers = (map or one_by_one)(#tasks, function(number)
    local task, answer = tasks[number], {}
    local endings = engine.endings(start, task.scenario, task.end_suffices)
    for i, asker in ipairs(task) do
      answer[i] = trials[asker.trial].judge(endings, task.scenario)
    end
    return answer
  end)

  for number, task in ipairs(tasks) do
    for i, asker in ipairs(task) do
      judged[asker.trial][asker.position] = answers[number][i]
    end
  end
  return judged
end

return engine
