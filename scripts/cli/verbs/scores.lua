local shared = require("roost.cli.shared")

---@type roost.Verb
return {
  summary = "print the scores that crm_simulate -s prints",
  description = "The lines are Pacemaker's own, in its order, for the release that wrote the CIB or the one asked for.",
  operands = { "FILE" },
  options = { { name = "sort", help = "sort the lines bytewise, as Pacemaker's regression tests keep them" } },
  shared = { "release", "set-datetime", "format", "live", "trust", "policy", "events" },
  run = function(arguments)
    local scores = require("roost.format.scores")
    local cluster = shared.cluster(arguments, nil, { assume_online = false })
    if arguments.format == "json" then
      local document = { allocations = {}, promotions = {} }
      document.release = shared.plan(arguments, { observer = scores.tabulated(document) }, cluster).profile.name
      io.stdout:write(require("roost.format.json").encode(document), "\n")
    elseif arguments.sort then
      local lines = {}
      io.stdout:write(scores.sorted(shared.plan(arguments, { observer = scores.listed(lines) }, cluster), lines))
    else
      shared.plan(arguments, { observer = scores.streamed(io.stdout) }, cluster)
    end
    return 0
  end,
}
