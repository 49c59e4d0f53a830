local fault = require("roost.fault")
local list = require("roost.list")
local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local profile = require("roost.cli.profile")
local system = require("roost.cli.system")

--- The files in a directory, less the scheduler's counters (`*.last`). Anything else stands for itself.
---@param operand string
---@return string[]
local function files_in(operand)
  local names = system.list_directory(operand)
  if not names then
    return { operand }
  end
  table.sort(names)
  local paths = {}
  for _, name in ipairs(names) do
    local path = operand:gsub("/*$", "/", 1) .. name
    local status = system.stat(path)
    if (not status or status.kind == "file") and not name:find("%.last$") then
      table.insert(paths, path)
    end
  end
  return paths
end

--- A file that cannot be read does not keep the others from being told.
---@param arguments roost.Arguments
---@param paths string[]
---@return roost.Snapshot[]
---@return roost.Damage[]
---@return roost.Plan? latest
local function read_all(arguments, paths)
  local snapshots, damaged = {}, {}
  local latest
  local function read(path)
    latest = planning.cluster(arguments, path):plan(profile.choice(arguments))
    table.insert(snapshots, latest.profile:part("timeline").snapshot(latest, arguments.resource))
  end
  for _, path in ipairs(paths) do
    local ok, problem = pcall(read, path)
    if not ok then
      ---@cast problem roost.Fault
      if not fault.is(problem) or problem.kind == "usage" then
        error(problem, 0)
      end
      table.insert(damaged, { file = path, problem = tostring(problem) })
    end
  end
  return snapshots, damaged, latest
end

---@param snapshot roost.Snapshot
---@return boolean
local function has_resource(snapshot)
  return snapshot.has_resource
end

---@param arguments roost.Arguments
---@return { moments: roost.Moment[], gaps: roost.Gap[], skipped: string[] }
---@return integer status
local function run(arguments)
  local paths = {}
  for _, operand in ipairs(arguments.file) do
    list.append(paths, files_in(operand))
  end
  local snapshots, damaged, latest = read_all(arguments, paths)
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
  return { moments = moments, gaps = gaps, skipped = skipped }, gaps[1] and 1 or 0
end

---@type roost.Format
local function text(answer, to)
  to:write(require("roost.format.timeline").text(answer.moments, answer.gaps))
end

---@type roost.Verb
return {
  summary = "tell what happened in a run of pe-inputs, and what the cluster did about it",
  description = "Each FILE is a scheduler input, or a directory of them. Each that changes something gets a line. "
    .. "The exit status is 1 if one cannot be read.",
  operands = { "FILE..." },
  options = { { name = "resource", short = "r", value = "RESOURCE", help = "only what concerns this resource" } },
  shared = { "release", "profile", "trust" },
  run = run,
  formats = { text = text },
}
