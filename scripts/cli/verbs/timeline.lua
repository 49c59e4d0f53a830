local fault = require("roost.fault")
local shared = require("roost.cli.shared")

--- Files stand for themselves, and a directory for the files in it, but for the scheduler's counters (`*.last`).
---@param operands string[]
---@return string[]
local function files_in(operands)
  local system = require("roost.cli.system")
  local paths = {}
  for _, operand in ipairs(operands) do
    local names = system.list_directory(operand)
    paths[#paths + 1] = not names and operand or nil
    table.sort(names or {})
    for _, name in ipairs(names or {}) do
      local path = operand:gsub("/*$", "/", 1) .. name
      local status = system.stat(path)
      paths[#paths + 1] = (not status or status.kind == "file") and not name:find("%.last$") and path or nil
    end
  end
  return paths
end

--- A file that cannot be read is reported and passed over.
---@param arguments roost.Arguments
---@return roost.Snapshot[]
---@return string[] skipped
local function read_all(arguments)
  local snapshots, skipped, latest, is_known = {}, {}, nil, false
  for _, path in ipairs(files_in(arguments.file)) do
    local ok, problem = pcall(function()
      latest = shared.cluster(arguments, path):plan({ release = arguments.release })
      snapshots[#snapshots + 1] = require("roost.analysis.timeline").snapshot(latest, arguments.resource)
      is_known = is_known or snapshots[#snapshots].family ~= nil
    end)
    if not (ok or problem and fault.is(problem) and problem.kind ~= "usage") then
      error(problem, 0)
    end
    skipped[#skipped + 1] = not ok and tostring(problem) or nil
  end
  shared.say(skipped, "passed over")
  if not latest then
    error(fault.new("input", "there is no scheduler input to read", arguments.file[1]))
  elseif arguments.resource and not is_known then
    latest:resource(arguments.resource) -- which raises the fault, with the nearest name
  end
  return snapshots, skipped
end

---@type roost.Verb
return {
  summary = "tell what happened in a run of pe-inputs, and what the cluster did about it",
  description = "Each FILE is a scheduler input, or a directory of them. Each that changes something gets a line.",
  operands = { "FILE..." },
  options = { { name = "resource", short = "r", value = "RESOURCE", help = "only what concerns this resource" } },
  shared = { "release", "format", "trust" },
  run = function(arguments)
    local snapshots, skipped = read_all(arguments)
    local moments = require("roost.analysis.timeline").moments(snapshots, arguments.resource ~= nil)
    if arguments.format == "json" then
      io.stdout:write(require("roost.format.json").encode({ moments = moments, skipped = skipped }), "\n")
    else
      io.stdout:write(require("roost.format.timeline").text(moments))
    end
    return 0
  end,
}
