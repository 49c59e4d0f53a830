local format = require("roost.format.check")
local jobs = require("roost.cli.jobs")
local list = require("roost.list")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local sweeping = require("roost.cli.sweeping")
local tree = require("roost.tree")

---@class roost.CheckedInFile: roost.Checked
---@field file string

---@class roost.CheckAnswer
---@field holds boolean  all of them
---@field files { file: string, release: string, assumptions: string[] }[]
---@field results roost.CheckedInFile[]

--- A counterexample with the commands that show it.
---@param counterexample roost.Counterexample
---@param arguments roost.Arguments
---@param path? string
---@return table
local function with_commands(counterexample, arguments, path)
  local commands = list.map(counterexample.replays, function(replay)
    local at_its_time = tree.with(arguments, { ["set-datetime"] = replay.now })
    return require("roost.cli.replay")(replay.verb, at_its_time, replay.events, path)
  end)
  return tree.with(counterexample, { commands = commands })
end

---@param expectation roost.Expectation
---@return boolean
local function has_function(expectation)
  return expectation.claim == "holds"
end

--- The attributes by which nodes fail together.
---@param expectations roost.Expectation[]
---@return string[]
local function attributes_read(expectations)
  return list.map(expectations, function(expectation)
    return expectation.after.by
  end)
end

---@param arguments roost.Arguments
---@return roost.CheckAnswer
---@return integer status
local function run(arguments)
  local check = require("roost.analysis.check")
  local expectations = check.read(arguments.expectations, { trust = arguments.trust })
  local options = planning.options(arguments) --[[@as roost.CheckOptions]]
  options.map = jobs.mapper(arguments.jobs)
  options.progress = jobs.progress("changes tried for a repair")
  options.repairs = not arguments["no-repairs"]

  local answer = { holds = true, files = {}, results = {} }
  local paths = arguments.file or list.NONE
  for i = 1, math.max(#paths, 1) do -- with --live there is no path
    local path = paths[i]
    local cluster = planning.cluster(arguments, path)
    local checked = check.run(cluster, expectations, options)
    if not list.any(expectations, has_function) then -- which may read any attribute
      sweeping.refuse_unread(arguments, checked.warnings, attributes_read(expectations))
    end
    output.say("warning", checked.warnings)
    table.insert(answer.files, {
      file = cluster.name,
      release = checked.release,
      assumptions = checked.assumptions,
      unverified = checked.unverified,
    })
    for _, result in ipairs(checked.results) do
      local shown = result.counterexample and with_commands(result.counterexample, arguments, path)
      table.insert(answer.results, tree.with(result, { file = cluster.name, counterexample = shown }))
      answer.holds = answer.holds and result.holds
    end
  end
  return answer, answer.holds and 0 or 1
end

---@type roost.Format
local function text(answer, to)
  to:write(format.text(answer))
end

---@type roost.Format
local function junit(answer, to)
  to:write(require("roost.format.junit").text(format.suites(answer)))
end

---@type roost.Verb
return {
  summary = "show that expectations hold after every failure, or how they break",
  description = 'EXPECTATIONS is a list in Lua or JSON, such as { { runs = "web", after = { nodes = 2 } } }. One that '
    .. "does not hold comes with its smallest counterexample and its least repairs. The exit status is 1 if one is "
    .. "broken or could not be tested.",
  operands = { "EXPECTATIONS", "FILE..." },
  options = { { name = "no-repairs", help = "do not look for repairs" }, jobs.OPTION },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "votes", "events" },
  run = run,
  formats = { text = text, junit = junit },
}
