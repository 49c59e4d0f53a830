local planning = require("roost.cli.planning")
local profile = require("roost.cli.profile")

--- The lines can be far larger than the plan. So each format plans for itself, and may write them as they come.
---@class roost.ScoresAnswer
---@field plan_with roost.Planner
---@field dump? roost.Dump
---@field sorted? boolean

---@param arguments roost.Arguments
---@return roost.ScoresAnswer
local function run(arguments)
  local cluster = planning.cluster(arguments, nil, { assume_online = false })
  local function plan_with(observer)
    return (planning.plan(arguments, { observer = observer }, cluster))
  end
  return {
    plan_with = plan_with,
    dump = cluster:profile_for(profile.choice(arguments)):find("dump"),
    sorted = arguments.sort,
  }
end

---@param answer roost.ScoresAnswer
---@return table
local function document(answer)
  return require("roost.format.scores").document(require("roost.analysis.scores").of(answer.plan_with))
end

---@param answer roost.ScoresAnswer
---@param to roost.Output
local function text(answer, to)
  if answer.dump then
    answer.dump.write(answer.plan_with, to, answer.sorted)
  else
    local sheet = require("roost.analysis.scores").of(answer.plan_with)
    to:write(require("roost.format.scores").text(sheet, answer.sorted))
  end
end

---@type roost.Verb
return {
  summary = "print the scores that crm_simulate -s prints",
  description = "The lines are Pacemaker's own, in its order, for the release that wrote the CIB or the one asked for.",
  operands = { "FILE" },
  options = { { name = "sort", help = "sort the lines bytewise, as Pacemaker's regression tests keep them" } },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy", "events" },
  run = run,
  document = document,
  formats = { text = text },
}
