--- The options that several verbs take, and what they mean.
local events = require("roost.cli.events")
local fault = require("roost.fault")

local shared = {}

---@alias roost.SharedGroup "release"|"set-datetime"|"format"|"live"|"trust"|"policy"|"output"|"events"

---@type table<string, roost.Option>
local OPTIONS = {
  release = { name = "release", value = "VERSION", help = "the Pacemaker release to imitate (default: the CIB's own)" },
  ["set-datetime"] = { name = "set-datetime", short = "t", value = "TIME", help = "plan as of this ISO 8601 time" },
  format = { name = "format", value = "FORMAT", choices = { "text", "json" }, default = "text", help = "the output" },
  live = { name = "live", replaces = "FILE", help = "ask the running cluster, through cibadmin, instead of FILE" },
  trust = { name = "trust", help = "run Lua policies and cluster descriptions outside the sandbox" },
  policy = {
    name = "policy",
    value = "POLICY",
    repeatable = true,
    help = "apply a policy: NAME[:key=value,...] or FILE.lua",
  },
  output = { name = "output", short = "o", value = "FILE", help = "write to this file, not to standard output" },
}

---@param group roost.SharedGroup
---@return roost.Option[]
function shared.options(group)
  return group == "events" and events.options or { (assert(OPTIONS[group], group)) }
end

local said = {}

--- Prints lines to standard error, each only once in a run.
---@param lines? (string|roost.Fault)[]
---@param label? string
function shared.say(lines, label)
  for _, line in ipairs(lines or {}) do
    local text = ("roost: %s: %s\n"):format(label or "warning", (tostring(line):gsub("%c", " ")))
    if not said[text] then
      said[text] = true
      io.stderr:write(text)
    end
  end
end

---@generic T: table
---@param options T
---@param more? table
---@return T
local function overlaid(options, more)
  for key, value in pairs(more or {}) do
    options[key] = value
  end
  return options
end

--- Reads the cluster that the arguments name, and prints its notes.
---@param arguments roost.Arguments
---@param path? string  to read instead
---@param more? table  further options for reading
---@return roost.Cluster
function shared.cluster(arguments, path, more)
  local roost, options = require("roost"), overlaid({ trust = arguments.trust }, more)
  local cluster = arguments.live and not path and roost.live(options) or roost.read(path or arguments.file, options)
  shared.say(cluster.notes, "note")
  return cluster
end

--- The options for `cluster:plan`, in a new table.
---@param arguments roost.Arguments
---@return roost.PlanOptions
function shared.plan_options(arguments)
  local options = { release = arguments.release, now = arguments["set-datetime"], events = events.from(arguments) }
  for i, spec in ipairs(arguments.policy or {}) do
    options.policies = options.policies or {}
    options.policies[i] = require("roost").policy(spec, { trust = arguments.trust })
  end
  return options
end

--- Plans as the arguments say, and prints the plan's warnings.
---@param arguments roost.Arguments
---@param more? table  further options for the plan, which win
---@param cluster? roost.Cluster  if it has been read already
---@return roost.Plan, roost.Cluster
function shared.plan(arguments, more, cluster)
  local options = overlaid(shared.plan_options(arguments), more)
  cluster = cluster or shared.cluster(arguments)
  local plan = cluster:plan(options)
  shared.say(plan.warnings)
  return plan, cluster
end

--- Writes a result to standard output or, whole or not at all, to the file of --output.
---@param arguments roost.Arguments
---@param text string
function shared.write(arguments, text)
  local system = require("roost.cli.system")
  local path = arguments.output
  if not path or path == "-" then
    io.stdout:write(text)
    return
  end
  local target, input = system.stat(path), arguments.file and system.stat(arguments.file)
  if target and input and target.kind == "file" and target.identity == input.identity then
    fault.raise("usage", "the output would replace the input", path)
  end
  local written, reason = system.write_file(path, text)
  if not written then
    fault.raise("output", "cannot be written: " .. reason, path)
  end
end

--- Whether standard output may be coloured.
---@return boolean
function shared.colour()
  return require("roost.cli.system").isatty(io.stdout)
    and (os.getenv("NO_COLOR") or "") == ""
    and os.getenv("TERM") ~= "dumb"
end

return shared
