local fault = require("roost.fault")
local list = require("roost.list")
local output = require("roost.cli.output")
local profile = require("roost.cli.profile")
local roost = require("roost")

--- A file that cannot be read does not keep the others from being told.
---@param arguments roost.Arguments
---@return roost.Snapshot[]
---@return roost.Damage[]
---@return roost.Plan? latest
local function read_all(arguments)
  local snapshots, damaged = {}, {}
  local latest

  local function take(cluster)
    output.say("note", cluster.notes)
    latest = profile.read(cluster, arguments.chosen):plan(profile.choice(arguments))
    table.insert(snapshots, latest.profile:part("timeline").snapshot(latest, arguments.resource, snapshots[1]))
  end

  local function visit(name, cluster, problem)
    if cluster then
      problem = select(2, pcall(take, cluster))
    end
    if fault.is(problem) and problem.kind ~= "usage" then
      table.insert(damaged, { file = name, problem = tostring(problem) })
    elseif problem then
      error(problem, 0)
    end
  end

  for _, operand in ipairs(arguments.file) do
    roost.read_each(operand, visit, { trust = arguments.trust })
  end
  return snapshots, damaged, latest
end

---@param snapshot roost.Snapshot
---@return boolean
local function has_resource(snapshot)
  return snapshot.has_resource
end

---@param arguments roost.Arguments
---@return { moments: roost.Moment[], gaps: roost.Gap[], skipped: string[], unverified: string[] }
---@return integer status
local function run(arguments)
  local snapshots, damaged, latest = read_all(arguments)
  local skipped = list.map(damaged, function(damage)
    return damage.problem
  end)
  output.say("passed over", skipped)
  if not latest then
    error(fault.new("input", "there is no scheduler input to read", arguments.file[1]))
  elseif arguments.resource and not list.any(snapshots, has_resource) then
    latest:resource(arguments.resource) -- which raises the fault, with the nearest name
  end
  local timeline = latest.profile:part("timeline") ---@type roost.Timeline
  local moments = timeline.moments(snapshots, arguments.resource ~= nil)
  local gaps = timeline.gaps(damaged, snapshots, moments)
  local unverified = {}
  for _, snapshot in ipairs(snapshots) do
    unverified = list.distinct(list.join(unverified, snapshot.unverified or list.NONE))
  end
  output.say("warning", require("roost.result").caveats(unverified))
  return { moments = moments, gaps = gaps, skipped = skipped, unverified = unverified }, gaps[1] and 1 or 0
end

---@type roost.Format
local function text(answer, to)
  to:write(require("roost.format.timeline").text(answer.moments, answer.gaps))
end

---@type roost.Verb
return {
  summary = "tell what happened in a run of pe-inputs, and what the cluster did about it",
  description = "Each FILE is a scheduler input, a directory of them, or a support archive. "
    .. "Each input that changes something gets a line. The exit status is 1 if one cannot be read.",
  operands = { "FILE..." },
  options = { { name = "resource", short = "r", value = "RESOURCE", help = "only what concerns this resource" } },
  shared = { "release", "profile", "trust" },
  run = run,
  formats = { text = text },
}
