---@type roost.Verb
return {
  summary = "list the releases of Pacemaker, and what each changed in placement",
  operands = {},
  options = {},
  shared = { "format" },
  run = function(arguments)
    local listed = {}
    for i, release in ipairs(require("roost.pacemaker").releases) do
      listed[i] = { version = release.version, from = release.from, to = release.to, changes = {} }
      for j, switch in ipairs(release.turns_on) do
        listed[i].changes[j] = switch[2]
      end
    end
    if arguments.format == "json" then
      io.stdout:write(require("roost.format.json").encode({ releases = listed }), "\n")
      return 0
    end
    for i, release in ipairs(listed) do
      local range = release.from ~= release.to and (" (for %s to %s)"):format(release.from, release.to) or ""
      io.stdout:write(i > 1 and "\n" or "", release.version, range, "\n")
      for _, change in
        ipairs(i > 1 and release.changes or { "The oldest profile. Each later one lists what it changes." })
      do
        io.stdout:write("- ", change, "\n")
      end
    end
    return 0
  end,
}
