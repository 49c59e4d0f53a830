local planning = require("roost.cli.planning")
local scores = require("roost.format.scores")

--- The lines can be far larger than the plan, so the answer is a function that plans, and shows them as they come.
---@param arguments roost.Arguments
local function run(arguments)
  local cluster = planning.cluster(arguments, nil, { assume_online = false })
  local function read(observer)
    return (planning.plan(arguments, { observer = observer }, cluster))
  end
  return { read = read, sorted = arguments.sort }
end

local function document(dump)
  local tables = { allocations = {}, promotions = {} }
  tables.release = dump.read(scores.tabulated(tables)).profile.name
  return tables
end

---@type roost.Format
local function text(dump, to)
  if dump.sorted then
    local lines = {}
    to:write(scores.sorted(dump.read(scores.listed(lines)), lines))
  else
    dump.read(scores.streamed(to))
  end
end

---@type roost.Verb
return {
  summary = "print the scores that crm_simulate -s prints",
  description = "The lines are Pacemaker's own, in its order, for the release that wrote the CIB or the one asked for.",
  operands = { "FILE" },
  options = { { name = "sort", help = "sort the lines bytewise, as Pacemaker's regression tests keep them" } },
  shared = { "release", "set-datetime", "live", "trust", "policy", "events" },
  run = run,
  document = document,
  formats = { text = text },
}
