local output = require("roost.cli.output")
local planning = require("roost.cli.planning")

---@param arguments roost.Arguments
local function run(arguments)
  local options = planning.options(arguments)
  local cluster = planning.cluster(arguments, nil, { keep_text = true })
  local export = require("roost.analysis.export").of(cluster, options)
  output.say("warning", export.plan.warnings)
  for _, miss in ipairs(export.misses) do
    local warning = ("Pacemaker would not follow for %s: %s instead of %s"):format(miss.id, miss.found, miss.wanted)
    output.say("warning", { warning })
  end
  if not (export.added[1] or export.misses[1]) then
    local note = options.policies and "no constraint is needed" or "there is no --policy, so nothing is added"
    output.say("note", { note })
  end
  return { export = export, cluster = cluster }
end

---@param name string
---@return roost.Format
local function format(name)
  return function(answer, to)
    to:write(require("roost.format.export")[name](answer.export, answer.cluster))
  end
end

---@type roost.Verb
return {
  summary = "print the CIB with the constraints that make Pacemaker adopt a policy's placement",
  description = "The constraints are preferences, so failover still works. They replace those of an earlier export.",
  operands = { "FILE" },
  shared = { "release", "set-datetime", "live", "trust", "policy" },
  run = run,
  document = function(answer)
    return { added = answer.export.added, misses = answer.export.misses }
  end,
  formats = { xml = format("xml"), pcs = format("pcs"), crm = format("crm") },
  default_format = "xml",
  format_alias = "as",
}
