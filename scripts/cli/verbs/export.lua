local shared = require("roost.cli.shared")

---@param arguments roost.Arguments
---@return integer
local function run(arguments)
  local options = shared.plan_options(arguments)
  local cluster = shared.cluster(arguments, nil, { keep_text = true })
  local result = require("roost.analysis.export").of(cluster, options)
  shared.say(result.plan.warnings)
  for _, miss in ipairs(result.misses) do
    shared.say({ ("Pacemaker would not follow for %s: %s instead of %s"):format(miss.id, miss.found, miss.wanted) })
  end
  if not (result.added[1] or result.misses[1]) then
    shared.say(
      { options.policies and "no constraint is needed" or "there is no --policy, so nothing is added" },
      "note"
    )
  end
  shared.write(arguments, require("roost.format.export")[arguments.as](result, cluster))
  return 0
end

---@type roost.Verb
return {
  summary = "print the CIB with the constraints that make Pacemaker adopt a policy's placement",
  description = "The constraints are preferences, so failover still works. They replace those of an earlier export.",
  operands = { "FILE" },
  options = {
    { name = "as", value = "FORM", choices = { "xml", "pcs", "crm" }, default = "xml", help = "a CIB, or commands" },
  },
  shared = { "release", "set-datetime", "live", "trust", "policy", "output" },
  run = run,
}
