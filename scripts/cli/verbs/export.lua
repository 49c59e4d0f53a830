local output = require("roost.cli.output")
local planning = require("roost.cli.planning")
local side_effects = require("roost.explain.side_effects")
local tree = require("roost.tree")

---@param arguments roost.Arguments
---@return roost.Export?  of one that is refused, only JSON is written, to say why
---@return integer? status
local function run(arguments)
  local options = planning.options(arguments)
  local cluster = planning.cluster(arguments, nil, { keep_text = true })
  local export = cluster:profile_for(options):part("export")(cluster, options) ---@type roost.Export
  output.say("warning", export.warnings)
  if export.refusals[1] then
    output.say("not exported", export.refusals)
    return arguments.format == "json" and export or nil, 1
  elseif not export.added[1] then
    local note = options.policies and "no constraint is needed" or "there is no --policy, so nothing is added"
    output.say("note", { note })
  end
  local effects = side_effects.in_words(export.side_effects or {})
  if effects then
    output.say("note", { "at once, this " .. effects })
  end
  return export
end

---@param export roost.Export
---@return table
local function document(export)
  return tree.with(export, { warnings = false, cib = false })
end

---@type roost.Format
local function xml(export, to)
  to:write(export.cib())
end

---@param shell "pcs"|"crm"
---@return roost.Format
local function commands(shell)
  return function(export, to)
    for _, line in ipairs(export.commands[shell]) do
      to:write(line, "\n")
    end
  end
end

---@type roost.Verb
return {
  summary = "print the CIB with the constraints that make Pacemaker adopt a policy's placement",
  description = "The constraints are the least preferences that work, and replace those of an earlier export. "
    .. "If they would weaken failover, or Pacemaker would not follow, nothing is written and the exit status is 1.",
  operands = { "FILE" },
  shared = { "release", "profile", "set-datetime", "live", "trust", "policy" },
  run = run,
  document = document,
  formats = { xml = xml, pcs = commands("pcs"), crm = commands("crm") },
  private = { xml = true },
  default_format = "xml",
  format_alias = "as",
}
